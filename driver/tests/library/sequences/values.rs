//! The integers and strings that calls and states take.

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
fn int_has_what_an_operation_looks_for_in_it() {
    for (inc, dec) in [
        ("S.n' = S.n.next", "S.n' = S.n.prev"),
        ("S.n' = S.n.next.next.prev", "S.n'.next = S.n"),
        ("S.n' in S.n.next", "S.n in S.n'.next"),
        (
            "S.n < max and S.n' = plus[S.n, 1]",
            "S.n > min and S.n' = minus[S.n, 1]",
        ),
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
