//! What kind of problem a specification is. It is worked out once, and strategies are chosen by it.

use alchemist_term::{Pool, Sort};

use crate::{Implication, Spec, horn};

/// The traits of a specification that decide how to solve it.
#[derive(Debug, Clone, Default)]
pub struct Shape {
    /// Whether some unknown has a grammar.
    pub has_grammar: bool,
    /// Whether every parameter of every unknown is a number or a truth value.
    pub has_arithmetic_inputs: bool,
    /// Whether some parameter is an array.
    pub has_array_inputs: bool,
    /// Whether the constraints call a recursive function.
    pub has_recursion: bool,
    /// How many distinct calls of unknowns there are.
    pub calls: usize,
    /// Whether an unknown is called on the result of an unknown.
    pub has_nested_calls: bool,
    /// The specification as Horn clauses, if that is what it is.
    pub clauses: Option<Vec<Implication>>,
}

impl Shape {
    pub(crate) fn of(pool: &mut Pool, spec: &Spec) -> Shape {
        let calls = spec.calls(pool, spec.formula);
        let args: Vec<_> = calls.iter().flat_map(|&call| pool.args(call)).copied().collect();
        let params = spec.functions().flat_map(|function| &pool.function(function).params);
        let inputs: Vec<Sort> = params.map(|&param| pool.sort(param)).collect();
        Shape {
            has_grammar: spec.unknowns.iter().any(|unknown| unknown.grammar.is_some()),
            has_arithmetic_inputs: inputs
                .iter()
                .all(|sort| matches!(sort, Sort::Bool | Sort::Int | Sort::Real)),
            has_array_inputs: inputs.iter().any(|sort| matches!(sort, Sort::Array(_))),
            has_recursion: pool.is_recursive(spec.formula),
            calls: calls.len(),
            has_nested_calls: pool.subterms(&args).into_iter().any(|term| spec.callee(pool, term).is_some()),
            clauses: horn::clauses(pool, spec),
        }
    }

    /// Whether some Horn clause derives one call from another. If none does, each point stands alone.
    pub fn has_induction(&self) -> bool {
        self.clauses.iter().flatten().any(|clause| clause.head.is_some() && !clause.body.is_empty())
    }
}
