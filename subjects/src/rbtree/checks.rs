//! The tree's methods against their spec.

use smallscope::probe::Key;
use smallscope::{Check, Subject};
use smallscope_specs::RBTREE;

use super::{Tree, TreeOf};

pub fn insert(name: &str) -> Check {
    keeps_the_invariant(name, Tree::insert).post("insertPost")
}

pub fn remove(name: &str) -> Check {
    keeps_the_invariant(name, Tree::remove).post("removePost")
}

pub fn remove_swapped_colors(name: &str) -> Check {
    keeps_the_invariant(name, Tree::remove_swapped_colors).post("removePost")
}

pub fn insert_any_key(name: &str) -> Check {
    keeps_the_invariant(name, TreeOf::<Key>::insert).post("insertPost")
}

pub fn remove_any_key(name: &str) -> Check {
    keeps_the_invariant(name, TreeOf::<Key>::remove).post("removePost")
}

fn keeps_the_invariant<M>(name: &str, method: impl Subject<M>) -> Check {
    Check::new(name, &["tree", "k"], method)
        .spec_text(RBTREE.name, RBTREE.text)
        .invariant("repOk")
}
