//! Making recordings, and reading those that are not as they should be.

use std::panic::catch_unwind;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use smallscope::{Recorder, Relational};

use super::{finding, recorded};
use crate::support::Folder;

/// As version 1 writes it.
const PAIRS: &str = r#"{"enums":[],"name":"Pair","parameters":[{"form":"one","hold":"box","name":"self","passing":"shared","storage":1,"target":"Pair"}],"result":null,"signatures":[{"fields":[{"form":"one","name":"a","range":[0,255],"target":"Int"},{"form":"one","name":"b","range":[0,255],"target":"Int"}],"kind":"struct","name":"Pair","rust":"cli::infer::recordings::Pair"}],"version":1}
{"after":null,"before":{"arguments":{"self":"Pair$0"},"objects":[{"fields":{"a":10,"b":13},"name":"Pair$0","sig":"Pair"}]}}
{"after":null,"before":{"arguments":{"self":"Pair$0"},"objects":[{"fields":{"a":20,"b":23},"name":"Pair$0","sig":"Pair"}]}}
"#;

#[derive(Relational)]
struct Pair {
    a: u8,
    b: u8,
}

fn files(folder: &Folder) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder.path().join("rec")).unwrap();
    entries.map(|entry| entry.unwrap().path()).collect()
}

fn with_recording(text: &str) -> Folder {
    let folder = Folder::with_spec("");
    folder.write("pairs.jsonl", text);
    folder
}

#[test]
fn the_format_is_version_1_whatever_its_line_ends() {
    let folder = recorded("", |recorder| {
        _ = [10, 20].map(|a| recorder.state(&Pair { a, b: a + 3 }))
    });
    let objects = |text: &str| {
        Vec::from_iter(
            text.lines()
                .map(|line| line.parse::<serde_json::Value>().unwrap()),
        )
    };
    assert_eq!(
        objects(&std::fs::read_to_string(&files(&folder)[0]).unwrap()),
        objects(PAIRS)
    );
    let clean = folder.call("infer rec").exits(0);
    assert!(
        clean.stdout.contains("  this.b = plus[this.a, 3]\n"),
        "{}",
        clean.stdout
    );
    let edited = format!(
        "\u{feff}{}\r\n",
        PAIRS.replace('\n', "\r\n").replace(",\"", ",\t\"")
    );
    assert_eq!(with_recording(&edited).call("infer pairs.jsonl"), clean);
    folder.write_as_powershell("wide.jsonl", PAIRS);
    assert_eq!(folder.call("infer wide.jsonl"), clean);
}

#[test]
fn threads_that_record_at_once_lose_nothing() {
    let folder = recorded("", |recorder| {
        std::thread::scope(|scope| {
            for a in 0..8 {
                scope.spawn(move || (0..25).for_each(|b| recorder.state(&Pair { a, b })));
            }
        });
    });
    assert_eq!(files(&folder).len(), 1);
    let objects = folder.call("infer rec --json").exits(0).objects();
    assert_eq!(finding(&objects, "pairOk")["samples"], 200);
}

#[test]
fn processes_record_into_the_folder_that_the_variable_names() {
    if std::env::var_os("SMALLSCOPE_RECORD").is_some() {
        let a = std::env::var("A").map_or(0, |a| a.parse().unwrap());
        return (0..50).for_each(|b| Recorder::from_env().state(&Pair { a, b }));
    }
    let folder = Folder::with_spec("");
    let children = ["1", "2"].map(|a| {
        let mut child = Command::new(std::env::current_exe().unwrap());
        child.args([
            "--exact",
            "infer::recordings::processes_record_into_the_folder_that_the_variable_names",
        ]);
        child
            .env("SMALLSCOPE_RECORD", folder.path().join("rec"))
            .env("A", a);
        child.stdout(Stdio::null()).spawn().unwrap()
    });
    for mut child in children {
        assert!(child.wait().unwrap().success());
    }
    let objects = folder.call("infer rec --json").exits(0).objects();
    assert_eq!(finding(&objects, "pairOk")["samples"], 100);
}

