//! The tree's insertion with the assertions that a careful author would put around it. They look
//! only at the nodes that the insertion passes, and so keep it logarithmic.

// The demos mostly run in a release build, which would leave the assertions out.
use std::assert as debug_assert;

use super::Tree;
use super::node::{Handle, Side};

impl Tree {
    pub(crate) fn insert_asserting(&mut self, key: i32) -> bool {
        self.assert_path_to(key);
        let len = self.len;
        let is_new = self.insert(key);
        self.assert_path_to(key);
        debug_assert!(self.contains(key));
        debug_assert!(self.len == len + usize::from(is_new));
        is_new
    }

    fn assert_path_to(&self, key: i32) {
        let (mut parent, mut next) = (None::<Handle<i32>>, self.root.map(Handle));
        debug_assert!(next.is_none() == (self.len == 0));
        while let Some(node) = next {
            debug_assert!(node.parent() == parent);
            debug_assert!(!node.is_red() || parent.is_some_and(|parent| !parent.is_red()));
            debug_assert!(
                node.child(Side::Left)
                    .is_none_or(|left| left.key() < node.key())
            );
            debug_assert!(
                node.child(Side::Right)
                    .is_none_or(|right| right.key() > node.key())
            );
            let side = if key < node.key() {
                Side::Left
            } else {
                Side::Right
            };
            (parent, next) = (next, node.child(side));
        }
    }
}
