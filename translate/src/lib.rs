//! Internal to smallscope: translates a model to CNF, solves it and lists its instances.
//!
//! Its interface may change in any release. Depend on `smallscope` instead.

mod bounds;
mod circuit;
mod conflict;
mod dimacs;
mod encode;
mod enumerate;
mod error;
mod interrupt;
pub mod limits;
pub mod listing;
mod literals;
mod oracle;
mod parallel;
mod portfolio;
mod problem;
mod sample;
mod sat;
mod solve;
mod stack;
mod symmetry;
#[cfg(test)]
mod tests;

pub use bounds::{Cell, CellKind, Tuple, TupleId};
pub use conflict::conflict;
pub use dimacs::Dimacs;
pub use enumerate::{Cube, Cursor, Enumeration, Layer, Lookahead, Solution, Stats, Walker};
pub use error::Error;
pub use interrupt::Interrupt;
pub use oracle::{Claim, Example, Oracle};
pub use parallel::{Outbox, in_order};
pub use problem::{Domain, Patterns, Problem, Unmeasured};
pub use sample::{NoSample, Sample, Sampler, Work};
pub use solve::{Solved, is_satisfiable_within, solve};
