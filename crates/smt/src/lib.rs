//! Satisfiability, models, quantifier elimination and Horn clauses. This is the only crate that names Z3.
//!
//! ```
//! use alchemist_smt::{Context, Engine, Outcome, Smt};
//! use alchemist_term::{Op, Pool, Sort, Value};
//!
//! let mut pool = Pool::default();
//! let (x, six) = (pool.variable("x", Sort::Int), pool.int(6));
//! let twice = pool.app(Op::Add, &[x, x]);
//! let equation = pool.app(Op::Eq, &[twice, six]);
//!
//! let mut solver = Smt::new(Context::new()).solver(Engine::Linear);
//! solver.assert(&pool, equation);
//! let Outcome::Sat(model) = solver.check(&pool, &[]) else { panic!("3 is a solution") };
//! assert_eq!(model.value(&pool, x), Value::from(3));
//! ```

#![allow(unsafe_code, reason = "this crate is the boundary to a C library")]

#[macro_use]
mod library;

mod cardinality;
mod context;
mod datatypes;
mod eliminate;
mod encode;
mod float;
mod horn;
mod read;
mod refine;
mod sequence;
mod set;
mod solver;
mod write;

pub use context::{Context, Interrupter, LazySmt, Smt, memory_in_use, version};
pub use horn::{HornMode, HornOutcome, HornQuery};
pub use library::load;
pub use solver::{Engine, Model, Outcome, Solver};
