//! Visiting each model of a cube once, in order, with no blocking clauses.
//!
//! Each variable is tried false and then true, in a fixed order. A conflict teaches a clause and
//! jumps back, but never past a decision that was flipped: only the flips record what has been
//! visited (Toda and Soh, "Implementing efficient all solutions SAT solvers", 2016).

use super::Cube;
use crate::Interrupt;
use crate::error::Result;
use crate::sat::{Engine, Ladder, Lit};

#[derive(Clone, Copy)]
struct Decision {
    /// Its place in the order.
    place: usize,
    is_flipped: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Model,
    /// The cells before this one are decided, and no decision has been made about it or later ones.
    Pause(usize),
    End,
}

pub struct Search {
    pub engine: Engine,
    /// The variables to decide, each with its cell. The witnesses' come last.
    order: Box<[(Lit, usize)]>,
    first_witness: usize,
    assumed: Vec<Lit>,
    /// One for each level above the cube's.
    decisions: Vec<Decision>,
    /// How many decisions must stay, since the last of them was flipped.
    pinned: usize,
    untouched: usize,
    /// No variable before this place is unassigned.
    cursor: usize,
    /// Whether level 0 has a conflict.
    is_refuted: bool,
    /// No cell before this one has changed since it was last reset.
    pub first_changed_cell: usize,
}

impl Search {
    pub fn new(engine: Engine, cells: &[Ladder], witnesses: &[Ladder]) -> Self {
        let ladders = cells.iter().chain(witnesses).enumerate();
        let order: Box<[_]> = ladders
            .flat_map(|(cell, ladder)| ladder.rungs().map(move |rung| (rung, cell)))
            .collect();
        let first_witness = order.partition_point(|&(_, cell)| cell < cells.len());
        Self {
            engine,
            order,
            first_witness,
            assumed: Vec::new(),
            decisions: Vec::new(),
            pinned: 0,
            untouched: usize::MAX,
            cursor: 0,
            is_refuted: false,
            first_changed_cell: 0,
        }
    }

    /// Starts on a cube; false if it plainly has no model.
    pub fn enter(&mut self, cube: &Cube) -> bool {
        self.decisions.clear();
        (self.pinned, self.cursor, self.first_changed_cell) = (0, 0, 0);
        !self.is_refuted && cube.enter(&mut self.engine, &mut self.assumed)
    }

    pub fn decisions(&self) -> usize {
        self.decisions.len()
    }

    /// How many of the decisions have stood since this was last asked.
    #[inline]
    pub fn take_untouched(&mut self) -> usize {
        std::mem::replace(&mut self.untouched, usize::MAX)
    }

    /// Goes on to the next model, or to a cell at which `pauses` wants to stop. That is also given
    /// the work so far.
    #[inline]
    pub fn descend(
        &mut self,
        pauses: impl Fn(usize, u64) -> bool,
        interrupt: &Interrupt,
    ) -> Result<Step> {
        loop {
            if let Some(conflict) = self.engine.propagate() {
                if self.decisions.is_empty() {
                    self.leave_cube();
                    return Ok(Step::End);
                }
                let forcing_level = self.engine.analyze(conflict);
                if self.decisions.len() > self.pinned {
                    self.keep(
                        forcing_level
                            .saturating_sub(self.assumed.len())
                            .max(self.pinned),
                    );
                } else if !self.flip() {
                    return Ok(Step::End);
                }
                self.engine.learn();
                interrupt.check()?;
                continue;
            }
            let mut next = self.cursor;
            while next < self.order.len() && self.engine.is_assigned(self.order[next].0) {
                next += 1;
            }
            if next == self.order.len() {
                return Ok(Step::Model);
            }
            self.cursor = next;
            let cell = self.order[self.cursor].1;
            let is_earlier = |last: &Decision| self.order[last.place].1 < cell;
            if self.cursor < self.first_witness
                && pauses(cell, self.engine.undone)
                && self.decisions.last().is_none_or(is_earlier)
            {
                return Ok(Step::Pause(cell));
            }
            self.decide();
        }
    }

    /// Tries the next variable's first value. After a pause, this goes on.
    #[inline]
    pub fn decide(&mut self) {
        self.decisions.push(Decision {
            place: self.cursor,
            is_flipped: false,
        });
        self.engine.decide(!self.order[self.cursor].0);
    }

    /// Undoes the cube's last level, which may hold a conflict.
    fn leave_cube(&mut self) {
        match self.assumed.pop() {
            Some(_) => self.engine.backtrack(self.assumed.len()),
            None => self.is_refuted = true,
        }
    }

    /// Undoes all but the first `count` decisions, of which there must be more.
    #[inline]
    fn keep(&mut self, count: usize) {
        self.cursor = self.decisions[count].place;
        self.decisions.truncate(count);
        self.untouched = self.untouched.min(count);
        self.engine.backtrack(self.assumed.len() + count);
    }

    /// Undoes the last decision that has a value left to try; false if none has.
    #[inline]
    fn undo_to_unflipped(&mut self) -> bool {
        let last = self
            .decisions
            .iter()
            .rposition(|decision| !decision.is_flipped && decision.place < self.first_witness);
        last.inspect(|&last| self.keep(last)).is_some()
    }

    #[inline]
    fn try_other_value(&mut self) {
        let (rung, cell) = self.order[self.cursor];
        self.first_changed_cell = self.first_changed_cell.min(cell);
        self.decisions.push(Decision {
            place: self.cursor,
            is_flipped: true,
        });
        self.pinned = self.decisions.len();
        self.engine.decide(rung);
    }

    /// Leaves the current model, or all the models below a pause; false at the cube's end. Models
    /// that differ only in their witnesses count as one.
    #[inline]
    pub fn flip(&mut self) -> bool {
        let has_more = self.undo_to_unflipped();
        if has_more {
            self.try_other_value();
        }
        has_more
    }
}
