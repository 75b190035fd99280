//! All derivations of a grammar up to a depth, as one term with holes.

use alchemist_problem::Grammar;
use alchemist_term::{Args, Op, Pool, Sort, Term};
use rustc_hash::FxHashMap;

/// No user's name has a bar in it.
const CHOICE: &str = "|choice";
const MOST_HOLES: usize = 20_000;

/// A term that, by the values of its holes, is any derivation within the depth.
pub(crate) struct Unfolding {
    pub term: Term,
    /// The conditions that choose among rules, and the values of `Constant`s.
    pub holes: Vec<Term>,
}

impl Unfolding {
    /// `None` if nothing is derived within `depth` rules, or too much.
    pub fn new(pool: &mut Pool, grammar: &Grammar, depth: usize) -> Option<Unfolding> {
        let mut unfolder = Unfolder { pool, grammar, holes: Vec::new(), visits: 0 };
        let term = unfolder.symbol(0, depth)?;
        (unfolder.visits <= MOST_HOLES).then_some(Unfolding { term, holes: unfolder.holes })
    }

    pub fn is_choice(pool: &Pool, term: Term) -> bool {
        pool.name(term) == Some(CHOICE)
    }
}

struct Unfolder<'a> {
    pool: &'a mut Pool,
    grammar: &'a Grammar,
    holes: Vec<Term>,
    visits: usize,
}

/// Only one rule is chosen, so the rules of a symbol share their first child of each symbol, their
/// second, and so on.
type Children = FxHashMap<(usize, usize), Option<Term>>;

impl Unfolder<'_> {
    fn symbol(&mut self, position: usize, depth: usize) -> Option<Term> {
        let (symbol, depth) = (&self.grammar.symbols[position], depth.checked_sub(1)?);
        self.visits += symbol.rules.len() + 1;
        if self.visits > MOST_HOLES {
            return None;
        }
        let constant = symbol.any_constant.then(|| self.hole("constant", self.pool.sort(symbol.variable)));
        let (mut options, mut children) = (Vec::from_iter(constant), Children::default());
        for &rule in &symbol.rules {
            options.extend(self.rule(rule, depth, &mut children, &mut vec![0; self.grammar.symbols.len()]));
        }
        // Z3 tries false first, which then leads to the shortest rule.
        options.sort_by_key(|&option| self.pool.args(option).len());
        options.into_iter().reduce(|rest, option| {
            let choice = self.hole(CHOICE, Sort::Bool);
            self.pool.app(Op::Ite, &[choice, option, rest])
        })
    }

    fn rule(
        &mut self,
        pattern: Term,
        depth: usize,
        children: &mut Children,
        used: &mut [usize],
    ) -> Option<Term> {
        if let Some(symbol) = self.grammar.symbols.iter().position(|symbol| symbol.variable == pattern) {
            used[symbol] += 1;
            return *children.entry((symbol, used[symbol])).or_insert_with(|| self.symbol(symbol, depth));
        }
        let (_, args) = self.pool.parts(pattern);
        let args: Args =
            args.into_iter().map(|arg| self.rule(arg, depth, children, used)).collect::<Option<_>>()?;
        Some(self.pool.with_args(pattern, &args))
    }

    fn hole(&mut self, name: &str, sort: Sort) -> Term {
        self.holes.push(self.pool.variable(name, sort));
        self.holes[self.holes.len() - 1]
    }
}

/// The least depth of a derivation, and the greatest unless there is none. `None` if nothing is derived.
pub(crate) fn depths(pool: &Pool, grammar: &Grammar) -> Option<(usize, Option<usize>)> {
    let symbols = &grammar.symbols;
    let children = |rule| {
        let subterms = pool.subterms(&[rule]);
        (0..symbols.len()).filter(|&at| subterms.contains(&symbols[at].variable)).collect::<Vec<_>>()
    };
    let rules = symbols.iter().map(|symbol| {
        symbol.rules.iter().map(|&rule| children(rule)).chain(symbol.any_constant.then(Vec::new))
    });
    let rules: Vec<Vec<Vec<usize>>> = rules.map(Iterator::collect).collect();
    // Each round settles the symbols of one more depth. One on a circle never gets a greatest.
    let (mut least, mut most) = (vec![None; symbols.len()], vec![None; symbols.len()]);
    let height = |known: &[Option<usize>], rule: &Vec<usize>| {
        rule.iter().try_fold(1, |height, &child| Some(height.max(known[child]? + 1)))
    };
    for _ in 0..symbols.len() {
        for (symbol, rules) in rules.iter().enumerate() {
            least[symbol] = rules.iter().filter_map(|rule| height(&least, rule)).min();
            most[symbol] = rules.iter().try_fold(1, |deepest, rule| Some(deepest.max(height(&most, rule)?)));
        }
    }
    Some((least[0]?, most[0]))
}
