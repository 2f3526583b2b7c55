//! Clauses, unit propagation and learning on them, and a SAT solver made of those.

mod clausify;
mod cnf;
mod database;
mod learning;
mod minimize;
mod order;
mod propagation;
mod restarts;
mod solver;

pub use cnf::{Cnf, Ladder, Lit};
pub use propagation::Engine;
pub use solver::{Answer, Solver};
