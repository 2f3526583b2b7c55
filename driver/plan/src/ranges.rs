//! The integers, characters and strings that each field of an input may take.

use std::collections::BTreeSet;

use alloy_lite::AtomValue;
use smallscope_runtime::{Form, Literal, Schema, Target};

use super::extent::Extent;
use super::slots::{Slot, input_slots, is_primitive};
use super::unknown_name;
use crate::settings::{MAX_VALUES, Settings};
use crate::{Error, Plan};

#[derive(Clone)]
pub struct Range<'s> {
    pub slot: Slot<'s>,
    pub values: BTreeSet<Literal>,
    /// Whether nothing may add to the values: the user chose them, or they are keys or tokens.
    pub is_chosen: bool,
    /// Whether the solver may be asked for its bounds.
    pub finds_bounds: bool,
    /// Whether it holds keys, of which the inputs have each order once.
    pub is_ranked: bool,
}

impl Range<'_> {
    pub fn ints(&self) -> impl Iterator<Item = i128> {
        self.values.iter().filter_map(|value| match value {
            Literal::Int(int) => Some(*int),
            Literal::Text(_) => None,
        })
    }

    /// Whether the spec sees the values as objects, such as `True` or `Red`.
    pub fn is_enumerated(&self) -> bool {
        matches!(self.slot.shape.target, Target::Bool | Target::Enum(_))
    }

    /// Whether a precondition or a later stage may add values.
    pub fn can_grow(&self) -> bool {
        !self.is_chosen && !self.is_enumerated()
    }

    /// Adds those of `values` that its type can hold.
    pub fn extend(&mut self, schema: &Schema, values: impl IntoIterator<Item = i128>) {
        let (target, values) = (self.slot.shape.target, values.into_iter());
        let held = values.filter(|&value| can_hold(schema, target, value));
        self.values.extend(held.map(Literal::Int));
    }

    /// The values as Rust writes them.
    pub fn describe(&self) -> String {
        match self.slot.shape.target {
            target if target.is_key() => "every order".to_owned(),
            target if target.is_token() => "distinct tokens".to_owned(),
            target => describe(&self.values, target),
        }
    }
}

/// The ranges before the precondition has widened any.
pub fn initial<'s>(
    schema: &'s Schema,
    extent: &Extent,
    settings: &Settings,
) -> Result<Vec<Range<'s>>, Error> {
    for (name, values) in &settings.values {
        check_setting(schema, name, values)?;
    }
    let scalars = extent
        .used_slots(schema)
        .filter(|slot| slot.shape.sig().is_none());
    let range = |slot: Slot<'s>| {
        if slot.shape.target.is_relative() && !settings.stage_values.contains_key(&slot.id()) {
            return of_keys_or_tokens(schema, slot, extent);
        }
        // A set or a map needs a different value for each of its items.
        let are_distinct = slot.is_key || *slot.form() == Form::Set;
        let distinct = if are_distinct { extent.items(&slot) } else { 0 };
        of_slot(schema, slot, settings, settings.scope.max(distinct))
    };
    scalars.map(range).collect()
}

/// As many values as an input has places for the type, so that all of them can differ.
fn of_keys_or_tokens<'s>(
    schema: &Schema,
    slot: Slot<'s>,
    extent: &Extent,
) -> Result<Range<'s>, Error> {
    let target = slot.shape.target;
    let places = extent.places_for(schema, target);
    if target.is_key() && places > MAX_VALUES {
        let message = format!(
            "an input can hold {places} keys, and the limit is {MAX_VALUES}; lower the scope"
        );
        return Err(Error::new(message).of_the_scope());
    }
    Ok(Range {
        slot,
        values: defaults(schema, target, places.clamp(1, MAX_VALUES)),
        is_chosen: true,
        finds_bounds: false,
        is_ranked: target.is_key(),
    })
}

/// The ranges that `plan` has. It was made from `schema` and `settings`.
pub(crate) fn of_plan<'s>(
    schema: &'s Schema,
    plan: &Plan,
    settings: &Settings,
) -> Result<Vec<Range<'s>>, Error> {
    let mut ranges = initial(schema, &Extent::new(schema, settings)?, settings)?;
    let literal = |value: &AtomValue| match value {
        AtomValue::Int(int) => Some(Literal::Int(*int)),
        AtomValue::Str(text) => Some(Literal::Text(text.to_string())),
        AtomValue::Object => None,
    };
    for range in &mut ranges {
        let place = (plan.layout.field_of(&range.slot), range.slot.column());
        let mut domains = plan.problem.domains.iter();
        if let Some(domain) = domains.find(|domain| (domain.field, domain.column) == place) {
            range.values = domain.values.iter().filter_map(literal).collect();
        }
    }
    Ok(ranges)
}

fn check_setting(schema: &Schema, name: &str, values: &[Literal]) -> Result<(), Error> {
    let scalars = || input_slots(schema).filter(|slot| slot.shape.sig().is_none());
    if !scalars().any(|slot| slot.is_named(schema, name) || is_primitive(name, slot.shape.target)) {
        let names = scalars().map(|slot| slot.name(schema));
        return Err(unknown_name(
            "field, parameter or primitive type",
            name,
            names,
        ));
    }
    if scalars().any(|slot| slot.is_named(schema, name) && slot.shape.target.is_relative()) {
        return Err(Error::new(format!(
            "`{name}` holds keys or tokens, which cannot be given values"
        )));
    }
    if values.len() > MAX_VALUES {
        return Err(Error::new(format!(
            "`{name}` is given more than {MAX_VALUES} values"
        )));
    }
    Ok(())
}

