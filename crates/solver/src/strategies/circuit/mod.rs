//! Boolean functions of a few inputs, in grammars of gates whose depth may be bounded.

mod decompose;
mod gates;
mod table;

use alchemist_problem::Valuation;
use alchemist_term::{Number, Sort};
use alchemist_verify::{Argument, Witness};

use crate::context::{Allowance, Context, End, Polish, Step, Strategy, Work};
use crate::grammar::START;
use crate::relation::{Oracle, Relation};
use crate::residual::Residual;
use decompose::{Circuit, Decomposer, OutOfWork, Preference};
use gates::Gates;
use table::{MOST_INPUTS, Target};

/// The work of the first step. Each starts from the root again, so it also gets an eighth of all before it.
const FIRST_WORK: Work = Work::millis(1);
/// The work that is spent on finding the very smallest circuit, and on improving another.
const PATIENCE: Work = Work::millis(30);
/// A function that needs a larger circuit does not decompose, and is left to other strategies.
const LARGEST: usize = 400;

struct Decomposition {
    decomposer: Decomposer,
    target: Target,
    /// That no circuit meets the target. It is tried when the first search has failed.
    witness: Option<Witness>,
    limit: usize,
    spent: Work,
    best: Option<Circuit>,
    /// The work after which `best` will do.
    enough: Work,
    memory: Allowance,
    is_refuted: bool,
}

pub(crate) fn start(cx: &mut Context) -> Result<Box<dyn Strategy>, End> {
    let unsuited = || End::unsuited("anything but one Boolean function of a few inputs");
    let [unknown] = &cx.spec.unknowns[..] else { return Err(unsuited()) };
    let function = unknown.function;
    let params = cx.pool.function(function).params.clone();
    let mut sorts = params.iter().map(|&param| cx.pool.sort(param)).chain([cx.pool.function(function).sort]);
    if params.len() > MOST_INPUTS || sorts.any(|sort| sort != Sort::Bool) {
        return Err(unsuited());
    }
    let grammar = cx.spec.grammar(&mut cx.pool, 0);
    let decomposer = Decomposer::new(Gates::new(&mut cx.pool, &params, &grammar));
    let relation = Relation::new(cx, &Residual::new(cx), function)?;
    let mut oracle = Oracle::new(cx, relation)?;
    let mut target = Target::default();
    let mut instances = Vec::new();
    for row in gates::rows(params.len()) {
        let inputs: Vec<Number> = row.iter().map(|&truth| i64::from(truth).into()).collect();
        if let Some((sample, _)) = oracle.sample(cx, &inputs) {
            target.require(&row, sample.outputs.contains(&Number::ONE));
            instances.extend(oracle.relation.instances(&mut cx.pool, &inputs));
        }
    }
    Ok(Box::new(Decomposition {
        limit: decomposer.least(START, target),
        decomposer,
        target,
        witness: Some(Witness::Instances(instances, Argument::TruthTables { unknown: 0 })),
        spent: Work::ZERO,
        best: None,
        enough: Work::ZERO,
        memory: cx.memory.another(),
        is_refuted: false,
    }))
}

impl Strategy for Decomposition {
    fn step(&mut self, cx: &mut Context) -> Step {
        let is_stuck = self.limit > LARGEST || self.is_refuted;
        let is_late = self.spent > PATIENCE;
        if self.best.is_none()
            && (is_stuck || is_late)
            && let Some(witness) = self.witness.take()
        {
            return Step::Witness(witness);
        } else if !self.memory.grow_to(self.decomposer.bytes()) {
            return Step::Ended(End::OutOfMemory);
        } else if is_stuck {
            return Step::exhausted("found no decomposition into the grammar's gates");
        }
        // While it is cheap, rising limits find the smallest circuit. Then any will do, to be improved.
        let preference = if is_late { Preference::First } else { Preference::Smallest };
        let (found, work) =
            self.decomposer.search(self.target, self.limit, preference, FIRST_WORK + self.spent / 8);
        self.spent += work;
        cx.charge(work);
        match (found, &self.best) {
            (Ok(Some(circuit)), best) => {
                if best.is_none() && is_late {
                    self.enough = self.spent + PATIENCE;
                }
                self.limit = circuit.size - 1;
                self.best = Some(circuit);
            }
            (Ok(None), Some(_)) => self.enough = Work::ZERO,
            (Ok(None), None) => self.limit += 1 + self.limit / 16,
            (Err(OutOfWork), None) if is_late => self.limit = LARGEST.min(self.limit + 1 + self.limit / 8),
            (Err(OutOfWork), _) => {}
        }
        match &self.best {
            Some(best) if self.spent >= self.enough => {
                Step::candidate(vec![self.decomposer.gates.grammar.term(&mut cx.pool, best)], Polish::None)
            }
            _ => Step::Searching,
        }
    }

    /// Constraints that relate several rows are more than a truth table can say.
    fn refuted(&mut self, _: &mut Context, _: &Valuation) {
        self.is_refuted = true;
    }
}
