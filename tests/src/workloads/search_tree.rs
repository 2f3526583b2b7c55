//! Binary search trees that hold each key in scope.

use std::slice::Iter;

use smallscope::Relational;

use super::shapes::{Step, any_shape, for_each_shape, is_increasing};
use super::{KoratExample, Workload, any_word, inputs};

pub const WORKLOAD: Workload = Workload {
    name: "search_tree",
    title: "Search trees, {} nodes",
    size: 9,
    korat: Some(KoratExample {
        class: "searchtree.SearchTree",
        bounds: |n| vec![n],
    }),
    ours: |n| Box::new(inputs::<Tree>("search_tree", n).values("Tree.size", [n])),
    candidate: |n, choices, tally| {
        let (steps, keys) = (any_shape(choices, n, false), any_word(choices, n, n));
        if is_increasing(&keys) {
            tally.take(build(&steps, &keys));
        }
    },
    generate: |n, tally| {
        let keys: Vec<usize> = (0..n).collect();
        for_each_shape(n, |steps| tally.take(build(steps, &keys)));
    },
};

#[derive(Relational)]
struct Tree {
    root: Option<Box<Node>>,
    size: usize,
}

#[derive(Relational)]
struct Node {
    left: Option<Box<Node>>,
    right: Option<Box<Node>>,
    key: usize,
}

fn build(steps: &[Step], keys: &[usize]) -> Tree {
    Tree {
        root: subtree(keys, &mut steps.iter()),
        size: keys.len(),
    }
}

fn subtree(keys: &[usize], steps: &mut Iter<Step>) -> Option<Box<Node>> {
    keys.first()?;
    let &(left, _) = steps.next()?;
    Some(Box::new(Node {
        left: subtree(&keys[..left], steps),
        right: subtree(&keys[left + 1..], steps),
        key: keys[left],
    }))
}
