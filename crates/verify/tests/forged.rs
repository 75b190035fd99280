//! No strategy is meant to make a false claim, so these are forged. Each stands beside a true one.

use alchemist_smt::{Context, LazySmt};
use alchemist_term::{BitVec, Number, Pool, Sort, Term, Value};
use alchemist_verify::{Argument, Inference, Instance, Seal, Stretch, Verdict, Verifier, Witness};

struct Court {
    verifier: Verifier,
    pool: Pool,
    spec: std::sync::Arc<alchemist_problem::Spec>,
}

impl Court {
    fn new(text: &str) -> Court {
        let mut problem = alchemist_parser::parse(&format!("{text} (check-synth)")).unwrap().remove(0);
        let spec = problem.specify();
        let (verifier, pool) = Verifier::new(problem, spec.clone(), LazySmt::new(Context::new));
        Court { verifier, pool, spec }
    }

    fn accepts(&mut self, witness: Witness) -> bool {
        self.verifier.infeasible(&mut self.pool, &witness, u64::MAX).is_some()
    }

    /// Whether all conjuncts, with `bindings` put in, cannot be satisfied by `argument`.
    fn accepts_all(&mut self, bindings: &[(Term, Term)], argument: Argument) -> bool {
        let instance = |conjunct| Instance { conjunct, bindings: bindings.to_vec() };
        self.accepts(Witness::Instances((0..self.spec.conjuncts.len()).map(instance).collect(), argument))
    }
}

fn is_convinced(text: &str, argument: Argument) -> bool {
    Court::new(text).accepts_all(&[], argument)
}

#[test]
fn outputs_count_only_at_values_of_the_right_sort() {
    let text =
        |sort| format!("(synth-fun f () Int) (declare-var x {sort}) (constraint (=> (< 0 x 1) (< f f)))");
    let half = |text: &str, sort| {
        let mut court = Court::new(text);
        let bindings = [(court.spec.variables[0], court.pool.constant(Number::ratio(1, 2).into(), sort))];
        court.accepts_all(&bindings, Argument::Outputs)
    };
    assert!(half(&text("Real"), Sort::Real));
    assert!(!half(&text("Int"), Sort::Int), "a half is no integer");
    assert!(!half(&text("Int"), Sort::Real), "the variable has another sort");
}

#[test]
fn outputs_count_only_for_true_instances() {
    let mut court = Court::new(
        "(synth-fun f ((n Int)) Int) (declare-var x Int) (constraint (exists ((y Int)) (> y (f x))))
        (constraint (> (f x) x))",
    );
    let (x, bound) = (court.spec.variables[0], court.pool.args(court.spec.conjuncts[0])[0]);
    let (call, zero) = (court.spec.calls(&court.pool, court.spec.formula)[0], court.pool.int(0));
    assert!(!court.accepts_all(&[(x, zero)], Argument::Outputs), "there is an output");
    assert!(!court.accepts_all(&[(call, x)], Argument::Outputs), "a call is no variable");
    assert!(!court.accepts_all(&[(bound, zero)], Argument::Outputs), "nor is a bound one universal");
    assert!(!court.accepts_all(&[(x, bound)], Argument::Outputs), "the quantifier would capture it");
    let missing = Instance { conjunct: 2, bindings: Vec::new() };
    assert!(!court.accepts(Witness::Instances(vec![missing], Argument::Outputs)));
}

fn integers(rules: &str, constraints: &str) -> String {
    format!("(synth-fun f ((x Int)) Int ((S Int) (T Int)) ((S Int ({rules})) (T Int (x 2)))) {constraints}")
}

#[test]
fn derivations_count_only_if_they_are_all() {
    let convinces = |rules, output| {
        is_convinced(&integers(rules, &format!("(constraint (= (f 4) {output}))")), Argument::Derivations)
    };
    assert!(convinces("(+ T T) (* T T)", 5));
    assert!(!convinces("(+ T T) (* T T)", 6), "two holes of one symbol may differ");
    assert!(!convinces("(+ T T) (* T T)", 16), "the second rule");
    assert!(!convinces("T (+ S T)", 400), "the grammar has no end");
    assert!(!convinces("(+ T (Constant Int))", 5), "a constant may be anything");
}