#[test]
fn nothing_is_read_unless_asked() {
    // Reading a cell that is borrowed panics.
    let unreadable = std::cell::RefCell::new(1u8);
    let _borrow = unreadable.borrow_mut();
    if std::env::var_os("SMALLSCOPE_RECORD").is_none() {
        Recorder::from_env().state(&unreadable);
        let is_free = Recorder::from_env().call("is_free", &["cell"], (&unreadable,), |(cell,)| {
            cell.try_borrow().is_ok()
        });
        assert!(!is_free);
    }
    recorded("", |recorder| {
        assert!(catch_unwind(std::panic::AssertUnwindSafe(|| recorder.state(&unreadable))).is_err())
    });
}

#[test]
fn a_panic_passes_through_and_a_name_stays_a_name() {
    let name = "../a b\n} fact {";
    let folder = recorded("", |recorder| {
        let half = |n: u8| {
            recorder.call(name, &["n"], (n,), |(n,)| {
                if n % 2 == 0 {
                    n / 2
                } else {
                    std::panic::panic_any(n)
                }
            })
        };
        assert_eq!([4, 10, 18].map(half), [2, 5, 9]);
        assert_eq!(
            catch_unwind(|| half(7)).unwrap_err().downcast_ref(),
            Some(&7_u8)
        );
    });
    assert_eq!(files(&folder).len(), 1);
    let text = folder.call("infer rec").exits(0).stdout;
    assert!(
        text.contains("pred aBFactPost[n: Int, result: Int] {\n  n = mul[2, result]\n}"),
        "{text}"
    );
}

#[test]
fn a_damaged_recording_is_refused_with_its_place() {
    let inline = r#"{"form":"one","name":"a","hold":"inline","target":"Pair"}"#;
    for (old, new, complaint) in [
        (
            "\"version\":1",
            "\"version\":2",
            "pairs.jsonl:1: the recording has version 2",
        ),
        (
            "\"b\":23},\"name\":\"Pair$0\",\"sig\":\"Pair\"}]}}",
            "\"b\":2",
            "pairs.jsonl:3:",
        ),
        (
            "\"b\":13",
            "\"b\":256",
            "pairs.jsonl:2: the recording is damaged: the field `Pair.b` cannot hold 256",
        ),
        (
            "\"name\":\"a\"",
            "\"name\":\"a } fact {\"",
            "cannot be a name",
        ),
        (
            "\"target\":\"Pair\"",
            "\"target\":\"Pear\"",
            "`self` has no valid type",
        ),
        ("\"struct\"", "\"variant\"", "pairs.jsonl:1"),
        (
            r#"{"form":"one","name":"a","range":[0,255],"target":"Int"}"#,
            inline,
            "a part of itself",
        ),
        ("\"shared\"", "\"mutable\"", "no state after"),
        (PAIRS, "", "it is empty"),
    ] {
        let done = with_recording(&PAIRS.replace(old, new)).call("infer pairs.jsonl --json");
        assert_eq!(done.exits(2).complains(complaint).stdout, "");
    }
}

#[test]
fn recordings_that_are_absent_or_disagree_are_refused() {
    let folder = with_recording(PAIRS);
    folder
        .call("infer absent")
        .exits(2)
        .complains("cannot read absent");
    Folder::with_spec("")
        .call("infer .")
        .exits(2)
        .complains("SMALLSCOPE_RECORD");
    folder.write("wider.jsonl", &PAIRS.replace("255", "65535"));
    folder
        .call("infer .")
        .exits(2)
        .complains("wider.jsonl give different types to `Pair`");
}

#[test]
fn a_huge_state_is_left_out_with_a_note() {
    let folder = recorded("", |recorder| {
        _ = [3, 2000].map(|len| recorder.state(&vec![0_u8; len]))
    });
    folder
        .call("infer rec")
        .exits(0)
        .complains("left out 1 line");
}

#[test]
fn a_timeout_writes_no_spec() {
    let folder = with_recording(PAIRS);
    let done = folder
        .call("infer . --json --timeout 0 --output inferred.als")
        .exits(3);
    assert_eq!(done.objects()[0]["complete"], false);
    assert!(!folder.path().join("inferred.als").exists());
}
