//! A private folder with a name that nobody can foresee. The `tempfile` crate would add five
//! others to a user's build.

use std::fs::{self, DirBuilder};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::{Path, PathBuf};

/// Dropping it removes it, with all that it holds.
pub(crate) struct Folder(PathBuf);

impl Folder {
    pub fn new_in(parent: &Path) -> io::Result<Self> {
        // A fork has its parent's random keys, but not its id.
        let number = RandomState::new().hash_one(std::process::id());
        let path = std::path::absolute(parent.join(format!("smallscope-{number:016x}")))?;
        let builder = &mut DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(builder, 0o700);
        builder.create(&path).map(|()| Self(path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Leaves its removal to the caller.
    #[cfg(all(unix, not(miri)))]
    pub fn keep(self) -> PathBuf {
        std::mem::take(&mut std::mem::ManuallyDrop::new(self).0)
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}
