//! Contracts on real values and calls.

use std::cell::RefCell;
use std::ptr::NonNull;
use std::rc::Rc;
use std::sync::LazyLock;

use smallscope::{Check, Contract, Counterexample, Error, Readable, Relational};
use tempfile::TempDir;

use crate::support::{List, Testing, assert_says};

const SPEC: &str = "
fun nodes[list: List]: set Node { list.header.*next }
pred acyclic[list: List] { no n: nodes[list] | n in n.^next }
pred sorted[list: List] { all n: nodes[list] | some n.next => n.elem <= n.next.elem }
pred pushes[list: List, k: Int] {
  -- a new node
  list.header' !in nodes[list]
  -- holds the key
  after list.header.elem = k
  -- keeps the rest
  (list.header.next)' = list.header
}
pred replacesHead[list: List] { list.header' != list.header }";

fn contract(parameters: &[&str]) -> Contract {
    Contract::new("test", parameters).spec_text("spec.als", SPEC)
}

fn list(elems: impl DoubleEndedIterator<Item = i32>) -> List {
    let mut list = List { header: None };
    elems.rev().for_each(|elem| list.push(elem));
    list
}

#[track_caller]
fn failure<R>(outcome: Result<Result<R, Counterexample>, Error>) -> Counterexample {
    outcome.unwrap().err().expect("a counterexample")
}

fn panic_of<R>(work: impl FnOnce() -> R) -> String {
    let panic = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
    *panic.err().expect("a panic").downcast().unwrap()
}

#[test]
fn a_value_is_reported_as_in_a_check() {
    let sorted = contract(&["list"]).invariant("acyclic").pre("sorted");
    sorted.assert(&list([-5, 900, 900].into_iter()));
    assert_says(
        panic_of(|| sorted.assert(&list([1, 7, 3].into_iter()))),
        &[
            "test: failed 1 of 2 conditions: sorted",
            "[1, 7, 3]",
            "spec.als:4:",
            "false for n = Node$1",
        ],
    );
}

#[test]
fn a_call_is_judged_before_and_after() {
    let push = contract(&["list", "k"]).invariant("sorted").post("pushes");
    let mut items = list([4, 8].into_iter());
    push.call((&mut items, 2), |(list, k)| list.push(k));
    let unsorted = failure(push.try_call((&mut items, 3), |(list, k)| list.push(k)));
    assert_says(
        unsorted,
        &["failed 1 of 4 postconditions: sorted", "+Node$3"],
    );
    let refused = failure(push.try_call((&mut items, 0), |(list, k)| list.push(k)));
    assert_says(refused, &["failed 1 of 1 condition: sorted"]);
    assert_eq!(items.elems(), [3, 2, 4, 8], "the last call was not made");
}

#[test]
fn a_new_node_is_not_taken_for_a_freed_one() {
    let replaces = contract(&["list"]).post("replacesHead");
    let mut items = list(0..1);
    replaces.call(&mut items, |list| {
        list.header = None;
        list.push(0);
    });
    failure(replaces.try_call(&mut items, |_| {}));
}

#[test]
fn every_kind_of_argument_is_read() {
    let spec = "pred post[a: seq Int, b: seq Int, s: String, o: lone Int, result: Int] {
        b' = a and s = \"é\" and no o and result = #a or #a' = 99 }";
    let contract = Contract::new("test", &["a", "b", "unit", "s", "o"])
        .spec_text("spec.als", spec)
        .post("post");
    let (from, mut to) = ([3_u8, 200], [0_u8; 2]);
    let arguments = (&from[..], &mut to[..], (), "é", None::<u8>);
    let copied = contract.call(arguments, |(from, to, ..)| {
        to.copy_from_slice(from);
        from.len()
    });
    assert_eq!((copied, to), (2, from));
    failure(contract.try_call((&from[..], &mut to[..], (), "e", None::<u8>), |_| 2_usize));
}

