//! Datatypes: their declarations, and `match`.

use alchemist_term::{Constructor, ConstructorId, Op, Pool, Sort, SortId, Term};
use rustc_hash::FxHashSet;

use crate::binder::Bindings;
use crate::elaborate::{Elaborator, Place};
use crate::error::{Error, Result, quote};
use crate::scope::Meaning;
use crate::sexp::{Kind, Node};

/// A datatype's name and its constructors, as they are written.
type Declaration<'a> = (Node, SortId, &'a [Node]);

/// An array has a value only if its elements have one.
fn innermost_element(pool: &Pool, mut sort: Sort) -> Sort {
    while let Sort::Array(array) = sort {
        sort = pool.array_parts(array).1;
    }
    sort
}

/// Declarations.
impl<'a> Elaborator<'a> {
    /// The command `(declare-datatype name constructors)`.
    pub fn declare_datatype(&mut self, name: Node, constructors: Node) -> Result<()> {
        let declaration = self.declaration(name, None, constructors)?;
        self.declare_constructors(&[declaration])
    }

    /// The command `(declare-datatypes heads bodies)`.
    pub fn declare_datatypes(&mut self, heads: Node, bodies: Node) -> Result<()> {
        let tree = self.tree;
        let names = tree.list(heads, "a list such as `((List 0))`")?;
        let lists = tree.list(bodies, "a list of constructors for each datatype")?;
        if !names.is_empty() && names.len() != lists.len() {
            return Err(Error::mistake(bodies, "each datatype needs one list of constructors"));
        }
        let declaration = |(position, &list): (usize, &Node)| match (names.get(position), tree.items(list)) {
            (Some(&head), _) => match *tree.items(head) {
                [name, arity] => self.declaration(name, Some(arity), list),
                [] if head.kind != Kind::List => Err(Error::unsupported(head, "a datatype with parameters")),
                _ => Err(tree.expected(head, "`(NAME 0)`")),
            },
            // Before SMT-LIB 2.6, each name stood in front of its constructors.
            (None, &[name, ref constructors @ ..]) => {
                Ok((name, self.declare_sort(name, None)?, constructors))
            }
            (None, _) => Err(tree.expected(list, "`(NAME CONSTRUCTOR...)`")),
        };
        let declarations = lists.iter().enumerate().map(declaration).collect::<Result<Vec<_>>>()?;
        self.declare_constructors(&declarations)
    }

    /// Version 1's `(define-sort name (Enum values))`, whose values are written `name::value`.
    pub fn declare_enumeration(&mut self, name: Node, values: Node) -> Result<()> {
        let (tree, datatype) = (self.tree, self.declare_sort(name, None)?);
        if tree.items(values).is_empty() {
            return Err(tree.expected(values, "a list of names"));
        }
        tree.items(values).iter().try_for_each(|&value| {
            let name = format!("{}::{}", tree.name(name)?, tree.name(value)?);
            self.declare_constructor(value, name, datatype, &[])
        })
    }

    fn declaration(&mut self, name: Node, arity: Option<Node>, list: Node) -> Result<Declaration<'a>> {
        if let Some(("par", _)) = self.tree.form(list) {
            return Err(Error::unsupported(list, "a datatype with parameters"));
        }
        Ok((name, self.declare_sort(name, arity)?, self.tree.list(list, "a list of constructors")?))
    }

    fn declare_constructors(&mut self, declarations: &[Declaration]) -> Result<()> {
        let tree = self.tree;
        for &(_, datatype, constructors) in declarations {
            for constructor in constructors {
                let (&name, fields) = tree.items(*constructor).split_first().unwrap_or((constructor, &[]));
                self.declare_constructor(name, tree.name(name)?.to_owned(), datatype, fields)?;
            }
        }
        self.check_inhabited(declarations)
    }

    fn declare_constructor(
        &mut self,
        node: Node,
        name: String,
        datatype: SortId,
        items: &[Node],
    ) -> Result<()> {
        let tree = self.tree;
        let field = |&item| match *tree.items(item) {
            [selector, sort] => Ok((tree.name(selector)?.to_owned(), self.sort(sort)?)),
            _ => Err(tree.expected(item, "`(SELECTOR SORT)`")),
        };
        let fields = items.iter().map(field).collect::<Result<_>>()?;
        let id = self.problem.pool.declare_constructor(Constructor { name: name.clone(), datatype, fields });
        self.declare(node, &name, Meaning::Operator(Op::Construct(id)))?;
        items.iter().zip(0..).try_for_each(|(&item, position)| {
            let selector = tree.items(item)[0];
            self.declare(selector, tree.name(selector)?, Meaning::Operator(Op::Field(id, position)))
        })
    }

    /// Checks that each datatype has a finite value.
    fn check_inhabited(&self, declarations: &[Declaration]) -> Result<()> {
        let pool = &self.problem.pool;
        let mut empty: FxHashSet<Sort> = declarations.iter().map(|it| Sort::Declared(it.1)).collect();
        loop {
            let count = empty.len();
            for &(name, datatype, _) in declarations {
                self.tree.spend(name, 1)?;
                let has_value = |sort| !empty.contains(&innermost_element(pool, sort));
                let is_ready = |&id| pool.constructor(id).fields.iter().all(|field| has_value(field.1));
                if pool.constructors(datatype).iter().any(is_ready) {
                    empty.remove(&Sort::Declared(datatype));
                }
            }
            if empty.len() == count {
                break;
            }
        }
        declarations.iter().find(|it| empty.contains(&Sort::Declared(it.1))).map_or(Ok(()), |&(name, ..)| {
            Err(Error::mistake(
                name,
                "this datatype has no value: it needs a constructor that does not recur",
            ))
        })
    }
}

