//! What a parent and its workers say to each other.

use std::io::Read;
use std::time::Duration;

use smallscope_plan::Error;
use smallscope_runtime::{Fault, Phase, Wire, caught, sharing_waits};

use super::Beacon;
use crate::output::Output;

pub(crate) const HANG: &str = "hang";
pub(super) const OUT_OF_MEMORY: &str = "out of memory";
pub(crate) const STACK_OVERFLOW: &str = "stack overflow";

/// The kinds of fault that end a worker.
pub(crate) const CRASHES: [&str; 8] = [
    HANG,
    OUT_OF_MEMORY,
    STACK_OVERFLOW,
    "abort",
    "segfault",
    "sanitizer",
    "signal",
    "exit",
];

/// Implements [`Wire`] for structs, field by field.
macro_rules! wire_struct {
    ($($type:ident { $($field:ident),* })*) => {$(
        impl smallscope_runtime::Wire for $type {
            fn encode(&self, bytes: &mut Vec<u8>) {
                $(smallscope_runtime::Wire::encode(&self.$field, bytes);)*
            }

            fn decode(bytes: &mut &[u8]) -> Option<Self> {
                Some(Self { $($field: smallscope_runtime::Wire::decode(bytes)?),* })
            }
        }
    )*};
}
pub(crate) use wire_struct;

/// Some way to run inputs. A forked worker inherits it, so it is never sent.
pub(crate) trait Work<O>: Sync {
    /// Called on the thread that will run the jobs. The worker keeps `beacon` up to date.
    fn worker<'a>(&'a self, beacon: &'a Beacon) -> Result<Worker<'a, O>, Error>;
}

/// Runs a job on the batch that the bytes describe.
pub(crate) type Worker<'a, O> = Box<dyn FnMut(&Job, &[u8]) -> Result<O, Error> + 'a>;

/// What came of some consecutive inputs.
pub(crate) trait Outcomes: Wire + Default {
    fn append(&mut self, later: Self);

    fn has_failure(&self) -> bool;

    /// Whether the rest of the batch is not to be run.
    fn is_final(&self) -> bool;

    /// Of a job that ended early because [it should share](Beacon::should_share): the batches that
    /// hold the rest of its inputs, in order.
    fn take_shares(&mut self) -> Vec<Vec<u8>> {
        Vec::new()
    }
}

/// The inputs of a batch at the positions `start..end`.
#[derive(Clone)]
pub(crate) struct Job {
    pub start: u64,
    pub end: u64,
    pub memory_limit: usize,
    /// Whether the limits are the short ones.
    pub is_short: bool,
    /// How the job's one input ended an earlier worker. This worker records that as the input's
    /// outcome, in place of running the fatal step again.
    pub crash: Option<Crash>,
}

#[derive(Clone)]
pub(crate) struct Crash {
    pub step: u64,
    pub fault: Fault,
}

wire_struct! {
    Job { start, end, memory_limit, is_short, crash }
    Crash { step, fault }
}

/// Whether the input only used too much time, memory or stack, as correct code does on a large one.
pub(crate) fn is_exhaustion(fault: &Fault) -> bool {
    match fault {
        Fault::Crash { kind, .. } => [HANG, OUT_OF_MEMORY, STACK_OVERFLOW].contains(&kind.as_str()),
        // The collections of `std` panic with these words when asked for more than `isize::MAX` bytes.
        Fault::Panic { message, .. } => message.contains("capacity overflow"),
        _ => false,
    }
}

/// A worker's whole life.
pub(super) type Serve<'a> = &'a (dyn Fn(&Beacon, &mut dyn Channel) + Sync);

/// A worker's side of its connection.
pub(super) trait Channel {
    /// `None` once the parent has no more to ask.
    fn request(&mut self) -> Option<Vec<u8>>;

    fn reply(&mut self, reply: Vec<u8>);
}

