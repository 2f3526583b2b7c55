//! Internal to smallscope: the derive and the test attribute.

use proc_macro::TokenStream;
use syn::{Error, parse_macro_input, parse_quote};

/// Lets smallscope generate a struct or enum as an input, and read it back.
///
/// `smallscope::deriving` has examples and corners. `#[relational(…)]` takes these options:
///
/// | On | Option | Meaning |
/// |---|---|---|
/// | a type, variant or field | `rename = "name"` | Its name in a spec. |
/// | a struct | `transparent` | A spec sees only its one field. |
/// | a type | `bound = "T: Relational + Ord"` | Replaces the inferred bounds. |
/// | a type | `crate = path` | Where `smallscope` is, if it was renamed. |
/// | a type | `unsafe(valid_pointers)` | Lets a `Contract`, a `Recorder` or `assert_on` follow its raw pointers. |
/// | a field | `skip`, `skip = expression` | Hidden from the spec; built by `Default` or the expression. |
/// | a field | `values = [-1, 0, i32::MAX]` | The values that it takes: any `IntoIterator`. |
/// | a field | `index = Node` | Its integers are positions in a `Vec<Node>`, and a spec sees the nodes. |
/// | an `index` field | `none = usize::MAX` | The integer that stands for no node. |
/// | an `index` field | `base = 1` | The integer that stands for the first position. A `NonZero` must say `0` or `1`. |
/// | a field | `via = TheModel` | Generated and read through a `Model`. |
/// | a field of a struct | `pinned` | Raw pointers may lead to it, and a spec sees it as it sees a `Box`. |
/// | a row of `MaybeUninit` | `unsafe(live = prefix(len))` | The first `len` slots hold values. A spec sees a `seq`, and no `len`. |
/// | a row of `MaybeUninit` | `unsafe(live = ring(head, len))` | The `len` slots from `head` on do, around the end. Likewise. |
/// | a row of `MaybeUninit` | `unsafe(live = each(f))` | Those do for which `f(&self, slot)` holds. A spec sees `Int -> lone T`. |
/// | one `MaybeUninit` | `unsafe(live = when(f))` | It does if `f(&self)` holds. A spec sees `lone T`. |
///
/// `live` promises that those slots are initialised whenever smallscope reads the value. The
/// function of `each` or `when` is also asked about values that break the type's invariants, so it
/// must return for any, have no effect, read no slot and follow no pointer. A row is a
/// `[MaybeUninit<T>; N]`, a `Box` of one, a `MaybeUninit<[T; N]>`, a `Box<[MaybeUninit<T>]>` or a
/// `Vec<MaybeUninit<T>>`. For the last two, a spec also sees `NAME_spare`, the number of dead slots.
///
/// A struct with a `pinned` field is held directly by a `Box`, a `Pin<Box<_>>`, a raw pointer, a
/// reference parameter or another `pinned` field.
///
/// A raw pointer that is not skipped is followed when the value is read. It must be null, lead to
/// a value of its type, or lead to memory that the checked call freed. `unsafe(valid_pointers)`
/// promises that of each pointer to the type, and of each that a value of the type leads to.
#[proc_macro_derive(Relational, attributes(relational))]
pub fn relational(input: TokenStream) -> TokenStream {
    let runtime = parse_quote!(::smallscope::__runtime);
    let items = smallscope_codegen::relational(&parse_macro_input!(input), &runtime);
    items.unwrap_or_else(Error::into_compile_error).into()
}

/// Makes a function a `#[test]` that runs on every input within a scope.
///
/// Each argument is optional, and calls the method of that name on `Check`:
///
/// | Argument | Meaning |
/// |---|---|
/// | `spec = "specs/list.als"` | The spec, relative to the package's root. It is read when the test runs. |
/// | `invariant = "repOk"` | A predicate that is assumed before the call and checked after it. |
/// | `pre = "sorted"`, `pre = is_sorted` | A predicate, or a Rust function, that every input satisfies. |
/// | `post = "sortPost"` | A predicate that is checked afterwards. |
/// | `scope = 5` | The bound on objects, items and integers. |
/// | `start = Vec::new` | Makes it a check of call sequences. `pre = function` is then a `guard`. |
/// | `name = value`, `name(a, b)`, `name` | Any other method, with one argument, several, or `true`. |
/// | `crate = path` | Where `smallscope` is, if it was renamed. |
///
/// A function that is generic over `T: smallscope::probe::Element` runs at each of those types.
///
/// `invariant`, `pre` and `post` also take an array. Other attributes, such as `#[ignore]` and
/// `#[should_panic]`, apply to the test.
#[proc_macro_attribute]
pub fn test(arguments: TokenStream, function: TokenStream) -> TokenStream {
    let test = smallscope_codegen::test(arguments.into(), parse_macro_input!(function));
    test.unwrap_or_else(Error::into_compile_error).into()
}
