//! Recursive functions, made to read nothing but their parameters.
//!
//! A body may read declared variables and call unknowns. Each of those becomes a further parameter, which
//! every call passes: this is *lambda lifting*. So a term shows all that its value depends on.

use alchemist_term::{Fun, Function, Op, Pool, Program, Term};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use crate::Unknown;

/// What a body reads besides its parameters.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Global {
    Variable(Term),
    Unknown(Fun),
}

/// Makes each function of `definitions` a macro for a call of its lifted form. Gives those that needed
/// no lifting, and that come before all `unknowns`.
pub(crate) fn define(pool: &mut Pool, definitions: &[(Fun, Term)], unknowns: &[Unknown]) -> Vec<Fun> {
    let (functions, bodies): (Vec<Fun>, Vec<Term>) = definitions.iter().copied().unzip();
    let bodies = pool.inline_all(&bodies, &[]);
    let globals = globals(pool, &functions, &bodies, unknowns);

    // An unknown is passed as a `lambda` that calls it, and called through the parameter that gets that.
    let mut passed = FxHashMap::default();
    let mut inner_macros = Vec::new();
    for &global in globals.values().flatten().collect::<IndexSet<_>>() {
        let (param, arg) = match global {
            Global::Variable(variable) => (variable, variable),
            Global::Unknown(unknown) => {
                let Function { name, params, .. } = pool.function(unknown).clone();
                let value = pool.as_value(unknown);
                let param = pool.variable(&name, pool.sort(value));
                inner_macros.push((unknown, pool.reduce(param, &params)));
                (param, value)
            }
        };
        passed.insert(global, (param, arg));
    }

    let mut outer_macros = Vec::new();
    let mut lifted = Vec::new();
    for (&function, globals) in &globals {
        let mut declared = pool.function(function).clone();
        let args =
            [declared.params.clone(), globals.iter().map(|global| passed[global].1).collect()].concat();
        declared.params.extend(globals.iter().map(|global| passed[global].0));
        let params = declared.params.clone();
        let recursive = pool.declare(declared);
        inner_macros.push((function, pool.app(Op::Recur(recursive), &params)));
        outer_macros.push((function, pool.app(Op::Recur(recursive), &args)));
        lifted.push(recursive);
    }
    for (recursive, body) in lifted.into_iter().zip(pool.inline_all(&bodies, &inner_macros)) {
        pool.define_recursive(recursive, body);
    }
    for (function, call) in outer_macros {
        pool.define(function, call);
    }
    let is_helper =
        |function: &Fun| globals[function].is_empty() && unknowns.iter().all(|it| *function < it.function);
    functions.iter().copied().filter(is_helper).collect()
}

/// What each of `functions` reads, itself or through the others.
fn globals(
    pool: &Pool,
    functions: &[Fun],
    bodies: &[Term],
    unknowns: &[Unknown],
) -> IndexMap<Fun, IndexSet<Global>> {
    let mut globals = IndexMap::<Fun, IndexSet<Global>>::new();
    let mut calls = Vec::new();
    for (&function, &body) in functions.iter().zip(bodies) {
        let own = globals.entry(function).or_default();
        let params = &pool.function(function).params;
        own.extend(
            pool.free_variables(&[body]).into_iter().filter(|it| !params.contains(it)).map(Global::Variable),
        );
        for term in pool.subterms(&[body]) {
            match pool.op(term) {
                Op::Call(callee) if unknowns.iter().any(|it| it.function == callee) => {
                    own.insert(Global::Unknown(callee));
                }
                Op::Call(callee) => calls.push((function, callee)),
                _ => {}
            }
        }
    }
    let count = |globals: &IndexMap<_, IndexSet<_>>| globals.values().map(IndexSet::len).sum::<usize>();
    loop {
        let before = count(&globals);
        for (caller, callee) in &calls {
            let read = globals.get(callee).cloned().unwrap_or_default();
            globals[caller].extend(read);
        }
        if count(&globals) == before {
            return globals;
        }
    }
}

/// `formulas` with each ground call of a recursive function replaced by its value, where that can be worked out.
pub(crate) fn fold(pool: &mut Pool, formulas: &[Term]) -> Vec<Term> {
    pool.rewrite_all(formulas, |pool, term, args| {
        let term = pool.with_args(term, args);
        if let Op::Recur(_) = pool.op(term) { pool.folded_call(term, Program::for_proof) } else { term }
    })
}
