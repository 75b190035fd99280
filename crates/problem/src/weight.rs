//! Weights: each rule of a grammar has one, and a derivation has the sum of its rules'.

use alchemist_term::{Fun, Pool, Term};

use crate::Grammar;

/// A symbol such as `(_ w f)`. It may stand for the weight of any derivation of the unknown's body.
#[derive(Debug, Clone)]
pub struct Weight {
    /// A function without parameters or body.
    pub symbol: Fun,
    /// The position of the unknown.
    pub unknown: usize,
    /// `None` where the unknown has no grammar, and each application in its body weighs 1.
    pub table: Option<WeightTable>,
}

/// The weights of a grammar's rules, by the position of their non-terminal.
#[derive(Debug, Clone, Default)]
pub struct WeightTable {
    /// One for each of its rules.
    pub rules: Vec<Vec<i64>>,
    /// One for each time that it lists `(Constant S)`.
    pub constants: Vec<Vec<i64>>,
}

impl WeightTable {
    /// The table by which a rule that applies an operator to non-terminals weighs 1, and any other nothing.
    pub fn of_applications(pool: &Pool, grammar: &Grammar) -> WeightTable {
        let applies = |&rule: &Term| !pool.args(rule).is_empty() && !holes(pool, grammar, rule).is_empty();
        let symbols = grammar.symbols.iter();
        WeightTable {
            rules: symbols.clone().map(|it| it.rules.iter().map(applies).map(i64::from).collect()).collect(),
            constants: symbols.map(|it| Vec::from_iter(it.any_constant.then_some(0))).collect(),
        }
    }

    /// Whether no derivation weighs less than any of its parts.
    pub fn is_monotone(&self) -> bool {
        self.rules.iter().chain(&self.constants).flatten().all(|&weight| weight >= 0)
    }

    /// The least and the greatest weight of a derivation, each if there is one.
    pub fn range(&self, pool: &Pool, grammar: &Grammar) -> [Option<i64>; 2] {
        [self.least(pool, grammar, 1), self.least(pool, grammar, -1).and_then(i64::checked_neg)]
    }

    /// The least weight times `sign`, by Bellman and Ford's method.
    fn least(&self, pool: &Pool, grammar: &Grammar, sign: i64) -> Option<i64> {
        let lightest = |weights: &Vec<i64>| weights.iter().map(|weight| sign * weight).min();
        let mut least: Vec<Option<i64>> = self.constants.iter().map(lightest).collect();
        // Each round settles one more level, so a further gain can only come from going round a circle.
        for _ in 0..=grammar.symbols.len() {
            let before = least.clone();
            for (position, symbol) in grammar.symbols.iter().enumerate() {
                for (&rule, weight) in symbol.rules.iter().zip(&self.rules[position]) {
                    let parts: Option<Vec<i64>> =
                        holes(pool, grammar, rule).into_iter().map(|hole| least[hole]).collect();
                    let Some(parts) = parts else { continue };
                    let sum = parts.into_iter().try_fold(sign * weight, i64::checked_add)?;
                    least[position] = Some(least[position].map_or(sum, |known| known.min(sum)));
                }
            }
            if least == before {
                return least[0];
            }
        }
        None
    }
}

/// The position of the non-terminal in each hole of `rule`.
fn holes(pool: &Pool, grammar: &Grammar, rule: Term) -> Vec<usize> {
    let occurrences = pool.occurrences(rule);
    let count = |position: usize| occurrences.get(&grammar.symbols[position].variable).copied().unwrap_or(0);
    (0..grammar.symbols.len()).flat_map(|position| std::iter::repeat_n(position, count(position))).collect()
}
