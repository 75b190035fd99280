//! A rule with its holes told apart, and what can be seen of its meaning.

use alchemist_term::{Args, BvOp, Fun, Op, Pool, Term};
use itertools::Itertools;

use super::Weights;

pub(crate) struct Rule {
    /// The rule as it is printed, with `variables` for its holes.
    pub written: Term,
    /// `written` without macros.
    pub meaning: Term,
    /// The variable and the symbol of each hole, from left to right.
    pub variables: Args,
    pub holes: Vec<usize>,
    /// How many times it prints each hole, and how much it prints besides.
    pub uses: Vec<usize>,
    pub size: usize,
    /// Its price in the order of search. At least 1.
    pub cost: usize,
    /// What it adds to each weight that the search tracks.
    pub weights: Weights,
    /// The operator that it applies to its holes in order, if it does just that.
    pub op: Option<Op>,
    /// The operator that it applies to its one hole and a constant word, if it does just that.
    pub with_word: Option<(Op, u64)>,
    pub choice: Option<Choice>,
}

/// How a rule that means `ite` uses its holes.
pub(crate) struct Choice {
    /// The holes that the test reads.
    pub tested: Vec<usize>,
    /// Where the test fails and where it holds, the hole that is the result, if nothing else reads it.
    pub free: [Option<usize>; 2],
}

impl Rule {
    /// Each of `holes` is a variable of `written` with its symbol. `definitions` count as macros.
    pub fn new(pool: &mut Pool, written: Term, holes: &[(Term, usize)], definitions: &[(Fun, Term)]) -> Rule {
        let (variables, holes): (Args, Vec<usize>) = holes.iter().copied().unzip();
        let meaning = pool.inline_all(&[written], definitions)[0];
        let (op, args) = pool.parts(meaning);
        let word = |term| pool.value(term)?.as_bitvec()?.as_word();
        let with_word = match args[..] {
            [hole, constant] if variables[..] == [hole] => word(constant).map(|word| (op, word)),
            _ => None,
        };
        let occurrences = pool.occurrences(written);
        let uses = variables.iter().map(|hole| occurrences.get(hole).copied().unwrap_or(0)).collect_vec();
        let size = pool.size(written).saturating_sub(uses.iter().sum());
        // A rule without holes is one choice, however long it is.
        let cost = if holes.is_empty() { 1 } else { size.max(1) };
        let op = (!holes.is_empty() && args == variables).then_some(op);
        let choice = Choice::new(pool, &variables, meaning);
        Rule {
            written,
            meaning,
            variables,
            holes,
            uses,
            size,
            cost,
            weights: Weights::new(),
            op,
            with_word,
            choice,
        }
    }

    /// The rule as it is printed, with `operands` in its holes.
    pub fn filled(&self, pool: &mut Pool, operands: impl IntoIterator<Item = Term>) -> Term {
        pool.substitute(self.written, self.variables.iter().copied().zip(operands))
    }

    /// The height of a derivation that starts with it, given those of the symbols.
    pub fn height(&self, heights: &[Option<usize>]) -> Option<usize> {
        self.holes.iter().try_fold(1, |height, &hole| Some(height.max(heights[hole]? + 1)))
    }

    /// Whether swapping its two operands changes nothing.
    pub fn is_symmetric(&self) -> bool {
        use BvOp::*;
        matches!(self.holes[..], [left, right] if left == right)
            && matches!(
                self.op,
                Some(Op::And | Op::Or | Op::Xor | Op::Eq | Op::Distinct | Op::Add | Op::Mul)
                    | Some(Op::Bv(And | Or | Xor | Nand | Nor | Xnor | Add | Mul))
            )
    }

    /// The holes of its branches, `then` first, if it chooses between any two terms of `symbol`.
    pub fn branches(&self, symbol: usize) -> Option<[usize; 2]> {
        let [otherwise, then] = self.choice.as_ref()?.free;
        let branches = [then?, otherwise?];
        branches.iter().all(|&hole| self.holes[hole] == symbol).then_some(branches)
    }
}

impl Choice {
    fn new(pool: &Pool, holes: &[Term], meaning: Term) -> Option<Choice> {
        let (Op::Ite, &[test, then, otherwise]) = (pool.op(meaning), pool.args(meaning)) else { return None };
        let free_hole = |branch, other| {
            let is_free = !pool.mentions(test, branch) && !pool.mentions(other, branch);
            holes.iter().position(|&hole| is_free && hole == branch)
        };
        let free = [free_hole(otherwise, then), free_hole(then, otherwise)];
        let tested = holes.iter().positions(|&hole| pool.mentions(test, hole)).collect_vec();
        (free != [None; 2] && !tested.is_empty()).then_some(Choice { tested, free })
    }
}

/// `pattern` with a new variable, added to `holes`, for each outermost part that `symbol_of` knows.
pub(super) fn separate_holes(
    pool: &mut Pool,
    pattern: Term,
    holes: &mut Vec<(Term, usize)>,
    symbol_of: &mut impl FnMut(&Pool, Term) -> Option<usize>,
) -> Term {
    if let Some(symbol) = symbol_of(pool, pattern) {
        let variable = pool.variable("hole", pool.sort(pattern));
        holes.push((variable, symbol));
        return variable;
    }
    let (_, args) = pool.parts(pattern);
    let args: Args = args.into_iter().map(|arg| separate_holes(pool, arg, holes, symbol_of)).collect();
    pool.with_args(pattern, &args)
}
