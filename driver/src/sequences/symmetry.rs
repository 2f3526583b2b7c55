//! Running one of each set of sequences that differ only by renaming interchangeable values.
//!
//! After each prefix, some renamings still leave every call and output so far as they are. The next
//! call is taken only if none of those turns it into an earlier one.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallscope_runtime::{EnumId, Heap, Schema, Target, Value};

use super::calls::{Call, Calls, Output, Outputs, fill};
use crate::Error;
use crate::heaps::is_same_input;
use smallscope_plan::unknown_name;

/// Those of seven values.
const MAX_RENAMINGS: usize = 5040;

/// The image of each value of each interchangeable enum.
type Renaming = Vec<(EnumId, Vec<usize>)>;

alloy_lite::index_type!(
    /// The renamings, other than the identity, that a sequence does not notice.
    pub(super) Unnoticed
);

/// All but the identity, each with the image of each call.
pub(super) struct Renamings(Vec<(Renaming, Vec<Call>)>);

pub(super) struct Symmetry<'m> {
    schema: &'m Schema,
    renamings: &'m [(Renaming, Vec<Call>)],
    /// Positions in `renamings`, by [`Unnoticed`]. The first has all.
    sets: Vec<Rc<[usize]>>,
    ids: FxHashMap<Rc<[usize]>, Unnoticed>,
    after: FxHashMap<(Unnoticed, Call, Output), Unnoticed>,
}

pub(super) fn enums_named(schema: &Schema, names: &[String]) -> Result<Vec<EnumId>, Error> {
    let known = || schema.enums.iter().map(|item| item.name.clone());
    let find = |name: &String| {
        let position = known().position(|known| known == *name);
        let id = position.map(|position| EnumId(position as u32));
        id.ok_or_else(|| unknown_name("enum without data", name, known()))
    };
    let mut ids = names.iter().map(find).collect::<Result<Vec<_>, _>>()?;
    ids.sort_unstable();
    ids.dedup();
    let call = &schema.sig(smallscope_runtime::SigId::CALL).fields[0];
    match ids.iter().any(|&id| call.shape.target == Target::Enum(id)) {
        true => Err(Error::new(
            "the operations themselves are not interchangeable",
        )),
        false => Ok(ids),
    }
}

