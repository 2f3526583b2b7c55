//! An isolated child's side of its directory: moving in, and starting each input afresh.

use std::fmt::Display;
use std::fs::{self, DirBuilder, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::{privileges, setup};

const UMASK: libc::mode_t = 0o022;

static OWN: OnceLock<PathBuf> = OnceLock::new();

/// It lies a level down, so that the code under test may remove it.
pub(super) fn within(folder: &Path) -> PathBuf {
    folder.join("scratch")
}

pub(in super::super) fn own() -> Option<&'static Path> {
    OWN.get().map(PathBuf::as_path)
}

/// Why a check cannot be isolated, for the user.
pub(super) fn obstacle(error: impl Display) -> String {
    let place = std::env::temp_dir();
    format!(
        "cannot isolate the check in {} (`TMPDIR`): {error}",
        place.display()
    )
}

pub(super) fn enter(folder: &Path) -> io::Result<()> {
    if OWN.get().is_some() {
        return Err(io::Error::other("it runs inside another isolated check"));
    }
    privileges::drop_for_good()?;
    let scratch = within(folder);
    renew(&scratch)?;
    fs::set_permissions(&scratch, Permissions::from_mode(0o000))?;
    if fs::read_dir(&scratch).is_ok() {
        let reason = "this user or file system ignores permissions";
        return Err(io::Error::other(reason));
    }
    OWN.get_or_init(|| scratch);
    Ok(())
}

/// Ends the process if it cannot, as the next input would meet the last one's files.
pub(in super::super) fn renew_own() {
    if let Some(Err(error)) = own().map(renew) {
        setup::give_up(&format!("cannot empty the scratch directory: {error}"));
    }
}

fn renew(scratch: &Path) -> io::Result<()> {
    // SAFETY: it has no precondition.
    unsafe { libc::umask(UMASK) };
    let create = || DirBuilder::new().mode(0o700).create(scratch);
    match fs::symlink_metadata(scratch) {
        Ok(found) if found.is_dir() => empty(scratch)?,
        Ok(_) => fs::remove_file(scratch).and_then(|()| create())?,
        Err(_) => create()?,
    }
    std::env::set_current_dir(scratch)
}

/// Removes what a directory holds, whatever the modes. It follows no link in it.
pub(super) fn empty(directory: &Path) -> io::Result<()> {
    fs::set_permissions(directory, Permissions::from_mode(0o700))?;
    // Listed first, so that a deep tree does not use up the descriptors.
    let describe = |entry: fs::DirEntry| Ok((entry.path(), entry.file_type()?));
    let entries = fs::read_dir(directory)?.map(|entry| entry.and_then(describe));
    for (path, kind) in entries.collect::<io::Result<Vec<_>>>()? {
        if !kind.is_dir() {
            fs::remove_file(path)?;
        } else if fs::remove_dir(&path).is_err() {
            empty(&path)?;
            fs::remove_dir(path)?;
        }
    }
    Ok(())
}
