//! The probe types find each kind of fault, and raise no alarm on the standard collections.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BinaryHeap, HashMap, LinkedList, VecDeque};
use std::mem::{ManuallyDrop, MaybeUninit};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use smallscope::probe::{Answers, Element, ExactIter, Hashing, Item, Iter, Large, ZeroSized};
use smallscope::{Check, Relational};

use crate::support::{Testing, assert_says, sequences};

/// The first line of the smallest counterexample, and its size.
#[track_caller]
fn finding(check: Check) -> (String, usize) {
    let report = check.report(3);
    let example = report.counterexamples().first().expect("it should fail");
    let text = example.to_string();
    (
        text.lines().next().unwrap().replacen("failed: ", "", 1),
        example.size(),
    )
}

#[track_caller]
fn assert_finds(function: fn(Vec<Item>), headline: &str) {
    assert_eq!(
        finding(Check::new("test", &["items"], function)).0,
        headline
    );
}

macro_rules! generic {
    ($function:ident: $($name:literal),*) => {
        Check::new("test", &[$($name),*], $function::<Item>)
            .elements($function::<ZeroSized>, $function::<Large>)
    };
}

/// What faulty `unsafe` code does by accident.
fn duplicate<T>(item: &T) -> T {
    // SAFETY: the probes own no memory, so a second drop is only noted.
    unsafe { std::ptr::read(item) }
}

#[test]
fn each_misuse_of_an_item_is_named() {
    assert_finds(
        |items| drop(items.get(1).map(duplicate)),
        "item 2 was dropped twice",
    );
    assert_finds(
        |items| drop(items.first().cloned().as_ref().map(duplicate)),
        "a clone of item 1 was dropped twice",
    );
    assert_finds(
        |mut items| std::mem::forget(items.pop()),
        "item 1 was never dropped",
    );
    assert_finds(
        |mut items| {
            if let Some(item) = items.pop().map(ManuallyDrop::new) {
                drop(duplicate(&*item));
                let _ = item.cmp(&item);
            }
        },
        "item 1 was compared after it was dropped",
    );
}

#[test]
fn other_memory_is_no_item() {
    for byte in [0, 0xdd, 0xff] {
        let check = Check::new("test", &["items"], move |mut items: Vec<Item>| {
            let mut slot = MaybeUninit::<Item>::uninit();
            // SAFETY: an `Item` is integers alone.
            items.push(unsafe {
                slot.as_mut_ptr().write_bytes(byte, 1);
                slot.assume_init()
            });
        });
        assert_says(finding(check).0, &["memory that holds no item was dropped"]);
    }
}

/// It shortens the vector only after the drops.
fn clear_unsafely<T>(items: &mut Vec<T>) {
    items.iter().for_each(|item| drop(duplicate(item)));
    // SAFETY: it only forgets.
    unsafe { items.set_len(0) }
}

#[test]
fn a_report_names_the_callback_that_panicked() {
    let check = Check::new("test", &["items"], clear_unsafely::<Item>);
    assert_eq!(
        finding(check.clone()),
        (
            "the 1st `drop` panicked; then item 1 was dropped twice".to_owned(),
            1
        )
    );
    check.inject_panics(false).passes(3);
}

#[test]
fn each_callback_of_each_input_panics_once() {
    static RUNS: AtomicU64 = AtomicU64::new(0);
    let check = Check::new("test", &["items"], |items: &[Item]| {
        RUNS.fetch_add(1, Relaxed);
        drop(items.to_vec());
    });
    assert_eq!(check.in_process(true).passes(3), sequences(3, 3));
    // Each item is cloned once and dropped twice.
    let runs = (0..=3).map(|length| 3u64.pow(length) * (1 + 3 * u64::from(length)));
    assert_eq!(RUNS.load(Relaxed), runs.sum::<u64>());
}

#[test]
fn assertions_and_conditions_count_after_a_panic_that_is_caught() {
    fn duplicate_all(items: &mut Vec<Item>) {
        let _ = catch_unwind(AssertUnwindSafe(|| items.extend_from_within(..)));
    }
    let asserting = Check::new("test", &["items"], |items: &mut Vec<Item>| {
        duplicate_all(items);
        assert!(items.len().is_multiple_of(2), "odd");
    });
    assert_eq!(
        finding(asserting).0,
        "the 1st `clone` panicked; then it panicked in the call: odd"
    );
    let spec = "pred post[items: seq Int] { #items' = mul[2, #items] }";
    let judged = Check::new("test", &["items"], duplicate_all).with(spec);
    assert_eq!(
        finding(judged).0,
        "the 1st `clone` panicked; then it failed 1 of 1 postcondition: post"
    );
    let escaping = |items: &mut Vec<Item>| items.extend_from_within(..);
    Check::new("test", &["items"], escaping)
        .with(spec)
        .passes(3);
}

