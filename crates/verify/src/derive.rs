//! Whether a grammar derives a term, and if not, why. The term is parsed from its leaves up.

use std::collections::BTreeMap;

use alchemist_problem::{Grammar, NonTerminal};
use alchemist_term::{Op, Pool, Term, Value};
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// A term, and the position of the non-terminal that should derive it.
type Goal = (usize, Term);

/// What each `let` variable must stand for, for one way to derive a term. One rule may bind what another reads.
type Needs = BTreeMap<Term, Term>;

/// How closely a term must follow the rules.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reading {
    /// Token for token, `let`s too.
    Exact,
    /// As other solvers print: each `let` expanded, and string operators by their old or their new names.
    Expanded,
}

/// Whether the start symbol derives `term`, token for token. Constants match by value.
pub fn derives(pool: &Pool, grammar: &Grammar, term: Term) -> bool {
    Chart::new(pool, grammar, term, Reading::Exact).accepts(term)
}

/// Unless the start symbol derives `term`: a non-terminal, and a subterm that fits none of its rules.
pub(crate) fn fault(pool: &Pool, grammar: &Grammar, term: Term, reading: Reading) -> Option<(Term, Term)> {
    let chart = Chart::new(pool, grammar, term, reading);
    if chart.accepts(term) {
        return None;
    }
    let mut goal = (0, term);
    while let Some(part) = chart.unmet_part(goal) {
        goal = part;
    }
    Some((grammar.symbols[goal.0].variable, goal.1))
}

struct Chart<'a> {
    pool: &'a Pool,
    grammar: &'a Grammar,
    reading: Reading,
    symbols: FxHashMap<Term, usize>,
    /// The variables of the `let`s that are expanded. Each hides any parameter or constant of its name.
    bound: Vec<Term>,
    /// The ways to meet each goal, less those that need all that another does.
    ways: FxHashMap<Goal, Vec<Needs>>,
}

