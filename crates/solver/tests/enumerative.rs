//! The enumerative strategy alone: problems with a planted solution, and one for each mechanism.

use std::num::NonZeroUsize;
use std::time::Duration;

use alchemist_solver::{Options, Plan, Response, Solver};
use fastrand::Rng;
use itertools::Itertools;

fn respond(text: &str, options: Options) -> Response {
    let problem = alchemist_parser::parse(text).unwrap_or_else(|error| panic!("{error} in {text}")).remove(0);
    let work_limit = Some(Duration::from_secs(20));
    let jobs = Some(NonZeroUsize::MIN);
    Solver::new(Options { plan: Plan::Enumerative, work_limit, jobs, ..options }).solve(problem, |_| {})
}

/// The definitions, which the verifier has proved and derived from the grammar.
fn solve(text: &str) -> String {
    match respond(text, Options::default()) {
        Response::Answer(answer) => answer.definitions().expect("a solution").join("\n"),
        Response::Fail(reason) => panic!("{reason} on {text}"),
    }
}

/// Rules over the symbols `E`, of the result's sort, `N` and `B`.
struct Theory {
    preamble: &'static str,
    sort: &'static str,
    /// For each symbol, the rules that it always has and those that it may have.
    rules: [(&'static str, &'static str); 3],
    literal: fn(&mut Rng) -> String,
}

const SYMBOLS: [&str; 3] = ["E", "N", "B"];
const CONNECTIVES: &str = "(not B), (and B B), (or B B)";

fn derive(rng: &mut Rng, grammar: &[Vec<&str>], symbol: usize, operators: &mut usize) -> String {
    let has_holes = |rule: &&&str| rule.contains(['E', 'N', 'B']);
    let fitting = grammar[symbol].iter().filter(|rule| has_holes(rule) == (*operators > 0)).collect_vec();
    let rule = rng.choice(fitting).unwrap_or(&grammar[symbol][0]);
    *operators = operators.saturating_sub(1);
    let expand = |letter: char| match SYMBOLS.iter().position(|name| name.starts_with(letter)) {
        Some(symbol) => {
            let mut share = rng.usize(*operators / 2..=*operators);
            *operators -= share;
            derive(rng, grammar, symbol, &mut share)
        }
        None => letter.to_string(),
    };
    rule.chars().map(expand).collect()
}

/// Solves random grammars, given examples of a random term of each.
fn solve_planted(theory: &Theory) {
    for seed in 0..20 {
        let mut rng = Rng::with_seed(seed);
        let choose = |(fixed, optional): (&'static str, &'static str)| {
            let optional = optional.split(", ").filter(|rule| !rule.is_empty() && rng.u8(..3) > 0);
            fixed.split(", ").chain(optional).collect_vec()
        };
        let grammar = theory.rules.map(choose);
        let planted = derive(&mut rng, &grammar, 0, &mut 3);
        let Theory { preamble, sort, literal, .. } = theory;
        let [e, n, b] = grammar.map(|rules| rules.join(" "));
        let mut example = |_| {
            let args = format!("{} {}", literal(&mut rng), literal(&mut rng));
            format!("(constraint (= (f {args}) (planted {args})))")
        };
        solve(&format!(
            "{preamble}
             (define-fun planted ((x {sort}) (y {sort})) {sort} {planted})
             (synth-fun f ((x {sort}) (y {sort})) {sort} ((E {sort}) (N Int) (B Bool))
               ((E {sort} ({e})) (N Int ({n})) (B Bool ({b}))))
             {}
             (check-synth)",
            (0..12).map(&mut example).join("\n")
        ));
    }
}

const WORDS: [(&str, &str); 3] = [
    (
        "x, y",
        "(bvnot E), (bvneg E), (bvadd E E), (bvsub E E), (bvmul E E), (bvand E E), (bvor E E), (bvxor E E), \
         (bvshl E E), (bvashr E E), (bvudiv E E), (bvsmod E E), ((_ rotate_left 3) E), (ite B E E)",
    ),
    ("0", ""),
    ("(bvult E E), (bvsle E E), (= E E)", CONNECTIVES),
];

