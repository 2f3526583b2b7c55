//! Writing a counterexample as a test. Each expected test also stands here as code, and fails.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use smallscope::probe::{Element, Item, Iter, Large, ZeroSized};
use smallscope::{Check, Relational};

use crate::support::{List, Testing};

fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}

#[track_caller]
fn assert_emits(check: Check, name: &str) {
    let report = check.emit_test(true).home("library::emitting").report(3);
    let test = report.counterexamples()[0].test().unwrap();
    assert!(report.to_string().contains(test.trim_end()));
    let (_, body) = test.split_once(&format!("fn {name}()")).unwrap();
    let own = without_spaces(include_str!("emitting.rs"));
    assert!(own.contains(&without_spaces(body)), "{test}");
}

fn rejects_a_descent(list: &mut List) {
    assert!(list.elems().is_sorted(), "a descent");
}

#[test]
fn a_panic_becomes_a_plain_call() {
    let check = Check::new("descent", &["list"], rejects_a_descent);
    assert_emits(check, "descent_regression");
}

#[test]
#[should_panic = "a descent"]
#[rustfmt::skip]
fn descent_regression() {
    use crate::support::{List, Node};

    let mut list = List {
        header: Some(Box::new(Node {
            elem: 1,
            next: Some(Box::new(Node { elem: 0, next: None })),
        })),
    };
    // When this test was written: panicked in the call: a descent
    rejects_a_descent(&mut list);
}

#[test]
fn a_false_postcondition_is_judged_by_the_spec() {
    let check = Check::new("reverse", &["list"], List::reverse);
    let spec = "pred post[list: List] { list.header' = list.header }";
    assert_emits(check.with(spec), "reverse_regression");
}

#[test]
#[should_panic = "failed 1 of 1 postcondition: post"]
#[rustfmt::skip]
fn reverse_regression() {
    use crate::support::{List, Node};

    let list = List {
        header: Some(Box::new(Node {
            elem: 0,
            next: Some(Box::new(Node { elem: 0, next: None })),
        })),
    };
    // When this test was written: failed 1 of 1 postcondition: post
    smallscope::Check::new("reverse", &["list"], List::reverse)
        .spec_text("spec.als", r#"pred post[list: List] { list.header' = list.header }"#)
        .post("post")
        .scope(3)
        .assert_on((list,));
}

#[derive(Relational)]
struct Ring {
    next: Option<Rc<RefCell<Ring>>>,
}

fn rejects_a_loop(ring: Rc<RefCell<Ring>>) {
    let next = ring.borrow().next.clone();
    assert!(next.is_none_or(|next| !Rc::ptr_eq(&next, &ring)), "a loop");
}

#[test]
fn a_cycle_is_closed_by_an_assignment() {
    assert_emits(
        Check::new("ring", &["ring"], rejects_a_loop),
        "ring_regression",
    );
}

#[test]
#[should_panic = "a loop"]
#[rustfmt::skip]
fn ring_regression() {
    use std::cell::RefCell;
    use std::rc::Rc;

    let ring0 = Rc::new(RefCell::new(Ring { next: None }));
    ring0.borrow_mut().next = Some(Rc::clone(&ring0));
    let ring: Rc<RefCell<Ring>> = Rc::clone(&ring0);
    drop(ring0);
    // When this test was written: panicked in the call: a loop
    rejects_a_loop(ring);
}

fn rejects_a_living_ring(ring: Weak<RefCell<Ring>>) {
    assert!(ring.upgrade().is_none(), "alive");
}

#[test]
fn the_test_owns_what_only_a_weak_pointer_leads_to() {
    let check = Check::new("living", &["ring"], rejects_a_living_ring);
    assert_emits(check, "living_regression");
}

#[test]
#[should_panic = "alive"]
#[rustfmt::skip]
fn living_regression() {
    use std::cell::RefCell;
    use std::rc::{Rc, Weak};

    let ring0 = Rc::new(RefCell::new(Ring { next: None }));
    let ring: Weak<RefCell<Ring>> = Rc::downgrade(&ring0);
    // When this test was written: panicked in the call: alive
    rejects_a_living_ring(ring);
}

#[test]
fn no_test_is_written_unless_asked_for() {
    let report = Check::new("descent", &["list"], rejects_a_descent).report(3);
    assert_eq!(report.counterexamples()[0].test(), None);
}

#[derive(Relational)]
struct Slot<T> {
    item: T,
}

impl<T> Slot<T> {
    fn make(_: u8) -> Self {
        panic!("no slot")
    }

    fn r#match<U>(&self, _: U) {
        panic!("no match")
    }
}

mod r#mod {
    impl super::Slot<bool> {
        pub fn elsewhere(&self, _: Result<u8, bool>) {
            panic!("elsewhere")
        }
    }

    impl Iterator for super::Slot<u8> {
        type Item = u8;

        fn next(&mut self) -> Option<u8> {
            panic!("no next")
        }
    }

    pub fn r#loop(_: u8) {
        panic!("no loop")
    }
}

