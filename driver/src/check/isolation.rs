//! The builder's methods for state that lives outside Rust values.

use std::path::Path;

use super::Check;
use crate::supervise;

impl Check {
    /// Whether to give the function a process and a directory of its own, so that it may make
    /// files, and change the working directory and the umask.
    ///
    /// Each input starts in an empty [`scratch_dir`], with umask 022, in a child that makes one
    /// call at a time. Under root the child becomes user 65534, so that permissions apply. The
    /// directory is removed however the run ends. Where this cannot be had, no input is run, and
    /// the report is incomplete. It overrides [`in_process`](Self::in_process).
    ///
    /// This guards against accidents only: the function can still reach any path that its user can.
    #[must_use]
    pub fn isolated(mut self, isolated: bool) -> Self {
        self.options.limits.is_isolated = isolated;
        self
    }

    /// Makes the check [`isolated`](Self::isolated), and calls `clean_up` after each child has
    /// ended, even by a crash, a hang or Ctrl-C. It runs in a process of its own, and gets that
    /// child's [`scratch_dir`] before it is removed.
    ///
    /// Use it for what is no file there, such as a table in a database.
    #[must_use]
    pub fn clean_up(mut self, clean_up: fn(&Path)) -> Self {
        self.options.limits.clean_up = Some(clean_up);
        self.isolated(true)
    }
}

/// The directory in which an [isolated](Check::isolated) check may make files. Its path is
/// absolute, and no other child has the same.
///
/// # Panics
/// Outside such a check, so that a set-up never writes where nothing would clean up.
#[must_use]
#[track_caller]
pub fn scratch_dir() -> &'static Path {
    supervise::scratch_dir().expect("only an `isolated` check has a scratch directory")
}
