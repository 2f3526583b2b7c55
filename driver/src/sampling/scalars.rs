//! Random scalars, alone and as the items of a collection.

use std::collections::BTreeSet;

use fastrand::Rng;
use smallscope_plan::SlotValues;
use smallscope_runtime::{IntKind, Literal, Schema, Target};

use super::Ceilings;

/// How many of an input's values are remembered, to be used again.
const REMEMBERED: usize = 64;

/// A scalar field, its items, or a map's keys.
#[derive(Clone, Copy)]
pub(super) struct Slot<'a> {
    pub target: Target,
    pub values: &'a SlotValues,
    /// No value of a greater magnitude is to be drawn.
    pub ceiling: Option<u128>,
}

pub(super) struct Scalars<'a> {
    schema: &'a Schema,
    pub random: Rng,
    /// That of the input, which small values and each `usize` stay near.
    pub size: usize,
    /// Whether integers stay near `size` whatever their type.
    pub is_small: bool,
    seen: Vec<(Target, Literal)>,
}

impl<'a> Scalars<'a> {
    pub fn new(schema: &'a Schema, random: Rng) -> Self {
        Self {
            schema,
            random,
            size: 0,
            is_small: false,
            seen: Vec::new(),
        }
    }

    /// A number in `0..bound`. It is drawn as a `u32`, since a `usize` differs between machines.
    pub fn below(&mut self, bound: usize) -> usize {
        self.random.u32(..bound.max(1) as u32) as usize
    }

    /// Often one that the input has already, or its neighbour. A string has about `length` characters.
    pub fn one(&mut self, slot: Slot, length: usize) -> Literal {
        let earlier = (self.below(3) == 0).then(|| self.earlier(slot)).flatten();
        let value = earlier.unwrap_or_else(|| self.fresh(slot, length));
        self.remember(slot, &value);
        value
    }

    /// Noise alone would never have a long run, a sorted order or many duplicates.
    pub fn many(&mut self, slot: Slot, count: usize, length: usize) -> Vec<Literal> {
        let mut items = Vec::with_capacity(count);
        match self.below(8) {
            0 | 1 => items.extend((0..count).map(|_| self.fresh(slot, length))),
            2 => {
                let few: Vec<_> = (0..2 + self.below(4))
                    .map(|_| self.one(slot, length))
                    .collect();
                items.extend((0..count).map(|_| few[self.below(few.len())].clone()));
            }
            3 => {
                items = self.ascending(slot, count, length);
                if self.random.bool() {
                    items.reverse();
                }
            }
            4 => {
                items.resize(count, self.one(slot, length));
                for _ in 0..self.below(4).min(count) {
                    items[self.below(count)] = self.fresh(slot, length);
                }
            }
            _ => {
                let longest = count >> self.below(4);
                while items.len() < count {
                    let end = (items.len() + self.run_length(longest)).min(count);
                    items.resize(end, self.fresh(slot, length));
                }
            }
        }
        for _ in 0..count.min(8) {
            let position = self.below(count);
            self.remember(slot, &items[position]);
        }
        items
    }

    /// For a set, or a map's keys. It may have fewer than `count`.
    pub fn distinct(&mut self, slot: Slot, count: usize, length: usize) -> Vec<Literal> {
        let mut items = BTreeSet::new();
        if self.random.bool() {
            items.extend(self.ascending(slot, count, length));
        }
        for _ in 0..2 * count {
            if items.len() < count {
                items.insert(self.fresh(slot, length));
            }
        }
        let items = Vec::from_iter(items);
        for _ in 0..items.len().min(8) {
            let position = self.below(items.len());
            self.remember(slot, &items[position]);
        }
        items
    }

