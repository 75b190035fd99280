//! S-expressions to sort-checked terms: names, and the walk over a term.

use alchemist_term::{Args, Fun, Op, Sort, Term};
use rustc_hash::FxHashMap;

use crate::error::{Error, Result, quote};
use crate::scope::{LetVariables, Meaning};
use crate::sexp::{Kind, Node, Tree};
use crate::{NonTerminal, Problem, builtin};

/// Where a term stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    /// In a constraint or a macro.
    Script,
    /// In a grammar.
    Rule,
    /// In an answer.
    Body,
    /// In an answer whose `let`s only share terms.
    SharedBody,
}

impl Place {
    pub fn is_answer(self) -> bool {
        matches!(self, Place::Body | Place::SharedBody)
    }
}

/// Reads one command, or one answer, into a problem.
pub(crate) struct Elaborator<'a> {
    pub problem: &'a mut Problem,
    pub tree: &'a Tree<'a>,
    pub place: Place,
    /// How many of the script's symbols are in sight.
    pub horizon: usize,
    /// The function whose body or grammar is being read, and its parameters.
    pub owner: Option<(&'a str, Vec<Term>)>,
    /// That function, if it may call itself.
    pub itself: Option<Fun>,
    pub lets: LetVariables,
    /// The non-terminals that stand for a `Constant` or a `Variable` inside a larger rule.
    pub holes: Vec<NonTerminal>,
    /// At least as many terms as the macro calls so far stand for.
    pub estimate: usize,
    locals: FxHashMap<&'a str, Term>,
    /// Each binding in force, with the one that it hides.
    trail: Vec<(&'a str, Option<Term>)>,
    depth: usize,
}

/// Names.
impl<'a> Elaborator<'a> {
    pub fn new(problem: &'a mut Problem, tree: &'a Tree<'a>) -> Elaborator<'a> {
        Elaborator {
            problem,
            tree,
            place: Place::Script,
            horizon: usize::MAX,
            owner: None,
            itself: None,
            lets: LetVariables::default(),
            holes: Vec::new(),
            estimate: 0,
            locals: FxHashMap::default(),
            trail: Vec::new(),
            depth: 0,
        }
    }

    /// Runs `read` with `bindings` in force.
    pub fn with<T>(
        &mut self,
        bindings: impl IntoIterator<Item = (&'a str, Term)>,
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let height = self.trail.len();
        self.trail.extend(bindings.into_iter().map(|(name, term)| (name, self.locals.insert(name, term))));
        let result = read(self);
        for (name, hidden) in self.trail.drain(height..).rev() {
            match hidden {
                Some(term) => self.locals.insert(name, term),
                None => self.locals.remove(name),
            };
        }
        result
    }

    /// Whether any binder encloses the term that is being read.
    pub fn is_under_binder(&self) -> bool {
        !self.trail.is_empty()
    }

    /// What `name` stands for. Bound names hide the script's, which hide the theories'.
    pub fn lookup(&self, name: &str) -> Option<Meaning> {
        (self.locals.get(name).map(|&term| Meaning::Local(term)))
            .or_else(|| self.problem.scope.get(name, self.horizon))
            .or_else(|| self.implicit(name).map(Meaning::Operator))
            // As in cvc5, an answer may use even those that are declared after its unknown.
            .or_else(|| self.problem.scope.background(name))
    }

    /// The function that `name` stands for in front of arguments. As in cvc5, no variable hides one there.
    pub fn operator(&self, name: &str) -> Option<Op> {
        let function = |meaning| if let Meaning::Operator(op) = meaning { Some(op) } else { None };
        (self.problem.scope.get(name, self.horizon).and_then(function))
            .or_else(|| self.implicit(name))
            .or_else(|| self.problem.scope.background(name).and_then(function))
    }

    /// The operator that `name` stands for without a declaration of its own.
    fn implicit(&self, name: &str) -> Option<Op> {
        let itself = self.itself.filter(|&function| self.problem.pool.function(function).name == name);
        builtin::operator(name).or(itself.map(Op::Call)).or_else(|| {
            match self.problem.scope.get(name.strip_prefix("is-")?, self.horizon)? {
                Meaning::Operator(Op::Construct(id)) => Some(Op::Is(id)),
                _ => None,
            }
        })
    }

    /// Adds a symbol to the script.
    pub fn declare(&mut self, node: Node, name: &str, meaning: Meaning) -> Result<()> {
        if self.problem.scope.declare(name, meaning) {
            return Ok(());
        }
        Err(Error::mistake(node, format!("{} is already declared", quote(name))))
    }

    /// Why `name` means nothing here.
    #[cold]
    pub fn undeclared(&self, node: Node, what: &str, name: &str) -> Error {
        let is_own = self.owner.as_ref().is_some_and(|(owner, _)| *owner == name);
        match builtin::unsupported(name) {
            _ if is_own => Error::mistake(node, format!("{} cannot call itself", quote(name))),
            // Without a dot, `bag` is more likely to be a name of the user's.
            Some(theory) if name != "bag" => Error::unsupported(node, &format!("{} ({theory})", quote(name))),
            _ => {
                let known = self.locals.keys().copied().chain(self.problem.scope.names(self.horizon));
                Error::unknown(node, what, name, known.chain(builtin::names()))
            }
        }
    }
}

/// Terms.
impl Elaborator<'_> {
    /// The term at `node`, which is `what` and must have `sort`.
    pub fn term_of(&mut self, node: Node, sort: Sort, what: &str) -> Result<Term> {
        let term = self.term(node)?;
        let term = self.convert(node, term, sort);
        self.expect_sort(node, self.problem.pool.sort(term), sort, what).and(Ok(term))
    }

    /// Checks that `what`, at `node`, has the sort that it should.
    pub fn expect_sort(&self, node: Node, found: Sort, expected: Sort, what: &str) -> Result<()> {
        if found == expected {
            return Ok(());
        }
        let [found, expected] = [found, expected].map(|sort| self.problem.pool.show_sort(sort));
        Err(Error::mistake(node, format!("{what} must have sort {expected}, but this has sort {found}")))
    }

    /// The term at `node`.
    pub fn term(&mut self, node: Node) -> Result<Term> {
        /// Asking how much stack is left costs a system call at first, so shallow terms never ask.
        const LEVELS_UNCHECKED: usize = 64;
        const RED_ZONE: usize = LEVELS_UNCHECKED * (8 << 10);
        self.tree.spend(node, 1)?;
        if node.kind != Kind::List {
            return self.atom(node);
        }
        self.depth += 1;
        let term = if self.depth.is_multiple_of(LEVELS_UNCHECKED) {
            stacker::maybe_grow(RED_ZONE, 8 * RED_ZONE, || self.compound(node))
        } else {
            self.compound(node)
        };
        self.depth -= 1;
        term
    }

    pub fn atom(&mut self, node: Node) -> Result<Term> {
        let Some(name) = self.tree.symbol(node) else { return self.literal(node) };
        match self.lookup(name) {
            Some(Meaning::Local(term)) => Ok(term),
            Some(Meaning::Universal(variable)) if self.place == Place::Script => Ok(variable),
            Some(Meaning::Universal(constant)) if self.problem.scope.background(name).is_some() => {
                Ok(constant)
            }
            Some(Meaning::Universal(_)) => {
                let reader = if self.place == Place::Rule { "a grammar" } else { "an answer" };
                let message = format!("{reader} cannot read {}, which is not a parameter", quote(name));
                Err(Error::mistake(node, message))
            }
            Some(Meaning::Operator(Op::Call(function))) if self.is_curried(function, 0) => {
                self.curried_call(node, function, &[], Args::new())
            }
            Some(Meaning::Operator(op)) => {
                let term = self.apply(node, op, &[], Args::new())?;
                Ok(self.as_spelt(node, term))
            }
            None if matches!(name, "tuple.unit" | "mkTuple") => {
                self.tuple_term(node, name, &[], &[], Args::new())
            }
            None if self.is_empty_collection(node) => {
                Err(self.tree.expected(node, &quote(&format!("(as {name} SORT)"))))
            }
            None => self.rounding_mode(name).map_or_else(|| self.symbolic_literal(node, name), Ok),
        }
    }

    /// Whether `node` names a constructor that no variable hides.
    fn is_constructor_term(&self, node: Node) -> bool {
        let meaning = self.tree.symbol(node).and_then(|name| self.lookup(name));
        matches!(meaning, Some(Meaning::Operator(Op::Construct(_))))
    }

    fn compound(&mut self, node: Node) -> Result<Term> {
        let tree = self.tree;
        let [head, ref operands @ ..] = *tree.items(node) else { return Err(tree.expected(node, "a term")) };
        match tree.text(head) {
            "let" => self.let_term(node, operands),
            "forall" => self.quantified(node, Op::Forall, operands),
            "exists" => self.quantified(node, Op::Exists, operands),
            "match" => self.match_term(node, operands),
            "lambda" if self.lookup("lambda").is_none() => self.lambda(node, operands),
            "@" if self.lookup("@").is_none() => self.explicit_application(node, operands),
            "!" => self.annotated(node, operands),
            "_" => self.special_float(node, operands).unwrap_or_else(|| self.indexed_literal(node, operands)),
            "as" => match *operands {
                [name, sort] if self.is_empty_collection(name) => self.empty_collection(name, sort),
                [name, sort] if self.is_constructor_term(name) => {
                    let sort = self.sort(sort)?;
                    let id = self.constructor_of(name, sort, "the term")?;
                    self.apply(name, Op::Construct(id), &[], Args::new())
                }
                [term, sort] => self.sort(sort).and_then(|sort| self.term_of(term, sort, "the term")),
                _ => Err(tree.expected(node, "`(as NAME SORT)`")),
            },
            // Version 1 calls a constant as `(c)`.
            _ if operands.is_empty() && tree.symbol(head).is_some() => self.atom(head),
            _ if self.is_hole(node) => self.hole(node),
            _ => self.application(head, operands),
        }
    }
}
