//! The parent's handle on one child: starting it, talking to it without blocking, and ending it.

use std::io::{self, ErrorKind, Read, Write};
use std::mem;
use std::net::Shutdown;
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use smallscope_plan::Error;

use super::janitor::Janitor;
use super::page::Page;
use super::{scratch, setup};
use crate::output::Output;
use crate::supervise::death::{self, Cause};
use crate::supervise::protocol::{Answer, Serve, framed};
use crate::supervise::watchdog::{Usage, Watchdog};
use crate::supervise::{Beacon, Limits, cannot_start};

/// How long a child that hangs has to write out what it has printed.
const FLUSH_TIME: Duration = Duration::from_millis(100);
/// At most this much is read at a time, so that a flood does not keep the watchdog from its work.
const READ_BYTES: u64 = 1 << 20;

/// Dropping it kills the child and all the processes that it started.
pub(super) struct Child {
    pid: libc::pid_t,
    is_reaped: bool,
    beacon: Page,
    channel: UnixStream,
    /// The child's standard output and standard error.
    prints: UnixStream,
    /// `None` while it has no request.
    request: Option<Request>,
    /// Dropped once the process is dead.
    _janitor: Option<Janitor>,
}

struct Request {
    unsent: Vec<u8>,
    reply: Vec<u8>,
    output: Output,
    watchdog: Watchdog,
}

impl Child {
    pub fn start(serve: Serve, limits: &Limits) -> Result<Self, Error> {
        // A child of another check must not inherit this child's ends of its streams.
        static FORKING: Mutex<()> = Mutex::new(());
        let forking = FORKING.lock().unwrap_or_else(PoisonError::into_inner);
        let janitor = limits.is_isolated.then(|| Janitor::start(limits.clean_up));
        let janitor =
            (janitor.transpose()).map_err(|error| Error::new(scratch::obstacle(error)))?;
        Self::fork(serve, janitor, forking).map_err(cannot_start)
    }

    /// Both processes release `lock`.
    fn fork<Lock>(serve: Serve, janitor: Option<Janitor>, lock: Lock) -> io::Result<Self> {
        let beacon = Page::new()?;
        let (channel, own_channel) = UnixStream::pair()?;
        let (prints, own_prints) = UnixStream::pair()?;
        channel.set_nonblocking(true)?;
        prints.set_nonblocking(true)?;
        let parent = std::process::id() as libc::pid_t;
        // The child must find both streams free, and no text of the parent's in their buffers.
        let mut streams = (io::stdout().lock(), io::stderr().lock());
        let _ = streams.0.flush();
        // SAFETY: the child never returns into the caller's frames, and the C library keeps its
        // allocator usable. Any other lock that it inherits can only make it wait.
        let pid = unsafe { libc::fork() };
        let error = io::Error::last_os_error();
        drop((streams, lock));
        match pid {
            -1 => Err(error),
            0 => {
                drop((channel, prints));
                let folder = janitor.as_ref().map(|janitor| janitor.folder.as_path());
                let beacon: &'static Beacon = Box::leak(Box::new(beacon));
                setup::live(serve, parent, beacon, own_channel, own_prints, folder)
            }
            pid => Ok(Self {
                pid,
                is_reaped: false,
                beacon,
                channel,
                prints,
                request: None,
                _janitor: janitor,
            }),
        }
    }

    pub fn beacon(&self) -> &Beacon {
        &self.beacon
    }

    pub fn is_busy(&self) -> bool {
        self.request.is_some()
    }

    pub fn send(&mut self, request: &[u8], time: Duration, memory: usize) {
        self.beacon.reset();
        let request = self.request.insert(Request {
            unsent: framed(request),
            reply: Vec::new(),
            output: Output::default(),
            watchdog: Watchdog::new(time, memory),
        });
        request.write_some(&self.channel);
    }

    /// What to wait on for news of it.
    pub fn streams(&self) -> [libc::pollfd; 2] {
        let is_sending = (self.request.as_ref()).is_some_and(|own| !own.unsent.is_empty());
        let writable = if is_sending { libc::POLLOUT } else { 0 };
        [(&self.channel, writable), (&self.prints, 0)].map(|(stream, also)| libc::pollfd {
            fd: stream.as_raw_fd(),
            events: libc::POLLIN | also,
            revents: 0,
        })
    }

    /// The answer to its request, if that has come.
    pub fn look(&mut self) -> Option<Answer> {
        let mut request = self.request.take()?;
        // Asked first, so that all that a dead child wrote is read below.
        let has_ended = self.has_ended();
        request.write_some(&self.channel);
        let _ = (&self.channel).read_to_end(&mut request.reply);
        self.read_prints(&mut request.output);
        if let Some((length, body)) = request.reply.split_first_chunk()
            && u64::from_le_bytes(*length) == body.len() as u64
        {
            return Some(Answer::Reply(body.to_vec(), request.output));
        }
        let cause = match has_ended {
            true => Some(Cause::Ended(self.kill())),
            false => request.watchdog.look(&self.beacon, &|| Usage::of(self.pid)),
        };
        let Some(cause) = cause else {
            self.request = Some(request);
            return None;
        };
        // The child runs on until it is killed, so its place is read first.
        let place = death::Place::of(&self.beacon, &self.beacon);
        // On this sign it flushes its output and ends.
        let _ = self.channel.shutdown(Shutdown::Both);
        let told_at = Instant::now();
        while !self.has_ended() && told_at.elapsed() < FLUSH_TIME {
            self.read_prints(&mut request.output);
            std::thread::sleep(Duration::from_millis(1));
        }
        self.read_prints(&mut request.output);
        Some(death::answer(cause, place, &self.beacon, &request.output))
    }

    fn read_prints(&self, output: &mut Output) {
        let _ = io::copy(&mut (&self.prints).take(READ_BYTES), output);
    }

    /// It leaves the child unreaped, so that no other process can get the id of its group.
    fn has_ended(&self) -> bool {
        let flags = libc::WEXITED | libc::WNOHANG | libc::WNOWAIT;
        // SAFETY: zeros are valid details, which `waitid` overwrites if the child has ended.
        self.is_reaped
            || unsafe {
                let mut details: libc::siginfo_t = mem::zeroed();
                let code = libc::waitid(libc::P_PID, self.pid as libc::id_t, &mut details, flags);
                code == -1 || details.si_pid() != 0
            }
    }

    fn kill(&mut self) -> ExitStatus {
        let mut status = 0;
        while !self.is_reaped {
            // SAFETY: `status` is valid to write. The id is still the child's, as it is not reaped.
            let reaped = unsafe {
                libc::kill(self.pid, libc::SIGKILL);
                libc::kill(-self.pid, libc::SIGKILL);
                libc::waitpid(self.pid, &mut status, 0)
            };
            // An error other than a signal means that something else has reaped it.
            self.is_reaped =
                reaped != -1 || io::Error::last_os_error().kind() != ErrorKind::Interrupted;
        }
        ExitStatus::from_raw(status)
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.kill();
    }
}

impl Request {
    /// If the write fails for good, the child is dead, which the next look finds out.
    fn write_some(&mut self, mut channel: &UnixStream) {
        if !self.unsent.is_empty() {
            let written = channel.write(&self.unsent).unwrap_or(0);
            self.unsent.drain(..written);
        }
    }
}
