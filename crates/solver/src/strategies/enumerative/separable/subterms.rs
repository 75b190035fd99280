//! The specification's own subterms, derived in the grammar from the leaves upwards.

use alchemist_term::{BvOp, Op, Pool, Term};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::behaviour::{Cell, Cells, Clause, CompiledGrammar, Kernel, Points, all_bits};
use crate::context::{Work, price};
use crate::grammar::Derivation;
use crate::strategies::enumerative::bank::Bank;
use crate::strategies::enumerative::deduce::{Goal, deduce};
use crate::strategies::enumerative::index::hash;

/// More subterms, or a larger derivation of one, would take longer than the bank itself.
const MOST_SUBTERMS: usize = 1000;
/// Each repeated subterm becomes a leaf, and so multiplies the bank.
const MOST_REPEATED: usize = 4;
/// A longer deduced term that agrees with a subterm on the sample is likely an accident.
const MOST_SYMBOLS: usize = 16;

/// Terms of the specification, over an unknown's parameters.
pub(super) struct Subterms {
    /// Operands come first.
    terms: Vec<Term>,
    /// Those that the specification repeats most, as a solution is likely to.
    pub repeated: Vec<Term>,
    /// Z3 is slow to see that two spellings of these give the same product or quotient.
    fragile: FxHashSet<Term>,
}

impl Subterms {
    pub fn new(pool: &mut Pool, params: &[Term], clauses: &[Clause]) -> Subterms {
        use BvOp::*;
        let roots = clauses.iter().flat_map(|clause| over_parameters(pool, params, clause)).collect_vec();
        let is_foreign = |term| matches!(pool.op(term), Op::Var(_) | Op::Call(_)) && !params.contains(&term);
        let foreign = pool.containing(&roots, is_foreign);
        let mut terms = pool.subterms(&roots);
        terms.retain(|term| !foreign.contains(term));
        terms.truncate(MOST_SUBTERMS);
        let varying = pool.containing(&terms, |term| pool.is_variable(term));
        let mut uses = terms.iter().flat_map(|&term| pool.args(term)).copied().counts();
        uses.retain(|term, count| *count > 1 && varying.contains(term) && !pool.args(*term).is_empty());
        let repeated =
            uses.keys().copied().k_largest_by_key(MOST_REPEATED, |term| (uses[term], *term)).collect();
        let is_nonlinear = |&term: &Term| {
            matches!(pool.op(term), Op::Bv(Mul | Udiv | Urem | Sdiv | Srem | Smod))
                && pool.args(term).iter().all(|arg| varying.contains(arg))
        };
        let nonlinear = terms.iter().copied().filter(is_nonlinear).collect_vec();
        Subterms { terms, repeated, fragile: pool.subterms(&nonlinear).into_iter().collect() }
    }
}

/// The clause over `params`. Where it equates its call with several terms, also its atoms with each
/// of those put in: they tell which is right.
fn over_parameters(pool: &mut Pool, params: &[Term], &Clause { call, formula, .. }: &Clause) -> Vec<Term> {
    let pairs = pool.args(call).iter().copied().zip(params.iter().copied());
    let pairs = pairs.filter(|&(arg, _)| pool.literal(arg).is_none()).collect_vec();
    if pairs.is_empty() {
        return Vec::new();
    }
    let atoms = pool.subterms(&[formula]).into_iter().filter(|&term| pool.args(term).contains(&call));
    let (equations, others): (Vec<Term>, Vec<Term>) = atoms.partition(|&atom| pool.op(atom) == Op::Eq);
    let sides =
        equations.iter().flat_map(|&equation| pool.args(equation)).filter(|&&side| side != call).copied();
    let instances = sides.collect_vec().into_iter().cartesian_product(others).take(MOST_SUBTERMS);
    let instances = instances.map(|(side, atom)| pool.substitute(atom, [(call, side)])).collect_vec();
    [formula].into_iter().chain(instances).map(|term| pool.substitute(term, pairs.iter().copied())).collect()
}

/// A derivation from `symbol` that has the values of `subterm` on all rows.
pub(super) struct Derived {
    pub subterm: Term,
    pub symbol: usize,
    pub derivation: Derivation,
}

/// The derivation of a subterm from a symbol.
type Known = FxHashMap<(usize, Term), Derivation>;

