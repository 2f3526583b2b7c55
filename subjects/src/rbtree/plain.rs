//! Building and validating a tree in plain Rust: what the benchmark compares a check with.

use std::slice::Iter;

use super::Tree;
use super::node::{Color, Handle, Side};

impl Tree {
    /// `steps` say of each node, in preorder, how many nodes its left subtree has and whether it
    /// is red. `keys` go to the nodes from left to right.
    pub fn from_plan(steps: &[(usize, bool)], keys: &[i32]) -> Self {
        Self {
            root: subtree(keys, &mut steps.iter()).map(|root| root.0),
            len: keys.len(),
        }
    }

    /// Asserts what the spec's `repOk` says, and leaves the keys in `keys`.
    pub fn assert_valid(&self, keys: &mut Vec<i32>) {
        let root = self.root.map(Handle);
        assert!(root.is_none_or(|root| !root.is_red()));
        keys.clear();
        black_height(root, None, keys);
        assert!(keys.is_sorted_by(|a, b| a < b));
        assert_eq!(self.len, keys.len());
    }
}

fn subtree(keys: &[i32], steps: &mut Iter<(usize, bool)>) -> Option<Handle<i32>> {
    keys.first()?;
    let &(left, is_red) = steps.next()?;
    let node = Handle::new_red_leaf(keys[left]);
    node.paint(if is_red { Color::Red } else { Color::Black });
    node.set_child(Side::Left, subtree(&keys[..left], steps));
    node.set_child(Side::Right, subtree(&keys[left + 1..], steps));
    Some(node)
}

fn black_height(
    top: Option<Handle<i32>>,
    parent: Option<Handle<i32>>,
    keys: &mut Vec<i32>,
) -> usize {
    let Some(node) = top else { return 0 };
    assert!(node.parent() == parent);
    assert!(!(node.is_red() && parent.is_some_and(Handle::is_red)));
    let height = black_height(node.child(Side::Left), top, keys);
    keys.push(node.key());
    assert_eq!(black_height(node.child(Side::Right), top, keys), height);
    height + usize::from(!node.is_red())
}
