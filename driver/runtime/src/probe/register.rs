//! Which items are alive.
//!
//! An item holds no pointer, only a [`Ticket`] that is checked before it is believed. So this
//! record survives whatever the code under test does to the items, and any thread can consult it.

use crate::untracked;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Past this many items, those of earlier runs are forgotten, and then trusted.
const REMEMBERED: usize = 1 << 17;

/// One for each run that is under way in this process.
static REGISTERS: [Register; 512] = [const { Register::new() }; 512];

pub(super) struct Register {
    is_taken: AtomicBool,
    book: Mutex<Book>,
}

pub(super) struct Book {
    /// The serial number of the first entry.
    first: u64,
    entries: Vec<Entry>,
    /// Where the entries of the latest run begin.
    start: usize,
    /// How many of that run's items are no clones.
    originals: u32,
    /// How many more items are alive than before that run. A cache may drop an older one for each that it keeps.
    growth: isize,
    misuse: Option<Misuse>,
}

#[derive(Clone, Copy)]
struct Entry {
    /// Counted from 1. A clone has its original's.
    number: u32,
    is_clone: bool,
    is_alive: bool,
}

/// The kind of a fault, and its message.
pub(super) type Misuse = (&'static str, String);

/// An item's place in a register.
#[derive(Clone, Copy)]
pub(super) struct Ticket {
    pub register: u16,
    pub serial: u64,
}

impl Ticket {
    /// Of an item that was made outside any check.
    pub const NONE: Self = Self {
        register: u16::MAX,
        serial: 0,
    };
}

/// Takes a register for a run, and gives its position.
pub(super) fn open() -> u16 {
    let is_won = |register: &Register| !register.is_taken.swap(true, Acquire);
    let position = REGISTERS.iter().position(is_won);
    let position = position.expect("at most 512 threads of one process can run probes") as u16;
    if let Some(mut book) = book(position) {
        if book.entries.len() > REMEMBERED {
            book.first += book.entries.len() as u64;
            book.entries.clear();
        }
        (book.start, book.originals, book.growth) = (book.entries.len(), 0, 0);
        untracked(|| book.misuse = None);
    }
    position
}

pub(super) fn close(position: u16) {
    REGISTERS[usize::from(position)]
        .is_taken
        .store(false, Release);
}

#[inline]
pub(super) fn book(position: u16) -> Option<MutexGuard<'static, Book>> {
    let book = REGISTERS.get(usize::from(position))?.book.lock();
    Some(book.unwrap_or_else(PoisonError::into_inner))
}

impl Register {
    const fn new() -> Self {
        Self {
            is_taken: AtomicBool::new(false),
            book: Mutex::new(Book {
                first: 0,
                entries: Vec::new(),
                start: 0,
                originals: 0,
                growth: 0,
                misuse: None,
            }),
        }
    }
}

impl Book {
    /// Enters a new item, or a clone of the one with this serial number. Returns its own.
    #[inline]
    pub fn add(&mut self, original: Option<u64>) -> u64 {
        let original = original.and_then(|serial| self.position(serial));
        self.originals += u32::from(original.is_none());
        let entry = Entry {
            number: original.map_or(self.originals, |own| self.entries[own].number),
            is_clone: original.is_some(),
            is_alive: true,
        };
        if self.entries.len() == self.entries.capacity() {
            untracked(|| self.entries.reserve(1));
        }
        self.entries.push(entry);
        self.growth += 1;
        self.first + self.entries.len() as u64 - 1
    }

    /// Notes what was done with an item, which must be alive.
    #[inline]
    pub fn touch(&mut self, serial: u64, usage: Usage) {
        let Some(position) = self.position(serial) else {
            return;
        };
        let entry = &mut self.entries[position];
        if !entry.is_alive {
            self.accuse(position, usage);
        } else if let Usage::Drop = usage {
            entry.is_alive = false;
            self.growth -= 1;
        }
    }

    #[cold]
    fn accuse(&mut self, position: usize, usage: Usage) {
        let entry = self.entries[position];
        match usage {
            // A buffer that was not initialised still had the bytes of an earlier input.
            _ if position < self.start => self.no_item(usage),
            Usage::Drop => self.report("double drop", || {
                format!("{} was dropped twice", entry.name())
            }),
            Usage::Other(verb) => self.report("use after drop", || {
                format!("{} was {verb} after it was dropped", entry.name())
            }),
        }
    }

    #[cold]
    pub fn no_item(&mut self, usage: Usage) {
        let verb = usage.verb();
        self.report("invalid item", || {
            format!("memory that holds no item was {verb} as one: it is uninitialised, freed or overwritten")
        });
    }

    /// Keeps the first fault of a run.
    #[cold]
    pub fn report(&mut self, kind: &'static str, message: impl FnOnce() -> String) {
        if self.misuse.is_none() {
            self.misuse = Some((kind, untracked(message)));
        }
    }

    pub fn take_misuse(&mut self) -> Option<Misuse> {
        self.misuse.take()
    }

    /// Says which of this run's items are alive, if it has left more than it found.
    pub fn undropped(&self) -> Option<String> {
        let others = usize::try_from(self.growth - 1).ok()?;
        let first = self.entries[self.start..].iter().find(|own| own.is_alive)?;
        Some(match others {
            0 => format!("{} was never dropped", first.name()),
            _ => format!("{} and {others} more were never dropped", first.name()),
        })
    }

    #[inline]
    fn position(&self, serial: u64) -> Option<usize> {
        let position = serial.wrapping_sub(self.first);
        (position < self.entries.len() as u64).then_some(position as usize)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Usage {
    Drop,
    /// Such as "cloned".
    Other(&'static str),
}

impl Usage {
    pub fn verb(self) -> &'static str {
        match self {
            Usage::Drop => "dropped",
            Usage::Other(verb) => verb,
        }
    }
}

impl Entry {
    fn name(self) -> String {
        match self.is_clone {
            true => format!("a clone of item {}", self.number),
            false => format!("item {}", self.number),
        }
    }
}
