//! Iterators whose size hints are loose or false.

use super::{Callback, run};
use crate::types::read_slice;
use crate::{
    Builder, Cookbook, Describer, Kind, Literal, Readable, Reader, Recipe, Relational, Shape, Value,
};
use std::vec;

/// What an iterator claims when it has `n` items left, until it has returned `None`.
///
/// Under a false hint only memory safety is judged: any panic or leak is forgiven, and no
/// postcondition is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint {
    /// `(n, Some(n))`.
    Exact,
    /// `(0, None)`.
    Unknown,
    /// `(n - 1, Some(n + 1))`.
    Loose,
    /// `(n - 1, Some(n - 1))`, which is false.
    TooFew,
    /// `(n + 1, Some(n + 1))`, which is false.
    TooMany,
}

plain_enum!(Hint: Exact Unknown Loose TooFew TooMany);

impl Hint {
    fn of(self, left: usize) -> (usize, Option<usize>) {
        let (fewer, more) = (left.saturating_sub(1), left + 1);
        match self {
            Self::Exact => (left, Some(left)),
            Self::Unknown => (0, None),
            Self::Loose => (fewer, Some(more)),
            Self::TooFew => (fewer, Some(fewer)),
            Self::TooMany => (more, Some(more)),
        }
    }
}

macro_rules! iterator {
    ($(#[$doc:meta])* $type:ident: $($hint:ident)*) => {
        $(#[$doc])*
        #[derive(Clone, Debug)]
        pub struct $type<T> {
            items: vec::IntoIter<T>,
            hint: Hint,
        }

        impl<T> $type<T> {
            /// An iterator over `items`.
            pub fn new(items: Vec<T>, hint: Hint) -> Self {
                let (least, most) = hint.of(items.len());
                if !(least..=most.unwrap_or(usize::MAX)).contains(&items.len()) {
                    run::break_contract();
                }
                Self { items: items.into_iter(), hint }
            }

            /// The items that it has yet to yield.
            pub fn items(&self) -> &[T] {
                self.items.as_slice()
            }

            fn begin_next(&mut self) {
                run::call(Callback::Next);
                // Sound code may ask for items for as long as some are promised, and must not hang.
                if self.items.len() == 0 {
                    self.hint = Hint::Exact;
                }
            }
        }

        impl<T> Iterator for $type<T> {
            type Item = T;

            fn next(&mut self) -> Option<T> {
                self.begin_next();
                self.items.next()
            }

            fn size_hint(&self) -> (usize, Option<usize>) {
                self.hint.of(self.items.len())
            }
        }

        impl<T> DoubleEndedIterator for $type<T> {
            fn next_back(&mut self) -> Option<T> {
                self.begin_next();
                self.items.next_back()
            }
        }

        impl<T: Readable> Readable for $type<T> {
            const KIND: Kind = Kind::Object;

            fn describe(describer: &mut Describer) -> Shape {
                describer.structure::<Self>(None, false, |fields| {
                    fields.add::<Box<[T]>>("items", None);
                    fields.add_refined("hint", None, |describer| Shape {
                        values: Some(vec![$(Literal::Int(Hint::$hint as i128)),*]),
                        ..Hint::describe(describer)
                    });
                })
            }

            fn read<'a>(&'a self, shape: &Shape, reader: &mut Reader<'a>) -> Value {
                reader.object(self, shape, None, |iterator, slots| {
                    slots.put_as::<Vec<T>>(|shape, reader| read_slice(iterator.items(), shape, reader));
                    slots.put(&iterator.hint);
                })
            }
        }

        impl<T: Relational> Relational for $type<T> {
            fn recipe(book: &mut Cookbook) -> Recipe {
                Recipe::New(vec![book.add::<Vec<T>>(), book.add::<Hint>()])
            }

            fn build(value: &Value, builder: &mut Builder<'_>) -> Self {
                let mut slots = builder.slots(value);
                Self::new(slots.take(), slots.take())
            }
        }
    };
}

iterator! {
    /// An iterator with each [`Hint`]. Its `next` [may panic](super#injected-panics).
    Iter: Exact Unknown Loose TooFew TooMany
}

iterator! {
    /// An `ExactSizeIterator` whose length is right, one too few or one too many; see [`Hint`].
    /// Its `next` [may panic](super#injected-panics).
    ExactIter: Exact TooFew TooMany
}

impl<T> ExactSizeIterator for ExactIter<T> {}
