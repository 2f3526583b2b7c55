//! A count of the blocks that some runs leave allocated, whichever thread frees them and whenever.
//!
//! While one is under way, every allocation of the process takes a lock, so it is only for runs
//! that seem to leak.

use super::Leftovers;
use super::allocator::{CENSUS, set_observed, thread_key, uncounted};

use crate::{Fault, ObjectId};
use std::collections::BTreeMap;
use std::ptr;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{AcqRel, Acquire};
use std::sync::{Mutex, PoisonError};

/// Who allocates or frees.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Party {
    /// A tracked run, which is a census's own if it is on that census's thread.
    Run,
    /// Another thread of the code under test.
    Helper,
    Bystander,
}

/// The counts at one moment.
#[derive(Clone, Copy, Default)]
pub(super) struct Growth {
    /// The runs' blocks that are allocated, less the older blocks that they freed.
    pub blocks: isize,
    /// All that the runs' blocks take.
    pub bytes: usize,
    /// Whether another thread has allocated or freed one of them.
    pub is_shared: bool,
}

struct Entry {
    size: usize,
    /// The run that answers for it.
    run: Option<usize>,
    /// The object of the input that it holds.
    object: Option<ObjectId>,
}

#[derive(Default)]
struct Table {
    thread: usize,
    is_paused: bool,
    /// By address: every block that was allocated since the census began, and still is.
    entries: BTreeMap<usize, Entry>,
    /// The current run, and its blocks.
    run: usize,
    recent: Vec<usize>,
    growth: Growth,
}

/// The tables of one process. A forked child starts anew, as it may inherit the lock held.
struct Registry {
    process: u32,
    tables: Mutex<Vec<Table>>,
}

static REGISTRY: AtomicPtr<Registry> = AtomicPtr::new(ptr::null_mut());

fn registry() -> &'static Registry {
    let process = std::process::id();
    loop {
        let known = REGISTRY.load(Acquire);
        // SAFETY: it is null or a leaked box.
        match unsafe { known.as_ref() } {
            Some(registry) if registry.process == process => return registry,
            _ => {
                let tables = Mutex::default();
                let new = Box::into_raw(Box::new(Registry { process, tables }));
                let _ = REGISTRY.compare_exchange(known, new, AcqRel, Acquire);
            }
        }
    }
}

fn with_tables<T>(work: impl FnOnce(&mut Vec<Table>) -> T) -> T {
    uncounted(|| {
        let mut tables = (registry().tables.lock()).unwrap_or_else(PoisonError::into_inner);
        let result = work(&mut tables);
        set_observed(CENSUS, !tables.is_empty());
        result
    })
}

#[cold]
pub(super) fn note_birth(party: Party, start: *mut u8, size: usize) {
    let address = start.addr();
    with_tables(|tables| {
        for table in tables {
            let is_counted = party == Party::Helper || table.is_own(party);
            let (run, object) = (is_counted.then_some(table.run), None);
            table.entries.insert(address, Entry { size, run, object });
            if is_counted {
                table.recent.push(address);
                table.growth.blocks += 1;
                table.growth.bytes += size;
                table.growth.is_shared |= party == Party::Helper;
            }
        }
    });
}

#[cold]
pub(super) fn note_free(party: Party, start: *mut u8) {
    with_tables(|tables| {
        for table in tables {
            match table.entries.remove(&start.addr()) {
                Some(mut entry) => {
                    table.growth.is_shared |= entry.run.is_some() && table.thread != thread_key();
                    table.growth.excuse(&mut entry);
                }
                None => table.growth.blocks -= isize::from(table.is_own(party)),
            }
        }
    });
}

impl Growth {
    fn excuse(&mut self, entry: &mut Entry) {
        if entry.run.take().is_some() {
            self.blocks -= 1;
            self.bytes -= entry.size;
        }
    }
}

impl Table {
    fn is_own(&self, party: Party) -> bool {
        party == Party::Run && !self.is_paused && self.thread == thread_key()
    }
}

fn containing(entries: &mut BTreeMap<usize, Entry>, address: usize) -> Option<&mut Entry> {
    let (start, entry) = entries.range_mut(..=address).next_back()?;
    (address - start < entry.size).then_some(entry)
}

/// Counts for the runs of this thread, until it is dropped.
pub(super) struct Census {
    thread: usize,
}

impl Census {
    pub fn begin() -> Self {
        let thread = thread_key();
        with_tables(|tables| {
            tables.push(Table {
                thread,
                ..Table::default()
            });
        });
        Census { thread }
    }

    fn with_table<T>(&self, work: impl FnOnce(&mut Table) -> T) -> T {
        with_tables(|tables| {
            let own = tables.iter_mut().find(|table| table.thread == self.thread);
            work(own.expect("a census has its table"))
        })
    }

    /// While it is paused, this thread's new blocks are not counted.
    pub fn pause(&self, is_paused: bool) {
        self.with_table(|table| {
            table.is_paused = is_paused;
            table.recent.clear();
        });
    }

    pub fn growth(&self) -> Growth {
        self.with_table(|table| table.growth)
    }

    /// Stops counting those blocks of the latest run that are not among its `leftovers`.
    pub fn end_run(&self, leftovers: &Leftovers) {
        self.with_table(|table| {
            for &(address, object) in &leftovers.nodes {
                if let Some(entry) = containing(&mut table.entries, address) {
                    entry.object = Some(object);
                }
            }
            let exempt = match leftovers.has_blocks {
                true => &leftovers.exempt,
                false => &table.recent,
            };
            for &address in exempt {
                let entry = containing(&mut table.entries, address);
                if let Some(entry) = entry.filter(|entry| entry.object.is_none()) {
                    table.growth.excuse(entry);
                }
            }
            table.recent.clear();
            table.run += 1;
        });
    }

    /// What is left of the first run that left anything.
    pub fn leak(&self) -> Fault {
        self.with_table(|table| {
            let first = table.entries.values().filter_map(|entry| entry.run).min();
            let left = || (table.entries.values()).filter(|entry| entry.run == first);
            let mut objects = Vec::from_iter(left().filter_map(|entry| entry.object));
            objects.sort();
            let others = || left().filter(|entry| entry.object.is_none());
            Fault::Leak {
                objects,
                blocks: others().count(),
                bytes: others().map(|entry| entry.size).sum(),
            }
        })
    }
}

impl Drop for Census {
    fn drop(&mut self) {
        with_tables(|tables| tables.retain(|table| table.thread != self.thread));
    }
}
