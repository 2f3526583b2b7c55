//! `MaybeUninit` slots, pinned fields and indices that do not start at 0.

use std::cell::Cell;
use std::collections::{BTreeSet, HashSet};
use std::hash::{Hash, Hasher};
use std::mem::MaybeUninit;
use std::num::NonZeroU8;
use std::pin::Pin;
use std::ptr::{self, NonNull};

use smallscope::probe::{Element, Item};
use smallscope::{Check, Contract, Inputs, Relational, ValidPointers, live_slots};

use crate::support::{Testing, assert_says, sequences};

fn choose(from: u64, taken: u64) -> u64 {
    (0..taken).fold(1, |ways, done| ways * (from - done) / (done + 1))
}

/// The check's emitted test stands in this file as code.
#[track_caller]
fn assert_emits(check: Check) {
    let report = check.emit_test(true).home("library::layouts").report(2);
    let test = report.counterexamples()[0].test().unwrap();
    let squeezed = |text: &str| String::from_iter(text.split_whitespace());
    let (_, body) = test.split_once("_regression()").unwrap();
    assert!(
        squeezed(include_str!("layouts.rs")).contains(&squeezed(body)),
        "{test}"
    );
}

#[derive(Relational)]
struct Stack<T, const N: usize> {
    len: u8,
    #[relational(unsafe(live = prefix(len)))]
    items: [MaybeUninit<T>; N],
}

impl<T, const N: usize> Stack<T, N> {
    fn as_slice(&self) -> &[T] {
        // SAFETY: the first `len` slots are live.
        unsafe { std::slice::from_raw_parts(self.items.as_ptr().cast(), self.len.into()) }
    }
}

impl<T, const N: usize> Drop for Stack<T, N> {
    fn drop(&mut self) {
        let live = self.items[..self.len.into()].iter_mut();
        // SAFETY: they are live, and never used again.
        live.for_each(|slot| unsafe { slot.assume_init_drop() });
    }
}

#[test]
fn a_prefix_has_every_length_that_the_scope_and_the_array_allow() {
    let inputs = Inputs::<Stack<bool, 2>>::new().scope(3);
    let listed = Vec::from_iter(
        inputs
            .into_iter()
            .map(Result::unwrap)
            .map(|own| own.as_slice().to_vec()),
    );
    assert_eq!(listed.len(), 7);
    assert_eq!(BTreeSet::from_iter(listed).len(), 7);
    let check = Check::new("long", &["stack"], |_: &Stack<String, 9>| ());
    assert_eq!(check.passes(3), sequences(3, 3));
    assert_eq!(
        Check::new("none", &["stack"], |_: Stack<u8, 0>| ()).passes(3),
        1
    );
}

#[test]
fn a_sample_fills_an_array_that_is_longer_than_the_scope() {
    let has_room = |stack: &Stack<u8, 40>| assert!(stack.len < 40);
    let report = Check::new("room", &["stack"], has_room)
        .scope(2)
        .run()
        .unwrap();
    assert_eq!(report.counterexamples()[0].size(), 40);
}

#[test]
fn a_spec_sees_the_live_items() {
    let spec = "pred post[stack: Stack] { stack.items' = stack.items.butlast }";
    let pop = |stack: &mut Stack<u8, 3>| stack.len = stack.len.saturating_sub(1);
    assert_eq!(Check::new("pop", &["stack"], pop).with(spec).passes(3), 40);
    let clear = |stack: &mut Stack<u8, 3>| stack.len = 0;
    assert_eq!(
        Check::new("pop", &["stack"], clear).with(spec).fails(3),
        ["post"]
    );
}

#[test]
fn a_length_past_the_end_is_a_fault_and_no_slot_is_read() {
    let overfill = |stack: &mut Stack<String, 2>| stack.len = 3;
    let report = Check::new("overfill", &["stack"], overfill).report(2);
    assert_says(report, &["left a length of 3 for a capacity of 2"]);
}

#[smallscope::test(scope = 2, samples = 20)]
fn each_live_item_is_dropped_once<T: Element>(stack: Stack<T, 2>, ring: &Slots<T>) {
    let keys = stack.as_slice().iter().map(T::key);
    assert_eq!(keys.count(), usize::from(stack.len));
    assert!(ring.len <= ring.slots.len());
}

#[derive(Relational)]
struct Slots<T> {
    head: u8,
    len: usize,
    #[relational(unsafe(live = ring(head, len)))]
    slots: Vec<MaybeUninit<T>>,
}

