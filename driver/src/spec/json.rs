//! An instance as JSON. `gen` writes millions, so this goes straight to bytes.

use alloy_lite::{Atom, AtomValue, Integers, Model, Relation, SigId, TupleSet, Universe, VarId};
use serde_json::{Value, json};

use super::Command;

const FORMAT: u32 = 1;

pub(super) type Tuple<'t> = (Relation, &'t [Atom]);

pub struct JsonWriter<'a> {
    model: &'a Model,
    opening: String,
    /// By signature and by field, with their quotes.
    sig_keys: Vec<String>,
    field_keys: Vec<String>,
    /// By signature; 0 for a subset signature, which names no atom.
    depths: Vec<usize>,
    /// By atom. An object's changes with the signature that it is in.
    names: Vec<String>,
    named_as: Vec<Option<(SigId, usize)>>,
    sigs: Vec<Option<SigId>>,
    numbers: Vec<usize>,
}

impl<'a> JsonWriter<'a> {
    pub fn new(command: &'a Command, universe: &Universe) -> Self {
        let model = &*command.model;
        let key = |relation| Value::from(model.relation_name(relation)).to_string();
        let depth = |sig| usize::from(!model.sig(sig).is_subset()) * model.ancestors(sig).count();
        let literal = |atom| match universe.value(atom) {
            AtomValue::Object => "null".to_owned(),
            AtomValue::Int(value) => value.to_string(),
            AtomValue::Str(text) => json!({ "string": **text }).to_string(),
        };
        Self {
            model,
            opening: opening(&command.declared().scope) + &subsets(model),
            sig_keys: model.sig_ids().map(Relation::Sig).map(key).collect(),
            field_keys: model.field_ids().map(Relation::Field).map(key).collect(),
            depths: model.sig_ids().map(depth).collect(),
            names: universe.atoms().map(literal).collect(),
            named_as: vec![None; universe.len()],
            sigs: vec![None; universe.len()],
            numbers: vec![0; model.sigs.len()],
        }
    }

    /// `tuples` are in ascending order.
    pub fn write(&mut self, tuples: &[Tuple], witnesses: &[(VarId, TupleSet)], out: &mut Vec<u8>) {
        self.name_objects(tuples);
        out.extend_from_slice(self.opening.as_bytes());
        list(
            out,
            r#","sigs":{"#,
            self.model.sig_ids(),
            b'}',
            |out, sig| {
                out.extend_from_slice(self.sig_keys[sig.index()].as_bytes());
                out.push(b':');
                self.atoms(out, of(tuples, Relation::Sig(sig)).map(|tuple| tuple[0]));
            },
        );
        list(
            out,
            r#","fields":{"#,
            self.model.field_ids(),
            b'}',
            |out, field| {
                out.extend_from_slice(self.field_keys[field.index()].as_bytes());
                self.tuples(out, of(tuples, Relation::Field(field)));
            },
        );
        list(
            out,
            r#","orders":["#,
            self.model.order_ids(),
            b']',
            |out, order| {
                out.extend_from_slice(br#"{"sig":"#);
                out.extend_from_slice(
                    self.sig_keys[self.model.order(order).sig.index()].as_bytes(),
                );
                out.extend_from_slice(br#","next""#);
                self.tuples(out, of(tuples, Relation::Order(order)));
                out.push(b'}');
            },
        );
        if !witnesses.is_empty() {
            list(
                out,
                r#","witnesses":["#,
                witnesses,
                b']',
                |out, (var, value)| {
                    let name = Value::from(self.model.var(*var).name.as_str());
                    out.extend_from_slice(format!(r#"{{"name":{name},"tuples""#).as_bytes());
                    self.tuples(out, value.iter().map(Vec::as_slice));
                    out.push(b'}');
                },
            );
        }
        out.push(b'}');
    }

    /// Gives the names of [`alloy_lite::Instance::atom_names`], and rewrites only those that change.
    fn name_objects(&mut self, tuples: &[Tuple]) {
        self.sigs.fill(None);
        self.numbers.fill(0);
        for &(relation, atoms) in tuples {
            let Relation::Sig(sig) = relation else { break };
            let known = &mut self.sigs[atoms[0].index()];
            if self.depths[sig.index()] > known.map_or(0, |known| self.depths[known.index()]) {
                *known = Some(sig);
            }
        }
        for (atom, sig) in self.sigs.iter().enumerate() {
            let Some(id) = *sig else { continue };
            let number = self.numbers[id.index()];
            self.numbers[id.index()] += 1;
            if self.named_as[atom].replace((id, number)) != Some((id, number)) {
                let name = match self.model.sig(id) {
                    sig if sig.is_one() => sig.name.clone(),
                    sig => format!("{}${number}", sig.name),
                };
                self.names[atom] = Value::from(name).to_string();
            }
        }
    }

    fn atoms(&self, out: &mut Vec<u8>, atoms: impl Iterator<Item = Atom>) {
        list(out, "[", atoms, b']', |out, atom| {
            out.extend_from_slice(self.names[atom.index()].as_bytes());
        });
    }

    /// Writes the colon too.
    fn tuples<'t>(&self, out: &mut Vec<u8>, tuples: impl Iterator<Item = &'t [Atom]>) {
        list(out, ":[", tuples, b']', |out, tuple| {
            self.atoms(out, tuple.iter().copied());
        });
    }
}

/// The format, and the parts of the scope that evaluating a formula needs.
fn opening(scope: &alloy_lite::Scope) -> String {
    let integers = match &scope.integers {
        Integers::Wrapping { bit_width } => format!(r#""bit_width":{bit_width}"#),
        Integers::Exact { values } => format!(r#""integers":{values:?}"#),
    };
    let strings: Value = scope.strings.iter().map(|text| &**text).collect();
    let max_seq = scope.max_seq;
    format!(r#"{{"format":{FORMAT},{integers},"max_seq":{max_seq},"strings":{strings}"#)
}

/// The atoms' names tell the other signatures apart, but not these.
fn subsets(model: &Model) -> String {
    let subsets = model.sigs.iter().filter(|sig| sig.is_subset());
    match subsets.map(|sig| &*sig.name).collect::<Vec<_>>() {
        none if none.is_empty() => String::new(),
        names => format!(r#","subsets":{}"#, Value::from(names)),
    }
}

fn of<'t>(tuples: &[Tuple<'t>], relation: Relation) -> impl Iterator<Item = &'t [Atom]> {
    let first = tuples.partition_point(|tuple| tuple.0 < relation);
    let rest = tuples[first..].iter();
    rest.take_while(move |tuple| tuple.0 == relation)
        .map(|tuple| tuple.1)
}

fn list<T>(
    out: &mut Vec<u8>,
    opening: &str,
    items: impl IntoIterator<Item = T>,
    closing: u8,
    mut write: impl FnMut(&mut Vec<u8>, T),
) {
    out.extend_from_slice(opening.as_bytes());
    for (position, item) in items.into_iter().enumerate() {
        if position > 0 {
            out.push(b',');
        }
        write(out, item);
    }
    out.push(closing);
}
