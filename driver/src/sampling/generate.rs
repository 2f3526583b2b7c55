//! Drawing a random input from the types alone.

use fastrand::Rng;
use rustc_hash::FxHashSet;
use smallscope_plan::patterns::normalize;
use smallscope_runtime::{Form, Heap, Literal, ObjectId, Shape, SigId, SigKind, Target, Value};

use super::growth::{MOST_LINKS, MOST_OBJECTS};
use super::scalars::{Scalars, Slot};
use super::{Ceilings, Growth};
use crate::heaps::{bytes_of, copy_value, reachable};

/// Above this size only one parameter is large, as a function of two often takes their product.
const LARGEST_SHARED_SIZE: usize = 256;

/// Draws tree-shaped inputs. Those that one generator draws have values in common.
pub(crate) struct Generator<'a> {
    growth: &'a Growth<'a>,
    ceilings: &'a Ceilings,
    scalars: Scalars<'a>,
    heap: Heap,
    /// By top-level signature, for the limits that `scope_of` sets.
    counts: Vec<usize>,
    /// Whether the heap has objects that the arguments do not reach.
    has_orphans: bool,
}

impl<'a> Generator<'a> {
    /// `growth` must be [tree-shaped](Growth::is_tree_shaped).
    pub fn new(growth: &'a Growth<'a>, ceilings: &'a Ceilings, random: Rng) -> Self {
        Self {
            growth,
            ceilings,
            scalars: Scalars::new(growth.schema, random),
            heap: Heap::default(),
            counts: Vec::new(),
            has_orphans: false,
        }
    }

    /// A number in `0..bound`.
    pub fn below(&mut self, bound: usize) -> usize {
        self.scalars.below(bound)
    }

    /// An input in which some parameter has about `size` objects and items. `None` if it came to
    /// have more objects than the user allows.
    pub fn input(&mut self, size: usize) -> Option<&Heap> {
        self.part(SigId::CALL, size, size)
    }

    /// From now on, whether each integer that may be is one of the first few.
    pub(super) fn keep_numbers_small(&mut self, is_small: bool) {
        self.scalars.is_small = is_small;
    }

    /// Likewise, with the values that an input of size `scale` would have. Unless `sig` is the call,
    /// the heap has no arguments, and its next object is of that type or variant.
    pub(super) fn part(&mut self, sig: SigId, size: usize, scale: usize) -> Option<&Heap> {
        let (growth, schema) = (self.growth, self.growth.schema);
        self.begin(size.max(scale));
        if sig != SigId::CALL {
            growth.fewest(sig)?;
            self.object(sig, size, 0);
            self.has_orphans = false;
            normalize(schema, &mut self.heap);
            return Some(&self.heap);
        }
        let parameters = 0..schema.parameters.len();
        let reach = |&field: &usize| growth.reach_of_field(SigId::CALL, field);
        let farthest = parameters.clone().map(|field| reach(&field)).max();
        let is_large_enough = |field: &usize| reach(field) >= size.min(farthest.unwrap_or(0));
        let candidates: Vec<usize> = parameters.clone().filter(is_large_enough).collect();
        let main = candidates.get(self.below(candidates.len())).copied();
        // The main parameter comes first, so that the others can take values from it.
        let others = parameters.filter(|&field| Some(field) != main);
        for field in main.into_iter().chain(others) {
            let budget = match self.below(3) {
                _ if Some(field) == main => size,
                0 if size <= LARGEST_SHARED_SIZE => size,
                1 => self.below(size.min(LARGEST_SHARED_SIZE) + 1),
                _ => self.below(4),
            };
            self.fill(ObjectId::ROOT, field, budget.min(reach(&field)), 0);
        }
        self.finish()
    }

    /// Likewise, where the one parameter is an enum: its variant number `operation`.
    pub fn call(&mut self, operation: usize, size: usize) -> Option<&Heap> {
        self.begin(size);
        let value = match self.growth.schema.sig(SigId::CALL).fields[0].shape.sig() {
            Some(sig) => {
                let mut variants = self.growth.variants(sig);
                let variant = variants
                    .nth(operation)
                    .filter(|&own| self.growth.fewest(own).is_some())?;
                self.object_of(variant, size + 1, 0)
            }
            None => Value::Int(operation as i128),
        };
        self.heap.set(ObjectId::ROOT, 0, value);
        self.finish()
    }