impl<T> Drop for Slots<T> {
    fn drop(&mut self) {
        self.slots.rotate_left(self.head.into());
        let live = self.slots[..self.len].iter_mut();
        // SAFETY: the ring now starts at the first slot, and is never used again.
        live.for_each(|slot| unsafe { slot.assume_init_drop() });
    }
}

#[test]
fn an_item_that_is_lost_or_made_up_is_a_fault() {
    let lose = |stack: &mut Stack<Item, 2>| stack.len = 0;
    let report = Check::new("lose", &["stack"], lose).report(2);
    assert_says(report, &["item 1 was never dropped"]);
    let make_up = |stack: &mut Stack<Item, 2>| stack.len = 2;
    let report = Check::new("make up", &["stack"], make_up).report(2);
    assert_says(report, &["memory that holds no item"]);
}

#[test]
fn a_contract_reads_the_users_own_slots() {
    let spec = "pred inv[stack: Stack] { stack.items[0] = 7 and #stack.items = 2 }";
    let contract = Contract::new("stack", &["stack"])
        .spec_text("stack.als", spec)
        .invariant("inv");
    let stack = |len| Stack::<u8, 3> {
        len,
        items: live_slots(3, [(0, 7), (1, 8)]),
    };
    assert!(contract.try_assert(&stack(2)).unwrap().is_ok());
    assert!(contract.try_assert(&stack(1)).unwrap().is_err());
}

/// Two rings with one start and one length.
#[derive(Relational)]
struct Pairs {
    #[relational(unsafe(live = ring(head, len)), values = [7, 9])]
    keys: MaybeUninit<[u8; 3]>,
    #[relational(unsafe(live = ring(head, len)))]
    values: Box<[MaybeUninit<bool>; 3]>,
    head: u16,
    len: Cell<usize>,
}

#[test]
fn a_ring_starts_at_every_slot_and_buffers_may_share_a_length() {
    let keys = |pairs: &Pairs| {
        let slots = (0..pairs.len.get()).map(|at| (usize::from(pairs.head) + at) % 3);
        // SAFETY: these are the slots of the ring.
        Vec::from_iter(slots.map(|at| unsafe { pairs.keys.as_ptr().cast::<u8>().add(at).read() }))
    };
    let spec = "pred post[pairs: Pairs, result: seq Int] {
        result = pairs.keys and pairs.keys' = pairs.keys and #pairs.values = #result
    }";
    let check = Check::new("keys", &["pairs"], keys).with(spec);
    assert_eq!(check.passes(2), 3 * sequences(4, 2));
}

#[derive(Relational)]
struct Queue {
    head: usize,
    len: usize,
    #[relational(unsafe(live = ring(head, len)))]
    slots: Box<[MaybeUninit<bool>]>,
}

fn does_not_wrap(queue: &Queue) {
    assert!(queue.head + queue.len <= queue.slots.len(), "it wraps");
}

#[test]
fn a_slice_has_spare_slots() {
    let spec =
        "pred post[queue: Queue, result: Int] { result = plus[#queue.slots, queue.slots_spare] }";
    let check = Check::new("capacity", &["queue"], |queue: &Queue| queue.slots.len());
    let heads = |len: u64| (0..3).map(|spare| (len + spare).clamp(1, 3)).sum::<u64>();
    let queues = (0..=3).map(|len| (1 << len) * heads(len)).sum::<u64>();
    assert_eq!(check.with(spec).passes(3), queues);
    assert_emits(Check::new("wraps", &["queue"], does_not_wrap));
}

#[test]
#[should_panic = "it wraps"]
#[rustfmt::skip]
fn wraps_regression() {
    let queue = Queue {
        head: 1,
        len: 2,
        slots: smallscope::live_slots(2, [(1, false), (0, false)]),
    };
    // When this test was written: panicked in the call: it wraps
    does_not_wrap(&queue);
}

/// Its `Drop` would crash on a slot that its mask wrongly has.
#[derive(Relational)]
struct Sparse {
    #[relational(values = 0..16)]
    mask: u8,
    #[relational(unsafe(live = each(Self::has)))]
    slots: [MaybeUninit<Box<bool>>; 4],
}

impl Sparse {
    fn has(&self, slot: usize) -> bool {
        self.mask >> slot & 1 == 1
    }

    fn entries(&self) -> Vec<(usize, bool)> {
        let live = (0..4).filter(|&slot| self.has(slot));
        // SAFETY: the mask has them.
        Vec::from_iter(live.map(|slot| (slot, unsafe { **self.slots[slot].assume_init_ref() })))
    }
}

impl Drop for Sparse {
    fn drop(&mut self) {
        for (slot, _) in self.entries() {
            // SAFETY: it is live, and never used again.
            unsafe { self.slots[slot].assume_init_drop() };
        }
    }
}

