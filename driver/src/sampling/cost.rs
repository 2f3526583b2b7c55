//! Inputs beyond the scope that exhaust time, memory or stack.
//!
//! Correct code does that when its cost follows its input. So such an input is a failure only if
//! a small one like it exhausts the check's full limits too. Otherwise it is set aside.

use std::collections::{BTreeMap, BTreeSet};

use smallscope_plan::EdgeValues;
use smallscope_report::SetAside;
use smallscope_report::counterexample::Spelled;
use smallscope_runtime::{Fault, Field, Heap, Schema, SigId, Target, Value, Wire};

use super::Shrinker;
use crate::heaps::{Site, sites};
use crate::stop::Stop;
use crate::supervise::{HANG, Mode, STACK_OVERFLOW};

/// A small input has at most this many objects, items and characters.
const SMALL_WEIGHT: usize = 100;
/// Its numbers are no further from zero than this.
const SMALL_MAGNITUDE: u128 = 255;
/// Each costly attempt takes the whole short limit, so shrinking gets only this many.
const COSTLY_ATTEMPTS: usize = 24;
/// An input that is not small is given up after this many attempts in a row that cost less.
const CHEAP_ATTEMPTS_WHILE_LARGE: usize = 4;

/// The scope has inputs of up to about this weight and magnitude, so they are not costly for their size.
const TINY: usize = 8;
/// The short limits are raised fourfold at most this often.
const RAISES: u32 = 3;

/// A signature, its field, and whether it is a map's keys.
type Slot = (SigId, usize, bool);

fn slot(site: &Site) -> Slot {
    (site.sig, site.field, site.is_key)
}

pub(crate) enum Ruling {
    /// The last candidate, which was run under the full limits, is a failure.
    Failure,
    /// The ceilings now rule out the input, and all that is costlier in the same way.
    SetAside,
    /// The cost is not the input's, so the short limits were raised.
    RunAgain,
}

/// What is not to be tried, since something like it was too costly.
#[derive(Clone, Default)]
pub(crate) struct Ceilings {
    /// The weight that an input must stay below.
    weight: Option<usize>,
    /// The greatest magnitude of each.
    magnitudes: BTreeMap<Slot, u128>,
    /// How often the short limits were raised.
    raises: u32,
}

impl Ceilings {
    /// The limits for the next input.
    pub fn mode(&self) -> Mode {
        Mode::Short(4_u32.pow(self.raises))
    }

    pub fn admit(&self, schema: &Schema, input: &Heap) -> bool {
        let is_low = |site: &Site| {
            let ceiling = self.of_slot(site.sig, site.field, site.is_key);
            ceiling.is_none_or(|ceiling| magnitude(site) <= ceiling)
        };
        self.weight.is_none_or(|ceiling| weight(input) < ceiling)
            && (self.magnitudes.is_empty() || sites(schema, input).iter().all(is_low))
    }

    pub fn is_empty(&self) -> bool {
        self.weight.is_none() && self.magnitudes.is_empty()
    }

    /// False if no input of this size is admitted.
    pub fn admit_size(&self, size: usize) -> bool {
        self.weight.is_none_or(|ceiling| size < ceiling)
    }

    pub(super) fn of_slot(&self, owner: SigId, field: usize, is_key: bool) -> Option<u128> {
        self.magnitudes.get(&(owner, field, is_key)).copied()
    }

    /// The nearest value whose magnitude is at most `ceiling`, or 1 if that is 0.
    pub(super) fn clamp(target: Target, int: i128, ceiling: u128) -> i128 {
        let ceiling = i128::try_from(ceiling.max(1)).unwrap_or(i128::MAX);
        match target {
            Target::Float(precision) => match precision.float(int).map(|float| float.value()) {
                Some(value) if value.abs() > ceiling as f64 => {
                    precision.nearest((ceiling as f64).copysign(value)).code()
                }
                _ => int,
            },
            Target::Int { .. } if target.is_wrapped(int) => ceiling,
            Target::Int { .. } => int.clamp(-ceiling, ceiling),
            _ => int,
        }
    }

    fn lower(&mut self, slot: Slot, ceiling: u128) {
        let own = self.magnitudes.entry(slot).or_insert(u128::MAX);
        *own = ceiling.min(*own);
    }
}

