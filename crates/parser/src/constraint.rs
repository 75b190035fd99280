//! The commands that abbreviate constraints: `inv-constraint` and `chc-constraint`.

use alchemist_term::{Fun, Op, Sort, Term};

use crate::binder::terms;
use crate::elaborate::Elaborator;
use crate::error::{Error, Result, quote};
use crate::scope::Meaning;
use crate::sexp::Node;

impl Elaborator<'_> {
    /// The command `(chc-constraint variables body head)`.
    pub fn horn_clause(&mut self, variables: Node, body: Node, head: Node) -> Result<()> {
        let bindings = self.sorted_variables(variables)?;
        let variables = terms(&bindings);
        self.with(bindings, |this| {
            let body = this.term_of(body, Sort::Bool, "a clause's body")?;
            let head = this.term_of(head, Sort::Bool, "a clause's head")?;
            this.add_clause(&variables, body, head);
            Ok(())
        })
    }

    /// The command `(inv-constraint invariant pre trans post)`: initiation, consecution and safety.
    pub fn invariant(&mut self, [invariant, pre, trans, post]: [Node; 4]) -> Result<()> {
        let function = self.problem.unknowns[self.unknown(invariant)?].function;
        let pool = &mut self.problem.pool;
        let params = pool.function(function).params.clone();
        let mut fresh = |(param, mark): (&Term, &str)| {
            pool.variable(&format!("{}{mark}", pool.name(*param).unwrap_or_default()), pool.sort(*param))
        };
        let marked = ["", "!"].into_iter().flat_map(|mark| params.iter().map(move |param| (param, mark)));
        let both: Vec<Term> = marked.map(&mut fresh).collect();
        let (now, next) = both.split_at(params.len());

        let holds_now = self.predicate(invariant, "the invariant", now)?;
        let holds_next = self.predicate(invariant, "the invariant", next)?;
        let pre = self.predicate(pre, "the precondition", now)?;
        let trans = self.predicate(trans, "the transition relation", &both)?;
        let post = self.predicate(post, "the postcondition", now)?;
        let step = self.problem.pool.app(Op::And, &[holds_now, trans]);
        self.add_clause(now, pre, holds_now);
        self.add_clause(&both, step, holds_next);
        self.add_clause(now, holds_now, post);
        Ok(())
    }

    fn add_clause(&mut self, variables: &[Term], body: Term, head: Term) {
        let rule = self.problem.pool.app(Op::Implies, &[body, head]);
        let clause = self.quantify(Op::Forall, variables, rule);
        self.problem.constraints.push(clause);
    }

    /// The position of the unknown that `node` must name.
    pub fn unknown(&self, node: Node) -> Result<usize> {
        let function = self.function(node)?;
        let position = self.problem.unknowns.iter().position(|unknown| unknown.function == function);
        position.ok_or_else(|| self.tree.expected(node, "a function to synthesise"))
    }

    fn function(&self, node: Node) -> Result<Fun> {
        let name = self.tree.name(node)?;
        match self.lookup(name) {
            Some(Meaning::Operator(Op::Call(function))) => Ok(function),
            Some(_) => Err(self.tree.expected(node, "a declared function")),
            None => Err(self.undeclared(node, "function", name)),
        }
    }

    /// The call on `args` of the function at `node`, which must be a predicate over them.
    fn predicate(&mut self, node: Node, role: &str, args: &[Term]) -> Result<Term> {
        let function = self.function(node)?;
        let pool = &mut self.problem.pool;
        let call = pool.try_app(Op::Call(function), args).ok().filter(|&call| pool.sort(call) == Sort::Bool);
        let call = call.ok_or_else(|| {
            let signature = |params: &[Term], result| {
                let sorts: Vec<_> =
                    params.iter().map(|&it| pool.show_sort(pool.sort(it)).to_string()).collect();
                format!("({}) {}", sorts.join(" "), pool.show_sort(result))
            };
            let function = pool.function(function);
            let (expected, found) = (signature(args, Sort::Bool), signature(&function.params, function.sort));
            let name = quote(&function.name);
            Error::mistake(node, format!("{role} must have the signature {expected}, but {name} has {found}"))
        })?;
        self.note_call(node, call).and(Ok(call))
    }
}
