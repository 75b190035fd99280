//! Looks for valuations at which the constraints contradict each other, whatever the grammar.

use alchemist_problem::Valuation;
use alchemist_verify::{Argument, Instance, Witness};

use crate::context::{Context, End, Step, Strategy};
use crate::sample::Sampler;

/// More valuations than this seldom contradict each other where fewer did not, so only later claims have more.
const FIRST_WINDOW: usize = 64;
const WIDEST_WINDOW: usize = 1024;

struct Contradiction {
    /// The size of the board at the last claim.
    seen: usize,
    window: usize,
    /// The valuation for a last claim of its own, until that has been made.
    open: Option<Valuation>,
}

pub(crate) fn start(cx: &mut Context) -> Result<Box<dyn Strategy>, End> {
    let pool = &cx.pool;
    let spec = &cx.spec;
    // With no value given, the variables stay universal, and Z3 looks for instances itself. But under
    // a nested call each instance leads to another, and Z3 does not count that work in full.
    let open = match spec.shape.has_nested_calls {
        true => Sampler::new(pool, &spec.variables, &[spec.formula]).draw(&mut cx.rng).into(),
        false => Valuation::default(),
    };
    Ok(Box::new(Contradiction { seen: 0, window: FIRST_WINDOW, open: Some(open) }))
}

impl Strategy for Contradiction {
    fn step(&mut self, cx: &mut Context) -> Step {
        let size = cx.board.size();
        let is_first = self.seen == 0;
        let valuations = if size > self.seen && (is_first || self.open.is_none()) {
            self.seen = size;
            self.window = if is_first { FIRST_WINDOW } else { WIDEST_WINDOW.min(2 * self.window) };
            cx.board.newest(self.window)
        } else if let Some(open) = self.open.take() {
            vec![open]
        } else {
            return Step::Waiting(size);
        };
        Step::Witness(Witness::Instances(
            Instance::all(&mut cx.pool, &cx.spec, &valuations),
            Argument::Outputs,
        ))
    }
}
