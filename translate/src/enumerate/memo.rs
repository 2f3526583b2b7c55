//! Remembering how the later cells can be filled, for when earlier choices leave the same formula.
//!
//! Partway through a tree, all that matters of the earlier cells is how many nodes they have
//! reached. Where cells are tied more closely nothing repeats, so each cell's lookups must earn
//! their cost, or else wait until the search has done much more work than they take.

use rustc_hash::FxHashMap;

use super::diagram::{Diagram, Node};
use super::residue::{Residue, Residues};
use crate::sat::{Cnf, Engine, Ladder};

/// Past this many bytes the memo starts afresh. Tests reach the rare path.
const CAPACITY: usize = if cfg!(test) { 4 << 10 } else { 4 << 20 };
/// What an entry takes beside its residue.
const ENTRY_BYTES: usize = 96;
/// Each cell may start with this many lookups of the whole formula.
const FREE_LOOKUPS: usize = 8;
/// The search makes this many assignments for each step of a lookup that finds nothing.
const WORK_PER_STEP: usize = 2;
/// The steps that replaying a model saves.
const STEPS_PER_MODEL: i64 = 32;

pub struct Memo {
    residues: Residues,
    diagram: Diagram,
    /// With the number of the node's paths.
    known: FxHashMap<Residue, (Node, u64)>,
    known_bytes: usize,
    /// The last lookup's buffer, unless a miss took it.
    spare: Residue,
    /// The lookups that found nothing and whose models are being searched for, outermost first.
    misses: Vec<Miss>,
    /// How many of the first misses have lost some of their models.
    forgotten: usize,
    /// The models that were searched for or found here.
    models: u64,
    /// By cell: the work after which it is looked up again.
    due: Box<[i64]>,
    work_per_step: i64,
}

struct Miss {
    cell: usize,
    decisions: usize,
    residue: Residue,
    models_before: u64,
}

impl Memo {
    pub fn new(cnf: &Cnf, cells: usize) -> Self {
        let residues = Residues::new(cnf);
        let work_per_step = (WORK_PER_STEP * cells) as i64;
        let credit = (FREE_LOOKUPS * residues.steps()) as i64 * work_per_step;
        Self {
            residues,
            diagram: Diagram::new(cells),
            known: FxHashMap::default(),
            known_bytes: 0,
            spare: Residue::new(),
            misses: Vec::new(),
            forgotten: 0,
            models: 0,
            due: vec![-credit; cells].into(),
            work_per_step,
        }
    }

    /// Whether a lookup is worth its cost, now that the search has made so many assignments.
    #[inline]
    pub fn is_due(&self, cell: usize, assignments: u64) -> bool {
        self.due[cell] <= assignments.saturating_add(self.models) as i64
            && self.misses.last().is_none_or(|miss| miss.cell < cell)
    }

    /// Gives the models of the `remaining` cells if they are known, or else starts to record them.
    pub fn look_up(
        &mut self,
        engine: &Engine,
        remaining: &[Ladder],
        decisions: usize,
    ) -> Option<Node> {
        let cell = self.due.len() - remaining.len();
        let wider = self.misses.last().map(|miss| &miss.residue);
        let mut residue = std::mem::take(&mut self.spare);
        let steps = self.residues.narrow(wider, engine, remaining, &mut residue);
        let found = self.known.get(&residue).copied();
        let models = found.map_or(0, |(_, models)| models.min(u32::MAX.into()));
        let loss = steps as i64 - STEPS_PER_MODEL * models as i64;
        self.due[cell] = self.due[cell].saturating_add(loss.saturating_mul(self.work_per_step));
        match found {
            Some(_) => {
                self.models += models;
                self.spare = residue;
            }
            None => self.misses.push(Miss {
                cell,
                decisions,
                residue,
                models_before: self.models,
            }),
        }
        found.map(|(node, _)| node)
    }

    /// Notes a model that the search found, which differs from the last one at `first_changed`.
    #[inline]
    pub fn add_model(&mut self, options: &[u32], first_changed: usize) {
        self.models += 1;
        self.add_path(options, first_changed, Node::default());
    }

    /// Notes that the models of `node` follow the options before `cell`, and writes the first.
    pub fn replay(&mut self, cell: usize, node: Node, options: &mut [u32], first_changed: usize) {
        self.add_path(&options[..cell], first_changed, node);
        self.diagram.replay(cell, node, options);
    }

    /// Writes the next model being replayed, and gives the first cell that changed.
    #[inline]
    pub fn next_replayed(&mut self, options: &mut [u32]) -> Option<usize> {
        self.diagram.next_path(options)
    }

    #[inline]
    fn add_path(&mut self, options: &[u32], first_changed: usize, rest: Node) {
        if let Some(outermost) = self.misses.get(self.forgotten) {
            let cell = first_changed.max(outermost.cell);
            self.diagram.add_path(cell, &options[cell..], rest);
        }
    }

    /// The search has undone all but its first `decisions`, and so ended the misses below them.
    /// One with no model is not kept, as the search may have jumped out of it.
    #[inline]
    pub fn finish_below(&mut self, decisions: usize) {
        while let Some(miss) = self.misses.pop_if(|miss| miss.decisions > decisions) {
            let models = self.models - miss.models_before;
            if self.misses.len() >= self.forgotten && models > 0 {
                self.known_bytes += ENTRY_BYTES + size_of_val(&miss.residue[..]);
                let node = self.diagram.finish(miss.cell);
                self.known.insert(miss.residue, (node, models));
            }
            self.forgotten = self.forgotten.min(self.misses.len());
        }
        if self.known_bytes + self.diagram.bytes() > CAPACITY {
            self.known.clear();
            self.diagram.clear();
            (self.known_bytes, self.forgotten) = (0, self.misses.len());
        }
    }

    /// Forgets the misses and the replay of a walk that has ended, perhaps early.
    pub fn abandon(&mut self) {
        self.misses.clear();
        self.forgotten = 0;
        self.diagram.abandon();
    }
}
