//! Operations on flat heaps that need only their schema.

mod copy;
pub(crate) mod given;
mod isomorphism;
mod sites;

use smallscope_runtime::{Heap, Wire};

pub(crate) use self::copy::{copy, copy_value, reachable};
pub(crate) use self::isomorphism::is_same_input;
pub(crate) use self::sites::{Site, sites};

/// Equal for two heaps only if they are equal.
pub(crate) fn bytes_of(heap: &Heap) -> Vec<u8> {
    let mut bytes = Vec::new();
    heap.encode(&mut bytes);
    bytes
}