    fn begin(&mut self, size: usize) {
        self.heap.reset(self.growth.schema);
        self.counts = vec![0; self.growth.schema.sigs.len()];
        self.scalars.size = size;
    }

    fn finish(&mut self) -> Option<&Heap> {
        if std::mem::take(&mut self.has_orphans) {
            self.heap = reachable(self.growth.schema, &self.heap);
        }
        normalize(self.growth.schema, &mut self.heap);
        let is_allowed = |sig: SigId| self.room_for(sig).is_some();
        self.growth
            .schema
            .sig_ids()
            .all(is_allowed)
            .then_some(&self.heap)
    }

    /// How many more objects of a type there may be, or `None` if there are too many.
    fn room_for(&self, sig: SigId) -> Option<usize> {
        let limit = self.growth.values.object_limit(sig).unwrap_or(usize::MAX);
        limit.checked_sub(self.counts[sig.index()])
    }

    fn can_add(&self, shape: &Shape, depth: usize) -> bool {
        shape.sig().is_none_or(|sig| {
            let needed = self.growth.fewest(sig).unwrap_or(usize::MAX);
            self.room_for(sig).is_some_and(|room| room > 0)
                && self.heap.object_count().saturating_add(needed) <= MOST_OBJECTS
                && depth < MOST_LINKS
        })
    }

    /// `budget` is for the objects and items below the field.
    fn fill(&mut self, object: ObjectId, field: usize, budget: usize, depth: usize) {
        let owner = self.heap.sig(object);
        let shape = &self.growth.schema.sig(owner).fields[field].shape;
        let can_grow = self.growth.reach_of_item(owner, field, false) > 0;
        let count = match shape.form {
            Form::Lone if !self.can_add(shape, depth) => return,
            Form::Lone if can_grow && budget == 0 => return,
            Form::Lone if (!can_grow || shape.sig().is_none()) && self.below(4) == 0 => return,
            Form::One | Form::Lone => {
                let value = match shape.target {
                    Target::Sig(sig) => self.object(sig, budget, depth),
                    target => {
                        let slot = self.slot(owner, field, false, target);
                        let literal = self.scalars.one(slot, budget);
                        self.value(literal)
                    }
                };
                return self.heap.set(object, field, value);
            }
            Form::Seq {
                length: Some(length),
            } => length,
            // Many small items, or few large ones.
            _ if can_grow => (budget >> self.below(budget.max(1).ilog2() as usize + 1))
                .min(self.growth.most_items(owner, field)),
            _ => budget.min(self.growth.most_items(owner, field)),
        };
        let items = self.items(owner, field, count, budget.saturating_sub(count), depth);
        *self.heap.items_mut(object, field) = items;
    }

    /// Up to `count`, unless they are an array's. `budget` is for what lies within them.
    fn items(
        &mut self,
        owner: SigId,
        field: usize,
        mut count: usize,
        budget: usize,
        depth: usize,
    ) -> Vec<Value> {
        let shape = &self.growth.schema.sig(owner).fields[field].shape;
        let is_array = matches!(shape.form, Form::Seq { length: Some(_) });
        let columns = shape.key().map(|key| (key, true)).into_iter();
        let columns: Vec<(&Shape, bool)> = columns.chain([(shape, false)]).collect();
        let mut scalars = Vec::new();
        for &(column, is_key) in &columns {
            let length = 1 + 2 * budget / count.max(1);
            let literals = column.sig().is_none().then(|| {
                let slot = self.slot(owner, field, is_key, column.target);
                match is_key || shape.form == Form::Set {
                    true => self.scalars.distinct(slot, count, length),
                    false => self.scalars.many(slot, count, length),
                }
            });
            count = literals.as_ref().map_or(count, Vec::len);
            scalars.push(literals.unwrap_or_default().into_iter());
        }
        let has_objects = columns.iter().any(|(column, _)| column.sig().is_some());
        let mut shares = self.split(budget, if has_objects { count } else { 0 });
        let mut items = Vec::with_capacity(count * columns.len());
        let (is_keyed, mut keys) = (
            shape.form == Form::Set || columns.len() > 1,
            FxHashSet::default(),
        );
        for _ in 0..count {
            let share = shares.pop().unwrap_or(0);
            let fits = |(column, _): &(&Shape, bool)| self.can_add(column, depth);
            if has_objects && !is_array && !columns.iter().all(fits) {
                break;
            }
            for ((column, _), literals) in columns.iter().zip(&mut scalars) {
                items.extend(match column.target {
                    Target::Sig(sig) => Some(self.object(sig, share + 1, depth)),
                    _ => literals.next().map(|literal| self.value(literal)),
                });
            }
            // Two equal keys would make the whole input no value of its type.
            let row = items.len() - columns.len();
            if is_keyed && columns[0].0.sig().is_some() && !keys.insert(self.content(items[row])) {
                items.truncate(row);
                self.has_orphans = true;
            }
        }
        items
    }

