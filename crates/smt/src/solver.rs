//! Assertions, checks and models.

use alchemist_term::{Op, Pool, Sort, Term, Value};
use z3_sys::{Z3_L_FALSE, Z3_L_TRUE, Z3_ast, Z3_model, Z3_solver};

use crate::context::text;
use crate::{Smt, float, set};

/// Rewriting is only a shortcut, so it gets few steps.
const MOST_REWRITES: u32 = 20_000;

/// Which of Z3's procedures decides.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Engine {
    /// The core with its older simplex, which is quick to start and about twice as fast on
    /// quantifier-free linear arithmetic.
    Linear,
    /// The core with its default theories: quick to start, and fit for many small checks.
    Incremental,
    /// What Z3 chooses from the formula. It starts slowly, but knows best how to treat hard
    /// bit-vector, non-linear and quantified problems, if asked once and without assumptions.
    Automatic,
}

impl Engine {
    /// The quick engine that suits `formula`: the linear one, unless it rounds or is not arithmetic.
    pub fn suited_to(pool: &Pool, formula: Term) -> Engine {
        let is_plain = |term| {
            matches!(pool.sort(term), Sort::Bool | Sort::Int | Sort::Real)
                && !matches!(
                    pool.op(term),
                    Op::Div | Op::Mod | Op::ToInt | Op::IsInt | Op::Forall | Op::Exists
                )
        };
        let is_linear = pool.subterms(&[formula]).into_iter().all(is_plain) && pool.is_linear(formula);
        if is_linear { Engine::Linear } else { Engine::Incremental }
    }
}

#[derive(Debug, Clone, Copy)]
enum Setting {
    Switch(bool),
    Number(u32),
    Name(&'static str),
}

/// The result of a check.
pub enum Outcome {
    /// The assertions hold in this model.
    Sat(Model),
    /// They have no model.
    Unsat,
    /// Z3 gave up, refused a term, reached its limit or was interrupted. This proves nothing.
    Unknown,
}

/// A stack of assertions.
pub struct Solver {
    pub(crate) smt: Smt,
    raw: Z3_solver,
    depth: usize,
    /// Each assertion, with its depth.
    asserted: Vec<(usize, Term)>,
    /// The depth at which Z3 refused an assertion.
    spoilt_at: Option<usize>,
    pub(crate) limit: u64,
}

impl Smt {
    /// Whether rewriting alone makes `formula` false. That takes a tenth of starting a solver.
    pub fn rewrites_to_false(&self, pool: &Pool, formula: Term) -> bool {
        let c = self.raw();
        let _call = self.enter(0);
        let rewrite = |params| {
            z3!(Z3_params_inc_ref(c, params));
            for name in ["arith_lhs", "sort_sums"] {
                z3!(Z3_params_set_bool(c, params, self.symbol(name)?, true));
            }
            z3!(Z3_params_set_uint(c, params, self.symbol("max_steps")?, MOST_REWRITES));
            let rewritten =
                self.write(pool, formula).and_then(|formula| z3!(Z3_simplify_ex(c, formula, params)));
            z3!(Z3_params_dec_ref(c, params));
            rewritten
        };
        z3!(Z3_mk_params(c))
            .and_then(rewrite)
            .is_some_and(|result| z3!(Z3_get_bool_value(c, result)) == Z3_L_FALSE)
    }

    /// A solver with no assertions and no limit.
    pub fn solver(&self, engine: Engine) -> Solver {
        let c = self.raw();
        let raw =
            if engine == Engine::Automatic { z3!(Z3_mk_solver(c)) } else { z3!(Z3_mk_simple_solver(c)) };
        let solver = self.adopt(raw.expect("Z3 has memory for a solver"));
        // Z3 would catch Ctrl-C for itself. Automatic configuration can pick difference logic for
        // a formula outside it, and then give up.
        let mut settings = vec![
            ("ctrl_c", Setting::Switch(false)),
            ("auto_config", Setting::Switch(engine == Engine::Automatic)),
        ];
        if engine == Engine::Linear {
            // Setting up the theory of strings is a good part of starting a solver.
            settings
                .extend([("arith.solver", Setting::Number(2)), ("string_solver", Setting::Name("empty"))]);
        }
        solver.configure(&settings);
        solver
    }

    /// A solver for one check of a formula on floats. Z3's core is several times slower, as it blasts them piecemeal.
    fn circuit_solver(&self) -> Option<Solver> {
        let c = self.raw();
        let tactic = z3!(Z3_mk_tactic(c, c"qffp".as_ptr()))?;
        z3!(Z3_tactic_inc_ref(c, tactic));
        let solver = z3!(Z3_mk_solver_from_tactic(c, tactic)).map(|raw| self.adopt(raw));
        z3!(Z3_tactic_dec_ref(c, tactic));
        solver.inspect(|solver| _ = solver.configure(&[("ctrl_c", Setting::Switch(false))]))
    }

