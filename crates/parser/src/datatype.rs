//! The declarations of datatypes, with or without parameters.

use alchemist_term::{Constructor, Op, Pool, Sort, SortId};
use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use crate::elaborate::Elaborator;
use crate::error::{Error, Result};
use crate::scope::Meaning;
use crate::sexp::{Kind, Node};

/// A datatype as it is written.
struct Declaration<'a> {
    name: Node,
    datatype: SortId,
    /// The sorts that its fields may name besides those of the script.
    params: Vec<(&'a str, Sort)>,
    constructors: &'a [Node],
}

/// An array has a value only if its elements have one, and a function likewise.
fn innermost_element(pool: &Pool, mut sort: Sort) -> Sort {
    while let Sort::Array(array) | Sort::Function(array) = sort {
        sort = pool.array_parts(array).1;
    }
    sort
}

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
        if names.iter().all(|name| name.kind != Kind::List) {
            return self.declare_old_datatypes(names, lists);
        } else if names.len() != lists.len() {
            return Err(Error::mistake(bodies, "each datatype needs one list of constructors"));
        }
        let declaration = |(&head, &list): (&Node, &Node)| match *tree.items(head) {
            [name, arity] => self.declaration(name, Some(arity), list),
            _ => Err(tree.expected(head, "`(NAME 0)`")),
        };
        let declarations = names.iter().zip(lists).map(declaration).collect::<Result<Vec<_>>>()?;
        self.declare_constructors(&declarations)
    }

    /// Before SMT-LIB 2.6, the datatypes shared their `params`, and each name stood in front of its constructors.
    fn declare_old_datatypes(&mut self, params: &[Node], lists: &[Node]) -> Result<()> {
        let tree = self.tree;
        let mut declarations = Vec::new();
        for &list in lists {
            let [name, ref constructors @ ..] = *tree.items(list) else {
                return Err(tree.expected(list, "`(NAME CONSTRUCTOR...)`"));
            };
            declarations.push(self.declaration_with(name, params, constructors)?);
        }
        // Within the declaration, a name alone stood for its datatype at those parameters.
        if !params.is_empty() {
            let families: Vec<_> = declarations.iter().map(|it| (it.name, it.datatype)).collect();
            for declaration in &mut declarations {
                let args = self.problem.pool.sort_args(declaration.datatype).to_vec();
                for &(name, family) in &families {
                    let instance = self.problem.pool.instance(family, &args);
                    declaration.params.push((tree.name(name)?, Sort::Declared(instance)));
                }
            }
        }
        self.declare_constructors(&declarations)
    }

    /// Version 1's `(define-sort name (Enum values))`, whose values are written `name::value`.
    pub fn declare_enumeration(&mut self, name: Node, values: Node) -> Result<()> {
        let tree = self.tree;
        let declaration = self.declaration_with(name, &[], &[])?;
        if tree.items(values).is_empty() {
            return Err(tree.expected(values, "a list of names"));
        }
        tree.items(values).iter().try_for_each(|&value| {
            let name = format!("{}::{}", tree.name(name)?, tree.name(value)?);
            self.declare_constructor(value, name, &declaration, &[])
        })
    }

    fn declaration(&mut self, name: Node, arity: Option<Node>, node: Node) -> Result<Declaration<'a>> {
        let tree = self.tree;
        let (params, list) = match tree.form(node) {
            Some(("par", &[params, list])) => (tree.list(params, "a list of names")?, list),
            Some(("par", _)) => return Err(tree.expected(node, "`(par (NAME...) (CONSTRUCTOR...))`")),
            _ => (&[][..], node),
        };
        if let Some(arity) = arity
            && self.index(arity)? as usize != params.len()
        {
            let message =
                format!("this must be {}, the number of names after the datatype's `par`", params.len());
            return Err(Error::mistake(arity, message));
        }
        self.declaration_with(name, params, tree.list(list, "a list of constructors")?)
    }

    fn declaration_with(
        &mut self,
        name: Node,
        params: &[Node],
        constructors: &'a [Node],
    ) -> Result<Declaration<'a>> {
        let datatype = self.declare_sort(name, params.len())?;
        let names = params.iter().map(|&param| self.tree.name(param)).collect::<Result<Vec<_>>>()?;
        let params = names.into_iter().zip(self.problem.pool.sort_args(datatype).iter().copied()).collect();
        Ok(Declaration { name, datatype, params, constructors })
    }

    fn declare_constructors(&mut self, declarations: &[Declaration]) -> Result<()> {
        let tree = self.tree;
        for declaration in declarations {
            for constructor in declaration.constructors {
                let (&name, fields) = tree.items(*constructor).split_first().unwrap_or((constructor, &[]));
                self.declare_constructor(name, tree.name(name)?.to_owned(), declaration, fields)?;
            }
        }
        declarations.iter().try_for_each(|declaration| self.complete_instances(declaration.name))?;
        self.check_inhabited(declarations)
    }

    fn declare_constructor(
        &mut self,
        node: Node,
        name: String,
        declaration: &Declaration,
        items: &[Node],
    ) -> Result<()> {
        let tree = self.tree;
        let field = |&item| match *tree.items(item) {
            [selector, sort] => {
                Ok((tree.name(selector)?.to_owned(), self.sort_under(sort, &declaration.params, 0)?))
            }
            _ => Err(tree.expected(item, "`(SELECTOR SORT)`")),
        };
        let fields = items.iter().map(field).collect::<Result<_>>()?;
        let constructor = Constructor { name: name.clone(), datatype: declaration.datatype, fields };
        let id = self.problem.pool.declare_constructor(constructor);
        self.declare(node, &name, Meaning::Operator(Op::Construct(id)))?;
        items.iter().zip(0..).try_for_each(|(&item, position)| {
            let selector = tree.items(item)[0];
            self.declare(selector, tree.name(selector)?, Meaning::Operator(Op::Field(id, position)))
        })
    }

    /// Checks that each datatype has a finite value.
    fn check_inhabited(&self, declarations: &[Declaration]) -> Result<()> {
        let pool = &self.problem.pool;
        let Some(first) = declarations.first() else { return Ok(()) };
        let parts = |id| {
            let fields = pool.constructor(id).fields.iter();
            fields.filter_map(|field| match innermost_element(pool, field.1) {
                Sort::Declared(part) => Some(part),
                _ => None,
            })
        };
        // A datatype may recur through an instance of an older family, and that is then as new as it is.
        let mut doubtful: IndexSet<SortId> = declarations.iter().map(|it| it.datatype).collect();
        let mut next = 0;
        while let Some(&datatype) = doubtful.get_index(next) {
            let reached = pool.constructors(datatype).iter().flat_map(|&id| parts(id));
            doubtful
                .extend(reached.filter(|&part| part > first.datatype && !pool.constructors(part).is_empty()));
            next += 1;
        }
        let mut empty: FxHashSet<SortId> = doubtful.iter().copied().collect();
        loop {
            let count = empty.len();
            for &datatype in &doubtful {
                self.tree.spend(first.name, 1)?;
                if pool.constructors(datatype).iter().any(|&id| parts(id).all(|part| !empty.contains(&part)))
                {
                    empty.remove(&datatype);
                }
            }
            if empty.len() == count {
                break;
            }
        }
        let message = "this datatype has no value: it needs a constructor that does not recur";
        declarations
            .iter()
            .find(|it| empty.contains(&it.datatype))
            .map_or(Ok(()), |it| Err(Error::mistake(it.name, message)))
    }
}
