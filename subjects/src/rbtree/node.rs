//! The nodes of a red-black tree, and all access to them through raw pointers.

use std::ptr::NonNull;

use smallscope::Relational;

pub(super) type Link<K> = Option<NonNull<Node<K>>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Relational)]
pub(super) enum Color {
    Red,
    Black,
}

#[derive(Relational)]
#[relational(unsafe(valid_pointers))]
pub(super) struct Node<K> {
    left: Link<K>,
    right: Link<K>,
    parent: Link<K>,
    color: Color,
    key: K,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Left,
    Right,
}

impl Side {
    pub(super) fn other(self) -> Side {
        match self {
            Side::Left => Side::Right,
            Side::Right => Side::Left,
        }
    }
}

/// A live node of a tree that the caller has borrowed. The tree frees a node only once no link
/// leads to it, and holds no reference into one between calls of these methods.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Handle<K>(pub(super) NonNull<Node<K>>);

impl<K: Copy + Eq> Handle<K> {
    pub(super) fn new_red_leaf(key: K) -> Self {
        Handle(NonNull::from(Box::leak(Box::new(Node {
            left: None,
            right: None,
            parent: None,
            color: Color::Red,
            key,
        }))))
    }

    /// # Safety
    /// Nothing may use this node afterwards.
    pub(super) unsafe fn free(self) {
        // SAFETY: every node is a leaked `Box`, and the caller gives this one up.
        drop(unsafe { Box::from_raw(self.0.as_ptr()) });
    }

    fn with<T>(self, access: impl FnOnce(&mut Node<K>) -> T) -> T {
        // SAFETY: the node is live, and no closure in this file touches a second node.
        access(unsafe { &mut *self.0.as_ptr() })
    }

    pub(super) fn key(self) -> K {
        self.with(|node| node.key)
    }

    pub(super) fn set_key(self, key: K) {
        self.with(|node| node.key = key);
    }

    pub(super) fn color(self) -> Color {
        self.with(|node| node.color)
    }

    pub(super) fn paint(self, color: Color) {
        self.with(|node| node.color = color);
    }

    pub(super) fn is_red(self) -> bool {
        self.color() == Color::Red
    }

    pub(super) fn parent(self) -> Option<Self> {
        self.with(|node| node.parent).map(Handle)
    }

    pub(super) fn set_parent(self, parent: Option<Self>) {
        self.with(|node| node.parent = parent.map(|parent| parent.0));
    }

    pub(super) fn child(self, side: Side) -> Option<Self> {
        self.with(|node| *node.link(side)).map(Handle)
    }

    /// Links both ways.
    pub(super) fn set_child(self, side: Side, child: Option<Self>) {
        self.with(|node| *node.link(side) = child.map(|child| child.0));
        if let Some(child) = child {
            child.set_parent(Some(self));
        }
    }

    /// The parent, and the side of it on which this node hangs.
    pub(super) fn place(self) -> Option<(Self, Side)> {
        let parent = self.parent()?;
        let is_left = parent.child(Side::Left) == Some(self);
        Some((parent, if is_left { Side::Left } else { Side::Right }))
    }
}

impl<K> Node<K> {
    fn link(&mut self, side: Side) -> &mut Link<K> {
        match side {
            Side::Left => &mut self.left,
            Side::Right => &mut self.right,
        }
    }
}
