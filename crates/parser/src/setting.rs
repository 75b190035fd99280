//! The options of `set-option` that mean something to us. All others only tune some other solver.

use std::time::Duration;

use crate::error::{Error, Result, quote};
use crate::sexp::{Node, Tree};

/// An option with its new value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Setting {
    /// Whether a command that has no other reply gets `success`.
    PrintSuccess(bool),
    /// Whether declarations outlive a `pop`.
    GlobalDeclarations(bool),
    /// The seed of all random choices.
    Seed(u64),
    /// The time for each `check-synth`, if it is limited.
    TimeLimit(Option<Duration>),
    /// The time for all that follows, if it is limited.
    TotalTimeLimit(Option<Duration>),
    /// The most applications in a body, if they are limited.
    SizeLimit(Option<u32>),
    /// Whether `check-synth` goes on to further solutions by itself.
    Stream(bool),
}

impl Setting {
    /// Reads `(set-option key value)`.
    pub(crate) fn read(tree: &Tree, key: Node, value: Node) -> Result<Option<Setting>> {
        let (name, text) = (&tree.text(key)[1..], tree.text(value).trim_matches('"'));
        let truth = || text.parse().map_err(|_| tree.expected(value, "`true` or `false`"));
        let number = || text.parse::<u64>().map_err(|_| tree.expected(value, "a numeral of up to 64 bits"));
        let time = || number().map(|count| Some(Duration::from_millis(count)).filter(|it| !it.is_zero()));
        Ok(Some(match name {
            "print-success" => Setting::PrintSuccess(truth()?),
            "global-declarations" => Setting::GlobalDeclarations(truth()?),
            "seed" | "random-seed" => Setting::Seed(number()?),
            "tlimit-per" | "timeout" => Setting::TimeLimit(time()?),
            "tlimit" => Setting::TotalTimeLimit(time()?),
            "sygus-abort-size" if text == "-1" => Setting::SizeLimit(None),
            "sygus-abort-size" => Setting::SizeLimit(Some(number()?.try_into().unwrap_or(u32::MAX))),
            "sygus-stream" => Setting::Stream(truth()?),
            _ if changes_output(name, text) => {
                let what = format!("{}, which changes what is printed,", quote(tree.text(key)));
                return Err(Error::unsupported(key, &what));
            }
            _ => return Ok(None),
        }))
    }
}

/// Whether cvc5 prints something other than the standard responses when its option `name` has `value`.
pub fn changes_output(name: &str, value: &str) -> bool {
    match name {
        "regular-output-channel" => value != "stdout",
        "output-lang" | "output-language" => !["auto", "smt", "sygus"].iter().any(|it| value.starts_with(it)),
        "sygus-out" => value != "sygus-standard",
        "sygus-query-gen"
        | "sygus-print-callbacks"
        | "sygus-rr"
        | "sygus-rr-synth"
        | "sygus-rr-synth-input"
        | "sygus-rr-verify" => !matches!(value, "false" | "none"),
        _ => false,
    }
}
