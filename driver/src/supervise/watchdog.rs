//! Telling a call that will not end from one that only has to wait for a processor.

use std::time::{Duration, Instant};

use super::death::Cause;
use super::{Beacon, TICK};

/// Where the system does not tell what a process used, it is taken to get this share of the time.
const ASSUMED_SHARE: u32 = 4;
/// A stack that fills up grows the process too, and must end as an overflow.
const STACK_ALLOWANCE: usize = 16 << 20;

pub(super) struct Watchdog {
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
pub(super) struct Usage {
    pub processor: Duration,
    pub resident: usize,

    /// No thread runs or is ready to. A stopped process is not asleep.
    pub is_asleep: bool,
}

impl Watchdog {
    pub fn new(time: Duration, memory: usize) -> Self {
        Self {
            time,
            memory,
            looked_at: Instant::now(),
            stall: Stall::default(),
        }
    }

    pub fn look(&mut self, beacon: &Beacon, usage: &dyn Fn() -> Option<Usage>) -> Option<Cause> {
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
        let growth = stall.add(usage(), is_in_call);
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
