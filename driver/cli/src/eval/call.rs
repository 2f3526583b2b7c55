//! A counterexample as signatures and relations, as its check saw them.

use std::collections::BTreeMap;

use alloy_lite::{Document, Integers, limits};
use smallscope::Error;
use smallscope_plan::{by_value, unqualified};
use smallscope_report::{Content, Context, Datum, FieldType, Form, Record, Signature, State};

use super::world::{Relations, World};

/// The `one` signature whose fields are the arguments. No Rust type can have this name.
pub(super) const CALL: &str = "Call\"";

impl World {
    pub fn of_call(
        record: &Record,
        context: Option<&Context>,
        spec: Document,
    ) -> Result<Self, Error> {
        let mut spec = spec.for_code();
        let has_by_value = by_value::is_used(&spec);
        spec.append(
            "<the Rust types>",
            &declarations(record, &spec, has_by_value),
        )?;
        // A consumed argument and the result exist in one state, and a check reads them there.
        let relations = |state: &State, other: Option<&State>| {
            let mut arguments = other
                .map(|other| other.arguments.clone())
                .unwrap_or_default();
            arguments.extend(state.arguments.clone());
            let mut relations = relations(
                record,
                &State {
                    arguments,
                    objects: state.objects.clone(),
                    representation: None,
                },
            );
            relations.extend(has_by_value.then(|| {
                (
                    format!("{CALL}.{}\"", by_value::NAME),
                    contents(record, state),
                )
            }));
            relations
        };
        let integers = match context {
            Some(context) => context
                .integers
                .iter()
                .map(|text| text.parse())
                .collect::<Result<_, _>>(),
            None => Ok((0..record.scope.min(limits::MAX_SCOPE) as i128).collect()),
        };
        let values: Vec<i128> = integers
            .map_err(|error| Error::new(format!("the saved integers are damaged: {error}")))?;
        let longest_input = context
            .map_or(record.scope, |context| context.max_seq)
            .max(longest_sequence(record, &record.before));
        let output = record.after.as_ref();
        let longest_output = output.map_or(0, |after| longest_sequence(record, after));
        let variable = |field: &FieldType| (field.name.clone(), format!("{CALL}.{}\"", field.name));
        Self {
            spec,
            before: relations(&record.before, record.after.as_ref()),
            after: record
                .after
                .as_ref()
                .map(|after| relations(after, Some(&record.before))),
            is_call: true,
            why_one_state: match record.fault {
                Some(_) => "the call did not return",
                None => "only the input was saved",
            },
            integers: Integers::Exact { values },
            strings: context
                .map(|context| context.strings.clone())
                .unwrap_or_default(),
            max_seq: longest_input.max(longest_output),

            variables: record.parameters.iter().map(variable).collect(),
        }
        .checked()
    }
}

/// The signatures that the spec leaves to the Rust types.
fn declarations(record: &Record, spec: &Document, has_by_value: bool) -> String {
    let declared = spec.declared_sigs();
    let is_declared = |name: &str| declared.iter().any(|sig| unqualified(&sig.name) == name);
    let missing = record
        .signatures
        .iter()
        .filter(|signature| !is_declared(&signature.name));
    let mut lines: Vec<String> = missing
        .map(|signature| declaration(record, signature))
        .collect();
    let mut of_call = fields(&record.parameters, "\"");
    if has_by_value {
        of_call += &format!(", {}\": univ -> lone String", by_value::NAME);
        lines.push(format!(
            "fun {0}: univ -> String {{ {CALL}.{0}\" }}",
            by_value::NAME
        ));
    }
    lines.push(format!("one sig {CALL} {{ {of_call} }}"));
    let opens_booleans = spec
        .sources()
        .files()
        .iter()
        .any(|file| file.is_library && file.name == "util/boolean.als");
    let is_taken = |name: &str| {
        is_declared(name)
            || record
                .signatures
                .iter()
                .any(|signature| signature.name == name)
    };
    if !opens_booleans && !["Bool", "False", "True"].into_iter().any(is_taken) {
        lines.push("abstract sig Bool {} one sig False, True extends Bool {}".to_owned());
    }
    lines.join("\n")
}

fn declaration(record: &Record, signature: &Signature) -> String {
    let is_enum = record
        .signatures
        .iter()
        .any(|other| other.extends.as_ref() == Some(&signature.name));
    let qualifier = match signature {
        _ if is_enum => "abstract ",
        _ if is_enum_value(record, signature) => "one ",
        _ => "",
    };
    let parent = signature
        .extends
        .as_ref()
        .map(|parent| format!(" extends {parent}"));
    format!(
        "{qualifier}sig {}{} {{ {} }}",
        signature.name,
        parent.unwrap_or_default(),
        fields(&signature.fields, "")
    )
}

/// Whether it is a variant of an enum without data.
fn is_enum_value(record: &Record, signature: &Signature) -> bool {
    let states = [&record.before].into_iter().chain(&record.after);
    let mut variants = record
        .signatures
        .iter()
        .filter(|other| other.extends == signature.extends);
    let has_objects = |variant: &Signature| {
        states
            .clone()
            .flat_map(|state| &state.objects)
            .any(|object| object.sig == variant.name)
    };
    signature.extends.is_some()
        && variants.all(|variant| variant.fields.is_empty() && !has_objects(variant))
}

