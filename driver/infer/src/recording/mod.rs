//! From recordings to the points that inference studies: each type, and each call.

mod files;
mod header;
mod schema;

use std::collections::BTreeMap;
use std::path::PathBuf;

use alloy_lite::words::count;
use smallscope_plan::Error;
use smallscope_report::restore::restore_call;
use smallscope_report::{Content, Datum, State};
use smallscope_runtime::{Field, Form, Heap, Hold, Passing, Schema, Shape, SigId, SigKind};
use smallscope_translate::Interrupt;

use self::files::{Entry, MAX_SIZE, Recording, damaged};
use self::header::Types;
use crate::Stop;

/// All that was recorded of one type or one call.
pub struct Point {
    /// The type's, or the one that the call was recorded under.
    pub name: String,
    /// For a type, that of a call whose only argument is a value of it.
    pub schema: Schema,
    pub of_type: Option<SigId>,
    /// By their size and content, so that the order in which tests ran does not matter.
    samples: BTreeMap<(usize, String), Sample>,
}

pub struct Sample {
    /// Before and after.
    pub states: [Heap; 2],
    /// `file:line`.
    pub origin: String,
}

/// The types come first. Adds a note on what is left out.
pub fn points(
    paths: &[PathBuf],
    interrupt: &Interrupt,
    notes: &mut Vec<String>,
) -> Result<Vec<Point>, Stop> {
    let recordings = files::read_all(paths, interrupt)?;
    let all = shared_types(&recordings)?;
    let mut points: Vec<Point> = Vec::new();
    for recording in &recordings {
        let Recording { path, header, .. } = recording;
        let schema = schema::schema(header, &all);
        let schema = schema.map_err(|fault| damaged(&format!("{path}:1"), &fault))?;
        for entry in &recording.entries {
            Stop::if_raised(interrupt)?;
            add(&mut points, &header.name, &schema, entry)
                .map_err(|fault| damaged(&entry.origin, &fault))?;
        }
        if recording.too_large > 0 {
            let lines = count(recording.too_large, "line");
            notes.push(format!(
                "{path}: left out {lines} with more than {MAX_SIZE} objects and items"
            ));
        }
    }
    if points.is_empty() {
        let message =
            format!("the recordings hold no state with up to {MAX_SIZE} objects and items");
        return Err(Error::new(message).into());
    }
    points.sort_by_key(|point| (point.of_type.is_none(), point.name.clone()));
    Ok(points)
}

/// One spec declares them all, so no name may stand for two.
fn shared_types(recordings: &[Recording]) -> Result<Types, Error> {
    let mut all = Types::default();
    for (position, Recording { path, header, .. }) in recordings.iter().enumerate() {
        let rival = recordings[..position].iter().find_map(|earlier| {
            let theirs = &earlier.header;
            let is_other_call = theirs.name == header.name
                && (&theirs.parameters, &theirs.result) != (&header.parameters, &header.result);
            let clash = theirs.types.clone().merge(&header.types).err();
            let clash = clash.or(is_other_call.then(|| header.name.escape_debug().to_string()));
            Some((&earlier.path, clash?))
        });
        if let Some((earlier, name)) = rival {
            return Err(Error::new(format!(
                "{earlier} and {path} give different types to `{name}`\nIf the code has changed, delete the older file. Otherwise rename one, or name only the files of one."
            )));
        }
        (all.merge(&header.types))
            .map_err(|name| damaged(path, &format!("the name `{name}` is taken")))?;
    }
    Ok(all)
}

fn add(points: &mut Vec<Point>, name: &str, schema: &Schema, entry: &Entry) -> Result<(), String> {
    let fields = &schema.sig(SigId::CALL).fields;
    let only_reads = schema.result().is_none()
        && (schema.parameters.iter()).all(|&passing| passing == Passing::Shared);
    if entry.after.is_none() && !only_reads {
        return Err("it has no state after the call".to_owned());
    }
    for state in [&entry.before].into_iter().chain(&entry.after) {
        let fields = state
            .objects
            .iter()
            .flat_map(|object| object.fields.values());
        let mut data = state
            .arguments
            .values()
            .chain(fields)
            .flat_map(Content::data);
        if let Some(huge) = data.find(|datum| matches!(datum, Datum::Huge(_))) {
            return Err(format!(
                "it holds {huge}, and a spec's integers end at i128::MAX"
            ));
        }
    }
    let sample = |states| Sample {
        states,
        origin: entry.origin.clone(),
    };
    let states = restore_call(schema, &entry.before, entry.after.as_ref())?;
    let is_a_state = only_reads
        && matches!(&fields[..], [only] if only.name == "self" && owned_type(schema, &only.shape).is_some());
    if !is_a_state {
        point(points, name, None, || schema.clone()).add(sample(states));
    }
    for state in [&entry.before].into_iter().chain(&entry.after) {
        for Field { name, shape, .. } in fields {
            let (Some(sig), Some(value @ Content::One(_))) =
                (owned_type(schema, shape), state.arguments.get(name))
            else {
                continue;
            };
            let point = point(points, &schema.sig(sig).name, Some(sig), || {
                alone(schema, shape)
            });
            let state = State {
                arguments: [("self".to_owned(), value.clone())].into(),
                objects: state.objects.clone(),
                representation: None,
            };
            point.add(sample(restore_call(&point.schema, &state, None)?));
        }
    }
    Ok(())
}

