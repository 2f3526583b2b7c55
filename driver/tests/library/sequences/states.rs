//! Extending only the first sequence that reaches a state.

use std::collections::{BTreeSet, VecDeque};
use std::hash::{Hash, Hasher};

use smallscope::{Check, Relational};

use super::{Call, by_length, failed, passed, queue, sequences};
use crate::support::assert_says;

#[derive(Relational)]
enum Change {
    Insert(u8),
    Remove(u8),
}

fn set() -> Check {
    sequences(
        "set",
        BTreeSet::new,
        |set: &mut BTreeSet<u8>, call| match call {
            Change::Insert(key) => set.insert(key),
            Change::Remove(key) => set.remove(&key),
        },
    )
}

/// A legal `Hash`, on which everything collides.
#[derive(PartialEq, Eq)]
struct Colliding(BTreeSet<u8>);

impl Hash for Colliding {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

#[test]
fn each_subset_is_extended_once_whatever_its_hash() {
    let colliding = set().states(|set: &BTreeSet<u8>| Colliding(set.clone()));
    for check in [set().states(BTreeSet::<u8>::clone), colliding] {
        let report = passed(check.scope(4));
        assert_eq!(by_length(&report), [1, 8, 4 * 8, 6 * 8, 4 * 8, 8]);
        assert_says(
            report,
            &["closed at 16 states, so the pass holds at every depth"],
        );
    }
}

#[test]
fn a_search_that_ends_at_a_depth_claims_no_more() {
    let report = passed(set().states(BTreeSet::<u8>::clone).scope(4).depth(2));
    assert_eq!(by_length(&report), [1, 8, 4 * 8]);
    assert_says(
        report,
        &["not closed at 11 states, so the pass holds up to depth 2"],
    );
}

fn stack() -> Check {
    let step = |stack: &mut Vec<u8>, call| match call {
        Call::Push { item } => stack.push(item),
        Call::Pop => drop(stack.pop()),
    };
    sequences("stack", Vec::new, step).states(Vec::<u8>::clone)
}

#[test]
fn endless_states_are_searched_up_to_the_default_number_of_inputs() {
    let report = passed(stack().scope(5));
    assert_eq!(by_length(&report), [1, 6, 30, 150, 750, 3750]);
    assert_says(report, &["holds up to depth 5"]);
}

#[test]
fn more_states_than_fit_in_the_memory_limit_are_no_pass() {
    let report = stack()
        .scope(2)
        .depth(30)
        .memory_limit(80_000)
        .run()
        .unwrap();
    assert!(!report.is_complete() && !report.is_pass());
    assert_says(
        report,
        &[
            "INCOMPLETE",
            "no room for more than 1,000 states",
            "80 bytes each",
        ],
    );
}

#[test]
fn the_states_of_the_spec_count_too() {
    // It forgets all but the latest item, so after two pushes it is as after one.
    let step = |latest: &mut Option<u8>, call| match call {
        Call::Push { item } => latest.replace(item).and(None),
        Call::Pop => latest.take(),
    };
    let check = sequences("forgetful", || None, step).states(|own: &Option<u8>| *own);
    let (_, calls) = failed(check.scope(1).spec_text("queue.als", super::QUEUE));
    assert_eq!(calls, "Push { item: 0 }; Push { item: 0 }; Pop; Pop");

    let bounded = |queue: &VecDeque<u8>, call: &Call| matches!(call, Call::Pop) || queue.len() < 3;
    let check = queue(VecDeque::pop_front)
        .guard(bounded)
        .states(VecDeque::<u8>::clone);
    assert_says(passed(check), &["closed at 15 states"]);
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Relational)]
enum Digit {
    A,
    B,
    C,
}

#[smallscope::test(start = || 0, states = |matched: &usize| *matched)]
#[should_panic(expected = "the smallest counterexample (size 40)")]
fn a_deep_fault_has_a_shortest_trace(matched: &mut usize, digit: Digit) {
    *matched = if digit as usize == *matched * *matched % 7 % 3 {
        *matched + 1
    } else {
        0
    };
    assert!(*matched < 40);
}

#[test]
fn a_walk_notices_a_name_that_says_too_little() {
    let step = |calls: &mut usize, _: Digit| {
        *calls += 1;
        assert!(*calls < 9);
    };
    let check = sequences("coarse", || 0, step).states(|_: &usize| ());
    assert_says(failed(check.walks(1, 20)).0, &["`states` gives one name"]);
}

#[test]
fn renaming_leaves_a_state_of_each_kind() {
    #[derive(Relational)]
    enum Toggle {
        Flip(Digit),
    }
    let step = |set: &mut BTreeSet<Digit>, Toggle::Flip(digit)| {
        _ = set.insert(digit) || set.remove(&digit);
        assert!(set.len() < 3);
    };
    let check = sequences("flips", BTreeSet::new, step).states(BTreeSet::<Digit>::clone);
    assert_eq!(
        failed(check.interchangeable("Digit")).1,
        "Flip(A); Flip(B); Flip(C)"
    );
}
