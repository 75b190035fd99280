//! Finds the samples that a hypothesis fits only by overfitting: with a piece or a condition of their own.

use std::cmp::Reverse;

use alchemist_learner::Hypothesis;
use alchemist_term::Relation;
use itertools::Itertools;

use crate::Table;
use crate::piece::{self, Piece};

/// Any two samples can be picked out by an equation, so it takes three to bear one out.
const LEAST_ON_EQUATION: usize = 3;
/// A plane may well serve at both ends of a range. In more pieces than that, it may be scattered.
const MOST_PIECES_UNSCATTERED: usize = 2;

/// A row of the table, and its position among the learner's samples.
#[derive(Clone, Copy)]
pub(crate) struct Taught {
    pub position: usize,
    pub row: usize,
}

/// The outliers among `samples`, all of which `hypothesis` fits. One may be listed twice.
pub(crate) fn find(table: &Table, hypothesis: &Hypothesis, samples: &[Taught]) -> Vec<Taught> {
    let pieces = piece::pieces(hypothesis);
    let mut members = vec![Vec::new(); pieces.len()];
    for &sample in samples {
        members[piece::position(&pieces, table.leaf(hypothesis, sample.row))].push(sample);
    }
    let mut outliers = in_thin_pieces(&pieces, &members);
    outliers.extend(on_rare_equations(table, hypothesis, samples));
    outliers
}

/// The `members` of pieces that hold hardly more rows than it takes to define them. Where that is
/// most of a plane's rows, they are scattered strays such as a stand-in for missing values, and have
/// broken up the other pieces: then only that plane's rows are returned, and all of them.
fn in_thin_pieces(pieces: &[Piece], members: &[Vec<Taught>]) -> Vec<Taught> {
    let mut sorted = pieces.iter().zip(members).collect_vec();
    sorted.sort_by_key(|(piece, members)| (piece.plane, Reverse(members.len())));
    let mut scattered = Vec::new();
    let mut outliers = Vec::new();
    for same_plane in sorted.chunk_by(|one, next| one.0.plane == next.0.plane) {
        let mut thin: Vec<Taught> = Vec::new();
        let mut solid: Vec<Taught> = Vec::new();
        for (rank, &(piece, members)) in same_plane.iter().enumerate() {
            // The largest piece pays for the plane, and the others only for naming it.
            let plane_cost = if rank == 0 { piece.parameters() } else { 1 };
            if members.len() > plane_cost + piece.nearest_test.max(1) {
                solid.extend(members);
            } else {
                thin.extend(members);
            }
        }
        if same_plane.len() > MOST_PIECES_UNSCATTERED && thin.len() > solid.len() {
            scattered.extend(thin);
            scattered.extend(solid);
        } else {
            outliers.extend(thin);
        }
    }
    if scattered.is_empty() { outliers } else { scattered }
}

/// The samples that a condition such as `x != 57` is there for alone.
fn on_rare_equations(table: &Table, hypothesis: &Hypothesis, samples: &[Taught]) -> Vec<Taught> {
    let mut guards = Vec::new();
    hypothesis.map(&mut |guard| guards.push(guard.clone()), &mut |_| ());
    let mut outliers = Vec::new();
    for equation in guards.iter().filter(|guard| guard.relation == Relation::Eq) {
        let holders = samples.iter().filter(|sample| equation.holds(table.inputs(sample.row)));
        let holders = holders.take(LEAST_ON_EQUATION).collect_vec();
        if holders.len() < LEAST_ON_EQUATION {
            outliers.extend(holders);
        }
    }
    outliers
}
