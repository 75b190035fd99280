//! Which rule to give, if any: an exact one, or one that fits to the digits shown.

use std::f64::consts::E;

use alchemist_learner::Plane;
use alchemist_term::Number;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::precision::Precision;
use crate::teacher::{FULL_WORK, best_rule};
use crate::{Rule, Table, text};

/// The learner's work for an exact rule, before rounding is considered. A rounded rule that happens
/// to be exact is still reported as such.
const BRIEF_WORK: usize = 1 << 28;

/// So many flat steps are a tariff, even where a rounded line would fit them too.
const FEW_STEPS: usize = 6;

/// The table has no rule that is worth the name.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("no rule was found: {reason}{}", .notes.iter().map(|note| format!("\n{note}")).join(""))]
pub struct NoRule {
    reason: String,
    notes: Vec<String>,
}

/// The rule behind `table`, to within `tolerance`; or by default exactly, or else to the digits shown.
pub fn fit<'a>(table: &'a Table, tolerance: Option<&Number>) -> Result<Rule<'a>, NoRule> {
    let (rows, contradictions) = distinct_rows(table, tolerance.unwrap_or(&Number::ZERO));
    let precisions = match tolerance {
        Some(tolerance) => vec![Precision::Within(tolerance.clone())],
        None => [Precision::Exact].into_iter().chain(Precision::shown(table)).collect(),
    };
    let mut outcome = Err(String::new());
    for precision in &precisions {
        let work =
            if *precision == Precision::Exact && precisions.len() > 1 { BRIEF_WORK } else { FULL_WORK };
        outcome = match (outcome, judge(best_rule(table, &rows, precision, work), rows.len())) {
            (Ok(finer), Ok(coarser)) if is_better(&coarser, &finer) => Ok(coarser),
            (Ok(finer), _) => Ok(finer),
            (Err(_), coarser) => coarser,
        };
        if outcome.as_ref().is_ok_and(|rule| rule.exceptions.is_empty() && !is_staircase(rule)) {
            break;
        }
    }
    match outcome {
        Ok(rule) => Ok(Rule { contradictions, ..rule }),
        Err(reason) => Err(NoRule { reason, notes: text::contradictions(table, &contradictions) }),
    }
}

/// The rows to learn from, in random order, and the pairs of rows that contradict each other. A row
/// that repeats another is no further evidence, and among contradictory ones only a majority is trusted.
fn distinct_rows(table: &Table, tolerance: &Number) -> (Vec<usize>, Vec<[usize; 2]>) {
    let mut repeats: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
    let mut first_at: FxHashMap<&[Number], usize> = FxHashMap::default();
    first_at.reserve(table.len());
    for row in 0..table.len() {
        let first = *first_at.entry(table.inputs(row)).or_insert(row);
        if first != row {
            repeats.entry(first).or_insert_with(|| vec![first]).push(row);
        }
    }
    let mut rows = first_at.into_values().filter(|row| !repeats.contains_key(row)).collect_vec();
    let mut contradictions = Vec::new();
    for mut group in repeats.into_values() {
        group.sort_by_key(|&row| table.output(row));
        let [least, median, greatest] = [0, group.len() / 2, group.len() - 1].map(|place| group[place]);
        let agree = |a: usize, b: usize| (table.output(a) - table.output(b)).abs() <= tolerance + tolerance;
        if agree(least, greatest) {
            rows.extend([least, greatest].into_iter().dedup_by(|&a, &b| table.output(a) == table.output(b)));
        } else {
            contradictions.push([least.min(greatest), least.max(greatest)]);
            let has_majority = 2 * group.iter().filter(|&&row| agree(row, median)).count() > group.len();
            rows.extend(has_majority.then_some(median));
        }
    }
    rows.sort_unstable();
    contradictions.sort_unstable();
    fastrand::Rng::with_seed(0).shuffle(&mut rows);
    (rows, contradictions)
}

