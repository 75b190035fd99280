//! The shape of what is learnt: a decision tree whose tests are conjunctions.

/// A guard or its negation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Literal<G> {
    /// The guard.
    pub guard: G,
    /// Whether the guard must hold, or else must fail.
    pub positive: bool,
}

/// A choice among leaves `L` by guards `G`. With one literal a test it is a decision tree; with
/// leaves on every `then` side it is a decision list.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Decision<G, L> {
    /// No choice is left.
    Leaf(L),
    /// If every literal of `test` holds, `then`, else `otherwise`.
    Branch {
        /// A conjunction that is not empty.
        test: Vec<Literal<G>>,
        /// What follows where it holds.
        then: Box<Self>,
        /// What follows where it fails.
        otherwise: Box<Self>,
    },
}

impl<G, L> Decision<G, L> {
    /// A branch.
    pub fn branch(test: Vec<Literal<G>>, then: Self, otherwise: Self) -> Self {
        Decision::Branch { test, then: Box::new(then), otherwise: Box::new(otherwise) }
    }

    /// The leaf that is chosen where guards are as `holds` says.
    pub fn leaf(&self, mut holds: impl FnMut(&G) -> bool) -> &L {
        let mut node = self;
        loop {
            match node {
                Decision::Leaf(leaf) => return leaf,
                Decision::Branch { test, then, otherwise } => {
                    let passes = test.iter().all(|literal| holds(&literal.guard) == literal.positive);
                    node = if passes { then } else { otherwise };
                }
            }
        }
    }

    /// All leaves, from the first `then` to the last `otherwise`.
    pub fn leaves(&self) -> Vec<&L> {
        let (mut leaves, mut waiting) = (Vec::new(), vec![self]);
        while let Some(node) = waiting.pop() {
            match node {
                Decision::Leaf(leaf) => leaves.push(leaf),
                Decision::Branch { then, otherwise, .. } => waiting.extend([&**otherwise, &**then]),
            }
        }
        leaves
    }

    /// Whether some test has more than one literal.
    pub fn has_conjunction(&self) -> bool {
        matches!(self, Decision::Branch { test, then, otherwise } if test.len() > 1 || then.has_conjunction() || otherwise.has_conjunction())
    }

    /// The same shape with other guards and leaves.
    pub fn map<H, M>(
        &self,
        guard: &mut impl FnMut(&G) -> H,
        leaf: &mut impl FnMut(&L) -> M,
    ) -> Decision<H, M> {
        match self {
            Decision::Leaf(old) => Decision::Leaf(leaf(old)),
            Decision::Branch { test, then, otherwise } => {
                let test =
                    test.iter().map(|old| Literal { guard: guard(&old.guard), positive: old.positive });
                Decision::branch(test.collect(), then.map(guard, leaf), otherwise.map(guard, leaf))
            }
        }
    }

    /// The number of symbols as a term of `ite` and `and`, given the sizes of guards and leaves.
    pub fn size(&self, guard: &impl Fn(&G) -> usize, leaf: &impl Fn(&L) -> usize) -> usize {
        match self {
            Decision::Leaf(only) => leaf(only),
            Decision::Branch { test, then, otherwise } => {
                let literals: usize = test.iter().map(|literal| guard(&literal.guard)).sum();
                1 + usize::from(test.len() > 1)
                    + literals
                    + then.size(guard, leaf)
                    + otherwise.size(guard, leaf)
            }
        }
    }
}