    fn adopt(&self, raw: Z3_solver) -> Solver {
        z3!(Z3_solver_inc_ref(self.raw(), raw));
        Solver { smt: self.clone(), raw, depth: 0, asserted: Vec::new(), spoilt_at: None, limit: u64::MAX }
    }
}

impl Solver {
    fn configure(&self, settings: &[(&str, Setting)]) -> Option<()> {
        let c = self.smt.raw();
        let params = z3!(Z3_mk_params(c))?;
        z3!(Z3_params_inc_ref(c, params));
        for &(name, setting) in settings {
            let name = self.smt.symbol(name)?;
            match setting {
                Setting::Switch(value) => z3!(Z3_params_set_bool(c, params, name, value)),
                Setting::Number(value) => z3!(Z3_params_set_uint(c, params, name, value)),
                Setting::Name(value) => z3!(Z3_params_set_symbol(c, params, name, self.smt.symbol(value)?)),
            }
        }
        z3!(Z3_solver_set_params(c, self.raw, params));
        debug_assert!(self.smt.succeeded(), "Z3 knows {settings:?}");
        z3!(Z3_params_dec_ref(c, params));
        Some(())
    }

    /// Bounds the work of each later check, in Z3's own repeatable units: some millions a second.
    pub fn limit(&mut self, work: u64) {
        if std::mem::replace(&mut self.limit, work) != work {
            // To Z3, 0 is no limit.
            self.configure(&[("rlimit", Setting::Number(u32::try_from(work.max(1)).unwrap_or(0)))]);
        }
    }

    /// Adds `formula`, whose macros must have been expanded.
    pub fn assert(&mut self, pool: &Pool, formula: Term) {
        let written = self.smt.write(pool, formula);
        let _call = self.smt.enter(self.limit);
        written.inspect(|&formula| z3!(Z3_solver_assert(self.smt.raw(), self.raw, formula)));
        if written.is_none() || !self.smt.succeeded() {
            self.spoilt_at.get_or_insert(self.depth);
        }
        self.asserted.push((self.depth, formula));
    }

    /// Adds formulas that are true anyway.
    pub(crate) fn assert_lemmas(&mut self, lemmas: &[Z3_ast]) -> Option<()> {
        let _call = self.smt.enter(self.limit);
        lemmas.iter().try_for_each(|&lemma| {
            z3!(Z3_solver_assert(self.smt.raw(), self.raw, lemma));
            self.smt.succeeded().then_some(())
        })
    }

    /// Opens a scope for assertions.
    pub fn push(&mut self) {
        let _call = self.smt.enter(self.limit);
        z3!(Z3_solver_push(self.smt.raw(), self.raw));
        if !self.smt.succeeded() {
            self.spoilt_at = Some(0);
        }
        self.depth += 1;
    }

    /// Takes back the assertions of the last scope.
    pub fn pop(&mut self) {
        z3!(Z3_solver_pop(self.smt.raw(), self.raw, 1));
        self.depth -= 1;
        self.asserted.truncate(self.asserted.partition_point(|&(depth, _)| depth <= self.depth));
        self.spoilt_at =
            if self.smt.succeeded() { self.spoilt_at.filter(|&depth| depth <= self.depth) } else { Some(0) };
    }

    /// Whether the assertions and `formula` have a model. The formula is not kept.
    pub fn check_with(&mut self, pool: &Pool, formula: Term) -> Outcome {
        if self.asserted.is_empty()
            && float::is_circuit(pool, formula)
            && let Some(mut solver) = self.smt.circuit_solver()
        {
            solver.limit(self.limit);
            solver.assert(pool, formula);
            return solver.check(pool, &[]);
        }
        self.push();
        self.assert(pool, formula);
        let outcome = self.check(pool, &[]);
        self.pop();
        outcome
    }

    /// Whether the assertions and `assumptions` have a model.
    pub fn check(&mut self, pool: &Pool, assumptions: &[Term]) -> Outcome {
        let written: Option<Vec<Z3_ast>> =
            assumptions.iter().map(|&term| self.smt.write(pool, term)).collect();
        let Some(written) = written.filter(|_| self.spoilt_at.is_none()) else { return Outcome::Unknown };
        if self.smt.0.dictionary.borrow().encodings.are_exact() {
            return self.decide(&written);
        }
        let formulas: Vec<Term> =
            self.asserted.iter().map(|it| it.1).chain(assumptions.iter().copied()).collect();
        self.refine(pool, &formulas, &written).unwrap_or(Outcome::Unknown)
    }

