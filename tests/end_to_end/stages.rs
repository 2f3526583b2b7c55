//! The stages as a user steers them: by flags, by variables, and in a file with no annotations.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::json;

use crate::support::{Done, Folder};

const CHECKS: &str = r#"#![cfg(test)]
#[smallscope::test(scope = 2)]
fn short(items: Vec<bool>) { assert!(items.len() < 4) }

#[smallscope::test(scope = 2, samples = 0)]
fn small(n: u8) { assert!(n < 200) }

#[smallscope::test(spec_text("s.als", "pred p {}"), post = "misspelt")]
#[should_panic]
fn expects_a_counterexample(_items: Vec<u8>) {}

#[smallscope::test(scope = 5)]
fn endless(_a: Vec<u8>, _b: Vec<u8>, _c: Vec<u8>) {}
"#;

#[test]
fn flags_and_variables_choose_the_stages() {
    let package = Folder::package("staged", CHECKS, "faults.als");
    let check = |flags| package.call(&format!("smallscope check --no-save {flags} -- --lib"));
    check("short").exits(1).says("FAILED beyond scope 2");
    check("short --seed 3")
        .exits(1)
        .says("--exact short --seed 3");
    check("short --samples 0").exits(0);
    check("small").exits(1).says("an edge-case counterexample");
    check("small --no-edges").exits(0);

    let with = |variable, value, line| {
        let mut command = package.command(line);
        Done::from(
            command
                .env(variable, value)
                .env("CI", "1")
                .output()
                .unwrap(),
        )
    };
    let short = "cargo test --lib short";
    with("SMALLSCOPE_SAMPLES", "0", short).exits(0);
    with("SMALLSCOPE_SCOPE", "4", short)
        .exits(101)
        .says("FAILED at scope 4");
    with("SMALLSCOPE_SCOPE", "many", short)
        .exits(101)
        .says("SMALLSCOPE_SCOPE is \"many\"");
    with(
        "SMALLSCOPE_SCOPE",
        "4",
        "smallscope check short --scope 3 --samples 0 -- --lib",
    )
    .exits(0);

    let done = package.call("cargo test --lib expects").exits(101);
    done.says("no predicate is named `misspelt`");

    let mut endless = package.command("smallscope check endless -- --lib");
    let mut endless = endless
        .stderr(Stdio::piped())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(endless.stderr.take().unwrap()).lines();
    let progress = lines.find(|line| {
        line.as_ref()
            .unwrap()
            .starts_with("smallscope: endless: size")
    });
    endless.kill().and_then(|()| endless.wait()).unwrap();
    assert!(progress.unwrap().unwrap().ends_with(" left"));
}

#[test]
fn a_source_file_has_edges_samples_and_assumptions() {
    let folder = Folder::with_samples(&["stages.rs"]);
    let check = |method| {
        let line = format!("smallscope check --source stages.rs --method {method} --json");
        folder.call(&line).exits(1).object()
    };
    let middle = check("middle");
    assert_eq!(middle["stages"][0]["assumed"], 8 * 7 / 2);
    assert_eq!(
        middle["counterexamples"][0]["before"]["arguments"],
        json!({"low": 1, "high": 255})
    );
    let chatty = &check("chatty")["counterexamples"][0];
    assert_eq!(chatty["size"], 12);
    assert_eq!(
        chatty["fault"]["message"],
        "aborted in the call\n  given 12"
    );
}
