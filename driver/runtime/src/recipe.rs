//! How each parameter's type is written in Rust, which a [`Shape`](crate::Shape) abstracts from.

use crate::{Passing, Relational};
use std::any::{TypeId, type_name};

/// What it takes to write a call's input as Rust source.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Recipes {
    /// As `type_name` gives it.
    pub function: String,
    /// All of them, also those that hold no information and so have no slot.
    pub arguments: Vec<Argument>,
    pub types: Vec<RustType>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Argument {
    pub name: String,
    pub passing: Passing,
    /// What owns the value: a `Box<T>` for a `&T`, a `Vec<T>` for a `&[T]`.
    pub owner: RustTypeId,
}

/// A position in [`Recipes::types`].
pub type RustTypeId = usize;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RustType {
    /// As `type_name` gives it.
    pub name: String,
    pub recipe: Recipe,
}

/// It mirrors [`Relational::build`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Recipe {
    /// A number, `bool`, `char` or string.
    Scalar,
    /// It takes no slot.
    Unit,
    /// The source of a skipped field's value. It takes no slot.
    Skipped(String),
    /// An object whose only slot is the value.
    Wrapper(RustTypeId),
    Option(RustTypeId),
    Tuple(Vec<RustTypeId>),
    /// A sequence or a set.
    Items(RustTypeId),
    Map(RustTypeId, RustTypeId),
    Cell(RustTypeId),
    Box(RustTypeId),
    Counted(RustTypeId),
    Weak(RustTypeId),
    Raw(RustTypeId),
    /// A pinned field, which is written as this node is.
    Pinned(RustTypeId),
    /// One `MaybeUninit`.
    Single(RustTypeId),
    /// A row of them. `start` and `length` are positions among the members beside it, and the
    /// member at `length` takes no slot. With no `length`, the items come with their positions.
    /// With no `capacity`, a second slot has the number of dead ones.
    Buffer {
        item: RustTypeId,
        capacity: Option<usize>,
        start: Option<usize>,
        length: Option<usize>,
    },
    /// A `Via` of this model.
    Via(RustTypeId),
    /// The real value of this model.
    Real(RustTypeId),
    /// An object whose slots are the arguments of its type's `new`.
    New(Vec<RustTypeId>),
    /// `can_borrow` says whether it obeys `Representation::Borrowed`.
    Cow {
        owned: RustTypeId,
        can_borrow: bool,
    },
    Struct(Constructor),
    Transparent(Constructor),
    Enum(Vec<Constructor>),
}

/// A struct or a variant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Constructor {
    pub name: String,
    /// Whether it is written with no brackets.
    pub is_bare: bool,
    pub members: Vec<Member>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    /// As it is written: `next`, `r#in` or `0`.
    pub name: String,
    pub rust_type: RustTypeId,
}

impl Recipes {
    /// Of a function whose one argument is a `T`, by value.
    pub fn of_one<T: Relational>(function: &str, argument: &str) -> Self {
        let mut book = Cookbook::default();
        book.recipes.function = function.to_owned();
        book.add_argument::<T>(argument, Passing::Value);
        book.recipes
    }
}

impl Constructor {
    pub fn new(name: &str, is_bare: bool, members: &[(&str, RustTypeId)]) -> Self {
        let member = |&(name, rust_type): &(&str, RustTypeId)| Member {
            name: name.to_owned(),
            rust_type,
        };
        Constructor {
            name: name.to_owned(),
            is_bare,
            members: members.iter().map(member).collect(),
        }
    }
}

/// Collects the recipes of types, each once.
#[doc(hidden)]
#[derive(Default)]
pub struct Cookbook {
    pub(crate) recipes: Recipes,
    known: Vec<(TypeId, RustTypeId)>,
}

impl Cookbook {
    pub fn add<T: Relational>(&mut self) -> RustTypeId {
        let key = TypeId::of::<T>();
        if let Some(&(_, id)) = self.known.iter().find(|(known, _)| *known == key) {
            return id;
        }
        let id = self.push(type_name::<T>(), Recipe::Unit);
        self.known.push((key, id));
        self.recipes.types[id].recipe = T::recipe(self);
        id
    }

    pub fn add_skipped(&mut self, source: &str) -> RustTypeId {
        self.push("_", Recipe::Skipped(source.to_owned()))
    }

    pub fn add_real<M: Relational>(&mut self) -> RustTypeId {
        let model = self.add::<M>();
        self.push("_", Recipe::Real(model))
    }

    pub(crate) fn add_in<T: Relational>(&mut self, is_bare: bool) -> RustTypeId {
        match self.add::<T>() {
            id if is_bare => id,
            id => self.push(type_name::<T>(), Recipe::Wrapper(id)),
        }
    }

    pub(crate) fn add_atom<T: Relational>(&mut self) -> RustTypeId {
        self.add_in::<T>(T::KIND.is_atom())
    }

    pub(crate) fn add_node<T: Relational>(&mut self) -> RustTypeId {
        self.add_in::<T>(T::KIND.is_object())
    }

    pub(crate) fn add_argument<T: Relational>(&mut self, name: &str, passing: Passing) {
        let owner = self.add::<T>();
        self.recipes.arguments.push(Argument {
            name: name.to_owned(),
            passing,
            owner,
        });
    }

    pub(crate) fn push(&mut self, name: &str, recipe: Recipe) -> RustTypeId {
        let name = name.to_owned();
        self.recipes.types.push(RustType { name, recipe });
        self.recipes.types.len() - 1
    }
}
