//! Terms compiled to loops over cells: each operator runs on many lanes before the next one starts.

use alchemist_term::bitvec::{combine, compare};
use alchemist_term::{
    BvOp, BvRelation, FloatOp, Fun, Op, Pool, Routine, Sort, StrOp, Term, Value, apply, string,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::cells::{Cell, Cells, EMPTY_TEXT, Point, are_plain, unspecified, word_width};
use crate::context::price;

/// The lanes that one vector instruction serves.
const VECTOR: usize = 4;
/// A longer string is not built, and counts as unspecified: a few doublings would fill any memory.
const LONGEST_TEXT: usize = 1 << 16;

/// So many results of recursive calls are kept, in a few megabytes. The first are those of the commonest arguments.
const MOST_RESULTS: usize = 1 << 15;

/// Gives the value, of some sort, of a call on a point.
pub(super) type Callee<'a> = &'a mut dyn FnMut(&mut Cells, Fun, &[Cell], Sort) -> Cell;

/// The callee for functions of which nothing is known.
pub(crate) fn uninterpreted(_: &mut Cells, function: Fun, point: &[Cell], sort: Sort) -> Cell {
    unspecified((function, point), sort)
}

/// A term without macros. Each step fills one register, and the last is the result.
pub(crate) struct Kernel {
    steps: Vec<Step>,
}

enum Step {
    Input(usize),
    Constant(Cell),
    Apply(Operation),
}

struct Operation {
    op: Op,
    routine: Option<Routine>,
    /// The functions that the routine may call, each with the sorts that it takes and gives.
    callees: Vec<(Fun, Vec<Sort>, Sort)>,
    sort: Sort,
    /// Each operand's register and sort.
    operands: SmallVec<[(usize, Sort); 3]>,
}

impl Kernel {
    /// `root` as a function of `inputs`, unless it has another variable.
    pub fn new(pool: &Pool, cells: &mut Cells, inputs: &[Term], root: Term) -> Option<Kernel> {
        let mut steps = Vec::new();
        let mut registers = FxHashMap::default();
        for term in pool.evaluation_order(&[root], |term| inputs.contains(&term)) {
            let sort = pool.sort(term);
            let step = if let Some(input) = inputs.iter().position(|&input| input == term) {
                Step::Input(input)
            } else if let Some(value) = pool.value(term) {
                Step::Constant(cells.encode(value, sort))
            } else if pool.is_variable(term) || pool.op(term).is_quantifier() {
                return None;
            } else {
                let operands =
                    pool.operands(term).iter().map(|arg| (registers[arg], pool.sort(*arg))).collect();
                let routine = Routine::of(pool, term);
                let callees = if routine.is_some() { callees(pool, term) } else { Vec::new() };
                Step::Apply(Operation { op: pool.op(term), routine, callees, sort, operands })
            };
            registers.insert(term, steps.len());
            steps.push(step);
        }
        Some(Kernel { steps })
    }

    /// The result on `lanes` lanes, given a column for each input. Calls are uninterpreted.
    pub fn on_columns<'a>(
        &self,
        cells: &mut Cells,
        lanes: usize,
        column: impl Fn(usize) -> &'a [Cell],
    ) -> Vec<Cell> {
        let mut registers = cells.spare.pop().unwrap_or_default();
        let load = |input, out: &mut [Cell]| out.copy_from_slice(column(input));
        let results = self.run(cells, &mut registers, lanes, load, &mut uninterpreted).to_vec();
        cells.spare.push(registers);
        cells.work += price::ALLOCATION;
        results
    }

    /// The result on one lane.
    pub fn once(&self, cells: &mut Cells, input: impl Fn(usize) -> Cell, callee: Callee) -> Cell {
        let mut registers = cells.spare.pop().unwrap_or_default();
        let result = self.run(cells, &mut registers, 1, |position, out| out[0] = input(position), callee)[0];
        cells.spare.push(registers);
        result
    }

    /// After a run of a term that is an `ite`, the values of its test and its results.
    pub fn tests_and_results<'a>(&self, registers: &'a [Cell], lanes: usize) -> [&'a [Cell]; 2] {
        let Some(Step::Apply(ite)) = self.steps.last() else { unreachable!("an ite is an operation") };
        [ite.operands[0].0, self.steps.len() - 1].map(|register| &registers[register * lanes..][..lanes])
    }

    /// The result on `lanes` lanes, for which `load` fills in each input.
    #[inline]
    pub fn run<'a>(
        &self,
        cells: &mut Cells,
        registers: &'a mut Vec<Cell>,
        lanes: usize,
        mut load: impl FnMut(usize, &mut [Cell]),
        callee: Callee,
    ) -> &'a [Cell] {
        if registers.len() < self.steps.len() * lanes {
            registers.resize(self.steps.len() * lanes, 0);
        }
        cells.work += (price::LOOP + price::CELL * (lanes / VECTOR)) * self.steps.len();
        for (register, step) in self.steps.iter().enumerate() {
            let (done, rest) = registers.split_at_mut(register * lanes);
            let out = &mut rest[..lanes];
            match step {
                Step::Input(position) => load(*position, out),
                Step::Constant(cell) => out.fill(*cell),
                Step::Apply(operation) => {
                    if !operation.on_words(done, out) && !operation.on_plain(cells, done, out) {
                        operation.on_values(cells, done, out, callee);
                    }
                }
            }
        }
        &registers[(self.steps.len() - 1) * lanes..][..lanes]
    }
}

