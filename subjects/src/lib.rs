//! Internal to smallscope: the code that its demos check, with faulty variants.

pub mod array_vec;
pub mod avl;
pub mod bitmap;
pub mod bst;
pub mod btree;
mod circle;
pub mod conference;
pub mod contracts;
mod demo;
mod demos;
pub mod deque;
pub mod dlist;
pub mod expr;
pub mod forest;
pub mod heap;
pub mod inference;
pub mod ins;
pub mod list;
pub mod lru;
pub mod meta;
pub mod ordered_map;
#[cfg(unix)]
pub mod posix;
pub mod rbtree;
pub mod rctree;
mod sets;
pub mod sort;
pub mod union_find;

pub use demo::{Demo, Expected, PaperRow};
pub use demos::DEMOS;
