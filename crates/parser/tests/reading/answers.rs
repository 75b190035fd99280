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
        (div x (ite div 2 3)) ==> (div x (ite div 2 3)) is (div x (ite div 2 3))
        (x 2) ==> at `x`: `x` is a variable, not a function
        (ite (implies div div) x y) ==> (ite (implies div div) x y) is (ite (=> div div) x y)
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
fn functions_hide_built_ins_only_where_they_are_in_sight() {
    let problem = problem(SCRIPT).unwrap();
    let hidden = |unknown| [Op::Abs, Op::Div, Op::Mod, Op::Add].map(|op| problem.shadows(unknown, op));
    assert_eq!(hidden(0), [true, false, false, false]);
    assert_eq!(hidden(1), [true, false, true, false]);
}

#[test]
fn an_answer_may_read_a_declared_symbol_unless_the_script_is_version_1() {
    check(
        "(set-logic LIA) ==> true
        (declare-primed-var p Int) ==> false
        (set-options ((a b))) ==> false
        (set-info :sygus-version 1.0) ==> false
        (synth-fun g () Int ((Start Int (0)))) ==> false
        (declare-var v (BitVec 8)) ==> false
        (define-sort E (Enum (a b))) ==> false
        (constraint (> 0 -1)) ==> true
        (constraint (let ((p Bool true)) p)) ==> false
        (constraint (= 1 (str.to.int \"1\"))) ==> false
        (push 1) (declare-var u (BitVec 8)) (pop 1) ==> true
        (declare-var u (BitVec 8)) (set-info :sygus-version 2.1) ==> true
        (declare-var u (BitVec 8)) (declare-const c Int) ==> true
        (declare-var u (BitVec 8)) (declare-var v (_ BitVec 8)) ==> true
        (declare-var u (BitVec 8)) (synth-fun g () Int ((S Int)) ((S Int (0)))) ==> true",
        |rest| {
            let script = format!("(declare-fun a () Int) (synth-fun f () Int) (declare-fun z () Int) {rest}");
            let mut problem = problem(&script).unwrap();
            let [before, after] = ["(+ a -1)", "z"].map(|body| problem.read_body(0, body).is_ok());
            assert_eq!(before, after, "{rest}");
            before.to_string()
        },
    );
}
