//! A grammar as the enumerator wants it: one operator to a rule, and no rule that only forwards.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use alchemist_problem::Grammar;
use alchemist_term::{Args, BvOp, Fun, Op, Pool, Sort, StrOp, Term};
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use super::cells::{Cell, Cells};
use super::deduce::{Choice, is_deducible};
use super::kernel::Kernel;
use super::tree::Tree;
use crate::context::Context;
use alchemist_problem::constants;

pub(super) const START: usize = 0;
const MOST_CONSTANTS: usize = 64;

pub(super) struct Rules {
    pub grammar: Grammar,
    pub scope: Scope,
    pub symbols: Vec<Symbol>,
    pub rules: Vec<Rule>,
    /// The unknowns that the rules call.
    pub callees: Vec<Fun>,
}

/// What rules can read.
pub(super) struct Scope {
    pub params: Vec<Term>,
    /// The bodies of the unknowns that are settled.
    pub definitions: Vec<(Fun, Term)>,
}

pub(super) struct Symbol {
    /// How many levels it stays behind the start symbol, which has no use for its dearer terms yet.
    pub lag: usize,
    pub sort: Sort,
    pub rules: Vec<usize>,
    pub any_constant: bool,
}

pub(super) struct Rule {
    /// The rule as it is printed, with `variables` for its holes.
    pub written: Term,
    /// `written` without macros.
    pub meaning: Term,
    pub variables: Args,
    /// The symbol of each hole.
    pub holes: Vec<usize>,
    /// Its inputs are the holes, then the parameters.
    pub kernel: Kernel,
    /// The operator that the rule applies to its holes in order, if it does just that.
    pub op: Option<Op>,
    /// The operator that it applies to its one hole and a constant word, if it does just that.
    pub fixed: Option<(Op, Cell)>,
    /// Its test and branches, if it means an `ite`.
    pub choice: Option<Choice>,
    /// How many times it prints each hole.
    pub uses: Vec<usize>,
    /// The symbols that it prints besides its holes.
    pub size: usize,
    /// What it adds to a term's place in the order of enumeration. At least 1.
    pub cost: usize,
}

impl Rule {
    pub fn new(
        pool: &mut Pool,
        cells: &mut Cells,
        Scope { params, definitions }: &Scope,
        written: Term,
        holes: &[(Term, usize)],
    ) -> Option<Rule> {
        let (variables, holes): (Args, Vec<usize>) = holes.iter().copied().unzip();
        let meaning = pool.inline_all(&[written], definitions)[0];
        let kernel = Kernel::new(pool, cells, &[&variables, &params[..]].concat(), meaning)?;
        let op = (!holes.is_empty() && pool.args(meaning) == &variables[..]).then(|| pool.op(meaning));
        let fixed = match (pool.op(meaning), pool.args(meaning)) {
            (op, &[hole, constant]) if variables[..] == [hole] => {
                pool.value(constant).and_then(|constant| Some((op, constant.as_bitvec()?.as_word()?)))
            }
            _ => None,
        };
        let choice = Choice::new(pool, cells, &variables, params, meaning);
        let occurrences = pool.occurrences(written);
        let uses = variables.iter().map(|hole| occurrences.get(hole).copied().unwrap_or(0)).collect_vec();
        let size = pool.size(written).saturating_sub(uses.iter().sum());
        // A rule without holes is one choice, however long it is.
        let cost = if holes.is_empty() { 1 } else { size.max(1) };
        Some(Rule { written, meaning, variables, holes, kernel, op, fixed, choice, uses, size, cost })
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
}

/// A symbol's own rules and those of the symbols that it forwards to, and whether any takes all constants.
type Productions = (Vec<Term>, bool);

struct Compiler<'a> {
    pool: &'a mut Pool,
    grammar: &'a Grammar,
    /// Symbols with the same productions are one.
    found: IndexSet<Productions>,
    sorts: Vec<Sort>,
}

