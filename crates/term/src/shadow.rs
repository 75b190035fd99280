//! Eliminates a variable from linear bounds where that is exact, as in Pugh's Omega test.

use itertools::Itertools;

use crate::{Comparison, Number, Op, Pool, Relation, Sort, Term};

const MOST_PAIRS: usize = 32;

impl Pool {
    /// Where some value of `variable` satisfies `formula`, if that is a conjunction with a few
    /// linear bounds on it, and no integer can fall between two of them.
    pub fn shadow(&mut self, variable: Term, formula: Term) -> Option<Term> {
        let formula = self.simplify(formula);
        let dependent = self.containing(&[formula], |term| term == variable);
        let (bounds, mut rest): (Vec<Term>, Vec<Term>) =
            self.flatten(Op::And, &[formula]).into_iter().partition(|conjunct| dependent.contains(conjunct));
        let (mut lower, mut upper) = (Vec::new(), Vec::new());
        for bound in bounds {
            let Comparison { form, relation } = self.as_comparison(bound)?;
            form.terms()
                .iter()
                .all(|(term, _)| *term == variable || !dependent.contains(term))
                .then_some(())?;
            (self.sort(variable) == Sort::Real || self.has_integer_variables(&form)).then_some(())?;
            let opposite = (relation == Relation::Eq).then(|| -&form);
            for form in [form].into_iter().chain(opposite) {
                let factor = form.coefficient(variable)?.clone();
                if factor.is_positive() { &mut upper } else { &mut lower }.push((
                    factor.abs(),
                    form,
                    relation,
                ));
            }
        }
        (lower.len() * upper.len() <= MOST_PAIRS).then_some(())?;
        for ((a, low, first), (b, high, second)) in lower.iter().cartesian_product(&upper) {
            let form = (low * b).plus_multiple(a, high);
            // The bounds are sure to hold an integer where they are this far apart.
            let margin = (a - Number::ONE) * (b - Number::ONE);
            let is_wide = form.as_constant().is_some_and(|gap| !(gap + &margin).is_positive());
            (self.sort(variable) == Sort::Real || margin.is_zero() || is_wide).then_some(())?;
            let relation = if [first, second].contains(&&Relation::Lt) { Relation::Lt } else { Relation::Le };
            rest.push(self.atom(&Comparison { form, relation }));
        }
        Some(self.and(rest))
    }
}
