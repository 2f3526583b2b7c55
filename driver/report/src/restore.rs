//! From a saved input back to a heap, if it still fits the types.

use std::collections::BTreeMap;

use smallscope_runtime::{
    Form, Heap, ObjectId, Passing, Schema, Shape, SigId, SigKind, Target, Value,
};

use crate::{Content, Datum, Object, State};

type Fields = BTreeMap<String, Content>;

/// Building an input recurses along its boxes.
pub const MAX_OBJECTS: usize = 1024;

/// The objects are numbered breadth-first. Fails with the first thing that does not fit.
pub fn restore(schema: &Schema, state: &State) -> Result<Heap, String> {
    Ok(Restorer::run(schema, state, false)?.heap)
}

/// The heaps around a call. An object that both states name is one object. With no state after,
/// nothing has changed.
pub fn restore_call(
    schema: &Schema,
    before: &State,
    after: Option<&State>,
) -> Result<[Heap; 2], String> {
    let old = Restorer::run(schema, before, false)?;
    let mut new = Restorer::run(schema, after.unwrap_or(before), after.is_some())?;
    for (name, &object) in &new.named {
        new.heap.set_origin(object, old.named.get(name).copied());
    }
    Ok([old.heap, new.heap])
}

struct Restorer<'a> {
    schema: &'a Schema,
    objects: BTreeMap<&'a str, &'a Object>,
    is_after: bool,
    heap: Heap,
    named: BTreeMap<&'a str, ObjectId>,
    /// By object.
    fields: Vec<&'a Fields>,
}

impl<'a> Restorer<'a> {
    fn run(schema: &'a Schema, state: &'a State, is_after: bool) -> Result<Self, String> {
        let mut restorer = Restorer {
            schema,
            objects: state.objects.iter().map(|own| (&*own.name, own)).collect(),
            is_after,
            heap: Heap::new(schema),
            named: BTreeMap::new(),
            fields: vec![&state.arguments],
        };
        let mut next = 0;
        while let Some(&fields) = restorer.fields.get(next) {
            // Only those that the arguments reach count: a trace's calls are restored one by one.
            if next > MAX_OBJECTS {
                return Err(format!("it has more than {MAX_OBJECTS} objects"));
            }
            restorer.fill(ObjectId(next as u32), fields)?;
            next += 1;
        }
        Ok(restorer)
    }

    fn fill(&mut self, object: ObjectId, saved: &'a Fields) -> Result<(), String> {
        let sig = self.schema.sig(self.heap.sig(object));
        let (fields, prefix) = match object {
            ObjectId::ROOT if self.is_after => (&sig.fields[..], "the argument `".to_owned()),
            ObjectId::ROOT => (
                &sig.fields[..self.schema.parameters.len()],
                "the parameter `".to_owned(),
            ),
            _ => (&sig.fields[..], format!("the field `{}.", sig.name)),
        };
        if let Some(name) =
            (saved.keys()).find(|name| fields.iter().all(|field| field.name != **name))
        {
            return Err(format!("{prefix}{name}` is gone"));
        }
        for (index, field) in fields.iter().enumerate() {
            let is_consumed = self.schema.parameters.get(index) == Some(&Passing::Value);
            if object == ObjectId::ROOT && self.is_after && is_consumed {
                continue;
            }
            let (name, shape) = (&field.name, &field.shape);
            let content = saved
                .get(name)
                .ok_or_else(|| format!("{prefix}{name}` is new"))?;
            let items = (self.items(shape, content))
                .ok_or_else(|| format!("{prefix}{name}` cannot hold {content}"))?;
            match items[..] {
                [only] if !shape.form.is_collection() => self.heap.set(object, index, only),
                [] => {}
                _ => *self.heap.items_mut(object, index) = items,
            }
        }
        Ok(())
    }

    fn items(&mut self, shape: &Shape, content: &'a Content) -> Option<Vec<Value>> {
        let is_distinct = |mut keys: Vec<&Datum>| {
            keys.sort_unstable();
            keys.array_windows().all(|[first, second]| first != second)
        };
        let fits = match (&shape.form, content) {
            (Form::One | Form::Lone, Content::One(_)) | (Form::Lone, Content::Nothing) => true,
            (Form::Seq { length }, Content::Items(items)) => {
                length.is_none_or(|length| length == items.len())
            }
            (Form::Set, Content::Items(items)) => is_distinct(items.iter().collect()),
            (Form::Map { .. }, Content::Items(items)) => items.is_empty(),
            (Form::Map { .. }, Content::Entries(entries)) => {
                is_distinct(entries.iter().map(|entry| &entry.0).collect())
            }
            _ => false,
        };
        let shapes = shape.key().into_iter().chain([shape]).cycle();
        let data = fits.then(|| content.data())?.into_iter().zip(shapes);
        data.map(|(datum, shape)| self.value(shape.target, datum))
            .collect()
    }

    fn value(&mut self, target: Target, datum: &'a Datum) -> Option<Value> {
        match (target, datum) {
            (Target::Int { .. }, &Datum::Int(int)) => (target.admits(self.schema, int)
                && !target.is_wrapped(int))
            .then_some(Value::Int(int)),
            (_, &Datum::Huge(int)) => target
                .is_wrapped(int as i128)
                .then_some(Value::Int(int as i128)),
            (Target::Float(precision), &Datum::Float(float)) => {
                (float.precision() == precision).then_some(Value::Int(float.code()))
            }
            (Target::Bool, &Datum::Bool(truth)) => Some(Value::Int(truth.into())),
            (Target::Char, &Datum::Char(letter)) => Some(Value::Int(letter as i128)),
            (Target::String, Datum::Text(text)) => Some(self.heap.add_text(text)),
            (Target::Enum(id), Datum::Name(name)) => {
                let mut values = self.schema.enums[id.index()].values.iter();
                Some(Value::Int(values.position(|value| value == name)? as i128))
            }
            (Target::Sig(sig), Datum::Name(name)) => self.object(sig, name).map(Value::Object),
            _ => None,
        }
    }

    fn object(&mut self, top_level: SigId, name: &'a str) -> Option<ObjectId> {
        let schema = self.schema;
        let object = *self.objects.get(name)?;
        let sig = schema.sig_ids().find(|&sig| {
            schema.sig(sig).name == object.sig
                && schema.top_level(sig) == top_level
                && !matches!(schema.sig(sig).kind, SigKind::Enum { .. })
        })?;
        if !self.named.contains_key(name) {
            self.fields.push(&object.fields);
            self.named.insert(name, self.heap.add(schema, sig));
        }
        Some(self.named[name])
    }
}