fn callees(pool: &Pool, root: Term) -> Vec<(Fun, Vec<Sort>, Sort)> {
    let signature = |term| {
        let Op::Call(function) = pool.op(term) else { return None };
        Some((function, pool.args(term).iter().map(|&arg| pool.sort(arg)).collect(), pool.sort(term)))
    };
    pool.subterms(&[root]).into_iter().filter_map(signature).collect()
}

#[inline(always)]
fn map(out: &mut [Cell], a: &[Cell], mut f: impl FnMut(Cell) -> Cell) {
    out.iter_mut().zip(a).for_each(|(out, &a)| *out = f(a));
}

#[inline(always)]
fn zip(out: &mut [Cell], a: &[Cell], b: &[Cell], mut f: impl FnMut(Cell, Cell) -> Cell) {
    out.iter_mut().zip(a).zip(b).for_each(|((out, &a), &b)| *out = f(a, b));
}

/// A `match` with one arm for each variant, in which `$fixed` is that variant as a constant. Each
/// arm then compiles to a loop of its own.
macro_rules! specialise {
    ($value:expr, $enum:ident: $($variant:ident)*, $fixed:ident => $body:expr) => {
        match $value {
            $($enum::$variant => {
                const $fixed: $enum = $enum::$variant;
                $body
            })*
        }
    };
}

