//! Errors as the user sees them.

use alchemist_parser::parse;
use insta::assert_snapshot;

fn rendered(text: &str) -> String {
    parse(text).unwrap_err().render("problem.sl", text)
}

#[test]
fn an_error_shows_its_place_and_its_line() {
    let text = "(set-logic LIA)\n(declare-var |é| int) ; count\n(check-synth)\n";
    assert_snapshot!(rendered(text), @r"
    error: unknown sort `int`; did you mean `Int`?
     --> problem.sl:2:18
      |
    2 | (declare-var |é| int) ; count
      |                  ^^^
    ");
    for line_end in ["\r\n", "\r"] {
        assert_eq!(rendered(&text.replace('\n', line_end)), rendered(text));
    }
    assert_eq!(rendered("\u{feff}(assume 1)"), rendered("(assume 1)"));
}

#[test]
fn a_missing_parenthesis_is_blamed_on_the_command_that_lacks_it() {
    let text = "(declare-var p Bool)\n(constraint (not p)\n(constraint p)\n(check-synth)\n";
    assert_snapshot!(rendered(text), @r"
    error: this `(` is not closed: a `)` is missing
     --> problem.sl:2:1
      |
    2 | (constraint (not p)
      | ^
    ");
    assert_eq!(rendered(&text.replace("(constraint p)", "(constraint p))")), rendered(text));
}

#[test]
fn a_huge_line_is_trimmed() {
    for filler in ["true ", "(= \"é漢\t\" \"\") "] {
        let half = filler.repeat(20_000);
        let shown = rendered(&format!("(constraint (and {half}culprit {half}))"));
        assert!(shown.len() < 1000, "{} bytes", shown.len());
        assert!(shown.contains(&format!("problem.sl:1:{}\n", 18 + half.chars().count())), "{shown}");
        assert_eq!(shown.matches("culprit").count(), 2, "{shown}");
    }
    assert!(rendered(&format!("(constraint {})", "x".repeat(100_000))).len() < 1000);
}

#[test]
fn damaged_scripts_are_read_or_refused_with_a_place() {
    let script = r#"( set-logic ALL ) ( define-sort M ( K ) ( Array K ( _ BitVec 4 ) ) ) ( declare-var m ( M Int ) )
        ( declare-datatypes ( ( L 0 ) ) ( ( ( nil ) ( cons ( hd Real ) ( tl L ) ) ) ) ) ( declare-fun u ( L ) L )
        ( synth-fun f ( ( x Int ) ) Bool ( ( Start Bool ( ( Variable Bool ) ( let ( ( z Int x ) ) ( < z ( Constant Int ) ) ) ) ) ) )
        ( define-fun t ( ( a Int ) ( b Int ) ) Bool ( ! ( = "é" ( _ char #x41 ) ) :named |n é| ) ) ( inv-constraint f f t f )
        ( assume ( match ( u nil ) ( ( ( cons h k ) ( < h -1 0.5 ) ) ( o ( ( _ divisible 2 ) 4 ) ) ) ) )
        ( chc-constraint ( ( i Int ) ) ( = ( ( _ extract 0 0 ) ( select m i ) ) #b1 ) ( exists ( ( j Int ) ) ( f j ) ) )"#;
    assert!(parse(script).is_ok());
    let (tokens, mut random) = (script.split(' ').collect::<Vec<_>>(), fastrand::Rng::with_seed(1));
    for _ in 0..5000 {
        let mut damaged = tokens.clone();
        let (here, there) = (random.usize(..tokens.len()), random.usize(..tokens.len()));
        match random.u8(..4) {
            0 => damaged.swap(here, there),
            1 => damaged[here] = tokens[there],
            2 => damaged[here] = "()",
            _ => damaged[here] = "",
        }
        let text = damaged.join(" ");
        if let Err(error) = parse(&text) {
            let line = 1 + text[..error.span.start].matches('\n').count();
            assert!(error.render("f", &text).contains(&format!("--> f:{line}:")), "{text}");
        }
    }
}
