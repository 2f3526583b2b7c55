//! A queue in a ring of slots, which grows when it is full.

pub(crate) mod checks;

use std::mem::{self, MaybeUninit};

use smallscope::Relational;

#[derive(Relational)]
pub struct Deque<T> {
    #[relational(unsafe(live = ring(head, len)))]
    slots: Box<[MaybeUninit<T>]>,
    head: usize,
    len: usize,
}

impl<T> Deque<T> {
    pub fn push_back(&mut self, item: T) {
        if self.len == self.slots.len() {
            self.slots.rotate_left(mem::take(&mut self.head));
        }
        self.push_back_without_unwrapping(item);
    }

    /// Faulty: in the longer buffer, the items that wrapped around no longer follow the others.
    fn push_back_without_unwrapping(&mut self, item: T) {
        if self.len == self.slots.len() {
            let mut longer = Box::new_uninit_slice(2 * self.len + 1);
            longer[..self.len].swap_with_slice(&mut self.slots);
            self.slots = longer;
        }
        let slot = (self.head + self.len) % self.slots.len();
        self.slots[slot].write(item);
        self.len += 1;
    }

    pub fn pop_front(&mut self) -> Option<T> {
        self.len = self.len.checked_sub(1)?;
        let next = (self.head + 1) % self.slots.len();
        // SAFETY: the slot was the first of the ring, which no longer has it.
        Some(unsafe { self.slots[mem::replace(&mut self.head, next)].assume_init_read() })
    }
}

impl<T> Drop for Deque<T> {
    fn drop(&mut self) {
        while self.pop_front().is_some() {}
    }
}
