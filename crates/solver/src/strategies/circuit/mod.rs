//! Boolean functions of a few inputs, in grammars of gates whose depth may be bounded.

mod decompose;
mod gates;
mod table;

use std::rc::Rc;

use decompose::{Circuit, OutOfFuel, Search};
use gates::Gates;
use table::Target;

use alchemist_term::Number;

use crate::context::Context;
use crate::context::End;
use crate::context::{Allowance, Polish, Work};
use crate::context::{Step, Strategy};
use crate::relation::{Oracle, Relation};
use crate::residual::Residual;
use alchemist_problem::Valuation;
use alchemist_verify::{Argument, Witness};

/// The moves that one step may weigh. A step starts from the root again, so it gets more each time.
const FIRST_FUEL: usize = 10_000;
/// The moves that are spent on finding the very smallest circuit, and on improving another.
const PATIENCE: usize = 300_000;
const LARGEST: u32 = 400;

struct Decomposition {
    search: Search,
    target: Target,
    /// That no circuit meets the target. It is tried when the first search has failed.
    witness: Option<Witness>,
    limit: u32,
    spent: usize,
    best: Option<Rc<Circuit>>,
    /// The work after which `best` will do.
    enough: usize,
    memory: Allowance,
    is_refuted: bool,
}

pub(crate) fn start(cx: &mut Context) -> Result<Box<dyn Strategy>, End> {
    let declined = || End::unsuited("anything but one Boolean function of a few inputs");
    let [alchemist_problem::Unknown { function, .. }] = cx.spec.unknowns[..] else { return Err(declined()) };
    let (pool, signature) = (&cx.pool, cx.pool.function(function));
    if !gates::is_boolean(pool, signature) {
        return Err(declined());
    }
    let (arity, grammar) = (signature.params.len(), cx.spec.grammar(&mut cx.pool, 0));
    let gates = Gates::new(&mut cx.pool, function, &grammar).ok_or_else(declined)?;
    let relation = Relation::new(cx, &Residual::new(cx), function)?;
    let (mut oracle, mut target, mut instances) = (Oracle::new(cx, relation)?, Target::default(), Vec::new());
    for row in gates::rows(arity) {
        let inputs: Vec<Number> = row.iter().map(|&truth| i64::from(truth).into()).collect();
        if let Some((sample, _)) = oracle.sample(cx, &inputs) {
            target.require(&row, sample.outputs.contains(&Number::ONE));
            instances.extend(oracle.relation.instances(&mut cx.pool, &inputs));
        }
    }
    let argument = Argument::TruthTables { unknown: 0 };
    let witness = Some(Witness::Instances(instances, argument));
    let search = Search::new(gates);
    let limit = search.least(0, target);
    Ok(Box::new(Decomposition {
        search,
        target,
        witness,
        limit,
        spent: 0,
        best: None,
        enough: 0,
        memory: cx.memory.another(),
        is_refuted: false,
    }))
}

impl Strategy for Decomposition {
    fn step(&mut self, cx: &mut Context) -> Step {
        let is_stuck = self.limit > LARGEST || self.is_refuted;
        if let Some(witness) =
            self.witness.take_if(|_| self.best.is_none() && (is_stuck || self.spent > PATIENCE))
        {
            return Step::Witness(witness);
        }
        if !self.memory.grow_to(self.search.memory()) {
            return Step::Ended(End::OutOfMemory);
        } else if is_stuck {
            return Step::exhausted("found no decomposition into the grammar's gates");
        }
        // While it is cheap, rising limits find the smallest circuit. Then any will do, to be improved.
        let (fuel, is_eager) = (FIRST_FUEL + self.spent / 8, self.spent > PATIENCE);
        self.search.fuel = fuel;
        let found = self.search.find(0, self.target, self.limit, is_eager);
        self.spent += fuel - self.search.fuel;
        cx.charge(Work::nanos(100) * (fuel - self.search.fuel));
        match (found, &self.best) {
            (Ok(Some(circuit)), best) => {
                self.enough = if best.is_some() {
                    self.enough
                } else if is_eager {
                    self.spent + PATIENCE
                } else {
                    0
                };
                (self.limit, self.best) = (circuit.size - 1, Some(circuit));
            }
            (Ok(None), Some(_)) => self.enough = 0,
            (Ok(None), None) => self.limit += 1 + self.limit / 16,
            (Err(OutOfFuel), None) if is_eager => self.limit = LARGEST.min(self.limit + 1 + self.limit / 8),
            (Err(OutOfFuel), _) => {}
        }
        match &self.best {
            Some(best) if self.spent >= self.enough => {
                Step::candidate(vec![self.search.term(&mut cx.pool, 0, best)], Polish::None)
            }
            _ => Step::Searching,
        }
    }

    /// Constraints that relate several rows are more than a truth table can say.
    fn refuted(&mut self, _: &mut Context, _: &Valuation) {
        self.is_refuted = true;
    }
}
