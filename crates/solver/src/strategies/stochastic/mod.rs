//! The stochastic strategy: a Metropolis walk over derivations (Schkufza et al., ASPLOS 2013; Alur
//! et al., FMCAD 2013), scored on a few cases by the outputs, or output bits, that are wrong.

mod moves;

use alchemist_problem::Valuation;
use alchemist_term::{Fun, Sort, Term};
use fastrand::Rng;
use itertools::Itertools;

use crate::behaviour::{
    Allowed, Cell, Cells, CompiledGrammar, Examples, Kernel, Point, uninterpreted, word_width,
};
use crate::context::{Allowance, Context, Count, End, Phase, Polish, Step, Strategy, price};
use crate::grammar::START;
use moves::{Scored, Walk};

/// How unlikely it is to accept a move that makes one more case wrong: e to minus this.
const COLDNESS: f64 = 2.0;
/// What a node costs, in cases. It keeps derivations short, and lets ties drift.
const NODE_COST: f64 = 0.12;
/// What a wrong word costs at least, in cases. The rest goes by its wrong bits.
const WRONG_WORD: f64 = 0.2;
/// Each move is scored on all cases in focus, so they are few until more are needed.
const FIRST_CASES: usize = 8;
/// The moves, for each node, that go into shortening derivations that are right on the cases in focus.
const POLISH: usize = 40;
/// A walk that has grown larger is fitting cases one by one.
const MOST_NODES: usize = 120;
/// A walk starts from derivations of this height, and for so many moves. Each later one is a little longer.
const FIRST_HEIGHT: usize = 3;
const FIRST_MOVES: usize = 20_000;

/// What a tuple of derivations is scored on.
enum Cases {
    /// The rows of one unknown. Its derivations carry their outputs on those that are in focus.
    Rows(Box<Examples>),
    /// Each conjunct at each valuation.
    Instances { conjuncts: Vec<Kernel>, valuations: Vec<Point>, sorts: Vec<Sort> },
}

struct Metropolis {
    cells: Cells,
    functions: Vec<Fun>,
    walks: Vec<Walk>,
    cases: Cases,
    /// The cases that are scored. One joins whenever it is the first to be wrong.
    focus: Vec<usize>,
    current: Vec<Scored>,
    errors: f64,
    moves: usize,
    /// The move at which the next walk starts, and that by which a finite grammar has been walked through.
    restart_at: usize,
    last_move: f64,
    /// The moves since the derivations were last wrong or longer.
    calm: usize,
    memory: Allowance,
    /// Whether Z3 has refuted a candidate in which evaluation sees no fault.
    is_blind: bool,
}

pub(crate) fn start(cx: &mut Context) -> Result<Box<dyn Strategy>, End> {
    let mut cells = Cells::default();
    let functions = cx.spec.functions().collect_vec();
    if functions.is_empty() {
        return Err(End::unsuited("a problem without a function to synthesise"));
    }
    let cases = Cases::new(cx, &mut cells);
    let walks =
        (0..functions.len()).map(|at| Walk::new(CompiledGrammar::of(cx, &mut cells, at, &[]))).collect_vec();
    Ok(Box::new(Metropolis {
        last_move: FIRST_MOVES as f64 * walks.iter().map(|walk| walk.grammar.count()).product::<f64>(),
        focus: (0..cases.len()).take(FIRST_CASES).collect(),
        cells,
        functions,
        walks,
        cases,
        current: Vec::new(),
        errors: 0.0,
        moves: 0,
        restart_at: 0,
        calm: 0,
        memory: cx.memory.another(),
        is_blind: false,
    }))
}

impl Cases {
    fn new(cx: &mut Context, cells: &mut Cells) -> Cases {
        let spec = cx.spec.clone();
        if spec.unknowns.len() == 1
            && let Some(examples) = Examples::new(cx, cells, 0, &spec.conjuncts)
        {
            return Cases::Rows(Box::new(examples));
        }
        let conjuncts = spec
            .conjuncts
            .iter()
            .filter_map(|&conjunct| Kernel::new(&cx.pool, cells, &spec.variables, conjunct))
            .collect();
        let sorts = spec.variables.iter().map(|&variable| cx.pool.sort(variable)).collect_vec();
        let valuations =
            cx.valuations().iter().map(|valuation| cells.encode_all(valuation, &sorts)).collect();
        Cases::Instances { conjuncts, valuations, sorts }
    }

    fn len(&self) -> usize {
        match self {
            Cases::Rows(examples) => examples.len(),
            Cases::Instances { conjuncts, valuations, .. } => conjuncts.len() * valuations.len(),
        }
    }
}

impl Metropolis {
    /// How wrong `bodies` are on one case, from 0 to 1. For a row, `output` may be their value there.
    fn error(&mut self, bodies: &[Scored], case: usize, output: Option<Cell>) -> f64 {
        let Metropolis { walks, cells, functions, cases, .. } = self;
        match cases {
            Cases::Rows(examples) => {
                let grammar = &walks[0].grammar;
                let output =
                    output.unwrap_or_else(|| grammar.value_at(cells, &bodies[0], examples.point(case)));
                match (examples.allowed(case), word_width(grammar.sort())) {
                    (Allowed::Exactly(wanted), Some(width)) if wanted != output => {
                        // Half of the bits are right by chance.
                        let wrong_bits = 2.0 * f64::from((wanted ^ output).count_ones()) / f64::from(width);
                        WRONG_WORD + (1.0 - WRONG_WORD) * wrong_bits.min(1.0)
                    }
                    _ => f64::from(!examples.accepts(cells, case, output)),
                }
            }
            Cases::Instances { conjuncts, valuations, .. } => {
                let callee = &mut |cells: &mut Cells, function, point: &[Cell], sort| match functions
                    .iter()
                    .position(|&unknown| unknown == function)
                {
                    Some(position) => walks[position].grammar.value_at(cells, &bodies[position], point),
                    None => uninterpreted(cells, function, point, sort),
                };
                let valuation = &valuations[case / conjuncts.len()];
                f64::from(
                    conjuncts[case % conjuncts.len()].once(cells, |input| valuation[input], callee) == 0,
                )
            }
        }
    }

