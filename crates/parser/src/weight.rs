//! Weights: their keywords, the attributes of rules, and the symbols `(_ w f)`.

use std::ops::Range;

use alchemist_problem::{Weight, WeightTable};
use alchemist_term::{Function, Op, Sort, Term};

use crate::elaborate::{Elaborator, Place};
use crate::error::{Error, Result, quote};
use crate::sexp::{Kind, Node};

/// The keyword that needs no declaration.
pub(crate) const BUILT_IN: &str = "weight";

/// One rule as it is listed. `(Variable S)` is several rules, and `(Constant S)` none.
#[derive(Debug, Clone)]
pub(crate) struct Listing {
    pub rules: Range<usize>,
    pub is_constant: bool,
    /// Each keyword that has a numeral, without its colon.
    pub weights: Vec<(Box<str>, u32)>,
}

impl Listing {
    /// As the standard says, a keyword that is given twice counts as not given.
    fn weight(&self, keyword: &str, default: i64) -> i64 {
        let mut given = self.weights.iter().filter(|(name, _)| **name == *keyword);
        match (given.next(), given.next()) {
            (Some(&(_, weight)), None) => weight.into(),
            _ => default,
        }
    }
}

impl Elaborator<'_> {
    /// The command `(declare-weight name attributes...)`.
    pub fn declare_weight(&mut self, node: Node, attributes: &[Node]) -> Result<()> {
        let tree = self.tree;
        if let Some(&first) = attributes.first().filter(|first| first.kind != Kind::Keyword) {
            return Err(tree.expected(first, "an attribute such as `:default 1`"));
        }
        let default = match attributes.iter().position(|&it| tree.text(it) == ":default") {
            None => 0,
            Some(at) => {
                let missing = || Error::mistake(attributes[at], "`:default` needs an integer");
                let value = *attributes.get(at + 1).ok_or_else(missing)?;
                match tree.form(value) {
                    Some(("-", &[magnitude])) => -i64::from(self.weight_value(magnitude)?),
                    _ => self.weight_value(value)?.into(),
                }
            }
        };
        let name = tree.name(node)?;
        if self.problem.scope.weights.insert(name.into(), default).is_some() {
            return Err(Error::mistake(node, format!("the weight {} is already declared", quote(name))));
        }
        Ok(())
    }

    fn weight_value(&self, node: Node) -> Result<u32> {
        let weight = self.natural(node)?.to_i64().and_then(|weight| weight.try_into().ok());
        weight.ok_or_else(|| Error::limit(node, "this weight", u32::BITS as usize, "bits"))
    }

    /// The weights among a rule's `attributes`. An undeclared keyword may be another solver's, with any value.
    pub fn rule_weights(&self, attributes: &[Node]) -> Result<Vec<(Box<str>, u32)>> {
        let mut weights = Vec::new();
        for pair in attributes.windows(2).filter(|pair| pair[0].kind == Kind::Keyword) {
            let keyword = &self.tree.text(pair[0])[1..];
            match self.weight_value(pair[1]) {
                Ok(weight) => weights.push((keyword.into(), weight)),
                Err(error) if self.problem.scope.weights.contains_key(keyword) => return Err(error),
                Err(error) if keyword == BUILT_IN && self.natural(pair[1]).is_ok() => return Err(error),
                Err(_) => {}
            }
        }
        Ok(weights)
    }

    /// The term `(_ keyword function)`, which stands at `node`.
    pub fn weight_symbol(&mut self, node: Node, keyword: &str, function: Node) -> Result<Term> {
        if self.place != Place::Script {
            return Err(Error::mistake(node, "neither a grammar nor an answer can read a weight"));
        }
        let name = self.tree.name(function)?;
        let crate::Problem { pool, unknowns, scope, .. } = &mut *self.problem;
        let unknown = unknowns.iter().position(|unknown| pool.function(unknown.function).name == name);
        let unknown = unknown.ok_or_else(|| self.tree.expected(function, "a function to synthesise"))?;
        let key = (Box::from(keyword), unknown);
        if let Some(weight) = scope.weight_symbols.get(&key) {
            return Ok(pool.app(Op::Call(weight.symbol), &[]));
        }
        let Some(grammar) = &unknowns[unknown].grammar else {
            return Err(Error::mistake(
                function,
                format!("{} has no grammar, and so no weight", quote(name)),
            ));
        };
        if !scope.views[unknown].lets.is_empty() {
            return Err(Error::unsupported(node, "the weight of a grammar with `let`"));
        }
        let default = scope.weights.get(keyword).copied().unwrap_or(0);
        let mut table = WeightTable::default();
        for symbol in &grammar.symbols {
            let mut rules = vec![0; symbol.rules.len()];
            let mut constants = Vec::new();
            match scope.listings.get(&symbol.variable) {
                Some(listings) => {
                    for listing in listings {
                        let weight = listing.weight(keyword, default);
                        rules[listing.rules.clone()].fill(weight);
                        constants.extend(listing.is_constant.then_some(weight));
                    }
                }
                // A `Constant` or a `Variable` inside a larger rule is paid for with that rule.
                None => constants.extend(symbol.any_constant.then_some(0)),
            }
            table.rules.push(rules);
            table.constants.push(constants);
        }
        let name = format!("_ {keyword} {name}");
        let symbol = pool.declare(Function { name, params: Vec::new(), sort: Sort::Int, body: None });
        scope.weight_symbols.insert(key, Weight { symbol, unknown, table: Some(table) });
        Ok(pool.app(Op::Call(symbol), &[]))
    }
}
