//! The languages that share SMT-LIB's syntax, and what each makes of a command.

use crate::Logic;
use crate::error::{Error, Result, quote};
use crate::sexp::Node;
use Support::{Foreign, Ignored, Query, Run, Unknown, Unsupported};

/// A language of commands. Each has a column in [`COMMANDS`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// SyGuS-IF, in any version.
    #[default]
    Sygus,
    /// Plain SMT-LIB, read for what it declares and asserts.
    SmtLib,
    /// SMT-LIB that asks for abducts and interpolants. It shares the column of SyGuS-IF, but for synthesis.
    Queries,
    /// Horn clauses in SMT-LIB. It too shares that column.
    Horn,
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
    /// It belongs to the dialect of abducts and interpolants.
    Query,
    Unknown,
}

const USE_CONSTRAINT: Support = Foreign("use `constraint`, or `assume` for a premise");
const USE_CHECK_SYNTH: Support = Foreign("use `check-synth`");
const USE_SYNTH_FUN: Support = Foreign("use `synth-fun`");
const NO_MODEL: Support = Foreign("`check-synth` prints the answer");

/// The commands that ask whether assertions have a model, or about that model.
const SMT_QUERIES: &[&str] = &["check-sat", "check-sat-assuming", "get-model", "get-value"];
/// The commands that state a problem of synthesis or ask about one, which a script with `assert` cannot have.
const SYNTHESIS: &[&str] =
    &["assume", "check-synth", "check-synth-next", "constraint", "optimize-synth", "synth-fun", "synth-inv"];

/// Z3's commands for Horn clauses, which need no logic to be named.
const FIXED_POINTS: &[&str] = &["declare-rel", "query", "rule"];
/// The commands of SMT-LIB that a script of Horn clauses has, and a SyGuS problem does not.
const HORN: &[&str] = &["assert", "check-sat", "get-model"];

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
    ("check-synth-next", "", [Run, Unknown]),
    ("constraint", " TERM", [Run, Unknown]),
    ("declare-codatatypes", "", [Unsupported, Unknown]),
    ("declare-const", " NAME SORT", [Run, Run]),
    ("declare-correctness-cex-oracle", " FUNCTION PROGRAM", [Run, Unknown]),
    ("declare-correctness-oracle", " FUNCTION PROGRAM", [Run, Unknown]),
    ("declare-datatype", " NAME (CONSTRUCTOR...)", [Run, Unsupported]),
    ("declare-datatypes", " ((NAME 0)...) ((CONSTRUCTOR...)...)", [Run, Unsupported]),
    ("declare-fun", " NAME (SORT...) SORT", [Run, Run]),
    ("declare-oracle-fun", " NAME (SORT...) SORT PROGRAM", [Run, Unknown]),
    ("declare-primed-var", " NAME SORT", [Run, Unknown]),
    ("declare-rel", " NAME (SORT...)", [USE_SYNTH_FUN, Unknown]),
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
    ("get-abduct", " NAME TERM [GRAMMAR]", [Query, Unknown]),
    ("get-abduct-next", "", [Query, Unknown]),
    ("get-assertions", "", [Unknown, Ignored]),
    ("get-assignment", "", [Unknown, Ignored]),
    ("get-info", " :KEYWORD", [Run, Ignored]),
    ("get-interpolant", " NAME TERM [GRAMMAR]", [Query, Unknown]),
    ("get-interpolant-next", "", [Query, Unknown]),
    ("get-model", "", [NO_MODEL, Ignored]),
    ("get-objectives", "", [Unknown, Ignored]),
    ("get-option", "", [Unknown, Ignored]),
    ("get-proof", "", [Unknown, Ignored]),
    ("get-unsat-core", "", [Unknown, Ignored]),
    ("get-value", "", [NO_MODEL, Ignored]),
    ("inv-constraint", " INVARIANT PRE TRANS POST", [Run, Unknown]),
    ("maximize", "", [Unknown, Unsupported]),
    ("minimize", "", [Unknown, Unsupported]),
    ("optimize-synth", " (TERM...) ATTRIBUTE...", [Run, Unknown]),
    ("oracle-assume", " ((NAME SORT)...) ((NAME SORT)...) TERM PROGRAM", [Run, Unknown]),
    ("oracle-constraint", " ((NAME SORT)...) ((NAME SORT)...) TERM PROGRAM", [Run, Unknown]),
    ("oracle-constraint-cex", " FUNCTION PROGRAM", [Run, Unknown]),
    ("oracle-constraint-io", " FUNCTION PROGRAM", [Run, Unknown]),
    ("oracle-constraint-membership", " FUNCTION PROGRAM", [Run, Unknown]),
    ("oracle-constraint-negwitness", " FUNCTION PROGRAM", [Run, Unknown]),
    ("oracle-constraint-poswitness", " FUNCTION PROGRAM", [Run, Unknown]),
    ("pop", " LEVELS", [Run, Unsupported]),
    ("push", " LEVELS", [Run, Unsupported]),
    ("query", " GOAL ATTRIBUTE...", [USE_CHECK_SYNTH, Unknown]),
    ("reset", "", [Run, Unsupported]),
    ("reset-assertions", "", [Run, Unsupported]),
    ("rule", " TERM [NAME]", [USE_CONSTRAINT, Unknown]),
    ("set-feature", " :KEYWORD VALUE", [Run, Unknown]),
    ("set-info", " :KEYWORD VALUE", [Run, Run]),
    ("set-logic", " NAME", [Run, Run]),
    ("set-option", " :KEYWORD VALUE", [Run, Ignored]),
    ("set-options", " ((NAME VALUE)...)", [Run, Unknown]),
    ("synth-fun", " NAME ((NAME SORT)...) SORT [GRAMMAR]", [Run, Unknown]),
    ("synth-inv", " NAME ((NAME SORT)...) [GRAMMAR]", [Run, Unknown]),
];

