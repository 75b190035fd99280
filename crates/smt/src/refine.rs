//! Abstraction refinement: a model is held against what its [stand-ins](crate::encode) mean, and each value that it
//! has wrong becomes a lemma.

use alchemist_term::{Op, Pool, Program, SetOp, Sort, Term, Value, apply};
use rustc_hash::FxHashSet;
use z3_sys::Z3_ast;

use crate::cardinality::MOST_ELEMENTS;
use crate::set::is_source;
use crate::{Model, Outcome, Solver};

/// A model that lemmas can mend is nearly always found in a few rounds, and a proof seldom comes of more.
const MOST_ROUNDS: usize = 24;

impl Solver {
    /// Whether `formulas`, which have been asserted or are the `assumptions`, have a true model.
    pub(crate) fn refine(
        &mut self,
        pool: &Pool,
        formulas: &[Term],
        assumptions: &[Z3_ast],
    ) -> Option<Outcome> {
        let mut refinement = Refinement::new(self, pool, formulas)?;
        let end = self.smt.work().saturating_add(self.limit);
        for _ in 0..MOST_ROUNDS {
            self.assert_lemmas(&std::mem::take(&mut refinement.lemmas))?;
            let hints = std::mem::take(&mut refinement.hints);
            match self.decide(&[assumptions, &hints].concat()) {
                Outcome::Sat(model) if refinement.accepts(&model)? => return Some(Outcome::Sat(model)),
                Outcome::Sat(_) => {}
                outcome if hints.is_empty() => return Some(outcome),
                _ => refinement.hints = std::mem::take(&mut refinement.guesses),
            }
            if self.smt.work() >= end {
                break;
            }
        }
        None
    }
}

/// One check, and what its models have taught.
struct Refinement<'a> {
    pool: &'a Pool,
    /// The terms that a model may give a value which they cannot have.
    loose: Vec<Term>,
    /// Whether one of those reads a bound variable, so that no one value settles it.
    is_quantified: bool,
    /// The variables and the calls, and the formulas as a function of those.
    inputs: Vec<Term>,
    formulas: Program,
    /// True formulas that Z3 has yet to be told.
    lemmas: Vec<Z3_ast>,
    /// Assumptions that keep the next model close to the last. Z3 would move to where the lemmas say nothing.
    hints: Vec<Z3_ast>,
    /// Those to try if that fails: arguments that are likely to give the results of the last model.
    guesses: Vec<Z3_ast>,
    /// Each `set.card`, with a value that a lemma lets it have only if that is true.
    counted: FxHashSet<(Term, usize)>,
}

