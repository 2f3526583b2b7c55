//! Running jobs on several threads while their results stay in order.

use std::collections::VecDeque;
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{panic, thread};

/// How many jobs may start before an earlier one has been read to its end.
const JOBS_AHEAD: usize = 256;
/// How many unread messages all jobs together may leave before they wait. One allowance for all
/// lets a worker run far ahead while another's long job is read.
const MESSAGES_AHEAD: usize = 320;
/// The job that is being read may add this many, so that later ones cannot hold it up.
const SPARE_MESSAGES: usize = 4;
/// A younger job is not worth the cost of sharing it. Tests reach the rare path.
const SHARE_AFTER: Duration = Duration::from_micros(if cfg!(test) { 0 } else { 500 });
/// Jobs run users' code, which expects the stack of a main thread.
const STACK_BYTES: usize = 8 << 20;

/// A job's link to the reader and to the other threads.
pub struct Outbox<'a, M> {
    send: &'a mut dyn FnMut(M) -> ControlFlow<()>,
    idle: &'a AtomicUsize,
    started: Instant,
}

impl<M> Outbox<'_, M> {
    /// Waits while the reader lags, and breaks once the reader has.
    pub fn send(&mut self, message: M) -> ControlFlow<()> {
        (self.send)(message)
    }

    /// Whether a thread has run dry, so that the job should end and return its rest in parts.
    #[inline]
    pub fn should_share(&self) -> bool {
        self.idle.load(Relaxed) > 0 && self.started.elapsed() >= SHARE_AFTER
    }
}

/// `receive` runs on this thread and gets the messages of each job, job after job. The jobs that
/// `work` returns come right after its own.
pub fn in_order<J: Send, W, M: Send>(
    jobs: Vec<J>,
    threads: usize,
    worker: impl Fn() -> W + Sync,
    work: impl Fn(&mut W, J, &mut Outbox<M>) -> Vec<J> + Sync,
    mut receive: impl FnMut(M) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let threads = threads.min(jobs.len());
    let shared = Shared::new(jobs);
    let run_jobs = || {
        let _close = Closer(&shared);
        let mut state = worker();
        while let Some((id, job)) = shared.start_job() {
            let mut outbox = Outbox {
                send: &mut |message| shared.send(id, message),
                idle: &shared.idle,
                started: Instant::now(),
            };
            let rest = work(&mut state, job, &mut outbox);
            shared.end_job(id, rest);
        }
    };
    thread::scope(|scope| {
        let close = Closer(&shared);
        let spawn = |_| {
            let builder = thread::Builder::new().stack_size(STACK_BYTES);
            builder.spawn_scoped(scope, run_jobs).ok()
        };
        // Fewer threads give the same result, so a system that refuses some is no error.
        let workers: Vec<_> = (0..threads)
            .filter(|_| threads > 1)
            .map_while(spawn)
            .collect();
        if workers.is_empty() {
            let slots = std::mem::take(&mut shared.lock().slots);
            let jobs = slots.into_iter().rev().filter_map(|slot| slot.job);
            return on_this_thread(jobs.collect(), &worker, &work, receive);
        }
        let flow = std::iter::from_fn(|| shared.receive()).try_for_each(&mut receive);
        drop(close);
        // The scope itself would replace a job's panic with one of its own.
        for worker in workers {
            (worker.join()).unwrap_or_else(|cause| panic::resume_unwind(cause));
        }
        flow
    })
}

/// The first job is the last of `jobs`.
fn on_this_thread<J, W, M>(
    mut jobs: Vec<J>,
    worker: impl Fn() -> W,
    work: impl Fn(&mut W, J, &mut Outbox<M>) -> Vec<J>,
    mut receive: impl FnMut(M) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let (mut state, mut flow) = (None, Continue(()));
    while let Some(job) = jobs.pop() {
        let mut outbox = Outbox {
            send: &mut |message| {
                if flow.is_continue() {
                    flow = receive(message);
                }
                flow
            },
            idle: &AtomicUsize::new(0),
            started: Instant::now(),
        };
        let rest = work(state.get_or_insert_with(&worker), job, &mut outbox);
        jobs.extend(rest.into_iter().rev());
        flow?;
    }
    Continue(())
}

