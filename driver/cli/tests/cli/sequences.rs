//! The demos of call sequences, in each form of report.

use serde_json::json;

use crate::support::{Done, Folder};

const ANSWER: &str = "GotJoin { from: Ann, conference: Red, nick: Cat }";

#[test]
fn a_trace_is_in_every_report_and_in_the_regression_file() {
    let folder = Folder::with_spec("");
    let line = "demo conference::no_answer --json --report page.html --junit tests.xml --regressions saved.json";
    let done = Done::from(folder.command(line).env_remove("CI").output().unwrap()).exits(1);
    let result = &done.objects()[0];
    let fields = ["scope", "inputs", "passed", "failed", "complete"];
    assert_eq!(
        json!(fields.map(|field| &result[field])),
        json!([2, 98, 96, 2, true])
    );
    assert_eq!(
        result["counterexamples"][0]["trace"]["steps"][1],
        json!({ "call": ANSWER, "result": "{}" })
    );
    for file in ["page.html", "tests.xml"] {
        assert!(folder.read(file).contains(ANSWER), "{file}");
    }
    folder.write("result.json", &done.stdout);
    folder
        .call("eval result.json Entity.current")
        .exits(2)
        .complains("no one state");
    assert!(
        folder
            .call("show result.json")
            .exits(0)
            .stdout
            .contains(ANSWER)
    );
    for line in ["show saved.json", "show result.json --format svg"] {
        assert!(
            folder.call(line).exits(0).stdout.contains("GotJoin"),
            "{line}"
        );
    }
    let replayed =
        folder.call("demo conference::no_answer --scope 1 --regressions saved.json --no-save");
    assert!(
        replayed
            .exits(1)
            .stdout
            .contains("input 1 of saved.json fails")
    );
}

#[test]
fn the_exit_codes_are_those_of_any_check() {
    let call = |line| Folder::with_spec("").call(line);
    call("demo lru::against_model --scope 2").exits(0);
    call("demo conference::purpose --scope 0")
        .exits(2)
        .complains("selects nothing");
    call("demo conference::entity --scope 2 --shard 1/2").exits(0);
    call("demo conference::entity --from-scope 1")
        .exits(2)
        .complains("`from_scope` does not apply");
    call("demo conference::entity --scope 9 --timeout 0.1").exits(3);
}
