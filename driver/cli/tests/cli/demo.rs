//! `smallscope demo`.

use serde_json::json;

use crate::support::{Done, Folder};

fn demo(arguments: &str) -> Done {
    Folder::with_spec("").call(format!("demo {arguments}").trim())
}

#[test]
fn the_table_has_the_papers_figures_beside_ours() {
    // The default scopes are slow in this build, and this one is too small to find every fault.
    let table = demo("--scope 2").exits(1).stdout;
    let row = table
        .lines()
        .find(|line| line.starts_with("list::merge_sort_reversed"));
    let cells: Vec<&str> = row.unwrap().split_whitespace().collect();
    assert_eq!(cells[1..5], ["2", "7", "5", "2"]);
    assert_eq!(cells[6..], ["fault", "found", "42", "0", "7"]);
    let is_in_paper = |line: &&str| {
        line.trim_end()
            .ends_with(|last: char| last.is_ascii_digit())
    };
    assert_eq!(table.lines().filter(is_in_paper).count(), 9, "{table}");
}

#[test]
fn a_pass_exits_with_0() {
    let [result] = &demo("list::merge_sort --scope 3 --json").exits(0).objects()[..] else {
        panic!("one object")
    };
    let fields = [
        "name",
        "scope",
        "inputs",
        "passed",
        "failed",
        "complete",
        "counterexamples",
    ];
    assert_eq!(
        json!(fields.map(|field| &result[field])),
        json!(["list::merge_sort", 3, 40, 40, 0, true, []])
    );
}

#[test]
fn a_counterexample_exits_with_1() {
    let result = &demo("list::merge_sort_reversed --json --max-counterexamples 2")
        .exits(1)
        .objects()[0];
    assert_eq!(result["counterexamples"].as_array().unwrap().len(), 2);
    let objects = result["counterexamples"][0]["before"]["objects"]
        .as_array()
        .unwrap();
    let elems: Vec<_> = objects
        .iter()
        .filter_map(|object| object["fields"]["elem"].as_i64())
        .collect();
    assert_eq!(elems, [0, 1]);
}

#[test]
fn bad_usage_exits_with_2() {
    for time in ["soon", "nan", "1e99"] {
        demo(&format!("--timeout {time}"))
            .exits(2)
            .complains("a duration");
    }
    demo("list::sort").exits(2).complains("list::merge_sort");
    demo("--shard 1/2")
        .exits(2)
        .complains("the name of one demo");
    demo("rbtree::remove --scope 0")
        .exits(2)
        .complains("no input within scope 0");
}

#[test]
fn a_timeout_exits_with_3() {
    let done = demo("list::merge_sort --scope 12 --timeout 100ms --json")
        .exits(3)
        .complains("finished:");
    assert_eq!(done.objects()[0]["complete"], false);
}

#[test]
fn merged_shards_are_the_single_run() {
    let (folder, line) = (
        Folder::with_spec(""),
        "demo rbtree::remove_swapped_colors --scope 4 --json",
    );
    for index in 1..=3 {
        folder.write(
            &index.to_string(),
            &folder.call(&format!("{line} --shard {index}/3")).stdout,
        );
    }
    assert_eq!(
        folder.call("merge 3 1 2 --json").exits(1),
        folder.call(line)
    );
    folder.call("merge 1 3").exits(2).complains("missing");
}

#[test]
fn a_demo_that_is_no_single_check_reports_as_one() {
    let text = demo("contracts::rbtree_insert --scope 20").exits(0).stdout;
    assert!(text.contains("passed at scope 20: 3 inputs"), "{text}");
    assert!(text.contains("each of 3 trees with 20 nodes"), "{text}");
    let line = "contracts::rbtree_remove_swapped_colors --scope 20 --max-counterexamples 1 --json";
    let result = &demo(line).exits(1).objects()[0];
    assert_eq!(result["failed"], 3);
    assert_eq!(result["counterexamples"].as_array().unwrap().len(), 1);
}

#[test]
fn a_contract_demo_that_is_cut_short_too_large_or_given_a_foreign_flag_is_no_pass() {
    for name in ["contracts::rbtree_invariant", "contracts::inject_heap_pop"] {
        demo(&format!("{name} --timeout 0")).exits(3);
        demo(&format!("{name} --scope 1000000"))
            .exits(2)
            .complains("from 1 to");
        demo(&format!("{name} --emit-test"))
            .exits(2)
            .complains("`--emit-test` does not apply");
    }
}