#[test]
fn every_kind_of_function_is_named() {
    let checks = [
        ("make", Check::new("make", &["n"], Slot::<bool>::make)),
        (
            "generic",
            Check::new("generic", &["slot", "n"], Slot::<u8>::r#match::<(u8, bool)>),
        ),
        (
            "elsewhere",
            Check::new("elsewhere", &["slot", "r"], Slot::elsewhere),
        ),
        ("next", Check::new("next", &["slot"], <Slot<u8>>::next)),
        ("raw", Check::new("raw", &["n"], r#mod::r#loop)),
    ];
    for (name, check) in checks {
        assert_emits(check, &format!("{name}_regression"));
    }
}

#[test]
#[should_panic = "no slot"]
fn make_regression() {
    let n: u8 = 0;
    // When this test was written: panicked in the call: no slot
    let _ = Slot::<bool>::make(n);
}

#[test]
#[should_panic = "no match"]
fn generic_regression() {
    let slot: Slot<u8> = Slot { item: 0 };
    let n: (u8, bool) = (0, false);
    // When this test was written: panicked in the call: no match
    Slot::<u8>::r#match::<(u8, bool)>(&slot, n);
}

#[test]
#[should_panic = "elsewhere"]
fn elsewhere_regression() {
    let slot: Slot<bool> = Slot { item: false };
    let r: std::result::Result<u8, bool> = Ok(0);
    // When this test was written: panicked in the call: elsewhere
    <Slot<bool>>::elsewhere(&slot, r);
}

#[test]
#[should_panic = "no next"]
fn next_regression() {
    use std::iter::Iterator;

    let mut slot: Slot<u8> = Slot { item: 0 };
    // When this test was written: panicked in the call: no next
    let _ = <Slot<u8> as Iterator>::next(&mut slot);
}

#[test]
#[should_panic = "no loop"]
fn raw_regression() {
    use crate::emitting::r#mod::r#loop;

    let n: u8 = 0;
    // When this test was written: panicked in the call: no loop
    r#loop(n);
}

fn nine(_: u8, _: &[i64]) -> u8 {
    9
}

#[test]
fn a_test_has_the_integers_of_its_check() {
    let spec = "pred post[result: Int] { no d: Int | mul[d, d] = result }";
    let check = Check::new("nine", &["n", "v"], nine).with(spec);
    let check = check.scope_of("v", 1).values("n", 0..9);
    assert_emits(check.values("v", [0, 1_i64 << 40]), "nine_regression");
}

#[test]
#[should_panic = "failed 1 of 1 postcondition"]
#[rustfmt::skip]
fn nine_regression() {
    let n: u8 = 0;
    let v: Vec<i64> = vec![];
    // When this test was written: failed 1 of 1 postcondition: post
    smallscope::Check::new("nine", &["n", "v"], nine)
        .spec_text("spec.als", r#"pred post[result: Int] { no d: Int | mul[d, d] = result }"#)
        .post("post")
        .scope(3)
        .scope_of("v", 1)
        .values("n", 0..=8)
        .values("v", [0_i128, 1099511627776_i128])
        .assert_on((n, v));
}

#[cfg(target_os = "linux")]
mod exiting {
    use super::*;

    fn quit(_: u8) {
        std::process::exit(0)
    }

    #[test]
    fn an_exit_is_not_left_to_end_the_test() {
        let report = Check::new("quit", &["n"], quit).emit_test(true).report(1);
        let test = report.counterexamples()[0].test().unwrap();
        assert!(test.contains(".assert_on((n,));"), "{test}");
    }

    #[test]
    #[should_panic = "ended the process"]
    fn quit_regression() {
        Check::new("quit", &["n"], quit).assert_on((0_u8,));
    }
}

mod shadowing {
    use self::Option::*;
    use super::{Check, Relational, assert_emits};

    #[derive(Relational)]
    enum Option {
        None,
        Some,
        Ok,
    }

    #[derive(Relational)]
    struct Box {
        choice: Option,
        inner: std::option::Option<std::boxed::Box<Box>>,
    }

    fn unpack(outer: Box, _: Result<u8, u8>) {
        assert!(
            matches!(outer.choice, None | Some | Ok) && outer.inner.is_none(),
            "nested"
        );
    }

    #[test]
    fn a_shadowed_name_of_the_prelude_is_written_in_full() {
        let check = Check::new("unpack", &["outer", "tag"], unpack);
        assert_emits(check, "unpack_regression");
    }

    #[test]
    #[should_panic = "nested"]
    #[rustfmt::skip]
    fn unpack_regression() {
        use crate::emitting::shadowing::unpack;

        let outer = crate::emitting::shadowing::Box {
            choice: crate::emitting::shadowing::Option::None,
            inner: std::option::Option::Some(std::boxed::Box::new(crate::emitting::shadowing::Box {
                choice: crate::emitting::shadowing::Option::None,
                inner: std::option::Option::None,
            })),
        };
        let tag: std::result::Result<u8, u8> = std::result::Result::Ok(0);
        // When this test was written: panicked in the call: nested
        unpack(outer, tag);
    }
}

fn drops_by_address<T: Element>(items: Iter<T>) {
    if items.items().as_ptr_range().is_empty() {
        std::mem::forget(items);
    }
}

#[test]
fn probes_are_run_by_a_check() {
    let check = Check::new("probed", &["items"], drops_by_address::<Item>);
    let check = check.elements(drops_by_address::<ZeroSized>, drops_by_address::<Large>);
    assert_emits(check, "probed_regression");
}

#[test]
#[should_panic = "with zero-sized items, 1 item was never dropped"]
#[rustfmt::skip]
fn probed_regression() {
    use smallscope::probe::{Hint, Item, Iter, Large, ZeroSized};

    let items: Iter<Item> = Iter::new(vec![Item::new(0)], Hint::Exact);
    // When this test was written: failed: with zero-sized items, 1 item was never dropped
    smallscope::Check::new("probed", &["items"], drops_by_address::<Item>)
        .elements(drops_by_address::<ZeroSized>, drops_by_address::<Large>)
        .scope(3)
        .assert_on((items,));
}
