//! Abstraction refinement: a model is held against what its [stand-ins](crate::encode) mean, and each value that it
//! has wrong becomes a lemma.

use alchemist_term::{Op, Pool, Program, SetOp, Sort, Term, Value};
use rustc_hash::FxHashSet;
use z3_sys::Z3_ast;

use crate::cardinality::MOST_ELEMENTS;
use crate::set::is_source;
use crate::{Model, Outcome, Smt, Solver};

/// A model that lemmas can mend is nearly always found in a few rounds, and a proof seldom comes of more.
const MOST_ROUNDS: usize = 24;

/// What the models of one check have taught.
#[derive(Default)]
struct Refinement {
    /// True formulas that rule out the last.
    lemmas: Vec<Z3_ast>,
    /// Assumptions that keep the next close to it. Left free, Z3 would move to where the lemmas say nothing.
    hints: Vec<Z3_ast>,
    /// Each `set.card`, with a value that a lemma lets it have only if that is true.
    counted: FxHashSet<(Term, usize)>,
}

impl Solver {
    /// Whether `formulas`, which have been asserted or are the `assumptions`, have a true model.
    pub(crate) fn refine(
        &mut self,
        pool: &Pool,
        formulas: &[Term],
        assumptions: &[Z3_ast],
    ) -> Option<Outcome> {
        let smt = self.smt.clone();
        let terms = pool.subterms(formulas);
        let (lemmas, loose) = smt.with_writer(pool, |writer| {
            let mut lemmas = writer.counting_lemmas(&terms)?;
            let encodings = &writer.known.encodings;
            lemmas.extend(terms.iter().filter_map(|term| encodings.lemmas.get(term)).flatten());
            let loose: Vec<Term> =
                terms.iter().copied().filter(|term| encodings.loose.contains(term)).collect();
            Some((lemmas, loose))
        })?;
        let end = smt.work().saturating_add(self.limit);
        let mut refinement = Refinement { lemmas, ..Refinement::default() };
        for _ in 0..MOST_ROUNDS {
            self.assert_lemmas(&std::mem::take(&mut refinement.lemmas))?;
            let hints = std::mem::take(&mut refinement.hints);
            match self.decide(&[assumptions, &hints].concat()) {
                Outcome::Sat(_) if smt.has_bound_stand_in(pool, &terms) => return None,
                Outcome::Sat(model) if refinement.accepts(pool, &model, &loose)? => {
                    return Some(Outcome::Sat(model));
                }
                Outcome::Sat(_) => {}
                outcome if hints.is_empty() => return Some(outcome),
                _ => {}
            }
            if smt.work() >= end {
                break;
            }
        }
        None
    }
}

impl Smt {
    /// Whether one of `terms` needs a check or a lemma, and reads a variable that they bind. No one value settles it.
    fn has_bound_stand_in(&self, pool: &Pool, terms: &[Term]) -> bool {
        let binders = terms.iter().filter(|&&term| pool.op(term).is_binder());
        let bound: FxHashSet<Term> =
            binders.flat_map(|&term| pool.args(term).iter().rev().skip(1)).copied().collect();
        let encodings = &self.0.dictionary.borrow().encodings;
        let is_inexact = |term: &Term| encodings.loose.contains(term) || encodings.lemmas.contains_key(term);
        !bound.is_empty() && pool.containing(terms, |term| bound.contains(&term)).iter().any(is_inexact)
    }
}

impl Refinement {
    /// Whether `model` is true to the `loose` terms, if that can be told. If it is not, this learns why.
    fn accepts(&mut self, pool: &Pool, model: &Model, loose: &[Term]) -> Option<bool> {
        let is_loose: FxHashSet<Term> = loose.iter().copied().collect();
        // The terms that the model has wrong, and those above them, which must wait for the next.
        let mut spoilt = FxHashSet::default();
        for term in pool.subterms(loose) {
            let is_true = match pool.op(term) {
                _ if pool.args(term).iter().any(|arg| spoilt.contains(arg)) => false,
                _ if !is_loose.contains(&term) => true,
                _ if is_source(pool, term) => model.is_finite(pool, term).then_some(true)?,
                Op::Set(SetOp::Card) => self.check_count(pool, model, term)?,
                _ => self.check_value(pool, model, term)?,
            };
            if !is_true {
                spoilt.insert(term);
            }
        }
        Some(spoilt.is_empty())
    }

    /// Whether `term` has the value that its operator gives on those of its arguments.
    fn check_value(&mut self, pool: &Pool, model: &Model, term: Term) -> Option<bool> {
        // A model has no value for a language, but for the strings that it is made of.
        let is_language = |part| pool.sort(part) == Sort::RegLan;
        let mut inputs = pool.walk(pool.args(term), is_language);
        inputs.retain(|&input| !is_language(input));
        let values = model.values(pool, &inputs);
        let truth = Program::new(pool, &inputs, &[term]).run(values.iter().cloned()).clone();
        let is_true = truth.same(&model.value(pool, term))?;
        let learnt = model.smt.with_writer(pool, |writer| {
            let c = writer.c;
            let mut equation = |term: Term, value: &Value| {
                let constant = writer.constant(value, pool.sort(term))?;
                z3!(Z3_mk_eq(c, writer.written(term), constant))
            };
            let conclusion = equation(term, &truth)?;
            let premises = inputs.iter().zip(&values).map(|(&input, value)| equation(input, value));
            let premises: Vec<Z3_ast> = premises.collect::<Option<_>>()?;
            let premise = writer.all_of(&premises)?;
            self.lemmas.push(z3!(Z3_mk_implies(c, premise, conclusion))?);
            self.hints.push(premise);
            Some(())
        });
        (is_true || learnt.is_some()).then_some(is_true)
    }

    /// Whether `term` counts its set aright. If not, it is the set that should change, as the formula wants that count.
    fn check_count(&mut self, pool: &Pool, model: &Model, term: Term) -> Option<bool> {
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
