//! The first thread of a search's process. It starts the workers, stops Z3's overruns, and passes on demands.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use alchemist_parser::Problem;
use alchemist_process::{Parent, stack_size};
use alchemist_smt::{Context, Interrupter, LazySmt};

use super::Options;
use super::portfolio::NAMES;
use super::schedule::{Post, Worker};
use super::team::{Brief, Team};

/// Threads that could only try other seeds start this late, as most problems never need them.
const SPARE_START: Duration = Duration::from_millis(300);
/// Each thread has a copy of the terms and a Z3 context, and needs room to do anything with them.
const MEMORY_A_THREAD: usize = 128 << 20;
const WATCH_INTERVAL: Duration = Duration::from_millis(50);
/// How long Z3 may ignore an interrupt while other strategies wait for its thread.
const GRACE: Duration = Duration::from_millis(500);

/// Runs the search until the process is ended.
pub(super) fn search(mut problem: Problem, brief: Brief, parent: Arc<Parent>) {
    let started = Instant::now();
    let options = brief.options.clone();
    let is_alone = options.jobs.is_some_and(|jobs| jobs.get() == 1);
    let mut variables = problem.pool.subterms(&problem.constraints);
    variables.retain(|&term| problem.pool.is_variable(term));
    let needs_z3 = !alchemist_verify::are_few(&problem.pool, &variables);
    if needs_z3 {
        // A thread that started now would only wait for the loader's lock. A failure shows at the first call.
        let _ = alchemist_smt::load();
    }
    let (supply, supplied) = mpsc::channel();
    let (announce, announced) = mpsc::channel();
    let mut posts = vec![Arc::new(Post::new(0, is_alone))];
    let stack = stack_size(|| threads(&options));

    // Deep terms need a worker's stack, so the first makes the specification for all.
    let post = posts[0].clone();
    let to_parent = parent.clone();
    let first = parent.spawn(stack, move || {
        brief.aim.impose(&mut problem, &brief.wanted.given).expect("our own answers can be read");
        if let Some(most) = brief.options.size_limit {
            problem.limit_size(most);
        }
        let team = Arc::new(Team::new(brief, to_parent, &mut problem));
        let _ = announce.send((team.clone(), (!is_alone).then(|| problem.clone())));
        Worker::new(problem, &team, &post, z3(&post, Some(supplied))).run();
    });
    // On an easy problem, making Z3's context takes longer than finding the answer.
    if first && needs_z3 {
        let _ = supply.send(Context::new());
    }
    drop(supply);
    let Ok((team, problem)) = announced.recv() else { return };

    let head_start = options.plan.head_start(&team.spec);
    let mut waves = if is_alone { Vec::new() } else { vec![SPARE_START, head_start] };
    loop {
        let next_wave = waves.last().map_or(WATCH_INTERVAL, |due| due.saturating_sub(started.elapsed()));
        if let Some(demand) = parent.receive(next_wave.min(WATCH_INTERVAL)) {
            team.resume(demand);
        }
        if let Some(problem) = &problem
            && waves.pop_if(|due| started.elapsed() >= *due).is_some()
        {
            // The first wave takes the strategies that are queued, and its last thread shares itself.
            let is_first = !waves.is_empty();
            let count = threads(&options).min(if is_first { 1 + team.queue.queued() } else { usize::MAX });
            for number in posts.len()..count {
                let post = Arc::new(Post::new(number, is_first && number + 1 == count));
                posts.push(post.clone());
                let problem = problem.clone();
                let team = team.clone();
                // Under a limit on threads, those that have started go on alone.
                parent.spawn(stack, move || Worker::new(problem, &team, &post, z3(&post, None)).run());
            }
        }
        for post in posts.iter().filter(|post| post.is_shared.load(Relaxed)) {
            if post
                .interrupter
                .get()
                .and_then(Interrupter::interrupt_overrun)
                .is_some_and(|overrun| overrun > GRACE)
            {
                let strategy = post.strategy.load(Relaxed);
                log::info!("Z3 has ignored an interrupt in {}", NAMES[strategy]);
                parent.give_up_on(strategy);
            }
        }
    }
}

/// How many threads to search on, if not one. Even one core gets two, as the first does not share itself.
fn threads(options: &Options) -> usize {
    let cores = options.jobs.or_else(|| thread::available_parallelism().ok()).map_or(1, usize::from);
    cores.min(options.memory / MEMORY_A_THREAD).max(2)
}

/// A worker's Z3, whose context is taken from `supplied` if one comes.
fn z3(post: &Arc<Post>, supplied: Option<Receiver<Context>>) -> LazySmt {
    let post = post.clone();
    LazySmt::new(move || {
        let context =
            supplied.as_ref().and_then(|supplied| supplied.recv().ok()).unwrap_or_else(Context::new);
        post.interrupter.get_or_init(|| context.interrupter());
        context
    })
}
