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
    /// Describe the outside state as a [`Model`](crate::Model), whose `into_real` sets it up and whose
    /// `from_real` reads it back. What that reads is made anew, so compare values and not objects.
    ///
    /// ```
    /// use smallscope::{Check, Model, Relational, Via, scratch_dir};
    /// use std::{fs, io::Write, path::PathBuf};
    ///
    /// #[derive(Relational)]
    /// struct Log { bytes: Vec<u8> }
    ///
    /// impl Model for Log {
    ///     type Real = PathBuf;
    ///
    ///     fn into_real(self) -> PathBuf {
    ///         let path = scratch_dir().join("log");
    ///         fs::write(&path, self.bytes).unwrap();
    ///         path
    ///     }
    ///
    ///     fn from_real(path: &PathBuf) -> Self { Log { bytes: fs::read(path).unwrap() } }
    /// }
    ///
    /// fn append(log: &mut Via<Log>, byte: u8) {
    ///     fs::File::options().append(true).open(&**log).unwrap().write_all(&[byte]).unwrap();
    /// }
    ///
    /// let spec = "pred appends[log: Log, byte: Int] { (log.bytes)' = add[log.bytes, byte] }";
    /// let check = Check::new("append", &["log", "byte"], append).spec_text("log.als", spec);
    /// let report = check.post("appends").scope(2).samples(0).isolated(true).run()?;
    /// assert_eq!(report.failed(), 0);
    /// # Ok::<(), smallscope::Error>(())
    /// ```
    ///
    /// | It cannot be had if | Remedy |
    /// |---|---|
    /// | The child's user cannot reach `TMPDIR` | Set it to a directory that is open to all |
    /// | Root cannot become user 65534, as in a container that maps one user | Run as another user |
    /// | The user or the file system ignores permissions | Drop the capability, or move `TMPDIR` |
    /// | The platform is not Unix | |
    ///
    /// This guards against accidents only: the function can still reach any path that its user can,
    /// so a precondition must keep generated paths inside the directory. Other state of the process,
    /// such as its environment, lasts from one input to the next; restore it in `Drop`. Several
    /// children run side by side. For [`assert_on`](Self::assert_on), give the model in place of the `Via`.
    #[must_use]
    pub fn isolated(mut self, isolated: bool) -> Self {
        self.options.limits.is_isolated = isolated;
        self
    }

    /// Makes the check [`isolated`](Self::isolated), and calls `clean_up` after each child has
    /// ended, even by a crash, a hang or Ctrl-C. It runs in a process of its own, and gets that
    /// child's [`scratch_dir`] before it is removed.
    ///
    /// Use it for what is no file there, such as a table in a database. Derive the resource's name
    /// from the path, or keep it in a file there. A child may have run no input.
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
