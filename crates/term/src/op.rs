//! The operators of SMT-LIB 2.6's theories, and their names.

use crate::{ArrayId, ConstructorId, ElementId, Format, Fun};

/// An enum of operators with their SMT-LIB names, followed by any variants that have none.
macro_rules! operators {
    ($(#[$doc:meta])* $enum:ident { $($variant:ident = $name:literal,)* } $($unnamed:tt)*) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum $enum {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
            $($unnamed)*
        }

        impl $enum {
            /// Each operator that is written as one plain symbol, with that symbol.
            pub const NAMED: &[($enum, &str)] = &[$(($enum::$variant, $name),)*];
        }
    };
}

operators! {
    /// The head of a term. Operators take as many arguments as SMT-LIB lets them.
    Op {
        Not = "not", And = "and", Or = "or", Xor = "xor", Implies = "=>",
        Eq = "=", Distinct = "distinct", Ite = "ite",
        Add = "+", Sub = "-", Mul = "*", Divide = "/", Div = "div", Mod = "mod", Abs = "abs",
        Le = "<=", Lt = "<", Ge = ">=", Gt = ">",
        ToReal = "to_real", ToInt = "to_int", IsInt = "is_int",
        BvNot = "bvnot", BvNeg = "bvneg", Concat = "concat", BvComp = "bvcomp", BvToNat = "bv2nat",
        BvRedOr = "bvredor", BvRedAnd = "bvredand",
        Select = "select", Store = "store",
    }
    /// A value; see [`Pool::value`](crate::Pool::value).
    Const(u32),
    /// A declared variable, a parameter or a bound variable. Each is distinct, whatever its name.
    Var(u32),
    /// A macro, a function to synthesise or an uninterpreted function.
    Call(Fun),
    /// A recursive function; see [`Pool::recursive_body`](crate::Pool::recursive_body).
    Recur(Fun),
    /// The first argument, of a function sort, applied to some or all of its own.
    Apply,
    /// The function of this sort that looks its argument up in an array. It only writes values.
    Tabulated(ArrayId),
    /// `to_real` where the text left it out. It prints as its argument alone.
    Coerce,
    /// A bit-vector operator whose arguments and result have one width.
    Bv(BvOp),
    /// An order on bit-vectors.
    BvCompare(BvRelation),
    /// `(_ extract high low)`
    Extract(u32, u32),
    /// `(_ zero_extend n)`
    ZeroExtend(u32),
    /// `(_ sign_extend n)`
    SignExtend(u32),
    /// `(_ repeat n)`
    Repeat(u32),
    /// `(_ rotate_left n)`
    RotateLeft(u32),
    /// `(_ rotate_right n)`
    RotateRight(u32),
    /// `(_ int2bv width)`
    IntToBv(u32),
    /// An operator of floating point.
    Float(FloatOp),
    /// A string operator.
    Str(StrOp),
    /// An operator on regular languages.
    Re(ReOp),
    /// `(_ re.loop least most)`
    ReLoop(u32, u32),
    /// An operator on sequences.
    Seq(SeqOp),
    /// An operator on sets.
    Set(SetOp),
    /// `(as const SORT)`
    ConstArray(ArrayId),
    /// A datatype constructor.
    Construct(ConstructorId),
    /// The selector of a constructor's field.
    Field(ConstructorId, u32),
    /// `(_ is constructor)`
    Is(ConstructorId),
    /// The arguments are the bound variables, then the body.
    Forall,
    /// The arguments are the bound variables, then the body.
    Exists,
    /// The arguments are each variable followed by its value, then the body. Only version 1 grammar
    /// rules, and answers derived from them, keep their `let`: sharing stands for it elsewhere.
    Let,
    /// A function of this sort. The arguments are the bound variables, then the body.
    Lambda(ArrayId),
    /// The arguments are the subject, then each pattern followed by its case. A pattern is a variable, or
    /// a constructor on variables. It is expanded with the macros.
    Match,
}

operators! {
    /// A bit-vector operator whose arguments and result have one width.
    BvOp {
        And = "bvand", Or = "bvor", Xor = "bvxor", Nand = "bvnand", Nor = "bvnor", Xnor = "bvxnor",
        Add = "bvadd", Sub = "bvsub", Mul = "bvmul",
        Udiv = "bvudiv", Urem = "bvurem", Sdiv = "bvsdiv", Srem = "bvsrem", Smod = "bvsmod",
        Shl = "bvshl", Lshr = "bvlshr", Ashr = "bvashr",
    }
}

operators! {
    /// An order on bit-vectors.
    BvRelation {
        Ult = "bvult", Ule = "bvule", Ugt = "bvugt", Uge = "bvuge",
        Slt = "bvslt", Sle = "bvsle", Sgt = "bvsgt", Sge = "bvsge",
    }
}

