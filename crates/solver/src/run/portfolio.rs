//! Which strategies run on a problem, likeliest first.

use std::time::Duration;

use alchemist_problem::{Shape, Spec};
use itertools::Itertools;

use super::{Options, pinned};
use crate::context::{Start, Stats};
use crate::strategies::{alchemist, circuit, enumerative, horn, infeasible, sketch, stochastic, variants};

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
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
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
    QuantifiedSpacer,
    Ice,
    IceWithSpacer,
    Pinned,
    Variants,
    Weighted,
}

pub(super) const NAMES: [&str; 16] = [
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
    "horn with quantifiers",
    "ice",
    "ice with horn",
    "pinned",
    "variants",
    "weighted",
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
    /// Whether it would go on to terms of any size, and whether its end is the end of all that would.
    pub grows: bool,
    pub has_last_word: bool,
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
            Method::QuantifiedSpacer => (horn::spacer::start_quantified, 4),
            Method::Ice => (horn::reducing::start, 1),
            Method::IceWithSpacer => (horn::reducing::start_with_spacer, 1),
            Method::Pinned => (pinned::start, 1),
            Method::Variants => (variants::start, 2),
            Method::Weighted => (enumerative::start_weighted, 1),
        };
        let is_random = !matches!(self, Method::Circuit | Method::Unrealisable | Method::Contradiction);
        let is_endless = self == Method::Stochastic;
        let grows = !matches!(self, Method::Unrealisable | Method::Contradiction);
        Entry { strategy: self as usize, start, rate, is_random, is_endless, grows, has_last_word: false }
    }
}

impl Plan {
    /// A strategy that does not suit the problem ends at once, and the next takes its place.
    pub(super) fn entries(self, spec: &Spec, options: &Options) -> Vec<Entry> {
        use Method::*;
        let Spec { shape, conditions, .. } = spec;
        let is_sequel = !conditions.earlier.is_empty();
        let is_steered = !conditions.possibilities.is_empty() || is_sequel && conditions.objectives.is_some();
        let is_weighted = !conditions.weighted.is_empty();
        let first = [(Pinned, is_steered), (Variants, is_sequel), (Contradiction, is_steered)];
        let mut methods = first.into_iter().filter(|it| it.1).map(|it| it.0).collect_vec();
        // A bound on size is seldom tight, so the usual strategies come first there.
        if is_weighted && options.size_limit.is_none() {
            methods.push(Weighted);
        }
        methods.extend(self.methods(shape));
        if spec.logic.is_horn && shape.has_array_inputs && methods.contains(&Spacer) {
            methods.push(QuantifiedSpacer);
        }
        // With a front end's many predicates, enumeration would only take Spacer's time.
        if self == Plan::Auto && spec.logic.is_horn && shape.has_induction() && spec.unknowns.len() > 2 {
            methods.retain(|&method| method != Enumerative);
        }
        if is_weighted {
            methods.extend([Weighted, Unrealisable, Contradiction]);
        }
        // Without a grammar, a template is the quicker way to tied calls, and enumeration no likelier.
        let is_long_shot = |method| method == Enumerative && !shape.has_grammar && !shape.has_induction();
        let entry = |method: Method| Entry {
            rate: if is_long_shot(method) { Template } else { method }.entry().rate,
            has_last_word: method == Weighted && options.size_limit.is_some(),
            ..method.entry()
        };
        methods.into_iter().unique().map(entry).collect()
    }

    /// The strategies that look for a solution of a problem of this shape, likeliest first.
    pub(super) fn finders(shape: &Shape) -> Vec<Start> {
        let methods = Plan::Auto.methods(shape).iter();
        let finders =
            methods.filter(|method| !matches!(method, Method::Unrealisable | Method::Contradiction));
        finders.map(|method| method.entry().start).collect()
    }

    fn methods(self, shape: &Shape) -> &'static [Method] {
        use Method::*;
        match self {
            Plan::Auto if shape.has_induction() && shape.has_grammar => {
                &[Enumerative, IceWithSpacer, Unrealisable, Symbolic, Spacer]
            }
            Plan::Auto if shape.has_induction() && shape.has_arithmetic_inputs && !shape.has_recursion => {
                &[IceWithSpacer, Spacer]
            }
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
        }
    }

    /// How long the first strategy runs alone.
    pub(super) fn head_start(self, spec: &Spec) -> Duration {
        let Spec { shape, conditions, .. } = spec;
        match self {
            _ if !conditions.earlier.is_empty() || !conditions.possibilities.is_empty() => HEAD_START,
            Plan::Auto if shape.has_induction() => Duration::ZERO,
            _ if shape.calls == 1 && !shape.has_grammar => LONG_HEAD_START,
            _ => HEAD_START,
        }
    }
}
