//! Applications: their heads, and the conversions between `Int` and `Real` that their arguments need.

use alchemist_term::{Args, FloatOp, Op, Sort, SortError, Symbol, Term};

use crate::collection::overloaded;
use crate::elaborate::{Elaborator, Place};
use crate::error::{Error, Result, quote};
use crate::literal::check_width;
use crate::overflow::Overflow;
use crate::scope::Meaning;
use crate::sexp::{Kind, Node};
use crate::version::Version;
use crate::{builtin, collection, tuple};

/// The head of an application.
enum Head<'a> {
    Op(Op),
    /// A term of a function sort.
    Value(Term),
    /// An operator of tuples, by its name and indices. Its sorts depend on its arguments.
    Tuple(&'a str, &'a [Node]),
    /// `(_ update selector)`
    Update(Node),
    Overflow(Overflow),
    /// `(_ divisible n)`
    Divisible(Node),
    /// cvc5 prints `div_total` and the like, which give a value of its choice at zero.
    Total(Op),
}

impl<'a> Elaborator<'a> {
    /// The term `(head operands...)`.
    pub fn application(&mut self, head: Node, operands: &[Node]) -> Result<Term> {
        let meaning = self.head(head)?;
        let mut args = Args::with_capacity(operands.len());
        for &operand in operands {
            args.push(self.term(operand)?);
        }
        match meaning {
            Head::Op(Op::Call(function)) if self.is_curried(function, args.len()) => {
                self.curried_call(head, function, operands, args)
            }
            Head::Value(function) => self.apply_value(head, function, operands, args),
            Head::Tuple(name, indices) => self.tuple_term(head, name, indices, operands, args),
            Head::Update(selector) => self.update(head, selector, operands, args),
            Head::Op(op) => self.apply(head, op, operands, args).map(|term| self.as_spelt(head, term)),
            Head::Overflow(op) => self.overflow(head, op, operands, args),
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
    fn head(&mut self, node: Node) -> Result<Head<'a>> {
        let tree = self.tree;
        if let Some(name) = tree.symbol(node) {
            if let Some(Meaning::Local(term) | Meaning::Universal(term)) = self.lookup(name)
                && self.problem.pool.is_function(term)
            {
                return self.atom(node).map(Head::Value);
            } else if let Some(op) = self.operator(name) {
                return Ok(Head::Op(op));
            }
            if self.lookup(name).is_some() {
                return Err(Error::mistake(node, format!("{} is a variable, not a function", quote(name))));
            }
            return match name.strip_suffix("_total").and_then(builtin::operator) {
                Some(op @ (Op::Div | Op::Mod | Op::Divide)) if self.place.is_answer() => Ok(Head::Total(op)),
                _ if tuple::PLAIN.contains(&name) => Ok(Head::Tuple(name, &[])),
                _ if self.owner.as_ref().is_some_and(|owner| owner.0 == name) => {
                    Err(self.undeclared(node, "function", name))
                }
                _ => (Overflow::from_name(name).map(Head::Overflow))
                    .or_else(|| builtin::old_set_operator(name).map(Head::Op))
                    .ok_or_else(|| self.undeclared(node, "function", name)),
            };
        }
        match tree.form(node) {
            Some(("_", [name, indices @ ..])) => self.indexed(node, tree.name(*name)?, indices),
            Some(("as", &[name, sort])) if tree.text(name) == "const" => match self.sort(sort)? {
                Sort::Array(array) => Ok(Head::Op(Op::ConstArray(array))),
                _ => Err(tree.expected(sort, "an array sort")),
            },
            Some(("as", &[name, sort])) => {
                let sort = self.sort(sort)?;
                Ok(Head::Op(Op::Construct(self.constructor_of(name, sort, "the constructor")?)))
            }
            _ if self.problem.scope.is_higher_order
                || tree.form(node).is_some_and(|form| form.0 == "lambda") =>
            {
                self.function_value(node).map(Head::Value)
            }
            _ => Err(tree.expected(node, "a function")),
        }
    }

    /// The head `(_ name indices...)`.
    fn indexed(&self, node: Node, name: &'a str, indices: &'a [Node]) -> Result<Head<'a>> {
        if let Some(op) = self.float_conversion(node, name, indices)? {
            return Ok(Head::Op(op));
        }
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
            "update" => return only().map(Head::Update),
            _ if tuple::INDEXED.contains(&name) => return Ok(Head::Tuple(name, indices)),
            "divisible" => return only().map(Head::Divisible),
            _ if self.lookup(name).is_some() => {
                return Err(Error::mistake(node, format!("{} takes no index", quote(name))));
            }
            _ => return Err(self.undeclared(node, "indexed function", name)),
        }))
    }

    #[inline(never)]
    fn divisible(&mut self, head: Node, divisor: Node, operands: &[Node], mut args: Args) -> Result<Term> {
        self.expect_arguments(head, operands, &mut args, &[Sort::Int])?;
        let number = self.natural(divisor)?;
        if number.is_zero() {
            return Err(self.tree.expected(divisor, "a positive numeral"));
        }
        let text = format!("(_ divisible {number})");
        Ok(self.problem.pool.derived(&text, Op::Mod, &args, |pool, params| {
            let divisor = pool.number(number, Sort::Int);
            let remainder = pool.app(Op::Mod, &[params[0], divisor]);
            let zero = pool.int(0);
            pool.app(Op::Eq, &[remainder, zero])
        }))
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
        let op = self.specialise(head, op, &args)?;
        if let Some(op) = args.first().and_then(|&first| overloaded(op, self.problem.pool.sort(first))) {
            let term = self.apply(head, op, operands, args)?;
            let name = self.tree.symbol(head).filter(|_| self.place != Place::Script);
            return Ok(name.map_or(term, |name| self.problem.pool.respelt(term, name)));
        }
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
        match self.problem.pool.sort(term) {
            Sort::BitVec(width) => _ = check_width(head, width as usize)?,
            sort @ (Sort::Seq(_) | Sort::Set(_)) => self.check_size(head, sort)?,
            _ => {}
        }
        self.note_call(head, term).and(Ok(term))
    }

    /// Checks that `args` have `sorts`, once integers among them have been made real where they must be.
    pub fn expect_arguments(
        &mut self,
        head: Node,
        operands: &[Node],
        args: &mut [Term],
        sorts: &[Sort],
    ) -> Result<()> {
        if args.len() != sorts.len() {
            let error = SortError::Arity { expected: sorts.len()..=sorts.len(), found: args.len() };
            return Err(self.misapplied(head, operands, error));
        }
        for (position, &sort) in sorts.iter().enumerate() {
            args[position] = self.convert(operands[position], args[position], sort);
            let pool = &self.problem.pool;
            if pool.sort(args[position]) != sort {
                let [expected, found] =
                    [sort, pool.sort(args[position])].map(|it| pool.show_sort(it).to_string());
                return Err(self.misapplied(
                    head,
                    operands,
                    SortError::Argument { position, expected, found },
                ));
            }
        }
        Ok(())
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
            (Op::Divide | Op::ToInt | Op::IsInt | Op::Float(FloatOp::Convert(_)), _) => Some(Sort::Real),
            (Op::Div | Op::Mod | Op::IntToBv(_) | Op::Str(_) | Op::Seq(_), _) => None,
            (Op::Set(_), _) => collection::member_sort(pool, args),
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
