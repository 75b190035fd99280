//! Seeded properties of numbers, linear forms and rewrites.

mod arrays;
mod linear;
mod number;
mod rewrite;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