    /// What Z3 says of all that it has been told, and `assumptions`.
    pub(crate) fn decide(&mut self, assumptions: &[Z3_ast]) -> Outcome {
        let c = self.smt.raw();
        let _call = self.smt.enter(self.limit);
        let result =
            z3!(Z3_solver_check_assumptions(c, self.raw, assumptions.len() as u32, assumptions.as_ptr()));
        let outcome = match result {
            _ if !self.smt.succeeded() => Outcome::Unknown,
            Z3_L_FALSE => Outcome::Unsat,
            Z3_L_TRUE => z3!(Z3_solver_get_model(c, self.raw)).map_or(Outcome::Unknown, |raw| {
                z3!(Z3_model_inc_ref(c, raw));
                Outcome::Sat(Model { smt: self.smt.clone(), raw })
            }),
            _ => Outcome::Unknown,
        };
        self.count_work();
        log::trace!("Z3 has done {} work", self.smt.work());
        outcome
    }

    /// Those of `assumptions` that made the last check unsatisfiable.
    pub fn core(&self, pool: &Pool, assumptions: &[Term]) -> Vec<Term> {
        let c = self.smt.raw();
        let Some(vector) = z3!(Z3_solver_get_unsat_core(c, self.raw)) else { return assumptions.to_vec() };
        z3!(Z3_ast_vector_inc_ref(c, vector));
        let core: Vec<_> =
            (0..z3!(Z3_ast_vector_size(c, vector))).map(|at| z3!(Z3_ast_vector_get(c, vector, at))).collect();
        z3!(Z3_ast_vector_dec_ref(c, vector));
        assumptions.iter().copied().filter(|&term| core.contains(&self.smt.write(pool, term))).collect()
    }

    /// A model in which many of `wishes` hold: of each set that clashes, the last is given up.
    pub fn check_wishing(&mut self, pool: &Pool, wishes: &[Term]) -> Outcome {
        let mut wishes = wishes.to_vec();
        loop {
            match self.check(pool, &wishes) {
                Outcome::Unsat => match self.core(pool, &wishes).last() {
                    Some(dropped) => wishes.retain(|wish| wish != dropped),
                    None => return Outcome::Unsat,
                },
                outcome => return outcome,
            }
        }
    }

    fn count_work(&self) -> Option<()> {
        let c = self.smt.raw();
        let stats = z3!(Z3_solver_get_statistics(c, self.raw))?;
        z3!(Z3_stats_inc_ref(c, stats));
        let is_count =
            |&at: &u32| text(z3!(Z3_stats_get_key(c, stats, at))).is_some_and(|key| key == "rlimit count");
        if let Some(at) = (0..z3!(Z3_stats_size(c, stats))).rfind(is_count) {
            self.smt.0.work.set(match z3!(Z3_stats_is_uint(c, stats, at)) {
                true => z3!(Z3_stats_get_uint_value(c, stats, at)).into(),
                false => z3!(Z3_stats_get_double_value(c, stats, at)) as u64,
            });
        }
        z3!(Z3_stats_dec_ref(c, stats));
        Some(())
    }
}

impl Drop for Solver {
    fn drop(&mut self) {
        z3!(Z3_solver_dec_ref(self.smt.raw(), self.raw));
    }
}

/// A meaning for every variable and function.
pub struct Model {
    pub(crate) smt: Smt,
    pub(crate) raw: Z3_model,
}

impl Model {
    /// The value of `term`; unspecified if it is one that we cannot name, such as a root of 2.
    pub fn value(&self, pool: &Pool, term: Term) -> Value {
        let _call = self.smt.enter(0);
        let evaluated = self.smt.write(pool, term).and_then(|ast| self.evaluate(ast));
        let mut value = evaluated.and_then(|ast| self.smt.read_value_with(ast, &|ast| self.evaluate(ast)));
        if set::holds_sets(pool, pool.sort(term)) {
            value = value.and_then(|value| set::with_sets(pool, &value, pool.sort(term)));
        }
        value.unwrap_or(Value::Unspecified)
    }

    pub(crate) fn evaluate(&self, mut ast: Z3_ast) -> Option<Z3_ast> {
        z3!(Z3_model_eval(self.smt.raw(), self.raw, ast, true, &mut ast)).then_some(ast)
    }

    /// The values of `terms`.
    pub fn values(&self, pool: &Pool, terms: &[Term]) -> Vec<Value> {
        terms.iter().map(|&term| self.value(pool, term)).collect()
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        z3!(Z3_model_dec_ref(self.smt.raw(), self.raw));
    }
}