impl Operation {
    #[inline(always)]
    fn operand<'a>(&self, done: &'a [Cell], lanes: usize, position: usize) -> &'a [Cell] {
        &done[self.operands[position].0 * lanes..][..lanes]
    }

    /// Runs an operator on bit-vectors that fit in cells, if it is one of the usual.
    fn on_words(&self, done: &[Cell], out: &mut [Cell]) -> bool {
        let Some(width) = self.operands.first().and_then(|operand| word_width(operand.1)) else {
            return false;
        };
        let lanes = out.len();
        let arg = |position| self.operand(done, lanes, position);
        match (self.op, self.operands.len()) {
            (Op::Bv(op), 2) => specialise!(
                op, BvOp: And Or Xor Nand Nor Xnor Add Sub Mul Udiv Urem Sdiv Srem Smod Shl Lshr Ashr,
                OP => zip(out, arg(0), arg(1), |a, b| combine(OP, width, &a, &b))
            ),
            (Op::BvCompare(relation), 2) => specialise!(
                relation, BvRelation: Ult Ule Ugt Uge Slt Sle Sgt Sge,
                RELATION => zip(out, arg(0), arg(1), |a, b| compare(RELATION, width, &a, &b).into())
            ),
            (Op::BvNot, _) => map(out, arg(0), |a| combine(BvOp::Nand, width, &a, &a)),
            (Op::BvNeg, _) => map(out, arg(0), |a| combine(BvOp::Sub, width, &0, &a)),
            (Op::Eq, 2) => zip(out, arg(0), arg(1), |a, b| (a == b).into()),
            _ => return false,
        }
        true
    }

    /// Runs one of the usual operators on truths, integers and strings, if all of them are plain.
    fn on_plain(&self, cells: &mut Cells, done: &[Cell], out: &mut [Cell]) -> bool {
        let lanes = out.len();
        let arg = |position| self.operand(done, lanes, position);
        let inspected = if self.op == Op::Ite { 1 } else { self.operands.len() };
        if !(0..inspected).all(|position| are_plain(arg(position))) {
            return false;
        }
        let order = |out: &mut [Cell], low, high, strict: bool| {
            zip(out, arg(low), arg(high), |low, high| (low as i64 + i64::from(strict) <= high as i64).into())
        };
        match (self.op, self.operands.len()) {
            (Op::Ite, _) => {
                let branches = arg(1).iter().zip(arg(2));
                for ((out, &test), (&then, &otherwise)) in out.iter_mut().zip(arg(0)).zip(branches) {
                    *out = otherwise ^ (then ^ otherwise) & test.wrapping_neg();
                }
                return true;
            }
            (Op::And | Op::Or, count) => {
                out.copy_from_slice(arg(0));
                for next in (1..count).map(arg) {
                    let pairs = out.iter_mut().zip(next);
                    match self.op {
                        Op::And => pairs.for_each(|(a, b)| *a &= b),
                        _ => pairs.for_each(|(a, b)| *a |= b),
                    }
                }
            }
            (Op::Not, _) => map(out, arg(0), |a| a ^ 1),
            (Op::Implies, 2) => order(out, 0, 1, false),
            (Op::Eq, 2) => zip(out, arg(0), arg(1), |a, b| (a == b).into()),
            (Op::Xor | Op::Distinct, 2) => zip(out, arg(0), arg(1), |a, b| (a != b).into()),
            (Op::Le | Op::Lt, 2) => order(out, 0, 1, self.op == Op::Lt),
            (Op::Ge | Op::Gt, 2) => order(out, 1, 0, self.op == Op::Gt),
            (Op::Add, 2) => zip(out, arg(0), arg(1), Cell::wrapping_add),
            (Op::Sub, 2) => zip(out, arg(0), arg(1), Cell::wrapping_sub),
            (Op::Sub, 1) => map(out, arg(0), Cell::wrapping_neg),
            (Op::Mul, 2) => zip(out, arg(0), arg(1), |a, b| (a as i64).saturating_mul(b as i64) as Cell),
            (Op::Str(op), count) => {
                return on_text(op, cells, [0, 1, 2].map(|at| arg(at.min(count - 1))), count, out);
            }
            _ => return false,
        }
        // A number that has outgrown its cell has to be boxed.
        !self.sort.is_numeric() || are_plain(out)
    }

    fn by_routine(&self, routine: &Routine, cells: &mut Cells, values: &[Value], callee: Callee) -> Value {
        let mut fuel = Routine::SEARCH_FUEL;
        let mut call = |function, args: &[Value]| match self.callees.iter().find(|it| it.0 == function) {
            Some((_, sorts, sort)) if args.iter().all(Value::is_specified) => {
                let point = cells.encode_all(args, sorts);
                let result = callee(cells, function, &point, *sort);
                cells.decode(result, *sort)
            }
            _ => Value::Unspecified,
        };
        let result = routine.run(values, &mut fuel, &mut call);
        cells.work += price::EVALUATION * (Routine::SEARCH_FUEL - fuel);
        result
    }

    /// Runs any operator, one lane at a time.
    fn on_values(&self, cells: &mut Cells, done: &[Cell], out: &mut [Cell], callee: Callee) {
        let lanes = out.len();
        cells.work += price::ALLOCATION * lanes;
        // A function among the operands may call an unknown, whose body changes.
        let is_first_order = self.operands.iter().all(|operand| !matches!(operand.1, Sort::Function(_)));
        let is_cached = matches!(self.op, Op::Recur(_)) && is_first_order;
        for (lane, out) in out.iter_mut().enumerate() {
            let args: Point = self.operands.iter().map(|operand| done[operand.0 * lanes + lane]).collect();
            if let Op::Call(function) = self.op {
                *out = callee(cells, function, &args, self.sort);
                continue;
            } else if is_cached && let Some(&known) = cells.results.get(&(self.op, args.clone())) {
                *out = known;
                continue;
            }
            let decode = |(&cell, operand): (&Cell, &(usize, Sort))| cells.decode(cell, operand.1);
            let values: SmallVec<[Value; 3]> = args.iter().zip(&self.operands).map(decode).collect();
            let result = match &self.routine {
                Some(routine) => self.by_routine(routine, cells, &values, callee),
                None => apply(self.op, values.iter()),
            };
            *out = match result {
                Value::Unspecified => match either_zero(self.op, &values) {
                    Some(zero) => cells.encode(&zero, self.sort),
                    None => unspecified((self.op, &args), self.sort),
                },
                value => cells.encode(&value, self.sort),
            };
            if is_cached && cells.results.len() < MOST_RESULTS {
                cells.results.insert((self.op, args), *out);
            }
        }
    }
}

