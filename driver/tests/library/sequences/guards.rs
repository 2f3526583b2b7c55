//! Guards in Rust, and calls that are known to fail.

use std::collections::VecDeque;

use smallscope::{Check, Relational};
use tempfile::TempDir;

use super::{Call, QUEUE, by_length, failed, lengths, passed, queue, queue_with, sequences, words};
use crate::support::{Testing, assert_says, on_list};

fn has_an_item(queue: &VecDeque<u8>, call: &Call) -> bool {
    !matches!(call, Call::Pop) || !queue.is_empty()
}

fn unguarded() -> Check {
    queue_with(|queue| Some(queue.pop_front().unwrap()))
}

#[test]
fn every_sequence_that_a_guard_allows_is_run_once_and_no_other() {
    let count = |length| words(3, length).filter_map(|calls| lengths(&calls)).count() as u64;
    let check = unguarded().guard(has_an_item).depth(6);
    let report = passed(check.edges(true).samples(30));
    assert_eq!(by_length(&report), Vec::from_iter((0..=6).map(count)));
    assert!(report.edge_cases() > 0 && report.samples() == 30);
    assert_eq!(failed(unguarded()).1, "Pop");
}

#[test]
fn a_guard_narrows_what_the_spec_enables() {
    let only_zero = |_: &VecDeque<u8>, call: &Call| !matches!(call, Call::Push { item: 1.. });
    let report = passed(queue(VecDeque::pop_back).guard(only_zero).depth(4));
    assert_eq!(by_length(&report), [1, 1, 2, 3, 6]);
}

#[test]
fn a_guard_that_cannot_work_is_refused() {
    let never = |_: &VecDeque<u8>, call: &Call| !matches!(call, Call::Pop);
    unguarded()
        .guard(never)
        .refuses(&["`Pop` is never enabled"]);
    let other = |_: &Vec<u8>, _: &Call| true;
    unguarded()
        .guard(other)
        .refuses(&["the guard takes (&alloc::vec::Vec<u8>,", "VecDeque"]);
    unguarded()
        .states(|own: &u8| *own)
        .refuses(&["`states` takes (&u8)"]);
    on_list().guard(other).refuses(&["`guard` applies only"]);
}

#[test]
fn a_guard_that_panics_fails_and_is_named() {
    let careless = |queue: &VecDeque<u8>, call: &Call| !matches!(call, Call::Pop) || queue[0] < 9;
    let (report, calls) = failed(unguarded().guard(careless));
    assert_eq!(calls, "Pop");
    assert_says(report, &["(in `pre`)", "guards.rs:"]);
}

#[derive(Relational)]
enum Linking {
    New,
    Link(usize, usize),
}

#[expect(clippy::ptr_arg, reason = "a guard takes the type of the object")]
fn extends_a_chain(parents: &Vec<usize>, call: &Linking) -> bool {
    match *call {
        Linking::New => true,
        Linking::Link(child, parent) => parent + 1 == child && parents.get(child) == Some(&child),
    }
}

#[smallscope::test(start = Vec::new, pre = extends_a_chain, depth = 7, edges = false, samples = 0)]
#[should_panic(expected = "FAILED at scope 5")]
fn the_default_scope_follows_what_the_guard_leaves(parents: &mut Vec<usize>, call: Linking) {
    match call {
        Linking::New => parents.push(parents.len()),
        Linking::Link(child, parent) => parents[child] = parent,
    }
    assert!(!parents.starts_with(&[0, 0, 1, 2]));
}

#[test]
fn the_default_depth_follows_what_the_guard_leaves() {
    let check = Check::sequences("links", || (), |(): &mut (), _: Linking| ());
    let check = check.edges(false).samples(0);
    let few = |(): &(), call: &Linking| matches!(call, Linking::New | Linking::Link(0, 0..3));
    // One more length would bring 4^8 sequences, and 4^7 more is past 20,000 already.
    assert_eq!(
        by_length(&passed(check.guard(few))),
        [1, 4, 16, 64, 256, 1024, 4096]
    );
}

#[test]
fn a_known_failure_is_counted_and_not_made() {
    let spec = format!("{QUEUE} pred ofSeveral[call: Call] {{ call in Pop and #Queue.items > 1 }}");
    let faulty = || {
        queue_with(VecDeque::pop_back)
            .spec_text("queue.als", &spec)
            .depth(3)
    };
    let folder = TempDir::new().unwrap();
    let path = &folder.path().join("saved.json");
    assert_says(failed(faulty().regressions(path)).0, &["saved 1"]);

    let report = faulty().regressions(path).known("ofSeveral").run().unwrap();
    assert_eq!(
        (report.inputs(), report.skipped(), report.failed()),
        (1 + 2 + 6 + 12, 4, 0)
    );
    assert!(!report.is_pass());
    assert_says(
        report,
        &["no new failure", "it is a known failure (`ofSeveral`)"],
    );
    assert_eq!(
        faulty()
            .known("ofSeveral")
            .walks(9, 20)
            .run()
            .unwrap()
            .failed(),
        0
    );

    let (report, calls) = failed(faulty().regressions(path).skip_known(true));
    assert_eq!(
        (&*calls, report.skipped()),
        ("Push { item: 1 }; Push { item: 0 }; Pop", 1)
    );
}

#[test]
fn a_spec_may_be_there_only_for_known_failures() {
    let known = |spec| {
        unguarded()
            .spec_text("known.als", spec)
            .known("pops")
            .depth(2)
    };
    let report = known("pred pops[call: Call] { call in Pop }")
        .run()
        .unwrap();
    assert_eq!(
        (report.inputs(), report.skipped(), report.failed()),
        (1 + 2 + 4, 1 + 2, 0)
    );
    known("pred pops[call: Call] { call in Pop } pred push {}")
        .refuses(&["no predicate is named `init`"]);
    unguarded().known("pops").refuses(&["no spec is given"]);
}

#[test]
fn a_call_that_is_ruled_out_is_counted_and_not_blamed() {
    let step = |pushes: &mut u8, call| {
        // A `Pop` after a `Push` spoils the object before it is ruled out.
        let is_late = matches!(call, Call::Pop) && *pushes > 0;
        *pushes = if is_late {
            u8::MAX
        } else {
            *pushes + u8::from(!matches!(call, Call::Pop))
        };
        smallscope::assume!(!is_late);
    };
    let report = passed(
        sequences("assume", || 0, step)
            .scope(1)
            .depth(3)
            .walks(20, 9),
    );
    assert_eq!((report.inputs(), report.samples()), (1 + 2 + 3 + 4, 20));
    assert_says(report, &["3 ruled out"]);
}

#[test]
fn a_guard_that_fails_while_a_length_is_counted_does_not_end_the_search() {
    let step = |calls: &mut u8, call: Call| {
        *calls += 1;
        assert!(*calls > 1 || !matches!(call, Call::Pop));
    };
    let guard = |&calls: &u8, call: &Call| calls < 3 && (calls < 2 || call_is_a_push(call));
    fn call_is_a_push(call: &Call) -> bool {
        assert!(!matches!(call, Call::Pop));
        true
    }
    let check = Check::sequences("late", || 0, step)
        .values("Push.item", [0])
        .guard(guard);
    let (report, _) = failed(check.keep_going(true));
    assert_eq!((report.inputs(), report.failed()), (1 + 2 + 2 + 4, 1 + 2));
}
