//! Random derivations, and the random moves between them.

use fastrand::Rng;
use itertools::Itertools;

use crate::behaviour::{Cell, Cells, CompiledGrammar, Points};
use crate::context::price;
use crate::grammar::{Children, Derivation, Head};

/// A move leaves most subtrees as they are, and so each carries what is known of it.
pub(super) type Scored = Derivation<Summary>;

pub(super) struct Summary {
    /// On each of the walk's points.
    pub outputs: Vec<Cell>,
    pub nodes: usize,
}

/// The derivations of one unknown.
pub(super) struct Walk {
    pub grammar: CompiledGrammar,
    pub points: Points,
    /// The least height of a derivation that starts with each rule.
    heights: Vec<Option<usize>>,
}

#[derive(Clone, Copy)]
enum Move {
    /// One of the lowest derivations takes the subtree's place.
    Replace,
    /// One of its children does.
    Lift,
    /// A new rule goes above it.
    Wrap,
    /// A new rule takes its children.
    Relabel,
}

fn rule_of(derivation: &Scored) -> usize {
    let Head::Rule(rule) = derivation.head else { unreachable!("a walk draws its constants as rules") };
    rule
}

impl Walk {
    pub fn new(mut grammar: CompiledGrammar) -> Walk {
        // Only the constants that have become rules can be drawn.
        grammar.indexed.symbols.iter_mut().for_each(|symbol| symbol.any_constant = false);
        let of_symbols = grammar.least_heights();
        let heights = grammar.rules.iter().map(|rule| rule.height(&of_symbols)).collect();
        Walk { points: Points::new(grammar.param_sorts.len(), []), grammar, heights }
    }

    fn derive(&self, cells: &mut Cells, rule: usize, children: Children<Summary>) -> Scored {
        let mut summary = Summary { outputs: Vec::new(), nodes: 1 };
        summary.nodes += children.iter().map(|child| child.value.nodes).sum::<usize>();
        if self.points.len > 0 {
            summary.outputs =
                self.grammar.apply(cells, rule, &self.points, |hole| &children[hole].value.outputs);
        }
        cells.work += price::ALLOCATION;
        self.grammar.derive_with(rule, children, summary)
    }

    /// `derivation` with its outputs worked out again, after the points have changed.
    pub fn refreshed(&self, cells: &mut Cells, derivation: &Scored) -> Scored {
        let children = derivation.children.iter().map(|child| self.refreshed(cells, child)).collect();
        self.derive(cells, rule_of(derivation), children)
    }

    /// A derivation of `symbol`, at most `height` high unless it has none so low.
    pub fn random(&self, cells: &mut Cells, rng: &mut Rng, symbol: usize, height: usize) -> Option<Scored> {
        let productive =
            self.grammar.symbols[symbol].rules.iter().filter_map(|&rule| Some((self.heights[rule]?, rule)));
        let height = height.max(productive.clone().min()?.0);
        let mut low = productive.filter(|&(least, _)| least <= height);
        let (_, rule) = low.nth(rng.usize(..low.clone().count()))?;
        let holes = self.grammar.rules[rule].holes.iter();
        let children = holes.map(|&hole| self.random(cells, rng, hole, height - 1)).collect::<Option<_>>()?;
        Some(self.derive(cells, rule, children))
    }

    /// `old`, of `symbol`, with a move at its node of this `position` in preorder.
    pub fn moved(
        &self,
        cells: &mut Cells,
        rng: &mut Rng,
        symbol: usize,
        old: &Scored,
        mut position: usize,
    ) -> Option<Scored> {
        let holes = &self.grammar.rules[rule_of(old)].holes;
        if position > 0 {
            let mut at = 0;
            while position > old.children[at].value.nodes {
                position -= old.children[at].value.nodes;
                at += 1;
            }
            let mut children = old.children.clone();
            children[at] = self.moved(cells, rng, holes[at], &children[at], position - 1)?;
            return Some(self.derive(cells, rule_of(old), children));
        }
        let children = old.children.iter().cloned().zip(holes.iter().copied());
        match rng.choice([Move::Replace, Move::Lift, Move::Wrap, Move::Relabel])? {
            Move::Replace => self.random(cells, rng, symbol, 2),
            Move::Lift => {
                children.filter(|&(_, hole)| hole == symbol).nth(rng.usize(..2)).map(|(child, _)| child)
            }
            Move::Wrap => self.around(cells, rng, symbol, vec![(old.clone(), symbol)]),
            Move::Relabel => self.around(cells, rng, symbol, children.collect_vec()),
        }
    }

    /// A random rule of `symbol`, which takes the `spare` derivations wherever their symbols fit.
    fn around(
        &self,
        cells: &mut Cells,
        rng: &mut Rng,
        symbol: usize,
        mut spare: Vec<(Scored, usize)>,
    ) -> Option<Scored> {
        let rule = *rng.choice(&self.grammar.symbols[symbol].rules)?;
        let holes = &self.grammar.rules[rule].holes;
        let is_backwards = rng.bool();
        let mut children = Children::new();
        for turn in 0..holes.len() {
            let hole = holes[if is_backwards { holes.len() - 1 - turn } else { turn }];
            children.push(match spare.iter().position(|&(_, symbol)| symbol == hole) {
                Some(fitting) => spare.remove(fitting).0,
                None => self.random(cells, rng, hole, 1)?,
            });
        }
        if is_backwards {
            children.reverse();
        }
        Some(self.derive(cells, rule, children))
    }
}
