//! `--report` and `--junit`.

use roxmltree::{Document, Node};

use crate::samples::{HOSTILE, HOSTILE_NAME, RED_BLACK, hostile, saved};
use crate::support::{Folder, LISTS};

/// The page and the JUnit report.
fn files(folder: &Folder, line: &str, code: i32) -> (String, String) {
    folder
        .call(&format!(
            "{line} --report out/page.html --junit out/junit.xml"
        ))
        .exits(code);
    (folder.read("out/page.html"), folder.read("out/junit.xml"))
}

fn demo(arguments: &str, code: i32) -> (String, String) {
    files(&Folder::with_spec(""), &format!("demo {arguments}"), code)
}

/// The tag, the message and the text of what the test case holds first.
#[track_caller]
fn case(xml: &str, name: &str) -> [String; 3] {
    let document = Document::parse(xml).unwrap();
    let is_it = |node: &Node| node.has_tag_name("testcase") && node.attribute("name") == Some(name);
    let held = document
        .descendants()
        .find(is_it)
        .expect(name)
        .first_element_child()
        .unwrap();
    [
        Some(held.tag_name().name()),
        held.attribute("message"),
        held.text(),
    ]
    .map(|text| text.unwrap_or_default().to_owned())
}

#[test]
fn a_failure_has_its_causes_its_spec_and_its_replay_command() {
    let (page, xml) = demo(RED_BLACK, 1);
    for part in [
        "<span>equalBlackDepths</span><b>40</b>",
        "<tr><td>3</td><td>100</td><td class=\"failed\">30</td></tr>",
        "<mark class=\"conjunct\">equalBlackDepths[tree]</mark>",
        "<mark class=\"falsified\">blackDepth[a] = blackDepth[b]</mark>",
        "smallscope demo rbtree::remove_swapped_colors --scope 5",
    ] {
        assert!(page.contains(part), "{part}");
    }
    let [tag, message, text] = case(&xml, RED_BLACK);
    assert_eq!(
        [tag, message],
        [
            "failure",
            "failed: equalBlackDepths, blackRoot, noRedUnderRed"
        ]
    );
    assert!(text.contains("└─ root: Node$0") && xml.contains(r#"failures="1""#));
}

#[test]
fn each_cause_has_an_example_however_few_are_kept() {
    let (page, _) = demo(&format!("{RED_BLACK} --max-counterexamples 0"), 1);
    for cause in ["equalBlackDepths", "blackRoot", "noRedUnderRed"] {
        assert_eq!(
            page.matches(&format!("<h2><code>{cause}</code> does not hold"))
                .count(),
            1
        );
    }
}

#[test]
fn counterexamples_with_no_causes_are_still_shown() {
    let folder = saved("list::merge_sort_reversed --scope 2");
    let mut report: serde_json::Value = serde_json::from_str(&folder.read("saved.json")).unwrap();
    report["causes"] = serde_json::json!([]);
    folder.write("saved.json", &report.to_string());
    let page = folder.call("show saved.json --format html").exits(0).stdout;
    assert_eq!(page.matches("<code>sorted</code> does not hold").count(), 2);
}

#[test]
fn panics_are_grouped_by_site() {
    let (page, _) = demo("expr::simplify_zero_minus --scope 3", 1);
    assert_eq!(
        page.matches("<span>panic at subjects/src/expr/checks.rs:")
            .count(),
        1
    );
}

#[test]
fn more_failures_make_no_more_slides() {
    let (page, _) = demo("list::merge_sort_reversed --max-counterexamples 1000", 1);
    assert!(page.contains("Counterexample 25 of 324"));
    assert_eq!(page.matches("<article").count(), 25);
}

#[test]
fn a_pass_shows_its_warnings_and_notes() {
    for (arguments, name, kind, remark) in [
        (
            "--scope 1",
            "list::merge_sort",
            "warning",
            "`some n.next` was never true",
        ),
        (
            "--scope 2",
            "list::merge_sort",
            "note",
            "`repOk` rules nothing out",
        ),
    ] {
        let (page, xml) = demo(&format!("{name} {arguments}"), 0);
        let [tag, _, text] = case(&xml, name);
        assert!(tag == "system-out" && text.contains(remark), "{xml}");
        assert!(page.contains(&format!("<b>{kind}:</b> specs/list.als:")) && page.contains(remark));
        assert_eq!(page.contains("passed, 1 warning"), kind == "warning");
    }
}

#[test]
fn an_unfinished_run_is_no_pass() {
    let (page, xml) = demo("list::merge_sort --scope 12 --timeout 0.1", 3);
    assert_eq!(case(&xml, "list::merge_sort")[0], "error");
    assert!(page.contains("Not a pass") && !page.contains("badge passed"));
}

#[test]
fn a_run_that_skips_known_failures_is_no_pass() {
    let folder = Folder::with_spec("");
    let line = "demo list::merge_sort_reversed --scope 2 --regressions kept.json";
    folder.call(line).exits(1);
    let (page, xml) = files(&folder, &format!("{line} --skip-known"), 0);
    assert_eq!(case(&xml, "list::merge_sort_reversed")[0], "skipped");
    assert!(page.contains("SKIPPED") && !page.contains("badge passed"));
}

#[test]
fn a_check_that_is_meant_to_fail_fails_by_passing() {
    let folder = Folder::with_spec("");
    let table = folder.call("demo --scope 2 --report page.html --junit junit.xml");
    assert!(table.exits(1).stdout.contains("FAULT NOT FOUND"));
    let (page, xml) = (folder.read("page.html"), folder.read("junit.xml"));
    assert_eq!(case(&xml, RED_BLACK)[..2], ["failure", "fault not found"]);
    assert_eq!(case(&xml, "list::merge_sort_reversed")[0], "system-out");
    assert!(page.contains(&format!(
        "\"badge failed\">fault not found</span> {RED_BLACK}"
    )));
}

#[test]
fn names_stay_text_in_junit() {
    let (_, xml) = files(&hostile(), "merge saved.json", 1);
    let [_, message, text] = case(&xml, HOSTILE_NAME);
    assert_eq!(message, format!("failed: sorted{HOSTILE}"));
    assert!(text.contains(&format!("Node{HOSTILE}$0")), "{text}");
}

#[test]
fn a_file_that_cannot_be_written_is_named_before_the_run() {
    let folder = Folder::with_spec("");
    let line = "demo list::merge_sort --scope 1 --report spec.als/page.html --junit junit.xml";
    folder
        .call(line)
        .exits(2)
        .complains("cannot write spec.als/page.html");
    assert!(!folder.path().join("junit.xml").exists());
}

#[test]
fn gen_writes_the_page_that_show_would() {
    let folder = Folder::with_spec(LISTS);
    let listed = folder
        .call("gen spec.als --command small --report page.html")
        .exits(0);
    assert_eq!(listed, folder.call("gen spec.als --command small"));
    folder.write("saved.json", &listed.stdout);
    assert_eq!(
        folder.read("page.html"),
        folder.call("show saved.json --format html").stdout
    );
}

#[test]
fn a_page_of_instances_says_what_it_lacks() {
    let folder = Folder::with_spec("one sig A { s: set Int } run {} for 4 Int run { no A }");
    folder
        .call("gen spec.als --command 1 --report none.html")
        .exits(0);
    assert!(folder.read("none.html").contains("No instance was found"));
    folder
        .call("gen spec.als --timeout 0 --report cut.html")
        .exits(3);
    assert!(folder.read("cut.html").contains("The run was cut short"));

    folder.write(
        "spec.als",
        "one sig A { s: set Int } run { all i: A.s | i >= -1 } for 4 Int",
    );
    assert_eq!(
        folder
            .call("gen spec.als --report many.html")
            .exits(0)
            .stdout
            .lines()
            .count(),
        512
    );
    let page = folder.read("many.html");
    assert!(page.contains("more than these 500") && page.matches("<article").count() == 500);
}
