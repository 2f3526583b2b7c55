//! The parent's handle on one spawned child. A worker's thread talks to it, and the thread that
//! drives the check watches it.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::windows::process::CommandExt;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use smallscope_runtime::Wire;

use super::setup::{Greeting, Page, VARIABLE};
use super::system::{self, JobObject, Shared};
use crate::output::Output;
use crate::supervise::protocol::{framed, read_framed};

const PIPE_BYTES: u32 = 1 << 20;
/// How long the test may take to come to the check a second time.
const START_TIME: Duration = Duration::from_secs(60);
/// How long a child has to write out what it has printed, and end.
const FLUSH_TIME: Duration = Duration::from_millis(500);
const PAUSE: Duration = Duration::from_millis(1);
/// With this flag, Ctrl-C reaches only the parent.
const NEW_PROCESS_GROUP: u32 = 0x200;

/// Dropping it kills the child and all the processes that it started.
pub(super) struct Child {
    job: JobObject,
    process: Mutex<std::process::Child>,
    pub page: Shared<Page>,
    requests: File,
    replies: File,
    /// The child's standard output and standard error, and what was read of them.
    prints: Mutex<(File, Output)>,
    /// A request got no reply.
    pub is_lost: AtomicBool,
    /// The code under test has failed in it, and may have left anything behind.
    pub is_spoilt: AtomicBool,
}

pub(super) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Child {
    /// Returns once it is ready for a request.
    pub fn start(mut command: Command, errand: &[u8]) -> io::Result<Self> {
        let (prints, own_prints) = system::pipe(PIPE_BYTES)?;
        let (own_requests, requests) = system::pipe(PIPE_BYTES)?;
        let (replies, own_replies) = system::pipe(PIPE_BYTES)?;
        let memory = Shared::<Page>::allocate()?;
        // SAFETY: a page holds only atomics.
        let page = unsafe { Shared::map(&memory) }?;
        command.env(VARIABLE, "1").creation_flags(NEW_PROCESS_GROUP);
        command
            .stdin(Stdio::piped())
            .stdout(own_prints.try_clone()?);
        let mut process = command.stderr(own_prints).spawn()?;
        let job = JobObject::of(&process).inspect_err(|_| _ = process.kill())?;
        let mut greeting = Vec::new();
        Greeting {
            page: system::give(memory, &process)?,
            requests: system::give(own_requests, &process)?,
            replies: system::give(own_replies, &process)?,
        }
        .encode(&mut greeting);
        greeting.extend_from_slice(errand);
        let input = process.stdin.take();
        // The child reads it only when it comes to its first check.
        std::thread::Builder::new().spawn(move || input.map(|mut own| own.write_all(&greeting)))?;
        let child = Self {
            job,
            process: Mutex::new(process),
            page,
            requests,
            replies,
            prints: Mutex::new((prints, Output::default())),
            is_lost: AtomicBool::new(false),
            is_spoilt: AtomicBool::new(false),
        };
        child.wait_until_ready().map(|()| child)
    }

    fn wait_until_ready(&self) -> io::Result<()> {
        let started = Instant::now();
        while system::waiting(&self.replies) == 0 {
            if locked(&self.process).try_wait()?.is_some() || started.elapsed() > START_TIME {
                return Err(io::Error::other(
                    "started again, the test did not come to this check",
                ));
            }
            self.read_prints();
            std::thread::sleep(PAUSE);
        }
        read_framed(&self.replies);
        self.take_output();
        Ok(())
    }

    /// `None` if the child dies first.
    pub fn ask(&self, request: &[u8]) -> Option<Vec<u8>> {
        let sent = (&self.requests).write_all(&framed(request));
        let reply = sent.ok().and_then(|()| read_framed(&self.replies));
        self.is_lost.fetch_or(reply.is_none(), Relaxed);
        reply
    }

    pub fn read_prints(&self) {
        let (pipe, output) = &mut *locked(&self.prints);
        let _ = io::copy(&mut (&*pipe).take(system::waiting(pipe)), output);
    }

    pub fn take_output(&self) -> Output {
        self.read_prints();
        std::mem::take(&mut locked(&self.prints).1)
    }

    /// Has it flush its output and end, unless it has ended.
    pub fn end(&self) -> ExitStatus {
        self.page.beacon.must_stop.store(true, Relaxed);
        let (mut process, told_at) = (locked(&self.process), Instant::now());
        while matches!(process.try_wait(), Ok(None)) && told_at.elapsed() < FLUSH_TIME {
            self.read_prints();
            std::thread::sleep(PAUSE);
        }
        self.kill();
        process.wait().unwrap_or_default()
    }

    pub fn kill(&self) {
        self.job.kill();
    }
}