impl Hash for Sparse {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.entries().hash(state);
    }
}

impl PartialEq for Sparse {
    fn eq(&self, other: &Self) -> bool {
        self.entries() == other.entries()
    }
}

impl Eq for Sparse {}

#[test]
fn only_the_slots_that_a_function_finds_live_are_filled() {
    let values = |scope| (0..=scope).map(|live| choose(4, live) << live).sum::<u64>();
    let spec =
        "pred post[own: Sparse, result: Int] { own.slots' = own.slots and result = #own.slots }";
    let check = Check::new("count", &["own"], |own: &Sparse| own.entries().len());
    assert_eq!(check.with(spec).passes(3), values(3));
    let inputs = Inputs::<Sparse>::new().scope(2);
    let listed = HashSet::<Sparse>::from_iter(inputs.into_iter().map(Result::unwrap));
    assert_eq!(listed.len() as u64, values(2));
    let in_a_set = Check::new("set", &["set"], |_: HashSet<Sparse>| ());
    assert_eq!(in_a_set.passes(1), 1 + values(1));
}

#[derive(Relational)]
enum Lazy {
    Cell(
        bool,
        #[relational(unsafe(live = when(Lazy::is_set)))] MaybeUninit<u8>,
    ),
    Row(
        u8,
        #[relational(unsafe(live = prefix(0)))] Vec<MaybeUninit<()>>,
    ),
}

impl Lazy {
    fn is_set(&self) -> bool {
        matches!(self, Lazy::Cell(true, _))
    }
}

#[test]
fn a_variant_has_one_slot_or_a_row_of_them() {
    let check = Check::new("lazy", &["lazy"], |_: Lazy| ());
    assert_eq!(check.passes(2), (1 + 2) + 3 * 2);
}

/// A list whose `tail` leads to the link that is empty.
#[derive(Relational)]
struct Fifo {
    #[relational(pinned)]
    head: Option<Box<Cons>>,
    tail: *mut Option<Box<Cons>>,
}

#[derive(Relational)]
struct Cons {
    item: bool,
    #[relational(pinned)]
    next: Option<Box<Cons>>,
}

const FIFO: &str = "
    fun links[fifo: Fifo]: set Option_Box_Cons { fifo.head.*(value.next) }
    pred inv[fifo: Fifo] { some fifo.tail and fifo.tail in links[fifo] and no fifo.tail.value }
    pred post[fifo: Fifo, e: Bool] { (fifo.tail).(value').(item') = e }";

fn push(fifo: &mut Fifo, item: bool) {
    // SAFETY: by the invariant, `tail` leads to a link of this list.
    let last = unsafe { (*fifo.tail).insert(Box::new(Cons { item, next: None })) };
    fifo.tail = &raw mut last.next;
}

#[test]
fn a_pointer_leads_to_a_field_of_an_argument_or_of_a_node() {
    let check = Check::new("push", &["fifo", "e"], push).with(FIFO);
    assert_eq!(check.passes(3), sequences(2, 3) * 2);
    let drop_all = |fifo: &mut Fifo| fifo.head = None;
    let check = Check::new("clear", &["fifo"], drop_all).spec_text("fifo.als", FIFO);
    assert_says(
        check.invariant("inv").report(2),
        &["dangling", "Fifo$0.tail"],
    );
}

#[test]
fn a_given_value_keeps_its_pointers_to_fields() {
    let mut fifo = Box::new(Fifo {
        head: None,
        tail: ptr::null_mut(),
    });
    fifo.tail = &raw mut fifo.head;
    push(&mut fifo, true);
    // SAFETY: its only raw pointer leads into its last node.
    let arguments = unsafe { ValidPointers::new((fifo, false)) };
    Check::new("push", &["fifo", "e"], push)
        .with(FIFO)
        .assert_on(arguments);
}

/// A key that lies in its entry.
#[derive(Relational)]
struct KeyRef(NonNull<u8>);

impl Hash for KeyRef {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // SAFETY: the key lies in an entry that outlives this pointer.
        unsafe { self.0.as_ref() }.hash(state);
    }
}

impl PartialEq for KeyRef {
    fn eq(&self, other: &Self) -> bool {
        // SAFETY: as for `hash`.
        unsafe { self.0.as_ref() == other.0.as_ref() }
    }
}

impl Eq for KeyRef {}

#[derive(Relational)]
struct Entry {
    is_set: bool,
    #[relational(pinned, unsafe(live = when(|entry| entry.is_set)))]
    key: MaybeUninit<u8>,
}

#[derive(Relational)]
struct Index {
    keys: HashSet<KeyRef>,
    entries: Vec<Pin<Box<Entry>>>,
}

