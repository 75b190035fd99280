//! Tells version 1 from later ones by what only one of them has. It decides what `declare-fun` means.

use crate::elaborate::Elaborator;

/// What a script has shown of its version. Version 1's spellings linger in later scripts, but not the
/// other way round, so the greatest sign stands.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Version {
    /// It is read as the current one.
    #[default]
    Untold,
    One,
    Later,
}

impl Version {
    /// What it shows to have this command.
    pub fn of_command(name: &str) -> Version {
        match name {
            "declare-primed-var" | "set-options" => Version::One,
            "assume" | "chc-constraint" | "declare-const" | "set-feature" => Version::Later,
            _ => Version::Untold,
        }
    }

    /// What `(set-info :sygus-version value)` says.
    pub fn stated(value: &str) -> Version {
        if value.trim_matches('"').starts_with('1') { Version::One } else { Version::Later }
    }
}

impl Elaborator<'_> {
    /// Notes a sign of the script's version. How an answer is spelt says nothing of that.
    pub fn note_version(&mut self, sign: Version) {
        if !self.place.is_answer() {
            self.problem.scope.version = self.problem.scope.version.max(sign);
        }
    }
}
