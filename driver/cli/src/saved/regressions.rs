//! A regression file's inputs in the form that `show` and `eval` take, without the Rust types.

use std::collections::BTreeMap;

use smallscope::Error;
use smallscope_report::counterexample::VERSION;
use smallscope_report::regressions::{Regressions, Saved, Types};
use smallscope_report::{Content, Datum, FieldType, Form, Object, Record, Signature, State};

type Fields = BTreeMap<String, Content>;

pub struct SavedInput {
    /// How it failed when it was saved.
    pub failure: String,
    /// It has no size and no outcome.
    pub record: Record,
}

/// `text` is that of the regression file `name`.
pub fn saved_inputs(name: &str, text: &str) -> Result<Vec<SavedInput>, Error> {
    let Regressions { inputs, types, .. } = Regressions::parse(name, text).map_err(Error::new)?;
    let view = |saved: Saved| {
        let types = types.get(&saved.check).cloned();
        SavedInput::new(saved, types.unwrap_or_default())
    };
    Ok(inputs.into_iter().map(view).collect())
}

/// Adds what `state` has and `types` lack, as after an edit by hand or a change of the types.
fn complete(types: &mut Types, state: &State) {
    types
        .parameters
        .retain(|parameter| state.arguments.contains_key(&parameter.name));
    add_fields(&mut types.parameters, &[&state.arguments], "univ", state);
    for Object { sig, .. } in &state.objects {
        if types.signatures.iter().all(|known| known.name != *sig) {
            types.signatures.push(Signature {
                name: sig.clone(),
                extends: None,
                fields: Vec::new(),
            });
        }
    }
    for Signature { name, fields, .. } in &mut types.signatures {
        let objects = state.objects.iter().filter(|object| object.sig == *name);
        let owners: Vec<&Fields> = objects.map(|object| &object.fields).collect();
        add_fields(fields, &owners, name, state);
    }
}

impl SavedInput {
    fn new(saved: Saved, mut types: Types) -> Self {
        let mut before = saved.state;
        // `Node$10` goes after `Node$9`.
        before
            .objects
            .sort_by(|a, b| (&a.sig, a.name.len()).cmp(&(&b.sig, b.name.len())));

        complete(&mut types, &before);
        Self {
            failure: saved.failure,
            record: Record {
                version: VERSION,
                name: saved.check,
                spec: types.spec,
                scope: saved.scope,
                parameters: types.parameters,
                signatures: types.signatures,
                before,
                ..Record::default()
            },
        }
    }
}

/// The values tell each missing field's type. One that holds none is taken to lead to `otherwise`.
fn add_fields(known: &mut Vec<FieldType>, owners: &[&Fields], otherwise: &str, state: &State) {
    for name in owners.iter().flat_map(|fields| fields.keys()) {
        if known.iter().any(|field| field.name == *name) {
            continue;
        }
        let contents = owners.iter().filter_map(|fields| fields.get(name));
        let fullest = contents.max_by_key(|content| content.data().len());
        let form = match fullest {
            Some(Content::Items(_)) => Form::Seq,
            Some(Content::Entries(_)) => Form::Map,
            _ => Form::Lone,
        };
        let target = match fullest.and_then(|content| content.data().pop()) {
            None => otherwise,
            Some(Datum::Int(_) | Datum::Huge(_)) => "Int",
            Some(Datum::Float(float)) => float.precision().name(),
            Some(Datum::Bool(_)) => "Bool",
            Some(Datum::Char(_)) => "Char",
            Some(Datum::Text(_)) => "String",
            Some(named) => state.object(named).map_or("univ", |object| &object.sig),
        };
        known.push(FieldType {
            name: name.clone(),
            form,
            target: target.to_owned(),
            key: None,
            is_inline: false,
        });
    }
}
