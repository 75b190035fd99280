//! The two phases: cover the samples with planes, then find the guards between them.

use alchemist_term::{Number, Relation};
use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::{Column, Decision, Guard, Hints, Hypothesis, Label, Part, Plane, Sample, Table, size, tree};

/// The kind of function to learn.
#[derive(Debug, Clone)]
pub struct Space {
    /// For each input, whether it only takes integer values.
    pub integer_inputs: Vec<bool>,
    /// Whether the output only takes integer values.
    pub integer_output: bool,
}

impl Space {
    /// The one spelling of `guard` or of its negation, so that neither is stored twice.
    fn canonical(&self, guard: &Guard) -> Guard {
        let integral = guard.form.terms().iter().all(|(input, _)| self.integer_inputs[*input]);
        let falling = guard.form.terms().first().is_some_and(|(_, factor)| factor.is_negative());
        guard.negated().filter(|_| falling).as_ref().unwrap_or(guard).normalised(integral)
    }
}

/// Keeps samples, and what it has worked out about them, from one round to the next.
#[derive(Debug, Clone)]
pub struct Learner {
    space: Space,
    samples: Vec<Sample>,
    /// The meaning of each label of `table`.
    planes: IndexSet<Plane, FxBuildHasher>,
    /// The meaning of each guard of `table`.
    guards: IndexSet<Guard, FxBuildHasher>,
    table: Table,
    /// The labels whose guards have been asked for.
    guarded: FixedBitSet,
    hinted_leaves: usize,
}

impl Learner {
    /// A learner that has seen nothing.
    pub fn new(space: Space) -> Learner {
        let (planes, guards, table, guarded) = Default::default();
        Learner { space, samples: Vec::new(), planes, guards, table, guarded, hinted_leaves: 0 }
    }

    /// The samples so far.
    pub fn samples(&self) -> &[Sample] {
        &self.samples
    }

    /// The number of planes that have been considered.
    pub fn plane_count(&self) -> usize {
        self.planes.len()
    }

    /// Adds samples. Those at one point must agree on some output.
    pub fn extend(&mut self, samples: impl IntoIterator<Item = Sample>) {
        self.samples.extend(samples);
        for (label, plane) in self.table.labels.iter_mut().zip(&self.planes) {
            fill(&mut label.rows, &self.samples, |sample| is_right(plane, sample));
        }
        for (column, guard) in self.table.guards.iter_mut().zip(&self.guards) {
            fill(&mut column.rows, &self.samples, |sample| guard.holds(&sample.point));
        }
    }

    /// A small function that is right on every sample.
    pub fn hypothesis(&mut self, hints: &dyn Hints) -> Hypothesis {
        let mut rows = FixedBitSet::with_capacity(self.samples.len());
        rows.insert_range(..);
        for plane in &hints.leaves()[self.hinted_leaves..] {
            self.add_leaf(plane.clone());
        }
        self.hinted_leaves = hints.leaves().len();
        let cover = self.cover(&rows);
        if cover.is_empty() {
            return Decision::Leaf(Plane::constant(Number::ZERO));
        }
        for part in &cover {
            self.add_guards(part.label, hints);
        }
        let mut invented = Vec::new();
        let shape = tree::learn(&mut self.table, &rows, &cover, &mut |_| None).or_else(|| {
            tree::learn(&mut self.table, &rows, &cover, &mut |parts| {
                let guard = axis_guard(&self.samples, parts)?;
                let column = column_of(&guard, &self.samples);
                invented.push(guard);
                Some(column)
            })
        });
        self.table.guards.truncate(self.guards.len());
        let guard_at =
            |at: usize| self.guards.get_index(at).unwrap_or_else(|| &invented[at - self.guards.len()]);
        let shape = shape.expect("distinct points can be told apart");
        shape.map(&mut |&guard| guard_at(guard).clone(), &mut |&label| self.planes[label].clone())
    }

    fn cover(&mut self, rows: &FixedBitSet) -> Vec<Part> {
        for row in rows.ones() {
            if self.table.labels.iter().all(|label| !label.rows[row])
                && let Some(value) = self.samples[row].outputs.determined()
            {
                self.add_leaf(Plane::constant(value.clone()));
            }
        }
        self.table.cover(0..self.planes.len(), rows).expect("every sample has a leaf")
    }

    fn add_leaf(&mut self, plane: Plane) {
        if !self.planes.contains(&plane) {
            let mut rows = FixedBitSet::new();
            fill(&mut rows, &self.samples, |sample| is_right(&plane, sample));
            self.table.labels.push(Label { rows, size: size::of_plane(&plane), guards: Vec::new() });
            self.planes.insert(plane);
        }
    }

    fn add_guards(&mut self, label: usize, hints: &dyn Hints) {
        self.guarded.grow(label + 1);
        if self.guarded.put(label) {
            return;
        }
        let mut positions = Vec::new();
        for guard in hints.guards(&self.planes[label]) {
            let (position, is_new) = self.guards.insert_full(self.space.canonical(&guard));
            if is_new {
                self.table.guards.push(column_of(&self.guards[position], &self.samples));
            }
            positions.push(position);
        }
        positions.sort_unstable();
        positions.dedup();
        self.table.labels[label].guards = positions;
    }
}

fn axis_guard(samples: &[Sample], parts: &[Part]) -> Option<Guard> {
    let [first, second] = [0, 1].map(|part| parts[part].rows.minimum().map(|row| &samples[row].point));
    let (input, (a, b)) = first?.iter().zip(second?).enumerate().find(|(_, (a, b))| a != b)?;
    Some(Guard { form: Plane::variable(input).shifted(&-a.min(b)), relation: Relation::Le })
}

fn is_right(plane: &Plane, sample: &Sample) -> bool {
    sample.outputs.contains(&plane.at(&sample.point))
}

fn column_of(guard: &Guard, samples: &[Sample]) -> Column {
    let mut rows = FixedBitSet::new();
    fill(&mut rows, samples, |sample| guard.holds(&sample.point));
    Column { rows, size: size::of_guard(guard) }
}

/// Extends `rows` over the samples that it does not reach yet.
fn fill(rows: &mut FixedBitSet, samples: &[Sample], test: impl Fn(&Sample) -> bool) {
    let known = rows.len();
    rows.grow(samples.len());
    for (row, sample) in samples.iter().enumerate().skip(known) {
        rows.set(row, test(sample));
    }
}
