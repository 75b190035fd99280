//! Commands, and files as people save them.

use alchemist_parser::{ErrorKind, parse};

use crate::{check, describe, problem, read};

#[test]
fn declarations() {
    check(
        "(declare-primed-var x Int) (declare-const c Bool) (declare-fun d () Real) ==> x: Int; x!: Int; c: Bool; d: Real
        (declare-sort U 0) (declare-fun g (U) Bool) (declare-var u U) (assume (g u)) ==> u: U; assume (g u)
        (define-sort B (BitVec 4)) (define-sort M (K) (Array K B)) (declare-var m (M Int)) ==> m: (Array Int (_ BitVec 4))
        (define-sort C (Enum (R G))) (constraint (= C::R C::G)) ==> (= |C::R| |C::G|)
        (declare-datatypes () ((T leaf (node (kid T))))) (constraint (is-leaf (node leaf))) ==> ((_ is leaf) (node leaf))
        (declare-datatypes ((A 0) (B 0)) (((a (b B))) ((z) (y (x A))))) (declare-var v A) ==> v: A
        (define-fun abs ((x Int)) Bool (= x (abs x))) (constraint (abs 1)) ==> (abs 1)
        (declare-var -1 Bool) (constraint -1) ==> |-1|: Bool; |-1|
        (constraint (! true :named t)) (constraint (not t)) ==> true; (not t)
        (set-info :source a b) (set-option :x) (set-options ((a \"1\"))) (constraint true) ==> true
        (declare-var k Int) (declare-var |k| Bool) ==> at `|k|`: `k` is already declared
        (define-sort Int Bool) ==> at `Int`: the sort `Int` is already declared
        (declare-var k int) ==> at `int`: unknown sort `int`; did you mean `Int`?
        (declare-var k (Int Int)) ==> at `(Int Int)`: expected `Int`, found `(Int Int)`
        (declare-var k) ==> at `(declare-var k)`: expected `(declare-var NAME SORT)`
        (define-fun f ((x Int)) Int (f x)) ==> at `f`: `f` cannot call itself
        (define-fun f (x Int) Int x) ==> at `x`: expected `(NAME SORT)`, found `x`
        (define-fun f () Int 0.5) ==> at `0.5`: the body must have sort Int, but this has sort Real
        (declare-datatype T ((t (u T)))) ==> at `T`: this datatype has no value: it needs a constructor that does not recur
        (declare-datatype T ((t (u (Array Int T))))) ==> at `T`: this datatype has no value: it needs a constructor that does not recur
        (constraint (forall ((x Bool)) (! x :named t))) ==> at `t`: a named term cannot read a bound variable
        (constraint 1) ==> at `1`: a constraint must have sort Bool, but this has sort Int
        (assert true) (synth-fun f () Int) ==> at `synth-fun`: `synth-fun` cannot follow `assert`, which is SMT-LIB; use `constraint` for that
        (constraint true) (get-abduct A true) ==> at `get-abduct`: `get-abduct` is for a script with `assert`, and cannot follow `synth-fun` or `constraint`
        (check-synth-next) ==> at `(check-synth-next)`: `check-synth-next` must follow `check-synth`
        (get-abduct A true) (assert true) (get-abduct-next) ==> at `(get-abduct-next)`: `get-abduct-next` must follow `get-abduct`
        (get-interpolant A) ==> at `(get-interpolant A)`: expected `(get-interpolant NAME TERM [GRAMMAR])`
        (declare-weight w) (declare-weight w) ==> at `w`: the weight `w` is already declared
        (declare-weight w :default) ==> at `:default`: `:default` needs an integer
        (declare-weight w) (synth-fun f () Int ((S Int ((! 0 :w 0.5))))) ==> at `0.5`: expected a numeral, found `0.5`
        (synth-fun f () Int) (constraint (= (_ weight f) 1)) ==> at `f`: `f` has no grammar, and so no weight
        (synth-fun f () Int) (constraint (= (_ wieght f) 1)) ==> at `wieght`: unknown weight `wieght`; did you mean `weight`?
        (constraint (= (_ weight g) 1)) ==> at `g`: expected a function to synthesise, found `g`
        (declare-var k Int) (optimize-synth (k)) ==> at `k`: an objective cannot read the variable `k`
        (optimize-synth ((! true :max))) ==> at `(! true :max)`: `:min` and `:max` need an Int or a Real, but this has sort Bool
        (constraint true) (assert true) ==> at `assert`: `assert` is SMT-LIB; use `constraint`, or `assume` for a premise
        (contraint true) ==> at `contraint`: unknown command `contraint`; did you mean `constraint`?
        check-synth ==> at `check-synth`: expected a command, found `check-synth`
        (constraint true)) ==> at `)`: this `)` closes nothing
        (constraint \"a) ==> at `\"`: this string lacks its closing `\"`
        (constraint |a) ==> at `|`: this name lacks its closing `|`
        (declare-var größe Int) ==> at `ö`: a name with `ö` must stand between bars: `|...|`
        (constraint\u{a0}true) ==> at `\u{a0}`: unexpected character U+00A0; use a plain space",
        read,
    );
}

#[test]
fn invariants_and_horn_clauses_become_quantified_constraints() {
    let system = "(synth-inv inv ((i Int))) (define-fun pre ((a Int)) Bool true)
        (define-fun step ((a Int) (b Int)) Bool true) (define-fun post ((a Int)) Bool true)";
    insta::assert_snapshot!(read(&format!("{system} (inv-constraint inv pre step post)")), @r"
    (forall ((i Int)) (=> (pre i) (inv i)))
    (forall ((i Int) (i! Int)) (=> (and (inv i) (step i i!)) (inv i!)))
    (forall ((i Int)) (=> (inv i) (post i)))
    ");
    check(
        "(chc-constraint ((x Int)) (inv x) false) ==> (forall ((x Int)) (=> (inv x) false))
        (chc-constraint () true (inv 0)) ==> (=> true (inv 0))
        (inv-constraint pre inv step post) ==> at `pre`: expected a function to synthesise, found `pre`
        (inv-constraint inv pre post step) ==> at `post`: the transition relation must have the signature (Int Int) Bool, but `post` has (Int) Bool",
        |command| read(&format!("{system} {command}")),
    );
}

#[test]
fn each_check_synth_has_the_problem_as_it_stands() {
    let counts = |text| parse(text).unwrap().iter().map(|it| it.constraints.len()).collect::<Vec<_>>();
    assert_eq!(counts("; nothing"), []);
    assert_eq!(counts("(constraint true)"), []);
    assert_eq!(
        counts("(check-synth) (check-synth) (constraint true) (check-synth) (constraint true)"),
        [0, 0, 1]
    );
    assert_eq!(counts("(check-synth) (exit) ) never read"), [0]);
    assert!(parse("(check-synth) (constraint 1)").is_err());
}

#[test]
fn the_logic_names_the_arithmetic() {
    check(
        "LIA ==> true false true
        Inv_LIA ==> true false true
        QF_AUFDTSLIA ==> true false true
        CHC_LRA ==> false true true
        LIRA ==> true true true
        NIA ==> true false false
        QF_UFNRA ==> false true false
        ALL ==> true true false
        Unheard-of ==> true true false",
        |name| {
            let logic = problem(&format!("(set-logic {name})")).unwrap().logic;
            format!("{} {} {}", logic.integers, logic.reals, logic.linear)
        },
    );
}

#[test]
fn valid_constructs_that_we_lack_are_named_as_such() {
    for script in [
        "(set-option :sygus-out status)",
        "(optimize-synth (1) :box)",
        "(declare-var x (Bag Int))",
        "(declare-oracle-fun g (Int) Int p) (define-fun h () Int (g 1)) (synth-fun f () Int ((N Int)) ((N Int (h))))",
        "(declare-oracle-fun g (Int) Int p) (define-fun-rec h () Int (g h))",
        "(declare-oracle-fun g (Int) Int p) (optimize-synth ((g 1)))",
        "(declare-oracle-fun g (Int) Int p) (get-abduct A (= (g 1) 2))",
        "(synth-fun f () Int ((N Int)) ((N Int (1)))) (define-fun-rec h () Int (_ weight f))",
        "(declare-var s (Set Int)) (constraint (set.is_empty (set.complement s)))",
        "(declare-datatype Nest (par (T) ((one (it T)) (two (both (Nest (Tuple T T)))))))",
    ] {
        let error = problem(script).unwrap_err();
        assert_eq!(error.kind, ErrorKind::Unsupported, "{script}: {error}");
        assert!(error.message.ends_with("is valid, but not supported"), "{error}");
    }
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    let clean = "; naïve\n(declare-var s String)\n(constraint\n(= s \"ab\")) ; end\n(check-synth)\n";
    let described = |text: &str| describe(&parse(text).unwrap()[0]);
    assert_eq!(described(clean), "s: String\n(= s \"ab\")");
    assert_eq!(described(&format!("\u{feff}{}", clean.replace('\n', "\r\n"))), described(clean));
    assert_eq!(described(clean.replace(' ', "\t").trim_end()), described(clean));
}

#[test]
fn a_raw_cr_lf_in_a_string_is_ambiguous() {
    let read = |contents: &str| crate::read(&format!("(constraint (= \"\" \"{contents}\"))"));
    assert_eq!(read("a\nb\rc\\u{d}\n"), r#"(= "" "a\u{a}b\u{d}c\u{d}\u{a}")"#);
    assert_eq!(
        read("a\r\nb"),
        "at `\r\n`: a CR LF inside a string is ambiguous, as saving on Windows adds the CR; \
         write `\\u{a}` for a line feed, or `\\u{d}\\u{a}` for both characters"
    );
}
