//! Which of a schema's types can grow, and how far.

use smallscope_plan::EdgeValues;
use smallscope_plan::extent::is_empty_variant;
use smallscope_runtime::{Field, Form, Heap, Hold, Schema, Shape, SigId, SigKind, Target};

/// The most items of a flat collection, or characters of a string.
const MOST_ITEMS: usize = 20_000;
/// Building, dropping and most functions recurse along links, so a chain stays well within a stack.
pub(super) const MOST_LINKS: usize = 300;
/// Objects cost far more to build, read and report than scalars do.
pub(super) const MOST_OBJECTS: usize = 1000;
/// If nothing can grow, the size only tells how large a `usize` may be.
const NOMINAL_SIZE: usize = 64;

pub(crate) struct Growth<'a> {
    pub(super) schema: &'a Schema,
    pub(super) values: &'a EdgeValues,
    /// By signature: the fewest objects that a value has, or `None` if each is endless.
    fewest: Vec<Option<usize>>,
    /// By signature: the largest size that is worth asking of it, or 0 if it cannot grow.
    reach: Vec<usize>,
    /// By signature: the signatures and variants that lie below it.
    below: Vec<Vec<SigId>>,
}

impl<'a> Growth<'a> {
    pub fn new(schema: &'a Schema, values: &'a EdgeValues) -> Self {
        let count = schema.sigs.len();
        let mut growth = Self {
            schema,
            values,
            fewest: vec![None; count],
            reach: vec![0; count],
            below: Vec::new(),
        };
        growth.below = schema.sig_ids().map(|sig| growth.reachable(sig)).collect();
        // Each pass settles the types that are one link further from the leaves.
        let inputs = growth.reachable(SigId::CALL);
        for _ in 0..=inputs.len() {
            for &sig in inputs.iter().chain([&SigId::CALL]) {
                growth.fewest[sig.index()] = growth.count_fewest(sig);
                growth.reach[sig.index()] = growth.find_reach(sig);
            }
        }
        growth
    }

    /// Whether any tree of the right types is an input. If not, some pointer or index must lead
    /// to an object that is there already, and only the solver knows the rules for that.
    pub fn is_tree_shaped(&self) -> bool {
        let sigs = self.reachable(SigId::CALL).into_iter().chain([SigId::CALL]);
        let mut shapes = sigs.flat_map(|sig| self.shapes(sig));
        let is_owner = |hold: Hold| hold.is_sole_owner() || hold == Hold::Rc;
        self.fewest(SigId::CALL).is_some() && shapes.all(|(_, shape)| is_owner(shape.hold))
    }

    /// Whether `input` keeps to each `scope_of` that the user has set, and to each buffer's capacity.
    pub(super) fn allows(&self, input: &Heap) -> bool {
        let mut counts = vec![0; self.schema.sigs.len()];
        input.objects().all(|object| {
            let (sig, fields) = (
                input.sig(object),
                self.schema.sig(input.sig(object)).fields.iter(),
            );
            let top_level = self.schema.top_level(sig);
            counts[top_level.index()] += usize::from(!is_empty_variant(self.schema, sig));
            let has_room = |(index, field): (usize, &Field)| {
                let rows = input.items(object, index).len() / (1 + field.shape.key().iter().len());
                let mut limits = field
                    .shape
                    .capacity
                    .into_iter()
                    .chain(self.values.item_limit(sig, index));
                limits.all(|limit| rows <= limit)
            };
            self.values
                .object_limit(top_level)
                .is_none_or(|limit| counts[top_level.index()] <= limit)
                && fields.enumerate().all(has_room)
        })
    }

    pub fn can_grow(&self) -> bool {
        self.reach(SigId::CALL) > 0
    }

    pub fn largest_size(&self) -> usize {
        self.reach(SigId::CALL).max(NOMINAL_SIZE)
    }

    pub(super) fn reach(&self, sig: SigId) -> usize {
        self.reach[sig.index()]
    }

    pub(super) fn fewest(&self, sig: SigId) -> Option<usize> {
        self.fewest[sig.index()]
    }

    pub(super) fn leads_to(&self, sig: SigId, other: SigId) -> bool {
        self.below[sig.index()].contains(&other)
    }

    pub(super) fn is_recursive(&self, sig: SigId) -> bool {
        self.leads_to(sig, sig)
    }

    /// The variants of an enum with data, or else `sig` alone.
    pub(super) fn variants(&self, sig: SigId) -> impl Iterator<Item = SigId> + use<> {
        match self.schema.sig(sig).kind {
            SigKind::Enum { variants } => sig.0 + 1..=sig.0 + variants,
            _ => sig.0..=sig.0,
        }
        .map(SigId)
    }

