//! A `BuildHasher` that is the same in every run.

use super::{Callback, run};
use std::hash::{BuildHasher, Hasher};

/// A `BuildHasher`, whose `build_hasher` [may panic](super#injected-panics).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Hashing {
    /// A good hash, which is the same in every run.
    #[default]
    Fixed,
    /// Everything hashes to 0.
    Colliding,
}

plain_enum!(Hashing: Fixed Colliding);

/// What a [`Hashing`] builds.
#[derive(Clone, Debug)]
pub struct ProbeHasher {
    /// `None` if everything collides.
    state: Option<u64>,
}

impl BuildHasher for Hashing {
    type Hasher = ProbeHasher;

    fn build_hasher(&self) -> ProbeHasher {
        run::call(Callback::BuildHasher);
        ProbeHasher {
            state: (*self == Self::Fixed).then_some(0),
        }
    }
}

impl Hasher for ProbeHasher {
    fn write(&mut self, bytes: &[u8]) {
        if let Some(state) = &mut self.state {
            for &byte in bytes {
                *state = mix(*state ^ u64::from(byte));
            }
        }
    }

    fn finish(&self) -> u64 {
        self.state.unwrap_or(0)
    }
}

/// Spreads each bit of `value` over all those of the result.
pub(super) fn mix(value: u64) -> u64 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let value = value.wrapping_add(1).wrapping_mul(ODD);
    let value = (value ^ value >> 32).wrapping_mul(ODD);
    value ^ value >> 32
}
