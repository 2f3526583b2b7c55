//! Internal to smallscope: writes the conversion code for Rust types.
//!
//! The code has `unsafe` only where the type says `unsafe(valid_pointers)`. It relies on no macro
//! hygiene, so it may also be printed into a file.

mod attributes;
mod bounds;
mod fields;
mod relational;
mod source;
mod test;

pub use relational::relational;
pub use test::test;
