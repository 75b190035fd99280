//! The evaluator: terms compiled to a flat list of steps, to be run on many inputs.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::{Fun, Op, Pool, Routine, Term, Value, apply};

type Values = smallvec::SmallVec<[Value; 8]>;

/// Some terms, ready to be evaluated without recursion or allocation.
///
/// Expand macros first, with [`Pool::inline`]. A variable that is not an input is unspecified.
#[derive(Debug, Clone)]
pub struct Program {
    /// The inputs, then the constants and each step's result.
    slots: Vec<Value>,
    steps: Vec<Step>,
    operands: Vec<u32>,
    outputs: Vec<u32>,
    input_count: usize,
    /// The steps that each routine may take.
    fuel: usize,
    /// Those that they took in the last run.
    burnt: usize,
}

#[derive(Debug, Clone)]
struct Step {
    op: Op,
    routine: Option<Box<Routine>>,
    operands: Range<u32>,
    result: u32,
    /// Whether it is a `store` into an array that an earlier step made, and that nothing later reads.
    spends_array: bool,
}

impl Program {
    /// Compiles `outputs` as functions of `inputs`, which may be any terms.
    pub fn new(pool: &Pool, inputs: &[Term], outputs: &[Term]) -> Program {
        let mut slot_of: FxHashMap<Term, u32> = inputs.iter().copied().zip(0..).collect();
        let mut slots = vec![Value::Unspecified; inputs.len()];
        let (mut steps, mut operands) = (Vec::new(), Vec::new());
        for term in pool.evaluation_order(outputs, |term| slot_of.contains_key(&term)) {
            let result = slots.len() as u32;
            if *slot_of.entry(term).or_insert(result) != result {
                continue;
            }
            slots.push(pool.value(term).cloned().unwrap_or(Value::Unspecified));
            if !matches!(pool.op(term), Op::Const(_) | Op::Var(_)) {
                let start = operands.len() as u32;
                operands.extend(pool.operands(term).iter().map(|arg| slot_of[arg]));
                let operands = start..operands.len() as u32;
                let routine = Routine::of(pool, term).map(Box::new);
                steps.push(Step { op: pool.op(term), routine, operands, result, spends_array: false });
            }
        }
        let outputs = outputs.iter().map(|output| slot_of[output]).collect();
        let fuel = Routine::SEARCH_FUEL;
        let mut program =
            Program { slots, steps, operands, outputs, input_count: inputs.len(), fuel, burnt: 0 };
        if program.steps.iter().any(|step| step.op == Op::Store) {
            program.find_spent_arrays();
        }
        program
    }

    /// Gives recursive functions as many steps as a proof may take.
    pub fn for_proof(self) -> Program {
        Program { fuel: Routine::PROOF_FUEL, ..self }
    }

    /// Without this, a chain of stores would keep every array along it.
    fn find_spent_arrays(&mut self) {
        let mut is_needed = vec![false; self.slots.len()];
        for &output in &self.outputs {
            is_needed[output as usize] = true;
        }
        for step in self.steps.iter_mut().rev() {
            let operands = &self.operands[step.operands.start as usize..step.operands.end as usize];
            if step.op == Op::Store {
                let array = operands[0] as usize;
                step.spends_array = array >= self.input_count && !is_needed[array];
            }
            for &operand in operands {
                is_needed[operand as usize] = true;
            }
        }
    }

    /// Evaluates on `inputs` and gives the first output. Calls are unspecified.
    pub fn run(&mut self, inputs: impl IntoIterator<Item = Value>) -> &Value {
        self.run_with(inputs, |_, _| Value::Unspecified)
    }

    /// Like [`run`](Program::run), with `call` giving the value of each call on its arguments.
    pub fn run_with(
        &mut self,
        inputs: impl IntoIterator<Item = Value>,
        mut call: impl FnMut(Fun, &[Value]) -> Value,
    ) -> &Value {
        for (slot, input) in self.slots[..self.input_count].iter_mut().zip(inputs) {
            *slot = input;
        }
        self.burnt = 0;
        for step in &self.steps {
            let operands = &self.operands[step.operands.start as usize..step.operands.end as usize];
            let args = operands.iter().map(|&slot| &self.slots[slot as usize]);
            self.slots[step.result as usize] = match (step.op, &step.routine) {
                (Op::Call(function), _) => call(function, &args.cloned().collect::<Values>()),
                (op, None) => apply(op, args),
                (_, Some(routine)) => {
                    let mut fuel = self.fuel;
                    let result = routine.run(&args.cloned().collect::<Values>(), &mut fuel, &mut call);
                    self.burnt += self.fuel - fuel;
                    result
                }
            };
            if step.spends_array {
                self.slots[operands[0] as usize] = Value::Unspecified;
            }
        }
        self.outputs.first().map_or(&Value::Unspecified, |&slot| &self.slots[slot as usize])
    }

    /// The value that the output at `position` had in the last run.
    #[inline]
    pub fn output(&self, position: usize) -> &Value {
        &self.slots[self.outputs[position] as usize]
    }

    /// The values that the outputs had in the last run.
    pub fn outputs(&self) -> impl ExactSizeIterator<Item = &Value> {
        self.outputs.iter().map(|&slot| &self.slots[slot as usize])
    }

    /// The number of operations in one run, with those that recursive functions took in the last.
    pub fn cost(&self) -> usize {
        self.steps.len() + self.burnt
    }
}

impl Pool {
    /// The value of a term without macros; unspecified if that depends on a variable.
    pub fn evaluate(&self, term: Term) -> Value {
        self.value(term).cloned().unwrap_or_else(|| Program::new(self, &[], &[term]).run([]).clone())
    }
}
