//! Cells and locks, which a spec sees through.

use crate::{
    Builder, Cookbook, Describer, HasValues, Kind, Readable, Reader, Recipe, Relational, Shape,
    Value,
};
use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;
use std::sync::{Mutex, RwLock, TryLockError, TryLockResult};

macro_rules! transparent {
    ($type:ident, through_cell: $through_cell:expr, |$this:ident, $reader:ident| $content:expr) => {
        impl<T: Readable> Readable for $type<T> {
            const KIND: Kind = T::KIND;

            fn describe(describer: &mut Describer) -> Shape {
                let mut shape = T::describe(describer);
                shape.through_cell |= $through_cell;
                describer.traits.lets_go |= $through_cell && std::mem::needs_drop::<T>();
                describer.traits.may_be_unreadable = true;
                describer.traits.has_deep_cell |= stringify!($type) == "Cell"
                    && (shape.sig().is_some() || std::mem::needs_drop::<T>());
                shape
            }

            #[inline]
            fn read<'a>(&'a self, shape: &Shape, $reader: &mut Reader<'a>) -> Value {
                let $this = self;
                let content: Option<&'a T> = $content;
                match content {
                    Some(content) => content.read(shape, $reader),
                    None => $reader.unreadable(format!("a {} is still in use", stringify!($type))),
                }
            }
        }

        impl<T: Relational> Relational for $type<T> {
            fn recipe(book: &mut Cookbook) -> Recipe {
                Recipe::Cell(book.add::<T>())
            }

            #[inline]
            fn build(value: &Value, builder: &mut Builder<'_>) -> Self {
                $type::new(T::build(value, builder))
            }
        }

        impl<T: HasValues> HasValues for $type<T> {
            type Item = T::Item;
        }
    };
}

transparent!(ManuallyDrop, through_cell: false, |value, reader| Some(value));
transparent!(Cell, through_cell: true, |cell, reader| {
    // SAFETY: a cell is confined to this thread, where only a model or an error runs during a read.
    // `Description::allows_given_values` asks for the promise that those leave the cell alone.
    Some(unsafe { &*cell.as_ptr() })
});
transparent!(RefCell, through_cell: true, |cell, reader| {
    if reader.runs_user_code {
        // SAFETY: the content goes only to the reader.
        cell.try_borrow().ok().map(|guard| &**unsafe { reader.keep(guard) })
    } else {
    // SAFETY: a cell is confined to this thread, which changes nothing while it reads.
    unsafe { cell.try_borrow_unguarded() }.ok() }
});
transparent!(Mutex, through_cell: true, |lock, reader| {
    // SAFETY: the content goes only to the reader.
    guard(lock.try_lock()).map(|guard| &**unsafe { reader.keep(guard) })
});
transparent!(RwLock, through_cell: true, |lock, reader| {
    // SAFETY: the content goes only to the reader.
    guard(lock.try_read()).map(|guard| &**unsafe { reader.keep(guard) })
});

fn guard<G>(attempt: TryLockResult<G>) -> Option<G> {
    match attempt {
        Ok(guard) => Some(guard),
        Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
        Err(TryLockError::WouldBlock) => None,
    }
}
