//! The table as a teacher. The learner sees a sample of the rows and then those that it gets wrong,
//! so its work hardly grows with the table. Rows that only a patch would fit are taken back.

use alchemist_learner::{Guard, Hypothesis, Learner, NoHints, Outputs, Plane, Sample, Space};
use alchemist_term::{Number, Relation};
use itertools::Itertools;

use crate::piece::{self, Piece};
use crate::precision::Precision;
use crate::{Rule, Table};

/// The learner's work after which a table is taken to have no better rule: several seconds.
pub(crate) const FULL_WORK: usize = u32::MAX as usize;
/// The rows that the learner starts with.
const FIRST_LESSON: usize = 3000;
/// The most wrong rows of each kind in a later lesson.
const LESSON: usize = 1000;
/// How many lessons in a row may bring no better rule.
const PATIENCE: usize = 3;
const MOST_LESSONS: usize = 40;
/// How often a row is taught. One that a poor hypothesis cut off deserves a second chance.
const CHANCES: u8 = 2;

struct Tutor<'a> {
    table: &'a Table,
    precision: &'a Precision,
    learner: Learner,
    /// The row of each of the learner's samples, until it is withdrawn.
    taught: Vec<Option<usize>>,
    /// How often each row may still be taught.
    chances: Vec<u8>,
    /// The work that the learner may do in all.
    work: usize,
}

/// The rule with the fewest exceptions that can be found from `rows`, which are in random order.
/// There is none if the first lesson takes more than `first_work`.
pub(crate) fn best_rule<'a>(
    table: &'a Table,
    rows: &[usize],
    precision: &Precision,
    first_work: usize,
) -> Option<Rule<'a>> {
    let mut learner = Learner::new(Space::rationals(table.input_names().len()));
    learner.ignore_leftovers();
    let mut chances = vec![0; table.len()];
    rows.iter().for_each(|&row| chances[row] = CHANCES);
    let mut tutor = Tutor { table, precision, learner, taught: Vec::new(), chances, work: first_work };
    let mut lesson = rows[..rows.len().min(FIRST_LESSON)].to_vec();
    let (mut best, mut setbacks) = (None::<Rule>, 0);
    for _ in 0..MOST_LESSONS {
        let Some(hypothesis) = tutor.teach(&lesson) else { break };
        let rule = Rule::checked(table, with_flags(table, &hypothesis), precision);
        let (wrong, least) =
            (rule.exceptions.len(), best.as_ref().map_or(table.len(), |best| best.exceptions.len()));
        let is_hopeless = 2 * wrong > table.len() && 10 * wrong > 9 * least;
        (lesson, tutor.work) = (tutor.next_lesson(&rule, wrong < least), FULL_WORK);
        (best, setbacks) = if wrong < least { (Some(rule), 0) } else { (best, setbacks + 1) };
        if lesson.is_empty() || is_hopeless || setbacks == PATIENCE {
            break;
        }
    }
    best
}

/// `hypothesis` with `flag = 0` for `flag <= 0`, where a column holds only 0 and 1.
fn with_flags(table: &Table, hypothesis: &Hypothesis) -> Hypothesis {
    let is_flag =
        |input: usize| (0..table.len()).all(|row| matches!(table.inputs(row)[input].to_i64(), Some(0 | 1)));
    let mut respelt = |guard: &Guard| match guard.form.terms() {
        [(input, _)]
            if guard.relation == Relation::Le && guard.form == Plane::variable(*input) && is_flag(*input) =>
        {
            Guard { relation: Relation::Eq, ..guard.clone() }
        }
        _ => guard.clone(),
    };
    hypothesis.map(&mut respelt, &mut Plane::clone)
}

