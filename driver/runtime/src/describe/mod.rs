//! Collects a [`Schema`] from the types' descriptions of themselves.

mod fields;

pub use fields::Fields;

use crate::build::{PinnedField, check_owners};
use crate::names::{self, Wish};
use crate::trust;
use crate::{Enum, EnumId, Hold, Schema, SetupError, Shape, Sig, SigId, SigKind, Target};

use std::any::{TypeId, type_name};
use std::marker::PhantomData;
use std::ops::Deref;

#[doc(hidden)]
#[derive(Default)]
pub struct Describer {
    schema: Schema,
    targets: Vec<(TypeId, Target)>,
    wishes: Vec<Wish>,
    storages: Vec<TypeId>,

    /// The `transparent` types that implement `Drop`, by name.
    hidden_drops: Vec<(&'static str, Shape)>,
    pub(crate) has_borrows: bool,
    pub(crate) traits: Traits,
    pub(crate) pinned: Vec<PinnedField>,
    trusted: Vec<SigId>,
    /// The keys and models, which code of the user's looks at while they are built.
    observed: Vec<Shape>,
    /// How many of them belong to the parameters.
    observed_inputs: usize,
    error: Option<SetupError>,
}

/// What some type of a call does, which its schema does not show.
#[derive(Clone, Copy, Default)]
pub(crate) struct Traits {
    /// Reading it runs code of the user's, such as a model's.
    pub reads_with_user_code: bool,
    /// It is a `Cell` of more than a plain value.
    pub has_deep_cell: bool,
    /// Through a `&` to it, safe code can take or share what it owns, as from a cell or an `Rc`.
    pub lets_go: bool,
    /// A function says which of its slots are live, so what is built of it may be unsafe to drop.
    pub may_be_malformed: bool,
    /// It is a raw pointer, an `Rc` or a `Weak`, so dropping it may not free all that it leads to.
    pub has_shared: bool,
    /// Reading it can find a fault that dropping it would not, such as a cell that is still borrowed.
    pub may_be_unreadable: bool,
}

/// A variant's Rust name, its name from `rename`, and what adds its fields.
pub type Variant = (&'static str, Option<&'static str>, fn(&mut Fields<'_>));

/// A schema, and what the runtime alone needs to know of its types.
#[derive(Default)]
pub(crate) struct Description {
    pub schema: Schema,
    pub pinned: Vec<PinnedField>,
    /// Whether there are raw pointers, or fields for them to lead to.
    pub has_raw: bool,
    pub has_borrows: bool,
    pub has_arenas: bool,
    pub traits: Traits,
    /// Whether a key or a model among the parameters leads to a `Weak`.
    observes_weak: bool,
    /// The types with `#[relational(unsafe(valid_pointers))]`.
    trusted: Vec<SigId>,
}

impl Description {
    /// For a function that another copy of this crate runs.
    pub fn of_schema(schema: Schema) -> Self {
        // That copy decides whether it can skip the state after.
        let traits = Traits {
            may_be_unreadable: true,
            ..Traits::default()
        };
        Self {
            schema,
            traits,
            ..Self::default()
        }
    }

    /// Whether the state after must be read even if nobody asks for it, to find its faults or to tell
    /// whether it is safe to drop.
    pub fn needs_reading(&self) -> bool {
        let Traits {
            may_be_unreadable,
            reads_with_user_code,
            ..
        } = self.traits;
        self.has_raw
            || self.has_borrows
            || self.has_arenas
            || may_be_unreadable
            || reads_with_user_code
    }

    /// Fails unless it is sound to build inputs of these types, whatever safe code they have.
    pub fn allows_building(&self) -> Result<(), SetupError> {
        check_owners(&self.schema, &self.pinned)?;
        match self.observes_weak && self.trusted.is_empty() {
            true => Err(trust::weak_in_a_key()),
            false => Ok(()),
        }
    }

    /// Fails unless it is sound to read any value of these types that safe code can make.
    pub fn allows_given_values(&self) -> Result<(), SetupError> {
        if self.traits.reads_with_user_code && self.traits.has_deep_cell && self.trusted.is_empty()
        {
            return Err(trust::cell_beside_user_code());
        }
        trust::check_pointers(&self.schema, &self.trusted)
    }
}

impl Describer {
    /// Describes a call, whose parameters and result `add` lists.
    pub(crate) fn call(add: impl FnOnce(&mut Fields<'_>)) -> Result<Description, SetupError> {
        let mut describer = Describer::default();
        let call = describer.add_sig("Call", SigKind::Call, false);
        describer.add_fields(call, add);
        describer.refuse_hidden_drops();
        if let Some(error) = describer.error {
            return Err(error);
        }
        let mut schema = describer.schema;
        names::assign(&mut schema, &describer.wishes);
        let has_arenas = crate::arena::mark(&mut schema)?;
        let has = |hold| schema.shapes().any(|shape| shape.hold == hold);
        let mut observed = describer.observed[..describer.observed_inputs].iter();
        Ok(Description {
            observes_weak: observed.any(|shape| leads_to(&schema, shape, Hold::Weak)),
            has_raw: has(Hold::Raw) || has(Hold::Pinned),
            pinned: describer.pinned,
            has_borrows: describer.has_borrows,
            has_arenas,
            traits: describer.traits,
            trusted: describer.trusted,

            schema,
        })
    }

    pub fn structure<T: 'static>(
        &mut self,
        rename: Option<&'static str>,
        has_drop: bool,
        add: fn(&mut Fields<'_>),
    ) -> Shape {
        self.once::<T>(|this| {
            let sig = this.add_sig(type_name::<T>(), SigKind::Struct, has_drop);
            this.register::<T>(Target::Sig(sig), rename);
            this.add_fields(sig, add);
            Target::Sig(sig)
        })
    }

    /// Lets smallscope read the user's own values of the type that has this `shape`.
    ///
    /// # Safety
    /// In all that smallscope is given, each raw pointer that leads to that type, or that a value of
    /// it leads to, must be null or valid. No model may change a `Cell` while that is read, and
    /// no key or model may upgrade a `Weak` while it is built.
    pub unsafe fn trust(&mut self, shape: Shape) -> Shape {
        self.trusted.extend(shape.sig());
        shape
    }

    /// A `T` that a spec sees as its one field, which has this `shape`.
    pub fn transparent<T>(&mut self, has_drop: bool, shape: Shape) -> Shape {
        if has_drop {
            self.hidden_drops.push((type_name::<T>(), shape.clone()));
        }
        shape
    }

    /// Which raw nodes a `Drop` must free is told from the objects, and such a type has none.
    fn refuse_hidden_drops(&mut self) {
        let mut types = self.hidden_drops.iter();
        if let Some((name, _)) = types.find(|(_, shape)| leads_to(&self.schema, shape, Hold::Raw)) {
            self.refuse(format!(
                "`{name}` implements `Drop` and leads to raw pointers, so it cannot be \
                 `transparent`: its leaks would go unseen"
            ));
        }
    }

    /// A tuple or a wrapper, named after `T` and told apart from others by `Key`.
    pub(crate) fn anonymous<Key: 'static, T>(
        &mut self,
        kind: SigKind,
        add: fn(&mut Fields<'_>),
    ) -> Shape {
        self.once::<Key>(|this| {
            let sig = this.add_sig(type_name::<T>(), kind, false);
            this.register::<Key>(Target::Sig(sig), None);
            this.add_fields(sig, add);
            Target::Sig(sig)
        })
    }

    pub fn enumeration<T: 'static>(
        &mut self,
        rename: Option<&'static str>,
        has_drop: bool,
        variants: &[Variant],
    ) -> Shape {
        self.once::<T>(|this| {
            let count = variants.len() as u32;
            let of = this.add_sig(
                type_name::<T>(),
                SigKind::Enum { variants: count },
                has_drop,
            );
            this.register::<T>(Target::Sig(of), rename);
            for (name, rename, _) in variants {
                let sig = this.add_sig(name, SigKind::Variant { of }, has_drop);
                this.schema.sigs[sig.index()].name = rename.unwrap_or(name).to_owned();
            }
            for (sig, (_, _, add)) in (of.0 + 1..).zip(variants) {
                this.add_fields(SigId(sig), add);
            }
            Target::Sig(of)
        })
    }

    /// An enum without data. Each value has its Rust name and its name from `rename`.
    pub fn plain_enum<T: 'static>(
        &mut self,
        rename: Option<&'static str>,
        values: &[(&str, Option<&str>)],
    ) -> Shape {
        self.once::<T>(|this| {
            let target = Target::Enum(EnumId(this.schema.enums.len() as u32));
            let wishes = values.iter().map(|(name, rename)| rename.unwrap_or(name));
            this.schema.enums.push(Enum {
                name: String::new(),
                rust_name: type_name::<T>().to_owned(),
                values: wishes.map(str::to_owned).collect(),
                rust_values: values.iter().map(|(name, _)| name.to_string()).collect(),
            });
            this.register::<T>(target, rename);
            target
        })
    }

    /// The [`Shape::storage`] of pointers that could be converted to a `P`.
    pub(crate) fn storage<P: 'static>(&mut self) -> u32 {
        let id = TypeId::of::<P>();
        let known = self.storages.iter().position(|&other| other == id);
        let index = known.unwrap_or_else(|| {
            self.storages.push(id);
            self.storages.len() - 1
        });
        index as u32 + 1
    }

    /// Notes that `Hash`, `Ord` or `into_real` runs on values of this shape as they are built.
    pub(crate) fn observed(&mut self, shape: Shape) -> Shape {
        self.observed.push(shape.clone());
        shape
    }

    fn add_passing(&mut self, passing: crate::Passing) {
        self.schema.parameters.push(passing);
        self.observed_inputs = self.observed.len();
    }

    pub(crate) fn note_probe(&mut self) {
        self.schema.has_probes = true;
    }

    pub(crate) fn refuse(&mut self, message: String) {
        self.error.get_or_insert(SetupError(message));
    }

    fn once<T: 'static>(&mut self, describe: impl FnOnce(&mut Self) -> Target) -> Shape {
        let known = self.targets.iter().find(|(id, _)| *id == TypeId::of::<T>());
        let known = known.map(|&(_, target)| target);
        Shape::one(known.unwrap_or_else(|| describe(self)))
    }

