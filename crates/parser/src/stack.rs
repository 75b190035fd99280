//! The problem under `push` and `pop`, each in time that does not grow with the problem.

use crate::command::Command;
use crate::elaborate::Elaborator;
use crate::error::Result;
use crate::origin::origins;
use crate::scope::Extent;
use crate::sexp::{Reader, Tree};
use crate::stop::Stop;
use crate::{Logic, Problem};

#[derive(Debug, Clone, Default)]
pub(crate) struct Stack {
    pub problem: Problem,
    /// Whether declarations outlive their level, as `:global-declarations` asks.
    pub is_global: bool,
    levels: Vec<Level>,
    depth: u64,
    /// A pool only grows. Once most of it has been popped, the problem is read again from `history`,
    /// which has the commands in force, and starts in `first_logic`.
    history: String,
    first_logic: Logic,
    /// How much has been popped since then.
    garbage: usize,
    /// Whether `history` also has constraints that were popped from among global declarations.
    is_stale: bool,
}

/// `count` pushes with nothing between them.
#[derive(Debug, Clone)]
struct Level {
    count: u64,
    mark: Mark,
}

/// How long each list of the problem is.
#[derive(Debug, Clone, Copy, Default)]
struct Mark {
    history: usize,
    logic: Logic,
    scope: Extent,
    variables: usize,
    assumptions: usize,
    constraints: usize,
}

impl Stack {
    /// Makes the change that `command` asks for. It starts on `line`.
    pub fn run(&mut self, tree: &Tree, command: &Command, line: usize) -> Result<()> {
        self.change(tree, command)?;
        self.problem.origins.extend(origins(tree, command, line));
        Ok(())
    }

    fn change(&mut self, tree: &Tree, command: &Command) -> Result<()> {
        Elaborator::new(&mut self.problem, tree).run(command)?;
        self.history.push_str(tree.text(command.node));
        Ok(())
    }

    pub fn depth(&self) -> u64 {
        self.depth
    }

    pub fn push(&mut self, count: u32) {
        self.levels.extend((count > 0).then_some(Level { count: count.into(), mark: self.mark() }));
        self.depth += u64::from(count);
    }

    /// `count` is at most the depth.
    pub fn pop(&mut self, mut count: u64, stop: &Stop) {
        self.depth -= count;
        let mut mark = self.mark();
        while let Some(level) = self.levels.last_mut().filter(|_| count > 0) {
            let taken = count.min(level.count);
            (count, level.count, mark) = (count - taken, level.count - taken, level.mark);
            self.levels.pop_if(|level| level.count == 0);
        }
        self.restore(mark, stop);
    }

    /// What `reset-assertions` does: all goes but the logic.
    pub fn clear(&mut self, stop: &Stop) {
        (self.levels, self.depth, self.first_logic) = (Vec::new(), 0, self.problem.logic);
        self.restore(Mark { logic: self.problem.logic, ..Mark::default() }, stop);
    }

    fn mark(&self) -> Mark {
        let Problem { logic, scope, variables, assumptions, constraints, .. } = &self.problem;
        Mark {
            history: self.history.len(),
            logic: *logic,
            scope: scope.extent(),
            variables: variables.len(),
            assumptions: assumptions.len(),
            constraints: constraints.len(),
        }
    }

    fn restore(&mut self, mark: Mark, stop: &Stop) {
        let problem = &mut self.problem;
        problem.assumptions.truncate(mark.assumptions);
        problem.constraints.truncate(mark.constraints);
        problem.origins.truncate(mark.constraints);
        if self.is_global {
            self.is_stale = true;
            return;
        }
        self.garbage += self.history.len() - mark.history + problem.scope.expansion.made;
        problem.logic = mark.logic;
        problem.variables.truncate(mark.variables);
        problem.scope.truncate(mark.scope);
        problem.unknowns.truncate(problem.scope.views.len());
        self.garbage -= problem.scope.expansion.made;
        self.history.truncate(mark.history);
        if !self.is_stale && self.garbage > self.history.len() + self.levels.len() {
            // The same commands can only fail at a limit or a stop, and then the old problem will do.
            if let Ok(mut fresh) = self.replay(stop) {
                // The history has no line numbers.
                fresh.problem.origins = std::mem::take(&mut self.problem.origins);
                *self = fresh;
            }
            self.garbage = 0;
        }
    }

    fn replay(&self, stop: &Stop) -> Result<Stack> {
        let problem = Problem { logic: self.first_logic, ..Problem::default() };
        let mut fresh =
            Stack { problem, first_logic: self.first_logic, depth: self.depth, ..Stack::default() };
        let mut reader = Reader::new(&self.history)?.until(stop);
        let mut levels = self.levels.iter().peekable();
        loop {
            while let Some(level) = levels.next_if(|level| level.mark.history == fresh.history.len()) {
                fresh.levels.push(Level { count: level.count, mark: fresh.mark() });
            }
            let Some(node) = reader.read()? else { return Ok(fresh) };
            fresh.change(reader.tree(), &Command::new(reader.tree(), node)?)?;
        }
    }
}
