//! Code that runs in this process may call `exit(0)`, which must not look like a pass.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU32, AtomicUsize};

#[cfg(not(miri))]
const INCOMPLETE: u8 = 3;
#[cfg(not(miri))]
const MESSAGE: &str = "error: `exit` was called during a check that runs in process, so it is \
    incomplete; in a child process, the input that exits is a counterexample\n";

static GUARDS: AtomicUsize = AtomicUsize::new(0);
/// A fork inherits the handler, but its exit ends no check.
static GUARDED_PROCESS: AtomicU32 = AtomicU32::new(0);

/// While one lives, `exit` ends the process with the code of an incomplete run.
pub(super) struct ExitGuard(());

impl ExitGuard {
    pub fn new() -> Self {
        #[cfg(not(miri))]
        handler::register();
        GUARDED_PROCESS.store(std::process::id(), SeqCst);
        GUARDS.fetch_add(1, SeqCst);
        Self(())
    }
}

/// A worker's thread does its work in here.
pub(super) fn guarded(work: impl FnOnce()) {
    #[cfg(all(windows, not(miri)))]
    super::spawn::system::on_exit_during(handler::on_exit, work);
    #[cfg(not(all(windows, not(miri))))]
    work();
}

impl Drop for ExitGuard {
    fn drop(&mut self) {
        GUARDS.fetch_sub(1, SeqCst);
    }
}

#[cfg(not(miri))]
fn is_guarded() -> bool {
    GUARDS.load(SeqCst) > 0 && GUARDED_PROCESS.load(SeqCst) == std::process::id()
}

#[cfg(all(unix, not(miri)))]
mod handler {
    use std::sync::Once;

    use super::{INCOMPLETE, MESSAGE, is_guarded};

    pub fn register() {
        static REGISTERED: Once = Once::new();
        // SAFETY: the handler is a plain function that does not unwind.
        REGISTERED.call_once(|| _ = unsafe { libc::atexit(on_exit) });
    }

    extern "C" fn on_exit() {
        if is_guarded() {
            // SAFETY: the message is valid for its length, and `_exit` may be called in a handler.
            unsafe {
                libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
                libc::_exit(INCOMPLETE.into());
            }
        }
    }
}

/// `std::process::exit` skips the C library's handlers here, but not the loader's callbacks. Those
/// for thread-local storage cover any thread, but Wine calls only those of [`guarded`].
#[cfg(all(windows, not(miri)))]
mod handler {
    use std::fs::File;
    use std::io::Write;
    use std::os::windows::io::AsHandle;

    use super::{INCOMPLETE, MESSAGE, is_guarded};

    const PROCESS_DETACH: u32 = 0;

    #[unsafe(link_section = ".CRT$XLB")]
    #[used]
    static CALLBACK: extern "system" fn(usize, u32, usize) = on_event;

    /// Keeps the linker from dropping the callback.
    pub fn register() {
        std::hint::black_box(&CALLBACK);
    }

    extern "system" fn on_event(_: usize, event: u32, _: usize) {
        if event == PROCESS_DETACH {
            on_exit(0);
        }
    }

    pub extern "system" fn on_exit(_: usize) {
        if is_guarded() {
            // The other threads are dead by now, and one of them may hold the stream's lock.
            let stream = std::io::stderr().as_handle().try_clone_to_owned();
            let _ = stream.and_then(|own| File::from(own).write_all(MESSAGE.as_bytes()));
            crate::supervise::spawn::system::exit(INCOMPLETE.into());
        }
    }
}
