//! What Rust's types and the scope say about an input, as Alloy facts.
//!
//! They bound the inputs only: reading the state after the call checks ownership by itself.

use smallscope_runtime::{Form, Hold, SigId, Target};

use super::declare::{BOOL_VALUES, Spelling};
use super::extent::{Extent, counted_sigs, keeps_alive, parameters_leading_to, scoped_types};
use super::ranges::Range;
use super::slots::Slot;

pub const FACTS_FILE: &str = "<what the Rust types and the scope allow>";
const ARRAY_LENGTH: &str = "the length of an array";
const COLLECTION_SCOPE: &str = "the scope of a collection";
const TYPE_SCOPE: &str = "the scope of a type";
const CHOSEN_VALUES: &str = "the values set for it";
/// The reasons of the facts that come from the settings and not from the types. A saved input or a
/// sample need not satisfy them.
pub const OF_THE_SCOPE: [&str; 3] = [COLLECTION_SCOPE, TYPE_SCOPE, CHOSEN_VALUES];

/// Why a fact holds, in words, and the fact in Alloy.
pub type Rule = (&'static str, String);

pub fn facts(spelling: &Spelling, extent: &Extent, ranges: &[Range]) -> String {
    let fact = |(reason, formula): Rule| format!("fact {{ {formula} }} -- {reason}\n");
    let rules = rules(spelling, extent, ranges);
    rules.into_iter().map(fact).collect()
}

pub fn rules(spelling: &Spelling, extent: &Extent, ranges: &[Range]) -> Vec<Rule> {
    let schema = spelling.schema;
    let slots: Vec<Slot> = extent.used_slots(schema).collect();
    let links = slots
        .iter()
        .copied()
        .filter(|slot| slot.shape.sig().is_some())
        .collect();
    let mut writer = Writer {
        spelling,
        links,
        variables: &["x_", "y_"].map(|name| spelling.unused(name)),
        rules: Vec::new(),
    };
    if let Some(result) = schema.result() {
        writer.fact(
            "no result yet",
            format!("no {}", spelling.field(SigId::CALL, result)),
        );
    }
    for slot in slots.iter().filter(|slot| !slot.is_key) {
        writer.length(slot, extent.items(slot));
    }
    for range in ranges
        .iter()
        .filter(|range| range.is_chosen && range.is_enumerated())
    {
        writer.chosen_values(range);
    }
    for sig in scoped_types(schema) {
        writer.sharing(sig);
        writer.variants_with_data(sig, extent);
    }
    for &(sig, objects) in &extent.per_parameter {
        writer.objects_per_parameter(sig, objects);
    }
    writer.cycles();
    writer.rules
}

struct Writer<'a> {
    spelling: &'a Spelling<'a>,
    /// The slots that hold objects.
    links: Vec<Slot<'a>>,
    /// Names for quantified variables that no signature or field has.
    variables: &'a [String; 2],
    rules: Vec<Rule>,
}

impl<'a> Writer<'a> {
    fn fact(&mut self, reason: &'static str, formula: String) {
        self.rules.push((reason, formula));
    }

    fn relation(&self, slot: &Slot) -> String {
        let field = self.spelling.field(slot.owner, slot.index);
        format!("({} <: {field})", self.spelling.sig(slot.owner))
    }

    /// The relation whose last column is the slot's.
    fn ending_in(&self, slot: &Slot) -> String {
        match slot.is_key {
            true => format!("({}.univ)", self.relation(slot)),
            false => self.relation(slot),
        }
    }

    /// What the objects `owners` hold in the slot.
    fn contents(&self, slot: &Slot, owners: &str) -> String {
        let items = format!("{owners}.{}", self.ending_in(slot));
        if slot.column() == 2 {
            format!("univ.({items})")
        } else {
            items
        }
    }

    /// What any object holds in any of `slots`.
    fn targets(&self, slots: &[Slot]) -> String {
        union(
            slots
                .iter()
                .map(|slot| self.contents(slot, self.spelling.sig(slot.owner))),
        )
    }