impl Dialect {
    /// The dialect of a script that states nothing so far, and now has the command `name`.
    pub fn shown_by(self, name: &str, logic: Logic) -> Dialect {
        let is_query = COMMANDS.iter().any(|row| row.0 == name && row.2[0] == Query);
        let is_smt = is_query || name == "assert" || SMT_QUERIES.contains(&name);
        match self {
            Dialect::SmtLib => self,
            _ if FIXED_POINTS.contains(&name) || logic.is_horn && !is_synthesis(name) => Dialect::Horn,
            _ if is_smt => Dialect::Queries,
            _ => Dialect::Sygus,
        }
    }

    fn support(self, &(name, _, [sygus, smt_lib]): &(&str, &str, [Support; 2])) -> Support {
        match self {
            Dialect::Sygus => sygus,
            Dialect::SmtLib => smt_lib,
            Dialect::Queries if sygus == Query || name == "assert" => Run,
            Dialect::Queries => sygus,
            Dialect::Horn if HORN.contains(&name) || FIXED_POINTS.contains(&name) => Run,
            Dialect::Horn if name.starts_with("get-") && name != "get-info" => Unsupported,
            Dialect::Horn if name.starts_with("check-sat") || name.contains("oracle") => Unsupported,
            Dialect::Horn => sygus,
        }
    }

    /// Whether to run the command whose `name` stands at `head`, or to pass over it.
    pub fn runs(self, head: Node, name: &str) -> Result<bool> {
        if self == Dialect::Queries && SMT_QUERIES.contains(&name) {
            let message = format!(
                "{} needs an SMT solver, and this is not an SMT solver: it answers `check-synth`, `get-abduct` \
                 and `get-interpolant`, and Horn clauses after `(set-logic HORN)`; the script `cvc5-wrapper` sends plain SMT queries to cvc5",
                quote(name)
            );
            return Err(Error::mistake(head, message));
        } else if self == Dialect::Horn && is_synthesis(name) {
            let message = format!("{} is SyGuS-IF, and cannot follow Horn clauses in SMT-LIB", quote(name));
            return Err(Error::mistake(head, message));
        } else if self == Dialect::Queries && is_synthesis(name) {
            let message = format!(
                "{} cannot follow `assert`, which is SMT-LIB; use `constraint` for that",
                quote(name)
            );
            return Err(Error::mistake(head, message));
        }
        let row = COMMANDS.iter().find(|row| row.0 == name);
        match row.map_or(Unknown, |row| self.support(row)) {
            Run => Ok(true),
            Ignored => Ok(false),
            Unsupported => Err(Error::unsupported(head, &format!("the command {}", quote(name)))),
            Foreign(advice) => Err(Error::mistake(head, format!("{} is SMT-LIB; {advice}", quote(name)))),
            Query => {
                let message = "is for a script with `assert`, and cannot follow `synth-fun` or `constraint`";
                Err(Error::mistake(head, format!("{} {message}", quote(name))))
            }
            Unknown => {
                let known = COMMANDS.iter().filter(|row| matches!(self.support(row), Run | Ignored | Query));
                Err(Error::unknown(head, "command", name, known.map(|row| row.0)))
            }
        }
    }
}

/// Whether the command `name` is one that only a problem of synthesis has.
pub(crate) fn is_synthesis(name: &str) -> bool {
    SYNTHESIS.contains(&name) || name.contains("-constraint")
}

/// The arguments that the command `name` takes, if some dialect runs it.
pub(crate) fn arguments(name: &str) -> Option<&'static str> {
    let row = COMMANDS.iter().find(|row| row.0 == name)?;
    let dialects = [Dialect::Sygus, Dialect::SmtLib, Dialect::Queries, Dialect::Horn];
    dialects.iter().any(|dialect| dialect.support(row) == Run).then_some(row.1)
}
