//! Why a formula holds at a point.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Op, Pool, Program, Sort, Term, Value};

impl Pool {
    /// Literals that hold where `variables` have `values`, and that together imply `formula`. They
    /// have no `ite`, and a failed equation of numbers is the inequality that holds instead.
    /// `None` unless the formula evaluates to true there.
    pub fn implicant(&mut self, formula: Term, variables: &[Term], values: Vec<Value>) -> Option<Vec<Term>> {
        let formula = self.simplify(formula);
        let subterms = self.subterms(&[formula]);
        let mut program = Program::new(self, variables, &subterms);
        program.run(values);
        let value: FxHashMap<Term, &Value> = subterms.iter().copied().zip(program.outputs()).collect();
        let (mut literals, mut seen) = (Vec::new(), FxHashSet::default());
        let mut stack = vec![value[&formula].as_bool()?.then_some(formula)?];
        while let Some(term) = stack.pop() {
            let ((op, args), truth) = (self.parts(term), value[&term].as_bool()?);
            match op {
                _ if !seen.insert(term) => {}
                Op::And | Op::Or if truth == (op == Op::Or) => {
                    stack.push(*args.iter().find(|arg| *value[arg] == truth.into())?);
                }
                Op::Ite => {
                    stack.extend([args[0], if value[&args[0]].as_bool()? { args[1] } else { args[2] }])
                }
                Op::And | Op::Or | Op::Not | Op::Xor | Op::Eq if self.sort(args[0]) == Sort::Bool => {
                    stack.extend(args)
                }
                Op::Eq if !truth && self.sort(args[0]).is_numeric() => {
                    let order = if value[&args[0]] < value[&args[1]] { Op::Lt } else { Op::Gt };
                    let literal = self.app(order, &args);
                    literals.push(self.without_choices(literal, &value, &mut stack));
                }
                _ => {
                    let atom = self.without_choices(term, &value, &mut stack);
                    literals.push(if truth { atom } else { self.negate(atom) });
                }
            }
        }
        Some(literals)
    }

    /// `atom` with each `ite` replaced by the branch that it takes. Their conditions join `conditions`.
    fn without_choices(
        &mut self,
        atom: Term,
        value: &FxHashMap<Term, &Value>,
        conditions: &mut Vec<Term>,
    ) -> Term {
        let taken = |pool: &Pool, term| match (pool.op(term), pool.args(term)) {
            (Op::Ite, args) => value[&args[0]].as_bool().map(|truth| if truth { 1 } else { 2 }),
            _ => None,
        };
        let (mut stack, mut seen) = (vec![atom], FxHashSet::default());
        while let Some(term) = stack.pop() {
            let args = self.args(term);
            match taken(self, term) {
                _ if !seen.insert(term) => {}
                Some(branch) => {
                    conditions.push(args[0]);
                    stack.push(args[branch]);
                }
                None => stack.extend(args),
            }
        }
        self.rewrite(atom, |pool, term, args| {
            taken(pool, term).map_or_else(|| pool.with_args(term, args), |at| args[at])
        })
    }
}
