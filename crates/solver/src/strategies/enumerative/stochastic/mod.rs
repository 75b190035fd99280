//! The stochastic strategy: a Metropolis walk over derivations (Schkufza et al., ASPLOS 2013; Alur
//! et al., FMCAD 2013), scored on a few cases by the outputs, or output bits, that are wrong.

mod derivation;

use std::rc::Rc;

use alchemist_term::{Fun, Sort};
use itertools::Itertools;

use derivation::{Node, Walk};

use super::STEP;
use super::cells::{Cell, Cells, unspecified, word_width};
use super::clause::Want;
use super::examples::Examples;
use super::kernel::{Kernel, Lane};
use super::rules::{Rules, START};
use super::tree::Inputs;
use crate::context::Context;
use crate::context::Count;
use crate::context::End;
use crate::context::Phase;
use crate::context::{Allowance, Polish, Work};
use crate::context::{Step, Strategy};
use alchemist_problem::Valuation;

/// How unlikely it is to accept a move that makes one more case wrong: e to minus this.
const COLDNESS: f64 = 2.0;
/// What a node costs, in cases. It keeps derivations short, and lets ties drift.
const NODE_COST: f64 = 0.12;
const FIRST_CASES: usize = 8;
/// The moves, for each node, that go into shortening derivations that are right on the cases in focus.
const POLISH: usize = 40;
const MOST_NODES: usize = 120;
/// The moves in the first walk. Each later one is a little longer.
const FIRST_MOVES: usize = 20_000;

/// What a tuple of derivations is scored on.
enum Cases {
    /// The rows of one unknown. The walk holds the values on those that are in focus.
    Rows(Box<Examples>),
    /// Each conjunct at each valuation, by their positions.
    Instances { conjuncts: Vec<Kernel>, valuations: Vec<Lane> },
}

struct Metropolis {
    cells: Cells,
    functions: Vec<Fun>,
    walks: Vec<Walk>,
    cases: Cases,
    /// The cases that are scored. One joins whenever it is the first to be wrong.
    focus: Vec<usize>,
    current: Vec<Rc<Node>>,
    errors: f64,
    moves: usize,
    moves_left: usize,
    /// The moves since the derivations were last wrong or longer.
    calm: usize,
    memory: Allowance,
    is_blind: bool,
}

pub(crate) fn start(cx: &mut Context) -> Result<Box<dyn Strategy>, End> {
    let (mut cells, valuations, conjuncts) = (
        Cells::new(),
        cx.board.tests(&mut cx.pool, &cx.spec, &mut cx.rng).to_vec(),
        cx.spec.conjuncts.clone(),
    );
    let functions = cx.spec.functions().collect_vec();
    let examples =
        (functions.len() == 1).then(|| Examples::new(cx, &mut cells, 0, &conjuncts, &valuations)).flatten();
    let walk = |position| {
        let rules = Rules::new(cx, &mut cells, position, &[]);
        let columns = vec![Vec::new(); rules.scope.params.len()];
        Walk::new(rules, Inputs { rows: 0, columns })
    };
    let walks = (0..functions.len()).map(walk).collect();
    let (pool, variables) = (&cx.pool, &cx.spec.variables);
    let cases =
        examples.map(|examples| Cases::Rows(Box::new(examples))).unwrap_or_else(|| Cases::Instances {
            conjuncts: conjuncts
                .iter()
                .filter_map(|&conjunct| Kernel::new(pool, &mut cells, variables, conjunct))
                .collect(),
            valuations: valuations.iter().map(|valuation| encode(cx, &mut cells, valuation)).collect(),
        });
    let (focus, current) = ((0..cases.len()).take(FIRST_CASES).collect(), Vec::new());
    let (errors, moves, moves_left, calm, is_blind) = (0.0, 0, 0, 0, false);
    let mut search = Metropolis {
        cells,
        functions,
        walks,
        cases,
        focus,
        current,
        errors,
        moves,
        moves_left,
        calm,
        memory: cx.memory.another(),
        is_blind,
    };
    search.refocus();
    Ok(Box::new(search))
}

fn encode(cx: &Context, cells: &mut Cells, valuation: &Valuation) -> Lane {
    let sorts = cx.spec.variables.iter().map(|&variable| cx.pool.sort(variable));
    valuation.iter().zip(sorts).map(|(value, sort)| cells.encode(value, sort)).collect()
}

impl Cases {
    fn len(&self) -> usize {
        match self {
            Cases::Rows(examples) => examples.len(),
            Cases::Instances { conjuncts, valuations } => conjuncts.len() * valuations.len(),
        }
    }
}

impl Metropolis {
    /// How wrong `nodes` are on one case, from 0 to 1. For a row, `output` is their value there.
    fn error(&mut self, nodes: &[Rc<Node>], case: usize, output: Option<Cell>) -> f64 {
        let (walks, cells) = (&self.walks, &mut self.cells);
        match &mut self.cases {
            Cases::Rows(examples) => {
                let point = || examples.inputs.columns.iter().map(|column| column[case]).collect::<Lane>();
                let output = output.unwrap_or_else(|| walks[0].at(cells, &nodes[0], &point()));
                match (examples.want(case), word_width(walks[0].rules.symbols[START].sort)) {
                    // Half of the bits are right by chance.
                    (Want::Exactly(wanted), Some(width)) if wanted != output => {
                        0.2 + (1.6 * f64::from((wanted ^ output).count_ones()) / f64::from(width)).min(0.8)
                    }
                    _ => f64::from(!examples.accepts(cells, case, output)),
                }
            }
            Cases::Instances { conjuncts, valuations } => {
                let call = &mut |cells: &mut Cells, function, args: &[Cell], sort: Sort| match self
                    .functions
                    .iter()
                    .position(|&unknown| unknown == function)
                {
                    Some(position) => walks[position].at(cells, &nodes[position], args),
                    None => unspecified((function, args), sort),
                };
                let valuation = &valuations[case / conjuncts.len()];
                f64::from(conjuncts[case % conjuncts.len()].once(cells, |input| valuation[input], call) == 0)
            }
        }
    }

