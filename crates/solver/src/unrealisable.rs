//! Looks for a few inputs on which an unknown's grammar cannot meet the specification.

use alchemist_term::Value;
use itertools::Itertools;

use crate::random::Points;
use crate::refute;
use crate::strategy::{Step, Strategy};
use crate::verify::{Argument, Instance, Witness};
use crate::workspace::Workspace;

const MODULI: [i64; 5] = [2, 3, 4, 5, 7];
/// Behaviours seldom close on more points than this.
const MOST_POINTS: usize = 8;

/// The claims to try, cheapest first.
struct Unrealisable(std::vec::IntoIter<Witness>);

pub(crate) fn start(work: &mut Workspace) -> Result<Box<dyn Strategy>, String> {
    let parts = samples(work);
    let (pool, mut claims) = (&work.problem.pool, Vec::new());
    let single = parts.iter().take(MOST_POINTS).map(std::slice::from_ref);
    let several =
        [2, 4, MOST_POINTS, 8 * MOST_POINTS].into_iter().map(|count| &parts[..count.min(parts.len())]);
    for group in single.chain(several.filter(|group| group.len() > 1).dedup_by(|a, b| a.len() == b.len())) {
        for (unknown, grammar) in work
            .problem
            .unknowns
            .iter()
            .enumerate()
            .filter_map(|(at, unknown)| Some((at, unknown.grammar.as_ref()?)))
        {
            let constants = grammar
                .symbols
                .iter()
                .flat_map(|symbol| &symbol.rules)
                .filter_map(|&rule| pool.literal(rule)?.as_number().cloned());
            let common = constants
                .reduce(|a, b| a.gcd(&b))
                .and_then(|common| common.to_i64())
                .filter(|&common| common > 7);
            let is_integer = pool.sort(grammar.symbols[0].variable) == alchemist_term::Sort::Int;
            let moduli = MODULI
                .into_iter()
                .chain(common)
                .filter(|_| is_integer && group.len() <= MOST_POINTS)
                .map(Some);
            claims.extend(moduli.chain([None]).map(|modulus| Witness {
                instances: group.iter().flat_map(|part| part.instances.clone()).collect(),
                inputs: group.iter().map(|part| &part.inputs).join(" and "),
                argument: Argument::Behaviours { unknown, modulus },
            }));
        }
    }
    Ok(Box::new(Unrealisable(claims.into_iter())))
}

/// Small parts of the specification: its examples, or its instances at some valuations.
fn samples(work: &mut Workspace) -> Vec<Witness> {
    if work.spec.variables.is_empty() {
        let example = |(conjunct, &term)| Witness {
            instances: vec![Instance { conjunct, bindings: Vec::new() }],
            inputs: format!("for {}", work.problem.pool.show(term)),
            argument: Argument::Outputs,
        };
        return work.spec.conjuncts.iter().enumerate().take(8 * MOST_POINTS).map(example).collect();
    }
    let points = Points::new(&work.problem.pool, &work.spec.variables, &[work.spec.formula]);
    let random = (0..8 * MOST_POINTS).map(|_| points.draw(&mut work.rng)).collect_vec();
    let valuations = work.counterexamples.iter().rev().take(MOST_POINTS).interleave(&random);
    let valuations = valuations
        .filter(|valuation| valuation.iter().all(Value::is_specified))
        .unique()
        .cloned()
        .collect_vec();
    valuations.into_iter().map(|valuation| refute::witness(work, &[valuation])).collect()
}

impl Strategy for Unrealisable {
    fn step(&mut self, _: &mut Workspace) -> Step {
        self.0
            .next()
            .map_or_else(|| Step::GaveUp("the grammar may hold a solution".to_owned()), Step::Witness)
    }
}
