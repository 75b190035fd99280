//! The ways to see a term in normal form as some operator applied to other such terms.

use alchemist_term::{Args, Comparison, Linear, Number, Op, Pool, Relation, Sort, Term, Value};
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// An operator of many operands splits in ways that multiply, and the plainest come first.
const MOST_NESTINGS: usize = 16;
/// A constant of more than so many coins is built by halving, and not coin by coin.
const MOST_COINS: i64 = 4;

type Form = Linear<Term>;

pub(super) struct Splitter {
    /// The grammar's constants other than 0, from which other constants are built.
    coins: Vec<Number>,
    /// Some of its variables, as `x - x` is 0 and `x <= x` is true.
    variables: Vec<Term>,
    /// Whether it can multiply, and so build a constant by Horner's rule.
    has_product: bool,
    sizes: FxHashMap<Term, usize>,
}

impl Splitter {
    pub fn new(pool: &Pool, terminals: impl Iterator<Item = Term>, has_product: bool) -> Splitter {
        let (constants, others): (Vec<Term>, Vec<Term>) =
            terminals.partition(|&term| pool.value(term).is_some());
        let numbers = constants.into_iter().filter_map(|term| pool.value(term)?.as_number().cloned());
        let coins = numbers
            .filter(|number| !number.is_zero())
            .flat_map(|coin| [-&coin, coin])
            .sorted()
            .dedup()
            .collect();
        let variables = others.into_iter().unique_by(|&term| pool.sort(term)).collect();
        Splitter { coins, variables, has_product, sizes: FxHashMap::default() }
    }

    /// [`Pool::size`], remembered.
    pub fn size(&mut self, pool: &Pool, term: Term) -> usize {
        if let Some(&size) = self.sizes.get(&term) {
            return size;
        }
        let size = pool
            .args(term)
            .iter()
            .map(|&arg| self.size(pool, arg))
            .fold(pool.head_size(term), usize::saturating_add);
        self.sizes.insert(term, size);
        size
    }

    /// Lists of arguments, of the sorts of `like`, on which `op` means `goal`.
    pub fn split(&self, pool: &mut Pool, goal: Term, op: Op, like: &[Term]) -> Vec<Args> {
        let sort = pool.sort(like[0]);
        let mut ways: Vec<Args> = match (op, like.len()) {
            (Op::Add | Op::Mul | Op::And | Op::Or, 3..) => {
                let pairs = self.split(pool, goal, op, &like[..2]);
                let mut nest = |pair: Args| {
                    let rests = self.split(pool, pair[1], op, &like[1..]);
                    rests.into_iter().map(move |rest| [pair[0]].into_iter().chain(rest).collect())
                };
                pairs.into_iter().flat_map(&mut nest).take(MOST_NESTINGS).collect()
            }
            (Op::Add | Op::Sub | Op::Mul | Op::Divide | Op::ToReal | Op::Coerce, 1 | 2) => {
                let forms = [pool.linear(goal)].into_iter().chain(by_quotient(pool, goal));
                written(
                    pool,
                    sort,
                    forms.flat_map(|form| self.operands(pool, &form, op, like.len(), sort)).collect(),
                )
            }
            (Op::Le | Op::Lt | Op::Ge | Op::Gt | Op::Eq, 2) if sort.is_numeric() => {
                written(pool, sort, self.sides(pool, goal, op, sort))
            }
            (Op::Not, _) => vec![Args::from_slice(&[pool.negate_each(goal)])],
            (Op::And | Op::Or, 2) => {
                let neutral = pool.bool(op == Op::And);
                let halves = halves(pool, goal, op)
                    .into_iter()
                    .flat_map(|[first, rest]| [[first, rest], [rest, first]]);
                halves.chain([[goal, neutral], [goal, goal]]).map(|pair| Args::from_slice(&pair)).collect()
            }
            (Op::Implies, 2) => {
                let halves = halves(pool, goal, Op::Or).into_iter();
                halves.map(|[first, rest]| Args::from_slice(&[pool.negate_each(first), rest])).collect()
            }
            (Op::Distinct, 2) => {
                let equation = pool.negate_each(goal);
                self.split(pool, equation, Op::Eq, like)
            }
            (Op::Ite, _) => branches(pool, goal).iter().map(|parts| Args::from_slice(parts)).collect(),
            _ => Vec::new(),
        };
        if pool.op(goal) == op {
            ways.insert(0, Args::from_slice(pool.args(goal)));
        }
        ways.retain(|args| args.iter().map(|&arg| pool.sort(arg)).eq(like.iter().map(|&arg| pool.sort(arg))));
        ways.into_iter().unique().collect()
    }

