//! Boolean functions of a few inputs, in grammars of gates whose depth may be bounded.

mod decompose;
mod gates;
mod table;

use std::rc::Rc;

use decompose::{Circuit, OutOfFuel, Search};
pub(crate) use gates::{Gate, Gates};
pub(crate) use table::{Table, Target};

use alchemist_term::Number;

use crate::grammar;
use crate::pointwise::{Oracle, Relation};
use crate::remainder::Remainder;
use crate::spec::Valuation;
use crate::strategy::{Step, Strategy};
use crate::verify::{Argument, Witness};
use crate::workspace::Workspace;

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
    reserved: usize,
    is_refuted: bool,
}

pub(crate) fn start(work: &mut Workspace) -> Result<Box<dyn Strategy>, String> {
    let declined = "the problem is not about one Boolean function of a few inputs";
    let &[function] = &work.spec.unknowns[..] else { return Err(declined.to_owned()) };
    let (pool, signature) = (&work.problem.pool, work.problem.pool.function(function));
    if !gates::is_boolean(pool, signature) {
        return Err(declined.to_owned());
    }
    let (arity, grammar) = (signature.params.len(), grammar::of(work, 0));
    let gates = Gates::new(&mut work.problem.pool, function, &grammar).ok_or(declined)?;
    let relation = Relation::new(work, &Remainder::new(work), function)?;
    let (mut oracle, mut target, mut instances) =
        (Oracle::new(work, relation)?, Target::default(), Vec::new());
    for row in gates::rows(arity) {
        let inputs: Vec<Number> = row.iter().map(|&truth| i64::from(truth).into()).collect();
        if let Some((sample, _)) = oracle.sample(work, &inputs) {
            target.require(&row, sample.outputs.contains(&Number::ONE));
            instances.extend(oracle.relation.witness(work, &inputs).instances);
        }
    }
    let argument = Argument::TruthTables { unknown: 0 };
    let witness = Some(Witness { instances, inputs: "on the whole truth table".to_owned(), argument });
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
        reserved: 0,
        is_refuted: false,
    }))
}

impl Strategy for Decomposition {
    fn step(&mut self, work: &mut Workspace) -> Step {
        let is_stuck = self.limit > LARGEST || self.is_refuted;
        if let Some(witness) =
            self.witness.take_if(|_| self.best.is_none() && (is_stuck || self.spent > PATIENCE))
        {
            return Step::Witness(witness);
        }
        let growth = self.search.memory() - std::mem::replace(&mut self.reserved, self.search.memory());
        if is_stuck || !work.budget.reserve(growth) {
            return Step::GaveUp("found no decomposition into the grammar's gates".to_owned());
        }
        // While it is cheap, rising limits find the smallest circuit. Then any will do, to be improved.
        let (fuel, is_eager) = (FIRST_FUEL + self.spent / 8, self.spent > PATIENCE);
        self.search.fuel = fuel;
        let found = self.search.find(0, self.target, self.limit, is_eager);
        self.spent += fuel - self.search.fuel;
        work.charge(fuel - self.search.fuel);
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
                Step::Candidate(vec![self.search.term(&mut work.problem.pool, 0, best)])
            }
            _ => Step::Searching,
        }
    }

    /// Constraints that relate several rows are more than a truth table can say.
    fn refuted(&mut self, _: &mut Workspace, _: &Valuation) {
        self.is_refuted = true;
    }
}
