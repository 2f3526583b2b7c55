//! The fields of one state, each with the boxes that it points at.

use std::collections::BTreeMap;

use smallscope_report::{Content, Datum, FieldType, Form, Object, Record, State};

use super::words::shortened;

/// A field of one object, or an argument.
pub struct Field<'r> {
    pub declared: &'r FieldType,
    pub content: &'r Content,
    pub pointers: Vec<Pointer<'r>>,
    pub is_back_link: bool,
    /// Whether it leads to its owner's type, or to the enum of which that is a variant.
    pub is_onward: bool,
}

pub struct Pointer<'r> {
    /// What follows the field's name in its label, such as `[0]`.
    pub place: String,
    pub target: &'r Datum,
    /// The box of the target.
    pub to: usize,
}

/// For each of `owners`, among which None stands for the arguments.
pub fn fields<'r>(
    record: &'r Record,
    state: &'r State,
    owners: &[Option<&'r Object>],
) -> Vec<Vec<Field<'r>>> {
    let back_links = record.back_links();
    let numbered = owners.iter().enumerate();
    let boxes: BTreeMap<&str, usize> = numbered
        .filter_map(|(index, owner)| Some((&*(*owner)?.name, index)))
        .collect();
    let of_owner = |owner: &Option<&'r Object>| {
        let field = |(declared, content): (&'r FieldType, &'r Content)| Field {
            declared,
            content,
            pointers: pointers(declared, content, &boxes),
            is_back_link: owner.is_some_and(|owner| {
                back_links.contains(&(owner.sig.clone(), declared.name.clone()))
            }),
            is_onward: owner.is_some_and(|owner| is_kin(&declared.target, owner, record)),
        };
        let fields = record.fields(state, *owner);
        fields.into_iter().map(field).collect()
    };
    owners.iter().map(of_owner).collect()
}

fn is_kin(target: &str, owner: &Object, record: &Record) -> bool {
    let mut own = record.signatures.iter().filter(|sig| sig.name == owner.sig);
    target == owner.sig || own.any(|sig| sig.extends.as_deref() == Some(target))
}

fn pointers<'r>(
    field: &FieldType,
    content: &'r Content,
    boxes: &BTreeMap<&str, usize>,
) -> Vec<Pointer<'r>> {
    let pointer = |place: String, target: &'r Datum| match target {
        Datum::Name(name) => Some(Pointer {
            to: *boxes.get(name.as_str())?,
            place: shortened(&place),
            target,
        }),
        _ => None,
    };
    match content {
        Content::Items(items) if field.form == Form::Seq => items
            .iter()
            .enumerate()
            .filter_map(|(index, item)| pointer(format!("[{index}]"), item))
            .collect(),
        Content::Entries(entries) => entries
            .iter()
            .filter_map(|(key, value)| {
                pointer(format!("[{key}]"), value).or_else(|| pointer(format!(": {value}"), key))
            })
            .collect(),
        _ => content
            .data()
            .into_iter()
            .filter_map(|datum| pointer(String::new(), datum))
            .collect(),
    }
}

impl Field<'_> {
    pub fn is_all_pointers(&self) -> bool {
        let items = match self.content {
            Content::Entries(entries) => entries.len(),
            content => content.data().len(),
        };
        items > 0 && items == self.pointers.len()
    }
}