fn fields(fields: &[FieldType], suffix: &str) -> String {
    let sig = |name: &str| {
        if name == "Char" {
            "Int".to_owned()
        } else {
            name.to_owned()
        }
    };
    let field = |field: &FieldType| {
        let multiplicity = match field.form {
            Form::One => "one".to_owned(),
            Form::Lone => "lone".to_owned(),
            Form::Seq => "seq".to_owned(),
            Form::Set => "set".to_owned(),
            Form::Map => format!("{} -> lone", sig(field.key.as_deref().unwrap_or("univ"))),
        };
        format!(
            "{}{suffix}: {multiplicity} {}",
            field.name,
            sig(&field.target)
        )
    };
    fields.iter().map(field).collect::<Vec<_>>().join(", ")
}

fn relations(record: &Record, state: &State) -> Relations {
    let mut relations = Relations::new();
    for owner in [None].into_iter().chain(state.objects.iter().map(Some)) {
        let (name, sig, suffix) = owner.map_or((CALL, CALL, "\""), |object| {
            (&*object.name, &*object.sig, "")
        });
        let atom = Datum::Name(name.to_owned());
        relations
            .entry(sig.to_owned())
            .or_default()
            .push(vec![atom.clone()]);
        for (field, content) in record.fields(state, owner) {
            let tuples = rows(field, content)
                .into_iter()
                .map(|row| [atom.clone()].into_iter().chain(row).collect());
            relations
                .entry(format!("{sig}.{}{suffix}", field.name))
                .or_default()
                .extend(tuples);
        }
    }
    relations
}

/// The tuples of `byValue`. A saved state does not say which pointers own their targets, so all are
/// followed, but for one that leads back to an object being spelled.
fn contents(record: &Record, state: &State) -> Vec<Vec<Datum>> {
    let by_name = BTreeMap::from_iter(state.objects.iter().map(|object| (&*object.name, object)));
    let mut texts: BTreeMap<String, String> = BTreeMap::new();
    let mut pending = Vec::from_iter(state.objects.iter().map(|own| (own, false)));

    while let Some((object, has_its_parts)) = pending.pop() {
        let fields = record.fields(state, Some(object)).into_iter();
        if has_its_parts {
            let spelled = |datum: &Datum| match datum {
                Datum::Name(name) => texts.get(name).unwrap_or(name).clone(),
                _ => datum.to_string(),
            };
            let field = |(field, content): (&FieldType, &Content)| {
                format!(
                    " {}: [{}]",
                    field.name,
                    Vec::from_iter(content.data().into_iter().map(spelled)).join(", ")
                )
            };
            let text = format!(
                "{} {{{} }}",
                object.sig,
                Vec::from_iter(fields.map(field)).join(",")
            );
            texts.insert(object.name.clone(), text);
        } else if !texts.contains_key(&object.name) {
            texts.insert(object.name.clone(), object.name.clone());
            pending.push((object, true));
            for datum in fields.flat_map(|(_, content)| content.data()) {
                if let Datum::Name(name) = datum {
                    pending.extend(by_name.get(name.as_str()).map(|&part| (part, false)));
                }
            }
        }
    }
    let tuple = |(name, text)| {
        vec![
            Datum::Name(CALL.to_owned()),
            Datum::Name(name),
            Datum::Text(text),
        ]
    };
    texts.into_iter().map(tuple).collect()
}

fn rows(field: &FieldType, content: &Content) -> Vec<Vec<Datum>> {
    let mut rows: Vec<Vec<Datum>> = match content {
        Content::Entries(entries) => entries
            .iter()
            .map(|(key, value)| vec![atom(key), atom(value)])
            .collect(),
        Content::Items(items) if field.form == Form::Seq => items
            .iter()
            .zip(0..)
            .map(|(item, index)| vec![Datum::Int(index), atom(item)])
            .collect(),
        _ => content
            .data()
            .into_iter()
            .map(|item| vec![atom(item)])
            .collect(),
    };
    // This stands for an item that could not be read, such as a dangling pointer.
    rows.retain(|row| !row.contains(&Datum::Name("none".to_owned())));
    rows
}

fn atom(datum: &Datum) -> Datum {
    match *datum {
        Datum::Bool(truth) => Datum::Name(if truth { "True" } else { "False" }.to_owned()),
        Datum::Float(float) => Datum::Int(float.code()),
        Datum::Char(letter) => Datum::Int(u32::from(letter).into()),
        _ => datum.clone(),
    }
}

fn longest_sequence(record: &Record, state: &State) -> usize {
    let owners = [None].into_iter().chain(state.objects.iter().map(Some));
    let sequences = owners
        .flat_map(|owner| record.fields(state, owner))
        .filter(|(field, _)| field.form == Form::Seq);
    let lengths = sequences.map(|(_, content)| content.data().len());
    lengths.max().unwrap_or(0)
}
