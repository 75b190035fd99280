//! A grammar's rules as functions of their holes. The searches have their own, so that one slip cannot fool both.

use alchemist_problem::Grammar;
use alchemist_term::{Args, Op, Pool, Term};

pub(crate) struct Rule {
    /// The position of the symbol that it belongs to.
    pub symbol: usize,
    /// Its position among the rules of that symbol.
    pub index: usize,
    /// It has no macro, and a variable of its own for each hole.
    pub meaning: Term,
    pub holes: Vec<Term>,
    /// The symbol of each hole.
    pub children: Vec<usize>,
}

/// All rules but `(Constant S)`. `None` if a symbol stands under a binder, whose variables its rules may then read.
pub(crate) fn rules(pool: &mut Pool, grammar: &Grammar) -> Option<Vec<Rule>> {
    let mut rules = Vec::new();
    for (symbol, non_terminal) in grammar.symbols.iter().enumerate() {
        for (index, &pattern) in non_terminal.rules.iter().enumerate() {
            let scope = |term| match (pool.op(term), pool.args(term)) {
                (Op::Match, [_, cases @ ..]) => cases,
                (Op::Let | Op::Lambda(_), [.., body]) => std::slice::from_ref(body),
                _ => &[],
            };
            let scopes: Vec<Term> = pool.subterms(&[pattern]).into_iter().flat_map(scope).copied().collect();
            let within = pool.subterms(&scopes);
            if grammar.symbols.iter().any(|symbol| within.contains(&symbol.variable)) {
                return None;
            }
            let mut rule = Rule { symbol, index, meaning: pattern, holes: Vec::new(), children: Vec::new() };
            let written = rule.with_holes(pool, grammar, pattern);
            rule.meaning = pool.inline(written);
            rules.push(rule);
        }
    }
    Some(rules)
}

impl Rule {
    fn with_holes(&mut self, pool: &mut Pool, grammar: &Grammar, pattern: Term) -> Term {
        if let Some(child) = grammar.symbols.iter().position(|symbol| symbol.variable == pattern) {
            let hole = pool.twin(pattern);
            self.holes.push(hole);
            self.children.push(child);
            return hole;
        }
        let (_, args) = pool.parts(pattern);
        let args: Args = args.into_iter().map(|arg| self.with_holes(pool, grammar, arg)).collect();
        pool.with_args(pattern, &args)
    }
}
