//! Grammars that derive every term over some rules and leaves, often in a roundabout way.

use fastrand::Rng;
use itertools::Itertools;

use crate::theory::{Language, Leaves, holes};

/// Each oddity is in one grammar of so many, which leaves about a tenth of them plain.
const ODDITY_ODDS: u8 = 4;

struct Symbol {
    name: String,
    sort: char,
    rules: Vec<String>,
}

pub struct Grammar<'a> {
    language: &'a Language,
    /// The name of the function, which sets its macros apart from those of another.
    owner: &'a str,
    params: &'a Leaves,
    constants: &'a Leaves,
    /// First comes one for each sort of `constants`, named like the holes of that sort.
    symbols: Vec<Symbol>,
    /// The definitions that its rules need.
    pub macros: String,
}

impl<'a> Grammar<'a> {
    /// There is one of the `constants` for each sort, and the first has the sort of the result.
    pub fn new(
        rng: &mut Rng,
        language: &'a Language,
        owner: &'a str,
        params: &'a Leaves,
        constants: &'a Leaves,
    ) -> Grammar<'a> {
        let symbol = |&(sort, _): &(char, String)| {
            let rules = params.iter().chain(constants).chain(&language.rules).filter(|rule| rule.0 == sort);
            let rules = rules.map(|rule| rule.1.clone()).unique().collect();
            Symbol { name: format!("<{sort}>"), sort, rules }
        };
        let symbols = constants.iter().map(symbol).collect();
        let mut grammar = Grammar { language, owner, params, constants, symbols, macros: String::new() };
        // None of these takes a term out of the language, so the plant stays in it.
        let oddities = [
            // It comes before nesting, which puts parameters into rules, where a macro could not read them.
            Grammar::hide_rule_in_macro,
            Grammar::nest_rule,
            Grammar::bind_with_let,
            Grammar::allow_any_constant,
            Grammar::allow_any_variable,
            Grammar::add_chain,
            Grammar::add_cycle,
            Grammar::add_unproductive,
            Grammar::add_unreachable,
        ];
        for oddity in oddities {
            if rng.u8(..ODDITY_ODDS) == 0 {
                let symbol = if rng.bool() { 0 } else { rng.usize(..constants.len()) };
                oddity(&mut grammar, rng, symbol);
            }
        }
        grammar
    }

    pub fn text(&self) -> String {
        let head = |symbol: &Symbol| format!("{} {}", symbol.name, self.language.sort(symbol.sort));
        let declared = self.symbols.iter().map(|symbol| format!("({})", head(symbol))).join(" ");
        let group = |symbol: &Symbol| format!("({} ({}))", head(symbol), symbol.rules.join(" "));
        format!("\n  ({declared})\n  ({})", self.symbols.iter().map(group).join("\n   "))
    }

    /// Removes one of the rules of `symbol` that have a hole.
    fn take_operator(&mut self, rng: &mut Rng, symbol: usize) -> Option<String> {
        let rules = &mut self.symbols[symbol].rules;
        let position =
            rng.choice(rules.iter().positions(|rule| holes(rule).next().is_some()).collect_vec())?;
        Some(rules.remove(position))
    }

    /// Unfolds a rule at its first hole.
    fn nest_rule(&mut self, rng: &mut Rng, symbol: usize) {
        let Some(rule) = self.take_operator(rng, symbol) else { return };
        let sort = holes(&rule).next().unwrap();
        let mut fillings = self.symbols.iter().find(|inner| inner.sort == sort).unwrap().rules.clone();
        if self.symbols[symbol].sort == sort {
            fillings.push(rule.clone());
        }
        let nested = fillings.iter().map(|filling| rule.replacen(&format!("<{sort}>"), filling, 1));
        self.symbols[symbol].rules.extend(nested);
    }

    fn hide_rule_in_macro(&mut self, rng: &mut Rng, symbol: usize) {
        let Some(rule) = self.take_operator(rng, symbol) else { return };
        let mut body = rule.clone();
        let mut params = String::new();
        for (position, sort) in holes(&rule).enumerate() {
            body = body.replacen(&format!("<{sort}>"), &format!("p{position}"), 1);
            params += &format!("(p{position} {})", self.language.sort(sort));
        }
        let name = format!("macro_{}", self.owner);
        let result = self.language.sort(self.symbols[symbol].sort);
        self.macros += &format!("(define-fun {name} ({params}) {result} {body})\n");
        let args = holes(&rule).map(|sort| format!("<{sort}>")).join(" ");
        self.symbols[symbol].rules.push(format!("({name} {args})"));
    }

    /// Binds a rule's first hole, and adds a rule in which all holes of that sort are one term.
    fn bind_with_let(&mut self, rng: &mut Rng, symbol: usize) {
        let Some(rule) = self.take_operator(rng, symbol) else { return };
        let hole = format!("<{}>", holes(&rule).next().unwrap());
        let bodies = [rule.replacen(&hole, "z", 1), rule.replace(&hole, "z")];
        let rules = bodies.iter().dedup().map(|body| format!("(let ((z {hole})) {body})"));
        self.symbols[symbol].rules.extend(rules);
    }

    /// Puts `(Constant S)` in the place of the constant, and inside a rule.
    fn allow_any_constant(&mut self, rng: &mut Rng, symbol: usize) {
        let any = |sort| format!("(Constant {})", self.language.sort(sort));
        let (sort, constant) = &self.constants[symbol];
        let mut rules = vec![any(*sort)];
        let own = self.language.rules.iter().filter(|rule| rule.0 == *sort).collect_vec();
        if let Some((_, rule)) = rng.choice(own) {
            let inner = holes(rule).next().unwrap();
            rules.push(rule.replacen(&format!("<{inner}>"), &any(inner), 1));
        }
        self.symbols[symbol].rules.retain(|rule| rule != constant);
        self.symbols[symbol].rules.extend(rules);
    }

    /// Puts `(Variable S)` in the place of the parameters, even if there are none.
    fn allow_any_variable(&mut self, _: &mut Rng, symbol: usize) {
        let Symbol { sort, rules, .. } = &mut self.symbols[symbol];
        rules.retain(|rule| self.params.iter().all(|param| param.1 != *rule));
        rules.push(format!("(Variable {})", self.language.sort(*sort)));
    }

    /// Moves some rules to the end of a chain of two.
    fn add_chain(&mut self, rng: &mut Rng, symbol: usize) {
        let rules = &mut self.symbols[symbol].rules;
        let moved = rules.split_off(rng.usize(..rules.len()));
        rules.push("Link".to_owned());
        self.add_symbol("Link", symbol, vec!["End".to_owned()]);
        self.add_symbol("End", symbol, moved);
    }

    /// Lets a symbol derive itself, directly and through another.
    fn add_cycle(&mut self, _: &mut Rng, symbol: usize) {
        let name = self.symbols[symbol].name.clone();
        self.symbols[symbol].rules.extend([name.clone(), "Cycle".to_owned()]);
        self.add_symbol("Cycle", symbol, vec![name]);
    }

    fn add_unproductive(&mut self, _: &mut Rng, symbol: usize) {
        let rule = format!("(ite <B> Barren {})", self.symbols[symbol].name);
        self.symbols[symbol].rules.splice(..0, ["Barren".to_owned(), rule.clone()]);
        self.add_symbol("Barren", symbol, vec![rule]);
    }

    fn add_unreachable(&mut self, rng: &mut Rng, symbol: usize) {
        let constant = self.language.constant(rng, self.symbols[symbol].sort);
        let rule = format!("(ite <B> Island {})", self.symbols[symbol].name);
        self.add_symbol("Island", symbol, vec![constant, rule]);
    }

    /// Adds a symbol with the sort of the one at `like`.
    fn add_symbol(&mut self, name: &str, like: usize, rules: Vec<String>) {
        self.symbols.push(Symbol { name: name.to_owned(), sort: self.symbols[like].sort, rules });
    }
}
