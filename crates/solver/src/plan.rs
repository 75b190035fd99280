//! Which strategies run on a problem, likeliest first.

use crate::strategy::Start;
use crate::workspace::Workspace;
use crate::{black_box, circuit, enumerative, guided, horn, refute, sketch, unrealisable};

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
    /// Z3's Horn engine, Spacer.
    Horn,
    /// Invariants from reachable states, by geometry and decision trees.
    Ice,
}

/// A strategy's line in a plan.
#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub name: &'static str,
    pub start: Start,
    /// What its work counts for where it shares a thread: a long shot pays more, and so gets less.
    pub price: u64,
    /// The problems that it is worth starting on.
    pub suits: fn(&mut Workspace) -> bool,
}

const fn entry(name: &'static str, start: Start, price: u64) -> Entry {
    Entry { name, start, price, suits: |_| true }
}

const GUIDED: Entry = entry("guided", guided::start, 1);
const BLACK_BOX: Entry = entry("black-box", black_box::start, 1);
const TEMPLATE: Entry = entry("template", sketch::template::start, 4);
const CIRCUIT: Entry = entry("circuit", circuit::start, 1);
const ENUMERATIVE: Entry = entry("enumerative", enumerative::start, 1);
const SYMBOLIC: Entry = entry("symbolic", sketch::symbolic::start, 4);
const UNREALISABLE: Entry = entry("unrealisable", unrealisable::start, 4);
const REFUTATION: Entry = entry("refutation", refute::start, 8);
const HORN: Entry = entry("horn", horn::spacer::start, 1);
const ICE: Entry = entry("ice", horn::ice::start, 1);
const ICE_AND_HORN: Entry = entry("ice with horn", horn::ice::start_with_spacer, 1);

impl Plan {
    /// A strategy that does not suit the problem declines at once, and the next takes its place.
    pub(crate) fn entries(self) -> Vec<Entry> {
        match self {
            Plan::Auto => {
                let inductive = [HORN, ICE_AND_HORN].map(|entry| Entry { suits: is_inductive, ..entry });
                let general = [CIRCUIT, GUIDED, ENUMERATIVE, TEMPLATE, UNREALISABLE, SYMBOLIC, REFUTATION];
                let suits = |work: &mut Workspace| has_grammar(work) || !is_inductive(work);
                inductive.into_iter().chain(general.map(|entry| Entry { suits, ..entry })).collect()
            }
            Plan::Guided => vec![GUIDED, TEMPLATE, REFUTATION],
            Plan::BlackBox => vec![BLACK_BOX],
            Plan::Enumerative => vec![ENUMERATIVE],
            Plan::Symbolic => vec![SYMBOLIC],
            Plan::Horn => vec![HORN],
            Plan::Ice => vec![ICE],
        }
    }
}

fn is_inductive(work: &mut Workspace) -> bool {
    horn::System::new(work).is_some_and(|system| system.has_induction())
}

fn has_grammar(work: &Workspace) -> bool {
    work.problem.unknowns.iter().any(|unknown| unknown.grammar.is_some())
}
