//! Functions as values: `lambda`, application, and a function's name as a term.

use alchemist_term::{Args, Fun, Op, Sort, Symbol, Term};

use crate::binder::terms;
use crate::elaborate::Elaborator;
use crate::error::{Error, Result};
use crate::sexp::Node;

impl Elaborator<'_> {
    /// The term `(lambda ...)`.
    #[inline(never)]
    pub fn lambda(&mut self, node: Node, operands: &[Node]) -> Result<Term> {
        let [variables, body] = *operands else {
            return Err(Error::mistake(node, "`lambda` takes a list of variables and one term"));
        };
        self.problem.scope.is_higher_order = true;
        let bindings = self.sorted_variables(variables)?;
        let params = terms(&bindings);
        let body = self.with(bindings, |this| this.term(body))?;
        let lambda = self.problem.pool.lambda(&params, body);
        self.check_size(node, self.problem.pool.sort(lambda)).and(Ok(lambda))
    }

    /// The term `(@ function operands...)`.
    #[inline(never)]
    pub fn explicit_application(&mut self, node: Node, operands: &[Node]) -> Result<Term> {
        let [head, ref operands @ ..] = *operands else {
            return Err(Error::mistake(node, "`@` takes a function and its arguments"));
        };
        self.problem.scope.is_higher_order = true;
        let function = self.function_value(head)?;
        let args = operands.iter().map(|&operand| self.term(operand)).collect::<Result<_>>()?;
        self.apply_value(head, function, operands, args)
    }

    /// The term at `node`, which must have a function sort.
    pub fn function_value(&mut self, node: Node) -> Result<Term> {
        let term = self.term(node)?;
        if self.problem.pool.is_function(term) {
            Ok(term)
        } else {
            Err(self.tree.expected(node, "a function"))
        }
    }

    /// `function`, which was read from `head`, on `args`. They may be fewer than it takes.
    #[inline(never)]
    pub fn apply_value(
        &mut self,
        head: Node,
        function: Term,
        operands: &[Node],
        mut args: Args,
    ) -> Result<Term> {
        let (mut sorts, _) = self.problem.pool.uncurried(self.problem.pool.sort(function));
        sorts.truncate(args.len().max(1));
        self.expect_arguments(head, operands, &mut args, &sorts)?;
        args.insert(0, function);
        Ok(self.problem.pool.app(Op::Apply, &args))
    }

    /// Whether a call of `function` on so many arguments is right only as a function's value is applied.
    /// Until a script has shown that it has such values, it is far likelier to have miscounted.
    pub fn is_curried(&self, function: Fun, count: usize) -> bool {
        self.problem.scope.is_higher_order && self.problem.pool.function(function).params.len() != count
    }

    /// The call of `function` on fewer or more `args` than it has parameters.
    #[inline(never)]
    pub fn curried_call(&mut self, head: Node, function: Fun, operands: &[Node], args: Args) -> Result<Term> {
        let pool = &mut self.problem.pool;
        let declared = pool.function(function).clone();
        let count = declared.params.len();
        if args.len() > count && matches!(declared.sort, Sort::Function(_)) {
            let result = self.apply(head, Op::Call(function), &operands[..count], args[..count].into())?;
            return self.apply_value(head, result, &operands[count..], args[count..].into());
        } else if args.len() > count {
            return self.apply(head, Op::Call(function), operands, args);
        }
        let name = Symbol(&declared.name).to_string();
        let value = pool.derived(&name, Op::Call(function), &[], |pool, _| pool.as_value(function));
        if args.is_empty() { Ok(value) } else { self.apply_value(head, value, operands, args) }
    }
}
