//! Checks of call sequences.

mod conformance;
mod faults;
mod guards;
mod patterns;
mod probes;
mod refusals;
mod selection;
mod sharing;
mod states;
mod values;

use std::collections::VecDeque;

use smallscope::{Check, Readable, Relational, Report};

#[derive(Clone, Copy, Relational)]
enum Call {
    Push { item: u8 },
    Pop,
}

const QUEUE: &str = "
one sig Queue { items: seq Int }
pred init { no Queue.items }
pred push[item: Int, result: lone Int] {
  Queue.items' = Queue.items.add[item]
  no result
}
pred pop[result: lone Int] {
  some Queue.items
  Queue.items' = Queue.items.rest
  result = Queue.items.first
}
pred popsOfThree[call: Call] { call in Pop and #Queue.items = 3 }
";

/// With no edges, and no walks unless they are asked for.
fn sequences<Object: 'static, Call: Relational, Output: Readable>(
    name: &str,
    start: impl Fn() -> Object + Send + Sync + 'static,
    step: impl Fn(&mut Object, Call) -> Output + Send + Sync + 'static,
) -> Check {
    Check::sequences(name, start, step)
        .scope(5)
        .edges(false)
        .samples(0)
}

/// A queue whose `pop` is given, with the items 0 and 1 and no spec.
fn queue_with(pop: fn(&mut VecDeque<u8>) -> Option<u8>) -> Check {
    let step = move |queue: &mut VecDeque<u8>, call| match call {
        Call::Push { item } => {
            queue.push_back(item);
            None
        }
        Call::Pop => pop(queue),
    };
    sequences("queue", VecDeque::new, step).scope(2)
}

fn queue(pop: fn(&mut VecDeque<u8>) -> Option<u8>) -> Check {
    queue_with(pop).spec_text("queue.als", QUEUE)
}

#[track_caller]
fn passed(check: Check) -> Report {
    let report = check.run().unwrap();
    assert!(report.is_pass(), "{report}");
    report
}

/// The report, and the calls of its first counterexample.
#[track_caller]
fn failed(check: Check) -> (Report, String) {
    let report = check.run().unwrap();
    let example = report.counterexamples().first();
    let calls: Vec<&str> = example
        .unwrap_or_else(|| panic!("{report}"))
        .calls()
        .collect();
    let calls = calls.join("; ");
    (report, calls)
}

fn by_length(report: &Report) -> Vec<u64> {
    report.inputs_by_size().map(|(_, inputs)| inputs).collect()
}

/// Every sequence of `length` numbers below `limit`.
fn words(limit: usize, length: usize) -> impl Iterator<Item = Vec<usize>> {
    let word = move |code: usize| (0..length as u32).map(move |at| code / limit.pow(at) % limit);
    (0..limit.pow(length as u32)).map(move |code| word(code).collect())
}

/// The length of the queue before each call, if no call pops an empty one. 2 stands for `Pop`.
fn lengths(calls: &[usize]) -> Option<Vec<usize>> {
    let mut length: usize = 0;
    let before = |&call: &usize| {
        let after = if call == 2 {
            length.checked_sub(1)?
        } else {
            length + 1
        };
        Some(std::mem::replace(&mut length, after))
    };
    calls.iter().map(before).collect()
}
