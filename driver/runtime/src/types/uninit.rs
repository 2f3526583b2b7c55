//! `MaybeUninit` slots, of which `#[relational(unsafe(live = …))]` says which hold a value.
//!
//! A heap has only the live items. Those of a prefix or a ring are a sequence, from which the
//! length field is computed, so that the two always agree. Where a function says which slots are
//! live, the heap has a map from positions, and is no value of the type unless the function agrees.

use super::compound::is_bare;
use super::{build_atom, read_atom, read_in};
use crate::build::mismatch;
use crate::{
    Container, Cookbook, Describer, Fields, Form, Literal, Readable, Recipe, Relational,
    RustTypeId, Shape, SlotWriter, Slots, Value,
};
use std::cell::Cell;
use std::collections::BTreeMap;
use std::mem::MaybeUninit;

/// What fills a dead slot, so that code which reads one does the same on every run.
const POISON: u8 = 0xa5;
/// In an array of up to this many slots, the scope tries every position.
const FEW_SLOTS: usize = 32;

/// A row of slots.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no row of `MaybeUninit` slots",
    note = "`prefix`, `ring` and `each` suit `[MaybeUninit<T>; N]`, `MaybeUninit<[T; N]>`, a `Box` of the first or of a slice, and a `Vec`; one `MaybeUninit<T>` takes `when`"
)]
pub trait Buffer {
    type Item;
    /// Unless it differs from value to value.
    const CAPACITY: Option<usize>;

    fn uninit(capacity: usize) -> Self;
    fn slots(&self) -> &[MaybeUninit<Self::Item>];
    fn slots_mut(&mut self) -> &mut [MaybeUninit<Self::Item>];
}

macro_rules! buffer {
    ([$($generics:tt)*] $type:ty, $capacity:expr, $uninit:expr) => {
        impl<T, $($generics)*> Buffer for $type {
            type Item = T;
            const CAPACITY: Option<usize> = $capacity;

            fn uninit(capacity: usize) -> Self {
                $uninit(capacity)
            }

            fn slots(&self) -> &[MaybeUninit<T>] {
                &self[..]
            }

            fn slots_mut(&mut self) -> &mut [MaybeUninit<T>] {
                &mut self[..]
            }
        }
    };
}

buffer!([const N: usize] [MaybeUninit<T>; N], Some(N), |_| [const { MaybeUninit::uninit() }; N]);
buffer!([const N: usize] Box<[MaybeUninit<T>; N]>, Some(N), |_| Box::new(Buffer::uninit(N)));
buffer!([] Box<[MaybeUninit<T>]>, None, Box::new_uninit_slice);
buffer!([] Vec<MaybeUninit<T>>, None, |capacity| Box::new_uninit_slice(capacity).into_vec());

impl<T, const N: usize> Buffer for MaybeUninit<[T; N]> {
    type Item = T;
    const CAPACITY: Option<usize> = Some(N);

    fn uninit(_: usize) -> Self {
        MaybeUninit::uninit()
    }

    fn slots(&self) -> &[MaybeUninit<T>] {
        // SAFETY: the two types have one layout, and both allow any bytes.
        unsafe { &*self.as_ptr().cast::<[MaybeUninit<T>; N]>() }
    }

    fn slots_mut(&mut self) -> &mut [MaybeUninit<T>] {
        // SAFETY: as above.
        unsafe { &mut *self.as_mut_ptr().cast::<[MaybeUninit<T>; N]>() }
    }
}

/// One slot.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no `MaybeUninit`",
    note = "`when` suits one `MaybeUninit<T>`; a row of them takes `prefix`, `ring` or `each`"
)]
pub trait Single {
    type Item;
}

impl<T> Single for MaybeUninit<T> {
    type Item = T;
}

/// What a spec sees of a prefix or a ring.
pub type InOrder<B> = Box<[<B as Buffer>::Item]>;
/// What a spec sees of slots that are live each by itself.
pub type ByPosition<B> = BTreeMap<usize, <B as Buffer>::Item>;

/// The type of a field that has a length, or the position of a ring's first item.
#[diagnostic::on_unimplemented(
    message = "a `{Self}` cannot count slots",
    note = "`prefix` and `ring` name fields that are unsigned integers, or `Cell`s of them"
)]
pub trait Count: Sized {
    fn of(count: usize) -> Option<Self>;
    fn count(&self) -> usize;
}

macro_rules! counts {
    ($($type:ty)*) => {$(
        impl Count for $type {
            fn of(count: usize) -> Option<Self> {
                count.try_into().ok()
            }

            fn count(&self) -> usize {
                (*self).try_into().unwrap_or(usize::MAX)
            }
        }
    )*};
}

counts!(u8 u16 u32 u64 usize);

