//! The forest's methods against their spec.

use smallscope::{Check, Subject};
use smallscope_specs::FOREST;

use super::Forest;

pub fn add(name: &str) -> Check {
    keeps_the_invariant(name, "above", Forest::add).post("addPost")
}

pub fn add_numbered_from_zero(name: &str) -> Check {
    keeps_the_invariant(name, "above", Forest::add_numbered_from_zero).post("addPost")
}

pub fn root(name: &str) -> Check {
    keeps_the_invariant(name, "id", Forest::root).post("rootPost")
}

fn keeps_the_invariant<M>(name: &str, argument: &str, method: impl Subject<M>) -> Check {
    Check::new(name, &["forest", argument], method)
        .spec_text(FOREST.name, FOREST.text)
        .invariant("repOk")
}
