//! Internal to smallscope: converts between flat instances and Rust values.
//!
//! A [`Schema`] describes a call's types, and a [`Heap`] is one state of them. A [`Function`] is a
//! [`Subject`] with its types erased; a [`Runner`] calls it on one heap after another. A
//! [`Converter`] builds or reads a single value, and a [`Watch`] reads the calls that a user
//! makes. [`Wire`] carries all these through a pipe.
//!
//! This crate uses only `std`, has no features, and needs no build script: plain `rustc` must compile it.

mod arena;
mod array;
mod assume;

mod auditor;
mod build;
mod converter;
mod describe;
mod function;
mod heap;
mod last_words;
mod memory;
mod names;
mod number;
mod outcome;
mod passed;
pub mod probe;
mod read;
mod recipe;
mod relational;
mod representation;
mod schema;
mod session;
mod sources;
mod subject;
mod trust;
mod types;
mod watch;
mod wire;

pub use arena::with_positions;
pub use assume::rule_out;
pub use auditor::Auditor;
pub use converter::Converter;
pub use function::remote::{Entry, Listener, serve};
pub use function::{Function, Predicate, Runner, require_allocator_for_leaks};
pub use heap::{Heap, ListId, ObjectId, TextId, Value, View};
pub use last_words::last_words;
pub use memory::{Allocator, claim_process, is_near_poison, sharing_waits, untracked};
pub use names::spelling;
pub use number::{Float, IntKind, Precision};
pub use outcome::{Fault, Outcome, Phase, Place, SetupError};
pub use recipe::{Argument, Constructor, Member, Recipe, Recipes, RustType, RustTypeId};
pub use relational::{Readable, Relational};
pub use representation::Representation;
pub use schema::{
    Container, Enum, EnumId, Field, Form, Hold, Literal, Passing, Schema, Shape, Sig, SigId,
    SigKind, Target,
};
pub use session::caught;
pub use sources::SOURCES;
pub use subject::{Condition, Subject};
pub use trust::ValidPointers;
pub use types::{Arguments, Model, Via, live_slots};
pub use watch::{Sighting, Watch, Watched};
pub use wire::Wire;

// For generated code.
#[doc(hidden)]
pub use {
    build::{Builder, Slots},
    describe::{Describer, DropProbe, Fields, Variant},
    read::{Reader, SlotWriter},
    recipe::Cookbook,
    relational::{HasValues, Kind, Scalar},
    subject::{Parameter, assert_parameter},
    types::{Buffer, ByPosition, Count, InOrder, Pinned, Single},
};
