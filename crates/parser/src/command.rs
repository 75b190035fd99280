//! Commands. Each changes the problem on its own, with no need of the text before or after it.

use std::ops::Range;

use alchemist_term::{Fun, Function, Op, Sort};

use crate::binder::{Bindings, terms};
use crate::dialect::{arguments, is_synthesis};
use crate::elaborate::Elaborator;
use crate::error::{Error, Result};
use crate::oracle::{Role, is_usual_oracle};
use crate::scope::{Meaning, View};
use crate::sexp::{Kind, Node, Tree, unclosed};
use crate::version::Version;
use crate::{Logic, Unknown};

/// An s-expression that starts with a word.
pub(crate) struct Command<'a> {
    pub node: Node,
    pub name: &'a str,
    pub args: &'a [Node],
}

impl<'a> Command<'a> {
    pub fn new(tree: &'a Tree, node: Node) -> Result<Command<'a>> {
        let (name, args) = tree.form(node).ok_or_else(|| tree.expected(node, "a command"))?;
        Ok(Command { node, name, args })
    }

    /// The mistake that it has the wrong arguments.
    pub fn malformed(&self) -> Error {
        let form = format!("({}{})", self.name, arguments(self.name).unwrap_or_default());
        Error::mistake(self.node, format!("expected `{form}`"))
    }
}

impl<'a> Elaborator<'a> {
    /// Makes the change to the problem that `command` asks for.
    pub fn run(&mut self, command: &Command) -> Result<()> {
        let tree = self.tree;
        self.dispatch(command).map_err(|error| {
            // A missing `)` that a later one makes up for leaves a command inside this one.
            // The short names are as likely to be the user's functions.
            let is_command = |name: &str| name.len() > "reset".len() && arguments(name).is_some();
            let is_swallowed =
                |node| tree.starts_line(node) && tree.form(node).is_some_and(|(name, _)| is_command(name));
            if !tree.is_stopped() && tree.inner().any(is_swallowed) {
                unclosed(Range::from(command.node).start)
            } else {
                error
            }
        })
    }

    fn dispatch(&mut self, command: &Command) -> Result<()> {
        let tree = self.tree;
        self.note_version(Version::of_command(command.name));
        // Some SyGuS problems name the logic HORN too.
        self.problem.logic.is_horn &= !is_synthesis(command.name);
        let is_horn = self.problem.logic.is_horn;
        match (command.name, command.args) {
            ("assert", &[clause]) if is_horn => self.clause(clause)?,
            // Its name may follow.
            ("rule", &[clause, ref rest @ ..]) if rest.len() <= 1 => self.clause(clause)?,
            ("declare-rel", &[name, sorts, ..]) => {
                self.problem.logic.is_horn = true;
                self.declare_predicate(name, tree.list(sorts, "a list of sorts")?)?;
            }
            ("constraint", &[term]) => {
                let term = self.term_of(term, Sort::Bool, "a constraint")?;
                self.problem.constraints.push(term);
            }
            ("assert", &[term]) => {
                let term = self.term_of(term, Sort::Bool, "an assertion")?;
                self.problem.constraints.push(term);
            }
            ("assume", &[term]) => {
                let term = self.term_of(term, Sort::Bool, "an assumption")?;
                self.problem.assumptions.push(term);
            }
            ("inv-constraint", &[invariant, pre, trans, post]) => {
                self.invariant([invariant, pre, trans, post])?
            }
            ("chc-constraint", &[variables, body, head]) => self.horn_clause(variables, body, head)?,
            ("declare-var", &[name, sort]) => self.declare_variable(name, "", sort)?,
            ("declare-const", &[name, sort]) => self.declare_fun(name, &[], sort)?,
            ("declare-primed-var", &[name, sort]) => {
                self.declare_variable(name, "", sort)?;
                self.declare_variable(name, "!", sort)?;
            }
            ("declare-fun", &[name, params, sort]) => {
                self.declare_fun(name, tree.list(params, "a list of sorts")?, sort)?
            }
            ("define-fun", &[name, params, sort, body]) => {
                let mut params = self.sorted_variables(params)?;
                // With the same variables, a macro that hands them on to another expands for free.
                for (name, param) in &mut params {
                    let key = (Box::from(*name), self.problem.pool.sort(*param));
                    *param = *self.problem.scope.macro_params.entry(key).or_insert(*param);
                }
                self.define_fun(name, params, sort, body)?;
            }
            ("define-fun-rec", &[name, params, sort, body]) => {
                self.define_recursive(&[[name, params, sort, body]])?
            }
            ("define-funs-rec", &[heads, bodies]) => self.define_funs_rec(heads, bodies)?,
            ("define-const", &[name, sort, body]) => self.define_fun(name, Vec::new(), sort, body)?,
            ("synth-fun", &[name, params, sort, ref grammar @ ..]) if grammar.len() <= 2 => {
                self.synth_fun(name, params, Some(sort), grammar)?;
            }
            ("synth-inv", &[name, params, ref grammar @ ..]) if grammar.len() <= 2 => {
                self.synth_fun(name, params, None, grammar)?;
            }
            ("declare-sort", &[name, ref arity @ ..]) if arity.len() <= 1 => {
                let arity = arity.first().map_or(Ok(0), |&arity| self.index(arity))?;
                self.declare_sort(name, arity as usize)?;
            }
            ("define-sort", &[name, body]) => self.define_sort(name, &[], body)?,
            ("define-sort", &[name, params, body]) => {
                self.define_sort(name, tree.list(params, "a list of names")?, body)?;
            }
            ("declare-datatype", &[name, constructors]) => self.declare_datatype(name, constructors)?,
            ("declare-datatypes", &[heads, bodies]) => self.declare_datatypes(heads, bodies)?,
            ("declare-weight", &[name, ref attributes @ ..]) => self.declare_weight(name, attributes)?,
            ("oracle-constraint", &[inputs, outputs, first, second, ref attributes @ ..]) => {
                self.oracle([inputs, outputs, first, second], attributes, Role::Constraint)?;
            }
            ("oracle-assume", &[inputs, outputs, first, second, ref attributes @ ..]) => {
                self.oracle([inputs, outputs, first, second], attributes, Role::Assumption)?;
            }
            ("declare-oracle-fun", &[name, sorts, sort, program, ref attributes @ ..]) => {
                self.declare_oracle_fun([name, sorts, sort, program], attributes)?;
            }
            (name, &[unknown, program, ref attributes @ ..]) if is_usual_oracle(name) => {
                self.usual_oracle(name, unknown, program, attributes)?;
            }
            ("set-logic", &[name]) => {
                self.problem.logic = Logic::named(tree.name(name)?);
                self.problem.scope.is_higher_order |= tree.name(name)?.starts_with("HO_");
            }
            ("set-info", &[key, value]) if tree.text(key) == ":sygus-version" => {
                self.note_version(Version::stated(tree.text(value)));
            }
            ("set-info" | "set-option" | "set-feature", [key, ..]) if key.kind == Kind::Keyword => {}
            ("set-options", [_]) => {}
            _ => return Err(command.malformed()),
        }
        Ok(())
    }