/// `rule` if it deserves the name in a table of so many `distinct` rows, or else why not.
fn judge(rule: Option<Rule>, distinct: usize) -> Result<Rule, String> {
    const ADVICE: &str = "--tolerance allows for noise";
    const THIN: &str = "pieces would hold hardly more rows than it takes to define them";
    let rule = rule.ok_or_else(|| format!("{THIN}; {ADVICE}"))?;
    let (pieces, rows) = (rule.pieces(), rule.table.len());
    let planes: usize = pieces.iter().unique_by(|piece| piece.plane).map(|piece| piece.parameters()).sum();
    let fitted = distinct.min(rows - rule.exceptions.len());
    if 2 * fitted < 3 * (planes + pieces.len() - 1)
        || fitted < planes + 2
        || splits_a_step(&rule)
        || is_chance(&rule)
    {
        Err(format!("{THIN}; {ADVICE}"))
    } else if 5 * rule.exceptions.len() > rows {
        Err(format!("{} of the {rows} rows would be exceptions; {ADVICE}", rule.exceptions.len()))
    } else {
        Ok(rule)
    }
}

/// Whether the guards and exceptions take more bits to name than the outputs themselves, as they do
/// when a rule follows the runs in a column of coin tosses.
fn is_chance(rule: &Rule) -> bool {
    let rows = rule.table.len() as f64;
    let to_place =
        |count: usize| if count == 0 { 0.0 } else { count as f64 * (E * rows / count as f64).log2() };
    let guards = rule.hypothesis.size(&|guard| guard.form.terms().len(), &|_| 0) - (rule.counts.len() - 1);
    let tally = (0..rule.table.len())
        .map(|row| rule.table.output(row).to_f64().to_bits())
        .sorted_unstable()
        .dedup_with_count();
    let entropy: f64 = tally.map(|(count, _)| count as f64 * (rows / count as f64).log2()).sum();
    guards > 0 && to_place(guards) + to_place(rule.exceptions.len()) > entropy
}

/// Whether a constant piece claims to be rounded both up and down, as 0.5 would for outputs 0 and 1.
fn splits_a_step(rule: &Rule) -> bool {
    let Precision::Rounded { .. } = rule.precision else { return false };
    let ties = (0..rule.table.len()).filter_map(|row| {
        let (constant, output) =
            (rule.table.leaf(&rule.hypothesis, row).as_constant()?, rule.table.output(row));
        ((constant - output).abs() == rule.precision.allowance(output)).then_some((constant, output))
    });
    // A row or two may come from the next piece, where that leaves the constant.
    let common = ties.counts().into_iter().filter(|&(_, count)| count > 2 || 20 * count > rule.table.len());
    !common.map(|((constant, _), _)| constant).all_unique()
}

/// Whether a rule has parallel slopes or many flat steps, as rounding leaves behind.
fn is_staircase(rule: &Rule) -> bool {
    let leaves = rule.hypothesis.leaves().into_iter().map(Plane::terms);
    let (flat, sloping): (Vec<_>, Vec<_>) = leaves.partition(|terms| terms.is_empty());
    flat.len() > FEW_STEPS || !sloping.iter().all_unique()
}

/// Whether a `rounded` rule is enough of a gain to give up a more `exact` one for.
fn is_better(rounded: &Rule, exact: &Rule) -> bool {
    let [(pieces, wrong), (exact_pieces, exact_wrong)] =
        [rounded, exact].map(|rule| (rule.counts.len(), rule.exceptions.len()));
    // Of many strays, a few fall within the rounding by chance.
    let explains_more = wrong + exact_wrong / 16 < exact_wrong && pieces <= exact_pieces;
    let is_shorter = is_staircase(exact) && 4 * pieces <= 3 * exact_pieces;
    let burden = |pieces: usize, wrong: usize| 2 * pieces + wrong;
    let is_fuller = 2 * wrong < exact_wrong;
    explains_more || (is_shorter || is_fuller) && burden(pieces, wrong) < burden(exact_pieces, exact_wrong)
}
