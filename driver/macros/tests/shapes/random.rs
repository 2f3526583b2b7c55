//! Random heaps that fit a schema, numbered breadth-first as a reader numbers them.

use smallscope_runtime::{
    Form, Heap, Hold, Literal, ObjectId, Schema, Shape, SigId, SigKind, Target, Value,
};

/// Past this many objects, a heap grows only where it must.
const SIZE: usize = 12;

pub struct Generator<'s> {
    schema: &'s Schema,
    heap: Heap,
    /// The objects that pointers may share, with their storage.
    shared: Vec<(u32, ObjectId)>,
    state: u64,
}

pub fn heap(schema: &Schema, seed: u64) -> Heap {
    let mut generator = Generator {
        schema,
        heap: Heap::new(schema),
        shared: Vec::new(),
        state: seed,
    };
    let mut next = 0;
    while next < generator.heap.object_count() {
        generator.fill(ObjectId(next as u32));
        next += 1;
    }
    generator.heap
}

impl Generator<'_> {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self
            .state
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        (self.state >> 33) as usize % bound
    }

    fn count(&mut self, most: usize) -> usize {
        match self.heap.object_count() < SIZE {
            true => self.below(most + 2).min(most),
            false => 0,
        }
    }

    fn fill(&mut self, object: ObjectId) {
        for (field, declared) in self
            .schema
            .sig(self.heap.sig(object))
            .fields
            .iter()
            .enumerate()
        {
            let shape = &declared.shape;
            let items = match &shape.form {
                Form::One | Form::Lone => {
                    if shape.form == Form::One || self.count(1) == 1 {
                        let value = self.item(object, shape);
                        self.heap.set(object, field, value);
                    }
                    continue;
                }
                Form::Seq { length } => {
                    let length = length.unwrap_or_else(|| self.count(3));
                    (0..length).map(|_| self.item(object, shape)).collect()
                }
                Form::Set => self.keys(object, shape),
                Form::Map { key } => {
                    let keys = self.keys(object, key).into_iter();
                    keys.flat_map(|key| [key, self.item(object, shape)])
                        .collect()
                }
            };
            *self.heap.items_mut(object, field) = items;
        }
    }

    /// Distinct scalars, in order.
    fn keys(&mut self, owner: ObjectId, shape: &Shape) -> Vec<Value> {
        let mut keys: Vec<_> = (0..self.count(3))
            .map(|_| self.item(owner, shape))
            .collect();
        let content = |key: &Value| match *key {
            Value::Int(int) => Literal::Int(int),
            Value::Text(text) => Literal::Text(self.heap.text(text).into()),
            other => panic!("{other:?} is not a scalar"),
        };
        keys.sort_by_key(content);
        keys.dedup_by_key(|key| content(key));
        keys
    }

    fn item(&mut self, owner: ObjectId, shape: &Shape) -> Value {
        match shape.target {
            Target::Int { .. } => {
                let [min, max] = shape.target.ends(self.schema).unwrap();
                Value::Int([min, max, 1, 2, max - 1][self.below(5)])
            }
            Target::Float(precision) => Value::Int(
                precision
                    .with_bits([0, 1, u64::MAX, 1 << 63, 0x3f80_0000][self.below(5)])
                    .code(),
            ),
            Target::Bool => Value::Int(self.below(2) as i128),
            Target::Char => Value::Int(['a', '\0', 'é', char::MAX][self.below(4)] as i128),
            Target::Enum(id) => {
                Value::Int(self.below(self.schema.enums[id.index()].values.len()) as i128)
            }
            Target::String => {
                let text = ["", "a", "ab", "β"][self.below(4)];
                self.heap.add_text(text)
            }
            Target::Sig(sig) => self.object(owner, shape, sig),
        }
    }

    fn object(&mut self, owner: ObjectId, shape: &Shape, sig: SigId) -> Value {
        let may_share = |&&(storage, other): &&(u32, ObjectId)| {
            storage == shape.storage
                && match shape.hold {
                    Hold::Rc => shape.through_cell || other > owner,
                    hold => !hold.is_sole_owner(),
                }
        };
        let candidates: Vec<_> = self
            .shared
            .iter()
            .filter(may_share)
            .map(|&(_, other)| other)
            .collect();
        if !candidates.is_empty() && (shape.hold == Hold::Weak || self.below(3) == 0) {
            return Value::Object(candidates[self.below(candidates.len())]);
        }
        let sig = match self.schema.sig(sig).kind {
            SigKind::Enum { variants } => {
                SigId(sig.0 + 1 + self.count(variants as usize - 1) as u32)
            }
            _ => sig,
        };
        let object = self.heap.add(self.schema, sig);
        self.shared.push((shape.storage, object));
        Value::Object(object)
    }
}
