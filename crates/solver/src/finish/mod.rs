//! From a candidate to the bodies that are printed: shrunk, spelt in their grammars, and tidy.

mod plain;
mod shrink;
mod spell;
mod split;

use alchemist_term::{Pool, Term};
use rustc_hash::FxHashMap;

use spell::Speller;

use crate::context::{Candidate, Context, End, Phase, Polish};

/// Past this size a body is left as it is written: the work of shrinking grows with the printed size,
/// and Z3 sees at once that a definition meets itself, but not that it meets its normal form.
const HUGE: usize = 20_000;
/// A huge body is given `let`s, if that makes it so many times shorter.
const LEAST_GAIN: usize = 10;

pub(crate) struct Finisher {
    /// Whether `let` may only stand where a grammar has one.
    is_bare: bool,
    /// By the positions of their unknowns.
    spellers: FxHashMap<usize, Speller>,
}

impl Finisher {
    pub fn new(is_bare: bool) -> Finisher {
        Finisher { is_bare, spellers: FxHashMap::default() }
    }

    /// Bodies that mean what the candidate's do, unless one has no spelling.
    pub fn finish(
        &mut self,
        cx: &mut Context,
        Candidate { bodies, polish }: Candidate,
    ) -> Result<Vec<Term>, End> {
        bodies.into_iter().enumerate().map(|(position, body)| self.body(cx, position, body, polish)).collect()
    }

    fn body(
        &mut self,
        cx: &mut Context,
        position: usize,
        written: Term,
        polish: Polish,
    ) -> Result<Term, End> {
        let function = cx.pool.function(cx.spec.unknowns[position].function).clone();
        let mut body = written;
        if polish == Polish::ShrinkAndSpell {
            let simple = cx.pool.simplify(written);
            if cx.pool.size(simple) <= HUGE {
                body = shrink::shrink(cx, &function.params, simple);
            }
        }
        let Some(grammar) = &cx.spec.unknowns[position].grammar else {
            let tidy = if polish == Polish::Verbatim { body } else { self.tidy(&mut cx.pool, body) };
            // A normal form may need what the logic lacks, such as the `-` of a constant that was folded.
            let logic = cx.spec.logic_of(&cx.pool, position);
            let leaves_logic =
                |body| cx.pool.subterms(&[body]).into_iter().any(|it| !logic.has_head(&cx.pool, it));
            let body = if leaves_logic(tidy) && !leaves_logic(written) { written } else { tidy };
            return Ok(plain::plain(&mut cx.pool, body, &cx.spec.hidden));
        };
        if polish <= Polish::None {
            return Ok(body);
        }
        let _timer = cx.stats.time(Phase::Spell);
        let speller = self.spellers.entry(position).or_insert_with(|| Speller::new(&mut cx.pool, grammar));
        let mut spelt = speller.spell(&mut cx.pool, body);
        // A grammar may derive a definition as it is written, and not its normal form.
        if spelt.is_none() && body != written {
            spelt = speller.spell(&mut cx.pool, written);
        }
        spelt.ok_or_else(|| {
            End::Exhausted(format!(
                "found a body for {}, but no way to write it in its grammar",
                function.name
            ))
        })
    }

    /// A body that no grammar binds, in normal form unless that is longer, or with `let` if it is far too long to read.
    fn tidy(&self, pool: &mut Pool, body: Term) -> Term {
        let simple = pool.simplify(body);
        if pool.size(simple) <= HUGE {
            let simple = pool.with_equations(simple);
            let simple = pool.with_remainders(simple);
            return pool.shorter(simple, body);
        }
        let shared = pool.with_lets(body);
        if !self.is_bare && pool.size(shared) < pool.size(body) / LEAST_GAIN { shared } else { body }
    }
}