fn point<'p>(
    points: &'p mut Vec<Point>,
    name: &str,
    of_type: Option<SigId>,
    schema: impl FnOnce() -> Schema,
) -> &'p mut Point {
    let known = (points.iter()).position(|own| own.name == name && own.of_type == of_type);
    let position = known.unwrap_or_else(|| {
        points.push(Point {
            name: name.to_owned(),
            schema: schema(),
            of_type,
            samples: BTreeMap::new(),
        });
        points.len() - 1
    });
    &mut points[position]
}

/// The user's type of which an argument or a result is a whole value, and so obeys its invariant.
pub fn owned_type(schema: &Schema, shape: &Shape) -> Option<SigId> {
    let is_whole =
        !shape.form.is_collection() && matches!(shape.hold, Hold::Inline | Hold::Box | Hold::Rc);
    shape.sig().filter(|&sig| {
        let own = schema.sig(sig);
        is_whole
            && matches!(own.kind, SigKind::Struct | SigKind::Enum { .. })
            && !own.rust_name.starts_with("core::")
    })
}

fn leads_to_a_cell(schema: &Schema, shape: &Shape) -> bool {
    let (mut pending, mut seen) = (vec![shape], Vec::new());
    while let Some(shape) = pending.pop() {
        if shape.through_cell {
            return true;
        }
        if let Some(target) = shape.sig().filter(|target| !seen.contains(target)) {
            seen.push(target);
            let sigs = schema
                .sig_ids()
                .filter(|&sig| schema.top_level(sig) == target);
            pending.extend(
                sigs.flat_map(|sig| &schema.sig(sig).fields)
                    .map(|own| &own.shape),
            );
        }
    }
    false
}

fn alone(schema: &Schema, shape: &Shape) -> Schema {
    let mut schema = schema.clone();
    schema.parameters = vec![Passing::Shared];
    schema.sigs[SigId::CALL.index()].fields = vec![Field {
        name: "self".to_owned(),
        rust_name: "self".to_owned(),
        shape: Shape {
            form: Form::One,
            ..shape.clone()
        },
    }];
    schema
}

impl Point {
    fn add(&mut self, sample: Sample) {
        let [before, after] = &sample.states;
        let origins = Vec::from_iter(after.objects().map(|object| after.origin(object)));
        let key = (
            before.object_count(),
            format!("{before:?}{after:?}{origins:?}"),
        );
        self.samples.entry(key).or_insert(sample);
    }

    /// Those with the fewest objects first.
    pub fn samples(&self) -> impl ExactSizeIterator<Item = &Sample> {
        self.samples.values()
    }

    /// The parameters, and then the result if there is one.
    pub fn fields(&self) -> &[Field] {
        &self.schema.sig(SigId::CALL).fields
    }

    /// Those that exist before the call.
    pub fn inputs(&self) -> &[Field] {
        &self.fields()[..self.schema.parameters.len()]
    }

    /// Those that the call may set: its result, its `&mut` arguments, and those that lead to a cell.
    pub fn outputs(&self) -> Vec<&Field> {
        let mut passing = self.schema.parameters.iter();
        let is_set = |field: &&Field| match passing.next() {
            None | Some(Passing::Mutable) => true,
            Some(Passing::Shared) => leads_to_a_cell(&self.schema, &field.shape),
            Some(Passing::Value) => false,
        };
        self.fields().iter().filter(is_set).collect()
    }

    /// Those that exist after the call.
    pub fn survivors(&self) -> Vec<&Field> {
        let mut passing = self.schema.parameters.iter();
        let is_left = |_: &&Field| passing.next() != Some(&Passing::Value);
        self.fields().iter().filter(is_left).collect()
    }

    /// What a predicate calls an argument.
    pub fn variable<'f>(&self, field: &'f Field) -> &'f str {
        if self.of_type.is_some() {
            "this"
        } else {
            &field.name
        }
    }
}
