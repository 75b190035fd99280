//! Horn clauses in SMT-LIB, and Z3's `declare-rel`, `rule` and `query`. Each predicate is a function to synthesise.

use alchemist_term::{Fun, Op, Pool, Sort, Term};
use rustc_hash::FxHashMap;

use crate::command::Command;
use crate::elaborate::Elaborator;
use crate::error::{Error, Result, quote};
use crate::scope::Meaning;
use crate::sexp::{Kind, Node};
use crate::{Origin, Wording};

impl Elaborator<'_> {
    /// Declares the predicate whose name stands at `node`.
    pub fn declare_predicate(&mut self, node: Node, sorts: &[Node]) -> Result<()> {
        let mut params = Vec::new();
        for (position, &sort) in sorts.iter().enumerate() {
            let sort = self.sort(sort)?;
            // These are the names in Z3's models, which a script's own are unlikely to meet.
            let param = self.problem.pool.variable(&format!("x!{position}"), sort);
            // With no grammar, nothing looks for it by name.
            params.push(("", param));
        }
        self.declare_unknown(node, params, Sort::Bool, &[])
    }

    /// Adds the clause at `node`.
    pub fn clause(&mut self, node: Node) -> Result<()> {
        let clause = self.term_of(node, Sort::Bool, "a clause")?;
        self.add_horn_clause(node, clause)
    }

    /// Adds the clause that the goal of the `query` command is never derived.
    pub fn reachability(&mut self, command: &Command, origin: Origin) -> Result<()> {
        let tree = self.tree;
        let &[goal, ref attributes @ ..] = command.args else { return Err(command.malformed()) };
        if attributes.first().is_some_and(|first| first.kind != Kind::Keyword) {
            return Err(command.malformed());
        }
        let reached = match tree.symbol(goal).and_then(|name| self.lookup(name)) {
            // A predicate's name alone asks for any arguments.
            Some(Meaning::Operator(op @ Op::Call(function))) if self.unknown(goal).is_ok() => {
                let pool = &mut self.problem.pool;
                let params = pool.function(function).params.clone();
                let args: Vec<Term> = params.into_iter().map(|param| pool.twin(param)).collect();
                let call = pool.app(op, &args);
                self.quantify(Op::Exists, &args, call)
            }
            _ => self.term_of(goal, Sort::Bool, "a query")?,
        };
        let clause = self.problem.pool.not(reached);
        self.add_horn_clause(goal, clause)?;
        self.problem.origins.push(origin);
        let asks_for_model =
            |pair: &[Node]| tree.text(pair[0]) == ":print-certificate" && tree.text(pair[1]) == "true";
        self.problem.wording =
            Wording::Reachability { with_model: attributes.windows(2).any(asks_for_model) };
        Ok(())
    }

    fn add_horn_clause(&mut self, node: Node, clause: Term) -> Result<()> {
        let not_horn = |reason: &str| Error::mistake(node, format!("this is not a Horn clause: {reason}"));
        if let Some(name) = self.uninterpreted_in(clause) {
            let name = quote(&name);
            return Err(not_horn(&format!("{name} is declared, and is not a predicate")));
        }
        let meaning = self.problem.pool.inline(clause);
        let crate::Problem { pool, scope, .. } = &*self.problem;
        let is_predicate = |function| scope.recursive.iter().all(|defined| defined.0 != function);
        if let Err(fault) = head(pool, meaning, is_predicate) {
            return Err(not_horn(&fault.describe(pool)));
        }
        self.problem.constraints.push(clause);
        Ok(())
    }

    /// The name of a constant or a function that `term` reads, and that has neither a definition nor a model to be found.
    fn uninterpreted_in(&mut self, term: Term) -> Option<String> {
        if self.problem.scope.uninterpreted.is_empty() {
            return None;
        }
        let read = self.problem.symbols_read(term);
        let crate::Problem { pool, scope, .. } = &*self.problem;
        let is_read = |name: &str| match scope.get(name, usize::MAX) {
            Some(Meaning::Universal(constant)) => read.contains(&pool.op(constant)),
            Some(Meaning::Operator(op)) => read.contains(&op),
            _ => false,
        };
        scope.uninterpreted.iter().find(|name| is_read(name)).map(|name| name.to_string())
    }
}

