//! The bank of each unknown in a coupled search, and the value of a call under a choice of terms.

use alchemist_term::{Fun, Sort, Term, Value};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::behaviour::{Cell, Cells, CompiledGrammar, Point, Points, is_specified, uninterpreted};
use crate::context::{Context, price};
use crate::grammar::{START, Scales};
use crate::sample::Sampler;
use crate::strategies::enumerative::bank::{Bank, Terms};

/// Random points tell apart terms that the specification's instances have not. Their number
/// doubles each time that the terms run out.
const FIRST_RANDOM_POINTS: usize = 4;
const MOST_RANDOM_POINTS: usize = 64;
/// A fold calls its step at other points for each term, so those of the last terms say little of the next.
const POINTS_IF_PASSED: usize = 32;

/// The terms that may be one unknown's body.
pub(super) struct Enumerator {
    pub function: Fun,
    pub grammar: CompiledGrammar,
    /// It is on the first of `points`.
    pub bank: Bank,
    pub is_exhausted: bool,
    /// Where the unknown has been called, and some random points.
    pub points: IndexSet<Point, FxBuildHasher>,
    sampler: Sampler,
    drawn: usize,
}

impl Enumerator {
    pub fn new(
        cx: &mut Context,
        cells: &mut Cells,
        position: usize,
        definitions: &[(Fun, Term)],
        scales: Scales,
    ) -> Enumerator {
        let grammar = CompiledGrammar::weighed(cx, cells, position, definitions, scales);
        let mut enumerator = Enumerator {
            function: cx.spec.unknowns[position].function,
            bank: Bank::new(&grammar, Points::new(0, []), |_| false),
            is_exhausted: false,
            points: IndexSet::default(),
            sampler: Sampler::new(&cx.pool, &grammar.scope.params, &[cx.spec.formula]).with_tokens(),
            drawn: 0,
            grammar,
        };
        let is_passed = cx.spec.passes_unknowns(&cx.pool, &[cx.spec.formula]);
        while enumerator.drawn < if is_passed { POINTS_IF_PASSED } else { FIRST_RANDOM_POINTS } {
            enumerator.add_random_points(cx, cells);
        }
        enumerator.restart();
        enumerator
    }

    /// Says whether there was room for more.
    pub fn add_random_points(&mut self, cx: &mut Context, cells: &mut Cells) -> bool {
        let count = self.drawn.max(FIRST_RANDOM_POINTS).min(MOST_RANDOM_POINTS - self.drawn);
        for _ in 0..count {
            self.points.insert(cells.encode_all(&self.sampler.draw(&mut cx.rng), &self.grammar.param_sorts));
        }
        self.drawn += count;
        count > 0
    }

    pub fn has_new_points(&self) -> bool {
        self.points.len() > self.bank.points.len
    }

    /// Starts a bank on all points, unless it has them already.
    pub fn restart(&mut self) {
        if self.has_new_points() {
            self.bank =
                Bank::new(&self.grammar, Points::new(self.grammar.param_sorts.len(), &self.points), |_| {
                    false
                });
            self.is_exhausted = false;
        }
    }

    pub fn bodies(&self) -> &Terms {
        &self.bank.terms[START]
    }

    /// No body will ever cost more than this.
    pub fn dearest(&self) -> usize {
        if self.is_exhausted { self.bodies().dearest() } else { usize::MAX }
    }

    /// Whether a body has a value at every point, as far as the bank can tell.
    pub fn is_specified(&self, id: usize) -> bool {
        self.grammar.has_calls
            || self.bodies().values(id).iter().all(|&cell| is_specified(cell, self.grammar.sort()))
    }
}

/// The id of a body for each of the first unknowns.
pub(super) struct Tuple<'a> {
    pub unknowns: &'a [Enumerator],
    pub ids: &'a [usize],
}

impl Tuple<'_> {
    /// The value of the unknown at `position` on one of its own points.
    #[inline]
    pub fn at_point(&self, cells: &mut Cells, position: usize, point: usize) -> Cell {
        let unknown = &self.unknowns[position];
        match unknown.bodies().values(self.ids[position]).get(point) {
            Some(&cell) if !unknown.grammar.has_calls => cell,
            _ => self.evaluate(cells, unknown, START, self.ids[position], &unknown.points[point]),
        }
    }

    fn position(&self, function: Fun) -> Option<usize> {
        self.unknowns[..self.ids.len()].iter().position(|unknown| unknown.function == function)
    }

    /// The value of `function`, if it is a weight symbol of one of the chosen bodies.
    fn weight(&self, function: Fun) -> Option<Value> {
        self.unknowns.iter().zip(self.ids).find_map(|(unknown, &id)| {
            let scale = unknown.grammar.scope.scales.symbols().position(|symbol| symbol == function)?;
            Some(unknown.bodies().weights[id][scale].into())
        })
    }

    pub fn call(&self, cells: &mut Cells, function: Fun, point: &[Cell], sort: Sort) -> Cell {
        match self.position(function) {
            Some(position) => {
                self.evaluate(cells, &self.unknowns[position], START, self.ids[position], point)
            }
            None => match self.weight(function) {
                Some(weight) => cells.encode(&weight, sort),
                None => uninterpreted(cells, function, point, sort),
            },
        }
    }

    /// A call on values. The unknown's position and the point are added to `calls`.
    pub fn on_values(
        &self,
        cells: &mut Cells,
        function: Fun,
        args: &[Value],
        calls: &mut Vec<(usize, Point)>,
    ) -> Value {
        let Some(position) = self.position(function).filter(|_| args.iter().all(Value::is_specified)) else {
            return self.weight(function).unwrap_or(Value::Unspecified);
        };
        let unknown = &self.unknowns[position];
        let point = cells.encode_all(args, &unknown.grammar.param_sorts);
        let result = self.evaluate(cells, unknown, START, self.ids[position], &point);
        calls.push((position, point));
        cells.decode(result, unknown.grammar.sort())
    }

    fn evaluate(
        &self,
        cells: &mut Cells,
        unknown: &Enumerator,
        symbol: usize,
        id: usize,
        point: &[Cell],
    ) -> Cell {
        let (rule, operands) = unknown.bank.terms[symbol].unpack(&unknown.grammar, id);
        let operands: Point =
            operands.map(|(symbol, id)| self.evaluate(cells, unknown, symbol, id, point)).collect();
        cells.work += price::EVALUATION;
        let callee =
            &mut |cells: &mut Cells, function, point: &[Cell], sort| self.call(cells, function, point, sort);
        unknown.grammar.apply_at(cells, rule, point, &operands, callee)
    }
}
