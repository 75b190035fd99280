//! What a body may be where no grammar says.

use alchemist_term::{Function, Pool, Sort, Term};

/// The arithmetic of a logic. An absent or unknown logic has all of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Logic {
    /// Whether it has the sort `Int`. Where it has only reals, numerals are real.
    pub integers: bool,
    /// Whether it has the sort `Real`.
    pub reals: bool,
    /// Whether products and quotients need a constant side.
    pub linear: bool,
}

impl Default for Logic {
    fn default() -> Logic {
        Logic { integers: true, reals: true, linear: false }
    }
}

impl Logic {
    /// The arithmetic in a name such as `LIA`, `QF_UFNRA` or `Inv_LIA`.
    pub fn named(name: &str) -> Logic {
        let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
        let integers = has(&["LIA", "NIA", "IDL", "LIRA", "NIRA"]);
        let reals = has(&["LRA", "NRA", "RDL", "LIRA", "NIRA"]);
        let linear = !has(&["NIA", "NRA", "NIRA"]);
        if integers || reals { Logic { integers, reals, linear } } else { Logic::default() }
    }

    /// Whether `body`, without macros, keeps to the sorts of the logic and of its own signature, and is
    /// linear if the logic is.
    pub fn admits(self, pool: &Pool, function: &Function, body: Term) -> bool {
        let in_signature =
            |sort| function.sort == sort || function.params.iter().any(|&param| pool.sort(param) == sort);
        let is_allowed = |term| match pool.sort(term) {
            Sort::Int => self.integers || !self.reals || in_signature(Sort::Int),
            Sort::Real => self.reals || in_signature(Sort::Real),
            _ => true,
        };
        pool.subterms(&[body]).into_iter().all(is_allowed) && (!self.linear || pool.is_linear(body))
    }
}
