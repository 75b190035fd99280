//! Quantifier elimination by model-based projection, which unlike Z3's tactics takes a work limit.

use alchemist_term::{Junction, Op, Pool, Sort, Term};

use crate::{Engine, Model, Outcome, Smt, version};

impl Smt {
    /// A formula without quantifiers that means the same as `formula`, if one is found within
    /// about `work`, in the units of [`Solver::limit`](crate::Solver::limit).
    pub fn eliminate(&self, pool: &mut Pool, formula: Term, work: u64) -> Option<Term> {
        let (end, mut failed) = (self.work().saturating_add(work), false);
        let result = pool.rewrite(formula, |pool, term, args| match (pool.op(term), args.split_last()) {
            (op, Some((&body, bound))) if op.is_quantifier() && !failed => {
                let exists = op == Op::Exists;
                let projected = self.project_parts(pool, bound, body, exists, end);
                failed = projected.is_none();
                projected.map_or(term, |projected| if exists { projected } else { pool.not(projected) })
            }
            _ => pool.with_args(term, args),
        });
        (!failed).then_some(result)
    }

    /// Where some values of `bound` give `body` the value `truth`. Projection lists the cases of its
    /// formula one by one, so the parts that can be treated apart are kept out of it.
    fn project_parts(
        &self,
        pool: &mut Pool,
        bound: &[Term],
        body: Term,
        truth: bool,
        end: u64,
    ) -> Option<Term> {
        let dependent = pool.containing(&[body], |term| bound.contains(&term));
        if !dependent.contains(&body) {
            return Some(pool.signed(body, truth));
        }
        let Some(Junction { is_conjunction, parts }) = pool.split(body, truth) else {
            let formula = pool.signed(body, truth);
            return self.project(pool, bound, formula, end);
        };
        if !is_conjunction || parts.len() == 1 {
            let cases =
                parts.into_iter().map(|(part, truth)| self.project_parts(pool, bound, part, truth, end));
            return cases.collect::<Option<Vec<_>>>().map(|cases| pool.or(cases));
        }
        let (mut inside, mut outside) = (Vec::new(), Vec::new());
        for (part, truth) in parts {
            let side = if dependent.contains(&part) { &mut inside } else { &mut outside };
            side.push(pool.signed(part, truth));
        }
        let inside = pool.and(inside);
        outside.push(self.project(pool, bound, inside, end)?);
        Some(pool.and(outside))
    }

    fn project(&self, pool: &mut Pool, bound: &[Term], formula: Term, end: u64) -> Option<Term> {
        // Projection would go through the remainders of a large coefficient one by one.
        if let Some(shadow) =
            bound.iter().try_fold(formula, |formula, &variable| pool.shadow(variable, formula))
        {
            return Some(shadow);
        }
        let mut solver = self.solver(Engine::Incremental);
        solver.limit(end.checked_sub(self.work())?);
        solver.assert(pool, formula);
        let mut cases = Vec::new();
        while self.work() < end {
            match solver.check(pool, &[]) {
                Outcome::Sat(model) => cases.push(model.project(pool, bound, formula)?),
                Outcome::Unsat => return Some(pool.or(cases)),
                Outcome::Unknown => break,
            }
            let elsewhere = pool.not(cases[cases.len() - 1]);
            solver.assert(pool, elsewhere);
        }
        None
    }
}

impl Model {
    /// A formula without `bound` that holds in this model, and only where some values of `bound`
    /// satisfy `formula`, which must hold in this model too.
    pub fn project(&self, pool: &mut Pool, bound: &[Term], formula: Term) -> Option<Term> {
        let (smt, c) = (&self.smt, self.smt.raw());
        let mut present = pool.subterms(&[formula]);
        // With an array of arrays Z3 fails an assertion, or gives a wrong formula.
        if present.iter().any(|&term| is_nested_array(pool, pool.sort(term))) {
            return None;
        }
        present.retain(|&term| pool.is_variable(term));
        if present
            .iter()
            .any(|variable| bound.contains(variable) && !is_projectable(pool, pool.sort(*variable)))
        {
            return None;
        }
        // Z3 projects conjunctions of literals well, and other formulas hardly at all.
        let literals = pool.implicant(formula, &present, self.values(pool, &present))?;
        let formula = pool.and(literals);
        let variables = bound.iter().map(|&variable| z3!(Z3_to_app(c, smt.write(pool, variable)?)));
        let variables: Vec<_> = variables.collect::<Option<_>>()?;
        let formula = smt.write(pool, formula)?;
        let _call = smt.enter(0);
        let projected =
            z3!(Z3_qe_model_project(c, self.raw, variables.len() as u32, variables.as_ptr(), formula))?;
        smt.read(pool, projected)
            .filter(|&case| pool.subterms(&[case]).iter().all(|term| !bound.contains(term)))
    }
}

/// Z3 4.8 orders the indices of an array as numbers, and fails an assertion on any others, and with truths for
/// indices 5.5 does not come to an end. What it makes of a set would be about infinite ones too.
fn is_projectable(pool: &Pool, sort: Sort) -> bool {
    match sort {
        Sort::Array(id) | Sort::Function(id) => {
            let index = pool.array_parts(id).0;
            index.is_numeric() || index != Sort::Bool && !version().starts_with("4.8.")
        }
        _ => !matches!(sort, Sort::Set(_)),
    }
}

fn is_nested_array(pool: &Pool, sort: Sort) -> bool {
    let (Sort::Array(array) | Sort::Function(array)) = sort else { return false };
    <[Sort; 2]>::from(pool.array_parts(array))
        .iter()
        .any(|part| matches!(part, Sort::Array(_) | Sort::Function(_)))
}
