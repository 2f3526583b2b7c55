//! A growable array for the loop over inputs, which users mostly run unoptimised.
//!
//! There, each push to a `Vec` or index into one is several calls. Here it is a few instructions.

use crate::untracked;
use std::ops::{Deref, DerefMut, Index, IndexMut};
use std::ptr::{slice_from_raw_parts, slice_from_raw_parts_mut};

/// Its growth is [`untracked`], so it may be filled during a run and from within the allocator.
pub(crate) struct Array<T: Copy> {
    /// The first `length` have an item.
    places: Box<[Place<T>]>,
    length: usize,
}

/// A `MaybeUninit` that takes no call to read or write.
#[derive(Clone, Copy)]
#[repr(C)]
union Place<T: Copy> {
    item: T,
    empty: (),
}

/// Panics unless there is an item at `$at`. Unoptimised, even an inlined call would double the cost.
macro_rules! check {
    ($array:ident, $at:ident) => {
        assert!($at < $array.length, "an index is past the end");
        // SAFETY: each item has a place. Unoptimised, saying so costs more than a second test.
        #[cfg(not(debug_assertions))]
        unsafe {
            std::hint::assert_unchecked($at < $array.places.len())
        };
    };
}

impl<T: Copy> Array<T> {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.length
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.length = 0;
    }

    #[inline(always)]
    pub fn truncate(&mut self, length: usize) {
        if length < self.length {
            self.length = length;
        }
    }

    #[inline(always)]
    pub fn push(&mut self, item: T) {
        let at = self.length;
        if at >= self.places.len() {
            self.grow(1);
        }
        self.places[at].item = item;
        self.length = at + 1;
    }

    /// Adds `count` copies of `item`.
    #[inline(always)]
    pub fn pad(&mut self, count: usize, item: T) {
        if count > self.places.len() - self.length {
            self.grow(count);
        }
        let (mut at, end, places) = (self.length, self.length + count, &mut *self.places);
        while at < end {
            places[at].item = item;
            at += 1;
        }
        self.length = end;
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<T> {
        if self.length == 0 {
            return None;
        }
        let last = self[self.length - 1];
        self.length -= 1;
        Some(last)
    }

    pub fn extend_from_slice(&mut self, items: &[T]) {
        if items.len() > self.places.len() - self.length {
            self.grow(items.len());
        }
        // SAFETY: a place has the layout of its item.
        let places = unsafe { &*(&raw const *items as *const [Place<T>]) };
        self.places[self.length..][..items.len()].copy_from_slice(places);
        self.length += items.len();
    }

    #[inline(always)]
    pub fn as_slice(&self) -> &[T] {
        self
    }

    /// Makes room for at least `count` more items.
    #[cold]
    #[inline(never)]
    fn grow(&mut self, count: usize) {
        untracked(|| {
            let room = self.length + count.max(self.length).max(4);

            // SAFETY: a place allows any bytes.
            let mut places: Box<[Place<T>]> = unsafe { Box::new_uninit_slice(room).assume_init() };
            places[..self.length].copy_from_slice(&self.places[..self.length]);
            self.places = places;
        });
    }
}

impl<T: Copy> Default for Array<T> {
    fn default() -> Self {
        Array {
            places: Box::default(),
            length: 0,
        }
    }
}

impl<T: Copy> Clone for Array<T> {
    fn clone(&self) -> Self {
        Array {
            places: Box::from(&self.places[..self.length]),
            length: self.length,
        }
    }

    fn clone_from(&mut self, other: &Self) {
        self.clear();
        self.extend_from_slice(other);
    }
}

impl<T: Copy> Deref for Array<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: these places have items, and a place has the layout of its item.
        unsafe { &*slice_from_raw_parts(&raw const *self.places as *const T, self.length) }
    }
}

impl<T: Copy> DerefMut for Array<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as for `deref`.
        unsafe { &mut *slice_from_raw_parts_mut(&raw mut *self.places as *mut T, self.length) }
    }
}

impl<T: Copy> Index<usize> for Array<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, at: usize) -> &T {
        check!(self, at);
        // SAFETY: it has an item.
        unsafe { &self.places[at].item }
    }
}

impl<T: Copy> IndexMut<usize> for Array<T> {
    #[inline(always)]
    fn index_mut(&mut self, at: usize) -> &mut T {
        check!(self, at);
        // SAFETY: it has an item.
        unsafe { &mut self.places[at].item }
    }
}

#[cfg(test)]
mod tests {
    use super::Array;

    #[test]
    fn it_agrees_with_a_vector_under_every_short_sequence_of_changes() {
        for code in 0..5usize.pow(6) {
            let (mut array, mut vector) = (Array::default(), Vec::new());
            for step in 0..6 {
                match code / 5usize.pow(step) % 5 {
                    0 => (array.push(step), vector.push(step)).0,
                    1 => assert_eq!(array.pop(), vector.pop()),
                    2 => (array.pad(3, step), vector.extend([step; 3])).0,
                    3 => {
                        (
                            array.extend_from_slice(&[9, step]),
                            vector.extend([9, step]),
                        )
                            .0
                    }
                    _ => (array.clear(), vector.clear()).0,
                }
                assert_eq!(*array.clone(), *vector);
            }
        }
    }
}