#[test]
fn integers_never_wrap() {
    let spec = "pred sums[a, b, result: Int] { result = plus[a, b] }
                pred cubes[a, b: Int] { mul[a, mul[a, a]] > 0 }";
    let contract = || Contract::new("test", &["a", "b"]).spec_text("spec.als", spec);
    let (sums, arguments) = (contract().post("sums"), (u64::MAX, 1_u64));
    sums.call(arguments, |(a, b)| u128::from(a) + u128::from(b));
    failure(sums.try_call(arguments, |(a, b)| a.wrapping_add(b)));
    let beyond = contract().pre("cubes").try_assert(arguments);
    assert_says(beyond.unwrap_err(), &["no exact result", "spec.als:2:"]);
}

#[test]
fn a_sequence_always_takes_one_more_item() {
    let push = Contract::new("test", &["items"])
        .spec_text(
            "spec.als",
            "pred post[items: seq Int] { items' = add[items, 7] }",
        )
        .post("post");
    let mut items = Vec::<u8>::new();
    for _ in 0..3 {
        failure(push.try_call(&mut items, |_| {}));
        push.call(&mut items, |items| items.push(7));
    }
}

#[test]
fn a_long_chain_needs_no_stack_and_gives_a_short_report() {
    let judge = || {
        let mut chain = list(0..10_000);
        let push = contract(&["list", "k"])
            .pre("acyclic")
            .invariant("sorted")
            .post("pushes");
        let example = failure(push.try_call((&mut chain, 77), |(list, k)| list.push(k)));
        let text = example.to_string();
        assert!(text.len() < 3_000, "{text}");
        assert_says(text, &["n.elem = 77", "+Node$10000", "other objects"]);
        while let Some(node) = chain.header {
            chain.header = node.next;
        }
    };
    let thread = std::thread::Builder::new().stack_size(512 << 10);
    thread.spawn(judge).unwrap().join().unwrap();
}

#[derive(Relational)]
#[relational(unsafe(valid_pointers))]
struct Link {
    to: Option<NonNull<Link>>,
    mark: u8,
}

fn link(to: Option<NonNull<Link>>) -> NonNull<Link> {
    NonNull::from(Box::leak(Box::new(Link { to, mark: 0 })))
}

fn judged_by(post: &str, parameters: &[&str]) -> Contract {
    let contract = Contract::new("test", parameters).spec_text("spec.als", post);
    contract.post("post")
}

#[test]
fn a_pointer_to_what_the_call_freed_is_reported_and_not_followed() {
    let contract = judged_by("pred post[x: Link] { x.mark' = x.mark }", &["x"]);
    let (to, mark) = (Some(link(None)), 0);
    // SAFETY: the node is a leaked box, and is not used again.
    let free = |x: &mut Link| drop(unsafe { Box::from_raw(x.to.unwrap().as_ptr()) });
    let example = failure(contract.try_call(&mut Link { to, mark }, free));
    assert_says(example, &["left a dangling pointer or index (Link$0.to)"]);
}

#[test]
fn a_node_that_was_passed_by_pointer_outlives_the_call() {
    let contract = judged_by("pred post[x: Link] { x.mark' = 1 }", &["x"]);
    // SAFETY: the node is a leaked box.
    contract.call((link(None),), |(mut x,)| unsafe { x.as_mut().mark = 1 });
    failure(contract.try_call((link(None),), |_| {}));
}

#[derive(Relational)]
struct Slots {
    slots: Vec<(u8,)>,
    #[relational(index = (u8,))]
    top: usize,
}

#[test]
fn an_arena_keeps_its_items_and_an_index_is_checked() {
    let contract = judged_by("pred post[x: Slots] { x.top' = x.top }", &["x"]);
    let (slots, top) = (vec![(1,), (2,)], 1);
    let mut arena = Slots { slots, top };
    contract.call(&mut arena, |arena| arena.slots.extend([(3,); 50]));
    failure(contract.try_call(&mut arena, |arena| arena.top = 0));
    arena.top = 99;
    let example = failure(contract.try_call(&mut arena, |_| {}));
    assert_says(
        example,
        &["the input has a dangling pointer or index (Slots$0.top)"],
    );
}

