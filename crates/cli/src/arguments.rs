//! The command line.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use alchemist_solver::Plan;
use clap::{ArgAction, Args, Parser, Subcommand, ValueEnum};

const EXAMPLES: &str = "\
Examples:
  sygus-alchemist max.sl                 print a proved define-fun
  sygus-alchemist max.sl --timeout 10    print `fail` after ten seconds
  sygus-alchemist max.sl -v --stats      say what was tried, and where the time went
  sygus-alchemist max.sl --parse-only    only check the file
  sygus-alchemist < max.sl               answer each check-synth as it comes
  sygus-alchemist loop.smt2 --model      solve Horn clauses in SMT-LIB
  sygus-alchemist check max.sl answer    check any solver's answer
  sygus-alchemist compare problems       time and score solvers over a folder
  sygus-alchemist fit tax.csv            find the rule behind a table
  sygus-alchemist lmt --help             learn to build objects from examples

Each check-synth gets one response: the definitions, `infeasible` or `fail`. All three exit 0.
A mistake in the file exits 1.";

/// Reads a SyGuS-IF problem (version 1, 2.0 or 2.1) and prints a proved define-fun.
#[derive(Parser)]
#[command(name = "sygus-alchemist", version, after_help = EXAMPLES)]
#[command(args_conflicts_with_subcommands = true, args_override_self = true)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,

    #[command(flatten)]
    pub solve: Solve,

    /// Log to standard error: -v for strategies and witnesses, -vv for every candidate
    #[arg(short, long, action = ArgAction::Count, global = true, help_heading = None)]
    pub verbose: u8,
}

#[derive(Subcommand)]
pub enum Command {
    Check(crate::check::Check),
    Compare(crate::compare::Compare),
    Fit(crate::fit::Fit),
    Lmt(crate::lmt::Lmt),
    /// Print a script that completes commands and options in a shell
    Completions {
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct Solve {
    /// The problem; `-` or none for standard input
    pub file: Option<PathBuf>,

    /// Answer `fail` once the whole run has taken this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,

    /// Answer `fail` once a thread has done this much work, which is counted and so the same on any machine
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub work_limit: Option<Duration>,

    /// The seed of all random choices
    #[arg(long, alias = "random-seed", value_name = "N", default_value_t = 0)]
    pub seed: u64,

    /// How to search
    #[arg(long, value_enum, default_value_t = Strategy::Auto)]
    pub strategy: Strategy,

    /// The most threads to search on [default: one a core]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,

    /// The most memory for the whole run, such as 500M or 2G; a bare number is in MiB
    #[arg(long, value_name = "SIZE", default_value = "4G", value_parser = bytes)]
    pub memory: usize,

    /// Let the problem run the programs in this folder as its oracles
    #[arg(long, value_name = "DIR")]
    pub oracles: Option<PathBuf>,

    /// Print counts, and the time in each phase and strategy, to standard error
    #[arg(long)]
    pub stats: bool,

    /// Stop after checking the file's syntax and sorts
    #[arg(long)]
    pub parse_only: bool,

    /// Print definitions as for the competition: bare, with `let` only where the grammar demands it
    #[arg(long)]
    pub bare: bool,

    /// Print the model of Horn clauses that have one, with no (get-model)
    #[arg(long)]
    pub model: bool,

    #[command(flatten)]
    pub cvc5: crate::cvc5::Flags,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Strategy {
    /// Every strategy that suits the problem, likeliest first
    Auto,
    /// The Alchemist loop, with leaves and guards from the specification too
    Guided,
    /// Terms of the grammar by size, joined by deduction and the tree learner
    Enumerative,
    /// The Alchemist loop as published: the learner sees nothing but points
    BlackBox,
    /// The grammar to a growing depth, as one question to Z3
    Symbolic,
    /// A Metropolis walk over the grammar's derivations
    Stochastic,
    /// Z3's Horn engine, for invariants and Horn clauses
    Horn,
    /// Invariants from reachable states, by geometry and decision trees
    Ice,
}

impl From<Strategy> for Plan {
    fn from(strategy: Strategy) -> Plan {
        match strategy {
            Strategy::Auto => Plan::Auto,
            Strategy::Stochastic => Plan::Stochastic,
            Strategy::Horn => Plan::Horn,
            Strategy::Ice => Plan::Ice,
            Strategy::Guided => Plan::Guided,
            Strategy::Symbolic => Plan::Symbolic,
            Strategy::Enumerative => Plan::Enumerative,
            Strategy::BlackBox => Plan::BlackBox,
        }
    }
}

pub fn bytes(text: &str) -> Result<usize, &'static str> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let scale = match unit.to_ascii_lowercase().as_str() {
        "" | "m" | "mb" | "mib" => Some(1 << 20),
        "g" | "gb" | "gib" => Some(1 << 30),
        _ => None,
    };
    let size = number.trim().parse::<f64>().ok().zip(scale).map(|(count, scale)| count * f64::from(scale));
    size.filter(|&size| size >= f64::from(64 << 20))
        .map(|size| size as usize)
        .ok_or("expected 64M or more, such as 500M or 2G")
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration
        .filter(|duration| !duration.is_zero())
        .ok_or("expected a number of seconds above 0, such as 10 or 0.5")
}
