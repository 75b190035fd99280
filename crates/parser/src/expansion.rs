//! The limit on macro expansion. A few lines can stand for more terms than any memory holds.
//!
//! An estimate that costs nothing settles nearly every script. It ignores sharing, so once it is
//! large, each call is expanded to see how many terms that really makes.

use alchemist_term::{Args, Fun, Op, Pool, Term};
use rustc_hash::FxHashMap;

use crate::elaborate::Elaborator;
use crate::error::{Error, Result};
use crate::limits::MAX_EXPANSION;
use crate::sexp::Node;

const SURELY_SMALL: usize = MAX_EXPANSION / 10;

#[derive(Debug, Clone, Default)]
pub(crate) struct Expansion {
    /// At least as many terms as all calls so far stand for.
    pub estimate: usize,
    /// How many terms expanding has made.
    pub made: usize,
    /// The estimate for one call of each macro.
    bounds: FxHashMap<Fun, usize>,
    /// The bodies of macros that have not been expanded, in the order of their definitions.
    waiting: Vec<Term>,
    expanded: FxHashMap<Term, Term>,
    /// The newest term that has been seen. One that is newer still has just been made.
    newest: Option<Term>,
}

impl Elaborator<'_> {
    /// Notes a macro that the current command defines.
    pub fn note_macro(&mut self, function: Fun, body: Term) {
        let expansion = &mut self.problem.scope.expansion;
        expansion.bounds.insert(function, self.tree.inner().count().saturating_add(self.estimate));
        expansion.waiting.push(body);
    }

    /// Counts `term`, which stands at `node`, towards the limit if it calls a macro.
    pub fn note_call(&mut self, node: Node, term: Term) -> Result<()> {
        let (pool, expansion) = (&mut self.problem.pool, &mut self.problem.scope.expansion);
        // A constant is shared however often it is used, and a search reads answers without end.
        let Op::Call(function) = pool.op(term) else { return Ok(()) };
        let is_free = pool.args(term).is_empty() || self.place.is_answer();
        let Some(&bound) = expansion.bounds.get(&function).filter(|_| !is_free) else { return Ok(()) };
        self.estimate = self.estimate.saturating_add(bound);
        expansion.estimate = expansion.estimate.saturating_add(bound);
        if expansion.estimate > SURELY_SMALL {
            for root in std::mem::take(&mut expansion.waiting).into_iter().chain([term]) {
                self.tree.spend(node, bound)?;
                expansion.expand(pool, root);
            }
        }
        if expansion.made > MAX_EXPANSION {
            return Err(Error::limit(node, "the expansion of macros", MAX_EXPANSION, "distinct terms"));
        }
        Ok(())
    }
}

impl Expansion {
    /// Makes the terms that [`Pool::inline`] would, but stops making them at the limit.
    fn expand(&mut self, pool: &mut Pool, root: Term) {
        self.newest = self.newest.max(Some(root));
        for term in pool.walk(&[root], |term| !self.expanded.contains_key(&term)) {
            if self.expanded.contains_key(&term) {
                continue;
            }
            let args: Args = pool.args(term).iter().map(|arg| self.expanded[arg]).collect();
            let callee =
                if let Op::Call(function) = pool.op(term) { Some(pool.function(function)) } else { None };
            let expanded =
                match callee.and_then(|it| Some((it.params.clone(), *self.expanded.get(&it.body?)?))) {
                    Some((params, body)) if params[..] == args[..] => body,
                    Some((params, body)) => {
                        let values: FxHashMap<Term, Term> = params.into_iter().zip(args).collect();
                        pool.rewrite(body, |pool, term, args| {
                            values.get(&term).copied().unwrap_or_else(|| self.make(pool, term, args))
                        })
                    }
                    None => self.make(pool, term, &args),
                };
            self.expanded.insert(term, expanded);
        }
    }

    fn make(&mut self, pool: &mut Pool, term: Term, args: &[Term]) -> Term {
        let term = if self.made > MAX_EXPANSION { term } else { pool.with_args(term, args) };
        if self.newest < Some(term) {
            // A long list of arguments takes the room of several terms.
            (self.newest, self.made) = (Some(term), self.made + 1 + args.len() / 8);
        }
        term
    }
}