/// Terms.
impl<'a> Elaborator<'a> {
    /// The constructor that `node` must name.
    pub fn constructor(&self, node: Node) -> Result<ConstructorId> {
        self.as_constructor(node).ok_or_else(|| self.tree.expected(node, "a constructor"))
    }

    fn as_constructor(&self, node: Node) -> Option<ConstructorId> {
        match self.problem.scope.get(self.tree.symbol(node)?, self.horizon)? {
            Meaning::Operator(Op::Construct(id)) => Some(id),
            _ => None,
        }
    }

    /// The term `(match ...)`, as a chain of `ite` over testers and selectors.
    #[inline(never)]
    pub fn match_term(&mut self, node: Node, operands: &[Node]) -> Result<Term> {
        let tree = self.tree;
        if self.place != Place::Script {
            return Err(Error::unsupported(node, "`match` in a grammar or an answer"));
        }
        let [scrutinee, cases] = *operands else {
            return Err(Error::mistake(node, "`match` takes a term and a list of cases"));
        };
        let subject = self.term(scrutinee)?;
        let mut missing = match self.problem.pool.sort(subject) {
            Sort::Declared(id) => self.problem.pool.constructors(id).to_vec(),
            _ => Vec::new(),
        };
        if missing.is_empty() {
            return Err(tree.expected(scrutinee, "a term of a datatype"));
        }
        let mut arms = Vec::new();
        for &case in tree.list(cases, "a list of cases")? {
            let [pattern, body] = *tree.items(case) else {
                return Err(tree.expected(case, "`(PATTERN TERM)`"));
            };
            let (constructor, bindings) = self.pattern(pattern, subject)?;
            tree.spend(case, missing.len())?;
            missing.retain(|&id| constructor.is_some_and(|matched| matched != id));
            arms.push((constructor, body, self.with(bindings, |this| this.term(body))?));
        }
        if let Some(&id) = missing.first() {
            let name = quote(&self.problem.pool.constructor(id).name);
            return Err(Error::mistake(node, format!("this `match` has no case for {name}")));
        }
        let mut sorts = arms.iter().map(|arm| self.problem.pool.sort(arm.2));
        let first = sorts.next().expect("the cases cover a constructor");
        let sort =
            if first == Sort::Int && sorts.any(|sort| sort == Sort::Real) { Sort::Real } else { first };
        let mut chain = None;
        for (constructor, body, term) in arms.into_iter().rev() {
            let term = self.convert(body, term, sort);
            self.expect_sort(body, self.problem.pool.sort(term), sort, "each case")?;
            chain = Some(constructor.zip(chain).map_or(term, |(id, otherwise)| {
                let test = self.problem.pool.app(Op::Is(id), &[subject]);
                self.problem.pool.app(Op::Ite, &[test, term, otherwise])
            }));
        }
        Ok(chain.expect("the cases cover a constructor"))
    }

    /// The constructor that a pattern asks of `subject`, if any, and the names that it binds.
    fn pattern(&mut self, node: Node, subject: Term) -> Result<(Option<ConstructorId>, Bindings<'a>)> {
        let tree = self.tree;
        if node.kind != Kind::List && self.as_constructor(node).is_none() {
            return Ok((None, vec![(tree.name(node)?, subject)]));
        }
        let (&head, names) = tree.items(node).split_first().unwrap_or((&node, &[]));
        let id = self.constructor(head)?;
        let Constructor { datatype, ref fields, .. } = *self.problem.pool.constructor(id);
        self.expect_sort(node, Sort::Declared(datatype), self.problem.pool.sort(subject), "the pattern")?;
        if names.len() != fields.len() {
            return Err(Error::mistake(
                node,
                format!("this pattern needs a name for each field: {}", fields.len()),
            ));
        }
        let field = |(&name, position)| {
            Ok((tree.name(name)?, self.problem.pool.app(Op::Field(id, position), &[subject])))
        };
        let mut bindings = names.iter().zip(0..).map(field).collect::<Result<Bindings>>()?;
        bindings.retain(|(name, _)| *name != "_");
        self.distinct(&vec![node; names.len()], &bindings).and(Ok((Some(id), bindings)))
    }
}
