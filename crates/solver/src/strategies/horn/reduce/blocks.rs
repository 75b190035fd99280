//! Large-block encoding (Beyer et al., FMCAD 2009): all paths from one loop head to the next, in
//! single-assignment form.

use alchemist_term::{Op, Pool, Term};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::graph::Graph;
use super::transition::Transition;

/// Under which conditions a location is reached from the start of a block, and with what data.
#[derive(Clone)]
pub(super) struct Arrival {
    pub conditions: Vec<Term>,
    pub data: Vec<Term>,
}

/// The paths from one loop head, or from the facts.
pub(super) struct Block {
    pub source: Option<usize>,
    pub variables: Vec<Term>,
    /// The locations inside it, in order.
    pub inner: Vec<(usize, Arrival)>,
    /// The loop heads that it leads to, and the failure.
    pub exits: Vec<(Option<usize>, Arrival)>,
}

/// The loop heads, and the other locations in an order in which each comes after its sources.
pub(super) fn cut(graph: &Graph) -> (Vec<usize>, Vec<usize>) {
    let targets =
        graph.transitions.iter().filter_map(|step| Some((step.source, step.target?))).into_group_map();
    let next = |source| targets.get(&source).into_iter().flatten();
    // A depth-first search, in which an edge back to an open location shows a loop.
    let mut heads = Vec::new();
    let mut finished = Vec::new();
    let mut is_open = FxHashMap::default();
    let mut stack = vec![(None, next(None))];
    while let Some((source, targets)) = stack.last_mut() {
        match targets.next().map(|&target| (target, is_open.get(&target))) {
            Some((target, None)) => {
                is_open.insert(target, true);
                stack.push((Some(target), next(Some(target))));
            }
            Some((target, Some(true))) => heads.push(target),
            Some((_, Some(false))) => {}
            None => {
                is_open.extend(source.map(|source| (source, false)));
                finished.extend(*source);
                stack.pop();
            }
        }
    }
    finished.into_iter().rev().partition(|location| heads.contains(location))
}

impl Block {
    pub fn new(
        pool: &mut Pool,
        graph: &Graph,
        heads: &[usize],
        others: &[usize],
        source: Option<usize>,
    ) -> Block {
        let inputs = source.map(|source| graph.inputs(source)).unwrap_or_default();
        let mut block = Block { source, variables: inputs.clone(), inner: Vec::new(), exits: Vec::new() };
        let mut reached = FxHashMap::from_iter([(source, Arrival { conditions: Vec::new(), data: inputs })]);
        let into = graph.transitions.iter().into_group_map_by(|step| step.target);
        let places = others.iter().chain(heads).map(|&location| Some(location)).chain([None]);
        for (rank, target) in places.enumerate() {
            let mut ways = Vec::new();
            for step in into.get(&target).into_iter().flatten() {
                ways.extend(reached.get(&step.source).map(|from| block.take(pool, graph, from, step)));
            }
            let Some(arrival) = block.join(pool, ways) else { continue };
            match target {
                Some(location) if rank < others.len() => {
                    reached.insert(target, arrival.clone());
                    block.inner.push((location, arrival));
                }
                _ => block.exits.push((target, arrival)),
            }
        }
        block
    }

    fn take(&mut self, pool: &mut Pool, graph: &Graph, from: &Arrival, step: &Transition) -> Arrival {
        let locals = step.locals.iter().map(|&local| (local, pool.twin(local))).collect_vec();
        self.variables.extend(locals.iter().map(|&(_, twin)| twin));
        let inputs = step.source.map(|source| graph.inputs(source)).unwrap_or_default();
        let mut step = step.clone();
        step.substitute(pool, &inputs.into_iter().zip(from.data.iter().copied()).chain(locals).collect_vec());
        let conditions = pool.flatten(Op::And, &[&from.conditions[..], &[step.guard]].concat());
        Arrival { conditions, data: step.outputs }
    }

    /// One arrival for several `ways`, with a new variable wherever their data differ.
    fn join(&mut self, pool: &mut Pool, mut ways: Vec<Arrival>) -> Option<Arrival> {
        let never = pool.bool(false);
        ways.retain(|way| !way.conditions.contains(&never));
        let Arrival { mut conditions, mut data } = ways.first()?.clone();
        conditions.retain(|condition| ways.iter().all(|way| way.conditions.contains(condition)));
        ways.iter_mut().for_each(|way| way.conditions.retain(|condition| !conditions.contains(condition)));
        for (at, datum) in data.iter_mut().enumerate() {
            if ways.iter().any(|way| way.data[at] != *datum) {
                *datum = pool.variable("joined", pool.sort(*datum));
                self.variables.push(*datum);
                for way in &mut ways {
                    way.conditions.push(pool.simple_app(Op::Eq, &[*datum, way.data[at]]));
                }
            }
        }
        let cases = ways.into_iter().map(|way| pool.and(way.conditions)).collect_vec();
        conditions.push(pool.or(cases));
        Some(Arrival { conditions, data })
    }
}
