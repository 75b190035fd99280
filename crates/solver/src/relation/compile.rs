//! Compiles a relation to a [`Compiled`], solving each comparison for the output.

use alchemist_learner::{Guard, Plane};
use alchemist_term::{Comparison, Linear, Number, Op, Pool, Program, Relation, Sort, Term};
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::compiled::{Compiled, Subformula};

/// Moving `ite`s out of comparisons can multiply them. Past this, they are left where they are.
const MOST_LIFTED: usize = 20_000;

impl Compiled {
    /// Compiles `formula`, which reads only `params` and `output`.
    pub fn new(pool: &mut Pool, params: &[Term], output: Term, formula: Term) -> Compiled {
        let mut compiler = Compiler {
            dependent: pool.containing(&[formula], |term| term == output),
            pool,
            output,
            coordinates: params.iter().copied().collect(),
            nodes: Vec::new(),
            roots: IndexSet::default(),
            opaque: Vec::new(),
            formulas: FxHashMap::default(),
            comparisons: FxHashMap::default(),
        };
        let mut parts = vec![compiler.formula(formula)];
        if compiler.pool.sort(output) == Sort::Bool {
            let below = compiler.bound(-1);
            let within = compiler.bound(1);
            parts.extend([compiler.push(Subformula::Not(below)), within]);
        }
        compiler.push(Subformula::And(parts));
        compiler.add_congruence_roots();
        let Compiler { coordinates, nodes, roots, opaque, .. } = compiler;
        let coordinates = Vec::from_iter(coordinates);
        Compiled {
            arity: params.len(),
            sorts: coordinates.iter().map(|&term| pool.sort(term)).collect(),
            output_sort: pool.sort(output),
            nodes,
            roots: Vec::from_iter(roots),
            features: Program::new(pool, params, &coordinates[params.len()..]),
            opaque: Program::new(pool, &[params, &[output]].concat(), &opaque),
            coordinates,
        }
    }
}

struct Compiler<'a> {
    pool: &'a mut Pool,
    output: Term,
    /// The subterms that read the output.
    dependent: FxHashSet<Term>,
    coordinates: IndexSet<Term, FxBuildHasher>,
    nodes: Vec<Subformula>,
    roots: IndexSet<Plane, FxBuildHasher>,
    opaque: Vec<Term>,
    formulas: FxHashMap<Term, usize>,
    comparisons: FxHashMap<Comparison<Term>, usize>,
}

