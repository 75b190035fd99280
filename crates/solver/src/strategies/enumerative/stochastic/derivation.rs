//! Derivations that share their parts, and the random moves between them.

use std::rc::Rc;

use fastrand::Rng;
use itertools::Itertools;
use smallvec::SmallVec;

use crate::strategies::enumerative::cells::{Cell, Cells};
use crate::strategies::enumerative::kernel::Lane;
use crate::strategies::enumerative::rules::{Rules, START};
use crate::strategies::enumerative::tree::{Inputs, Tree};

type Children = SmallVec<[Rc<Node>; 3]>;

/// A move leaves most nodes as they are, with their values.
pub(super) struct Node {
    rule: usize,
    children: Children,
    /// Its value on each of the walk's inputs.
    pub values: Vec<Cell>,
    pub count: usize,
}

/// The derivations of one unknown.
pub(super) struct Walk {
    pub rules: Rules,
    pub inputs: Inputs,
    /// The least height of a derivation that starts with each rule.
    heights: Vec<usize>,
    pub derivations: f64,
}

impl Walk {
    pub fn new(rules: Rules, inputs: Inputs) -> Walk {
        let mut walk = Walk { heights: vec![usize::MAX; rules.rules.len()], rules, inputs, derivations: 0.0 };
        walk.derivations = walk.count();
        for _ in 0..=walk.rules.symbols.len() {
            let height = |holes: &[usize]| {
                holes.iter().map(|&hole| walk.height(hole).saturating_add(1)).max().unwrap_or(0)
            };
            walk.heights = walk.rules.rules.iter().map(|rule| height(&rule.holes)).collect();
        }
        walk
    }

    /// About how many derivations there are; infinity if they have no end.
    fn count(&self) -> f64 {
        let deeper = |counts: &Vec<f64>| {
            let of_rule = |holes: &[usize]| holes.iter().map(|&hole| counts[hole]).product::<f64>();
            let of_symbol = |symbol| self.rules.of(symbol).map(|(_, rule)| of_rule(&rule.holes)).sum();
            Some((0..counts.len()).map(of_symbol).collect_vec())
        };
        let depths = std::iter::successors(Some(vec![0.0; self.rules.symbols.len()]), deeper)
            .take(self.rules.symbols.len() + 2);
        depths
            .tuple_windows()
            .find(|(last, next)| last == next)
            .map_or(f64::INFINITY, |(counts, _)| counts[START])
    }

    fn height(&self, symbol: usize) -> usize {
        self.rules.of(symbol).map(|(rule, _)| self.heights[rule]).min().unwrap_or(usize::MAX)
    }

    fn node(&self, cells: &mut Cells, rule: usize, children: Children) -> Rc<Node> {
        let load = |input: usize, out: &mut [Cell]| {
            out.copy_from_slice(
                children
                    .get(input)
                    .map_or_else(|| &self.inputs.columns[input - children.len()], |child| &child.values),
            )
        };
        let mut registers = cells.spare.pop().unwrap_or_default();
        let values = match self.inputs.rows {
            0 => Vec::new(),
            rows => self.rules.rules[rule].kernel.run(cells, &mut registers, rows, load).to_vec(),
        };
        cells.spare.push(registers);
        cells.work += 80;
        Rc::new(Node {
            rule,
            count: 1 + children.iter().map(|child| child.count).sum::<usize>(),
            children,
            values,
        })
    }

    /// `node` with its values worked out again, after the inputs have changed.
    pub fn refreshed(&self, cells: &mut Cells, node: &Node) -> Rc<Node> {
        let children = node.children.iter().map(|child| self.refreshed(cells, child)).collect();
        self.node(cells, node.rule, children)
    }

    /// A derivation of `symbol`, at most `height` high unless it has none so low.
    pub fn random(&self, cells: &mut Cells, rng: &mut Rng, symbol: usize, height: usize) -> Option<Rc<Node>> {
        let height = height.max(Some(self.height(symbol)).filter(|&least| least < usize::MAX)?);
        let low = self.rules.symbols[symbol].rules.iter().filter(|&&rule| self.heights[rule] <= height);
        let rule = *low.clone().nth(rng.usize(..low.count()))?;
        let holes = self.rules.rules[rule].holes.iter();
        let children = holes.map(|&hole| self.random(cells, rng, hole, height - 1)).collect::<Option<_>>()?;
        Some(self.node(cells, rule, children))
    }

    /// `node`, of `symbol`, with a change at its `position` in preorder.
    pub fn moved(
        &self,
        cells: &mut Cells,
        rng: &mut Rng,
        symbol: usize,
        node: &Rc<Node>,
        mut position: usize,
    ) -> Option<Rc<Node>> {
        let holes = &self.rules.rules[node.rule].holes;
        for (at, child) in node.children.iter().enumerate().take_while(move |_| position > 0) {
            if position <= child.count {
                let mut children = node.children.clone();
                children[at] = self.moved(cells, rng, holes[at], child, position - 1)?;
                return Some(self.node(cells, node.rule, children));
            }
            position -= child.count;
        }
        // A new rule takes the old children, or the old node itself, wherever they fit.
        let mut spare = match rng.u8(..4) {
            0 => return self.random(cells, rng, symbol, 1),
            1 => {
                return node
                    .children
                    .iter()
                    .zip(holes)
                    .filter(|(_, hole)| **hole == symbol)
                    .map(|(child, _)| child.clone())
                    .nth(rng.usize(..2));
            }
            2 => vec![(node.clone(), symbol)],
            _ => node.children.iter().cloned().zip(holes.iter().copied()).collect_vec(),
        };
        let rule = *rng.choice(&self.rules.symbols[symbol].rules)?;
        let (holes, is_reversed) = (&self.rules.rules[rule].holes, rng.bool());
        let mut fill = |&hole: &usize| match spare.iter().position(|(_, symbol)| *symbol == hole) {
            Some(fitting) => Some(spare.remove(fitting).0),
            None => self.random(cells, rng, hole, 0),
        };
        let children = match is_reversed {
            true => {
                holes.iter().rev().map(&mut fill).collect::<Option<Children>>()?.into_iter().rev().collect()
            }
            false => holes.iter().map(&mut fill).collect::<Option<_>>()?,
        };
        Some(self.node(cells, rule, children))
    }

    /// The value of `node` at any `point`.
    pub fn at(&self, cells: &mut Cells, node: &Node, point: &[Cell]) -> Cell {
        let operands: Lane = node.children.iter().map(|child| self.at(cells, child, point)).collect();
        let input =
            |input: usize| operands.get(input).copied().unwrap_or_else(|| point[input - operands.len()]);
        let unknown = &mut |_: &mut Cells, function, args: &[Cell], sort| {
            crate::strategies::enumerative::cells::unspecified((function, args), sort)
        };
        self.rules.rules[node.rule].kernel.once(cells, input, unknown)
    }

    pub fn tree(&self, node: &Node) -> Tree {
        Tree::new(&self.rules, node.rule, node.children.iter().map(|child| self.tree(child)))
    }
}
