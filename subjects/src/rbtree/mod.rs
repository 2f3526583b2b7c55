//! A set of keys in a red-black tree with parent links.

mod asserting;
pub(crate) mod checks;
mod node;
mod plain;

use std::cmp::Ordering;

use node::{Color, Handle, Link, Side};
use smallscope::Relational;

/// The tree that most demos check.
pub type Tree = TreeOf<i32>;

#[derive(Relational)]
#[relational(rename = "Tree")]
pub struct TreeOf<K: Copy + Ord> {
    root: Link<K>,
    len: usize,
}

/// The colours with which a removal repaints nodes.
#[derive(Clone, Copy)]
struct Paints {
    red: Color,
    black: Color,
}

/// Where a node hangs: below a parent, or at the root.
type Place<K> = Option<(Handle<K>, Side)>;

impl<K: Copy + Ord> TreeOf<K> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn contains(&self, key: K) -> bool {
        self.search(key).is_ok()
    }

    /// Returns whether the key is new.
    pub fn insert(&mut self, key: K) -> bool {
        let Err(place) = self.search(key) else {
            return false;
        };
        let leaf = Handle::new_red_leaf(key);
        self.hang(place, Some(leaf));
        self.len += 1;
        self.rebalance_after_insert(leaf);
        true
    }

    /// Returns whether the key was there.
    pub fn remove(&mut self, key: K) -> bool {
        let (red, black) = (Color::Red, Color::Black);
        self.remove_with(key, Paints { red, black })
    }

    /// Faulty: the rebalancing paints red for black, and black for red.
    pub fn remove_swapped_colors(&mut self, key: K) -> bool {
        let (red, black) = (Color::Black, Color::Red);
        self.remove_with(key, Paints { red, black })
    }

    /// The node that holds `key`, or the place where it would go.
    fn search(&self, key: K) -> Result<Handle<K>, Place<K>> {
        let (mut place, mut next) = (None, self.root.map(Handle));
        while let Some(node) = next {
            let side = match key.cmp(&node.key()) {
                Ordering::Less => Side::Left,
                Ordering::Equal => return Ok(node),
                Ordering::Greater => Side::Right,
            };
            (place, next) = (Some((node, side)), node.child(side));
        }
        Err(place)
    }

    fn hang(&mut self, place: Place<K>, node: Option<Handle<K>>) {
        if let Some((parent, side)) = place {
            return parent.set_child(side, node);
        }
        self.root = node.map(|node| node.0);
        if let Some(root) = node {
            root.set_parent(None);
        }
    }

    /// Moves `node` down to `side`, and returns the child that takes its place.
    fn rotate(&mut self, node: Handle<K>, side: Side) -> Handle<K> {
        let riser = node.child(side.other()).expect("a child to rotate up");
        self.hang(node.place(), Some(riser));
        node.set_child(side.other(), riser.child(side));
        riser.set_child(side, Some(node));
        riser
    }

    fn rebalance_after_insert(&mut self, mut node: Handle<K>) {
        while let Some((mut parent, side)) = node.place() {
            if !parent.is_red() {
                return;
            }
            let (grandparent, outward) = parent.place().expect("the root is black");
            grandparent.paint(Color::Red);
            if let Some(uncle) = red_child(grandparent, outward.other()) {
                parent.paint(Color::Black);
                uncle.paint(Color::Black);
                node = grandparent;
                continue;
            }
            if side != outward {
                parent = self.rotate(parent, outward);
            }
            parent.paint(Color::Black);
            self.rotate(grandparent, outward.other());
            return;
        }
        node.paint(Color::Black);
    }

    fn remove_with(&mut self, key: K, paints: Paints) -> bool {
        let Ok(mut node) = self.search(key) else {
            return false;
        };
        if let (Some(_), Some(right)) = (node.child(Side::Left), node.child(Side::Right)) {
            let successor = leftmost(right);
            node.set_key(successor.key());
            node = successor;
        }
        let place = node.place();
        let heir = node.child(Side::Left).or(node.child(Side::Right));
        self.hang(place, heir);
        match heir {
            Some(heir) => heir.paint(Color::Black),
            None if node.is_red() => {}
            None => self.rebalance_after_remove(place, paints),
        }
        // SAFETY: `hang` took the node out of the tree.
        unsafe { node.free() };
        self.len -= 1;
        true
    }

    /// Every path through `place` is one black node short.
    fn rebalance_after_remove(&mut self, mut place: Place<K>, paints: Paints) {
        while let Some((parent, near)) = place {
            let far = near.other();
            if let Some(sibling) = red_child(parent, far) {
                sibling.paint(paints.black);
                parent.paint(paints.red);
                self.rotate(parent, near);
            }
            let mut sibling = parent.child(far).expect("the longer side has a node");
            if red_child(sibling, far).is_none() {
                sibling.paint(paints.red);
                if red_child(sibling, near).is_some() {
                    sibling = self.rotate(sibling, far);
                } else if parent.is_red() {
                    return parent.paint(paints.black);
                } else {
                    place = parent.place();
                    continue;
                }
            }
            sibling.paint(parent.color());
            parent.paint(paints.black);
            let nephew = sibling.child(far).expect("it was red just now");
            nephew.paint(paints.black);
            self.rotate(parent, near);
            return;
        }
    }
}

impl<K: Copy + Ord> Default for TreeOf<K> {
    fn default() -> Self {
        Self { root: None, len: 0 }
    }
}

impl<K: Copy + Ord> Drop for TreeOf<K> {
    fn drop(&mut self) {
        free_subtree(self.root.take().map(Handle));
    }
}

fn free_subtree<K: Copy + Ord>(top: Option<Handle<K>>) {
    if let Some(node) = top {
        free_subtree(node.child(Side::Left));
        free_subtree(node.child(Side::Right));
        // SAFETY: the whole tree is being dropped, and each node has one parent.
        unsafe { node.free() };
    }
}

fn red_child<K: Copy + Ord>(node: Handle<K>, side: Side) -> Option<Handle<K>> {
    node.child(side).filter(|child| child.is_red())
}

fn leftmost<K: Copy + Ord>(mut node: Handle<K>) -> Handle<K> {
    while let Some(left) = node.child(Side::Left) {
        node = left;
    }
    node
}