impl<'a> Refinement<'a> {
    fn new(solver: &Solver, pool: &'a Pool, formulas: &[Term]) -> Option<Refinement<'a>> {
        let terms = pool.subterms(formulas);
        let binders = terms.iter().filter(|&&term| pool.op(term).is_binder());
        let bound: FxHashSet<Term> =
            binders.flat_map(|&term| pool.args(term).iter().rev().skip(1)).copied().collect();
        let open = pool.containing(formulas, |term| bound.contains(&term));
        let is_input = |term: &Term| {
            matches!(pool.op(*term), Op::Var(_) | Op::Call(_) | Op::Recur(_)) && !open.contains(term)
        };
        let inputs: Vec<Term> = terms.iter().copied().filter(is_input).collect();
        solver.smt.with_writer(pool, |writer| {
            let mut lemmas = writer.counting_lemmas(&terms)?;
            let encodings = &writer.known.encodings;
            lemmas.extend(terms.iter().filter_map(|term| encodings.lemmas.get(term)).flatten());
            let is_inexact = |term| encodings.loose.contains(term) || encodings.lemmas.contains_key(term);
            Some(Refinement {
                pool,
                loose: terms.iter().copied().filter(|term| encodings.loose.contains(term)).collect(),
                is_quantified: open.iter().any(is_inexact),
                formulas: Program::new(pool, &inputs, formulas),
                inputs,
                lemmas,
                hints: Vec::new(),
                guesses: Vec::new(),
                counted: FxHashSet::default(),
            })
        })
    }

    /// Whether `model` is a true one, if that can be told. If it is not, this learns why.
    fn accepts(&mut self, model: &Model) -> Option<bool> {
        let pool = self.pool;
        let values = model.values(pool, &self.inputs);
        let has_only_variables = self.inputs.iter().all(|&input| pool.is_variable(input));
        let is_named = values.iter().all(Value::is_specified);
        self.formulas.run(values);
        if has_only_variables && is_named && self.formulas.outputs().all(|truth| *truth == true.into()) {
            return Some(true);
        } else if self.is_quantified {
            return None;
        } else if !self.check_loose_terms(model)? {
            return Some(false);
        }
        // Z3 4.8.12 can give a false model where sets have few possible members.
        self.formulas.outputs().all(|truth| *truth != false.into()).then_some(true)
    }

    /// Whether each loose term has its true value.
    fn check_loose_terms(&mut self, model: &Model) -> Option<bool> {
        let pool = self.pool;
        let is_loose: FxHashSet<Term> = self.loose.iter().copied().collect();
        self.guesses.clear();
        // The terms that the model has wrong, and those above them, which must wait for the next.
        let mut spoilt = FxHashSet::default();
        for term in pool.subterms(&self.loose) {
            let is_true = match pool.op(term) {
                _ if pool.args(term).iter().any(|arg| spoilt.contains(arg)) => false,
                _ if !is_loose.contains(&term) => true,
                _ if is_source(pool, term) => model.is_finite(pool, term).then_some(true)?,
                Op::Set(SetOp::Card) => self.check_count(model, term)?,
                _ => self.check_value(model, term)?,
            };
            if !is_true {
                spoilt.insert(term);
            }
        }
        Some(spoilt.is_empty())
    }

    /// Whether `term` has the value that its operator gives on those of its arguments.
    fn check_value(&mut self, model: &Model, term: Term) -> Option<bool> {
        let pool = self.pool;
        // A model has no value for a language, but for the strings that it is made of.
        let is_language = |part| pool.sort(part) == Sort::RegLan;
        let mut operands = pool.walk(pool.args(term), is_language);
        operands.retain(|&operand| !is_language(operand));
        let values = model.values(pool, &operands);
        let truth = Program::new(pool, &operands, &[term]).run(values.iter().cloned()).clone();
        let claimed = model.value(pool, term);
        let is_true = truth.same(&claimed)?;
        let hint = self.learn(model, &operands, &values, term, &truth);
        self.hints.extend(hint);
        // A reversal is its own inverse, and a change of case leaves its own results as they are.
        if let (false, Op::Str(_) | Op::Seq(_), [_]) = (is_true, pool.op(term), pool.args(term)) {
            let source = [apply(pool.op(term), [claimed].iter())];
            let guess = self.learn(model, &operands, &source, term, &apply(pool.op(term), source.iter()));
            self.guesses.extend(guess);
        }
        (is_true || hint.is_some()).then_some(is_true)
    }

    /// Notes that `term` is `result` where its `operands` have these `values`, and gives that premise.
    fn learn(
        &mut self,
        model: &Model,
        operands: &[Term],
        values: &[Value],
        term: Term,
        result: &Value,
    ) -> Option<Z3_ast> {
        model.smt.with_writer(self.pool, |writer| {
            let c = writer.c;
            let mut equation = |term: Term, value: &Value| {
                let constant = writer.constant(value, self.pool.sort(term))?;
                z3!(Z3_mk_eq(c, writer.written(term), constant))
            };
            let conclusion = equation(term, result)?;
            let premises = operands.iter().zip(values).map(|(&operand, value)| equation(operand, value));
            let premises: Vec<Z3_ast> = premises.collect::<Option<_>>()?;
            let premise = writer.all_of(&premises)?;
            self.lemmas.push(z3!(Z3_mk_implies(c, premise, conclusion))?);
            Some(premise)
        })
    }

    /// Whether `term` counts its set aright. If not, it is the set that should change, as the formula wants that count.
    fn check_count(&mut self, model: &Model, term: Term) -> Option<bool> {
        let pool = self.pool;
        let size = usize::try_from(model.value(pool, term).as_number()?.to_i64()?).ok()?;
        let is_forced = self.counted.contains(&(term, size));
        let is_true =
            model.value(pool, pool.args(term)[0]).as_set().map_or(is_forced, |set| set.len() == size);
        // Z3 4.8.12 can break a lemma in its model of an array with few indices.
        if is_forced && !is_true {
            return None;
        }
        model.smt.with_writer(pool, |writer| {
            if size > MOST_ELEMENTS {
                self.hints.push(writer.fill(&format!("(<= a0 {MOST_ELEMENTS})"), &[writer.written(term)])?);
                return Some(is_true);
            }
            let (claim, lemma) = writer.members(term, size)?;
            self.hints.push(claim);
            if self.counted.insert((term, size)) {
                self.lemmas.push(lemma);
            }
            Some(is_true)
        })
    }
}
