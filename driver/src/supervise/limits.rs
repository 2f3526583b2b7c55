//! Where the code under test runs, and what one input may use.

use std::path::Path;
use std::time::Duration;

const IN_PROCESS_VARIABLE: &str = "SMALLSCOPE_IN_PROCESS";

/// Beyond the scope, an input gets at most this much before it counts as too costly.
const SHORT_TIME: Duration = Duration::from_millis(200);
const SHORT_MEMORY: usize = 32 << 20;

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub in_process: bool,
    pub hang_after: Duration,
    pub memory_limit: usize,
    pub is_isolated: bool,
    pub clean_up: Option<fn(&Path)>,
    /// Whether to use children even under a debugger or a coverage tool. The inputs beyond the scope need
    /// that, as only a child can be stopped when one of them is too costly.
    pub ignores_observers: bool,
}

/// Which limits apply to a batch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    /// The check's own. An input that seems to exceed them is run again alone.
    Full,
    /// The short ones for inputs beyond the scope, times this factor. An input that exceeds them is
    /// not run again.
    Short(u32),
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            in_process: false,
            hang_after: Duration::from_secs(3),
            memory_limit: 1 << 30,
            is_isolated: false,
            clean_up: None,
            ignores_observers: false,
        }
    }
}

impl Limits {
    pub fn beyond_the_scope(&self) -> Self {
        Self {
            ignores_observers: true,
            ..*self
        }
    }

    pub(super) fn time(&self, mode: Mode) -> Duration {
        match mode {
            Mode::Full => self.hang_after,
            Mode::Short(factor) => self.hang_after.min(SHORT_TIME * factor),
        }
    }

    pub(super) fn memory(&self, mode: Mode) -> usize {
        match mode {
            Mode::Full => self.memory_limit,
            Mode::Short(factor) => self
                .memory_limit
                .min(SHORT_MEMORY.saturating_mul(factor as usize)),
        }
    }

    pub fn uses_children(&self) -> bool {
        super::can_start_children() && self.wants_children()
    }

    pub fn wants_children(&self) -> bool {
        if self.is_isolated || self.in_process {
            return self.is_isolated;
        }
        match std::env::var_os(IN_PROCESS_VARIABLE).filter(|value| !value.is_empty()) {
            Some(value) => value == "0",
            None => self.ignores_observers || !is_observed(),
        }
    }
}

/// Whether a debugger or a coverage tool watches this process. Their breakpoints and counters do
/// not reach a child, unless `%c` has the counters mapped from a file.
fn is_observed() -> bool {
    #[cfg(all(windows, not(miri)))]
    if super::spawn::system::is_debugged() {
        return true;
    }
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mut lines = status.lines();
    let tracer = lines.find_map(|line| line.strip_prefix("TracerPid:"));
    let counters = std::env::var_os("LLVM_PROFILE_FILE");
    tracer.is_some_and(|pid| pid.trim() != "0")
        || counters.is_some_and(|path| !path.to_string_lossy().contains("%c"))
}
