//! Replays a derivation of an unsafe state. It needs no Horn structure: a conjunct that would be
//! false if one call were false, given the calls that are known to be true, forces that call.

use alchemist_problem::Spec;
use alchemist_term::{Fun, Linear, Number, Op, Pool, Program, Sort, Term, Value};
use indexmap::IndexSet;
use itertools::Itertools;

use crate::Verifier;
use crate::counterexample::at;

/// A conjunct that, with some values, forces a call or is false.
#[derive(Debug, Clone)]
pub struct Inference {
    /// Its position in the specification.
    pub conjunct: usize,
    /// The values of universal variables.
    pub bindings: Vec<(Term, Value)>,
    /// The call that is forced, unless the conjunct is false outright.
    pub head: Option<Term>,
    /// In a loop, the call that the head is inferred from.
    pub from: Option<Term>,
    /// In a loop, what is added to the bindings in each round.
    pub deltas: Vec<(Term, Number)>,
}

/// Some inferences, made in turn.
#[derive(Debug, Clone)]
pub struct Stretch {
    /// In a loop, each starts from the head of the last.
    pub inferences: Vec<Inference>,
    /// With more than one, it is a loop.
    pub rounds: Number,
}

/// A predicate that holds at these arguments.
type Fact = (Fun, Vec<Value>);

impl Inference {
    /// The bindings in a later `round`.
    pub fn bindings_in(&self, round: &Number) -> Vec<(Term, Value)> {
        let mut bindings = self.bindings.clone();
        for (variable, value) in &mut bindings {
            for (_, delta) in self.deltas.iter().filter(|(moved, _)| moved == variable) {
                *value = value.as_number().map_or(Value::Unspecified, |start| (start + delta * round).into());
            }
        }
        bindings
    }

    /// Whether it names a conjunct and predicates, and gives variables only values of their sorts, in any round.
    fn is_well_formed(&self, pool: &Pool, spec: &Spec) -> bool {
        let is_predicate = |&call: &Term| spec.callee(pool, call).is_some() && pool.sort(call) == Sort::Bool;
        let fits = |variable: &Term, value: &Value| {
            spec.variables.contains(variable) && pool.is_of_sort(value, pool.sort(*variable))
        };
        self.conjunct < spec.conjuncts.len()
            && self.head.iter().chain(&self.from).all(is_predicate)
            && self.bindings.iter().all(|(variable, value)| fits(variable, value))
            && self.deltas.iter().all(|(variable, delta)| fits(variable, &delta.clone().into()))
            && self.bindings.iter().map(|binding| binding.0).all_unique()
            && self.deltas.iter().map(|delta| delta.0).all_unique()
    }

    fn fact(&self, pool: &Pool, call: Term, round: &Number) -> Option<Fact> {
        let Op::Call(function) = pool.op(call) else { return None };
        let (variables, values): (Vec<Term>, Vec<Value>) = self.bindings_in(round).into_iter().unzip();
        let mut program = Program::new(pool, &variables, pool.args(call));
        program.run(values);
        program.outputs().all(Value::is_specified).then(|| (function, program.outputs().cloned().collect()))
    }

    /// Whether the conjunct is false where the `facts` hold and the `denied` one does not.
    fn fails(&self, pool: &Pool, spec: &Spec, facts: &IndexSet<Fact>, denied: Option<&Fact>) -> bool {
        let assume = |function, args: &[Value]| match (function, args.to_vec()) {
            call if facts.contains(&call) => true.into(),
            call if Some(&call) == denied => false.into(),
            _ => Value::Unspecified,
        };
        let (variables, values): (Vec<Term>, Vec<Value>) = self.bindings.iter().cloned().unzip();
        *Program::new(pool, &variables, &[spec.conjuncts[self.conjunct]]).run_with(values, assume)
            == false.into()
    }

    /// `term` in the round whose number is `round`.
    fn at(&self, pool: &mut Pool, term: Term, round: &Linear<Term>) -> Term {
        let term = pool.shifted(term, self.deltas.iter().map(|(variable, delta)| (*variable, round * delta)));
        let constant = |(variable, value): &(Term, Value)| {
            (*variable, pool.constant(value.clone(), pool.sort(*variable)))
        };
        let start = self.bindings.iter().map(constant).collect_vec();
        pool.substitute(term, start)
    }
}

