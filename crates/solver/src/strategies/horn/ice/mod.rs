//! Our search for invariants: run the system, keep what geometry finds inductive, and learn the rest from
//! positive, negative and implication samples (Garg et al., CAV 2014).

mod abstraction;
mod runner;
mod tree;
mod unroll;
mod vocabulary;
mod words;

use alchemist_smt::Outcome;
use alchemist_term::Term;
use itertools::Itertools;

use abstraction::Fixpoint;
use runner::Runner;
use unroll::Unrolling;
use vocabulary::Vocabulary;

use super::samples::Samples;
use super::system::{Solvers, System};
use super::{invariant, spacer};
use crate::context::Count;
use crate::context::Phase;
use crate::context::Step;
use crate::context::{Context, Polish, Work};

/// The steps that the system is run for at a time.
const STEPS: usize = 24;
/// The work that the first two fixpoints get before any other task starts.
const OPENING_WORK: Work = Work::millis(100);
const SPACER_START: Work = Work::millis(25);

/// What all of the tasks know.
struct Knowledge {
    /// The problem's clauses, then the accelerated ones.
    system: System,
    solvers: Solvers,
    samples: Samples,
    vocabularies: Vec<Vocabulary>,
    /// For each predicate, an invariant that has been proved.
    lemmas: Vec<Term>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Task {
    /// Try what the queries ask, as it is.
    Hope,
    Abstract,
    Spacer,
    Learn,
    Run,
    Unroll,
}

pub(super) struct Ice {
    known: Knowledge,
    runner: Runner,
    unrolling: Option<Unrolling>,
    fixpoint: Option<Fixpoint>,
    /// How many fixpoints have been reached.
    passes: usize,
    /// Each task that is not over, with what its work counts for and its bill so far.
    tasks: Vec<(Task, usize, Work)>,
    spacer_runs: u32,
    is_over: bool,
}

/// Some tasks, each with what its work counts for.
pub(super) type Tasks = &'static [(Task, usize)];

pub(super) const ALONE: Tasks =
    &[(Task::Hope, 1), (Task::Abstract, 1), (Task::Run, 4), (Task::Unroll, 2), (Task::Learn, 1)];
pub(super) const WITH_SPACER: Tasks = &[
    (Task::Hope, 1),
    (Task::Abstract, 3),
    (Task::Run, 24),
    (Task::Unroll, 6),
    (Task::Learn, 8),
    (Task::Spacer, 1),
];

impl Ice {
    pub fn new(cx: &mut Context, system: System, tasks: Tasks) -> Ice {
        let (_timer, mut solvers) = (cx.stats.time(Phase::Teach), Solvers::default());
        let vocabularies = vocabulary::mine(cx, &system, &mut solvers, false);
        let lemmas = vec![cx.pool.bool(true); system.predicates.len()];
        let known = Knowledge { system, solvers, samples: Samples::default(), vocabularies, lemmas };
        // After the opening, loops are accelerated, before the rest starts.
        let tasks = tasks.iter().map(|&(task, price)| {
            (task, price, Work::nanos(u64::from(![Task::Hope, Task::Abstract].contains(&task))))
        });
        Ice {
            known,
            runner: Runner::default(),
            unrolling: None,
            fixpoint: None,
            passes: 0,
            tasks: tasks.collect(),
            spacer_runs: 0,
            is_over: false,
        }
    }

    /// Whether the first two fixpoints, which settle most problems, have been tried.
    pub fn is_past_opening(&self) -> bool {
        self.passes >= 2
    }

