//! Keys and tokens as the arguments of calls.

use std::collections::{BTreeSet, VecDeque};

use smallscope::probe::{Key, Token};
use smallscope::{Check, Relational};

use super::{QUEUE, by_length, failed, passed, sequences};
use crate::support::assert_says;

#[derive(Relational)]
enum Keyed {
    One(Key),
    Two(Key, Key),
}

#[test]
fn each_order_of_all_the_keys_of_a_sequence_is_run_once() {
    // The ordered Bell numbers, for each way to choose the operations.
    let orders = [1, 1, 3, 13, 75, 541, 4683];
    let of_three = orders[3] + 3 * orders[4] + 3 * orders[5] + orders[6];
    let of_two = orders[2] + 2 * orders[3] + orders[4];
    let all = || {
        sequences("keys", Vec::new, |keys: &mut Vec<Key>, call| match call {
            Keyed::One(key) => keys.push(key),
            Keyed::Two(first, second) => keys.extend([first, second]),
        })
    };
    assert_eq!(by_length(&passed(all().depth(3))), [1, 4, of_two, of_three]);
}

#[derive(Relational)]
enum Change {
    Insert { key: Key },
    Remove { key: Key },
}

/// It loses a key that goes between two others, once it has `limit` of them.
fn set(limit: usize) -> Check {
    sequences(
        "set",
        BTreeSet::new,
        move |set: &mut BTreeSet<Key>, call| match call {
            Change::Insert { key } => {
                let is_inner = set.first() < Some(&key) && Some(&key) < set.last();
                !(is_inner && set.len() >= limit) && set.insert(key)
            }
            Change::Remove { key } => set.remove(&key),
        },
    )
}

const SET: &str = "
one sig Set { keys: set Int }
pred init { no Set.keys }
pred insert[key: Int, result: Bool] {
  Set.keys' = Set.keys + key
  result = True <=> key !in Set.keys
}
pred remove[key: Int, result: Bool] {
  Set.keys' = Set.keys - key
  result = True <=> key in Set.keys
}";

#[test]
fn a_spec_stores_keys_and_may_not_use_them_as_numbers() {
    let with = |limit, spec: &str| set(limit).spec_text("set.als", spec).depth(3);
    assert_eq!(by_length(&passed(with(3, SET))), [1, 2, 4 * 3, 8 * 13]);
    assert_eq!(failed(with(2, SET)).0.counterexamples()[0].size(), 3);
    let stores_a_number = SET.replace("no Set.keys", "Set.keys = 0");
    assert_says(
        with(3, &stores_a_number).run().unwrap_err(),
        &["holds a `Key`"],
    );
}

#[test]
fn a_state_named_by_its_shape_is_extended_into_every_gap() {
    let bounded = |limit| {
        let step = move |set: &mut BTreeSet<Key>, call| match call {
            Change::Insert { key } if set.len() < 8 => {
                let rank = set.range(..key).count();
                assert!(!set.insert(key) || set.len() < limit || rank != 3);
            }
            Change::Insert { .. } => {}
            Change::Remove { key } => _ = set.remove(&key),
        };
        sequences("set", BTreeSet::new, step).states(BTreeSet::<Key>::len)
    };
    assert_says(passed(bounded(9)), &["closed at 9 states"]);
    assert_eq!(failed(bounded(8)).0.counterexamples()[0].size(), 8);
}

#[derive(Relational)]
enum Call {
    Push { item: Token },
    Pop,
}

fn queue(pop: fn(&mut VecDeque<Token>) -> Option<Token>) -> Check {
    sequences(
        "queue",
        VecDeque::new,
        move |queue: &mut VecDeque<Token>, call| match call {
            Call::Push { item } => {
                assert!(!queue.contains(&item), "a token came twice");
                queue.push_back(item);
                None
            }
            Call::Pop => pop(queue),
        },
    )
}

#[test]
fn each_call_has_new_tokens_in_every_stage() {
    let report = passed(queue(VecDeque::pop_front).depth(4).walks(20, 30));
    assert_eq!(by_length(&report), [1, 2, 4, 8, 16]);
    let (stack, _) = failed(queue(VecDeque::pop_back).spec_text("queue.als", QUEUE));
    assert_eq!(stack.counterexamples()[0].size(), 3);

    let long = queue(|queue| {
        assert!(queue.len() < 5, "too long");
        queue.pop_front()
    });
    let (report, _) = failed(long.depth(1).walks(20, 30));
    assert_says(report, &["too long", "(size 6)", "item: 4"]);
}

#[test]
fn a_walk_that_fails_is_shortened_to_ranks() {
    let (report, _) = failed(set(6).spec_text("set.als", SET).depth(1).walks(20, 40));
    let calls = BTreeSet::from_iter(report.counterexamples()[0].calls());
    assert_eq!(calls.len(), 7, "{report}");
    assert!(
        calls.last().is_some_and(|call| call.contains('6')),
        "{report}"
    );
}