#[test]
fn behaviours_count_only_if_they_close() {
    let convinces = |rules, output, unknown, modulus| {
        let text = integers(rules, &format!("(constraint (= (f 4) {output}))"));
        is_convinced(&text, Argument::Behaviours { unknown, modulus })
    };
    assert!(convinces("T (+ S S)", 5, 0, Some(2)));
    assert!(convinces("T (mod S T)", 5, 0, None));
    assert!(!convinces("T (+ S S)", 1_000_000, 0, Some(2)), "it is even");
    assert!(!convinces("T (+ S S)", 1_000_000, 0, None), "the search is cut off before it");
    assert!(!convinces("T (div S T)", 1, 0, Some(2)), "a quotient needs more than remainders");
    assert!(!convinces("T (ite (< 2 S) 1 0)", 1, 0, Some(2)), "and so does a comparison");
    assert!(!convinces("(Constant Int)", 5, 0, Some(2)));
    assert!(!convinces("T (+ S S)", 6, 0, Some(0)), "there are no remainders by 0");
    assert!(!convinces("T (+ S S)", 5, 1, Some(2)), "there is no such unknown");
}

#[test]
fn weights_count_only_as_far_as_they_are_closed() {
    let convinces = |rules, bound, most| {
        let constraints = format!("(constraint (= (f 4) 12)) (constraint (<= (_ w f) {bound}))");
        let text = format!("(declare-weight w :default (- 1)) {}", integers(rules, &constraints));
        let text = text.replace("(x 2)", "((! x :w 0))");
        is_convinced(&text, Argument::Weights { weight: 0, most, modulus: None })
    };
    let sums = "(! T :w 0) (! (+ S S) :w 1)";
    assert!(convinces(sums, 1, 1));
    assert!(!convinces(sums, 2, 2), "two sums will do");
    assert!(!convinces(sums, 2, 1), "heavier terms were not looked at");
    assert!(!convinces("(! T :w 0) (! (+ S S) :w 1) (abs S)", 1, 1), "a rule can take weight off");
    assert!(!convinces("(! T :w 0) (! (Constant Int) :w 1)", 1, 1), "a constant may be anything");
}

/// Whether the function with this truth table is out of the reach of `rules`, whose `T` is any input.
fn is_out_of_reach(rules: &str, table: u8) -> bool {
    let truth = |code: u8, bit: u8| code >> bit & 1 == 1;
    let row = |row| {
        let [a, b, c] = [0, 1, 2].map(|input| truth(row, input));
        format!("(constraint (= (f {a} {b} {c}) {}))", truth(table, row))
    };
    let text = format!(
        "(synth-fun f ((a Bool) (b Bool) (c Bool)) Bool ((S Bool) (T Bool)) ((S Bool ({rules})) (T Bool (a b c)))) {}",
        (0..8).map(row).collect::<String>()
    );
    is_convinced(&text, Argument::TruthTables { unknown: 0 })
}

#[test]
fn truth_tables_are_refuted_just_where_the_grammar_misses_them() {
    // The counts of the monotone, the affine and all functions of three inputs are well known.
    for (rules, reached) in [
        ("T (and S S) (or S S) (Constant Bool)", 20),
        ("T (xor S S) (not S)", 16),
        ("T (not (and S S))", 256),
        ("(and T T) (xor T T)", 10),
        ("(ite T T T)", 15),
        ("(=> a T)", 3),
    ] {
        assert_eq!((0..=255).filter(|&table| !is_out_of_reach(rules, table)).count(), reached, "{rules}");
    }
}

/// The loop ends with `a` at 100.
const TWO_STEPS: &str = "(synth-fun a ((n Int)) Bool) (synth-fun b ((n Int)) Bool) (declare-var n Int)
    (constraint (=> (= n 0) (a n)))
    (constraint (=> (and (a n) (< n 100)) (b (+ n 1))))
    (constraint (=> (b n) (a (+ n 1))))
    (constraint (=> (a n) (< n 50)))";

/// Whether the loop, with a start and a delta for `n` in each of its steps, leads to a failure at `end`.
fn loop_convinces(steps: [(i64, i64); 2], rounds: i64, end: i64) -> bool {
    let mut court = Court::new(TWO_STEPS);
    let inference = |conjunct: usize, (start, delta): (i64, i64)| {
        let n = court.spec.variables[0];
        let calls = court.spec.calls(&court.pool, court.spec.conjuncts[conjunct]);
        Inference {
            conjunct,
            bindings: vec![(n, start.into())],
            head: calls.last().copied().filter(|_| conjunct < 3),
            from: calls.first().copied(),
            deltas: vec![(n, delta.into())],
        }
    };
    let trace = vec![
        Stretch { inferences: vec![inference(0, (0, 0))], rounds: 1.into() },
        Stretch { inferences: vec![inference(1, steps[0]), inference(2, steps[1])], rounds: rounds.into() },
        Stretch { inferences: vec![inference(3, (end, 0))], rounds: 1.into() },
    ];
    court.accepts(Witness::Trace(trace))
}

