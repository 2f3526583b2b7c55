//! `smallscope check --coverage`, with the counts that closed forms give.

use serde_json::{Value, json};

use crate::support::{Done, Folder, sample};

const SOURCE: &str = "smallscope check --source branches.rs --lcov out/lcov.info --threads 2";
const TESTS: &str = "
#[cfg(test)]
mod checks;

#[cfg(test)]
#[smallscope::test(scope = 3, regressions = \"saved.json\")]
fn light(bag: &Bag) {
    assert!(bag.items.len() < 2);
}
";
const CHECKS: &str = "
use crate::Bag;

fn weigh(bag: &Bag) -> usize {
    bag.weigh()
}

#[smallscope::test(pre = Bag::has_two, scope = 3)]
fn heavy(bag: &Bag) {
    assert!(weigh(bag) >= 3);
}
";

/// `None` if the LLVM tools are missing, and may be.
fn measure(folder: &Folder, line: &str) -> Option<Done> {
    let done = folder.call(line);
    let is_required = std::env::var("SMALLSCOPE_TEST_TOOLS").is_ok_and(|mode| mode == "required");
    if !is_required && done.stderr.contains("rustup component add llvm-tools") {
        eprintln!("not tested: {}", done.stderr);
        return None;
    }
    Some(done)
}

fn line_of(text: &str) -> usize {
    let position = sample("branches.rs")
        .lines()
        .position(|line| line.contains(text));
    position.expect("it is in the sample") + 1
}

/// How often the LCOV file says that the sample's line with `text` ran.
fn hits(folder: &Folder, text: &str) -> Option<u64> {
    let (lcov, prefix) = (
        folder.read("out/lcov.info"),
        format!("DA:{},", line_of(text)),
    );
    lcov.lines()
        .find_map(|record| record.strip_prefix(&prefix)?.parse().ok())
}

fn by_scope(check: &Value, field: &str) -> Value {
    let scopes = check["coverage"]["scopes"].as_array().unwrap();
    scopes.iter().map(|scope| scope[field].clone()).collect()
}

#[test]
fn each_scope_is_measured_and_no_child_loses_a_count() {
    let folder = Folder::with_samples(&[]);
    let from_windows = format!("\u{feff}{}", sample("branches.rs").replace('\n', "\r\n"));
    folder.write("branches.rs", &from_windows);
    let line = format!("{SOURCE} --method Bag::weigh --scope 5");
    let Some(done) = measure(&folder, &line) else {
        return;
    };
    done.exits(0)
        .says("the edges and samples reach code that scope 5 does not");
    let done = folder
        .call(&format!("{line} --no-edges --samples 0"))
        .exits(0)
        .says("scope 3 is the least that reaches as much as scope 5");
    let listed = done
        .stdout
        .lines()
        .filter_map(|line| line.split_whitespace().next()?.strip_prefix("branches.rs:"));
    let lines =
        ["too many", "in part", "fn unused", "fn misbehave"].map(|text| line_of(text).to_string());
    assert_eq!(
        Vec::from_iter(listed),
        [&lines[0], &format!("{}:59", lines[1]), &lines[2], &lines[3]]
    );
    assert_eq!(
        hits(&folder, "fn weigh"),
        Some((0..=5).map(|items| 5_u64.pow(items)).sum())
    );
    assert_eq!(hits(&folder, "three items"), Some(5 * 5 * 5));
    assert_eq!(hits(&folder, "fn unused"), Some(0));
    assert_eq!(folder.read("out/lcov.info").matches("SF:").count(), 1);
}

#[test]
fn a_call_that_crashes_or_is_killed_is_counted() {
    let folder = Folder::with_samples(&["branches.rs"]);
    let line =
        format!("{SOURCE} --method misbehave --scope 3 --keep-going --hang-after 0.1 --json");
    let Some(done) = measure(&folder, &line) else {
        return;
    };
    assert_eq!(
        by_scope(&done.exits(1).object(), "failed"),
        json!([0, 1, 2])
    );
    assert!(hits(&folder, "aborts") > Some(0));
    assert!(hits(&folder, "hangs") > Some(0));
}

#[test]
fn a_package_counts_only_its_own_code_and_each_scopes_own_inputs() {
    let folder = Folder::package("covered", &(sample("branches.rs") + TESTS), "list.als");
    folder.write("src/checks.rs", CHECKS);
    let line = "smallscope check --json --lcov out/lcov.info --no-edges --samples 0";
    let Some(done) = measure(&folder, line) else {
        return;
    };
    let [heavy, light] = done.exits(1).objects().try_into().unwrap();
    assert_eq!(
        by_scope(&heavy, "inputs"),
        json!([0, 2 * 2, 3 * 3 + 3 * 3 * 3])
    );
    // `weigh` has 9 lines of code, and two of them are early returns.
    assert_eq!(by_scope(&heavy, "lines"), json!([0, 7, 8]));
    assert_eq!(heavy["coverage"]["complete"], true);
    let unreached = heavy["coverage"]["unreached"].as_array().unwrap();
    assert!(
        unreached
            .iter()
            .all(|region| region["file"] == "src/lib.rs")
    );
    assert!(
        unreached
            .iter()
            .any(|region| region["start"][0] == line_of("too many"))
    );

    // Its counterexample is saved by now, and must not fail the scope that is too small for it.
    assert!(folder.path("saved.json").exists());
    assert_eq!(by_scope(&light, "failed"), json!([0, 1]));
    assert_eq!(light["coverage"]["complete"], false);
    assert_eq!(light["coverage"]["regions"], 0);

    assert_eq!(hits(&folder, "fn weigh"), Some(3 * 3 + 3 * 3 * 3));
    for left_out in ["derive", "fn has_two"] {
        assert_eq!(hits(&folder, left_out), None);
    }
    assert_eq!(folder.read("out/lcov.info").matches("SF:").count(), 1);
    let mut files = std::fs::read_dir(folder.path("")).unwrap().flatten();
    assert!(files.all(|file| !file.file_name().to_string_lossy().ends_with(".profraw")));
}

#[test]
fn a_table_that_is_cut_short_says_so() {
    let folder = Folder::with_samples(&["branches.rs"]);
    let line = format!("{SOURCE} --method Bag::weigh --scope 20 --timeout 0.01 --json");
    let Some(done) = measure(&folder, &line) else {
        return;
    };
    let done = done.exits(3).says("the coverage is incomplete");
    assert_eq!(done.object()["coverage"]["complete"], false);
}

#[test]
fn a_missing_tool_and_a_partial_run_are_refused() {
    let folder = Folder::with_samples(&[]);
    let mut command = folder.command("smallscope check --coverage");
    let done = Done::from(
        command
            .env("LLVM_PROFDATA", folder.path("absent"))
            .output()
            .unwrap(),
    );
    done.exits(2).says("does not run as llvm-profdata");
    for flag in ["--shard 1/2", "--from-scope 2"] {
        let done = folder.call(&format!("smallscope check --coverage {flag}"));
        done.exits(2).says("cannot be used with");
    }
}
