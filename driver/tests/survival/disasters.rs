//! Crashes and hangs are counterexamples, and supervision changes no other result.

use std::cell::Cell;
use std::hint::black_box;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Mutex, mpsc};
use std::time::Duration;

use smallscope::{Check, Report};

use crate::support::{Testing, assert_says};

const BRIEF: Duration = Duration::from_millis(100);

fn spin() {
    while black_box(true) {}
}

fn recurse(depth: u64) -> u64 {
    match black_box(true) {
        true => black_box(recurse(depth + 1)) + 1,
        false => depth,
    }
}

fn segfault() {
    // SAFETY: none. The first page is never mapped, and the process is meant to die.
    unsafe { black_box(std::ptr::dangling_mut::<u8>()).write_volatile(1) }
}

fn hoard() {
    while black_box(true) {
        std::mem::forget(black_box(vec![1u8; 1 << 16]));
    }
}

/// Each with the start of its message.
const DISASTERS: [(fn(), &str); 7] = [
    (spin, "hung"),
    (|| std::thread::sleep(Duration::MAX), "hung"),
    (|| _ = recurse(0), "overflowed the stack"),
    (|| std::process::abort(), "aborted"),
    (segfault, "segfaulted"),
    (hoard, "ran out of memory"),
    (
        || std::process::exit(0),
        if cfg!(windows) {
            "ended the process (exit code: 0)"
        } else {
            "ended the process (exit status: 0)"
        },
    ),
];

#[derive(smallscope::Relational)]
struct Bomb {
    #[relational(skip)]
    fuse: Option<fn()>,
    size: u8,
}

impl Drop for Bomb {
    fn drop(&mut self) {
        self.fuse.inspect(|fuse| fuse());
    }
}

fn run(check: Check) -> Report {
    check.memory_limit(1 << 20).report(5)
}

fn message(report: &Report) -> &str {
    report.counterexamples()[0].fault().unwrap()
}

