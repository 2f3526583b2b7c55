//! Ctrl-C or SIGTERM in a test binary: the running checks say how far they came, and then the process
//! ends as it would have. The handler is there only while checks run, and replaces no other.

use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::{Mutex, PoisonError};

/// The one that has come, or 0.
static SIGNAL: AtomicI32 = AtomicI32::new(0);
static LISTENERS: Mutex<usize> = Mutex::new(0);

pub(super) struct Signals(());

impl Signals {
    pub fn listen() -> Self {
        let mut listeners = LISTENERS.lock().unwrap_or_else(PoisonError::into_inner);
        if *listeners == 0 {
            system::catch(true);
        }
        *listeners += 1;
        Self(())
    }

    pub fn has_come(&self) -> bool {
        SIGNAL.load(Ordering::Relaxed) != 0
    }

    pub fn end_process(&self) {
        system::catch(false);
        system::raise();
    }
}

impl Drop for Signals {
    fn drop(&mut self) {
        let mut listeners = LISTENERS.lock().unwrap_or_else(PoisonError::into_inner);
        *listeners -= 1;
        if *listeners == 0 {
            system::catch(false);
        }
        if self.has_come() {
            if *listeners == 0 {
                system::raise();
            }
            drop(listeners);
            // The harness must not start another test meanwhile.
            std::thread::sleep(std::time::Duration::from_secs(5));
            self.end_process();
        }
    }
}

#[cfg(all(unix, not(miri)))]
mod system {
    use std::{mem, ptr};

    extern "C" fn note(signal: libc::c_int) {
        super::SIGNAL.store(signal, super::Ordering::Relaxed);
    }

    pub fn catch(is_on: bool) {
        let ours = note as extern "C" fn(libc::c_int) as libc::sighandler_t;
        let (old, new) = match is_on {
            true => (libc::SIG_DFL, ours),
            false => (ours, libc::SIG_DFL),
        };
        for signal in [libc::SIGINT, libc::SIGTERM] {
            // SAFETY: zeros are a valid action, and the handler only stores to an atomic.
            unsafe {
                let mut action: libc::sigaction = mem::zeroed();
                libc::sigaction(signal, ptr::null(), &mut action);
                if action.sa_sigaction == old {
                    action.sa_sigaction = new;
                    // A second signal ends the process at once.
                    action.sa_flags = libc::SA_RESTART | libc::SA_RESETHAND;
                    libc::sigaction(signal, &action, ptr::null_mut());
                }
            }
        }
    }

    pub fn raise() {
        // SAFETY: it has no precondition.
        unsafe { libc::raise(super::SIGNAL.load(super::Ordering::Relaxed)) };
    }
}

#[cfg(not(all(unix, not(miri))))]
mod system {
    pub fn catch(_is_on: bool) {}
    pub fn raise() {}
}
