//! Saving counterexamples, and replaying them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;
use std::rc::Rc;

use smallscope::{Check, Relational};
use tempfile::TempDir;

use crate::support::{List, Testing, assert_says, on_list};

/// Every release must read this file as it is.
const VERSION_1: &str = include_str!("../fixtures/regressions-v1.json");

struct File(TempDir);

impl File {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn with(text: &str) -> Self {
        let file = Self::new();
        fs::write(file.path(), text).unwrap();
        file
    }

    fn path(&self) -> PathBuf {
        self.0.path().join("saved.json")
    }

    fn text(&self) -> String {
        fs::read_to_string(self.path()).unwrap()
    }

    fn keeps(&self, check: Check) -> Check {
        check.regressions(self.path())
    }
}

fn fails_on_two_nodes(name: &str) -> Check {
    Check::new(name, &["list"], |list: &mut List| {
        assert!(list.elems().len() != 2, "{:?}", list.elems())
    })
}

#[test]
fn a_counterexample_is_saved_once_and_replayed_first() {
    let file = File::new();
    let found = file.keeps(fails_on_two_nodes("test")).report(3);
    assert_eq!((found.inputs(), found.replayed()), (5, 0));
    assert_says(&found, &["saved 1 counterexample in"]);
    let text = file.text();
    assert_says(
        &text,
        &[
            r#""version": 1"#,
            r#""Node$0": {"elem": 0, "next": "Node$1"}"#,
        ],
    );

    let again = file.keeps(fails_on_two_nodes("test")).report(3);
    assert_eq!(
        (again.inputs(), again.failed(), again.replayed()),
        (1, 1, 1)
    );
    assert_eq!(again.counterexamples(), found.counterexamples());
    assert_says(&again, &["replayed 1 saved input, 1 failed"]);

    let fixed = file.keeps(on_list()).report(3);
    assert!(fixed.is_pass());
    assert_eq!((fixed.inputs(), fixed.replayed()), (40, 1));
    assert_eq!(file.text(), text);
}

#[test]
fn a_pass_and_a_read_only_check_write_nothing() {
    let file = File::new();
    file.keeps(on_list()).passes(2);
    file.keeps(fails_on_two_nodes("test")).save(false).fails(2);
    assert!(!file.path().exists());
}

#[test]
fn a_saved_input_beyond_the_scope_still_fails_the_check() {
    let file = File::with(VERSION_1);
    for keep_going in [false, true] {
        let report = file
            .keeps(fails_on_two_nodes("test"))
            .keep_going(keep_going)
            .report(1);
        assert_says(report.counterexamples()[0].fault().unwrap(), &["[2, -7]"]);
    }
    assert_eq!(file.text(), VERSION_1);
}

#[derive(Debug, Relational)]
struct Kinds {
    empty: BTreeMap<u8, u8>,
    items: Vec<u8>,
    map: BTreeMap<String, u8>,
    outcome: Result<u8, char>,
    set: BTreeSet<u8>,
    wide: u64,
}

#[test]
fn version_1_holds_every_kind_of_value_and_is_written_as_it_was_read() {
    let show = |all: Kinds, flag: bool, order: std::cmp::Ordering| -> () {
        panic!("{all:?} {flag} {order:?}")
    };
    let windows = format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n"));
    let file = File::with(&windows);
    let report = file
        .keeps(Check::new("every kind", &["all", "flag", "order"], show))
        .report(1);
    let shown = r#"Kinds { empty: {}, items: [1, 1], map: {"é\"": 3}, outcome: Err('\n'), set: {0, 5, 9}, wide: 18446744073709551615 } true Less"#;
    assert_says(report.counterexamples()[0].fault().unwrap(), &[shown]);

    file.keeps(fails_on_two_nodes("another")).fails(2);
    assert!(
        file.text()
            .starts_with(VERSION_1.trim_end_matches(['\n', ' ', ']', '}'])),
        "{}",
        file.text()
    );
}

