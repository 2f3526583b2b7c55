//! The objects, rows and arrows that falsify a condition.

use std::collections::{BTreeMap, BTreeSet};

use smallscope_report::{Datum, Failure, Object, Record};

use super::field::Field;

#[derive(Default)]
pub struct Highlight {
    /// Each with the variables that are bound to it.
    atoms: BTreeMap<Datum, Vec<String>>,
    has_objects: bool,
    /// The members of the falsified part's operands.
    operands: BTreeSet<Datum>,
    /// Those that it reads.
    fields: Vec<String>,
}

impl Highlight {
    pub fn of(failure: &Failure, record: &Record) -> Self {
        let mut atoms: BTreeMap<Datum, Vec<String>> = BTreeMap::new();
        for binding in &failure.bindings {
            for atom in binding.value.iter().flatten() {
                let variables = atoms.entry(atom.clone()).or_default();
                variables.push(binding.name.clone());
            }
        }
        for atom in &failure.atoms {
            atoms.entry(atom.clone()).or_default();
        }
        let mut states = [&record.before].into_iter().chain(&record.after);
        let tuples = failure.operands.iter().flat_map(|operand| &operand.value);
        Self {
            has_objects: states.any(|state| atoms.keys().any(|atom| state.object(atom).is_some())),
            atoms,
            operands: tuples
                .filter(|tuple| tuple.len() == 1)
                .flatten()
                .cloned()
                .collect(),
            fields: failure.fields.clone(),
        }
    }

    /// If the object is lit, the variables that stand for it.
    pub fn on_object(&self, object: &Object) -> Option<String> {
        let variables = self.atoms.get(&Datum::Name(object.name.clone()))?;
        Some(variables.join(", "))
    }

    /// A number means something else in each place, so a row is lit only if the formula reads its
    /// field, and where objects are to blame, only in those.
    pub fn is_on_row(&self, owner: Option<&Object>, field: &Field) -> bool {
        let values = field.content.data();
        self.fields.contains(&field.declared.name)
            && if self.has_objects {
                self.is_on(owner) && values.iter().any(|value| self.operands.contains(value))
            } else if field.declared.is_single() {
                values.iter().any(|value| self.atoms.contains_key(value))
            } else {
                field.pointers.is_empty() && !field.is_onward
            }
    }

    pub fn is_on_arrow(&self, owner: Option<&Object>, field: &Field, target: &Datum) -> bool {
        self.fields.contains(&field.declared.name)
            && self.is_on(owner)
            && self.operands.contains(target)
    }

    fn is_on(&self, owner: Option<&Object>) -> bool {
        owner.is_some_and(|object| self.on_object(object).is_some())
    }
}