impl Wire for Ceilings {
    fn encode(&self, bytes: &mut Vec<u8>) {
        self.weight.encode(bytes);
        self.raises.encode(bytes);
        self.magnitudes.len().encode(bytes);
        for (&(sig, field, is_key), &magnitude) in &self.magnitudes {
            sig.encode(bytes);
            field.encode(bytes);
            is_key.encode(bytes);
            (magnitude as i128).encode(bytes);
        }
    }

    fn decode(bytes: &mut &[u8]) -> Option<Self> {
        let (weight, raises) = (Wire::decode(bytes)?, Wire::decode(bytes)?);
        let magnitudes = (0..usize::decode(bytes)?).map(|_| {
            let slot = (
                Wire::decode(bytes)?,
                Wire::decode(bytes)?,
                Wire::decode(bytes)?,
            );
            Some((slot, i128::decode(bytes)? as u128))
        });
        Some(Self {
            weight,
            raises,
            magnitudes: magnitudes.collect::<Option<_>>()?,
        })
    }
}

/// Decides about one costly input.
pub(crate) struct Triage<'a> {
    pub schema: &'a Schema,
    pub values: &'a EdgeValues,
    pub ceilings: &'a mut Ceilings,
    /// Whether a candidate is an input, and exhausts these limits.
    pub exhausts: &'a mut dyn FnMut(&Heap, Mode) -> Result<bool, Stop>,
}

impl Triage<'_> {
    /// `fault` is how `input` exhausted the short limits.
    pub fn rule(&mut self, input: &Heap, fault: &Fault) -> Result<Ruling, Stop> {
        let short = self.ceilings.mode();
        let mut large = sites(self.schema, input);
        large.retain(|site| magnitude(site) > SMALL_MAGNITUDE);
        let small = self.clamped(input, &large, None);
        if small != *input && !(self.exhausts)(&small, short)? {
            for slot in self.costly_slots(input, &large)? {
                self.ceilings.lower(slot, SMALL_MAGNITUDE);
            }
            return Ok(Ruling::SetAside);
        }
        let (smallest, is_minimal) = self.shrink(small)?;
        let is_small = is_minimal && weight(&smallest) <= SMALL_WEIGHT;
        if is_small && (self.exhausts)(&smallest, Mode::Full)? {
            return Ok(Ruling::Failure);
        }
        // A buffer of a fixed size, or a table that each new worker fills once, costs the same for any
        // input. The worker that has just run this one has paid for the table.
        let is_low = |site: &Site| magnitude(site) <= TINY as u128;
        let is_tiny = is_small
            && weight(&smallest) <= TINY
            && sites(self.schema, &smallest).iter().all(is_low);
        let is_of_time = matches!(fault, Fault::Crash { kind, .. } if kind == HANG);
        if is_tiny
            && self.ceilings.raises < RAISES
            && !(is_of_time && (self.exhausts)(&smallest, short)?)
        {
            self.ceilings.raises += 1;
            return Ok(Ruling::RunAgain);
        }
        // What shrinking could not lower is what makes it costly. Half of that is far cheaper.
        let mut costly = sites(self.schema, &smallest);
        costly.retain(|site| is_small && magnitude(site) > 2);
        (costly.iter()).for_each(|site| self.ceilings.lower(slot(site), magnitude(site) / 2));
        if costly.is_empty() {
            let ceiling = self.ceilings.weight.get_or_insert(usize::MAX);
            *ceiling = (weight(&smallest) * 2 / 3).min(*ceiling);
        }
        Ok(Ruling::SetAside)
    }

    /// `input` with small numbers at the sites `large`, but for those of the slot `kept`. Values
    /// that the user has set stay as they are.
    fn clamped(&self, input: &Heap, large: &[Site], kept: Option<Slot>) -> Heap {
        let mut small = input.clone();
        for site in large.iter().filter(|site| Some(slot(site)) != kept) {
            let is_chosen = self
                .values
                .slot(site.sig, site.field, site.is_key)
                .fixed
                .is_some();
            if let (Value::Int(int), false) = (site.value, is_chosen) {
                site.set(
                    &mut small,
                    Value::Int(Ceilings::clamp(site.target, int, SMALL_MAGNITUDE)),
                );
            }
        }
        small
    }

    /// Those whose large numbers are costly by themselves, or all if only their product is.
    fn costly_slots(&mut self, input: &Heap, large: &[Site]) -> Result<BTreeSet<Slot>, Stop> {
        let (all, mut costly) = (BTreeSet::from_iter(large.iter().map(slot)), BTreeSet::new());
        for &own in all.iter().filter(|_| all.len() > 1) {
            let alone = self.clamped(input, large, Some(own));
            costly.extend((self.exhausts)(&alone, self.ceilings.mode())?.then_some(own));
        }
        Ok(if costly.is_empty() { all } else { costly })
    }

    /// Under the short limits. Where cost grows smoothly, the result then only just exhausts them,
    /// and passes under the full ones. Says whether it could go no further.
    fn shrink(&mut self, mut best: Heap) -> Result<(Heap, bool), Stop> {
        let (input, mut costly, mut cheap) = (best.clone(), 0, 0);
        let mut test = |candidate: &Heap| {
            let is_large = weight(&best) > SMALL_WEIGHT;
            if costly == COSTLY_ATTEMPTS || is_large && cheap == CHEAP_ATTEMPTS_WHILE_LARGE {
                return Ok(None);
            }
            let is_costly = (self.exhausts)(candidate, self.ceilings.mode())?;
            match is_costly {
                true => (best, costly, cheap) = (candidate.clone(), costly + 1, 0),
                false => cheap += 1,
            }
            Ok(Some(is_costly))
        };
        let is_minimal = Shrinker::run(self.schema, self.values, &input, &mut test)?;
        Ok((best, is_minimal))
    }
}

