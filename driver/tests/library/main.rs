//! Tests of the library through its public interface.

mod conditions;
mod contracts;
mod declarations;
mod drawing;
mod emitting;
mod injection;
mod inputs;
mod integers;
#[cfg(unix)]
mod isolation;
mod layouts;
mod meaning;
mod memory;
mod ownership;
mod patterns;
mod probes;
mod ranges;
mod rare;
mod refusals;
mod regressions;
mod running;
mod sequences;
mod sifting;
mod stages;
mod states;
mod strength;
mod support;
mod types;
mod values;
mod widening;
