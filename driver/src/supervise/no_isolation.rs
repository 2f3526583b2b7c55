//! Stands in for isolated children where there is no `fork`.

use std::path::Path;

use smallscope_plan::Error;

use super::Limits;

pub(super) fn try_isolation(_: &Limits) -> Result<(), Error> {
    Err(Error::new(
        "cannot isolate the check: this platform has no `fork`",
    ))
}

pub(super) fn scratch_dir() -> Option<&'static Path> {
    None
}

pub(super) fn renew_scratch_dir() {}