/// A choice for the least or the greatest of two zeros, without which no row would accept it. A right body is
/// right for any choice, and the perverse one is likeliest to expose a wrong body.
fn either_zero(op: Op, values: &[Value]) -> Option<Value> {
    match (op, values) {
        (Op::Float(op @ (FloatOp::Min | FloatOp::Max)), [Value::Float(zero), Value::Float(_)]) => {
            Some(Value::Float(zero.with_sign(op == FloatOp::Max)))
        }
        _ => None,
    }
}

/// Runs one of the usual operators on strings. Operands past `count` repeat the last.
fn on_text(op: StrOp, cells: &mut Cells, [a, b, c]: [&[Cell]; 3], count: usize, out: &mut [Cell]) -> bool {
    let mut buffer = Vec::new();
    let mut build = |cells: &mut Cells, parts: &dyn Fn(&Cells) -> [&[u32]; 3]| {
        buffer.clear();
        parts(cells).iter().for_each(|part| buffer.extend_from_slice(part));
        cells.work += price::TEXT + price::CELL * buffer.len();
        if buffer.len() > LONGEST_TEXT { unspecified(&buffer, Sort::String) } else { cells.intern(&buffer) }
    };
    cells.work += price::PROBE * out.len();
    for (out, ((&a, &b), &c)) in out.iter_mut().zip(a.iter().zip(b).zip(c)) {
        *out = match op {
            StrOp::Concat if count == 2 => build(cells, &|cells| [cells.text(a), cells.text(b), &[]]),
            StrOp::At | StrOp::Substr => {
                let length = if op == StrOp::At { 1 } else { c as i64 };
                match string::substring(cells.text(a), b as i64, length).len() {
                    0 => EMPTY_TEXT,
                    taken if taken == cells.text(a).len() => a,
                    taken => build(cells, &|cells| [&cells.text(a)[b as usize..][..taken], &[], &[]]),
                }
            }
            StrOp::Replace => match string::find(cells.text(a), cells.text(b), 0) {
                Some(at) if b != c => build(cells, &|cells| {
                    string::splice(cells.text(a), at, cells.text(b).len(), cells.text(c))
                }),
                _ => a,
            },
            StrOp::Len => cells.text(a).len() as Cell,
            StrOp::IndexOf => string::index_of(cells.text(a), cells.text(b), c as i64) as Cell,
            StrOp::PrefixOf => cells.text(b).starts_with(cells.text(a)).into(),
            StrOp::SuffixOf => cells.text(b).ends_with(cells.text(a)).into(),
            StrOp::Contains => string::find(cells.text(a), cells.text(b), 0).is_some().into(),
            _ => return false,
        };
    }
    true
}
