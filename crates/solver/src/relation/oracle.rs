//! Tells which outputs are right at a point. Every teacher is built on it.

use std::ops::Bound::{Included, Unbounded};

use alchemist_learner::{Outputs, Plane, Sample, Space};
use alchemist_smt::{Engine, Outcome};
use alchemist_term::{Number, Op, Sort};

use super::compiled::Compiled;
use super::{QUESTION_WORK, Relation, coordinate};
use crate::context::{Context, End};

pub(crate) struct Oracle {
    pub relation: Relation,
    pub compiled: Compiled,
    /// The first inputs that were found to admit no output.
    pub impossible: Option<Vec<Number>>,
}

impl Oracle {
    pub fn new(cx: &mut Context, relation: Relation) -> Result<Oracle, End> {
        let pool = &mut cx.pool;
        if pool.subterms(&[relation.formula]).into_iter().any(|term| matches!(pool.op(term), Op::Call(_))) {
            return Err(End::unsuited("uninterpreted functions"));
        }
        let compiled = Compiled::new(pool, &relation.params, relation.output, relation.formula);
        Ok(Oracle { relation, compiled, impossible: None })
    }

    /// The kind of function to learn, over the first `count` coordinates.
    pub fn space(&self, count: usize) -> Space {
        let integer_inputs = self.compiled.sorts[..count].iter().map(|&sort| sort != Sort::Real).collect();
        Space { integer_inputs, integer_output: self.compiled.output_sort != Sort::Real }
    }

    /// Whether the input at `position` can have the value `number`.
    pub fn admits(&self, position: usize, number: &Number) -> bool {
        match self.compiled.sorts[position] {
            Sort::Bool => number.is_zero() || number.is_one(),
            sort => sort == Sort::Real || number.is_integer(),
        }
    }

    /// The sample at `inputs`, over all coordinates, and the leaves that the specification suggests
    /// there. There is none where every output is right, or once some input has had none.
    pub fn sample(&mut self, cx: &mut Context, inputs: &[Number]) -> Option<(Sample, Vec<Plane>)> {
        if self.impossible.is_some() {
            return None;
        }
        cx.charge(self.compiled.cost());
        let point = self.compiled.point(inputs);
        let solved = self.compiled.solve(&point);
        let leaves = self.compiled.leaves(&solved);
        let mut outputs = solved.outputs;
        for &formula in self.relation.examples.get(inputs).into_iter().flatten() {
            let mut example = Compiled::new(&mut cx.pool, &[], self.relation.output, formula);
            let features = example.point(&[]);
            outputs = outputs.intersection(&example.solve(&features).outputs).unwrap_or(Outputs(Vec::new()));
        }
        if outputs.0.is_empty() {
            outputs = self.ask_z3(cx, inputs)?;
        }
        let everything = match self.compiled.output_sort {
            Sort::Bool => (Included(Number::ZERO), Included(Number::ONE)),
            _ => (Unbounded, Unbounded),
        };
        (outputs.0 != [everything]).then_some((Sample { point, outputs }, leaves))
    }

    /// One right output, where evaluation has found none.
    fn ask_z3(&mut self, cx: &mut Context, inputs: &[Number]) -> Option<Outputs> {
        let mut solver = cx.smt().solver(Engine::Incremental);
        let pool = &mut cx.pool;
        let relation = &self.relation;
        let formula =
            pool.and(relation.examples.get(inputs).into_iter().flatten().copied().chain([relation.formula]));
        let bindings = relation.bindings(pool, inputs);
        let formula = pool.substitute(formula, bindings);
        solver.limit(QUESTION_WORK.z3());
        solver.assert(pool, formula);
        match solver.check(pool, &[]) {
            Outcome::Sat(model) => {
                return coordinate(&model.value(pool, relation.output)).map(Outputs::exactly);
            }
            Outcome::Unsat => self.impossible = Some(inputs.to_vec()),
            Outcome::Unknown => {}
        }
        None
    }
}
