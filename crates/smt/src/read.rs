//! Z3's terms as ours. Operators are known by name: their numbers differ between versions of Z3.

use alchemist_term::{
    Array, BitVec, FloatOp, Number, Op, Pool, SeqOp, Sort, StrOp, Term, Value, apply, string,
};
use rustc_hash::FxHashMap;
use z3_sys::{AstKind, SortKind, Z3_L_TRUE, Z3_L_UNDEF, Z3_ast, Z3_func_decl};

use crate::Smt;
use crate::context::text;
use crate::sequence::power;
use crate::set::pointwise;

impl Smt {
    /// The value that `ast` spells, if it is one that we can name.
    pub(crate) fn read_value(&self, root: Z3_ast) -> Option<Value> {
        self.read_value_with(root, &|_| None)
    }

    /// The same in a model. Z3 4.8.12 only names an array within another value, so that has to be evaluated in turn.
    pub(crate) fn read_value_with(
        &self,
        root: Z3_ast,
        evaluate: &dyn Fn(Z3_ast) -> Option<Z3_ast>,
    ) -> Option<Value> {
        // A model's array is a chain of stores, which may be far longer than the stack is deep.
        let mut values: Vec<Value> = Vec::new();
        let mut stack = vec![(root, false)];
        while let Some((ast, has_arguments)) = stack.pop() {
            if let Some((value, _)) = self.read_constant(ast) {
                values.push(value);
                continue;
            } else if z3!(Z3_is_as_array(self.raw(), ast)) {
                stack.push((evaluate(ast).filter(|&array| !z3!(Z3_is_as_array(self.raw(), array)))?, false));
                continue;
            } else if z3!(Z3_is_lambda(self.raw(), ast)) {
                values.push(self.read_set(z3!(Z3_get_quantifier_body(self.raw(), ast))?)?);
                continue;
            }
            let (declaration, args) = self.application(ast)?;
            if !has_arguments {
                stack.push((ast, true));
                stack.extend(args.iter().rev().map(|&arg| (arg, false)));
                continue;
            }
            let mut args = values.split_off(values.len() - args.len());
            values.push(match self.operator(declaration) {
                Some(op @ (Op::Construct(_) | Op::Store | Op::Float(FloatOp::FromFields))) => {
                    apply(op, args.iter())
                }
                Some(op @ (Op::Seq(SeqOp::Unit | SeqOp::Concat) | Op::Str(StrOp::Concat))) => {
                    apply(op, args.iter())
                }
                _ if matches!(&*self.name(declaration)?, "str.power" | "seq.power") => power(&args)?,
                _ if self.name(declaration)? == "seq.empty" => Value::Seq([].into()),
                _ if self.name(declaration)? == "map" => {
                    let mapped = z3!(Z3_get_decl_func_decl_parameter(self.raw(), declaration, 0))?;
                    let is_connective = |op: &Op| matches!(op, Op::And | Op::Or | Op::Not);
                    pointwise(self.operator(mapped).filter(is_connective)?, &args)?
                }
                _ if self.name(declaration)? == "const" => Array::constant(args.pop()?).into(),
                _ => return None,
            });
        }
        values.pop()
    }

    /// Z3 4.8.12 writes an array of truths as a formula that compares its index with some values.
    fn read_set(&self, formula: Z3_ast) -> Option<Value> {
        let mut indices = Vec::new();
        let elsewhere = self.holds_at(formula, None, &mut indices)?;
        let mut set = Array::constant(elsewhere.into()).into();
        for index in indices {
            let truth = self.holds_at(formula, Some(index), &mut Vec::new())?;
            set = apply(Op::Store, [set, self.read_value(index)?, truth.into()].iter());
        }
        Some(set)
    }

    /// Whether such a formula holds at `index`, or else at any that it does not name. It adds those that
    /// it does to `named`.
    fn holds_at(&self, formula: Z3_ast, index: Option<Z3_ast>, named: &mut Vec<Z3_ast>) -> Option<bool> {
        let (declaration, args) = self.application(formula)?;
        let op = self.operator(declaration)?;
        if let (Op::Eq, &[variable, value]) = (op, &args[..])
            && z3!(Z3_get_ast_kind(self.raw(), variable)) == AstKind::Var
        {
            named.push(value);
            return Some(index == Some(value));
        }
        let truths = args.iter().map(|&arg| self.holds_at(arg, index, named).map(Value::from));
        let truths: Vec<Value> = truths.collect::<Option<_>>()?;
        if matches!(op, Op::Not | Op::And | Op::Or) { apply(op, truths.iter()).as_bool() } else { None }
    }

    /// The term that `root` is, if it has only symbols that we know.
    pub(crate) fn read(&self, pool: &mut Pool, root: Z3_ast) -> Option<Term> {
        self.read_under(pool, root, &[])
    }

