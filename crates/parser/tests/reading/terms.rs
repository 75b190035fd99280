//! Terms of each theory, with rejected ones beside those that are accepted.

use alchemist_term::Op;

use crate::{blame, check, problem};

const DECLARATIONS: &str = "
    (declare-datatypes ((List 0)) (((nil) (cons (head Real) (tail List)))))
    (declare-var n Int) (declare-var r Real) (declare-var p Bool) (declare-var s String)
    (declare-var v (_ BitVec 8)) (declare-var a (Array Int Real)) (declare-var l List)
    (define-fun half ((x Real)) Real (/ x 2)) (define-const ten Int 10)";

/// `term` and its sort, with each silent conversion shown as `to_real`.
fn term_in(logic: &str, term: &str) -> String {
    let script = format!("(set-logic {logic}) {DECLARATIONS} (constraint (= {term} {term}))");
    problem(&script).map_or_else(
        |error| blame(&error, &script),
        |mut problem| {
            let pool = &mut problem.pool;
            let term = pool.rewrite(pool.args(problem.constraints[0])[0], |pool, term, args| {
                if pool.op(term) == Op::Coerce {
                    pool.app(Op::ToReal, args)
                } else {
                    pool.with_args(term, args)
                }
            });
            format!("{}: {}", pool.show(term), pool.show_sort(pool.sort(term)))
        },
    )
}

#[track_caller]
fn terms(table: &str) {
    check(table, |term| term_in("ALL", term));
}

#[test]
fn terms_stay_as_written() {
    terms(
        "(+ n 1 (- 2) -3) ==> (+ n 1 (- 2) (- 3)): Int
        (and (or p)) ==> (and (or p)): Bool
        (< 0 n (ten) |ten|) ==> (< 0 n ten ten): Bool
        (implies p (iff p true)) ==> (=> p (= p true)): Bool
        ((_ divisible 3) n) ==> ((_ divisible 3) n): Bool
        (! n :weight 2 :flag) ==> n: Int
        340282366920938463463374607431768211457 ==> 340282366920938463463374607431768211457: Int
        ((_ divisible 0) n) ==> at `0`: expected a positive numeral, found `0`
        (+ n p) ==> at `p`: argument 2 of `+`: expected Int, found Bool
        (ite p 1) ==> at `ite`: `ite` takes 3 arguments, but is given 2
        half ==> at `half`: `half` takes 1 argument, but is given 0
        (n + 1) ==> at `n`: `n` is a variable, not a function
        (1 + n) ==> at `1`: expected a function, found `1`
        () ==> at `()`: expected a term, found `()`
        (hlaf r) ==> at `hlaf`: unknown function `hlaf`; did you mean `half`?
        True ==> at `True`: unknown symbol `True`; did you mean `true`?
        m ==> at `m`: unknown symbol `m`
        |-3| ==> at `|-3|`: unknown symbol `-3`
        2n ==> at `2n`: `2n` is not a number; write one as `12`, `0.5` or `(/ 1 3)`
        1/3 ==> at `1/3`: `1/3` is not a number; write one as `12`, `0.5` or `(/ 1 3)`",
    );
}

#[test]
fn integers_become_reals_among_reals() {
    terms(
        "(+ 1 r n -2) ==> (+ 1.0 r (to_real n) (to_real (- 2))): Real
        (/ 1 n) ==> (/ 1.0 (to_real n)): Real
        (ite p 1 0.10) ==> (ite p 1.0 0.1): Real
        (= n r) ==> (= (to_real n) r): Bool
        (half (+ n 1)) ==> (half (to_real (+ n 1))): Real
        (store a 1 2) ==> (store a 1 2.0): (Array Int Real)
        (cons 1 nil) ==> (cons 1.0 nil): List
        (to_real r) ==> r: Real
        (mod r 2) ==> at `r`: argument 1 of `mod`: expected Int, found Real
        (select a 1.0) ==> at `1.0`: argument 2 of `select`: expected Int, found Real",
    );
}

#[test]
fn numerals_are_real_in_a_logic_of_reals() {
    let table = "(+ 1 -2) ==> (+ 1.0 (- 2.0)): Real
        (select a 3) ==> (select a 3): Real
        (mod n 2) ==> (mod n 2): Int
        (mod n 2.0) ==> at `2.0`: argument 2 of `mod`: expected Int, found Real";
    check(table, |term| term_in("QF_LRA", term));
}

