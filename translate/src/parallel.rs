//! Running jobs on several threads while their results stay in order.

use std::ops::ControlFlow;
use std::sync::mpsc::{Receiver, Sender, SyncSender, channel, sync_channel};
use std::sync::{Condvar, Mutex};
use std::{panic, thread};

/// How many jobs may start before an earlier one has been read to its end.
const JOBS_AHEAD: usize = 256;
/// How many unread messages all jobs together may leave before they wait.
const MESSAGES_AHEAD: usize = 320;
/// The job that is being read may add this many, so that later ones cannot hold it up.
const SPARE_MESSAGES: usize = 4;
/// Jobs run users' code, which expects the stack of a main thread.
const STACK_BYTES: usize = 8 << 20;

/// Runs the jobs `0..count`. `receive` runs on this thread and gets the messages of each job,
/// job after job. Sending waits while the reader lags, and breaks once the reader has.
pub fn in_order<W, M: Send>(
    count: usize,
    threads: usize,
    worker: impl Fn() -> W + Sync,
    work: impl Fn(&mut W, usize, &mut dyn FnMut(M) -> ControlFlow<()>) + Sync,
    mut receive: impl FnMut(usize, M) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let threads = threads.min(count);
    if threads <= 1 {
        return on_this_thread(count, worker, work, receive);
    }
    let (started, mailboxes) = sync_channel(JOBS_AHEAD);
    let queue = Mutex::new(Queue {
        jobs: 0..count,
        started: Some(started),
    });
    let backlog = Backlog::default();
    let run_jobs = || {
        let _close_on_panic = Closer(&queue);
        let mut state = worker();
        while let Some((job, outbox)) = queue.lock().ok().and_then(|mut queue| queue.next()) {
            work(&mut state, job, &mut |message| {
                backlog.add(job)?;
                match outbox.send(message) {
                    Ok(()) => ControlFlow::Continue(()),
                    Err(_) => ControlFlow::Break(()),
                }
            });
        }
    };
    thread::scope(|scope| {
        let spawn = |_| {
            let builder = thread::Builder::new().stack_size(STACK_BYTES);
            builder.spawn_scoped(scope, run_jobs).ok()
        };
        // Fewer threads give the same result, so a system that refuses some is no error.
        let workers: Vec<_> = (0..threads).map_while(spawn).collect();
        if workers.is_empty() {
            return on_this_thread(count, &worker, &work, receive);
        }
        let reading = Reading(&backlog);
        let flow = mailboxes
            .into_iter()
            .enumerate()
            .try_for_each(|(job, mailbox)| {
                backlog.update(|unread| unread.job_in_hand = job);
                mailbox.into_iter().try_for_each(|message| {
                    backlog.update(|unread| unread.messages -= 1);
                    receive(job, message)
                })
            });
        drop(reading);
        // The scope itself would replace a job's panic with one of its own.
        for worker in workers {
            worker
                .join()
                .unwrap_or_else(|cause| panic::resume_unwind(cause));
        }
        flow
    })
}

fn on_this_thread<W, M>(
    count: usize,
    worker: impl Fn() -> W,
    work: impl Fn(&mut W, usize, &mut dyn FnMut(M) -> ControlFlow<()>),
    mut receive: impl FnMut(usize, M) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let mut state = None;
    (0..count).try_for_each(|job| {
        let mut flow = ControlFlow::Continue(());
        work(state.get_or_insert_with(&worker), job, &mut |message| {
            if flow.is_continue() {
                flow = receive(job, message);
            }
            flow
        });
        flow
    })
}

/// One allowance for all jobs lets a worker run far ahead while another's long job is read.
#[derive(Default)]
struct Backlog {
    unread: Mutex<Unread>,
    changed: Condvar,
}

#[derive(Default)]
struct Unread {
    messages: usize,
    job_in_hand: usize,
    has_reader_left: bool,
}

