//! Small changes to earlier solutions: one subterm gives way to a rule whose holes hold it, its parts or small terms.
//!
//! Enumeration keeps one term for each behaviour, so this is also what finds another way to write the same function.

use alchemist_problem::{Grammar, Unknown};
use alchemist_term::{Fun, Number, Pool, Program, Term, Value};
use alchemist_verify::derives;
use fastrand::Rng;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::context::{Context, End, Polish, Step, Strategy, price};
use crate::grammar::{IndexedGrammar, Rule};
use crate::sample::Sampler;

/// The changes that are drawn at once, and then tried from the smallest up.
const BATCH: usize = 256;
/// A body has some thousands of small changes, so after these few are left.
const MOST_BATCHES: usize = 64;
/// A change that shows at none of so many points is left to the searches that ask Z3 for a point.
const POINTS: usize = 64;

struct Variants {
    languages: Vec<Language>,
    seen: FxHashSet<Vec<Term>>,
    /// The rest of the batch, the smallest last.
    waiting: Vec<Vec<Term>>,
    batches: usize,
    formula: Program,
    /// The possibilities, and some values for their variables.
    possibilities: Program,
    points: Vec<Vec<Value>>,
}

/// The terms that one unknown's body may be.
struct Language {
    grammar: Grammar,
    indexed: IndexedGrammar,
    heights: Vec<Option<usize>>,
}

pub(crate) fn start(cx: &mut Context) -> Result<Box<dyn Strategy>, End> {
    let Context { pool, spec, rng, .. } = cx;
    if spec.unknowns.is_empty() {
        return Err(End::unsuited("a problem without a function to synthesise"));
    }
    let mut languages = Vec::new();
    for position in 0..spec.unknowns.len() {
        let grammar = spec.grammar(pool, position);
        let indexed = IndexedGrammar::new(pool, &grammar);
        languages.push(Language { grammar, heights: indexed.least_heights(), indexed });
    }
    let variables = pool.free_variables(&spec.conditions.possibilities);
    let sampler = Sampler::new(pool, &variables, &[spec.formula]).with_tokens();
    Ok(Box::new(Variants {
        languages,
        seen: FxHashSet::default(),
        waiting: Vec::new(),
        batches: 0,
        formula: Program::new(pool, &spec.variables, &[spec.formula]),
        possibilities: Program::new(pool, &variables, &spec.conditions.possibilities),
        points: (0..POINTS).map(|_| sampler.draw(rng)).collect(),
    }))
}

impl Language {
    /// `body` with one subterm changed wherever it occurs. The grammar may not derive that.
    fn vary(&self, pool: &mut Pool, rng: &mut Rng, body: Term) -> Option<Term> {
        let old = rng.choice(pool.subterms(&[body]))?;
        let symbols = self.indexed.symbols.iter().positions(|symbol| symbol.sort == pool.sort(old));
        let symbol = rng.choice(symbols.collect_vec())?;
        let parts = [&[old], pool.args(old)].concat();
        let height = self.heights[symbol]? + rng.usize(1..=2);
        let new = self.draw(pool, rng, symbol, height, &parts)?;
        Some(pool.substitute(body, [(old, new)]))
    }

    /// A term of `symbol` that is no higher than `height`, but for the `parts` that it uses.
    fn draw(
        &self,
        pool: &mut Pool,
        rng: &mut Rng,
        symbol: usize,
        height: usize,
        parts: &[Term],
    ) -> Option<Term> {
        let is_low = |rule: &Rule| rule.height(&self.heights).is_some_and(|it| it <= height);
        let rules =
            self.indexed.rules_of(symbol).map(|(_, rule)| rule).filter(|rule| is_low(rule)).collect_vec();
        let own = &self.indexed.symbols[symbol];
        let Some(rule) = rules.get(rng.usize(..(rules.len() + usize::from(own.any_constant)).max(1))) else {
            let near = pool.literal(parts[0]).filter(|_| pool.sort(parts[0]) == own.sort);
            let value = match near {
                Some(Value::Number(number)) => (number + Number::from(rng.i64(-2..=2))).into(),
                _ => {
                    let variable = self.grammar.symbols[symbol].variable;
                    Sampler::new(pool, &[variable], parts).draw(rng).remove(0)
                }
            };
            return value.is_specified().then(|| pool.constant(value, own.sort));
        };
        let mut operands = Vec::new();
        for &hole in &rule.holes {
            let fitting = parts.iter().filter(|&&part| pool.sort(part) == self.indexed.symbols[hole].sort);
            operands.push(match rng.choice(fitting.collect_vec()) {
                Some(&part) if rng.bool() => part,
                _ => self.draw(pool, rng, hole, height - 1, parts)?,
            });
        }
        Some(rule.filled(pool, operands))
    }
}

