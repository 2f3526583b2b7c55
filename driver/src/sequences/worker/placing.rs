//! The keys and tokens of a call, which mean something only beside those of the calls before it.
//!
//! A listed call is a template, with the keys and the tokens `0..`. A *placement* gives each of its
//! keys a *slot* among the `n` earlier keys: slot `2i + 1` is the same as key `i`, and the even slots
//! up to `2n` are the gaps around those. So each order of a sequence's keys comes up once.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallscope_plan::patterns::{has_patterns, keys, normalize, renumber};
use smallscope_runtime::{Heap, Schema};

use super::super::calls::{Call, Calls, joined};
use super::super::tree::Choice;
use crate::explain::sequence_schema;

/// One more than a [`Choice`] can name, which the search refuses.
const MOST_PLACEMENTS: usize = (1 << 16) + 1;

pub(super) struct Placer<'a> {
    schema: &'a Schema,
    /// By listed call, how many different keys it has.
    widths: Vec<usize>,
    /// The earlier keys are numbered this far apart, which leaves room for any call in each gap.
    spacing: usize,
    /// By the numbers of earlier and of new keys.
    placements: FxHashMap<(usize, usize), Rc<[Vec<usize>]>>,
    /// How many different ones the latest prefix has.
    keys: usize,
    tokens: usize,
}

impl<'a> Placer<'a> {
    /// `None` if no call has a key or a token.
    pub fn new(schema: &'a Schema, listed: &Calls) -> Option<Self> {
        has_patterns(schema).then(|| {
            let width = |call| keys(schema, listed.heap(Call::new(call))).len();
            let widths = Vec::from_iter((0..listed.len()).map(width));
            Self {
                schema,
                spacing: widths.iter().max().unwrap_or(&0) + 1,
                widths,
                placements: FxHashMap::default(),
                keys: 0,
                tokens: 0,
            }
        })
    }

    /// The calls of a sequence that is to be extended.
    pub fn prefix(&mut self, calls: &mut Calls, choices: &[Choice]) -> Vec<Call> {
        // By call, the numbers of its keys. They are spaced anew after each.
        let mut numbers: Vec<Vec<usize>> = Vec::new();
        (self.keys, self.tokens) = (0, 0);
        for choice in choices {
            let slots = &self.slots(choice.call())[choice.placement()];
            numbers.push(self.numbers(slots));
            let mut used = numbers.concat();
            used.sort_unstable();
            used.dedup();
            for number in numbers.iter_mut().flatten() {
                *number = (used.partition_point(|own| own < number) + 1) * self.spacing - 1;
            }
            self.keys = used.len();
        }
        let call = |(choice, keys): (&Choice, &Vec<usize>)| {
            let template = calls.heap(Call::new(choice.call()));
            let heap = filled(self.schema, template, keys, &mut self.tokens);
            calls.add(&heap)
        };
        choices.iter().zip(&numbers).map(call).collect()
    }

    /// The calls that a listed one stands for, after the latest prefix.
    pub fn placements(&mut self, calls: &mut Calls, listed: Call) -> Vec<Call> {
        let all = self.slots(listed.index());
        let call = |slots: &Vec<usize>| {
            let (keys, mut tokens) = (self.numbers(slots), self.tokens);
            let heap = filled(self.schema, calls.heap(listed), &keys, &mut tokens);
            calls.add(&heap)
        };
        all.iter().map(call).collect()
    }

    fn slots(&mut self, listed: usize) -> Rc<[Vec<usize>]> {
        let (earlier, new) = (self.keys, self.widths[listed]);
        let all = self.placements.entry((earlier, new)).or_insert_with(|| {
            let longer = |slots: Vec<usize>| {
                // A gap holds any number of keys, but two that differ cannot be the same earlier one.
                let first = slots.last().map_or(0, |last| last + last % 2);
                (first..=2 * earlier).map(move |slot| [&slots[..], &[slot]].concat())
            };
            let grown = |all: Vec<_>, _| {
                Vec::from_iter(all.into_iter().flat_map(longer).take(MOST_PLACEMENTS))
            };
            (0..new).fold(vec![Vec::new()], grown).into()
        });
        Rc::clone(all)
    }

    fn numbers(&self, slots: &[usize]) -> Vec<usize> {
        let numbers = slots
            .chunk_by(|left, right| left == right)
            .flat_map(|same| {
                let start = same[0] / 2 * self.spacing + same[0] % 2 * (self.spacing - 1);
                start..start + same.len()
            });
        numbers.collect()
    }
}

/// `template` with these keys, and with new tokens, which `tokens` counts.
pub(super) fn filled(schema: &Schema, template: &Heap, keys: &[usize], tokens: &mut usize) -> Heap {
    let mut call = template.clone();
    renumber(
        schema,
        &mut call,
        &mut |target, rank| match target.is_key() {
            true => keys[rank as usize] as i128,
            false => std::mem::replace(tokens, *tokens + 1) as i128,
        },
    );
    call
}

/// The calls as one input, which is the same for all sequences with this order of keys.
pub(in crate::sequences) fn normalized<'h>(
    schema: &Schema,
    calls: impl IntoIterator<Item = &'h Heap>,
) -> Heap {
    let mut whole = joined(schema, calls);
    normalize(&sequence_schema(schema), &mut whole);
    whole
}
