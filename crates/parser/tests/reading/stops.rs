//! Reading that is cut short.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use alchemist_parser::{Event, Stream};

const ENDING: &str = "(check-synth) (constraint \")(check-synth)\" |)| ; )\n) (pop 9) (echo \"e\")
    (set-option :print-success true) (check-synth) (reset) (check-synth) (exit) (check-synth)";

/// A stream of `text` whose test fires after `patience` calls, and how often that has been called.
fn stream(text: &str, patience: usize) -> (Stream, Arc<AtomicUsize>) {
    let calls = Arc::new(AtomicUsize::new(0));
    let counter = calls.clone();
    let mut stream = Stream::default();
    stream.stop_when(Arc::new(move || counter.fetch_add(1, Relaxed) >= patience));
    stream.close(text.as_bytes()).unwrap();
    (stream, calls)
}

/// The events that ask for something.
fn events(stream: &mut Stream) -> Vec<String> {
    let all = std::iter::from_fn(|| stream.step().unwrap());
    all.filter(|event| *event != Event::Done).map(|event| format!("{event:?}")).collect()
}

/// Each is slow to read in its own way.
fn large_scripts() -> [String; 5] {
    let doubling = (1..=14).map(|n| format!("(define-fun m{n} ((x Int)) Int (m{0} (m{0} x)))", n - 1));
    let doubling: String = doubling.collect();
    [
        "(constraint (> 1 0))\n".repeat(10_000),
        format!("(constraint (and {}))", "(> 1 0) ".repeat(10_000)),
        format!("(constraint (> {}))", format!("{} ", "7".repeat(9_000)).repeat(8)),
        format!(
            "(define-fun m0 ((x Int)) Int (+ x 1)) {doubling} {}",
            "(constraint (> (m14 1) 0))".repeat(8)
        ),
        "(constraint true)".repeat(1_000) + &"(push 1) (assume (> 1 0)) (pop 1)".repeat(5_000),
    ]
}

#[test]
fn after_a_stop_only_the_dialogue_goes_on() {
    for script in large_scripts() {
        for patience in 0..4 {
            let (mut stream, calls) = stream(&format!("{script}{ENDING}"), patience);
            let expected = [
                "Unread(Synthesis)",
                "Echo(\"\\\"e\\\"\")",
                "Set(PrintSuccess(true))",
                "Unread(Synthesis)",
                "Reset",
                "CheckSynth",
                "Exit",
            ];
            assert_eq!(events(&mut stream), expected, "{}", &script[..50]);
            assert_eq!(calls.load(Relaxed), patience + 1);
        }
    }
}

#[test]
fn each_command_gives_one_event_wherever_reading_stops() {
    let text = "(push 1) (constraint true) (pop 1) (echo \"\")".repeat(2_000);
    for patience in 0..4 {
        let (mut stream, _) = stream(&text, patience);
        let all: Vec<_> = std::iter::from_fn(|| stream.step().unwrap()).collect();
        assert_eq!(all.len(), 8_000);
        assert!(all.iter().skip(3).step_by(4).all(|event| matches!(event, Event::Echo(_))));
    }
}

#[test]
fn a_stop_while_looking_ahead_spares_the_problem_at_hand() {
    for script in large_scripts() {
        let text = format!("(constraint false) (check-synth) {script} (mistake)");
        for (patience, finds_mistake) in [(0, false), (usize::MAX, true)] {
            let (mut stream, _) = stream(&text, patience);
            assert_eq!([stream.step(), stream.step()], [Ok(Some(Event::Done)), Ok(Some(Event::CheckSynth))]);
            assert_eq!(stream.look_ahead().is_err(), finds_mistake);
            assert_eq!(stream.problem().constraints.len(), 1);
        }
    }
}

#[test]
fn a_list_that_is_skipped_must_still_be_closed() {
    let (mut stream, _) = stream(&format!("(constraint (and {}) (check-synth)", "true ".repeat(10_000)), 0);
    assert_eq!(stream.step().unwrap_err().span, 0..1);
}
