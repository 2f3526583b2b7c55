//! A doubly linked list of raw pointers.

pub(crate) mod checks;

use std::ptr::NonNull;

use smallscope::Relational;

type Link = Option<NonNull<Node>>;

/// Owns the nodes from `head` to `tail`, each of which came from a `Box`.
#[derive(Default, Relational)]
pub struct List {
    head: Link,
    tail: Link,
    len: usize,
}

#[derive(Relational)]
#[relational(unsafe(valid_pointers))]
struct Node {
    elem: i32,
    prev: Link,
    next: Link,
}

impl List {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn iter(&self) -> impl Iterator<Item = i32> {
        // SAFETY: the list owns its nodes, and is borrowed.
        self.nodes().map(|node| unsafe { node.as_ref().elem })
    }

    pub fn push_front(&mut self, elem: i32) {
        self.insert(0, elem);
    }

    pub fn push_back(&mut self, elem: i32) {
        self.insert(self.len, elem);
    }

    pub fn pop_front(&mut self) -> Option<i32> {
        self.remove(0)
    }

    pub fn pop_back(&mut self) -> Option<i32> {
        self.remove(self.len.checked_sub(1)?)
    }

    /// # Panics
    /// If `at` is past the end.
    pub fn insert(&mut self, at: usize, elem: i32) {
        let (prev, next) = self.gap(at);
        let node = Some(NonNull::from(Box::leak(Box::new(Node {
            elem,
            prev,
            next,
        }))));
        // SAFETY: the neighbours are this list's, and the new node now is.
        unsafe {
            self.join(prev, node);
            self.join(node, next);
        }
        self.len += 1;
    }

    pub fn remove(&mut self, at: usize) -> Option<i32> {
        if at >= self.len {
            return None;
        }
        let node = self.gap(at).1?;
        self.len -= 1;
        // SAFETY: the node came from a box, and joining its neighbours ends the last pointers to it.
        unsafe {
            let node = Box::from_raw(node.as_ptr());
            self.join(node.prev, node.next);
            Some(node.elem)
        }
    }

    /// Returns the nodes from position `at` on.
    ///
    /// # Panics
    /// If `at` is past the end.
    pub fn split_off(&mut self, at: usize) -> Self {
        let mut back = self.split_off_stale_prev(at);
        // SAFETY: the head is `back`'s own.
        unsafe { back.join(None, back.head) };
        back
    }

    /// Faulty: the new list's head still points back into the old list.
    fn split_off_stale_prev(&mut self, at: usize) -> Self {
        let (last_kept, head) = self.gap(at);
        let back = Self {
            head,
            tail: head.and(self.tail),
            len: self.len - at,
        };
        // SAFETY: the node is this list's.
        unsafe { self.join(last_kept, None) };
        self.len = at;
        back
    }

    fn nodes(&self) -> impl Iterator<Item = NonNull<Node>> {
        // SAFETY: the list owns its nodes, and is borrowed.
        std::iter::successors(self.head, |node| unsafe { node.as_ref().next })
    }

    /// The nodes before and at position `at`.
    fn gap(&self, at: usize) -> (Link, Link) {
        assert!(at <= self.len, "position {at} is past the end");
        if at == self.len {
            return (self.tail, None);
        }
        let next = self.nodes().nth(at);
        // SAFETY: the list owns its nodes, and is borrowed.
        (next.and_then(|node| unsafe { node.as_ref().prev }), next)
    }

    /// Makes the two neighbours. `None` stands for an end of the list.
    ///
    /// # Safety
    /// Both must be nodes of this list.
    unsafe fn join(&mut self, left: Link, right: Link) {
        match left {
            // SAFETY: the node is this list's, which is borrowed mutably.
            Some(mut left) => unsafe { left.as_mut().next = right },
            None => self.head = right,
        }
        match right {
            // SAFETY: as above.
            Some(mut right) => unsafe { right.as_mut().prev = left },
            None => self.tail = left,
        }
    }
}

impl Drop for List {
    fn drop(&mut self) {
        while let Some(node) = self.head {
            // SAFETY: the node came from a box, and the list is never used again.
            self.head = unsafe { Box::from_raw(node.as_ptr()) }.next;
        }
    }
}
