//! Terms as linear forms, and linear forms as their shortest terms.

use rustc_hash::FxHashMap;

use crate::{Args, Comparison, Linear, Number, Op, Pool, Relation, Sort, Term, Value};

/// Reading. Whatever is not linear, such as an `ite` or a `div`, counts as a variable.
impl Pool {
    /// The linear form of a numeric term.
    pub fn linear(&self, root: Term) -> Linear<Term> {
        let is_linear = |term| {
            matches!(self.op(term), Op::Add | Op::Sub | Op::Mul | Op::Divide | Op::ToReal | Op::Coerce)
        };
        let plain = |term| match self.value(term).and_then(Value::as_number) {
            Some(number) => Linear::constant(number.clone()),
            None => Linear::variable(term),
        };
        if !is_linear(root) {
            return plain(root);
        }
        let mut forms: FxHashMap<Term, Linear<Term>> = FxHashMap::default();
        for term in self.walk(&[root], is_linear) {
            let parts = || self.args(term).iter().map(|arg| &forms[arg]).collect::<Vec<_>>();
            let form = is_linear(term).then(|| combine(self.op(term), &parts())).flatten();
            forms.insert(term, form.unwrap_or_else(|| plain(term)));
        }
        forms.remove(&root).expect("the walk ends at its root")
    }

    /// What `left op right` says, for numbers and an order or `=`, in its normal form.
    pub fn compare(&self, op: Op, left: Term, right: Term) -> Option<Comparison<Term>> {
        let (relation, low, high) = match op {
            Op::Le => (Relation::Le, left, right),
            Op::Lt => (Relation::Lt, left, right),
            Op::Ge => (Relation::Le, right, left),
            Op::Gt => (Relation::Lt, right, left),
            Op::Eq if self.sort(left).is_numeric() => (Relation::Eq, left, right),
            _ => return None,
        };
        Some(self.normalised(&Comparison { form: &self.linear(low) - &self.linear(high), relation }))
    }

    /// What `atom` says, if it compares two numbers.
    pub fn as_comparison(&self, atom: Term) -> Option<Comparison<Term>> {
        if let &[left, right] = self.args(atom) { self.compare(self.op(atom), left, right) } else { None }
    }

    /// `comparison` in the normal form for the sorts of its variables.
    pub fn normalised(&self, comparison: &Comparison<Term>) -> Comparison<Term> {
        comparison.normalised(self.has_integer_variables(&comparison.form))
    }

    /// Whether every product in `root` has at most one factor that varies, and no divisor varies.
    pub fn is_linear(&self, root: Term) -> bool {
        let varying = self.containing(&[root], |term| matches!(self.op(term), Op::Var(_) | Op::Call(_)));
        varying.iter().all(|&term| {
            let varies = self.args(term).iter().map(|arg| varying.contains(arg));
            match self.op(term) {
                Op::Mul => varies.filter(|&varies| varies).count() <= 1,
                Op::Divide | Op::Div | Op::Mod => !varies.skip(1).any(|varies| varies),
                _ => true,
            }
        })
    }

    /// Whether every variable of `form` is an `Int`.
    pub fn has_integer_variables(&self, form: &Linear<Term>) -> bool {
        form.terms().iter().all(|&(variable, _)| self.sort(variable) == Sort::Int)
    }

    /// Whether `form` can be written as an `Int` term without rounding.
    pub fn is_integral(&self, form: &Linear<Term>) -> bool {
        self.has_integer_variables(form) && form.content().is_integer() && form.constant.is_integer()
    }
}

fn combine(op: Op, parts: &[&Linear<Term>]) -> Option<Linear<Term>> {
    let (&first, rest) = parts.split_first()?;
    match op {
        Op::Sub if rest.is_empty() => Some(-first),
        Op::Sub => Some(first - &combine(Op::Add, rest)?),
        Op::Add => {
            let constant = parts.iter().fold(Number::ZERO, |sum, part| sum + &part.constant);
            Some(Linear::new(parts.iter().flat_map(|part| part.terms()).cloned(), constant))
        }
        _ => rest.iter().try_fold(first.clone(), |left, &right| {
            match (left.as_constant(), right.as_constant()) {
                (Some(factor), _) | (_, Some(factor)) if factor.is_huge() => None,
                (_, Some(divisor)) if op == Op::Divide => {
                    (!divisor.is_zero()).then(|| &left * &(Number::ONE / divisor))
                }
                (_, Some(factor)) => Some(&left * factor),
                (Some(factor), None) if op == Op::Mul => Some(right * factor),
                _ => None,
            }
        }),
    }
}

/// Writing.
impl Pool {
    /// A short term of `sort` for `form`. An `Int` term is rounded down where it has to be.
    pub fn sum(&mut self, form: &Linear<Term>, sort: Sort) -> Term {
        if sort == Sort::Int && !self.is_integral(form) {
            return self.floor(form);
        }
        let plain = self.plain_sum(form, sort);
        let common = form.content().gcd(&form.constant);
        let is_at_hand = common.is_integer() || form.terms().iter().any(|(_, factor)| factor.abs() == common);
        if common.is_one() || !is_at_hand || form.terms().len() < 2 {
            return plain;
        }
        let factors =
            [self.number(common.clone(), sort), self.plain_sum(&(form * &(Number::ONE / common)), sort)];
        let factored = self.app(Op::Mul, &factors);
        self.shorter(plain, factored)
    }

