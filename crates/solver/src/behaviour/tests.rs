//! Kernels against the exact evaluator, for each operator that has a loop of its own and some that have none.

use alchemist_term::{Pool, Program, Sort, Term, Value};
use fastrand::Rng;
use itertools::Itertools;

use super::{Cells, Kernel, Points, uninterpreted};
use crate::sample::Sampler;

const POINTS: usize = 300;

/// The parameters `x`, `y`, `z` of `sort`, `i`, `j` and `p`, `q`, and a term over them.
fn read(sort: &str, term: &str) -> (Pool, Vec<Term>, Term) {
    let text = format!(
        "(declare-var x {sort}) (declare-var y {sort}) (declare-var z {sort})
         (declare-var i Int) (declare-var j Int) (declare-var p Bool) (declare-var q Bool)
         (constraint (distinct {term} {term})) (check-synth)"
    );
    let problem = alchemist_parser::parse(&text).unwrap_or_else(|error| panic!("{error}")).remove(0);
    let term = problem.pool.args(problem.constraints[0])[0];
    (problem.pool, problem.variables, term)
}

/// Moves some integers to where they cease to fit a cell, or a machine word.
fn stretch(rng: &mut Rng, value: Value) -> Value {
    let Some(number) = value.as_number().filter(|_| rng.bool()) else { return value };
    let edge = alchemist_term::Number::from(1i64 << rng.choice([31, 32, 61, 62]).unwrap());
    Value::Number(&(&edge * &rng.i64(-2..=2).into()) + number)
}

fn agree(sort: &str, terms: impl IntoIterator<Item = String>) {
    for text in terms {
        let (pool, variables, term) = read(sort, &text);
        let sorts: Vec<Sort> = variables.iter().map(|&variable| pool.sort(variable)).collect();
        let sampler = Sampler::new(&pool, &variables, &[term]);
        let mut program = Program::new(&pool, &variables, &[term]);
        let mut cells = Cells::default();
        let kernel = Kernel::new(&pool, &mut cells, &variables, term).expect("it reads only the variables");
        let mut rng = Rng::with_seed(0);
        // One boxed number sends a whole column down the slow path, so some batches have none.
        for is_stretched in [false, true] {
            let mut draw = |_| {
                let values = sampler.draw(&mut rng).into_iter();
                values.map(|value| if is_stretched { stretch(&mut rng, value) } else { value }).collect_vec()
            };
            let inputs = (0..POINTS).map(&mut draw).collect_vec();
            let points = inputs.iter().map(|values| cells.encode_all(values, &sorts)).collect_vec();
            let columns = Points::new(variables.len(), &points).columns;
            let together = kernel.on_columns(&mut cells, POINTS, |input| &columns[input]);
            for ((values, point), together) in inputs.iter().zip(&points).zip(together) {
                let expected = program.run(values.iter().cloned()).clone();
                let alone = kernel.once(&mut cells, |input| point[input], &mut uninterpreted);
                assert_eq!(alone, together, "{text} at {values:?}");
                assert_eq!(cells.decode(alone, pool.sort(term)), expected, "{text} at {values:?}");
                // Observational equivalence needs equal values to be equal cells.
                assert!(
                    !expected.is_specified() || cells.encode(&expected, pool.sort(term)) == alone,
                    "{text}"
                );
            }
        }
    }
}

fn applications(operators: &str, operands: &str) -> impl Iterator<Item = String> {
    operators.split_whitespace().map(move |operator| format!("({operator} {operands})"))
}

#[test]
fn on_bit_vectors() {
    let binary = "bvand bvor bvxor bvnand bvnor bvxnor bvadd bvsub bvmul bvudiv bvurem bvsdiv bvsrem bvsmod bvshl \
                  bvlshr bvashr bvult bvule bvugt bvuge bvslt bvsle bvsgt bvsge = distinct concat";
    for width in [1, 3, 8, 32, 63, 64, 65, 128] {
        let terms = applications(binary, "x y").chain(applications("bvnot bvneg", "x"));
        let terms = terms.chain(applications("bvadd bvand =", "x y z")).chain(applications("ite", "p x y"));
        agree(&format!("(_ BitVec {width})"), terms);
    }
}

#[test]
fn on_numbers() {
    for (sort, division) in [("Int", "div mod"), ("Real", "/")] {
        let terms = applications("+ - * < <= > >= = distinct", "x y").chain(applications(division, "x y"));
        let terms = terms.chain(applications("+ - * <=", "x y z")).chain(applications("-", "x"));
        agree(
            sort,
            terms.chain(applications("ite", "p x y")).chain(applications("+ * <", "(* x y) (- z x)")),
        );
    }
}

#[test]
fn on_truths() {
    let terms =
        applications("and or xor => = distinct", "x y").chain(applications("and or xor => ite", "x y z"));
    agree("Bool", terms.chain(applications("not", "x")));
}

#[test]
fn on_strings() {
    let terms = applications("str.++ str.prefixof str.suffixof str.contains = distinct str.<", "x y");
    let others = [
        "(str.++ x y z)",
        "(str.replace x y z)",
        "(str.replace x (str.at x i) z)",
        "(str.replace x (str.at y 0) (str.at y 0))",
        "(str.substr x i j)",
        "(str.indexof x (str.at y 0) i)",
        "(str.indexof x \"\" i)",
        "(str.len x)",
        "(str.to_int x)",
        "(str.from_int i)",
        "(ite p x y)",
    ];
    agree("String", terms.chain(others.map(String::from)));
}
