//! Workers that are threads of this process. Nothing can stop one that hangs, and a crash in one
//! ends the run.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::{self, Scope, ScopedJoinHandle};
use std::time::Duration;

use smallscope_plan::Error;

use super::early_exit::{ExitGuard, guarded};
use super::protocol::{Answer, Channel, Pool};
use super::{Beacon, STACK_BYTES, TICK};

/// A thread's whole life, given its number.
type Serve<'a> = &'a (dyn Fn(usize, &Beacon, &mut dyn Channel) + Sync);

struct Threads<'scope, 'env> {
    scope: &'scope Scope<'scope, 'env>,
    serve: Serve<'env>,
    threads: BTreeMap<usize, Thread<'scope>>,
    /// Each thread sends its number when it has replied.
    ready: (Sender<usize>, Receiver<usize>),
}

struct Thread<'scope> {
    handle: ScopedJoinHandle<'scope, ()>,
    beacon: Arc<Beacon>,
    requests: Sender<Vec<u8>>,
    replies: Receiver<Vec<u8>>,
}

struct ThreadChannel {
    number: usize,
    requests: Receiver<Vec<u8>>,
    replies: Sender<Vec<u8>>,
    ready: Sender<usize>,
}

pub(super) fn with_pool<T>(serve: Serve, drive: impl FnOnce(&mut dyn Pool) -> T) -> T {
    let _exit_guard = ExitGuard::new();
    thread::scope(|scope| {
        drive(&mut Threads {
            scope,
            serve,
            threads: BTreeMap::new(),
            ready: channel(),
        })
    })
}

impl<'scope> Threads<'scope, '_> {
    fn start(&self, number: usize) -> Result<Thread<'scope>, Error> {
        let ((requests, own_requests), (own_replies, replies)) = (channel(), channel());
        let mut channel = ThreadChannel {
            number,
            requests: own_requests,
            replies: own_replies,
            ready: self.ready.0.clone(),
        };
        let (serve, beacon) = (self.serve, Arc::<Beacon>::default());
        let own_beacon = Arc::clone(&beacon);
        let handle = (thread::Builder::new().stack_size(STACK_BYTES))
            .spawn_scoped(self.scope, move || {
                guarded(|| serve(number, &own_beacon, &mut channel))
            })
            .map_err(|error| Error::new(format!("cannot start a thread: {error}")))?;
        Ok(Thread {
            handle,
            beacon,
            requests,
            replies,
        })
    }
}

impl Pool for Threads<'_, '_> {
    fn send(
        &mut self,
        worker: usize,
        request: Vec<u8>,
        _: Duration,
        _: usize,
    ) -> Result<(), Error> {
        if !self.threads.contains_key(&worker) {
            self.threads.insert(worker, self.start(worker)?);
        }
        let thread = &self.threads[&worker];
        thread.beacon.reset();
        let sent = thread.requests.send(request);
        sent.map_err(|_| Error::new("a thread ended early; this is a bug in smallscope"))
    }

    fn wait(&mut self) -> Option<(usize, Answer)> {
        let worker = self.ready.1.recv_timeout(TICK).ok()?;
        let reply = self.threads.get(&worker)?.replies.try_recv().ok()?;
        Some((worker, Answer::Reply(reply, Default::default())))
    }

    fn beacon(&self, worker: usize) -> Option<&Beacon> {
        self.threads.get(&worker).map(|thread| &*thread.beacon)
    }

    fn discard(&mut self, worker: usize) {
        if let Some(thread) = self.threads.remove(&worker) {
            thread.beacon.must_stop.store(true, Relaxed);
            drop(thread.requests);
            // With one thread, no two calls may overlap.
            let _ = thread.handle.join();
        }
    }
}

impl Drop for Threads<'_, '_> {
    fn drop(&mut self) {
        for thread in self.threads.values() {
            thread.beacon.must_stop.store(true, Relaxed);
        }
    }
}

impl Channel for ThreadChannel {
    fn request(&mut self) -> Option<Vec<u8>> {
        self.requests.recv().ok()
    }

    fn reply(&mut self, reply: Vec<u8>) {
        // A parent that has gone has no use for either.
        let _ = self.replies.send(reply);
        let _ = self.ready.send(self.number);
    }
}
