//! Z3's Horn engine, Spacer.

use std::ffi::CString;

use alchemist_term::{Fun, Op, Pool, Term, Value};
use rustc_hash::FxHashSet;
use z3_sys::{Z3_L_FALSE, Z3_L_TRUE, Z3_ast, Z3_fixedpoint};

use crate::Smt;

/// Horn clauses, and the question whether they derive `goal`.
pub struct HornQuery<'a> {
    /// Every predicate, `goal`'s too.
    pub predicates: &'a [Fun],
    /// Closed formulas: a conjunction of calls and constraints implies one call.
    pub rules: &'a [Term],
    /// A call without arguments.
    pub goal: Term,
    /// How lemmas are generalised.
    pub mode: HornMode,
    /// Spacer's time varies widely with it.
    pub seed: u32,
    /// The bound on work, as for [`Solver::limit`](crate::Solver::limit).
    pub limit: u64,
}

/// A way for Spacer to generalise its lemmas.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HornMode {
    /// Each on its own.
    Plain,
    /// Also by families of similar ones (global guidance), where Z3 is new enough.
    Guided,
    /// Also over the indices of arrays, with `forall` (Quic3: Gurfinkel, Shoham and Vizel).
    Quantified,
}

impl HornMode {
    fn settings(self) -> &'static [(&'static str, bool)] {
        match self {
            HornMode::Plain => &[],
            HornMode::Guided => &[("spacer.global", true)],
            HornMode::Quantified => {
                &[("spacer.q3.use_qgen", true), ("spacer.ground_pobs", false), ("spacer.mbqi", false)]
            }
        }
    }
}

/// What Spacer claims. Nothing here has been checked.
pub enum HornOutcome {
    /// The goal is not derived. These bodies, over the predicates' parameters, satisfy the rules.
    /// They may have quantifiers.
    Safe(Vec<(Fun, Term)>),
    /// The goal is derived by way of these facts, earlier ones first.
    Unsafe(Vec<(Fun, Vec<Value>)>),
    /// Spacer gave up or reached its limit.
    Unknown,
}

impl Smt {
    /// Runs Spacer. It starts afresh each time.
    pub fn horn(&self, pool: &mut Pool, query: &HornQuery) -> HornOutcome {
        let c = self.raw();
        let Some(engine) = z3!(Z3_mk_fixedpoint(c)) else { return HornOutcome::Unknown };
        z3!(Z3_fixedpoint_inc_ref(c, engine));
        self.limit_context(query.limit);
        let outcome = self.run_spacer(pool, engine, query);
        self.limit_context(u64::MAX);
        // Taking a decided engine apart would only delay the answer. It goes with the context.
        outcome.unwrap_or_else(|| {
            z3!(Z3_fixedpoint_dec_ref(c, engine));
            HornOutcome::Unknown
        })
    }

    /// The engine has no limit of its own, and takes the context's.
    fn limit_context(&self, work: u64) -> Option<()> {
        let limit = CString::new(u32::try_from(work).unwrap_or(0).to_string()).ok()?;
        z3!(Z3_update_param_value(self.raw(), c"rlimit".as_ptr(), limit.as_ptr()));
        Some(())
    }

    fn run_spacer(&self, pool: &mut Pool, engine: Z3_fixedpoint, query: &HornQuery) -> Option<HornOutcome> {
        let c = self.raw();
        let params = z3!(Z3_mk_params(c))?;
        z3!(Z3_params_inc_ref(c, params));
        z3!(Z3_params_set_symbol(c, params, self.symbol("engine")?, self.symbol("spacer")?));
        z3!(Z3_params_set_uint(c, params, self.symbol("spacer.random_seed")?, query.seed));
        // These transformations would drop predicates and arguments from a derivation.
        for name in ["xform.inline_linear", "xform.inline_eager", "xform.slice", "xform.subsumption_checker"]
        {
            z3!(Z3_params_set_bool(c, params, self.symbol(name)?, false));
        }
        z3!(Z3_fixedpoint_set_params(c, engine, params));
        for &(name, value) in query.mode.settings() {
            // An older Z3 may refuse it, and then runs as it would have.
            z3!(Z3_params_set_bool(c, params, self.symbol(name)?, value));
            z3!(Z3_fixedpoint_set_params(c, engine, params));
        }
        for &predicate in query.predicates {
            let params = pool.function(predicate).params.clone();
            let call = pool.app(Op::Call(predicate), &params);
            let (declaration, _) = self.application(self.write(pool, call)?)?;
            z3!(Z3_fixedpoint_register_relation(c, engine, declaration));
        }
        for &rule in query.rules {
            let rule = self.write(pool, rule)?;
            z3!(Z3_fixedpoint_add_rule(c, engine, rule, None));
            self.succeeded().then_some(())?;
        }
        let goal = self.write(pool, query.goal)?;
        let _call = self.enter(query.limit);
        let result = z3!(Z3_fixedpoint_query(c, engine, goal));
        let is_decided = self.succeeded() && [Z3_L_TRUE, Z3_L_FALSE].contains(&result);
        let answer = is_decided.then(|| z3!(Z3_fixedpoint_get_answer(c, engine)))??;
        Some(match result {
            Z3_L_TRUE => HornOutcome::Unsafe(self.facts(answer)),
            _ => HornOutcome::Safe(self.definitions(pool, answer)),
        })
    }

    /// The ground calls in a proof, premises first.
    fn facts(&self, proof: Z3_ast) -> Vec<(Fun, Vec<Value>)> {
        let (mut facts, mut stack, mut seen) = (Vec::new(), vec![proof], FxHashSet::default());
        while let Some(ast) = stack.pop() {
            let Some((declaration, args)) = self.application(ast).filter(|_| seen.insert(ast)) else {
                continue;
            };
            match self.operator(declaration) {
                Some(Op::Call(predicate)) => {
                    let values = args.into_iter().map(|arg| self.read_value(arg)).collect::<Option<_>>();
                    facts.extend(values.map(|values| (predicate, values)));
                }
                // The calls in a rule may be ground too, and have not been derived yet.
                Some(Op::Implies) => {}
                _ => stack.extend(args.into_iter().rev()),
            }
        }
        facts
    }

    /// A model comes as a conjunction of equations, each between a call and its meaning.
    fn definitions(&self, pool: &mut Pool, model: Z3_ast) -> Vec<(Fun, Term)> {
        let conjuncts =
            self.application(model).filter(|&(declaration, _)| self.operator(declaration) == Some(Op::And));
        let define = |conjunct| {
            let term = self.read(pool, conjunct)?;
            let term = if pool.op(term) == Op::Forall { *pool.args(term).last()? } else { term };
            let (call, meaning) = match (pool.op(term), pool.args(term)) {
                (Op::Eq, &[call, meaning]) if matches!(pool.op(call), Op::Call(_)) => (call, meaning),
                (Op::Eq, &[meaning, call]) => (call, meaning),
                (Op::Not, &[call]) => (call, pool.bool(false)),
                _ => (term, pool.bool(true)),
            };
            let (Op::Call(predicate), args) = pool.parts(call) else { return None };
            let params = pool.function(predicate).params.clone();
            Some((predicate, pool.substitute(meaning, args.into_iter().zip(params))))
        };
        conjuncts.map_or(vec![model], |(_, conjuncts)| conjuncts).into_iter().filter_map(define).collect()
    }
}
