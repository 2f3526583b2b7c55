//! What Rust types need to take part in a check.

pub use smallscope_macros::{Relational, test};
#[doc(hidden)]
pub use smallscope_runtime as __runtime;
pub use smallscope_runtime::{
    Allocator, Arguments, Condition, Model, Readable, Relational, Representation, Subject,
    ValidPointers, Via, assume, live_slots, probe,
};

#[cfg(feature = "allocator")]
use smallscope_unless_every_workspace_member_sets_default_features_false as _;