#[test]
fn each_disaster_is_a_counterexample_in_the_call_and_in_drop() {
    for (disaster, words) in DISASTERS {
        for place in ["in the call", "while dropping the values"] {
            let function = move |bomb: &mut Bomb| match (bomb.size, place) {
                (2, "in the call") => disaster(),
                (2, _) => bomb.fuse = Some(disaster),
                _ => {}
            };
            let limit = BRIEF * if words == "hung" { 1 } else { 100 };
            let check = Check::new("f", &["bomb"], function).hang_after(limit);
            let report = run(check.keep_going(true));
            assert_eq!((report.inputs(), report.failed()), (5, 1), "{report}");
            assert!(
                message(&report).starts_with(&format!("{words} {place}")),
                "{report}"
            );
            assert!(report.to_json().contains(r#""size":2"#), "{report}");
        }
    }
}

#[test]
fn crashes_are_counted_and_ordered_as_panics_are() {
    let check = |fail: fn()| {
        let function = move |items: Vec<u8>| match items.iter().sum::<u8>() {
            3 => fail(),
            sum => assert_ne!(sum, 4),
        };
        Check::new("f", &["items"], function).scope(3)
    };
    let inputs = |report: &Report| {
        let all = report.counterexamples().iter();
        Vec::from_iter(all.map(|one| one.record().before.clone()))
    };
    for (threads, keep_going) in [(1, false), (1, true), (3, false), (3, true)] {
        let [crashes, panics] = [
            check(|| std::process::abort()),
            check(|| panic!()).in_process(true),
        ]
        .map(|check| check.threads(threads).keep_going(keep_going).run().unwrap());
        assert_eq!(crashes.summary().sizes, panics.summary().sizes);
        assert_eq!(inputs(&crashes), inputs(&panics));
        assert!(crashes.is_complete() && crashes.failed() > 0);
    }
}

#[test]
fn a_child_gives_the_report_that_this_process_does() {
    let check = Check::new("f", &["items"], |items: &mut Vec<u8>| _ = items.remove(0))
        .spec_text(
            "f.als",
            "pred kept[items: seq Int] { items'.elems = items.elems }",
        )
        .post("kept")
        .scope(3)
        .keep_going(true);
    let report = check.run().unwrap();
    assert_eq!(report.summary().causes.len(), 2);
    assert_eq!(report, check.in_process(true).run().unwrap());
}

#[test]
fn only_calls_in_this_process_change_its_state() {
    static CALLS: AtomicU32 = AtomicU32::new(0);
    let check = Check::new("f", &["n"], |_: u8| _ = CALLS.fetch_add(1, Relaxed)).scope_alone(5);
    assert!(check.run().unwrap().is_pass());
    assert_eq!(CALLS.load(Relaxed), 0);
    assert!(check.in_process(true).run().unwrap().is_pass());
    assert_eq!(CALLS.load(Relaxed), 5);
}

#[test]
fn a_slow_call_is_no_hang() {
    let function = |n: u8| std::thread::sleep(Duration::from_millis(400) * u32::from(n == 1));
    let check = Check::new("f", &["n"], function).hang_after(Duration::from_secs(1));
    let report = check.scope(5).run().unwrap();
    assert!(report.is_pass() && report.inputs() == 5, "{report}");
}

#[test]
fn a_crash_that_needs_earlier_inputs_is_still_a_failure() {
    static CALLS: AtomicU32 = AtomicU32::new(0);
    let function = |_: u8| {
        if CALLS.fetch_add(1, Relaxed) == 3 {
            std::process::abort();
        }
    };
    let report = run(Check::new("f", &["n"], function).threads(1));
    assert!(
        message(&report).contains("passed when run alone"),
        "{report}"
    );
}

#[test]
fn an_abort_quotes_the_panic_behind_it() {
    extern "C" fn cannot_unwind(n: u8) {
        assert!(n < 3, "too large");
    }
    let report = run(Check::new("f", &["n"], |n: u8| cannot_unwind(n)));
    assert!(
        message(&report).starts_with("aborted in the call"),
        "{report}"
    );
    assert!(message(&report).contains("too large"), "{report}");
}

#[test]
fn a_timeout_ends_a_call_that_does_not() {
    let check = Check::new("f", &["n"], |_: u8| std::thread::sleep(Duration::MAX));
    let report = check
        .hang_after(Duration::MAX)
        .timeout(BRIEF)
        .run()
        .unwrap();
    assert!(!report.is_complete() && report.failed() == 0, "{report}");
}

#[test]
fn the_code_under_test_may_start_threads_of_any_size() {
    // Ending a thread this large makes glibc give up the stacks that the fork left without one.
    let on_threads = |_: u8, _: u8| {
        for bytes in [2 << 20, 64 << 20] {
            let thread = std::thread::Builder::new().stack_size(bytes);
            let fill = || _ = black_box([0xff_u8; 1 << 18]);
            thread.spawn(fill).unwrap().join().unwrap();
        }
        true
    };
    let parameters = &["a", "b"];
    for check in [
        Check::new("threads", parameters, on_threads),
        Check::compare("threads", parameters, on_threads)
            .spec_text("any.als", "pred any[a: Int] { a >= 0 }")
            .pre("any"),
    ] {
        let report = check.threads(2).scope(4).samples(20).run().unwrap();
        assert!(report.is_pass(), "{report}");
    }
}

#[test]
fn the_stack_and_the_thread_locals_are_the_same_however_it_runs() {
    thread_local!(static IS_CALLER: Cell<bool> = const { Cell::new(false) });
    IS_CALLER.set(true);
    let function = |at: u8| {
        let frame = [at; 3 << 20];
        assert!(black_box(&frame)[7] == at && !IS_CALLER.get());
    };
    for (threads, in_process) in [(1, false), (2, false), (1, true), (2, true)] {
        let check = Check::new("f", &["at"], function).threads(threads);
        check.in_process(in_process).passes(3);
    }
}

#[test]
fn a_report_has_the_failing_inputs_output_alone_shortened_and_escaped() {
    let function = |n: u8| {
        print!("\x1b[2Jsaw {n}{}!", ".".repeat(100_000));
        assert!(n != 3, "\x1b[31m{}", "long ".repeat(1 << 20));
    };
    let text = Check::new("f", &["n"], function).report(5).to_string();
    assert_says(
        &text,
        &["it printed:\n  \\u{1b}[2Jsaw 3..", "..!", "bytes left out"],
    );
    assert!(
        !text.contains("saw 2") && !text.contains('\x1b') && text.len() < 6000,
        "{text}"
    );
}

#[test]
fn an_unflushed_print_outlives_a_crash_and_a_hang() {
    for (disaster, words) in DISASTERS {
        let function = move |n: u8| {
            if n == 1 {
                print!("last words");
                disaster();
            }
        };
        let limit = BRIEF * if words == "hung" { 1 } else { 100 };
        let report = run(Check::new("f", &["n"], function).hang_after(limit));
        // On Windows no handler runs at an abort.
        let is_lost = words.contains("memory") || cfg!(windows) && words == "aborted";
        assert!(
            message(&report).contains("last words") || is_lost,
            "{report}"
        );
    }
}

#[cfg(unix)]
#[test]
fn an_abort_is_no_lack_of_memory_whatever_was_printed() {
    let function: fn(u8) = |_| {
        eprintln!("memory allocation of 8 bytes failed");
        std::process::abort();
    };
    let report = run(Check::new("f", &["n"], function));
    assert!(message(&report).starts_with("aborted"), "{report}");
}

#[test]
fn a_lock_that_another_thread_holds_at_the_fork_is_no_hang() {
    static SHARED: Mutex<u8> = Mutex::new(0);
    let check = Check::new("f", &["n"], |n: u8| *SHARED.lock().unwrap() = n);
    // It stands for a neighbouring test, which is not there when this one is started again alone.
    let is_alone =
        std::env::args().any(|argument| argument == "--exact" || argument == "--test-threads=1");
    let (_until_done, done) = mpsc::channel::<()>();
    let (locked, is_locked) = mpsc::channel();
    std::thread::spawn(move || {
        let _held = (!is_alone).then(|| SHARED.lock());
        locked.send(()).unwrap();
        done.recv()
    });
    is_locked.recv().unwrap();
    check.hang_after(BRIEF).passes(2);
}
