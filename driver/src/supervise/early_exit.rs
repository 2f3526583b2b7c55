//! Code that runs in this process may call `exit(0)`, which must not look like a pass.

/// While one lives, `exit` ends the process with the code of an incomplete run.
pub(super) struct ExitGuard(());

#[cfg(not(all(unix, not(miri))))]
impl ExitGuard {
    pub fn new() -> Self {
        Self(())
    }
}

#[cfg(all(unix, not(miri)))]
mod unix {
    use std::sync::Once;
    use std::sync::atomic::Ordering::SeqCst;
    use std::sync::atomic::{AtomicU32, AtomicUsize};

    use super::ExitGuard;

    const INCOMPLETE: libc::c_int = 3;
    const MESSAGE: &str = "error: `exit` was called during a check that runs in process, so it is \
        incomplete; in a child process, the input that exits is a counterexample\n";

    static GUARDS: AtomicUsize = AtomicUsize::new(0);
    /// A fork inherits the handler, but its exit ends no check.
    static GUARDED_PROCESS: AtomicU32 = AtomicU32::new(0);

    impl ExitGuard {
        pub fn new() -> Self {
            static REGISTERED: Once = Once::new();
            // SAFETY: the handler is a plain function that does not unwind.
            REGISTERED.call_once(|| _ = unsafe { libc::atexit(on_exit) });
            GUARDED_PROCESS.store(std::process::id(), SeqCst);
            GUARDS.fetch_add(1, SeqCst);
            Self(())
        }
    }

    impl Drop for ExitGuard {
        fn drop(&mut self) {
            GUARDS.fetch_sub(1, SeqCst);
        }
    }

    extern "C" fn on_exit() {
        if GUARDS.load(SeqCst) > 0 && GUARDED_PROCESS.load(SeqCst) == std::process::id() {
            // SAFETY: the message is valid for its length, and `_exit` may be called in a handler.
            unsafe {
                libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
                libc::_exit(INCOMPLETE);
            }
        }
    }
}
