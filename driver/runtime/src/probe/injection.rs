//! Which callback of a run panics.

use crate::Wire;
use std::fmt;

/// A method of a probe that the code under test calls.
#[derive(Clone, Copy)]
pub(crate) enum Callback {
    Clone,
    Drop,
    Cmp,
    Eq,
    Hash,
    Next,
    BuildHasher,
    Ask,
}

/// By [`Callback`].
const NAMES: [&str; 8] = [
    "clone",
    "drop",
    "cmp",
    "eq",
    "hash",
    "next",
    "build_hasher",
    "ask",
];

/// One call of one callback, such as the second `drop`, as a number below `1 << Injection::BITS`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Injection(pub u64);

impl Injection {
    pub const BITS: u32 = 35;

    /// `ordinal` counts from 1.
    #[inline]
    fn new(callback: usize, ordinal: u32) -> Self {
        Self((callback as u64) << 32 | u64::from(ordinal))
    }
}

impl fmt::Display for Injection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ordinal = self.0 as u32;
        let suffix = match (ordinal % 100, ordinal % 10) {
            (11..=13, _) => "th",
            (_, 1) => "st",
            (_, 2) => "nd",
            (_, 3) => "rd",
            _ => "th",
        };
        let name = NAMES[(self.0 >> 32) as usize % NAMES.len()];
        write!(f, "the {ordinal}{suffix} `{name}` panicked")
    }
}

/// How often a run called each callback.
#[derive(Clone, Copy, Debug, Default)]
pub struct Calls([u32; NAMES.len()]);

impl Calls {
    pub(super) const NONE: Self = Self([0; NAMES.len()]);

    /// Counts one more, and names it.
    #[inline]
    pub(super) fn count(&mut self, callback: Callback) -> Injection {
        let count = &mut self.0[callback as usize];
        *count = count.saturating_add(1);
        Injection::new(callback as usize, *count)
    }

    /// Each of the calls, or if there are more than `most`, that many seeded ones. Those for a
    /// smaller `most` are among those for a larger, so a failure that one finds, the other does too.
    pub fn injections(self, most: u64) -> impl Iterator<Item = Injection> {
        self.injections_since(Self::NONE, most)
    }

    /// The same, of the calls that were made after the run had counted `earlier`.
    pub fn injections_since(mut self, earlier: Self, most: u64) -> impl Iterator<Item = Injection> {
        (self.0.iter_mut().zip(earlier.0)).for_each(|(count, earlier)| *count -= earlier);
        let total: u64 = self.0.iter().map(|&count| u64::from(count)).sum();
        (0..total.min(most)).map(move |turn| {
            let mut position = match total <= most {
                true => turn,
                false => super::hashing::mix(total << 32 | turn) % total,
            };
            let mut callback = 0;
            while position >= u64::from(self.0[callback]) {
                position -= u64::from(self.0[callback]);
                callback += 1;
            }
            Injection::new(callback, earlier.0[callback] + position as u32 + 1)
        })
    }
}

impl Wire for Calls {
    fn encode(&self, bytes: &mut Vec<u8>) {
        self.0.iter().for_each(|count| count.encode(bytes));
    }

    fn decode(bytes: &mut &[u8]) -> Option<Self> {
        let mut calls = Self::NONE;
        for count in &mut calls.0 {
            *count = u32::decode(bytes)?;
        }
        Some(calls)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_call_is_named_once_and_fewer_are_a_subset() {
        let mut calls = Calls::NONE;
        let callbacks = [Callback::Drop; 112].into_iter().chain([Callback::Ask; 2]);
        let made = Vec::from_iter(callbacks.map(|callback| calls.count(callback)));
        assert_eq!(Vec::from_iter(calls.injections(u64::MAX)), made);
        assert!(calls.injections(3).eq(calls.injections(64).take(3)));
        assert!(calls.injections(64).all(|own| made.contains(&own)));
        assert_eq!(
            [0, 21, 111, 113].map(|position| made[position].to_string()),
            [
                "the 1st `drop` panicked",
                "the 22nd `drop` panicked",
                "the 112th `drop` panicked",
                "the 2nd `ask` panicked"
            ]
        );
    }
}
