//! Bounded-exhaustive testing of Rust code against Alloy specifications.
//!
//! smallscope builds every input up to a small size that satisfies a precondition, runs a function
//! on each, and judges the outcome by a postcondition. A pass means that no input within the scope
//! fails. Otherwise it reports the smallest one that does.
//!
//! Derive [`Relational`](macro@Relational) for the types, and put [`#[smallscope::test]`](test) on
//! the function. [`Check`] is the same as a builder, [`Inputs`] gives only the inputs, and [`Spec`]
//! analyses a specification by itself. A [`Contract`] judges real values and calls, of any size.

mod check;
mod contract;
pub mod deriving;
mod emit;
mod explain;
mod harness;
mod heaps;
mod inputs;
mod judge;
mod listing;
mod output;
mod record;
mod sampling;
mod sequences;
mod session;
mod shapes;
pub mod spec;
mod stages;
mod stop;
mod store;
mod subject;
mod supervise;
mod temporary;
mod weakness;

pub use check::{Check, scratch_dir};
pub use contract::Contract;
pub use inputs::{InputIter, Inputs};
pub use record::Recorder;
pub use shapes::*;
pub use smallscope_plan::Error;
pub use smallscope_plan::settings::Scalar;
pub use smallscope_report::Counterexample;
pub use smallscope_report::Report;
pub use spec::Spec;

/// For the command line. Nothing here is stable.
#[doc(hidden)]
pub mod internal {
    pub use crate::check::{Overrides, duration, with_profile_advice};
    pub use crate::harness::{Launched, launch};
    pub use crate::store::{guard, orphans::Binary, regression_files, save_inputs};
}
