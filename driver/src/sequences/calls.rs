//! The calls that a sequence may have, and the results that were seen, each kept once.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallscope_runtime::{Heap, ObjectId, Schema, Value, Wire};
use smallscope_translate::Interrupt;

use crate::Error;
use crate::inputs::for_each_heap;
use crate::run::is_same_input;
use smallscope_plan::{Plan, operation_of};

const MAX_CALLS: usize = 50_000;

alloy_lite::index_type!(
    /// An operation with its arguments.
    pub(crate) Call
);
alloy_lite::index_type!(
    /// What some call returned.
    pub(super) Output
);

pub(super) struct Calls {
    pub heaps: Vec<Heap>,
    /// The first this many are those of the scope. The others come from saved sequences.
    in_scope: usize,
}

impl Calls {
    /// By operation, and then smallest first. `None` if it was interrupted.
    pub fn of(plan: &Plan, interrupt: &Interrupt) -> Result<Option<Self>, Error> {
        let (enough, mut heaps) = (Interrupt::default(), Vec::new());
        for_each_heap(plan, &enough, |heap| {
            heaps.extend(heap.cloned());
            if heaps.len() > MAX_CALLS || interrupt.is_raised() {
                enough.raise();
            }
        })?;
        if heaps.len() > MAX_CALLS {
            return Err(Error::new(format!(
                "there are more than {MAX_CALLS} different calls; lower the scope, and set `depth` apart from it"
            )));
        }
        heaps.sort_by_key(|heap| operation_of(&plan.schema, heap));
        let in_scope = heaps.len();
        Ok((!enough.is_raised()).then_some(Self { heaps, in_scope }))
    }

    pub fn in_scope(&self) -> impl Iterator<Item = Call> + use<> {
        (0..self.in_scope).map(Call::new)
    }

    pub fn heap(&self, call: Call) -> &Heap {
        &self.heaps[call.index()]
    }

    pub fn add(&mut self, schema: &Schema, call: Heap) -> Call {
        let mut known = self.heaps.iter();
        let position = known.position(|known| is_same_input(schema, known, &call));
        Call::new(position.unwrap_or_else(|| {
            self.heaps.push(call);
            self.heaps.len() - 1
        }))
    }
}

/// Its clones share one table.
#[derive(Clone, Default)]
pub(super) struct Outputs(Rc<RefCell<Table>>);

#[derive(Default)]
struct Table {
    heaps: Vec<Rc<Heap>>,
    by_bytes: FxHashMap<Vec<u8>, Output>,
}

impl Outputs {
    /// `None` if `bytes` are no heap's.
    pub fn of_bytes(&self, bytes: &[u8]) -> Option<Output> {
        let table = &mut *self.0.borrow_mut();
        if let Some(&known) = table.by_bytes.get(bytes) {
            return Some(known);
        }
        let output = Output::new(table.heaps.len());
        table.heaps.push(Rc::new(Heap::decode(&mut &*bytes)?));
        table.by_bytes.insert(bytes.to_vec(), output);
        Some(output)
    }

    pub fn heap(&self, output: Output) -> Rc<Heap> {
        Rc::clone(&self.0.borrow().heaps[output.index()])
    }
}

/// Copies the objects of `from` into `to`, and gives the items of the root's `field` as `to` has them.
pub(super) fn graft(schema: &Schema, to: &mut Heap, from: &Heap, field: usize) -> Vec<Value> {
    let offset = to.object_count() as u32 - 1;
    let moved = |to: &mut Heap, object, field| -> Vec<Value> {
        let item = |item: &Value| match *item {
            Value::Object(ObjectId(number)) => Value::Object(ObjectId(number + offset)),
            Value::Text(text) => to.add_text(from.text(text)),
            plain => plain,
        };
        from.items(object, field).iter().map(item).collect()
    };
    for object in from.objects().skip(1) {
        let copy = to.add(schema, from.sig(object));
        for field in 0..from.slots(object).len() {
            let items = moved(to, object, field);
            fill(schema, to, copy, field, items);
        }
    }
    moved(to, ObjectId::ROOT, field)
}

pub(super) fn fill(
    schema: &Schema,
    heap: &mut Heap,
    owner: ObjectId,
    field: usize,
    items: Vec<Value>,
) {
    let form = &schema.sig(heap.sig(owner)).fields[field].shape.form;
    match items[..] {
        [] => {}
        [only] if !form.is_collection() => heap.set(owner, field, only),
        _ => *heap.items_mut(owner, field) = items,
    }
}

/// One heap that has both a call and what it returned.
pub(super) fn with_output(schema: &Schema, call: &Heap, output: Option<&Heap>) -> Heap {
    let mut heap = call.clone();
    if let (Some(field), Some(output)) = (schema.result(), output) {
        let items = graft(schema, &mut heap, output, field);
        fill(schema, &mut heap, ObjectId::ROOT, field, items);
    }
    heap
}
