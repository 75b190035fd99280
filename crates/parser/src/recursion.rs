//! The commands `define-fun-rec` and `define-funs-rec`.

use alchemist_term::Function;

use crate::binder::terms;
use crate::elaborate::Elaborator;
use crate::error::{Error, Result};
use crate::sexp::Node;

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
            self.check_free_of_oracles(body, term)?;
            self.problem.scope.recursive.push((function, term));
        }
        Ok(())
    }
}
