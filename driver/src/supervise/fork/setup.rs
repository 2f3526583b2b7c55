//! A child's own side. Its first thread only watches the parent, and a second serves the requests.

use std::ffi::{c_int, c_void};
use std::fs::File;
use std::io::Write;
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::{mem, ptr};

use smallscope_runtime::last_words;

use super::scratch;
use crate::supervise::protocol::{Channel, Serve, framed, read_framed};
use crate::supervise::{Beacon, STACK_BYTES, panics};

const SIGNAL_STACK_BYTES: usize = 256 << 10;
/// A bad access this near to the stack's end is an overflow.
const GUARD_BYTES: usize = 64 << 10;
/// Code that is tested on small integers as descriptors must not hit the channel.
const CHANNEL_DESCRIPTOR: c_int = 200;
/// How often the child looks whether its parent is still there.
const PARENT_POLL_MILLISECONDS: c_int = 100;

static STACK_END: AtomicUsize = AtomicUsize::new(0);

/// The child's whole life. `folder` is given if it is to be isolated.
pub(super) fn live(
    serve: Serve,
    parent: libc::pid_t,
    beacon: &'static Beacon,
    channel: UnixStream,
    prints: UnixStream,
    folder: Option<&Path>,
) -> ! {
    beacon.adopt();
    let channel = &detach(channel, &prints);
    if let Some(Err(error)) = folder.map(scratch::enter) {
        give_up(&scratch::obstacle(error));
    }
    let work = || {
        catch_crashes();
        serve(beacon, &mut Socket(channel));
    };
    let mut work: &dyn Fn() = &work;
    // SAFETY: this function never returns, so `work` outlives the thread.
    if !unsafe { start_thread(&raw mut work) } {
        give_up("cannot start a thread for the code under test");
    }
    let mut closing = libc::pollfd {
        fd: channel.as_raw_fd(),
        events: 0,
        revents: 0,
    };
    // SAFETY: `closing` is one entry, and the other calls have no precondition.
    unsafe {
        while libc::getppid() == parent {
            if libc::poll(&mut closing, 1, PARENT_POLL_MILLISECONDS) > 0 {
                // A call that hangs may hold the lock on the stream. The parent ends the wait.
                if libc::getppid() == parent {
                    libc::alarm(1);
                    last_words();
                }
                break;
            }
        }
        libc::kill(0, libc::SIGKILL);
    }
    exit(0)
}

/// Leads a process group of its own, so that all that it starts can be killed with it, and so
/// that Ctrl-C reaches only the parent. Returns the channel, which may have moved.
fn detach(channel: UnixStream, prints: &UnixStream) -> UnixStream {
    let no_core = libc::rlimit {
        rlim_cur: 0,
        rlim_max: 0,
    };
    let no_input = File::open("/dev/null");
    // SAFETY: the descriptors are open, and the new one has no other owner.
    unsafe {
        libc::dup2(prints.as_raw_fd(), libc::STDOUT_FILENO);
        libc::dup2(prints.as_raw_fd(), libc::STDERR_FILENO);
        if let Ok(no_input) = &no_input {
            libc::dup2(no_input.as_raw_fd(), libc::STDIN_FILENO);
        }
        if libc::setpgid(0, 0) == -1 {
            give_up("cannot start a process group for the code under test");
        }
        libc::setrlimit(libc::RLIMIT_CORE, &no_core);
        for signal in [libc::SIGINT, libc::SIGTERM] {
            libc::signal(signal, libc::SIG_DFL);
        }
        let descriptor = channel.as_raw_fd();
        match libc::fcntl(descriptor, libc::F_DUPFD_CLOEXEC, CHANNEL_DESCRIPTOR) {
            -1 => channel,
            moved => UnixStream::from_raw_fd(moved),
        }
    }
}

/// A thread of `std` would inherit the test harness's capture of prints, which in a child is a
/// buffer that grows without bound and that nobody reads.
///
/// # Safety
/// `work` and what it borrows must outlive the thread.
unsafe fn start_thread(work: *mut &dyn Fn()) -> bool {
    extern "C" fn run(work: *mut c_void) -> *mut c_void {
        // SAFETY: it is the pointer that `start_thread` was given.
        unsafe { (*work.cast::<&dyn Fn()>())() };
        ptr::null_mut()
    }
    // SAFETY: the attributes are initialised before their use.
    unsafe {
        let (mut thread, mut attributes) = (mem::zeroed(), mem::zeroed());
        libc::pthread_attr_init(&mut attributes) == 0
            && libc::pthread_attr_setstacksize(&mut attributes, STACK_BYTES) == 0
            && libc::pthread_create(&mut thread, &attributes, run, work.cast()) == 0
    }
}

