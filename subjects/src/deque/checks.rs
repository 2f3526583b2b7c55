//! The queue's methods against their spec, with items that must be dropped once.

use smallscope::probe::Item;
use smallscope::{Check, Subject};
use smallscope_specs::DEQUE;

type Deque = super::Deque<Item>;

pub fn push_back(name: &str) -> Check {
    pushes(name, Deque::push_back)
}

pub fn push_back_without_unwrapping(name: &str) -> Check {
    pushes(name, Deque::push_back_without_unwrapping)
}

pub fn pop_front(name: &str) -> Check {
    Check::new(name, &["deque"], Deque::pop_front)
        .spec_text(DEQUE.name, DEQUE.text)
        .post("popPost")
}

fn pushes<M>(name: &str, method: impl Subject<M>) -> Check {
    Check::new(name, &["deque", "item"], method)
        .spec_text(DEQUE.name, DEQUE.text)
        .post("pushPost")
}
