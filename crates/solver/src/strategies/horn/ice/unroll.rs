//! Bounded model checking (Biere et al., TACAS 1999): all derivations of a growing length at once.
//! It finds the short ones that depend on too many choices for a run to stumble on.

use alchemist_smt::{Outcome, Solver};
use alchemist_term::{Op, Pool, Sort, Term, Value};
use itertools::Itertools;

use crate::context::Step;
use crate::context::{Context, Work};
use crate::strategies::horn::samples::{self, State};
use crate::strategies::horn::system::{Call, Clause, System};
use alchemist_smt::Engine;

const FIRST_LIMIT: Work = Work::millis(20);

/// Whether a predicate is reached at some depth, and with which arguments.
struct Place {
    predicate: usize,
    is_reached: Term,
    args: Vec<Term>,
}

pub(super) struct Unrolling {
    solver: Solver,
    /// The places at each depth, from the facts on.
    layers: Vec<Vec<Place>>,
    /// That a query fails at the last layer, until Z3 has decided it.
    failure: Option<Term>,
    limit: Work,
}

impl Unrolling {
    pub fn new(cx: &mut Context, system: &System) -> Unrolling {
        let constraints = cx.pool.and(system.clauses.iter().map(|clause| clause.constraint));
        let solver = cx.smt().solver(Engine::suited_to(&cx.pool, constraints));
        Unrolling { solver, layers: Vec::new(), failure: None, limit: FIRST_LIMIT }
    }

    /// Tries one depth; `None` if there is no use in going on.
    pub fn step(&mut self, cx: &mut Context, system: &System) -> Option<Step> {
        let failure = self.failure.take().or_else(|| self.deepen(&mut cx.pool, system))?;
        let (pool, before) = (&cx.pool, cx.spent());
        self.solver.limit(self.limit.z3());
        match self.solver.check(pool, &[failure]) {
            Outcome::Unsat => {}
            Outcome::Unknown if cx.spent() - before < self.limit => return None,
            Outcome::Unknown => (self.failure, self.limit) = (Some(failure), self.limit * 2),
            Outcome::Sat(model) => {
                let places = self.layers.iter().flatten();
                let reached = places.filter(|place| model.value(pool, place.is_reached) == Value::Bool(true));
                let mut states: Vec<State> =
                    reached.map(|place| (place.predicate, model.values(pool, &place.args))).collect();
                states.retain(|state| state.1.iter().all(Value::is_specified));
                return samples::replay(cx, system, &states).map(Step::Witness);
            }
        }
        Some(Step::Searching)
    }

    /// Adds a layer unless it would be empty, and gives a flag that makes a query fail there.
    fn deepen(&mut self, pool: &mut Pool, system: &System) -> Option<Term> {
        let mut layer = Vec::new();
        for predicate in 0..system.predicates.len() {
            let args = system.params(pool, predicate).into_iter().map(|param| pool.twin(param)).collect_vec();
            let place = Place { predicate, is_reached: pool.variable("reached", Sort::Bool), args };
            layer.extend(self.require(pool, system, place.is_reached, Some(&place)).then_some(place));
        }
        (!layer.is_empty()).then(|| self.layers.push(layer))?;
        let failure = pool.variable("failure", Sort::Bool);
        self.require(pool, system, failure, None);
        Some(failure)
    }

    /// Makes `flag` imply a step from the last layer to `target`, or to a failure. Says if there is one.
    fn require(&mut self, pool: &mut Pool, system: &System, flag: Term, target: Option<&Place>) -> bool {
        let leads_there = |clause: &&Clause| {
            clause.head.as_ref().map(|head| head.predicate) == target.map(|place| place.predicate)
        };
        let ways = system.clauses.iter().filter(leads_there).filter_map(|clause| {
            let source = match (&clause.body[..], self.layers.last()) {
                ([], None) => None,
                ([call], Some(layer)) => Some(layer.iter().find(|place| place.predicate == call.predicate)?),
                _ => return None,
            };
            let ends = clause.body.iter().zip(source).chain(clause.head.iter().zip(target)).collect_vec();
            let parts =
                [between(pool, clause, &ends)].into_iter().chain(source.map(|place| place.is_reached));
            Some(pool.and(parts))
        });
        let ways = ways.collect_vec();
        let parts = [flag, pool.or(ways.iter().copied())];
        let demand = pool.app(Op::Implies, &parts);
        self.solver.assert(pool, demand);
        !ways.is_empty()
    }
}

/// The constraint of `clause` with each of its calls at a place, over new variables.
fn between(pool: &mut Pool, clause: &Clause, ends: &[(&Call, &Place)]) -> Term {
    let links = ends.iter().flat_map(|(call, place)| pool.args(call.term).iter().zip(&place.args));
    let links = links.map(|(&arg, &variable)| (arg, variable)).collect_vec();
    let renamed = clause.variables.iter().map(|&variable| {
        (
            variable,
            links.iter().find(|link| link.0 == variable).map_or_else(|| pool.twin(variable), |link| link.1),
        )
    });
    let renamed = renamed.collect_vec();
    let equations = links.iter().map(|&(arg, variable)| pool.app(Op::Eq, &[arg, variable])).collect_vec();
    let formula = pool.and(equations.into_iter().chain([clause.constraint]));
    pool.simplify_with(&[formula], renamed)[0]
}