struct Socket<'a>(&'a UnixStream);

impl Channel for Socket<'_> {
    fn request(&mut self) -> Option<Vec<u8>> {
        read_framed(self.0)
    }

    fn reply(&mut self, reply: Vec<u8>) {
        // What the job printed must arrive before its reply does.
        last_words();
        let _ = self.0.write_all(&framed(&reply));
    }
}

/// Ends the child for a reason of smallscope's own, which the parent reports as an error.
pub(super) fn give_up(reason: &str) -> ! {
    Beacon::of_this_child().inspect(|own| own.last_words.is_our_error.store(true, Relaxed));
    write_error(&format!("\n{reason}\n"));
    exit(1)
}

/// Writes to standard error. It takes no lock, which a fork or a crash might have left held.
pub(super) fn write_error(text: &str) {
    // SAFETY: the text has that many bytes.
    unsafe { libc::write(libc::STDERR_FILENO, text.as_ptr().cast(), text.len()) };
}

/// Leaves the parent's destructors, buffers and exit handlers alone.
pub(super) fn exit(code: c_int) -> ! {
    // SAFETY: it has no precondition.
    unsafe { libc::_exit(code) }
}

/// Has [`on_crash`] called for this thread, on a stack of its own, as the thread's may be full.
fn catch_crashes() {
    STACK_END.store(stack_end().unwrap_or(0), Relaxed);
    let room = Vec::<u8>::with_capacity(SIGNAL_STACK_BYTES);
    let stack = libc::stack_t {
        ss_sp: mem::ManuallyDrop::new(room).as_mut_ptr().cast(),
        ss_flags: 0,
        ss_size: SIGNAL_STACK_BYTES,
    };
    let handler: extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void) = on_crash;
    // SAFETY: the room is never freed or used for anything else. Zeros are a valid action, and the
    // handler has the type that `SA_SIGINFO` calls.
    unsafe {
        libc::sigaltstack(&stack, ptr::null_mut());
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = handler as usize;
        action.sa_flags = libc::SA_ONSTACK | libc::SA_RESETHAND | libc::SA_SIGINFO;
        for signal in [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGABRT] {
            libc::sigaction(signal, &action, ptr::null_mut());
        }
    }
}

/// The signal is noted first, since flushing may itself crash or block in a process this broken.
extern "C" fn on_crash(signal: c_int, details: *mut libc::siginfo_t, _: *mut c_void) {
    if let Some(Beacon {
        last_words: words, ..
    }) = Beacon::of_this_child()
        && (words.signal.compare_exchange(0, signal, Relaxed, Relaxed)).is_ok()
    {
        if signal != libc::SIGABRT {
            // SAFETY: the kernel passes valid details, which for these signals have an address.
            let (address, end) = (unsafe { (*details).si_addr() }, STACK_END.load(Relaxed));
            let has_overflowed = end != 0 && (address as usize).abs_diff(end) < GUARD_BYTES;
            words.has_overflowed.store(has_overflowed, Relaxed);
            (words.has_followed_poison).store(
                smallscope_runtime::is_near_poison(address as usize),
                Relaxed,
            );
        }
        // SAFETY: it has no precondition.
        unsafe { libc::alarm(1) };
        (words.may_be_out_of_memory).store(last_words(), Relaxed);
        if signal == libc::SIGABRT {
            // A panic that cannot unwind was silenced like any other.
            panics::spell_out(write_error);
        }
    }
    // SAFETY: it has no precondition. The handler is reset, so this ends the process.
    unsafe { libc::raise(signal) };
}

/// The lowest address of this thread's stack.
#[cfg(target_os = "linux")]
fn stack_end() -> Option<usize> {
    let (mut end, mut size) = (ptr::null_mut(), 0);
    // SAFETY: the attributes are read and destroyed only once they are filled in.
    unsafe {
        let mut attributes = mem::zeroed();
        (libc::pthread_getattr_np(libc::pthread_self(), &mut attributes) == 0).then(|| {
            libc::pthread_attr_getstack(&attributes, &mut end, &mut size);
            libc::pthread_attr_destroy(&mut attributes);
            end as usize
        })
    }
}

#[cfg(not(target_os = "linux"))]
fn stack_end() -> Option<usize> {
    None
}
