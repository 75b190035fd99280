//! Looks for a few inputs on which an unknown's grammar cannot meet the specification.

use alchemist_problem::{Grammar, Valuation};
use alchemist_term::{Pool, Sort, Value};
use alchemist_verify::{Argument, Instance, Witness};
use itertools::Itertools;

use crate::context::{Context, End, Step, Strategy};
use crate::relaxation::ceilings;
use crate::sample::Sampler;

/// Remainders by larger numbers are too many to close on, unless the grammar's constants share the factor.
const MODULI: [i64; 5] = [2, 3, 4, 5, 7];
/// Behaviours seldom close on more points than this.
const FEW_POINTS: usize = 8;
/// Those of a finite grammar close on any number, so one last claim has these.
const MANY_POINTS: usize = 64;

/// The claims to try, cheapest first.
struct Unrealisable(std::vec::IntoIter<Witness>);

pub(crate) fn start(cx: &mut Context) -> Result<Box<dyn Strategy>, End> {
    if !cx.spec.shape.has_grammar {
        return Err(End::unsuited("a problem without a grammar"));
    }
    let points = points(cx);
    let single = points.iter().take(FEW_POINTS).map(std::slice::from_ref);
    let counts = [2, 4, FEW_POINTS, MANY_POINTS].into_iter().map(|count| count.min(points.len())).dedup();
    let several = counts.filter(|&count| count > 1).map(|count| &points[..count]);
    let ceilings = ceilings(cx);
    let mut claims = Vec::new();
    for group in single.chain(several) {
        for (unknown, declared) in cx.spec.unknowns.iter().enumerate() {
            let Some(grammar) = &declared.grammar else { continue };
            let moduli = if group.len() <= FEW_POINTS { moduli(&cx.pool, grammar) } else { Vec::new() };
            for modulus in moduli.into_iter().map(Some).chain([None]) {
                for (weight, &ceiling) in ceilings.iter().enumerate() {
                    if cx.spec.conditions.weights[weight].unknown == unknown {
                        let most = ceiling.unwrap_or(i64::MAX);
                        claims.push(Witness::Instances(
                            group.concat(),
                            Argument::Weights { weight, most, modulus },
                        ));
                    }
                }
                claims.push(Witness::Instances(group.concat(), Argument::Behaviours { unknown, modulus }));
            }
        }
    }
    Ok(Box::new(Unrealisable(claims.into_iter())))
}

/// The numbers by whose remainders the outputs of `grammar` may be told from the right ones.
fn moduli(pool: &Pool, grammar: &Grammar) -> Vec<i64> {
    if pool.sort(grammar.symbols[0].variable) != Sort::Int {
        return Vec::new();
    }
    let rules = grammar.symbols.iter().flat_map(|symbol| &symbol.rules);
    let constants = rules.filter_map(|&rule| pool.literal(rule)?.as_number().cloned());
    let common = constants.reduce(|a, b| a.gcd(&b)).and_then(|common| common.to_i64());
    MODULI.into_iter().chain(common.filter(|common| MODULI.iter().all(|modulus| modulus < common))).collect()
}

/// Small parts of the specification: its examples, or its instances at some valuations.
fn points(cx: &mut Context) -> Vec<Vec<Instance>> {
    if cx.spec.variables.is_empty() {
        let examples = 0..cx.spec.conjuncts.len().min(MANY_POINTS);
        return examples.map(|conjunct| vec![Instance { conjunct, bindings: Vec::new() }]).collect();
    }
    let sampler = Sampler::new(&cx.pool, &cx.spec.variables, &[cx.spec.formula]);
    let random = (0..MANY_POINTS).map(|_| Valuation::from(sampler.draw(&mut cx.rng)));
    let valuations = cx.board.newest(FEW_POINTS).into_iter().interleave(random).unique();
    let specified = valuations.filter(|valuation| valuation.iter().all(Value::is_specified));
    specified.map(|valuation| Instance::all(&mut cx.pool, &cx.spec, &[valuation])).collect()
}

impl Strategy for Unrealisable {
    fn step(&mut self, _: &mut Context) -> Step {
        self.0.next().map_or_else(|| Step::exhausted("the grammar may hold a solution"), Step::Witness)
    }
}
