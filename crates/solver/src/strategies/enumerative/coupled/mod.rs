//! The search for unknowns whose calls are nested or tied to each other: tuples of terms by total
//! cost, each tried on the instances of the specification that refuted earlier ones.

mod tuple;

use alchemist_problem::Valuation;
use alchemist_term::{Fun, Op, Pool, Program, Term, Value};
use itertools::Itertools;

use super::bank::Growth;
use super::groups::{GroupSearch, NO_TERM_FITS, Progress};
use crate::behaviour::{Cell, Cells, Kernel, Point};
use crate::context::{Context, Count, Work, price};
use crate::grammar::{Derivation, START, Scales};
use crate::sample::neighbours;
use tuple::{Enumerator, Tuple};

/// To try a tuple on more valuations takes longer than to ask Z3.
const MOST_SUSPECTS: usize = 2048;

/// A conjunct at one valuation.
struct Instance {
    kernel: Kernel,
    /// Its inputs: the calls whose arguments are known, each as an unknown and one of its points.
    calls: Vec<(usize, usize)>,
}

struct Conjunct {
    formula: Term,
    program: Program,
    /// The last unknown that it depends on.
    last: usize,
    is_ground: bool,
}

#[derive(Default)]
pub(super) struct Coupled {
    cells: Cells,
    unknowns: Vec<Enumerator>,
    conjuncts: Vec<Conjunct>,
    /// The board's valuations and their neighbours, those that refuted a tuple last coming first.
    suspects: Vec<Valuation>,
    /// For each unknown, the instances that can be tried once it and those before it are chosen.
    instances: Vec<Vec<Instance>>,
    /// The total cost in hand, and the ids of the first unknowns' bodies.
    total: usize,
    chosen: Vec<usize>,
    /// The first body to try for the next unknown.
    next: usize,
    /// The last unknown that has had a turn at this total.
    deepest: usize,
    /// Whether every tuple has been tried.
    is_exhausted: bool,
    /// The last tuple that passed all instances.
    last_tuple: Option<Vec<Derivation>>,
    restart_at: Work,
}

impl Coupled {
    /// It tracks the specification's weights if it is given their `ceilings`.
    pub fn new(
        cx: &mut Context,
        positions: &[usize],
        conjuncts: &[Term],
        definitions: &[(Fun, Term)],
        ceilings: &[Option<i64>],
    ) -> Coupled {
        let mut cells = Cells::default();
        let enumerator = |&position: &usize| {
            let scales = Scales::of(cx, position, ceilings);
            Enumerator::new(cx, &mut cells, position, definitions, scales)
        };
        let unknowns = positions.iter().map(enumerator).collect_vec();
        let conjunct = |formula| {
            let ops = cx.pool.subterms(&[formula]).into_iter().map(|term| cx.pool.op(term)).collect_vec();
            let is_read = |unknown: &Enumerator| {
                let mut functions = unknown.grammar.scope.scales.symbols().chain([unknown.function]);
                functions.any(|function| ops.contains(&Op::Call(function)))
            };
            Conjunct {
                formula,
                program: Program::new(&cx.pool, &cx.spec.variables, &[formula]),
                last: unknowns.iter().rposition(is_read).unwrap_or(0),
                is_ground: !ops.iter().any(|op| matches!(op, Op::Var(_))),
            }
        };
        let conjuncts =
            conjuncts.iter().copied().map(conjunct).sorted_by_key(|conjunct| conjunct.last).collect();
        let instances = unknowns.iter().map(|_| Vec::new()).collect();
        let suspects = cx.valuations();
        Coupled {
            cells,
            total: unknowns.len(),
            unknowns,
            conjuncts,
            suspects,
            instances,
            ..Coupled::default()
        }
    }

    /// A bank merges terms that only new points tell apart, but starting again has to be paid for:
    /// the next time is when the work has grown by half.
    fn restart(&mut self) {
        self.unknowns.iter_mut().for_each(Enumerator::restart);
        self.restart_at = self.cells.work + self.cells.work / 2;
        self.start_total(self.unknowns.len());
    }

    fn start_total(&mut self, total: usize) {
        self.total = total;
        self.chosen.clear();
        self.next = 0;
    }

