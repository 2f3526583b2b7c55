//! Telling a call that will not end from one that only has to wait for a processor.

use std::time::{Duration, Instant};

use super::death::Cause;
use crate::supervise::{Beacon, TICK};

/// Where the system does not tell what a process used, it is taken to get this share of the time.
const ASSUMED_SHARE: u32 = 4;
/// A stack that fills up grows the process too, and must end as an overflow.
const STACK_ALLOWANCE: usize = 16 << 20;

pub(super) struct Watchdog {
    pid: libc::pid_t,
    /// What one input may use.
    time: Duration,
    memory: usize,
    looked_at: Instant,
    stall: Stall,
}

/// What a child has used since it was first seen at one step of one input.
#[derive(Default)]
struct Stall {
    position: (Option<u64>, u64, u64),
    latest: Option<Usage>,
    least_resident: Option<usize>,
    running: Duration,
    asleep: Duration,
}

#[derive(Clone, Copy)]
struct Usage {
    processor: Duration,
    resident: usize,
    /// No thread runs or is ready to. A stopped process is not asleep.
    is_asleep: bool,
}

impl Watchdog {
    pub fn new(pid: libc::pid_t, time: Duration, memory: usize) -> Self {
        Self {
            pid,
            time,
            memory,
            looked_at: Instant::now(),
            stall: Stall::default(),
        }
    }

    pub fn look(&mut self, beacon: &Beacon) -> Option<Cause> {
        if self.looked_at.elapsed() < TICK {
            return None;
        }
        self.looked_at = Instant::now();
        let (position, stall) = (
            (beacon.position(), beacon.step(), beacon.runs()),
            &mut self.stall,
        );
        if position != stall.position {
            *stall = Stall {
                position,
                ..Stall::default()
            };
            return None;
        }
        // The search for inputs and the judging of outputs may take what they need.
        let is_in_call = beacon.phase().is_some();
        let growth = stall.add(Usage::of(self.pid), is_in_call);
        let limit = self.time;
        if growth.saturating_sub(STACK_ALLOWANCE) > self.memory {
            Some(Cause::Memory)
        } else if stall.running + stall.asleep <= limit {
            None
        } else if stall.asleep > stall.running {
            Some(Cause::Blocked(limit))
        } else {
            Some(Cause::Spinning(limit))
        }
    }
}

impl Stall {
    /// Returns how much memory has grown. A look counts as one tick however late it comes, so
    /// time for which the machine was suspended does not count.
    fn add(&mut self, usage: Option<Usage>, is_in_call: bool) -> usize {
        let Some(usage) = usage else {
            self.running += TICK / ASSUMED_SHARE * u32::from(is_in_call);
            return 0;
        };
        self.asleep += TICK * u32::from(usage.is_asleep);
        if !is_in_call {
            return 0;
        }
        if let Some(latest) = self.latest.replace(usage) {
            self.running += usage.processor.saturating_sub(latest.processor);
        }
        let least = *self.least_resident.get_or_insert(usage.resident);
        usage.resident.saturating_sub(least)
    }
}

impl Usage {
    fn of(pid: libc::pid_t) -> Option<Self> {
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
