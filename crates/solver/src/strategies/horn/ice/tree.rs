//! Decision trees that respect the samples' implications.

use alchemist_learner::{Column, Decision, Label, Literal, Part, Shape, Table, tree};
use alchemist_term::{Args, Comparison, Number, Op, Pool, Program, Relation, Term, Value};
use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::knowledge::Knowledge;
use super::vocabulary::Vocabulary;
use crate::context::{Context, Phase, price};

struct Implication {
    body: Vec<usize>,
    head: Option<usize>,
}

/// For each state, whether it must be inside the invariant or outside, if that is settled.
type Labels = Vec<Option<bool>>;

/// A formula for each predicate that agrees with all samples; `None` if the vocabulary has none.
pub(super) fn hypothesis(cx: &mut Context, known: &Knowledge) -> Option<Vec<Term>> {
    let _timer = cx.stats.time(Phase::Learn);
    let edges = implications(known);
    let mut labels = propagate(&edges, vec![None; known.samples.states.len()])?;
    // A state that is tied only by implications is left to the trees, until they break one.
    loop {
        let (formulas, truths) = classify_all(cx, known, &labels)?;
        let is_broken = |edge: &&Implication| {
            edge.body.iter().all(|&at| truths[at]) && !edge.head.is_some_and(|at| truths[at])
        };
        let broken = edges.iter().filter(is_broken).collect_vec();
        if broken.is_empty() {
            return Some(formulas);
        }
        // Several heads can be taken as positive at once, but not beside a body taken as negative.
        let mut hopeful = labels.clone();
        for head in broken.iter().filter_map(|edge| edge.head) {
            hopeful[head].get_or_insert(true);
        }
        if hopeful != labels
            && let Some(consistent) = propagate(&edges, hopeful)
        {
            labels = consistent;
            continue;
        }
        let open = broken.iter().flat_map(|edge| &edge.body).find(|&&state| labels[state].is_none())?;
        labels[*open] = Some(false);
        labels = propagate(&edges, labels)?;
    }
}

/// The samples' edges. States that differ only where it does not matter are one to the trees: the first of them.
fn implications(known: &Knowledge) -> Vec<Implication> {
    let mut firsts = FxHashMap::default();
    let mut first = Vec::new();
    for (state, (predicate, values)) in known.samples.states.iter().enumerate() {
        let kept = known.vocabularies[*predicate].kept.iter().map(|&position| &values[position]);
        first.push(*firsts.entry((*predicate, kept.collect_vec())).or_insert(state));
    }
    let edges = known.samples.edges.iter().map(|edge| Implication {
        body: edge.body.iter().map(|&state| first[state]).unique().collect(),
        head: edge.head.map(|state| first[state]),
    });
    edges.collect()
}

/// `labels` with those that the implications force; `None` if they force both on one state.
fn propagate(edges: &[Implication], mut labels: Labels) -> Option<Labels> {
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for edge in edges.iter().chain(edges.iter().rev()) {
            let open = edge.body.iter().filter(|&&state| labels[state] != Some(true)).at_most_one();
            let (state, label) = match (open, edge.head.map_or(Some(false), |head| labels[head])) {
                (Ok(None), Some(false)) => return None,
                (Ok(None), None) => (edge.head?, true),
                (Ok(Some(&state)), Some(false)) if labels[state].is_none() => (state, false),
                _ => continue,
            };
            labels[state] = Some(label);
            has_changed = true;
        }
    }
    Some(labels)
}

/// A formula for each predicate that agrees with `labels`, and what they say of every state.
fn classify_all(cx: &mut Context, known: &Knowledge, labels: &Labels) -> Option<(Vec<Term>, Vec<bool>)> {
    let states = &known.samples.states;
    let mut formulas = Vec::new();
    let mut truths = vec![false; labels.len()];
    for (predicate, vocabulary) in known.vocabularies.iter().enumerate() {
        let own = states.iter().positions(|state| state.0 == predicate).collect_vec();
        let rows = own.iter().filter_map(|&state| Some((&states[state].1[..], labels[state]?))).collect_vec();
        let formula = classify(&mut cx.pool, vocabulary, &rows)?;
        let mut program = Program::new(&cx.pool, &vocabulary.params, &[formula]);
        for &state in &own {
            truths[state] = *program.run(states[state].1.iter().cloned()) == Value::Bool(true);
        }
        let attributes = 2 + program.cost() + vocabulary.directions.len();
        cx.charge((price::ATTRIBUTE * attributes + price::EVALUATION * vocabulary.guards.len()) * own.len());
        formulas.push(formula);
    }
    Some((formulas, truths))
}

/// A formula that is true on just the positive `rows`.
fn classify(pool: &mut Pool, vocabulary: &Vocabulary, rows: &[(&[Value], bool)]) -> Option<Term> {
    if rows.iter().all(|row| row.1) {
        return Some(pool.bool(true));
    }
    let rows_where = |test: &dyn Fn(usize) -> bool| {
        let mut set = FixedBitSet::with_capacity(rows.len());
        set.extend((0..rows.len()).filter(|&row| test(row)));
        set
    };
    let mut guards = vocabulary.guards.union(&vocabulary.conjectures).copied().collect_vec();
    let empty =
        |&guard: &Term| Column { rows: FixedBitSet::with_capacity(rows.len()), size: pool.size(guard) };
    let mut columns = guards.iter().map(empty).collect_vec();
    let mut program = Program::new(pool, &vocabulary.params, &guards);
    for (row, (values, _)) in rows.iter().enumerate() {
        program.run(values.iter().cloned());
        for (column, truth) in columns.iter_mut().zip(program.outputs()) {
            column.rows.set(row, *truth == Value::Bool(true));
        }
    }
    let label = |truth| Label {
        rows: rows_where(&|row| rows[row].1 == truth),
        size: 1,
        guards: (0..guards.len()).collect(),
    };
    let mut table = Table { labels: vec![label(false), label(true)], guards: columns };
    let all = rows_where(&|_| true);
    let cover = table.cover(0..2, &all)?;
    // The specification's own guards generalise better than any threshold, so those are the last resort.
    if let Some(shape) = tree::learn(&mut table, &all, &cover, &mut |_| None) {
        return Some(formula(pool, &shape, &guards));
    }
    let points = rows.iter().map(|row| vocabulary.point(row.0)).collect_vec();
    let shape = tree::learn(&mut table, &all, &cover, &mut |parts| {
        let (direction, limit) = best_threshold(vocabulary, &points, parts)?;
        let plane = vocabulary.directions[direction].shifted(&-limit);
        let guard = pool.atom(&Comparison { form: vocabulary.form(&plane), relation: Relation::Le });
        guards.push(guard);
        Some(Column {
            rows: rows_where(&|row| !plane.at(&points[row]).is_positive()),
            size: pool.size(guard),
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
            let signed = |&Literal { guard, positive }: &Literal<usize>| {
                if positive { guards[guard] } else { pool.negate(guards[guard]) }
            };
            let literals: Args = test.iter().map(signed).collect();
            let parts = [pool.and(literals), formula(pool, then, guards), formula(pool, otherwise, guards)];
            pool.simple_app(Op::Ite, &parts)
        }
    }
}
