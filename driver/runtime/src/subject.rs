//! The functions that can be checked: any whose parameters can be built and whose result read.
//!
//! A reference argument is typed `'static` here, which keeps the result's type nameable. That is
//! sound because the function must also accept every shorter lifetime, and because its result is
//! dropped before the arguments are.

use crate::{Cookbook, Fields, Passing, Readable, Relational, SlotWriter, Slots};
use std::any::{Any, TypeId, type_name};
use std::mem::needs_drop;

/// A parameter's type. `Marker` only keeps the implementations apart.
#[doc(hidden)]
#[diagnostic::on_unimplemented(
    message = "smallscope cannot generate a parameter of type `{Self}`",
    note = "a parameter is a `T`, `&T`, `&mut T`, `&[T]` or `&mut [T]` where `T` is `Relational`, or a `&str`"
)]
pub trait Parameter<Marker>: Sized + 'static {
    const PASSING: Passing;
    /// What the argument is, or refers to.
    type Value: 'static;
    /// What owns the value during the call.
    type Owner: Relational;
    type Lent<'a>;

    /// # Safety
    /// The argument, and all that borrows from it, must be gone before `owner` is changed.
    unsafe fn lend(owner: &mut Option<Self::Owner>) -> Self;

    fn describe(name: &str, fields: &mut Fields<'_>) {
        fields.add_parameter::<Self::Owner>(name, Self::PASSING);
    }

    /// A copy of `other`, if that is an `Option<Self>` and this is a `&` reference.
    fn alias(_other: &dyn Any) -> Option<Self> {
        None
    }
}

#[doc(hidden)]
pub mod marker {
    pub struct Value;
    pub struct Reference;
    pub struct Slice;
}

impl<T: Relational> Parameter<marker::Value> for T {
    const PASSING: Passing = Passing::Value;
    type Value = T;
    type Owner = T;
    type Lent<'a> = T;

    #[inline]
    unsafe fn lend(owner: &mut Option<T>) -> T {
        owner.take().expect("an argument is passed once")
    }
}

macro_rules! reference {
    ([$($generic:ident)?] $marker:ident, $passing:ident, [$($mut:tt)?] $target:ty, $value:ty, $owner:ty, $add:ident, $alias:expr) => {
        impl<$($generic: Relational)?> Parameter<marker::$marker> for &'static $($mut)? $target {
            const PASSING: Passing = Passing::$passing;
            type Value = $value;
            type Owner = $owner;
            type Lent<'a> = &'a $($mut)? $target;

            #[inline]
            unsafe fn lend(owner: &mut Option<$owner>) -> Self {
                let owner = owner.as_mut().expect("an argument is built before it is passed");
                // SAFETY: the caller ends the borrow in time.
                unsafe { &$($mut)? *std::ptr::from_mut::<$target>(&mut **owner) }
            }

            fn describe(name: &str, fields: &mut Fields<'_>) {
                fields.$add::<$owner>(name, Passing::$passing);
            }

            fn alias(other: &dyn Any) -> Option<Self> {
                $alias(other)
            }
        }
    };
}

fn copy<T: Copy + 'static>(other: &dyn Any) -> Option<T> {
    *other.downcast_ref()?
}

reference!([T] Reference, Shared, [] T, T, Box<T>, add_parameter, copy);
reference!([T] Reference, Mutable, [mut] T, T, Box<T>, add_parameter, |_| None);
reference!([T] Slice, Shared, [] [T], Vec<T>, Vec<T>, add_slice, copy);
reference!([T] Slice, Mutable, [mut] [T], Vec<T>, Vec<T>, add_slice, |_| None);
reference!([] Slice, Shared, [] str, String, String, add_slice, copy);

/// Compiles only for a parameter's type, so that an error can point at the parameter.
#[doc(hidden)]
pub fn assert_parameter<T: Parameter<Marker>, Marker>() {}

/// A function with a tuple of arguments, whatever their types.
#[doc(hidden)]
pub trait Signature<Arguments> {
    type Output;

    fn invoke(&self, arguments: Arguments) -> Self::Output;
}

/// The same, whatever it returns.
#[doc(hidden)]
pub trait Accepts<Arguments> {}

/// A tuple of parameters' types.
#[doc(hidden)]
pub trait Parameters<Markers>: Sized {
    type Owners;
    type Lent<'a>;

    /// Whether a call can take over memory of an argument's, which it gets by value or by `&mut`.
    const MAY_TAKE: bool;

    /// The type and the type's name of each parameter's value.
    fn values() -> Vec<(TypeId, &'static str)>;

    fn describe(names: &[&str], fields: &mut Fields<'_>);

    fn recipes(names: &[&str], book: &mut Cookbook);

    fn build(slots: &mut Slots<'_, '_>) -> Self::Owners;

    /// Whether these arguments are `&` references of one type, or the second is not taken.
    fn can_alias(first: usize, second: usize) -> bool;

    /// An argument that has no owner is an alias of the one at `aliased`.
    ///
    /// # Safety
    /// The arguments, and all that borrows from them, must be gone before `owners` is changed.
    unsafe fn lend(owners: &mut Self::Owners, aliased: Option<usize>) -> Self;

    fn read<'a>(owners: &'a Self::Owners, slots: &mut SlotWriter<'_, 'a>);
}

/// A function or closure that can be checked. It has up to eight parameters, each a `T`, `&T`,
/// `&mut T`, `&[T]` or `&mut [T]` where `T` is [`Relational`], or a `&str`. Its result is
/// [`Readable`]. `Marker` is inferred.
#[diagnostic::on_unimplemented(
    message = "smallscope cannot call this function",
    note = "it may have up to 8 parameters"
)]
pub trait Subject<Marker>: Send + Sync + 'static {
    #[doc(hidden)]
    type Markers;
    #[doc(hidden)]
    type Arguments: Parameters<Self::Markers>;
    #[doc(hidden)]
    type Result: Readable;

    /// The function accepts any lifetime, so only its result can keep a borrow.
    #[doc(hidden)]
    fn call(&self, arguments: Self::Arguments) -> Self::Result;
}