impl Rules {
    /// The rules of the unknown at `position`. Those that read a `let` variable of another rule
    /// are left out, as they have no behaviour of their own.
    pub fn new(cx: &mut Context, cells: &mut Cells, position: usize, definitions: &[(Fun, Term)]) -> Rules {
        let grammar = cx.spec.grammar(&mut cx.pool, position);
        let pool = &mut cx.pool;
        let params = pool.function(cx.spec.unknowns[position].function).params.clone();
        Rules::compile(
            pool,
            cells,
            grammar,
            Scope { params, definitions: definitions.to_vec() },
            cx.spec.formula,
        )
    }

    /// The rules of `grammar` that are within `scope`. `Constant` holes draw from `formula`.
    pub fn compile(
        pool: &mut Pool,
        cells: &mut Cells,
        grammar: Grammar,
        scope: Scope,
        formula: Term,
    ) -> Rules {
        let mut compiler = Compiler { pool, grammar: &grammar, found: IndexSet::new(), sorts: Vec::new() };
        compiler.symbol(grammar.symbols[0].variable);
        let (mut symbols, mut rules) = (Vec::new(), Vec::<Rule>::new());
        let mut compiled: IndexMap<Term, Option<usize>> = IndexMap::new();
        while let Some((patterns, any_constant)) = compiler.found.get_index(symbols.len()).cloned() {
            let sort = compiler.sorts[symbols.len()];
            let drawn = if any_constant { constants(compiler.pool, formula, sort) } else { Vec::new() };
            let drawn =
                drawn.into_iter().take(MOST_CONSTANTS).map(|value| compiler.pool.constant(value, sort));
            let drawn = drawn.collect_vec();
            let mut own = Vec::new();
            for &pattern in patterns.iter().chain(&drawn).unique() {
                own.extend(*compiled.entry(pattern).or_insert_with(|| {
                    let mut holes = Vec::new();
                    let written = compiler.open(pattern, &mut holes);
                    let mut rule = Rule::new(compiler.pool, cells, &scope, written, &holes)?;
                    // The less likely a constant is, the later it joins in.
                    let rank = drawn.iter().position(|&constant| constant == pattern).unwrap_or(0);
                    rule.cost += (1 + rank / 4).ilog2() as usize;
                    rules.push(rule);
                    Some(rules.len() - 1)
                }));
            }
            symbols.push(Symbol { lag: 0, sort, rules: own, any_constant });
        }
        let meanings = rules.iter().map(|rule| rule.meaning).collect_vec();
        let callee = |term| if let Op::Call(function) = pool.op(term) { Some(function) } else { None };
        let callees = pool.subterms(&meanings).into_iter().filter_map(callee).unique().collect();
        let mut rules = Rules { grammar, scope, symbols, rules, callees };
        rules.set_lags(|_| false);
        rules
    }

    /// The rules of `symbol`, with their positions.
    pub fn of(&self, symbol: usize) -> impl Iterator<Item = (usize, &Rule)> {
        self.symbols[symbol].rules.iter().map(|&rule| (rule, &self.rules[rule]))
    }

    /// The rule by which `symbol` applies `op` to itself, `arity` times.
    pub fn closed_under(&self, symbol: usize, op: Op, arity: usize) -> Option<usize> {
        let is_it = |rule: &Rule| rule.op == Some(op) && rule.holes == vec![symbol; arity];
        self.of(symbol).find(|(_, rule)| is_it(rule)).map(|(position, _)| position)
    }

    /// Lets `symbol` give `tree` nearly as cheaply as a leaf.
    pub fn add_leaf(&mut self, pool: &mut Pool, cells: &mut Cells, symbol: usize, tree: &Tree) {
        let written = tree.term(self, cells, pool);
        if let Some(rule) = Rule::new(pool, cells, &self.scope, written, &[]).filter(|rule| rule.size > 2) {
            self.symbols[symbol].rules.push(self.rules.len());
            self.rules.push(Rule { cost: 2, ..rule });
        }
    }