impl Compiler<'_> {
    fn push(&mut self, node: Subformula) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    fn choice(&mut self, test: usize, then: usize, otherwise: usize) -> usize {
        let failed = self.push(Subformula::Not(test));
        let cases = [[test, then], [failed, otherwise]].map(|case| self.push(Subformula::And(case.into())));
        self.push(Subformula::Or(cases.into()))
    }

    fn equivalence(&mut self, left: usize, right: usize) -> usize {
        let opposite = self.push(Subformula::Not(right));
        self.choice(left, right, opposite)
    }

    /// `output <= limit`
    fn bound(&mut self, limit: i64) -> usize {
        let (root, _) = self.roots.insert_full(Plane::constant(limit.into()));
        self.push(Subformula::Bound(root, Relation::Le))
    }

    fn formula(&mut self, formula: Term) -> usize {
        if let Some(&node) = self.formulas.get(&formula) {
            return node;
        }
        let (op, args) = self.pool.parts(formula);
        let operand_sort = args.last().map(|&arg| self.pool.sort(arg));
        let node = match op {
            Op::Const(_) => Subformula::Constant(self.pool.value(formula) == Some(&true.into())),
            Op::Var(_) if formula == self.output => Subformula::Not(self.bound(0)),
            Op::Not | Op::And | Op::Or | Op::Implies | Op::Xor | Op::Ite => {
                let mut operands = args.iter().map(|&arg| self.formula(arg)).collect_vec();
                match op {
                    Op::Not => Subformula::Not(operands[0]),
                    Op::And => Subformula::And(operands),
                    Op::Or => Subformula::Or(operands),
                    Op::Ite => Subformula::And(vec![self.choice(operands[0], operands[1], operands[2])]),
                    Op::Xor => Subformula::And(Vec::from_iter(operands.into_iter().reduce(|left, right| {
                        let same = self.equivalence(left, right);
                        self.push(Subformula::Not(same))
                    }))),
                    _ => {
                        let conclusion = operands.pop();
                        let premises = self.push(Subformula::And(operands));
                        Subformula::Or(
                            [self.push(Subformula::Not(premises))].into_iter().chain(conclusion).collect(),
                        )
                    }
                }
            }
            Op::Eq | Op::Le | Op::Lt | Op::Ge | Op::Gt if operand_sort.is_some_and(is_arithmetic) => {
                Subformula::And(args.windows(2).map(|pair| self.link(op, pair[0], pair[1])).collect())
            }
            Op::Distinct if operand_sort.is_some_and(is_arithmetic) => {
                let equal =
                    args.iter().tuple_combinations().map(|(&a, &b)| self.link(Op::Eq, a, b)).collect();
                Subformula::Not(self.push(Subformula::Or(equal)))
            }
            _ if self.dependent.contains(&formula) => self.opaque(formula),
            _ => {
                let flag = Plane::variable(self.coordinates.insert_full(formula).0);
                Subformula::Test(Guard { form: (-&flag).shifted(&Number::ONE), relation: Relation::Le })
            }
        };
        let node = match node {
            Subformula::And(only) if only.len() == 1 => only[0],
            node => self.push(node),
        };
        self.formulas.insert(formula, node);
        node
    }

    fn opaque(&mut self, atom: Term) -> Subformula {
        self.opaque.push(atom);
        Subformula::Opaque(self.opaque.len() - 1)
    }

    fn link(&mut self, op: Op, left: Term, right: Term) -> usize {
        match self.pool.compare(op, left, right) {
            Some(comparison) => self.comparison(comparison.form, comparison.relation),
            None => {
                let left = self.formula(left);
                let right = self.formula(right);
                self.equivalence(left, right)
            }
        }
    }

    fn comparison(&mut self, form: Linear<Term>, relation: Relation) -> usize {
        let comparison = self.pool.normalised(&Comparison { form, relation });
        if let Some(&node) = self.comparisons.get(&comparison) {
            return node;
        }
        let Comparison { form, .. } = &comparison;
        let wrapped = form
            .terms()
            .iter()
            .map(|&(term, _)| term)
            .find(|term| *term != self.output && self.dependent.contains(term));
        let node = match (wrapped, form.solve_for(self.output)) {
            (Some(wrapped), _) => self.unwrap(&comparison, wrapped).unwrap_or_else(|| {
                let atom = self.pool.atom(&comparison);
                let node = self.opaque(atom);
                self.push(node)
            }),
            (None, Some(root)) => self.solved(&comparison, &root),
            (None, None) => {
                let test = Guard { form: self.plane(form), relation: comparison.relation };
                self.push(test.as_constant().map_or(Subformula::Test(test), Subformula::Constant))
            }
        };
        self.comparisons.insert(comparison, node);
        node
    }

    /// An equation as two inequalities.
    fn both_ways(&mut self, form: &Linear<Term>) -> usize {
        let sides = [form.clone(), -form].map(|side| self.comparison(side, Relation::Le));
        self.push(Subformula::And(sides.into()))
    }

    /// A comparison that is linear in the output, and has `root` as the output that makes it tight.
    fn solved(&mut self, Comparison { form, relation }: &Comparison<Term>, root: &Linear<Term>) -> usize {
        let is_lower =
            form.coefficient(self.output).is_some_and(Number::is_negative) && *relation != Relation::Eq;
        let rounds = self.pool.sort(self.output) == Sort::Int && !self.pool.is_integral(root);
        // A lower bound is the negation of an upper one.
        let relation = match (is_lower, *relation) {
            (true, Relation::Le) => Relation::Lt,
            (true, _) => Relation::Le,
            (_, relation) => relation,
        };
        let (root, relation) = match relation {
            _ if !rounds => (root.clone(), relation),
            Relation::Eq => return self.both_ways(form),
            Relation::Le => (self.floor(root), relation),
            // The ceiling of n/d is the floor of (n + d - 1)/d.
            Relation::Lt if self.pool.has_integer_variables(root) => {
                let step = root.content().gcd(&root.constant).gcd(&Number::ONE);
                (self.floor(&root.shifted(&(Number::ONE - step))), relation)
            }
            Relation::Lt => (-&self.floor(&-root), relation),
        };
        let root = self.plane(&root);
        let (root, _) = self.roots.insert_full(root);
        let bound = self.push(Subformula::Bound(root, relation));
        if is_lower { self.push(Subformula::Not(bound)) } else { bound }
    }

    fn floor(&mut self, form: &Linear<Term>) -> Linear<Term> {
        let rounded = self.pool.sum(form, Sort::Int);
        self.pool.linear(rounded)
    }

    /// A comparison in which the output stands inside `wrapped`, as comparisons in which it does not.
    fn unwrap(&mut self, Comparison { form, relation }: &Comparison<Term>, wrapped: Term) -> Option<usize> {
        let (op, args) = self.pool.parts(wrapped);
        let (test, then, otherwise) = match op {
            _ if self.comparisons.len() > MOST_LIFTED => return None,
            Op::Ite => (self.formula(args[0]), self.pool.linear(args[1]), self.pool.linear(args[2])),
            Op::Abs => {
                let inner = self.pool.linear(args[0]);
                (self.comparison(inner.clone(), Relation::Le), -&inner, inner)
            }
            Op::Div if *relation == Relation::Eq => return Some(self.both_ways(form)),
            Op::Div if args.len() == 2 => {
                // `(div u k) <= t` says `u < k(t + 1)`, and `(div u k) >= t` says `u >= kt`.
                let divisor =
                    self.pool.linear(args[1]).as_constant().filter(|divisor| divisor.is_positive())?.clone();
                let limit = form.solve_for(wrapped).filter(|limit| self.pool.is_integral(limit))?;
                let excess = self.pool.linear(args[0]).plus_multiple(&-&divisor, &limit);
                return Some(match form.coefficient(wrapped)?.is_positive() {
                    true => self.comparison(excess.shifted(&-divisor), Relation::Lt),
                    false => self.comparison(-&excess, Relation::Le),
                });
            }
            _ => return None,
        };
        let [then, otherwise] =
            [then, otherwise].map(|case| self.comparison(form.substitute(wrapped, &case), *relation));
        Some(self.choice(test, then, otherwise))
    }

    fn plane(&mut self, form: &Linear<Term>) -> Plane {
        form.rename(|term| self.coordinates.insert_full(term).0)
    }

    /// Opaque atoms are only tried at roots. For one like `(= (mod output k) r)`, this adds the
    /// nearest solutions above and below each root.
    fn add_congruence_roots(&mut self) {
        if self.opaque.is_empty() {
            return;
        }
        self.roots.insert(Plane::constant(Number::ZERO));
        let roots = self.roots.iter().map(|root| root.rename(|at| self.coordinates[at])).collect_vec();
        for atom in self.opaque.clone() {
            let Some((solution, modulus)) = self.congruence(atom) else { continue };
            for (root, offset, direction) in itertools::iproduct!(&roots, [0, 1], [1, -1]) {
                let start = root.shifted(&(offset * direction).into());
                let direction = Number::from(direction);
                let parts = [self.pool.sum(&(&(&solution - &start) * &direction), Sort::Int), modulus];
                let distance = self.pool.simple_app(Op::Mod, &parts);
                let nearest = self.plane(&start.plus_multiple(&direction, &self.pool.linear(distance)));
                self.roots.insert(nearest);
            }
        }
    }

    /// An output at which `atom`, a comparison of one remainder, is tight; and the modulus.
    fn congruence(&self, atom: Term) -> Option<(Linear<Term>, Term)> {
        let form = self.pool.as_comparison(atom)?.form;
        let (remainder, _) = *form.terms().iter().find(|(term, _)| self.dependent.contains(term))?;
        let (Op::Mod, &[dividend, modulus]) = (self.pool.op(remainder), self.pool.args(remainder)) else {
            return None;
        };
        let solution = (&self.pool.linear(dividend) - &form.solve_for(remainder)?).solve_for(self.output)?;
        let is_free = solution.terms().iter().all(|(term, _)| !self.dependent.contains(term))
            && !self.dependent.contains(&modulus);
        (is_free && self.pool.is_integral(&solution)).then_some((solution, modulus))
    }
}

fn is_arithmetic(sort: Sort) -> bool {
    sort == Sort::Bool || sort.is_numeric()
}
