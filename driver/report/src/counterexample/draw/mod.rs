//! Drawing the two states as text: lists as chains, trees as trees, and all else as a table.

mod changes;
mod excerpt;
mod outline;

use std::collections::{BTreeMap, BTreeSet};

pub use self::changes::Changes;
use self::outline::{Fields, Outline};
use super::{Content, FieldType, Object, Record, State};
use alloy_lite::words::{columns, count};

/// One state, with what is needed to draw it.
#[derive(Clone, Copy)]
struct View<'r> {
    record: &'r Record,
    state: &'r State,
    changes: &'r Changes<'r>,
    /// Those of the input. They are only named, so that a wrong one does not distort the tree.
    back_links: &'r Fields,
}

/// The input, and the output with what the call changed marked.
pub(super) fn states(record: &Record) -> String {
    let indented =
        |lines: Vec<String>| -> String { lines.iter().map(|line| format!("\n  {line}")).collect() };
    let output = record.output();
    let changes = output.map_or_else(Changes::default, |state| Changes::new(record, state));
    let chosen = excerpt::chosen(record, &changes);
    let lines = |state, changes: &Changes| match &chosen {
        Some(chosen) => record.excerpt(state, changes, chosen),
        None => record.lines(state, changes),
    };
    let mut text = format!(
        "input:{}",
        indented(lines(&record.before, &Changes::default()))
    );
    if let Some(state) = output {
        let lines = lines(state, &changes);
        text += &format!("\noutput:{}{}", changes.legend(), indented(lines));
    }
    text
}

impl Record {
    /// The state after the call, if it returned and left anything to see.
    pub fn output(&self) -> Option<&State> {
        self.after
            .as_ref()
            .filter(|state| !state.arguments.is_empty())
    }

    pub fn input_lines(&self) -> Vec<String> {
        self.lines(&self.before, &Changes::default())
    }

    /// The fields, by signature and name, that in the input only lead back to where their object hangs.
    pub fn back_links(&self) -> BTreeSet<(String, String)> {
        self.input_outline().back_links
    }

    /// An object's fields, or with None the arguments, in the order of their declarations.
    pub fn fields<'r>(
        &'r self,
        state: &'r State,
        owner: Option<&'r Object>,
    ) -> Vec<(&'r FieldType, &'r Content)> {
        match owner {
            Some(object) => fields_of(self, object).collect(),
            None => in_order(&self.parameters, &state.arguments).collect(),
        }
    }

    fn input_outline(&self) -> Outline {
        Outline::new(View {
            record: self,
            state: &self.before,
            changes: &Changes::default(),
            back_links: &Fields::new(),
        })
    }

    /// A table of the `chosen` objects alone.
    fn excerpt(&self, state: &State, changes: &Changes, chosen: &BTreeSet<&str>) -> Vec<String> {
        let is_chosen = |object: &&Object| chosen.contains(object.name.as_str());
        let part = State {
            arguments: state.arguments.clone(),
            objects: state.objects.iter().filter(is_chosen).cloned().collect(),
            representation: None,
        };
        let view = View {
            record: self,
            state: &part,
            changes,
            back_links: &Fields::new(),
        };
        let left_out = (state.objects.len() - part.objects.len()) as u64;
        let remark = (left_out > 0).then(|| format!("and {}", count(left_out, "other object")));
        view.table().into_iter().chain(remark).collect()
    }

    /// The input decides how both states are drawn, so that they can be compared.
    fn lines(&self, state: &State, changes: &Changes) -> Vec<String> {
        let input = self.input_outline();
        let view = View {
            record: self,
            state,
            changes,
            back_links: &input.back_links,
        };
        if input.has_cross_links {
            view.table()
        } else {
            Outline::new(view).lines
        }
    }
}

/// The fields in the order of their declarations.
fn in_order<'r>(
    types: &'r [FieldType],
    fields: &'r BTreeMap<String, Content>,
) -> impl Iterator<Item = (&'r FieldType, &'r Content)> {
    types
        .iter()
        .filter_map(|field| Some((field, fields.get(&field.name)?)))
}

fn fields_of<'r>(
    record: &'r Record,
    object: &'r Object,
) -> impl Iterator<Item = (&'r FieldType, &'r Content)> {
    let signature = record
        .signatures
        .iter()
        .find(|signature| signature.name == object.sig);
    in_order(
        signature.map_or(&[], |signature| &signature.fields),
        &object.fields,
    )
}

impl View<'_> {
    fn name(&self, object: &Object) -> String {
        format!(
            "{}{}",
            self.changes.of_object(object),
            self.changes.title(object)
        )
    }

    /// `owner` is None for an argument.
    fn label(&self, owner: Option<&Object>, field: &FieldType) -> String {
        format!(
            "{}{}",
            self.changes.of_field(owner, &field.name),
            field.name
        )
    }

    fn table(&self) -> Vec<String> {
        let arguments = in_order(&self.record.parameters, &self.state.arguments);
        let mut lines: Vec<String> = arguments
            .map(|(field, content)| format!("{}: {content}", self.label(None, field)))
            .collect();
        for signature in &self.record.signatures {
            let row = |object: &Object| {
                let cell = |(field, content): (&FieldType, &Content)| {
                    format!(
                        "{}{content}",
                        self.changes.of_field(Some(object), &field.name)
                    )
                };
                [self.name(object)]
                    .into_iter()
                    .chain(fields_of(self.record, object).map(cell))
                    .collect()
            };
            let header = [&signature.name]
                .into_iter()
                .chain(signature.fields.iter().map(|field| &field.name));
            let objects = self
                .state
                .objects
                .iter()
                .filter(|object| object.sig == signature.name);
            let rows: Vec<Vec<String>> = [header.cloned().collect()]
                .into_iter()
                .chain(objects.map(row))
                .collect();
            if rows.len() > 1 {
                lines.extend(
                    columns(&rows, |_| false)
                        .into_iter()
                        .map(|line| format!("│ {line}")),
                );
            }
        }
        lines
    }
}
