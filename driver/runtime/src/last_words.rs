//! What a supervisor needs of the copy of `std` that the code under test was compiled with.

use crate::function::remote;
use crate::memory;
use std::io::Write;

/// Writes out what was printed without a newline, here and in a loaded library. Returns whether
/// an allocation may have failed, which tells running out of memory from any other abort.
pub fn last_words() -> bool {
    // The flush panics if a crash has interrupted a print.
    let _ = std::panic::catch_unwind(|| std::io::stdout().flush());
    remote::last_words_of_library() || memory::may_have_failed()
}