    /// The errors of `nodes` on the cases in focus, unless they pass `limit`.
    fn errors(&mut self, nodes: &[Rc<Node>], limit: f64) -> Option<f64> {
        (0..self.focus.len()).try_fold(0.0, |sum, at| {
            let output = nodes.first().and_then(|node| node.values.get(at)).copied();
            Some(sum + self.error(nodes, self.focus[at], output)).filter(|&sum| sum <= limit)
        })
    }

    fn refocus(&mut self) {
        if let Cases::Rows(examples) = &self.cases {
            self.walks[0].inputs = examples.inputs.select(&self.focus);
        }
        let current =
            self.walks.iter().zip(&self.current).map(|(walk, node)| walk.refreshed(&mut self.cells, node));
        let current = current.collect_vec();
        self.errors =
            if current.is_empty() { 0.0 } else { self.errors(&current, f64::MAX).unwrap_or(f64::MAX) };
        self.current = current;
    }

    /// Brings a case that the current derivations get wrong into focus, if there is one.
    fn finds_fault(&mut self) -> bool {
        let current = self.current.clone();
        let wrong = (0..self.cases.len()).rev().find(|&case| self.error(&current, case, None) > 0.0);
        self.focus.extend(wrong);
        self.refocus();
        wrong.is_some()
    }

    fn try_move(&mut self, rng: &mut fastrand::Rng) -> Option<()> {
        let (which, mut next) = (rng.usize(..self.walks.len()), self.current.clone());
        let (old, position) = (&self.current[which], rng.usize(..self.current[which].count));
        next[which] = self.walks[which]
            .moved(&mut self.cells, rng, START, old, position)
            .filter(|new| new.count <= MOST_NODES)?;
        // Drawing the tolerance first lets most moves be rejected after a case or two.
        let growth = next[which].count as f64 - old.count as f64;
        let tolerance = if self.errors == 0.0 { 0.0 } else { -rng.f64().ln() / COLDNESS };
        let limit = self.errors + tolerance - growth * NODE_COST;
        self.errors = self.errors(&next, if self.errors == 0.0 { limit.min(0.0) } else { limit })?;
        self.calm = if growth < 0.0 { 0 } else { self.calm };
        self.current = next;
        Some(())
    }
}

impl Strategy for Metropolis {
    fn step(&mut self, cx: &mut Context) -> Step {
        let (_timer, before, moves) = (cx.stats.time(Phase::Enumerate), self.cells.work, self.moves);
        if !self.memory.grow_to(self.cells.bytes()) {
            return Step::Ended(End::OutOfMemory);
        } else if self.is_blind || self.walks.is_empty() {
            return Step::exhausted("only Z3 can see what is wrong with the candidates");
        }
        if self.moves as f64
            > FIRST_MOVES as f64 * self.walks.iter().map(|walk| walk.derivations).product::<f64>()
        {
            return Step::exhausted("walked a finite grammar in vain");
        }
        let mut is_right = false;
        while !is_right && self.cells.work < before + STEP {
            if self.moves_left == 0 {
                let fresh = self.walks.iter().map(|walk| walk.random(&mut self.cells, &mut cx.rng, START, 2));
                let Some(fresh) = fresh.collect() else {
                    return Step::exhausted("a grammar derives no term");
                };
                (self.current, self.moves_left) = (fresh, FIRST_MOVES + self.moves / 8);
                self.refocus();
            }
            self.try_move(&mut cx.rng);
            (self.moves, self.moves_left, self.cells.work) =
                (self.moves + 1, self.moves_left - 1, self.cells.work + 50);
            self.calm = if self.errors == 0.0 { self.calm + 1 } else { 0 };
            is_right = self.calm > POLISH * self.current.iter().map(|node| node.count).sum::<usize>()
                && !self.finds_fault();
        }
        cx.stats.add(Count::Terms, self.moves - moves);
        cx.charge(Work::nanos(1) * (self.cells.work - before));
        let term =
            |(walk, node): (&Walk, &Rc<Node>)| walk.tree(node).term(&walk.rules, &self.cells, &mut cx.pool);
        if is_right {
            Step::candidate(self.walks.iter().zip(&self.current).map(term).collect(), Polish::None)
        } else {
            Step::Searching
        }
    }

    fn refuted(&mut self, cx: &mut Context, valuation: &Valuation) {
        match &mut self.cases {
            Cases::Rows(examples) => examples.add(&mut self.cells, valuation),
            Cases::Instances { valuations, .. } => valuations.push(encode(cx, &mut self.cells, valuation)),
        }
        self.is_blind = !self.finds_fault();
    }
}