/// A field's own setting comes first, then its attribute, then the setting for its type. With none
/// of them it takes `count` values.
pub(crate) fn of_slot<'s>(
    schema: &Schema,
    slot: Slot<'s>,
    settings: &Settings,
    count: usize,
) -> Result<Range<'s>, Error> {
    if let Some(values) = settings.stage_values.get(&slot.id()) {
        return Ok(Range {
            slot,
            values: values.clone(),
            is_chosen: true,
            finds_bounds: false,
            is_ranked: false,
        });
    }
    let target = slot.shape.target;
    let setting = |picks: &dyn Fn(&str) -> bool| {
        let mut latest_first = settings.values.iter().rev();
        latest_first
            .find(|(name, _)| picks(name))
            .map(|(_, values)| values)
    };
    let chosen = setting(&|name| slot.is_named(schema, name))
        .or(slot.shape.values.as_ref())
        .or(setting(&|name| is_primitive(name, target)));
    let values = match chosen {
        Some(values) if values.is_empty() => {
            return Err(Error::new(format!(
                "`{}` is given no values",
                slot.name(schema)
            )));
        }
        // The attribute's values have the field's type.
        Some(values) if Some(values) == slot.shape.values.as_ref() => {
            values.iter().cloned().collect()
        }
        Some(values) => values
            .iter()
            .map(|value| converted(schema, &slot, value))
            .collect::<Result<_, _>>()?,
        None => defaults(schema, target, count),
    };
    Ok(Range {
        slot,
        values,
        is_chosen: chosen.is_some(),
        finds_bounds: settings.finds_bounds,
        is_ranked: false,
    })
}

/// A value from the settings as the slot's type holds it, or an error if it cannot.
fn converted(schema: &Schema, slot: &Slot, value: &Literal) -> Result<Literal, Error> {
    let literal = match (slot.shape.target, value) {
        (Target::String, Literal::Text(_)) => Some(value.clone()),
        (Target::Enum(id), Literal::Text(name)) => {
            let names = &schema.enums[id.index()].rust_values;
            names
                .iter()
                .position(|known| known == name)
                .map(|index| Literal::Int(index as i128))
        }
        (Target::Float(precision), &Literal::Int(int)) => {
            Some(Literal::Int(precision.nearest(int as f64).code()))
        }
        (target, &Literal::Int(int)) => can_hold(schema, target, int).then_some(Literal::Int(int)),
        (target, Literal::Text(text)) => (target.parse(text.trim()))
            .filter(|&int| target.admits(schema, int))
            .map(Literal::Int),
    };
    literal.ok_or_else(|| {
        let value = describe(
            &BTreeSet::from([value.clone()]),
            Target::int(i128::MIN, i128::MAX),
        );
        Error::new(format!(
            "`{}` is given the value {value}, which its type cannot hold",
            slot.name(schema)
        ))
    })
}

/// Whether the integer that a spec calls `int` is a value of the type.
pub fn can_hold(schema: &Schema, target: Target, int: i128) -> bool {
    target.admits(schema, int) && !target.is_wrapped(int)
}

/// The first `scope` values of a type, or all of a `bool` or an enum.
pub(crate) fn defaults(schema: &Schema, target: Target, scope: usize) -> BTreeSet<Literal> {
    let (first, count) = match target {
        Target::String => return (0..scope).map(|rank| Literal::Text(word(rank))).collect(),
        Target::Float(precision) => {
            let half = |count| Literal::Int(precision.nearest(count as f64 / 2.0).code());
            return (0..scope).map(half).collect();
        }
        Target::Int {
            min, is_non_zero, ..
        } => (min.max(is_non_zero.into()), scope),
        Target::Char => ('a' as i128, scope),
        Target::Bool => (0, 2),
        Target::Enum(id) => (0, schema.enums[id.index()].values.len()),
        Target::Sig(_) => (0, 0),
    };
    let ints = (first..)
        .take(count)
        .filter(|&int| can_hold(schema, target, int));
    ints.map(Literal::Int).collect()
}

/// "", "a", "b", "aa", "ab" and so on: the bits of `rank + 1` after the leading one.
pub(crate) fn word(rank: usize) -> String {
    let bits = (0..(rank + 1).ilog2())
        .rev()
        .map(|bit| (rank + 1) >> bit & 1);
    bits.map(|bit| ['a', 'b'][bit]).collect()
}

/// `0..=4`, or a list.
fn describe(values: &BTreeSet<Literal>, target: Target) -> String {
    let show = |int| target.spell(int);
    if let (Some(&Literal::Int(min)), Some(&Literal::Int(max))) = (values.first(), values.last())
        && values.len() > 2
        && max.checked_sub(min) == Some(values.len() as i128 - 1)
    {
        return format!("{}..={}", show(min), show(max));
    }
    let shown = values.iter().map(|value| match value {
        Literal::Int(int) => show(*int),
        Literal::Text(text) => format!("{text:?}"),
    });
    if values.is_empty() {
        "nothing".to_owned()
    } else {
        shown.collect::<Vec<_>>().join(", ")
    }
}
