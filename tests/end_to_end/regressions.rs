//! A finding's life in a package: saved, replayed, written as a test, and fixed.

use crate::support::{Folder, sample};

const SAVED: &str = "smallscope-regressions/kept.insert";
const CHECK: &str = r#"
#[cfg(test)]
#[smallscope::test(spec = "list.als", invariant = "sorted", post = "added", scope = 3)]
fn insert(list: &mut List<i32>, elem: i32) {
    list.insert(elem)
}

#[cfg(test)]
#[smallscope::test(values("u8", [0, 200]))]
fn average(a: u8, b: u8) -> u8 {
    mean(a, b)
}
"#;

#[test]
fn a_finding_fails_until_it_is_fixed() {
    let source = sample("list.rs").replace(
        "#[derive(",
        "#[cfg_attr(test, derive(smallscope::Relational))] #[derive(",
    );
    let (source, _) = source.split_once("fn main").unwrap();
    let mut library = format!("{source}{CHECK}");
    let package = Folder::package("kept", &library, "list.als");

    let found = package
        .call("smallscope check --emit-test --json -- --lib")
        .exits(1);
    let contents = || package.run(&format!("cat {SAVED}/*")).exits(0).stdout;
    let saved = contents();
    // The saved input has a node, and this scope no list that fails.
    let replayed = package
        .call("smallscope check insert --scope 0 -- --lib")
        .exits(1);
    replayed.says(&format!("input 1 of {SAVED}/"));

    for report in found.objects() {
        library += report["counterexamples"][0]["test"].as_str().unwrap();
    }
    package.write("src/lib.rs", &library);
    let emitted = package.call("cargo test --lib regression").exits(101);
    emitted
        .says("0 passed; 2 failed")
        .says("`added` does not hold")
        .says("attempt to add with overflow");

    let fixed = library
        .replace(".and_then(|node| node.next)", "")
        .replace("(a + b) / 2", "a.midpoint(b)");
    package.write("src/lib.rs", &fixed);
    package.call("cargo test --lib").exits(0).says("4 passed");
    assert_eq!(contents(), saved);
}

#[test]
fn functions_and_sequences_are_emitted_in_one_run() {
    let library = r#"
#![cfg(test)]

#[derive(smallscope::Relational)]
enum Call { Up, Down }

#[smallscope::test(start = || 0, depth = 2)]
fn counter(count: &mut u8, call: Call) {
    match call { Call::Up => *count += 1, Call::Down => *count -= 1 }
}

#[smallscope::test]
fn small(x: u8) {
    assert!(x < 2);
}
"#;
    let package = Folder::package("mixed", library, "list.als");
    let done = package.call("smallscope check --emit-test --no-save -- --lib");
    done.exits(1)
        .says("fn small_regression()")
        .says("fn counter_regression()");
}

const VERSION_1: &str = r#"{"version": 1, "inputs": [
  {"check": "small", "scope": 9, "arguments": {"x": 7}, "objects": {}},
  {"check": "small", "scope": 9, "arguments": {"x": 8}, "objects": {}}
]}"#;

/// A test that fails on the value of the variable `BAD`.
fn test(name: &str, settings: &str) -> String {
    format!(
        "#[cfg(test)]\n#[smallscope::test(scope = 5, edges = false, samples = 0, {settings})]\n\
         fn {name}(x: u8) {{ assert!(Ok(x.to_string()) != std::env::var(\"BAD\")) }}\n"
    )
}

#[test]
fn the_findings_of_two_branches_merge_in_git() {
    let package = Folder::package("branched", &test("small", ""), "list.als");
    package.write("smallscope-regressions/branched.small.json", VERSION_1);
    let script = "
        export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
        unset GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE
        git init -q -b base && git config user.name Test && git config user.email test@example.com
        cargo test --lib && git add . && git commit -qm base
        find() { BAD=$1 cargo test --lib || git add .; git commit -qm $1; }
        git checkout -qb one base && find 1 && find 3
        git checkout -qb other base && find 2 && find 3
        git merge --no-edit one";
    package.run(script).exits(0);
    let passed = package.call("cargo test --lib -- --nocapture").exits(0);
    passed.says("replayed first: 5 saved inputs");
    for bad in [1, 2, 3, 7, 8] {
        let done = package.run(&format!("BAD={bad} cargo test --lib"));
        done.exits(101)
            .says("saved input")
            .says(&format!("x: {bad}"));
    }
    assert_eq!(
        package.read("smallscope-regressions/branched.small.json"),
        VERSION_1
    );
    let shown = package.call("smallscope show smallscope-regressions/branched.small");
    assert_eq!(shown.exits(0).after("small: saved input").len(), 5);
}

#[test]
fn the_printed_command_gives_a_renamed_or_moved_test_its_inputs() {
    let package = Folder::package("renamed", &test("small", ""), "list.als");
    package.write("smallscope-regressions/renamed.small.json", VERSION_1);
    package.run("BAD=2 cargo test --lib").exits(101);
    let follow = |runner: &str, new: &str, orphans: usize| {
        let commands = package
            .call(runner)
            .exits(0)
            .after(&format!("if it is now `{new}`: "));
        assert_eq!(commands.len(), orphans, "{commands:?}");
        package.run(&commands.join("\n")).exits(0);
        let done = package.call("cargo test --tests -- --nocapture").exits(0);
        assert_eq!(done.after("NOT replayed"), [""; 0]);
        done.says("replayed first: 3 saved inputs");
    };
    package.write(
        "src/lib.rs",
        &format!("pub fn small() {{}}\n{}", test("r#type", "")),
    );
    follow("cargo test --lib", "r#type", 2);
    package.write(
        "src/lib.rs",
        &format!("mod inner {{ {} }}", test("r#type", "")),
    );
    follow("smallscope check -- --lib", "inner::r#type", 1);
    package.write("src/lib.rs", "");
    package.write("tests/moved.rs", &test("r#type", ""));
    follow("cargo test --tests", "r#type", 1);

    // A test of another binary, and one behind a `cfg`, still have their inputs.
    let gated = format!("#[cfg(any())] {}{}", test("small", ""), test("r#type", ""));
    package.write("src/lib.rs", &gated);
    package.write("smallscope-regressions/renamed.small.json", VERSION_1);
    let done = package.call("cargo test --tests").exits(0);
    assert_eq!(done.after("NOT replayed"), [""; 0]);
}

#[test]
fn a_renamed_test_is_told_of_its_inputs_in_a_file_that_it_names() {
    let package = Folder::package(
        "shared",
        &test("tiny", r#"regressions = "it's.json""#),
        "list.als",
    );
    package.write("it's.json", VERSION_1);
    let commands = package
        .call("cargo test --lib")
        .exits(0)
        .after("if it is now `tiny`: ");
    package.run(&commands.concat()).exits(0);
    let done = package.call("cargo test --lib -- --nocapture").exits(0);
    done.says("replayed first: 2 saved inputs");
}
