//! Terms that introduce names: `let`, quantifiers and `:named`.

use alchemist_term::{Args, Function, Op, Sort, Term};
use rustc_hash::FxHashSet;

use crate::elaborate::{Elaborator, Place};
use crate::error::{Error, Result, quote};
use crate::sexp::{Kind, Node};
use crate::version::Version;

/// Names, each with the term that it stands for.
pub(crate) type Bindings<'a> = Vec<(&'a str, Term)>;

/// The terms of `bindings`.
pub(crate) fn terms(bindings: &[(&str, Term)]) -> Vec<Term> {
    bindings.iter().map(|&(_, term)| term).collect()
}

impl<'a> Elaborator<'a> {
    /// Checks that no name comes twice among `bindings`, which were read from `nodes`.
    pub fn distinct(&self, nodes: &[Node], bindings: &[(&str, Term)]) -> Result<()> {
        if bindings.len() < 2 {
            return Ok(());
        }
        let mut seen = FxHashSet::with_capacity_and_hasher(bindings.len(), Default::default());
        match nodes.iter().zip(bindings).find(|(_, (name, _))| !seen.insert(*name)) {
            Some((&node, (name, _))) => Err(Error::mistake(node, format!("{} is listed twice", quote(name)))),
            None => Ok(()),
        }
    }

    /// A fresh variable for each item of `((x Int) (y Int))`.
    pub fn sorted_variables(&mut self, node: Node) -> Result<Bindings<'a>> {
        let items = self.tree.list(node, "a list such as `((x Int) (y Int))`")?;
        let variable = |&item| match *self.tree.items(item) {
            [name, sort] => self.variable(name, sort),
            _ => Err(self.tree.expected(item, "`(NAME SORT)`")),
        };
        let variables = items.iter().map(variable).collect::<Result<Bindings>>()?;
        self.distinct(items, &variables).and(Ok(variables))
    }

    /// A fresh variable, with its name.
    pub fn variable(&mut self, name: Node, sort: Node) -> Result<(&'a str, Term)> {
        let (name, sort) = (self.tree.name(name)?, self.sort(sort)?);
        Ok((name, self.problem.pool.variable(name, sort)))
    }

    /// `body` under a quantifier over `variables`, if there are any.
    pub fn quantify(&mut self, quantifier: Op, variables: &[Term], body: Term) -> Term {
        let args: Args = variables.iter().copied().chain([body]).collect();
        if variables.is_empty() { body } else { self.problem.pool.app(quantifier, &args) }
    }

    /// The term `(forall ...)` or `(exists ...)`.
    #[inline(never)]
    pub fn quantified(&mut self, node: Node, quantifier: Op, operands: &[Node]) -> Result<Term> {
        let [variables, body] = *operands else {
            return Err(Error::mistake(node, "a quantifier takes a list of variables and one term"));
        };
        let bindings = self.sorted_variables(variables)?;
        let variables = terms(&bindings);
        let body = self.with(bindings, |this| this.term_of(body, Sort::Bool, "a quantifier's body"))?;
        Ok(self.quantify(quantifier, &variables, body))
    }

    /// The term `(let ...)`. In the script it becomes sharing; grammars and answers keep it.
    #[inline(never)]
    pub fn let_term(&mut self, node: Node, operands: &[Node]) -> Result<Term> {
        let [list, body] = *operands else {
            return Err(Error::mistake(node, "`let` takes a list of bindings and one term"));
        };
        let items = self.tree.list(list, "a list such as `((x 1) (y 2))`")?;
        let mut bindings = items.iter().map(|&item| self.binding(item)).collect::<Result<Bindings>>()?;
        self.distinct(items, &bindings)?;
        let mut args = Args::new();
        if matches!(self.place, Place::Rule | Place::Body) {
            for (name, term) in &mut bindings {
                let variable = self.let_variable(name, self.problem.pool.sort(*term));
                args.extend([variable, std::mem::replace(term, variable)]);
            }
        }
        let body = self.with(bindings, |this| this.term(body))?;
        args.push(body);
        Ok(if args.len() == 1 { body } else { self.problem.pool.app(Op::Let, &args) })
    }

    fn binding(&mut self, node: Node) -> Result<(&'a str, Term)> {
        match *self.tree.items(node) {
            [name, value] => Ok((self.tree.name(name)?, self.term(value)?)),
            [name, sort, value] => {
                self.note_version(Version::One);
                let (name, sort) = (self.tree.name(name)?, self.sort(sort)?);
                Ok((name, self.term_of(value, sort, "the bound term")?))
            }
            _ => Err(self.tree.expected(node, "`(NAME TERM)`")),
        }
    }

    /// The variable that a kept `let` binds. It goes by name and sort, since one rule may bind what
    /// another reads, and since an answer must match the rules that derive it.
    pub fn let_variable(&mut self, name: &str, sort: Sort) -> Term {
        let pool = &mut self.problem.pool;
        let params = self.owner.as_ref().map_or(&[][..], |(_, params)| params);
        *self.lets.entry((name.into(), sort)).or_insert_with(|| {
            let hidden = params.iter().find(|&&it| pool.name(it) == Some(name) && pool.sort(it) == sort);
            hidden.copied().unwrap_or_else(|| pool.variable(name, sort))
        })
    }

    /// The term `(! term attributes...)`. Only `:named` means anything, and it defines a macro.
    #[inline(never)]
    pub fn annotated(&mut self, node: Node, operands: &[Node]) -> Result<Term> {
        let (inner, attributes) = self.annotation(node, operands)?;
        let term = self.term(inner)?;
        for pair in attributes.windows(2) {
            if self.tree.text(pair[0]) == ":named" && self.place == Place::Script {
                if self.is_under_binder() && !self.is_closed(node, term)? {
                    return Err(Error::mistake(pair[1], "a named term cannot read a bound variable"));
                }
                let (name, sort) = (self.tree.name(pair[1])?.to_owned(), self.problem.pool.sort(term));
                self.declare_function(
                    pair[1],
                    Function { name, params: Vec::new(), sort, body: Some(term) },
                )?;
            }
        }
        Ok(term)
    }

    /// The term and the attributes of `(! operands...)`.
    pub fn annotation<'n>(&self, node: Node, operands: &'n [Node]) -> Result<(Node, &'n [Node])> {
        match operands {
            [inner, first, ..] if first.kind == Kind::Keyword => Ok((*inner, &operands[1..])),
            _ => Err(self.tree.expected(node, "`(! TERM :KEYWORD ...)`")),
        }
    }

    /// Whether each variable of `term`, which stands at `node`, is universal or bound within it.
    fn is_closed(&self, node: Node, term: Term) -> Result<bool> {
        let pool = &self.problem.pool;
        self.tree.spend(node, pool.subterms(&[term]).len())?;
        // Universal variables are declared in the order of the pool.
        let is_universal = |variable| self.problem.variables.binary_search(variable).is_ok();
        Ok(pool.free_variables(&[term]).iter().all(is_universal))
    }
}