#[test]
fn a_leak_is_forgiven_after_a_panic_and_by_the_setting() {
    let guarded = |items: Vec<Item>| {
        let items = ManuallyDrop::new(items);
        let _ = items.is_sorted();
        drop(ManuallyDrop::into_inner(items));
    };
    Check::new("test", &["items"], guarded).passes(3);
    Check::new("test", &["items"], std::mem::forget::<Vec<Item>>)
        .allow_leaks(true)
        .passes(3);
}

#[test]
fn an_item_in_a_cache_is_no_leak() {
    static FIRST: OnceLock<Item> = OnceLock::new();
    static LATEST: Mutex<VecDeque<Item>> = Mutex::new(VecDeque::new());
    fn remember(_: &mut (), item: Item) {
        let _ = item == *FIRST.get_or_init(Item::default);
        let mut latest = LATEST.lock().unwrap();
        latest.push_front(item);
        let evicted = (latest.len() > 3).then(|| latest.pop_back());
        drop(latest);
        drop(evicted);
    }
    Check::new("test", &["item"], |item: Item| remember(&mut (), item)).passes(3);

    #[derive(Relational)]
    enum Call {
        Remember(Item),
    }
    Check::sequences(
        "test",
        || (),
        |unit, Call::Remember(item)| remember(unit, item),
    )
    .passes(2);
}

#[test]
#[cfg(unix)]
fn a_crash_is_put_down_to_the_panic_before_it() {
    let check = Check::new("test", &["item"], |item: Item| {
        if catch_unwind(|| item.clone()).is_err() {
            std::process::abort();
        }
    });
    assert_says(
        finding(check).0,
        &["the 1st `clone` panicked; then ", "abort"],
    );
}

#[test]
fn an_item_may_end_on_another_thread() {
    fn send<T: Element>(items: Vec<T>) {
        std::thread::spawn(move || drop(items.clone()));
    }
    generic!(send: "items").passes(2);
    assert_finds(
        |items| {
            std::thread::scope(|scope| drop(scope.spawn(|| drop(items.first().map(duplicate)))))
        },
        "item 1 was dropped twice",
    );
}

#[test]
fn a_generic_check_meets_each_layout() {
    fn forgets_by_size<T: Element>(items: Vec<T>) {
        if size_of_val(&items[..]) == 0 {
            std::mem::forget(items);
        }
    }
    assert_eq!(
        finding(generic!(forgets_by_size: "items")).0,
        "with zero-sized items, 1 item was never dropped"
    );

    fn copies_in_part<T: Element>(item: T) {
        let (item, mut copy) = (ManuallyDrop::new(item), MaybeUninit::<T>::zeroed());
        let from = std::ptr::from_ref(&*item).cast::<u8>();
        // SAFETY: both have that many bytes, and the probes are integers alone.
        drop(unsafe {
            from.copy_to(copy.as_mut_ptr().cast(), size_of::<T>().min(64));
            copy.assume_init()
        });
    }
    assert_says(
        finding(generic!(copies_in_part: "item")).0,
        &["with large, over-aligned items, an item is not whole"],
    );
}

#[derive(Relational)]
struct Link<T> {
    item: T,
    next: Option<Box<Link<T>>>,
}

#[derive(Relational)]
struct Wrapped<T>(T);

#[smallscope::test(scope = 2, save = false)]
fn derived_types_hold_each_element<K: Element, V>(
    list: &mut Link<K>,
    wrapped: &Wrapped<V>,
    shared: std::rc::Rc<V>,
) where
    V: Element,
{
    list.next = list.next.take().filter(|next| next.item <= list.item);
    assert_eq!(wrapped.0 == *shared, wrapped.0.key() == shared.key());
}