#[test]
fn planted_narrow_bit_vectors() {
    let literal = |rng: &mut Rng| format!("#x{:x}", rng.u8(..16));
    solve_planted(&Theory { preamble: "", sort: "(_ BitVec 4)", rules: WORDS, literal });
}

#[test]
fn planted_words() {
    let literal = |rng: &mut Rng| format!("#x{:016x}", rng.u64(..) >> rng.u32(..64));
    solve_planted(&Theory { preamble: "", sort: "(_ BitVec 64)", rules: WORDS, literal });
}

#[test]
fn planted_wide_bit_vectors() {
    let literal = |rng: &mut Rng| format!("#x{:032x}", rng.u128(..) >> rng.u32(..128));
    solve_planted(&Theory { preamble: "", sort: "(_ BitVec 128)", rules: WORDS, literal });
}

#[test]
fn planted_integers_past_a_word() {
    let terms = ("x, y, 1", "(+ E E), (- E E), (* E E), (- E), (abs E), (div E 3), (mod E 5), (ite B E E)");
    let rules = [terms, ("0", ""), ("(<= E E), (= E E)", CONNECTIVES)];
    let literal = |rng: &mut Rng| format!("(- {} 9)", rng.u64(..) >> rng.choice([0, 2, 32, 60]).unwrap());
    solve_planted(&Theory { preamble: "", sort: "Int", rules, literal });
}

#[test]
fn planted_reals() {
    let terms = ("x, y, 0.5", "(+ E E), (- E E), (* E E), (/ E 3.0), (to_real N), (ite B E E)");
    let rules = [terms, ("1", "(to_int E)"), ("(< E E)", CONNECTIVES)];
    let literal = |rng: &mut Rng| format!("{}.{}", rng.u8(..20), rng.u8(..4));
    solve_planted(&Theory { preamble: "", sort: "Real", rules, literal });
}

#[test]
fn planted_strings() {
    let texts =
        "(str.++ E E), (str.replace E E E), (str.at E N), (str.substr E N N), (str.from_int N), (ite B E E)";
    let numbers = ("0, 1, 2", "(+ N N), (- N N), (str.len E), (str.indexof E E N), (str.to_int E)");
    let rules = [("x, y, \"-\"", texts), numbers, ("(str.contains E E), (str.prefixof E E)", CONNECTIVES)];
    let literal = |rng: &mut Rng| {
        let letters = ["a", "b", "1", "7", "-", "\\u{1F600}"];
        format!("\"{}\"", (0..rng.u8(..8)).map(|_| rng.choice(letters).unwrap()).join(""))
    };
    solve_planted(&Theory { preamble: "", sort: "String", rules, literal });
}

#[test]
fn planted_datatypes() {
    let preamble = "(declare-datatype pair ((mk (left Int) (right Int))))";
    let numbers = ("1, (left E), (right E)", "(+ N N), (- N N)");
    let rules = [("x, y, (mk N N)", "(ite B E E)"), numbers, ("(< N N)", "(= E E), (not B)")];
    let literal = |rng: &mut Rng| format!("(mk {} {})", rng.u8(..9), rng.u8(..9));
    solve_planted(&Theory { preamble, sort: "pair", rules, literal });
}

#[test]
fn a_constant_is_solved_for() {
    let answer = solve(
        "(synth-fun f ((x Int)) Int ((E Int)) ((E Int (x (Constant Int) (+ E E)))))
         (constraint (= (f 3) 1006)) (constraint (= (f 10) 1020)) (constraint (= (f 20) 1040))
         (check-synth)",
    );
    assert_eq!(answer.matches(" 1000").count(), 1, "{answer}");
}

