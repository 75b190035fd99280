//! Enumerative search in any grammar and theory. `docs/enumerative.md` tells how it works.

mod bank;
mod cells;
mod clause;
mod conditional;
mod coupled;
mod deduce;
mod draws;
mod emulate;
mod examples;
mod groups;
mod imitate;
mod index;
mod kernel;
mod member;
mod pointwise;
mod rules;
pub(crate) mod stochastic;
mod tree;
mod unify;

use alchemist_term::{Fun, Term};
use itertools::Itertools;

use cells::Cells;
use coupled::Coupled;
use examples::Examples;
use groups::Group;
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

/// The search for one group of unknowns. It starts when the groups before it have their bodies.
struct Task {
    group: Group,
    search: Option<Search>,
    bodies: Option<Vec<Term>>,
    charged: usize,
}

struct Enumerative {
    tasks: Vec<Task>,
    valuations: Vec<Valuation>,
    /// The most memory that the banks have held.
    reserved: usize,
    may_grow: bool,
    budget: Budget,
}

pub(crate) fn start(work: &mut Workspace) -> Result<Box<dyn Strategy>, String> {
    let _timer = work.stats.time(Phase::Enumerate);
    Ok(Box::new(Enumerative {
        tasks: groups::partition(work).into_iter().map(Task::new).collect(),
        valuations: draws::valuations(work),
        reserved: 0,
        may_grow: true,
        budget: work.budget.clone(),
    }))
}

impl Search {
    /// The search that suits `group`, given the `definitions` of earlier groups.
    fn new(
        work: &mut Workspace,
        group: &Group,
        definitions: &[(Fun, Term)],
        valuations: &[Valuation],
    ) -> Search {
        let conjuncts = match group.is_dependent {
            true => &work.problem.pool.inline_all(&group.conjuncts, definitions),
            false => &group.conjuncts,
        };
        let mut cells = Cells::new();
        if let [position] = group.positions[..]
            && let Some(examples) = Examples::new(work, &mut cells, position, conjuncts, valuations)
        {
            let rules = Rules::new(work, &mut cells, position, definitions);
            return Search::Pointwise(Box::new(Pointwise::new(work, rules, cells, examples)));
        }
        Search::Coupled(Box::new(Coupled::new(work, &group.positions, conjuncts, definitions, valuations)))
    }

    fn bytes(&self) -> usize {
        match self {
            Search::Pointwise(search) => search.bytes(),
            Search::Coupled(search) => search.bytes(),
        }
    }

    /// The progress, and all work so far.
    fn step(&mut self, work: &mut Workspace, may_grow: bool) -> (Progress, usize) {
        match self {
            Search::Pointwise(search) => (search.step(work, may_grow), search.cells.work),
            Search::Coupled(search) => (search.step(work, may_grow), search.cells.work),
        }
    }

    /// Takes in a counterexample, and says whether it shows the last bodies to be wrong.
    fn refuted(&mut self, work: &mut Workspace, valuation: &Valuation) -> bool {
        match self {
            Search::Pointwise(search) => search.refuted(work, valuation),
            Search::Coupled(search) => search.refuted(work, valuation),
        }
    }
}

impl Task {
    fn new(group: Group) -> Task {
        Task { group, search: None, bodies: None, charged: 0 }
    }
}

impl Enumerative {
    /// The bodies so far, in declaration order.
    fn definitions(&self, work: &Workspace) -> Vec<(Fun, Term)> {
        let bodies =
            self.tasks.iter().flat_map(|task| task.group.positions.iter().zip(task.bodies.iter().flatten()));
        bodies.sorted().map(|(&position, &body)| (work.spec.unknowns[position], body)).collect()
    }

    fn open_task(&self) -> Option<usize> {
        self.tasks.iter().position(|task| task.bodies.is_none())
    }
}

impl Strategy for Enumerative {
    fn step(&mut self, work: &mut Workspace) -> Step {
        let _timer = work.stats.time(Phase::Enumerate);
        if let Some(open) = self.open_task() {
            let (definitions, task) = (self.definitions(work), &mut self.tasks[open]);
            let search = task
                .search
                .get_or_insert_with(|| Search::new(work, &task.group, &definitions, &self.valuations));
            let (progress, spent) = search.step(work, self.may_grow);
            work.charge((spent - std::mem::replace(&mut task.charged, spent)) / NANOSECONDS_A_UNIT);
            match progress {
                Progress::Searching => {}
                Progress::Found(bodies) => task.bodies = Some(bodies),
                Progress::Exhausted if self.may_grow => {
                    return Step::GaveUp("enumerated the grammar in vain".to_owned());
                }
                Progress::Exhausted => {
                    return Step::GaveUp("enumeration reached the memory limit".to_owned());
                }
            }
        }
        // Tables are copied as they grow, and deduction makes indexes of its own.
        let bytes = 2 * self.tasks.iter().flat_map(|task| &task.search).map(Search::bytes).sum::<usize>();
        if bytes > self.reserved && self.may_grow {
            self.may_grow = self.budget.reserve(bytes - self.reserved);
            self.reserved = if self.may_grow { bytes } else { self.reserved };
        }
        match self.open_task() {
            Some(_) => Step::Searching,
            None => Step::Candidate(self.definitions(work).into_iter().map(|(_, body)| body).collect()),
        }
    }

    fn refuted(&mut self, work: &mut Workspace, valuation: &Valuation) {
        let _timer = work.stats.time(Phase::Enumerate);
        self.valuations.push(valuation.clone());
        let mut is_wrong = false;
        for task in &mut self.tasks {
            if is_wrong && task.group.is_dependent {
                (task.search, task.bodies, task.charged) = (None, None, 0);
            } else if task.search.as_mut().is_some_and(|search| search.refuted(work, valuation)) {
                (task.bodies, is_wrong) = (None, true);
            }
        }
        // If only Z3 can see what is wrong, as under a quantifier, it gets every tuple in turn.
        match &mut self.tasks[..] {
            _ if is_wrong => {}
            [Task { search: Some(Search::Coupled(search)), bodies, .. }] => {
                search.skip();
                *bodies = None;
            }
            _ => {
                let (positions, conjuncts) =
                    ((0..work.spec.unknowns.len()).collect_vec(), work.spec.conjuncts.clone());
                let search = Search::Coupled(Box::new(Coupled::new(
                    work,
                    &positions,
                    &conjuncts,
                    &[],
                    &self.valuations,
                )));
                self.tasks = vec![Task {
                    search: Some(search),
                    ..Task::new(Group { positions, conjuncts, is_dependent: false })
                }];
            }
        }
    }
}

impl Drop for Enumerative {
    fn drop(&mut self) {
        self.budget.release(self.reserved);
    }
}
