//! Schemas and heaps in their self-describing form.

use std::collections::BTreeMap;

use smallscope_runtime::{
    self as runtime, Heap, Hold, ObjectId, Passing, Representation, Schema, Shape, SigId, SigKind,
    Target, Value,
};

use crate::counterexample::VERSION;
use crate::{
    Content, Datum, FieldType, Form, Object, Record, Signature, State, StoredRepresentation,
};

/// One name for each object of either state.
pub struct Names {
    /// Those before the call, then the new ones.
    by_number: Vec<String>,
    numbers_after: Vec<usize>,
}

impl Names {
    pub fn new(schema: &Schema, before: &Heap, after: Option<&Heap>) -> Self {
        let mut numbers_after = Vec::new();
        if let Some(after) = after {
            after.number_after(before, &mut numbers_after);
        }
        let is_new = |object: &ObjectId| numbers_after[object.index()] >= before.object_count();
        let new = after.into_iter().flat_map(|after| {
            after
                .objects()
                .filter(is_new)
                .map(|object| after.sig(object))
        });
        let mut counts = vec![0; schema.sigs.len()];
        let name = |sig: SigId| {
            counts[sig.index()] += 1;
            if sig == SigId::CALL {
                "Call".to_owned()
            } else {
                format!("{}${}", schema.sig(sig).name, counts[sig.index()] - 1)
            }
        };
        let by_number = before
            .objects()
            .map(|object| before.sig(object))
            .chain(new)
            .map(name)
            .collect();
        Self {
            by_number,
            numbers_after,
        }
    }

    pub fn of_number(&self, number: usize) -> &str {
        &self.by_number[number]
    }

    pub fn before(&self, object: ObjectId) -> &str {
        self.of_number(object.index())
    }

    pub fn after(&self, object: ObjectId) -> &str {
        self.of_number(self.numbers_after[object.index()])
    }
}

pub fn signatures(schema: &Schema) -> Vec<Signature> {
    let types = schema.sig_ids().skip(1).map(|sig| Signature {
        name: schema.sig(sig).name.clone(),
        extends: match schema.sig(sig).kind {
            SigKind::Variant { of } => Some(schema.sig(of).name.clone()),
            _ => None,
        },
        fields: field_types(schema, sig),
    });
    let plain = |name: &String, extends: Option<&String>| Signature {
        name: name.clone(),
        extends: extends.cloned(),
        fields: Vec::new(),
    };
    let enums = schema.enums.iter().flat_map(|item| {
        let values = item
            .values
            .iter()
            .map(move |value| plain(value, Some(&item.name)));
        [plain(&item.name, None)].into_iter().chain(values)
    });
    types.chain(enums).collect()
}

pub fn field_types(schema: &Schema, sig: SigId) -> Vec<FieldType> {
    let target = |shape: &Shape| match shape.target {
        Target::Int { .. } => "Int".to_owned(),
        Target::Float(precision) => precision.name().to_owned(),
        Target::Bool => "Bool".to_owned(),
        Target::Char => "Char".to_owned(),
        Target::String => "String".to_owned(),
        Target::Enum(id) => schema.enums[id.index()].name.clone(),
        Target::Sig(sig) => schema.sig(sig).name.clone(),
    };
    let is_inline = |shape: &Shape| shape.sig().is_some() && shape.hold == Hold::Inline;
    let field_type = |runtime::Field { name, shape, .. }: &runtime::Field| FieldType {
        name: name.clone(),
        form: match shape.form {
            runtime::Form::One => Form::One,
            runtime::Form::Lone => Form::Lone,
            runtime::Form::Seq { .. } => Form::Seq,
            runtime::Form::Set => Form::Set,
            runtime::Form::Map { .. } => Form::Map,
        },
        target: target(shape),
        key: shape.key().map(target),
        is_inline: is_inline(shape) || shape.key().is_some_and(is_inline),
    };
    schema.sig(sig).fields.iter().map(field_type).collect()
}