impl<C: Count + Copy> Count for Cell<C> {
    fn of(count: usize) -> Option<Self> {
        C::of(count).map(Cell::new)
    }

    fn count(&self) -> usize {
        self.get().count()
    }
}

fn poison<T>(slots: &mut [MaybeUninit<T>]) {
    // Miri reports the read itself.
    if !cfg!(miri) {
        // SAFETY: a `MaybeUninit` allows any bytes.
        unsafe { slots.as_mut_ptr().write_bytes(POISON, slots.len()) }
    }
}

/// A row of `MaybeUninit` slots with these items at these positions, as an emitted test writes
/// one. The other slots hold the filler that they hold in a check.
///
/// ```
/// use std::mem::MaybeUninit;
/// # use smallscope_runtime::live_slots;
///
/// let slots: [MaybeUninit<char>; 4] = live_slots(4, [(3, 'a'), (0, 'b')]);
/// assert_eq!(unsafe { slots[3].assume_init() }, 'a');
/// ```
///
/// # Panics
/// If a position is past the end.
pub fn live_slots<B: Buffer>(
    capacity: usize,
    items: impl IntoIterator<Item = (usize, B::Item)>,
) -> B {
    let mut buffer = B::uninit(capacity);
    poison(buffer.slots_mut());
    for (position, item) in items {
        buffer.slots_mut()[position].write(item);
    }
    buffer
}

fn every_position(capacity: Option<usize>) -> Option<Vec<Literal>> {
    let capacity = capacity.filter(|&capacity| capacity <= FEW_SLOTS)?;
    Some((0..capacity.max(1) as i128).map(Literal::Int).collect())
}

impl Describer {
    /// The shape of the field that says where a ring in a `B` starts.
    pub fn ring_start<B: Buffer>(&mut self, mut shape: Shape) -> Shape {
        shape.values = shape.values.or_else(|| every_position(B::CAPACITY));
        shape
    }
}

impl Fields<'_> {
    /// Notes that a field is live by `each` or `when`.
    pub fn note_live_function(&mut self) {
        self.describer.traits.may_be_malformed = true;
    }

    /// Adds a buffer that is seen as what `describe` gives. If its capacity is not in its type,
    /// a second field has the number of its dead slots.
    pub fn add_buffer<B: Buffer>(
        &mut self,
        rust_name: &str,
        rename: Option<&str>,
        is_ring: bool,
        describe: fn(&mut Describer) -> Shape,
    ) {
        self.describer.traits.may_be_unreadable = true;
        let mut shape = describe(self.describer);
        shape.capacity = B::CAPACITY;
        if is_ring {
            shape.container = Container::Ring;
        }
        if let Form::Map { key } = &mut shape.form {
            key.values = every_position(B::CAPACITY);
        }
        self.push(rust_name, rename, shape);
        if B::CAPACITY.is_none() {
            let spare = |name: &str| format!("{name}_spare");
            self.add::<usize>(&spare(rust_name), rename.map(spare).as_deref());
        }
    }
}

impl Cookbook {
    /// `start` and `length` are the positions of those members, if the buffer has them.
    pub fn add_buffer<B: Buffer<Item: Relational>>(
        &mut self,
        start: Option<usize>,
        length: Option<usize>,
    ) -> RustTypeId {
        let recipe = Recipe::Buffer {
            item: self.add_atom::<B::Item>(),
            capacity: B::CAPACITY,
            start,
            length,
        };
        self.push("_", recipe)
    }

    pub fn add_single<T: Relational>(&mut self) -> RustTypeId {
        let item = self.add_in::<T>(is_bare::<T>());
        self.push("_", Recipe::Single(item))
    }
}

/// What a heap has for one buffer.
#[derive(Clone, Copy)]
pub struct Contents<'h> {
    values: &'h [Value],
    capacity: usize,
}

