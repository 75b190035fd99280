//! Random problems that have a solution, because each constraint is made to hold of one.

use fastrand::Rng;
use itertools::Itertools;

use crate::grammar::Grammar;
use crate::theory::{Language, Leaves, THEORIES};

/// Stands before an unknown's name in a formula that is written once with it and once with its plant.
const MARK: &str = "@";

struct Unknown {
    name: String,
    params: Leaves,
    sort: char,
}

pub struct Planted {
    /// The logic and the sorts.
    header: String,
    /// The `synth-fun`s.
    unknowns: String,
    /// A macro for each planted solution, and those that grammars use.
    plants: String,
    variables: Leaves,
    constraints: Vec<String>,
    language: Language,
}

impl Planted {
    pub fn new(rng: &mut Rng) -> Planted {
        let theory = &THEORIES[rng.usize(..THEORIES.len())];
        let language = Language::new(rng, theory);
        let variables = language.sorts.iter().cycle().take(2 * language.sorts.len());
        let mut planted = Planted {
            header: format!("(set-logic {})\n{}", theory.logic, theory.declarations),
            variables: variables.enumerate().map(|(at, &sort)| (sort, format!("v{at}"))).collect(),
            unknowns: String::new(),
            plants: String::new(),
            constraints: Vec::new(),
            language,
        };
        let is_horn = rng.u8(..5) == 0;
        let unknowns = (0..1 + usize::from(rng.u8(..5) == 0)).map(|at| planted.plant(rng, at, is_horn));
        let unknowns = unknowns.collect_vec();
        for _ in 0..rng.usize(1..4) {
            let [first, second] = [(); 2].map(|()| &unknowns[rng.usize(..unknowns.len())]);
            if is_horn { planted.clauses(rng, first, second) } else { planted.constrain(rng, first, second) }
        }
        // An uninterpreted function may guard any constraint.
        if theory.logic == "ALL" && rng.u8(..6) == 0 {
            let (sort, variable) = &planted.variables[0];
            planted.header += &format!("\n(declare-fun holds ({}) Bool)", planted.language.sort(*sort));
            planted.constraints[0] = format!("(=> (holds {variable}) {})", planted.constraints[0]);
        }
        planted
    }

    pub fn text(&self) -> String {
        let declare =
            |(sort, name): &(char, String)| format!("(declare-var {name} {})", self.language.sort(*sort));
        let constraints = self.constraints.iter().map(|formula| format!("(constraint {formula})")).join("\n");
        let variables = self.variables.iter().map(declare).join("\n");
        format!(
            "{}\n{}{}{variables}\n{constraints}\n(check-synth)\n",
            self.header, self.plants, self.unknowns
        )
    }

    /// The problem with `definitions` for its unknowns, and its constraints at random points only.
    pub fn at_points(&self, rng: &mut Rng, definitions: &str) -> String {
        let mut points = (0..60).map(|_| {
            let values = self.variables.iter().map(|variable| self.language.constant(rng, variable.0));
            format!("(constraint (all {}))", values.format(" "))
        });
        let all = format!(
            "(define-fun all ({}) Bool (and {}))",
            self.sorted(&self.variables),
            self.constraints.join(" ")
        );
        format!("{}\n{}{definitions}\n{all}\n{}\n(check-synth)", self.header, self.plants, points.join("\n"))
    }

    fn sorted(&self, variables: &Leaves) -> String {
        variables.iter().map(|(sort, name)| format!("({name} {})", self.language.sort(*sort))).join(" ")
    }

    /// Declares an unknown, two times in three with a grammar that derives its plant.
    fn plant(&mut self, rng: &mut Rng, number: usize, is_horn: bool) -> Unknown {
        let language = &self.language;
        let sort = if is_horn { 'B' } else { language.any_sort(rng) };
        let params: Leaves =
            (0..rng.usize(0..12).div_ceil(4)).map(|at| (language.any_sort(rng), format!("x{at}"))).collect();
        let sorts = [sort].into_iter().chain(language.sorts.iter().copied()).unique().collect_vec();
        let constants = sorts.iter().map(|&sort| (sort, language.constant(rng, sort))).collect_vec();
        let (leaves, depth) = ([&params[..], &params, &constants].concat(), rng.usize(1..4));
        let signature = format!("f{number} ({}) {}", self.sorted(&params), language.sort(sort));
        self.plants +=
            &format!("(define-fun planted_{signature} {})\n", language.term(rng, sort, depth, &leaves));
        let name = format!("f{number}");
        let mut rules = String::new();
        if rng.u8(..3) > 0 {
            let grammar = Grammar::new(rng, language, &name, &params, &constants);
            self.plants += &grammar.macros;
            rules = grammar.text();
        }
        self.unknowns += &format!("(synth-fun {signature}{rules})\n");
        Unknown { name, params, sort }
    }

    /// A marked call, as a rule on distinct variables.
    fn call(&self, rng: &mut Rng, unknown: &Unknown, is_ground: bool) -> String {
        let mut unused = if is_ground { Vec::new() } else { self.variables.clone() };
        let mut args = unknown.params.iter().map(|&(sort, _)| {
            let depth = usize::from(rng.u8(..8) == 0);
            let arg = self.language.term(rng, sort, depth, &unused);
            unused.retain(|variable| variable.1 != arg);
            arg
        });
        match unknown.params.len() {
            0 => format!("{MARK}{}", unknown.name),
            _ => format!("({MARK}{} {})", unknown.name, args.join(" ")),
        }
    }

    fn formula(&self, rng: &mut Rng, calls: &[(char, String)]) -> String {
        self.language.term(rng, 'B', 3, &[&self.variables[..], calls, calls, calls, calls].concat())
    }

    fn constrain(&mut self, rng: &mut Rng, first: &Unknown, second: &Unknown) {
        let call = self.call(rng, first, false);
        let agree = |term: &str| format!("(= {} {})", sought(term), known(term));
        let constraints = match rng.u8(..5) {
            0 => vec![agree(&call)],
            1 => (0..rng.usize(1..12)).map(|_| agree(&self.call(rng, first, true))).collect(),
            2 => vec![format!("(or {} {})", agree(&call), self.formula(rng, &[(first.sort, sought(&call))]))],
            kind => {
                let calls = [(first.sort, call), (second.sort, self.call(rng, second, false))];
                let formula = self.formula(rng, &calls[..usize::from(kind) - 2]);
                vec![format!("(=> {} {})", known(&formula), sought(&formula))]
            }
        };
        self.constraints.extend(constraints);
    }

    /// A fact, a step and a query that the plants satisfy.
    fn clauses(&mut self, rng: &mut Rng, first: &Unknown, second: &Unknown) {
        let [from, to] = [first, second].map(|unknown| self.call(rng, unknown, false));
        let [start, step, slack] = [(); 3].map(|()| self.formula(rng, &[]));
        self.constraints.extend([
            format!("(=> (and {start} {}) {})", known(&from), sought(&from)),
            format!(
                "(=> (and {} {step} (=> {} {})) {})",
                sought(&from),
                known(&from),
                known(&to),
                sought(&to)
            ),
            format!("(=> {} (or {} {slack}))", sought(&to), known(&to)),
        ]);
    }
}

fn sought(marked: &str) -> String {
    marked.replace(MARK, "")
}

fn known(marked: &str) -> String {
    marked.replace(MARK, "planted_")
}
