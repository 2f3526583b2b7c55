//! What a child has used, where `/proc` tells.

use std::time::Duration;

use crate::supervise::watchdog::Usage;

impl Usage {
    pub(super) fn of(pid: libc::pid_t) -> Option<Self> {
        // Positions in `/proc/PID/stat`, counted from after the name.
        const STATE: usize = 0;
        const USER_TIME: usize = 11;
        const SYSTEM_TIME: usize = 12;
        const RESIDENT_PAGES: usize = 21;
        let folder = std::path::PathBuf::from(format!("/proc/{pid}"));
        let fields = statistics(&folder)?;
        let number = |index: usize| fields.get(index)?.parse::<u64>().ok();
        // SAFETY: it has no precondition.
        let setting = |name| u32::try_from(unsafe { libc::sysconf(name) }).ok();
        let mut threads = std::fs::read_dir(folder.join("task")).ok()?.flatten();
        let ticks = number(USER_TIME)? + number(SYSTEM_TIME)?;
        let resident = number(RESIDENT_PAGES)? * u64::from(setting(libc::_SC_PAGESIZE)?);
        Some(Self {
            processor: Duration::from_secs(ticks).checked_div(setting(libc::_SC_CLK_TCK)?)?,
            resident: resident.try_into().ok()?,
            is_asleep: threads
                .all(|thread| statistics(&thread.path()).is_some_and(|own| own[STATE] == "S")),
        })
    }
}

fn statistics(folder: &std::path::Path) -> Option<Vec<String>> {
    let bytes = std::fs::read(folder.join("stat")).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    let (_, fields) = text.rsplit_once(") ")?;
    Some(fields.split(' ').map(str::to_owned).collect())
}
