//! Translating the next sizes while the caller walks this one.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, channel, sync_channel};
use std::thread::JoinHandle;
use std::time::Duration;

use super::{Enumeration, Layer};
use crate::error::Result;
use crate::{Interrupt, stack};

/// Small sizes take longer to translate than to walk, so one thread would not keep up. Each more
/// holds a layer in memory.
const HELPERS: usize = 2;
/// How often a caller that waits looks at its interrupt.
const TICK: Duration = Duration::from_millis(10);

/// Gives the layers of an enumeration, smallest first.
///
/// Its threads start in [`new`](Self::new) and end when it is dropped, and take no lock of `std`
/// in between, so the caller may fork while they work.
pub struct Lookahead {
    pub enumeration: Arc<Enumeration>,
    /// The sizes that no helper has been given.
    unassigned: RangeInclusive<usize>,
    /// The first has the smallest size.
    helpers: VecDeque<Helper>,
    stop: Interrupt,
}

struct Helper {
    size: Option<usize>,
    sizes: SyncSender<usize>,
    layers: Receiver<Result<Layer>>,
    thread: JoinHandle<()>,
}

impl Lookahead {
    /// With one thread, each size is translated when it is asked for.
    pub fn new(enumeration: Enumeration, threads: usize) -> Self {
        let mut this = Self {
            unassigned: enumeration.sizes(),
            enumeration: Arc::new(enumeration),
            helpers: VecDeque::new(),
            stop: Interrupt::default(),
        };
        if threads > 1 && this.unassigned.start() < this.unassigned.end() {
            for _ in 0..HELPERS {
                if let Some(helper) = Helper::start(&this.enumeration, &this.stop) {
                    this.assign(helper);
                }
            }
        }
        this
    }

    /// The same as [`Enumeration::layer`].
    pub fn layer(&mut self, size: usize, interrupt: &Interrupt) -> Result<Layer> {
        let Some(helper) = self.helpers.front().filter(|own| own.size == Some(size)) else {
            return self.enumeration.layer(size, interrupt);
        };
        let layer = loop {
            interrupt.check()?;
            match helper.layers.recv_timeout(TICK) {
                Ok(layer) => break layer,
                Err(RecvTimeoutError::Timeout) => {}
                // The helper panicked, and this thread will too.
                Err(RecvTimeoutError::Disconnected) => {
                    return self.enumeration.layer(size, interrupt);
                }
            }
        };
        if let Some(helper) = self.helpers.pop_front() {
            self.assign(helper);
        }
        layer
    }

    fn assign(&mut self, mut helper: Helper) {
        helper.size = (self.unassigned.next()).filter(|&size| helper.sizes.send(size).is_ok());
        self.helpers.push_back(helper);
    }
}

impl Helper {
    fn start(enumeration: &Arc<Enumeration>, stop: &Interrupt) -> Option<Self> {
        // With no room in the channel, the first size is taken only once the thread has started.
        let ((sizes, requests), (replies, layers)) = (sync_channel(0), channel());
        let (enumeration, stop) = (Arc::clone(enumeration), stop.clone());
        let thread = stack::spawn(move || {
            for size in requests {
                let _ = replies.send(enumeration.layer(size, &stop));
            }
        })?;
        Some(Self {
            size: None,
            sizes,
            layers,
            thread,
        })
    }
}

impl Drop for Lookahead {
    fn drop(&mut self) {
        self.stop.raise();
        for Helper { sizes, thread, .. } in self.helpers.drain(..) {
            drop(sizes);
            let _ = thread.join();
        }
    }
}