    fn operands(&self, pool: &Pool, form: &Form, op: Op, arity: usize, sort: Sort) -> Vec<Vec<Form>> {
        let constant = |number: &Number| Form::constant(number.clone());
        let variable =
            self.variables.iter().find(|&&variable| pool.sort(variable) == sort).map(|&x| Form::variable(x));
        let if_zero = variable.filter(|_| form.as_constant().is_some_and(Number::is_zero));
        let common = form.content().gcd(&form.constant);
        let factors = [common.clone(), -common, Number::ONE, -Number::ONE, Number::from(2)]
            .into_iter()
            .chain(self.coins.iter().cloned());
        let factors = factors.filter(|factor| !factor.is_zero());
        match (op, arity) {
            (Op::Sub, 1) => vec![vec![-form]],
            (_, 1) => vec![vec![form.clone()]],
            (Op::Add, _) => self
                .summands(form)
                .into_iter()
                .flat_map(|[a, b]| [vec![a.clone(), b.clone()], vec![b, a]])
                .collect(),
            (Op::Sub, _) => {
                let pairs =
                    self.summands(form).into_iter().flat_map(|[a, b]| [vec![a.clone(), -&b], vec![b, -&a]]);
                pairs.chain(if_zero.map(|x| vec![x.clone(), x])).collect()
            }
            (Op::Mul, _) => {
                // A constant is a multiple of a constant in endless ways, so only a smaller one counts.
                let shrinks = |factor: &Number| (form.content().gcd(&form.constant) / factor).is_integer();
                let pairs = factors
                    .filter(shrinks)
                    .map(|factor| [form * &(Number::ONE / &factor), constant(&factor)]);
                let pairs = pairs.chain(if_zero.map(|x| [x, form.clone()]));
                pairs.flat_map(|[a, b]| [vec![b.clone(), a.clone()], vec![a, b]]).collect()
            }
            _ => {
                let divisor = form.content().gcd(&form.constant).denominator();
                Vec::from_iter((!divisor.is_one()).then(|| vec![form * &divisor, constant(&divisor)]))
            }
        }
    }

    /// Pairs that add up to `form`.
    fn summands(&self, form: &Form) -> Vec<[Form; 2]> {
        let monomial = |(variable, factor): &(Term, Number)| &Form::variable(*variable) * factor;
        let half =
            |number: &Number| (number.abs() / Number::from(2)).floor() * Number::from(number.sign() as i64);
        let mut parts = Vec::new();
        match form.terms() {
            [] => {
                let above = self.coins.partition_point(|coin| *coin < form.constant);
                let is_near = self
                    .coins
                    .last()
                    .is_some_and(|largest| form.constant.abs() <= largest * Number::from(MOST_COINS));
                let nearest = self.coins[above.saturating_sub(1)..].iter().take(2).filter(|_| is_near);
                let nearest =
                    nearest.filter(|&coin| (&form.constant - coin).abs() < form.constant.abs()).cloned();
                // Halving in whole coins keeps the number of goals logarithmic.
                let halved = self.coins.last().map(|largest| half(&(&form.constant / largest)) * largest);
                let bases = [Number::from(2)]
                    .into_iter()
                    .chain(self.coins.last().cloned())
                    .filter(|_| self.has_product);
                let digits = bases.filter_map(|base| form.constant.rem_euclid(&base));
                parts.extend(nearest.chain(halved).chain(digits).map(Form::constant));
            }
            [(variable, factor)] if form.constant.is_zero() => {
                parts.push(monomial(&(*variable, half(factor))))
            }
            [first, ..] => {
                parts.extend([form.sides().0, Form::constant(form.constant.clone()), monomial(first)]);
            }
        }
        parts.push(Form::constant(Number::ZERO));
        parts.into_iter().unique().map(|part| [form - &part, part]).collect()
    }

    /// Pairs of forms between which `op` means `goal`.
    fn sides(&self, pool: &Pool, goal: Term, op: Op, sort: Sort) -> Vec<Vec<Form>> {
        let wanted = match op {
            Op::Le | Op::Ge => Relation::Le,
            Op::Lt | Op::Gt => Relation::Lt,
            _ => Relation::Eq,
        };
        let zero = Form::constant(Number::ZERO);
        let one = Form::constant(Number::ONE);
        let mut pairs = match (pool.as_comparison(goal), pool.value(goal).and_then(Value::as_bool)) {
            (Some(Comparison { form, relation }), _) => {
                let form = match (relation, wanted) {
                    _ if relation == wanted => form,
                    (Relation::Le, Relation::Lt) if pool.has_integer_variables(&form) => &form - &one,
                    _ => return Vec::new(),
                };
                // Without fractions too, for grammars that have none.
                let forms = [form.clone(), &form * &form.constant.denominator()].into_iter().dedup();
                let arrange = |form: Form| {
                    let constant = Form::constant(form.constant.clone());
                    [form.sides().0, &form - &constant, constant, form.clone(), zero.clone()]
                        .map(|left| vec![left.clone(), &left - &form])
                };
                forms.flat_map(arrange).collect_vec()
            }
            (_, Some(truth)) => {
                let variable = self.variables.iter().filter(|&&variable| pool.sort(variable) == sort);
                let same = variable.map(|&x| Form::variable(x)).chain([zero.clone()]).map(|x| [x.clone(), x]);
                let pairs = same.chain([[zero.clone(), one.clone()], [one.clone(), zero.clone()]]);
                pairs
                    .filter(|[a, b]| wanted.admits((a - b).constant.sign()) == truth)
                    .map(Vec::from)
                    .collect()
            }
            _ => Vec::new(),
        };
        match op {
            Op::Ge | Op::Gt => pairs.iter_mut().for_each(|pair| pair.reverse()),
            Op::Eq => pairs.extend(pairs.clone().iter().map(|pair| pair.iter().map(|side| -side).collect())),
            _ => {}
        }
        pairs
    }
}

