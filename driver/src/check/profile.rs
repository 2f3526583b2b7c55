//! Telling the user of a slow, unoptimised check how to speed it up.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use crate::harness::Request;

const PATIENCE: Duration = Duration::from_secs(4);
const ADVICE: &str = "\
note: smallscope was built without optimisation. These lines in the workspace's Cargo.toml make
checks several times faster, and leave your own code as it is:

[profile.dev.package]
alloy-lite.opt-level = 2
smallscope.opt-level = 2
smallscope-plan.opt-level = 2
smallscope-report.opt-level = 2
smallscope-runtime.opt-level = 2
smallscope-translate.opt-level = 2

";

/// Whether this process is to give the advice. For a test that was launched, its launcher does.
pub(super) fn needs_advice() -> bool {
    option_env!("SMALLSCOPE_OPT_LEVEL") == Some("0") && !cfg!(miri) && !Request::is_inherited()
}

/// Runs `check`. If that takes long and `is_needed`, it gives the advice, once in a process.
pub fn with_profile_advice<T>(is_needed: bool, check: impl FnOnce() -> T) -> T {
    static IS_GIVEN: AtomicBool = AtomicBool::new(false);
    let (_running, done) = channel::<()>();
    if is_needed && !IS_GIVEN.load(Ordering::Relaxed) {
        let advise = move || {
            if done.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout)
                && !IS_GIVEN.swap(true, Ordering::Relaxed)
            {
                // A test harness would hold a print back, but not a write.
                let _ = std::io::stderr().write_all(ADVICE.as_bytes());
            }
        };
        let _ = std::thread::Builder::new().spawn(advise);
    }
    check()
}
