//! Seeds: the specification's own subterms, derived in the grammar from the leaves upwards.

use alchemist_term::{BvOp, Op, Pool, Term};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::bank::Bank;
use super::cells::{Cell, Cells};
use super::deduce::{Deducer, Goal, all_bits};
use super::index::hash;
use super::kernel::Kernel;
use super::rules::Rules;
use super::tree::{Inputs, Tree};
use crate::context::Context;

const MOST_SEEDS: usize = 1000;
const MOST_SHARED: usize = 4;
const MOST_SYMBOLS: usize = 16;

/// Terms of the specification, over an unknown's parameters.
pub(super) struct Seeds {
    /// Operands come first.
    terms: Vec<Term>,
    /// Those that the specification repeats most, as a solution is likely to.
    pub shared: Vec<Term>,
    /// Z3 is slow to see that two spellings of these give the same product or quotient.
    fragile: FxHashSet<Term>,
}

impl Seeds {
    /// From formulas, each with a call whose arguments stand for `params`.
    pub fn new(pool: &mut Pool, params: &[Term], clauses: impl Iterator<Item = (Term, Term)>) -> Seeds {
        let roots = clauses.flat_map(|(call, formula)| localised(pool, params, call, formula)).collect_vec();
        let is_foreign = |term| matches!(pool.op(term), Op::Var(_) | Op::Call(_)) && !params.contains(&term);
        let foreign = pool.containing(&roots, is_foreign);
        let terms = pool
            .subterms(&roots)
            .into_iter()
            .filter(|term| !foreign.contains(term))
            .take(MOST_SEEDS)
            .collect_vec();
        let varying = pool.containing(&terms, |term| pool.is_variable(term));
        let parents = terms
            .iter()
            .flat_map(|&term| pool.args(term))
            .filter(|&&arg| !pool.args(arg).is_empty())
            .counts();
        let shared = parents.into_iter().filter(|&(term, count)| count > 1 && varying.contains(term));
        let shared = shared
            .k_largest_by_key(MOST_SHARED, |&(&term, count)| (count, term))
            .map(|(&term, _)| term)
            .collect();
        let is_hard = |&&term: &&Term| {
            use BvOp::*;
            matches!(pool.op(term), Op::Bv(Mul | Udiv | Urem | Sdiv | Srem | Smod))
                && pool.args(term).iter().all(|arg| varying.contains(arg))
        };
        let fragile =
            pool.subterms(&terms.iter().filter(is_hard).copied().collect_vec()).into_iter().collect();
        Seeds { terms, shared, fragile }
    }
}

/// `formula` over `params`. Where it equates `call` with several terms, also its atoms with each
/// of those put in: they tell which is right.
fn localised(pool: &mut Pool, params: &[Term], call: Term, formula: Term) -> Vec<Term> {
    let pairs = pool.args(call).iter().copied().zip(params.iter().copied());
    let pairs = pairs.filter(|&(arg, _)| pool.literal(arg).is_none()).collect_vec();
    if pairs.is_empty() {
        return Vec::new();
    }
    let atoms = pool.subterms(&[formula]).into_iter().filter(|&term| pool.args(term).contains(&call));
    let (equations, others): (Vec<Term>, Vec<Term>) = atoms.partition(|&atom| pool.op(atom) == Op::Eq);
    let sides =
        equations.iter().flat_map(|&equation| pool.args(equation)).filter(|&&side| side != call).copied();
    let instances = sides.collect_vec().into_iter().cartesian_product(others).take(MOST_SEEDS);
    let instances = instances.map(|(side, atom)| pool.substitute(atom, [(call, side)])).collect_vec();
    [formula].into_iter().chain(instances).map(|term| pool.substitute(term, pairs.iter().copied())).collect()
}

/// A derivation from `symbol` that has the values of `seed` on all rows.
pub(super) struct Imitation {
    pub seed: Term,
    pub symbol: usize,
    pub tree: Tree,
}

pub(super) struct Imitator<'a> {
    pub rules: &'a Rules,
    pub bank: &'a Bank,
    /// All rows, and which of them the bank is on.
    pub inputs: &'a Inputs,
    pub sample: &'a [usize],
}

