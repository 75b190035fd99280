//! The rule with which a grammar chooses between two bodies: `ite`, or a macro that means one.

use alchemist_learner::{Decision, Literal, Shape};
use alchemist_term::{Op, Pool, Sort, Term};
use itertools::Itertools;

use super::branchless::Branchless;
use crate::behaviour::{Cells, CompiledGrammar};
use crate::grammar::{Derivation, IndexedGrammar, Rule, START};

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
    pub fn find(pool: &mut Pool, cells: &mut Cells, grammar: &mut CompiledGrammar) -> Option<Conditional> {
        let (position, branches) =
            grammar.rules_of(START).find_map(|(position, rule)| Some((position, rule.branches(START)?)))?;
        let test = pool.args(grammar.rules[position].meaning)[0];
        grammar.indexed.rules[position].cost += DELAY;
        Some(Conditional::new(pool, cells, grammar, position, test, branches))
    }

    /// The conditional that `choice` spells. The bank does not use it.
    pub fn branchless(
        pool: &mut Pool,
        cells: &mut Cells,
        grammar: &mut CompiledGrammar,
        choice: Branchless,
    ) -> Conditional {
        let rule = Rule::new(
            pool,
            choice.written,
            &choice.holes.map(|hole| (hole, START)),
            &grammar.scope.definitions,
        );
        let position = grammar.add_rule(pool, cells, None, rule);
        Conditional::new(pool, cells, grammar, position, choice.test, [1, 2])
    }

    fn new(
        pool: &mut Pool,
        cells: &mut Cells,
        grammar: &mut CompiledGrammar,
        rule: usize,
        test: Term,
        branches: [usize; 2],
    ) -> Conditional {
        let Rule { variables, holes, .. } = &grammar.rules[rule];
        let others = (0..holes.len()).filter(|hole| !branches.contains(hole));
        let others = others.map(|hole| (variables[hole], holes[hole])).collect_vec();
        let (guards, is_made_up) = match others[..] {
            [(variable, symbol)] if variable == test => (symbol, false),
            _ => {
                let guard = Rule { size: 0, cost: 1, ..Rule::new(pool, test, &others, &[]) };
                let symbol = grammar.indexed.add_symbol(Sort::Bool, false);
                grammar.add_rule(pool, cells, Some(symbol), guard);
                (symbol, true)
            }
        };
        let connectives =
            grammar.closed_under(guards, Op::And, 2).zip(grammar.closed_under(guards, Op::Not, 1));
        Conditional { rule, branches, guards, is_made_up, connectives }
    }

    /// The derivation of `shape`, whose tests are conjunctions only if there are connectives.
    pub fn spell(
        &self,
        grammar: &IndexedGrammar,
        shape: &Shape,
        guards: &[Derivation],
        leaves: &[Derivation],
    ) -> Derivation {
        let (test, then, otherwise) = match shape {
            Decision::Leaf(leaf) => return leaves[*leaf].clone(),
            Decision::Branch { test, then, otherwise } => (test, then, otherwise),
        };
        let mut branches = [then, otherwise].map(|branch| self.spell(grammar, branch, guards, leaves));
        let guard = if let ([first, rest @ ..], Some((and, not))) = (&test[..], self.connectives)
            && !rest.is_empty()
        {
            let literal = |&Literal { guard, positive }: &Literal<usize>| {
                if positive { guards[guard].clone() } else { grammar.derive(not, [guards[guard].clone()]) }
            };
            rest.iter().map(literal).fold(literal(first), |all, next| grammar.derive(and, [all, next]))
        } else {
            if !test[0].positive {
                branches.reverse();
            }
            guards[test[0].guard].clone()
        };
        let mut operands = if self.is_made_up { guard.children.to_vec() } else { vec![guard] };
        for (hole, branch) in self.branches.into_iter().zip(branches).sorted_by_key(|(hole, _)| *hole) {
            operands.insert(hole, branch);
        }
        grammar.derive(self.rule, operands)
    }
}
