//! Tuples, sorts with parameters, functions as values and recursive definitions, right and wrong.

use crate::{blame, check, problem};

const DECLARATIONS: &str = "
    (declare-datatypes ((List 1)) ((par (T) ((nil) (cons (head T) (tail (List T)))))))
    (declare-datatype Either (par (A B) ((no (why A)) (yes (what B)))))
    (declare-var n Int) (declare-var t (Tuple Int Bool)) (declare-var l (List Real))
    (declare-var g (-> Int Real Bool)) (define-fun add ((a Int) (b Int)) Int (+ a b))";

/// Each term with its macros, `match`es and applied `lambda`s expanded, and its sort.
#[track_caller]
fn meanings(table: &str) {
    check(table, |term| {
        let script = format!("{DECLARATIONS} (constraint (= {term} {term}))");
        problem(&script).map_or_else(
            |error| blame(&error, &script),
            |mut problem| {
                let pool = &mut problem.pool;
                let term = pool.inline(pool.args(problem.constraints[0])[0]);
                format!("{}: {}", pool.show(term), pool.show_sort(pool.sort(term)))
            },
        )
    });
}

#[track_caller]
fn commands(table: &str) {
    check(table, |script| problem(script).map_or_else(|error| blame(&error, script), |_| "read".to_owned()));
}

#[test]
fn tuples() {
    meanings(
        "(mkTuple ((_ tupSel 1) t) tuple.unit) ==> (tuple ((_ tuple.select 1) t) tuple.unit): (Tuple Bool UnitTuple)
        ((_ tuple.update 0) t 3) ==> (tuple 3 ((_ tuple.select 1) t)): (Tuple Int Bool)
        ((_ tuple.project 1 1) t) ==> (tuple ((_ tuple.select 1) t) ((_ tuple.select 1) t)): (Tuple Bool Bool)
        ((_ tuple.select 2) t) ==> at `2`: this tuple has 2 fields, which are counted from 0
        ((_ tuple.select 0) n) ==> at `n`: expected a tuple, found Int
        ((_ tuple.select 0)) ==> at `(_ tuple.select 0)`: `(_ tuple.select 0)` takes a tuple
        ((_ tuple.select) t) ==> at `(_ tuple.select)`: `tuple.select` takes 1 index
        ((_ tuple.update 1) t 3) ==> at `3`: argument 2 of `(_ tuple.update 1)`: expected Bool, found Int",
    );
}

#[test]
fn a_constructor_is_of_the_instance_that_its_arguments_show() {
    meanings(
        "(cons 1 l) ==> (cons 1.0 l): (List Real)
        (cons t (as nil (List (Tuple Int Bool)))) ==> (cons t (as nil (List (Tuple Int Bool)))): (List (Tuple Int Bool))
        (what ((as yes (Either Bool Real)) 2)) ==> (what ((as yes (Either Bool Real)) 2.0)): Real
        (match l ((nil 0) ((cons h _) h))) ==> (ite ((_ is nil) l) 0.0 (head l)): Real
        ((_ update head) l 0) ==> (ite ((_ is cons) l) (cons 0.0 (tail l)) l): (List Real)
        (cons 1 nil) ==> at `nil`: `nil` could be of several sorts; write `(as nil (List SORT))`
        (yes 1) ==> at `yes`: `yes` could be of several sorts; write `(as yes (Either SORT SORT))`
        (cons true l) ==> at `l`: argument 2 of `cons`: expected (List Bool), found (List Real)
        (head n) ==> at `n`: argument 1 of `head`: expected (List T1), found Int
        (as nil List) ==> at `List`: expected `(List SORT)`, found `List`",
    );
}

#[test]
fn functions_as_values() {
    meanings(
        "(g n 1) ==> (g n 1.0): Bool
        ((g n) 0.5) ==> (g n 0.5): Bool
        (@ g n) ==> (g n): (-> Real Bool)
        add ==> (lambda ((a Int) (b Int)) (+ a b)): (-> Int Int Int)
        (@ (add n) 2) ==> (+ n 2): Int
        (let ((h (lambda ((n Int)) (* n n)))) (h (h n))) ==> (* (* n n) (* n n)): Int
        (g true 1) ==> at `true`: argument 1 of `g`: expected Int, found Bool
        (g 1 2 3) ==> at `g`: `g` takes 2 arguments, but is given 3
        (@ n 1) ==> at `n`: expected a function, found `n`
        (lambda (n) n) ==> at `n`: expected `(NAME SORT)`, found `n`",
    );
}

#[test]
fn strings_and_sequences_share_their_operators() {
    meanings(
        r#"(seq.extract "abc" 0 (seq.len "a")) ==> (str.substr "abc" 0 (str.len "a")): String
        (str.substr (seq.unit n) 0 (str.len (seq.unit t))) ==> (seq.extract (seq.unit n) 0 (seq.len (seq.unit t))): (Seq Int)
        (seq.unit "a") ==> (seq.unit "a"): (Seq String)"#,
    );
}

#[test]
fn declarations() {
    commands(
        "(declare-datatypes ((A 1) (B 1)) ((par (X) ((a (b-of (B X))))) (par (Y) ((stop) (b (a-of (A Y))))))) ==> read
        (declare-datatypes ((A 2)) ((par (X) ((a))))) ==> at `2`: this must be 1, the number of names after the datatype's `par`
        (declare-datatype Box (par (T) ((box (it T))))) (declare-datatype D ((d (in (Box D))))) ==> at `D`: this datatype has no value: it needs a constructor that does not recur
        (declare-sort S 2) (declare-var s (S Int)) ==> at `(S Int)`: expected `(S SORT SORT)`, found `(S Int)`
        (declare-sort S 4000000000) ==> at `S`: this sort is past the limit of 100 symbols
        (declare-var g (-> Int)) ==> at `(-> Int)`: expected `(-> SORT... SORT)`, found `(-> Int)`
        (define-fun f ((x Int) (y Int)) Int x) (constraint (= (f 1) 1)) ==> at `f`: `f` takes 2 arguments, but is given 1
        (set-logic HO_ALL) (define-fun f ((x Int)) Int x) (constraint (= f f)) ==> read
        (define-fun f ((x Int)) Int (f x)) ==> at `f`: `f` cannot call itself
        (define-fun-rec f ((x Int)) Int (f true)) ==> at `true`: argument 1 of `f`: expected Int, found Bool
        (define-funs-rec ((f () Int) (g () Int)) (g)) ==> at `(g)`: each function needs one body
        (push) (define-fun-rec f () Int f) (pop) (declare-var f Bool) (constraint f) ==> read",
    );
}
