//! Enumerative search in any grammar and theory. `docs/enumerative.md` tells how it works.

mod bank;
mod cells;
mod conditional;
mod coupled;
mod deduce;
mod draws;
mod emulate;
mod examples;
mod imitate;
mod index;
mod kernel;
mod member;
mod pointwise;
mod rules;
mod tree;
mod unify;

use alchemist_term::{Op, Term};
use itertools::Itertools;

use cells::Cells;
use coupled::Coupled;
use examples::Examples;
use pointwise::Pointwise;
use rules::Rules;

use crate::budget::Budget;
use crate::spec::Valuation;
use crate::stats::Phase;
use crate::strategy::{Step, Strategy};
use crate::workspace::Workspace;

/// The work of one step, in the nanoseconds that [`Cells`] counts.
const STEP: usize = 1_000_000;
const NANOSECONDS_A_UNIT: usize = 100;

enum Progress {
    Searching,
    /// Bodies that are right as far as native evaluation can tell.
    Found(Vec<Term>),
    Exhausted,
}

enum Search {
    Pointwise(Box<Pointwise>),
    Coupled(Box<Coupled>),
}

/// Some unknowns that no constraint or grammar ties to the others.
struct Group {
    positions: Vec<usize>,
    /// The conjuncts that call them, each with its calls.
    conjuncts: Vec<(Term, Vec<Term>)>,
    search: Search,
    bodies: Option<Vec<Term>>,
    charged: usize,
}

struct Enumerative {
    groups: Vec<Group>,
    valuations: Vec<Valuation>,
    /// The most memory that the banks have held.
    reserved: usize,
    may_grow: bool,
    budget: Budget,
}

impl Drop for Enumerative {
    fn drop(&mut self) {
        self.budget.release(self.reserved);
    }
}

pub(crate) fn start(work: &mut Workspace) -> Result<Box<dyn Strategy>, String> {
    let _timer = work.stats.time(Phase::Enumerate);
    let valuations = draws::valuations(work);
    let groups = partition(work).into_iter().map(|(positions, conjuncts)| {
        let search = pointwise(work, &positions, &conjuncts, &valuations).unwrap_or_else(|| {
            Search::Coupled(Box::new(Coupled::new(work, &positions, &conjuncts, valuations.clone())))
        });
        Group { positions, conjuncts, search, bodies: None, charged: 0 }
    });
    Ok(Box::new(Enumerative {
        groups: groups.collect(),
        valuations,
        reserved: 0,
        may_grow: true,
        budget: work.budget.clone(),
    }))
}

type Conjuncts = Vec<(Term, Vec<Term>)>;

/// The groups of unknowns, by position, with their conjuncts.
fn partition(work: &Workspace) -> Vec<(Vec<usize>, Conjuncts)> {
    let (pool, spec) = (&work.problem.pool, &work.spec);
    let position =
        |&call: &Term| spec.unknowns.iter().position(|&unknown| pool.op(call) == Op::Call(unknown));
    let conjuncts =
        spec.conjuncts.iter().map(|&conjunct| (conjunct, spec.calls(pool, conjunct))).collect_vec();
    let mut group_of = (0..spec.unknowns.len()).collect_vec();
    let mut tie = |positions: Vec<usize>| {
        let tied = positions.into_iter().map(|position| group_of[position]).collect_vec();
        group_of.iter_mut().filter(|group| tied.contains(group)).for_each(|group| *group = tied[0]);
    };
    conjuncts
        .iter()
        .filter(|(_, calls)| calls.len() > 1)
        .for_each(|(_, calls)| tie(calls.iter().flat_map(position).collect()));
    for (caller, unknown) in work.problem.unknowns.iter().enumerate().skip(1) {
        let rules =
            unknown.grammar.iter().flat_map(|grammar| &grammar.symbols).flat_map(|symbol| &symbol.rules);
        // A macro may call an unknown too.
        let mut reached = rules.copied().collect_vec();
        let body = |&term: &Term| {
            if let Op::Call(function) = pool.op(term) { pool.function(function).body } else { None }
        };
        while !reached.is_empty() {
            let subterms = pool.subterms(&reached);
            tie(subterms.iter().flat_map(position).chain([caller]).collect());
            reached = subterms.iter().filter_map(body).collect();
        }
    }
    let group = |&group: &usize| {
        let is_own = |(_, calls): &&(Term, Vec<Term>)| {
            calls.first().and_then(position).is_some_and(|at| group_of[at] == group)
        };
        (
            group_of.iter().positions(|&other| other == group).collect(),
            conjuncts.iter().filter(is_own).cloned().collect(),
        )
    };
    group_of.iter().unique().map(group).collect()
}

