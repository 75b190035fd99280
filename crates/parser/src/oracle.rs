//! Oracles: outside programs that add to a problem. This only reads what a script says of them, and their replies.

use alchemist_problem::NonTerminal;
use alchemist_term::{Fun, Function, Op, Sort, Term};

use crate::Problem;
use crate::binder::terms;
use crate::elaborate::{Elaborator, Place};
use crate::error::{Error, Result, quote};
use crate::scope::Meaning;
use crate::sexp::{Kind, Node, Reader};

/// A program, and what its replies mean.
#[derive(Debug, Clone)]
pub struct Oracle {
    /// Its name, as the script has it.
    pub program: String,
    /// Whether it gets its inputs in a file, and not as its arguments.
    pub takes_file: bool,
    /// Variables for what it is given.
    pub inputs: Vec<Term>,
    /// Variables for what it replies.
    pub outputs: Vec<Term>,
    /// The inputs that stand for a candidate, each with the position of its unknown.
    pub candidates: Vec<(Term, usize)>,
    /// What a reply means.
    pub role: Role,
}

/// What follows from an oracle's reply.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// This formula over its inputs and outputs is a constraint.
    Constraint(Term),
    /// This one is an assumption.
    Assumption(Term),
    /// This function, which has no body, has that value.
    Function(Fun),
}

/// Whether the command `name` abbreviates an oracle of a usual kind, for one unknown.
pub(crate) fn is_usual_oracle(name: &str) -> bool {
    name.starts_with("oracle-constraint-") || name.starts_with("declare-correctness-")
}

impl Elaborator<'_> {
    /// The commands `oracle-constraint` and `oracle-assume`, from their lists of variables on.
    pub fn oracle(
        &mut self,
        [inputs, outputs, first, second]: [Node; 4],
        attributes: &[Node],
        role: fn(Term) -> Role,
    ) -> Result<()> {
        // The standard's grammar has the program last, and its examples have it before the formula.
        let (formula, program) = if second.kind == Kind::List { (second, first) } else { (first, second) };
        let given = self.sorted_variables(inputs)?;
        let replied = self.sorted_variables(outputs)?;
        let bindings = [&given[..], &replied].concat();
        self.distinct(&[self.tree.items(inputs), self.tree.items(outputs)].concat(), &bindings)?;
        let formula = self.with(bindings, |this| this.term_of(formula, Sort::Bool, "an oracle's formula"))?;

        let mut candidates = Vec::new();
        for (&(_, input), &node) in given.iter().zip(self.tree.items(inputs)) {
            if self.problem.pool.is_function(input) {
                let sort = self.problem.pool.sort(input);
                let is_free = |position: &usize| candidates.iter().all(|(_, taken)| taken != position);
                let mut free = (0..self.problem.unknowns.len()).filter(is_free);
                let found = free
                    .find(|&position| self.sort_as_value(self.problem.unknowns[position].function) == sort);
                let message = "an oracle is given a candidate here, but no function to synthesise is left that has this sort";
                candidates.push((input, found.ok_or_else(|| Error::mistake(node, message))?));
            }
        }
        self.add_oracle(program, attributes, [terms(&given), terms(&replied)], candidates, role(formula))
    }

    /// The command `(declare-oracle-fun name sorts sort program attributes...)`.
    pub fn declare_oracle_fun(
        &mut self,
        [node, sorts, sort, program]: [Node; 4],
        attributes: &[Node],
    ) -> Result<()> {
        let sorts = self.tree.list(sorts, "a list of sorts")?;
        let sorts = sorts.iter().map(|&sort| self.sort(sort)).collect::<Result<Vec<_>>>()?;
        let params: Vec<Term> = sorts.iter().map(|&sort| self.problem.pool.variable("input", sort)).collect();
        let sort = self.sort(sort)?;
        let function =
            Function { name: self.tree.name(node)?.to_owned(), params: params.clone(), sort, body: None };
        let function = self.declare_function(node, function)?;
        let output = self.problem.pool.variable("result", sort);
        self.add_oracle(program, attributes, [params, vec![output]], Vec::new(), Role::Function(function))
    }

    /// One of the commands `(command unknown program attributes...)` that abbreviate a usual oracle.
    pub fn usual_oracle(
        &mut self,
        command: &str,
        unknown: Node,
        program: Node,
        attributes: &[Node],
    ) -> Result<()> {
        let position = self.unknown(unknown)?;
        let function = self.problem.unknowns[position].function;
        let candidate_sort = self.sort_as_value(function);
        let pool = &mut self.problem.pool;
        let Function { params, sort, .. } = pool.function(function).clone();
        let point: Vec<Term> = params.iter().map(|&param| pool.twin(param)).collect();
        let call = pool.app(Op::Call(function), &point);
        let [value, verdict, candidate] =
            [("value", sort), ("verdict", Sort::Bool), ("candidate", candidate_sort)]
                .map(|it| pool.variable(it.0, it.1));
        let example = [&point[..], &[value]].concat();
        let is_example = pool.app(Op::Eq, &[call, value]);
        let (variables, formula) = match command {
            "oracle-constraint-io" => ([point, vec![value]], is_example),
            "oracle-constraint-poswitness" => ([Vec::new(), example], is_example),
            "oracle-constraint-negwitness" => ([Vec::new(), example], pool.not(is_example)),
            "oracle-constraint-membership" => {
                ([example, vec![verdict]], pool.app(Op::Eq, &[is_example, verdict]))
            }
            "declare-correctness-oracle" => {
                let name = self.tree.text(program).to_owned();
                let test =
                    pool.declare(Function { name, params: vec![candidate], sort: Sort::Bool, body: None });
                let lambda = pool.as_value(function);
                let is_correct = pool.app(Op::Call(test), &[lambda]);
                self.problem.constraints.push(is_correct);
                return self.add_oracle(
                    program,
                    attributes,
                    [vec![candidate], vec![verdict]],
                    Vec::new(),
                    Role::Function(test),
                );
            }
            // With a counterexample or without, a candidate is right once the oracle has none.
            _ => {
                let given = pool.reduce(candidate, &point);
                let differs = pool.app(Op::Distinct, &[call, given]);
                (
                    [vec![candidate], [&[verdict], &point[..]].concat()],
                    pool.app(Op::Implies, &[verdict, differs]),
                )
            }
        };
        let candidates = Vec::from_iter(variables[0].contains(&candidate).then_some((candidate, position)));
        self.add_oracle(program, attributes, variables, candidates, Role::Constraint(formula))
    }

    /// Checks that `terms`, which stand at `node` in `place`, call no oracle's function. Only the calls in
    /// constraints and assumptions are asked about.
    pub fn check_free_of_oracles(&mut self, node: Node, terms: &[Term], place: &str) -> Result<()> {
        if self.problem.oracles().is_empty() {
            return Ok(());
        }
        let read: Vec<Op> = terms.iter().flat_map(|&term| self.problem.symbols_read(term)).collect();
        let is_read =
            |oracle: &Oracle| matches!(oracle.role, Role::Function(it) if read.contains(&Op::Call(it)));
        if self.problem.oracles().iter().any(is_read) {
            return Err(Error::unsupported(node, &format!("an oracle's function in {place}")));
        }
        Ok(())
    }

    fn sort_as_value(&mut self, function: Fun) -> Sort {
        let pool = &mut self.problem.pool;
        let Function { params, sort, .. } = pool.function(function).clone();
        pool.function_sort(&params.iter().map(|&param| pool.sort(param)).collect::<Vec<_>>(), sort)
    }

    fn add_oracle(
        &mut self,
        program: Node,
        attributes: &[Node],
        [inputs, outputs]: [Vec<Term>; 2],
        candidates: Vec<(Term, usize)>,
        role: Role,
    ) -> Result<()> {
        let tree = self.tree;
        let program = match program.kind {
            Kind::String => tree.text(program).trim_matches('"'),
            _ => tree.symbol(program).ok_or_else(|| tree.expected(program, "the name of a program"))?,
        };
        let takes_file = match *attributes {
            [] => false,
            [only] if matches!(tree.text(only), ":file" | ":command-line") => tree.text(only) == ":file",
            [.., last] => return Err(tree.expected(last, "`:file` or `:command-line` alone")),
        };
        self.problem.scope.oracles.push(Oracle {
            program: program.to_owned(),
            takes_file,
            inputs,
            outputs,
            candidates,
            role,
        });
        Ok(())
    }
}

