//! Which unknowns can be searched for apart, and in what order.

use alchemist_term::Term;
use itertools::Itertools;

use super::clause::isolate;
use crate::context::Context;

/// Some unknowns, by position, and the conjuncts that they answer for.
pub(super) struct Group {
    pub positions: Vec<usize>,
    pub conjuncts: Vec<Term>,
    /// Whether its conjuncts or grammars call unknowns of earlier groups.
    pub is_dependent: bool,
}

/// An unknown that an equation defines is the same function in every solution, so it goes first,
/// alone. The rest are together wherever a conjunct or a grammar ties them.
pub(super) fn partition(cx: &mut Context) -> Vec<Group> {
    let (pool, spec) = (&mut cx.pool, &cx.spec);
    if spec.unknowns.len() == 1 {
        return vec![Group { positions: vec![0], conjuncts: spec.conjuncts.clone(), is_dependent: false }];
    }
    // A macro may call an unknown too.
    let meanings = cx.spec.unknowns.iter().map(|unknown| {
        let rules =
            unknown.grammar.iter().flat_map(|grammar| &grammar.symbols).flat_map(|symbol| &symbol.rules);
        pool.inline_all(&rules.copied().collect_vec(), &[])
    });
    let meanings = meanings.collect_vec();
    let position = |term: Term| spec.callee(pool, term);
    let calls = |conjunct| {
        spec.calls(pool, conjunct).into_iter().filter_map(|call| Some((position(call)?, call))).collect_vec()
    };
    let mut conjuncts = spec.conjuncts.iter().map(|&conjunct| (conjunct, calls(conjunct))).collect_vec();
    let callees = meanings
        .iter()
        .map(|rules| pool.subterms(rules).into_iter().filter_map(position).collect_vec())
        .collect_vec();
    let (mut open, mut groups) = ((0..callees.len()).collect_vec(), Vec::new());
    while let Some(&first) = open.first() {
        let defined = conjuncts.iter().find_map(|(conjunct, calls)| {
            let &(position, call) =
                calls.iter().filter(|(position, _)| open.contains(position)).exactly_one().ok()?;
            let is_general = pool.args(call).iter().all(|&arg| pool.is_variable(arg))
                && pool.args(call).iter().all_unique();
            let is_ready = callees[position].iter().all(|callee| !open.contains(callee));
            (is_general && is_ready && isolate(pool, *conjunct, call).is_some()).then_some(position)
        });
        let called = |calls: &[(usize, Term)]| calls.iter().map(|call| call.0).collect_vec();
        let by_grammar = open.iter().map(|&caller| [&callees[caller][..], &[caller]].concat());
        let mut ties = conjuncts.iter().map(|(_, calls)| called(calls)).chain(by_grammar).collect_vec();
        let mut positions = vec![defined.unwrap_or(first)];
        while let Some(tie) =
            ties.iter().position(|tie| defined.is_none() && tie.iter().any(|at| positions.contains(at)))
        {
            positions = positions
                .into_iter()
                .chain(ties.swap_remove(tie))
                .filter(|at| open.contains(at))
                .sorted()
                .dedup()
                .collect();
        }
        open.retain(|position| !positions.contains(position));
        let own = conjuncts
            .extract_if(.., |(_, calls)| calls.iter().all(|call| !open.contains(&call.0)))
            .collect_vec();
        let mut reached = own
            .iter()
            .flat_map(|(_, calls)| called(calls))
            .chain(positions.iter().flat_map(|&at| callees[at].clone()));
        let is_dependent = reached.any(|position| !positions.contains(&position));
        groups.push(Group { conjuncts: own.iter().map(|own| own.0).collect(), positions, is_dependent });
    }
    groups
}