struct Shared<J, M> {
    queue: Mutex<Queue<J, M>>,
    for_workers: Condvar,
    for_reader: Condvar,
    /// How many workers wait for a job.
    idle: AtomicUsize,
}

struct Queue<J, M> {
    /// The jobs that have not been read to their end, in order.
    slots: VecDeque<Slot<J, M>>,
    next_id: usize,
    unread: usize,
    /// Whether the reader has left or a job has panicked.
    is_closed: bool,
}

struct Slot<J, M> {
    id: usize,
    /// Until it starts.
    job: Option<J>,
    messages: VecDeque<M>,
    has_ended: bool,
}

impl<J, M> Queue<J, M> {
    fn insert(&mut self, place: usize, jobs: Vec<J>) {
        for (place, job) in (place..).zip(jobs) {
            let slot = Slot {
                id: self.next_id,
                job: Some(job),
                messages: VecDeque::new(),
                has_ended: false,
            };
            self.slots.insert(place, slot);
            self.next_id += 1;
        }
    }

    fn place_of(&self, id: usize) -> usize {
        let place = self.slots.iter().position(|slot| slot.id == id);
        place.expect("a job keeps its slot until it ends")
    }
}

impl<J, M> Shared<J, M> {
    fn new(jobs: Vec<J>) -> Self {
        let mut queue = Queue {
            slots: VecDeque::new(),
            next_id: 0,
            unread: 0,
            is_closed: false,
        };
        queue.insert(0, jobs);
        Self {
            queue: Mutex::new(queue),
            for_workers: Condvar::new(),
            for_reader: Condvar::new(),
            idle: AtomicUsize::new(0),
        }
    }

    fn lock(&self) -> MutexGuard<'_, Queue<J, M>> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn start_job(&self) -> Option<(usize, J)> {
        let mut queue = self.lock();
        while !queue.is_closed {
            let mut slots = queue.slots.iter_mut().take(JOBS_AHEAD);
            if let Some(job) = slots.find_map(|slot| Some((slot.id, slot.job.take()?))) {
                return Some(job);
            }
            self.idle.fetch_add(1, Relaxed);
            queue = wait(&self.for_workers, queue);
            self.idle.fetch_sub(1, Relaxed);
        }
        None
    }

    fn send(&self, id: usize, message: M) -> ControlFlow<()> {
        let mut queue = self.lock();
        while !queue.is_closed {
            let place = queue.place_of(id);
            let has_spare = place == 0 && queue.slots[0].messages.len() < SPARE_MESSAGES;
            if queue.unread < MESSAGES_AHEAD || has_spare {
                queue.slots[place].messages.push_back(message);
                queue.unread += 1;
                drop(queue);
                if place == 0 {
                    self.for_reader.notify_one();
                }
                return Continue(());
            }
            queue = wait(&self.for_workers, queue);
        }
        Break(())
    }

    fn end_job(&self, id: usize, rest: Vec<J>) {
        let mut queue = self.lock();
        let (place, has_rest) = (queue.place_of(id), !rest.is_empty());
        queue.slots[place].has_ended = true;
        queue.insert(place + 1, rest);
        drop(queue);
        if has_rest {
            self.for_workers.notify_all();
        }
        if place == 0 {
            self.for_reader.notify_one();
        }
    }

    fn receive(&self) -> Option<M> {
        let mut queue = self.lock();
        while !queue.is_closed {
            let may_have_waiters = queue.unread >= MESSAGES_AHEAD || self.idle.load(Relaxed) > 0;
            let first = queue.slots.front_mut()?;
            let message = first.messages.pop_front();
            if message.is_none() && !first.has_ended {
                queue = wait(&self.for_reader, queue);
                continue;
            }
            // Waking nobody would still cost a system call.
            if may_have_waiters {
                self.for_workers.notify_all();
            }
            if message.is_some() {
                queue.unread -= 1;
                return message;
            }
            queue.slots.pop_front();
        }
        None
    }
}

