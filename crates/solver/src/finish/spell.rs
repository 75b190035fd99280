//! Spells a term in a grammar: matches each rule's meaning against the ways to split the term.

use std::rc::Rc;

use alchemist_problem::{Grammar, NonTerminal};
use alchemist_term::{Op, Pool, Term};
use alchemist_verify::derives;
use rustc_hash::FxHashMap;

use super::split::Splitter;
use crate::grammar::{IndexedGrammar, Rule, START};

/// How many goals one spelling may look at, besides some for each subterm.
const GOALS: usize = 20_000;
const GOALS_A_SUBTERM: usize = 200;
/// The ways to bind a rule's holes multiply with its depth, and the shortest are among the first.
const MOST_WAYS: usize = 32;

#[derive(Clone, Copy)]
struct Spelling {
    term: Term,
    size: usize,
}

/// The goal that each hole of a rule must mean, as far as it is known.
type Bindings = Vec<Option<Term>>;

/// Remembers what each symbol can spell from one candidate to the next.
pub(crate) struct Speller {
    grammar: Grammar,
    indexed: Rc<IndexedGrammar>,
    splitter: Splitter,
    /// `None` for a goal that is in hand, or that has failed in this pass.
    known: FxHashMap<(usize, Term), Option<Spelling>>,
    goals_left: usize,
}

impl Speller {
    pub fn new(pool: &mut Pool, grammar: &Grammar) -> Speller {
        let mut indexed = IndexedGrammar::new(pool, grammar);
        for rule in &mut indexed.rules {
            rule.meaning = with_normal_leaves(pool, rule);
        }
        for symbol in &mut indexed.symbols {
            symbol.rules.sort_by_key(|&rule| !indexed.rules[rule].holes.is_empty());
        }
        let terminals = indexed.rules.iter().filter(|rule| rule.holes.is_empty());
        let has_product = indexed.rules.iter().any(|rule| pool.op(rule.meaning) == Op::Mul);
        let splitter = Splitter::new(pool, terminals.map(|rule| rule.meaning), has_product);
        Speller {
            grammar: grammar.clone(),
            indexed: indexed.into(),
            splitter,
            known: FxHashMap::default(),
            goals_left: 0,
        }
    }

    /// A short term that the start symbol derives and that means the same as `body`.
    pub fn spell(&mut self, pool: &mut Pool, body: Term) -> Option<Term> {
        let goal = pool.simplify(body);
        self.goals_left = GOALS + GOALS_A_SUBTERM * pool.subterms(&[goal]).len();
        // A goal can fail only because it needs one that is still in hand, so failures are tried
        // again for as long as a pass spells something new.
        let spelt = loop {
            let before = self.known.len();
            let spelt = self.goal(pool, START, goal);
            self.known.retain(|_, spelling| spelling.is_some());
            if spelt.is_some() || self.known.len() == before {
                break spelt.map(|spelling| spelling.term);
            }
        };
        let as_given = derives(pool, &self.grammar, body).then_some(body);
        spelt.into_iter().chain(as_given).reduce(|first, second| pool.shorter(first, second))
    }

    fn goal(&mut self, pool: &mut Pool, symbol: usize, goal: Term) -> Option<Spelling> {
        if let Some(&known) = self.known.get(&(symbol, goal)) {
            return known;
        }
        self.goals_left = self.goals_left.checked_sub(1)?;
        self.known.insert((symbol, goal), None);
        // A grammar seldom beats the normal form, so reaching its size ends the search.
        let least = self.splitter.size(pool, goal);
        let is_free = self.grammar.symbols[symbol].any_constant && NonTerminal::is_constant(pool, goal);
        let mut best = is_free.then_some(Spelling { term: goal, size: least });
        let mut options = Vec::new();
        let indexed = self.indexed.clone();
        for (_, rule) in indexed.rules_of(symbol) {
            for bindings in self.bind(pool, rule, rule.meaning, goal, vec![None; rule.holes.len()]) {
                let sizes = bindings.iter().map(|part| part.map_or(1, |part| self.splitter.size(pool, part)));
                options.push((sizes.fold(rule.size, usize::saturating_add), rule, bindings));
            }
            if options.last().is_some_and(|(size, rule, _)| rule.holes.is_empty() && *size <= least) {
                break;
            }
        }
        options.sort_by_key(|(estimate, ..)| *estimate);
        for (estimate, rule, bindings) in options {
            if best.is_some_and(|best| best.size <= estimate.max(least)) {
                break;
            }
            best =
                best.into_iter().chain(self.fill(pool, rule, &bindings)).min_by_key(|spelling| spelling.size);
        }
        self.known.insert((symbol, goal), best);
        best
    }

    /// `rule` with each hole spelt as its binding.
    fn fill(&mut self, pool: &mut Pool, rule: &Rule, bindings: &Bindings) -> Option<Spelling> {
        let mut size = rule.size;
        let mut operands = Vec::new();
        for (&symbol, binding) in rule.holes.iter().zip(bindings) {
            // A macro may ignore a parameter, and then anything will do.
            let any = || {
                self.indexed
                    .rules_of(symbol)
                    .find(|(_, rule)| rule.holes.is_empty())
                    .map(|(_, rule)| rule.meaning)
            };
            let part = self.goal(pool, symbol, binding.or_else(any)?)?;
            size = size.saturating_add(part.size);
            operands.push(part.term);
        }
        Some(Spelling { term: rule.filled(pool, operands), size })
    }

    /// Each way to extend `bindings` so that `pattern`, a part of the rule's meaning, means `goal`.
    fn bind(
        &mut self,
        pool: &mut Pool,
        rule: &Rule,
        pattern: Term,
        goal: Term,
        mut bindings: Bindings,
    ) -> Vec<Bindings> {
        if let Some(hole) = rule.variables.iter().position(|&hole| hole == pattern) {
            return Vec::from_iter((*bindings[hole].get_or_insert(goal) == goal).then_some(bindings));
        }
        let (op, patterns) = pool.parts(pattern);
        if pattern == goal || patterns.is_empty() || rule.holes.is_empty() {
            return Vec::from_iter((pattern == goal).then_some(bindings));
        }
        let mut ways = Vec::new();
        for parts in self.splitter.split(pool, goal, op, &patterns) {
            let mut partial = vec![bindings.clone()];
            for (&pattern, &part) in patterns.iter().zip(&parts) {
                let extended =
                    partial.into_iter().flat_map(|bindings| self.bind(pool, rule, pattern, part, bindings));
                partial = extended.take(MOST_WAYS).collect();
            }
            ways.extend(partial);
        }
        ways
    }
}

/// The meaning of `rule`, in normal form where it has no hole. Those parts are compared with goals, which are too.
fn with_normal_leaves(pool: &mut Pool, rule: &Rule) -> Term {
    let open = pool.containing(&[rule.meaning], |term| rule.variables.contains(&term));
    pool.rewrite(rule.meaning, |pool, term, args| {
        if args.is_empty() || open.contains(&term) {
            pool.with_args(term, args)
        } else {
            pool.simple_app(pool.op(term), args)
        }
    })
}
