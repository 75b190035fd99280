//! What the threads of one search have in common, and what they tell the supervisor.

use std::sync::{Arc, Condvar, Mutex, MutexGuard};

use alchemist_parser::Problem;
use alchemist_problem::Spec;
use alchemist_process::Parent;
use alchemist_verify::{Answer, Seal, Sealed};
use serde::{Deserialize, Serialize};

use super::options::Wanted;
use super::queue::Queue;
use super::{Aim, Demand, Options};
use crate::context::{Allowance, Board, End, Stats};
use crate::restate::Restatement;

/// All that a search starts from, besides its problem.
#[derive(Clone)]
pub(super) struct Brief {
    pub options: Options,
    pub stats: Stats,
    pub seal: Seal,
    pub wanted: Wanted,
    pub aim: Aim,
    /// The strategies that have ended, in this process or an earlier one.
    pub ended: Vec<(usize, End)>,
}

/// A message to the supervisor.
#[derive(Serialize, Deserialize)]
pub(super) enum Report {
    /// From this strategy. The search rests until a [`Demand`] comes.
    Answer(usize, Sealed),
    Ended(usize, End),
    /// Bodies that break the specification in so many tests, and where they break it.
    Closest(usize, String),
    /// No strategy is left.
    Over,
    OutOfWork,
}

pub(super) struct Team {
    pub brief: Brief,
    pub parent: Arc<Parent>,
    /// What the verifier proves, and what the strategies solve.
    pub stated: Arc<Spec>,
    pub spec: Arc<Spec>,
    /// How the two differ, if they do.
    pub restatement: Option<Restatement>,
    pub queue: Queue,
    pub board: Arc<Board>,
    pub memory: Allowance,
    orders: Mutex<Orders>,
    resumed: Condvar,
}

struct Orders {
    wanted: Wanted,
    is_paused: bool,
}

impl Team {
    pub fn new(brief: Brief, parent: Arc<Parent>, problem: &mut Problem) -> Team {
        let stated = problem.specify();
        let restatement = Restatement::of(&mut problem.pool, &stated);
        let spec = restatement.as_ref().map_or(&stated, |restatement| &restatement.spec).clone();
        Team {
            queue: Queue::new(brief.options.plan.entries(&spec, &brief.options), &brief.ended),
            board: Arc::default(),
            memory: Allowance::new(brief.options.memory),
            orders: Mutex::new(Orders { wanted: brief.wanted.clone(), is_paused: false }),
            resumed: Condvar::new(),
            brief,
            parent,
            stated,
            spec,
            restatement,
        }
    }

    /// Waits for as long as an answer is with the caller.
    pub fn await_orders(&self) {
        drop(self.orders());
    }

    fn orders(&self) -> MutexGuard<'_, Orders> {
        let orders = self.orders.lock().expect("a panic ends the process");
        self.resumed.wait_while(orders, |orders| orders.is_paused).expect("a panic ends the process")
    }

    /// Gives `answer` to the caller if it is wanted, and returns once the search should go on.
    pub fn offer(&self, strategy: usize, answer: Answer) {
        let mut orders = self.orders();
        if orders.wanted.admits(&answer) {
            orders.wanted.give(answer.clone());
            orders.is_paused = true;
            self.parent.send(&Report::Answer(strategy, self.brief.seal.close(answer)));
        }
        drop(orders);
        self.await_orders();
    }

    pub fn resume(&self, demand: Demand) {
        let mut orders = self.orders.lock().expect("a panic ends the process");
        orders.wanted.demand(demand);
        orders.is_paused = false;
        self.resumed.notify_all();
    }
}
