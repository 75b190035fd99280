//! Bodies, read in the scope of their unknown.

use alchemist_term::Op;

use crate::{blame, check, problem};

const SCRIPT: &str = "
    (declare-var k Int)
    (define-fun abs ((a Int)) Int (- a))
    (define-fun y () Int 7)
    (synth-fun f ((x Int) (y Int) (div Bool)) Int)
    (define-fun mod ((a Int)) Int a)
    (synth-fun g ((x Int)) Real)";

#[test]
fn a_body_sees_its_parameters_and_what_came_before() {
    let mut problem = problem(SCRIPT).unwrap();
    check(
        "(abs y) ==> (abs y) is (- y)
        (mod x 2) ==> (mod x 2) is (mod x 2)
        (let ((x y) (y x)) (let ((x (- x y))) x)) ==> (let ((x y) (y x)) (let ((x (- x y))) x)) is (- y x)
        (let ((z x)) (let ((w z)) (let ((z 1)) (+ w z)))) ==> (let ((z x)) (let ((w z)) (let ((z 1)) (+ w z)))) is (+ x 1)
        (div x 2) ==> at `div`: `div` is a variable, not a function
        (+ x k) ==> at `k`: an answer cannot read `k`, which is not a parameter
        (f x y div) ==> at `f`: `f` cannot call itself
        (g x) ==> at `g`: unknown function `g`
        div ==> at `div`: the body must have sort Int, but this has sort Bool
        x y ==> at `y`: expected the end of the body, found `y`
        ; none ==> at ``: expected a term, found nothing",
        |text| match problem.read_body(0, text) {
            Ok(body) => {
                let inlined = problem.pool.inline(body);
                format!("{} is {}", problem.pool.show(body), problem.pool.show(inlined))
            }
            Err(error) => blame(&error, text),
        },
    );
}

#[test]
fn a_body_is_over_the_declared_parameters_and_may_call_an_earlier_unknown() {
    let mut problem = problem(SCRIPT).unwrap();
    let body = problem.read_body(1, "(f x y true)").unwrap();
    let (pool, call) = (&problem.pool, problem.pool.args(body)[0]);
    assert_eq!((pool.op(body), pool.op(call)), (Op::Coerce, Op::Call(problem.unknowns[0].function)));
    assert_eq!(pool.args(call)[0], pool.function(problem.unknowns[1].function).params[0]);
}

#[test]
fn names_hide_built_ins_only_where_they_are_in_sight() {
    let problem = problem(SCRIPT).unwrap();
    let hidden = |unknown| [Op::Abs, Op::Div, Op::Mod, Op::Add].map(|op| problem.shadows(unknown, op));
    assert_eq!(hidden(0), [true, true, false, false]);
    assert_eq!(hidden(1), [true, false, true, false]);
}
