//! Whether a grammar derives a term, and if not, why. The term is parsed from its leaves up.

use std::collections::BTreeMap;

use alchemist_problem::{Grammar, NonTerminal, WeightTable};
use alchemist_term::{Number, Op, Pool, Term, Value};
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// A term, and the position of the non-terminal that should derive it.
type Goal = (usize, Term);

/// A circle of rules that only forward can give one term any number of weights.
const MOST_WEIGHTS: usize = 256;

/// One way to derive a term.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Way {
    /// What each `let` variable must stand for. One rule may bind what another reads.
    needs: BTreeMap<Term, Term>,
    /// 0 unless rules are weighed.
    weight: Number,
}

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
    Chart::new(pool, grammar, term, Reading::Exact, None).accepts(term)
}

/// The weights of the derivations of `term`, least first, and whether those are all.
pub(crate) fn weights(
    pool: &Pool,
    grammar: &Grammar,
    table: &WeightTable,
    term: Term,
) -> (Vec<Number>, bool) {
    let mut chart = Chart::new(pool, grammar, term, Reading::Exact, Some(table));
    if !chart.accepts(term) {
        chart = Chart::new(pool, grammar, term, Reading::Expanded, Some(table));
    }
    let weights = chart.derivations(term).map(|way| way.weight.clone()).sorted().dedup().collect();
    (weights, chart.is_whole)
}

/// Unless the start symbol derives `term`: a non-terminal, and a subterm that fits none of its rules.
pub(crate) fn fault(pool: &Pool, grammar: &Grammar, term: Term, reading: Reading) -> Option<(Term, Term)> {
    let chart = Chart::new(pool, grammar, term, reading, None);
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
    table: Option<&'a WeightTable>,
    /// Whether no weight has been left out.
    is_whole: bool,
    symbols: FxHashMap<Term, usize>,
    /// The variables of the `let`s that are expanded. Each hides any parameter or constant of its name.
    bound: Vec<Term>,
    /// The ways to meet each goal, less those that need all that another does.
    ways: FxHashMap<Goal, Vec<Way>>,
}

