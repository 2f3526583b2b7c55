//! Growing inputs from the parts of those that met a precondition.
//!
//! A precondition in Rust, such as "is a search tree", rejects nearly every large random input. A
//! valid input with one part exchanged is valid far more often, and is then the next to grow.

use std::ops::ControlFlow;

use rustc_hash::FxHashSet;
use smallscope_plan::patterns::normalize;
use smallscope_runtime::{Form, Heap, ObjectId, Value};

use super::{Generator, Growth, weight};
use crate::heaps::{bytes_of, copy_value, reachable};

/// The most objects and items in a spliced input.
const HEAVIEST: usize = 200;
/// The most in a fresh part.
const LARGEST_PART: usize = 4;
/// Splicing begins if fewer than one in this many random inputs are valid.
const RARE: u64 = 4;
/// For each random input that a chain begins with, it may try this many spliced ones.
const CANDIDATES: u64 = 100;
/// And it ends once this many of them were valid.
const VALID: u64 = 16;

/// Runs a candidate, and says whether it was valid.
pub(crate) type Try<'t> = &'t mut dyn FnMut(&Heap) -> ControlFlow<(), bool>;

pub(crate) struct Chain<'a> {
    growth: &'a Growth<'a>,
    generator: Generator<'a>,
    /// The valid inputs so far, lightest first, each with its weight.
    valid: Vec<(usize, Heap)>,
    tried: FxHashSet<Vec<u8>>,
}

impl<'a> Chain<'a> {
    pub fn new(growth: &'a Growth<'a>, generator: Generator<'a>) -> Self {
        Self {
            growth,
            generator,
            valid: Vec::new(),
            tried: FxHashSet::default(),
        }
    }

    /// Tries `count` random inputs of about `size`. If few of them are valid, it goes on to splice.
    pub fn run(&mut self, count: u64, size: usize, attempt: Try) -> ControlFlow<()> {
        let mut rejected = 0;
        for _ in 0..count {
            let input = self.generator.input(size).cloned();
            rejected += u64::from(self.offer(input, attempt)? == Some(false));
        }
        if RARE * (count - rejected) >= count {
            return ControlFlow::Continue(());
        }
        for _ in 0..CANDIDATES * count {
            if self.valid.len() as u64 >= VALID * count {
                break;
            }
            let candidate = self.candidate();
            self.offer(candidate, attempt)?;
        }
        ControlFlow::Continue(())
    }

    /// Whether it is valid, unless it was tried before or breaks a limit.
    fn offer(&mut self, candidate: Option<Heap>, attempt: Try) -> ControlFlow<(), Option<bool>> {
        let is_new = |own: &Heap| self.growth.allows(own) && self.tried.insert(bytes_of(own));
        let Some(candidate) = candidate.filter(is_new) else {
            return ControlFlow::Continue(None);
        };
        let (is_valid, own) = (attempt(&candidate)?, weight(&candidate));
        if is_valid && own <= HEAVIEST {
            let position = self.valid.partition_point(|&(other, _)| other <= own);
            self.valid.insert(position, (own, candidate));
        }
        ControlFlow::Continue(Some(is_valid))
    }

    fn candidate(&mut self) -> Option<Heap> {
        let scale = self.valid.last().map_or(0, |&(weight, _)| weight);
        let size = self.generator.below(LARGEST_PART + 1);
        let fresh = self.generator.part(size, scale)?.clone();
        let (mut host, donor) = match self.generator.below(8) {
            _ if self.valid.is_empty() => return Some(fresh),
            0 => return Some(fresh),
            1 | 2 => (fresh, self.pick()),
            3 | 4 => (self.pick(), self.pick()),
            _ => (self.pick(), fresh),
        };
        self.graft(&mut host, &donor)?;
        normalize(self.growth.schema, &mut host);
        Some(reachable(self.growth.schema, &host))
    }

    /// Half the time it is one of the heaviest few, so that the inputs grow.
    fn pick(&mut self) -> Heap {
        let count = self.valid.len();
        let among = [count, count.min(4)][self.generator.below(2)];
        self.valid[count - 1 - self.generator.below(among)]
            .1
            .clone()
    }

    /// Changes one field of `host`. A link gets any object of its type from `donor`. Another field
    /// gets what the same field has there, which keeps to the values that the user has set.
    fn graft(&mut self, host: &mut Heap, donor: &Heap) -> Option<()> {
        let (growth, schema) = (self.growth, self.growth.schema);
        let fields =
            |object| (0..growth.field_count(host.sig(object))).map(move |own| (object, own));
        let (object, field) = self.one_of(host.objects().flat_map(fields))?;
        let sig = host.sig(object);
        let shape = &schema.sig(sig).fields[field].shape;
        if let Some(target) = shape.sig().filter(|_| !shape.form.is_collection()) {
            let is_alike = |&own: &ObjectId| schema.top_level(donor.sig(own)) == target;
            let part = self.one_of(donor.objects().filter(is_alike))?;
            let part = copy_value(schema, donor, Value::Object(part), host);
            host.set(object, field, part);
            return Some(());
        }
        let twin = self.one_of(donor.objects().filter(|&own| donor.sig(own) == sig))?;
        if !shape.form.is_collection() {
            let value = copy_value(schema, donor, donor.get(twin, field), host);
            host.set(object, field, value);
            return Some(());
        }
        let width = 1 + usize::from(shape.key().is_some());
        let row = self.one_of(donor.items(twin, field).chunks(width))?;
        let row = Vec::from_iter(
            row.iter()
                .map(|&item| copy_value(schema, donor, item, host)),
        );
        let rows = host.items(object, field).len() / width;
        let is_array = matches!(shape.form, Form::Seq { length: Some(_) });
        let replaced = usize::from(is_array || rows > 0 && self.generator.below(4) == 0);
        let start = width * self.generator.below(rows + 1 - replaced);
        host.items_mut(object, field)
            .splice(start..start + width * replaced, row);
        Some(())
    }

    fn one_of<T>(&mut self, items: impl Iterator<Item = T>) -> Option<T> {
        let mut items = Vec::from_iter(items);
        let position = self.generator.below(items.len());
        (position < items.len()).then(|| items.swap_remove(position))
    }
}
