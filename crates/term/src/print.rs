//! Terms, sorts and values as SMT-LIB 2.6 text.

use std::fmt::{self, Display, Formatter};

use crate::{BitVec, ConstructorId, Number, Op, Pool, Sort, Term, Value, float};

/// A name, which prints between bars where SMT-LIB needs that.
#[derive(Debug, Clone, Copy)]
pub struct Symbol<'a>(pub &'a str);

impl Display for Symbol<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        const RESERVED: [&str; 8] = ["!", "_", "as", "exists", "forall", "let", "match", "par"];
        let name = self.0;
        let plain =
            name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"~!@$%^&*_-+=<>.?/".contains(&byte));
        // Version 1 reads `-1` as a number.
        let numeric =
            name.strip_prefix('-').unwrap_or(name).starts_with(|first: char| first.is_ascii_digit());
        if plain && !numeric && !name.is_empty() && !RESERVED.contains(&name) {
            out.write_str(name)
        } else {
            write!(out, "|{name}|")
        }
    }
}

struct Shown<F>(F);

impl<F: Fn(&mut Formatter) -> fmt::Result> Display for Shown<F> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        self.0(out)
    }
}

enum Piece {
    Text(&'static str),
    Term(Term),
    SortOf(Term),
    /// A constructor by its name alone, as a pattern has it.
    Constructor(ConstructorId),
}

impl Pool {
    /// `term` as text, with every shared subterm written out.
    pub fn show(&self, term: Term) -> impl Display {
        Shown(move |out: &mut Formatter| self.write_term(out, term))
    }

    /// `sort` as text.
    pub fn show_sort(&self, sort: Sort) -> impl Display {
        Shown(move |out: &mut Formatter| self.write_sort(out, sort))
    }

    /// The number of symbols that `term` prints besides those of its arguments.
    pub fn head_size(&self, term: Term) -> usize {
        match self.value(term) {
            Some(Value::Number(number)) => {
                let is_fraction = !number.is_integer() && number.to_decimal().is_none();
                1 + usize::from(number.is_negative()) + 2 * usize::from(is_fraction)
            }
            Some(Value::Float(_)) => 4,
            _ if self.op(term) == Op::Apply => usize::from(!self.is_name(self.args(term)[0])),
            _ => usize::from(self.op(term) != Op::Coerce),
        }
    }

    fn write_term(&self, out: &mut Formatter, root: Term) -> fmt::Result {
        let mut stack = vec![Piece::Term(root)];
        while let Some(piece) = stack.pop() {
            match piece {
                Piece::Text(text) => out.write_str(text)?,
                Piece::SortOf(variable) => self.write_sort(out, self.sort(variable))?,
                Piece::Constructor(id) => Symbol(&self.constructor(id).name).fmt(out)?,
                Piece::Term(term) if self.args(term).is_empty() => self.write_head(out, term)?,
                Piece::Term(term) if self.op(term) == Op::Coerce => {
                    stack.push(Piece::Term(self.args(term)[0]))
                }
                Piece::Term(term) => {
                    out.write_str("(")?;
                    self.write_head(out, term)?;
                    let start = stack.len();
                    self.push_arguments(&mut stack, term);
                    stack[start..].reverse();
                }
            }
        }
        Ok(())
    }

    /// What follows the head of an application or a binder, in reading order.
    fn push_arguments(&self, pieces: &mut Vec<Piece>, term: Term) {
        use Piece::Text;
        let (op, mut args) = (self.op(term), self.args(term));
        if let Op::Tabulated(_) = op {
            return pieces.extend([Text(" (select "), Piece::Term(args[0]), Text(" x))")]);
        } else if op == Op::Match {
            return self.push_cases(pieces, args);
        } else if op == Op::Apply && self.is_name(args[0]) {
            args = &args[1..];
        } else if op.is_binder() {
            let (bindings, body) = args.split_at(args.len() - 1);
            for (position, binding) in bindings.chunks(if op == Op::Let { 2 } else { 1 }).enumerate() {
                let meaning = binding.get(1).map_or(Piece::SortOf(binding[0]), |&value| Piece::Term(value));
                let opening = Text(if position == 0 { " ((" } else { " (" });
                pieces.extend([opening, Piece::Term(binding[0]), Text(" "), meaning, Text(")")]);
            }
            pieces.push(Text(")"));
            args = body;
        }
        pieces.extend(args.iter().flat_map(|&arg| [Text(" "), Piece::Term(arg)]));
        pieces.push(Text(")"));
    }

