//! The corners of [`#[derive(Relational)]`](macro@crate::Relational).
//!
//! # Names
//!
//! Only the types that a check's parameters and result reach can clash. `rename` sets a name outright.
//!
//! | Case | Rust | In a spec |
//! |---|---|---|
//! | A keyword of Alloy | `set`, `sum`, `after`, `r#in` | `set_`, `sum_`, `after_`, `in_` |
//! | A type named as a built-in | `Int`, `Bool` | `Int_`, `Bool_` |
//! | A tuple | `(u8, bool)`, `.0` | `Tuple_u8_bool`, `f0` |
//! | A generic type, used in one way | `Node<u8>` | `Node` |
//! | A generic type, used in two | `Node<u8>`, `Node<Vec<bool>>` | `Node_u8`, `Node_Vec_bool` |
//! | One name in two modules | `left::Leaf`, `right::Leaf` | `left_Leaf`, `right_Leaf` |
//! | A variant | `Term::Add`, `Ok` | `Add`, `Ok` |
//! | A variant whose name is taken | `Term::Node`, `Term::Int` | `Term_Node`, `Term_Int` |
//! | A plain value behind a shared pointer | `Rc<Cell<u8>>` | `Cell_u8`, with the field `value` |
//!
//! # Arenas
//!
//! ```
//! use smallscope::{Check, Relational};
//!
//! #[derive(Relational)]
//! struct Tree { nodes: Vec<Node>, root: Option<Id> }   // nodes: seq Node, root: lone Node
//!
//! #[derive(Relational)]
//! #[relational(transparent)]
//! struct Id(#[relational(index = Node)] u32);
//!
//! #[derive(Relational)]
//! struct Node {
//!     #[relational(index = Node, none = usize::MAX)]
//!     parent: usize,                                   // parent: lone Node
//! }
//!
//! let check = Check::new("root", &["tree"], |tree: &Tree| {
//!     assert!(tree.root.as_ref().is_none_or(|id| (id.0 as usize) < tree.nodes.len()));
//! });
//! assert!(check.scope(2).samples(0).run()?.is_pass());
//! # Ok::<(), smallscope::Error>(())
//! ```
//!
//! An index refers into the first such sequence that the closest enclosing object holds. If its own
//! argument, or the result, holds none, it refers into another argument's. For a slab, write
//! `index = Option<Node>`. Two layouts of one tree are two inputs, unless the precondition fixes one.
//!
//! `index` goes on an integer, or on one option or collection of them, and `none` on a bare integer.
//! For anything deeper, such as `[Option<usize>; 2]`, use a `transparent` type like `Id`. One with
//! `none` gets a signature of its own in an option or a collection. No index refers to the position
//! that `none` names. `transparent` is refused on a type that implements `Drop` and leads to raw pointers.
//!
//! An index struct with a second field, such as a generation, is an object for each link, and is slow
//! to solve. `transparent` with `skip` on that field avoids this, and leaves it at its default.
//!
//! # Slots that may be empty
//!
//! ```
//! use smallscope::{Check, Relational};
//! use std::mem::MaybeUninit;
//!
//! #[derive(Relational)]
//! struct Stack {
//!     #[relational(unsafe(live = prefix(len)))]
//!     slots: [MaybeUninit<bool>; 2],                   // slots: seq Bool
//!     len: usize,
//! }
//!
//! let report = Check::new("fits", &["stack"], |stack: &Stack| assert!(stack.len <= 2)).run()?;
//! assert_eq!((report.is_pass(), report.inputs()), (true, 1 + 2 + 4));
//! # Ok::<(), smallscope::Error>(())
//! ```
//!
//! - The length follows from the items, so a spec writes `#stack.slots`. `len` and `head` are unsigned
//!   integers or `Cell`s of them, and several rows may share them. `values` and `index` apply to the items.
//! - In an array of up to 32 slots the scope tries every `head`, and every position for `each`. Use
//!   `each` for a ring with `head` and `tail`, or with counters that run free.
//! - With `each` and `when`, an input is run only if the function agrees with the slots that are
//!   filled. So give the fields that it reads enough values, such as `values = 0..16` for a mask of 4.
//!   A `Model` cannot have such slots.
//! - Dead slots hold the byte 0xA5, so an `Item` that is read from one is reported.
//!
//! A pointer to a `pinned` field's type may still lead to a node of its own, unless the precondition
//! says otherwise. A sentinel counts toward its type's scope.
//!
//! # Promising valid pointers
//!
//! Safe code can make a raw pointer that dangles. So [`Contract`](crate::Contract),
//! [`Recorder`](crate::Recorder), [`assert_on`](crate::Check::assert_on) and
//! [`inject_faults`](crate::Check::inject_faults), which read values that you built, refuse raw
//! pointers until a type has `#[relational(unsafe(valid_pointers))]`. That promises that each raw
//! pointer to the type, and each that a value of it leads to, is null or valid whenever smallscope is
//! given one. For one call, use [`ValidPointers`](crate::ValidPointers). A check needs no promise,
//! since it builds its inputs itself.
//!
//! The attribute, on any of the types, also allows two things that are otherwise refused:
//!
//! | Types in which | It promises that |
//! |---|---|
//! | An input's key, item of a set or heap, or model leads to a `Weak` | `Hash`, `Ord` and `into_real` do not upgrade it, as its target may not be built yet |
//! | Your own values have a `Cell` that holds objects or owns memory, and also a model or an error | `from_real` and `Display` do not change the `Cell` |
//!
//! # Standard types
//!
//! - A float keeps its bits in reports and saved inputs, and a spec compares those: a NaN equals
//!   itself, and 0.0 differs from -0.0.
//! - An input's items go to `BinaryHeap::from` in the order that a report shows. An output's are in
//!   the heap's own order. A spec may read `elems[h]`, `#h` and `#indsOf[h, x]`.
//! - An exhausted `RangeInclusive` reads as its two ends.
//! - A `Cow` parameter needs a lifetime that no reference parameter shares.
//! - Rust infers a result that borrows from the arguments for a `fn`, but not for a closure.
//! - A key or a model cannot be built from a cycle of `Rc`s. Its `Hash`, `Ord` or `into_real` must
//!   not follow a raw pointer back to a node that encloses it.
//! - A Rust precondition is asked about two parameters that are one value only if it takes both by
//!   `&`; otherwise that input is not run.
//! - With raw pointers, a Rust precondition's arguments are freed without running `Drop`, since they
//!   may be malformed. If it could have kept a part of them, as through `&mut`, a cell or an `Rc`,
//!   only the raw nodes are freed.
