//! The types that a call's parameters and result reach, flattened to what Alloy can say.

/// A signature in a [`Schema`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SigId(pub u32);

impl SigId {
    /// The call itself. Its fields are the parameters, and then `result` unless that is `()`.
    pub const CALL: SigId = SigId(0);

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A fieldless enum in a [`Schema`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EnumId(pub u32);

impl EnumId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The names of signatures, enums and enum values are all distinct, and none is an Alloy
/// keyword, `Bool`, `True` or `False`. Two signatures may have fields of one name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Schema {
    /// By [`SigId`].
    pub sigs: Vec<Sig>,
    /// By [`EnumId`].
    pub enums: Vec<Enum>,
    /// How each of the first fields of [`SigId::CALL`] is passed.
    pub parameters: Vec<Passing>,
    /// Only a [`Function`](crate::Function)'s schema has any.
    pub recipes: crate::Recipes,
    /// Whether some type is a [probe](crate::probe) for whose callbacks each input is run again.
    pub has_probes: bool,
}

impl Schema {
    /// Whether the two differ only in names and in how values are held, as the instances of a generic function may.
    pub fn has_the_heaps_of(&self, other: &Self) -> bool {
        let of_field = |field: &Field| (field.shape.form.is_collection(), field.shape.target);
        let of_sig = |sig: &Sig| (sig.kind, Vec::from_iter(sig.fields.iter().map(of_field)));
        (self.sigs.iter().map(of_sig)).eq(other.sigs.iter().map(of_sig))
    }

    #[inline]
    pub fn sig(&self, id: SigId) -> &Sig {
        &self.sigs[id.index()]
    }

    pub fn sig_ids(&self) -> impl Iterator<Item = SigId> + use<> {
        (0..self.sigs.len() as u32).map(SigId)
    }

    /// The enum's signature for a variant, else `id` itself.
    #[inline]
    pub fn top_level(&self, id: SigId) -> SigId {
        match self.sig(id).kind {
            SigKind::Variant { of } => of,
            _ => id,
        }
    }

    /// The index of `result` among the call's fields.
    pub fn result(&self) -> Option<usize> {
        let index = self.parameters.len();
        (index < self.sig(SigId::CALL).fields.len()).then_some(index)
    }

    /// The shape of every field, and of every map's keys.
    pub fn shapes(&self) -> impl Iterator<Item = &Shape> {
        let fields = self.sigs.iter().flat_map(|sig| &sig.fields);
        fields.flat_map(|field| field.shape.key().into_iter().chain([&field.shape]))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    /// The call consumes it. Its slot in the state after is [`Value::None`](crate::Value::None):
    /// a postcondition takes its value from the state before.
    Value,
    Shared,
    Mutable,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sig {
    /// Its spelling in a spec.
    pub name: String,
    /// The Rust type's full path with its generic arguments, or a variant's bare name.
    pub rust_name: String,
    pub kind: SigKind,
    /// An object has one slot for each, in this order.
    pub fields: Vec<Field>,
    /// Whether the type itself implements `Drop`.
    pub has_drop: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SigKind {
    Call,
    Struct,
    /// An enum with data: abstract, with no fields. Its variants are the signatures that follow it.
    Enum {
        variants: u32,
    },
    Variant {
        of: SigId,
    },
    /// Its fields are `f0`, `f1` and so on.
    Tuple,
    /// Stands for a value that must be one atom and is not, such as the inner `Vec` of a
    /// `Vec<Vec<T>>` or the integer of an `Rc<Cell<i32>>`. Its field is `value`; `()` has none.
    Wrapper,
}

/// An enum without data: plain values with no identity, ordered as declared.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Enum {
    pub name: String,
    pub rust_name: String,
    /// The values' spellings in a spec.
    pub values: Vec<String>,
    pub rust_values: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// Its spelling in a spec: `set_` for `set`, `f0` for `0`.
    pub name: String,
    pub rust_name: String,
    pub shape: Shape,
}

/// What a slot holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shape {
    pub form: Form,
    /// What each item is; for a map, each value.
    pub target: Target,
    /// [`Hold::Inline`] unless the target is a signature.
    pub hold: Hold,
    /// Pointers may share an object only if this is equal: `Rc<T>` and `Weak<T>` agree, as do
    /// `Box<T>` and `*mut T`, but `Rc<T>` and `Rc<RefCell<T>>` do not. 0 where there is no pointer.
    pub storage: u32,
    /// Whether the link lies in or leads into a `Cell` or `RefCell`. Rust can only build a cycle
    /// of owning links if one of them is an [`Hold::Rc`] and one has this set.
    pub through_cell: bool,
    /// The values that `#[relational(values = …)]` gives the items, sorted and distinct.
    pub values: Option<Vec<Literal>>,
    /// What holds the items of a sequence.
    pub container: Container,
    /// What holds the bytes of a string.
    pub text: Container,
    /// The most items of a sequence or a map that lies in an array of `MaybeUninit` slots.
    pub capacity: Option<usize>,
}

/// What decides which [`Representation`](crate::Representation)s a sequence or a string has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    /// It has only one, as an array or a slice does.
    Fixed,
    /// A `Vec` or a `String`.
    Vec,
    Deque,
    /// A `BinaryHeap`. The order of its items is not part of its value.
    Heap,
    Cow,
    /// A ring of `MaybeUninit` slots. The positions of its items are not those of their slots.
    Ring,
}

impl Shape {
    /// Exactly one `target`, held inline.
    pub fn one(target: Target) -> Self {
        Shape {
            form: Form::One,
            target,
            hold: Hold::Inline,
            storage: 0,
            through_cell: false,
            values: None,
            container: Container::Fixed,
            text: Container::Fixed,
            capacity: None,
        }
    }