    fn push_cases(&self, pieces: &mut Vec<Piece>, args: &[Term]) {
        use Piece::Text;
        let variable =
            |&name: &Term| if self.name(name) == Some("_") { Text("_") } else { Piece::Term(name) };
        pieces.extend([Text(" "), Piece::Term(args[0])]);
        for (position, case) in args[1..].chunks_exact(2).enumerate() {
            pieces.push(Text(if position == 0 { " ((" } else { " (" }));
            match (self.op(case[0]), self.args(case[0])) {
                (Op::Construct(id), []) => pieces.push(Piece::Constructor(id)),
                (Op::Construct(id), names) => {
                    pieces.extend([Text("("), Piece::Constructor(id)]);
                    pieces.extend(names.iter().flat_map(|name| [Text(" "), variable(name)]));
                    pieces.push(Text(")"));
                }
                _ => pieces.push(variable(&case[0])),
            }
            pieces.extend([Text(" "), Piece::Term(case[1]), Text(")")]);
        }
        pieces.push(Text("))"));
    }

    /// Whether `function` is a constant or a variable, which can stand before its arguments without `@`.
    fn is_name(&self, function: Term) -> bool {
        let op = self.op(function);
        self.args(function).is_empty() && !self.is_spelling(op)
    }

    fn write_constructor(&self, out: &mut Formatter, id: ConstructorId) -> fmt::Result {
        let constructor = self.constructor(id);
        let name = Symbol(&constructor.name);
        if self.is_tuple(constructor.datatype) && constructor.fields.is_empty() {
            out.write_str("tuple.unit")
        } else if self.is_ambiguous(id) {
            write!(out, "(as {name} {})", self.show_sort(Sort::Declared(constructor.datatype)))
        } else {
            name.fmt(out)
        }
    }

    fn write_head(&self, out: &mut Formatter, term: Term) -> fmt::Result {
        if let Some(value) = self.value(term) {
            return write_value(out, value, self.sort(term));
        }
        match self.op(term) {
            Op::Var(_) => Symbol(self.name(term).unwrap_or_default()).fmt(out),
            op @ Op::Call(function) if self.is_spelling(op) => out.write_str(&self.function(function).name),
            Op::Apply if self.is_name(self.args(term)[0]) => self.write_head(out, self.args(term)[0]),
            Op::Apply => out.write_str("@"),
            Op::Tabulated(id) => write!(out, "lambda ((x {}))", self.show_sort(self.array_parts(id).0)),
            Op::Call(function) | Op::Recur(function) => Symbol(&self.function(function).name).fmt(out),
            Op::Construct(id) => self.write_constructor(out, id),
            Op::Field(id, field) if self.is_tuple(self.constructor(id).datatype) => {
                write!(out, "(_ tuple.select {field})")
            }
            Op::Field(id, field) => Symbol(&self.constructor(id).fields[field as usize].0).fmt(out),
            Op::Is(id) => write!(out, "(_ is {})", Symbol(&self.constructor(id).name)),
            Op::Extract(high, low) => write!(out, "(_ extract {high} {low})"),
            Op::ZeroExtend(extra) => write!(out, "(_ zero_extend {extra})"),
            Op::SignExtend(extra) => write!(out, "(_ sign_extend {extra})"),
            Op::Repeat(count) => write!(out, "(_ repeat {count})"),
            Op::RotateLeft(count) => write!(out, "(_ rotate_left {count})"),
            Op::RotateRight(count) => write!(out, "(_ rotate_right {count})"),
            Op::IntToBv(width) => write!(out, "(_ int2bv {width})"),
            Op::ReLoop(least, most) => write!(out, "(_ re.loop {least} {most})"),
            Op::ConstArray(array) => write!(out, "(as const {})", self.show_sort(Sort::Array(array))),
            Op::Seq(op) => self.write_sequence_head(out, op),
            Op::Set(op) => self.write_set_head(out, op),
            Op::Float(op) => float::write(op, out),
            Op::Forall => out.write_str("forall"),
            Op::Exists => out.write_str("exists"),
            Op::Let => out.write_str("let"),
            Op::Lambda(_) => out.write_str("lambda"),
            Op::Match => out.write_str("match"),
            op => out.write_str(op.name().expect("every other operator has a plain name")),
        }
    }