    /// From each owner to what it holds through any of `slots`.
    fn edges(&self, slots: &[Slot]) -> String {
        let [x, y] = self.variables;
        let edges = slots.iter().map(|slot| match slot.column() {
            1 => self.ending_in(slot),
            _ => {
                let (owner, target) = (
                    self.spelling.sig(slot.owner),
                    self.spelling.target(slot.shape.target),
                );
                format!(
                    "{{ {x}: {owner}, {y}: {target} | {y} in {} }}",
                    self.contents(slot, x)
                )
            }
        });
        union(edges)
    }

    fn links_where(&self, keep: impl Fn(&Slot) -> bool) -> Vec<Slot<'a>> {
        self.links.iter().copied().filter(keep).collect()
    }

    /// An array has its length, and a set or a map at most `items`. The domain of its indices bounds
    /// any other sequence.
    fn length(&mut self, slot: &Slot, items: usize) {
        let [x, _] = self.variables;
        let row = format!("({x}.{})", self.relation(slot));
        let (reason, claim) = match slot.form() {
            // A sequence has no gaps, and counting the tuples of a long one takes far more gates.
            Form::Seq { length: Some(0) } => (ARRAY_LENGTH, format!("no {row}")),
            Form::Seq { length: Some(_) } => (
                ARRAY_LENGTH,
                format!("some {row}[{}] and no {row}[{items}]", items - 1),
            ),
            Form::Set | Form::Map { .. } => (COLLECTION_SCOPE, format!("#{row} <= {items}")),
            _ => return,
        };
        let owner = self.spelling.sig(slot.owner);
        self.fact(reason, format!("all {x}: {owner} | {claim}"));
    }

    /// The atoms that count toward the scope of `sig`.
    fn objects(&self, sig: SigId) -> String {
        let sigs = counted_sigs(self.spelling.schema, sig).into_iter();
        union(sigs.map(|sig| self.spelling.sig(sig).to_owned()))
    }

    /// Several variants with data share one scope, though their enum has further atoms for the others.
    fn variants_with_data(&mut self, sig: SigId, extent: &Extent) {
        let schema = self.spelling.schema;
        let limit = extent.objects(schema, sig);
        if counted_sigs(schema, sig).len() > 1 && extent.atoms(schema, sig) > limit {
            self.fact(TYPE_SCOPE, format!("#{} <= {limit}", self.objects(sig)));
        }
    }

    fn objects_per_parameter(&mut self, sig: SigId, limit: usize) {
        let inner = self.links_where(|slot| slot.owner != SigId::CALL);
        for parameter in parameters_leading_to(self.spelling.schema, sig) {
            let reached = format!("({}).*{}", self.targets(&[parameter]), self.edges(&inner));
            self.fact(
                TYPE_SCOPE,
                format!("#({reached} & {}) <= {limit}", self.objects(sig)),
            );
        }
    }

    fn chosen_values(&mut self, range: &Range) {
        let name = |index: i128| match range.slot.shape.target {
            Target::Enum(id) => {
                self.spelling.schema.enums[id.index()].values[index as usize].clone()
            }
            _ => BOOL_VALUES[index as usize].to_owned(),
        };
        let values = union(range.ints().map(name));
        self.fact(
            CHOSEN_VALUES,
            format!("{} in {values}", self.targets(&[range.slot])),
        );
    }

    /// Which slots may hold the same object of `sig`.
    fn sharing(&mut self, sig: SigId) {
        let holders = self.links_where(|slot| slot.shape.sig() == Some(sig));
        for (position, slot) in holders.iter().enumerate() {
            let is_single = slot.owner == SigId::CALL && !slot.form().is_collection();
            if slot.shape.hold.is_sole_owner() && !is_single {
                let (sig, relation) = (self.spelling.sig(sig), self.ending_in(slot));
                let [x, _] = self.variables;
                self.fact(
                    "a value has one owner",
                    format!("all {x}: {sig} | lone {relation}.{x}"),
                );
            }
            let exclusive: Vec<Slot> = holders[..position]
                .iter()
                .copied()
                .filter(|other| !may_share(slot, other))
                .collect();
            if !exclusive.is_empty() {
                let (ours, theirs) = (self.targets(&[*slot]), self.targets(&exclusive));
                self.fact(
                    "these cannot hold the same value",
                    format!("no {ours} & {theirs}"),
                );
            }
            self.target_is_owned(slot, &holders);
        }
    }

    /// The target of a `Weak` or of an arena index needs an owner in the input.
    fn target_is_owned(&mut self, slot: &Slot, holders: &[Slot]) {
        let schema = self.spelling.schema;
        let (reason, owning) = match slot.shape.hold {
            _ if keeps_alive(schema, slot) => return,
            Hold::Weak => (
                "a Weak refers to an Rc that the arguments keep alive",
                Hold::Rc,
            ),
            Hold::Index { .. } => ("an index refers to an item of an arena", Hold::Arena),
            _ => return,
        };
        let owners: Vec<Slot> = holders
            .iter()
            .copied()
            .filter(|other| other.shape.hold == owning)
            .collect();
        let mut held = self.targets(&owners);
        if owning == Hold::Rc && !owners.is_empty() {
            let strong = self.links_where(|link| keeps_alive(schema, link));
            held = format!(
                "{held} & {}.*{}",
                self.spelling.sig(SigId::CALL),
                self.edges(&strong)
            );
        }
        self.fact(reason, format!("{} in {held}", self.targets(&[*slot])));
    }

    fn cycles(&mut self) {
        let has = |test: fn(Hold) -> bool| self.links.iter().any(|slot| test(slot.shape.hold));
        let (has_rc, has_alias) = (
            has(|hold| hold == Hold::Rc),
            has(|hold| matches!(hold, Hold::Raw | Hold::Index { .. })),
        );
        // In a cycle of boxes each is owned by the one before it, so no argument owns any. Such a
        // cycle is unreachable, and needs no fact, unless a raw pointer or an index leads into it.
        if has_alias {
            self.acyclic("nothing owns itself", |slot| {
                slot.shape.hold.is_sole_owner()
            });
        }
        if has_rc {
            self.acyclic("a cycle of Rcs needs a cell", |slot| {
                (slot.shape.hold.is_sole_owner() || slot.shape.hold == Hold::Rc)
                    && !slot.shape.through_cell
            });
        }
    }

    /// The links that `keep` picks form no cycle. Those that the types put on none are left out, as a
    /// closure is costly.
    fn acyclic(&mut self, reason: &'static str, keep: fn(&Slot) -> bool) {
        let schema = self.spelling.schema;
        let owner = |slot: &Slot| Some(schema.top_level(slot.owner));
        let mut links = self.links_where(keep);
        let is_dead_end = |links: &[Slot], slot: &Slot| {
            !links.iter().any(|next| owner(next) == slot.shape.sig())
                || !links.iter().any(|last| last.shape.sig() == owner(slot))
        };
        while let Some(position) = links.iter().position(|slot| is_dead_end(&links, slot)) {
            links.remove(position);
        }
        if !links.is_empty() {
            let [x, _] = self.variables;
            let owners = union(
                links
                    .iter()
                    .map(|slot| self.spelling.sig(slot.owner).to_owned()),
            );
            self.fact(
                reason,
                format!("no {x}: {owners} | {x} in {x}.^{}", self.edges(&links)),
            );
        }
    }
}

fn may_share(first: &Slot, second: &Slot) -> bool {
    use Hold::{Arena, Borrow, Box, Index, Pinned, Raw, Rc, Weak};
    match (first.shape.hold, second.shape.hold) {
        (Rc | Weak, Rc | Weak) | (Raw, Raw | Box | Pinned) | (Box | Pinned, Raw) => {
            first.shape.storage == second.shape.storage
        }
        (Index { .. }, Index { .. } | Arena) | (Arena, Index { .. }) => true,
        (Borrow, _) | (_, Borrow) => true,
        _ => false,
    }
}

fn union(parts: impl Iterator<Item = String>) -> String {
    let mut parts: Vec<String> = parts.collect();
    parts.dedup();
    if parts.is_empty() {
        "none".to_owned()
    } else {
        format!("({})", parts.join(" + "))
    }
}