    /// Those that an input fills.
    pub(super) fn field_count(&self, sig: SigId) -> usize {
        match sig {
            SigId::CALL => self.schema.parameters.len(),
            _ => self.schema.sig(sig).fields.len(),
        }
    }

    pub(super) fn reach_of_item(&self, owner: SigId, field: usize, is_key: bool) -> usize {
        let shape = &self.schema.sig(owner).fields[field].shape;
        match shape.key().filter(|_| is_key).unwrap_or(shape).target {
            Target::Sig(sig) => self.reach(sig),
            Target::String if self.values.slot(owner, field, is_key).fixed.is_none() => MOST_ITEMS,
            _ => 0,
        }
    }

    pub(super) fn reach_of_field(&self, owner: SigId, field: usize) -> usize {
        let shape = &self.schema.sig(owner).fields[field].shape;
        let of_items = [false, true].map(|is_key| match (is_key, shape.key()) {
            (true, None) => 0,
            _ => self.reach_of_item(owner, field, is_key),
        });
        let own = match shape.form {
            // The objects around a buffer take a part of the size, and it must often be full.
            _ if shape.capacity.is_some() => 2 * self.most_items(owner, field),
            Form::Seq { length: None } | Form::Set | Form::Map { .. } => {
                self.most_items(owner, field)
            }
            _ => 0,
        };
        own.max(of_items[0]).max(of_items[1])
    }

    /// Of a collection that is no array.
    pub(super) fn most_items(&self, owner: SigId, field: usize) -> usize {
        let shape = &self.schema.sig(owner).fields[field].shape;
        let objects = shape
            .key()
            .into_iter()
            .chain([shape])
            .filter_map(Shape::sig);
        let objects = objects.map(|sig| self.values.object_limit(sig).unwrap_or(MOST_OBJECTS));
        let key = shape.key().or((shape.form == Form::Set).then_some(shape));
        let distinct_keys = key.filter(|key| key.sig().is_none()).and_then(|key| {
            let fixed = &self.values.slot(owner, field, shape.key().is_some()).fixed;
            let span = |[min, max]: [i128; 2]| usize::try_from(max.checked_sub(min)?).ok();
            match (fixed, key.target) {
                (Some(fixed), _) => Some(fixed.len()),
                (None, Target::Int { .. }) => span(key.target.ends(self.schema)?)?.checked_add(1),
                _ => None,
            }
        });
        let limits = objects.chain(distinct_keys).chain(shape.capacity);
        (limits.chain(self.values.item_limit(owner, field))).fold(MOST_ITEMS, usize::min)
    }

    fn find_reach(&self, sig: SigId) -> usize {
        let fields = |variant| (0..self.field_count(variant)).map(move |field| (variant, field));
        let fields = self.variants(sig).flat_map(fields);
        let reaches = fields.map(|(variant, field)| self.reach_of_field(variant, field));
        let own = match self.is_recursive(sig) {
            true => self.values.object_limit(sig).unwrap_or(MOST_LINKS),
            false => 0,
        };
        reaches.fold(own, usize::max)
    }

    fn count_fewest(&self, sig: SigId) -> Option<usize> {
        let of_variant = |variant| {
            self.shapes(variant)
                .try_fold(1, |sum: usize, (form, shape)| {
                    let required = match *form {
                        Form::One => 1,
                        Form::Seq { length } => length.unwrap_or(0),
                        _ => 0,
                    };
                    let each = match shape.sig().filter(|_| required > 0) {
                        Some(target) => self.fewest(target)?,
                        None => 0,
                    };
                    Some(sum.saturating_add(each.saturating_mul(required)))
                })
        };
        self.variants(sig).filter_map(of_variant).min()
    }

    /// Of the items and the keys, each with the form of its field.
    fn shapes(&self, sig: SigId) -> impl Iterator<Item = (&'a Form, &'a Shape)> + use<'a> {
        let fields = self.schema.sig(sig).fields[..self.field_count(sig)].iter();
        fields.flat_map(|field| {
            let shapes = field.shape.key().into_iter().chain([&field.shape]);
            shapes.map(|shape| (&field.shape.form, shape))
        })
    }

    /// The signatures and variants that lie below `sig`.
    fn reachable(&self, sig: SigId) -> Vec<SigId> {
        let (mut found, mut pending) = (Vec::new(), Vec::from_iter(self.variants(sig)));
        while let Some(owner) = pending.pop() {
            for target in self.shapes(owner).filter_map(|(_, shape)| shape.sig()) {
                if !found.contains(&target) {
                    found.push(target);
                    found.extend(self.variants(target).filter(|&variant| variant != target));
                    pending.extend(self.variants(target));
                }
            }
        }
        found
    }
}