const INDEX: &str = "pred pre[index: Index] { index.keys.f0 = index.entries.elems.key }";

#[test]
fn a_key_is_hashed_where_it_lies_before_its_owner_is_built() {
    let finds_each = |index: &Index| {
        for entry in index.entries.iter().filter(|entry| entry.is_set) {
            let found = index.keys.get(&KeyRef(NonNull::from(&entry.key).cast()));
            assert!(ptr::eq(found.unwrap().0.as_ptr(), entry.key.as_ptr()));
        }
    };
    // No entry; one that is unset or has one of two keys; two, whose keys differ.
    let check = Check::new("find", &["index"], finds_each).with(INDEX);
    assert_eq!(check.passes(2), 1 + 3 + (9 - 2));
}

#[derive(Relational)]
struct Outer {
    tag: bool,
    #[relational(pinned)]
    fifo: Fifo,
}

fn is_not_its_own_end(outer: &mut Outer) {
    assert!(!ptr::eq(outer.fifo.tail, &outer.fifo.head), "its own end");
}

#[test]
fn pinned_fields_nest() {
    assert_emits(Check::new("end", &["outer"], is_not_its_own_end));
    let has_no_key = |index: Index| assert!(index.keys.is_empty(), "a key");
    let check = Check::new("key", &["index"], has_no_key)
        .with(INDEX)
        .emit_test(true);
    assert_says(
        check.report(2),
        &[
            "MaybeUninit::new(0)",
            "offset_of!(Entry, key)",
            "Pin::from(",
        ],
    );
}

#[test]
#[should_panic = "its own end"]
#[rustfmt::skip]
#[expect(clippy::undocumented_unsafe_blocks, reason = "it stands as it was emitted")]
fn end_regression() {
    let outer0 = Box::into_raw(Box::new(Outer {
        tag: false,
        fifo: Fifo { head: None, tail: std::ptr::null_mut() },
    }));
    unsafe { (*outer0).fifo.tail = outer0.wrapping_byte_add(std::mem::offset_of!(Outer, fifo.head)).cast::<Option<Box<Cons>>>() };
    let mut outer: Box<Outer> = unsafe { Box::from_raw(outer0) };
    // When this test was written: panicked in the call: its own end
    is_not_its_own_end(&mut outer);
}

#[test]
fn an_owner_that_could_move_is_refused() {
    let advice = [
        "`Fifo.head` is `pinned`",
        "`fifo` holds a `Fifo`",
        "by a `Box`",
    ];
    Check::new("moved", &["fifo"], |_: Fifo| ()).refuses(&advice);
    Check::new("listed", &["fifo"], |_: &[Fifo]| ()).refuses(&advice);
    Check::new("in a cell", &["fifo"], |_: &Cell<Fifo>| ()).refuses(&advice);
}

#[derive(Relational)]
struct Pool {
    cells: Vec<(bool,)>,
    #[relational(index = (bool,), base = 1)]
    counted: Option<NonZeroU8>,
    #[relational(index = (bool,), base = 1, none = 0)]
    or_zero: usize,
    #[relational(index = (bool,), base = 0)]
    skipping: Option<NonZeroU8>,
}

#[test]
fn an_index_may_start_at_one() {
    let spec = "pred post[pool: Pool, result: seq Int] {
        pool.counted = pool.cells[minus[result[0], 1]] and pool.counted' = pool.counted
        pool.or_zero = pool.cells[minus[result[1], 1]] and pool.or_zero' = pool.or_zero
        some pool.skipping => pool.skipping = pool.cells[result[2]]
    }";
    let numbers = |pool: &mut Pool| {
        let number = |index: Option<NonZeroU8>| index.map_or(0, NonZeroU8::get);
        vec![
            number(pool.counted),
            pool.or_zero as u8,
            number(pool.skipping),
        ]
    };
    let pools = (0..=3).map(|len: u64| (1 << len) * (len + 1).pow(2) * len.max(1));
    let check = Check::new("numbers", &["pool"], numbers).with(spec);
    assert_eq!(check.passes(3), pools.sum::<u64>());
    let past_the_end = |pool: &mut Pool| pool.or_zero = pool.cells.len() + 1;
    assert_says(
        Check::new("past", &["pool"], past_the_end).report(1),
        &["dangling"],
    );
}

#[test]
fn a_non_zero_index_must_say_where_it_starts() {
    #[derive(Relational)]
    struct Unsaid(Vec<(bool,)>, #[relational(index = (bool,))] NonZeroU8);

    Check::new("unsaid", &["own"], |_: Unsaid| ()).refuses(&["`Unsaid.1`", "`base = 1`"]);
}
