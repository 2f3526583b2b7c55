//! Taking turns at the files of a folder, among threads and processes.

use std::fs::File;
use std::io;
use std::path::Path;

/// The turn ends when this is dropped.
pub(crate) struct Turn(#[cfg_attr(not(unix), expect(dead_code))] File);

/// Locking the folder leaves no file behind. Where that cannot be done, the lock is kept with the
/// temporary files.
pub(crate) fn take_turn(folder: &Path) -> Option<Turn> {
    // Miri ends the process on a folder's lock instead of returning an error.
    #[cfg(all(unix, not(miri)))]
    if let Ok(turn) = File::open(folder).and_then(lock) {
        return Some(turn);
    }
    let _ = folder;
    lock_file(&std::env::temp_dir().join("smallscope-regressions.lock")).ok()
}

#[cfg(unix)]
fn lock_file(path: &Path) -> io::Result<Turn> {
    lock(File::options().create(true).append(true).open(path)?)
}

#[cfg(unix)]
fn lock(file: File) -> io::Result<Turn> {
    while let Err(error) = flock(&file, libc::LOCK_EX) {
        if error.kind() != io::ErrorKind::Interrupted {
            return Err(error);
        }
    }
    Ok(Turn(file))
}

#[cfg(unix)]
fn flock(file: &File, operation: libc::c_int) -> io::Result<()> {
    // SAFETY: the call has no precondition.
    match unsafe { libc::flock(std::os::fd::AsRawFd::as_raw_fd(file), operation) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

/// A child that was forked meanwhile shares the handle, so closing it would not be enough.
#[cfg(unix)]
impl Drop for Turn {
    fn drop(&mut self) {
        let _ = flock(&self.0, libc::LOCK_UN);
    }
}

/// The file is opened unshared, so that nobody else can open it.
#[cfg(not(unix))]
fn lock_file(path: &Path) -> io::Result<Turn> {
    const SHARING_VIOLATION: i32 = 32;
    let mut options = File::options();
    #[cfg(windows)]
    std::os::windows::fs::OpenOptionsExt::share_mode(&mut options, 0);
    loop {
        match options.create(true).append(true).open(path) {
            Err(error) if error.raw_os_error() == Some(SHARING_VIOLATION) => {
                std::thread::sleep(std::time::Duration::from_millis(1));
            }
            opened => return opened.map(Turn),
        }
    }
}
