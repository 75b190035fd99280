//! Our terms as Z3's. Every name is a number, so no text of a user's reaches Z3 as a name.

use std::ffi::CString;

use alchemist_term::{BvOp, BvRelation, Fun, Op, Pool, ReOp, Sort, StrOp, Term, Value};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use z3_sys::{Z3_ast, Z3_context, Z3_func_decl, Z3_sort, Z3_symbol};

use crate::Smt;
use crate::encode::Encodings;
use crate::set::holds_sets;

/// What has been handed to Z3 so far.
#[derive(Default)]
pub(crate) struct Dictionary {
    terms: FxHashMap<Term, Z3_ast>,
    pub sorts: FxHashMap<Sort, Z3_sort>,
    /// Functions, constructors, selectors and testers, and theory operators by their arity.
    declarations: FxHashMap<(Op, usize), Z3_func_decl>,
    pub variables: FxHashMap<Z3_ast, Term>,
    pub operators: FxHashMap<Z3_func_decl, Op>,
    pub encodings: Encodings,
    names: i32,
}

impl Smt {
    /// `term` in Z3, or `None` if Z3 refuses it. Macros must have been expanded.
    pub(crate) fn write(&self, pool: &Pool, term: Term) -> Option<Z3_ast> {
        let known = &mut *self.0.dictionary.borrow_mut();
        let order = pool.walk(&[term], |term| !known.terms.contains_key(&term));
        let mut writer = Writer { c: self.raw(), pool, known };
        for term in order {
            if !writer.known.terms.contains_key(&term) {
                let args: Vec<Z3_ast> = pool.args(term).iter().map(|arg| writer.known.terms[arg]).collect();
                let written = writer.node(term, &args)?;
                writer.note_set(term, written)?;
                writer.known.terms.insert(term, written);
            }
        }
        Some(known.terms[&term])
    }

    /// Runs `write`, which must not come back to the dictionary in any other way.
    pub(crate) fn with_writer<T>(&self, pool: &Pool, write: impl FnOnce(&mut Writer) -> T) -> T {
        write(&mut Writer { c: self.raw(), pool, known: &mut self.0.dictionary.borrow_mut() })
    }
}

pub(crate) struct Writer<'a> {
    pub c: Z3_context,
    pub pool: &'a Pool,
    pub known: &'a mut Dictionary,
}

type Binary = unsafe extern "C" fn(Z3_context, Z3_ast, Z3_ast) -> Option<Z3_ast>;

