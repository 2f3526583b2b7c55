//! Red-black trees with parent links that hold each key in scope.

use std::ptr::NonNull;
use std::slice::Iter;

use smallscope::Relational;

use super::shapes::{Step, any_shape, for_each_red_black, is_increasing, is_red_black};
use super::{KoratExample, Workload, allocate, any_word, inputs};

pub const WORKLOAD: Workload = Workload {
    name: "red_black_tree",
    title: "Red-black trees, {} nodes",
    size: 11,
    korat: Some(KoratExample {
        class: "redblacktree.RedBlackTree",
        bounds: |n| vec![n],
    }),
    ours: |n| Box::new(inputs::<Tree>("red_black_tree", n).values("Tree.size", [n])),
    candidate: |n, choices, tally| {
        let (steps, keys) = (any_shape(choices, n, true), any_word(choices, n, n));
        if is_increasing(&keys) && is_red_black(&steps, true) {
            tally.take(build(&steps, &keys));
        }
    },
    generate: |n, tally| {
        let keys: Vec<usize> = (0..n).collect();
        for_each_red_black(n, true, |steps| tally.take(build(steps, &keys)));
    },
};

type Link = Option<NonNull<Node>>;

#[derive(Relational)]
struct Tree {
    root: Link,
    size: usize,
}

#[derive(Relational)]
enum Color {
    Red,
    Black,
}

#[derive(Relational)]
struct Node {
    left: Link,
    right: Link,
    parent: Link,
    color: Color,
    key: usize,
}

impl Drop for Tree {
    fn drop(&mut self) {
        fn free(top: Link) {
            if let Some(top) = top {
                // SAFETY: each node is a leaked box, and the child of at most one other.
                let node = unsafe { Box::from_raw(top.as_ptr()) };
                free(node.left);
                free(node.right);
            }
        }
        free(self.root);
    }
}

fn build(steps: &[Step], keys: &[usize]) -> Tree {
    Tree {
        root: subtree(None, keys, &mut steps.iter()),
        size: keys.len(),
    }
}

fn subtree(parent: Link, keys: &[usize], steps: &mut Iter<Step>) -> Link {
    keys.first()?;
    let &(at, is_red) = steps.next()?;
    let mut top = allocate(Node {
        left: None,
        right: None,
        parent,
        color: if is_red { Color::Red } else { Color::Black },
        key: keys[at],
    });
    let left = subtree(Some(top), &keys[..at], steps);
    let right = subtree(Some(top), &keys[at + 1..], steps);
    // SAFETY: the node was just allocated, and no reference to it exists.
    let node = unsafe { top.as_mut() };
    (node.left, node.right) = (left, right);
    Some(top)
}
