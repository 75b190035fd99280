//! Our search for invariants: run the system, keep what geometry finds inductive, and learn the rest from
//! implications, counterexamples and examples (ICE; Garg et al., CAV 2014).

mod fixpoint;
mod knowledge;
mod region;
mod simulation;
mod slice;
mod tree;
mod unroll;
mod vocabulary;
mod words;

use alchemist_term::Term;

use fixpoint::Fixpoint;
use knowledge::Knowledge;
use region::Domain;
use simulation::Simulation;
use unroll::Unrolling;

use super::samples::Samples;
use super::system::{Solvers, System};
use super::{core, spacer};
use crate::context::{Context, Count, Phase, Shares, Step, Work, price};

/// The steps that the system is run for at a time: a few short runs.
const STEPS: usize = 24;
/// The first two fixpoints settle most problems, so they get this much work before any other task starts.
const OPENING_WORK: Work = Work::millis(100);
/// Spacer can overrun its limit by far, so whatever is cheap comes first.
const SPACER_START: Work = Work::millis(25);
/// Spacer cannot be resumed, so each run gets twice the work of the last.
const FIRST_SPACER_LIMIT: Work = Work::millis(200);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Task {
    /// Try the safety property as the invariant.
    Safety,
    /// Abstract interpretation, in one domain after another.
    Fixpoint,
    Simulate,
    /// Bounded model checking.
    Unroll,
    /// Decision trees over the samples.
    Tree,
    Spacer,
}

/// Some tasks, each with what its work counts for.
pub(super) type Tasks = &'static [(Task, usize)];

/// Tasks that can only find a bug pay more, as most systems are safe.
pub(super) const ALONE: Tasks =
    &[(Task::Safety, 1), (Task::Fixpoint, 1), (Task::Simulate, 4), (Task::Unroll, 2), (Task::Tree, 1)];
/// Spacer decides most of what the opening has not, so beside it the others pay more.
pub(super) const WITH_SPACER: Tasks = &[
    (Task::Safety, 1),
    (Task::Fixpoint, 3),
    (Task::Simulate, 24),
    (Task::Unroll, 6),
    (Task::Tree, 8),
    (Task::Spacer, 1),
];

pub(super) struct Ice {
    known: Knowledge,
    /// Those that are not over.
    tasks: Shares<Task>,
    simulation: Simulation,
    unrolling: Option<Unrolling>,
    /// The domain in hand, and the fixpoint there if it has been started.
    domain: Domain,
    fixpoint: Option<Fixpoint>,
    spacer_runs: u32,
    has_candidate: bool,
}

impl Ice {
    pub fn new(cx: &mut Context, system: System, rates: Tasks) -> Ice {
        let _timer = cx.stats.time(Phase::Teach);
        let mut solvers = Solvers::default();
        let vocabularies = vocabulary::mine(cx, &system, &mut solvers, false);
        let lemmas = vec![cx.pool.bool(true); system.predicates.len()];
        let mut tasks = Shares::new();
        for &(task, rate) in rates {
            let is_opening = matches!(task, Task::Safety | Task::Fixpoint);
            tasks.add(task, rate, if is_opening { Work::ZERO } else { price::TURN });
        }
        Ice {
            known: Knowledge { system, solvers, samples: Samples::default(), vocabularies, lemmas },
            tasks,
            simulation: Simulation::default(),
            unrolling: None,
            domain: Domain::Bounds,
            fixpoint: None,
            spacer_runs: 0,
            has_candidate: false,
        }
    }

    pub fn is_past_opening(&self) -> bool {
        self.domain > Domain::Hulls
    }

