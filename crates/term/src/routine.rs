//! The evaluator of recursive functions and of `lambda`. It is lazy, keeps its own stack, and has fuel.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::{Fun, Op, Pool, Sort, Term, Value, apply};

type Values = SmallVec<[Value; 4]>;

/// Gives the value of a call of a function that has no definition.
pub type Callback<'a> = &'a mut dyn FnMut(Fun, &[Value]) -> Value;

/// One operation that [`apply`] cannot do alone: a call of a recursive function, a `lambda`, or the
/// application of a function.
#[derive(Debug, Clone)]
pub struct Routine {
    code: Arc<Code>,
    operation: Operation,
}

/// The bodies of the functions that a routine can reach.
#[derive(Debug, Default)]
struct Code {
    bodies: Vec<Body>,
}

#[derive(Debug)]
struct Body {
    inputs: usize,
    /// Operands come first, and the result is the last.
    nodes: Vec<Node>,
}

#[derive(Debug)]
enum Node {
    Input(usize),
    Constant(Value),
    Operation(Operation, SmallVec<[usize; 3]>),
}

#[derive(Debug, Clone, Copy)]
enum Operation {
    Plain(Op),
    /// Runs the body at this position.
    Enter(usize),
    /// Makes a closure of the body at this position, which is that of this `lambda`.
    Close(usize, Term),
}

/// The value of a `lambda`.
#[derive(Debug)]
pub struct Closure {
    code: Arc<Code>,
    body: usize,
    lambda: Term,
    /// The values of its free variables, and then the arguments that it has had.
    given: Vec<Value>,
}

impl Closure {
    fn key(&self) -> (Term, &[Value]) {
        (self.lambda, &self.given)
    }

    /// A term of this value.
    pub(crate) fn term(&self, pool: &mut Pool) -> Term {
        let free = pool.free_variables(&[self.lambda]);
        let sorts: Vec<Sort> = free.iter().map(|&variable| pool.sort(variable)).collect();
        let sorts = sorts.into_iter().chain(pool.uncurried(pool.sort(self.lambda)).0);
        let given: Vec<Term> =
            self.given.iter().zip(sorts).map(|(value, sort)| pool.constant(value.clone(), sort)).collect();
        let (captured, args) = given.split_at(free.len());
        let function = pool.substitute_reducing(self.lambda, &free, captured);
        pool.reduce(function, args)
    }
}

impl PartialEq for Closure {
    fn eq(&self, other: &Closure) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Closure {}

impl Ord for Closure {
    fn cmp(&self, other: &Closure) -> Ordering {
        self.key().cmp(&other.key())
    }
}

impl PartialOrd for Closure {
    fn partial_cmp(&self, other: &Closure) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Closure {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

/// What has a body of its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    Recursive(Fun),
    Lambda(Term),
}

struct Compiler<'a> {
    pool: &'a Pool,
    /// In the order of their bodies.
    sources: IndexSet<Source, FxBuildHasher>,
}

impl Compiler<'_> {
    fn operation(&mut self, term: Term) -> Operation {
        match self.pool.op(term) {
            Op::Recur(function) => Operation::Enter(self.sources.insert_full(Source::Recursive(function)).0),
            Op::Lambda(_) => Operation::Close(self.sources.insert_full(Source::Lambda(term)).0, term),
            op => Operation::Plain(op),
        }
    }

    fn body(&mut self, source: Source) -> Body {
        let pool = self.pool;
        let (inputs, root) = match source {
            Source::Recursive(function) => {
                (pool.function(function).params.clone(), pool.recursive_body(function))
            }
            Source::Lambda(lambda) => {
                let (&root, params) = pool.args(lambda).split_last().expect("a lambda has a body");
                ([&pool.operands(lambda), params].concat(), root)
            }
        };
        let mut nodes = Vec::from_iter((0..inputs.len()).map(Node::Input));
        let mut positions: FxHashMap<Term, usize> = inputs.iter().copied().zip(0..).collect();
        for term in pool.evaluation_order(&[root], |_| false) {
            let node = match (positions.get(&term), pool.value(term)) {
                (Some(&input), _) if term == root => Node::Input(input),
                (Some(_), _) => continue,
                (None, Some(value)) => Node::Constant(value.clone()),
                (None, None) => {
                    let operands = pool.operands(term).iter().map(|operand| positions[operand]).collect();
                    Node::Operation(self.operation(term), operands)
                }
            };
            positions.insert(term, nodes.len());
            nodes.push(node);
        }
        Body { inputs: inputs.len(), nodes }
    }
}

