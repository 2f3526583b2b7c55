//! Stands in for `fork` on a platform that has none, where every worker is a thread.

use std::path::Path;

use smallscope_plan::Error;

use super::Limits;
use super::protocol::{Pool, Serve};

pub(super) fn with_pool<T>(serve: Serve, _: &Limits, drive: impl FnOnce(&mut dyn Pool) -> T) -> T {
    super::threads::with_pool(serve, drive)
}

pub(super) fn try_isolation(_: &Limits) -> Result<(), Error> {
    Err(Error::new(
        "cannot isolate the check: this platform has no `fork`",
    ))
}

pub(super) fn scratch_dir() -> Option<&'static Path> {
    None
}

pub(super) fn renew_scratch_dir() {}