impl Imitator<'_> {
    /// The shared seeds are worth `effort` nanoseconds of deduction between them.
    pub fn imitate(&self, cx: &Context, cells: &mut Cells, seeds: &Seeds, effort: usize) -> Vec<Imitation> {
        let (rules, pool) = (self.rules, &cx.pool);
        let mut values: FxHashMap<Term, Vec<Cell>> =
            rules.scope.params.iter().copied().zip(self.inputs.columns.clone()).collect();
        let (mut found, mut trees, mut registers) = (Vec::new(), FxHashMap::default(), Vec::new());
        for &seed in &seeds.terms {
            let (args, sort) = (pool.args(seed), pool.sort(seed));
            if let Some(kernel) = Kernel::new(pool, cells, args, seed) {
                let load = |input: usize, out: &mut [Cell]| out.copy_from_slice(&values[&args[input]]);
                let result = kernel.run(cells, &mut registers, self.inputs.rows, load).to_vec();
                values.insert(seed, result);
            }
            cells.work += 1000;
            let on_sample = self.sample.iter().map(|&row| values[&seed][row]).collect_vec();
            for symbol in rules.symbols.iter().positions(|symbol| symbol.sort == sort) {
                let mut guesses =
                    self.copies(pool, symbol, seed, |symbol, arg| trees.get(&(symbol, arg)).cloned());
                let known = self.bank.shelves[symbol].index.get(hash(on_sample.iter().copied()));
                guesses.extend(known.map(|id| self.bank.tree(rules, symbol, id)));
                if rules.symbols[symbol].any_constant && pool.literal(seed).is_some() {
                    guesses.insert(0, Tree::constant(on_sample[0], sort));
                }
                if guesses.is_empty() && seeds.shared.contains(&seed) {
                    let goal = Goal::new(on_sample.iter().map(|&cell| (cell, all_bits(sort))));
                    let deducer = Deducer::new(rules, self.bank, cells);
                    guesses.extend(deducer.find(symbol, &goal, MOST_SYMBOLS, effort / seeds.shared.len()));
                }
                if !seeds.fragile.contains(&seed) {
                    guesses.sort_by_key(|tree| tree.size);
                }
                let is_same = |tree: &Tree| {
                    tree.size < MOST_SEEDS
                        && tree.values(rules, cells, &self.bank.inputs) == on_sample
                        && tree.values(rules, cells, self.inputs) == values[&seed]
                };
                if let Some(tree) = guesses.into_iter().find(is_same) {
                    trees.insert((symbol, seed), tree.clone());
                    found.push(Imitation { seed, symbol, tree });
                }
            }
        }
        found
    }

    /// The rules with an operator like that of `seed`, on the imitations of its operands.
    fn copies(
        &self,
        pool: &Pool,
        symbol: usize,
        seed: Term,
        operand: impl Fn(usize, Term) -> Option<Tree>,
    ) -> Vec<Tree> {
        let (rules, own, args) = (self.rules, pool.op(seed), pool.args(seed));
        let is_order = |op| matches!(op, Op::Le | Op::Lt | Op::Ge | Op::Gt | Op::BvCompare(_));
        let mut copies = Vec::new();
        for (position, rule) in rules.of(symbol) {
            let Some(op) = rule.op.filter(|&op| op == own || is_order(op) && is_order(own)) else { continue };
            let apply = |args: &[Term]| {
                let operands = rule.holes.iter().zip(args).map(|(&hole, &arg)| operand(hole, arg));
                Some(Tree::new(rules, position, operands.collect::<Option<Vec<_>>>()?))
            };
            match (rule.holes.len(), args) {
                (2, &[left, right]) => {
                    let both =
                        [apply(&[left, right]), apply(&[right, left])].into_iter().flatten().collect_vec();
                    if let Some(not) = rules.closed_under(symbol, Op::Not, 1).filter(|_| op != own) {
                        copies.extend(both.iter().map(|tree| Tree::new(rules, not, [tree.clone()])));
                    }
                    copies.extend(both);
                }
                (2, [_, _, rest @ ..]) if rule.holes[0] == symbol => {
                    let chain =
                        |all, &arg| Some(Tree::new(rules, position, [all, operand(rule.holes[1], arg)?]));
                    copies.extend(apply(args).and_then(|first| rest.iter().try_fold(first, chain)));
                }
                (arity, _) if arity == args.len() => copies.extend(apply(args)),
                _ => {}
            }
        }
        copies
    }
}
