//! Several files, whose modules reuse names.
#![no_std]
#![doc = include_str!("about.txt")]

extern crate alloc;
extern crate std;

mod measures {
    pub struct Node(pub f64);
    #[cfg(windows_3)]
    mod missing;
}
pub mod shapes;

pub use measures::Node;
use shapes::{Ring as Slots, *};

#[global_allocator]
static ALLOCATOR: std::alloc::System = std::alloc::System;

pub fn fits<const N: usize>(slots: &Slots<N>, tree: &Tree) {
    // A keyword since 2024.
    let gen = slots.0.contains(&true) || tree.root.is_none();
    core::hint::black_box(gen);
}

pub fn weigh(node: &Node) -> bool {
    node.0 > 1.0
}
