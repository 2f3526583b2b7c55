//! The values that the stages after the scope give to each scalar field.

use std::collections::{BTreeMap, BTreeSet};

use smallscope_runtime::{Form, IntKind, Literal, Schema, SigId, Target};

use crate::extent::{ChosenScopes, Extent, has_fixed_places};
use crate::settings::Settings;
use crate::slots::{SlotId, input_slots};
use crate::usage::integer_literals;
use crate::{Error, Plan, ranges};

/// One of each length in UTF-8, a capital, a digit, a space and a newline.
const CHARACTERS: [char; 8] = ['a', 'é', '€', '😀', 'A', '0', ' ', '\n'];
/// Strings of `a` and `b` go up to this length, at which a string can end as it starts and yet be
/// no palindrome.
const PLAIN_STRING_LENGTH: u32 = 4;

/// What the user's settings and the types say about inputs beyond the scope.
pub struct EdgeValues {
    slots: BTreeMap<SlotId, SlotValues>,
    scopes: ChosenScopes,
}

/// The values of one scalar field, of its items, or of a map's keys.
pub struct SlotValues {
    target: Target,
    /// The only values that it may take: those that the user set, or all of a `bool` or an enum.
    pub fixed: Option<Vec<Literal>>,
    /// The values at which code most often goes wrong, in ascending order. For a fixed slot, its values.
    pub edges: Vec<Literal>,
}

impl EdgeValues {
    /// `literals` are integers to try beside those that the conditions of `plan` name.
    pub fn new(plan: &Plan, settings: &Settings, literals: &[i128]) -> Result<Self, Error> {
        let schema = &plan.schema;
        let conditions = || plan.obligations.iter().chain(&plan.assumptions);
        let formulas = || conditions().map(|condition| &condition.formula);
        let lengths = schema.shapes().filter_map(|shape| match shape.form {
            Form::Seq {
                length: Some(length),
            } => Some(length as i128),
            _ => shape.capacity.map(|capacity| capacity as i128),
        });
        let numbers: BTreeSet<i128> = (integer_literals(formulas()).into_iter())
            .chain(literals.iter().copied())
            .chain(lengths)
            .flat_map(|number| [number.saturating_sub(1), number, number.saturating_add(1)])
            .collect();
        let texts = crate::problem::string_literals(formulas());

        let (extent, mut slots) = (&Extent::new(schema, settings)?, BTreeMap::new());
        for slot in input_slots(schema).filter(|slot| slot.shape.sig().is_none()) {
            let target = slot.shape.target;
            let range = ranges::of_slot(schema, slot, settings, 0)?;
            let is_fixed = range.is_chosen || range.is_enumerated();
            let edges: BTreeSet<Literal> = match target {
                _ if is_fixed => range.values,
                Target::String => (edge_strings(has_fixed_places(schema, extent, &slot))
                    .into_iter())
                .chain(texts.iter().map(|text| text.to_string()))
                .map(Literal::Text)
                .collect(),
                _ => (edge_numbers(schema, target, &numbers).into_iter())
                    // A spec would read a `u128` above `i128::MAX` as negative.
                    .filter(|&int| settings.spec.is_none() || !target.is_wrapped(int))
                    .map(Literal::Int)
                    .collect(),
            };
            let edges = Vec::from_iter(edges);
            let values = SlotValues {
                target,
                fixed: is_fixed.then(|| edges.clone()),
                edges,
            };
            slots.insert(slot.id(), values);
        }
        let scopes = ChosenScopes::new(schema, settings)?;
        Ok(Self { slots, scopes })
    }

    /// Panics unless the field is a scalar one that an input may fill.
    pub fn slot(&self, owner: SigId, index: usize, is_key: bool) -> &SlotValues {
        self.of(SlotId {
            owner,
            index,
            is_key,
        })
    }

    pub(crate) fn of(&self, slot: SlotId) -> &SlotValues {
        &self.slots[&slot]
    }

    /// The `scope_of` a top-level type. A variant without data does not count toward it.
    pub fn object_limit(&self, sig: SigId) -> Option<usize> {
        self.scopes.objects.get(&sig).copied()
    }

    /// The `scope_of` a collection.
    pub fn item_limit(&self, owner: SigId, index: usize) -> Option<usize> {
        self.scopes.items.get(&(owner, index)).copied()
    }
}