    /// One step of `task`; `None` if it is over.
    fn perform(&mut self, cx: &mut Context, task: Task) -> Option<Step> {
        let known = &mut self.known;
        let guess = match task {
            Task::Run => {
                let _timer = cx.stats.time(Phase::Teach);
                (0..STEPS).for_each(|_| self.runner.step(cx, known));
                return Some(Step::Searching);
            }
            Task::Unroll => {
                let _timer = cx.stats.time(Phase::Teach);
                return self
                    .unrolling
                    .get_or_insert_with(|| Unrolling::new(cx, &known.system))
                    .step(cx, &known.system);
            }
            Task::Spacer => {
                self.spacer_runs += 1;
                let limit = spacer::FIRST_LIMIT * 2usize.saturating_pow(self.spacer_runs);
                let step = spacer::run(cx, &known.system, &known.lemmas, self.spacer_runs, limit);
                return (!matches!(step, Step::Ended(_)) && limit.z3() <= u32::MAX.into()).then_some(step);
            }
            Task::Abstract => {
                let _timer = cx.stats.time(Phase::Learn);
                if self.fixpoint.is_none() && self.passes == 1 {
                    known.vocabularies = vocabulary::mine(cx, &known.system, &mut known.solvers, true);
                }
                let fixpoint = match &mut self.fixpoint {
                    Some(fixpoint) => fixpoint,
                    empty => empty.insert(Fixpoint::new(cx, known, self.passes)?),
                };
                let Some(found) = fixpoint.step(cx, known) else { return Some(Step::Searching) };
                for &lemma in &found {
                    log::debug!("pass {} proves {}", self.passes, cx.pool.show(lemma));
                }
                (self.fixpoint, self.passes) = (None, self.passes + 1);
                if cx.spec.functions().eq(known.system.predicates.iter().copied()) {
                    cx.board.post_lemmas(&cx.pool, &found);
                }
                known.lemmas = known.with_lemmas(cx, &found);
                vec![cx.pool.bool(true); found.len()]
            }
            Task::Hope => known.vocabularies.iter().map(|vocabulary| vocabulary.safety).collect(),
            Task::Learn => tree::hypothesis(cx, known)?,
        };
        cx.stats.add(Count::Rounds, 1);
        if !known.holds(cx, &guess)? {
            return (task != Task::Hope).then_some(Step::Searching);
        }
        let bodies = known.with_lemmas(cx, &guess);
        Some(Step::candidate(
            invariant::shrunk(cx, &known.system, &mut known.solvers, &bodies),
            Polish::Spell,
        ))
    }

    /// One step of the task that has had least. A candidate is not yet spelt in any grammar.
    pub fn step(&mut self, cx: &mut Context) -> Step {
        if let Some(witness) = self.known.samples.witness(&self.known.system) {
            return Step::Witness(witness);
        }
        // Spacer can overrun its limit by far, so whatever is cheap comes first.
        let must_wait = |task| task == Task::Spacer && cx.spent() < SPACER_START;
        let next = self.tasks.iter().position_min_by_key(|task| (must_wait(task.0), task.2));
        // Running and unrolling the system can only find a bug.
        let can_prove = |task: &(Task, usize, Work)| ![Task::Run, Task::Unroll].contains(&task.0);
        let Some(next) = next.filter(|_| !self.is_over && self.tasks.iter().any(can_prove)) else {
            return Step::exhausted("found neither an invariant nor an unsafe state");
        };
        let (before, states) = (cx.spent(), self.known.samples.states.len());
        let Some(step) = self.perform(cx, self.tasks[next].0) else {
            self.tasks.remove(next);
            return Step::Searching;
        };
        cx.stats.add(Count::Samples, self.known.samples.states.len() - states);
        let is_opening = !self.is_past_opening() && cx.spent() < OPENING_WORK;
        let (task, price, bill) = &mut self.tasks[next];
        let is_free = *task == Task::Abstract && is_opening;
        *bill += if is_free { Work::ZERO } else { (cx.spent() - before + Work::micros(100)) * *price };
        self.is_over = matches!(step, Step::Candidate(_));
        step
    }
}

impl Knowledge {
    fn with_lemmas(&self, cx: &mut Context, bodies: &[Term]) -> Vec<Term> {
        self.lemmas.iter().zip(bodies).map(|(&lemma, &body)| cx.pool.and([lemma, body])).collect()
    }

    /// Whether `guess` and the lemmas satisfy every clause. Each clause that they break adds a sample.
    fn holds(&mut self, cx: &mut Context, guess: &[Term]) -> Option<bool> {
        let (_timer, premises, mut holds) = (cx.stats.time(Phase::Teach), self.with_lemmas(cx, guess), true);
        for (position, clause) in self.system.clauses.iter().enumerate() {
            let violation = clause.violation(&mut cx.pool, &premises, guess);
            match self.solvers.of(cx, &self.system, position).check_with(&cx.pool, violation) {
                Outcome::Sat(model) => {
                    holds = self.samples.add(&cx.pool, clause, position, &model).map(|_| false)?
                }
                Outcome::Unsat => {}
                Outcome::Unknown => return None,
            }
        }
        Some(holds)
    }
}