impl Routine {
    /// The steps that a search spends on one operation: enough for a list of some hundreds, and
    /// little to lose where a function does not end.
    pub const SEARCH_FUEL: usize = 4_000;
    /// Those that a proof spends, in a few tenths of a second.
    pub const PROOF_FUEL: usize = 2_000_000;

    /// The routine for the head of `term`, if it needs one. It takes the values of [`Pool::operands`].
    pub fn of(pool: &Pool, term: Term) -> Option<Routine> {
        if !matches!(pool.op(term), Op::Recur(_) | Op::Lambda(_) | Op::Apply) {
            return None;
        }
        let mut compiler = Compiler { pool, sources: IndexSet::default() };
        let operation = compiler.operation(term);
        let mut code = Code::default();
        while let Some(&source) = compiler.sources.get_index(code.bodies.len()) {
            code.bodies.push(compiler.body(source));
        }
        Some(Routine { code: Arc::new(code), operation })
    }

    /// Its value on `operands`, which is unspecified if it takes more steps than there is `fuel`.
    pub fn run(&self, operands: &[Value], fuel: &mut usize, call: Callback) -> Value {
        let mut machine = Machine {
            frames: Vec::new(),
            slots: Vec::new(),
            goals: Vec::new(),
            call,
            known: FxHashMap::default(),
        };
        let mut result = machine.perform(&self.code, self.operation, operands.into());
        while !machine.frames.is_empty() {
            let Some(left) = fuel.checked_sub(1) else { return Value::Unspecified };
            *fuel = left;
            result = machine.step(result);
        }
        result.filter(|value| pay_for_parts(value, fuel)).unwrap_or(Value::Unspecified)
    }
}

/// Takes a step from `fuel` for each part of `value`, and says whether there was enough. A tree that shares
/// its halves is made in a few steps, but whoever hashes or compares it visits every part.
fn pay_for_parts(value: &Value, fuel: &mut usize) -> bool {
    let mut pending = Vec::new();
    let mut next = Some(value);
    while let Some(value) = next {
        if let Value::Data(_, parts) | Value::Seq(parts) | Value::Set(parts) = value {
            let Some(left) = fuel.checked_sub(parts.len()) else { return false };
            *fuel = left;
            pending.extend(parts.iter());
        }
        next = pending.pop();
    }
    true
}

/// A body that is being evaluated.
struct Frame {
    code: Arc<Code>,
    body: usize,
    inputs: Values,
    /// What its result is then applied to.
    rest: Values,
    /// Where its slots and its goals start.
    first_slot: usize,
    first_goal: usize,
}

struct Machine<'a> {
    frames: Vec<Frame>,
    /// The value of each node of each frame, once it is known.
    slots: Vec<Option<Value>>,
    /// The nodes whose values are wanted. Each waits for the next.
    goals: Vec<usize>,
    call: Callback<'a>,
    /// The results of calls on numbers, without which a function such as Fibonacci's takes exponential time.
    known: FxHashMap<(*const Body, Values), Value>,
}

