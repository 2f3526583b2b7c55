//! Telling which valid inputs are worth changing further.
//!
//! The changes that a precondition nearly always allows would soon fill the valid inputs with dull
//! ones: among well-typed terms, with ever larger types and no application. So an input is valued
//! by its *features*, each a part with the two parts before it. A feature is worth the more, the
//! fewer valid inputs have it and the more often a change that brought it in was rejected.

use rustc_hash::FxHashMap;
use smallscope_runtime::{Form, Heap, Schema, Value};

use super::weight;

/// An input's worth is shared over its weight and this much more, or the smallest would always win.
const OVERHEAD: usize = 24;

#[derive(Clone, Copy, Default)]
struct Counts {
    /// The valid inputs that have the feature.
    holders: u32,
    /// The candidates in which it was new, and the valid ones among those.
    tried: u32,
    accepted: u32,
}

/// Those of one input, in ascending order.
#[derive(Default)]
pub(super) struct Features {
    numbers: Vec<usize>,
    weight: usize,
}

#[derive(Default)]
pub(super) struct Rarity {
    /// By the hash of a feature.
    numbers: FxHashMap<u64, usize>,
    counts: Vec<Counts>,
}

/// The hashes of the two parts before one: its owner and that one's, or the items before it.
type Context = [u64; 2];

impl Rarity {
    /// `input` must be a tree in which each object comes after its owner.
    pub fn features(&mut self, schema: &Schema, input: &Heap) -> Features {
        let labels = Vec::from_iter(input.objects().map(|object| {
            let slots = input.slots(object).iter();
            slots.fold(input.sig(object).0.into(), |label, slot| {
                mix(label, class(slot))
            })
        }));
        let (mut contexts, mut numbers) = (vec![Context::default(); labels.len()], Vec::new());
        for object in input.objects() {
            for (index, field) in schema.sig(input.sig(object)).fields.iter().enumerate() {
                let first = [
                    mix(labels[object.index()], index as u64),
                    contexts[object.index()][0],
                ];
                let mut context = first;
                for item in input.items(object, index) {
                    let label = match *item {
                        Value::Object(part) => {
                            contexts[part.index()] = context;
                            labels[part.index()]
                        }
                        _ if field.shape.form.is_collection() => class(item),
                        _ => continue,
                    };
                    numbers.push(self.number(mix(mix(label, context[0]), context[1])));
                    if matches!(field.shape.form, Form::Seq { .. }) {
                        context = [label, context[0]];
                    }
                }
            }
        }
        numbers.sort_unstable();
        numbers.dedup();
        let weight = weight(input);
        Features { numbers, weight }
    }

    fn number(&mut self, feature: u64) -> usize {
        *self.numbers.entry(feature).or_insert_with(|| {
            self.counts.push(Counts::default());
            self.counts.len() - 1
        })
    }

    /// Notes what came of a candidate that was made from an input with the features `earlier`.
    pub fn learn(&mut self, features: &Features, earlier: &Features, is_valid: bool) {
        for number in &features.numbers {
            let (counts, is_new) = (
                &mut self.counts[*number],
                earlier.numbers.binary_search(number).is_err(),
            );
            counts.holders += u32::from(is_valid);
            counts.tried += u32::from(is_new);
            counts.accepted += u32::from(is_new && is_valid);
        }
    }

    /// Of a valid input. It takes only operations that round alike on every machine.
    pub fn worth(&self, features: &Features) -> f64 {
        let worth = |&number: &usize| {
            let Counts {
                holders,
                tried,
                accepted,
            } = self.counts[number];
            let odds = f64::from(tried + 2) / f64::from(accepted + 1);
            (odds.sqrt() - 1.0) / f64::from(holders).sqrt()
        };
        features.numbers.iter().map(worth).sum::<f64>() / (features.weight + OVERHEAD) as f64
    }
}

/// Small numbers are told apart, as they are indices, counts and the values of enums.
fn class(value: &Value) -> u64 {
    match *value {
        Value::Int(int) => (int.clamp(-1, 3) + 2) as u64,
        Value::None => 0,
        _ => 1,
    }
}

fn mix(hash: u64, more: u64) -> u64 {
    let mixed = (hash.rotate_left(17) ^ more.wrapping_add(0x9e37_79b9_7f4a_7c15))
        .wrapping_mul(0xff51_afd7_ed55_8ccd);
    mixed ^ mixed >> 29
}