#[test]
fn a_panic_is_reported_with_its_input() {
    let contract = contract(&["list"]).invariant("sorted");
    let outcome = contract.try_call(&list(3..5), |list| assert!(list.header.is_none(), "full"));
    assert_says(failure(outcome), &["panicked in the call: full", "[3, 4]"]);
}

#[test]
fn what_would_check_nothing_is_refused() {
    fn refusal<R: Readable>(contract: Contract, result: R) -> Error {
        let outcome = contract.try_call(&mut list(0..1), |_| result);
        outcome.err().expect("an error")
    }
    assert_says(refusal(contract(&["list"]), ()), &["checks nothing"]);
    assert_says(
        refusal(contract(&["list"]).post("sorted"), 0),
        &["cannot affect"],
    );
    assert_says(refusal(contract(&["list"]).pre("typo"), ()), &["`typo`"]);
    assert_says(
        refusal(contract(&[]).pre("sorted"), ()),
        &["has 1 parameters"],
    );
    let no_call = contract(&["list"])
        .post("replacesHead")
        .try_assert(&list(0..1));
    assert_says(no_call.unwrap_err(), &["needs a call"]);
}

#[test]
fn the_smallest_failure_is_kept_for_a_check_to_replay() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("saved.json");
    fn push(list: &mut List, k: i32) {
        list.push(k.min(1000));
    }
    let contract = contract(&["list", "k"]).post("pushes").regressions(&path);
    let fail = |length| {
        panic_of(|| contract.call((&mut list(0..length), 5000), |(list, k)| push(list, k)))
    };
    assert_says(fail(1030), &["at most 1024 objects"]);
    assert_says(fail(30), &["saved 1 counterexample in"]);
    assert_says(fail(9), &["saved 1 counterexample in"]);
    assert!(!fail(10).contains("saved"));

    let check = Check::new("test", &["list", "k"], push).spec_text("spec.als", SPEC);
    let report = check
        .post("pushes")
        .regressions(&path)
        .keep_going(true)
        .report(1);
    assert_eq!((report.replayed(), report.failed()), (1, 1), "{report}");
    assert_eq!(report.counterexamples()[0].size(), 9);
}

#[derive(Relational)]
struct Shared {
    next: Option<Rc<RefCell<Shared>>>,
}

#[test]
fn inside_a_check_a_contract_neither_hides_a_leak_nor_makes_one() {
    static SOME: LazyLock<Contract> =
        LazyLock::new(|| judged_by("pred post[x: Shared] { some x.next' }", &["x"]));
    let grows = |leaks: bool| {
        let grow = move |x: &mut Shared| {
            SOME.call(x, |x| {
                let node = Rc::new(RefCell::new(Shared { next: None }));
                if leaks {
                    // A release build would not even allocate a node that nothing reads.
                    let lost = Rc::new(RefCell::new(Shared { next: None }));
                    std::mem::forget(std::hint::black_box(lost));
                }
                x.next = Some(node);
            });
        };
        Check::new("test", &["x"], grow)
    };
    grows(false).passes(1);
    assert_says(grows(true).report(1), &["in 1 block"]);
}

#[test]
fn declarations_alone_are_no_contract() {
    let with = |spec| Contract::new("test", &["list"]).spec_text("spec.als", spec);
    let declared = "sig Node { elem: Int, next: lone Node }";
    let error = with(declared).try_assert(&list(0..2)).unwrap_err();
    assert_says(error, &["checks nothing"]);
    let with_fact = format!("{declared} {{ elem < 1 }}");
    failure(with(&with_fact).try_assert(&list(0..2)));
}

#[test]
fn a_contract_refuses_what_a_check_does() {
    for (body, refusal) in [
        (
            "let old = list.header | after list.header = old",
            "keeps no value",
        ),
        ("list.header'.elem < 5", "Node$2: elem = 1"),
    ] {
        let spec = format!("pred post[list: List] {{ {body} }}");
        let contract = Contract::new("pushing", &["list"])
            .spec_text("spec.als", &spec)
            .post("post");
        let outcome = contract.try_call(&mut list(0..2), |list: &mut List| list.push(1));
        assert_says(outcome.unwrap_err(), &[refusal]);
    }
}