fn wait<'a, T>(change: &Condvar, guard: MutexGuard<'a, T>) -> MutexGuard<'a, T> {
    change.wait(guard).unwrap_or_else(PoisonError::into_inner)
}

/// Tells all threads to leave when this one does, also by a panic.
struct Closer<'a, J, M>(&'a Shared<J, M>);

impl<J, M> Drop for Closer<'_, J, M> {
    fn drop(&mut self) {
        self.0.lock().is_closed = true;
        self.0.for_workers.notify_all();
        self.0.for_reader.notify_one();
    }
}

#[cfg(test)]
mod tests {
    use std::ops::Range;
    use std::sync::Barrier;

    use super::*;

    /// Sends each number of a range, and halves what is left when it is asked to.
    fn count(mut range: Range<usize>, outbox: &mut Outbox<usize>) -> Vec<Range<usize>> {
        while range
            .next()
            .is_some_and(|own| outbox.send(own).is_continue())
        {
            if outbox.should_share() {
                let middle = range.start.midpoint(range.end);
                return vec![range.start..middle, middle..range.end];
            }
        }
        Vec::new()
    }

    fn messages(threads: usize, stop_at: usize) -> Vec<usize> {
        let mut received = Vec::new();
        let _ = in_order(
            (0..300)
                .map(|job| job * job..(job + 1) * (job + 1))
                .collect(),
            threads,
            || (),
            |(), job, outbox| count(job, outbox),
            |message| {
                received.push(message);
                if received.len() == stop_at {
                    Break(())
                } else {
                    Continue(())
                }
            },
        );
        received
    }

    #[test]
    fn any_number_of_threads_gives_the_same_messages() {
        let all: Vec<_> = (0..90_000).collect();
        for threads in [1, 2, 5] {
            assert_eq!(messages(threads, usize::MAX), all);
            assert_eq!(messages(threads, 100), all[..100]);
        }
    }

    #[test]
    fn a_thread_that_runs_dry_gets_a_share_of_a_long_job() {
        let (both, mut received) = (Barrier::new(2), Vec::new());
        let work = |(): &mut (), job, outbox: &mut Outbox<&str>| {
            let _ = outbox.send(job);
            match job {
                "long" => {
                    while !outbox.should_share() {
                        thread::yield_now();
                    }
                    return vec!["first half", "second half"];
                }
                "short" => {}
                _ => _ = both.wait(),
            }
            Vec::new()
        };
        let receive = |message| {
            received.push(message);
            Continue(())
        };
        let _ = in_order(vec!["long", "short"], 2, || (), work, receive);
        assert_eq!(received, ["long", "first half", "second half", "short"]);
    }

    #[test]
    fn long_jobs_stay_within_the_allowance() {
        let (sent, mut read) = (AtomicUsize::new(0), 0);
        let work = |(): &mut (), (), outbox: &mut Outbox<()>| {
            let _ = (0..2000).try_for_each(|_| {
                sent.fetch_add(1, Relaxed);
                outbox.send(())
            });
            Vec::new()
        };
        let receive = |()| {
            read += 1;
            let waiting_threads = 3;
            assert!(sent.load(Relaxed) - read <= MESSAGES_AHEAD + SPARE_MESSAGES + waiting_threads);
            Continue(())
        };
        let _ = in_order(vec![(); 6], 3, || (), work, receive);
        assert_eq!(read, 6 * 2000);
    }

    #[test]
    #[should_panic = "job 3"]
    fn a_panic_in_a_job_reaches_the_caller() {
        let work = |(): &mut (), job, _: &mut Outbox<()>| {
            assert!(job != 3, "job 3");
            Vec::new()
        };
        let _ = in_order((0..1000).collect(), 2, || (), work, |()| Continue(()));
    }
}
