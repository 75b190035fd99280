//! One unknown of a coupled search, and the evaluation of calls under a choice of terms.

use alchemist_term::{Fun, Sort, Term, Value};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::bank::Bank;
use super::cells::{Cell, Cells, is_specified, unspecified};
use super::kernel::Lane;
use super::rules::{Rules, START};
use super::tree::Inputs;
use crate::context::Context;
use crate::sample::Sampler;

/// Random points tell apart terms that the specification's instances have not.
const RANDOM_POINTS: usize = 4;
const MOST_RANDOM_POINTS: usize = 64;

pub(super) struct Member {
    pub function: Fun,
    pub rules: Rules,
    /// It is on the first of `points`.
    pub bank: Bank,
    pub is_exhausted: bool,
    /// The arguments that it has been called with.
    pub points: IndexSet<Lane, FxBuildHasher>,
    param_sorts: Vec<Sort>,
    random: Sampler,
    drawn: usize,
}

impl Member {
    pub fn new(cx: &mut Context, cells: &mut Cells, position: usize, definitions: &[(Fun, Term)]) -> Member {
        let rules = Rules::new(cx, cells, position, definitions);
        let pool = &cx.pool;
        let mut member = Member {
            function: cx.spec.unknowns[position].function,
            bank: Bank::new(&rules, Inputs { rows: 1, columns: Vec::new() }),
            is_exhausted: false,
            points: IndexSet::default(),
            param_sorts: rules.scope.params.iter().map(|&param| pool.sort(param)).collect(),
            random: Sampler::new(pool, &rules.scope.params, &[cx.spec.formula]).with_tokens(),
            drawn: 0,
            rules,
        };
        member.add_random_points(cx, cells);
        member.restart();
        member
    }

    /// Says whether there was room for more.
    pub fn add_random_points(&mut self, cx: &mut Context, cells: &mut Cells) -> bool {
        let count = self.drawn.max(RANDOM_POINTS).min(MOST_RANDOM_POINTS - self.drawn);
        for _ in 0..count {
            self.points.insert(self.encode(cells, &self.random.draw(&mut cx.rng)));
        }
        self.drawn += count;
        count > 0
    }

    fn encode(&self, cells: &mut Cells, args: &[Value]) -> Lane {
        args.iter().zip(&self.param_sorts).map(|(value, &sort)| cells.encode(value, sort)).collect()
    }

    pub fn has_new_points(&self) -> bool {
        self.points.len() > self.bank.inputs.rows
    }

    /// Starts a bank on all points, unless it has them already.
    pub fn restart(&mut self) {
        if self.has_new_points() || self.bank.level == 0 {
            let column = |param| self.points.iter().map(|point| point[param]).collect();
            let columns = (0..self.param_sorts.len()).map(column).collect();
            self.bank = Bank::new(&self.rules, Inputs { rows: self.points.len(), columns });
            self.is_exhausted = false;
        }
    }

    pub fn cost(&self, id: usize) -> usize {
        self.bank.shelves[START].cost(id)
    }

    /// No term will ever cost more than this.
    pub fn dearest(&self) -> usize {
        if self.is_exhausted {
            self.cost(self.bank.shelves[START].len().saturating_sub(1))
        } else {
            usize::MAX
        }
    }

    /// Whether a term has a value at every point, as far as the bank can tell.
    pub fn is_specified(&self, id: usize) -> bool {
        let sort = self.rules.symbols[START].sort;
        !self.rules.callees.is_empty()
            || self.bank.shelves[START].values(id).iter().all(|&cell| is_specified(cell, sort))
    }
}

/// A term for each of the first members.
pub(super) struct Tuple<'a> {
    pub members: &'a [Member],
    pub chosen: &'a [usize],
}

impl Tuple<'_> {
    #[inline]
    pub fn at_point(&self, cells: &mut Cells, position: usize, point: usize) -> Cell {
        let (member, id) = (&self.members[position], self.chosen[position]);
        match member.bank.shelves[START].values(id).get(point) {
            Some(&cell) if member.rules.callees.is_empty() => cell,
            _ => self.evaluate(cells, member, START, id, &member.points[point]),
        }
    }

    fn position(&self, function: Fun) -> Option<usize> {
        self.members[..self.chosen.len()].iter().position(|member| member.function == function)
    }

    pub fn call(&self, cells: &mut Cells, function: Fun, args: &[Cell], sort: Sort) -> Cell {
        match self.position(function) {
            Some(position) => {
                self.evaluate(cells, &self.members[position], START, self.chosen[position], args)
            }
            None => unspecified((function, args), sort),
        }
    }

    /// A call on values. Its member and point are added to `calls`.
    pub fn on_values(
        &self,
        cells: &mut Cells,
        function: Fun,
        args: &[Value],
        calls: &mut Vec<(usize, Lane)>,
    ) -> Value {
        let Some(position) = self.position(function).filter(|_| args.iter().all(Value::is_specified)) else {
            return Value::Unspecified;
        };
        let member = &self.members[position];
        let point = member.encode(cells, args);
        let result = self.evaluate(cells, member, START, self.chosen[position], &point);
        calls.push((position, point));
        cells.decode(result, member.rules.symbols[START].sort)
    }

    fn evaluate(&self, cells: &mut Cells, member: &Member, symbol: usize, id: usize, args: &[Cell]) -> Cell {
        let (rule, links) = member.bank.shelves[symbol].node(&member.rules, id);
        let rule = &member.rules.rules[rule];
        let operand = |(&hole, &id): (&usize, &u32)| self.evaluate(cells, member, hole, id as usize, args);
        let operands: Lane = rule.holes.iter().zip(links).map(operand).collect();
        let input =
            |input: usize| operands.get(input).copied().unwrap_or_else(|| args[input - operands.len()]);
        cells.work += 20;
        rule.kernel
            .once(cells, input, &mut |cells, function, args, sort| self.call(cells, function, args, sort))
    }
}
