//! A check of a function in a library that was loaded at run time.

use smallscope_runtime::{Entry, Function};

use super::Check;
use crate::supervise::panics;

#[doc(hidden)]
impl Check {
    /// # Safety
    /// As for [`Function::remote`].
    pub unsafe fn remote(name: &str, entry: Entry) -> Self {
        Self {
            // SAFETY: the caller's promise.
            function: unsafe { Function::remote(entry, panics::note) },
            ..Self::new(name, &[], || ())
        }
    }
}
