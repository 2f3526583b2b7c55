//! What a call changed.

use std::collections::{BTreeMap, BTreeSet};

use super::super::{Content, Datum, FieldType, Object, Record, State};
use super::{fields_of, in_order};
use alloy_lite::words::listed;

#[derive(Default)]
pub struct Changes<'r> {
    /// By the owner's name, or None for an argument.
    fields: BTreeSet<(Option<&'r str>, &'r str)>,
    new: BTreeSet<&'r str>,
    /// The enums that kept their identity, and so their name, but not their variant.
    turned: BTreeSet<&'r str>,
    pub(super) gone: Vec<&'r str>,
    /// The same, to look names up.
    gone_set: BTreeSet<&'r str>,
}

impl<'r> Changes<'r> {
    pub fn new(record: &'r Record, after: &'r State) -> Self {
        let later = by_name(after);
        let earlier = counterparts(record, after, &later);
        let mut changes = Changes::default();
        let mut compare =
            |owner, now: &'r BTreeMap<String, Content>, then: &BTreeMap<String, Content>| {
                let as_before = |datum: &Datum| match find(&later, datum) {
                    Some(object) => earlier
                        .get(object.name.as_str())
                        .map(|object| Datum::Name(object.name.clone())),
                    None => Some(datum.clone()),
                };
                for (field, content) in now {
                    let differs = |old: &Content| {
                        !content.data().into_iter().map(as_before).eq(old
                            .data()
                            .into_iter()
                            .cloned()
                            .map(Some))
                    };
                    if then.get(field).is_some_and(differs) {
                        changes.fields.insert((owner, field.as_str()));
                    }
                }
            };
        compare(None, &after.arguments, &record.before.arguments);
        for object in &after.objects {
            if let Some(old) = earlier.get(object.name.as_str()) {
                compare(Some(&object.name), &object.fields, &old.fields);
                changes
                    .turned
                    .extend((old.sig != object.sig).then_some(object.name.as_str()));
            }
        }
        changes.new = names(after)
            .filter(|name| !earlier.contains_key(name))
            .collect();
        let survivors: BTreeSet<&str> = earlier.values().map(|old| old.name.as_str()).collect();
        changes.gone = names(&record.before)
            .filter(|name| !survivors.contains(name))
            .collect();
        changes.gone_set = changes.gone.iter().copied().collect();
        changes
    }

    /// `owner` is None for an argument.
    pub fn is_changed(&self, owner: Option<&Object>, field: &str) -> bool {
        let key = (owner.map(|owner| owner.name.as_str()), field);
        self.fields.contains(&key)
    }

    pub fn is_new(&self, object: &Object) -> bool {
        self.new.contains(object.name.as_str())
    }

    pub fn is_gone(&self, object: &Object) -> bool {
        self.gone_set.contains(object.name.as_str())
    }

    pub(super) fn of_field(&self, owner: Option<&Object>, field: &str) -> &'static str {
        if self.is_changed(owner, field) {
            "*"
        } else {
            ""
        }
    }

    /// The name of an object after the call, which would alone tell only the variant that it had.
    pub fn title(&self, object: &Object) -> String {
        match self.has_turned(object) {
            true => format!("*{} (was {})", object.sig, object.name),
            false => object.name.clone(),
        }
    }

    pub(super) fn has_turned(&self, object: &Object) -> bool {
        self.turned.contains(object.name.as_str())
    }

    pub(super) fn of_object(&self, object: &Object) -> &'static str {
        if self.is_new(object) { "+" } else { "" }
    }

    pub(super) fn legend(&self) -> String {
        let parts = [
            (!self.fields.is_empty() || !self.turned.is_empty()).then(|| "* changed".to_owned()),
            (!self.new.is_empty()).then(|| "+ new".to_owned()),
            (!self.gone.is_empty()).then(|| {
                format!(
                    "gone: {}",
                    listed(self.gone.iter().map(|&name| name.to_owned()))
                )
            }),
        ];
        let parts: Vec<String> = parts.into_iter().flatten().collect();
        if parts.is_empty() {
            String::new()
        } else {
            format!(" ({})", parts.join("; "))
        }
    }
}

fn names(state: &State) -> impl Iterator<Item = &str> {
    state.objects.iter().map(|object| object.name.as_str())
}

type ByName<'r> = BTreeMap<&'r str, &'r Object>;

fn by_name(state: &State) -> ByName<'_> {
    names(state).zip(&state.objects).collect()
}

fn find<'r>(objects: &ByName<'r>, datum: &Datum) -> Option<&'r Object> {
    match datum {
        Datum::Name(name) => objects.get(name.as_str()).copied(),
        _ => None,
    }
}

/// For each object after the call, the one that it was. An inline value has no identity, so it
/// is matched with the one that was in its place.
fn counterparts<'r>(record: &'r Record, after: &'r State, later: &ByName<'r>) -> ByName<'r> {
    let (before, former) = (&record.before, by_name(&record.before));
    let inline_pairs = |fields: Vec<(&'r FieldType, &'r Content)>,
                        then: &'r BTreeMap<String, Content>| {
        let inline = fields.into_iter().filter(|(field, _)| field.is_inline);
        let data = inline
            .filter_map(|(field, now)| {
                Some(now.data().into_iter().zip(then.get(&field.name)?.data()))
            })
            .flatten();
        let objects = data.filter_map(|(now, then)| find(later, now).zip(find(&former, then)));
        objects
            .filter(|(now, then)| now.sig == then.sig)
            .collect::<Vec<_>>()
    };
    let mut pending = inline_pairs(
        in_order(&record.parameters, &after.arguments).collect(),
        &before.arguments,
    );
    pending.extend(
        after
            .objects
            .iter()
            .filter_map(|now| Some((now, *former.get(now.name.as_str())?))),
    );
    let mut earlier = BTreeMap::new();
    while let Some((now, then)) = pending.pop() {
        if earlier.insert(now.name.as_str(), then).is_none() {
            pending.extend(inline_pairs(fields_of(record, now).collect(), &then.fields));
        }
    }
    earlier
}
