//! The traits that tie a Rust type to its place in a schema and a heap.

use crate::{Builder, Cookbook, Describer, Literal, Reader, Recipe, Shape, Value};

/// How a type fills a slot.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub enum Kind {
    /// Holds no information, and gets no field.
    Unit,
    Scalar,
    /// One object, inline.
    Object,
    /// One object, behind a pointer.
    Link,
    /// A `Weak`: it may be empty, and an `Option` around it adds nothing.
    Weak,
    /// Any other number of items than exactly one.
    Several,
}

impl Kind {
    #[inline(always)]
    pub(crate) const fn is_unit(self) -> bool {
        matches!(self, Kind::Unit)
    }

    #[inline(always)]
    pub(crate) const fn is_scalar(self) -> bool {
        matches!(self, Kind::Scalar)
    }

    #[inline(always)]
    pub(crate) const fn is_object(self) -> bool {
        matches!(self, Kind::Object)
    }

    #[inline(always)]
    pub(crate) const fn is_atom(self) -> bool {
        matches!(self, Kind::Scalar | Kind::Object | Kind::Link)
    }
}

/// A type that a test may return: every [`Relational`] type, and references to them.
#[diagnostic::on_unimplemented(
    message = "smallscope cannot read a `{Self}`",
    label = "unsupported type",
    note = "derive `Relational` for it, or mark the field `#[relational(skip)]` or `#[relational(via = …)]`; `MaybeUninit` needs `#[relational(unsafe(live = …))]`"
)]
pub trait Readable: Sized + 'static {
    #[doc(hidden)]
    const KIND: Kind;

    #[doc(hidden)]
    fn describe(describer: &mut Describer) -> Shape;

    /// j2a. `shape` is what [`describe`](Self::describe) gave.
    #[doc(hidden)]
    fn read<'a>(&'a self, shape: &Shape, reader: &mut Reader<'a>) -> Value;
}

/// A type whose values smallscope can generate and read back. Derive it.
#[diagnostic::on_unimplemented(
    message = "smallscope cannot generate a `{Self}`",
    label = "unsupported type",
    note = "derive `Relational` for it, or mark the field `#[relational(skip)]` or `#[relational(via = …)]`; `MaybeUninit` needs `#[relational(unsafe(live = …))]`"
)]
pub trait Relational: Readable {
    /// a2j. Panics if the heap does not fit the type. Copying the value instead would wait for the
    /// stores that patched it.
    #[doc(hidden)]
    fn build(value: &Value, builder: &mut Builder<'_>) -> Self;

    /// How source text does what [`build`](Self::build) does.
    #[doc(hidden)]
    fn recipe(_: &mut Cookbook) -> Recipe {
        Recipe::Scalar
    }
}

/// A type that is a plain value, with no identity.
#[doc(hidden)]
pub trait Scalar {
    /// How a user writes one in `values = …`.
    type Written;

    fn literal(written: Self::Written) -> Literal;
}

/// The type of a field that may be given its own values.
#[doc(hidden)]
#[diagnostic::on_unimplemented(
    message = "a `{Self}` field cannot be given `values`",
    note = "`values` suits numbers, `bool`, `char`, `String`, fieldless enums, and options and collections of them"
)]
pub trait HasValues {
    type Item: Scalar;
}