    fn write_sort(&self, out: &mut Formatter, sort: Sort) -> fmt::Result {
        match sort {
            Sort::Bool | Sort::Int | Sort::Real | Sort::String | Sort::RegLan => write!(out, "{sort:?}"),
            Sort::BitVec(width) => write!(out, "(_ BitVec {width})"),
            Sort::Float(format) => self.write_format(out, format),
            Sort::Rounding => out.write_str("RoundingMode"),
            Sort::Declared(id) => match self.sort_args(id) {
                [] if self.is_tuple(id) => out.write_str("UnitTuple"),
                [] => Symbol(self.sort_name(id)).fmt(out),
                args => self.write_compound(out, self.sort_name(id), args),
            },
            Sort::Seq(id) => self.write_compound(out, "Seq", &[self.element(id)]),
            Sort::Set(id) => self.write_compound(out, "Set", &[self.element(id)]),
            Sort::Array(_) => self.write_compound(out, "Array", &self.sort_parts(sort)),
            Sort::Function(_) => {
                let (params, result) = self.uncurried(sort);
                self.write_compound(out, "->", &[params, vec![result]].concat())
            }
        }
    }

    fn write_compound(&self, out: &mut Formatter, name: &str, parts: &[Sort]) -> fmt::Result {
        write!(out, "({}", Symbol(name))?;
        parts.iter().try_for_each(|&part| write!(out, " {}", self.show_sort(part)))?;
        out.write_str(")")
    }
}

/// A value that is a term by itself. Others are built from operators.
fn write_value(out: &mut Formatter, value: &Value, sort: Sort) -> fmt::Result {
    match value {
        Value::Bool(truth) => write!(out, "{truth}"),
        Value::Number(number) => write_number(out, number, sort),
        Value::BitVec(bits) => write_bits(out, bits),
        Value::Float(float) => float.fmt(out),
        Value::Rounding(mode) => out.write_str(mode.names()[0]),
        Value::String(codes) => write_string(out, codes),
        _ => unreachable!("{value:?} is not a constant"),
    }
}

fn write_number(out: &mut Formatter, number: &Number, sort: Sort) -> fmt::Result {
    if number.is_negative() {
        out.write_str("(- ")?;
        write_number(out, &-number, sort)?;
        return out.write_str(")");
    }
    match number.to_decimal() {
        Some(digits) if sort == Sort::Real && number.is_integer() => write!(out, "{digits}.0"),
        Some(digits) => out.write_str(&digits),
        None => write!(out, "(/ {}.0 {}.0)", number.numerator(), number.denominator()),
    }
}

fn write_bits(out: &mut Formatter, bits: &BitVec) -> fmt::Result {
    let (prefix, radix, count) = match bits.width() as usize {
        width if width % 4 == 0 => ("#x", 16, width / 4),
        width => ("#b", 2, width),
    };
    let digits = bits.to_unsigned().to_str_radix(radix);
    write!(out, "{prefix}{}{digits}", "0".repeat(count - digits.len()))
}

fn write_string(out: &mut Formatter, codes: &[u32]) -> fmt::Result {
    out.write_str("\"")?;
    for (position, &code) in codes.iter().enumerate() {
        let looks_like_escape = codes[position..].starts_with(&['\\'.into(), 'u'.into()]);
        match char::from_u32(code) {
            Some('"') => out.write_str("\"\"")?,
            Some(printable @ ' '..='~') if !looks_like_escape => write!(out, "{printable}")?,
            _ => write!(out, "\\u{{{code:x}}}")?,
        }
    }
    out.write_str("\"")
}
