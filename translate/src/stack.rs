//! Terms are translated by recursion, and callers' stacks may be small.

use std::cell::Cell;
use std::thread::{self, Builder, JoinHandle};

const STACK_BYTES: usize = 256 << 20;

thread_local!(static IS_LARGE: Cell<bool> = const { Cell::new(false) });

/// Runs `work` on a new thread with a large stack, unless this one has one.
pub fn on_large_stack<T: Send>(work: &(dyn Fn() -> T + Sync)) -> T {
    if IS_LARGE.get() {
        return work();
    }
    thread::scope(|scope| match builder().spawn_scoped(scope, marked(work)) {
        Ok(thread) => (thread.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(_) => work(),
    })
}

/// Starts a thread with a large stack, if the system allows.
pub fn spawn(work: impl FnOnce() + Send + 'static) -> Option<JoinHandle<()>> {
    builder().spawn(marked(work)).ok()
}

fn builder() -> Builder {
    Builder::new().stack_size(STACK_BYTES)
}

fn marked<T>(work: impl FnOnce() -> T) -> impl FnOnce() -> T {
    || {
        IS_LARGE.set(true);
        work()
    }
}
