//! Learning Modulo Theories: learns an objective from examples, and builds new objects with it.
//!
//! The method is that of Teso, Sebastiani and Passerini: a structured SVM whose outputs are the models
//! of an SMT-LIB script, and whose two oracles are optimisations modulo theories.
//!
//! ```
//! use alchemist_lmt::{Example, Instance, Settings, infer, train};
//!
//! let shelf = |width: u32| {
//!     let text = format!(
//!         "(declare-const books Int) (assert (<= 0 (* 3 books) {width}))
//!          (define-fun feature.books () Int books)"
//!     );
//!     Instance::parse("shelf.smt2", &text)
//! };
//! let full = Example::parse(shelf(10)?, "shelf.model", "((define-fun books () Int 3))")?;
//! let model = train(vec![full], &Settings::default(), |_| {})?;
//! let prediction = infer(&model, shelf(100)?, None)?;
//! assert_eq!(prediction.value("books"), Some(&33.into()));
//! # Ok::<(), alchemist_lmt::Error>(())
//! ```

mod error;
mod example;
mod infer;
mod instance;
mod linear;
mod margin;
mod model;
mod omt;
mod optimum;
mod train;

pub use alchemist_term::{Number, Value};
pub use error::Error;
pub use example::Example;
pub use infer::{Prediction, Status, infer};
pub use instance::Instance;
pub use model::Model;
pub use optimum::optimum;
pub use train::{Round, Settings, train};
