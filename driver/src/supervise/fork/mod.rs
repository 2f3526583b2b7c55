//! Workers that are forked children. A child inherits the function, the plan and the clauses, so
//! only jobs and outcomes cross between the processes.
//!
//! The thread that drives the check does all the forking. A child may then read that thread's
//! stack, whereas the C library reuses the stacks of the threads that a fork leaves behind.

mod child;
mod janitor;
mod page;
mod privileges;
mod scratch;
mod setup;
mod usage;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::time::Duration;

use smallscope_plan::Error;

use self::child::Child;
pub(super) use self::scratch::{own as scratch_dir, renew_own as renew_scratch_dir};
use super::protocol::{Answer, Channel, Pool, Serve};
use super::{Beacon, Limits, TICK};

struct Children<'a> {
    serve: Serve<'a>,
    limits: &'a Limits,
    children: BTreeMap<usize, Child>,
}

pub(super) fn can_start_children() -> bool {
    true
}

pub(super) fn with_pool<T>(
    serve: Serve,
    limits: &Limits,
    drive: impl FnOnce(&mut dyn Pool) -> T,
) -> T {
    drive(&mut Children {
        serve,
        limits,
        children: BTreeMap::new(),
    })
}

/// Starts an isolated child, and waits until it has moved into its directory.
pub(super) fn try_isolation(limits: &Limits) -> Result<(), Error> {
    let echo = |_: &Beacon, channel: &mut dyn Channel| {
        while let Some(request) = channel.request() {
            channel.reply(request);
        }
    };
    with_pool(&echo, limits, |pool| {
        pool.send(0, Vec::new(), Limits::default().hang_after, usize::MAX)?;
        loop {
            match pool.wait().map(|(_, answer)| answer) {
                Some(Answer::Reply(..)) => return Ok(()),
                Some(Answer::Broke(error)) => return Err(error),
                Some(Answer::Died(_)) => return Err(Error::new(scratch::obstacle("it died"))),
                None => {}
            }
        }
    })
}

impl Pool for Children<'_> {
    fn send(
        &mut self,
        worker: usize,
        request: Vec<u8>,
        time: Duration,
        memory: usize,
    ) -> Result<(), Error> {
        let child = match self.children.entry(worker) {
            Entry::Occupied(running) => running.into_mut(),
            Entry::Vacant(absent) => absent.insert(Child::start(self.serve, self.limits)?),
        };
        child.send(&request, time, memory);
        Ok(())
    }

    fn wait(&mut self) -> Option<(usize, Answer)> {
        let busy = self.children.values().filter(|child| child.is_busy());
        let mut streams: Vec<libc::pollfd> = busy.flat_map(Child::streams).collect();
        let (count, timeout) = (streams.len() as libc::nfds_t, TICK.as_millis() as _);
        // SAFETY: the vector has `count` entries.
        unsafe { libc::poll(streams.as_mut_ptr(), count, timeout) };
        // A closed stream is always ready, though its process may take a while to end.
        if (streams.iter()).any(|stream| stream.revents & libc::POLLHUP != 0) {
            std::thread::sleep(Duration::from_micros(100));
        }
        let mut children = self.children.iter_mut();
        let (worker, answer) = children.find_map(|(&own, child)| Some((own, child.look()?)))?;
        if !matches!(answer, Answer::Reply(..)) {
            self.discard(worker);
        }
        Some((worker, answer))
    }

    fn beacon(&self, worker: usize) -> Option<&Beacon> {
        self.children.get(&worker).map(Child::beacon)
    }

    fn discard(&mut self, worker: usize) {
        self.children.remove(&worker);
    }
}
