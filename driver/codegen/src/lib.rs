//! Internal to smallscope: writes the conversion code for Rust types.
//!
//! The code has `unsafe` only where the type says `unsafe(…)` or `pinned`. It relies on no macro
//! hygiene, so it may also be printed into a file, and names only `core`, for a `no_std` crate.

mod attributes;
mod bounds;
mod field;
mod live;
mod record;
mod relational;
mod source;
mod test;

pub use relational::relational;
pub use test::test;
