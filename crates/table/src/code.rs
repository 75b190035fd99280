//! A rule as code. Column names become identifiers that can mean nothing else.

use alchemist_learner::{Decision, Hypothesis, Literal};
use alchemist_term::{Comparison, Number, Op, Pool, Sort, Term};
use itertools::Itertools;

use crate::Rule;
use crate::text::{Notation, number};

/// Python's keywords, and the names that the function itself needs.
const PYTHON_WORDS: &str = "False None True and as assert async await break class continue def del elif else \
    except finally for from global if import in is lambda nonlocal not or pass raise return try while with \
    yield __debug__ f str Fraction";

/// Words that solvers reserve beyond the names of operators.
const SMT_WORDS: &str = "_ as assert exists exit false forall lambda let match par pop push reset true f";

/// An identifier for each of `names`, made of the characters that are `allowed`. None is `reserved`,
/// and no two are equal.
fn identifiers(names: &[String], allowed: fn(char) -> bool, reserved: impl Fn(&str) -> bool) -> Vec<String> {
    let mut chosen: Vec<String> = Vec::new();
    for (position, name) in names.iter().enumerate() {
        let mut word = name.split(|letter| !allowed(letter)).filter(|part| !part.is_empty()).join("_");
        if word.is_empty() {
            word = format!("x{}", position + 1);
        } else if word.starts_with(|first: char| first.is_ascii_digit()) {
            word.insert(0, '_');
        }
        while reserved(&word) || chosen.contains(&word) {
            word.push('_');
        }
        chosen.push(word);
    }
    chosen
}

fn is_plain(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

/// Python normalises identifiers, so that two spellings can be one name. It leaves these letters alone.
fn is_python_letter(letter: char) -> bool {
    is_plain(letter)
        || letter.is_alphabetic() && matches!(letter, 'À'..='ı' | 'Α'..='ω' | 'А'..='я' | '一'..='龥')
}

fn python_number(value: &Number) -> String {
    if value.is_integer() { value.to_string() } else { format!("Fraction(\"{}\")", number(value)) }
}

impl Rule<'_> {
    /// A Python function `f` of the inputs in order, in exact arithmetic.
    pub fn to_python(&self) -> String {
        let is_reserved = |word: &str| PYTHON_WORDS.split(' ').contains(&word);
        let names = identifiers(self.table.input_names(), is_python_letter, is_reserved);
        // Column names stay out of the first two lines, where a comment can set the encoding.
        let mut code = format!("from fractions import Fraction\n\n\n{}", self.comments("# ", &names));
        code += &format!(
            "def f({}) -> Fraction:\n",
            names.iter().map(|name| format!("{name}: Fraction")).join(", ")
        );
        // By way of its text, the float 0.1 is one tenth.
        code.extend(names.iter().map(|name| format!("    {name} = Fraction(str({name}))\n")));
        let notation = Notation { names, number: python_number, equals: "==" };
        let pieces = self.pieces();
        for (place, piece) in pieces.iter().enumerate() {
            if place + 1 < pieces.len() {
                code += &format!("    if {}:\n    ", notation.conditions(&piece.conditions));
            }
            code += &match piece.plane.as_constant().filter(|constant| constant.is_integer()) {
                Some(integer) => format!("    return Fraction({integer})\n"),
                None => format!("    return {}\n", notation.sum(piece.plane)),
            };
        }
        code
    }

    /// An SMT-LIB function `f` of the inputs in order. Its sort is `Int` if every number in the table
    /// and in the rule's formulas is an integer, and otherwise `Real`.
    pub fn to_smt(&self) -> String {
        let is_reserved = |word: &str| Op::from_name(word).is_some() || SMT_WORDS.split(' ').contains(&word);
        let names = identifiers(self.table.input_names(), is_plain, is_reserved);
        let leaves = self.hypothesis.leaves().into_iter();
        let factors =
            leaves.flat_map(|leaf| leaf.terms().iter().map(|(_, factor)| factor).chain([&leaf.constant]));
        let sort =
            if factors.chain(&self.table.cells).all(Number::is_integer) { Sort::Int } else { Sort::Real };
        let mut pool = Pool::default();
        let inputs = names.iter().map(|name| pool.variable(name, sort)).collect_vec();
        let body = term(&mut pool, &self.hypothesis, &inputs, sort);
        let (body, sort) = (pool.show(body), pool.show_sort(sort));
        let parameters = names.iter().map(|name| format!("({name} {sort})")).join(" ");
        format!("{}(define-fun f ({parameters}) {sort} {body})\n", self.comments("; ", &names))
    }

    /// Which column each of `identifiers` stands for, where that is not plain, and how well the rule fits.
    fn comments(&self, prefix: &str, identifiers: &[String]) -> String {
        let renamed =
            identifiers.iter().zip(self.table.input_names()).filter(|(identifier, name)| identifier != name);
        let key = renamed
            .map(|(identifier, name)| format!("{prefix}{identifier} is the column `{name}`.\n"))
            .join("");
        format!("{prefix}f gives the column `{}`.\n{key}{}", self.table.output_name(), self.notes(prefix))
    }
}

fn term(pool: &mut Pool, node: &Hypothesis, inputs: &[Term], sort: Sort) -> Term {
    match node {
        Decision::Leaf(plane) => pool.sum(&plane.rename(|input| inputs[input]), sort),
        Decision::Branch { test, then, otherwise } => {
            let literals = test.iter().map(|Literal { guard, positive }| {
                let comparison =
                    Comparison { form: guard.form.rename(|input| inputs[input]), relation: guard.relation };
                let atom = pool.atom(&comparison);
                if *positive { atom } else { pool.not(atom) }
            });
            let literals = literals.collect_vec();
            let parts =
                [pool.and(literals), term(pool, then, inputs, sort), term(pool, otherwise, inputs, sort)];
            pool.app(Op::Ite, &parts)
        }
    }
}
