//! Horn clauses as the searches keep them, and a solver for each.

pub(super) use alchemist_problem::Call;
use alchemist_smt::{Engine, Solver};
use alchemist_term::{Args, Fun, Number, Op, Pool, Term, Value};
use alchemist_verify::{Inference, Stretch};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::context::{Context, End};

/// The body's calls and the constraint imply the head. A clause with no head is a *query*.
#[derive(Clone)]
pub(super) struct Clause {
    /// The conjunct of the specification that it follows from.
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
pub(crate) struct System {
    pub(super) predicates: Vec<Fun>,
    pub(super) clauses: Vec<Clause>,
}

impl System {
    /// The specification's Horn clauses, if that is what it is.
    pub fn new(cx: &mut Context) -> Result<System, End> {
        let unsuited = || End::unsuited("constraints that are not Horn clauses");
        let universal: FxHashSet<Term> = cx.spec.variables.iter().copied().collect();
        let mut clauses = Vec::new();
        for given in cx.spec.shape.clauses.as_ref().ok_or_else(unsuited)? {
            let head = given.head.map(|head| with_words_defined(&mut cx.pool, head, given.constraint));
            clauses.push(Clause::new(
                &cx.pool,
                given.conjunct,
                given.body.clone(),
                given.constraint,
                head,
                &universal,
            ));
        }
        Ok(System { predicates: cx.spec.functions().collect(), clauses })
    }

    pub(super) fn params(&self, pool: &Pool, predicate: usize) -> Vec<Term> {
        pool.function(self.predicates[predicate]).params.clone()
    }
}

/// `call`, with each bit-vector that `constraint` computes written out. Z3 then proves linear facts
/// about it by rewriting, where it would otherwise work bit by bit.
fn with_words_defined(pool: &mut Pool, call: Call, constraint: Term) -> Call {
    let args = pool.parts(call.term).1;
    let is_word =
        |&arg: &Term| pool.is_variable(arg) && matches!(pool.sort(arg), alchemist_term::Sort::BitVec(_));
    let words = pool.subterms(&args).into_iter().filter(is_word).collect_vec();
    let mut definitions = Vec::new();
    for equation in pool.flatten(Op::And, &[constraint]) {
        let sides = pool.parts(equation).1;
        let definition = pool.isolate(equation, |term| words.contains(&term) && sides.contains(&term));
        definitions.extend(definition.filter(|&(_, meaning)| matches!(pool.op(meaning), Op::Bv(_))));
    }
    Call { term: pool.substitute(call.term, definitions), ..call }
}

impl Clause {
    /// The clause over those of the `universal` variables that occur in it.
    pub fn new(
        pool: &Pool,
        conjunct: usize,
        body: Vec<Call>,
        constraint: Term,
        head: Option<Call>,
        universal: &FxHashSet<Term>,
    ) -> Clause {
        let roots = body.iter().chain(&head).map(|call| call.term).chain([constraint]).collect_vec();
        let variables = pool.subterms(&roots).into_iter().filter(|term| universal.contains(term)).collect();
        Clause { conjunct, body, constraint, head, variables, stride: None }
    }

    /// Whether it is one step from a predicate to itself.
    pub fn is_loop(&self) -> bool {
        matches!((&self.body[..], &self.head, &self.stride), ([from], Some(to), None) if from.predicate == to.predicate)
    }

    /// What the verifier is told of this clause, where its variables have `values`.
    pub fn stretch(&self, values: &[Value]) -> Option<Stretch> {
        let mut inference = Inference {
            conjunct: self.conjunct,
            bindings: self.variables.iter().copied().zip(values.iter().cloned()).collect(),
            head: self.head.as_ref().map(|head| head.term),
            from: self.body.first().map(|call| call.term),
            deltas: Vec::new(),
        };
        let mut rounds = Number::ONE;
        if let Some(stride) = &self.stride {
            let count = inference.bindings.iter().position(|binding| binding.0 == stride.count)?;
            rounds = inference.bindings.remove(count).1.as_number()?.clone();
            (inference.head, inference.deltas) = (Some(stride.step), stride.deltas.clone());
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
        let conclusion = self.head.as_ref().map(|head| head.apply(pool, conclusions[head.predicate]));
        let parts = [Some(self.premise(pool, premises)), conclusion.map(|conclusion| pool.not(conclusion))];
        pool.and(parts.into_iter().flatten())
    }
}

/// A solver for each clause, which holds its constraint.
#[derive(Default)]
pub(super) struct Solvers(Vec<Option<Solver>>);

impl Solvers {
    /// Enough for any question that is worth asking about one clause.
    const LIMIT: u64 = 5_000_000;

    pub fn of(&mut self, cx: &Context, system: &System, clause: usize) -> &mut Solver {
        self.0.resize_with(system.clauses.len(), || None);
        self.0[clause].get_or_insert_with(|| {
            let mut solver = cx.smt().solver(Engine::suited_to(&cx.pool, system.clauses[clause].constraint));
            solver.limit(Solvers::LIMIT);
            solver.assert(&cx.pool, system.clauses[clause].constraint);
            solver
        })
    }
}
