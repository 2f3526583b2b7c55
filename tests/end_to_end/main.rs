//! The real binary, on real Cargo packages and source files in temporary folders.
#![cfg(unix)]

mod cargo;
mod coverage;
mod interrupts;
mod memory;
mod patterns;
mod regressions;
mod shards;
mod source;
mod stages;
mod support;
mod survival;
mod workflow;