pub(super) struct Deriver<'a> {
    pub pool: &'a Pool,
    pub grammar: &'a CompiledGrammar,
    pub bank: &'a Bank,
    /// All rows, and which of them the bank is on.
    pub points: &'a Points,
    pub sample: &'a [usize],
    pub cells: &'a mut Cells,
}

impl Deriver<'_> {
    /// The repeated subterms are worth `effort` of deduction between them.
    pub fn derive(self, subterms: &Subterms, effort: Work) -> Vec<Derived> {
        let Deriver { pool, grammar, bank, points, sample, cells } = self;
        let mut values: FxHashMap<Term, Vec<Cell>> =
            grammar.scope.params.iter().copied().zip(points.columns.clone()).collect();
        let mut known = Known::default();
        let mut found = Vec::new();
        for &subterm in &subterms.terms {
            let args = pool.args(subterm);
            if let Some(kernel) = Kernel::new(pool, cells, args, subterm) {
                let column = kernel.on_columns(cells, points.len, |input| &values[&args[input]]);
                values.insert(subterm, column);
            }
            cells.work += price::SUBTERM;
            let on_sample = sample.iter().map(|&row| values[&subterm][row]).collect_vec();
            let sort = pool.sort(subterm);
            for symbol in grammar.symbols.iter().positions(|symbol| symbol.sort == sort) {
                let mut guesses = copies(pool, grammar, symbol, subterm, &known);
                let id = bank.terms[symbol].index.get(hash(on_sample.iter().copied()));
                guesses.extend(id.map(|id| bank.derivation(grammar, symbol, id)));
                if grammar.symbols[symbol].any_constant
                    && let Some(value) = pool.literal(subterm)
                {
                    guesses.insert(0, grammar.derive_constant(symbol, value));
                }
                if guesses.is_empty() && subterms.repeated.contains(&subterm) {
                    let goal = Goal::new(on_sample.iter().map(|&cell| (cell, all_bits(sort))));
                    guesses.extend(deduce(
                        grammar,
                        bank,
                        cells,
                        (symbol, &goal),
                        MOST_SYMBOLS,
                        effort / subterms.repeated.len(),
                    ));
                }
                if !subterms.fragile.contains(&subterm) {
                    guesses.sort_by_key(|guess| guess.size);
                }
                let is_same = |guess: &Derivation| {
                    guess.size < MOST_SUBTERMS
                        && grammar.values(cells, guess, &bank.points) == on_sample
                        && grammar.values(cells, guess, points) == values[&subterm]
                };
                if let Some(derivation) = guesses.into_iter().find(is_same) {
                    known.insert((symbol, subterm), derivation.clone());
                    found.push(Derived { subterm, symbol, derivation });
                }
            }
        }
        found
    }
}

/// The rules of `symbol` with an operator like that of `subterm`, on the derivations of its operands.
fn copies(
    pool: &Pool,
    grammar: &CompiledGrammar,
    symbol: usize,
    subterm: Term,
    known: &Known,
) -> Vec<Derivation> {
    let own = pool.op(subterm);
    let args = pool.args(subterm);
    let is_order = |op| matches!(op, Op::Le | Op::Lt | Op::Ge | Op::Gt | Op::BvCompare(_));
    let operand = |symbol, arg| known.get(&(symbol, arg)).cloned();
    let mut copies = Vec::new();
    for (position, rule) in grammar.rules_of(symbol) {
        let Some(op) = rule.op.filter(|&op| op == own || is_order(op) && is_order(own)) else { continue };
        let apply = |args: &[Term]| {
            let operands = rule.holes.iter().zip(args).map(|(&hole, &arg)| operand(hole, arg));
            Some(grammar.derive(position, operands.collect::<Option<Vec<_>>>()?))
        };
        match (rule.holes.len(), args) {
            (2, &[left, right]) => {
                let both = apply(&[left, right]).into_iter().chain(apply(&[right, left])).collect_vec();
                if op != own
                    && let Some(not) = grammar.closed_under(symbol, Op::Not, 1)
                {
                    copies.extend(both.iter().map(|copy| grammar.derive(not, [copy.clone()])));
                }
                copies.extend(both);
            }
            (2, [_, _, rest @ ..]) if rule.holes[0] == symbol => {
                let chain = |all, &arg| Some(grammar.derive(position, [all, operand(rule.holes[1], arg)?]));
                copies.extend(apply(args).and_then(|first| rest.iter().try_fold(first, chain)));
            }
            (arity, _) if arity == args.len() => copies.extend(apply(args)),
            _ => {}
        }
    }
    copies
}