impl<'h> Slots<'_, 'h> {
    /// `width` is 2 if positions and items alternate, and otherwise 1.
    pub fn contents<B: Buffer>(&mut self, width: usize) -> Contents<'h> {
        let value = self.next();
        let values = self.builder.items(value);
        let capacity = B::CAPACITY.unwrap_or_else(|| values.len() / width + self.take::<usize>());
        Contents { values, capacity }
    }

    /// The length field of these buffers. Unless it fits all their items, it is 0.
    pub fn length<C: Count>(&mut self, buffers: &[Contents<'_>]) -> C {
        let length = buffers[0].values.len();
        let fits = |own: &Contents<'_>| own.values.len() == length && length <= own.capacity;
        self.or_zero(C::of(length).filter(|_| buffers.iter().all(fits)))
    }

    /// The field at which the rings in these buffers start. Unless it lies within each, it is 0.
    pub fn start<C: Count>(&mut self, start: C, buffers: &[Contents<'_>]) -> C {
        let fits = |start: &C| (buffers.iter()).all(|own| start.count() < own.capacity.max(1));
        self.or_zero(Some(start).filter(fits))
    }

    /// Rules the input out if there is no `count`, and leaves a value that is safe to drop.
    fn or_zero<C: Count>(&mut self, count: Option<C>) -> C {
        count.unwrap_or_else(|| {
            self.builder.collide(());
            C::of(0).expect("every count can be 0")
        })
    }

    /// A buffer whose `length` slots from `start` on are live.
    pub fn run<B: Buffer<Item: Relational>>(
        &mut self,
        contents: Contents<'_>,
        start: usize,
        length: usize,
    ) -> B {
        let Contents { values, capacity } = contents;
        let items = values[..length].iter().enumerate();
        let items =
            items.map(|(at, item)| ((start + at) % capacity, build_atom(item, self.builder)));
        live_slots(capacity, items)
    }

    /// A buffer with items at the positions that the heap gives, and which slots those are.
    pub fn scattered<B: Buffer<Item: Relational>>(&mut self) -> (B, Vec<bool>) {
        let contents = self.contents::<B>(2);
        let mut are_live = vec![false; contents.capacity];
        let items = contents.values.as_chunks().0.iter();
        let items = items.filter_map(|[position, item]| {
            let &Value::Int(position) = position else {
                mismatch(position, "a position")
            };
            let Some(is_live @ false) = are_live.get_mut(position as usize) else {
                self.builder.collide(());
                return None;
            };
            *is_live = true;
            Some((position as usize, build_atom(item, self.builder)))
        });
        (live_slots(contents.capacity, items), are_live)
    }

    /// One slot, and whether it is live.
    pub fn single<T: Relational>(&mut self) -> (MaybeUninit<T>, [bool; 1]) {
        let item = self.take::<Option<T>>();
        let is_live = item.is_some();
        let [slot] = live_slots::<[_; 1]>(1, item.map(|item| (0, item)));
        (slot, [is_live])
    }

    /// Rules the input out unless the user's function finds just the slots live that were filled.
    pub fn agree(&mut self, are_live: &[bool], is_live: &dyn Fn(usize) -> bool) {
        if !(0..are_live.len()).all(|slot| is_live(slot) == are_live[slot]) {
            self.builder.malformed();
        }
    }
}

impl<'a> SlotWriter<'_, 'a> {
    /// Reads a prefix or a ring.
    ///
    /// # Safety
    /// Unless `length` is more than the capacity, that many slots from `start` on must be live.
    pub unsafe fn put_run<B: Buffer<Item: Readable>>(
        &mut self,
        buffer: &'a B,
        start: usize,
        length: usize,
    ) {
        let slots = buffer.slots();
        self.put_as::<InOrder<B>>(|shape, reader| {
            if length > slots.len() {
                return reader.overfull(length, slots.len());
            }
            let (front, back) = slots.split_at(start % slots.len().max(1));
            reader.list(back.iter().chain(front).take(length), |slot, reader| {
                // SAFETY: the caller's promise.
                [read_atom(unsafe { slot.assume_init_ref() }, shape, reader)]
            })
        });
        self.put_spare::<B>(slots.len().saturating_sub(length));
    }

    /// # Safety
    /// Each slot for which `is_live` holds must be live.
    pub unsafe fn put_scattered<B: Buffer<Item: Readable>>(
        &mut self,
        buffer: &'a B,
        is_live: &dyn Fn(usize) -> bool,
    ) {
        let slots = buffer.slots();
        let mut spare = slots.len();
        self.put_as::<InOrder<B>>(|shape, reader| {
            let live = slots.iter().enumerate().filter(|&(at, _)| is_live(at));
            reader.list(live, |(position, slot), reader| {
                spare -= 1;
                // SAFETY: the caller's promise.
                let item = unsafe { slot.assume_init_ref() };
                [Value::Int(position as i128), read_atom(item, shape, reader)]
            })
        });
        self.put_spare::<B>(spare);
    }

    /// # Safety
    /// If `is_live`, the slot must be.
    pub unsafe fn put_single<T: Readable>(&mut self, slot: &'a MaybeUninit<T>, is_live: bool) {
        self.put_as::<Option<T>>(|shape, reader| match is_live {
            // SAFETY: the caller's promise.
            true => read_in(
                is_bare::<T>(),
                unsafe { slot.assume_init_ref() },
                shape,
                reader,
            ),
            false => Value::None,
        });
    }

    fn put_spare<B: Buffer>(&mut self, spare: usize) {
        if B::CAPACITY.is_none() {
            self.put_as::<usize>(|_, _| Value::Int(spare as i128));
        }
    }
}
