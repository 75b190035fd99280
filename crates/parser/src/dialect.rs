//! The languages that share SMT-LIB's syntax, and what each makes of a command.

use crate::error::{Error, Result, quote};
use crate::sexp::Node;
use Support::{Foreign, Ignored, Run, Unknown, Unsupported};

/// A language of commands. Each has a column in [`COMMANDS`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// SyGuS-IF, in any version.
    #[default]
    Sygus,
    /// Plain SMT-LIB, read for what it declares and asserts.
    SmtLib,
}

/// What a dialect makes of a command.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Support {
    Run,
    /// It would only tune a solver, or ask one for something.
    Ignored,
    Unsupported,
    /// It is a slip from SMT-LIB, with this advice.
    Foreign(&'static str),
    Unknown,
}

const USE_CONSTRAINT: Support = Foreign("use `constraint`, or `assume` for a premise");
const USE_CHECK_SYNTH: Support = Foreign("use `check-synth`");
const NO_MODEL: Support = Foreign("`check-synth` prints the answer");

/// Each command's name, its arguments if some dialect runs it, and its support in each dialect.
const COMMANDS: &[(&str, &str, [Support; 2])] = &[
    ("assert", " TERM", [USE_CONSTRAINT, Run]),
    ("assert-soft", "", [Unknown, Unsupported]),
    ("assume", " TERM", [Run, Unknown]),
    ("chc-constraint", " ((NAME SORT)...) BODY HEAD", [Run, Unknown]),
    ("check-sat", "", [USE_CHECK_SYNTH, Ignored]),
    ("check-sat-assuming", "", [Unknown, Unsupported]),
    ("check-sat-using", "", [Unknown, Ignored]),
    ("check-synth", "", [Run, Unknown]),
    ("check-synth-next", "", [Unsupported, Unknown]),
    ("constraint", " TERM", [Run, Unknown]),
    ("declare-codatatypes", "", [Unsupported, Unknown]),
    ("declare-const", " NAME SORT", [Run, Run]),
    ("declare-correctness-cex-oracle", "", [Unsupported, Unknown]),
    ("declare-correctness-oracle", "", [Unsupported, Unknown]),
    ("declare-datatype", " NAME (CONSTRUCTOR...)", [Run, Unsupported]),
    ("declare-datatypes", " ((NAME 0)...) ((CONSTRUCTOR...)...)", [Run, Unsupported]),
    ("declare-fun", " NAME (SORT...) SORT", [Run, Run]),
    ("declare-oracle-fun", "", [Unsupported, Unknown]),
    ("declare-primed-var", " NAME SORT", [Run, Unknown]),
    ("declare-sort", " NAME 0", [Run, Unsupported]),
    ("declare-var", " NAME SORT", [Run, Unknown]),
    ("declare-weight", " NAME ATTRIBUTE...", [Run, Unknown]),
    ("define-const", " NAME SORT TERM", [Run, Run]),
    ("define-fun", " NAME ((NAME SORT)...) SORT TERM", [Run, Run]),
    ("define-fun-rec", " NAME ((NAME SORT)...) SORT TERM", [Run, Unsupported]),
    ("define-funs-rec", " ((NAME ((NAME SORT)...) SORT)...) (TERM...)", [Run, Unsupported]),
    ("define-sort", " NAME (NAME...) SORT", [Run, Run]),
    ("echo", " STRING", [Run, Ignored]),
    ("eval", "", [Unknown, Ignored]),
    ("exit", "", [Run, Run]),
    ("get-assertions", "", [Unknown, Ignored]),
    ("get-assignment", "", [Unknown, Ignored]),
    ("get-info", " :KEYWORD", [Run, Ignored]),
    ("get-model", "", [NO_MODEL, Ignored]),
    ("get-objectives", "", [Unknown, Ignored]),
    ("get-option", "", [Unknown, Ignored]),
    ("get-proof", "", [Unknown, Ignored]),
    ("get-unsat-core", "", [Unknown, Ignored]),
    ("get-value", "", [NO_MODEL, Ignored]),
    ("inv-constraint", " INVARIANT PRE TRANS POST", [Run, Unknown]),
    ("maximize", "", [Unknown, Unsupported]),
    ("minimize", "", [Unknown, Unsupported]),
    ("optimize-synth", "", [Unsupported, Unknown]),
    ("oracle-assume", "", [Unsupported, Unknown]),
    ("oracle-constraint", "", [Unsupported, Unknown]),
    ("oracle-constraint-cex", "", [Unsupported, Unknown]),
    ("oracle-constraint-io", "", [Unsupported, Unknown]),
    ("oracle-constraint-membership", "", [Unsupported, Unknown]),
    ("oracle-constraint-negwitness", "", [Unsupported, Unknown]),
    ("oracle-constraint-poswitness", "", [Unsupported, Unknown]),
    ("pop", " LEVELS", [Run, Unsupported]),
    ("push", " LEVELS", [Run, Unsupported]),
    ("reset", "", [Run, Unsupported]),
    ("reset-assertions", "", [Run, Unsupported]),
    ("set-feature", " :KEYWORD VALUE", [Run, Unknown]),
    ("set-info", " :KEYWORD VALUE", [Run, Run]),
    ("set-logic", " NAME", [Run, Run]),
    ("set-option", " :KEYWORD VALUE", [Run, Ignored]),
    ("set-options", " ((NAME VALUE)...)", [Run, Unknown]),
    ("synth-fun", " NAME ((NAME SORT)...) SORT [GRAMMAR]", [Run, Unknown]),
    ("synth-inv", " NAME ((NAME SORT)...) [GRAMMAR]", [Run, Unknown]),
];

impl Dialect {
    /// Whether to run the command whose `name` stands at `head`, or to pass over it.
    pub fn runs(self, head: Node, name: &str) -> Result<bool> {
        let row = COMMANDS.iter().find(|row| row.0 == name);
        match row.map_or(Unknown, |row| row.2[self as usize]) {
            Run => Ok(true),
            Ignored => Ok(false),
            Unsupported => Err(Error::unsupported(head, &format!("the command {}", quote(name)))),
            Foreign(advice) => Err(Error::mistake(head, format!("{} is SMT-LIB; {advice}", quote(name)))),
            Unknown => {
                let known = COMMANDS.iter().filter(|row| matches!(row.2[self as usize], Run | Ignored));
                Err(Error::unknown(head, "command", name, known.map(|row| row.0)))
            }
        }
    }
}

/// The arguments that the command `name` takes, if some dialect runs it.
pub(crate) fn arguments(name: &str) -> Option<&'static str> {
    COMMANDS.iter().find(|row| row.0 == name && row.2.contains(&Run)).map(|row| row.1)
}