impl<'a> Chart<'a> {
    fn new(
        pool: &'a Pool,
        grammar: &'a Grammar,
        root: Term,
        reading: Reading,
        table: Option<&'a WeightTable>,
    ) -> Chart<'a> {
        let symbols = grammar.symbols.iter().map(|symbol| symbol.variable).zip(0..).collect();
        let mut chart = Chart {
            pool,
            grammar,
            reading,
            table,
            is_whole: true,
            symbols,
            bound: Vec::new(),
            ways: FxHashMap::default(),
        };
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
            let is_settled = self.table.is_none()
                && self.ways.get(&(position, term)).is_some_and(|ways| ways[0].needs.is_empty());
            if is_settled || pool.sort(symbol.variable) != pool.sort(term) {
                continue;
            }
            let is_constant = symbol.any_constant && NonTerminal::is_constant(pool, term);
            let mut found = if is_constant { self.as_constant(position) } else { Vec::new() };
            for (index, &rule) in symbol.rules.iter().enumerate() {
                let ways =
                    self.fits(rule, term, &mut |goal| self.ways.get(&goal).cloned().unwrap_or_default());
                let own = self.weight_of(position, index);
                found.extend(ways.into_iter().map(|way| Way { weight: &way.weight + &own, ..way }));
            }
            for way in found {
                let ways = self.ways.entry((position, term)).or_default();
                if ways.iter().any(|known| known.serves_for(&way)) {
                    continue;
                } else if self.table.is_some() && ways.len() == MOST_WEIGHTS {
                    self.is_whole = false;
                    break;
                }
                ways.retain(|known| !way.serves_for(known));
                ways.push(way);
                has_grown = true;
            }
        }
        has_grown
    }

    fn weight_of(&self, symbol: usize, rule: usize) -> Number {
        self.table.map_or(0, |table| table.rules[symbol][rule]).into()
    }

    /// The ways for `symbol`, which has `(Constant S)`, to use that.
    fn as_constant(&self, symbol: usize) -> Vec<Way> {
        let weights = self.table.map_or(&[0][..], |table| &table.constants[symbol]);
        weights.iter().map(|&weight| Way { weight: weight.into(), ..Way::default() }).collect()
    }

    /// The start symbol's ways to derive `root`. Outside every `let`, a variable stands for itself.
    fn derivations(&self, root: Term) -> impl Iterator<Item = &Way> {
        let is_met =
            |way: &&Way| way.needs.iter().all(|(&variable, &term)| is_namesake(self.pool, variable, term));
        self.ways.get(&(0, root)).into_iter().flatten().filter(is_met)
    }

    fn accepts(&self, root: Term) -> bool {
        self.derivations(root).next().is_some()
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
    fn fits(&self, pattern: Term, term: Term, ways: &mut dyn FnMut(Goal) -> Vec<Way>) -> Vec<Way> {
        let pool = self.pool;
        if pool.sort(pattern) != pool.sort(term) {
            return Vec::new();
        } else if let Some(&symbol) = self.symbols.get(&pattern) {
            return ways((symbol, term));
        } else if let Some(variable) = self.binder(pattern) {
            return vec![Way { needs: [(variable, term)].into(), ..Way::default() }];
        } else if let Some(value) = pool.literal(pattern) {
            return free_if(pool.literal(term) == Some(value));
        }
        let patterns = pool.args(pattern);
        let args = pool.args(term);
        match (pool.op(pattern), pool.op(term)) {
            // Reading an answer back makes its `let` variables anew.
            (Op::Var(_), Op::Var(_)) => free_if(is_namesake(pool, pattern, term)),
            // An integer constant among reals is read as a real one.
            (Op::Coerce, Op::Const(_)) => self.as_integer(patterns[0], pool.literal(term)),
            (Op::Let, _) if self.reading == Reading::Expanded => {
                let (bindings, body) = patterns.split_at(patterns.len() - 1);
                let inner = self.fits(body[0], term, ways);
                inner.into_iter().flat_map(|way| self.bind(bindings, way, ways)).collect()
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

    /// The ways to derive a `let` whose body is derived in the `inner` way.
    fn bind(&self, bindings: &[Term], mut inner: Way, ways: &mut dyn FnMut(Goal) -> Vec<Way>) -> Vec<Way> {
        let mut outside = free_if(true);
        for pair in bindings.chunks_exact(2) {
            if let Some(term) = self.binder(pair[0]).and_then(|variable| inner.needs.remove(&variable)) {
                outside = both(outside, self.fits(pair[1], term, ways));
            }
        }
        both(outside, vec![inner])
    }

    /// The ways for the non-terminal `variable` to derive `value` as an integer.
    fn as_integer(&self, variable: Term, value: Option<Value>) -> Vec<Way> {
        let Some(&position) = self.symbols.get(&variable) else { return Vec::new() };
        let symbol = &self.grammar.symbols[position];
        let is_integer = value.as_ref().and_then(Value::as_number).is_some_and(|number| number.is_integer());
        let mut ways =
            if symbol.any_constant && is_integer { self.as_constant(position) } else { Vec::new() };
        let rules = symbol.rules.iter().positions(|&rule| self.pool.literal(rule) == value);
        ways.extend(rules.map(|rule| Way { weight: self.weight_of(position, rule), ..Way::default() }));
        ways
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
fn free_if(fits: bool) -> Vec<Way> {
    if fits { vec![Way::default()] } else { Vec::new() }
}

impl Way {
    fn needs_no_more_than(&self, other: &Way) -> bool {
        self.needs.iter().all(|(variable, term)| other.needs.get(variable) == Some(term))
    }

    fn serves_for(&self, other: &Way) -> bool {
        self.weight == other.weight && self.needs_no_more_than(other)
    }
}

/// The ways to do two things at once.
fn both(first: Vec<Way>, second: Vec<Way>) -> Vec<Way> {
    let join = |(left, right): (&Way, &Way)| {
        let mut joined = Way { needs: right.needs.clone(), weight: &left.weight + &right.weight };
        joined.needs.extend(&left.needs);
        right.needs_no_more_than(&joined).then_some(joined)
    };
    let joined = first.iter().cartesian_product(&second).filter_map(join);
    if first.len() > 1 && second.len() > 1 { joined.unique().collect() } else { joined.collect() }
}