    fn floor(&mut self, form: &Linear<Term>) -> Term {
        if !self.has_integer_variables(form) {
            let real = self.sum(form, Sort::Real);
            return self.app(Op::ToInt, &[real]);
        }
        let divisor = form.content().denominator();
        let mut dividend = form * &divisor;
        dividend.constant = dividend.constant.floor();
        let parts = [self.sum(&dividend, Sort::Int), self.number(divisor.clone(), Sort::Int)];
        if divisor.is_one() { parts[0] } else { self.app(Op::Div, &parts) }
    }

    fn plain_sum(&mut self, form: &Linear<Term>, sort: Sort) -> Term {
        let (mut added, mut subtracted) = (Args::new(), Args::new());
        for (variable, coefficient) in form.terms() {
            let variable =
                if self.sort(*variable) == sort { *variable } else { self.app(Op::ToReal, &[*variable]) };
            let side = if coefficient.is_positive() { &mut added } else { &mut subtracted };
            side.push(match coefficient.abs() {
                factor if factor.is_one() => variable,
                factor => {
                    let factor = self.number(factor, sort);
                    self.app(Op::Mul, &[factor, variable])
                }
            });
        }
        match &form.constant {
            constant if form.terms().is_empty() => return self.number(constant.clone(), sort),
            constant if constant.is_positive() => added.push(self.number(constant.clone(), sort)),
            constant if constant.is_negative() => subtracted.push(self.number(-constant, sort)),
            _ => {}
        }
        let mut total = |terms: &[Term]| if let &[only] = terms { only } else { self.app(Op::Add, terms) };
        match (added.is_empty(), subtracted.is_empty()) {
            (_, true) => return total(&added),
            (true, _) => subtracted = [total(&subtracted)].into_iter().collect(),
            _ => subtracted.insert(0, total(&added)),
        }
        self.app(Op::Sub, &subtracted)
    }

    /// A short formula for `comparison`, with no minus sign where that can be avoided.
    pub fn atom(&mut self, comparison: &Comparison<Term>) -> Term {
        let Comparison { mut form, mut relation } = self.normalised(comparison);
        if let Some(constant) = form.as_constant() {
            return self.bool(relation.admits(constant.sign()));
        }
        let sort = if self.has_integer_variables(&form) { Sort::Int } else { Sort::Real };
        if sort == Sort::Int && relation == Relation::Le && form.constant.is_one() {
            (form.constant, relation) = (Number::ZERO, Relation::Lt);
        }
        if form.constant.to_decimal().is_none()
            && form.terms().iter().all(|(_, factor)| !factor.abs().is_one())
        {
            form = &form * &form.constant.denominator();
        }
        // The first variable stands on the left.
        let turned = form.terms()[0].1.is_negative();
        let form = if turned { -&form } else { form };
        let (mut left, mut right) = form.sides();
        if right.terms().is_empty() {
            (left.constant, right.constant) = (Number::ZERO, -&form.constant);
        }
        let op = match (relation, turned) {
            (Relation::Eq, _) => Op::Eq,
            (Relation::Le, false) => Op::Le,
            (Relation::Lt, false) => Op::Lt,
            (Relation::Le, true) => Op::Ge,
            (Relation::Lt, true) => Op::Gt,
        };
        let sides = [self.sum(&left, sort), self.sum(&right, sort)];
        self.app(op, &sides)
    }

    /// `root` with `x - k * (div x k)` written as `(mod x k)` wherever that is shorter.
    pub fn with_remainders(&mut self, root: Term) -> Term {
        self.rewrite(root, |pool, term, args| {
            let term = pool.with_args(term, args);
            let form =
                if pool.sort(term) == Sort::Int && args.len() > 1 { pool.linear(term) } else { return term };
            let mut best = term;
            for &(quotient, ref factor) in form.terms() {
                if let (Op::Div, &[dividend, divisor]) = (pool.op(quotient), pool.args(quotient))
                    && let Some(times) =
                        pool.linear(divisor).as_constant().filter(|k| k.is_positive()).map(|k| factor / k)
                    && times.is_integer()
                {
                    let remainder = Linear::variable(pool.app(Op::Mod, &[dividend, divisor]));
                    let rest = form.plus_multiple(&-factor, &Linear::variable(quotient));
                    let other = pool
                        .sum(&rest.plus_multiple(&times, &(&pool.linear(dividend) - &remainder)), Sort::Int);
                    best = pool.shorter(best, other);
                }
            }
            best
        })
    }

    /// The number of `sort` that is 1 where `formula` holds, and else 0.
    pub fn indicator(&mut self, formula: Term, sort: Sort) -> Term {
        let parts = [formula, self.number(Number::ONE, sort), self.number(Number::ZERO, sort)];
        self.app(Op::Ite, &parts)
    }

    /// The term with fewer symbols, or the first.
    pub fn shorter(&self, first: Term, second: Term) -> Term {
        if self.size(second) < self.size(first) { second } else { first }
    }
}
