//! An instance's relations as objects with fields, which is what the drawings take.

use std::collections::{BTreeMap, BTreeSet};

use smallscope_report::counterexample::VERSION as COUNTEREXAMPLE_VERSION;
use smallscope_report::{Content, Datum, FieldType, Form, Object, Record, Signature, State};

use super::{Instance, Tuples};

/// The row that lists an object's subset signatures. It is a keyword, so no field has this name.
const MEMBERSHIPS: &str = "in";

/// A field, or the successors of an order.
struct Relation<'i> {
    owner: &'i str,
    name: &'i str,
    tuples: &'i Tuples,
}

impl Instance {
    /// The instance as the input of a call, whose arguments are the witnesses.
    pub fn as_record(&self) -> Record {
        let relations = self.relations();
        let (mut signatures, mut objects) = (Vec::<Signature>::new(), Vec::new());
        for name in self.objects(&relations) {
            let (atom, sig) = (Datum::Name(name.to_owned()), sig_of(name));
            let own: Vec<&Relation> = relations
                .iter()
                .filter(|relation| self.holds(relation.owner, &atom))
                .collect();
            let mut types: Vec<FieldType> = own
                .iter()
                .map(|relation| self.field_type(relation, sig))
                .collect();
            let content = |(relation, field): (&&Relation, &FieldType)| {
                let rows = relation.tuples.iter().filter(|tuple| tuple[0] == atom);
                (
                    field.name.clone(),
                    content(field.form, rows.map(|tuple| &tuple[1..]).collect()),
                )
            };
            let mut fields: BTreeMap<String, Content> =
                own.iter().zip(&types).map(content).collect();
            let subsets = self.subsets(name);
            if self
                .objects_named(sig)
                .any(|other| !self.subsets(other).is_empty())
            {
                types.push(field_type(MEMBERSHIPS, Form::Set, ""));
                fields.insert(MEMBERSHIPS.to_owned(), Content::Items(subsets));
            }
            match signatures
                .iter_mut()
                .find(|signature| signature.name == sig)
            {
                Some(known) => types
                    .into_iter()
                    .for_each(|field| add_once(&mut known.fields, field)),
                None => signatures.push(Signature {
                    name: sig.to_owned(),
                    extends: None,
                    fields: types,
                }),
            }
            objects.push(Object {
                name: name.to_owned(),
                sig: sig.to_owned(),
                fields,
            });
        }
        let (parameters, arguments) = self.arguments();
        Record {
            version: COUNTEREXAMPLE_VERSION,
            name: self.command.clone().unwrap_or_default(),

            parameters,
            signatures,
            before: State {
                arguments,
                objects,
                representation: None,
            },
            ..Record::default()
        }
    }

