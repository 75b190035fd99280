//! A relation as a circuit over linear comparisons, and the coordinates that they are in.
//!
//! The learner knows only affine functions of a point's coordinates. So the coordinates are the
//! parameters, with 0 and 1 for truth values, followed by *features*: the specification's terms
//! that are not linear in them, such as `(mod x 2)`.

use alchemist_learner::{Guard, Hypothesis, Plane};
use alchemist_term::{Args, Comparison, Linear, Number, Op, Pool, Program, Relation, Sort, Term};

#[derive(Debug, Clone)]
pub(super) enum Subformula {
    Constant(bool),
    /// A comparison that does not read the output.
    Test(Guard),
    /// `output - roots[i]` stands so to 0.
    Bound(usize, Relation),
    /// An atom that is not linear in the output, by its position among `opaque`'s outputs.
    Opaque(usize),
    Not(usize),
    And(Vec<usize>),
    Or(Vec<usize>),
}

pub(crate) struct Compiled {
    /// The parameters, then the features.
    pub coordinates: Vec<Term>,
    pub arity: usize,
    pub(super) sorts: Vec<Sort>,
    pub(super) output_sort: Sort,
    /// Operands come before the nodes that use them, and the whole formula is last.
    pub(super) nodes: Vec<Subformula>,
    /// The outputs at which some atom changes its truth.
    pub(super) roots: Vec<Plane>,
    pub(super) features: Program,
    /// From the parameters and the output.
    pub(super) opaque: Program,
}

impl Compiled {
    /// `hypothesis` as a body for the function.
    pub fn body(&self, pool: &mut Pool, hypothesis: &Hypothesis) -> Term {
        match hypothesis {
            Hypothesis::Leaf(plane) => self.leaf(pool, plane),
            Hypothesis::Branch { test, then, otherwise } => {
                let literals: Args =
                    test.iter().map(|literal| self.guard(pool, &literal.guard, literal.positive)).collect();
                let parts =
                    [pool.simple_app(Op::And, &literals), self.body(pool, then), self.body(pool, otherwise)];
                pool.simple_app(Op::Ite, &parts)
            }
        }
    }

    /// `plane` as a term of the output's sort.
    pub fn leaf(&self, pool: &mut Pool, plane: &Plane) -> Term {
        if self.output_sort == Sort::Bool {
            let at_least_one = Guard { form: (-plane).shifted(&Number::ONE), relation: Relation::Le };
            return self.guard(pool, &at_least_one, true);
        }
        let form = self.form(pool, plane);
        pool.sum(&form, self.output_sort)
    }

    fn guard(&self, pool: &mut Pool, guard: &Guard, positive: bool) -> Term {
        let formula = match guard.form.terms() {
            [(flag, factor)] if self.sorts[*flag] == Sort::Bool => {
                let holds = |value: Number| guard.relation.admits((value + &guard.form.constant).sign());
                let parts = [
                    self.coordinates[*flag],
                    pool.bool(holds(factor.clone())),
                    pool.bool(holds(Number::ZERO)),
                ];
                pool.simple_app(Op::Ite, &parts)
            }
            _ => {
                let comparison = Comparison { form: self.form(pool, &guard.form), relation: guard.relation };
                pool.atom(&comparison)
            }
        };
        if positive { formula } else { pool.negate(formula) }
    }

    fn form(&self, pool: &mut Pool, plane: &Plane) -> Linear<Term> {
        // A logic without integers has real parameters or a real output.
        let has = |sort| self.output_sort == sort || self.sorts.contains(&sort);
        let sort = if has(Sort::Real) && !has(Sort::Int) { Sort::Real } else { Sort::Int };
        plane.rename(|coordinate| match self.coordinates[coordinate] {
            flag if self.sorts[coordinate] == Sort::Bool => pool.indicator(flag, sort),
            term => term,
        })
    }
}
