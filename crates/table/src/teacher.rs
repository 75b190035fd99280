//! The table as the learner's teacher. The learner sees some of the rows and then counterexamples,
//! so its work hardly grows with the table. Samples that turn out to be outliers are retracted.

use alchemist_learner::{Guard, Hypothesis, Learner, Outputs, Plane, Sample, Space, Teacher};
use alchemist_term::{Number, Relation};
use fastrand::Rng;
use itertools::Itertools;

use crate::outliers::{self, Taught};
use crate::precision::Precision;
use crate::{Rule, Table};

/// The learner's work after which a table is taken to have no better rule: several seconds.
pub(crate) const FULL_WORK: usize = u32::MAX as usize;
/// The learner's steps cost the square of the inputs. Its work is scaled by that from 8 inputs to 32.
const NARROW_INPUTS: usize = 8;
const MOST_WORK_SCALE: usize = 16;
/// The rows that the learner starts with: enough to define a piece that holds a hundredth of a table.
const FIRST_BATCH: usize = 3000;
/// The most counterexamples of each kind in a later batch, which keeps a round about as cheap as the first.
const BATCH: usize = 1000;
/// The most exceptions among which a batch is chosen, as each is tried on every plane.
const MOST_EXAMINED: usize = 20 * BATCH;
/// A row within so many allowances of a plane is likelier to call for moving it than for a new one.
const NEAR: i64 = 2;
/// How many batches may bring no better rule in a row. One often makes it worse before the next mends it.
const PATIENCE: usize = 3;
/// It ends a search in which each batch gains only a few rows.
const MOST_BATCHES: usize = 40;
/// How often a row is taught. One that a poor hypothesis cut off deserves a second chance.
const CHANCES: u8 = 2;

struct TableTeacher<'a, 'p> {
    table: &'a Table,
    precision: &'p Precision,
    /// The row of each of the learner's samples, until it is retracted.
    taught: Vec<Option<usize>>,
    /// How often each row may still be taught.
    chances: Vec<u8>,
    /// The samples that the learner has yet to be told to drop.
    retracted: Vec<usize>,
    batches: usize,
    /// The rule with the fewest exceptions so far, and how many batches have not bettered it.
    best: Option<Rule<'a>>,
    setbacks: usize,
}

/// The rule with the fewest exceptions that can be found from `rows`, which are in random order.
/// There is none if the first batch takes more than `first_work`.
pub(crate) fn best_rule<'a>(
    table: &'a Table,
    rows: &[usize],
    precision: &Precision,
    first_work: usize,
) -> Option<Rule<'a>> {
    let inputs = table.input_names().len();
    let scale = (inputs.pow(2) / NARROW_INPUTS.pow(2)).clamp(1, MOST_WORK_SCALE);
    let mut teacher = TableTeacher::new(table, rows, precision);
    let mut learner = Learner::new(Space::rationals(inputs));
    learner.ignore_leftovers();
    learner.extend(teacher.teach(&rows[..rows.len().min(FIRST_BATCH)]));
    loop {
        let work = if teacher.batches == 1 { first_work } else { FULL_WORK };
        learner.limit_work(work.saturating_mul(scale));
        if learner.round(&mut teacher).is_some() || learner.is_out_of_work() {
            return teacher.best;
        }
    }
}