    /// Equal for two values that hold the same.
    fn content(&self, value: Value) -> Vec<u8> {
        let mut alone = Heap::new(self.growth.schema);
        copy_value(self.growth.schema, &self.heap, value, &mut alone);
        bytes_of(&alone)
    }

    /// `budget` includes the object itself.
    fn object(&mut self, sig: SigId, budget: usize, depth: usize) -> Value {
        let variant = self.variant(sig, budget, depth);
        self.object_of(variant, budget, depth)
    }

    fn object_of(&mut self, variant: SigId, budget: usize, depth: usize) -> Value {
        let (growth, schema) = (self.growth, self.growth.schema);
        let sig = schema.top_level(variant);
        let fields = 0..growth.field_count(variant);
        let is_free = fields.is_empty() && variant != sig;
        self.counts[sig.index()] += usize::from(!is_free);
        let object = self.heap.add(schema, variant);
        let can_grow = |field: &usize| growth.reach_of_field(variant, *field) > 0;
        let is_counted = !matches!(schema.sig(sig).kind, SigKind::Wrapper | SigKind::Tuple);
        let budget = budget.saturating_sub(is_counted.into());
        let mut shares = self.split(budget, fields.clone().filter(can_grow).count());
        for field in fields {
            let share = can_grow(&field).then(|| shares.pop()).flatten();
            self.fill(object, field, share.unwrap_or(0), depth + 1);
        }
        Value::Object(object)
    }

    /// With a budget it is mostly one that can use it, and with no room one that ends soonest.
    fn variant(&mut self, sig: SigId, budget: usize, depth: usize) -> SigId {
        let growth = self.growth;
        let has_room = depth < MOST_LINKS
            && self.heap.object_count() < MOST_OBJECTS * 3 / 4
            && self.room_for(sig).is_some_and(|room| room > 0);
        let mut variants: Vec<SigId> = growth.variants(sig).collect();
        variants.retain(|&variant| growth.fewest(variant).is_some());
        let wanted: Vec<SigId> = match (has_room, budget) {
            (false, _) => Vec::from_iter(
                (variants.iter().copied())
                    .min_by_key(|&variant| (growth.fewest(variant), growth.field_count(variant))),
            ),
            (true, 0 | 1) if growth.is_recursive(sig) => (variants.iter().copied())
                .filter(|&variant| budget == 1 || growth.fewest(variant) == growth.fewest(sig))
                .collect(),
            (true, _) if growth.is_recursive(sig) => (variants.iter().copied())
                .filter(|&variant| growth.leads_to(variant, sig))
                .collect(),
            (true, _) => Vec::new(),
        };
        let choices = if wanted.is_empty() { variants } else { wanted };
        choices[self.below(choices.len())]
    }

    /// Even parts make a balanced tree, a single part a chain, and random cuts anything between.
    fn split(&mut self, budget: usize, parts: usize) -> Vec<usize> {
        let mut cuts: Vec<usize> = match self.below(4) {
            _ if parts == 0 => return Vec::new(),
            0 => (1..parts).map(|part| budget * part / parts).collect(),
            1 => {
                let taker = self.below(parts);
                (1..parts)
                    .map(|part| if part > taker { budget } else { 0 })
                    .collect()
            }
            _ => (1..parts).map(|_| self.below(budget + 1)).collect(),
        };
        cuts.extend([0, budget]);
        cuts.sort_unstable();
        cuts.windows(2).map(|pair| pair[1] - pair[0]).collect()
    }

    fn slot(&self, owner: SigId, field: usize, is_key: bool, target: Target) -> Slot<'a> {
        Slot {
            target,
            values: self.growth.values.slot(owner, field, is_key),
            ceiling: self.ceilings.of_slot(owner, field, is_key),
        }
    }

    fn value(&mut self, literal: Literal) -> Value {
        match literal {
            Literal::Int(int) => Value::Int(int),
            Literal::Text(text) => self.heap.add_text(&text),
        }
    }
}