/// Why a formula is no conjunction of Horn clauses.
#[derive(Clone, Copy)]
enum Fault {
    /// One of its clauses concludes either of these.
    TwoHeads(Fun, Fun),
    /// It asks that this predicate hold, or fail, of some values that it does not give.
    Existential(Fun),
    /// It uses the truth of this predicate as a value, so that it is both a premise and a conclusion.
    Operand(Fun),
}

impl Fault {
    fn describe(self, pool: &Pool) -> String {
        let name = |function| quote(&pool.function(function).name);
        match self {
            Fault::TwoHeads(first, second) => {
                format!(
                    "it concludes {} or {}, and may conclude only one predicate",
                    name(first),
                    name(second)
                )
            }
            Fault::Existential(function) => {
                format!("{} stands under `exists` in its head, or under `forall` in its body", name(function))
            }
            Fault::Operand(function) => {
                format!("{} is used as a value, and not as a premise or a conclusion", name(function))
            }
        }
    }
}

/// A predicate that some clause of a formula concludes, if there is one.
type Head = std::result::Result<Option<Fun>, Fault>;

/// What a formula that applies a predicate is like.
struct Uses {
    /// One of those predicates.
    predicate: Fun,
    /// Its head where it must be false, and where it must be true.
    heads: [Head; 2],
}

/// The head of `formula`, which has no macro. Its clauses are not written out, as there can be exponentially many.
fn head(pool: &Pool, formula: Term, is_predicate: impl Fn(Fun) -> bool) -> Head {
    let mut uses: FxHashMap<Term, Uses> = FxHashMap::default();
    for term in pool.subterms(&[formula]) {
        let inner = pool.args(term).iter().find_map(|arg| uses.get(arg)).map(|it| it.predicate);
        let (predicate, heads) = match (pool.op(term), inner) {
            (_, Some(predicate)) => {
                (predicate, [false, true].map(|truth| combine(pool, term, truth, predicate, &uses)))
            }
            (Op::Call(function), None) if is_predicate(function) => {
                (function, [Ok(None), Ok(Some(function))])
            }
            _ => continue,
        };
        uses.insert(term, Uses { predicate, heads });
    }
    uses.get(&formula).map_or(Ok(None), |it| it.heads[1])
}

/// The head of `term` where it must have the value `truth`, from the `uses` in its arguments, such as of `predicate`.
fn combine(pool: &Pool, term: Term, truth: bool, predicate: Fun, uses: &FxHashMap<Term, Uses>) -> Head {
    let head_of =
        |part: Term, truth: bool| uses.get(&part).map_or(Ok(None), |it| it.heads[usize::from(truth)]);
    if let Some(junction) = pool.split(term, truth) {
        let mut found = None;
        for (part, truth) in junction.parts {
            match (found, head_of(part, truth)?) {
                (Some(first), Some(second)) if !junction.is_conjunction => {
                    return Err(Fault::TwoHeads(first, second));
                }
                (_, next) => found = found.or(next),
            }
        }
        return Ok(found);
    }
    match (pool.op(term), pool.args(term)) {
        (Op::Forall, &[.., body]) if truth => head_of(body, truth),
        (Op::Exists, &[.., body]) if !truth => head_of(body, truth),
        (Op::Forall | Op::Exists, _) => Err(Fault::Existential(predicate)),
        (Op::Ite, &[test, then, otherwise]) if !uses.contains_key(&test) => {
            Ok(head_of(then, truth)?.or(head_of(otherwise, truth)?))
        }
        _ => Err(Fault::Operand(predicate)),
    }
}