/// No table need have a rule without exceptions, so the teacher also accepts a hypothesis when it
/// expects no better one.
impl Teacher for TableTeacher<'_, '_> {
    fn counterexamples(&mut self, hypothesis: &Hypothesis) -> Vec<Sample> {
        let is_wrong = |row| !self.is_within(1, self.table.leaf(hypothesis, row), row);
        let leftovers = self.samples().filter(|sample| is_wrong(sample.row)).collect_vec();
        self.retract(&leftovers);

        let fitted = self.samples().collect_vec();
        let outliers = outliers::find(self.table, hypothesis, &fitted);
        if 2 * outliers.len() > fitted.len() {
            // Most rows cannot be outliers: the hypothesis is a list of them.
            return self.accept();
        } else if !outliers.is_empty() {
            self.retract(&outliers);
            return Vec::new();
        }

        let rule = Rule::checked(self.table, with_flags(self.table, hypothesis), self.precision);
        let wrong = rule.exceptions.len();
        let least = self.best.as_ref().map_or(self.table.len(), |best| best.exceptions.len());
        let batch = self.next_batch(&rule, wrong < least);
        if wrong < least {
            self.best = Some(rule);
            self.setbacks = 0;
        } else {
            self.setbacks += 1;
        }
        // It is wrong on most rows, and this batch has mended less than a tenth of them.
        let is_hopeless = 2 * wrong > self.table.len() && 10 * wrong > 9 * least;
        if batch.is_empty() || is_hopeless || self.setbacks == PATIENCE || self.batches == MOST_BATCHES {
            return self.accept();
        }
        self.teach(&batch)
    }

    fn retractions(&mut self) -> Vec<usize> {
        std::mem::take(&mut self.retracted)
    }
}

impl<'a, 'p> TableTeacher<'a, 'p> {
    /// A teacher that may teach only `rows`.
    fn new(table: &'a Table, rows: &[usize], precision: &'p Precision) -> TableTeacher<'a, 'p> {
        let mut chances = vec![0; table.len()];
        for &row in rows {
            chances[row] = CHANCES;
        }
        TableTeacher {
            table,
            precision,
            taught: Vec::new(),
            chances,
            retracted: Vec::new(),
            batches: 0,
            best: None,
            setbacks: 0,
        }
    }

    /// The samples for the rows of `batch`, which the learner must be given in this order.
    fn teach(&mut self, batch: &[usize]) -> Vec<Sample> {
        self.batches += 1;
        let mut samples = Vec::new();
        for &row in batch {
            self.taught.push(Some(row));
            self.chances[row] -= 1;
            let output = self.table.output(row);
            let allowance = self.precision.allowance(output);
            let outputs = Outputs::within(output - &allowance, output + &allowance);
            samples.push(Sample { point: self.table.inputs(row).to_vec(), outputs });
        }
        samples
    }

    /// The reply that ends the loop: no counterexample, and no retraction.
    fn accept(&mut self) -> Vec<Sample> {
        self.retracted.clear();
        Vec::new()
    }

    /// The samples that have not been retracted.
    fn samples(&self) -> impl Iterator<Item = Taught> {
        self.taught.iter().enumerate().filter_map(|(position, row)| row.map(|row| Taught { position, row }))
    }

    fn retract(&mut self, samples: &[Taught]) {
        for sample in samples {
            self.taught[sample.position] = None;
            self.retracted.push(sample.position);
        }
    }

    fn is_within(&self, allowances: i64, plane: &Plane, row: usize) -> bool {
        self.table.error(plane, row)
            <= self.precision.allowance(self.table.output(row)) * Number::from(allowances)
    }

    /// Exceptions on or near a plane of `rule`, which call for an adjustment. While the rule
    /// `is_improving` there are others too, which may hold a new plane.
    fn next_batch(&self, rule: &Rule, is_improving: bool) -> Vec<usize> {
        let mut rows = rule.exceptions.iter().copied().filter(|&row| self.chances[row] > 0).collect_vec();
        Rng::with_seed(self.taught.len() as u64).shuffle(&mut rows);
        rows.truncate(MOST_EXAMINED);
        let planes = rule.hypothesis.leaves().into_iter().unique().collect_vec();
        let is_near = |&row: &usize| planes.iter().any(|plane| self.is_within(NEAR, plane, row));
        let (mut batch, far): (Vec<_>, Vec<_>) = rows.into_iter().partition(is_near);
        batch.truncate(BATCH);
        // The learner has been through all of a small table already.
        let has_unseen = far.iter().any(|&row| self.chances[row] == CHANCES);
        if is_improving && has_unseen {
            batch.extend(far.into_iter().take(BATCH));
        }
        batch
    }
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
