//! Whether a grammar derives a term, and if not, why.

use alchemist_problem::{Grammar, NonTerminal};
use alchemist_term::{Op, Pool, Term};
use rustc_hash::FxHashMap;

/// A term, and the position of the non-terminal that should derive it.
type Goal = (usize, Term);

/// What a rule with a `let` stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lets {
    /// A term with that `let`.
    Written,
    /// The `let`'s expansion, which is what other solvers print.
    Expanded,
}

/// Whether the start symbol derives `term`, symbol for symbol. Constants match by value.
pub fn derives(pool: &Pool, grammar: &Grammar, term: Term) -> bool {
    Derivation::new(pool, grammar, Lets::Written).derives((0, term))
}

/// Unless the start symbol derives `term`: a non-terminal, and a subterm that fits none of its rules.
pub(crate) fn fault(pool: &Pool, grammar: &Grammar, term: Term, lets: Lets) -> Option<(Term, Term)> {
    Derivation::new(pool, grammar, lets).fault(term)
}

struct Derivation<'a> {
    pool: &'a Pool,
    grammar: &'a Grammar,
    symbols: FxHashMap<Term, usize>,
    known: FxHashMap<Goal, bool>,
    lets: Lets,
}

/// How far a rule has been laid over a term.
#[derive(Default)]
struct Overlay {
    /// What the rule's non-terminals must derive.
    goals: Vec<Goal>,
    /// Each variable of an expanded `let`, with its part of the rule and the term that it has met.
    lets: Vec<(Term, Term, Option<Term>)>,
}

impl<'a> Derivation<'a> {
    fn new(pool: &'a Pool, grammar: &'a Grammar, lets: Lets) -> Derivation<'a> {
        let symbols = grammar.symbols.iter().map(|symbol| symbol.variable).zip(0..).collect();
        Derivation { pool, grammar, symbols, known: FxHashMap::default(), lets }
    }

    fn fault(&mut self, term: Term) -> Option<(Term, Term)> {
        let mut goal = Some((0, term)).filter(|&goal| !self.derives(goal))?;
        // The rule that comes closest is taken for the one that was meant.
        loop {
            let ways = self.ways(goal);
            let unmet =
                |goals: Vec<Goal>| goals.into_iter().filter(|&it| !self.derives(it)).collect::<Vec<_>>();

            match ways.into_iter().map(unmet).min_by_key(Vec::len) {
                Some(unmet) => goal = unmet[0],
                None => return Some((self.grammar.symbols[goal.0].variable, goal.1)),
            }
        }
    }

    fn derives(&mut self, goal: Goal) -> bool {
        if let Some(&known) = self.known.get(&goal) {
            return known;
        }
        let found = self.ways(goal).iter().any(|goals| goals.iter().all(|&goal| self.derives(goal)));
        self.known.insert(goal, found);
        found
    }

    /// For each rule that fits the top of the term, what is left to derive.
    fn ways(&self, (symbol, term): Goal) -> Vec<Vec<Goal>> {
        // Rules that only name another symbol may run in a circle, so they are followed here.
        let (mut reached, mut next, mut ways) = (vec![symbol], 0, Vec::new());
        while let Some(&current) = reached.get(next) {
            let current = &self.grammar.symbols[current];
            if current.any_constant && NonTerminal::is_constant(self.pool, term) {
                return vec![Vec::new()];
            }
            for &rule in &current.rules {
                let mut overlay = Overlay::default();
                match self.fits(rule, term, &mut overlay).then_some(&overlay.goals[..]) {
                    Some(&[(other, same)]) if same == term => {
                        reached.extend((!reached.contains(&other)).then_some(other));
                    }
                    Some(_) => ways.push(overlay.goals),
                    None => {}
                }
            }
            next += 1;
        }
        ways
    }

    fn fits(&self, pattern: Term, term: Term, overlay: &mut Overlay) -> bool {
        let pool = self.pool;
        if pool.sort(pattern) != pool.sort(term) {
            return false;
        }
        if let Some(&symbol) = self.symbols.get(&pattern) {
            overlay.goals.push((symbol, term));
            return true;
        }
        if let Some(position) = overlay.lets.iter().rposition(|binding| binding.0 == pattern) {
            // The bound term sees only the `let`s outside its own.
            let mut hidden = overlay.lets.split_off(position);
            let (_, bound, met) = &mut hidden[0];
            let fits = met.replace(term).map_or_else(|| self.fits(*bound, term, overlay), |met| met == term);
            overlay.lets.append(&mut hidden);
            return fits;
        }
        if let Some(value) = pool.literal(pattern) {
            return pool.literal(term) == Some(value);
        }
        match (pool.op(pattern), pool.op(term)) {
            // Reading an answer back makes its `let` variables anew.
            (Op::Var(_), Op::Var(_)) => pool.name(pattern) == pool.name(term),
            // An integer constant among reals is read as a real one.
            (Op::Coerce, Op::Const(_)) => self.symbols.get(&pool.args(pattern)[0]).is_some_and(|&symbol| {
                let (symbol, value) = (&self.grammar.symbols[symbol], pool.literal(term));
                symbol.any_constant
                    && value.as_ref().and_then(|value| value.as_number()).is_some_and(|n| n.is_integer())
                    || symbol.rules.iter().any(|&rule| pool.literal(rule) == value)
            }),
            (Op::Let, _) if self.lets == Lets::Expanded => {
                let (args, height) = (pool.args(pattern), overlay.lets.len());
                overlay.lets.extend(args.chunks_exact(2).map(|pair| (pair[0], pair[1], None)));
                let fits = self.fits(args[args.len() - 1], term, overlay);
                overlay.lets.truncate(height);
                fits
            }
            (expected, found) => {
                let (patterns, args) = (pool.args(pattern), pool.args(term));
                expected == found
                    && patterns.len() == args.len()
                    && patterns.iter().zip(args).all(|(&pattern, &arg)| self.fits(pattern, arg, overlay))
            }
        }
    }
}