fn edge_numbers(schema: &Schema, target: Target, literals: &BTreeSet<i128>) -> Vec<i128> {
    let ends = target.ends(schema).into_iter().flatten();
    let literals = (literals.iter().copied()).filter(|&int| ranges::can_hold(schema, target, int));
    let mut numbers: Vec<i128> = match target {
        Target::Float(precision) => {
            let special = [0.0, 1.0, f64::INFINITY].into_iter().flat_map(|x| [x, -x]);
            let floats = special.chain([0.1, f64::NAN]).map(|x| precision.nearest(x));
            let subnormal = precision.with_bits(1);
            let codes = floats.chain([subnormal]).map(|float| float.code());
            codes.chain(ends).collect()
        }
        Target::Char => (CHARACTERS.into_iter().chain(['b']))
            .map(|character| character as i128)
            .chain(ends)
            .chain(literals)
            .collect(),
        _ if target.is_relative() => vec![0],
        // A length, an index or an offset is useful near the sizes in use, and costly far from them.
        Target::Int {
            kind: IntKind::Size,
            ..
        } => (-2..=3).chain(literals).collect(),
        _ => {
            let [min, max] = target.ends(schema).unwrap_or_default();
            let small = (-1..=2).filter(|&int| !target.is_wrapped(int));
            let near_ends = [min, min + 1, max - 1, max];
            small.chain(near_ends).chain(literals).collect()
        }
    };
    numbers.retain(|&int| target.admits(schema, int));
    numbers
}

/// The items of a collection take only the shortest, as their values multiply.
fn edge_strings(with_longer: bool) -> Vec<String> {
    let length = if with_longer { PLAIN_STRING_LENGTH } else { 2 };
    let mut strings = Vec::from_iter((0..(2 << length) - 1).map(ranges::word));
    strings.extend(["a b", "a\nb"].map(String::from));
    for first in CHARACTERS {
        strings.push(first.to_string());
        let seconds = CHARACTERS.into_iter().filter(|_| with_longer);
        strings.extend(seconds.map(|second| format!("{first}{second}")));
    }
    strings
}

impl SlotValues {
    /// A value for an input of about `size` objects and items. `random` gives uniform bits.
    pub fn draw(&self, size: usize, random: &mut dyn FnMut() -> u64) -> Literal {
        let edge = self.edges[below(self.edges.len(), random)].clone();
        if self.fixed.is_some() || !self.target.is_relative() && below(5, random) == 0 {
            return edge;
        }
        let small = below(size + 2, random) as i128;
        let sign = if random() & 1 == 0 { 1 } else { -1 };
        Literal::Int(match self.target {
            Target::String => {
                let characters = (0..small).map(|_| random_character(random));
                return Literal::Text(characters.collect());
            }
            Target::Char => random_character(random) as i128,
            Target::Float(precision) => match below(3, random) {
                0 => precision.nearest((sign * small) as f64 / 2.0).code(),
                1 => {
                    (precision.nearest(sign as f64 * below(100_000, random) as f64 / 100.0)).code()
                }
                _ => precision.with_bits(random()).code(),
            },
            Target::Int {
                min,
                max,
                kind,
                is_non_zero,
            } => {
                let magnitude = match kind {
                    IntKind::Key | IntKind::Token => below(2 * size + 2, random) as i128,
                    IntKind::Size => random_size(size, random),
                    _ => random_magnitude(small, max, random),
                };
                let int = if min < 0 { sign * magnitude } else { magnitude };
                if is_non_zero && int == 0 || !(min..=max).contains(&int) {
                    return edge;
                }
                int
            }
            Target::Bool | Target::Enum(_) | Target::Sig(_) => return edge,
        })
    }
}

fn below(bound: usize, random: &mut dyn FnMut() -> u64) -> usize {
    (random() % bound as u64) as usize
}

/// Up to one past `size`, and often at or next to a multiple of a power of two.
fn random_size(size: usize, random: &mut dyn FnMut() -> u64) -> i128 {
    let uniform = below(size + 2, random) as i128;
    match below(4, random) {
        0 => uniform.min(below(4, random) as i128),
        1 => {
            let shift = below((size + 1).ilog2() as usize + 1, random);
            (uniform >> shift << shift) + below(3, random) as i128 - 1
        }
        _ => uniform,
    }
}

/// `max` is one less than a power of two, as the greatest value of an integer type is.
fn random_magnitude(small: i128, max: i128, random: &mut dyn FnMut() -> u64) -> i128 {
    let uniform = (i128::from(random()) << 64 | i128::from(random())) & max;
    let shift = below(max.count_ones() as usize, random);
    match below(6, random) {
        0 | 1 => small,
        2 => (1 << shift) + below(3, random) as i128 - 1,
        3 => (below(8, random) as i128 + 1).wrapping_shl(shift as u32) & max,
        4 => uniform >> shift,
        _ => uniform,
    }
}

fn random_character(random: &mut dyn FnMut() -> u64) -> char {
    let code = match below(8, random) {
        0..3 => 'a' as usize + below(3, random),
        3..5 => CHARACTERS[below(CHARACTERS.len(), random)] as usize,
        5..7 => below(0x80, random),
        _ => below(char::MAX as usize + 1, random),
    };
    char::from_u32(code as u32).unwrap_or(char::REPLACEMENT_CHARACTER)
}
