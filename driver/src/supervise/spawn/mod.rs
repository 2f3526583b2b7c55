//! Workers on Windows, which has no `fork`.
//!
//! A spawned child cannot inherit the plan and the clauses. So each worker is a thread of this
//! process, which finds and judges the inputs, and a child, to which that thread forwards every
//! call of the code under test. When the child dies, so does the worker.

mod child;
mod setup;
pub(super) mod system;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io;
use std::process::Command;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use smallscope_plan::Error;

use self::child::{Child, locked};
pub(crate) use self::setup::parent;
use super::death::{self, Cause, Place};
use super::protocol::{Answer, Channel, Pool, Serve};
use super::watchdog::Watchdog;
use super::{Beacon, Limits, threads};

thread_local! {
    /// On the thread that drives a check.
    static SPAWNER: RefCell<Option<Spawner>> = const { RefCell::new(None) };
    /// On a worker's thread.
    static OWN_CHILD: RefCell<Option<Arc<Child>>> = const { RefCell::new(None) };
}

/// How to start children for one check.
pub(crate) struct Spawner {
    command: Box<dyn Fn() -> Command>,
    errand: Vec<u8>,
    /// Starting a child is slow, so those in which nothing has failed serve the next pool too.
    idle: Vec<Arc<Child>>,
}

impl Spawner {
    /// `command` starts a program that finds `errand` at [`parent`]. Fails if it never gets ready.
    pub fn new(command: Box<dyn Fn() -> Command>, errand: Vec<u8>) -> io::Result<Self> {
        let idle = vec![Arc::new(Child::start(command(), &errand)?)];
        Ok(Self {
            command,
            errand,
            idle,
        })
    }

    /// The workers that `run` asks for on this thread get children.
    pub fn during<T>(self, run: impl FnOnce() -> T) -> T {
        struct Restore(Option<Spawner>);
        impl Drop for Restore {
            fn drop(&mut self) {
                SPAWNER.set(self.0.take());
            }
        }
        let _restore = Restore(SPAWNER.replace(Some(self)));
        run()
    }

    fn child(&mut self) -> Result<Arc<Child>, Error> {
        let start = || Child::start((self.command)(), &self.errand).map(Arc::new);
        (self.idle.pop().map_or_else(start, Ok)).map_err(super::cannot_start)
    }
}

pub(super) fn can_start_children() -> bool {
    SPAWNER.with_borrow(Option::is_some)
}

fn with_spawner<T>(work: impl FnOnce(&mut Spawner) -> T) -> T {
    SPAWNER.with_borrow_mut(|own| work(own.as_mut().expect("children can be started")))
}

/// A worker's way to its child.
pub(crate) struct Link(Arc<Child>);

impl Link {
    pub fn of_this_thread() -> Option<Self> {
        OWN_CHILD.with_borrow(Clone::clone).map(Self)
    }

    /// If the child dies, the worker unwinds, and its pool answers with that death.
    pub fn ask(&self, request: &[u8]) -> Vec<u8> {
        (self.0.ask(request)).unwrap_or_else(|| std::panic::resume_unwind(Box::new(())))
    }

    /// No later pool gets this child.
    pub fn note_failure(&self) {
        self.0.is_spoilt.store(true, Relaxed);
    }
}

type Children = Mutex<BTreeMap<usize, Arc<Child>>>;

struct Pairs<'a> {
    threads: &'a mut dyn Pool,
    children: &'a Children,
    /// The workers that have a request.
    busy: BTreeMap<usize, Watch>,
}

struct Watch {
    child: Arc<Child>,
    watchdog: Watchdog,
    /// Why and where the child was ended.
    verdict: Option<(Cause, Place)>,
}

pub(super) fn with_pool<T>(serve: Serve, _: &Limits, drive: impl FnOnce(&mut dyn Pool) -> T) -> T {
    let children = &Children::default();
    let serve = |worker: usize, beacon: &Beacon, channel: &mut dyn Channel| {
        OWN_CHILD.set(locked(children).get(&worker).cloned());
        // Without a child, it was discarded before it began.
        if Link::of_this_thread().is_some() {
            serve(beacon, channel);
        }
        OWN_CHILD.take();
    };
    threads::with_pool(&serve, |threads| {
        drive(&mut Pairs {
            threads,
            children,
            busy: BTreeMap::new(),
        })
    })
}

impl Pool for Pairs<'_> {
    fn send(
        &mut self,
        worker: usize,
        request: Vec<u8>,
        time: Duration,
        memory: usize,
    ) -> Result<(), Error> {
        let known = locked(self.children).get(&worker).cloned();
        let child = known.map_or_else(|| with_spawner(Spawner::child), Ok)?;
        locked(self.children).insert(worker, Arc::clone(&child));
        let watchdog = Watchdog::new(time, memory);
        self.busy.insert(
            worker,
            Watch {
                child,
                watchdog,
                verdict: None,
            },
        );
        self.threads.send(worker, request, time, memory)
    }

    fn wait(&mut self) -> Option<(usize, Answer)> {
        let answer = self.threads.wait();
        let place = |worker, child: &Child| {
            Some(Place::of(self.threads.beacon(worker)?, &child.page.beacon))
        };
        for (
            &worker,
            Watch {
                child,
                watchdog,
                verdict,
            },
        ) in &mut self.busy
        {
            child.read_prints();
            if verdict.is_none()
                && !child.is_lost.load(Relaxed)
                && let Some(cause) = watchdog.look(&child.page.beacon, &|| Some(child.page.usage()))
            {
                *verdict = place(worker, child).map(|place| (cause, place));
                child.end();
            }
        }
        let (worker, Answer::Reply(reply, _)) = answer? else {
            unreachable!("a thread only replies");
        };
        let Watch { child, verdict, .. } = self.busy.remove(&worker)?;
        let (cause, place) = match verdict {
            Some(verdict) => verdict,
            None if child.is_lost.load(Relaxed) => {
                (Cause::Ended(child.end()), place(worker, &child)?)
            }
            None => return Some((worker, Answer::Reply(reply, child.take_output()))),
        };
        self.discard(worker);
        // The fatal input is to be run again in a child that has run no other.
        with_spawner(|spawner| spawner.idle.clear());
        let death = death::answer(cause, place, &child.page.beacon, &child.take_output());
        Some((worker, death))
    }

    fn beacon(&self, worker: usize) -> Option<&Beacon> {
        self.threads.beacon(worker)
    }

    fn discard(&mut self, worker: usize) {
        self.busy.remove(&worker);
        // This ends its thread's wait for a reply.
        locked(self.children)
            .remove(&worker)
            .inspect(|child| child.kill());
        self.threads.discard(worker);
    }
}

impl Drop for Pairs<'_> {
    fn drop(&mut self) {
        for (worker, child) in std::mem::take(&mut *locked(self.children)) {
            if self.busy.contains_key(&worker) || child.is_spoilt.load(Relaxed) {
                child.kill();
            } else {
                with_spawner(|spawner| spawner.idle.push(child));
            }
        }
    }
}
