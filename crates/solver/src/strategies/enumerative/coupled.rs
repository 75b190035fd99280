//! The search for unknowns whose calls are nested or tied to each other: tuples of terms by total
//! cost, each tried on the instances of the specification that refuted earlier ones.

use alchemist_term::{Fun, Junction, Op, Pool, Program, Term, Value};
use itertools::Itertools;

use super::bank::Growth;
use super::cells::{Cell, Cells};
use super::kernel::{Kernel, Lane};
use super::member::{Member, Tuple};
use super::rules::START;
use super::{Progress, STEP};
use crate::context::Context;
use crate::context::Count;
use alchemist_problem::Valuation;

const MOST_VALUATIONS: usize = 2048;

/// A conjunct at one valuation.
struct Instance {
    kernel: Kernel,
    /// Its inputs: the calls whose arguments are known, each as a member and one of its points.
    calls: Vec<(usize, usize)>,
}

struct Conjunct {
    formula: Term,
    program: Program,
    /// The last member that it depends on.
    last: usize,
    is_ground: bool,
}

pub(super) struct Coupled {
    pub cells: Cells,
    members: Vec<Member>,
    conjuncts: Vec<Conjunct>,
    valuations: Vec<Valuation>,
    /// For each member, the instances that can be tried once it and those before it are chosen.
    instances: Vec<Vec<Instance>>,
    /// The total cost in hand, and each member's term so far.
    total: usize,
    chosen: Vec<usize>,
    /// The first term to try for the next member.
    next: usize,
    /// The last member that has had a turn at this total.
    deepest: usize,
    /// Whether every tuple has been tried.
    is_exhausted: bool,
    /// The work when the banks were started.
    start: usize,
}

impl Coupled {
    pub fn new(
        cx: &mut Context,
        positions: &[usize],
        conjuncts: &[Term],
        definitions: &[(Fun, Term)],
        valuations: &[Valuation],
    ) -> Coupled {
        let mut cells = Cells::new();
        let members = positions
            .iter()
            .map(|&position| Member::new(cx, &mut cells, position, definitions))
            .collect_vec();
        let conjuncts =
            conjuncts.iter().flat_map(|&conjunct| conclusions(&mut cx.pool, conjunct)).collect_vec();
        let pool = &cx.pool;
        let conjunct = |formula: &Term| {
            let calls = cx.spec.calls(pool, *formula);
            let is_called =
                |member: &Member| calls.iter().any(|&call| pool.op(call) == Op::Call(member.function));
            Conjunct {
                formula: *formula,
                program: Program::new(pool, &cx.spec.variables, &[*formula]),
                last: members.iter().rposition(is_called).unwrap_or(0),
                is_ground: !pool.subterms(&[*formula]).into_iter().any(|term| pool.is_variable(term)),
            }
        };
        let conjuncts = conjuncts.iter().map(conjunct).sorted_by_key(|conjunct| conjunct.last).collect();
        let instances = members.iter().map(|_| Vec::new()).collect();
        Coupled {
            cells,
            total: members.len(),
            members,
            conjuncts,
            valuations: valuations.to_vec(),
            instances,
            chosen: Vec::new(),
            next: 0,
            deepest: 0,
            is_exhausted: false,
            start: 0,
        }
    }

    pub fn bytes(&self) -> usize {
        self.cells.bytes() + self.members.iter().map(|member| member.bank.bytes()).sum::<usize>()
    }

