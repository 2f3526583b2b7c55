//! The list's methods against their spec.

use smallscope::probe::Item;
use smallscope::{Check, Subject};
use smallscope_specs::CIRCLE;

type Circle = super::Circle<Item>;

pub fn push_back(name: &str) -> Check {
    keeps_the_invariant(name, &["list", "e"], Circle::push_back).post("pushPost")
}

pub fn pop_front(name: &str) -> Check {
    keeps_the_invariant(name, &["list"], Circle::pop_front).post("popPost")
}

pub fn append(name: &str) -> Check {
    appends(name, Circle::append)
}

pub fn append_even_if_empty(name: &str) -> Check {
    appends(name, Circle::append_even_if_empty)
}

fn appends<M>(name: &str, method: impl Subject<M>) -> Check {
    Check::new(name, &["list", "other"], method)
        .spec_text(CIRCLE.name, CIRCLE.text)
        .invariant("bothOk")
        .post("appendPost")
}

fn keeps_the_invariant<M>(name: &str, parameters: &[&str], method: impl Subject<M>) -> Check {
    Check::new(name, parameters, method)
        .spec_text(CIRCLE.name, CIRCLE.text)
        .invariant("repOk")
}