impl Variants {
    fn draw_batch(&mut self, cx: &mut Context) {
        let Context { pool, spec, rng, .. } = cx;
        for _ in 0..BATCH {
            let mut bodies = rng.choice(&spec.conditions.earlier).expect("the plan has seen some").clone();
            let position = rng.usize(..bodies.len());
            if let Some(body) = self.languages[position].vary(pool, rng, bodies[position]) {
                bodies[position] = body;
                self.waiting.extend(self.seen.insert(bodies.clone()).then_some(bodies));
            }
        }
        let size =
            |bodies: &Vec<Term>| bodies.iter().map(|&body| pool.size(body)).fold(0, usize::saturating_add);
        self.waiting.sort_by_cached_key(|bodies| std::cmp::Reverse(size(bodies)));
        self.batches += 1;
    }

    /// Whether `bodies` pass all that can be tested without Z3.
    fn is_plausible(&mut self, cx: &mut Context, bodies: &[Term]) -> bool {
        let valuations = cx.valuations();
        let Context { pool, spec, native_work, .. } = cx;
        let definitions = spec.functions().zip(bodies.iter().copied()).collect_vec();
        let mut programs = Vec::new();
        for (position, &(function, body)) in definitions.iter().enumerate() {
            let meaning = pool.inline_all(&[body], &definitions[..position])[0];
            programs.push((function, Program::new(pool, &pool.function(function).params, &[meaning])));
        }
        let cost: usize = programs.iter().map(|(_, program)| program.cost()).sum();
        *native_work += price::SUBTERM * (1 + cost);
        let mut call = |function: Fun, args: &[Value]| match programs.iter_mut().find(|it| it.0 == function) {
            Some((_, program)) => program.run(args.iter().cloned()).clone(),
            None => Value::Unspecified,
        };
        for valuation in valuations {
            *native_work += price::EVALUATION * (self.formula.cost() + spec.shape.calls * cost);
            if self.formula.run_with(valuation.iter().cloned(), &mut call).as_bool() == Some(false) {
                return false;
            }
        }
        let mut are_met = vec![false; spec.conditions.possibilities.len()];
        for point in &self.points {
            if !are_met.contains(&false) {
                break;
            }
            *native_work += price::EVALUATION * (self.possibilities.cost() + cost);
            self.possibilities.run_with(point.iter().cloned(), &mut call);
            for (is_met, truth) in are_met.iter_mut().zip(self.possibilities.outputs()) {
                *is_met |= truth.as_bool() == Some(true);
            }
        }
        let is_derived = |(unknown, &body): (&Unknown, &Term)| {
            unknown.grammar.as_ref().is_none_or(|grammar| derives(pool, grammar, body))
        };
        !are_met.contains(&false) && spec.unknowns.iter().zip(bodies).all(is_derived)
    }
}

impl Strategy for Variants {
    fn step(&mut self, cx: &mut Context) -> Step {
        match self.waiting.pop() {
            Some(bodies) if self.is_plausible(cx, &bodies) => {
                return Step::candidate(bodies, Polish::Verbatim);
            }
            Some(_) => {}
            None if self.batches == MOST_BATCHES => return Step::exhausted("no further solution was found"),
            None => {
                self.draw_batch(cx);
                cx.charge(price::SUBTERM * BATCH);
            }
        }
        Step::Searching
    }

    fn pass_over(&mut self, _: &mut Context) -> bool {
        true
    }
}