/// `(mod x k)` as `x - k * (div x k)`.
fn by_quotient(pool: &mut Pool, goal: Term) -> Option<Form> {
    let (Op::Mod, &[dividend, divisor]) = (pool.op(goal), pool.args(goal)) else { return None };
    let factor = -pool.linear(divisor).as_constant().filter(|divisor| !divisor.is_zero())?;
    let quotient = Form::variable(pool.app(Op::Div, &[dividend, divisor]));
    Some(pool.linear(dividend).plus_multiple(&factor, &quotient))
}

/// Those lists of forms that `sort` can hold exactly, as terms.
fn written(pool: &mut Pool, sort: Sort, mut ways: Vec<Vec<Form>>) -> Vec<Args> {
    ways.retain(|forms| sort == Sort::Real || forms.iter().all(|form| pool.is_integral(form)));
    ways.iter().map(|forms| forms.iter().map(|form| pool.sum(form, sort)).collect()).collect()
}

/// Two simpler formulas whose conjunction or disjunction, as `op` says, is `goal`.
fn halves(pool: &mut Pool, goal: Term, op: Op) -> Option<[Term; 2]> {
    let (head, args) = pool.parts(goal);
    match (head, &args[..]) {
        (_, [first, rest @ ..]) if head == op => Some([
            *first,
            if op == Op::And { pool.and(rest.iter().copied()) } else { pool.or(rest.iter().copied()) },
        ]),
        (Op::Not, &[inner]) => {
            let halves = halves(pool, inner, if op == Op::And { Op::Or } else { Op::And })?;
            Some(halves.map(|half| pool.negate(half)))
        }
        (Op::Eq, &[a, b]) if op == Op::And && pool.sort(a).is_numeric() => {
            Some([Op::Le, Op::Ge].map(|order| pool.simple_app(order, &[a, b])))
        }
        (Op::Lt | Op::Gt, &[a, b]) if op == Op::And && pool.sort(a) == Sort::Real => {
            let weak = pool.simple_app(if head == Op::Lt { Op::Le } else { Op::Ge }, &[a, b]);
            Some([weak, pool.simple_app(Op::Distinct, &[a, b])])
        }
        (Op::Eq | Op::Xor, &[a, b]) if op == Op::Or && pool.sort(a) == Sort::Bool => {
            let not_a = pool.negate(a);
            let not_b = pool.negate(b);
            let cases = if head == Op::Eq { [[a, b], [not_a, not_b]] } else { [[a, not_b], [not_a, b]] };
            Some(cases.map(|case| pool.simple_app(Op::And, &case)))
        }
        (Op::Ite, &[test, then, otherwise]) if op == Op::Or => {
            let cases = [[test, then], [pool.negate(test), otherwise]];
            Some(cases.map(|case| pool.simple_app(Op::And, &case)))
        }
        _ => None,
    }
}

/// Conditions and branches whose `ite` is `goal`.
fn branches(pool: &mut Pool, goal: Term) -> Vec<[Term; 3]> {
    let Some([test, then, otherwise]) = as_ite(pool, goal) else { return Vec::new() };
    let mut ways = vec![[test, then, otherwise], [pool.negate_each(test), otherwise, then]];
    // A test of two parts is two tests.
    if let Some([first, rest]) = halves(pool, test, Op::And) {
        ways.push([first, pool.app(Op::Ite, &[rest, then, otherwise]), otherwise]);
    } else if let Some([first, rest]) = halves(pool, test, Op::Or) {
        ways.push([first, then, pool.app(Op::Ite, &[rest, then, otherwise])]);
    }
    ways
}

fn as_ite(pool: &mut Pool, goal: Term) -> Option<[Term; 3]> {
    match (pool.op(goal), pool.args(goal)) {
        (Op::Ite, &[test, then, otherwise]) => Some([test, then, otherwise]),
        (Op::Abs, &[number]) => {
            let zero = pool.number(Number::ZERO, pool.sort(number));
            Some([pool.simple_app(Op::Ge, &[number, zero]), number, pool.simple_app(Op::Sub, &[number])])
        }
        _ if pool.sort(goal) == Sort::Bool => Some([goal, pool.bool(true), pool.bool(false)]),
        // A choice inside a sum moves out of it.
        _ if pool.sort(goal).is_numeric() => {
            let form = pool.linear(goal);
            let &(inner, _) =
                form.terms().iter().find(|(part, _)| matches!(pool.op(*part), Op::Ite | Op::Abs))?;
            let [test, then, otherwise] = as_ite(pool, inner)?;
            let [then, otherwise] = [then, otherwise]
                .map(|case| pool.sum(&form.substitute(inner, &pool.linear(case)), pool.sort(goal)));
            Some([test, then, otherwise])
        }
        _ => None,
    }
}