#[test]
fn binders() {
    terms(
        "(let ((n p) (p n)) (ite n p 0)) ==> (ite p n 0): Int
        (+ (let ((n 1)) (let ((n (+ n n))) n)) n) ==> (+ (+ 1 1) n): Int
        (let ((x Real 1) (y Int n)) (+ x y)) ==> (+ 1.0 (to_real n)): Real
        (let ((|let| 1)) |let|) ==> 1: Int
        (forall ((n Bool)) (exists ((m Int)) n)) ==> (forall ((n Bool)) (exists ((m Int)) n)): Bool
        (let ((x 1) (y x)) y) ==> at `x`: unknown symbol `x`
        (let ((x 1) (x 2)) x) ==> at `(x 2)`: `x` is listed twice
        (let (x 1) x) ==> at `x`: expected `(NAME TERM)`, found `x`
        (let ((x Bool 1)) x) ==> at `1`: the bound term must have sort Bool, but this has sort Int
        (let ((half 1)) (half half)) ==> (half 1.0): Real
        (forall ((x Int)) x) ==> at `x`: a quantifier's body must have sort Bool, but this has sort Int",
    );
}

#[test]
fn bit_vectors() {
    terms(
        "(bvadd v #xFf (_ bv258 8) #b00000011) ==> (bvadd v #xff #x02 #x03): (_ BitVec 8)
        ((_ extract 2 0) v) ==> ((_ extract 2 0) v): (_ BitVec 3)
        #x10000000000000000 ==> #x10000000000000000: (_ BitVec 68)
        ((_ int_to_bv 4) (ubv_to_int v)) ==> ((_ int2bv 4) (bv2nat v)): (_ BitVec 4)
        (bvadd v #x1) ==> at `#x1`: argument 2 of `bvadd`: expected (_ BitVec 8), found (_ BitVec 4)
        ((_ extract 8 0) v) ==> at `(_ extract 8 0)`: `(_ extract 8 0)` has an index or a width that is out of range
        ((_ extract 2) v) ==> at `(_ extract 2)`: `extract` takes 2 indices
        (_ bv1 0) ==> at `0`: a bit-vector needs at least one bit
        #b12 ==> at `#b12`: `#b12` is not a bit-vector; write one as `#x1f` or `#b101`
        #x+1 ==> at `#x+1`: `#x+1` is not a bit-vector; write one as `#x1f` or `#b101`",
    );
}

#[test]
fn strings_and_arrays() {
    terms(
        r#"(str.++ "a""b;(" "\u{41}\n" "é" (_ char #x42)) ==> (str.++ "a""b;(" "A\n" "\u{e9}" "B"): String
        (int.to.str (str.to.int s)) ==> (str.from_int (str.to_int s)): String
        (str.in.re s ((_ re.^ 2) re.allchar)) ==> (str.in_re s ((_ re.loop 2 2) re.allchar)): Bool
        ((as const (Array Int Real)) 0) ==> ((as const (Array Int Real)) 0.0): (Array Int Real)
        (_ char #x30000) ==> at `#x30000`: a string holds no character above U+2FFFF
        ((as const Int) 0) ==> at `Int`: expected an array sort, found `Int`"#,
    );
}

#[test]
fn datatypes() {
    terms(
        "(or (is-nil l) ((_ is cons) (as nil List))) ==> (or ((_ is nil) l) ((_ is cons) nil)): Bool
        (match l ((nil 0) ((cons h t) h))) ==> (match l ((nil 0.0) ((cons h t) h))): Real
        (match l (((cons _ t) t) (other other))) ==> (match l (((cons _ t) t) (other other))): List
        (match l ((any 1) (nil 2))) ==> (match l ((any 1) (nil 2))): Int
        (match l ((nil 0))) ==> at `(match l ((nil 0)))`: this `match` has no case for `cons`
        (match l ((nil 0) (x p))) ==> at `p`: each case must have sort Int, but this has sort Bool
        (match l ((cons 0))) ==> at `cons`: this pattern needs a name for each field: 2
        (match n ((x 0))) ==> at `n`: expected a term of a datatype, found `n`
        ((_ is head) l) ==> at `head`: expected a constructor, found `head`
        (as nil Int) ==> at `nil`: the term must have sort Int, but this has sort List",
    );
}
