//! Lifts a derivation of a failure from the reduced system to the original one.

use alchemist_term::{Number, Op, Pool, Program, Term, Value};
use alchemist_verify::{Inference, Stretch, Witness};
use itertools::Itertools;

use super::super::samples::{State, named_values};
use super::super::system::Solvers;
use super::Reduction;
use super::blocks::Arrival;
use crate::context::Context;

impl Reduction {
    /// `trace`, with each block spelt out as the original clauses on one path through it. A loop's
    /// first two rounds show how those move.
    pub fn trace(&self, cx: &mut Context, trace: &[Stretch]) -> Option<Witness> {
        let mut solvers = Solvers::default();
        let lift = |Stretch { inferences, rounds }: &Stretch| {
            let block = inferences.iter().exactly_one().ok()?;
            let mut inferences = self.path(cx, &mut solvers, block, &Number::ZERO)?;
            if !rounds.is_one() {
                let later = self.path(cx, &mut solvers, block, &Number::ONE)?;
                for (inference, later) in inferences.iter_mut().zip(later) {
                    let moved = |((variable, first), (_, second)): (&(Term, Value), &(Term, Value))| {
                        Some((*variable, second.as_number()? - first.as_number()?))
                    };
                    inference.deltas =
                        inference.bindings.iter().zip(&later.bindings).filter_map(moved).collect();
                }
            }
            Some(Stretch { inferences, rounds: rounds.clone() })
        };
        trace.iter().map(lift).collect::<Option<_>>().map(Witness::Trace)
    }

    /// The inferences behind `block` in one of its rounds.
    fn path(
        &self,
        cx: &mut Context,
        solvers: &mut Solvers,
        block: &Inference,
        round: &Number,
    ) -> Option<Vec<Inference>> {
        let pool = &cx.pool;
        let bindings = block.bindings_in(round);
        let end = |call: Term| {
            let at = self.functions.iter().position(|&function| pool.op(call) == Op::Call(function))?;
            let arrival = Arrival { conditions: Vec::new(), data: pool.args(call).to_vec() };
            self.state(pool, at, &arrival, &bindings)
        };
        let inner = self.blocks[block.conjunct].inner.iter();
        let inner = inner.filter_map(|(at, arrival)| self.state(pool, *at, arrival, &bindings));
        let states = [block.from.and_then(end)].into_iter().chain(inner.map(Some)).collect_vec();
        // Both sides of a free choice are reached, and only one leads on, so the path is found backwards.
        let mut target = block.head.and_then(end);
        let mut path = Vec::new();
        for source in states.into_iter().rev() {
            if let Some(inference) = self.step(cx, solvers, source.as_ref(), target.as_ref()) {
                path.insert(0, inference);
                target = source;
            }
        }
        Some(path).filter(|path| !path.is_empty())
    }

    /// The original predicate's state at `location`, if the path that `bindings` take arrives there.
    fn state(
        &self,
        pool: &Pool,
        location: usize,
        arrival: &Arrival,
        bindings: &[(Term, Value)],
    ) -> Option<State> {
        let location = &self.graph.locations[location];
        let mut data = arrival.data.iter().copied();
        let args: Vec<Term> =
            location.control.iter().filter_map(|fixed| fixed.or_else(|| data.next())).collect();
        let variables = bindings.iter().map(|binding| binding.0).collect_vec();
        let mut program = Program::new(pool, &variables, &[&args[..], &arrival.conditions].concat());
        program.run(bindings.iter().map(|binding| binding.1.clone()));
        let values = program.outputs().take(args.len()).cloned().collect_vec();
        let arrives = program.outputs().skip(args.len()).all(|truth| *truth == Value::Bool(true));
        (arrives && values.iter().all(Value::is_specified)).then_some((location.predicate, values))
    }

    /// An original clause that leads from `source`, or is a fact, to `target`, or is a query.
    fn step(
        &self,
        cx: &mut Context,
        solvers: &mut Solvers,
        source: Option<&State>,
        target: Option<&State>,
    ) -> Option<Inference> {
        self.original.clauses.iter().enumerate().find_map(|(position, clause)| {
            let ends = [(clause.body.first(), source), (clause.head.as_ref(), target)];
            if ends.iter().any(|(call, state)| call.map(|call| call.predicate) != state.map(|state| state.0))
            {
                return None;
            }
            let ends = ends.into_iter().filter_map(|(call, state)| call.zip(state));
            let places = ends
                .map(|(call, (_, values))| call.is_at(&mut cx.pool, values, 0..values.len()))
                .collect_vec();
            let demand = cx.pool.and(places);
            let model = solvers.model(cx, &self.original, position, demand)?;
            clause.stretch(&named_values(&cx.pool, &model, &clause.variables)?)?.inferences.pop()
        })
    }
}