impl Backlog {
    /// Waits for room for one message.
    fn add(&self, job: usize) -> ControlFlow<()> {
        let is_full = |unread: &mut Unread| {
            let spare = if job == unread.job_in_hand {
                SPARE_MESSAGES
            } else {
                0
            };
            !unread.has_reader_left && unread.messages >= MESSAGES_AHEAD + spare
        };
        let unread = self.unread.lock();
        match unread.and_then(|unread| self.changed.wait_while(unread, is_full)) {
            Ok(mut unread) if !unread.has_reader_left => {
                unread.messages += 1;
                ControlFlow::Continue(())
            }
            _ => ControlFlow::Break(()),
        }
    }

    fn update(&self, change: impl FnOnce(&mut Unread)) {
        let mut may_have_waiters = true;
        if let Ok(mut unread) = self.unread.lock() {
            may_have_waiters = unread.messages >= MESSAGES_AHEAD;
            change(&mut unread);
        }
        // Waking nobody would still cost a system call.
        if may_have_waiters {
            self.changed.notify_all();
        }
    }
}

/// Tells the senders when the reader leaves, also by a panic.
struct Reading<'a>(&'a Backlog);

impl Drop for Reading<'_> {
    fn drop(&mut self) {
        self.0.update(|unread| unread.has_reader_left = true);
    }
}

struct Queue<M> {
    jobs: std::ops::Range<usize>,
    started: Option<SyncSender<Receiver<M>>>,
}

impl<M> Queue<M> {
    fn next(&mut self) -> Option<(usize, Sender<M>)> {
        let job = self.jobs.next()?;
        let (outbox, mailbox) = channel();
        self.started.as_ref()?.send(mailbox).ok()?;
        Some((job, outbox))
    }
}

/// Tells the reader that no more jobs will start, as soon as any worker ends or panics.
struct Closer<'a, M>(&'a Mutex<Queue<M>>);

impl<M> Drop for Closer<'_, M> {
    fn drop(&mut self) {
        if let Ok(mut queue) = self.0.lock() {
            queue.started = None;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    fn messages(threads: usize, stop_at: usize) -> Vec<(usize, usize)> {
        let mut received = Vec::new();
        let _ = in_order(
            1000,
            threads,
            || (),
            |(), job, send| _ = (0..job % 9).try_for_each(send),
            |job, message| {
                received.push((job, message));
                if received.len() == stop_at {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            },
        );
        received
    }

    #[test]
    fn any_number_of_threads_gives_the_same_messages() {
        let all: Vec<_> = (0..1000)
            .flat_map(|job| (0..job % 9).map(move |message| (job, message)))
            .collect();
        for threads in [1, 2, 5] {
            assert_eq!(messages(threads, usize::MAX), all);
            assert_eq!(messages(threads, 100), all[..100]);
        }
    }

    #[test]
    fn long_jobs_stay_within_the_allowance() {
        let (sent, mut read) = (AtomicUsize::new(0), 0);
        let work = |(): &mut (), _, send: &mut dyn FnMut(()) -> ControlFlow<()>| {
            let _ = (0..2000).try_for_each(|_| {
                sent.fetch_add(1, Ordering::SeqCst);
                send(())
            });
        };
        let _ = in_order(
            6,
            3,
            || (),
            work,
            |_, ()| {
                read += 1;
                let waiting_threads = 3;
                assert!(
                    sent.load(Ordering::SeqCst) - read
                        <= MESSAGES_AHEAD + SPARE_MESSAGES + waiting_threads
                );
                ControlFlow::Continue(())
            },
        );
        assert_eq!(read, 6 * 2000);
    }

    #[test]
    #[should_panic = "job 3"]
    fn a_panic_in_a_job_reaches_the_caller() {
        let work =
            |(): &mut (), job, _: &mut dyn FnMut(()) -> ControlFlow<()>| assert!(job != 3, "job 3");
        let _ = in_order(1000, 2, || (), work, |_, ()| ControlFlow::Continue(()));
    }
}
