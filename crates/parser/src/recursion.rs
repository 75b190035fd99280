//! The commands `define-fun-rec` and `define-funs-rec`.

use alchemist_term::{Function, Op, Term};
use indexmap::IndexSet;

use crate::Problem;
use crate::binder::terms;
use crate::elaborate::Elaborator;
use crate::error::{Error, Result};
use crate::sexp::Node;

impl Problem {
    /// The free variables and the undefined functions that `term` reads, through macros and recursive functions too.
    pub(crate) fn symbols_read(&mut self, term: Term) -> IndexSet<Op> {
        let pool = &mut self.pool;
        let mut symbols = IndexSet::new();
        let mut waiting = vec![(term, Vec::new())];
        while let Some((term, params)) = waiting.pop() {
            let meaning = pool.inline(term);
            let variables = pool.free_variables(&[meaning]).into_iter().filter(|it| !params.contains(it));
            symbols.extend(variables.map(|variable| pool.op(variable)));
            for part in pool.subterms(&[meaning]) {
                if let op @ Op::Call(function) = pool.op(part)
                    && symbols.insert(op)
                    && let Some(&(_, body)) = self.scope.recursive.iter().find(|it| it.0 == function)
                {
                    waiting.push((body, pool.function(function).params.clone()));
                }
            }
        }
        symbols
    }
}

impl Elaborator<'_> {
    /// The command `(define-funs-rec heads bodies)`.
    pub fn define_funs_rec(&mut self, heads: Node, bodies: Node) -> Result<()> {
        let tree = self.tree;
        let signatures = tree.list(heads, "a list such as `((f ((x Int)) Int))`")?;
        let terms = tree.list(bodies, "a list of terms")?;
        if signatures.len() != terms.len() {
            return Err(Error::mistake(bodies, "each function needs one body"));
        }
        let definition = |(&signature, &body): (&Node, &Node)| match *tree.items(signature) {
            [name, params, sort] => Ok([name, params, sort, body]),
            _ => Err(tree.expected(signature, "`(NAME ((NAME SORT)...) SORT)`")),
        };
        self.define_recursive(&signatures.iter().zip(terms).map(definition).collect::<Result<Vec<_>>>()?)
    }

    /// Adds functions that may call each other, each given by its name, parameters, sort and body.
    pub fn define_recursive(&mut self, definitions: &[[Node; 4]]) -> Result<()> {
        let mut declared = Vec::new();
        for &[node, params, sort, body] in definitions {
            let name = self.tree.name(node)?.to_owned();
            let bindings = self.sorted_variables(params)?;
            let sort = self.sort(sort)?;
            let function =
                self.declare_function(node, Function { name, params: terms(&bindings), sort, body: None })?;
            declared.push((function, bindings, sort, body));
        }
        for (function, bindings, sort, body) in declared {
            let term = self.with(bindings, |this| this.term_of(body, sort, "the body"))?;
            self.check_free_of_oracles(body, &[term], "a recursive definition")?;
            if !self.problem.scope.weight_symbols.is_empty() {
                let read = self.problem.symbols_read(term);
                if self.problem.scope.weight_symbols.values().any(|it| read.contains(&Op::Call(it.symbol))) {
                    return Err(Error::unsupported(body, "a weight in a recursive definition"));
                }
            }
            self.problem.scope.recursive.push((function, term));
        }
        Ok(())
    }
}
