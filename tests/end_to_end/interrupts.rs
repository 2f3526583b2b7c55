//! Ctrl-C or SIGTERM in the middle of a call says how far the check came, and leaves no process behind.

use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::support::{Done, Folder, sample};

const FINISHED: &str = "finished: every size up to 1";
const SOURCE: &str = "smallscope check --source faults.rs --method Stack::stall --spec faults.als \
    --pre acyclic --hang-after 9999 --json";

/// Runs `line` as a terminal runs a job, and calls `end` with its id once the check has stalled.
fn interrupted(folder: &Folder, line: &str, end: fn(i32)) -> Done {
    let mut command = folder.command(line);
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    // Its session holds all that it starts, whatever their process groups.
    // SAFETY: both may be called between fork and exec. A background job inherits Ctrl-C ignored.
    unsafe {
        command.pre_exec(|| {
            libc::setsid();
            libc::signal(libc::SIGINT, libc::SIG_DFL);
            Ok(())
        })
    };
    let child = command.spawn().unwrap();
    let group = child.id() as i32;
    let output = std::thread::spawn(|| child.wait_with_output().unwrap());
    while std::fs::remove_file(folder.path("stalled")).is_err() && !output.is_finished() {
        pause();
    }
    if !output.is_finished() {
        assert!(members(group) > 1);
        end(group);
    }
    let deadline = Instant::now() + Duration::from_secs(60);
    while members(group) > 0 {
        if Instant::now() > deadline {
            signal(-group, libc::SIGKILL);
            panic!("`{line}` left a process");
        }
        pause();
    }
    output.join().unwrap().into()
}

fn pause() {
    std::thread::sleep(Duration::from_millis(50));
}

/// Those of the session that have not ended.
fn members(group: i32) -> usize {
    let listing = Command::new("ps")
        .args(["-A", "-o", "sid=", "-o", "stat="])
        .output();
    let listing = Done::from(listing.unwrap()).exits(0).stdout;
    let rows = listing
        .lines()
        .filter_map(|line| line.trim().split_once(' '));
    rows.filter(|(own, state)| own.parse() == Ok(group) && !state.contains('Z'))
        .count()
}

fn signal(target: i32, signal: i32) {
    // SAFETY: it has no precondition, and the target is a job that this test started.
    assert_eq!(unsafe { libc::kill(target, signal) }, 0);
}

fn ctrl_c(group: i32) {
    signal(-group, libc::SIGINT);
}

fn terminate(group: i32) {
    signal(-group, libc::SIGTERM);
}

fn kill_leader(group: i32) {
    signal(group, libc::SIGKILL);
}

#[test]
fn in_a_package() {
    let package = Folder::package("interrupted", &sample("faults.rs"), "faults.als");
    for end in [ctrl_c, terminate] {
        let done = interrupted(&package, "cargo test --lib -- --ignored", end);
        assert_ne!(done.says(FINISHED).code, Some(0));
    }
    let check = "smallscope check stall --include-ignored -- --lib";
    interrupted(&package, check, ctrl_c)
        .exits(3)
        .says(FINISHED)
        .says("INCOMPLETE");
    assert_eq!(interrupted(&package, check, kill_leader).code, None);
}

#[test]
fn in_a_source_file() {
    let folder = Folder::with_samples(&["faults.rs", "faults.als"]);
    for end in [ctrl_c, terminate] {
        let report = interrupted(&folder, SOURCE, end)
            .exits(3)
            .says(FINISHED)
            .object();
        assert_eq!(report["complete"], false);
        assert_eq!(report["failed"], 0);
    }
}