    /// One step of the task that has had least.
    pub fn step(&mut self, cx: &mut Context) -> Step {
        if let Some(witness) = self.known.samples.witness(&self.known.system) {
            return Step::Witness(witness);
        }
        // Running and unrolling the system can only find a bug.
        let can_prove = self.tasks.tasks().any(|task| !matches!(task, Task::Simulate | Task::Unroll));
        let before = cx.spent();
        let next = self.tasks.next(|&task| task != Task::Spacer || before >= SPACER_START);
        let (Some(next), true) = (next.or(self.tasks.next(|_| true)), can_prove && !self.has_candidate)
        else {
            return Step::exhausted("found neither an invariant nor an unsafe state");
        };
        let task = *self.tasks.task(next);
        let states = self.known.samples.states.len();
        let Some(step) = self.perform(cx, task) else {
            self.tasks.remove(next);
            return Step::Searching;
        };
        cx.stats.add(Count::Samples, self.known.samples.states.len() - states);
        if task != Task::Fixpoint || self.is_past_opening() || cx.spent() >= OPENING_WORK {
            self.tasks.charge(next, cx.spent() - before + price::ICE_TURN);
        }
        self.has_candidate = matches!(step, Step::Candidate(_));
        step
    }

    /// One step of `task`; `None` if it is over.
    fn perform(&mut self, cx: &mut Context, task: Task) -> Option<Step> {
        let known = &mut self.known;
        match task {
            Task::Safety => {
                let guess: Vec<Term> =
                    known.vocabularies.iter().map(|vocabulary| vocabulary.safety).collect();
                self.try_guess(cx, &guess).filter(|step| matches!(step, Step::Candidate(_)))
            }
            Task::Fixpoint => self.widen(cx),
            Task::Simulate => {
                let _timer = cx.stats.time(Phase::Teach);
                (0..STEPS).for_each(|_| self.simulation.step(cx, known));
                Some(Step::Searching)
            }
            Task::Unroll => self
                .unrolling
                .get_or_insert_with(|| Unrolling::new(cx, &known.system))
                .step(cx, &known.system),
            Task::Tree => {
                let guess = tree::hypothesis(cx, known)?;
                self.try_guess(cx, &guess)
            }
            Task::Spacer => {
                let limit = FIRST_SPACER_LIMIT * 2usize.pow(self.spacer_runs);
                self.spacer_runs += 1;
                let step = spacer::run(cx, &known.system, &known.lemmas, self.spacer_runs, limit);
                (!matches!(step, Step::Ended(_)) && limit < spacer::LARGEST_LIMIT).then_some(step)
            }
        }
    }

    /// One step towards the fixpoint in the current domain. Once it is reached, it joins the lemmas.
    fn widen(&mut self, cx: &mut Context) -> Option<Step> {
        let timer = cx.stats.time(Phase::Learn);
        let known = &mut self.known;
        if self.fixpoint.is_none() {
            if self.domain == Domain::Hulls {
                known.vocabularies = vocabulary::mine(cx, &known.system, &mut known.solvers, true);
            }
            self.fixpoint = Fixpoint::new(&mut cx.pool, known, self.domain);
        }
        let Some(found) = self.fixpoint.as_mut()?.step(cx, known) else { return Some(Step::Searching) };
        found.iter().for_each(|&lemma| log::debug!("{:?} prove {}", self.domain, cx.pool.show(lemma)));
        self.fixpoint = None;
        self.domain = self.domain.next();
        // The other threads know nothing of a reduced system's predicates.
        if cx.spec.functions().eq(known.system.predicates.iter().copied()) {
            cx.board.post_lemmas(&cx.pool, &found);
            known.lemmas = cx.board.lemmas(&mut cx.pool, &cx.spec);
        } else {
            known.lemmas = known.with_lemmas(&mut cx.pool, &found);
        }
        drop(timer);
        let nothing_more = vec![cx.pool.bool(true); found.len()];
        self.try_guess(cx, &nothing_more)
    }

    /// The candidate that `guess` and the lemmas make, if they are inductive and safe.
    fn try_guess(&mut self, cx: &mut Context, guess: &[Term]) -> Option<Step> {
        cx.stats.add(Count::Rounds, 1);
        let known = &mut self.known;
        if !known.holds(cx, guess)? {
            return Some(Step::Searching);
        }
        let bodies = known.with_lemmas(&mut cx.pool, guess);
        Some(core::candidate(cx, &known.system, &mut known.solvers, &bodies))
    }
}
