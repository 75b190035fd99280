//! Which strategies run on a problem, likeliest first.

use crate::strategy::Start;
use crate::{black_box, circuit, enumerative, guided, refute, sketch, unrealisable};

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
}

/// A strategy's line in a plan.
#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub name: &'static str,
    pub start: Start,
    /// What its work counts for where it shares a thread: a long shot pays more, and so gets less.
    pub price: u64,
}

const GUIDED: Entry = Entry { name: "guided", start: guided::start, price: 1 };
const BLACK_BOX: Entry = Entry { name: "black-box", start: black_box::start, price: 1 };
const TEMPLATE: Entry = Entry { name: "template", start: sketch::template::start, price: 4 };
const CIRCUIT: Entry = Entry { name: "circuit", start: circuit::start, price: 1 };
const SYMBOLIC: Entry = Entry { name: "symbolic", start: sketch::symbolic::start, price: 4 };
const UNREALISABLE: Entry = Entry { name: "unrealisable", start: unrealisable::start, price: 4 };
const ENUMERATIVE: Entry = Entry { name: "enumerative", start: enumerative::start, price: 1 };
const REFUTATION: Entry = Entry { name: "refutation", start: refute::start, price: 8 };

impl Plan {
    /// A strategy that does not suit the problem declines at once, and the next takes its place.
    pub(crate) fn entries(self) -> Vec<Entry> {
        match self {
            Plan::Auto => vec![CIRCUIT, GUIDED, ENUMERATIVE, TEMPLATE, SYMBOLIC, UNREALISABLE, REFUTATION],
            Plan::Symbolic => vec![SYMBOLIC],
            Plan::Guided => vec![GUIDED, TEMPLATE, REFUTATION],
            Plan::BlackBox => vec![BLACK_BOX],
            Plan::Enumerative => vec![ENUMERATIVE],
        }
    }
}
