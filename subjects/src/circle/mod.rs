//! A circular list whose sentinel lies in the list itself, so that no link is ever null.

pub(crate) mod checks;

use std::mem::MaybeUninit;
use std::ptr;

use smallscope::Relational;

/// Owns the nodes on its sentinel's circle. It lives in a box, and is never moved out of it.
#[derive(Relational)]
pub(crate) struct Circle<T> {
    #[relational(pinned)]
    sentinel: Node<T>,
}

#[derive(Relational)]
struct Node<T> {
    prev: *mut Node<T>,
    next: *mut Node<T>,
    is_sentinel: bool,
    #[relational(unsafe(live = when(|node| !node.is_sentinel)))]
    item: MaybeUninit<T>,
}

/// # Safety
/// Both must be nodes that nothing else borrows.
unsafe fn join<T>(left: *mut Node<T>, right: *mut Node<T>) {
    // SAFETY: the caller's promise.
    unsafe { ((*left).next, (*right).prev) = (right, left) }
}

impl<T> Circle<T> {
    pub fn push_back(&mut self, item: T) {
        let node = Box::into_raw(Box::new(Node {
            prev: ptr::null_mut(),
            next: ptr::null_mut(),
            is_sentinel: false,
            item: MaybeUninit::new(item),
        }));
        // SAFETY: the nodes are this list's, and the new one now is.
        unsafe {
            join(self.sentinel.prev, node);
            join(node, &raw mut self.sentinel);
        }
    }

    pub fn pop_front(&mut self) -> Option<T> {
        if ptr::eq(self.sentinel.next, &self.sentinel) {
            return None;
        }
        // SAFETY: any node but the sentinel came from a box and has an item, and joining its
        // neighbours ends the last pointers to it.
        unsafe {
            let node = Box::from_raw(self.sentinel.next);
            join(node.prev, node.next);
            Some(node.item.assume_init())
        }
    }

    /// Moves all of `other`'s nodes to the end of this list.
    pub fn append(&mut self, other: &mut Self) {
        if !ptr::eq(other.sentinel.next, &other.sentinel) {
            self.append_even_if_empty(other);
        }
    }

    /// Faulty: of an empty list it moves the sentinel, which is its own first and last node.
    fn append_even_if_empty(&mut self, other: &mut Self) {
        let (first, last) = (other.sentinel.next, other.sentinel.prev);
        // SAFETY: the nodes are those of the two lists.
        unsafe {
            join(self.sentinel.prev, first);
            join(last, &raw mut self.sentinel);
            join(&raw mut other.sentinel, &raw mut other.sentinel);
        }
    }
}

impl<T> Drop for Circle<T> {
    fn drop(&mut self) {
        let mut next = self.sentinel.next;
        // SAFETY: up to a sentinel, the nodes came from boxes and have items, and the list is never
        // used again.
        unsafe {
            while !(*next).is_sentinel {
                let node = Box::from_raw(next);
                next = node.next;
                node.item.assume_init();
            }
        }
    }
}
