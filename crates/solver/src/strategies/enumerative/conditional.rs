//! The rule with which a grammar chooses between two bodies: `ite`, or a macro that means one.

use alchemist_learner::{Decision, Literal, Shape};
use alchemist_term::{Op, Pool, Sort, Term};
use itertools::Itertools;

use super::cells::Cells;
use super::emulate::Emulation;
use super::rules::{Rule, Rules, START, Symbol};
use super::tree::Tree;

/// A conditional within a term can be lifted to the top, where the tree learner finds it, so the
/// bank has next to no need of it.
const DELAY: usize = 20;

pub(super) struct Conditional {
    rule: usize,
    /// The holes of its two branches.
    branches: [usize; 2],
    /// The symbol whose terms are its tests.
    pub guards: usize,
    /// Whether that symbol is our own, with the test as its one rule over the other holes.
    is_made_up: bool,
    /// The rules for `and` and `not` on guards.
    pub connectives: Option<(usize, usize)>,
}

impl Conditional {
    /// The conditional of the start symbol, if its branches can be any bodies.
    pub fn find(rules: &mut Rules, pool: &mut Pool, cells: &mut Cells) -> Option<Conditional> {
        let (position, branches) = rules.of(START).find_map(|(position, rule)| {
            let branches = rule.choice.as_ref()?.branches()?;
            branches.iter().all(|&hole| rule.holes[hole] == START).then_some((position, branches))
        })?;
        let test = pool.args(rules.rules[position].meaning)[0];
        rules.rules[position].cost += DELAY;
        Conditional::new(rules, pool, cells, position, test, branches)
    }

    /// The conditional that `emulation` spells. The bank does not use it.
    pub fn emulated(
        rules: &mut Rules,
        pool: &mut Pool,
        cells: &mut Cells,
        emulation: Emulation,
    ) -> Option<Conditional> {
        let holes = emulation.holes.map(|hole| (hole, START));
        rules.rules.push(Rule::new(pool, cells, &rules.scope, emulation.written, &holes)?);
        Conditional::new(rules, pool, cells, rules.rules.len() - 1, emulation.test, [1, 2])
    }

    fn new(
        rules: &mut Rules,
        pool: &mut Pool,
        cells: &mut Cells,
        position: usize,
        test: Term,
        branches: [usize; 2],
    ) -> Option<Conditional> {
        let rule = &rules.rules[position];
        let others = (0..rule.holes.len()).filter(|hole| !branches.contains(hole));
        let others = others.map(|hole| (rule.variables[hole], rule.holes[hole])).collect_vec();
        let (guards, is_made_up) = match others[..] {
            [(variable, symbol)] if variable == test => (symbol, false),
            _ => {
                let rule = Rule::new(pool, cells, &rules.scope, test, &others)?;
                rules.symbols.push(Symbol {
                    lag: 0,
                    sort: Sort::Bool,
                    rules: vec![rules.rules.len()],
                    any_constant: false,
                });
                rules.rules.push(Rule { size: 0, cost: 1, ..rule });
                (rules.symbols.len() - 1, true)
            }
        };
        let connectives = rules.closed_under(guards, Op::And, 2).zip(rules.closed_under(guards, Op::Not, 1));
        Some(Conditional { rule: position, branches, guards, is_made_up, connectives })
    }

    /// The derivation of `shape`, whose tests are conjunctions only if there are connectives.
    pub fn spell(&self, rules: &Rules, shape: &Shape, guards: &[Tree], labels: &[Tree]) -> Tree {
        let (test, then, otherwise) = match shape {
            Decision::Leaf(label) => return labels[*label].clone(),
            Decision::Branch { test, then, otherwise } => (test, then, otherwise),
        };
        let mut branches = [then, otherwise].map(|branch| self.spell(rules, branch, guards, labels));
        let guard = match (&test[..], self.connectives) {
            ([_, _, ..], Some((and, not))) => {
                let literal = |&Literal { guard, positive }: &Literal<usize>| match positive {
                    true => guards[guard].clone(),
                    false => Tree::new(rules, not, [guards[guard].clone()]),
                };
                test[1..]
                    .iter()
                    .map(literal)
                    .fold(literal(&test[0]), |all, next| Tree::new(rules, and, [all, next]))
            }
            _ => {
                branches.rotate_left(usize::from(!test[0].positive));
                guards[test[0].guard].clone()
            }
        };
        let mut operands = if self.is_made_up { guard.children().to_vec() } else { vec![guard] };
        for (hole, branch) in self.branches.into_iter().zip(branches).sorted_by_key(|(hole, _)| *hole) {
            operands.insert(hole, branch);
        }
        Tree::new(rules, self.rule, operands)
    }
}
