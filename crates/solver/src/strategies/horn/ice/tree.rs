//! Decision trees that respect the samples' implications.

use alchemist_learner::{Column, Decision, Label, Part, Shape, Table, tree};
use alchemist_term::{Args, Comparison, Number, Op, Pool, Program, Relation, Term, Value};
use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Knowledge;
use super::vocabulary::Vocabulary;
use crate::context::Context;
use crate::context::Phase;
use crate::strategies::horn::samples::State;

struct Implication {
    body: Vec<usize>,
    head: Option<usize>,
}

/// A formula for each predicate that agrees with all samples; `None` if the vocabulary has none.
pub(super) fn hypothesis(cx: &mut Context, known: &Knowledge) -> Option<Vec<Term>> {
    let (_timer, samples) = (cx.stats.time(Phase::Learn), &known.samples);
    // States that differ only where it does not matter are one to the trees: the first of them.
    let mut firsts = FxHashMap::default();
    let first = |(state, (predicate, values)): (usize, &State)| {
        let kept = known.vocabularies[*predicate].kept.iter().map(|&position| values[position].clone());
        *firsts.entry((*predicate, kept.collect_vec())).or_insert(state)
    };
    let first = samples.states.iter().enumerate().map(first).collect_vec();
    let edges = samples.edges.iter().map(|edge| Implication {
        body: edge.body.iter().map(|&state| first[state]).unique().collect(),
        head: edge.head.map(|state| first[state]),
    });
    let (edges, mut labels) = (edges.collect_vec(), vec![None; first.len()]);
    // A state that is tied only by implications is left to the trees, until they break one.
    loop {
        propagate(&edges, &mut labels)?;
        let (mut formulas, mut truths) = (Vec::new(), vec![false; labels.len()]);
        for (predicate, vocabulary) in known.vocabularies.iter().enumerate() {
            let own = samples.states.iter().positions(|state| state.0 == predicate).collect_vec();
            let rows = own
                .iter()
                .filter_map(|&state| Some((&samples.states[state].1[..], labels[state]?)))
                .collect_vec();
            let formula = classify(&mut cx.pool, vocabulary, &rows)?;
            let mut program = Program::new(&cx.pool, &vocabulary.params, &[formula]);
            for &state in &own {
                truths[state] = *program.run(samples.states[state].1.iter().cloned()) == Value::Bool(true);
            }
            cx.charge(
                crate::context::Work::nanos(100)
                    * own.len()
                    * (2 + program.cost() + vocabulary.directions.len() + vocabulary.guards.len() / 4),
            );
            formulas.push(formula);
        }
        let broken = edges.iter().filter(|edge| {
            edge.body.iter().all(|&state| truths[state]) && !edge.head.is_some_and(|head| truths[head])
        });
        let broken = broken.collect_vec();
        if broken.is_empty() {
            return Some(formulas);
        }
        // Several heads can be taken as positive at once, but not beside a body taken as negative.
        let heads =
            broken.iter().filter_map(|edge| edge.head).filter(|&head| labels[head].is_none()).collect_vec();
        let mut hopeful = labels.clone();
        heads.iter().for_each(|&head| hopeful[head] = Some(true));
        match !heads.is_empty() && propagate(&edges, &mut hopeful).is_some() {
            true => labels = hopeful,
            false => {
                let open =
                    broken.iter().flat_map(|edge| &edge.body).find(|&&state| labels[state].is_none())?;
                labels[*open] = Some(false);
            }
        }
    }
}

/// Labels the states that the implications force; `None` if they force both labels on one.
fn propagate(edges: &[Implication], labels: &mut [Option<bool>]) -> Option<()> {
    let mut is_settled = false;
    while !std::mem::replace(&mut is_settled, true) {
        for edge in edges.iter().chain(edges.iter().rev()) {
            let open = edge.body.iter().filter(|&&state| labels[state] != Some(true)).at_most_one();
            let (state, label) = match (open, edge.head.map_or(Some(false), |head| labels[head])) {
                (Ok(None), Some(false)) => return None,
                (Ok(None), None) => (edge.head?, true),
                (Ok(Some(&state)), Some(false)) if labels[state].is_none() => (state, false),
                _ => continue,
            };
            (labels[state], is_settled) = (Some(label), false);
        }
    }
    Some(())
}

