//! The clauses that the solver gains after it is made, and which of them it forgets.
//!
//! A clause's *glue* is how many decision levels its literals were at when it was learnt. Those
//! with little glue are the most useful (Audemard and Simon, 2009).

use super::Lit;
use super::propagation::{Engine, Reason};

/// A clause with no more glue is never forgotten.
const CORE_GLUE: u32 = 2;
/// One with no more glue is spared by two reductions after each use, and any other by one.
const MIDDLE_GLUE: u32 = 6;

pub(super) struct Database {
    /// From here on, each clause in the arena is preceded by its index in `entries`.
    first_place: usize,
    entries: Vec<Entry>,
}

#[derive(Clone, Copy)]
struct Entry {
    place: u32,
    glue: u32,
    /// How many more reductions spare it.
    lives: u8,
}

impl Database {
    pub fn new(engine: &Engine) -> Self {
        Self {
            first_place: engine.arena.len(),
            entries: Vec::new(),
        }
    }

    /// Watches the first two literals. A clause that is no consequence of the others has glue 0.
    pub fn add(&mut self, engine: &mut Engine, clause: &[Lit], glue: u32) -> u32 {
        engine.arena.push(Lit(self.entries.len() as u32));
        let place = engine.attach(clause);
        let lives = u8::from(glue <= MIDDLE_GLUE);
        self.entries.push(Entry { place, glue, lives });
        place
    }

    #[inline]
    pub fn note_use(&mut self, engine: &Engine, reason: Reason) {
        if let Reason::Clause(place) = reason
            && place as usize > self.first_place
        {
            let entry = &mut self.entries[engine.arena[place as usize - 1].index()];
            entry.lives = 1 + u8::from(entry.glue <= MIDDLE_GLUE);
        }
    }

    /// Forgets the worse half of the idle clauses, and those that always hold. The engine must be
    /// at level 0 with nothing left to propagate, where no reason is read again.
    pub fn reduce(&mut self, engine: &mut Engine) {
        let is_idle = |entry: &Entry| entry.glue > CORE_GLUE && entry.lives == 0;
        let rank = |entry: &Entry| (entry.glue, engine.clause(entry.place).len(), !entry.place);
        let mut idle: Vec<_> = (self.entries.iter().filter(|own| is_idle(own)).map(rank)).collect();
        idle.sort_unstable();
        let first_forgotten = idle.get(idle.len() / 2).copied();
        let mut kept: Vec<(Entry, Vec<Lit>)> = Vec::new();
        for entry in std::mem::take(&mut self.entries) {
            let clause = engine.clause(entry.place);
            let is_forgotten = is_idle(&entry) && Some(rank(&entry)) >= first_forgotten;
            if !is_forgotten && !clause.iter().any(|&lit| engine.is_true(lit)) {
                let open = clause.iter().filter(|&&lit| !engine.is_true(!lit));
                kept.push((entry, open.copied().collect()));
            }
        }
        engine.arena.truncate(self.first_place);
        let mut watches = std::mem::take(&mut engine.watches);
        for list in &mut watches {
            list.retain(|own| {
                (own.clause as usize) < self.first_place && !engine.is_true(own.blocker)
            });
        }
        engine.watches = watches;
        for (index, (entry, clause)) in kept.iter().enumerate() {
            self.add(engine, clause, entry.glue);
            self.entries[index].lives = entry.lives.saturating_sub(1);
        }
    }
}
