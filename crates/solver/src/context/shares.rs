//! Fair shares: of some tasks that take turns, the one that has been billed least goes next.

use super::Work;

/// Tasks in the order in which they joined, which also breaks ties.
pub(crate) struct Shares<T>(Vec<Share<T>>);

struct Share<T> {
    task: T,
    /// What its work counts for: a long shot pays more, and so gets less.
    rate: usize,
    bill: Work,
}

impl<T> Shares<T> {
    pub fn new() -> Shares<T> {
        Shares(Vec::new())
    }

    /// Adds a task that starts with `bill`.
    pub fn add(&mut self, task: T, rate: usize, bill: Work) {
        self.0.push(Share { task, rate, bill });
    }

    pub fn remove(&mut self, position: usize) -> T {
        self.0.remove(position).task
    }

    pub fn tasks(&self) -> impl ExactSizeIterator<Item = &T> {
        self.0.iter().map(|share| &share.task)
    }

    pub fn task(&mut self, position: usize) -> &mut T {
        &mut self.0[position].task
    }

    /// The position of the task whose turn it is, of those that are ready.
    pub fn next(&self, is_ready: impl Fn(&T) -> bool) -> Option<usize> {
        (0..self.0.len()).filter(|&at| is_ready(&self.0[at].task)).min_by_key(|&at| self.0[at].bill)
    }

    pub fn bill(&self, position: usize) -> Work {
        self.0[position].bill
    }

    pub fn charge(&mut self, position: usize, work: Work) {
        let share = &mut self.0[position];
        share.bill += work * share.rate;
    }
}
