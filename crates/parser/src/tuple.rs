//! Tuples, as cvc5 and cvc4 spell them.

use alchemist_term::{Args, ConstructorId, Op, Pool, Sort, Term};

use crate::Problem;
use crate::elaborate::{Elaborator, Place};
use crate::error::{Error, Result, quote};
use crate::sexp::Node;

/// The names of the operators, with and without indices.
pub(crate) const PLAIN: [&str; 4] = ["tuple", "mkTuple", "tuple.unit", "tuple.project"];
pub(crate) const INDEXED: [&str; 6] =
    ["tuple.select", "tuple_select", "tupSel", "tuple.update", "tuple_update", "tuple.project"];

/// `term` with its operator as cvc4 writes it, if that is one of tuples.
fn as_in_cvc4(pool: &mut Pool, term: Term) -> Term {
    match pool.op(term) {
        Op::Construct(id) if pool.is_tuple(pool.constructor(id).datatype) => pool.respelt(term, "mkTuple"),
        Op::Field(id, field) if pool.is_tuple(pool.constructor(id).datatype) => {
            pool.respelt(term, &format!("(_ tupSel {field})"))
        }
        _ => term,
    }
}

impl Problem {
    /// `body` with its tuples written as the script writes them. A client that sends cvc4's spelling reads no other.
    pub fn with_own_tuples(&mut self, body: Term) -> Term {
        if !self.scope.has_cvc4_tuples {
            return body;
        }
        self.pool.rewrite(body, |pool, term, args| {
            let term = pool.with_args(term, args);
            as_in_cvc4(pool, term)
        })
    }
}

impl Elaborator<'_> {
    /// The term whose `head` is `name`, which is one of [`PLAIN`] or [`INDEXED`], with `indices`.
    #[inline(never)]
    pub fn tuple_term(
        &mut self,
        head: Node,
        name: &str,
        indices: &[Node],
        operands: &[Node],
        args: Args,
    ) -> Result<Term> {
        let term = match (name, indices) {
            ("tuple" | "mkTuple", _) => self.tuple(head, &args)?,
            ("tuple.unit", _) => {
                self.expect_arguments(head, operands, &mut args.clone(), &[]).and(self.tuple(head, &[]))?
            }
            ("tuple.project", _) => return self.projection(head, indices, operands, args),
            ("tuple.update" | "tuple_update", &[index]) => {
                let (id, field) = self.tuple_field(head, index, operands, &args)?;
                return self.update_field(head, &format!("(_ {name} {field})"), (id, field), operands, args);
            }
            (_, &[index]) => {
                let (id, field) = self.tuple_field(head, index, operands, &args)?;
                self.apply(head, Op::Field(id, field), operands, args)?
            }
            _ => return Err(Error::mistake(head, format!("{} takes 1 index", quote(name)))),
        };
        let is_cvc4 = matches!(name, "mkTuple" | "tupSel");
        self.problem.scope.has_cvc4_tuples |= is_cvc4 && !self.place.is_answer();
        let pool = &mut self.problem.pool;
        Ok(match pool.op(term) {
            _ if self.place == Place::Script => term,
            _ if is_cvc4 => as_in_cvc4(pool, term),
            Op::Field(_, field) if name == "tuple_select" => {
                pool.respelt(term, &format!("(_ {name} {field})"))
            }
            _ => term,
        })
    }

    fn tuple(&mut self, head: Node, args: &[Term]) -> Result<Term> {
        let pool = &mut self.problem.pool;
        let id = pool.tuple(&args.iter().map(|&arg| pool.sort(arg)).collect::<Vec<_>>());
        let term = pool.app(Op::Construct(id), args);
        self.check_size(head, self.problem.pool.sort(term)).and(Ok(term))
    }

    /// The constructor of the tuple that `args` must start with.
    fn tuple_constructor(&self, head: Node, operands: &[Node], args: &[Term]) -> Result<ConstructorId> {
        let pool = &self.problem.pool;
        match args.first().map(|&subject| pool.sort(subject)) {
            Some(Sort::Declared(id)) if pool.is_tuple(id) => Ok(pool.constructors(id)[0]),
            Some(sort) => {
                Err(Error::mistake(operands[0], format!("expected a tuple, found {}", pool.show_sort(sort))))
            }
            None => Err(Error::mistake(head, format!("{} takes a tuple", quote(self.tree.text(head))))),
        }
    }

    /// That constructor, and its field at `index`.
    fn tuple_field(
        &self,
        head: Node,
        index: Node,
        operands: &[Node],
        args: &[Term],
    ) -> Result<(ConstructorId, u32)> {
        let id = self.tuple_constructor(head, operands, args)?;
        let count = self.problem.pool.constructor(id).fields.len();
        match self.index(index)? {
            field if (field as usize) < count => Ok((id, field)),
            _ => {
                Err(Error::mistake(index, format!("this tuple has {count} fields, which are counted from 0")))
            }
        }
    }

    fn projection(
        &mut self,
        head: Node,
        indices: &[Node],
        operands: &[Node],
        mut args: Args,
    ) -> Result<Term> {
        let id = self.tuple_constructor(head, operands, &args)?;
        let sort = self.problem.pool.sort(args[0]);
        self.expect_arguments(head, operands, &mut args, &[sort])?;
        let field = |&index| self.tuple_field(head, index, operands, &args).map(|(_, field)| field);
        let fields = indices.iter().map(field).collect::<Result<Vec<u32>>>()?;
        let text = fields.iter().fold("tuple.project".to_owned(), |text, field| format!("{text} {field}"));
        let text = if fields.is_empty() { text } else { format!("(_ {text})") };
        let term = self.problem.pool.derived(&text, Op::Construct(id), &args, |pool, params| {
            let parts: Args = fields.iter().map(|&field| pool.app(Op::Field(id, field), params)).collect();
            let tuple = pool.tuple(&parts.iter().map(|&part| pool.sort(part)).collect::<Vec<_>>());
            pool.app(Op::Construct(tuple), &parts)
        });
        self.check_size(head, self.problem.pool.sort(term)).and(Ok(term))
    }
}
