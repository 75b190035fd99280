//! The names of the theories' operators.

use std::sync::LazyLock;

use alchemist_term::{Op, ReOp, Rounding, SetOp, StrOp};
use rustc_hash::FxHashMap;

use crate::overflow;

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
    (Op::Str(StrOp::ToUpper), "str.toupper"),
    (Op::Str(StrOp::ToLower), "str.tolower"),
];

/// cvc4's names for the operators on sets. They are common words, so they come after any meaning of the script's.
const OLD_SET_NAMES: &[(Op, &str)] = &[
    (Op::Set(SetOp::Singleton), "singleton"),
    (Op::Set(SetOp::Insert), "insert"),
    (Op::Set(SetOp::Union), "union"),
    (Op::Set(SetOp::Inter), "intersection"),
    (Op::Set(SetOp::Minus), "setminus"),
    (Op::Set(SetOp::Member), "member"),
    (Op::Set(SetOp::Subset), "subset"),
    (Op::Set(SetOp::Card), "card"),
    (Op::Set(SetOp::Choose), "choose"),
];

static OPERATORS: LazyLock<FxHashMap<&str, Op>> =
    LazyLock::new(|| Op::named().chain(SYNONYMS.iter().copied()).map(|(op, name)| (name, op)).collect());

/// The operator that is written as the plain symbol `name`.
pub(crate) fn operator(name: &str) -> Option<Op> {
    OPERATORS.get(name).copied()
}

/// The operator on sets that cvc4 calls `name`.
pub(crate) fn old_set_operator(name: &str) -> Option<Op> {
    OLD_SET_NAMES.iter().find(|known| known.1 == name).map(|known| known.0)
}

/// Whether `name` is another spelling of `op` than the one that it prints with.
pub(crate) fn is_synonym(name: &str, op: Op) -> bool {
    SYNONYMS.contains(&(op, name)) || OLD_SET_NAMES.contains(&(op, name))
}

/// The same for the name in `(_ name index)`.
pub(crate) fn is_indexed_synonym(name: &str) -> bool {
    matches!(name, "int_to_bv" | "nat2bv" | "re.^")
}

/// Every plain symbol that the theories define.
pub(crate) fn names<'a>() -> impl Iterator<Item = &'a str> {
    let modes = Rounding::ALL.into_iter().flat_map(|mode| -> [&str; 2] { mode.names() });
    Op::named()
        .map(|(_, name)| name)
        .chain(["true", "false"])
        .chain(modes)
        .chain(overflow::NAMED.map(|named| named.1))
}

const HIGHER_ORDER: [&str; 6] =
    ["set.map", "set.filter", "set.fold", "set.all", "set.some", "set.comprehension"];

const CVC5_ONLY: [&str; 10] = [
    "^",
    "int.pow2",
    "int.log2",
    "iand",
    "bvite",
    "str.indexof_re",
    "to_fp_bv",
    "to_fp_fp",
    "to_fp_real",
    "to_fp_signed",
];

/// The standard theory or feature that a sort or an operator belongs to, if we do not support it.
pub(crate) fn unsupported(name: &str) -> Option<&'static str> {
    Some(match name.split('.').next()? {
        "bag" | "Bag" => "bags",
        "Relation" => "relations",
        _ if name.starts_with("rel.") => "relations",
        _ if matches!(name, "set.universe" | "set.complement") => "the universe of a set",
        _ if CVC5_ONLY.contains(&name) => "an extension of cvc5's",
        _ if HIGHER_ORDER.contains(&name) => "higher-order operators on sets",
        _ => return None,
    })
}
