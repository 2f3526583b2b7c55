//! Threads, shards, budgets and emitted tests, as in any check.

use std::collections::VecDeque;
use std::time::Duration;

use smallscope::{Check, Relational, Report};

use super::{Call, by_length, failed, queue, queue_with, sequences};
use crate::support::assert_says;

fn merged(check: &Check, count: usize) -> Result<Report, String> {
    let shard = |index| check.clone().shard(index, count).run().unwrap();
    Report::merge(&Vec::from_iter((1..=count).map(shard)))
}

#[track_caller]
fn is_the_same_however_it_is_shared(check: Check) -> Report {
    let single = check.clone().threads(1).run().unwrap();
    assert_eq!(
        check.clone().threads(3).run().unwrap().to_json(),
        single.to_json()
    );
    assert_eq!(merged(&check, 3).unwrap().to_json(), single.to_json());
    single
}

#[test]
fn threads_and_shards_give_the_single_result() {
    let late: fn(&mut VecDeque<u8>) -> _ = |queue| queue.pop_front().filter(|_| queue.len() != 3);
    let bounded = |queue: &VecDeque<u8>, call: &Call| matches!(call, Call::Pop) || queue.len() < 3;
    for (check, is_pass) in [
        (
            queue_with(VecDeque::pop_front)
                .depth(2)
                .edges(true)
                .samples(20),
            true,
        ),
        (
            queue(VecDeque::pop_front).purpose("popsOfThree").depth(5),
            true,
        ),
        (queue(VecDeque::pop_back).depth(5), false),
        (queue(VecDeque::pop_back).depth(4).keep_going(true), false),
        (queue(late).depth(2).walks(9, 12), false),
        (
            queue(VecDeque::pop_front)
                .guard(bounded)
                .states(VecDeque::<u8>::clone),
            true,
        ),
        (
            queue(VecDeque::pop_back)
                .guard(bounded)
                .states(VecDeque::<u8>::clone),
            false,
        ),
    ] {
        assert_eq!(is_the_same_however_it_is_shared(check).is_pass(), is_pass);
    }
}

#[test]
fn shards_that_together_leave_an_operation_out_are_not_merged() {
    let check = queue(VecDeque::pop_front).depth(1);
    assert_says(merged(&check, 2).unwrap_err(), &["made a call for `Pop`"]);
}

#[test]
fn sequences_that_are_too_many_to_keep_are_found_again() {
    #[derive(Relational)]
    enum Step {
        Go(u8),
    }
    // The 10^4 sequences of four calls are too many. After those, a guard leaves few.
    let step = |(calls, largest): &mut (u8, u8), Step::Go(by)| {
        (*calls, *largest) = (*calls + 1, by.max(*largest));
    };
    let guard =
        |&(calls, largest): &(u8, u8), &Step::Go(by): &Step| calls < 4 || largest.max(by) < 2;
    let check = sequences("many", || (0, 0), step)
        .guard(guard)
        .scope(10)
        .depth(6);
    let report = merged(&check, 2).unwrap();
    assert_eq!(by_length(&report), [1, 10, 100, 1000, 10_000, 32, 64]);
    assert!(report.is_pass());
}

#[test]
fn a_budget_grows_the_scope_and_the_depth() {
    let budget = Duration::from_secs(600);
    let (report, calls) = failed(queue(VecDeque::pop_back).budget(budget));
    assert_eq!(calls, "Push { item: 0 }; Push { item: 1 }; Pop");
    assert_says(report, &["FAILED at scope 3", "the budget was 600s"]);
}

fn pops_an_item(stack: &mut Vec<u8>, call: Call) {
    match call {
        Call::Push { item } => stack.push(item),
        Call::Pop => assert_ne!(stack.pop(), Some(1)),
    }
}

#[test]
fn a_trace_is_written_as_a_test() {
    let test = |check: Check| {
        let (report, _) = failed(check.emit_test(true));
        report.counterexamples()[0].test().unwrap().to_owned()
    };
    assert_says(
        test(sequences("stack", Vec::new, pops_an_item)),
        &[
            "let calls: Vec<Call> = vec![Call::Push { item: 1 }, Call::Pop];",
            "let mut object = (Vec::<u8>::new)();",
            "let _ = pops_an_item(&mut object, call);",
        ],
    );
    assert_says(
        test(queue(VecDeque::pop_back).depth(3)),
        &[
            "smallscope::Check::sequences(\"queue\", VecDeque::<u8>::new, queue)",
            ".assert_on((calls,));",
        ],
    );
}

#[test]
#[should_panic(expected = "ends in an output that no state of the spec allows")]
fn given_calls_are_judged() {
    let calls = || {
        (vec![
            Call::Push { item: 7 },
            Call::Push { item: 200 },
            Call::Pop,
        ],)
    };
    queue(VecDeque::pop_front).assert_on((calls().0[..2].to_vec(),));
    queue(VecDeque::pop_back).assert_on(calls());
}

#[test]
#[should_panic(expected = "the input ends in an error")]
fn the_test_of_a_returned_error_fails_on_it_too() {
    let step = |(): &mut (), call| match call {
        Call::Push { item } => Ok(item),
        Call::Pop => Err(false),
    };
    let check = sequences("fallible", || (), step).fail_on_err(true);
    assert_says(
        failed(check.clone().emit_test(true)).0,
        &[".fail_on_err(true)"],
    );
    check.assert_on((vec![Call::Pop],));
}