    /// Evenly spaced integers where the type has room, and else sorted noise.
    fn ascending(&mut self, slot: Slot, count: usize, length: usize) -> Vec<Literal> {
        let start = match self.one(slot, length) {
            Literal::Int(start) if self.random.bool() => start,
            _ => 0,
        };
        let step = 1 + self.below(2) * self.below(4);
        let spaced = (0..count).map(|index| start.checked_add((index * step) as i128));
        let spaced: Option<Vec<Literal>> = spaced.map(|int| self.allowed(slot, int?)).collect();
        let is_even = slot
            .target
            .int_kind()
            .is_some_and(|kind| kind != IntKind::Size);
        spaced
            .filter(|_| is_even && self.below(4) > 0)
            .unwrap_or_else(|| {
                let mut items: Vec<Literal> =
                    (0..count).map(|_| self.fresh(slot, length)).collect();
                items.sort();
                items
            })
    }

    /// Blocks and pages have a power of two of items, so runs often do too.
    fn run_length(&mut self, longest: usize) -> usize {
        let length = 1 + self.below(longest);
        match self.below(3) {
            0 => ((1 << length.ilog2()) + self.below(3) - 1).max(1),
            _ => length,
        }
    }

    fn fresh(&mut self, slot: Slot, length: usize) -> Literal {
        if slot.target == Target::String && slot.values.fixed.is_none() {
            return Literal::Text(self.text(slot, length));
        }
        if self.is_small && slot.target.int_kind().is_some() {
            let bound = [2, 3, 4, self.size + 2][self.below(4)];
            let small = self.below(bound) as i128;
            if let Some(small) = self.allowed(slot, small) {
                return small;
            }
        }
        match (
            slot.values.draw(self.size, &mut || self.random.u64(..)),
            slot.ceiling,
        ) {
            (Literal::Int(int), Some(ceiling)) if slot.values.fixed.is_none() => {
                Literal::Int(Ceilings::clamp(slot.target, int, ceiling))
            }
            (value, _) => value,
        }
    }

    /// Noise, or short pieces that repeat.
    fn text(&mut self, slot: Slot, length: usize) -> String {
        let mut draw = |size| match slot.values.draw(size, &mut || self.random.u64(..)) {
            Literal::Text(text) => text,
            Literal::Int(_) => String::new(),
        };
        let (noise, pieces) = (draw(length), [(); 4].map(|()| draw(3)));
        if self.random.bool() {
            return noise;
        }
        let (mut text, longest) = (Vec::new(), length >> self.below(6));
        while text.len() < length && pieces.iter().any(|piece| !piece.is_empty()) {
            let piece = &pieces[self.below(pieces.len())];
            let run = self.run_length(longest).max(piece.chars().count());
            text.extend(piece.chars().cycle().take(run));
        }
        text.into_iter().take(length).collect()
    }

    fn earlier(&mut self, slot: Slot) -> Option<Literal> {
        let position = self.below(self.seen.len());
        let (before, after) = self.seen.split_at(position);
        let mut seen = after.iter().chain(before);
        let (_, value) = seen.find(|(target, _)| *target == slot.target)?.clone();
        match (value, slot.target) {
            (Literal::Int(int), Target::Int { .. }) => {
                let step = [0, 0, 0, 0, -1, 1][self.below(6)];
                self.allowed(slot, int.checked_add(step)?)
            }
            (Literal::Int(int), _) => self.allowed(slot, int),
            (text, _) => Some(text).filter(|_| slot.values.fixed.is_none()),
        }
    }

    /// A slot whose values the user has set takes only what is drawn from them.
    fn allowed(&self, slot: Slot, int: i128) -> Option<Literal> {
        let is_low = |ceiling| Ceilings::clamp(slot.target, int, ceiling) == int;
        let is_allowed = slot.values.fixed.is_none()
            && slot.target.admits(self.schema, int)
            && !slot.target.is_wrapped(int)
            && slot.ceiling.is_none_or(is_low);
        is_allowed.then_some(Literal::Int(int))
    }

    fn remember(&mut self, slot: Slot, value: &Literal) {
        if self.seen.len() == REMEMBERED {
            let position = self.below(REMEMBERED);
            self.seen.swap_remove(position);
        }
        self.seen.push((slot.target, value.clone()));
    }
}
