//! A flat grammar with a kernel for each rule, and so the values of its derivations.

use std::ops::Deref;

use alchemist_problem::Grammar;
use alchemist_term::{Fun, Op, Pool, Sort, Term};

use super::cells::{Cell, Cells, Point, Points};
use super::kernel::{Callee, Kernel, uninterpreted};
use crate::context::Context;
use crate::grammar::{Derivation, Head, IndexedGrammar, Rule, START, Scales, Scope};

pub(crate) struct CompiledGrammar {
    /// New rules come through [`add_rule`](CompiledGrammar::add_rule).
    pub indexed: IndexedGrammar,
    /// Each one's inputs are the holes of its rule, then the parameters.
    pub kernels: Vec<Kernel>,
    pub source: Grammar,
    pub scope: Scope,
    pub param_sorts: Vec<Sort>,
    /// Whether a rule calls a function that has no body yet.
    pub has_calls: bool,
}

impl Deref for CompiledGrammar {
    type Target = IndexedGrammar;

    fn deref(&self) -> &IndexedGrammar {
        &self.indexed
    }
}

impl CompiledGrammar {
    /// The grammar of the unknown at `position`, given the bodies of those that are settled.
    pub fn of(
        cx: &mut Context,
        cells: &mut Cells,
        position: usize,
        definitions: &[(Fun, Term)],
    ) -> CompiledGrammar {
        CompiledGrammar::weighed(cx, cells, position, definitions, Scales::default())
    }

    /// The same, with rules that have the weights of `scales`.
    pub fn weighed(
        cx: &mut Context,
        cells: &mut Cells,
        position: usize,
        definitions: &[(Fun, Term)],
        scales: Scales,
    ) -> CompiledGrammar {
        let source = cx.spec.grammar(&mut cx.pool, position);
        let params = cx.pool.function(cx.spec.unknowns[position].function).params.clone();
        let scope = Scope { params, definitions: definitions.to_vec(), scales };
        CompiledGrammar::new(&mut cx.pool, cells, source, scope, cx.spec.formula)
    }

    /// `(Constant S)` draws from `formula`.
    pub fn new(
        pool: &mut Pool,
        cells: &mut Cells,
        source: Grammar,
        scope: Scope,
        formula: Term,
    ) -> CompiledGrammar {
        let indexed = IndexedGrammar::flat(pool, &source, &scope, formula);
        let kernels = indexed.rules.iter().map(|rule| compile(pool, cells, &scope, rule)).collect();
        let param_sorts = scope.params.iter().map(|&param| pool.sort(param)).collect();
        let meanings: Vec<Term> = indexed.rules.iter().map(|rule| rule.meaning).collect();
        let has_calls = pool.subterms(&meanings).into_iter().any(|term| matches!(pool.op(term), Op::Call(_)));
        CompiledGrammar { indexed, kernels, source, scope, param_sorts, has_calls }
    }

    /// The sort of a body.
    pub fn sort(&self) -> Sort {
        self.symbols[START].sort
    }

    /// Adds a rule that is made of the grammar's own. See [`IndexedGrammar::add_rule`].
    pub fn add_rule(&mut self, pool: &Pool, cells: &mut Cells, symbol: Option<usize>, rule: Rule) -> usize {
        self.kernels.push(compile(pool, cells, &self.scope, &rule));
        self.indexed.add_rule(symbol, rule)
    }

    /// The values of `rule` on `points`, given those of the `operand` in each hole.
    pub fn apply<'a>(
        &self,
        cells: &mut Cells,
        rule: usize,
        points: &'a Points,
        operand: impl Fn(usize) -> &'a [Cell],
    ) -> Vec<Cell> {
        let arity = self.rules[rule].holes.len();
        let column = |input| if input < arity { operand(input) } else { &points.columns[input - arity] };
        self.kernels[rule].on_columns(cells, points.len, column)
    }

    /// The same at one point.
    pub fn apply_at(
        &self,
        cells: &mut Cells,
        rule: usize,
        point: &[Cell],
        operands: &[Cell],
        callee: Callee,
    ) -> Cell {
        let input =
            |input: usize| operands.get(input).copied().unwrap_or_else(|| point[input - operands.len()]);
        self.kernels[rule].once(cells, input, callee)
    }

    /// The values of `derivation` on `points`.
    pub fn values(&self, cells: &mut Cells, derivation: &Derivation, points: &Points) -> Vec<Cell> {
        let operands: Vec<_> =
            derivation.children.iter().map(|child| self.values(cells, child, points)).collect();
        match &derivation.head {
            Head::Rule(rule) => self.apply(cells, *rule, points, |hole| &operands[hole]),
            Head::Constant(value, sort) => vec![cells.encode(value, *sort); points.len],
        }
    }

    /// The same at one point.
    pub fn value_at<V>(&self, cells: &mut Cells, derivation: &Derivation<V>, point: &[Cell]) -> Cell {
        let operands: Point =
            derivation.children.iter().map(|child| self.value_at(cells, child, point)).collect();
        match &derivation.head {
            Head::Rule(rule) => self.apply_at(cells, *rule, point, &operands, &mut uninterpreted),
            Head::Constant(value, sort) => cells.encode(value, *sort),
        }
    }
}

fn compile(pool: &Pool, cells: &mut Cells, scope: &Scope, rule: &Rule) -> Kernel {
    let inputs = [&rule.variables, &scope.params[..]].concat();
    Kernel::new(pool, cells, &inputs, rule.meaning)
        .expect("a flat rule reads only its holes and the parameters")
}