#[test]
fn a_loop_counts_only_if_every_round_is_right() {
    assert!(loop_convinces([(0, 2), (1, 2)], 30, 60));
    assert!(loop_convinces([(0, 2), (1, 2)], 50, 100));
    assert!(!loop_convinces([(0, 2), (1, 2)], 51, 102), "the last round is past the guard");
    assert!(!loop_convinces([(0, 2), (1, 2)], 20, 40), "the end is safe");
    assert!(!loop_convinces([(0, 2), (1, 2)], 20, 60), "the end is not reached");
    assert!(!loop_convinces([(2, 2), (3, 2)], 30, 62), "the start is not reached");
    assert!(!loop_convinces([(0, 3), (1, 3)], 20, 59), "a round does not start where the last ended");
    assert!(!loop_convinces([(0, 3), (2, 3)], 20, 60), "a step does not start where the last ended");
}

#[test]
fn a_trace_counts_only_at_values_of_the_right_sort() {
    let fails_at = |sort: &str, formula: &str, value: Value| {
        let mut court =
            Court::new(&format!("(synth-fun p () Bool) (declare-var x {sort}) (constraint {formula})"));
        let bindings = vec![(court.spec.variables[0], value)];
        let inference = Inference { conjunct: 0, bindings, head: None, from: None, deltas: Vec::new() };
        court.accepts(Witness::Trace(vec![Stretch { inferences: vec![inference], rounds: 1.into() }]))
    };
    let half = || Value::from(Number::ratio(1, 2));
    assert!(fails_at("Real", "(not (< 0 x 1))", half()));
    assert!(!fails_at("Int", "(not (< 0 x 1))", half()));
    assert!(fails_at("(_ BitVec 1)", "(= x #b0)", BitVec::from_word(1, 1).into()));
    assert!(!fails_at("(_ BitVec 1)", "(or (= x #b0) (= x #b1))", BitVec::from_word(2, 3).into()));
    assert!(!fails_at("Bool", "(or (= x true) (= x false))", 7.into()));
}

#[test]
fn an_answer_opens_only_under_its_own_seal() {
    let mut court = Court::new("(synth-fun f () Int) (constraint (> f 0))");
    let [zero, one] = [0, 1].map(|number| court.pool.int(number));
    assert!(matches!(court.verifier.solution(&mut court.pool, &[zero], &[], 0), Verdict::Refuted(_)));
    let Verdict::Proved(answer) = court.verifier.solution(&mut court.pool, &[one], &[], 0) else { panic!() };
    let seal = Seal::default();
    assert_eq!(Seal::default().open(seal.close(answer.clone())), None);
    assert_eq!(seal.open(seal.close(answer.clone())), Some(answer));
}

#[test]
fn evaluation_proves_only_what_holds_at_every_valuation() {
    let verdict = |constraint: &str| {
        let mut court = Court::new(&format!(
            "(synth-fun f () Bool) (declare-var p Bool) (declare-var w (_ BitVec 9)) (constraint {constraint})"
        ));
        let body = court.pool.bool(false);
        court.verifier.solution(&mut court.pool, &[body], &[], u64::MAX)
    };
    assert!(matches!(verdict("(or f (bvule w #b111111111))"), Verdict::Proved(_)));
    for (truth, word) in [(false, 0), (true, 511)] {
        let verdict = verdict(&format!("(or f (distinct p {truth}) (distinct w (_ bv{word} 9)))"));
        let expected = [Value::Bool(truth), BitVec::from_word(9, word).into()];
        assert!(matches!(verdict, Verdict::Refuted(valuation) if valuation[..] == expected));
    }
    assert!(matches!(verdict("(or f p (= (div 1 0) 0))"), Verdict::Refuted(_)), "it has no value");
}

#[test]
fn a_let_counts_only_if_no_other_rule_can_read_it() {
    let convinces = |rule: &str, output, argument| {
        let grammar = format!("((Start Int ({rule})) (T Int (x 2)))");
        is_convinced(
            &format!("(synth-fun f ((x Int)) Int {grammar}) (constraint (= (f 4) {output}))"),
            argument,
        )
    };
    for argument in [Argument::Derivations, Argument::Behaviours { unknown: 0, modulus: None }] {
        assert!(convinces("(let ((y Int T)) (+ y y))", 6, argument));
        assert!(!convinces("(let ((y Int T)) (+ y y))", 8, argument));
        assert!(!convinces("(let ((x Int 7)) T)", 7, argument), "T's x is 7 there");
    }
}
