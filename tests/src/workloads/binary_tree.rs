//! Binary trees with an exact number of nodes.

use std::slice::Iter;

use smallscope::Relational;

use super::shapes::{Step, any_shape, for_each_shape};
use super::{KoratExample, Workload, inputs};

pub const WORKLOAD: Workload = Workload {
    name: "binary_tree",
    title: "Binary trees, {} nodes",
    size: 12,
    korat: Some(KoratExample {
        class: "binarytree.BinaryTree",
        bounds: |n| vec![n],
    }),
    ours: |n| Box::new(inputs::<Tree>("binary_tree", n).values("Tree.size", [n])),
    candidate: |n, choices, tally| tally.take(build(&any_shape(choices, n, false))),
    generate: |n, tally| for_each_shape(n, |steps| tally.take(build(steps))),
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
}

fn build(steps: &[Step]) -> Tree {
    let size = steps.len();
    let root = subtree(size, &mut steps.iter());
    Tree { root, size }
}

fn subtree(nodes: usize, steps: &mut Iter<Step>) -> Option<Box<Node>> {
    let below = nodes.checked_sub(1)?;
    let &(left, _) = steps.next()?;
    Some(Box::new(Node {
        left: subtree(left, steps),
        right: subtree(below - left, steps),
    }))
}