    /// The shape of a map's keys.
    pub fn key(&self) -> Option<&Shape> {
        match &self.form {
            Form::Map { key } => Some(key),
            _ => None,
        }
    }

    #[inline]
    pub fn sig(&self) -> Option<SigId> {
        match self.target {
            Target::Sig(sig) => Some(sig),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Form {
    One,
    Lone,
    /// `length` is an array's.
    Seq {
        length: Option<usize>,
    },
    Set,
    /// `key -> lone target`. The key's own form is [`Form::One`].
    Map {
        key: Box<Shape>,
    },
}

impl Form {
    /// Whether the slot holds a list of items.
    pub fn is_collection(&self) -> bool {
        !matches!(self, Form::One | Form::Lone)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// The Rust type's range; that of `u128` is cut at `i128::MAX`. See [`Target::admits`].
    Int {
        min: i128,
        max: i128,
        kind: crate::IntKind,
        is_non_zero: bool,
    },
    /// A heap holds its [`Float::code`](crate::Float::code).
    Float(crate::Precision),
    Bool,
    Char,
    String,
    Enum(EnumId),
    /// Always a top-level signature, never a variant.
    Sig(SigId),
}

/// How a field holds an object, and so what else may hold the same one in an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hold {
    /// Owns it, and nothing else refers to it. It has no identity across the call.
    Inline,
    /// Owns it; only [`Hold::Raw`] may also refer to it. A `&T` or `&mut T` parameter is one.
    Box,
    /// Owns it inline, at an address that lasts; only [`Hold::Raw`] may also refer to it.
    Pinned,
    /// Shares it with other `Rc`s or `Arc`s, and `Weak`s.
    Rc,
    /// Refers to an object that the arguments keep alive or, if their types have no `Rc` that
    /// could, to one that the caller does.
    Weak,
    /// Refers to an object that a [`Hold::Box`] or a [`Hold::Pinned`] owns, or that nothing owns.
    /// Cycles are allowed.
    Raw,
    /// Owns it as an item of a sequence; only [`Hold::Index`] may also refer to it. Its position
    /// is its identity across the call.
    Arena,
    /// Refers to an object that a [`Hold::Arena`] owns. Cycles are allowed.
    Index {
        /// The integer that stands for no object, if the field has one.
        none: Option<i128>,
        /// The integer that stands for the first position.
        base: u32,
        is_non_zero: bool,
    },
    /// A reference in the result. It may refer to any object.
    Borrow,
}

impl Hold {
    /// Whether an object so held has no other owner.
    pub fn is_sole_owner(self) -> bool {
        matches!(self, Hold::Inline | Hold::Box | Hold::Pinned | Hold::Arena)
    }
}

/// A value set for a field. Integers stand for what they do in [`Value::Int`](crate::Value::Int).
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Literal {
    Int(i128),
    Text(String),
}