operators! {
    /// An operator of floating point.
    FloatOp {
        FromFields = "fp", Abs = "fp.abs", Neg = "fp.neg",
        Add = "fp.add", Sub = "fp.sub", Mul = "fp.mul", Div = "fp.div", Fma = "fp.fma", Sqrt = "fp.sqrt",
        Rem = "fp.rem", RoundToIntegral = "fp.roundToIntegral", Min = "fp.min", Max = "fp.max",
        Le = "fp.leq", Lt = "fp.lt", Ge = "fp.geq", Gt = "fp.gt", Eq = "fp.eq",
        IsNormal = "fp.isNormal", IsSubnormal = "fp.isSubnormal", IsZero = "fp.isZero",
        IsInfinite = "fp.isInfinite", IsNaN = "fp.isNaN",
        IsNegative = "fp.isNegative", IsPositive = "fp.isPositive", ToReal = "fp.to_real",
    }
    /// `(_ to_fp exponent significand)`, of an encoding, or of a mode and a float, a real or a signed bit-vector.
    Convert(Format),
    /// `(_ to_fp_unsigned exponent significand)`
    FromUnsigned(Format),
    /// `(_ fp.to_ubv width)`
    ToUnsigned(u32),
    /// `(_ fp.to_sbv width)`
    ToSigned(u32),
}

operators! {
    /// A string operator.
    StrOp {
        Concat = "str.++", Len = "str.len", Lt = "str.<", Le = "str.<=",
        At = "str.at", Substr = "str.substr", IndexOf = "str.indexof",
        PrefixOf = "str.prefixof", SuffixOf = "str.suffixof", Contains = "str.contains",
        Replace = "str.replace", ReplaceAll = "str.replace_all",
        IsDigit = "str.is_digit", ToCode = "str.to_code", FromCode = "str.from_code",
        ToInt = "str.to_int", FromInt = "str.from_int",
        ToUpper = "str.to_upper", ToLower = "str.to_lower", Rev = "str.rev", Update = "str.update",
        ReplaceRe = "str.replace_re", ReplaceReAll = "str.replace_re_all",
    }
}

operators! {
    /// An operator on regular languages.
    ReOp {
        FromStr = "str.to_re", Matches = "str.in_re", None = "re.none", All = "re.all", AllChar = "re.allchar",
        Concat = "re.++", Union = "re.union", Inter = "re.inter", Diff = "re.diff", Comp = "re.comp",
        Star = "re.*", Plus = "re.+", Opt = "re.opt", Range = "re.range",
    }
}

operators! {
    /// An operator on sequences.
    SeqOp {
        Unit = "seq.unit", Concat = "seq.++", Len = "seq.len", Rev = "seq.rev",
        Nth = "seq.nth", At = "seq.at", Extract = "seq.extract", Update = "seq.update", IndexOf = "seq.indexof",
        PrefixOf = "seq.prefixof", SuffixOf = "seq.suffixof", Contains = "seq.contains",
        Replace = "seq.replace", ReplaceAll = "seq.replace_all",
    }
    /// `(as seq.empty SORT)`
    Empty(ElementId),
}

operators! {
    /// An operator on finite sets.
    SetOp {
        Singleton = "set.singleton", Insert = "set.insert",
        Union = "set.union", Inter = "set.inter", Minus = "set.minus",
        Member = "set.member", Subset = "set.subset", Card = "set.card", Choose = "set.choose",
        IsEmpty = "set.is_empty", IsSingleton = "set.is_singleton",
    }
    /// `(as set.empty SORT)`
    Empty(ElementId),
}

impl Op {
    /// Every operator that is written as one plain symbol, with that symbol.
    pub fn named() -> impl Iterator<Item = (Op, &'static str)> {
        fn lift<T: Copy>(
            table: &'static [(T, &'static str)],
            wrap: fn(T) -> Op,
        ) -> impl Iterator<Item = (Op, &'static str)> {
            table.iter().map(move |&(op, name)| (wrap(op), name))
        }
        (Op::NAMED.iter().copied())
            .chain(lift(BvOp::NAMED, Op::Bv))
            .chain(lift(BvRelation::NAMED, Op::BvCompare))
            .chain(lift(StrOp::NAMED, Op::Str))
            .chain(lift(ReOp::NAMED, Op::Re))
            .chain(lift(FloatOp::NAMED, Op::Float))
            .chain(lift(SeqOp::NAMED, Op::Seq))
            .chain(lift(SetOp::NAMED, Op::Set))
    }

    /// The operator that SMT-LIB calls `name`.
    pub fn from_name(name: &str) -> Option<Op> {
        Op::named().find_map(|(op, known)| (known == name).then_some(op))
    }

    /// The plain symbol that the operator is written as, if it has one.
    pub fn name(self) -> Option<&'static str> {
        Op::named().find_map(|(op, name)| (op == self).then_some(name))
    }

    /// Whether the operator is `forall` or `exists`.
    pub fn is_quantifier(self) -> bool {
        matches!(self, Op::Forall | Op::Exists)
    }

    /// Whether the operator binds variables.
    pub fn is_binder(self) -> bool {
        matches!(self, Op::Forall | Op::Exists | Op::Let | Op::Lambda(_) | Op::Match)
    }
}
