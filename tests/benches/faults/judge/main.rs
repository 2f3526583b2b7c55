//! Judges one build of a subject: the least scope at which a check fails. It prints that as
//! a line of JSON, and fails if a check did.

mod methods;

use std::process::ExitCode;

use serde_json::json;
use smallscope::Check;

fn main() -> ExitCode {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let (methods, largest_scope) = match arguments.first().map(String::as_str) {
        Some("list") => (methods::of_list(), 5),
        Some("rbtree") => (methods::of_tree(), 8),
        _ => {
            println!("the `faults` benchmark runs this");
            return ExitCode::SUCCESS;
        }
    };
    let caught = |scope| {
        Some((
            scope,
            methods.iter().find_map(|method| failure(method, scope))?,
        ))
    };
    let (scope, failure) = (1..=largest_scope).find_map(caught).unzip();
    let verdict = json!({
        "largest_scope": largest_scope,
        "scope": scope,
        "failure": failure,
    });
    println!("verdict: {verdict}");
    u8::from(scope.is_some()).into()
}

fn failure(method: &Check, scope: usize) -> Option<String> {
    let report = method
        .clone()
        .scope(scope)
        .edges(false)
        .samples(0)
        .run()
        .expect("the spec is right");
    assert!(report.is_complete(), "{report}");
    let json: serde_json::Value = serde_json::from_str(&report.to_json()).expect("it is JSON");
    let (name, cause) = (json["name"].as_str()?, json["causes"][0]["name"].as_str()?);
    Some(format!("{name}: {cause}"))
}