/// A formula that is true on just the positive `rows`.
fn classify(pool: &mut Pool, vocabulary: &Vocabulary, rows: &[(&[Value], bool)]) -> Option<Term> {
    let set = |test: &mut dyn FnMut(usize) -> bool| {
        let mut set = FixedBitSet::with_capacity(rows.len());
        set.extend((0..rows.len()).filter(|&row| test(row)));
        set
    };
    if rows.iter().all(|row| row.1) {
        return Some(pool.bool(true));
    }
    let mut guards = vocabulary.guards.union(&vocabulary.conjectures).copied().collect_vec();
    let mut program = Program::new(pool, &vocabulary.params, &guards);
    let truths = rows.iter().map(|row| {
        program.run(row.0.iter().cloned());
        program.outputs().map(|truth| *truth == Value::Bool(true)).collect_vec()
    });
    let (truths, points) =
        (truths.collect_vec(), rows.iter().map(|row| vocabulary.point(row.0)).collect_vec());
    let column = |(at, &guard): (usize, &Term)| Column {
        rows: set(&mut |row| truths[row][at]),
        size: pool.size(guard),
    };
    let label = |truth| Label {
        rows: set(&mut |row| rows[row].1 == truth),
        size: 1,
        guards: (0..guards.len()).collect(),
    };
    let mut table = Table {
        labels: vec![label(false), label(true)],
        guards: guards.iter().enumerate().map(column).collect(),
    };
    let all = set(&mut |_| true);
    let cover = table.cover(0..2, &all)?;
    // The specification's own guards generalise better than any threshold, so those are the last resort.
    let shape = tree::learn(&mut table, &all, &cover, &mut |_| None).or_else(|| {
        tree::learn(&mut table, &all, &cover, &mut |parts| {
            let (direction, limit) = best_threshold(vocabulary, &points, parts)?;
            let plane = vocabulary.directions[direction].shifted(&-limit);
            guards.push(pool.atom(&Comparison { form: vocabulary.form(&plane), relation: Relation::Le }));
            Some(Column {
                rows: set(&mut |row| !plane.at(&points[row]).is_positive()),
                size: pool.size(guards[guards.len() - 1]),
            })
        })
    })?;
    Some(formula(pool, &shape, &guards))
}

/// The direction and the bound on it that best tell the two parts apart, by Gini's impurity.
fn best_threshold(
    vocabulary: &Vocabulary,
    points: &[Vec<Number>],
    parts: &[Part],
) -> Option<(usize, Number)> {
    let totals = [0, 1].map(|part| parts[part].rows.count_ones(..) as f64);
    let mut best: Option<(f64, usize, Number)> = None;
    for (position, direction) in vocabulary.directions.iter().enumerate() {
        let rows = (0..2)
            .flat_map(|part| parts[part].rows.ones().map(move |row| (direction.at(&points[row]), part)));
        let mut below = [0.0; 2];
        for ((low, part), (high, _)) in rows.sorted().tuple_windows() {
            below[part] += 1.0;
            let impurity = |a: f64, b: f64| a * b / (a + b);
            let score = impurity(below[0], below[1]) + impurity(totals[0] - below[0], totals[1] - below[1]);
            if low < high && best.as_ref().is_none_or(|best| score < best.0) {
                let known = vocabulary.thresholds.iter().filter(|&limit| (&low..&high).contains(&limit));
                best = Some((score, position, known.min_by_key(|limit| limit.abs()).unwrap_or(&low).clone()));
            }
        }
    }
    best.map(|(_, direction, limit)| (direction, limit))
}

fn formula(pool: &mut Pool, shape: &Shape, guards: &[Term]) -> Term {
    match shape {
        Decision::Leaf(label) => pool.bool(*label == 1),
        Decision::Branch { test, then, otherwise } => {
            let signed = test.iter().map(|literal| {
                if literal.positive { guards[literal.guard] } else { pool.negate(guards[literal.guard]) }
            });
            let literals: Args = signed.collect();
            let parts = [pool.and(literals), formula(pool, then, guards), formula(pool, otherwise, guards)];
            pool.simple_app(Op::Ite, &parts)
        }
    }
}
