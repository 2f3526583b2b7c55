//! The real binary, run on temporary files.

mod browser;
mod cnf;
mod demo;
mod eval;
mod infer;
#[cfg(unix)]
mod isolation;
mod listing;
#[cfg(unix)]
mod outputs;
mod pictures;
mod reports;
mod run;
mod samples;
mod sequences;
mod shards;
mod show;
mod support;
mod tools;