#[test]
fn a_loose_hint_is_judged_and_a_false_one_only_for_memory_safety() {
    let trusting = |items: Iter<bool>| assert_eq!(items.size_hint().0, items.count());
    let report = Check::new("test", &["items"], trusting)
        .keep_going(true)
        .report(2);
    // `Unknown` and `Loose` fail wherever there is an item.
    assert_eq!(
        (report.inputs(), report.failed()),
        (5 * sequences(2, 2), 2 * (sequences(2, 2) - 1))
    );
    let trusting = |items: ExactIter<bool>| assert_eq!(items.len(), items.count());
    assert_eq!(
        Check::new("test", &["items"], trusting).passes(2),
        3 * sequences(2, 2)
    );

    let draining = |mut items: ExactIter<bool>| {
        while items.len() > 0 {
            items.next();
        }
    };
    Check::new("test", &["items"], draining).passes(2);

    let overrunning = |items: ExactIter<Item>| {
        let claimed = items.len();
        let mut slots = Vec::from_iter((0..=claimed).map(|_| MaybeUninit::zeroed()));
        (slots.iter_mut().zip(items)).for_each(|(slot, item)| *slot = MaybeUninit::new(item));
        for slot in &mut slots[..claimed] {
            // SAFETY: an `Item` is integers alone.
            unsafe { slot.assume_init_drop() }
        }
    };
    assert_says(
        finding(Check::new("test", &["items"], overrunning)).0,
        &["holds no item"],
    );
}

#[test]
fn hashes_collide_and_closures_give_every_answer() {
    let by_hash = |a: u8, b: u8, hashing: Hashing| {
        let hash = |key| std::hash::BuildHasher::hash_one(&hashing, key);
        assert_eq!(hash(a) == hash(b), a == b);
    };
    let report = Check::new("test", &["a", "b", "hashing"], by_hash)
        .keep_going(true)
        .report(3);
    assert_eq!((report.inputs(), report.failed()), (18, 6));

    let alternating = |keep: Answers| assert_ne!([(); 3].map(|()| keep.ask()), [true, false, true]);
    assert_eq!(finding(Check::new("test", &["keep"], alternating)).1, 2);
}

#[derive(Relational)]
enum Step<T> {
    Extend(Iter<T>),
    ExtendExactly(ExactIter<T>),
    Retain(Answers),
    Sort(Answers<Ordering>),
    CloneAndTake(usize),
}

macro_rules! standard_collections {
    ($($name:ident: |$hashing:pat_param| $new:expr, $entry:expr, |$own:ident, $keep:ident| $retain:expr;)*) => {$(
        #[test]
        fn $name() {
            fn exercise<T: Element>(items: Vec<T>, step: Step<T>, $hashing: Hashing) {
                let mut $own = $new;
                $own.extend(items.into_iter().map($entry));
                match step {
                    Step::Extend(more) => $own.extend(more.map($entry)),
                    Step::ExtendExactly(more) => $own.extend(more.rev().map($entry)),
                    Step::Retain($keep) => $retain,
                    Step::Sort(answers) => Vec::from_iter($own.iter()).sort_by(answers.order()),
                    Step::CloneAndTake(count) => $own.clone().into_iter().take(count).for_each(drop),
                }
                assert_eq!($own.len(), $own.iter().count());
            }
            let report = generic!(exercise: "items", "step", "hashing").scope(2).edges(false).samples(100).run().unwrap();
            assert!(report.is_pass(), "{report}");
        }
    )*};
}

standard_collections! {
    vec_is_sound: |_| Vec::new(), |item| item, |own, keep| own.retain(|_| keep.ask());
    vec_deque_is_sound: |_| VecDeque::new(), |item| item, |own, keep| own.retain(|_| keep.ask());
    binary_heap_is_sound: |_| BinaryHeap::new(), |item| item, |own, keep| own.retain(|_| keep.ask());
    linked_list_is_sound: |_| LinkedList::new(), |item| item, |own, keep| own.extract_if(|_| keep.ask()).for_each(drop);
    b_tree_map_is_sound: |_| BTreeMap::new(), |key: T| (key.clone(), key), |own, keep| own.retain(|_, _| keep.ask());
    hash_map_is_sound: |hashing| HashMap::with_hasher(hashing), |key: T| (key.clone(), key), |own, keep| own.retain(|_, _| keep.ask());
}

#[test]
fn a_sample_is_shrunk_with_its_panic_and_saved() {
    let folder = tempfile::tempdir().unwrap();
    let check = Check::new("test", &["items"], |items: &mut Vec<Item>| {
        if items.len() > 20 {
            clear_unsafely(items);
        }
    });
    let check = check
        .regressions(folder.path().join("saved.json"))
        .save(true)
        .scope(2);
    let [found, replayed] = [check.clone(), check.samples(0)].map(|own| own.run().unwrap());
    assert_eq!(found.counterexamples()[0].size(), 21);
    for report in [found, replayed] {
        assert_says(
            report,
            &["the 1st `drop` panicked; then item 1 was dropped twice"],
        );
    }
}
