//! Sorts, exact values, hash-consed terms, linear forms, evaluation and printing.
//!
//! Terms come only from a [`Pool`], which checks and caches their sorts. Every walk over terms keeps
//! its own stack and visits a shared subterm once.
//!
//! ```
//! use alchemist_term::{Op, Pool, Program, Sort, Value};
//!
//! let mut pool = Pool::default();
//! let x = pool.variable("x", Sort::Int);
//! let four = pool.int(4);
//! let remainder = pool.app(Op::Mod, &[x, four]);
//! assert_eq!(pool.show(remainder).to_string(), "(mod x 4)");
//!
//! let mut program = Program::new(&pool, &[x], &[remainder]);
//! assert_eq!(program.run([Value::from(-11)]), &Value::from(1));
//! ```

mod arithmetic;
mod array;
mod binder;
pub mod bitvec;
mod compound;
mod declared;
mod descent;
mod element;
mod eval;
mod float;
mod implicant;
mod isolate;
mod language;
mod linear;
mod number;
mod op;
mod polarity;
mod pool;
mod portable;
mod print;
mod program;
mod routine;
mod sequence;
mod set;
mod shadow;
mod share;
mod signature;
mod simplify;
mod sort;
mod sorted;
mod steps;
pub mod string;
mod value;
mod walk;

pub use array::Array;
pub use bitvec::BitVec;
pub use eval::apply;
pub use float::{Class, Float, Format, Rounding};
pub use linear::{Comparison, Linear, Relation};
pub use number::{Number, ParseNumberError};
pub use op::{BvOp, BvRelation, FloatOp, Op, ReOp, SeqOp, SetOp, StrOp};
pub use polarity::Junction;
pub use pool::{Args, Fun, Function, Pool, Term};
pub use portable::Portable;
pub use print::Symbol;
pub use program::Program;
pub use routine::{Closure, Routine};
pub use signature::SortError;
pub use sort::{ArrayId, Constructor, ConstructorId, ElementId, Sort, SortId};
pub use value::Value;