/// The number of objects, items and characters, the call itself aside.
pub(crate) fn weight(heap: &Heap) -> usize {
    let characters = |value: &Value| match *value {
        Value::Text(text) => heap.text(text).chars().count(),
        _ => 0,
    };
    let of_slot = |slot: &Value| match *slot {
        Value::List(list) => match heap.list(list) {
            [Value::Object(_), ..] => 0,
            items @ [.., Value::Text(_)] => {
                items.len() + items.iter().map(characters).sum::<usize>()
            }
            items => items.len(),
        },
        _ => characters(slot),
    };
    let slots = heap.objects().flat_map(|object| heap.slots(object));
    heap.object_count() - 1 + slots.map(of_slot).sum::<usize>()
}

/// How far a number is from zero.
fn magnitude(site: &Site) -> u128 {
    match (site.value, site.target) {
        (_, target) if target.is_relative() => 0,
        (Value::Int(code), Target::Float(precision)) => {
            (precision.float(code)).map_or(0, |float| float.value().abs().ceil() as u128)
        }
        (Value::Int(int), target) if target.is_wrapped(int) => int as u128,
        (Value::Int(int), Target::Int { .. }) => int.unsigned_abs(),
        _ => 0,
    }
}

/// What a report says of an input that `fault` showed to be too costly.
pub(crate) fn set_aside(schema: &Schema, input: &Heap, fault: &Fault) -> SetAside {
    let resource = match fault {
        Fault::Crash { kind, .. } if kind == HANG => "time",
        Fault::Crash { kind, .. } if kind == STACK_OVERFLOW => "stack",
        _ => "memory",
    };
    let input = describe_input(schema, input);
    SetAside {
        count: 1,
        inputs: vec![format!(
            "{input}, which took too much {resource}; nothing costlier of its kind was tried"
        )],
    }
}

/// An input in one short line.
pub(crate) fn describe_input(schema: &Schema, input: &Heap) -> String {
    const LONGEST_ARGUMENT: usize = 60;
    let spelled = Spelled::of_input(schema, input);
    let argument = |(position, field): (usize, &Field)| {
        let text = format!("{} = {}", field.rust_name, spelled.argument(position));
        match text.char_indices().nth(LONGEST_ARGUMENT) {
            Some((end, _)) => format!("{}…", &text[..end]),
            None => text,
        }
    };
    let parameters = &schema.sig(SigId::CALL).fields[..schema.parameters.len()];
    let arguments: Vec<String> = parameters.iter().enumerate().map(argument).collect();
    format!("{} (size {})", arguments.join(", "), weight(input))
}