    fn declare_variable(&mut self, node: Node, mark: &str, sort: Node) -> Result<()> {
        let (name, sort) = ([self.tree.name(node)?, mark].concat(), self.sort(sort)?);
        let variable = self.problem.pool.variable(&name, sort);
        self.problem.variables.push(variable);
        self.declare(node, &name, Meaning::Universal(variable))
    }

    /// Adds `function`, whose name stands at `node`, to the pool and the scope.
    pub fn declare_function(&mut self, node: Node, function: Function) -> Result<Fun> {
        let (body, function) = (function.body, self.problem.pool.declare(function));
        body.inspect(|&body| self.note_macro(function, body));
        self.declare(node, self.tree.name(node)?, Meaning::Operator(Op::Call(function))).and(Ok(function))
    }

    fn declare_fun(&mut self, node: Node, sorts: &[Node], sort: Node) -> Result<()> {
        if self.problem.logic.is_horn && self.sort(sort)? == Sort::Bool {
            return self.declare_predicate(node, sorts);
        }
        let name = self.tree.name(node)?.to_owned();
        self.problem.scope.uninterpreted.insert(name.as_str().into());
        if sorts.is_empty() {
            return self.declare_variable(node, "", sort);
        }
        let param = |(position, &sort)| {
            self.sort(sort).map(|sort| self.problem.pool.variable(&format!("x{position}"), sort))
        };
        let params = sorts.iter().enumerate().map(param).collect::<Result<_>>()?;
        let sort = self.sort(sort)?;
        self.declare_function(node, Function { name, params, sort, body: None }).map(drop)
    }

    fn define_fun(&mut self, node: Node, bindings: Bindings<'a>, sort: Node, body: Node) -> Result<()> {
        let (name, params, sort) = (self.tree.name(node)?, terms(&bindings), self.sort(sort)?);
        self.owner = Some((name, params.clone()));
        let body = Some(self.with(bindings, |this| this.term_of(body, sort, "the body"))?);
        self.declare_function(node, Function { name: name.to_owned(), params, sort, body }).map(drop)
    }

    fn synth_fun(&mut self, node: Node, params: Node, sort: Option<Node>, grammar: &[Node]) -> Result<()> {
        let bindings = self.sorted_variables(params)?;
        let sort = sort.map_or(Ok(Sort::Bool), |sort| self.sort(sort))?;
        self.declare_unknown(node, bindings, sort, grammar)
    }

    /// Adds a function to synthesise, whose name stands at `node`.
    pub fn declare_unknown(
        &mut self,
        node: Node,
        bindings: Bindings<'a>,
        sort: Sort,
        grammar: &[Node],
    ) -> Result<()> {
        let (name, params) = (self.tree.name(node)?, terms(&bindings));
        self.owner = Some((name, params.clone()));
        let function =
            self.problem.pool.declare(Function { name: name.to_owned(), params, sort, body: None });
        self.itself = Some(function);
        let read = |(&rules, rest): (&Node, &[Node])| {
            self.with(bindings, |this| this.grammar(rest.first().copied(), rules, sort))
        };
        let grammar = grammar.split_last().map(read).transpose()?;
        let view = View {
            horizon: self.problem.scope.horizon(),
            lets: std::mem::take(&mut self.lets),
            is_quoted: self.tree.text(node).starts_with('|'),
        };
        self.declare(node, name, Meaning::Operator(Op::Call(function)))?;
        self.problem.scope.views.push(view);
        let unknown = Unknown { function, grammar };
        self.check_free_of_oracles(node, &unknown.rules().collect::<Vec<_>>(), "a grammar")?;
        self.problem.unknowns.push(unknown);
        Ok(())
    }
}
