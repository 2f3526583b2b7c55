//! The part of a large counterexample that is worth drawing.

use std::collections::{BTreeMap, BTreeSet};

use super::super::{Content, Datum, Object, Record, State};
use super::Changes;

/// A state with more objects than this is not drawn whole.
const MAX_WHOLE: usize = 100;
const MAX_SHOWN: usize = 16;
/// Of each kind of evidence, so that one long list leaves room for the others.
const MAX_OF_A_KIND: usize = 4;

/// The names of the objects to draw, or None for all.
pub(super) fn chosen<'r>(record: &'r Record, changes: &Changes<'r>) -> Option<BTreeSet<&'r str>> {
    let states: Vec<&State> = record
        .output()
        .into_iter()
        .chain([&record.before])
        .collect();
    if states.iter().all(|state| state.objects.len() <= MAX_WHOLE) {
        return None;
    }
    let objects = || states.iter().flat_map(|state| &state.objects);
    let mut by_name = BTreeMap::<&str, Vec<&Object>>::new();
    for object in objects() {
        by_name.entry(&object.name).or_default().push(object);
    }
    let named = |data: &mut dyn Iterator<Item = &'r Datum>| -> Vec<&'r str> {
        let names = data.filter_map(|datum| match datum {
            Datum::Name(name) if by_name.contains_key(name.as_str()) => Some(name.as_str()),
            _ => None,
        });
        names.take(MAX_OF_A_KIND).collect()
    };
    let arguments = states.iter().flat_map(|state| state.arguments.values());
    let mut names: Vec<&str> = arguments
        .flat_map(|content| named(&mut content.data().into_iter()))
        .collect();
    for failure in &record.failures {
        let bindings = failure.bindings.iter().flat_map(|binding| &binding.value);
        names.extend(named(&mut bindings.flatten()));
        names.extend(named(&mut failure.atoms.iter()));
    }
    if let Some(fault) = &record.fault {
        let words = fault.message.split(['(', ')', '.', ',', ' ']);
        names.extend(
            words
                .filter(|word| by_name.contains_key(word))
                .take(MAX_OF_A_KIND),
        );
    }
    let is_touched = |object: &&Object| {
        changes.is_new(object)
            || changes.has_turned(object)
            || (object.fields.keys()).any(|field| changes.is_changed(Some(object), field))
    };
    let touched = objects().filter(is_touched).take(MAX_OF_A_KIND);
    names.extend(changes.gone.iter().take(MAX_OF_A_KIND));
    names.extend(touched.map(|object| object.name.as_str()));
    let around = names.iter().flat_map(|name| &by_name[name]);
    let around: Vec<&str> = around
        .flat_map(|object| named(&mut object.fields.values().flat_map(Content::data)))
        .collect();
    let mut chosen = BTreeSet::new();
    for name in names.into_iter().chain(around) {
        if chosen.len() < MAX_SHOWN {
            chosen.insert(name);
        }
    }
    Some(chosen)
}
