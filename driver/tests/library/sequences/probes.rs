//! Probe types in the calls.

use std::collections::{BTreeMap, BinaryHeap, HashMap, LinkedList, VecDeque};
use std::mem::ManuallyDrop;

use smallscope::probe::{Answers, Element, Item, Iter};
use smallscope::{Check, Relational};
use tempfile::TempDir;

use super::{failed, passed, sequences};
use crate::support::assert_says;

#[derive(Relational)]
enum Call<T> {
    Add(T),
    Take,
    Copy,
    Clear,
}

/// A stack whose `clear` forgets its items only after it has dropped them.
fn careless(stack: &mut Vec<Item>, call: Call<Item>) {
    match call {
        Call::Add(item) => stack.push(item),
        Call::Take => drop(stack.pop()),
        Call::Copy => drop(stack.clone()),
        // SAFETY: none after a panic, which is the fault. An `Item` survives being dropped twice.
        Call::Clear => unsafe {
            std::ptr::drop_in_place(stack.as_mut_slice());
            stack.set_len(0);
        },
    }
}

#[test]
fn a_callback_that_panics_is_named_saved_and_replayed() {
    let folder = TempDir::new().unwrap();
    let check = sequences("stack", Vec::new, careless).scope(2);
    let _ = passed(check.clone().inject_panics(false));
    let check = check.regressions(folder.path().join("saved.json"));
    for check in [check.clone(), check.depth(0)] {
        let (report, calls) = failed(check.emit_test(true));
        assert_eq!(calls, "Add(0); Clear");
        let headline = "the 1st `drop` panicked; then item 1 was dropped twice";
        assert_says(
            report,
            &[headline, "Call::Add(Item::new(0))", ".assert_on("],
        );
    }
}

#[test]
#[should_panic(expected = "the 2nd `drop` panicked; then item 2 was dropped twice")]
fn given_calls_meet_each_panic() {
    let calls = vec![
        Call::Add(Item::new(0)),
        Call::Take,
        Call::Add(Item::new(5)),
        Call::Clear,
        Call::Take,
    ];
    sequences("stack", Vec::new, careless).assert_on((calls,));
}

#[test]
fn a_walk_meets_a_panic_and_is_shortened() {
    let step = |stack: &mut Vec<Item>, call| match call {
        Call::Clear if stack.len() < 4 => stack.clear(),
        call => careless(stack, call),
    };
    let (_, calls) = failed(sequences("stack", Vec::new, step).scope(2).samples(400));
    assert_eq!(calls, "Add(0); ".repeat(4) + "Clear");
}

#[test]
fn a_call_that_leads_to_a_known_state_meets_its_panics_too() {
    let check = sequences("stack", Vec::new, careless).scope(1);
    assert_eq!(failed(check.states(Vec::<Item>::clone)).1, "Add(0); Clear");
}

#[test]
fn an_item_that_is_never_dropped_fails_unless_that_is_allowed() {
    let step = |stack: &mut Vec<Item>, call| match call {
        Call::Add(item) => stack.push(item),
        Call::Take => _ = ManuallyDrop::new(stack.pop()),
        _ => {}
    };
    let only_one =
        |_: &Vec<Item>, call: &Call<Item>| !matches!(call, Call::Add(item) if item.key() == 0);
    let check = sequences("stack", Vec::new, step).guard(only_one).scope(2);
    let (report, calls) = failed(check.clone());
    assert_eq!(calls, "Add(1); Take");
    assert_says(report, &["item 1 was never dropped"]);
    let _ = passed(check.allow_leaks(true));
}

#[test]
fn no_call_follows_a_panic_even_if_it_is_caught() {
    let step = |is_spoilt: &mut bool, call: Call<Item>| {
        assert!(!*is_spoilt);
        *is_spoilt = std::panic::catch_unwind(|| drop(call)).is_err();
    };
    let _ = passed(sequences("catch", || false, step).scope(2).walks(9, 9));
}

#[smallscope::test(start = Vec::new, scope = 2, emit_test)]
#[should_panic(expected = "with zero-sized items,")]
fn a_generic_function_runs_at_each_element<T: Element>(stack: &mut Vec<T>, call: Call<T>) {
    if let Call::Add(item) = call {
        stack.push(item);
    }
    assert_eq!(stack.as_ptr_range().is_empty(), stack.is_empty());
}

#[derive(Relational)]
enum Bulk {
    Extend(Iter<Item>),
    Retain(Answers),
}

#[test]
fn a_false_size_hint_ends_the_sequence() {
    let step = |items: &mut Vec<Item>, call| match call {
        Bulk::Extend(more) => items.extend(more),
        Bulk::Retain(answers) => items.retain(|_| answers.ask()),
    };
    let _ = passed(sequences("bulk", Vec::new, step).scope(2).samples(20));
}

fn with_every_stage<T: Clone + 'static>(
    start: fn() -> T,
    add: fn(&mut T, Item),
    take: fn(&mut T) -> Option<Item>,
) {
    let step = move |collection: &mut T, call| {
        match call {
            Call::Add(item) => add(collection, item),
            Call::Take => return take(collection),
            Call::Copy => collection.clone_from(&collection.clone()),
            Call::Clear => *collection = start(),
        }
        None
    };
    let check = Check::sequences("std", start, step)
        .scope(2)
        .depth(4)
        .samples(30);
    assert_eq!(passed(check).inputs(), 1 + 5 + 25 + 125 + 625);
}

#[test]
fn the_collections_of_std_give_no_false_alarm() {
    with_every_stage(
        Vec::new,
        |own, item| own.insert(own.partition_point(|old| *old < item), item),
        Vec::pop,
    );
    with_every_stage(VecDeque::new, VecDeque::push_front, VecDeque::pop_back);
    with_every_stage(
        LinkedList::new,
        LinkedList::push_back,
        LinkedList::pop_front,
    );
    with_every_stage(BinaryHeap::new, BinaryHeap::push, BinaryHeap::pop);
    with_every_stage(
        BTreeMap::new,
        |own, item| drop(own.insert(item.clone(), item)),
        |own| own.pop_first().map(|entry| entry.1),
    );
    with_every_stage(
        HashMap::<Item, Item>::new,
        |own, item| drop(own.insert(item.clone(), item)),
        |own| own.remove(&Item::new(1)),
    );
}

#[test]
fn a_false_size_hint_that_a_guard_refuses_forgives_nothing() {
    let step = |(): &mut (), call| assert!(matches!(call, Bulk::Extend(_)));
    let guard = |(): &(), call: &Bulk| matches!(call, Bulk::Retain(_));
    let (report, _) = failed(sequences("bulk", || (), step).guard(guard).scope(1));
    assert_eq!(report.inputs(), 2);
}
