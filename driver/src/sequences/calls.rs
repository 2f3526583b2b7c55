//! The calls that a sequence may have, and the results that were seen, each kept once.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallscope_plan::{Error, Plan, operation_names, operation_of};
use smallscope_runtime::{Heap, ObjectId, Schema, Value};
use smallscope_translate::Interrupt;

use crate::explain::sequence_schema;
use crate::heaps::{bytes_of, reachable};
use crate::listing::for_each_heap;
use crate::stop::Stop;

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
    schema: Schema,
    heaps: Vec<Heap>,
    /// By the bytes of its heap, numbered breadth-first.
    by_bytes: FxHashMap<Vec<u8>, Call>,
    /// Those of the scope, which come first.
    by_operation: Vec<Rc<[Call]>>,
    in_scope: usize,
}

/// The first inputs of `plan`, smallest first. There is one more than `limit` if it has more.
pub(super) fn list(plan: &Plan, limit: usize, interrupt: &Interrupt) -> Result<Vec<Heap>, Stop> {
    let (enough, mut heaps) = (Interrupt::default(), Vec::new());
    for_each_heap(plan, &enough, |heap| {
        heaps.extend(heap.filter(|_| heaps.len() <= limit).cloned());
        if heaps.len() > limit || interrupt.is_raised() {
            enough.raise();
        }
    })?;
    (!interrupt.is_raised())
        .then_some(heaps)
        .ok_or(Stop::Interrupted)
}

impl Calls {
    /// By operation, and then smallest first.
    pub fn of(plan: &Plan, interrupt: &Interrupt) -> Result<Self, Stop> {
        let (schema, mut heaps) = (&plan.schema, list(plan, MAX_CALLS, interrupt)?);
        if heaps.len() > MAX_CALLS {
            return Err(Error::new(format!("there are more than {MAX_CALLS} different calls; lower the scope, and set `depth` apart from it")).into());
        }
        heaps.sort_by_key(|heap| operation_of(schema, heap));
        let calls = || (0..heaps.len()).map(Call::new).zip(&heaps);
        let of_operation = |operation| {
            let own = calls().filter(|(_, heap)| operation_of(schema, heap) == operation);
            own.map(|(call, _)| call).collect()
        };
        Ok(Self {
            schema: schema.clone(),
            by_bytes: calls()
                .map(|(call, heap)| (bytes_of(&reachable(schema, heap)), call))
                .collect(),
            by_operation: (0..operation_names(schema).len())
                .map(of_operation)
                .collect(),
            in_scope: heaps.len(),
            heaps,
        })
    }

    pub fn in_scope(&self) -> impl Iterator<Item = Call> + use<> {
        (0..self.in_scope).map(Call::new)
    }

    pub fn is_in_scope(&self, call: Call) -> bool {
        call.index() < self.in_scope
    }

    /// Those of the scope.
    pub fn of_operation(&self, operation: usize) -> Rc<[Call]> {
        Rc::clone(&self.by_operation[operation])
    }

    pub fn heap(&self, call: Call) -> &Heap {
        &self.heaps[call.index()]
    }

    pub fn add(&mut self, call: &Heap) -> Call {
        let call = reachable(&self.schema, call);
        *self.by_bytes.entry(bytes_of(&call)).or_insert_with(|| {
            self.heaps.push(call);
            Call::new(self.heaps.len() - 1)
        })
    }
}

/// A whole sequence as one input of the [`sequence_schema`]. `schema` is that of one call.
pub(super) fn joined(schema: &Schema, calls: &Calls, sequence: &[Call]) -> Heap {
    let schema = &sequence_schema(schema);
    let mut whole = Heap::new(schema);
    let items = sequence
        .iter()
        .flat_map(|&call| graft(schema, &mut whole, calls.heap(call), 0));
    let items = items.collect();
    fill(schema, &mut whole, ObjectId::ROOT, 0, items);
    whole
}

/// The inverse of [`joined`].
pub(super) fn split(schema: &Schema, whole: &Heap) -> Vec<Heap> {
    let mut one = Heap::new(schema);
    let items = graft(schema, &mut one, whole, 0);
    let call = |item| {
        one.set(ObjectId::ROOT, 0, item);
        reachable(schema, &one)
    };
    items.into_iter().map(call).collect()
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
    pub fn add(&self, output: Heap) -> Output {
        let Table { heaps, by_bytes } = &mut *self.0.borrow_mut();
        *by_bytes.entry(bytes_of(&output)).or_insert_with(|| {
            heaps.push(Rc::new(output));
            Output::new(heaps.len() - 1)
        })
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
