//! Enumerative search in any grammar and theory. `docs/enumerative.md` tells how it works.

mod bank;
mod cells;
mod clause;
mod conditional;
mod coupled;
mod deduce;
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

use crate::context::End;
use crate::context::Phase;
use crate::context::{Allowance, Context, Polish, Work};
use crate::context::{Step, Strategy};
use alchemist_problem::Valuation;

/// The work of one step, in the nanoseconds that [`Cells`] counts.
const STEP: usize = 1_000_000;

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
    memory: Allowance,
    may_grow: bool,
}

pub(crate) fn start(cx: &mut Context) -> Result<Box<dyn Strategy>, End> {
    let _timer = cx.stats.time(Phase::Enumerate);
    Ok(Box::new(Enumerative {
        tasks: groups::partition(cx).into_iter().map(Task::new).collect(),
        valuations: cx.board.tests(&mut cx.pool, &cx.spec, &mut cx.rng).to_vec(),
        memory: cx.memory.another(),
        may_grow: true,
    }))
}

impl Search {
    /// The search that suits `group`, given the `definitions` of earlier groups.
    fn new(cx: &mut Context, group: &Group, definitions: &[(Fun, Term)], valuations: &[Valuation]) -> Search {
        let conjuncts = match group.is_dependent {
            true => &cx.pool.inline_all(&group.conjuncts, definitions),
            false => &group.conjuncts,
        };
        let mut cells = Cells::new();
        if let [position] = group.positions[..]
            && let Some(examples) = Examples::new(cx, &mut cells, position, conjuncts, valuations)
        {
            let rules = Rules::new(cx, &mut cells, position, definitions);
            return Search::Pointwise(Box::new(Pointwise::new(cx, rules, cells, examples)));
        }
        Search::Coupled(Box::new(Coupled::new(cx, &group.positions, conjuncts, definitions, valuations)))
    }

    fn bytes(&self) -> usize {
        match self {
            Search::Pointwise(search) => search.bytes(),
            Search::Coupled(search) => search.bytes(),
        }
    }

    /// The progress, and all work so far.
    fn step(&mut self, cx: &mut Context, may_grow: bool) -> (Progress, usize) {
        match self {
            Search::Pointwise(search) => (search.step(cx, may_grow), search.cells.work),
            Search::Coupled(search) => (search.step(cx, may_grow), search.cells.work),
        }
    }

    /// Takes in a counterexample, and says whether it shows the last bodies to be wrong.
    fn refuted(&mut self, cx: &mut Context, valuation: &Valuation) -> bool {
        match self {
            Search::Pointwise(search) => search.refuted(cx, valuation),
            Search::Coupled(search) => search.refuted(cx, valuation),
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
    fn definitions(&self, cx: &Context) -> Vec<(Fun, Term)> {
        let bodies =
            self.tasks.iter().flat_map(|task| task.group.positions.iter().zip(task.bodies.iter().flatten()));
        bodies.sorted().map(|(&position, &body)| (cx.spec.unknowns[position].function, body)).collect()
    }

    fn open_task(&self) -> Option<usize> {
        self.tasks.iter().position(|task| task.bodies.is_none())
    }
}

impl Strategy for Enumerative {
    fn step(&mut self, cx: &mut Context) -> Step {
        let _timer = cx.stats.time(Phase::Enumerate);
        if let Some(open) = self.open_task() {
            let (definitions, task) = (self.definitions(cx), &mut self.tasks[open]);
            let search = task
                .search
                .get_or_insert_with(|| Search::new(cx, &task.group, &definitions, &self.valuations));
            let (progress, spent) = search.step(cx, self.may_grow);
            cx.charge(Work::nanos(1) * (spent - std::mem::replace(&mut task.charged, spent)));
            match progress {
                Progress::Searching => {}
                Progress::Found(bodies) => task.bodies = Some(bodies),
                Progress::Exhausted if self.may_grow => {
                    return Step::exhausted("enumerated the grammar in vain");
                }
                Progress::Exhausted => {
                    return Step::Ended(End::OutOfMemory);
                }
            }
        }
        // Tables are copied as they grow, and deduction makes indexes of its own.
        let bytes = 2 * self.tasks.iter().flat_map(|task| &task.search).map(Search::bytes).sum::<usize>();
        self.may_grow = self.may_grow && self.memory.grow_to(bytes);
        match self.open_task() {
            Some(_) => Step::Searching,
            None => Step::candidate(
                self.definitions(cx).into_iter().map(|(_, body)| body).collect(),
                Polish::None,
            ),
        }
    }

    fn refuted(&mut self, cx: &mut Context, valuation: &Valuation) {
        let _timer = cx.stats.time(Phase::Enumerate);
        self.valuations.push(valuation.clone());
        let mut is_wrong = false;
        for task in &mut self.tasks {
            if is_wrong && task.group.is_dependent {
                (task.search, task.bodies, task.charged) = (None, None, 0);
            } else if task.search.as_mut().is_some_and(|search| search.refuted(cx, valuation)) {
                (task.bodies, is_wrong) = (None, true);
            }
        }
        // If only Z3 can see what is wrong, as under a quantifier, it gets every tuple in turn.
        if !is_wrong {
            self.pass_over(cx);
        }
    }

    fn pass_over(&mut self, cx: &mut Context) -> bool {
        match &mut self.tasks[..] {
            [Task { search: Some(Search::Coupled(search)), bodies, .. }] => {
                search.skip();
                *bodies = None;
            }
            _ => {
                let (positions, conjuncts) =
                    ((0..cx.spec.unknowns.len()).collect_vec(), cx.spec.conjuncts.clone());
                let search = Search::Coupled(Box::new(Coupled::new(
                    cx,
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
        true
    }
}