    /// Restarts on more points, and says whether there were any.
    fn refine(&mut self, cx: &mut Context) -> bool {
        let mut has_more = false;
        for unknown in &mut self.unknowns {
            has_more |= unknown.has_new_points() || unknown.add_random_points(cx, &mut self.cells);
        }
        self.restart();
        has_more
    }

    /// The most that the next unknown's body can cost, if each later one is to cost at least 1.
    fn most_cost(&self) -> usize {
        let spent: usize =
            self.unknowns.iter().zip(&self.chosen).map(|(unknown, &id)| unknown.bodies().cost(id)).sum();
        self.total - spent - (self.unknowns.len() - self.chosen.len() - 1)
    }

    /// Chooses the next unknown's next body that passes its instances, or else backtracks. Says
    /// whether that completes a tuple.
    fn advance(&mut self, until: Work) -> bool {
        let depth = self.chosen.len();
        let is_last = depth + 1 == self.unknowns.len();
        let most = self.most_cost();
        let bodies = self.unknowns[depth].bodies();
        // The last unknown has to use up the total.
        let first = if is_last { bodies.within(most - 1) } else { 0 };
        self.cells.work += price::ALLOCATION;
        self.deepest = self.deepest.max(depth);
        self.chosen.push(0);
        for id in self.next.max(first)..bodies.within(most) {
            self.chosen[depth] = id;
            if self.passes(depth) {
                self.next = 0;
                return is_last;
            } else if self.cells.work >= until {
                self.backtrack(depth);
                return false;
            }
        }
        if depth > 0 {
            self.backtrack(depth - 1);
        } else {
            // Unknowns that were not reached have no body to wait for.
            let reached = self.unknowns[..=std::mem::take(&mut self.deepest)].iter().map(Enumerator::dearest);
            self.is_exhausted = self.total > reached.fold(self.unknowns.len(), usize::saturating_add);
            self.start_total(self.total + 1);
        }
        false
    }

    /// Takes back the choice for the unknown at `depth`, and those after it.
    fn backtrack(&mut self, depth: usize) {
        self.next = self.chosen[depth] + 1;
        self.chosen.truncate(depth);
    }

    fn passes(&mut self, depth: usize) -> bool {
        let tuple = Tuple { unknowns: &self.unknowns, ids: &self.chosen };
        let cells = &mut self.cells;
        let callee =
            &mut |cells: &mut Cells, function, point: &[Cell], sort| tuple.call(cells, function, point, sort);
        for (at, Instance { kernel, calls }) in self.instances[depth].iter().enumerate() {
            let inputs: Point =
                calls.iter().map(|&(unknown, point)| tuple.at_point(cells, unknown, point)).collect();
            cells.work += price::EVALUATION;
            if kernel.once(cells, |input| inputs[input], callee) == 0 {
                // What refutes one term is likely to refute the next, so it moves halfway to the front.
                self.instances[depth][at / 2..=at].rotate_right(1);
                return false;
            }
        }
        self.unknowns[depth].is_specified(self.chosen[depth])
    }

    /// Whether some suspect refutes the complete tuple.
    fn is_refuted_natively(&mut self, cx: &mut Context) -> bool {
        let derivation =
            |(unknown, &id): (&Enumerator, _)| unknown.bank.derivation(&unknown.grammar, START, id);
        self.last_tuple = Some(self.unknowns.iter().zip(&self.chosen).map(derivation).collect());
        for at in 0..self.suspects.len() {
            if self.is_refuted_by(cx, at) {
                self.suspects[..=at].rotate_right(1);
                return true;
            }
        }
        false
    }

