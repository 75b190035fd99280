//! The two phases: cover the samples with planes, then find the guards between them.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use alchemist_term::Number;
use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::cloud::Cloud;
use crate::effort::Effort;
use crate::planes::{Leaf, Leftovers};
use crate::{Column, Decision, Guard, Hints, Hypothesis, Label, Plane, Sample, Space, Table, Teacher};
use crate::{guards, planes, size, tree};

/// Keeps samples, and what it has worked out about them, from one round to the next.
#[derive(Debug, Clone)]
pub struct Learner {
    cloud: Cloud,
    /// The hinted leaves: the meaning of each label of `table`.
    planes: IndexSet<Plane, FxBuildHasher>,
    /// The hinted guards: the meaning of each guard of `table`.
    guards: IndexSet<Guard, FxBuildHasher>,
    table: Table,
    /// The labels whose guards have been asked for.
    guarded: FixedBitSet,
    hinted_leaves: usize,
    /// The planes that geometry has found.
    learnt: Vec<Leaf>,
    memory: guards::Memory,
    effort: Effort,
    /// The work after which no round has a hypothesis.
    limit: usize,
    leftovers: Leftovers,
}

impl Learner {
    /// A learner that has seen nothing.
    pub fn new(space: Space) -> Learner {
        let (planes, guards, table, guarded, learnt, memory) = Default::default();
        let (cloud, effort) = (Cloud::new(space), Effort::new());
        Learner {
            cloud,
            planes,
            guards,
            table,
            guarded,
            hinted_leaves: 0,
            learnt,
            memory,
            effort,
            limit: usize::MAX,
            leftovers: Leftovers::SpecialCases,
        }
    }

    /// Makes the learner give up once `flag` is set. From then on [`hypothesis`](Self::hypothesis)
    /// returns promptly, and what it returns may be wrong.
    pub fn cancel_on(&mut self, flag: Arc<AtomicBool>) {
        self.effort.cancel = flag;
    }

    /// Makes later hypotheses pass over the samples that lie on no plane which others bear out. By
    /// default each becomes a special case.
    pub fn ignore_leftovers(&mut self) {
        self.leftovers = Leftovers::Ignored;
        self.memory.is_hasty = true;
    }

    /// Makes later hypotheses pass over the sample at `position`.
    pub fn withdraw(&mut self, position: usize) {
        self.cloud.rows.remove(position);
    }

    /// Makes each [`round`](Self::round) give up once the [`work`](Self::work) in all is over `limit`.
    pub fn limit_work(&mut self, limit: usize) {
        self.limit = limit;
    }

    /// Whether the limit of [`limit_work`](Self::limit_work) has been passed.
    pub fn is_out_of_work(&self) -> bool {
        self.effort.work > self.limit
    }

    /// The kind of function that is being learnt.
    pub fn space(&self) -> &Space {
        &self.cloud.space
    }

    /// The samples so far.
    pub fn samples(&self) -> &[Sample] {
        &self.cloud.samples
    }

    /// The number of planes that are under consideration.
    pub fn plane_count(&self) -> usize {
        self.planes.len() + self.learnt.len()
    }

    /// Roughly the multiplications that geometry has made so far, for a caller that shares out time.
    pub fn work(&self) -> usize {
        self.effort.work
    }

    /// Adds samples. Those at one point must agree on some output; if not, only the last is sure to count.
    pub fn extend(&mut self, samples: impl IntoIterator<Item = Sample>) {
        self.cloud.extend(samples);
        let Cloud { space, samples, .. } = &self.cloud;
        for (plane, rows) in leaves(&self.planes, &mut self.table, &mut self.learnt) {
            fill(rows, samples, |sample| space.is_right(plane, sample));
        }
        for (column, guard) in self.table.guards.iter_mut().zip(&self.guards) {
            fill(&mut column.rows, samples, |sample| guard.holds(&sample.point));
        }
    }

