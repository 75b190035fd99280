//! Grammars of both versions.

use crate::{check, problem, read};

#[track_caller]
fn grammars(table: &str) {
    let before = "(declare-var k Int) (define-fun twice ((a Int)) Int (+ a a))";
    check(table, |grammar| {
        read(&format!("{before} (synth-fun f ((x Int) (p Bool) (y Int)) {grammar})")).replace("\nk: Int", "")
    });
}

#[test]
fn with_predeclaration() {
    grammars(
        "Int ((E Int)) ((E Int (x -1 (twice E) (! (+ E E) :weight 2)))) ==> E: Int ::= x | (- 1) | (twice E) | (+ E E)
        Int ((E Int)) ((E Int ((Variable Int) (! (Constant Int) :weight 0)))) ==> E: Int ::= x | y | any constant
        Int ((E Int)) ((E Int ((ite (Variable Bool) (Constant Int) (Constant Int))))) ==> E: Int ::= (ite Variable Constant Constant); Variable: Bool ::= p; Constant: Int ::= any constant
        Real ((R Real)) ((R Real (1 (Variable Int) (/ R 2)))) ==> R: Real ::= 1.0 | Variable | (/ R 2.0); Variable: Int ::= x | y
        Int ((E Int)) ((E Int ((<= E E)))) ==> at `(<= E E)`: a rule of `E` must have sort Int, but this has sort Bool
        Int ((E Int)) ((E Int ((Constant Bool)))) ==> at `(Constant Bool)`: a rule of `E` must have sort Int, but this has sort Bool
        Int ((E Int)) ((E Int ((ite Cond E E)))) ==> at `Cond`: unknown non-terminal or symbol `Cond`
        Int ((E Int)) ((E Int ((+ E k)))) ==> at `k`: a grammar cannot read `k`, which is not a parameter
        Int ((E Int) (B Bool)) ((E Int (x))) ==> at `(B Bool)`: the non-terminal `B` has no rules
        Int ((E Int)) ((E Int (x)) (B Bool (p))) ==> at `B`: this non-terminal is not predeclared
        Int ((E Int) (B Bool)) ((B Bool (p)) (E Int (x))) ==> at `B`: expected the rules of `E`, in the order of the predeclaration, found `B`
        Int ((E Int)) ((E Bool (p))) ==> at `Bool`: as predeclared, `E` must have sort Int, but this has sort Bool
        Int ((B Bool)) ((B Bool (p))) ==> at `B`: the start symbol must have sort Int, but this has sort Bool
        Int ((E Int)) ((E Int x)) ==> at `x`: expected a list of rules, found `x`",
    );
}

#[test]
fn without_predeclaration() {
    grammars(
        "Int ((B Bool (p)) (C Int (1)) (Start Int ((ite B C x)))) ==> Start: Int ::= (ite B C x); B: Bool ::= p; C: Int ::= 1
        Int ((E Int ((InputVariable Int)))) ==> E: Int ::= x | y
        Int ((Start Int (z (let ((z Int Start)) Start)))) ==> Start: Int ::= z | (let ((z Start)) Start)
        Int ((Start Int ((LocalVariable Int) (let ((z Int x) (b Bool p)) Start)))) ==> Start: Int ::= z | (let ((z x) (b p)) Start)
        Int ((Start Int (z (let ((z Int x)) Start) (let ((z Bool B)) Start))) (B Bool (z))) ==> Start: Int ::= z | (let ((z x)) Start) | (let ((z B)) Start); B: Bool ::= z
        Int ((Start Int (x)) (Start Int (y))) ==> at `(Start Int (y))`: `Start` is listed twice
        Int ((Start Int)) ==> at `(Start Int)`: expected `(NON-TERMINAL SORT (RULE...))`, found `(Start Int)`",
    );
}

#[test]
fn a_let_binds_the_same_variable_in_every_rule_and_in_the_answer() {
    let mut problem = problem("(synth-fun f () Int ((Start Int (z (let ((z Int 1)) Start)))))").unwrap();
    let answer = problem.read_body(0, "(let ((z 1)) z)").unwrap();
    let rules = &problem.unknowns[0].grammar.as_ref().unwrap().symbols[0].rules;
    let (z, pool) = (rules[0], &problem.pool);
    assert_eq!([pool.args(rules[1])[0], pool.args(answer)[0], pool.args(answer)[2]], [z; 3]);
}
