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
    let unbounded = with(11, "S.n' > 0").run().unwrap_err();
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
