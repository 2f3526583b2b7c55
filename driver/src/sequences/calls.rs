//! The calls that a sequence may have, and the results that were seen, each kept once.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallscope_plan::{Error, Plan, operation_names, operation_of};
use smallscope_runtime::{Heap, ObjectId, Schema, Value, Wire};
use smallscope_translate::Interrupt;

use crate::explain::sequence_schema;
use crate::heaps::{bytes_of, reachable};
use crate::listing::Listing;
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

/// Its clones share the calls of the scope, which come first.
#[derive(Clone)]
pub(super) struct Calls {
    scope: Arc<Scope>,
    added: Table,
}

struct Scope {
    schema: Schema,
    table: Table,
    by_operation: Vec<Vec<Call>>,
}

/// Heaps, numbered as they come.
#[derive(Clone, Default)]
struct Table {
    heaps: Vec<Heap>,
    by_bytes: FxHashMap<Vec<u8>, usize>,
}

impl Table {
    fn number(&mut self, bytes: &[u8], heap: &Heap) -> usize {
        self.by_bytes.get(bytes).copied().unwrap_or_else(|| {
            self.by_bytes.insert(bytes.to_vec(), self.heaps.len());
            self.heaps.push(heap.clone());
            self.heaps.len() - 1
        })
    }
}

/// The first inputs of `plan`, smallest first. There is one more than `limit` if it has more.
pub(super) fn list(plan: &Plan, limit: usize, interrupt: &Interrupt) -> Result<Vec<Heap>, Stop> {
    let (mut listing, mut heaps) = (Listing::new(plan)?, Vec::new());
    while heaps.len() <= limit
        && let Some(heap) = listing.next(plan, interrupt)?
    {
        heaps.push(heap.clone());
    }
    Ok(heaps)
}

impl Calls {
    /// By operation, and then smallest first.
    pub fn of(plan: &Plan, interrupt: &Interrupt) -> Result<Self, Stop> {
        let (schema, mut heaps) = (&plan.schema, list(plan, MAX_CALLS, interrupt)?);
        if heaps.len() > MAX_CALLS {
            let why = format!(
                "there are more than {MAX_CALLS} different calls; lower the scope, and set `depth` apart from it"
            );
            return Err(Error::new(why).of_the_scope().into());
        }
        heaps.sort_by_key(|heap| operation_of(schema, heap));
        let calls = || (0..heaps.len()).map(Call::new).zip(&heaps);
        let of_operation = |operation| {
            let own = calls().filter(|(_, heap)| operation_of(schema, heap) == operation);
            own.map(|(call, _)| call).collect()
        };
        let by_operation = (0..operation_names(schema).len())
            .map(of_operation)
            .collect();
        let by_bytes = calls()
            .map(|(call, heap)| (bytes_of(&reachable(schema, heap)), call.index()))
            .collect();
        Ok(Self {
            scope: Arc::new(Scope {
                schema: schema.clone(),
                table: Table { heaps, by_bytes },
                by_operation,
            }),
            added: Table::default(),
        })
    }

    pub fn len(&self) -> usize {
        self.scope.table.heaps.len() + self.added.heaps.len()
    }

    pub fn added(&self) -> usize {
        self.added.heaps.len()
    }

    pub fn in_scope(&self) -> impl Iterator<Item = Call> + use<> {
        (0..self.scope.table.heaps.len()).map(Call::new)
    }

    pub fn is_in_scope(&self, call: Call) -> bool {
        call.index() < self.scope.table.heaps.len()
    }

    /// Those of the scope.
    pub fn of_operation(&self, operation: usize) -> &[Call] {
        &self.scope.by_operation[operation]
    }

    pub fn heap(&self, call: Call) -> &Heap {
        let of_the_scope = &self.scope.table.heaps;
        match call.index().checked_sub(of_the_scope.len()) {
            None => &of_the_scope[call.index()],
            Some(added) => &self.added.heaps[added],
        }
    }

    pub fn add(&mut self, call: &Heap) -> Call {
        let (call, table) = (reachable(&self.scope.schema, call), &self.scope.table);
        let bytes = bytes_of(&call);
        let known = table.by_bytes.get(&bytes).copied();
        Call::new(known.unwrap_or_else(|| table.heaps.len() + self.added.number(&bytes, &call)))
    }
}

/// A whole sequence as one input of the [`sequence_schema`]. `schema` is that of one call.
pub(super) fn joined<'h>(schema: &Schema, calls: impl IntoIterator<Item = &'h Heap>) -> Heap {
    let schema = &sequence_schema(schema);
    let mut whole = Heap::new(schema);
    let items = calls
        .into_iter()
        .flat_map(|call| graft(schema, &mut whole, call, 0));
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

#[derive(Default)]
pub(super) struct Outputs {
    table: Table,
    /// Of the latest.
    bytes: Vec<u8>,
}

impl Outputs {
    pub fn add(&mut self, output: &Heap) -> Output {
        self.bytes.clear();
        output.encode(&mut self.bytes);
        Output::new(self.table.number(&self.bytes, output))
    }

    pub fn heap(&self, output: Output) -> &Heap {
        &self.table.heaps[output.index()]
    }

    pub fn len(&self) -> usize {
        self.table.heaps.len()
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
