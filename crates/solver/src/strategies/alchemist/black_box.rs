//! The paper's protocol: the teacher asks the specification only which outputs are right at a point.
//! It chooses those points from the hypothesis, from earlier points and from the verifier's counterexamples.

use alchemist_learner::{Hypothesis, Outputs, Prober, Sample, Space};
use alchemist_term::{Number, Sort};
use itertools::Itertools;

use super::lesson::Probes;
use crate::context::Context;
use crate::relation::Oracle;

pub(super) struct BlackBox(Prober);

impl BlackBox {
    pub fn start(cx: &mut Context, oracle: &Oracle) -> Box<dyn Probes> {
        let flags = oracle.relation.params.iter().positions(|&param| cx.pool.sort(param) == Sort::Bool);
        let prober = Prober::new(oracle.space(oracle.compiled.arity)).with_flags(flags);
        Box::new(BlackBox(prober.with_seed(cx.rng.u64(..))))
    }
}

impl Probes for BlackBox {
    fn space(&self, oracle: &Oracle) -> Space {
        oracle.space(oracle.compiled.arity)
    }

    /// Examples are points already.
    fn first_samples(&mut self, cx: &mut Context, oracle: &mut Oracle) -> Vec<Sample> {
        let points = oracle.relation.examples.keys().cloned().collect_vec();
        points
            .into_iter()
            .filter_map(|point| Some(Sample { outputs: outputs(cx, oracle, &point)?, point }))
            .collect()
    }

    fn probe(&mut self, cx: &mut Context, oracle: &mut Oracle, hypothesis: &Hypothesis) -> Vec<Sample> {
        self.0.probe(hypothesis, &mut |point| outputs(cx, oracle, point))
    }

    fn explain(
        &mut self,
        cx: &mut Context,
        oracle: &mut Oracle,
        hypothesis: &Hypothesis,
        mut wrong: Sample,
    ) -> Vec<Sample> {
        wrong.point.truncate(oracle.compiled.arity);
        self.0.explain(hypothesis, wrong, &mut |point| outputs(cx, oracle, point))
    }
}

/// All that passes from the specification to the learner.
fn outputs(cx: &mut Context, oracle: &mut Oracle, point: &[Number]) -> Option<Outputs> {
    oracle.sample(cx, point).map(|(sample, _)| sample.outputs)
}