    /// The errors of `bodies` on the cases in focus, unless they pass `limit`.
    fn errors(&mut self, bodies: &[Scored], limit: f64) -> Option<f64> {
        let mut sum = 0.0;
        for at in 0..self.focus.len() {
            sum += self.error(bodies, self.focus[at], bodies[0].value.outputs.get(at).copied());
            if sum > limit {
                return None;
            }
        }
        Some(sum)
    }

    /// Goes on from `bodies`, scored on the cases that are now in focus.
    fn rescore(&mut self, bodies: Vec<Scored>) {
        if let Cases::Rows(examples) = &self.cases {
            self.walks[0].points = examples.select(&self.focus);
        }
        let bodies = self
            .walks
            .iter()
            .zip(&bodies)
            .map(|(walk, body)| walk.refreshed(&mut self.cells, body))
            .collect_vec();
        self.errors = self.errors(&bodies, f64::MAX).expect("there is no limit");
        self.current = bodies;
    }

    /// Brings a case that the current derivations get wrong into focus, and says whether there was one.
    fn focus_on_fault(&mut self) -> bool {
        let current = self.current.clone();
        let wrong = (0..self.cases.len()).rfind(|&case| self.error(&current, case, None) > 0.0);
        self.focus.extend(wrong);
        self.rescore(current);
        wrong.is_some()
    }

    fn try_move(&mut self, rng: &mut Rng) {
        let which = rng.usize(..self.walks.len());
        let nodes = self.current[which].value.nodes;
        let position = rng.usize(..nodes);
        let moved = self.walks[which].moved(&mut self.cells, rng, START, &self.current[which], position);
        let Some(moved) = moved.filter(|moved| moved.value.nodes <= MOST_NODES) else { return };
        let growth = moved.value.nodes as f64 - nodes as f64;
        // Drawing the tolerance first lets most moves be rejected after a case or two. Right
        // derivations are only shortened.
        let limit = if self.errors > 0.0 {
            self.errors - rng.f64().ln() / COLDNESS - growth * NODE_COST
        } else {
            (-growth).min(0.0)
        };
        let mut next = self.current.clone();
        next[which] = moved;
        if let Some(errors) = self.errors(&next, limit) {
            self.errors = errors;
            self.current = next;
            if growth < 0.0 {
                self.calm = 0;
            }
        }
    }

    fn bodies(&self, cx: &mut Context) -> Vec<Term> {
        self.walks
            .iter()
            .zip(&self.current)
            .map(|(walk, body)| walk.grammar.term(&mut cx.pool, body))
            .collect()
    }

    fn walk(&mut self, cx: &mut Context) -> Step {
        let until = self.cells.work + price::STEP;
        while self.cells.work < until {
            if self.moves == self.restart_at {
                let fresh = self
                    .walks
                    .iter()
                    .map(|walk| walk.random(&mut self.cells, &mut cx.rng, START, FIRST_HEIGHT));
                let Some(fresh) = fresh.collect() else {
                    return Step::exhausted("a grammar derives no term");
                };
                self.rescore(fresh);
                self.restart_at += FIRST_MOVES + self.moves / 8;
            }
            self.try_move(&mut cx.rng);
            self.moves += 1;
            self.cells.work += price::ALLOCATION;
            self.calm = if self.errors == 0.0 { self.calm + 1 } else { 0 };
            let nodes: usize = self.current.iter().map(|body| body.value.nodes).sum();
            if self.calm > POLISH * nodes && !self.focus_on_fault() {
                return Step::candidate(self.bodies(cx), Polish::None);
            }
        }
        Step::Searching
    }
}

impl Strategy for Metropolis {
    fn step(&mut self, cx: &mut Context) -> Step {
        let _timer = cx.stats.time(Phase::Enumerate);
        if !self.memory.grow_to(self.cells.bytes()) {
            return Step::Ended(End::OutOfMemory);
        } else if self.is_blind {
            return Step::exhausted("only Z3 can see what is wrong with the candidates");
        } else if self.moves as f64 > self.last_move {
            return Step::exhausted("no term of a finite grammar was found to meet the constraints");
        }
        let moves_before = self.moves;
        let step = self.walk(cx);
        cx.stats.add(Count::Terms, self.moves - moves_before);
        cx.charge(std::mem::take(&mut self.cells.work));
        step
    }

    fn refuted(&mut self, _: &mut Context, valuation: &Valuation) {
        match &mut self.cases {
            Cases::Rows(examples) => examples.add(&mut self.cells, valuation),
            Cases::Instances { valuations, sorts, .. } => {
                valuations.push(self.cells.encode_all(valuation, sorts))
            }
        }
        self.is_blind = !self.focus_on_fault();
    }

    fn near_miss(&self, cx: &mut Context) -> Option<Vec<Term>> {
        (!self.current.is_empty()).then(|| self.bodies(cx))
    }
}
