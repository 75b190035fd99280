//! Where each constraint is said to come from.

use alchemist_parser::{Origin, Stream};

use crate::problem;

fn origins(script: &str) -> Vec<String> {
    let problem = problem(script).unwrap();
    assert_eq!(problem.origins.len(), problem.constraints.len());
    problem.origins.iter().map(Origin::to_string).collect()
}

#[test]
fn each_kind_of_constraint_has_its_line_name_and_text() {
    let script = "(synth-inv inv ((x Int))) (define-fun p ((x Int)) Bool true)\r\n\
        (define-fun t ((x Int) (y Int)) Bool true)\r(assume true)\n\
        ; first\n (constraint ; why\n\t(! (= \"a  \u{1b}\nb\" \"\") :named |the rule|))\n\
        (inv-constraint inv p t p) (chc-constraint () true (inv 0))";
    assert_eq!(
        origins(script),
        [
            "line 5, the rule: (constraint (! (= \"a   b\" \"\") :named |the rule|))",
            "line 8, the precondition `p`: (inv-constraint inv p t p)",
            "line 8, the step `t`: (inv-constraint inv p t p)",
            "line 8, the postcondition `p`: (inv-constraint inv p t p)",
            "line 8: (chc-constraint () true (inv 0))",
        ]
    );
}

#[test]
fn a_long_text_is_cut() {
    let script = format!("(constraint (= \"\" \"{}\"))", "é".repeat(1000));
    let expected: String = script.chars().take(200).collect();
    assert_eq!(origins(&script), [format!("line 1: {expected}...")]);
}

#[test]
fn lines_stay_right_under_levels_in_a_long_session() {
    let rounds = 3000;
    let popped = "(push 1)\r\n(declare-var x Int) (constraint (> x 0))\r\n(pop 1)\r\n".repeat(rounds);
    let text = format!("\r\n(constraint true)\r\n{popped}(constraint false)\r\n");
    let last = format!("line {}: (constraint false)", 3 + 3 * rounds);
    for size in [1, 4096] {
        let mut stream = Stream::default();
        for piece in text.as_bytes().chunks(size) {
            stream.feed(piece).unwrap();
            while stream.step().unwrap().is_some() {}
        }
        let found: Vec<_> = stream.problem().origins.iter().map(Origin::to_string).collect();
        assert_eq!(found, ["line 2: (constraint true)", &last]);
    }
}
