//! Carries a derivation over the fields of records back to the clauses as they were stated.

use alchemist_term::{Args, Number, Op, Pool, Program, Term, Value};
use alchemist_verify::{Inference, Stretch};
use fastrand::Rng;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Restatement, records};
use crate::sample::Sampler;

/// The verifier's loops move whole variables and not fields, so a loop is written out, up to so many inferences.
const MOST_INFERENCES: usize = 100_000;

impl Restatement {
    pub(super) fn stated_trace(&self, pool: &mut Pool, stretches: &[Stretch]) -> Option<Vec<Stretch>> {
        // A field that a clause does not read may be anything.
        let drawn = Sampler::new(pool, &self.spec.variables, &[]).draw(&mut Rng::with_seed(0));
        let arbitrary: FxHashMap<Term, Value> = self.spec.variables.iter().copied().zip(drawn).collect();
        let mut stated = Vec::new();
        for Stretch { inferences, rounds } in stretches {
            let rounds = usize::try_from(rounds.to_i64()?).ok()?;
            if rounds.saturating_mul(inferences.len()) > MOST_INFERENCES.saturating_sub(stated.len()) {
                return None;
            }
            let mut forms: Vec<Form> =
                inferences.iter().map(|it| self.form(pool, it)).collect::<Option<_>>()?;
            for round in 0..rounds as i64 {
                for (inference, form) in inferences.iter().zip(&mut forms) {
                    stated.push(form.filled(&inference.bindings_in(&round.into()), &arbitrary));
                }
            }
        }
        Some(vec![Stretch { inferences: stated, rounds: Number::ONE }])
    }

    fn form(&self, pool: &mut Pool, inference: &Inference) -> Option<Form> {
        let conjunct = self.spec.sources[inference.conjunct]?;
        let head = match inference.head {
            Some(call) => Some(self.stated_call(pool, call)?),
            None => None,
        };
        let read = pool.free_variables(&[self.stated.conjuncts[conjunct]]);
        let pairs = self.stated.variables.iter().copied().zip(self.plan.stated_variables.iter().copied());
        let (variables, wholes): (Vec<Term>, Vec<Term>) = pairs.filter(|pair| read.contains(&pair.0)).unzip();
        let fields = pool.free_variables(&wholes).into_iter().collect_vec();
        Some(Form { conjunct, head, variables, program: Program::new(pool, &fields, &wholes), fields })
    }

    /// `call`, of a new predicate, as one of the stated predicate on the stated variables.
    fn stated_call(&self, pool: &mut Pool, call: Term) -> Option<Term> {
        let position = self.plan.unknowns[self.spec.callee(pool, call)?].1;
        let function = self.stated.unknowns[position].function;
        let mut leaves = pool.parts(call).1.into_iter();
        let mut args = Args::new();
        for param in pool.function(function).params.clone() {
            args.push(records::together(pool, pool.sort(param), &mut leaves)?);
        }
        let call = pool.try_app(Op::Call(function), &args).ok()?;
        Some(pool.substitute(call, self.plan.variables.iter().copied()))
    }
}

/// What the stated inferences of all rounds have in common.
struct Form {
    conjunct: usize,
    head: Option<Term>,
    /// The stated variables of the conjunct, which `program` makes from the new ones in `fields`.
    variables: Vec<Term>,
    fields: Vec<Term>,
    program: Program,
}

impl Form {
    fn filled(&mut self, bindings: &[(Term, Value)], arbitrary: &FxHashMap<Term, Value>) -> Inference {
        let bound: FxHashMap<Term, &Value> = bindings.iter().map(|(field, value)| (*field, value)).collect();
        let value = |field| bound.get(field).copied().or(arbitrary.get(field)).cloned();
        self.program.run(self.fields.iter().map(|field| value(field).unwrap_or(Value::Unspecified)));
        let bindings = self.variables.iter().copied().zip(self.program.outputs().cloned());
        Inference {
            conjunct: self.conjunct,
            bindings: bindings.filter(|(_, value)| value.is_specified()).collect(),
            head: self.head,
            from: None,
            deltas: Vec::new(),
        }
    }
}
