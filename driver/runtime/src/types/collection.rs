//! Sequences, sets and maps.

use super::{build_atom, describe_atom, read_atom};
use crate::build::mismatch;
use crate::representation::wrap;
use crate::{
    Builder, Container, Cookbook, Describer, Form, HasValues, Kind, Readable, Reader, Recipe,
    Relational, Representation, Scalar, Shape, Value,
};
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::rc::Rc;
use std::sync::Arc;

/// The entries, with their keys read and in order.
fn read_keys<'a, K: Readable, V>(
    entries: impl Iterator<Item = (&'a K, V)>,
    shape: &Shape,
    reader: &mut Reader<'a>,
) -> Vec<(Value, V)> {
    let read = |(key, value)| (read_atom(key, shape, reader), value);
    let mut entries: Vec<_> = entries.map(read).collect();
    reader.sort(&mut entries);
    entries
}

macro_rules! readable_items {
    ([$($generics:tt)*] $type:ty, $form:expr, $container:ident, borrows: $borrows:expr) => {
        impl<T: Readable, $($generics)*> Readable for $type {
            const KIND: Kind = Kind::Several;

            fn describe(describer: &mut Describer) -> Shape {
                describer.has_borrows |= $borrows;
                let shape = Shape { form: $form, container: Container::$container, ..describe_atom::<T>(describer) };
                match shape.form == Form::Set || shape.container == Container::Heap {
                    true => describer.observed(shape),
                    false => shape,
                }
            }

            #[inline]
            fn read<'a>(&'a self, shape: &Shape, reader: &mut Reader<'a>) -> Value {
                if matches!(shape.form, Form::Set) {
                    let keys = read_keys(self.iter().map(|key| (key, ())), shape, reader);
                    return reader.list(keys, |(key, ()), _| [key]);
                }
                reader.list(self.iter(), |item, reader| [read_atom(item, shape, reader)])
            }
        }

        impl<T: Scalar, $($generics)*> HasValues for $type {
            type Item = T;
        }
    };
}

const SEQ: Form = Form::Seq { length: None };