/// The types and the states alone.
pub fn unjudged(schema: &Schema, before: &Heap, after: Option<&Heap>) -> Record {
    let names = Names::new(schema, before, after);
    Record {
        version: VERSION,
        parameters: field_types(schema, SigId::CALL),
        signatures: signatures(schema),
        before: state(schema, before, &names, alloy_lite::State::Before),
        after: after.map(|after| state(schema, after, &names, alloy_lite::State::After)),
        ..Record::default()
    }
}

pub fn input_state(schema: &Schema, heap: &Heap) -> State {
    state_alone(schema, heap, alloy_lite::State::Before)
}

/// Its objects are named without regard to the other state.
pub fn state_alone(schema: &Schema, heap: &Heap, when: alloy_lite::State) -> State {
    let names = Names::new(schema, heap, Some(&heap.unchanged()));
    state(schema, heap, &names, when)
}

pub fn state(schema: &Schema, heap: &Heap, names: &Names, when: alloy_lite::State) -> State {
    let is_after = when == alloy_lite::State::After;
    let name = |object| {
        if is_after {
            names.after(object)
        } else {
            names.before(object)
        }
        .to_owned()
    };
    let datum = |value: Value, shape: &Shape| match (value, shape.target) {
        (Value::Object(object), _) => Datum::Name(name(object)),
        (Value::Text(text), _) => Datum::Text(heap.text(text).to_owned()),
        (Value::Int(int), Target::Bool) => Datum::Bool(int != 0),
        (Value::Int(int), Target::Char) => {
            char::from_u32(int as u32).map_or(Datum::Int(int), Datum::Char)
        }
        (Value::Int(index), Target::Enum(id)) => {
            Datum::Name(schema.enums[id.index()].values[index as usize].clone())
        }
        (Value::Int(code), Target::Float(precision)) => {
            precision.float(code).map_or(Datum::Int(code), Datum::Float)
        }
        (Value::Int(int), target) if target.is_wrapped(int) => Datum::Huge(int as u128),
        (Value::Int(int), _) => Datum::Int(int),
        (Value::None | Value::List(_), _) => Datum::Name("none".to_owned()),
    };
    let content = |items: &[Value], shape: &Shape| match (&shape.form, items) {
        (runtime::Form::One | runtime::Form::Lone, []) => Content::Nothing,
        (runtime::Form::One | runtime::Form::Lone, &[item]) => Content::One(datum(item, shape)),
        (runtime::Form::Map { key }, [_, ..]) => Content::Entries(
            items
                .as_chunks()
                .0
                .iter()
                .map(|&[first, second]| (datum(first, key), datum(second, shape)))
                .collect(),
        ),
        _ => Content::Items(items.iter().map(|&item| datum(item, shape)).collect()),
    };
    let fields = |object: ObjectId| -> BTreeMap<String, Content> {
        let exists = |index: usize| match schema.parameters.get(index) {
            _ if object != ObjectId::ROOT => true,
            Some(passing) => !is_after || *passing != Passing::Value,
            None => is_after,
        };
        let fields = schema
            .sig(heap.sig(object))
            .fields
            .iter()
            .enumerate()
            .filter(|&(index, _)| exists(index));
        fields
            .map(|(index, field)| {
                (
                    field.name.clone(),
                    content(heap.items(object, index), &field.shape),
                )
            })
            .collect()
    };
    let object = |object| Object {
        name: name(object),
        sig: schema.sig(heap.sig(object)).name.clone(),
        fields: fields(object),
    };
    State {
        arguments: fields(ObjectId::ROOT),
        objects: heap.objects().skip(1).map(object).collect(),
        representation: representation(schema, heap.representation()).filter(|_| !is_after),
    }
}

pub fn representation(
    schema: &Schema,
    representation: Representation,
) -> Option<StoredRepresentation> {
    let name = |field: usize| {
        schema
            .sig(SigId::CALL)
            .fields
            .get(field)
            .map_or_else(|| field.to_string(), |own| own.name.clone())
    };
    match representation {
        Representation::SpareCapacity => Some(StoredRepresentation::SpareCapacity),
        Representation::Wrapped => Some(StoredRepresentation::Wrapped),
        Representation::Borrowed => Some(StoredRepresentation::Borrowed),
        Representation::Aliased(first, second) => {
            Some(StoredRepresentation::Aliased(name(first), name(second)))
        }
        _ => None,
    }
}
