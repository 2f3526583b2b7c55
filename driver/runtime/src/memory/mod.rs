//! Who allocated and freed what during a run.

mod allocator;
mod audit;
mod blocks;
mod ledger;
mod nodes;
mod spares;

pub use allocator::{Allocator, untracked};
pub(crate) use allocator::{is_installed, may_have_failed, tracked, tracked_within};
pub(crate) use audit::{Audit, Ours};
pub(crate) use blocks::Blocks;
pub(crate) use ledger::{Births, Ledger};
pub(crate) use nodes::{Counts, Node, NodeId, NodeType, Nodes};
pub use spares::recycling;
