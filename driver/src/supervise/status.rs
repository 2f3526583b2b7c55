//! What a child's exit status says of how it ended.

pub(super) use self::system::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    Abort,
    Segfault,
    /// By another process, as when the machine runs short of memory.
    #[cfg_attr(windows, allow(dead_code))]
    KilledFromOutside,
    Killed,
    Exit,
}

#[cfg(unix)]
mod system {
    use std::os::unix::process::ExitStatusExt;
    use std::process::ExitStatus;

    use super::Ending;

    pub fn ending(status: ExitStatus) -> Ending {
        match status.signal() {
            Some(libc::SIGABRT) => Ending::Abort,
            Some(libc::SIGSEGV | libc::SIGBUS) => Ending::Segfault,
            Some(libc::SIGKILL | libc::SIGTERM | libc::SIGHUP) => Ending::KilledFromOutside,
            Some(_) => Ending::Killed,
            None => Ending::Exit,
        }
    }

    pub fn of_crash(signal: i32) -> ExitStatus {
        ExitStatus::from_raw(signal)
    }
}

#[cfg(windows)]
mod system {
    use std::os::windows::process::ExitStatusExt;
    use std::process::ExitStatus;

    use super::Ending;

    pub const ACCESS_VIOLATION: u32 = 0xC000_0005;
    pub const STACK_OVERFLOW: u32 = 0xC000_00FD;
    const BREAKPOINT: u32 = 0x8000_0003;
    const HEAP_CORRUPTION: u32 = 0xC000_0374;
    const FAIL_FAST: u32 = 0xC000_0409;

    pub fn ending(status: ExitStatus) -> Ending {
        match status.code().unwrap_or(0) as u32 {
            FAIL_FAST | HEAP_CORRUPTION => Ending::Abort,
            ACCESS_VIOLATION => Ending::Segfault,
            BREAKPOINT | 0xC000_0000..=0xC000_FFFF => Ending::Killed,
            _ => Ending::Exit,
        }
    }

    pub fn of_crash(code: i32) -> ExitStatus {
        ExitStatus::from_raw(code as u32)
    }
}
