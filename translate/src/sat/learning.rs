//! Learning a clause from each conflict, and forgetting the less useful ones.

use super::Lit;
use super::propagation::{Conflict, Engine, Reason};

/// More clauses than this slow propagation more than they prune. Tests reach the rare path.
const CLAUSES_KEPT: usize = if cfg!(test) { 8 } else { 2000 };

#[derive(Clone, Default)]
pub struct Learning {
    /// Where the learnt clauses start in the arena.
    first_place: usize,
    /// Each clause's place, and how many levels its literals were at.
    clauses: Vec<(u32, u32)>,
    pub(super) is_seen: Vec<bool>,
    /// The last clause learnt: its only literal of the conflict's level, then the latest other.
    pub(super) latest: Vec<Lit>,
    /// The literals that its derivation met, each false.
    pub(super) seen: Vec<Lit>,
}

impl Learning {
    pub fn new(variables: usize, first_place: usize) -> Self {
        Self {
            first_place,
            is_seen: vec![false; variables],
            ..Self::default()
        }
    }
}

impl Engine {
    #[inline]
    pub(super) fn level_of(&self, lit: Lit) -> usize {
        self.causes[lit.variable()].0 as usize
    }

    pub(super) fn lits_of<'a>(&'a self, reason: &'a Reason) -> &'a [Lit] {
        match reason {
            Reason::Decision => &[],
            Reason::Binary(other) => std::slice::from_ref(other),
            Reason::Clause(place) => self.clause(*place),
        }
    }

    /// Derives the first-UIP clause of a conflict above level 0, and gives the lowest level
    /// at which it forces a literal.
    pub fn analyze(&mut self, conflict: Conflict) -> usize {
        let mut learning = std::mem::take(&mut self.learning);
        let Learning {
            is_seen,
            latest,
            seen,
            ..
        } = &mut learning;
        seen.clear();
        latest.clear();
        latest.push(Lit::FALSE);
        let mut open = 0;
        let mut trail = self.trail.iter().rev();
        let (mut reason, mut own) = (conflict.reason, Some(conflict.lit));
        loop {
            for &lit in self.lits_of(&reason).iter().chain(&own.take()) {
                if self.level_of(lit) > 0 && !std::mem::replace(&mut is_seen[lit.variable()], true)
                {
                    seen.push(lit);
                    if self.level_of(lit) == self.level() {
                        open += 1
                    } else {
                        latest.push(lit)
                    }
                }
            }
            let Some(&lit) = trail.find(|lit| is_seen[lit.variable()]) else {
                break;
            };
            open -= 1;
            if open == 0 {
                latest[0] = !lit;
                break;
            }
            reason = self.causes[lit.variable()].1;
        }
        self.minimize(latest, is_seen);
        seen.iter().for_each(|lit| is_seen[lit.variable()] = false);
        // No two keys are equal, so the order does not depend on the version of `std`.
        latest[1..].sort_unstable_by_key(|&lit| (std::cmp::Reverse(self.level_of(lit)), lit));
        if latest.len() == 1 {
            latest.push(Lit::FALSE);
        }
        let level = self.level_of(latest[1]);
        self.learning = learning;
        level
    }

    /// Drops each literal that the clause's other literals imply directly.
    fn minimize(&self, clause: &mut Vec<Lit>, is_seen: &[bool]) {
        let asserting = clause[0];
        clause.retain(|&lit| {
            let reason = &self.causes[lit.variable()].1;
            lit == asserting
                || matches!(reason, Reason::Decision)
                || self
                    .lits_of(reason)
                    .iter()
                    .any(|&cause| !is_seen[cause.variable()] && self.level_of(cause) > 0)
        });
    }

    /// After backtracking: stores the analysed clause, and applies it if it forces a literal.
    pub fn learn(&mut self) {
        if self.learning.clauses.len() >= 2 * CLAUSES_KEPT {
            self.forget();
        }
        let clause = std::mem::take(&mut self.learning.latest);
        let levels = clause
            .chunk_by(|&left, &right| self.level_of(left) == self.level_of(right))
            .count();
        let place = self.attach(&clause);
        self.learning.clauses.push((place, levels as u32));
        if !self.is_assigned(clause[0]) && clause[1..].iter().all(|&lit| self.is_true(!lit)) {
            self.assign(clause[0], Reason::Clause(place));
        }
        self.learning.latest = clause;
    }

    /// Keeps the clauses that span the fewest levels, and those that are reasons.
    fn forget(&mut self) {
        let mut clauses = std::mem::take(&mut self.learning.clauses);
        clauses.sort_unstable_by_key(|&(place, levels)| (levels, std::cmp::Reverse(place)));
        let forced_by = |place: u32| {
            let is_forced = |lit: &&Lit| {
                self.is_true(**lit)
                    && matches!(self.causes[lit.variable()].1, Reason::Clause(own) if own == place)
            };
            self.clause(place)[..2].iter().find(is_forced).copied()
        };
        let kept: Vec<(Vec<Lit>, u32, Option<Lit>)> = (clauses.iter().enumerate())
            .filter(|&(rank, &(place, _))| rank < CLAUSES_KEPT || forced_by(place).is_some())
            .map(|(_, &(place, levels))| (self.clause(place).to_vec(), levels, forced_by(place)))
            .collect();
        let first_place = self.learning.first_place;
        self.arena.truncate(first_place);
        for watches in &mut self.watches {
            watches.retain(|watch| (watch.clause as usize) < first_place);
        }
        for (clause, levels, forced) in kept {
            let place = self.attach(&clause);
            self.learning.clauses.push((place, levels));
            if let Some(lit) = forced {
                self.causes[lit.variable()].1 = Reason::Clause(place);
            }
        }
    }
}
