//! Decision lists with a conjunction before each leaf, after PolyGen (Ji et al., OOPSLA 2021).
//!
//! A tree for the maximum of n inputs has 2^(n-1) leaves. A list has n.

use std::cmp::Reverse;

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use crate::table::in_just_one;
use crate::{Decision, Literal, Part, Shape, Table};

const RULES_A_LABEL: usize = 3;
/// How many of the largest parts a partial rule is sought for.
const PARTIAL_TRIES: usize = 3;

/// A test under which one label is right.
struct Rule {
    label: usize,
    test: Vec<Literal<usize>>,
    size: usize,
    /// Whether it takes every row that needs the label.
    complete: bool,
    taken: usize,
}

/// A list that is right on `rows`, given their cover, if one has fewer than `limit` symbols.
pub(crate) fn learn(table: &Table, rows: &FixedBitSet, cover: &[Part], limit: usize) -> Option<Shape> {
    let (mut rows, mut parts) = (rows.clone(), cover.to_vec());
    let (mut rules, mut size) = (Vec::new(), 0);
    while parts.len() > 1 {
        // A complete rule settles its label for good. Taking the cheapest would favour the labels
        // with too few samples, and reorder the list in every round, so only one literal jumps the queue.
        let plain = parts.iter().filter(|part| has_one_literal_rule(table, part, &rows));
        let plain = plain.filter_map(|part| complete_rule(table, part, &rows)).min_by_key(|rule| rule.size);
        let complete = plain.or_else(|| parts.iter().find_map(|part| complete_rule(table, part, &rows)));
        let rule = complete.or_else(|| {
            let worth = |rule: &Rule| rule.taken as f64 / (rule.size + table.labels[rule.label].size) as f64;
            let largest = parts.iter().sorted_by_key(|part| Reverse(part.rows.count_ones(..)));
            let partial = largest.filter_map(|part| partial_rule(table, part, &rows)).take(PARTIAL_TRIES);
            partial.max_by(|a, b| worth(a).total_cmp(&worth(b)))
        })?;
        size += 1 + rule.size + table.labels[rule.label].size;
        // A list that needs many rules for each label has lost to a tree, and is slow to learn.
        if size >= limit || rules.len() > RULES_A_LABEL * (cover.len() + 2) {
            return None;
        }
        rows.difference_with(&passing(table, &rule.test, &rows));
        let labels =
            parts.iter().map(|part| part.label).filter(|&label| !(rule.complete && label == rule.label));
        parts = table.cover(labels, &rows)?;
        rules.push(rule);
    }
    let last = Decision::Leaf(parts.first()?.label);
    let list = rules
        .into_iter()
        .rfold(last, |rest, rule| Decision::branch(rule.test, Decision::Leaf(rule.label), rest));
    (table.size(&list) < limit).then_some(list)
}

/// The members of `rows` that pass `test`.
pub(crate) fn passing(table: &Table, test: &[Literal<usize>], rows: &FixedBitSet) -> FixedBitSet {
    let mut passed = rows.clone();
    for literal in test {
        match (&table.guards[literal.guard].rows, literal.positive) {
            (holds, true) => passed.intersect_with(holds),
            (holds, false) => passed.difference_with(holds),
        }
    }
    passed
}

fn wrong_rows(table: &Table, label: usize, rows: &FixedBitSet) -> FixedBitSet {
    let mut wrong = rows.clone();
    wrong.difference_with(&table.labels[label].rows);
    wrong
}

fn has_one_literal_rule(table: &Table, part: &Part, rows: &FixedBitSet) -> bool {
    let wrong = wrong_rows(table, part.label, rows);
    table.labels[part.label].guards.iter().map(|&guard| &table.guards[guard].rows).any(|holds| {
        part.rows.is_subset(holds) && wrong.is_disjoint(holds)
            || part.rows.is_disjoint(holds) && wrong.is_subset(holds)
    })
}

