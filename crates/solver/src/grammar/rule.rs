//! A rule with its holes told apart.

use alchemist_problem::Grammar;
use alchemist_term::{Args, Pool, Term};

pub(crate) struct Rule {
    /// The rule, with a variable of its own for each hole.
    pub written: Term,
    /// `written` without macros, and in normal form where it has no hole.
    pub meaning: Term,
    /// Each hole with its symbol, from left to right.
    pub holes: Vec<(Term, usize)>,
    /// The symbols of `written` apart from its holes.
    pub size: usize,
}

impl Rule {
    pub fn new(pool: &mut Pool, grammar: &Grammar, rule: Term) -> Rule {
        let mut holes = Vec::new();
        let written = separate_holes(pool, grammar, rule, &mut holes);
        let inlined = pool.inline(written);
        // Parts without holes are compared with goals, which are in normal form.
        let open = pool.containing(&[inlined], |term| holes.iter().any(|&(hole, _)| hole == term));
        let meaning =
            pool.rewrite(inlined, |pool, term, args| match args.is_empty() || open.contains(&term) {
                true => pool.with_args(term, args),
                false => pool.simple_app(pool.op(term), args),
            });
        Rule { written, meaning, size: pool.size(written) - holes.len(), holes }
    }
}

/// `pattern` with a new variable, added to `holes`, for each occurrence of a symbol.
fn separate_holes(pool: &mut Pool, grammar: &Grammar, pattern: Term, holes: &mut Vec<(Term, usize)>) -> Term {
    if let Some(symbol) = grammar.symbols.iter().position(|symbol| symbol.variable == pattern) {
        holes.push((pool.twin(pattern), symbol));
        return holes[holes.len() - 1].0;
    }
    let (_, args) = pool.parts(pattern);
    let args: Args = args.into_iter().map(|arg| separate_holes(pool, grammar, arg, holes)).collect();
    pool.with_args(pattern, &args)
}