impl Writer<'_> {
    fn node(&mut self, term: Term, args: &[Z3_ast]) -> Option<Z3_ast> {
        let (c, op, count, all) = (self.c, self.pool.op(term), args.len() as u32, args.as_ptr());
        // SAFETY: as for `z3!`.
        let call = |function: Binary, left, right| unsafe { function(c, left, right) };
        let fold = |function| args[1..].iter().try_fold(args[0], |left, &right| call(function, left, right));
        let chain = |link: &dyn Fn(Z3_ast, Z3_ast) -> Option<Z3_ast>| chain(c, args, link);
        let is_set = |bit| z3!(Z3_mk_eq(c, bit, z3!(Z3_mk_int(c, 1, z3!(Z3_mk_bv_sort(c, 1))?))?));
        if let Op::Str(op) = op
            && let Some(encoded) = self.string(op, term, args)
        {
            return encoded;
        }
        let binds_set = || {
            let mut bound = self.pool.args(term).iter().rev().skip(1);
            bound.any(|&variable| holds_sets(self.pool, self.pool.sort(variable)))
        };
        match op {
            // Z3 would range over infinite sets too.
            _ if op.is_binder() && binds_set() => None,
            Op::Const(_) => self.constant(self.pool.value(term)?, self.pool.sort(term)),
            Op::Var(_) => {
                let (name, sort) = (self.name()?, self.sort(self.pool.sort(term))?);
                z3!(Z3_mk_const(c, name, sort))
                    .inspect(|&constant| _ = self.known.variables.insert(constant, term))
            }
            Op::Not => z3!(Z3_mk_not(c, args[0])),
            Op::And => z3!(Z3_mk_and(c, count, all)),
            Op::Or => z3!(Z3_mk_or(c, count, all)),
            Op::Implies => {
                let (&conclusion, premises) = args.split_last()?;
                premises.iter().try_rfold(conclusion, |rest, &premise| z3!(Z3_mk_implies(c, premise, rest)))
            }
            Op::Distinct => z3!(Z3_mk_distinct(c, count, all)),
            Op::Ite => z3!(Z3_mk_ite(c, args[0], args[1], args[2])),
            Op::Add | Op::Mul | Op::Str(StrOp::Concat) if count == 1 => Some(args[0]),
            Op::Add => z3!(Z3_mk_add(c, count, all)),
            Op::Mul => z3!(Z3_mk_mul(c, count, all)),
            Op::Sub if count == 1 => z3!(Z3_mk_unary_minus(c, args[0])),
            Op::Sub => z3!(Z3_mk_sub(c, count, all)),
            Op::Abs => {
                let negated = z3!(Z3_mk_unary_minus(c, args[0]))?;
                let zero = self.constant(&0.into(), self.pool.sort(term))?;
                z3!(Z3_mk_ite(c, z3!(Z3_mk_ge(c, args[0], zero))?, args[0], negated))
            }
            Op::ToReal | Op::Coerce => z3!(Z3_mk_int2real(c, args[0])),
            Op::ToInt => z3!(Z3_mk_real2int(c, args[0])),
            Op::IsInt => z3!(Z3_mk_is_int(c, args[0])),
            Op::BvNot => z3!(Z3_mk_bvnot(c, args[0])),
            Op::BvNeg => z3!(Z3_mk_bvneg(c, args[0])),
            Op::BvComp => z3!(Z3_mk_bvredand(c, z3!(Z3_mk_bvxnor(c, args[0], args[1]))?)),
            Op::BvRedOr => is_set(z3!(Z3_mk_bvredor(c, args[0]))?),
            Op::BvRedAnd => is_set(z3!(Z3_mk_bvredand(c, args[0]))?),
            Op::BvToNat => z3!(Z3_mk_bv2int(c, args[0], false)),
            Op::IntToBv(width) => z3!(Z3_mk_int2bv(c, width, args[0])),
            Op::Extract(high, low) => z3!(Z3_mk_extract(c, high, low, args[0])),
            Op::ZeroExtend(extra) => z3!(Z3_mk_zero_ext(c, extra, args[0])),
            Op::SignExtend(extra) => z3!(Z3_mk_sign_ext(c, extra, args[0])),
            Op::Repeat(times) => z3!(Z3_mk_repeat(c, times, args[0])),
            Op::RotateLeft(bits) => z3!(Z3_mk_rotate_left(c, bits, args[0])),
            Op::RotateRight(bits) => z3!(Z3_mk_rotate_right(c, bits, args[0])),
            Op::Store => z3!(Z3_mk_store(c, args[0], args[1], args[2])),
            Op::ConstArray(array) => {
                let index = self.sort(self.pool.array_parts(array).0)?;
                z3!(Z3_mk_const_array(c, index, args[0]))
            }
            // To Z3 an upper bound of 0 means that there is none.
            Op::ReLoop(least, most) if least > most => {
                z3!(Z3_mk_re_empty(c, z3!(Z3_get_sort(c, args[0]))?))
            }
            Op::ReLoop(_, 0) => {
                let empty = self.constant(&"".into(), Sort::String)?;
                z3!(Z3_mk_seq_to_re(c, empty))
            }
            Op::ReLoop(least, most) => z3!(Z3_mk_re_loop(c, args[0], least, most)),
            Op::Forall | Op::Exists => {
                let (&body, bound) = args.split_last()?;
                let bound: Vec<_> =
                    bound.iter().map(|&variable| z3!(Z3_to_app(c, variable))).collect::<Option<_>>()?;
                let (universal, patterns) = (op == Op::Forall, std::ptr::null());
                z3!(Z3_mk_quantifier_const(c, universal, 0, count - 1, bound.as_ptr(), 0, patterns, body))
            }
            Op::Let | Op::Match => None,
            // A function is an array, of further arrays if it has several parameters.
            Op::Apply => fold(function!(Z3_mk_select(_, _, _))),
            Op::Tabulated(_) => Some(args[0]),
            Op::Lambda(_) => {
                let (&body, params) = args.split_last()?;
                params.iter().try_rfold(body, |rest, &param| {
                    z3!(Z3_mk_lambda_const(c, 1, [z3!(Z3_to_app(c, param))?].as_ptr(), rest))
                })
            }
            Op::Float(op) => self.float(op, term, args),
            Op::Seq(op) => self.sequence(op, term, args),
            Op::Set(op) => self.set(op, term, args),
            Op::Str(StrOp::Lt | StrOp::Le) => {
                let declaration = self.declaration(op, &self.pool.args(term)[..2])?;
                chain(&|left, right| z3!(Z3_mk_app(c, declaration, 2, [left, right].as_ptr())))
            }
            _ => match binary(op) {
                Some(link) if self.pool.sort(term) == Sort::Bool && !matches!(op, Op::Xor | Op::Select) => {
                    chain(&|left, right| call(link, left, right))
                }
                Some(function) => fold(function),
                None => {
                    let declaration = self.declaration(op, self.pool.args(term))?;
                    z3!(Z3_mk_app(c, declaration, count, all))
                }
            },
        }
    }

    /// `term`, which has been written before.
    pub fn written(&self, term: Term) -> Z3_ast {
        self.known.terms[&term]
    }

    pub fn constant(&mut self, value: &Value, sort: Sort) -> Option<Z3_ast> {
        let (c, z3_sort) = (self.c, self.sort(sort)?);
        let numeral = |digits: String| {
            CString::new(digits).ok().and_then(|text| z3!(Z3_mk_numeral(c, text.as_ptr(), z3_sort)))
        };
        match value {
            Value::Bool(true) => z3!(Z3_mk_true(c)),
            Value::Bool(false) => z3!(Z3_mk_false(c)),
            Value::Number(number) => numeral(number.to_string()),
            Value::BitVec(bits) => numeral(bits.to_unsigned().to_string()),
            Value::Float(float) => self.float_constant(float),
            Value::Rounding(mode) => self.rounding_mode(*mode),
            Value::Seq(items) => self.sequence_constant(items, sort),
            Value::Set(members) => self.set_constant(members, sort),
            Value::Data(id, values) => {
                let fields = values.iter().zip(&self.pool.constructor(*id).fields);
                let args: Vec<_> =
                    fields.map(|(value, field)| self.constant(value, field.1)).collect::<Option<_>>()?;
                let constructor = *self.known.declarations.get(&(Op::Construct(*id), args.len()))?;
                z3!(Z3_mk_app(c, constructor, args.len() as u32, args.as_ptr()))
            }
            Value::String(codes) => {
                let escaped =
                    CString::new(codes.iter().map(|code| format!("\\u{{{code:x}}}")).join("")).ok()?;
                z3!(Z3_mk_string(c, escaped.as_ptr()))
            }
            _ => None,
        }
    }

    /// A number that no name has had.
    pub fn number(&mut self) -> i32 {
        self.known.names += 1;
        self.known.names
    }

    pub fn name(&mut self) -> Option<Z3_symbol> {
        let number = self.number();
        z3!(Z3_mk_int_symbol(self.c, number))
    }

    pub fn sort(&mut self, sort: Sort) -> Option<Z3_sort> {
        if let Some(&known) = self.known.sorts.get(&sort) {
            return Some(known);
        }
        let c = self.c;
        let made = match sort {
            Sort::Bool => z3!(Z3_mk_bool_sort(c)),
            Sort::Int => z3!(Z3_mk_int_sort(c)),
            Sort::Real => z3!(Z3_mk_real_sort(c)),
            Sort::BitVec(width) => z3!(Z3_mk_bv_sort(c, width)),
            Sort::Float(format) => z3!(Z3_mk_fpa_sort(c, format.exponent(), format.significand())),
            Sort::Rounding => z3!(Z3_mk_fpa_rounding_mode_sort(c)),
            Sort::Seq(id) => self.sort(self.pool.element(id)).and_then(|it| z3!(Z3_mk_seq_sort(c, it))),
            Sort::Set(id) => self.sort(self.pool.element(id)).and_then(|it| z3!(Z3_mk_set_sort(c, it))),
            Sort::String => z3!(Z3_mk_string_sort(c)),
            Sort::RegLan => z3!(Z3_mk_re_sort(c, z3!(Z3_mk_string_sort(c))?)),
            Sort::Array(array) | Sort::Function(array) => {
                let (index, element) = self.pool.array_parts(array);
                let (index, element) = (self.sort(index)?, self.sort(element)?);
                z3!(Z3_mk_array_sort(c, index, element))
            }
            Sort::Declared(id) if self.pool.constructors(id).is_empty() => {
                self.name().and_then(|name| z3!(Z3_mk_uninterpreted_sort(c, name)))
            }
            Sort::Declared(id) => self.datatypes(id),
        }?;
        self.known.sorts.insert(sort, made);
        Some(made)
    }

    fn declaration(&mut self, op: Op, args: &[Term]) -> Option<Z3_func_decl> {
        if let Op::Construct(id) = op {
            self.sort(Sort::Declared(self.pool.constructor(id).datatype))?;
        }
        if let Some(&known) = self.known.declarations.get(&(op, args.len())) {
            return Some(known);
        }
        let made = match op {
            // Z3 is not told what a recursive function means, so only its `unsat` counts.
            Op::Call(function) | Op::Recur(function) => self.function(function),
            _ => self.by_name(op, args),
        }?;
        self.remember((op, args.len()), made);
        Some(made)
    }

    pub fn remember(&mut self, key: (Op, usize), declaration: Z3_func_decl) {
        self.known.declarations.insert(key, declaration);
        self.known.operators.insert(declaration, key.0);
    }

    fn function(&mut self, function: Fun) -> Option<Z3_func_decl> {
        // A macro taken for an uninterpreted function would lose its meaning.
        let function = Some(self.pool.function(function)).filter(|function| function.body.is_none())?;
        let domain = function.params.iter().map(|&param| self.sort(self.pool.sort(param)));
        let domain: Vec<_> = domain.collect::<Option<_>>()?;
        let (name, range) = (self.name()?, self.sort(function.sort)?);
        z3!(Z3_mk_func_decl(self.c, name, domain.len() as u32, domain.as_ptr(), range))
    }

    /// A string or language operator, taken from Z3's own parser: the C API of 4.8.12 lacks several.
    fn by_name(&self, op: Op, args: &[Term]) -> Option<Z3_func_decl> {
        let (c, pool) = (self.c, self.pool);
        let mut script = String::new();
        let mut call = op.name()?.to_owned();
        for (position, &arg) in args.iter().enumerate() {
            script += &format!("(declare-const a{position} {})", pool.show_sort(pool.sort(arg)));
            call += &format!(" a{position}");
        }
        if !matches!(op, Op::Re(ReOp::None | ReOp::All | ReOp::AllChar)) {
            call = format!("({call})");
        }
        let call = *self.parse(&format!("{script}(assert (= {call} {call}))"), &[])?.first()?;
        z3!(Z3_get_app_decl(c, z3!(Z3_to_app(c, call))?))
    }

    /// The left side of each equation that `script` asserts. It may use `sorts` by their names.
    pub fn parse(&self, script: &str, sorts: &[(String, Z3_sort)]) -> Option<Vec<Z3_ast>> {
        let c = self.c;
        let symbol =
            |name: &str| CString::new(name).ok().and_then(|it| z3!(Z3_mk_string_symbol(c, it.as_ptr())));
        let names: Vec<_> = sorts.iter().map(|(name, _)| symbol(name)).collect::<Option<_>>()?;
        let sorts: Vec<_> = sorts.iter().map(|&(_, sort)| sort).collect();
        let script = CString::new(script).ok()?;
        let parsed = z3!(Z3_parse_smtlib2_string(
            c,
            script.as_ptr(),
            sorts.len() as u32,
            names.as_ptr(),
            sorts.as_ptr(),
            0,
            std::ptr::null(),
            std::ptr::null()
        ))?;
        // The vector is never released, which keeps what it mentions alive.
        z3!(Z3_ast_vector_inc_ref(c, parsed));
        let left_side = |position| {
            let equation = z3!(Z3_to_app(c, z3!(Z3_ast_vector_get(c, parsed, position))?))?;
            z3!(Z3_get_app_arg(c, equation, 0))
        };
        (0..z3!(Z3_ast_vector_size(c, parsed))).map(left_side).collect()
    }
}

