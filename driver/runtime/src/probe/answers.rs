//! What a closure answers.

use super::{Callback, run};
use crate::{
    Builder, Cookbook, Describer, Kind, Readable, Reader, Recipe, Relational, Shape, Value,
};
use std::cmp::Ordering;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// The answers of a closure, whatever it is asked: some `first` ones, and `then` one for ever.
///
/// Write `items.retain(|_| keep.ask())`. A clone gives the same answers again, for a model.
#[derive(Debug)]
pub struct Answers<T = bool> {
    first: Box<[T]>,
    then: T,
    asked: AtomicUsize,
}

impl<T> Answers<T> {
    /// The answers `first`, and after them `then` to every question.
    pub fn new(first: Vec<T>, then: T) -> Self {
        Self {
            first: first.into(),
            then,
            asked: AtomicUsize::new(0),
        }
    }

    /// The next answer. It [may panic](super#injected-panics).
    pub fn ask(&self) -> T
    where
        T: Clone,
    {
        run::call(Callback::Ask);
        let position = self.asked.fetch_add(1, Relaxed);
        self.first.get(position).unwrap_or(&self.then).clone()
    }

    /// How many answers it has given.
    pub fn asked(&self) -> usize {
        self.asked.load(Relaxed)
    }
}

impl Answers<Ordering> {
    /// A comparison that is no order, as in `items.sort_by(answers.order())`.
    ///
    /// That breaks the contract of any sort, so only memory safety is judged from here on: any
    /// panic or leak is forgiven, and no postcondition is read.
    pub fn order<A: ?Sized>(&self) -> impl Fn(&A, &A) -> Ordering {
        run::break_contract();
        |_, _| self.ask()
    }
}

impl<T: Clone> Clone for Answers<T> {
    fn clone(&self) -> Self {
        Self {
            asked: AtomicUsize::new(self.asked()),
            ..Self::new(self.first.to_vec(), self.then.clone())
        }
    }
}

impl<T: Readable> Readable for Answers<T> {
    const KIND: Kind = Kind::Object;

    fn describe(describer: &mut Describer) -> Shape {
        describer.note_probe();
        describer.structure::<Self>(None, false, |fields| {
            fields.add::<Box<[T]>>("first", None);
            fields.add::<T>("then", None);
        })
    }

    fn read<'a>(&'a self, shape: &Shape, reader: &mut Reader<'a>) -> Value {
        reader.object(self, shape, None, |answers, slots| {
            slots.put(&answers.first);
            slots.put(&answers.then);
        })
    }
}

impl<T: Relational> Relational for Answers<T> {
    fn recipe(book: &mut Cookbook) -> Recipe {
        Recipe::New(vec![book.add::<Vec<T>>(), book.add::<T>()])
    }

    fn build(value: &Value, builder: &mut Builder<'_>) -> Self {
        let mut slots = builder.slots(value);
        Self::new(slots.take(), slots.take())
    }
}