#[test]
fn an_input_that_no_longer_fits_is_explained_and_kept() {
    let edits = [
        (
            r#""elem": 2"#,
            r#""key": 2"#,
            "the field `Node.key` is gone",
        ),
        (r#""elem": 2, "#, "", "the field `Node.elem` is new"),
        (
            r#""elem": 2"#,
            r#""elem": 4294967296"#,
            "`Node.elem` cannot hold 4294967296",
        ),
        (
            r#""elem": 2"#,
            r#""elem": [2]"#,
            "`Node.elem` cannot hold [2]",
        ),
        (r#"{"list""#, r#"{"queue""#, "the parameter `queue` is gone"),
        (
            r#""next": null"#,
            r#""next": "Node$7""#,
            "cannot hold Node$7",
        ),
        (
            r#""next": null"#,
            r#""next": "Node$1""#,
            "a value has one owner",
        ),
        (r#""scope": 3"#, r#""scope": 99999"#, "too large"),
    ];
    for (old, new, reason) in edits {
        let text = VERSION_1.replace(old, new);
        let file = File::with(&text);
        let report = file.keeps(on_list()).report(1);
        assert_says(&report, &["input 1 of", "NOT replayed", reason]);
        assert_eq!((report.replayed(), file.text()), (0, text));
    }
}

#[test]
fn shared_nodes_do_not_fit_boxes() {
    let file = File::new();
    let shared = |a: Rc<(u8,)>, b: Rc<(u8,)>| assert!(!Rc::ptr_eq(&a, &b));
    file.keeps(Check::new("test", &["a", "b"], shared)).fails(2);
    let boxed = Check::new("test", &["a", "b"], |_: Box<(u8,)>, _: Box<(u8,)>| {});
    assert_says(
        file.keeps(boxed).report(1),
        &["the types have changed", "cannot hold the same value"],
    );
}

#[test]
fn an_input_that_fails_the_precondition_is_not_passed_off_as_replayed() {
    let file = File::with(VERSION_1);
    let by_spec = fails_on_two_nodes("test").with("pred pre[list: List] { no list.header.next }");
    let by_rust = fails_on_two_nodes("test").pre_fn(|list: &List| list.elems().len() < 2);
    for (check, reason) in [
        (by_spec, "precondition `no list.header.next` (spec.als:1:"),
        (by_rust, "the Rust precondition"),
    ] {
        let report = file.keeps(check).report(2);
        assert_says(&report, &["NOT replayed", reason]);
        assert_eq!((report.replayed(), report.failed()), (0, 0));
    }
}

#[test]
fn a_damaged_or_newer_file_is_an_error_and_is_left_alone() {
    let cases = [
        (VERSION_1[..200].to_owned(), "saved.json:8:"),
        (String::new(), "damaged"),
        (
            VERSION_1.replace("  \"inputs\"", "<<<<<<< HEAD\n\"inputs\""),
            "saved.json:4:1",
        ),
        (
            VERSION_1.replace("\"failure\"", "\"remark\""),
            "unknown field `remark`",
        ),
        ("[".repeat(100_000), "damaged"),
        (r#"{"version": 2, "cases": 0}"#.to_owned(), "has version 2"),
    ];
    for (text, complaint) in cases {
        let file = File::with(&text);
        file.keeps(fails_on_two_nodes("test"))
            .refuses(&[complaint, "left as it is"]);
        assert_eq!(file.text(), text);
    }
}

#[test]
fn checks_that_share_a_file_at_once_lose_nothing() {
    let file = &File::new();
    let names = Vec::from_iter((0..8).map(|number| format!("check {number}")));
    std::thread::scope(|scope| {
        for name in names.iter().chain(&names) {
            scope.spawn(move || {
                file.keeps(fails_on_two_nodes(name))
                    .in_process(true)
                    .fails(2)
            });
        }
    });
    let text = file.text();
    assert!(
        names
            .iter()
            .all(|name| text.matches(&format!("\"check\": {name:?}")).count() == 1),
        "{text}"
    );
    assert_eq!(fs::read_dir(file.0.path()).unwrap().count(), 1);
}

#[test]
fn skipped_inputs_are_counted_and_are_no_pass() {
    let file = File::new();
    let check = || file.keeps(fails_on_two_nodes("test")).keep_going(true);
    assert_eq!(check().max_counterexamples(3).report(2).failed(), 4);
    let text = file.text();
    let report = check().skip_known(true).report(2);
    assert_eq!(
        (report.skipped(), report.failed(), report.inputs()),
        (3, 1, 4)
    );
    assert_eq!(
        file.text(),
        text,
        "the next run must not skip the new failure"
    );

    check().fails(2);
    let report = check().skip_known(true).report(2);
    assert_eq!(
        (report.skipped(), report.failed(), report.is_pass()),
        (4, 0, false)
    );
    assert_says(&report, &["no new failure", "4 known failures SKIPPED"]);
}

#[test]
fn a_saved_input_that_a_predicate_tells_as_known_is_skipped_too() {
    let file = File::with(VERSION_1);
    let spec = "pred two[list: List] { #Node = 2 }\npred empty[list: List] { no Node }";
    let check = file.keeps(fails_on_two_nodes("test").spec_text("known.als", spec));
    for (scope, skipped) in [(1, 1), (2, 4)] {
        let report = check.clone().known("two").report(scope);
        assert_eq!((report.failed(), report.skipped()), (0, skipped));
        assert_says(report, &["NOT replayed, as it is a known failure (`two`)"]);
    }
    assert_eq!(check.known("empty").report(1).failed(), 1);
}

#[cfg(unix)]
#[test]
fn a_saved_input_that_ends_the_process_is_replayed_in_a_child() {
    let aborts = |_: &List| -> () { std::process::abort() };
    let file = File::with(VERSION_1);
    let report = file.keeps(Check::new("test", &["list"], aborts)).report(1);
    assert_says(report, &["replayed 1 saved input, 1 failed", "aborted"]);
}

#[test]
fn each_saved_set_of_shared_objects_skips_exactly_itself_at_a_larger_scope() {
    let file = File::new();
    let fails = |_: BTreeSet<Rc<(u8,)>>, _: Rc<(u8,)>| -> () { panic!() };
    let check = file
        .keeps(Check::new("test", &["all", "one"], fails))
        .keep_going(true)
        .max_counterexamples(99);
    let saved = check.clone().report(2).failed();
    let all = check.clone().save(false).report(3).failed();
    let report = check.skip_known(true).report(3);
    assert_eq!((report.skipped(), report.failed()), (saved, all - saved));
}

#[test]
fn one_input_can_be_given_by_hand() {
    let message = |list: List| {
        let check = Check::new(
            "test",
            &["list", "unit", "k"],
            |list: &mut List, _: (), k: i32| list.push(k),
        );
        let check = check.with("pred pre[list: List] { lone list.header.*next }\npred post[list: List] { after no list.header.next }");
        let run = std::panic::AssertUnwindSafe(|| check.assert_on((list, (), 900)));
        std::panic::catch_unwind(run)
            .err()
            .map(|panic| *panic.downcast::<String>().unwrap())
    };
    let list = |length| {
        let mut list = List { header: None };
        (0..length).for_each(|elem| list.push(elem));
        list
    };
    assert_eq!(message(list(0)), None);
    assert_says(
        message(list(1)).unwrap(),
        &["failed 1 of 1 postcondition", "k: 900"],
    );
    assert_says(message(list(2)).unwrap(), &["was not run", "precondition"]);
}

#[test]
fn a_given_input_beyond_the_scope_is_judged_whole() {
    let refuses = |function: fn(&mut Vec<u8>), post: &str| {
        let spec = format!("pred post[items: seq Int] {{ {post} }}");
        let check = Check::new("test", &["items"], function)
            .with(&spec)
            .scope(2);
        let run = std::panic::AssertUnwindSafe(|| check.assert_on((vec![7_u8, 7, 7, 9],)));
        std::panic::catch_unwind(run).is_err()
    };
    let pop = |items: &mut Vec<u8>| _ = items.pop();
    assert!(refuses(pop, "elems[items] in (elems[items])'"));
    assert!(!refuses(pop, "items' = butlast[items]"));
    assert!(refuses(|_| {}, "items' = add[items, 1]"));
    assert!(!refuses(|items| items.push(1), "items' = add[items, 1]"));
}

#[test]
fn a_folder_gets_one_file_for_each_input_and_replays_the_smallest_first() {
    let root = TempDir::new().unwrap();
    let folder = root.path().join("saved/");
    let check = |name| {
        Check::new(name, &["items"], |items: Vec<u8>| assert!(items.len() < 9))
            .values("u8", [0])
            .regressions(&folder)
    };
    for _ in 0..2 {
        assert_eq!(check("test").keep_going(true).report(11).failed(), 3);
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 3);
    }
    let first = check("test").report(11);
    assert_eq!(
        (first.replayed(), first.counterexamples()[0].size()),
        (1, 9)
    );
    assert_eq!(check("another").report(1).replayed(), 0);
}
