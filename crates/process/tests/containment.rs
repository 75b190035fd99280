//! Each way for a child to go wrong, and what its parent learns of it.

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use alchemist_process::{Child, Event, Limits, Parent};

const STACK: usize = 1 << 20;

/// What comes of a child with one thread for each of `jobs`, whose tasks are numbered from 3.
fn outcome(limits: &Limits, jobs: &[fn(&Parent)]) -> Event<String> {
    let child = Child::spawn(|parent| {
        for (&job, task) in jobs.iter().zip(3..) {
            let own = parent.clone();
            parent.spawn(STACK, move || {
                own.blame(task);
                job(&own)
            });
        }
        while parent.receive::<()>(Duration::from_secs(1)).is_none() {}
    });
    child.unwrap().wait(limits, &mut || {})
}

fn limits() -> Limits {
    Limits::new(None, 100 << 20, false)
}

fn idle(_: &Parent) {
    loop {
        std::thread::park();
    }
}

fn overflow(depth: usize) -> usize {
    let frame = std::hint::black_box([depth; 100]);
    if frame[0] == usize::MAX { 0 } else { overflow(depth + 1) + std::hint::black_box(frame)[1] }
}

fn hog(_: &Parent) {
    loop {
        std::mem::forget(std::hint::black_box(vec![1u8; 1 << 20]));
    }
}

#[test]
fn a_message_arrives_whole() {
    let long = outcome(&limits(), &[|parent| parent.send(&"a\n".repeat(1 << 20))]);
    assert!(long == Event::Message("a\n".repeat(1 << 20)));
}

#[test]
fn a_crash_names_its_task() {
    let crashes: [fn(&Parent); 5] = [
        |_| std::process::abort(),
        |_| std::process::exit(0),
        |_| std::panic::resume_unwind(Box::new(())),
        |_| _ = overflow(0),
        |parent| parent.give_up_on(4),
    ];
    for crash in crashes {
        assert_eq!(outcome(&limits(), &[idle, crash, idle]), Event::Crashed(Some(4)));
    }
}

#[test]
fn memory_is_only_blamed_on_a_lone_thread() {
    assert_eq!(outcome(&limits(), &[hog]), Event::OutOfMemory(Some(3)));
    assert_eq!(outcome(&limits(), &[idle, idle, hog]), Event::OutOfMemory(None));
}

#[test]
fn a_child_that_never_ends_is_left_at_the_limits() {
    let deadline = Some(Instant::now() + Duration::from_millis(20));
    assert_eq!(outcome(&Limits { deadline, ..limits() }, &[idle]), Event::TimeUp);
    let cancelled = limits();
    cancelled.is_cancelled.store(true, Relaxed);
    assert_eq!(outcome(&cancelled, &[idle]), Event::Cancelled);
}
