//! From a saved input back to a heap, if it still fits the types.

use std::collections::BTreeMap;

use smallscope_runtime::{
    Form, Heap, Hold, ObjectId, Passing, Representation, Schema, Shape, SigId, SigKind, Target,
    Value,
};

use crate::{Content, Datum, Object, State, StoredRepresentation};

type Fields = BTreeMap<String, Content>;

/// Building an input recurses along the links that own their objects.
pub const MAX_DEPTH: usize = 1024;
/// A contract saves no input with more objects, so none of its inputs is too deep.
pub const MAX_OBJECTS: usize = MAX_DEPTH;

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

fn representation(
    schema: &Schema,
    stored: Option<&StoredRepresentation>,
) -> Result<Representation, String> {
    let field = |name: &String| {
        schema
            .sig(SigId::CALL)
            .fields
            .iter()
            .position(|own| own.name == *name)
    };
    Ok(match stored {
        None => Representation::Usual,
        Some(StoredRepresentation::SpareCapacity) => Representation::SpareCapacity,
        Some(StoredRepresentation::Wrapped) => Representation::Wrapped,
        Some(StoredRepresentation::Borrowed) => Representation::Borrowed,
        Some(StoredRepresentation::Aliased(first, second)) => {
            let fields = field(first)
                .zip(field(second))
                .map(|(a, b)| (a.min(b), a.max(b)));
            let (a, b) = fields
                .filter(|&(a, b)| schema.can_alias(a, b))
                .ok_or_else(|| {
                    format!("`{first}` and `{second}` are not two `&` parameters of one type")
                })?;
            Representation::Aliased(a, b)
        }
    })
}

/// How deeply a2j recurses: it builds each object where an owning link first leads to it.
fn depth(schema: &Schema, heap: &Heap) -> usize {
    let mut is_built = vec![false; heap.object_count()];
    let mut deepest = 0;
    let mut pending = Vec::from_iter(heap.objects().map(|object| (object, 0)));
    pending.reverse();
    while let Some((object, depth)) = pending.pop() {
        if std::mem::replace(&mut is_built[object.index()], true) {
            continue;
        }
        deepest = deepest.max(depth);
        let first_child = pending.len();
        for (index, field) in schema.sig(heap.sig(object)).fields.iter().enumerate() {
            let shapes = field.shape.key().into_iter().chain([&field.shape]).cycle();
            for (&item, shape) in heap.items(object, index).iter().zip(shapes) {
                if let Value::Object(child) = item
                    && (shape.hold.is_sole_owner() || shape.hold == Hold::Rc)
                {
                    pending.push((child, depth + 1));
                }
            }
        }
        pending[first_child..].reverse();
    }
    deepest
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
        let representation = representation(schema, state.representation.as_ref())?;
        restorer.heap.set_representation(representation);
        let mut next = 0;
        while let Some(&fields) = restorer.fields.get(next) {
            restorer.fill(ObjectId(next as u32), fields)?;
            next += 1;
        }
        if let Representation::Aliased(first, second) = representation {
            restorer.heap.repeat_argument(first, second);
        }
        if depth(schema, &restorer.heap) > MAX_DEPTH {
            return Err(format!("its objects are nested more than {MAX_DEPTH} deep"));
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
            let is_alias = matches!(self.heap.representation(), Representation::Aliased(_, second) if second == index);
            if object == ObjectId::ROOT && (self.is_after && is_consumed || is_alias) {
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
            keys.windows(2).all(|pair| pair[0] != pair[1])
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
        let data = fits.then(|| content.data())?;
        let rows = data.len() / (1 + shape.key().iter().len());
        (rows <= shape.capacity.unwrap_or(usize::MAX)).then_some(())?;
        let data = data.into_iter().zip(shapes);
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
