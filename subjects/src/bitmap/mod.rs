//! A map from small numbers, in which a bit says whether each slot is initialised.

pub(crate) mod checks;

use std::mem::MaybeUninit;

use smallscope::Relational;

const SLOTS: usize = 4;

#[derive(Relational)]
pub struct Bitmap<T> {
    #[relational(values = 0..1 << SLOTS)]
    mask: u8,
    #[relational(unsafe(live = each(Self::contains)))]
    slots: [MaybeUninit<T>; SLOTS],
}

impl<T> Bitmap<T> {
    pub fn contains(&self, slot: usize) -> bool {
        slot < SLOTS && self.mask >> slot & 1 == 1
    }

    pub fn get(&self, slot: usize) -> Option<&T> {
        // SAFETY: its bit is set.
        (self.contains(slot)).then(|| unsafe { self.slots[slot].assume_init_ref() })
    }

    /// Returns the slot's old item.
    ///
    /// # Panics
    /// If there is no such slot.
    pub fn insert(&mut self, slot: usize, item: T) -> Option<T> {
        let old = self.remove(slot);
        self.insert_overwriting(slot, item).or(old)
    }

    /// Faulty: the slot's old item is never dropped.
    fn insert_overwriting(&mut self, slot: usize, item: T) -> Option<T> {
        self.slots[slot].write(item);
        self.mask |= 1 << slot;
        None
    }

    pub fn remove(&mut self, slot: usize) -> Option<T> {
        self.contains(slot).then(|| {
            self.mask ^= 1 << slot;
            // SAFETY: its bit was set, and no longer is.
            unsafe { self.slots[slot].assume_init_read() }
        })
    }
}

impl<T> Drop for Bitmap<T> {
    fn drop(&mut self) {
        (0..SLOTS).for_each(|slot| drop(self.remove(slot)));
    }
}