impl Problem {
    /// The oracles that the script has declared.
    pub fn oracles(&self) -> &[Oracle] {
        &self.scope.oracles
    }

    /// Whether a formula may depend on `variable` without showing it: an answer may read a background
    /// constant, and a recursive function any variable.
    pub fn may_hide(&self, variable: Term) -> bool {
        let meaning = self.pool.name(variable).and_then(|name| self.scope.background(name));
        matches!(meaning, Some(Meaning::Universal(constant)) if constant == variable)
            || !self.scope.recursive.is_empty()
    }

    /// Takes the oracles away. A function of theirs is then any function at all.
    pub fn take_oracles(&mut self) -> Vec<Oracle> {
        std::mem::take(&mut self.scope.oracles)
    }

    /// Reads `text` as a value for each of the first few `variables`: in a list as the standard has it, or bare.
    pub fn read_values(&mut self, text: &str, variables: &[Term]) -> Result<Vec<Term>, Error> {
        let mut reader = Reader::new(text)?;
        let mut values = Vec::new();
        while let Some(node) = reader.read()? {
            let tree = reader.tree();
            let mut elaborator = Elaborator::new(self, tree);
            elaborator.place = Place::SharedBody;
            let mut value = |node, position: usize| {
                let variable = variables
                    .get(position)
                    .ok_or_else(|| Error::mistake(node, "this value is one too many"))?;
                let term = elaborator.term_of(node, elaborator.problem.pool.sort(*variable), "the value")?;
                let pool = &elaborator.problem.pool;
                let is_function =
                    matches!(pool.op(term), Op::Lambda(_)) && pool.free_variables(&[term]).is_empty();
                let is_value = is_function || NonTerminal::is_constant(pool, term);
                if is_value {
                    Ok(term)
                } else {
                    Err(Error::mistake(node, format!("{} is not a value", quote(tree.text(node)))))
                }
            };
            // `(- 5)` is one value, and `(5)` a list of one.
            match value(node, values.len()) {
                Ok(bare) if tree.items(node).len() != 1 || variables.len() == 1 => values.push(bare),
                Err(error) if node.kind != Kind::List || !values.is_empty() => return Err(error),
                _ => {
                    values = tree
                        .items(node)
                        .iter()
                        .zip(0..)
                        .map(|(&item, at)| value(item, at))
                        .collect::<Result<_>>()?
                }
            }
        }
        Ok(values)
    }
}
