//! Enumerative search in any grammar and theory. `docs/enumerative.md` tells how it works.

// From the bottom up. No module imports a later one.
mod index;

mod bank;

mod deduce;
mod groups;

mod coupled;
mod separable;

use alchemist_problem::Valuation;
use alchemist_term::{Fun, Term};
use itertools::Itertools;

use crate::behaviour::{Cells, CompiledGrammar, Examples};
use crate::context::{Allowance, Context, End, Phase, Polish, Step, Strategy, Work};
use crate::relaxation::ceilings;
use coupled::Coupled;
use groups::{Group, GroupSearch, Progress};
use separable::Separable;

/// Tables are copied as they grow, and deduction makes some of its own, so room is kept for so many times their size.
const HEADROOM: usize = 2;

/// The search for one group of unknowns. It starts when the groups before it have their bodies.
struct Task {
    group: Group,
    search: Option<Box<dyn GroupSearch>>,
    bodies: Option<Vec<Term>>,
    /// How much of the search's work the context knows of.
    charged: Work,
}

struct Enumerative {
    tasks: Vec<Task>,
    memory: Allowance,
    may_grow: bool,
}

pub(crate) fn start(cx: &mut Context) -> Result<Box<dyn Strategy>, End> {
    let tasks = groups::partition(&mut cx.pool, &cx.spec).into_iter().map(Task::new).collect();
    Ok(Box::new(Enumerative { tasks, memory: cx.memory.another(), may_grow: true }))
}

/// Starts with a search of tuples that tells terms apart by their weights too, and so can meet weighted conjuncts.
pub(crate) fn start_weighted(cx: &mut Context) -> Result<Box<dyn Strategy>, End> {
    Ok(Box::new(Enumerative { tasks: vec![Task::whole(cx)], memory: cx.memory.another(), may_grow: true }))
}

/// The search that suits `group`, given the `definitions` of earlier groups.
fn search_for(cx: &mut Context, group: &Group, definitions: &[(Fun, Term)]) -> Box<dyn GroupSearch> {
    let conjuncts = if group.is_dependent {
        &cx.pool.inline_all(&group.conjuncts, definitions)
    } else {
        &group.conjuncts
    };
    let mut cells = Cells::default();
    if let [position] = group.positions[..]
        && let Some(examples) = Examples::new(cx, &mut cells, position, conjuncts)
    {
        let grammar = CompiledGrammar::of(cx, &mut cells, position, definitions);
        return Box::new(Separable::new(cx, grammar, cells, examples));
    }
    Box::new(Coupled::new(cx, &group.positions, conjuncts, definitions, &[]))
}

impl Task {
    fn new(group: Group) -> Task {
        Task { group, search: None, bodies: None, charged: Work::ZERO }
    }

    /// The search of tuples of all unknowns.
    fn whole(cx: &mut Context) -> Task {
        let group = Group::whole(&cx.spec);
        let conjuncts = [&cx.spec.conditions.weighted[..], &group.conjuncts].concat();
        let ceilings = ceilings(cx);
        let search = Box::new(Coupled::new(cx, &group.positions, &conjuncts, &[], &ceilings));
        Task { search: Some(search), ..Task::new(group) }
    }
}

impl Enumerative {
    /// The positions and bodies of the unknowns that have one, in declaration order.
    fn bodies(&self, mut of_task: impl FnMut(&Task) -> Option<Vec<Term>>) -> Vec<(usize, Term)> {
        let placed =
            |task: &Task| task.group.positions.clone().into_iter().zip(of_task(task).unwrap_or_default());
        self.tasks.iter().flat_map(placed).sorted().collect()
    }
}

impl Strategy for Enumerative {
    fn step(&mut self, cx: &mut Context) -> Step {
        let _timer = cx.stats.time(Phase::Enumerate);
        let settled = self.bodies(|task| task.bodies.clone()).into_iter();
        let Some(task) = self.tasks.iter_mut().find(|task| task.bodies.is_none()) else {
            return Step::candidate(settled.map(|(_, body)| body).collect(), Polish::None);
        };
        let search = task.search.get_or_insert_with(|| {
            let definitions =
                settled.map(|(position, body)| (cx.spec.unknowns[position].function, body)).collect_vec();
            search_for(cx, &task.group, &definitions)
        });
        let progress = search.step(cx, self.may_grow);
        cx.charge(search.work() - task.charged);
        task.charged = search.work();
        match progress {
            Progress::Searching => {}
            Progress::Found(bodies) => task.bodies = Some(bodies),
            Progress::Exhausted(reason) if self.may_grow => return Step::exhausted(reason),
            Progress::Exhausted(_) => return Step::Ended(End::OutOfMemory),
        }
        let bytes: usize = self.tasks.iter().flat_map(|task| &task.search).map(|search| search.bytes()).sum();
        self.may_grow = self.may_grow && self.memory.grow_to(HEADROOM * bytes);
        Step::Searching
    }

    fn refuted(&mut self, cx: &mut Context, valuation: &Valuation) {
        let _timer = cx.stats.time(Phase::Enumerate);
        let mut is_wrong = false;
        for task in &mut self.tasks {
            if is_wrong && task.group.is_dependent {
                *task = Task::new(task.group.clone());
            } else if let Some(search) = &mut task.search
                && search.refuted(cx, valuation)
            {
                task.bodies = None;
                is_wrong = true;
            }
        }
        // If only Z3 can see what is wrong, as under a quantifier, it gets every tuple in turn.
        if !is_wrong {
            self.pass_over(cx);
        }
    }

    /// Only a search of tuples of all unknowns meets every candidate in turn, so the others give way to one.
    fn pass_over(&mut self, cx: &mut Context) -> bool {
        if let [Task { search: Some(search), bodies, .. }] = &mut self.tasks[..]
            && search.skip()
        {
            *bodies = None;
        } else {
            self.tasks = vec![Task::whole(cx)];
        }
        true
    }

    fn near_miss(&self, cx: &mut Context) -> Option<Vec<Term>> {
        let bodies =
            self.bodies(|task| task.bodies.clone().or_else(|| task.search.as_ref()?.near_miss(&mut cx.pool)));
        (bodies.len() == cx.spec.unknowns.len()).then(|| bodies.into_iter().map(|(_, body)| body).collect())
    }
}
