//! Guards for when no cut is clean: thresholds by information gain, as in the paper.

use alchemist_term::Relation;
use itertools::Itertools;

use super::attribute::Attribute;
use crate::cloud::{Cloud, dot};
use crate::effort::Effort;
use crate::{Guard, Part, Plane};

/// The rows on which attributes are first compared.
const TRIAL_ROWS: usize = 400;
/// The attributes whose coefficients are then improved, and whose guards are offered.
const FINALISTS: usize = 4;

/// Rows with their classes, to be sorted along one attribute after another.
struct Sweep<'a> {
    cloud: &'a Cloud,
    /// Each row's value, class and position.
    rows: Vec<(f64, u32, u32)>,
    totals: Vec<usize>,
    /// `n log n`, by `n`.
    weighted: Vec<f64>,
}

impl<'a> Sweep<'a> {
    fn new(cloud: &'a Cloud, cover: &[Part], per_class: usize, effort: &mut Effort) -> Sweep<'a> {
        let members = cover.iter().map(|part| effort.some_of(part.rows.ones(), per_class)).collect_vec();
        let labelled = members
            .iter()
            .zip(0..)
            .flat_map(|(rows, class)| rows.iter().map(move |&row| (0.0, class, row as u32)));
        let rows = labelled.collect_vec();
        let weighted = (0..=rows.len()).map(|count| count as f64 * (count.max(1) as f64).log2()).collect();
        Sweep { cloud, rows, totals: members.iter().map(Vec::len).collect(), weighted }
    }

    /// The gain in bits of the best threshold, less the attribute's cost, and the rows on its sides.
    fn best(&mut self, attribute: &Attribute, effort: &mut Effort) -> Option<(f64, [usize; 2])> {
        for (value, _, row) in &mut self.rows {
            *value = dot(&attribute.terms, self.cloud.floats(*row as usize));
        }
        self.rows.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        effort.work += self.rows.len() * 40;
        let (weighted, count) = (&self.weighted, self.rows.len());
        let (mut below, mut within) = (vec![0; self.totals.len()], 0.0);
        let mut best: Option<(f64, [usize; 2])> = None;
        for (pair, passed) in self.rows.windows(2).zip(1..) {
            let class = pair[0].1 as usize;
            let (under, over) = (below[class], self.totals[class] - below[class]);
            within += weighted[under + 1] - weighted[under] + weighted[over - 1] - weighted[over];
            below[class] += 1;
            let gain = within + weighted[count] - weighted[passed] - weighted[count - passed];
            // A slight pull to the middle keeps the tree shallow where no threshold is worth much.
            let score = gain + 4.0 * passed.min(count - passed) as f64 / count as f64 - attribute.cost();
            if pair[0].0 < pair[1].0 && best.is_none_or(|(most, _)| score > most) {
                best = Some((score, [pair[0].2 as usize, pair[1].2 as usize]));
            }
        }
        best
    }

    fn score(&mut self, attribute: Attribute, effort: &mut Effort) -> Option<(f64, Attribute)> {
        Some((self.best(&attribute, effort)?.0, attribute)).filter(|_| !effort.is_cancelled())
    }
}

/// The most informative guards along `attributes`. With `climb`, the bound on coefficients grows
/// for as long as that gains more than it costs.
pub(super) fn guards(
    cloud: &Cloud,
    cover: &[Part],
    attributes: Vec<Attribute>,
    climb: bool,
    effort: &mut Effort,
) -> Vec<Guard> {
    let mut trial = Sweep::new(cloud, cover, (TRIAL_ROWS / cover.len()).max(16), effort);
    let scored = attributes.into_iter().filter_map(|attribute| trial.score(attribute, effort));
    let mut finalists = scored.k_largest_by(FINALISTS, |a, b| a.0.total_cmp(&b.0)).collect_vec();
    for start in (0..finalists.len()).filter(|_| climb) {
        let mut best = finalists[start].clone();
        loop {
            let neighbours = best.1.neighbours(cloud.inputs()).filter_map(|next| trial.score(next, effort));
            let Some(better) = neighbours.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|next| next.0 > best.0)
            else {
                break;
            };
            best = better;
        }
        if finalists.iter().all(|(_, other)| other.terms != best.1.terms) {
            finalists.push(best);
        }
    }
    let mut sweep = Sweep::new(cloud, cover, usize::MAX, effort);
    let guard = |(_, attribute): (f64, Attribute)| {
        let [low, high] =
            sweep.best(&attribute, effort)?.1.map(|row| attribute.form().at(&cloud.samples[row].point));
        attribute.cut(&low, &high)
    };
    finalists.into_iter().filter_map(guard).collect()
}

/// A guard between two rows of different parts, found without floats, which huge numbers defeat.
pub(super) fn last_resort(cloud: &Cloud, cover: &[Part]) -> Option<Guard> {
    let [first, second] = [0, 1].map(|part| cover[part].rows.minimum().map(|row| &cloud.samples[row].point));
    let input = first?.iter().zip(second?).position(|(a, b)| a != b)?;
    let rows = cover.iter().flat_map(|part| part.rows.ones());
    let values = rows.map(|row| &cloud.samples[row].point[input]).sorted().dedup().collect_vec();
    Some(Guard {
        form: Plane::variable(input).shifted(&-values[(values.len() - 1) / 2]),
        relation: Relation::Le,
    })
}