impl<'a> Chart<'a> {
    fn new(pool: &'a Pool, grammar: &'a Grammar, root: Term, reading: Reading) -> Chart<'a> {
        let symbols = grammar.symbols.iter().map(|symbol| symbol.variable).zip(0..).collect();
        let mut chart =
            Chart { pool, grammar, reading, symbols, bound: Vec::new(), ways: FxHashMap::default() };
        if reading == Reading::Expanded {
            let rules = grammar.symbols.iter().flat_map(|symbol| &symbol.rules).copied().collect_vec();
            let lets = pool.subterms(&rules).into_iter().filter(|&term| pool.op(term) == Op::Let);
            chart.bound = lets.flat_map(|term| pool.args(term).chunks_exact(2).map(|pair| pair[0])).collect();
        }
        for term in pool.subterms(&[root]) {
            // A rule may be a lone symbol, so one symbol's ways to derive a term can give others more.
            while chart.extend(term) {}
        }
        chart
    }

    /// Tries each rule on `term`, and tells whether that has found a new way.
    fn extend(&mut self, term: Term) -> bool {
        let pool = self.pool;
        let mut has_grown = false;
        for (position, symbol) in self.grammar.symbols.iter().enumerate() {
            let is_settled = self.ways.get(&(position, term)).is_some_and(|ways| ways[0].is_empty());
            if is_settled || pool.sort(symbol.variable) != pool.sort(term) {
                continue;
            }
            let mut found = free_if(symbol.any_constant && NonTerminal::is_constant(pool, term));
            for &rule in &symbol.rules {
                found.extend(
                    self.fits(rule, term, &mut |goal| self.ways.get(&goal).cloned().unwrap_or_default()),
                );
            }
            for needs in found {
                let ways = self.ways.entry((position, term)).or_default();
                if !ways.iter().any(|known| is_within(known, &needs)) {
                    ways.retain(|known| !is_within(&needs, known));
                    ways.push(needs);
                    has_grown = true;
                }
            }
        }
        has_grown
    }

    /// Outside every `let`, a variable stands for itself.
    fn accepts(&self, root: Term) -> bool {
        let is_met =
            |needs: &Needs| needs.iter().all(|(&variable, &term)| is_namesake(self.pool, variable, term));
        self.ways.get(&(0, root)).is_some_and(|ways| ways.iter().any(is_met))
    }

    /// A smaller goal that keeps `goal` from being met. The rule that comes closest is taken for the one meant.
    fn unmet_part(&self, (symbol, term): Goal) -> Option<Goal> {
        let mut reached = vec![symbol];
        let mut attempts = Vec::new();
        for next in 0..self.grammar.symbols.len() {
            for &rule in reached.get(next).map_or(&[][..], |&symbol| &self.grammar.symbols[symbol].rules) {
                let mut goals = Vec::new();
                let mut assume = |goal| {
                    goals.push(goal);
                    free_if(true)
                };
                if self.fits(rule, term, &mut assume).is_empty() {
                    continue;
                }
                goals.retain(|goal| !self.ways.contains_key(goal));
                match goals.first() {
                    Some(&(_, part)) if part != term => attempts.push(goals),
                    Some(&(other, _)) if !reached.contains(&other) => reached.push(other),
                    _ => {}
                }
            }
        }
        attempts.into_iter().min_by_key(Vec::len).map(|goals| goals[0])
    }

    /// The ways for `pattern`, a part of a rule, to be `term`, given the `ways` to meet the goals at its holes.
    fn fits(&self, pattern: Term, term: Term, ways: &mut dyn FnMut(Goal) -> Vec<Needs>) -> Vec<Needs> {
        let pool = self.pool;
        if pool.sort(pattern) != pool.sort(term) {
            return Vec::new();
        } else if let Some(&symbol) = self.symbols.get(&pattern) {
            return ways((symbol, term));
        } else if let Some(variable) = self.binder(pattern) {
            return vec![Needs::from([(variable, term)])];
        } else if let Some(value) = pool.literal(pattern) {
            return free_if(pool.literal(term) == Some(value));
        }
        let patterns = pool.args(pattern);
        let args = pool.args(term);
        match (pool.op(pattern), pool.op(term)) {
            // Reading an answer back makes its `let` variables anew.
            (Op::Var(_), Op::Var(_)) => free_if(is_namesake(pool, pattern, term)),
            // An integer constant among reals is read as a real one.
            (Op::Coerce, Op::Const(_)) => free_if(self.offers_integer(patterns[0], pool.literal(term))),
            (Op::Let, _) if self.reading == Reading::Expanded => {
                let (bindings, body) = patterns.split_at(patterns.len() - 1);
                let inner = self.fits(body[0], term, ways);
                inner.into_iter().flat_map(|needs| self.bind(bindings, needs, ways)).collect()
            }
            (expected, found)
                if self.token(expected) == self.token(found) && patterns.len() == args.len() =>
            {
                let parts = patterns.iter().zip(args).map(|(&pattern, &arg)| self.fits(pattern, arg, ways));
                parts.fold(free_if(true), both)
            }
            _ => Vec::new(),
        }
    }

    /// The one `let` variable that stands for all of the name of `pattern`, if there is any.
    fn binder(&self, pattern: Term) -> Option<Term> {
        self.bound.iter().copied().find(|&variable| is_namesake(self.pool, variable, pattern))
    }

    /// What is needed outside a `let` whose body has these `needs`.
    fn bind(
        &self,
        bindings: &[Term],
        mut needs: Needs,
        ways: &mut dyn FnMut(Goal) -> Vec<Needs>,
    ) -> Vec<Needs> {
        let mut outside = free_if(true);
        for pair in bindings.chunks_exact(2) {
            if let Some(term) = self.binder(pair[0]).and_then(|variable| needs.remove(&variable)) {
                outside = both(outside, self.fits(pair[1], term, ways));
            }
        }
        both(outside, vec![needs])
    }

    fn offers_integer(&self, variable: Term, value: Option<Value>) -> bool {
        let Some(symbol) = self.symbols.get(&variable).map(|&at| &self.grammar.symbols[at]) else {
            return false;
        };
        let is_integer = value.as_ref().and_then(Value::as_number).is_some_and(|number| number.is_integer());
        symbol.any_constant && is_integer || symbol.rules.iter().any(|&rule| self.pool.literal(rule) == value)
    }

    /// What `op` counts as. Solvers print `str.to_int` where a grammar of version 1 has `str.to.int`.
    fn token(&self, op: Op) -> Op {
        match (self.reading, self.pool.synonym_of(op)) {
            (Reading::Expanded, Some(standard @ (Op::Str(_) | Op::Re(_)))) => standard,
            _ => op,
        }
    }
}

/// Whether `term` is written as `variable` is.
fn is_namesake(pool: &Pool, variable: Term, term: Term) -> bool {
    pool.is_variable(term) && pool.name(term) == pool.name(variable) && pool.sort(term) == pool.sort(variable)
}

/// One way that needs nothing, or none.
fn free_if(fits: bool) -> Vec<Needs> {
    if fits { vec![Needs::new()] } else { Vec::new() }
}

fn is_within(fewer: &Needs, more: &Needs) -> bool {
    fewer.iter().all(|(variable, term)| more.get(variable) == Some(term))
}

/// The ways to do two things at once.
fn both(first: Vec<Needs>, second: Vec<Needs>) -> Vec<Needs> {
    let join = |(left, right): (&Needs, &Needs)| {
        let mut joined = right.clone();
        joined.extend(left);
        is_within(right, &joined).then_some(joined)
    };
    first.iter().cartesian_product(&second).filter_map(join).collect()
}