    /// Whether a conjunct fails at one of the suspects. If so, it becomes an instance, and the search backtracks.
    fn is_refuted_by(&mut self, cx: &mut Context, suspect: usize) -> bool {
        let tuple = Tuple { unknowns: &self.unknowns, ids: &self.chosen };
        let valuation = self.suspects[suspect].clone();
        let mut calls = Vec::new();
        for conjunct in self.conjuncts.iter_mut().filter(|conjunct| suspect == 0 || !conjunct.is_ground) {
            calls.clear();
            self.cells.work += price::ALLOCATION + price::EVALUATION * conjunct.program.cost();
            let call =
                |function, args: &[Value]| tuple.on_values(&mut self.cells, function, args, &mut calls);
            if conjunct.program.run_with(valuation.iter().cloned(), call).as_bool() == Some(false) {
                for (unknown, point) in calls {
                    self.unknowns[unknown].points.insert(point);
                }
                let Conjunct { formula, last, .. } = *conjunct;
                let instance = self.instance(cx, formula, &valuation);
                self.instances[last].splice(..0, instance);
                self.backtrack(last);
                return true;
            }
        }
        false
    }

    fn instance(&mut self, cx: &mut Context, formula: Term, valuation: &[Value]) -> Option<Instance> {
        let pool = &mut cx.pool;
        let bindings = cx.spec.bindings(pool, valuation);
        let formula = pool.substitute(formula, bindings);
        let formula = pool.simplify(formula);
        let mut inputs = Vec::new();
        let mut calls = Vec::new();
        for term in pool.subterms(&[formula]) {
            self.cells.work += price::SUBTERM;
            let Op::Call(function) = pool.op(term) else { continue };
            if cx.spec.conditions.weight(pool.op(term)).is_some() {
                continue;
            }
            let position = self.unknowns.iter().position(|unknown| unknown.function == function)?;
            let unknown = &mut self.unknowns[position];
            if let Some(args) =
                pool.args(term).iter().map(|&arg| pool.literal(arg)).collect::<Option<Vec<_>>>()
            {
                let (point, _) =
                    unknown.points.insert_full(self.cells.encode_all(&args, &unknown.grammar.param_sorts));
                inputs.push(term);
                calls.push((position, point));
            }
        }
        Some(Instance { kernel: Kernel::new(pool, &mut self.cells, &inputs, formula)?, calls })
    }
}

impl GroupSearch for Coupled {
    fn step(&mut self, cx: &mut Context, may_grow: bool) -> Progress {
        let until = self.cells.work + price::STEP;
        if self.unknowns.is_empty() {
            return Progress::Exhausted("there is no function to synthesise");
        } else if self.unknowns.iter().any(Enumerator::has_new_points)
            && self.cells.work > self.restart_at
            && may_grow
        {
            self.restart();
        }
        while self.cells.work < until {
            let level = self.most_cost();
            let Enumerator { bank, grammar, is_exhausted, .. } = &mut self.unknowns[self.chosen.len()];
            if bank.level < level && !*is_exhausted {
                *is_exhausted = !may_grow || bank.grow(grammar, &mut self.cells, until) == Growth::Exhausted;
                cx.stats.add(Count::Terms, std::mem::take(&mut bank.seen));
            } else if std::mem::take(&mut self.is_exhausted) {
                if !may_grow || !self.refine(cx) {
                    return Progress::Exhausted(NO_TERM_FITS);
                }
            } else if self.advance(until) && !self.is_refuted_natively(cx) {
                return Progress::Found(self.near_miss(&mut cx.pool).expect("the tuple was noted"));
            }
        }
        Progress::Searching
    }

    fn refuted(&mut self, cx: &mut Context, valuation: &Valuation) -> bool {
        self.suspects.extend(neighbours(&cx.pool, &cx.spec, &mut cx.rng, valuation));
        self.suspects.insert(0, valuation.clone());
        self.suspects.truncate(MOST_SUSPECTS);
        self.is_refuted_by(cx, 0)
    }

    fn skip(&mut self) -> bool {
        self.backtrack(self.unknowns.len() - 1);
        true
    }

    fn near_miss(&self, pool: &mut Pool) -> Option<Vec<Term>> {
        let bodies = self.unknowns.iter().zip(self.last_tuple.as_ref()?);
        Some(bodies.map(|(unknown, body)| unknown.grammar.term(pool, body)).collect())
    }

    fn work(&self) -> Work {
        self.cells.work
    }

    fn bytes(&self) -> usize {
        self.cells.bytes() + self.unknowns.iter().map(|unknown| unknown.bank.bytes()).sum::<usize>()
    }
}
