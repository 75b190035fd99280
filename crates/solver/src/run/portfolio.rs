//! Which strategies run on a problem, likeliest first.

use std::time::Duration;

use alchemist_problem::Shape;

use crate::context::{Start, Stats};
use crate::strategies::{alchemist, circuit, enumerative, horn, infeasible, sketch, stochastic};

/// How long the first thread usually runs alone, so that an easy problem pays nothing for the others.
const HEAD_START: Duration = Duration::from_millis(15);
/// With one call and no grammar the first strategy seldom needs help, and a second thread slows it down.
const LONG_HEAD_START: Duration = Duration::from_millis(300);

/// A choice of strategies.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Plan {
    /// Every strategy that suits the problem.
    #[default]
    Auto,
    /// The Alchemist loop, with leaves and guards from the specification's own terms too.
    Guided,
    /// The Alchemist loop as published: the learner sees nothing but points.
    BlackBox,
    /// The grammar to a growing depth, as one question to Z3.
    Symbolic,
    /// Terms of the grammar by size, joined by deduction and the tree learner.
    Enumerative,
    /// A Metropolis walk over the grammar's derivations.
    Stochastic,
    /// Z3's Horn engine, Spacer.
    Horn,
    /// Invariants from reachable states, by geometry and decision trees.
    Ice,
}

/// The strategies. Each one's number is its place in [`NAMES`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Method {
    Guided,
    BlackBox,
    Template,
    Circuit,
    Enumerative,
    Stochastic,
    Symbolic,
    Unrealisable,
    Contradiction,
    Spacer,
    Ice,
    IceWithSpacer,
}

pub(super) const NAMES: [&str; 12] = [
    "guided",
    "black-box",
    "template",
    "circuit",
    "enumerative",
    "stochastic",
    "symbolic",
    "unrealisable",
    "contradiction",
    "horn",
    "ice",
    "ice with horn",
];

impl Default for Stats {
    fn default() -> Stats {
        const { assert!(NAMES.len() <= alchemist_process::MOST_TASKS) };
        Stats::new(&NAMES)
    }
}

/// A strategy's line in a plan.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub strategy: usize,
    pub start: Start,
    /// What its work counts for where it shares a thread: a long shot pays more, and so gets less.
    pub rate: usize,
    /// Whether its time varies so much with the seed that a spare core should try another.
    pub is_random: bool,
    /// Whether it never runs out of things to try, nor of memory.
    pub is_endless: bool,
}

impl Method {
    fn entry(self) -> Entry {
        let (start, rate): (Start, usize) = match self {
            Method::Guided => (alchemist::start_guided, 1),
            Method::BlackBox => (alchemist::start_black_box, 1),
            Method::Template => (sketch::template::start, 4),
            Method::Circuit => (circuit::start, 1),
            Method::Enumerative => (enumerative::start, 1),
            Method::Stochastic => (stochastic::start, 2),
            Method::Symbolic => (sketch::symbolic::start, 4),
            Method::Unrealisable => (infeasible::unrealisable::start, 4),
            Method::Contradiction => (infeasible::contradiction::start, 8),
            Method::Spacer => (horn::spacer::start, 4),
            Method::Ice => (horn::reducing::start, 1),
            Method::IceWithSpacer => (horn::reducing::start_with_spacer, 1),
        };
        let is_random = !matches!(self, Method::Circuit | Method::Unrealisable | Method::Contradiction);
        Entry { strategy: self as usize, start, rate, is_random, is_endless: self == Method::Stochastic }
    }
}

impl Plan {
    /// A strategy that does not suit the problem ends at once, and the next takes its place.
    pub(super) fn entries(self, shape: &Shape) -> Vec<Entry> {
        use Method::*;
        let methods: &[Method] = match self {
            Plan::Auto if shape.has_induction() && shape.has_grammar => {
                &[Enumerative, IceWithSpacer, Unrealisable, Symbolic, Spacer]
            }
            Plan::Auto if shape.has_induction() && shape.has_arithmetic_inputs => &[IceWithSpacer, Spacer],
            // Outside arithmetic, our geometry and Spacer both often miss even a short invariant.
            Plan::Auto if shape.has_induction() => &[IceWithSpacer, Enumerative, Spacer],
            Plan::Auto if shape.has_grammar => {
                &[Circuit, Guided, Enumerative, Template, Unrealisable, Contradiction, Stochastic, Symbolic]
            }
            Plan::Auto => &[Circuit, Guided, Template, Enumerative, Contradiction, Stochastic, Symbolic],
            Plan::Guided => &[Guided, Template, Contradiction],
            Plan::BlackBox => &[BlackBox],
            Plan::Enumerative => &[Enumerative],
            Plan::Symbolic => &[Symbolic],
            Plan::Stochastic => &[Stochastic],
            Plan::Horn => &[Spacer],
            Plan::Ice => &[Ice],
        };
        // Without a grammar, a template is the quicker way to tied calls, and enumeration no likelier.
        let is_long_shot = |method| method == Enumerative && !shape.has_grammar && !shape.has_induction();
        let rate = |method: Method| if is_long_shot(method) { Template } else { method }.entry().rate;
        methods.iter().map(|&method| Entry { rate: rate(method), ..method.entry() }).collect()
    }

    /// How long the first strategy runs alone.
    pub(super) fn head_start(self, shape: &Shape) -> Duration {
        match self {
            Plan::Auto if shape.has_induction() => Duration::ZERO,
            _ if shape.calls == 1 && !shape.has_grammar => LONG_HEAD_START,
            _ => HEAD_START,
        }
    }
}