    /// Puts off the rules that are better applied from the top down, so that the bank fills with
    /// their operands instead.
    pub fn prepare_for_deduction(&mut self, pool: &Pool) {
        for rule in self.rules.iter_mut().filter(|rule| rule.holes.len() > 1) {
            rule.cost += match pool.op(rule.meaning) {
                Op::Ite if rule.holes.len() > 2 => 4,
                Op::Str(StrOp::Concat) => 1,
                _ => 0,
            };
        }
        self.set_lags(is_deducible);
    }

    /// A symbol keeps pace with any that deduction reaches it from.
    fn set_lags(&mut self, is_deducible: fn(&Rule) -> bool) {
        let mut lags = vec![usize::MAX; self.symbols.len()];
        let mut waiting = BinaryHeap::from([Reverse((0, START))]);
        while let Some(Reverse((lag, symbol))) = waiting.pop() {
            if lag < lags[symbol] {
                lags[symbol] = lag;
                for (_, rule) in self.of(symbol) {
                    let more =
                        if is_deducible(rule) { 0 } else { (rule.cost + rule.holes.len()).saturating_sub(2) };
                    waiting.extend(rule.holes.iter().map(|&hole| Reverse((lag + more, hole))));
                }
            }
        }
        // The test of a conditional is reached by no rule.
        self.symbols
            .iter_mut()
            .zip(lags)
            .for_each(|(symbol, lag)| symbol.lag = if lag == usize::MAX { 0 } else { lag });
    }
}

impl Compiler<'_> {
    fn position(&self, pattern: Term) -> Option<usize> {
        self.grammar.symbols.iter().position(|symbol| symbol.variable == pattern)
    }

    /// The symbol that derives just what `pattern` does.
    fn symbol(&mut self, pattern: Term) -> usize {
        let (mut reached, mut next) = (IndexSet::from([pattern]), 0);
        let (mut patterns, mut any_constant) = (Vec::new(), false);
        while let Some(&current) = reached.get_index(next) {
            next += 1;
            match self.position(current).map(|position| &self.grammar.symbols[position]) {
                Some(symbol) => {
                    reached.extend(&symbol.rules);
                    any_constant |= symbol.any_constant;
                }
                None => patterns.push(current),
            }
        }
        // Symbols with no rule but `Constant` differ in their sort alone.
        if patterns.is_empty() {
            patterns.push(pattern);
        }
        let (symbol, is_new) = self.found.insert_full((patterns, any_constant));
        self.sorts.extend(is_new.then(|| self.pool.sort(pattern)));
        symbol
    }

    /// `pattern` with a new variable, added to `holes`, for each operand of its outermost operator.
    fn open(&mut self, pattern: Term, holes: &mut Vec<(Term, usize)>) -> Term {
        let symbols = self.pool.containing(&[pattern], |term| self.position(term).is_some());
        if !symbols.contains(&pattern) {
            return pattern;
        }
        // What stands under a `let` may read its variables, and so stays in the rule.
        let is_whole = self.pool.subterms(&[pattern]).iter().any(|&term| self.pool.op(term) == Op::Let);
        self.open_operands(pattern, is_whole, holes)
    }

    fn open_operands(&mut self, pattern: Term, is_whole: bool, holes: &mut Vec<(Term, usize)>) -> Term {
        let (_, args) = self.pool.parts(pattern);
        let open = |arg| {
            if is_whole && self.position(arg).is_none() {
                return self.open_operands(arg, is_whole, holes);
            }
            let sort = self.pool.sort(arg);
            holes.push((self.pool.variable("hole", sort), self.symbol(arg)));
            holes[holes.len() - 1].0
        };
        let args: Args = args.into_iter().map(open).collect();
        self.pool.with_args(pattern, &args)
    }
}
