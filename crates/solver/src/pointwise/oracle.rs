//! Tells which outputs are right at a point. Every teacher is built on it.

use std::ops::Bound::{Included, Unbounded};

use alchemist_learner::{Outputs, Plane, Sample, Space};
use alchemist_smt::{Engine, Outcome};
use alchemist_term::{Number, Op, Sort};

use super::relation::{Z3_WORK, coordinate};
use super::{Region, Relation};
use crate::workspace::Workspace;

pub(crate) struct Oracle {
    pub relation: Relation,
    pub region: Region,
    /// The first inputs that were found to admit no output.
    pub impossible: Option<Vec<Number>>,
}

impl Oracle {
    pub fn new(work: &mut Workspace, relation: Relation) -> Result<Oracle, String> {
        let pool = &mut work.problem.pool;
        if pool.subterms(&[relation.formula]).into_iter().any(|term| matches!(pool.op(term), Op::Call(_))) {
            return Err("the constraints call an uninterpreted function".to_owned());
        }
        let region = Region::new(pool, &relation.params, relation.output, relation.formula);
        Ok(Oracle { relation, region, impossible: None })
    }

    /// The kind of function to learn, over the first `count` coordinates.
    pub fn space(&self, count: usize) -> Space {
        let integer_inputs = self.region.sorts[..count].iter().map(|&sort| sort != Sort::Real).collect();
        Space { integer_inputs, integer_output: self.region.output_sort != Sort::Real }
    }

    /// Whether the input at `position` can have the value `number`.
    pub fn admits(&self, position: usize, number: &Number) -> bool {
        match self.region.sorts[position] {
            Sort::Bool => number.is_zero() || number.is_one(),
            sort => sort == Sort::Real || number.is_integer(),
        }
    }

    /// The sample at `inputs`, over all coordinates, and the leaves that the specification suggests
    /// there. There is none where every output is right, or none is.
    pub fn sample(&mut self, work: &mut Workspace, inputs: &[Number]) -> Option<(Sample, Vec<Plane>)> {
        work.charge(self.region.cost());
        let point = self.region.point(inputs);
        let solved = self.region.solve(&point);
        let (leaves, mut outputs) = (self.region.leaves(&solved), solved.outputs);
        for &formula in self.relation.pinned.get(inputs).into_iter().flatten() {
            let mut example = Region::new(&mut work.problem.pool, &[], self.relation.output, formula);
            let features = example.point(&[]);
            outputs = outputs.intersection(&example.solve(&features).outputs).unwrap_or(Outputs(Vec::new()));
        }
        if outputs.0.is_empty() {
            outputs = self.ask_z3(work, inputs)?;
        }
        let everything = match self.region.output_sort {
            Sort::Bool => (Included(Number::ZERO), Included(Number::ONE)),
            _ => (Unbounded, Unbounded),
        };
        (outputs.0 != [everything]).then_some((Sample { point, outputs }, leaves))
    }

    /// One right output, where evaluation has found none.
    fn ask_z3(&mut self, work: &mut Workspace, inputs: &[Number]) -> Option<Outputs> {
        if self.impossible.is_some() {
            return None;
        }
        let (smt, pool, relation) = (work.smt(), &mut work.problem.pool, &self.relation);
        let formula =
            pool.and(relation.pinned.get(inputs).into_iter().flatten().copied().chain([relation.formula]));
        let bindings = relation.bindings(pool, inputs);
        let formula = pool.substitute(formula, bindings);
        let mut solver = smt.solver(Engine::Incremental);
        solver.limit(Z3_WORK);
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