/// The pointwise search, if it suits these unknowns.
fn pointwise(
    work: &mut Workspace,
    positions: &[usize],
    conjuncts: &Conjuncts,
    valuations: &[Valuation],
) -> Option<Search> {
    let (&[position], mut cells) = (positions, Cells::new()) else { return None };
    let mut examples = Examples::new(&mut work.problem.pool, &work.spec, position, conjuncts)?;
    valuations.iter().for_each(|valuation| examples.add(&mut cells, valuation, false));
    examples.ensure_a_row(&mut cells, work, position);
    let rules = Rules::new(work, &mut cells, position);
    Some(Search::Pointwise(Box::new(Pointwise::new(work, rules, cells, examples))))
}

impl Group {
    fn bytes(&self) -> usize {
        match &self.search {
            Search::Pointwise(search) => search.bytes(),
            Search::Coupled(search) => search.bytes(),
        }
    }

    fn step(&mut self, work: &mut Workspace, may_grow: bool) -> Progress {
        let (progress, spent) = match &mut self.search {
            Search::Pointwise(search) => (search.step(work, may_grow), search.cells.work),
            Search::Coupled(search) => (search.step(work, may_grow), search.cells.work),
        };
        work.charge((spent - std::mem::replace(&mut self.charged, spent)) / NANOSECONDS_A_UNIT);
        progress
    }
}

impl Strategy for Enumerative {
    fn step(&mut self, work: &mut Workspace) -> Step {
        let _timer = work.stats.time(Phase::Enumerate);
        if let Some(group) = self.groups.iter_mut().find(|group| group.bodies.is_none()) {
            match group.step(work, self.may_grow) {
                Progress::Searching => {}
                Progress::Found(bodies) => group.bodies = Some(bodies),
                Progress::Exhausted if self.may_grow => {
                    return Step::GaveUp("enumerated the grammar in vain".to_owned());
                }
                Progress::Exhausted => {
                    return Step::GaveUp("enumeration reached the memory limit".to_owned());
                }
            }
        }
        let bytes: usize = self.groups.iter().map(Group::bytes).sum();
        if bytes > self.reserved && self.may_grow {
            self.may_grow = work.budget.reserve(bytes - self.reserved);
            self.reserved = if self.may_grow { bytes } else { self.reserved };
        }
        if self.groups.iter().any(|group| group.bodies.is_none()) {
            return Step::Searching;
        }
        let bodies =
            self.groups.iter().flat_map(|group| group.positions.iter().zip(group.bodies.iter().flatten()));
        Step::Candidate(bodies.sorted().map(|(_, &body)| body).collect())
    }

    fn refuted(&mut self, work: &mut Workspace, valuation: &Valuation) {
        let _timer = work.stats.time(Phase::Enumerate);
        for group in &mut self.groups {
            let is_wrong = match &mut group.search {
                Search::Pointwise(search) => search.refuted(work, valuation),
                Search::Coupled(search) => search.refuted(work, valuation),
            };
            group.bodies.take_if(|_| is_wrong);
        }
        if self.groups.iter().any(|group| group.bodies.is_none()) {
            return;
        }
        // Only Z3 can see what is wrong, as under a quantifier. It gets every tuple in turn.
        if let [Group { search: Search::Coupled(search), bodies, .. }] = &mut self.groups[..] {
            search.skip();
            *bodies = None;
        } else {
            let positions = (0..work.spec.unknowns.len()).collect_vec();
            let conjuncts = self.groups.drain(..).flat_map(|group| group.conjuncts).collect_vec();
            let search = Search::Coupled(Box::new(Coupled::new(
                work,
                &positions,
                &conjuncts,
                self.valuations.clone(),
            )));
            self.groups.push(Group { positions, conjuncts, search, bodies: None, charged: 0 });
        }
    }
}
