//! `match`, and its patterns.

use alchemist_term::{Op, Sort, Term};

use crate::binder::{Bindings, terms};
use crate::elaborate::Elaborator;
use crate::error::{Error, Result, quote};
use crate::sexp::{Kind, Node};

impl<'a> Elaborator<'a> {
    /// The term `(match ...)`.
    #[inline(never)]
    pub fn match_term(&mut self, node: Node, operands: &[Node]) -> Result<Term> {
        let tree = self.tree;
        let [scrutinee, cases] = *operands else {
            return Err(Error::mistake(node, "`match` takes a term and a list of cases"));
        };
        let subject = self.term(scrutinee)?;
        let subject_sort = self.problem.pool.sort(subject);
        let mut missing = match subject_sort {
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
            let (pattern, bindings) = self.pattern(pattern, subject_sort)?;
            tree.spend(case, missing.len())?;
            let head = self.problem.pool.op(pattern);
            missing.retain(|&id| matches!(head, Op::Construct(matched) if matched != id));
            arms.push((pattern, body, self.with(bindings, |this| this.term(body))?));
        }
        if let Some(&id) = missing.first() {
            let name = quote(&self.problem.pool.constructor(id).name);
            return Err(Error::mistake(node, format!("this `match` has no case for {name}")));
        }
        let mut sorts = arms.iter().map(|arm| self.problem.pool.sort(arm.2));
        let first = sorts.next().expect("the cases cover a constructor");
        let sort =
            if first == Sort::Int && sorts.any(|sort| sort == Sort::Real) { Sort::Real } else { first };
        let mut args = vec![subject];
        for (pattern, body, term) in arms {
            let term = self.convert(body, term, sort);
            self.expect_sort(body, self.problem.pool.sort(term), sort, "each case")?;
            args.extend([pattern, term]);
        }
        Ok(self.problem.pool.app(Op::Match, &args))
    }

    /// The pattern at `node` for a subject of `sort`, and the names that it binds.
    fn pattern(&mut self, node: Node, sort: Sort) -> Result<(Term, Bindings<'a>)> {
        let tree = self.tree;
        if node.kind != Kind::List && self.as_constructor(node).is_none() {
            let name = tree.name(node)?;
            let variable = self.problem.pool.variable(name, sort);
            return Ok((variable, vec![(name, variable)]));
        }
        let (&head, names) = match tree.form(node) {
            Some(("as", [name, _])) => (name, &[][..]),
            _ => tree.items(node).split_first().unwrap_or((&node, &[])),
        };
        let id = self.constructor_of(head, sort, "the pattern")?;
        let pool = &mut self.problem.pool;
        let fields = pool.constructor(id).fields.clone();
        if names.len() != fields.len() {
            let message = format!("this pattern needs a name for each field: {}", fields.len());
            return Err(Error::mistake(node, message));
        }
        let mut bindings = Bindings::new();
        for (&name, (_, sort)) in names.iter().zip(fields) {
            let name = tree.name(name)?;
            bindings.push((name, pool.variable(name, sort)));
        }
        let pattern = pool.app(Op::Construct(id), &terms(&bindings));
        bindings.retain(|(name, _)| *name != "_");
        self.distinct(&vec![node; names.len()], &bindings).and(Ok((pattern, bindings)))
    }
}