/// The parent's side: numbered workers, each with at most one request.
pub(super) trait Pool {
    /// Starts the worker if it is not running. Each input may use `time` and `memory`.
    fn send(
        &mut self,
        worker: usize,
        request: Vec<u8>,
        time: Duration,
        memory: usize,
    ) -> Result<(), Error>;

    /// The next answer, if one comes within a tick. A worker that has died is discarded.
    fn wait(&mut self) -> Option<(usize, Answer)>;

    fn beacon(&self, worker: usize) -> Option<&Beacon>;

    /// Its next request goes to a new worker.
    fn discard(&mut self, worker: usize);
}

#[cfg_attr(miri, allow(dead_code))]
pub(super) enum Answer {
    /// With what a child printed meanwhile.
    Reply(Vec<u8>, Output),
    Died(Death),
    /// The worker ended for a reason that no input is to blame for.
    Broke(Error),
}

pub(super) struct Death {
    /// Of the latest input that was begun.
    pub position: Option<u64>,
    pub step: u64,
    /// A word or two, such as `abort`.
    pub kind: &'static str,
    pub message: String,
    /// Whether the input is cleared if it returns when it is run again. A crash is not.
    pub may_be_innocent: bool,
}

impl Death {
    pub fn crash(&self, remark: &str) -> Crash {
        let (kind, message) = (self.kind.to_owned(), format!("{}{remark}", self.message));
        Crash {
            step: self.step,
            fault: Fault::Crash { kind, message },
        }
    }
}

pub(super) fn request(job: &Job, batch: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    job.encode(&mut bytes);
    bytes.extend_from_slice(batch);
    bytes
}

pub(super) fn serve<O: Outcomes>(work: &dyn Work<O>, beacon: &Beacon, channel: &mut dyn Channel) {
    let mut worker = None;
    while let Some(request) = channel.request() {
        let run = || {
            let mut batch = request.as_slice();
            let job = Job::decode(&mut batch).ok_or_else(corrupted)?;
            let worker = worker.get_or_insert_with(|| work.worker(beacon));
            let worker = worker.as_mut().map_err(|error| error.clone())?;
            let keep_alive = &mut || {
                [Phase::Build, Phase::Drop]
                    .into_iter()
                    .for_each(|phase| beacon.enter(Some(phase)))
            };
            sharing_waits(|| worker(&job, batch), keep_alive)
        };
        // The panics of the code under test are caught further in, so this one is ours.
        let outcomes = caught(Phase::Call, run)
            .unwrap_or_else(|fault| Err(Error::new(format!("smallscope itself {fault}"))));
        beacon.enter(None);
        let mut reply = Vec::new();
        let error = outcomes.as_ref().err().map(Error::to_string);
        error.encode(&mut reply);
        outcomes.iter().for_each(|own| own.encode(&mut reply));
        channel.reply(reply);
    }
}

pub(super) fn read_reply<O: Outcomes>(mut bytes: &[u8]) -> Result<O, Error> {
    match Option::decode(&mut bytes).ok_or_else(corrupted)? {
        Some(text) => Err(Error::rendered(text)),
        None => O::decode(&mut bytes).ok_or_else(corrupted),
    }
}

/// A message as it crosses to or from a child: its length, and then its bytes.
#[cfg_attr(miri, allow(dead_code))]
pub(super) fn framed(message: &[u8]) -> Vec<u8> {
    [&(message.len() as u64).to_le_bytes(), message].concat()
}

#[cfg_attr(miri, allow(dead_code))]
pub(super) fn read_framed(mut stream: impl Read) -> Option<Vec<u8>> {
    let mut length = [0; 8];
    stream.read_exact(&mut length).ok()?;
    let mut message = vec![0; usize::try_from(u64::from_le_bytes(length)).ok()?];
    stream.read_exact(&mut message).ok().map(|()| message)
}

fn corrupted() -> Error {
    Error::new("the code under test corrupted the memory that held its results")
}
