//! Grammars, with or without the predeclaration of their non-terminals.

use alchemist_term::{Sort, Term};

use crate::binder::{Bindings, terms};
use crate::elaborate::{Elaborator, Place};
use crate::error::{Error, Result, quote};
use crate::scope::Meaning;
use crate::sexp::Node;
use crate::version::Version;
use crate::weight::Listing;
use crate::{Grammar, NonTerminal};

const GROUP: &str = "`(NON-TERMINAL SORT (RULE...))`";

impl<'a> Elaborator<'a> {
    /// The grammar of a function whose result has `sort`. Its parameters are in scope.
    pub fn grammar(&mut self, predeclaration: Option<Node>, node: Node, sort: Sort) -> Result<Grammar> {
        let tree = self.tree;
        let groups = tree.items(node);
        if groups.is_empty() {
            return Err(tree.expected(node, &format!("a list of {GROUP}")));
        }
        self.place = Place::Rule;
        self.note_version(if predeclaration.is_some() { Version::Later } else { Version::One });
        let non_terminal = |&group| match *tree.items(group) {
            [name, sort, _] => self.variable(name, sort),
            _ => Err(tree.expected(group, GROUP)),
        };
        let names = groups.iter().map(non_terminal).collect::<Result<Bindings>>()?;
        self.distinct(groups, &names)?;
        let start = match predeclaration {
            Some(list) => self.check_predeclaration(list, groups, &names).and(Ok(0))?,
            None => names.iter().position(|(name, _)| *name == "Start").unwrap_or(0),
        };
        let found = self.problem.pool.sort(names[start].1);
        self.expect_sort(tree.items(groups[start])[0], found, sort, "the start symbol")?;
        let variables = terms(&names);
        let bindings = self.let_names()?.into_iter().chain(names);
        let mut symbols = self.with(bindings, |this| {
            let read = |(&group, variable)| this.non_terminal(variable, tree.items(group)[2]);
            groups.iter().zip(variables).map(read).collect::<Result<Vec<_>>>()
        })?;
        symbols[..=start].rotate_right(1);
        symbols.append(&mut self.holes);
        Ok(Grammar { symbols })
    }

    fn check_predeclaration(&mut self, list: Node, groups: &[Node], names: &Bindings) -> Result<()> {
        let (tree, declared) = (self.tree, self.sorted_variables(list)?);
        for (position, &(name, variable)) in declared.iter().enumerate() {
            let Some(&(found_name, found)) = names.get(position) else {
                let message = format!("the non-terminal {} has no rules", quote(name));
                return Err(Error::mistake(tree.items(list)[position], message));
            };
            let group = tree.items(groups[position]);
            if found_name != name {
                let what = format!("the rules of {}, in the order of the predeclaration", quote(name));
                return Err(tree.expected(group[0], &what));
            }
            let [found, sort] = [found, variable].map(|variable| self.problem.pool.sort(variable));
            self.expect_sort(group[1], found, sort, &format!("as predeclared, {}", quote(name)))?;
        }
        groups.get(declared.len()).map_or(Ok(()), |&extra| {
            Err(Error::mistake(tree.items(extra)[0], "this non-terminal is not predeclared"))
        })
    }

    /// The names that version 1's typed `let`s bind, which any rule of the grammar may read.
    fn let_names(&mut self) -> Result<Bindings<'a>> {
        let (tree, mut names) = (self.tree, Bindings::new());
        for node in tree.inner() {
            let Some(("let", &[bindings, _])) = tree.form(node) else { continue };
            for &binding in tree.items(bindings) {
                let [name, sort, _] = *tree.items(binding) else { continue };
                let (name, sort) = (tree.name(name)?, self.sort(sort)?);
                let variable = self.let_variable(name, sort);
                if matches!(self.lookup(name), None | Some(Meaning::Universal(_))) {
                    names.push((name, variable));
                }
            }
        }
        Ok(names)
    }

    fn non_terminal(&mut self, variable: Term, list: Node) -> Result<NonTerminal> {
        let (tree, sort) = (self.tree, self.problem.pool.sort(variable));
        let what = format!("a rule of {}", quote(self.problem.pool.name(variable).unwrap_or_default()));
        let mut symbol = NonTerminal { variable, rules: Vec::new(), any_constant: false };
        let mut listings = Vec::new();
        for &(mut rule) in tree.list(list, "a list of rules")? {
            // Only the outermost attributes give weights.
            let weights = match tree.form(rule) {
                Some(("!", operands)) => self.rule_weights(self.annotation(rule, operands)?.1)?,
                _ => Vec::new(),
            };
            let first = symbol.rules.len();
            let mut is_constant = false;
            while let Some(("!", operands)) = tree.form(rule) {
                rule = self.annotation(rule, operands)?.0;
            }
            if self.is_hole(rule) && self.sort(tree.items(rule)[1])? == sort {
                let kind = tree.text(tree.items(rule)[0]);
                is_constant = kind == "Constant";
                self.add_leaves(&mut symbol, kind);
            } else {
                let term =
                    self.let_terminal(rule, sort).map_or_else(|| self.term_of(rule, sort, &what), Ok)?;
                symbol.rules.push(term);
            }
            listings.push(Listing { rules: first..symbol.rules.len(), is_constant, weights });
        }
        self.problem.scope.listings.insert(variable, listings);
        Ok(symbol)
    }

    /// Where `let`s bind one name at several sorts, a rule that is only that name takes its own.
    fn let_terminal(&self, rule: Node, sort: Sort) -> Option<Term> {
        let name = self.tree.symbol(rule).filter(|_| !self.lets.is_empty())?;
        let Meaning::Local(found) = self.lookup(name)? else { return None };
        self.lets.get(&(name.into(), sort)).copied().filter(|_| self.problem.pool.sort(found) != sort)
    }

    /// Whether `node` is `(Constant S)`, `(Variable S)` or the like, in a grammar.
    pub fn is_hole(&self, node: Node) -> bool {
        self.place == Place::Rule
            && matches!(
                self.tree.form(node),
                Some((kind @ ("Constant" | "Variable" | "InputVariable" | "LocalVariable"), [_]))
                    if !matches!(self.lookup(kind), Some(Meaning::Operator(_)))
            )
    }

    /// The non-terminal that stands for such a node inside a larger rule.
    #[inline(never)]
    pub fn hole(&mut self, node: Node) -> Result<Term> {
        let items = self.tree.items(node);
        let (kind, sort) = (self.tree.text(items[0]), self.sort(items[1])?);
        let pool = &mut self.problem.pool;
        let mut known = self.holes.iter().map(|hole| hole.variable);
        if let Some(variable) = known.find(|&it| pool.name(it) == Some(kind) && pool.sort(it) == sort) {
            return Ok(variable);
        }
        let variable = pool.variable(kind, sort);
        let mut symbol = NonTerminal { variable, rules: Vec::new(), any_constant: false };
        self.add_leaves(&mut symbol, kind);
        self.holes.push(symbol);
        Ok(variable)
    }

    /// Gives `symbol` what `(kind S)` stands for at its sort.
    fn add_leaves(&self, symbol: &mut NonTerminal, kind: &str) {
        let mut leaves: Vec<Term> = match kind {
            "Constant" => return symbol.any_constant = true,
            "LocalVariable" => self.lets.values().copied().collect(),
            _ => self.owner.iter().flat_map(|(_, params)| params).copied().collect(),
        };
        let pool = &self.problem.pool;
        leaves.retain(|&leaf| pool.sort(leaf) == pool.sort(symbol.variable));
        leaves.sort();
        symbol.rules.append(&mut leaves);
    }
}
