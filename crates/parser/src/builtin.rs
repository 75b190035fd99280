//! The names of the theories' operators.

use std::sync::LazyLock;

use alchemist_term::{Op, ReOp, Rounding, StrOp};
use rustc_hash::FxHashMap;

/// Spellings that are older or newer than SMT-LIB 2.6.
const SYNONYMS: &[(Op, &str)] = &[
    (Op::Implies, "implies"),
    (Op::Eq, "iff"),
    (Op::BvToNat, "ubv_to_int"),
    (Op::BvToNat, "bv2int"),
    (Op::Str(StrOp::ToInt), "str.to.int"),
    (Op::Str(StrOp::ToInt), "str.to-int"),
    (Op::Str(StrOp::FromInt), "int.to.str"),
    (Op::Str(StrOp::FromInt), "str.from-int"),
    (Op::Str(StrOp::ReplaceAll), "str.replaceall"),
    (Op::Re(ReOp::FromStr), "str.to.re"),
    (Op::Re(ReOp::Matches), "str.in.re"),
    (Op::Re(ReOp::None), "re.nostr"),
];

static OPERATORS: LazyLock<FxHashMap<&str, Op>> =
    LazyLock::new(|| Op::named().chain(SYNONYMS.iter().copied()).map(|(op, name)| (name, op)).collect());

/// The operator that is written as the plain symbol `name`.
pub(crate) fn operator(name: &str) -> Option<Op> {
    OPERATORS.get(name).copied()
}

/// Whether `name` is another spelling of `op` than the one that it prints with.
pub(crate) fn is_synonym(name: &str, op: Op) -> bool {
    SYNONYMS.contains(&(op, name))
}

/// The same for the name in `(_ name index)`.
pub(crate) fn is_indexed_synonym(name: &str) -> bool {
    matches!(name, "int_to_bv" | "nat2bv" | "re.^")
}

/// Every plain symbol that the theories define.
pub(crate) fn names<'a>() -> impl Iterator<Item = &'a str> {
    let modes = Rounding::ALL.into_iter().flat_map(|mode| -> [&str; 2] { mode.names() });
    Op::named().map(|(_, name)| name).chain(["true", "false"]).chain(modes)
}

/// The standard theory or feature that a sort or an operator belongs to, if we do not support it.
pub(crate) fn unsupported(name: &str) -> Option<&'static str> {
    Some(match name.split('.').next()? {
        "seq" | "Seq" => "sequences",
        "set" | "Set" | "bag" | "Bag" => "sets and bags",
        "sbv_to_int" | "bvnego" | "bvuaddo" | "bvsaddo" | "bvumulo" | "bvsmulo" | "bvusubo" | "bvssubo"
        | "bvsdivo" => "SMT-LIB 2.7",
        _ if name.starts_with("str.replace_re") => "regular expressions",
        _ => return None,
    })
}
