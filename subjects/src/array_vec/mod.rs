//! A vector in an array, whose first `len` slots are initialised.

pub(crate) mod checks;

use std::mem::MaybeUninit;
use std::{ptr, slice};

use smallscope::Relational;

#[derive(Relational)]
pub struct ArrayVec<T, const N: usize> {
    #[relational(unsafe(live = prefix(len)))]
    slots: [MaybeUninit<T>; N],
    len: usize,
}

impl<T, const N: usize> ArrayVec<T, N> {
    pub fn as_slice(&self) -> &[T] {
        // SAFETY: the first `len` slots are initialised.
        unsafe { slice::from_raw_parts(self.slots.as_ptr().cast(), self.len) }
    }

    /// Gives the item back if there is no room, or no such position.
    pub fn insert(&mut self, at: usize, item: T) -> Result<(), T> {
        if self.len == N || at > self.len {
            return Err(item);
        }
        self.slots[self.len].write(item);
        self.slots[at..=self.len].rotate_right(1);
        self.len += 1;
        Ok(())
    }

    pub fn truncate(&mut self, len: usize) {
        let old = self.len;
        self.len = len.min(old);
        self.drop_slots(self.len, old);
    }

    /// Faulty: if an item's `drop` panics, the vector still counts the items that are gone.
    fn truncate_length_last(&mut self, len: usize) {
        let len = len.min(self.len);
        self.drop_slots(len, self.len);
        self.len = len;
    }

    fn drop_slots(&mut self, start: usize, end: usize) {
        // SAFETY: each caller names initialised slots, and gives them up.
        unsafe { ptr::drop_in_place(&raw mut self.slots[start..end] as *mut [T]) }
    }
}

impl<T, const N: usize> Drop for ArrayVec<T, N> {
    fn drop(&mut self) {
        self.truncate(0);
    }
}
