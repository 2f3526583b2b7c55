//! How running a function on one input can end.

use crate::ObjectId;
use std::fmt;

/// The steps of one run, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Build,
    Call,
    Read,
    Drop,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum Outcome {
    /// The function returned, the state after was read, and everything was dropped.
    Returned,
    /// The heap is no value of the types, so the function was not called: two items of a set or
    /// two keys of a map are equal, an index refers into another structure's arena, the items of
    /// a buffer are not those that its other fields make live, or two
    /// parameters that are to be aliased are not `&` references of one type.
    NoValue,
    Failed(Fault),
}

/// A field of an object in the state after.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub object: ObjectId,
    pub field: usize,
}

/// The first thing that went wrong in a run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    Panic {
        phase: Phase,
        message: String,
    },
    /// A pointer into freed memory, or an index past its arena's end. Its slot is left empty.
    Dangling(Place),
    /// A `Box` whose content another `Box` owns too.
    SharedBox(Place),
    /// A buffer whose length field counts more slots than it has. Its slot is left empty.
    Overfull {
        place: Place,
        length: usize,
        capacity: usize,
    },
    /// A value that cannot be read, such as a `RefCell` that is borrowed. Its slot is left empty.
    Unreadable {
        place: Place,
        reason: String,
    },
    /// A block was freed twice. `object` is in the state before, if the block was one of those.
    DoubleFree {
        object: Option<ObjectId>,
    },
    /// A block was written to after it was freed. `object` is as for a double free.
    UseAfterFree {
        object: Option<ObjectId>,
    },
    /// The memory just past a block of `size` bytes was written to.
    Overflow {
        size: usize,
    },
    /// What was never freed: `objects` of the state before, and other `blocks` of `bytes` in all.
    Leak {
        objects: Vec<ObjectId>,
        blocks: usize,
        bytes: usize,
    },
    /// A [`probe::Item`](crate::probe::Item) was misused or never dropped. `kind` is a few words.
    Item {
        kind: String,
        message: String,
    },
    /// The process died or hung, which only another can tell. `kind` is a word or two.
    Crash {
        kind: String,
        message: String,
    },
}

impl Fault {
    /// Whether the state after was read, and so can be shown.
    pub fn has_state_after(&self) -> bool {
        match self {
            Fault::Panic { phase, .. } => *phase == Phase::Drop,
            Fault::Crash { .. } | Fault::Item { .. } => false,
            _ => true,
        }
    }

    /// Whether it shows that the code is unsound.
    pub(crate) fn is_of_memory(&self) -> bool {
        self.forbids_drop()
            || matches!(
                self,
                Fault::DoubleFree { .. } | Fault::UseAfterFree { .. } | Fault::Overflow { .. }
            )
    }

    /// Whether the values that a reader found this in are too corrupt to drop.
    pub(crate) fn forbids_drop(&self) -> bool {
        matches!(
            self,
            Fault::Dangling(_) | Fault::SharedBox(_) | Fault::Overfull { .. }
        )
    }
}

impl fmt::Display for Phase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Phase::Build => "while building the input",
            Phase::Call => "in the call",
            Phase::Read => "while reading the output",
            Phase::Drop => "while dropping the values",
        })
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Fault::Panic { phase, message } => write!(f, "panicked {phase}: {message}"),
            Fault::Crash { message, .. } | Fault::Item { message, .. } => f.write_str(message),
            Fault::Dangling(_) => f.write_str("left a dangling pointer or index"),
            Fault::SharedBox(_) => f.write_str("left two boxes that own the same node"),
            Fault::Overfull {
                length, capacity, ..
            } => write!(f, "left a length of {length} for a capacity of {capacity}"),
            Fault::Unreadable { reason, .. } => write!(f, "left an unreadable value: {reason}"),
            Fault::DoubleFree { .. } => f.write_str("freed the same memory twice"),
            Fault::Overflow { size } => write!(
                f,
                "wrote past the end of a block of {}",
                counted(*size, "byte")
            ),
            Fault::UseAfterFree { .. } => f.write_str("wrote to memory after freeing it"),
            Fault::Leak {
                objects,
                blocks,
                bytes,
            } => {
                let nodes = counted(objects.len(), "node");
                let others = format!(
                    "{} in {}",
                    counted(*bytes, "byte"),
                    counted(*blocks, "block")
                );
                match (objects.len(), blocks) {
                    (0, _) => write!(f, "leaked {others} (if that is meant, set `allow_leaks`)"),
                    (_, 0) => write!(f, "leaked {nodes}"),
                    _ => write!(f, "leaked {others}, and {nodes}"),
                }
            }
        }
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Why a function cannot be checked at all.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SetupError(pub String);

impl fmt::Display for SetupError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for SetupError {}
