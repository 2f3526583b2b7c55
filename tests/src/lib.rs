//! What the end-to-end tests and the benchmarks of smallscope share.

pub mod column;
#[cfg(test)]
mod encoding;
pub mod engine;
pub mod measure;
pub mod program;
pub mod workloads;
