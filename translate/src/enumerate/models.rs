//! The options that each model of a cube takes: searched for, replayed, or just counted through.

use std::ops::Range;

use super::memo::Memo;
use super::search::{Search, Step};
use super::{Cube, Layer};
use crate::Interrupt;
use crate::error::Result;
use crate::sat::{Engine, Ladder};

pub struct Models {
    /// No constraint reads the cells after the first this many.
    constrained_cells: usize,
    /// One for each open cell.
    ladders: Box<[Ladder]>,
    /// The option that the current model takes in each open cell.
    pub options: Box<[u32]>,
    search: Search,
    memo: Memo,
    is_replaying: bool,
    /// The options that the cube allows in each cell that no constraint reads.
    dials: Box<[Range<u32>]>,
}

impl Models {
    pub fn new(layer: &Layer, engine: Engine) -> Self {
        let ladders: Box<[Ladder]> = layer
            .open_cells
            .iter()
            .map(|&cell| layer.cnf.ladders[cell])
            .collect();
        let witnesses = &layer.cnf.ladders[layer.bounds.cells.len()..];
        let search = Search::new(engine, &ladders[..layer.constrained_cells], witnesses);
        Self {
            constrained_cells: layer.constrained_cells,
            options: vec![0; ladders.len()].into(),
            ladders,
            search,
            memo: Memo::new(&layer.cnf, layer.constrained_cells),
            is_replaying: false,
            dials: Box::default(),
        }
    }

    /// Moves to the cube's first model; false if it has none.
    pub fn first(&mut self, cube: &Cube, interrupt: &Interrupt) -> Result<bool> {
        self.memo.abandon();
        if !self.search.enter(cube) {
            return Ok(false);
        }
        let engine = &self.search.engine;
        let allowed = |ladder: &Ladder| {
            engine.chosen(*ladder) as u32..ladder.chosen(|rung| !engine.is_true(!rung)) as u32 + 1
        };
        let free = self.constrained_cells;
        self.dials = self.ladders[free..].iter().map(allowed).collect();
        self.options[free..]
            .iter_mut()
            .zip(&self.dials)
            .for_each(|(option, dial)| *option = dial.start);
        Ok(self.settle(interrupt)?.is_some())
    }

    /// Moves to the next model, and gives the first open cell that may have changed.
    #[inline]
    pub fn next(&mut self, interrupt: &Interrupt) -> Result<Option<usize>> {
        if let Some(changed) = self.turn_dials() {
            return Ok(Some(changed));
        }
        if self.is_replaying
            && let Some(changed) = self.memo.next_replayed(&mut self.options)
        {
            return Ok(Some(changed));
        }
        match self.search.flip() {
            true => self.settle(interrupt),
            false => Ok(None),
        }
    }

    /// Counts the free cells up by one, or resets them all.
    #[inline(always)]
    fn turn_dials(&mut self) -> Option<usize> {
        let free = self.constrained_cells;
        let mut cell = self.options.len();
        while cell > free {
            cell -= 1;
            let (option, dial) = (&mut self.options[cell], &self.dials[cell - free]);
            *option += 1;
            if *option < dial.end {
                return Some(cell);
            }
            *option = dial.start;
        }
        None
    }

    /// Takes the search to a model, or to the end.
    fn settle(&mut self, interrupt: &Interrupt) -> Result<Option<usize>> {
        let end = self.constrained_cells;
        self.is_replaying = false;
        loop {
            // `is_due` reads the misses, so those that the last flip ended must go first.
            self.memo.finish_below(self.search.take_untouched());
            let is_due = |cell, work| self.memo.is_due(cell, work);
            let step = self.search.descend(is_due, interrupt)?;
            self.memo.finish_below(self.search.take_untouched());
            match step {
                Step::End => return Ok(None),
                Step::Model => {
                    let changed = self.read(end);
                    self.memo.add_model(&self.options[..end], changed);
                    return Ok(Some(changed));
                }
                Step::Pause(cell) => {
                    let (search, remaining) = (&self.search, &self.ladders[cell..end]);
                    let found = (self.memo).look_up(&search.engine, remaining, search.decisions());
                    if let Some(node) = found {
                        let changed = self.read(cell);
                        self.memo.replay(cell, node, &mut self.options, changed);
                        self.is_replaying = true;
                        return Ok(Some(changed));
                    }
                    self.search.decide();
                }
            }
        }
    }

    /// Reads the cells before `end` that may have changed, and gives the first of them.
    fn read(&mut self, end: usize) -> usize {
        let changed = std::mem::replace(&mut self.search.first_changed_cell, end).min(end);
        let mut cell = changed;
        while cell < end {
            self.options[cell] = self.search.engine.chosen(self.ladders[cell]) as u32;
            cell += 1;
        }
        changed
    }
}