    pub fn step(&mut self, cx: &mut Context, may_grow: bool) -> Progress {
        let until = self.cells.work + STEP;
        // A bank merges terms that only new points tell apart, but starting again has to be paid for.
        if self.members.iter().any(Member::has_new_points) && self.cells.work > self.start + self.start / 2 {
            self.restart();
        }
        while self.cells.work < until {
            let (level, member) = (self.most_cost(), &mut self.members[self.chosen.len()]);
            if member.bank.level < level && !member.is_exhausted {
                member.is_exhausted =
                    !may_grow || member.bank.grow(&member.rules, &mut self.cells, until) == Growth::Exhausted;
                cx.stats.add(Count::Terms, std::mem::take(&mut member.bank.seen));
            } else if std::mem::take(&mut self.is_exhausted) {
                let more = self
                    .members
                    .iter_mut()
                    .map(|member| member.has_new_points() || member.add_random_points(cx, &mut self.cells));
                if !may_grow || more.filter(|&more| more).count() == 0 {
                    return Progress::Exhausted;
                }
                self.restart();
            } else if self.advance(until) && !self.is_refuted_natively(cx) {
                let (pool, members) = (&mut cx.pool, self.members.iter().zip(&self.chosen));
                let term = |(member, &id): (&Member, &usize)| {
                    member.bank.tree(&member.rules, START, id).term(&member.rules, &self.cells, pool)
                };
                return Progress::Found(members.map(term).collect());
            }
        }
        Progress::Searching
    }

    fn restart(&mut self) {
        self.members.iter_mut().for_each(Member::restart);
        (self.total, self.chosen, self.next, self.start) =
            (self.members.len(), Vec::new(), 0, self.cells.work);
    }

    /// The most that the next member's term can cost.
    fn most_cost(&self) -> usize {
        let spent: usize = self.members.iter().zip(&self.chosen).map(|(member, &id)| member.cost(id)).sum();
        self.total - spent - (self.members.len() - self.chosen.len() - 1)
    }

    /// Chooses the next member's next term that passes its instances, or else backtracks. Says
    /// whether that completes a tuple.
    fn advance(&mut self, until: usize) -> bool {
        let (depth, most) = (self.chosen.len(), self.most_cost());
        let (shelf, is_last) = (&self.members[depth].bank.shelves[START], depth + 1 == self.members.len());
        let ids = self.next.max(if is_last { shelf.within(most - 1) } else { 0 })..shelf.within(most);
        (self.cells.work, self.deepest) = (self.cells.work + 40, self.deepest.max(depth));
        self.chosen.push(0);
        for id in ids {
            self.chosen[depth] = id;
            if self.passes(depth) {
                self.next = 0;
                return is_last;
            } else if self.cells.work >= until {
                self.give_up(depth);
                return false;
            }
        }
        match depth.checked_sub(1) {
            Some(earlier) => self.give_up(earlier),
            None => {
                // Members that were not reached have no term to wait for.
                let reached = &self.members[..=std::mem::take(&mut self.deepest)];
                self.is_exhausted = self.total
                    > reached.iter().map(Member::dearest).fold(self.members.len(), usize::saturating_add);
                (self.total, self.chosen, self.next) = (self.total + 1, Vec::new(), 0);
            }
        }
        false
    }

    /// Takes back the choice for the member at `depth`, and those after it.
    fn give_up(&mut self, depth: usize) {
        self.next = self.chosen[depth] + 1;
        self.chosen.truncate(depth);
    }

    fn passes(&mut self, depth: usize) -> bool {
        let (tuple, cells) = (Tuple { members: &self.members, chosen: &self.chosen }, &mut self.cells);
        let fails = |instance: &Instance| {
            let inputs: Lane =
                instance.calls.iter().map(|&(member, point)| tuple.at_point(cells, member, point)).collect();
            cells.work += 30;
            instance.kernel.once(cells, |input| inputs[input], &mut |cells, f, args, sort| {
                tuple.call(cells, f, args, sort)
            }) == 0
        };
        // What refutes one term is likely to refute the next.
        let failed = self.instances[depth].iter().position(fails);
        failed.inspect(|&at| self.instances[depth][at / 2..=at].rotate_right(1)).is_none()
            && self.members[depth].is_specified(self.chosen[depth])
    }

    fn is_refuted_natively(&mut self, cx: &mut Context) -> bool {
        let Some(at) = (0..self.valuations.len()).find(|&at| self.refutes(cx, at)) else { return false };
        self.valuations[..=at].rotate_right(1);
        true
    }

