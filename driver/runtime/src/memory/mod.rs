//! Who allocated and freed what during a run.
//!
//! The [`Allocator`] hands a run's requests to its [`Ledger`], which holds freed blocks back and
//! poisons them. If the run leaves blocks allocated, the [`Audit`] sets the exempt ones aside, and
//! a [`LeakCheck`] repeats the run to see whether memory keeps growing.

mod allocator;
mod audit;
mod blocks;
mod census;
#[cfg(all(windows, target_env = "gnu"))]
mod keyed;
mod leaks;
mod ledger;
mod nodes;
mod poison;

pub use allocator::{Allocator, claim_process, untracked};
pub(crate) use allocator::{
    is_claimed, is_installed, may_have_failed, settle_within, tracked, tracked_within,
};
pub(crate) use audit::{Audit, Ours};
pub(crate) use blocks::Blocks;

pub use leaks::sharing_waits;
pub(crate) use leaks::{LeakCheck, Leftovers, Repeat};
pub(crate) use ledger::Ledger;
pub(crate) use nodes::{Counts, Node, NodeId, NodeType, Nodes};
pub use poison::is_near_poison;