/// A short test that takes all of `part` and no row where its label is wrong, if there is one.
fn complete_rule(table: &Table, part: &Part, rows: &FixedBitSet) -> Option<Rule> {
    let mut wrong = wrong_rows(table, part.label, rows);
    let mut candidates = Vec::new();
    for &guard in &table.labels[part.label].guards {
        let holds = &table.guards[guard].rows;
        let positive = part.rows.is_subset(holds);
        if positive || part.rows.is_disjoint(holds) {
            let excluded = passing(table, &[Literal { guard, positive: !positive }], &wrong);
            if !excluded.is_clear() {
                candidates.push((Literal { guard, positive }, excluded));
            }
        }
    }
    // Set cover: first the literals that alone exclude some row, then greedily.
    let alone = in_just_one(candidates.iter().map(|(_, excluded)| excluded), &wrong);
    let mut test = Vec::new();
    for (literal, excluded) in candidates.iter().filter(|(_, excluded)| !excluded.is_disjoint(&alone)) {
        wrong.difference_with(excluded);
        test.push(*literal);
    }
    let essential = test.len();
    while !wrong.is_clear() {
        let worth = |(literal, excluded): &(Literal<usize>, FixedBitSet)| {
            excluded.intersection_count(&wrong) as f64 / table.guards[literal.guard].size as f64
        };
        let scored = candidates.iter().rev().map(|candidate| (worth(candidate), candidate));
        let (_, (literal, excluded)) =
            scored.filter(|(worth, _)| *worth > 0.0).max_by(|a, b| a.0.total_cmp(&b.0))?;
        wrong.difference_with(excluded);
        test.push(*literal);
    }
    Some(finish(table, part, rows, test, essential))
}

/// A test that takes much of `part` and no row where its label is wrong, grown by FOIL's gain.
fn partial_rule(table: &Table, part: &Part, rows: &FixedBitSet) -> Option<Rule> {
    let (mut wanted, mut wrong) = (part.rows.clone(), wrong_rows(table, part.label, rows));
    let mut test = Vec::new();
    while !wrong.is_clear() {
        let (good, bad) = (wanted.count_ones(..), wrong.count_ones(..));
        let purity = |good: usize, bad: usize| (good as f64 / (good + bad) as f64).log2();
        let sides = table.labels[part.label].guards.iter().flat_map(|&guard| {
            let holds = &table.guards[guard].rows;
            let (kept, left) = (wanted.intersection_count(holds), wrong.intersection_count(holds));
            [(guard, true, kept, left), (guard, false, good - kept, bad - left)]
        });
        let gains = sides.filter(|&(_, _, kept, left)| kept > 0 && left < bad).map(
            |(guard, positive, kept, left)| {
                (kept as f64 * (purity(kept, left) - purity(good, bad)), Literal { guard, positive })
            },
        );
        let (_, literal) = gains.max_by(|a, b| a.0.total_cmp(&b.0))?;
        (wanted, wrong) = (passing(table, &[literal], &wanted), passing(table, &[literal], &wrong));
        test.push(literal);
    }
    Some(finish(table, part, rows, test, 0))
}

/// The rule with `test`, less the literals after the `essential` ones that the others make needless.
fn finish(
    table: &Table,
    part: &Part,
    rows: &FixedBitSet,
    mut test: Vec<Literal<usize>>,
    essential: usize,
) -> Rule {
    let wrong = wrong_rows(table, part.label, rows);
    for position in (essential..test.len()).rev() {
        let literal = test.remove(position);
        if !passing(table, &test, &wrong).is_clear() {
            test.insert(position, literal);
        }
    }
    test.sort_unstable();
    let size = test.iter().map(|literal| table.guards[literal.guard].size).sum::<usize>()
        + usize::from(test.len() > 1);
    let taken = passing(table, &test, &part.rows).count_ones(..);
    Rule { label: part.label, test, size, complete: taken == part.rows.count_ones(..), taken }
}
