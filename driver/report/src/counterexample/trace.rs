//! A counterexample that is a sequence of calls.

use alloy_lite::State as When;
use alloy_lite::words::columns;
use serde::{Deserialize, Serialize};
use smallscope_runtime::{Form, Heap, Schema, SigId, SigKind};

use super::{Content, Counterexample, Datum, State};
use crate::describe::{self, Names};

/// A value's text is cut short past this many bytes, which also ends a cycle.
const LONGEST_VALUE: usize = 400;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trace {
    pub steps: Vec<Step>,
    /// What the spec holds against the last call, unless a fault ended the sequence.
    pub verdict: Option<String>,
    /// Some of the spec's states that fit the calls before the last, and enable that one.
    pub states: Vec<String>,
    pub state_count: usize,
}

/// As Rust would write them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    pub call: String,
    /// None if the call did not return, or its type is `()`.
    pub result: Option<String>,
}

impl Counterexample {
    /// Of a check of sequences, each call as Rust would write it.
    pub fn calls(&self) -> impl Iterator<Item = &str> {
        let steps = self.0.trace.iter().flat_map(|trace| &trace.steps);
        steps.map(|step| step.call.as_str())
    }
}

impl Trace {
    /// The calls with their results, and the states that were left.
    pub fn text(&self) -> String {
        let row = |(step, number): (&Step, usize)| {
            let result = step.result.iter().map(|result| format!("-> {result}"));
            let cells = [format!("{number}."), step.call.clone()];
            cells.into_iter().chain(result).collect()
        };
        let rows: Vec<Vec<String>> = self.steps.iter().zip(1..).map(row).collect();
        let mut lines = vec![
            if rows.is_empty() {
                "calls: none"
            } else {
                "calls:"
            }
            .to_owned(),
        ];
        let indented = |line: &String| format!("  {line}");
        lines.extend(columns(&rows, |column| column == 0).iter().map(indented));
        if self.states.iter().any(|state| !state.is_empty()) {
            lines.push(match self.state_count {
                1 => "before the last call, the spec was in the state:".to_owned(),
                count => format!("before the last call, the spec was in one of {count} states:"),
            });
            lines.extend(self.states.iter().map(indented));
            lines.extend((self.state_count > self.states.len()).then(|| "  …".to_owned()));
        }
        lines.join("\n")
    }
}

/// A call and its result, to be written as Rust values.
pub struct Spelled<'s> {
    schema: &'s Schema,
    pub state: State,
}

impl<'s> Spelled<'s> {
    pub fn new(schema: &'s Schema, heap: &Heap) -> Self {
        let heap = heap.unchanged();
        let names = Names::new(schema, &heap, Some(&heap));
        let state = describe::state(schema, &heap, &names, When::After);
        Self { schema, state }
    }

    /// With the arguments that the call consumes, and no result.
    pub fn of_input(schema: &'s Schema, input: &Heap) -> Self {
        let state = describe::input_state(schema, input);
        Self { schema, state }
    }

    pub fn call(&self) -> String {
        self.argument(0)
    }

    pub fn argument(&self, position: usize) -> String {
        let (field, mut text) = (
            &self.schema.sig(SigId::CALL).fields[position],
            String::new(),
        );
        self.content(
            &self.state.arguments[&field.name],
            &field.shape.form,
            &mut text,
        );
        text
    }

    fn content(&self, content: &Content, form: &Form, text: &mut String) {
        let data = content.data();
        let (open, close) = match form {
            Form::One => ("", ""),
            Form::Lone if data.is_empty() => ("None", ""),
            Form::Lone => ("Some(", ")"),
            Form::Seq { .. } => ("[", "]"),
            Form::Set | Form::Map { .. } => ("{", "}"),
        };
        *text += open;
        for (position, datum) in data.into_iter().enumerate() {
            *text += match (position, form) {
                (0, _) => "",
                (_, Form::Map { .. }) if position % 2 == 1 => ": ",
                _ => ", ",
            };
            if text.len() > LONGEST_VALUE {
                text.push('…');
                break;
            }
            self.datum(datum, text);
        }
        *text += close;
    }

    pub fn datum(&self, datum: &Datum, text: &mut String) {
        let object = self.state.object(datum);
        let sig = |name: &String| {
            self.schema
                .sigs
                .iter()
                .skip(1)
                .find(|sig| sig.name == *name)
        };
        let Some((object, sig)) = object.and_then(|object| Some((object, sig(&object.sig)?)))
        else {
            return *text += &datum.to_string();
        };
        let is_named =
            |field: &smallscope_runtime::Field| field.rust_name.parse::<usize>().is_err();
        let has_names = sig.kind != SigKind::Wrapper && sig.fields.iter().any(is_named);
        *text += match sig.kind {
            SigKind::Variant { .. } => &sig.rust_name,
            SigKind::Tuple | SigKind::Wrapper => "",
            _ => &sig.name,
        };
        let (open, close) = match sig.kind {
            SigKind::Wrapper if sig.fields.is_empty() => ("(", ")"),
            SigKind::Wrapper => ("", ""),
            _ if sig.fields.is_empty() => ("", ""),
            _ if has_names => (" { ", " }"),
            _ => ("(", ")"),
        };
        *text += open;
        for (position, field) in sig.fields.iter().enumerate() {
            *text += if position == 0 { "" } else { ", " };
            if has_names {
                *text += &format!("{}: ", field.rust_name);
            }
            self.content(&object.fields[&field.name], &field.shape.form, text);
        }
        *text += close;
    }
}
