//! Doing without root's privileges, to which no permission applies. For any other user, nothing
//! here has an effect.

use std::io;
use std::path::Path;

/// The user and the group that by custom own nothing.
const NOBODY: u32 = 65534;

pub(super) fn hand_over(folder: &Path) -> io::Result<()> {
    if is_root() {
        std::os::unix::fs::lchown(folder, Some(NOBODY), Some(NOBODY)).map_err(explained)?;
    }
    Ok(())
}

pub(super) fn drop_for_good() -> io::Result<()> {
    if is_root() {
        leave_groups()?;
        // SAFETY: it has no precondition.
        succeeded(unsafe { libc::setuid(NOBODY) })?;
    }
    Ok(())
}

/// Root's groups are not taken up again.
pub(super) fn drop_during(work: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    if !is_root() {
        return work();
    }
    leave_groups()?;
    // SAFETY: it has no precondition.
    let act_as = |user| succeeded(unsafe { libc::seteuid(user) });
    act_as(NOBODY)?;
    let result = work();
    act_as(0).and(result)
}

fn is_root() -> bool {
    // SAFETY: it has no precondition.
    unsafe { libc::geteuid() == 0 }
}

fn leave_groups() -> io::Result<()> {
    // SAFETY: the list has one entry.
    succeeded(unsafe { libc::setgroups(1, &NOBODY) })?;
    // SAFETY: it has no precondition.
    succeeded(unsafe { libc::setgid(NOBODY) })
}

fn succeeded(code: libc::c_int) -> io::Result<()> {
    match code {
        0 => Ok(()),
        _ => Err(explained(io::Error::last_os_error())),
    }
}

fn explained(error: io::Error) -> io::Error {
    io::Error::other(format!("root cannot become user {NOBODY}: {error}"))
}
