//! The integers and strings that calls and states take.

use std::collections::VecDeque;

use smallscope::{Check, Relational};

use super::{failed, passed, sequences};

#[derive(Relational)]
enum Count {
    Inc,
    Dec,
}

/// It sticks at `top`.
fn counter(top: i32, inc: &str, dec: &str) -> Check {
    let step = move |n: &mut i32, call| {
        *n = match call {
            Count::Inc => top.min(*n + 1),
            Count::Dec => *n - 1,
        };
        *n
    };
    let spec = format!(
        "one sig S {{ n: Int }}
         pred init {{ S.n = 0 }}
         pred inc[result: Int] {{ {inc} and result = S.n' }}
         pred dec[result: Int] {{ {dec} and result = S.n' }}"
    );
    let check = sequences("counter", || 0, step).scope(2).depth(4);
    check.spec_text("counter.als", &spec)
}

#[test]
fn a_later_integer_is_found_however_it_is_written() {
    for (inc, dec) in [
        ("S.n' = S.n.next", "S.n' = S.n.prev"),
        ("S.n' = S.n.next.next.prev", "S.n'.next = S.n"),
        ("S.n' in S.n.next", "S.n in S.n'.next"),
        ("S.n < S.n' and S.n' < plus[S.n, 2]", "plus[S.n', 1] = S.n"),
    ] {
        assert_eq!(passed(counter(9, inc, dec)).inputs(), 31, "{inc}");
        assert_eq!(failed(counter(2, inc, dec)).1, "Inc; Inc; Inc", "{inc}");
    }
}

#[derive(Relational)]
enum Store {
    Put { key: String, at: u8 },
}

/// It refuses the key "admin" and the place 7.
fn store(init: &str, guard: &str) -> Check {
    let step = |(): &mut (), Store::Put { key, at }| key != "admin" && at != 7;
    let spec = format!(
        "one sig S {{ keys: set String, n: Int }}
         pred init {{ {init} and S.n = 1 }}
         pred put[key: String, at: Int, result: Bool] {{
           {guard}
           S.keys' = S.keys and S.n' = S.n and result = True
         }}"
    );
    let check = sequences("store", || (), step).scope(2);
    check.spec_text("store.als", &spec)
}

#[test]
fn an_argument_takes_the_strings_that_the_spec_names() {
    let named = || store("no S.keys", r#"key in "a" + "admin""#);
    let held = store(r#"S.keys = "a" + "admin""#, "key in S.keys");
    for check in [named(), held] {
        assert_eq!(failed(check).1, r#"Put { key: "admin", at: 0 }"#);
    }
    let _ = passed(named().values("Put.key", ["a"]));
}

#[test]
fn an_argument_takes_the_integers_that_its_guard_needs() {
    let guarded = |guard| store("no S.keys", guard);
    assert_eq!(
        failed(guarded("at in 0 + 7")).1,
        r#"Put { key: "", at: 7 }"#
    );
    assert_eq!(failed(guarded("at < 8")).1, r#"Put { key: "", at: 7 }"#);
}

#[test]
fn every_later_integer_within_its_bounds_is_allowed() {
    let with = |jump: i32, bounds: &str| {
        let spec = format!(
            "one sig S {{ n, twice: Int }}
             pred init {{ S.n = 0 and S.twice = 0 }}
             pred inc[result: Int] {{ {bounds} and S.twice' = mul[S.n', 2] and result = 0 }}
             pred dec[result: Int] {{ result = S.twice and S.n' = S.n and S.twice' = S.twice }}"
        );
        let step = move |n: &mut i32, call| match call {
            Count::Inc => {
                *n = jump;
                0
            }
            Count::Dec => 2 * *n,
        };
        sequences("jump", || 0, step)
            .scope(1)
            .depth(2)
            .spec_text("jump.als", &spec)
    };
    let bounds = "S.n' > 0 and S.n' < 20";
    assert_eq!(passed(with(11, bounds)).inputs(), 7);
    assert_eq!(failed(with(20, bounds)).1, "Inc; Dec");
    let unbounded = hiding(11, "S.other' = 0 and S.n' > 0").run().unwrap_err();
    assert!(
        unbounded.to_string().contains("nothing bounds `S."),
        "{unbounded}"
    );
}

#[test]
fn a_call_that_the_object_may_not_have_enabled_cannot_fail() {
    let spec = "one sig S { n: Int }
        pred init { S.n = 0 }
        pred inc[result: Bool] { result = True and S.n' in S.n + plus[S.n, 1] }
        pred dec[result: Bool] { S.n > 0 and result = True and S.n' = minus[S.n, 1] }";
    let step = |is_full: &mut bool, call| match call {
        Count::Inc => {
            *is_full = true;
            true
        }
        Count::Dec => std::mem::take(is_full),
    };
    let lossy = || sequences("lossy", || false, step).depth(4);
    assert!(passed(lossy().spec_text("lossy.als", spec)).inputs() > 0);
    let reliable = spec.replace("in S.n + plus", "= plus");
    assert_eq!(
        failed(lossy().spec_text("reliable.als", &reliable)).1,
        "Inc; Inc; Dec; Dec"
    );
}

/// `Inc` puts the object at `hidden`, which only `Dec` shows.
fn hiding(hidden: i32, later: &str) -> Check {
    let spec = format!(
        "one sig S {{ n, other: Int, keys: set Int }}
         pred init {{ S.n = 0 and S.other = 0 and S.keys = 700 }}
         pred inc[result: Int] {{ result = 0 and S.keys' = S.keys and ({later}) }}
         pred dec[result: Int] {{ result = S.n and S.n' = S.n and S.other' = S.other and S.keys' = S.keys }}"
    );
    let step = move |n: &mut i32, call| match call {
        Count::Inc => {
            *n = hidden;
            0
        }
        Count::Dec => *n,
    };
    let check = sequences("hiding", || 0, step).scope(1).depth(2);
    let once = |&n: &i32, call: &Count| n == 0 || matches!(call, Count::Dec);
    check.guard(once).spec_text("hiding.als", &spec)
}

#[test]
fn a_later_integer_that_lies_apart_is_found() {
    for (hidden, later) in [
        (-2993, "plus[plus[S.n', 1000], 2000] = 7"),
        (333, "mul[3, S.n'] = 999"),
        (-400, "minus[100, S.n'] = 500"),
        (2702, "div[S.n', 3] = 900"),
        (2100, "all k: S.keys | S.n' = mul[k, 3]"),
        (350, "mul[S.n', 2] in S.keys"),
        (697, "S.n'.next.next.next in S.keys"),
        (25, "mul[S.n', S.n'] = 625 and S.n' >= 0 and S.n' <= 50"),
    ] {
        let later = &format!("S.other' = 0 and ({later})");
        assert_eq!(passed(hiding(hidden, later)).inputs(), 6, "{later}");
        assert_eq!(failed(hiding(hidden + 1, later)).1, "Inc; Dec", "{later}");
    }
    let through_another = "S.other' in 1000 + 3000 and mul[S.n', 4] = S.other'";
    assert_eq!(passed(hiding(750, through_another)).inputs(), 6);
}

#[test]
fn arithmetic_that_cannot_be_solved_for_a_later_integer_is_refused() {
    for later in [
        "S.other' = 0 and mul[S.n', S.n'] = 625",
        "S.n' > 0 and S.other' = mul[S.n', 2]",
        "S.other' = 0 and mul[S.n', 2] = plus[S.n', 25]",
        "plus[S.n', S.other'] = 100 and minus[S.other', S.n'] = 50",
    ] {
        let refusal = hiding(25, later).run().unwrap_err().to_string();
        assert!(refusal.contains("cannot be solved for `S.n'`"), "{refusal}");
    }
}

#[test]
fn a_later_collection_may_be_described_item_by_item() {
    let spec = "
        one sig S { items: seq Int, seen: set Int }
        pred init { no S.items and no S.seen }
        pred push[item: Int, result: lone Int] {
          S.items'.butlast = S.items and S.items'.last = item and no result
          all k: Int | k in S.seen' iff k in S.seen + item
        }
        pred pop[result: lone Int] {
          some S.items and result = S.items.first and #S.items' = minus[#S.items, 1]
          all i: S.items'.inds | S.items'[i] = S.items[plus[i, 1]]
          S.seen' = { k: Int | k in S.seen and k < 100 }
        }";
    let queue = |pop| super::queue_with(pop).spec_text("queue.als", spec).depth(3);
    assert_eq!(passed(queue(VecDeque::pop_front)).inputs(), 1 + 2 + 6 + 16);
    assert_eq!(
        failed(queue(VecDeque::pop_back)).0.counterexamples()[0].size(),
        3
    );
}