    /// Takes in a counterexample, and says whether it shows the tuple to be wrong.
    pub fn refuted(&mut self, cx: &mut Context, valuation: &Valuation) -> bool {
        self.valuations.extend(crate::sample::neighbours(&cx.pool, &cx.spec, &mut cx.rng, valuation));
        self.valuations.insert(0, valuation.clone());
        self.valuations.truncate(MOST_VALUATIONS);
        self.refutes(cx, 0)
    }

    /// Moves past the tuple, though nothing is known against it.
    pub fn skip(&mut self) {
        self.give_up(self.members.len() - 1);
    }

    /// Whether a conjunct fails at one of the valuations. If so, it becomes an instance.
    fn refutes(&mut self, cx: &mut Context, at: usize) -> bool {
        let (tuple, mut calls) = (Tuple { members: &self.members, chosen: &self.chosen }, Vec::new());
        let mut fails = |conjunct: &mut Conjunct| {
            calls.clear();
            self.cells.work += 50 + 20 * conjunct.program.cost();
            let call =
                |function, args: &[Value]| tuple.on_values(&mut self.cells, function, args, &mut calls);
            conjunct.program.run_with(self.valuations[at].iter().cloned(), call).as_bool() == Some(false)
        };
        let is_due = |conjunct: &Conjunct| at == 0 || !conjunct.is_ground;
        let Some(position) =
            self.conjuncts.iter_mut().position(|conjunct| is_due(conjunct) && fails(conjunct))
        else {
            return false;
        };
        calls
            .into_iter()
            .for_each(|(member, point): (usize, Lane)| _ = self.members[member].points.insert(point));
        let Conjunct { formula, last, .. } = self.conjuncts[position];
        let instance = self.instance(cx, formula, at);
        self.instances[last].splice(..0, instance);
        self.give_up(last);
        true
    }

    fn instance(&mut self, cx: &mut Context, formula: Term, at: usize) -> Option<Instance> {
        let pool = &mut cx.pool;
        let bindings = cx.spec.bindings(pool, &self.valuations[at]);
        let formula = pool.substitute(formula, bindings);
        let formula = pool.simplify(formula);
        let (mut inputs, mut calls) = (Vec::new(), Vec::new());
        for term in pool.subterms(&[formula]) {
            self.cells.work += 1000;
            let member = self.members.iter().position(|member| pool.op(term) == Op::Call(member.function));
            if member.is_none() && matches!(pool.op(term), Op::Call(_)) {
                return None;
            }
            let mut encode = |&arg: &Term| -> Option<Cell> {
                Some(self.cells.encode(&pool.literal(arg)?, pool.sort(arg)))
            };
            if let Some(member) = member
                && let Some(point) = pool.args(term).iter().map(&mut encode).collect()
            {
                inputs.push(term);
                calls.push((member, self.members[member].points.insert_full(point).0));
            }
        }
        Some(Instance { kernel: Kernel::new(pool, &mut self.cells, &inputs, formula)?, calls })
    }
}

/// Formulas whose conjunction is `formula`. Splitting a conclusion lets the part about one unknown
/// rule out its terms before the others are chosen.
fn conclusions(pool: &mut Pool, formula: Term) -> Vec<Term> {
    let Some(Junction { is_conjunction, mut parts }) = pool.split(formula, true) else {
        return vec![formula];
    };
    match parts.pop() {
        Some((_, true)) if is_conjunction => pool.flatten(Op::And, &[formula]),
        Some((last, true)) => {
            let premises = parts.into_iter().map(|(part, _)| part).collect_vec();
            let conclusions = conclusions(pool, last).into_iter();
            conclusions
                .map(|conclusion| pool.with_args(formula, &[&premises[..], &[conclusion]].concat()))
                .collect()
        }
        _ => vec![formula],
    }
}
