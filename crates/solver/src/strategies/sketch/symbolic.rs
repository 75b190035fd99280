//! The symbolic strategy: the grammar to a growing depth, with its constants, as one sketch.

use alchemist_problem::Valuation;
use alchemist_term::Op;
use alchemist_verify::{Argument, Instance, Witness};
use itertools::Itertools;

use super::{Family, Filling, Sketch};
use crate::context::{Context, End, Polish, Step, Strategy, price};
use crate::grammar::{IndexedGrammar, START, Scales, Unfolding};

struct Depths {
    grammars: Vec<IndexedGrammar>,
    /// The least depth at which each grammar derives something.
    first: usize,
    /// The depth at which each derives all that it can, if they are finite.
    full: Option<usize>,
}

pub(crate) fn start(cx: &mut Context) -> Result<Box<dyn Strategy>, End> {
    let mut depths = Depths { grammars: Vec::new(), first: 0, full: Some(0) };
    for position in 0..cx.spec.unknowns.len() {
        let grammar = cx.spec.grammar(&mut cx.pool, position);
        let grammar = IndexedGrammar::new(&mut cx.pool, &grammar);
        let least =
            grammar.least_heights()[START].ok_or_else(|| End::unsuited("a grammar that derives no term"))?;
        depths.first = depths.first.max(least);
        depths.full = depths.full.zip(grammar.greatest_height()).map(|(full, most)| full.max(most));
        depths.grammars.push(grammar);
    }
    let formula =
        cx.pool.and([cx.spec.formula].into_iter().chain(cx.spec.conditions.weighted.iter().copied()));
    Ok(super::start(cx, depths, formula))
}

impl Family for Depths {
    fn sketch(&self, cx: &mut Context, level: usize) -> Option<Sketch> {
        let depth = self.first + level;
        if self.full.is_some_and(|full| depth > full) {
            return None;
        }
        let mut sketch = Sketch::default();
        let mut weighings = Vec::new();
        for (position, grammar) in self.grammars.iter().enumerate() {
            let scales = Scales::of(cx, position, &vec![None; cx.spec.conditions.weights.len()]);
            let Unfolding { term, weights, holes } = Unfolding::new(&mut cx.pool, grammar, &scales, depth)?;
            sketch.bodies.push((cx.spec.unknowns[position].function, term));
            sketch.holes.extend(holes);
            weighings.extend(scales.symbols().zip(weights));
        }
        sketch.bodies.extend(weighings);
        // Z3 chooses the point at which each possibility holds, and meets the weights that no variable bears on.
        let conditions = &cx.spec.conditions;
        for &condition in conditions.possibilities.iter().chain(&conditions.weighted) {
            let variables = cx.pool.free_variables(&[condition]);
            let point = variables.into_iter().map(|it| (it, cx.pool.twin(it))).collect_vec();
            let claim = cx.pool.substitute(condition, point);
            sketch.demands.extend(cx.pool.inline_all(&[claim], &sketch.bodies));
        }
        cx.charge(price::HOLE * sketch.holes.len());
        Some(sketch)
    }

    fn candidate(&self, cx: &mut Context, sketch: &Sketch, filling: &Filling) -> Step {
        let bodies = sketch.bodies[..self.grammars.len()].iter().map(|&(_, body)| body).collect_vec();
        let always = cx.pool.bool(true);
        // A hole is a constant, or a choice of rule, which leaves no trace.
        let filled = cx.pool.rewrite_all(&bodies, |pool, term, args| {
            if pool.op(term) == Op::Ite && Unfolding::is_choice(pool, pool.args(term)[0]) {
                return if args[0] == always { args[1] } else { args[2] };
            }
            filling.get(&term).copied().unwrap_or_else(|| pool.with_args(term, args))
        });
        // Z3 takes any derivation, and spelling its meaning anew often gives a shorter one, of other weights.
        Step::candidate(
            filled,
            if cx.spec.conditions.weights.is_empty() { Polish::Spell } else { Polish::None },
        )
    }

    fn exhausted(&self, cx: &mut Context, level: usize, valuations: &[Valuation]) -> Step {
        if self.full != Some(self.first + level) {
            return Step::Searching;
        }
        Step::Witness(Witness::Instances(
            Instance::all(&mut cx.pool, &cx.spec, valuations),
            Argument::Derivations,
        ))
    }
}