#[test]
fn a_macro_serves_as_the_conditional() {
    let example =
        |x: u32| format!("(constraint (= (f #x{x:08x}) #x{:08x}))", if x % 2 == 1 { !x } else { x << 1 });
    let examples = (1..60u32).map(|n| example(n.wrapping_mul(0x9E37_79B9))).join("\n");
    let answer = solve(&format!(
        "(define-sort W () (_ BitVec 32))
         (define-fun unless ((a W) (c W) (b W)) W (ite (= c #x00000000) a b))
         (synth-fun f ((x W)) W ((E W)) ((E W (x #x00000001 (bvnot E) (bvadd E E) (bvand E E) (unless E E E)))))
         {examples} (check-synth)"
    ));
    assert!(answer.ends_with("(unless (bvadd x x) (bvand x #x00000001) (bvnot x)))"), "{answer}");
}

#[test]
fn a_missing_conditional_is_emulated() {
    solve(
        "(define-fun or-else ((a Int) (b Int)) Int (ite (< a 0) b a))
         (synth-fun f ((x Int) (y Int) (z Int)) Int ((E Int)) ((E Int (x y z 0 1 (+ E E) (- E E) (or-else E E)))))
         (declare-var x Int) (declare-var y Int) (declare-var z Int)
         (constraint (= (f x y z) (ite (< x y) (ite (< y z) (+ x x) z) (ite (< z 0) y (- x z)))))
         (check-synth)",
    );
}

#[test]
fn long_strings_are_deduced_piece_by_piece() {
    let example = |(first, last): (&str, &str)| {
        format!("(constraint (= (f \"{first} {last}\") \"{last}, {}. <{first}>\"))", &first[..1])
    };
    let names =
        [("Ada", "Lovelace"), ("Kurt", "Goedel"), ("Alonzo", "Church"), ("Rozsa", "Peter"), ("Al", "Aho")];
    solve(&format!(
        "(synth-fun f ((s String)) String ((T String) (N Int))
           ((T String (s \" \" \",\" \".\" \"<\" \">\" (str.++ T T) (str.at T N) (str.substr T N N)))
            (N Int (0 1 (+ N N) (- N N) (str.len T) (str.indexof T T N)))))
         {} (check-synth)",
        names.map(example).join("\n")
    ));
}

#[test]
fn without_a_grammar_examples_are_not_learnt_by_heart() {
    let answer = solve(
        r#"(synth-fun f ((s String)) String)
           (constraint (= (f "john.smith@mail.com") "Dear john"))
           (constraint (= (f "al.x@b.org") "Dear al"))
           (constraint (= (f "marguerite.duras@gallimard.fr") "Dear marguerite"))
           (check-synth)"#,
    );
    assert!(answer.contains("\"Dear\"") && !answer.contains("ite"), "{answer}");
}

#[test]
fn without_a_grammar_every_sort_has_its_operators() {
    let body = |preamble: &str, sorts: [&str; 3], constraint: &str| {
        let [x, y, result] = sorts;
        let answer = solve(&format!(
            "{preamble} (synth-fun f ((x {x}) (y {y})) {result}) (declare-var x {x}) (declare-var y {y})
             (constraint {constraint}) (check-synth)"
        ));
        answer.rsplit_once(&format!(")) {result} ")).expect("a signature").1.to_owned()
    };
    let bytes = ["(_ BitVec 8)", "(_ BitVec 8)", "(_ BitVec 16)"];
    let halves = "(and (= ((_ extract 15 8) (f x y)) (bvneg y)) (= ((_ extract 7 0) (f x y)) x))";
    assert_eq!(body("", bytes, halves), "(concat (bvneg y) x))");
    let (array, stored) = (["(Array Int Int)", "Int", "Int"], "(= (store x y (f x y)) x)");
    assert_eq!(body("", array, stored), "(select x y))");
    assert_eq!(body("(declare-sort U 0)", ["U"; 3], "(= (f (f y x) y) y)"), "x)");
}

#[test]
fn outputs_may_be_only_constrained() {
    let answer = solve(
        "(synth-fun f ((x (_ BitVec 16))) (_ BitVec 16))
         (declare-var x (_ BitVec 16))
         (constraint (= (bvand (f x) x) #x0000))
         (constraint (= (bvor (f x) x) #xffff))
         (check-synth)",
    );
    assert!(answer.ends_with("(bvnot x))"), "{answer}");
}

#[test]
fn a_constrained_output_may_be_of_a_datatype() {
    solve(
        "(declare-datatype Lane ((left) (middle) (right)))
         (define-fun is-free ((lane Lane) (a Bool) (b Bool) (c Bool)) Bool (ite (= lane left) a (ite (= lane middle) b c)))
         (synth-fun pick ((now Lane) (a Bool) (b Bool) (c Bool)) Lane)
         (declare-var now Lane) (declare-var a Bool) (declare-var b Bool) (declare-var c Bool)
         (constraint (=> (or a b c) (is-free (pick now a b c) a b c)))
         (constraint (=> (is-free now a b c) (= (pick now a b c) now)))
         (check-synth)",
    );
}

#[test]
fn division_by_zero_is_never_relied_on() {
    let answer = solve(
        "(set-logic NIA)
         (synth-fun f ((x Int) (y Int)) Int ((E Int) (B Bool)) ((E Int (x y 0 (div E E) (ite B E E))) (B Bool ((= E E)))))
         (constraint (= (f 7 2) 3)) (constraint (= (f 90 9) 10)) (constraint (= (f 12 3) 4))
         (constraint (= (f 5 0) 5)) (constraint (= (f 8 0) 8))
         (check-synth)",
    );
    assert!(answer.contains("ite") && answer.contains("(div x y)"), "{answer}");
}

#[test]
fn calls_may_be_nested_and_grammars_may_call_unknowns() {
    let answer = solve(
        "(synth-fun f ((x Int)) Int ((E Int)) ((E Int (x 1 (+ E E)))))
         (synth-fun g ((x Int)) Int ((E Int)) ((E Int (x (f E)))))
         (declare-var x Int)
         (constraint (= (f (f x)) (+ (* 4 x) 3)))
         (constraint (= (g x) (+ (* 8 x) 7)))
         (check-synth)",
    );
    assert!(answer.ends_with("(f (f (f x))))"), "{answer}");
}

#[test]
fn a_defined_unknown_is_settled_before_those_that_need_it() {
    let answer = solve(
        "(define-sort W () (_ BitVec 32))
         (synth-fun f ((x W) (y W)) W ((E W)) ((E W (x y (bvand E E) (bvor E E) (bvadd E E) (bvnot E) (bvneg E)))))
         (synth-fun g ((x W) (y W)) W ((E W)) ((E W (x y (f E E) (bvxor E E) (bvadd E E) (bvneg E)))))
         (declare-var x W) (declare-var y W)
         (constraint (= (bvsub (f x y) x) (bvxor (bvand x (bvneg y)) y)))
         (constraint (= (bvxor (g x y) (f y (bvadd x x))) (bvsub (f (bvneg x) y) y)))
         (check-synth)",
    );
    assert_eq!(answer.matches("(f ").count(), 2, "{answer}");
}

#[test]
fn a_version_1_rule_keeps_its_let() {
    let answer = solve(
        "(set-logic LIA)
         (synth-fun f ((x Int)) Int ((Start Int (x 1 (let ((y Int Start)) (+ y (+ y 1)))))))
         (declare-var x Int)
         (constraint (= (f x) (+ (* 4 x) 3)))
         (check-synth)",
    );
    assert_eq!(answer.matches("(let ").count(), 2, "{answer}");
}

#[test]
fn z3_judges_what_cannot_be_evaluated() {
    let answer = solve(
        "(synth-fun f ((x Int)) Int ((E Int)) ((E Int (x 1 (+ E E)))))
         (declare-var x Int)
         (constraint (exists ((k Int)) (and (= (f x) (+ k k 1)) (= k x))))
         (check-synth)",
    );
    assert_eq!((answer.matches(" x").count(), answer.matches(" 1").count()), (2, 1), "{answer}");
}

#[test]
fn a_search_in_vain_fails_and_claims_nothing() {
    let reason = |rules: &str, memory| {
        let text = format!(
            "(define-sort W () (_ BitVec 64))
             (synth-fun f ((x W) (y W)) W ((E W)) ((E W ({rules}))))
             (declare-var x W) (declare-var y W)
             (constraint (= (f x y) (bvlshr x #x0000000000000001)))
             (check-synth)"
        );
        match respond(&text, Options { memory, ..Options::default() }) {
            Response::Fail(reason) => reason,
            Response::Answer(answer) => panic!("{answer}"),
        }
    };
    assert_eq!(
        reason("x y (bvand E E)", 1 << 30),
        "the grammar ran out of new terms before one met the constraints"
    );
    assert_eq!(
        reason("x y (bvnot E) (bvmul E E) (bvadd E E)", 1 << 20),
        "the memory limit was reached; strategies out of memory: enumerative"
    );
}
