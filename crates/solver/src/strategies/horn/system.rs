//! Horn clauses as the searches keep them, and a solver for each.

pub(super) use alchemist_problem::Call;
use alchemist_problem::Implication;
use alchemist_smt::{Engine, Model, Outcome, Solver};
use alchemist_term::{Args, Fun, Number, Op, Pool, Sort, Term, Value};
use alchemist_verify::{Inference, Stretch};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::context::{Context, End, Work};

/// Enough for any question that is worth asking about one clause.
const QUESTION_WORK: Work = Work::millis(500);

/// An [`Implication`] with its variables.
#[derive(Clone)]
pub(super) struct Clause {
    pub conjunct: usize,
    pub body: Vec<Call>,
    pub constraint: Term,
    pub head: Option<Call>,
    pub variables: Vec<Term>,
    /// If the clause stands for many steps of a loop.
    pub stride: Option<Stride>,
}

/// `count` steps, in each of which every variable of the loop's clause grows by a constant.
#[derive(Clone)]
pub(super) struct Stride {
    pub count: Term,
    pub deltas: Vec<(Term, Number)>,
    /// The head of one step.
    pub step: Term,
    /// That the loop cannot go on in the same way after the last step.
    pub is_last: Term,
}

#[derive(Clone)]
pub(super) struct System {
    pub predicates: Vec<Fun>,
    pub clauses: Vec<Clause>,
}

impl System {
    /// The specification's Horn clauses, if that is what it is.
    pub fn new(cx: &mut Context) -> Result<System, End> {
        let Some(given) = cx.spec.shape.clauses.clone() else {
            return Err(End::unsuited("constraints that are not Horn clauses"));
        };
        let universal = cx.spec.variables.iter().copied().collect();
        let mut clauses = Vec::new();
        for mut clause in given {
            clause.head = clause.head.map(|head| with_words_defined(&mut cx.pool, head, clause.constraint));
            clauses.push(Clause::new(&cx.pool, clause, &universal));
        }
        Ok(System { predicates: cx.spec.functions().collect(), clauses })
    }

    pub fn params(&self, pool: &Pool, predicate: usize) -> Vec<Term> {
        pool.function(self.predicates[predicate]).params.clone()
    }
}

/// `call`, with each bit-vector that `constraint` computes written out. Z3 then proves linear facts
/// about it by rewriting, where it would otherwise work bit by bit.
fn with_words_defined(pool: &mut Pool, call: Call, constraint: Term) -> Call {
    let mut words = pool.subterms(&[call.term]);
    words.retain(|&term| pool.is_variable(term) && matches!(pool.sort(term), Sort::BitVec(_)));
    let mut definitions = Vec::new();
    for equation in pool.flatten(Op::And, &[constraint]) {
        let (_, sides) = pool.parts(equation);
        let definition = pool.isolate(equation, |term| words.contains(&term) && sides.contains(&term));
        definitions.extend(definition.filter(|&(_, meaning)| matches!(pool.op(meaning), Op::Bv(_))));
    }
    Call { term: pool.substitute(call.term, definitions), ..call }
}

impl Clause {
    /// The clause over those of the `universal` variables that occur in it.
    pub fn new(
        pool: &Pool,
        Implication { conjunct, body, constraint, head }: Implication,
        universal: &FxHashSet<Term>,
    ) -> Clause {
        let roots = body.iter().chain(&head).map(|call| call.term).chain([constraint]).collect_vec();
        let variables = pool.subterms(&roots).into_iter().filter(|term| universal.contains(term)).collect();
        Clause { conjunct, body, constraint, head, variables, stride: None }
    }

    /// The predicate of its head.
    pub fn target(&self) -> Option<usize> {
        self.head.map(|head| head.predicate)
    }

    /// Whether it is one step from a predicate to itself.
    pub fn is_loop(&self) -> bool {
        self.stride.is_none() && matches!(self.body[..], [from] if self.target() == Some(from.predicate))
    }

    /// What the verifier is told of this clause, where its variables have `values`.
    pub fn stretch(&self, values: &[Value]) -> Option<Stretch> {
        let mut inference = Inference {
            conjunct: self.conjunct,
            bindings: self.variables.iter().copied().zip(values.iter().cloned()).collect(),
            head: self.head.map(|head| head.term),
            from: self.body.first().map(|call| call.term),
            deltas: Vec::new(),
        };
        let mut rounds = Number::ONE;
        if let Some(stride) = &self.stride {
            let count = inference.bindings.iter().position(|binding| binding.0 == stride.count)?;
            rounds = inference.bindings.remove(count).1.as_number()?.clone();
            inference.head = Some(stride.step);
            inference.deltas = stride.deltas.clone();
        }
        Some(Stretch { inferences: vec![inference], rounds })
    }

    /// The same clause over new variables.
    pub fn twin(&self, pool: &mut Pool) -> Clause {
        let variables = self.variables.iter().map(|&variable| pool.twin(variable)).collect_vec();
        let mut twin = Clause { variables: variables.clone(), ..self.clone() };
        let calls = twin.body.iter_mut().chain(&mut twin.head).map(|call| &mut call.term);
        for term in calls.chain([&mut twin.constraint]) {
            *term = pool.substitute(*term, self.variables.iter().copied().zip(variables.iter().copied()));
        }
        twin
    }

    /// That each call of the body satisfies its predicate's formula among `bodies`.
    pub fn premise(&self, pool: &mut Pool, bodies: &[Term]) -> Term {
        let parts: Args = self.body.iter().map(|call| call.apply(pool, bodies[call.predicate])).collect();
        pool.and(parts)
    }

    /// That the clause fails, with `premises` for its body and `conclusions` for its head.
    pub fn violation(&self, pool: &mut Pool, premises: &[Term], conclusions: &[Term]) -> Term {
        let conclusion = self.head.map(|head| head.apply(pool, conclusions[head.predicate]));
        let parts = [Some(self.premise(pool, premises)), conclusion.map(|conclusion| pool.not(conclusion))];
        pool.and(parts.into_iter().flatten())
    }
}

/// A solver for each clause, which holds its constraint.
#[derive(Default)]
pub(super) struct Solvers(Vec<Option<Solver>>);

impl Solvers {
    pub fn of(&mut self, cx: &Context, system: &System, clause: usize) -> &mut Solver {
        self.0.resize_with(system.clauses.len(), || None);
        self.0[clause].get_or_insert_with(|| {
            let constraint = system.clauses[clause].constraint;
            let mut solver = cx.smt().solver(Engine::suited_to(&cx.pool, constraint));
            solver.limit(QUESTION_WORK.z3());
            solver.assert(&cx.pool, constraint);
            solver
        })
    }

    /// Whether the constraint of `clause` can hold together with `formula`.
    pub fn check(&mut self, cx: &Context, system: &System, clause: usize, formula: Term) -> Outcome {
        self.of(cx, system, clause).check_with(&cx.pool, formula)
    }

    /// A model of both, if Z3 finds one.
    pub fn model(&mut self, cx: &Context, system: &System, clause: usize, formula: Term) -> Option<Model> {
        if let Outcome::Sat(model) = self.check(cx, system, clause, formula) { Some(model) } else { None }
    }
}
