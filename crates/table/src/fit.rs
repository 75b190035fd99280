//! Which rule to give, if any: an exact one, or one that fits to the digits shown.

use std::collections::hash_map::Entry;
use std::f64::consts::E;

use alchemist_learner::Plane;
use alchemist_term::Number;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::precision::Precision;
use crate::tutor::{FULL_WORK, best_rule};
use crate::{Rule, Table, text};

/// The learner's work for an exact rule, before rounding is considered. A rounded rule that happens
/// to be exact is still reported as such.
const BRIEF_WORK: usize = 1 << 27;

/// The table has no rule that is worth the name.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("no rule found: {reason}{}", .notes.iter().map(|note| format!("\n{note}")).join(""))]
pub struct NoRule {
    reason: String,
    notes: Vec<String>,
}

/// The rule behind `table`, to within `tolerance`; or by default exactly, or else to the digits shown.
pub fn fit<'a>(table: &'a Table, tolerance: Option<&Number>) -> Result<Rule<'a>, NoRule> {
    let (rows, contradictions) = distinct_rows(table, tolerance.unwrap_or(&Number::ZERO));
    let attempt = |precision: &Precision, work| judge(best_rule(table, &rows, precision, work), rows.len());
    let outcome = match (tolerance, tolerance.is_none().then(|| Precision::shown(table)).flatten()) {
        (Some(tolerance), _) => attempt(&Precision::Within(tolerance.clone()), FULL_WORK),
        (None, None) => attempt(&Precision::Exact, FULL_WORK),
        (None, Some(rounded)) => match attempt(&Precision::Exact, BRIEF_WORK) {
            Ok(exact) if !shows_rounding(&exact) => Ok(exact),
            Ok(exact) => Ok(attempt(&rounded, FULL_WORK)
                .ok()
                .filter(|other| is_better(other, &exact))
                .unwrap_or(exact)),
            Err(_) => attempt(&rounded, FULL_WORK),
        },
    };
    match outcome {
        Ok(rule) => Ok(Rule { contradictions, ..rule }),
        Err(reason) => Err(NoRule { reason, notes: text::contradictions(table, &contradictions) }),
    }
}

/// The rows to learn from, in random order, and the pairs of rows that contradict each other. A row
/// that repeats another is no further evidence, and of a contradictory pair neither can be trusted.
fn distinct_rows(table: &Table, tolerance: &Number) -> (Vec<usize>, Vec<[usize; 2]>) {
    // For each point, the rows with the least and the greatest output.
    let mut extremes: FxHashMap<&[Number], [usize; 2]> = FxHashMap::default();
    extremes.reserve(table.len());
    for row in 0..table.len() {
        match extremes.entry(table.inputs(row)) {
            Entry::Vacant(entry) => _ = entry.insert([row; 2]),
            Entry::Occupied(mut entry) => match entry.get_mut() {
                [least, _] if table.output(row) < table.output(*least) => *least = row,
                [_, greatest] if table.output(row) > table.output(*greatest) => *greatest = row,
                _ => {}
            },
        }
    }
    let (mut rows, mut contradictions) = (Vec::new(), Vec::new());
    for [least, greatest] in extremes.into_values() {
        if least == greatest {
            rows.push(least);
        } else if table.output(greatest) - table.output(least) <= tolerance + tolerance {
            rows.extend([least, greatest]);
        } else {
            contradictions.push([least.min(greatest), least.max(greatest)]);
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
    let is_tie = |row: usize| {
        let (leaf, output) = (rule.table.leaf(&rule.hypothesis, row), rule.table.output(row));
        leaf.as_constant()
            .is_some_and(|constant| (constant - output).abs() == rule.precision.allowance(output))
    };
    rule.hypothesis.leaves().iter().any(|leaf| leaf.terms().is_empty()) && (0..rule.table.len()).any(is_tie)
}

/// Whether an exact rule has what rounding leaves behind: exceptions, or many parallel pieces.
fn shows_rounding(rule: &Rule) -> bool {
    const FEW_PIECES: usize = 4;
    let leaves = rule.hypothesis.leaves();
    let slopes = leaves.iter().copied().map(Plane::terms).unique().count();
    !rule.exceptions.is_empty() || leaves.len() > FEW_PIECES && slopes < leaves.len()
}

/// Whether a `rounded` rule is enough of a gain to give up an `exact` one for.
fn is_better(rounded: &Rule, exact: &Rule) -> bool {
    let burden = |rule: &Rule| 2 * rule.counts.len() + rule.exceptions.len();
    let explains_more =
        2 * rounded.exceptions.len() < exact.exceptions.len() && rounded.counts.len() <= exact.counts.len();
    explains_more || 3 * burden(rounded) <= 2 * burden(exact)
}
