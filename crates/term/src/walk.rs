//! Traversals and rewrites. Each keeps its own stack and visits a shared subterm once.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Args, Fun, Op, Pool, Term};

impl Pool {
    /// The subterms of `roots`, each once, arguments before their parents. The arguments of a
    /// term are reached through it only if it passes `descend`.
    pub fn walk(&self, roots: &[Term], mut descend: impl FnMut(Term) -> bool) -> Vec<Term> {
        let (mut order, mut seen) = (Vec::new(), FxHashSet::default());
        let mut stack: Vec<(Term, bool)> = roots.iter().rev().map(|&root| (root, false)).collect();
        while let Some((term, expanded)) = stack.pop() {
            if expanded {
                order.push(term);
            } else if seen.insert(term) {
                stack.push((term, true));
                if descend(term) {
                    stack.extend(self.args(term).iter().rev().map(|&arg| (arg, false)));
                }
            }
        }
        order
    }

    /// All subterms of `roots`, each once, arguments before their parents.
    pub fn subterms(&self, roots: &[Term]) -> Vec<Term> {
        self.walk(roots, |_| true)
    }

    /// The subterms of `roots` that pass `test` or have a subterm that does.
    pub fn containing(&self, roots: &[Term], test: impl Fn(Term) -> bool) -> FxHashSet<Term> {
        let mut found = FxHashSet::default();
        for term in self.subterms(roots) {
            if test(term) || self.args(term).iter().any(|arg| found.contains(arg)) {
                found.insert(term);
            }
        }
        found
    }

    /// Whether `roots` call `function`, by its name or as a value, and not through a macro of the script's.
    pub fn calls(&self, roots: &[Term], function: Fun) -> bool {
        let call = Op::Call(function);
        self.subterms(roots)
            .into_iter()
            .any(|term| self.op(term) == call || self.source_of(self.op(term)) == Some(call))
    }

    /// The operands of a nest of `op`, from left to right, each once.
    pub fn flatten(&self, op: Op, roots: &[Term]) -> Vec<Term> {
        let mut operands = self.walk(roots, |term| self.op(term) == op);
        operands.retain(|&term| self.op(term) != op);
        operands
    }

    /// The number of symbols in `term` as printed.
    pub fn size(&self, term: Term) -> usize {
        let mut sizes = FxHashMap::default();
        for term in self.subterms(&[term]) {
            let size = self
                .args(term)
                .iter()
                .map(|arg| sizes[arg])
                .fold(self.head_size(term), usize::saturating_add);
            sizes.insert(term, size);
        }
        sizes[&term]
    }

    /// How many times each subterm of `root` is printed.
    pub fn occurrences(&self, root: Term) -> FxHashMap<Term, usize> {
        let mut counts = FxHashMap::from_iter([(root, 1usize)]);
        for term in self.subterms(&[root]).into_iter().rev() {
            for &arg in self.args(term) {
                let count = counts[&term].saturating_add(counts.get(&arg).copied().unwrap_or(0));
                counts.insert(arg, count);
            }
        }
        counts
    }

    /// Rebuilds `roots` from the bottom up: `step` gets each subterm with its new arguments.
    pub fn rewrite_all(
        &mut self,
        roots: &[Term],
        mut step: impl FnMut(&mut Pool, Term, &[Term]) -> Term,
    ) -> Vec<Term> {
        let order = self.subterms(roots);
        let mut done = FxHashMap::with_capacity_and_hasher(order.len(), Default::default());
        for term in order {
            let args: Args = self.args(term).iter().map(|arg| done[arg]).collect();
            done.insert(term, step(self, term, &args));
        }
        roots.iter().map(|root| done[root]).collect()
    }

    /// [`rewrite_all`](Pool::rewrite_all) for one term.
    pub fn rewrite(&mut self, root: Term, step: impl FnMut(&mut Pool, Term, &[Term]) -> Term) -> Term {
        self.rewrite_all(&[root], step)[0]
    }

    /// `root` with each first term of `pairs` replaced by the second, all at once.
    pub fn substitute(&mut self, root: Term, pairs: impl IntoIterator<Item = (Term, Term)>) -> Term {
        let map: FxHashMap<Term, Term> = pairs.into_iter().filter(|(old, new)| old != new).collect();
        self.replace(root, &map)
    }

    fn replace(&mut self, root: Term, map: &FxHashMap<Term, Term>) -> Term {
        if map.is_empty() {
            return root;
        }
        self.rewrite(root, |pool, term, args| {
            map.get(&term).copied().unwrap_or_else(|| pool.with_args(term, args))
        })
    }

    /// `body` with `args` put in for the parameters of `function`.
    pub fn instantiate(&mut self, function: Fun, body: Term, args: &[Term]) -> Term {
        let params = self.function(function).params.clone();
        if args.iter().any(|&arg| self.is_function(arg)) {
            return self.substitute_reducing(body, &params, args);
        }
        self.substitute(body, params.into_iter().zip(args.iter().copied()))
    }

    /// `root` with its macros, `let`s and `match`es expanded, and each `lambda` that is applied reduced.
    pub fn inline(&mut self, root: Term) -> Term {
        self.inline_all(&[root], &[])[0]
    }

    /// The same for `roots`, with the functions of `definitions` expanded too. A
    /// definition may call others, but not in a circle.
    pub fn inline_all(&mut self, roots: &[Term], definitions: &[(Fun, Term)]) -> Vec<Term> {
        let body_of = |pool: &Pool, function: Fun| {
            let defined = definitions.iter().find(|(defined, _)| *defined == function);
            defined.map(|(_, body)| *body).or(pool.function(function).body)
        };
        let mut done: FxHashMap<Term, Term> = FxHashMap::default();
        let mut stack = roots.to_vec();
        while let Some(&term) = stack.last() {
            if done.contains_key(&term) {
                stack.pop();
                continue;
            }
            // A macro's body is expanded before its call, as if it were one more argument.
            let op = self.op(term);
            let body = if let Op::Call(function) = op { body_of(self, function) } else { None };
            let (height, (layers, inmost)) = (stack.len(), self.lets(term));
            let parts = if op == Op::Let {
                Args::from_iter(layers.concat().into_iter().chain([inmost]))
            } else {
                self.parts(term).1
            };
            stack.extend(parts.iter().chain(&body).filter(|part| !done.contains_key(part)));
            if stack.len() == height {
                let args: Args = parts.iter().map(|part| done[part]).collect();
                let expanded = match (op, body) {
                    (Op::Call(function), Some(body)) => self.instantiate(function, done[&body], &args),
                    (Op::Apply, _) => self.reduce(args[0], &args[1..]),
                    (Op::Match, _) => self.without_match(&args),
                    (Op::Let, _) => {
                        let mut scope = FxHashMap::default();
                        for layer in layers {
                            let meanings = layer
                                .chunks_exact(2)
                                .map(|pair| (pair[0], self.replace(done[&pair[1]], &scope)));
                            scope.extend(meanings.collect::<Vec<_>>());
                        }
                        self.replace(done[&inmost], &scope)
                    }
                    _ => self.with_args(term, &args),
                };
                done.insert(term, expanded);
            }
        }
        roots.iter().map(|root| done[root]).collect()
    }

    /// The bindings of each `let` that `term` starts with, and what is inside them all. To expand them
    /// one by one would copy the inside each time.
    fn lets(&self, mut term: Term) -> (Vec<Vec<Term>>, Term) {
        let mut layers = Vec::new();
        while let (Op::Let, [bindings @ .., body]) = (self.op(term), self.args(term)) {
            layers.push(bindings.to_vec());
            term = *body;
        }
        (layers, term)
    }
}
