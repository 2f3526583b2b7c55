//! Every kind of check runs in a child, which finds its way to the right one.

use std::io::Write;
use std::path::Path;
use std::process::{Command, abort, exit};
use std::thread::sleep;
use std::time::Duration;

use smallscope::probe::{Element, Item};
use smallscope::{Check, Relational};

use crate::support::{List, Testing, assert_says};

const PAUSE: Duration = Duration::from_millis(20);

/// Runs one of the ignored tests below.
fn this_binary(test: &str) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--ignored", "--exact", &format!("children::{test}")]);
    command.env("SMALLSCOPE_TEST_PART", "1");
    command
}

fn is_part_of_a_test() -> bool {
    std::env::var_os("SMALLSCOPE_TEST_PART").is_some()
}

#[smallscope::test(scope = 3)]
#[should_panic = "ended the process"]
fn an_attribute_does_not_pass_by_exiting(items: Vec<u8>) {
    if items.len() == 2 {
        exit(0);
    }
}

#[smallscope::test(scope = 2, edges = false, samples = 0)]
#[should_panic = "with zero-sized items"]
fn a_crash_is_put_down_to_its_element_type<T: Element>(items: Vec<T>) {
    if size_of::<T>() == 0 && items.len() == 2 {
        abort();
    }
}

#[test]
fn a_correct_function_passes_every_stage() {
    let post = "pred post[list: List] { list.header.*next = (list.header.*next)' }";
    let check = Check::new("reverse", &["list"], List::reverse).with(post);
    let report = check.scope(2).samples(10).run().unwrap();
    assert!(report.is_pass() && report.inputs() == 1 + 2 + 4, "{report}");
}

#[test]
fn a_sample_that_crashes_is_shrunk() {
    let function = |items: Vec<bool>| {
        if items.len() > 9 {
            abort();
        }
    };
    let check = Check::new("f", &["items"], function).scope(1).edges(false);
    let ten = ["false"; 10].join(", ");
    assert_says(
        check.run().unwrap(),
        &["aborted in the call", &format!("[{ten}]")],
    );
}

#[test]
fn leaks_and_the_faults_of_probes_come_back() {
    let leak = |n: u8| std::mem::forget(vec![n; n.into()]);
    assert_says(Check::new("f", &["n"], leak).report(2), &["FAILED", "leak"]);
    let clone = |item: &Item| {
        let cloned = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| item.clone()));
        assert!(cloned.is_ok());
    };
    assert_says(
        Check::new("f", &["item"], clone).report(1),
        &["FAILED", "`clone` panicked"],
    );
}

#[derive(Relational)]
enum Call {
    Up,
    Down,
}

#[test]
fn a_sequence_that_crashes_is_the_shortest_that_does() {
    let counter = |fatal: u8| {
        let step = move |count: &mut u8, call: Call| {
            match call {
                Call::Up => *count += 1,
                Call::Down => *count -= 1,
            }
            if *count == fatal {
                exit(0);
            }
            *count
        };
        let guard = |&count: &u8, call: &Call| match call {
            Call::Up => count < 4,
            Call::Down => count > 0,
        };
        let check = Check::sequences("counter", || 0, step).guard(guard);
        check.states(|&count: &u8| count).samples(0).run().unwrap()
    };
    assert_says(counter(5), &["passed", "every depth"]);
    let report = counter(3);
    assert_says(&report, &["FAILED", "ended the process"]);
    let calls = report.counterexamples()[0].to_string();
    assert_eq!(
        (calls.matches("Up").count(), calls.contains("Down")),
        (3, false),
        "{report}"
    );
}

#[test]
#[ignore = "a part of the next test"]
fn exits_in_process() {
    if is_part_of_a_test() {
        let function: fn(u8) = |_| exit(0);
        Check::new("f", &["n"], function).in_process(true).passes(1);
    }
}

#[test]
fn an_exit_in_process_is_no_pass() {
    let output = this_binary("exits_in_process").output().unwrap();
    assert_eq!(output.status.code(), Some(3));
    assert_says(
        String::from_utf8_lossy(&output.stderr),
        &["`exit` was called"],
    );
}

const HEARTBEAT: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/heartbeat");

#[test]
#[ignore = "a part of the next test"]
fn beats() {
    let mut file = std::fs::File::create(HEARTBEAT).unwrap();
    for _ in (0..5000).take_while(|_| is_part_of_a_test()) {
        file.write_all(b".").unwrap();
        sleep(PAUSE);
    }
}

#[test]
fn a_process_that_the_function_started_ends_with_it() {
    let function: fn(u8) = |_| {
        let _ = std::fs::remove_file(HEARTBEAT);
        let _process = this_binary("beats").spawn();
        while !Path::new(HEARTBEAT).exists() {
            sleep(PAUSE);
        }
        abort();
    };
    let check = Check::new("f", &["n"], function).hang_after(Duration::MAX);
    assert_says(check.report(1), &["aborted"]);
    let beats = || {
        sleep(PAUSE * 25);
        std::fs::metadata(HEARTBEAT).unwrap().len()
    };
    assert_eq!(beats(), beats());
}
