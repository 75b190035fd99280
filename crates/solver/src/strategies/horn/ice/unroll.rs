//! Bounded model checking (Biere et al., TACAS 1999): all derivations of a growing length at once.
//! It finds the short ones that depend on too many choices for a run to stumble on.

use alchemist_smt::{Engine, Outcome, Solver};
use alchemist_term::{Op, Pool, Sort, Term, Value};
use itertools::Itertools;

use super::super::samples::{self, named_values};
use super::super::system::{Call, Clause, System};
use crate::context::{Context, Phase, Step, Work};

/// A depth that Z3 has not decided within its limit is asked again with twice that.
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
        let _timer = cx.stats.time(Phase::Teach);
        let failure = self.failure.take().or_else(|| self.deepen(&mut cx.pool, system))?;
        let before = cx.spent();
        self.solver.limit(self.limit.z3());
        match self.solver.check(&cx.pool, &[failure]) {
            Outcome::Unsat => {}
            Outcome::Unknown if cx.spent() - before < self.limit => return None,
            Outcome::Unknown => {
                self.failure = Some(failure);
                self.limit = self.limit * 2;
            }
            Outcome::Sat(model) => {
                let is_reached =
                    |place: &&Place| model.value(&cx.pool, place.is_reached) == Value::Bool(true);
                let state =
                    |place: &Place| Some((place.predicate, named_values(&cx.pool, &model, &place.args)?));
                let states = self.layers.iter().flatten().filter(is_reached).filter_map(state).collect_vec();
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
            if self.require(pool, system, place.is_reached, Some(&place)) {
                layer.push(place);
            }
        }
        if layer.is_empty() {
            return None;
        }
        self.layers.push(layer);
        let failure = pool.variable("failure", Sort::Bool);
        self.require(pool, system, failure, None);
        Some(failure)
    }

    /// Makes `flag` imply a step from the last layer to `target`, or to a failure. Says if there is one.
    fn require(&mut self, pool: &mut Pool, system: &System, flag: Term, target: Option<&Place>) -> bool {
        let mut ways = Vec::new();
        for clause in
            system.clauses.iter().filter(|clause| clause.target() == target.map(|place| place.predicate))
        {
            let source = match (&clause.body[..], self.layers.last()) {
                ([], None) => None,
                ([call], Some(layer)) => {
                    let Some(place) = layer.iter().find(|place| place.predicate == call.predicate) else {
                        continue;
                    };
                    Some(place)
                }
                _ => continue,
            };
            let ends = clause.body.iter().zip(source).chain(clause.head.iter().zip(target)).collect_vec();
            let step = between(pool, clause, &ends);
            ways.push(pool.and([step].into_iter().chain(source.map(|place| place.is_reached))));
        }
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
    let mut renamed = Vec::new();
    for &variable in &clause.variables {
        let linked = links.iter().find(|link| link.0 == variable);
        renamed.push((variable, linked.map_or_else(|| pool.twin(variable), |link| link.1)));
    }
    let equations = links.iter().map(|&(arg, variable)| pool.app(Op::Eq, &[arg, variable])).collect_vec();
    let formula = pool.and(equations.into_iter().chain([clause.constraint]));
    pool.simplify_with(&[formula], renamed)[0]
}