    /// An order is drawn only where the atoms' numbers do not tell it already.
    fn relations(&self) -> Vec<Relation<'_>> {
        let fields = self.fields.iter().filter_map(|(path, tuples)| {
            let (owner, name) = path.rsplit_once('.')?;
            Some(Relation {
                owner,
                name,
                tuples,
            })
        });
        let is_plain = |tuple: &Vec<Datum>| {
            let [first, second] = [0, 1].map(|column| tuple[column].to_string());
            let are_named = !first.contains('$') && !second.contains('$');
            are_named || sig_of(&first) == sig_of(&second) && number_of(&first) < number_of(&second)
        };
        let orders = self
            .orders
            .iter()
            .filter(|order| !order.next.iter().all(is_plain));
        let orders = orders.map(|order| Relation {
            owner: &order.sig,
            name: "ordering/next",
            tuples: &order.next,
        });
        fields.chain(orders).collect()
    }

    /// Roots first. An atom with nothing of its own to show is a value in the fields that hold it.
    fn objects(&self, relations: &[Relation]) -> Vec<&str> {
        let tuples = relations.iter().flat_map(|relation| relation.tuples);
        let mut held: BTreeMap<&Datum, usize> = BTreeMap::new();
        for atom in tuples.flat_map(|tuple| &tuple[1..]) {
            *held.entry(atom).or_default() += 1;
        }
        let atoms: BTreeSet<&Datum> = self.sigs.values().flatten().collect();
        let mut objects: Vec<(bool, bool, &str)> = Vec::new();
        for atom in atoms {
            let Datum::Name(name) = atom else { continue };
            let (is_held, is_numbered) = (held.contains_key(atom), name.contains('$'));
            let has_fields = relations
                .iter()
                .any(|relation| self.holds(relation.owner, atom));
            if has_fields || !self.subsets(name).is_empty() || is_numbered && !is_held {
                objects.push((!has_fields, is_held, name));
            }
        }
        objects.sort_by_key(|&(is_bare, is_held, name)| {
            (is_bare, is_held, sig_of(name), number_of(name))
        });
        objects.into_iter().map(|object| object.2).collect()
    }

    fn holds(&self, sig: &str, atom: &Datum) -> bool {
        self.sigs.get(sig).is_some_and(|atoms| atoms.contains(atom))
    }

    fn objects_named(&self, sig: &str) -> impl Iterator<Item = &str> {
        let names = self
            .sigs
            .get(sig)
            .into_iter()
            .flatten()
            .filter_map(|atom| match atom {
                Datum::Name(name) => Some(name.as_str()),
                _ => None,
            });
        names.filter(move |name| sig_of(name) == sig)
    }

    /// The signatures that hold this object although its name does not say so.
    fn subsets(&self, name: &str) -> Vec<Datum> {
        let atom = Datum::Name(name.to_owned());
        let subsets = self.subsets.iter().filter(|sig| self.holds(sig, &atom));
        subsets.cloned().map(Datum::Name).collect()
    }

    /// Declarations are not saved, so the tuples tell the form. An empty field may be a link.
    fn field_type(&self, relation: &Relation, sig: &str) -> FieldType {
        let tuples = relation.tuples;
        let owners: BTreeSet<&Datum> = tuples.iter().map(|tuple| &tuple[0]).collect();
        let form = match tuples.first().map_or(2, Vec::len) {
            2 if owners.len() == tuples.len() => Form::Lone,
            2 => Form::Set,
            3 if owners.iter().all(|owner| is_sequence(tuples, owner)) => Form::Seq,
            _ => Form::Map,
        };
        let is_link = tuples
            .iter()
            .all(|tuple| self.holds(relation.owner, &tuple[tuple.len() - 1]));
        field_type(relation.name, form, if is_link { sig } else { "" })
    }

    /// The witnesses, and the subset signatures of integers and strings.
    fn arguments(&self) -> (Vec<FieldType>, BTreeMap<String, Content>) {
        let (mut types, mut arguments) = (Vec::new(), BTreeMap::new());
        let of_literals = self
            .sigs
            .iter()
            .filter(|(_, atoms)| atoms.iter().any(|atom| !matches!(atom, Datum::Name(_))));
        let sets = of_literals.map(|(name, atoms)| (name, atoms.chunks(1).collect()));
        let witnesses = self.witnesses.iter().map(|witness| {
            (
                &witness.name,
                witness.tuples.iter().map(Vec::as_slice).collect::<Vec<_>>(),
            )
        });
        for (name, rows) in witnesses.chain(sets) {
            let form = match rows[..] {
                [] | [[_]] => Form::Lone,
                [[_], ..] => Form::Set,
                _ => Form::Map,
            };
            let mut name = name.clone();
            while arguments.contains_key(&name) {
                name.push('"');
            }
            types.push(field_type(&name, form, ""));
            arguments.insert(name, content(form, rows));
        }
        (types, arguments)
    }
}

fn add_once(fields: &mut Vec<FieldType>, field: FieldType) {
    if fields.iter().all(|known| known.name != field.name) {
        fields.push(field);
    }
}

fn field_type(name: &str, form: Form, target: &str) -> FieldType {
    FieldType {
        name: name.to_owned(),
        form,
        target: target.to_owned(),
        key: None,
        is_inline: false,
    }
}

fn is_sequence(tuples: &Tuples, owner: &Datum) -> bool {
    let own = tuples.iter().filter(|tuple| tuple[0] == *owner);
    own.zip(0..)
        .all(|(tuple, index)| tuple[1] == Datum::Int(index))
}

fn content(form: Form, rows: Vec<&[Datum]>) -> Content {
    let rows = rows.into_iter().filter_map(<[Datum]>::split_last);
    let key = |columns: &[Datum]| match columns {
        [only] => only.clone(),
        _ => Datum::Name(
            columns
                .iter()
                .map(Datum::to_string)
                .collect::<Vec<_>>()
                .join("->"),
        ),
    };
    let mut values = rows.clone().map(|(last, _)| last.clone());
    match form {
        Form::One | Form::Lone => values.next().map_or(Content::Nothing, Content::One),
        Form::Set | Form::Seq => Content::Items(values.collect()),
        Form::Map => Content::Entries(rows.map(|(last, rest)| (key(rest), last.clone())).collect()),
    }
}

/// `Node` of `Node$3`.
fn sig_of(name: &str) -> &str {
    name.split_once('$').map_or(name, |(sig, _)| sig)
}

fn number_of(name: &str) -> Option<usize> {
    name.split_once('$')?.1.parse().ok()
}
