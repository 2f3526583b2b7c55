//! The saved states as instances of one model.

use std::collections::BTreeMap;
use std::sync::Arc;

use alloy_lite::{Atom, AtomValue, Instance, Model, Relation, Universe};
use smallscope::Error;
use smallscope_plan::unqualified;
use smallscope_report::Datum;

use super::world::{Relations, World};

pub struct States {
    pub before: Instance,
    pub after: Option<Instance>,
    /// The name of each object.
    pub names: BTreeMap<Atom, String>,
}

type Tuples = Vec<(Relation, Vec<Atom>)>;

struct Builder<'m> {
    model: &'m Model,
    universe: Universe,
    objects: BTreeMap<String, Atom>,
}

impl States {
    /// Each of `aliases` is a subset signature with the one object that it holds in both states.
    pub fn new(world: &World, model: &Model, aliases: &[(String, String)]) -> Result<Self, Error> {
        let mut builder = Builder {
            model,
            universe: Universe::default(),
            objects: BTreeMap::new(),
        };
        for text in &world.strings {
            builder.atom(&Datum::Text(text.clone()));
        }
        let mut tuples = |saved: &Relations| {
            let mut relations = if world.is_call {
                constants(model, world)
            } else {
                Relations::new()
            };
            relations.extend(saved.clone());
            relations.extend(
                aliases
                    .iter()
                    .map(|(sig, object)| (sig.clone(), vec![vec![Datum::Name(object.clone())]])),
            );
            let mut lacking = all_relations(model).map(|relation| model.relation_name(relation));
            match lacking.find(|name| !world.is_call && !relations.contains_key(name)) {
                Some(name) => Err(mismatch(model, format!("the instance has no `{name}`"))),
                None => builder.tuples(&relations),
            }
        };
        let (before, after) = (
            tuples(&world.before)?,
            world.after.as_ref().map(tuples).transpose()?,
        );
        let universe = Arc::new(builder.universe);
        let instance = |tuples: Tuples| {
            let mut instance = Instance::new(Arc::clone(&universe));
            tuples
                .into_iter()
                .for_each(|(relation, tuple)| instance.insert(relation, tuple));
            instance
        };
        Ok(Self {
            before: instance(before),
            after: after.map(instance),
            names: builder
                .objects
                .into_iter()
                .map(|(name, atom)| (atom, name))
                .collect(),
        })
    }
}

impl Builder<'_> {
    fn tuples(&mut self, relations: &Relations) -> Result<Tuples, Error> {
        let (model, mut all) = (self.model, Tuples::new());
        for (name, tuples) in relations {
            let relation = find(model, name)
                .ok_or_else(|| mismatch(model, format!("the spec has no `{name}`")))?;
            let holders: Vec<Relation> = match relation {
                Relation::Sig(sig) => model.ancestors(sig).map(Relation::Sig).collect(),
                _ => vec![relation],
            };
            for tuple in tuples {
                if tuple.len() != model.arity(relation) {
                    return Err(mismatch(model, format!("`{name}` has another arity")));
                }
                let atoms: Vec<Atom> = tuple.iter().map(|datum| self.atom(datum)).collect();
                all.extend(holders.iter().map(|&holder| (holder, atoms.clone())));
            }
        }
        Ok(all)
    }

    fn atom(&mut self, datum: &Datum) -> Atom {
        match datum {
            Datum::Int(value) => self.universe.add(AtomValue::Int(*value)),
            Datum::Text(text) => self.universe.add(AtomValue::Str(text.as_str().into())),
            object => *self
                .objects
                .entry(object.to_string())
                .or_insert_with(|| self.universe.add(AtomValue::Object)),
        }
    }
}

fn all_relations(model: &Model) -> impl Iterator<Item = Relation> {
    let (sigs, fields) = (
        model.sig_ids().map(Relation::Sig),
        model.field_ids().map(Relation::Field),
    );
    sigs.chain(fields)
        .chain(model.order_ids().map(Relation::Order))
}

/// A Rust type's signature may stand in a module.
fn find(model: &Model, name: &str) -> Option<Relation> {
    let named = |spell: fn(&str) -> &str| {
        all_relations(model).find(|&relation| spell(&model.relation_name(relation)) == name)
    };
    named(|name| name).or_else(|| named(unqualified))
}

/// The values of enums with their orders, and any other `one` signature that is no Rust object.
fn constants(model: &Model, world: &World) -> Relations {
    let atom = |sig| Datum::Name(unqualified(&model.sig(sig).name).to_owned());
    let is_rust = |sig| {
        [&world.before]
            .into_iter()
            .chain(&world.after)
            .any(|state| state.contains_key(&atom(sig).to_string()))
    };
    let values = model
        .sig_ids()
        .filter(|&sig| model.sig(sig).is_one() && !is_rust(sig));
    let orders = model
        .order_ids()
        .filter(|&order| model.order(order).is_enum)
        .map(|order| {
            let values: Vec<Datum> = model.children(model.order(order).sig).map(atom).collect();
            (
                model.relation_name(Relation::Order(order)),
                values.windows(2).map(<[_]>::to_vec).collect(),
            )
        });
    values
        .map(|sig| (model.sig(sig).name.clone(), vec![vec![atom(sig)]]))
        .chain(orders)
        .collect()
}

fn mismatch(model: &Model, cause: String) -> Error {
    let spec = &model.sources.files()[0].name;
    Error::new(format!("{spec} is not the spec of what was saved: {cause}"))
}
