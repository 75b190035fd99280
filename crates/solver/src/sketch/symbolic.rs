//! The symbolic strategy: the grammar to a growing depth, with its constants, as one sketch.

use alchemist_parser::Grammar;
use alchemist_term::{Op, Term};
use rustc_hash::FxHashMap;

use super::{Family, Sketch};
use crate::grammar::{self, Unfolding};
use crate::refute;
use crate::spec::Valuation;
use crate::strategy::{Step, Strategy};
use crate::verify::Argument;
use crate::workspace::Workspace;

struct Depths {
    grammars: Vec<Grammar>,
    /// The least depth at which each grammar derives something.
    first: usize,
    /// The depth at which each derives all that it can, if they are finite.
    full: Option<usize>,
}

pub(crate) fn start(work: &mut Workspace) -> Result<Box<dyn Strategy>, String> {
    let grammars: Vec<Grammar> =
        (0..work.spec.unknowns.len()).map(|position| grammar::of(work, position)).collect();
    let (mut first, mut full) = (0, Some(0));
    for grammar in &grammars {
        let (least, most) =
            grammar::depths(&work.problem.pool, grammar).ok_or("a grammar derives no term")?;
        (first, full) = (first.max(least), full.zip(most).map(|(a, b)| a.max(b)));
    }
    Ok(super::start(work, Depths { grammars, first, full }))
}

impl Family for Depths {
    fn sketch(&self, work: &mut Workspace, level: usize) -> Option<Sketch> {
        let depth = Some(self.first + level).filter(|&depth| self.full.is_none_or(|full| depth <= full))?;
        let mut sketch = Sketch::default();
        for (grammar, &function) in self.grammars.iter().zip(&work.spec.unknowns) {
            let Unfolding { term, holes } = Unfolding::new(&mut work.problem.pool, grammar, depth)?;
            sketch.bodies.push((function, term));
            sketch.holes.extend(holes);
        }
        work.charge(10 * sketch.holes.len());
        Some(sketch)
    }

    fn formula(&self, work: &mut Workspace) -> Term {
        work.spec.formula
    }

    fn fill(
        &self,
        work: &mut Workspace,
        sketch: &Sketch,
        values: &FxHashMap<Term, Term>,
    ) -> Option<Vec<Term>> {
        let (pool, bodies) = (&mut work.problem.pool, sketch.bodies.iter().map(|&(_, body)| body));
        let always = pool.bool(true);
        // A hole is a constant, or a choice of rule, which leaves no trace.
        let filled =
            pool.rewrite_all(&bodies.collect::<Vec<_>>(), |pool, term, args| match pool.args(term).first() {
                Some(choice) if pool.op(term) == Op::Ite && Unfolding::is_choice(pool, *choice) => {
                    if args[0] == always { args[1] } else { args[2] }
                }
                _ => values.get(&term).copied().unwrap_or_else(|| pool.with_args(term, args)),
            });
        Some(work.spell(&filled).unwrap_or(filled))
    }

    fn exhausted(&self, work: &mut Workspace, level: usize, valuations: &[Valuation]) -> Step {
        if self.full != Some(self.first + level) {
            return Step::Searching;
        }
        Step::Witness(refute::witness(work, valuations).by(Argument::Derivations))
    }
}