    /// One round of the paper's loop: puts a hypothesis to `teacher`, and returns it if it is
    /// accepted. Otherwise the teacher's reply changes the samples for the next round. A learner
    /// that is cancelled or out of work asks the teacher nothing, and returns `None`.
    pub fn round(&mut self, teacher: &mut dyn Teacher) -> Option<Hypothesis> {
        let hypothesis = self.hypothesis_within(teacher.hints(), self.limit.saturating_sub(self.work()))?;
        let counterexamples = teacher.counterexamples(&hypothesis);
        let retractions = teacher.retractions();
        let is_accepted = counterexamples.is_empty() && retractions.is_empty();
        for position in retractions {
            self.withdraw(position);
        }
        self.extend(counterexamples);
        is_accepted.then_some(hypothesis)
    }

    /// A small function that is right on every sample.
    pub fn hypothesis(&mut self, hints: &dyn Hints) -> Hypothesis {
        for plane in hints.leaves().iter().skip(self.hinted_leaves) {
            self.add_leaf(plane.clone());
        }
        self.hinted_leaves = hints.leaves().len();
        let learnt = self.by_hints(hints).or_else(|| self.by_geometry(hints));
        learnt.unwrap_or(Decision::Leaf(Plane::constant(Number::ZERO)))
    }

    /// As [`hypothesis`](Self::hypothesis), but `None` if that takes more than `work`, or is cancelled.
    pub fn hypothesis_within(&mut self, hints: &dyn Hints, work: usize) -> Option<Hypothesis> {
        self.effort.limit = self.effort.work.saturating_add(work);
        let hypothesis = self.hypothesis(hints);
        let is_cancelled = self.effort.is_cancelled();
        self.effort.limit = usize::MAX;
        (!is_cancelled).then_some(hypothesis)
    }

    /// A function of hinted leaves and guards alone.
    fn by_hints(&mut self, hints: &dyn Hints) -> Option<Hypothesis> {
        let cover =
            self.table.cover(0..self.planes.len(), &self.cloud.rows).filter(|cover| !cover.is_empty())?;
        for part in &cover {
            self.add_guards(part.label, hints);
        }
        let shape = tree::learn(&mut self.table, &self.cloud.rows, &cover, &mut |_| None)?;
        Some(shape.map(&mut |&guard| self.guards[guard].clone(), &mut |&label| self.planes[label].clone()))
    }

    fn by_geometry(&mut self, hints: &dyn Hints) -> Option<Hypothesis> {
        for row in self.cloud.measure() {
            for (plane, rows) in leaves(&self.planes, &mut self.table, &mut self.learnt) {
                rows.set(row, self.cloud.space.is_right(plane, &self.cloud.samples[row]));
            }
        }
        let hinted = self.planes.iter().zip(&self.table.labels);
        let hinted = hinted.map(|(plane, label)| Leaf { plane: plane.clone(), rows: label.rows.clone() });
        let leaves =
            planes::learn(&self.cloud, hinted.collect(), &mut self.learnt, self.leftovers, &mut self.effort);
        if leaves.is_empty() || self.effort.is_cancelled() {
            return None;
        }
        let rows = &self.cloud.rows ^ &planes::uncovered(&self.cloud, &leaves);
        let guarded = leaves.into_iter().map(|leaf| (hints.guards(&leaf.plane), leaf)).collect();
        let hypothesis = guards::learn(&self.cloud, &rows, guarded, &mut self.memory, &mut self.effort);
        self.memory.is_hasty = true;
        hypothesis
    }

    fn add_leaf(&mut self, plane: Plane) {
        if !self.planes.contains(&plane) {
            let mut rows = FixedBitSet::new();
            fill(&mut rows, &self.cloud.samples, |sample| self.cloud.space.is_right(&plane, sample));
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
            let (position, is_new) = self.guards.insert_full(self.cloud.space.canonical(&guard));
            if is_new {
                self.table.guards.push(column_of(&self.guards[position], &self.cloud.samples));
            }
            positions.push(position);
        }
        positions.sort_unstable();
        positions.dedup();
        self.table.labels[label].guards = positions;
    }
}

/// Every plane, hinted or learnt, with the rows where it is right.
fn leaves<'a>(
    hinted: &'a IndexSet<Plane, FxBuildHasher>,
    table: &'a mut Table,
    learnt: &'a mut [Leaf],
) -> impl Iterator<Item = (&'a Plane, &'a mut FixedBitSet)> {
    let hinted = hinted.iter().zip(table.labels.iter_mut().map(|label| &mut label.rows));
    hinted.chain(learnt.iter_mut().map(|Leaf { plane, rows }| (&*plane, rows)))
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