    /// Z3 counts bound variables from the innermost, which is the last of `bound`.
    fn read_binding(&self, pool: &mut Pool, ast: Z3_ast, bound: &[Term]) -> Option<Term> {
        let c = self.raw();
        if z3!(Z3_get_ast_kind(c, ast)) == AstKind::Var {
            return bound.iter().nth_back(z3!(Z3_get_index_value(c, ast)) as usize).copied();
        }
        let op = if z3!(Z3_is_quantifier_forall(c, ast)) {
            Op::Forall
        } else {
            z3!(Z3_is_quantifier_exists(c, ast)).then_some(Op::Exists)?
        };
        let mut all = bound.to_vec();
        for position in 0..z3!(Z3_get_quantifier_num_bound(c, ast)) {
            let sort = z3!(Z3_get_quantifier_bound_sort(c, ast, position))?;
            let sort = *self.0.dictionary.borrow().sorts.iter().find(|(_, known)| **known == sort)?.0;
            all.push(pool.variable("bound", sort));
        }
        let body = self.read_under(pool, z3!(Z3_get_quantifier_body(c, ast))?, &all)?;
        Some(pool.quantify(op, &all[bound.len()..], body))
    }

    fn read_under(&self, pool: &mut Pool, root: Z3_ast, bound: &[Term]) -> Option<Term> {
        let mut done: FxHashMap<Z3_ast, Term> = FxHashMap::default();
        let mut stack = vec![root];
        while let Some(&ast) = stack.last() {
            let known = done.get(&ast).or(self.0.dictionary.borrow().variables.get(&ast)).copied();
            let term = match known
                .or_else(|| self.read_constant(ast).map(|(value, sort)| pool.constant(value, sort)))
            {
                Some(term) => term,
                None if !z3!(Z3_is_app(self.raw(), ast)) => self.read_binding(pool, ast, bound)?,
                None => {
                    let (declaration, args) = self.application(ast)?;
                    let Some(args) =
                        args.iter().map(|arg| done.get(arg).copied()).collect::<Option<Vec<_>>>()
                    else {
                        stack.extend(args);
                        continue;
                    };
                    match self.operator(declaration)? {
                        Op::Select if matches!(pool.sort(args[0]), Sort::Function(_)) => {
                            pool.try_app(Op::Apply, &args).ok()?
                        }
                        op => pool.try_app(op, &args).ok()?,
                    }
                }
            };
            done.insert(ast, term);
            stack.pop();
        }
        Some(done[&root])
    }

    fn read_constant(&self, ast: Z3_ast) -> Option<(Value, Sort)> {
        let c = self.raw();
        let sort = z3!(Z3_get_sort(c, ast))?;
        let number = || {
            let is_numeral = z3!(Z3_get_ast_kind(c, ast)) == AstKind::Numeral;
            is_numeral.then(|| text(z3!(Z3_get_numeral_string(c, ast)))?.parse::<Number>().ok())?
        };
        match z3!(Z3_get_sort_kind(c, sort)) {
            SortKind::Bool => {
                let truth = z3!(Z3_get_bool_value(c, ast));
                (truth != Z3_L_UNDEF).then(|| ((truth == Z3_L_TRUE).into(), Sort::Bool))
            }
            SortKind::Int => Some((number()?.into(), Sort::Int)),
            SortKind::Real => Some((number()?.into(), Sort::Real)),
            SortKind::Bv => {
                let (bits, width) =
                    (number()?.to_big().to_integer().into_parts().1, z3!(Z3_get_bv_sort_size(c, sort)));
                Some((BitVec::new(width, bits).into(), Sort::BitVec(width)))
            }
            SortKind::FloatingPoint => self.read_float(ast, sort),
            SortKind::RoundingMode => self.read_rounding_mode(ast),
            _ if z3!(Z3_is_string(c, ast)) => {
                let codes = string::unescape(&text(z3!(Z3_get_string(c, ast)))?);
                Some((Value::String(codes.into()), Sort::String))
            }
            _ => None,
        }
    }

    pub(crate) fn application(&self, ast: Z3_ast) -> Option<(Z3_func_decl, Vec<Z3_ast>)> {
        let c = self.raw();
        let app = z3!(Z3_is_app(c, ast)).then(|| z3!(Z3_to_app(c, ast)))??;
        let args =
            (0..z3!(Z3_get_app_num_args(c, app))).map(|position| z3!(Z3_get_app_arg(c, app, position)));
        Some((z3!(Z3_get_app_decl(c, app))?, args.collect::<Option<_>>()?))
    }

    pub(crate) fn name(&self, declaration: Z3_func_decl) -> Option<String> {
        let symbol = z3!(Z3_get_decl_name(self.raw(), declaration))?;
        text(z3!(Z3_get_symbol_string(self.raw(), symbol)))
    }

    pub(crate) fn operator(&self, declaration: Z3_func_decl) -> Option<Op> {
        if let Some(&op) = self.0.dictionary.borrow().operators.get(&declaration) {
            return Some(op);
        }
        let c = self.raw();

        let index = |position| z3!(Z3_get_decl_int_parameter(c, declaration, position)) as u32;
        match self.name(declaration)?.as_str() {
            "if" => Some(Op::Ite),
            "extract" => Some(Op::Extract(index(0), index(1))),
            "zero_extend" => Some(Op::ZeroExtend(index(0))),
            "sign_extend" => Some(Op::SignExtend(index(0))),
            // Z3 has its own names for divisions whose divisor it knows not to be 0.
            name => Op::from_name(name.strip_suffix("_i").unwrap_or(name)),
        }
    }
}
