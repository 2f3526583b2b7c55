//! A spec with the states to read it on. Relations go by name, since each query is resolved anew.

use std::collections::BTreeMap;

use alloy_lite::{Document, Integers, limits};
use smallscope::Error;
use smallscope_report::Datum;

use crate::saved::{Instance, Tuples};

/// More integers than this would not fit in memory as atoms.
const MAX_BIT_WIDTH: u32 = 20;

/// By `Sig`, `Sig.field` or `Sig/next`.
pub type Relations = BTreeMap<String, Tuples>;

pub struct World {
    pub spec: Document,
    pub before: Relations,
    pub after: Option<Relations>,
    /// Whether it is a call's. Then the spec may have constants that the states leave out.
    pub is_call: bool,
    /// Why `after` is None, if it is.
    pub why_one_state: &'static str,
    pub integers: Integers,
    pub strings: Vec<String>,
    pub max_seq: usize,
    /// The parameters or the witnesses, each with the text that it stands for.
    pub variables: Vec<(String, String)>,
}

impl World {
    pub fn of_instance(instance: &Instance, spec: Document) -> Result<Self, Error> {
        let sigs = instance
            .sigs
            .iter()
            .map(|(name, atoms)| (name.clone(), atoms.chunks(1).map(<[_]>::to_vec).collect()));
        let orders = instance
            .orders
            .iter()
            .map(|order| (format!("{}/next", order.sig), order.next.clone()));
        let integers = match instance.bit_width {
            Some(bit_width) => Integers::Wrapping { bit_width },
            None => Integers::Exact {
                values: instance.integers.clone(),
            },
        };
        let witnesses = instance
            .witnesses
            .iter()
            .map(|witness| (witness.name.clone(), literal(&witness.tuples)));
        Self {
            spec,
            before: sigs
                .chain(instance.fields.iter().cloned())
                .chain(orders)
                .collect(),
            after: None,
            is_call: false,
            why_one_state: "an instance has one state",
            integers,
            strings: instance.strings.clone(),
            max_seq: instance.max_seq,

            variables: witnesses.collect(),
        }
        .checked()
    }

    /// Refuses a spec that is broken, or is not that of these states, before any query.
    pub(super) fn checked(self) -> Result<Self, Error> {
        if matches!(self.integers, Integers::Wrapping { bit_width } if bit_width > MAX_BIT_WIDTH)
            || self.max_seq > limits::MAX_SCOPE
        {
            return Err(Error::new(format!(
                "`eval` takes integers of at most {MAX_BIT_WIDTH} bits, and sequences of at most {} items",
                limits::MAX_SCOPE
            )));
        }
        super::states::States::new(&self, &self.spec.resolve()?, &[])?;
        Ok(self)
    }

    /// The signature of an object with a name such as `Node$0`, if either state has it.
    pub fn sig_of<'n>(&self, object: &'n str) -> Option<&'n str> {
        let (sig, _) = object.split_once('$')?;
        let mut atoms = [&self.before]
            .into_iter()
            .chain(&self.after)
            .filter_map(|state| state.get(sig))
            .flatten()
            .flatten();
        atoms
            .any(|atom| matches!(atom, Datum::Name(name) if name == object))
            .then_some(sig)
    }

    pub fn hint(&self) -> String {
        let names: String = self
            .variables
            .iter()
            .map(|(name, _)| format!(", `{name}`"))
            .collect();
        let states = if self.after.is_some() {
            " `e'` is the value after the call."
        } else {
            ""
        };
        format!("Expressions may use the spec's names{names} and each object's name.{states}")
    }
}

/// An expression with this value.
fn literal(tuples: &Tuples) -> String {
    let tuple = |tuple: &Vec<Datum>| {
        tuple
            .iter()
            .map(|atom| format!("({atom})"))
            .collect::<Vec<_>>()
            .join("->")
    };
    match tuples.iter().map(tuple).collect::<Vec<_>>() {
        none if none.is_empty() => "none".to_owned(),
        tuples => tuples.join(" + "),
    }
}