/// That `link` holds between each of `args` and the next.
pub(crate) fn chain(
    c: Z3_context,
    args: &[Z3_ast],
    link: &dyn Fn(Z3_ast, Z3_ast) -> Option<Z3_ast>,
) -> Option<Z3_ast> {
    match args.windows(2).map(|pair| link(pair[0], pair[1])).collect::<Option<Vec<_>>>()?[..] {
        [only] => Some(only),
        ref links => z3!(Z3_mk_and(c, links.len() as u32, links.as_ptr())),
    }
}

/// The maker of an operator that Z3's API gives two arguments.
fn binary(op: Op) -> Option<Binary> {
    Some(match op {
        Op::Xor => function!(Z3_mk_xor(_, _, _)),
        Op::Eq => function!(Z3_mk_eq(_, _, _)),
        Op::Le => function!(Z3_mk_le(_, _, _)),
        Op::Lt => function!(Z3_mk_lt(_, _, _)),
        Op::Ge => function!(Z3_mk_ge(_, _, _)),
        Op::Gt => function!(Z3_mk_gt(_, _, _)),
        Op::Divide | Op::Div => function!(Z3_mk_div(_, _, _)),
        Op::Mod => function!(Z3_mk_mod(_, _, _)),
        Op::Concat => function!(Z3_mk_concat(_, _, _)),
        Op::Select => function!(Z3_mk_select(_, _, _)),
        Op::Bv(BvOp::And) => function!(Z3_mk_bvand(_, _, _)),
        Op::Bv(BvOp::Or) => function!(Z3_mk_bvor(_, _, _)),
        Op::Bv(BvOp::Xor) => function!(Z3_mk_bvxor(_, _, _)),
        Op::Bv(BvOp::Nand) => function!(Z3_mk_bvnand(_, _, _)),
        Op::Bv(BvOp::Nor) => function!(Z3_mk_bvnor(_, _, _)),
        Op::Bv(BvOp::Xnor) => function!(Z3_mk_bvxnor(_, _, _)),
        Op::Bv(BvOp::Add) => function!(Z3_mk_bvadd(_, _, _)),
        Op::Bv(BvOp::Sub) => function!(Z3_mk_bvsub(_, _, _)),
        Op::Bv(BvOp::Mul) => function!(Z3_mk_bvmul(_, _, _)),
        Op::Bv(BvOp::Udiv) => function!(Z3_mk_bvudiv(_, _, _)),
        Op::Bv(BvOp::Urem) => function!(Z3_mk_bvurem(_, _, _)),
        Op::Bv(BvOp::Sdiv) => function!(Z3_mk_bvsdiv(_, _, _)),
        Op::Bv(BvOp::Srem) => function!(Z3_mk_bvsrem(_, _, _)),
        Op::Bv(BvOp::Smod) => function!(Z3_mk_bvsmod(_, _, _)),
        Op::Bv(BvOp::Shl) => function!(Z3_mk_bvshl(_, _, _)),
        Op::Bv(BvOp::Lshr) => function!(Z3_mk_bvlshr(_, _, _)),
        Op::Bv(BvOp::Ashr) => function!(Z3_mk_bvashr(_, _, _)),
        Op::BvCompare(BvRelation::Ult) => function!(Z3_mk_bvult(_, _, _)),
        Op::BvCompare(BvRelation::Ule) => function!(Z3_mk_bvule(_, _, _)),
        Op::BvCompare(BvRelation::Ugt) => function!(Z3_mk_bvugt(_, _, _)),
        Op::BvCompare(BvRelation::Uge) => function!(Z3_mk_bvuge(_, _, _)),
        Op::BvCompare(BvRelation::Slt) => function!(Z3_mk_bvslt(_, _, _)),
        Op::BvCompare(BvRelation::Sle) => function!(Z3_mk_bvsle(_, _, _)),
        Op::BvCompare(BvRelation::Sgt) => function!(Z3_mk_bvsgt(_, _, _)),
        Op::BvCompare(BvRelation::Sge) => function!(Z3_mk_bvsge(_, _, _)),
        _ => return None,
    })
}