pub(crate) type Owners<M, F> =
    <<F as Subject<M>>::Arguments as Parameters<<F as Subject<M>>::Markers>>::Owners;

// With one implementation for all numbers of parameters, rustc names the type that does not fit.
impl<F, A, Markers, R> Subject<(R, A, Markers)> for F
where
    F: Signature<A, Output = R> + for<'a> Accepts<A::Lent<'a>> + Send + Sync + 'static,
    A: Parameters<Markers>,
    R: Readable,
{
    type Markers = Markers;
    type Arguments = A;
    type Result = R;

    #[inline]
    fn call(&self, arguments: A) -> R {
        self.invoke(arguments)
    }
}

macro_rules! arity {
    ($($type:ident $marker:ident $index:tt)*) => {
        impl<F: Fn($($type),*) -> R, R, $($type),*> Accepts<($($type,)*)> for F {}

        impl<F: Fn($($type),*) -> R, R, $($type),*> Signature<($($type,)*)> for F {
            type Output = R;

            #[inline]
            fn invoke(&self, _arguments: ($($type,)*)) -> R {
                self($(_arguments.$index),*)
            }
        }

        #[allow(unused_variables, clippy::unused_unit, reason = "for no parameters")]
        impl<$($type: Parameter<$marker>, $marker),*> Parameters<($($marker,)*)> for ($($type,)*) {
            type Owners = ($(Option<$type::Owner>,)*);
            type Lent<'a> = ($($type::Lent<'a>,)*);

            const MAY_TAKE: bool = false
                $(|| !matches!($type::PASSING, Passing::Shared) && needs_drop::<$type::Value>())*;

            fn values() -> Vec<(TypeId, &'static str)> {
                vec![$((TypeId::of::<$type::Value>(), type_name::<$type::Value>())),*]
            }

            fn describe(names: &[&str], fields: &mut Fields<'_>) {
                $($type::describe(names[$index], fields);)*
            }

            fn recipes(names: &[&str], book: &mut Cookbook) {
                $(book.add_argument::<$type::Owner>(names[$index], $type::PASSING);)*
            }

            #[inline]
            fn build(slots: &mut Slots<'_, '_>) -> Self::Owners {
                ($(slots.take_argument::<$type::Owner>(),)*)
            }

            fn can_alias(first: usize, second: usize) -> bool {
                let types: &[(TypeId, Passing)] = &[$((TypeId::of::<$type>(), $type::PASSING)),*];
                types.get(second).is_none_or(|own| own.1 == Passing::Shared && *own == types[first])
            }

            #[inline]
            unsafe fn lend(owners: &mut Self::Owners, aliased: Option<usize>) -> Self {
                let Some(first) = aliased else {
                    // SAFETY: the caller's promise.
                    return ($(unsafe { $type::lend(&mut owners.$index) },)*);
                };
                let lent = ($(
                    // SAFETY: the caller's promise.
                    owners.$index.is_some().then(|| unsafe { $type::lend(&mut owners.$index) }),
                )*);
                let all: &[&dyn Any] = &[$(&lent.$index),*];
                let aliases = ($($type::alias(all[first]),)*);
                ($(lent.$index.or(aliases.$index).expect("an argument is built or aliased"),)*)
            }

            #[inline]
            fn read<'a>(owners: &'a Self::Owners, slots: &mut SlotWriter<'_, 'a>) {
                $(slots.put_if_any(owners.$index.as_ref());)*
            }
        }
    };
}

arity!();
arity!(A0 M0 0);
arity!(A0 M0 0 A1 M1 1);
arity!(A0 M0 0 A1 M1 1 A2 M2 2);
arity!(A0 M0 0 A1 M1 1 A2 M2 2 A3 M3 3);
arity!(A0 M0 0 A1 M1 1 A2 M2 2 A3 M3 3 A4 M4 4);
arity!(A0 M0 0 A1 M1 1 A2 M2 2 A3 M3 3 A4 M4 4 A5 M5 5);
arity!(A0 M0 0 A1 M1 1 A2 M2 2 A3 M3 3 A4 M4 4 A5 M5 5 A6 M6 6);
arity!(A0 M0 0 A1 M1 1 A2 M2 2 A3 M3 3 A4 M4 4 A5 M5 5 A6 M6 6 A7 M7 7);

/// A [`Subject`] that returns `bool`, for use as a precondition. Its parameters have the types of
/// the checked function's first ones, by value or by reference.
pub trait Condition<Marker>: Subject<Marker, Result = bool> {}

impl<Marker, F: Subject<Marker, Result = bool>> Condition<Marker> for F {}