    fn register<T: 'static>(&mut self, target: Target, rename: Option<&'static str>) {
        self.targets.push((TypeId::of::<T>(), target));
        self.wishes.push(Wish { target, rename });
    }

    fn add_sig(&mut self, rust_name: &str, kind: SigKind, has_drop: bool) -> SigId {
        self.schema.sigs.push(Sig {
            name: String::new(),
            rust_name: rust_name.to_owned(),
            kind,
            fields: Vec::new(),
            has_drop,
        });
        SigId(self.schema.sigs.len() as u32 - 1)
    }

    fn add_fields(&mut self, sig: SigId, add: impl FnOnce(&mut Fields<'_>)) {
        add(&mut Fields {
            describer: self,
            sig,
        });
    }
}

fn leads_to(schema: &Schema, start: &Shape, hold: Hold) -> bool {
    let (mut pending, mut seen) = (vec![start], Vec::new());
    while let Some(shape) = pending.pop() {
        if shape.hold == hold {
            return true;
        }
        pending.extend(shape.key());
        if let Some(target) = shape.sig().filter(|target| !seen.contains(target)) {
            seen.push(target);
            let sigs = schema
                .sig_ids()
                .filter(|&id| schema.top_level(id) == target);
            let fields = sigs.flat_map(|id| &schema.sig(id).fields);
            pending.extend(fields.map(|field| &field.shape));
        }
    }
    false
}

/// Tells whether `T` itself implements `Drop`: if it does not, `has_drop` resolves through `Deref`.
#[doc(hidden)]
pub struct DropProbe<T>(pub PhantomData<T>);

#[doc(hidden)]
pub struct NoDrop;

#[expect(drop_bounds, reason = "drop glue does not count here")]
impl<T: Drop> DropProbe<T> {
    pub fn has_drop(&self) -> bool {
        true
    }
}

impl NoDrop {
    pub fn has_drop(&self) -> bool {
        false
    }
}

impl<T> Deref for DropProbe<T> {
    type Target = NoDrop;

    fn deref(&self) -> &NoDrop {
        &NoDrop
    }
}