impl Renamings {
    pub fn new(schema: &Schema, enums: &[EnumId], calls: &Calls) -> Result<Self, Error> {
        let mut by_scalars: FxHashMap<Vec<i128>, Vec<Call>> = FxHashMap::default();
        for call in calls.in_scope() {
            let key = scalars(calls.heap(call));
            by_scalars.entry(key).or_default().push(call);
        }
        let with_images = |renaming: Renaming| {
            let image = |call| {
                let renamed = renamed(schema, calls.heap(call), &renaming);
                let mut candidates = by_scalars.get(&scalars(&renamed))?.iter().copied();
                candidates.find(|&other| is_same_input(schema, calls.heap(other), &renamed))
            };
            let images: Option<Vec<Call>> = calls.in_scope().map(image).collect();
            images.map(|images| (renaming, images))
        };
        let others = all_renamings(schema, enums)?.into_iter().skip(1);
        let renamings: Option<Vec<_>> = others.map(with_images).collect();
        renamings.map(Self).ok_or_else(|| {
            Error::new("a field of an interchangeable enum must take all of its values")
        })
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<'m> Symmetry<'m> {
    pub fn new(schema: &'m Schema, Renamings(renamings): &'m Renamings) -> Self {
        let all: Rc<[usize]> = (0..renamings.len()).collect();
        Self {
            schema,
            renamings,
            ids: [(Rc::clone(&all), Self::at_start())].into_iter().collect(),
            sets: vec![all],
            after: FxHashMap::default(),
        }
    }

    pub fn at_start() -> Unnoticed {
        Unnoticed::new(0)
    }

    pub fn is_first_of_its_kind(&self, unnoticed: Unnoticed, call: Call) -> bool {
        let mut renamings = self.sets[unnoticed.index()].iter();
        renamings.all(|&renaming| self.renamings[renaming].1[call.index()] >= call)
    }

    /// An output that names a value sets it apart, just as a call does.
    pub fn after(
        &mut self,
        before: Unnoticed,
        call: Call,
        output: Output,
        outputs: &Outputs,
    ) -> Unnoticed {
        if self.sets[before.index()].is_empty() {
            return before;
        }
        if let Some(&known) = self.after.get(&(before, call, output)) {
            return known;
        }
        let (schema, heap) = (self.schema, outputs.heap(output));
        let is_unnoticed = |&position: &usize| {
            let (renaming, images) = &self.renamings[position];
            images[call.index()] == call && {
                let renamed = renamed(schema, heap, renaming);
                renamed == *heap || is_same_input(schema, heap, &renamed)
            }
        };
        let kept = self.sets[before.index()].iter().copied();
        let kept: Rc<[usize]> = kept.filter(is_unnoticed).collect();
        let id = *self.ids.entry(Rc::clone(&kept)).or_insert_with(|| {
            self.sets.push(kept);
            Unnoticed::new(self.sets.len() - 1)
        });
        self.after.insert((before, call, output), id);
        id
    }
}

/// The identity comes first.
fn all_renamings(schema: &Schema, enums: &[EnumId]) -> Result<Vec<Renaming>, Error> {
    let count = |id: &EnumId| schema.enums[id.index()].values.len();
    let factors = enums.iter().flat_map(|id| 1..=count(id));
    if factors.fold(1, usize::saturating_mul) > MAX_RENAMINGS {
        return Err(Error::new(format!(
            "the interchangeable values have more than {MAX_RENAMINGS} renamings; use fewer"
        )));
    }
    let extended = |renamings: Vec<Renaming>, id: &EnumId| {
        let orders = permutations(count(id));
        let with_each = |renaming: &Renaming| {
            let with = |order: &Vec<usize>| [&renaming[..], &[(*id, order.clone())]].concat();
            orders.iter().map(with).collect::<Vec<_>>()
        };
        renamings.iter().flat_map(with_each).collect()
    };
    Ok(enums.iter().fold(vec![Vec::new()], extended))
}

fn permutations(count: usize) -> Vec<Vec<usize>> {
    (0..count).fold(vec![Vec::new()], |orders, value| {
        let everywhere = |order: Vec<usize>| {
            let inserted = move |at| [&order[..at], &[value], &order[at..]].concat();
            (0..=value).rev().map(inserted)
        };
        orders.into_iter().flat_map(everywhere).collect()
    })
}

fn renamed(schema: &Schema, heap: &Heap, renaming: &Renaming) -> Heap {
    let mut copy = heap.clone();
    for object in heap.objects() {
        for (index, field) in schema.sig(heap.sig(object)).fields.iter().enumerate() {
            let shapes = field.shape.key().into_iter().chain([&field.shape]).cycle();
            let items = heap.items(object, index).iter().zip(shapes);
            let items = items.map(|(&item, shape)| {
                let mut images = renaming.iter();
                let images = images.find(|(id, _)| shape.target == Target::Enum(*id));
                match (item, images) {
                    (Value::Int(value), Some((_, images))) => {
                        Value::Int(images[value as usize] as i128)
                    }
                    _ => item,
                }
            });
            fill(schema, &mut copy, object, index, items.collect());
        }
    }
    copy
}

/// The same for two heaps that differ only in the numbers of their objects.
fn scalars(heap: &Heap) -> Vec<i128> {
    let mut scalars = Vec::new();
    for object in heap.objects() {
        scalars.push(!i128::from(heap.sig(object).0));
        let items = (0..heap.slots(object).len()).flat_map(|field| heap.items(object, field));
        scalars.extend(items.filter_map(|item| match item {
            Value::Int(int) => Some(*int),
            _ => None,
        }));
    }
    scalars.sort_unstable();
    scalars
}