impl Verifier {
    /// Whether `stretches` end in a conjunct that is false whatever the unknowns are.
    pub(crate) fn replays(&mut self, pool: &mut Pool, stretches: &[Stretch], limit: u64) -> Option<bool> {
        if !stretches.iter().flat_map(|it| &it.inferences).all(|it| it.is_well_formed(pool, &self.spec)) {
            return Some(false);
        }
        let mut facts = IndexSet::<Fact>::new();
        // The position of each fact that ends a loop, and its rounds.
        let mut loops = Vec::new();
        for stretch @ Stretch { inferences, rounds } in stretches {
            if !rounds.is_one() {
                let first = inferences.first()?;
                let last = inferences.last()?;
                let starts = facts.contains(&first.fact(pool, first.from?, &Number::ZERO)?);
                if !(starts && self.repeats(pool, stretch, limit)?) {
                    return Some(false);
                }
                loops.push((
                    facts.insert_full(last.fact(pool, last.head?, &(rounds - Number::ONE))?).0,
                    rounds,
                ));
                continue;
            }
            for inference in inferences {
                let forced = match inference.head {
                    Some(head) => Some(inference.fact(pool, head, &Number::ZERO)?),
                    None => None,
                };
                if !inference.fails(pool, &self.spec, &facts, forced.as_ref()) {
                    return Some(false);
                }
                let Some(forced) = forced else {
                    let broken = self.quote(pool, inference.conjunct);
                    log::info!("{}and then this fails, on {broken}", self.describe(pool, &facts, &loops));
                    return Some(true);
                };
                facts.insert(forced);
            }
        }
        Some(false)
    }

    /// Whether, in each round of a loop, each conjunct forces its head, and the next inference starts there.
    fn repeats(
        &mut self,
        pool: &mut Pool,
        Stretch { inferences, rounds }: &Stretch,
        limit: u64,
    ) -> Option<bool> {
        if !(rounds.is_integer() && rounds.is_positive()) {
            return Some(false);
        }
        let round = pool.variable("round", Sort::Int);
        let now = Linear::variable(round);
        let mut faults = Vec::new();
        for (position, inference) in inferences.iter().enumerate() {
            let (next, then) = match inferences.get(position + 1) {
                Some(next) => (next, now.clone()),
                None => (&inferences[0], now.shifted(&Number::ONE)),
            };
            if pool.op(inference.head?) != pool.op(next.from?) {
                return Some(false);
            }
            let assumed = [(inference.head?, pool.bool(false)), (inference.from?, pool.bool(true))];
            let conjunct = pool.substitute(self.spec.conjuncts[inference.conjunct], assumed);
            let end = inference.at(pool, inference.head?, &now);
            let start = next.at(pool, next.from?, &then);
            let is_linked = pool.same_arguments(end, start);
            faults.extend([inference.at(pool, conjunct, &now), pool.not(is_linked)]);
        }
        let range = [pool.int(-1), round, pool.number(rounds.clone(), Sort::Int)];
        let parts = [pool.app(Op::Lt, &range), pool.or(faults)];
        let fault = pool.and(parts);
        Some(self.is_unsatisfiable(pool, fault, limit))
    }

    /// A line for each of `facts`, and one for each loop on the way.
    fn describe(&self, pool: &mut Pool, facts: &IndexSet<Fact>, loops: &[(usize, &Number)]) -> String {
        let mut text = "every solution must hold at these states:\n  ".to_owned();
        for (position, (function, values)) in facts.iter().enumerate() {
            for (_, rounds) in loops.iter().filter(|(end, _)| *end == position) {
                text += &format!("... {rounds} rounds of one loop ...\n  ");
            }
            let arity = pool.function(self.spec.background.declared(*function)).params.len();
            let function = pool.function(*function).clone();
            let mut state = Vec::new();
            let mut background = Vec::new();
            for (place, (&param, value)) in function.params.iter().zip(values).enumerate() {
                if place < arity {
                    state.extend(self.equation(pool, param, value));
                } else if self.is_declared(param) {
                    background.extend(self.equation(pool, param, value));
                }
            }
            text += &format!("{}{}", function.name, at(&state));
            if !background.is_empty() {
                text += &format!(", where {}", background.join(", "));
            }
            text += "\n  ";
        }
        text
    }
}
