//! The operators of datatypes. One name serves every instance of a family, and the arguments tell which is meant.

use alchemist_term::{Args, ConstructorId, Op, Pool, Sort, Symbol, Term};

use crate::elaborate::Elaborator;
use crate::error::{Error, Result, quote};
use crate::scope::Meaning;
use crate::sexp::Node;

/// Notes in `args` what each of the placeholders `params` must be for `pattern` to be `sort`. Where they
/// disagree, the application will say so, unless it is only an integer among reals.
fn infer(pool: &Pool, pattern: Sort, sort: Sort, params: &[Sort], args: &mut [Option<Sort>]) {
    if let Some(position) = params.iter().position(|&param| param == pattern) {
        if args[position].is_none() || (args[position], sort) == (Some(Sort::Int), Sort::Real) {
            args[position] = Some(sort);
        }
        return;
    }
    for (pattern, part) in pool.sort_parts(pattern).into_iter().zip(pool.sort_parts(sort)) {
        infer(pool, pattern, part, params, args);
    }
}

/// `subject` with `value` in one field, or as it is if another constructor has made it.
pub(crate) fn updated(pool: &mut Pool, id: ConstructorId, field: u32, subject: Term, value: Term) -> Term {
    let count = pool.constructor(id).fields.len() as u32;
    let mut fields: Args = (0..count).map(|at| pool.app(Op::Field(id, at), &[subject])).collect();
    fields[field as usize] = value;
    let changed = pool.app(Op::Construct(id), &fields);
    if pool.constructors(pool.constructor(id).datatype).len() == 1 {
        return changed;
    }
    let test = pool.app(Op::Is(id), &[subject]);
    pool.app(Op::Ite, &[test, changed, subject])
}

impl Elaborator<'_> {
    /// The constructor that `node` must name.
    pub fn constructor(&self, node: Node) -> Result<ConstructorId> {
        self.as_constructor(node).ok_or_else(|| self.tree.expected(node, "a constructor"))
    }

    pub fn as_constructor(&self, node: Node) -> Option<ConstructorId> {
        match self.problem.scope.get(self.tree.symbol(node)?, self.horizon)? {
            Meaning::Operator(Op::Construct(id)) => Some(id),
            _ => None,
        }
    }

    /// The constructor of `sort` that `node` must name, as in `(as nil (List Int))` or in a pattern.
    pub fn constructor_of(&self, node: Node, sort: Sort, what: &str) -> Result<ConstructorId> {
        let pool = &self.problem.pool;
        let named = self.constructor(node)?;
        let id = pool.counterpart(named, sort).unwrap_or(named);
        self.expect_sort(node, Sort::Declared(pool.constructor(id).datatype), sort, what).and(Ok(id))
    }

    /// `op`, which stands at `head`, for the instance that `args` are of.
    pub fn specialise(&mut self, head: Node, op: Op, args: &[Term]) -> Result<Op> {
        let pool = &self.problem.pool;
        let of_subject = |id| args.first().and_then(|&it| pool.counterpart(id, pool.sort(it))).unwrap_or(id);
        match op {
            Op::Field(id, field) => Ok(Op::Field(of_subject(id), field)),
            Op::Is(id) => Ok(Op::Is(of_subject(id))),
            Op::Construct(id) => self.constructor_for(head, id, args).map(Op::Construct),
            _ => Ok(op),
        }
    }

    fn constructor_for(&mut self, head: Node, id: ConstructorId, args: &[Term]) -> Result<ConstructorId> {
        let pool = &mut self.problem.pool;
        let constructor = pool.constructor(id);
        let family = constructor.datatype;
        let params = pool.sort_args(family);
        if params.is_empty() || pool.family(family) != family || args.len() != constructor.fields.len() {
            return Ok(id);
        }
        let mut sorts = vec![None; params.len()];
        for (field, &arg) in constructor.fields.iter().zip(args) {
            infer(pool, field.1, pool.sort(arg), params, &mut sorts);
        }
        let Some(sorts) = sorts.into_iter().collect::<Option<Vec<_>>>() else {
            if !pool.is_ambiguous(id) {
                return Ok(id);
            }
            let (name, sort) = (Symbol(&constructor.name), Symbol(pool.sort_name(family)));
            let form = quote(&format!("(as {name} ({sort}{}))", " SORT".repeat(params.len())));
            return Err(Error::mistake(
                head,
                format!("{} could be of several sorts; write {form}", quote(&constructor.name)),
            ));
        };
        let instance = Sort::Declared(pool.instance(family, &sorts));
        self.check_size(head, instance)?;
        self.complete_instances(head)?;
        Ok(self.problem.pool.counterpart(id, instance).expect("an instance has its family's constructors"))
    }

    /// The term `((_ update selector) subject value)`.
    pub fn update(&mut self, head: Node, selector: Node, operands: &[Node], args: Args) -> Result<Term> {
        let name = self.tree.name(selector)?;
        let op = self.operator(name).map(|op| self.specialise(head, op, &args)).transpose()?;
        let Some(Op::Field(id, field)) = op else { return Err(self.tree.expected(selector, "a selector")) };
        self.update_field(head, &format!("(_ update {})", Symbol(name)), (id, field), operands, args)
    }

    /// The same for a field that is known. The operator is written as `text`.
    pub fn update_field(
        &mut self,
        head: Node,
        text: &str,
        (id, field): (ConstructorId, u32),
        operands: &[Node],
        mut args: Args,
    ) -> Result<Term> {
        let constructor = self.problem.pool.constructor(id);
        let sorts = [Sort::Declared(constructor.datatype), constructor.fields[field as usize].1];
        self.expect_arguments(head, operands, &mut args, &sorts)?;
        let meaning = |pool: &mut Pool, params: &[Term]| updated(pool, id, field, params[0], params[1]);
        Ok(self.problem.pool.derived(text, Op::Field(id, field), &args, meaning))
    }
}
