//! Z3 proves that simplifying a random formula, or eliminating its quantifier, keeps its meaning.

use alchemist_smt::{Context, Engine, Outcome, Smt};
use alchemist_term::{Comparison, Linear, Number, Op, Pool, Relation, Sort, Term};
use fastrand::Rng;

struct Generator {
    pool: Pool,
    rng: Rng,
    variables: Vec<Term>,
    numbers: &'static [Sort],
}

impl Generator {
    fn new(numbers: &'static [Sort]) -> Generator {
        let mut pool = Pool::default();
        let sorts = numbers.iter().chain(&[Sort::Bool]).flat_map(|&sort| [sort; 2]);
        let variables = sorts.enumerate().map(|(at, sort)| pool.variable(&format!("v{at}"), sort)).collect();
        Generator { pool, rng: Rng::with_seed(3), variables, numbers }
    }

    fn constant(&mut self, sort: Sort) -> Term {
        let bottom = if sort == Sort::Real { self.rng.i64(1..=3) } else { 1 };
        let number = Number::ratio(self.rng.i64(-4..=4), bottom);
        if sort == Sort::Bool { self.pool.bool(number.is_positive()) } else { self.pool.number(number, sort) }
    }

    fn term(&mut self, sort: Sort, depth: usize) -> Term {
        if depth == 0 || self.rng.u8(..5) == 0 {
            let fitting: Vec<Term> =
                self.variables.iter().copied().filter(|&v| self.pool.sort(v) == sort).collect();
            return fitting.get(self.rng.usize(..3)).copied().unwrap_or_else(|| self.constant(sort));
        }
        let (number, many) = (self.numbers[self.rng.usize(..self.numbers.len())], self.rng.usize(2..=3));
        let (op, sorts) = match (sort, self.rng.usize(..13)) {
            (_, 0..=2) => (Op::Ite, vec![Sort::Bool, sort, sort]),
            (Sort::Bool, 3) => (Op::Not, vec![sort]),
            (Sort::Bool, choice @ 4..=7) => {
                ([Op::And, Op::Or, Op::Implies, Op::Eq][choice - 4], vec![sort; many])
            }
            (Sort::Bool, _) => (
                [Op::Le, Op::Lt, Op::Ge, Op::Gt, Op::Eq, Op::Distinct][self.rng.usize(..6)],
                vec![number; many],
            ),
            (Sort::Real, 3..=4) if self.numbers.contains(&Sort::Int) => (Op::ToReal, vec![Sort::Int]),
            (_, 3..=6) => {
                let factors = [self.constant(sort), self.term(sort, depth - 1)];
                return self.pool.app(Op::Mul, &factors);
            }
            (_, choice) => {
                (if choice % 2 == 0 { Op::Add } else { Op::Sub }, vec![sort; self.rng.usize(1..=3)])
            }
        };
        let args: Vec<Term> = sorts.into_iter().map(|sort| self.term(sort, depth - 1)).collect();
        self.pool.app(op, &args)
    }

    fn assert_equivalent(&mut self, smt: &Smt, engine: Engine, before: Term, after: Term) {
        let (mut solver, differ) = (smt.solver(engine), self.pool.app(Op::Distinct, &[before, after]));
        solver.assert(&self.pool, differ);
        assert!(matches!(solver.check(&self.pool, &[]), Outcome::Unsat), "{}", self.pool.show(differ));
    }
}

#[test]
fn simplifying_keeps_the_meaning() {
    let (mut random, smt) = (Generator::new(&[Sort::Int, Sort::Real]), Smt::new(Context::new()));
    for sort in [Sort::Bool, Sort::Int, Sort::Real].into_iter().cycle().take(600) {
        let term = random.term(sort, 3);
        let simple = random.pool.simplify(term);
        random.assert_equivalent(&smt, Engine::Incremental, term, simple);
    }
}

#[test]
fn eliminating_a_quantifier_keeps_the_meaning() {
    for (numbers, quantifier) in
        [(&[Sort::Real], Op::Forall), (&[Sort::Real], Op::Exists), (&[Sort::Int], Op::Exists)]
    {
        eliminate_many(Generator::new(numbers), quantifier);
    }
}

#[test]
fn a_shadow_is_exact() {
    let (mut random, smt, mut exact) = (Generator::new(&[Sort::Int]), Smt::new(Context::new()), 0);
    let (bound, free) = (random.pool.twin(random.variables[0]), random.variables[1]);
    for _ in 0..150 {
        let bounds = [1, -1].map(|sign| {
            let terms = [(bound, sign * random.rng.i64(1..=3)), (free, sign * random.rng.i64(1..=2))];
            let form = Linear::new(
                terms.map(|(variable, factor)| (variable, factor.into())),
                random.rng.i64(-4..=2).into(),
            );
            random.pool.atom(&Comparison { form, relation: Relation::Le })
        });
        let body = random.pool.and(bounds);
        let Some(shadow) = random.pool.shadow(bound, body) else { continue };
        let formula = random.pool.quantify(Op::Exists, &[bound], body);
        random.assert_equivalent(&smt, Engine::Automatic, formula, shadow);
        exact += 1;
    }
    assert!(exact > 50, "{exact}");
}

fn eliminate_many(mut random: Generator, quantifier: Op) {
    let smt = Smt::new(Context::new());
    for _ in 0..25 {
        let (body, bound) = (random.term(Sort::Bool, 3), random.pool.twin(random.variables[0]));
        let body = random.pool.substitute(body, [(random.variables[0], bound)]);
        let formula = random.pool.quantify(quantifier, &[bound], body);
        let eliminated = smt.eliminate(&mut random.pool, formula, 10_000_000).expect("a small formula");
        assert!(!random.pool.subterms(&[eliminated]).contains(&bound));
        random.assert_equivalent(&smt, Engine::Automatic, formula, eliminated);
    }
}
