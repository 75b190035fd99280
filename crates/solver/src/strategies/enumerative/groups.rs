//! Which unknowns can be searched for apart, in what order, and what is asked of each search.

use alchemist_problem::{Spec, Valuation};
use alchemist_term::{Pool, Term};
use itertools::Itertools;

use crate::context::{Context, Work};

/// Some unknowns, by position, and the conjuncts that they answer for.
#[derive(Clone)]
pub(super) struct Group {
    pub positions: Vec<usize>,
    pub conjuncts: Vec<Term>,
    /// Whether its conjuncts or grammars call unknowns of earlier groups.
    pub is_dependent: bool,
}

/// The search for the bodies of one group.
pub(super) trait GroupSearch {
    /// Unless it `may_grow`, it makes do with the terms that it has.
    fn step(&mut self, cx: &mut Context, may_grow: bool) -> Progress;
    /// Takes in a counterexample, and says whether it shows the last bodies to be wrong.
    fn refuted(&mut self, cx: &mut Context, valuation: &Valuation) -> bool;
    /// Moves past the last bodies although nothing is known against them, and says whether it could.
    fn skip(&mut self) -> bool;
    fn near_miss(&self, pool: &mut Pool) -> Option<Vec<Term>>;
    fn work(&self) -> Work;
    fn bytes(&self) -> usize;
}

pub(super) enum Progress {
    Searching,
    /// Bodies that are right as far as native evaluation can tell.
    Found(Vec<Term>),
    /// With the reason, for the problem's author.
    Exhausted(&'static str),
}

/// It is no proof, as the bank goes by a sample and by hashes.
pub(super) const NO_TERM_FITS: &str = "the grammar ran out of new terms before one met the constraints";

impl Group {
    pub fn whole(spec: &Spec) -> Group {
        Group {
            positions: (0..spec.unknowns.len()).collect(),
            conjuncts: spec.conjuncts.clone(),
            is_dependent: false,
        }
    }
}

/// An unknown that an equation defines is the same function in every solution, so it goes first,
/// alone. The rest are together wherever a conjunct or a grammar ties them.
pub(super) fn partition(pool: &mut Pool, spec: &Spec) -> Vec<Group> {
    if spec.unknowns.len() == 1 {
        return vec![Group::whole(spec)];
    }
    let mut open = (0..spec.unknowns.len()).collect_vec();
    let by_grammar = open.iter().map(|&position| called_by_grammar(pool, spec, position)).collect_vec();
    let mut conjuncts =
        spec.conjuncts.iter().map(|&conjunct| (conjunct, called(pool, spec, &[conjunct]))).collect_vec();
    let mut groups = Vec::new();
    while let Some(&first) = open.first() {
        let is_ready = |position: usize| by_grammar[position].iter().all(|callee| !open.contains(callee));
        let mut defined =
            conjuncts.iter().filter_map(|(conjunct, _)| defined_by(pool, spec, *conjunct, &open));
        let positions = match defined.find(|&position| is_ready(position)) {
            Some(position) => vec![position],
            None => {
                let grammars = open.iter().map(|&caller| [&by_grammar[caller][..], &[caller]].concat());
                component(
                    first,
                    conjuncts.iter().map(|(_, called)| called.clone()).chain(grammars).collect(),
                    &open,
                )
            }
        };
        open.retain(|position| !positions.contains(position));
        let (own, mut reached): (Vec<Term>, Vec<Vec<usize>>) = conjuncts
            .extract_if(.., |(_, called)| called.iter().all(|callee| !open.contains(callee)))
            .unzip();
        reached.extend(positions.iter().map(|&position| by_grammar[position].clone()));
        let is_dependent = reached.iter().flatten().any(|position| !positions.contains(position));
        groups.push(Group { positions, conjuncts: own, is_dependent });
    }
    groups
}

fn called(pool: &Pool, spec: &Spec, roots: &[Term]) -> Vec<usize> {
    pool.subterms(roots).into_iter().filter_map(|term| spec.callee(pool, term)).collect()
}

fn called_by_grammar(pool: &mut Pool, spec: &Spec, position: usize) -> Vec<usize> {
    let symbols = spec.unknowns[position].grammar.iter().flat_map(|grammar| &grammar.symbols);
    let rules = symbols.flat_map(|symbol| symbol.rules.clone()).collect_vec();
    // A macro may call an unknown too.
    let meanings = pool.inline_all(&rules, &[]);
    called(pool, spec, &meanings)
}

/// The `open` unknown whose value `conjunct` gives on all inputs, if there is one.
fn defined_by(pool: &mut Pool, spec: &Spec, conjunct: Term, open: &[usize]) -> Option<usize> {
    let is_open = |call: &Term| spec.callee(pool, *call).is_some_and(|position| open.contains(&position));
    let call = spec.calls(pool, conjunct).into_iter().filter(is_open).exactly_one().ok()?;
    let args = pool.args(call);
    let is_general = args.iter().all(|&arg| pool.is_variable(arg)) && args.iter().all_unique();
    if is_general && pool.isolate(conjunct, |term| term == call).is_some() {
        spec.callee(pool, call)
    } else {
        None
    }
}

/// The `open` unknowns that a chain of `ties` connects to `first`, in order.
fn component(first: usize, mut ties: Vec<Vec<usize>>, open: &[usize]) -> Vec<usize> {
    let mut positions = vec![first];
    while let Some(tie) = ties.iter().position(|tie| tie.iter().any(|position| positions.contains(position)))
    {
        let tie = ties.swap_remove(tie);
        positions = open.iter().copied().filter(|at| positions.contains(at) || tie.contains(at)).collect();
    }
    positions
}
