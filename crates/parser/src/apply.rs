//! Applications: their heads, and the conversions between `Int` and `Real` that their arguments need.

use alchemist_term::{Args, Op, Sort, SortError, Symbol, Term};

use crate::builtin;
use crate::elaborate::{Elaborator, Place};
use crate::error::{Error, Result, quote};
use crate::literal::check_width;
use crate::sexp::{Kind, Node};
use crate::version::Version;

/// The head of an application.
enum Head {
    Op(Op),
    /// `(_ divisible n)`, which has no operator of its own.
    Divisible(Node),
    /// cvc5 prints `div_total` and the like, which give a value of its choice at zero.
    Total(Op),
}

impl Elaborator<'_> {
    /// The term `(head operands...)`.
    pub fn application(&mut self, head: Node, operands: &[Node]) -> Result<Term> {
        let meaning = self.head(head)?;
        let mut args = Args::with_capacity(operands.len());
        for &operand in operands {
            args.push(self.term(operand)?);
        }
        match meaning {
            Head::Op(op) => self.apply(head, op, operands, args).map(|term| self.as_spelt(head, term)),
            Head::Divisible(divisor) => self.divisible(head, divisor, operands, args),
            Head::Total(op) => self.total(head, op, operands, args),
        }
    }

    /// `term`, whose operator is written as `head`. In a grammar or an answer a synonym stays apart from
    /// the standard name, since a grammar derives tokens.
    #[inline(never)]
    pub fn as_spelt(&mut self, head: Node, term: Term) -> Term {
        let tree = self.tree;
        let op = self.problem.pool.op(term);
        let synonym = match (tree.symbol(head), tree.items(head)) {
            (Some(name), _) if builtin::is_synonym(name, op) => name.to_owned(),
            (Some(name), _) if matches!(op, Op::Is(_)) => Symbol(name).to_string(),
            (None, &[_, name, index]) if builtin::is_indexed_synonym(tree.text(name)) => {
                format!("(_ {} {})", tree.text(name), tree.text(index))
            }
            _ => return term,
        };
        if ["str.to.int", "int.to.str"].contains(&&*synonym) {
            self.note_version(Version::One);
        }
        if self.place == Place::Script { term } else { self.problem.pool.respelt(term, &synonym) }
    }

    #[inline(never)]
    fn head(&mut self, node: Node) -> Result<Head> {
        let tree = self.tree;
        if let Some(name) = tree.symbol(node) {
            if let Some(op) = self.operator(name) {
                return Ok(Head::Op(op));
            }
            if self.lookup(name).is_some() {
                return Err(Error::mistake(node, format!("{} is a variable, not a function", quote(name))));
            }
            return match name.strip_suffix("_total").and_then(builtin::operator) {
                Some(op @ (Op::Div | Op::Mod | Op::Divide)) if self.place.is_answer() => Ok(Head::Total(op)),
                _ => Err(self.undeclared(node, "function", name)),
            };
        }
        match tree.form(node) {
            Some(("_", [name, indices @ ..])) => self.indexed(node, tree.name(*name)?, indices),
            Some(("as", &[name, sort])) if tree.text(name) == "const" => match self.sort(sort)? {
                Sort::Array(array) => Ok(Head::Op(Op::ConstArray(array))),
                _ => Err(tree.expected(sort, "an array sort")),
            },
            Some(("as", &[name, sort])) => {
                let id = self.constructor(name)?;
                let (found, sort) = (self.problem.pool.constructor(id).datatype, self.sort(sort)?);
                self.expect_sort(name, Sort::Declared(found), sort, "the constructor")?;
                Ok(Head::Op(Op::Construct(id)))
            }
            _ => Err(tree.expected(node, "a function")),
        }
    }

    /// The head `(_ name indices...)`.
    fn indexed(&self, node: Node, name: &str, indices: &[Node]) -> Result<Head> {
        let only = || match *indices {
            [index] => Ok(index),
            _ => Err(Error::mistake(node, format!("{} takes 1 index", quote(name)))),
        };
        let one = || self.index(only()?);
        let two = |op: fn(u32, u32) -> Op| match *indices {
            [first, second] => Ok(op(self.index(first)?, self.index(second)?)),
            _ => Err(Error::mistake(node, format!("{} takes 2 indices", quote(name)))),
        };
        Ok(Head::Op(match name {
            "extract" => two(Op::Extract)?,
            "zero_extend" => Op::ZeroExtend(one()?),
            "sign_extend" => Op::SignExtend(one()?),
            "repeat" => Op::Repeat(one()?),
            "rotate_left" => Op::RotateLeft(one()?),
            "rotate_right" => Op::RotateRight(one()?),
            "int2bv" | "int_to_bv" | "nat2bv" => Op::IntToBv(one()?),
            "re.loop" => two(Op::ReLoop)?,
            "re.^" => Op::ReLoop(one()?, one()?),
            "is" => Op::Is(self.constructor(only()?)?),
            // The answer would spell it with `mod`, which the grammar need not offer.
            "divisible" if self.place == Place::Rule => {
                return Err(Error::unsupported(node, "`divisible` in a grammar"));
            }
            "divisible" => return only().map(Head::Divisible),
            _ if self.lookup(name).is_some() => {
                return Err(Error::mistake(node, format!("{} takes no index", quote(name))));
            }
            _ => return Err(self.undeclared(node, "indexed function", name)),
        }))
    }

    #[inline(never)]
    fn divisible(&mut self, head: Node, divisor: Node, operands: &[Node], args: Args) -> Result<Term> {
        let (&[operand], &[dividend]) = (operands, &args[..]) else {
            return Err(self.misapplied(
                head,
                operands,
                SortError::Arity { expected: 1..=1, found: args.len() },
            ));
        };
        let number = self.natural(divisor)?;
        if number.is_zero() {
            return Err(self.tree.expected(divisor, "a positive numeral"));
        }
        let args = Args::from_slice(&[dividend, self.problem.pool.number(number, Sort::Int)]);
        let remainder = self.apply(head, Op::Mod, &[operand, divisor], args)?;
        let zero = self.problem.pool.int(0);
        Ok(self.problem.pool.app(Op::Eq, &[remainder, zero]))
    }

    #[inline(never)]
    fn total(&mut self, head: Node, op: Op, operands: &[Node], args: Args) -> Result<Term> {
        let is_nonzero = |&arg| self.problem.pool.literal(arg).is_some_and(|value| value != 0.into());
        if !args.iter().skip(1).all(is_nonzero) {
            let what = format!("{} by what may be zero", quote(self.tree.text(head)));
            return Err(Error::unsupported(head, &what));
        }
        self.apply(head, op, operands, args)
    }

    /// `op` on `args`. They were read from `head` and `operands`.
    #[inline(never)]
    pub fn apply(&mut self, head: Node, op: Op, operands: &[Node], mut args: Args) -> Result<Term> {
        let term = self.problem.pool.try_app(op, &args).or_else(|_| {
            let has_real = args.iter().any(|&arg| self.problem.pool.sort(arg) == Sort::Real);
            if op == Op::ToReal && has_real && args.len() == 1 {
                return Ok(args[0]);
            }
            for (position, &operand) in operands.iter().enumerate() {
                let sort = self.numeric_sort(op, &args, position, has_real);
                args[position] = self.convert(operand, args[position], sort);
            }
            self.problem.pool.try_app(op, &args).map_err(|error| self.misapplied(head, operands, error))
        })?;
        if let Sort::BitVec(width) = self.problem.pool.sort(term) {
            check_width(head, width as usize)?;
        }
        self.note_call(head, term).and(Ok(term))
    }

    /// The sort that a number should have at `position` among the arguments of `op`.
    fn numeric_sort(&self, op: Op, args: &[Term], position: usize, has_real: bool) -> Sort {
        let pool = &self.problem.pool;
        let sort = match (op, args.first().map(|&first| pool.sort(first))) {
            (Op::Call(function), _) => pool.function(function).params.get(position).map(|&it| pool.sort(it)),
            (Op::Construct(id), _) => pool.constructor(id).fields.get(position).map(|field| field.1),
            (Op::ConstArray(array), _) => Some(pool.array_parts(array).1),
            (Op::Select | Op::Store, Some(Sort::Array(array))) => {
                let (index, element) = pool.array_parts(array);
                Some(if position == 1 { index } else { element })
            }
            (Op::Divide | Op::ToInt | Op::IsInt, _) => Some(Sort::Real),
            (Op::Div | Op::Mod | Op::IntToBv(_) | Op::Str(_), _) => None,
            _ => has_real.then_some(Sort::Real),
        };
        sort.unwrap_or(Sort::Int)
    }

    /// `term`, which was read from `node`, as a term of `sort` if it can be one, or else as it is.
    pub fn convert(&mut self, node: Node, term: Term, sort: Sort) -> Term {
        let pool = &mut self.problem.pool;
        match (pool.sort(term), sort, pool.value(term)) {
            (Sort::Int, Sort::Real, Some(value)) => pool.constant(value.clone(), sort),
            (Sort::Int, Sort::Real, None) => pool.app(Op::Coerce, &[term]),
            // A logic of reals has made a numeral real.
            (Sort::Real, Sort::Int, Some(value))
                if node.kind == Kind::Number && !self.tree.text(node).contains('.') =>
            {
                pool.constant(value.clone(), sort)
            }
            _ => term,
        }
    }

    #[cold]
    fn misapplied(&self, head: Node, operands: &[Node], error: SortError) -> Error {
        let name = quote(self.tree.text(head));
        match error {
            SortError::Argument { position, .. } => {
                Error::mistake(operands[position], format!("argument {} of {name}: {error}", position + 1))
            }
            _ => Error::mistake(head, format!("{name} {error}")),
        }
    }
}
