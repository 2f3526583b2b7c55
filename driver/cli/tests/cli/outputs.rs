//! No output replaces anything but an earlier output of its kind.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use smallscope::Recorder;

use crate::support::{Done, Folder, LISTS};

const DEMO: &str = "demo list::merge_sort --scope 1";
/// Each ends with its flag, and writes another kind of file.
const WRITERS: [&str; 6] = [
    "demo list::merge_sort --scope 1 --junit",
    "demo list::merge_sort --scope 1 --report",
    "show saved.json --format text -o",
    "show saved.json --format dot -o",
    "show saved.json --format svg -o",
    "infer rec --scope 1 --force -o",
];

fn folder() -> Folder {
    let folder = Folder::with_spec(LISTS);
    let saved = folder.call("demo list::merge_sort_reversed --scope 2 --json");
    folder.write("saved.json", &saved.exits(1).stdout);
    Recorder::to(folder.path().join("rec")).state(&vec![true]);
    folder
}

#[test]
fn an_output_replaces_its_own_kind_and_no_other() {
    let folder = folder();
    for (number, writer) in WRITERS.iter().enumerate() {
        let name = format!("out/{number}");
        folder.call(&format!("{writer} {name}")).exits(0);
        // As git checks it out on Windows.
        folder.write(&name, &folder.read(&name).replace('\n', "\r\n"));
        for other in WRITERS.iter().filter(|other| *other != writer) {
            folder
                .call(&format!("{other} {name}"))
                .exits(2)
                .complains("left as it is");
        }
        assert!(folder.read(&name).contains('\r'));
        folder.call(&format!("{writer} {name}")).exits(0);
        assert!(!folder.read(&name).contains('\r'));
    }
    assert_eq!(
        fs::read_dir(folder.path().join("out")).unwrap().count(),
        WRITERS.len()
    );
}

#[test]
fn a_file_of_the_users_is_refused_before_the_run_by_any_path() {
    let folder = folder();
    let path = |name| folder.path().join(name);
    folder.write("empty.rs", "");
    folder.write("index.html", "<!doctype html>\n<p>smallscope</p>\n");
    symlink("spec.als", path("soft")).unwrap();
    fs::hard_link(path("spec.als"), path("hard")).unwrap();
    let others = [
        "gen spec.als --command small --report",
        "merge saved.json --junit",
        "check --source empty.rs --method f --lcov",
    ];
    for writer in WRITERS.iter().chain(&others) {
        for name in [
            "spec.als",
            "soft",
            "hard",
            "new/../spec.als",
            "index.html",
            "rec",
        ] {
            let done = folder.call(&format!("{writer} {name}")).exits(2);
            assert_eq!(done.stdout, "");
            let mut refusals = ["cannot write", "would overwrite"].into_iter();
            assert!(refusals.any(|own| done.stderr.contains(own)), "{done:?}");
        }
    }
    folder.call(&format!("{DEMO} --junit empty.rs")).exits(2);
    assert_eq!(folder.read("spec.als"), LISTS);
    for flags in ["--junit a --report ./a", "--junit a --regressions a"] {
        folder
            .call(&format!("{DEMO} {flags}"))
            .exits(2)
            .complains("both name");
    }
    let appending = fs::File::options().append(true).open(path("hard")).unwrap();
    let mut command = folder.command("cnf spec.als");
    Done::from(command.stdout(appending).output().unwrap()).exits(2);
    assert_eq!(folder.read("spec.als"), LISTS);
}

#[test]
fn a_proposed_spec_is_replaced_only_on_request() {
    let folder = folder();
    let line = "infer rec --scope 1 -o new.als";
    folder.call(line).exits(0);
    let proposed = folder.read("new.als");
    folder.write("new.als", &format!("{proposed}-- mine\n"));
    folder.call(line).exits(2).complains("--force");
    assert!(folder.read("new.als").ends_with("-- mine\n"));
    folder.call(&format!("{line} --force")).exits(0);
    assert_eq!(folder.read("new.als"), proposed);
}

#[test]
fn links_and_permissions_stay() {
    let folder = folder();
    let (link, real) = (folder.path().join("link"), folder.path().join("real"));
    symlink("real", &link).unwrap();
    let write = || folder.call(&format!("{DEMO} --junit link"));
    write().exits(0);
    fs::set_permissions(&real, PermissionsExt::from_mode(0o600)).unwrap();
    folder.write("real", &(folder.read("real") + "old"));
    fs::hard_link(&real, folder.path().join("copy")).unwrap();
    write().exits(0);
    assert!(link.is_symlink() && !folder.read("real").ends_with("old"));
    assert!(folder.read("copy").ends_with("old"));
    assert_eq!(
        fs::metadata(&real).unwrap().permissions().mode() & 0o777,
        0o600
    );
    fs::set_permissions(&real, PermissionsExt::from_mode(0o400)).unwrap();
    write().exits(2).complains("read-only");
}

#[test]
fn a_standard_stream_is_added_to() {
    let folder = folder();
    let line = format!("{DEMO} --junit /dev/stdout --report /dev/null");
    assert!(folder.call(&line).exits(0).stdout.contains("<testsuites"));
    folder.write("log", "earlier\n");
    let log = fs::File::options()
        .append(true)
        .open(folder.path().join("log"));
    Done::from(folder.command(&line).stdout(log.unwrap()).output().unwrap()).exits(0);
    let log = folder.read("log");
    assert!(
        log.starts_with("earlier\nlist::merge_sort") && log.contains("<testsuites"),
        "{log}"
    );
    folder
        .call(&format!("{DEMO} --regressions /dev/stdout"))
        .exits(2);
}

#[test]
fn a_recording_is_not_added_to_another_file() {
    let folder = folder();
    let recordings = folder.path().join("rec");
    let file = fs::read_dir(&recordings)
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    fs::write(&file, "mine").unwrap();
    assert!(std::panic::catch_unwind(|| Recorder::to(recordings).state(&vec![true])).is_err());
    assert_eq!(fs::read_to_string(file).unwrap(), "mine");
}
