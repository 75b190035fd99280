//! Linear programs with few unknowns and very many constraints, by the dual simplex method on
//! floats. Their solutions are only ever proposals.

use crate::effort::Effort;

/// The constraints `coefficients · z <= bound`, and a range for each unknown.
pub(crate) struct Polytope {
    pub ranges: Vec<[f64; 2]>,
    /// For each constraint its coefficients, then its bound.
    constraints: Vec<f64>,
}

const TOLERANCE: f64 = 1e-10;

impl Polytope {
    pub fn new(ranges: Vec<[f64; 2]>) -> Polytope {
        Polytope { ranges, constraints: Vec::new() }
    }

    pub fn constrain(&mut self, coefficients: impl IntoIterator<Item = f64>, bound: f64) {
        self.constraints.extend(coefficients);
        self.constraints.push(bound);
    }

    /// A state to [`rewind`](Self::rewind) to.
    pub fn mark(&self) -> usize {
        self.constraints.len()
    }

    /// Drops the constraints added since `mark`.
    pub fn rewind(&mut self, mark: usize) {
        self.constraints.truncate(mark);
    }

    /// The point where `objective · z` is greatest, if there is one and that is above `floor`.
    pub fn maximise(&self, objective: &[f64], floor: f64, effort: &mut Effort) -> Option<Vec<f64>> {
        let size = self.ranges.len();
        // Unequal, tiny costs on the other unknowns keep the method from cycling.
        let costs: Vec<f64> = (objective.iter().zip(1..))
            .map(|(&cost, place)| if cost == 0.0 { 1e-12 * f64::from(place).sqrt() } else { cost })
            .collect();
        // The vertex starts at the best corner of the ranges. Its edges each leave one constraint.
        let mut vertex: Vec<f64> = (0..size).map(|j| self.ranges[j][usize::from(costs[j] > 0.0)]).collect();
        let mut edges: Vec<Vec<f64>> = (0..size).map(|j| axis(size, j, costs[j].signum())).collect();
        let mut cursor = 0;
        for _ in 0..100 * size {
            if inner(objective, &vertex) <= floor || effort.is_cancelled() {
                return None;
            }
            let Some((normal, excess)) = self.violated(&vertex, &mut cursor, effort) else {
                return Some(vertex);
            };
            let rates: Vec<f64> = edges.iter().map(|edge| inner(&normal, edge)).collect();
            let losses =
                (0..size).filter(|&k| rates[k] > 1e-9).map(|k| (inner(&costs, &edges[k]) / rates[k], k));
            let (_, leaving) = losses.min_by(|a, b| a.0.total_cmp(&b.0))?;
            let along: Vec<f64> = edges[leaving].iter().map(|entry| entry / rates[leaving]).collect();
            for (moved, amount) in edges.iter_mut().zip(rates).chain([(&mut vertex, excess)]) {
                moved.iter_mut().zip(&along).for_each(|(entry, along)| *entry -= amount * along);
            }
            edges[leaving] = along;
            effort.work += 4 * size * size;
        }
        None
    }

    /// A constraint that `vertex` breaks, and by how much: the worst of the next block that has one.
    fn violated(&self, vertex: &[f64], cursor: &mut usize, effort: &mut Effort) -> Option<(Vec<f64>, f64)> {
        let size = vertex.len();
        for (j, ([low, high], value)) in self.ranges.iter().zip(vertex).enumerate() {
            let excess = (value - high).max(low - value);
            if excess > TOLERANCE {
                return Some((axis(size, j, (value - high).signum()), excess));
            }
        }
        let length = 128 * (size + 1);
        let blocks = self.constraints.len().div_ceil(length);
        for _ in 0..blocks {
            *cursor = (*cursor + 1) % blocks;
            let block = self.constraints.chunks(length).nth(*cursor)?;
            effort.work += block.len();
            let mut worst = (&block[..0], TOLERANCE);
            for constraint in block.chunks_exact(size + 1) {
                let excess = inner(constraint, vertex) - constraint[size];
                if excess > worst.1 {
                    worst = (&constraint[..size], excess);
                }
            }
            if !worst.0.is_empty() {
                return Some((worst.0.to_vec(), worst.1));
            }
        }
        None
    }
}

/// The vector with `length` in one place and 0 elsewhere.
pub(crate) fn axis(size: usize, place: usize, length: f64) -> Vec<f64> {
    (0..size).map(|j| if j == place { length } else { 0.0 }).collect()
}

/// The inner product, as far as both reach.
#[inline]
pub(crate) fn inner(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(a, b)| a * b).sum()
}
