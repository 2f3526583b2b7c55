//! Loading the compiled library, and keeping what it prints off standard output.

use std::path::Path;

use smallscope::Check;
use smallscope_runtime::Entry;

use super::method::ENTRY;
use crate::exit::Failure;

pub fn check(name: &str, library: &Path) -> Result<Check, Failure> {
    let failed = |error: libloading::Error| {
        let cause = std::error::Error::source(&error)
            .map_or_else(|| error.to_string(), ToString::to_string);
        Failure::new(format!("cannot load the compiled code: {cause}"))
    };
    // SAFETY: the library was just compiled from this program's own runtime, with the entry that
    // `method` wrote, and it is never unloaded.
    unsafe {
        let library = Box::leak(Box::new(libloading::Library::new(library).map_err(failed)?));
        Ok(Check::remote(
            name,
            *library.get::<Entry>(ENTRY).map_err(failed)?,
        ))
    }
}

#[cfg(unix)]
pub fn with_output_as_errors<T>(work: impl FnOnce() -> T) -> T {
    use std::os::fd::{AsFd, AsRawFd};
    // SAFETY: `dup2` has no precondition, and standard output stays open.
    let redirect = |to| unsafe { libc::dup2(to, libc::STDOUT_FILENO) };
    let Ok(saved) = std::io::stdout().as_fd().try_clone_to_owned() else {
        return work();
    };
    redirect(libc::STDERR_FILENO);
    let result = work();
    redirect(saved.as_raw_fd());
    result
}

#[cfg(not(unix))]
pub fn with_output_as_errors<T>(work: impl FnOnce() -> T) -> T {
    work()
}