impl Machine<'_> {
    /// The result of `operation`, unless a frame has been opened for it.
    fn perform(&mut self, code: &Arc<Code>, operation: Operation, operands: Values) -> Option<Value> {
        match operation {
            Operation::Enter(body) => self.enter(code, body, operands),
            Operation::Close(body, lambda) => Some(close(code, body, lambda, operands)),
            Operation::Plain(Op::Apply) => self.apply(operands[0].clone(), &operands[1..]),
            Operation::Plain(Op::Call(function)) => Some((self.call)(function, &operands)),
            Operation::Plain(op) => Some(apply(op, operands.iter())),
        }
    }

    /// The same for `function` on `args`.
    fn apply(&mut self, function: Value, args: &[Value]) -> Option<Value> {
        match (&function, args) {
            (_, []) => Some(function),
            (Value::Closure(closure), _) => {
                let inputs: Values = closure.given.iter().chain(args).cloned().collect();
                if inputs.len() < closure.code.bodies[closure.body].inputs {
                    return Some(close(&closure.code, closure.body, closure.lambda, inputs));
                }
                self.enter(&closure.code, closure.body, inputs)
            }
            (Value::Array(_), [first, rest @ ..]) => {
                self.apply(apply(Op::Select, [&function, first].into_iter()), rest)
            }
            _ => Some(Value::Unspecified),
        }
    }

    fn enter(&mut self, code: &Arc<Code>, body: usize, mut inputs: Values) -> Option<Value> {
        let Body { inputs: count, nodes } = &code.bodies[body];
        let rest: Values = inputs.drain(*count..).collect();
        if let Some(value) = memo_key(&code.bodies[body], &inputs).and_then(|key| self.known.get(&key)) {
            return self.apply(value.clone(), &rest);
        }
        let first_slot = self.slots.len();
        self.frames.push(Frame {
            code: code.clone(),
            body,
            inputs,
            rest,
            first_slot,
            first_goal: self.goals.len(),
        });
        self.slots.resize(first_slot + nodes.len(), None);
        self.goals.push(nodes.len() - 1);
        None
    }

    /// Works on the last goal. Takes its value if that has just been found, and gives the same for the next step.
    fn step(&mut self, found: Option<Value>) -> Option<Value> {
        if let Some(value) = found {
            return self.settle(value);
        }
        let frame = self.frames.last().expect("a step has a frame");
        let goal = *self.goals.last().expect("a frame has a goal");
        let (operation, operands) = match &frame.code.bodies[frame.body].nodes[goal] {
            Node::Input(position) => return self.settle(frame.inputs[*position].clone()),
            Node::Constant(value) => return self.settle(value.clone()),
            Node::Operation(operation, operands) => (*operation, operands),
        };
        let slots = &self.slots[frame.first_slot..];
        if let Some(wanted) = next_operand(operation, operands, slots) {
            self.goals.push(wanted);
            return None;
        }
        let values = operands.iter().map(|&node| slots[node].clone().unwrap_or(Value::Unspecified)).collect();
        self.perform(&frame.code.clone(), operation, values)
    }

    /// Gives the last goal its value, and closes its frame if it is the result.
    fn settle(&mut self, value: Value) -> Option<Value> {
        let goal = self.goals.pop().expect("a frame has a goal");
        let Some(frame) = self.frames.pop_if(|frame| frame.first_goal == self.goals.len()) else {
            let frame = self.frames.last().expect("a goal has a frame");
            self.slots[frame.first_slot + goal] = Some(value);
            return None;
        };
        self.slots.truncate(frame.first_slot);
        self.known
            .extend(memo_key(&frame.code.bodies[frame.body], &frame.inputs).map(|key| (key, value.clone())));
        self.apply(value, &frame.rest)
    }
}

/// Other values take too long to hash at every call.
fn memo_key(body: &Body, inputs: &Values) -> Option<(*const Body, Values)> {
    let is_small = |input: &Value| matches!(input, Value::Number(_) | Value::BitVec(_) | Value::Bool(_));
    inputs.iter().all(is_small).then(|| (std::ptr::from_ref(body), inputs.clone()))
}

fn close(code: &Arc<Code>, body: usize, lambda: Term, given: Values) -> Value {
    // Two closures would count as equal, though what they had captured might differ.
    if !given.iter().all(Value::is_specified) {
        return Value::Unspecified;
    }
    Value::Closure(Arc::new(Closure { code: code.clone(), body, lambda, given: given.into_vec() }))
}

/// The first of `operands` that `operation` needs and that has no value in `slots`.
fn next_operand(operation: Operation, operands: &[usize], slots: &[Option<Value>]) -> Option<usize> {
    let decisive = match operation {
        Operation::Plain(Op::Ite) => {
            let Some(test) = &slots[operands[0]] else { return Some(operands[0]) };
            let branch = operands[if test.as_bool()? { 1 } else { 2 }];
            return slots[branch].is_none().then_some(branch);
        }
        Operation::Plain(Op::And | Op::Implies) => Some(Value::Bool(false)),
        Operation::Plain(Op::Or) => Some(Value::Bool(true)),
        _ => None,
    };
    let undecided = operands.iter().take_while(|&&node| decisive.is_none() || slots[node] != decisive);
    undecided.copied().find(|&node| slots[node].is_none())
}

impl Pool {
    /// The terms from whose values that of `term` is worked out. A `lambda` has its free variables, and
    /// another binder has none, as it gets no value.
    pub fn operands(&self, term: Term) -> crate::Args {
        match self.op(term) {
            Op::Lambda(_) => self.free_variables(&[term]).into(),
            op if op.is_binder() => crate::Args::new(),
            _ => self.parts(term).1,
        }
    }

    /// `roots` and all that their values are worked out from, down to the terms that are given.
    /// Each comes once, and after its [operands](Pool::operands).
    pub fn evaluation_order(&self, roots: &[Term], is_given: impl Fn(Term) -> bool) -> Vec<Term> {
        let order = self.walk(roots, |term| !is_given(term) && !self.op(term).is_binder());
        let lambdas = order.iter().filter(|&&term| matches!(self.op(term), Op::Lambda(_)));
        let captured = self.free_variables(&lambdas.copied().collect::<Vec<_>>());
        if captured.is_empty() {
            return order;
        }
        IndexSet::<Term, FxBuildHasher>::from_iter(captured.into_iter().chain(order)).into_iter().collect()
    }
}
