//! When the solver takes back its decisions. Two modes take ever longer turns (Oh, 2015).
//!
//! The *focused* mode restarts whenever the latest clauses have more glue than usual, which suits
//! a formula without a model. The *stable* mode restarts seldom, which suits one that has a model.

/// The `n`th turn lasts `2n - 1` times this many conflicts.
const TURN: u64 = 1000;
/// The shortest run of the stable mode, in conflicts.
const STABLE_RUN: u64 = 512;
/// Over how many conflicts the recent and the usual glue are averaged.
const RECENT: f64 = 32.0;
const USUAL: f64 = 8192.0;
/// By how much the recent glue must exceed the usual.
const MARGIN: f64 = 1.1;

#[derive(Default)]
pub(super) struct Restarts {
    pub is_stable: bool,
    conflicts: u64,
    /// The number of conflicts at the last restart.
    restarted_at: u64,
    /// Moving averages of the glue.
    recent: f64,
    usual: f64,
    /// The stable mode's state in the Luby sequence 1, 1, 2, 1, 1, 2, 4, in Knuth's form.
    luby: (u64, u64),
}

impl Restarts {
    pub fn note_conflict(&mut self, glue: u32) {
        self.conflicts += 1;
        let (glue, conflicts) = (f64::from(glue), self.conflicts as f64);
        self.recent += (glue - self.recent) / conflicts.min(RECENT);
        self.usual += (glue - self.usual) / conflicts.min(USUAL);
    }

    /// How much of its activity a variable keeps at each conflict.
    pub fn decay(&self) -> f64 {
        if self.is_stable { 0.95 } else { 0.92 }
    }

    /// If it is, the restart counts as made.
    pub fn is_due(&mut self) -> bool {
        let since = self.conflicts - self.restarted_at;
        let is_due = match self.is_stable {
            true => since >= STABLE_RUN * self.luby.1,
            false => since >= 2 && self.recent > MARGIN * self.usual,
        };
        if is_due {
            self.restarted_at = self.conflicts;
            if self.is_stable {
                let (round, length) = self.luby;
                self.luby = match round & round.wrapping_neg() == length {
                    true => (round + 1, 1),
                    false => (round, 2 * length),
                };
            }
            self.is_stable = (self.conflicts / TURN).isqrt() % 2 == 1;
        }
        is_due
    }
}
