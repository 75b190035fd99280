//! Seeds: the specification's own subterms, derived in the grammar from the leaves upwards.

use alchemist_term::{Op, Pool, Term};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::bank::Bank;
use super::cells::{Cell, Cells};
use super::index::hash;
use super::kernel::Kernel;
use super::rules::Rules;
use super::tree::{Inputs, Tree};

const MOST_SUBTERMS: usize = 600;

/// The subterms of `formula` that depend only on the arguments of `call`, over `params` instead.
pub(super) fn local_terms(pool: &mut Pool, params: &[Term], call: Term, formula: Term) -> Vec<Term> {
    let pairs = pool.args(call).iter().copied().zip(params.iter().copied());
    let pairs = pairs.filter(|&(arg, _)| pool.literal(arg).is_none()).collect_vec();
    if pairs.is_empty() {
        return Vec::new();
    }
    let formula = pool.substitute(formula, pairs);
    let is_foreign = |term| matches!(pool.op(term), Op::Var(_) | Op::Call(_)) && !params.contains(&term);
    let foreign = pool.containing(&[formula], is_foreign);
    pool.subterms(&[formula]).into_iter().filter(|term| !foreign.contains(term)).collect()
}

pub(super) struct Imitator<'a> {
    pub rules: &'a Rules,
    pub bank: &'a Bank,
    /// All rows, and which of them the bank is on.
    pub inputs: &'a Inputs,
    pub sample: &'a [usize],
}

impl Imitator<'_> {
    /// For `terms`, in which operands come first, each symbol's derivations with the same values.
    pub fn imitate(&self, pool: &Pool, cells: &mut Cells, terms: &[Term]) -> Vec<(usize, Tree)> {
        let mut values: FxHashMap<Term, Vec<Cell>> =
            self.rules.params.iter().copied().zip(self.inputs.columns.clone()).collect();
        let (mut found, mut trees, mut registers) = (Vec::new(), FxHashMap::default(), Vec::new());
        for &term in terms.iter().take(MOST_SUBTERMS) {
            let args = pool.args(term);
            if let Some(kernel) = Kernel::new(pool, cells, args, term) {
                let load = |input: usize, out: &mut [Cell]| out.copy_from_slice(&values[&args[input]]);
                let result = kernel.run(cells, &mut registers, self.inputs.rows, load).to_vec();
                values.insert(term, result);
            }
            cells.work += 1000;
            for symbol in (0..self.rules.symbols.len())
                .filter(|&symbol| self.rules.symbols[symbol].sort == pool.sort(term))
            {
                let operands = |symbol, arg| trees.get(&(symbol, arg)).cloned();
                let mut guesses = self.guesses(pool, symbol, term, &values[&term], operands);
                guesses.sort_by_key(|tree| tree.size);
                let is_same = |tree: &Tree| {
                    let on_sample = tree.values(self.rules, cells, &self.bank.inputs);
                    on_sample.into_iter().eq(self.sample.iter().map(|&row| values[&term][row]))
                        && tree.values(self.rules, cells, self.inputs) == values[&term]
                };
                if let Some(tree) = guesses.into_iter().find(is_same) {
                    trees.insert((symbol, term), tree.clone());
                    found.push((symbol, tree));
                }
            }
        }
        found
    }

    /// What the bank has for `term`, and rules with an operator like its own on its operands.
    fn guesses(
        &self,
        pool: &Pool,
        symbol: usize,
        term: Term,
        values: &[Cell],
        operand: impl Fn(usize, Term) -> Option<Tree>,
    ) -> Vec<Tree> {
        let (rules, args) = (self.rules, pool.args(term));
        let known = self.bank.shelves[symbol].index.get(hash(self.sample.iter().map(|&row| values[row])));
        let mut guesses = Vec::from_iter(known.map(|id| self.bank.tree(rules, symbol, id)));
        if rules.symbols[symbol].any_constant && pool.literal(term).is_some() {
            guesses.push(Tree::constant(values[0], pool.sort(term)));
        }
        let is_order = |op| matches!(op, Op::Le | Op::Lt | Op::Ge | Op::Gt | Op::BvCompare(_));
        for (position, rule) in rules.of(symbol) {
            let apply = |args: &[Term]| {
                let operands = rule.holes.iter().zip(args).map(|(&hole, &arg)| operand(hole, arg));
                Some(Tree::new(rules, position, operands.collect::<Option<Vec<_>>>()?))
            };
            let Some(op) =
                rule.op.filter(|&op| op == pool.op(term) || is_order(op) && is_order(pool.op(term)))
            else {
                continue;
            };
            match (rule.holes.len(), args) {
                (2, &[left, right]) => {
                    let both =
                        [apply(&[left, right]), apply(&[right, left])].into_iter().flatten().collect_vec();
                    let not = rules.closed_under(symbol, Op::Not, 1).filter(|_| op != pool.op(term));
                    guesses.extend(
                        not.iter().flat_map(|&not| {
                            both.iter().map(move |tree| Tree::new(rules, not, [tree.clone()]))
                        }),
                    );
                    guesses.extend(both);
                }
                (2, [_, _, rest @ ..]) if rule.holes[0] == symbol => {
                    let chain =
                        |all, &arg| Some(Tree::new(rules, position, [all, operand(rule.holes[1], arg)?]));
                    guesses.extend(apply(args).and_then(|first| rest.iter().try_fold(first, chain)));
                }
                (arity, _) if arity == args.len() => guesses.extend(apply(args)),
                _ => {}
            }
        }
        guesses
    }
}