impl Tutor<'_> {
    /// A hypothesis that has taken in `lesson`, and has no piece with too few rows behind it; `None`
    /// if most rows are in such pieces.
    fn teach(&mut self, lesson: &[usize]) -> Option<Hypothesis> {
        self.learner.extend(lesson.iter().map(|&row| {
            let (output, allowance) =
                (self.table.output(row), self.precision.allowance(self.table.output(row)));
            Sample {
                point: self.table.inputs(row).to_vec(),
                outputs: Outputs::within(output - &allowance, output + &allowance),
            }
        }));
        self.taught.extend(lesson.iter().copied().map(Some));
        lesson.iter().for_each(|&row| self.chances[row] -= 1);
        loop {
            let hypothesis = self.learner.hypothesis_within(&NoHints, self.work_left()?)?;
            let pieces = piece::pieces(&hypothesis);
            let mut members = vec![Vec::new(); pieces.len()];
            for position in 0..self.taught.len() {
                let Some(row) = self.taught[position] else { continue };
                let leaf = self.table.leaf(&hypothesis, row);
                if self.is_within(1, leaf, row) {
                    members[piece::position(&pieces, leaf)].push(position);
                } else {
                    self.withdraw(position);
                }
            }
            let mut patches = patches(&pieces, &members);
            patches.extend(self.carved_out(&hypothesis));
            if patches.is_empty() {
                return Some(hypothesis);
            }
            if 2 * patches.len() > members.iter().map(Vec::len).sum() {
                return None;
            }
            patches.into_iter().for_each(|position| self.withdraw(position));
        }
    }

    /// The samples that a condition such as `x != 57` is there for alone.
    fn carved_out(&self, hypothesis: &Hypothesis) -> Vec<usize> {
        let mut equations = Vec::new();
        hypothesis.map(
            &mut |guard| equations.extend((guard.relation == Relation::Eq).then(|| guard.clone())),
            &mut |_| (),
        );
        let samples = |equation: Guard| {
            let holds = |row: &Option<usize>| row.is_some_and(|row| equation.holds(self.table.inputs(row)));
            Some(self.taught.iter().positions(holds).take(3).collect_vec())
                .filter(|samples| samples.len() < 3)
        };
        equations.into_iter().filter_map(samples).flatten().collect()
    }

    /// Every step of the learner is dearer where there are many inputs, so it gets more then.
    fn work_left(&self) -> Option<usize> {
        let share = (self.table.input_names().len().pow(2) / 64).clamp(1, 16);
        self.work.saturating_mul(share).checked_sub(self.learner.work())
    }

    fn withdraw(&mut self, position: usize) {
        self.learner.withdraw(position);
        self.taught[position] = None;
    }

    fn is_within(&self, allowances: i64, plane: &Plane, row: usize) -> bool {
        self.table.error(plane, row)
            <= self.precision.allowance(self.table.output(row)) * Number::from(allowances)
    }

    /// Exceptions on or near a plane of `rule`, which call for an adjustment; and with `is_hopeful`
    /// others, which may hold a new plane.
    fn next_lesson(&self, rule: &Rule, is_hopeful: bool) -> Vec<usize> {
        let mut rows = rule.exceptions.iter().copied().filter(|&row| self.chances[row] > 0).collect_vec();
        fastrand::Rng::with_seed(self.taught.len() as u64).shuffle(&mut rows);
        let planes = rule.hypothesis.leaves().into_iter().unique().collect_vec();
        let is_near = |&row: &usize| planes.iter().any(|plane| self.is_within(2, plane, row));
        let (near, far): (Vec<_>, Vec<_>) = rows.into_iter().take(20 * LESSON).partition(is_near);
        // The learner has been through all of a small table already.
        let is_news = far.iter().any(|&row| self.chances[row] == CHANCES);
        let far = far.into_iter().take(if is_hopeful && is_news { LESSON } else { 0 });
        near.into_iter().take(LESSON).chain(far).collect()
    }
}

/// The `members` of pieces that hold hardly more rows than it takes to define them. Where that is
/// most of a plane's rows, they are scattered strays such as a stand-in for missing values, and have
/// broken up the other pieces: then only that plane's rows are returned, and all of them.
fn patches(pieces: &[Piece], members: &[Vec<usize>]) -> Vec<usize> {
    let (mut scattered, mut patches) = (Vec::new(), Vec::new());
    let by_plane = pieces
        .iter()
        .zip(members)
        .sorted_by_key(|(piece, rows)| (piece.plane, std::cmp::Reverse(rows.len())));
    for (_, group) in &by_plane.chunk_by(|(piece, _)| piece.plane) {
        let (mut small, mut large): (Vec<usize>, Vec<usize>) = Default::default();
        let mut count = 0;
        for (piece, rows) in group {
            let definition = if count == 0 { piece.parameters() } else { 1 } + piece.nearest_test.max(1);
            if rows.len() > definition { &mut large } else { &mut small }.extend(rows);
            count += 1;
        }
        if count > 2 && small.len() > large.len() {
            scattered.extend(small.into_iter().chain(large));
        } else {
            patches.extend(small);
        }
    }
    if scattered.is_empty() { patches } else { scattered }
}
