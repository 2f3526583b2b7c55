//! Deciding each cell at random, among the options that propagation has left it.
//!
//! Shapes are decided in the order of the numbering. Values follow in a random order: from first
//! to last, a sorted list would reach the largest value within a few items and stay there.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use fastrand::Rng;

use crate::bounds::{Bounds, CellKind};
use crate::sat::{Engine, Ladder, Lit};

/// The ladders that leave a choice.
pub struct Turns {
    turns: Vec<Turn>,
    /// How many of the first turns decide the shape.
    shape: usize,
    relations: usize,
}

#[derive(Clone, Copy)]
struct Turn {
    ladder: Ladder,
    /// A number that the cells of one relation share.
    relation: usize,
    /// The option that holds no tuple.
    empty: Option<usize>,
}

impl Turns {
    pub fn new(bounds: &Bounds, ladders: &[Ladder]) -> Self {
        let mut relations = BTreeMap::new();
        let (mut shape, mut values) = (Vec::new(), Vec::new());
        for (index, &ladder) in ladders.iter().enumerate() {
            if ladder.options < 2 {
                continue;
            }
            let cell = bounds.cells.get(index);
            let tuple = cell.and_then(|cell| cell.options.iter().flatten().next());
            let relation = tuple.map(|&tuple| bounds.table.tuple(tuple).relation);
            let fresh = relations.len();
            let turn = Turn {
                ladder,
                relation: *relations.entry(relation).or_insert(fresh),
                empty: cell.and_then(|cell| cell.options.iter().position(|held| held.is_empty())),
            };
            match cell.map(|cell| cell.kind) {
                Some(CellKind::Sig | CellKind::Pointer) => shape.push(turn),
                _ => values.push(turn),
            }
        }
        Self {
            shape: shape.len(),
            turns: [shape, values].concat(),
            relations: relations.len(),
        }
    }

    /// One for each relation.
    pub fn biases(&self, random: &mut Rng) -> Vec<Bias> {
        (0..self.relations).map(|_| Bias::new(random)).collect()
    }
}

/// How one sample fills one relation. Fair coins alone would all but never give a tree that is
/// a path, a set that is nearly full, or a run of equal items.
#[derive(Clone)]
pub struct Bias {
    /// In 256ths: the chance that a cell is left empty.
    empty: u8,
    /// In 256ths: the chance that a value is the last one again.
    repeat: u8,
    last: usize,
}

impl Bias {
    fn new(random: &mut Rng) -> Self {
        Self {
            empty: [128, 128, random.u8(..), random.u8(..32)][usize::from(random.u8(..4))],
            repeat: [0, 0, 0, random.u8(..)][usize::from(random.u8(..4))],
            last: usize::MAX,
        }
    }
}

pub struct Guide<'a> {
    random: &'a mut Rng,
    /// Each turn, with the option that it aims for.
    turns: Vec<(Turn, Option<usize>)>,
    biases: Vec<Bias>,
    /// The turns before this one are decided.
    cursor: usize,
}

/// Draws 32 bits, since the algorithm for `usize` differs from platform to platform.
pub fn pick(random: &mut Rng, range: RangeInclusive<usize>) -> usize {
    random.u32(*range.start() as u32..=*range.end() as u32) as usize
}

pub fn shuffle<T>(random: &mut Rng, items: &mut [T]) {
    (1..items.len()).for_each(|index| items.swap(index, pick(random, 0..=index)));
}

impl<'a> Guide<'a> {
    pub fn new(turns: &Turns, biases: Vec<Bias>, random: &'a mut Rng) -> Self {
        let mut order: Vec<_> = turns.turns.iter().map(|&turn| (turn, None)).collect();
        shuffle(random, &mut order[turns.shape..]);
        Self {
            biases,
            random,
            turns: order,
            cursor: 0,
        }
    }

    fn aim(&mut self, turn: Turn, open: RangeInclusive<usize>) -> usize {
        let bias = &mut self.biases[turn.relation];
        let (mut first, mut last) = open.into_inner();
        if let Some(empty) = turn.empty.filter(|empty| [first, last].contains(empty)) {
            if self.random.u8(..) < bias.empty {
                return empty;
            }
            first += usize::from(empty == first);
            last -= usize::from(empty == last);
        }
        if !(first..=last).contains(&bias.last) || self.random.u8(..) >= bias.repeat {
            bias.last = pick(self.random, first..=last);
        }
        bias.last
    }

    /// An unassigned literal to make true; `None` once every cell is decided.
    pub fn next(&mut self, engine: &Engine) -> Option<Lit> {
        loop {
            let (turn, aim) = *self.turns.get(self.cursor)?;
            let is_reached = |aim| turn.ladder.exactly(aim).map(|lit| engine.is_true(lit));
            if aim.is_some_and(|aim| is_reached(aim) == [true; 2]) {
                self.cursor += 1;
                continue;
            }
            let open = engine.open_options(turn.ladder);
            if open.start() == open.end() {
                self.turns[self.cursor].1 = Some(*open.start());
                continue;
            }
            let aim = aim.filter(|aim| open.contains(aim));
            let aim = aim.unwrap_or_else(|| self.aim(turn, open));
            self.turns[self.cursor].1 = Some(aim);
            // If the aim is ruled out, the first rung decides which way the cell moves on.
            let mut rungs = turn.ladder.exactly(aim);
            if turn.empty.is_some_and(|empty| empty > aim) {
                rungs.reverse();
            }
            return rungs.into_iter().find(|&rung| !engine.is_assigned(rung));
        }
    }

    /// Some decisions were undone. Each cell keeps its aim while that is possible.
    pub fn rewind(&mut self) {
        self.cursor = 0;
    }
}