readable_items!([] Vec<T>, SEQ, Vec, borrows: false);
readable_items!([] VecDeque<T>, SEQ, Deque, borrows: false);
readable_items!([] BinaryHeap<T>, SEQ, Heap, borrows: false);
readable_items!([] LinkedList<T>, SEQ, Fixed, borrows: false);
readable_items!([] Box<[T]>, SEQ, Fixed, borrows: false);
readable_items!([] &'static [T], SEQ, Fixed, borrows: true);
readable_items!([] &'static mut [T], SEQ, Fixed, borrows: true);
readable_items!([const N: usize] [T; N], Form::Seq { length: Some(N) }, Fixed, borrows: false);
readable_items!([] BTreeSet<T>, Form::Set, Fixed, borrows: false);
readable_items!([S: 'static] HashSet<T, S>, Form::Set, Fixed, borrows: false);

/// A slice that may have other owners, or lie within another argument, and so be read twice.
pub(super) fn describe_shared_slice<T: Readable>(describer: &mut Describer) -> Shape {
    describer.has_borrows |= !T::KIND.is_scalar();
    describer.traits.lets_go = true;
    Box::<[T]>::describe(describer)
}

pub(super) fn read_shared_slice<'a, T: Readable>(
    items: &'a [T],
    shape: &Shape,
    reader: &mut Reader<'a>,
) -> Value {
    reader.hides_owners |= !T::KIND.is_scalar();
    super::read_slice(items, shape, reader)
}

macro_rules! shared_slices {
    ($($type:ty),*) => {$(
        impl<T: Readable> Readable for $type {
            const KIND: Kind = Kind::Several;

            fn describe(describer: &mut Describer) -> Shape {
                describe_shared_slice::<T>(describer)
            }

            fn read<'a>(&'a self, shape: &Shape, reader: &mut Reader<'a>) -> Value {
                read_shared_slice(self, shape, reader)
            }
        }

        impl<T: Scalar> HasValues for $type {
            type Item = T;
        }
    )*};
}

shared_slices!(Rc<[T]>, Arc<[T]>);

macro_rules! sequence {
    ($type:ty $(where T: $bound:path)?, |$value:ident, $builder:ident| $build:expr) => {
        impl<T: Relational $(+ $bound)?> Relational for $type {
            fn recipe(book: &mut Cookbook) -> Recipe {
                Recipe::Items(book.add_atom::<T>())
            }

            #[inline]
            fn build($value: &Value, $builder: &mut Builder<'_>) -> Self {
                $build
            }
        }
    };
}

#[inline]
fn collect<T: Relational, C: FromIterator<T>>(value: &Value, builder: &mut Builder<'_>) -> C {
    let items = builder.items(value).iter();
    items.map(|item| build_atom(item, builder)).collect()
}

sequence!(Vec<T>, |value, builder| {
    let items = builder.items(value);
    let mut built = Vec::with_capacity(items.len() + builder.spare_capacity());
    let mut rest = items;
    while let [item, later @ ..] = rest {
        built.push(build_atom::<T>(item, builder));
        rest = later;
    }
    built
});
sequence!(VecDeque<T>, |value, builder| {
    let mut items = VecDeque::from(Vec::build(value, builder));
    if builder.representation() == Representation::Wrapped {
        wrap(&mut items);
    }
    items
});
// `Ord` may follow the items' pointers.
sequence!(BinaryHeap<T> where T: Ord, |value, builder| {
    let items = builder.complete(|builder| Vec::build(value, builder));
    items.unwrap_or_default().into()
});
sequence!(LinkedList<T>, |value, builder| collect::<T, _>(
    value, builder
));
sequence!(Box<[T]>, |value, builder| collect::<T, _>(value, builder));
sequence!(Rc<[T]>, |value, builder| collect::<T, _>(value, builder));
sequence!(Arc<[T]>, |value, builder| collect::<T, _>(value, builder));

impl<T: Relational, const N: usize> Relational for [T; N] {
    fn recipe(book: &mut Cookbook) -> Recipe {
        Recipe::Items(book.add_atom::<T>())
    }

    #[inline]
    fn build(value: &Value, builder: &mut Builder<'_>) -> Self {
        let items = builder.items(value);
        if items.len() != N {
            mismatch(value, &format!("an array of {N}"));
        }
        std::array::from_fn(|index| build_atom(&items[index], builder))
    }
}

macro_rules! set {
    ([$($generics:tt)*] $type:ty) => {
        impl<$($generics)*> Relational for $type {
            fn recipe(book: &mut Cookbook) -> Recipe {
                Recipe::Items(book.add_atom::<T>())
            }

            fn build(value: &Value, builder: &mut Builder<'_>) -> Self {
                let mut set = Self::default();
                for item in builder.items(value) {
                    let key = builder.key(item);
                    if let Some(rejected) = key.and_then(|key| set.replace(key)) {
                        builder.collide(rejected);
                    }
                }
                set
            }
        }
    };
}

set!([T: Relational + Ord] BTreeSet<T>);
set!([T: Relational + Eq + Hash, S: BuildHasher + Default + 'static] HashSet<T, S>);

macro_rules! map {
    ($type:ty, [$($hasher:ident)?], [$($key_bounds:tt)*]) => {
        impl<K: Readable, V: Readable, $($hasher: 'static)?> Readable for $type {
            const KIND: Kind = Kind::Several;

            fn describe(describer: &mut Describer) -> Shape {
                let key = describe_atom::<K>(describer);
                let key = Box::new(describer.observed(key));
                Shape { form: Form::Map { key }, ..describe_atom::<V>(describer) }
            }

            fn read<'a>(&'a self, shape: &Shape, reader: &mut Reader<'a>) -> Value {
                let key_shape = shape.key().expect("a map is read with the shape that describes it");
                let entries = read_keys(self.iter(), key_shape, reader);
                reader.list(entries, |(key, value), reader| [key, read_atom(value, shape, reader)])
            }
        }

        impl<K, V, $($hasher: BuildHasher + Default + 'static)?> Relational for $type
        where
            K: Relational + $($key_bounds)*,
            V: Relational,
        {
            fn recipe(book: &mut Cookbook) -> Recipe {
                Recipe::Map(book.add_atom::<K>(), book.add_atom::<V>())
            }

            fn build(value: &Value, builder: &mut Builder<'_>) -> Self {
                let mut map = Self::default();
                for [key, value] in builder.items(value).as_chunks().0 {
                    let Some(key) = builder.key(key) else { continue };
                    let entry = (key, build_atom(value, builder));
                    if map.contains_key(&entry.0) {
                        builder.collide(entry);
                    } else {
                        map.insert(entry.0, entry.1);
                    }
                }
                map
            }
        }

        impl<K, V: Scalar, $($hasher)?> HasValues for $type {
            type Item = V;
        }
    };
}

map!(BTreeMap<K, V>, [], [Ord]);
map!(HashMap<K, V, S>, [S], [Eq + Hash]);
