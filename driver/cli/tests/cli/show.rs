//! `smallscope show`: what it reads, and its formats.

use crate::samples::{HOSTILE, HOSTILE_NAME, RED_BLACK, hostile, listed, saved};
use crate::support::{Folder, LISTS};

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}

fn lists() -> Folder {
    listed("gen --command small", LISTS)
}

#[test]
fn a_counterexample_reads_as_it_did_in_its_report() {
    let folder = saved(RED_BLACK);
    let shown = folder.call("show saved.json --nth 1").exits(0).stdout;
    let (title, body) = shown.split_once('\n').unwrap();
    assert!(title.starts_with("rbtree::remove_swapped_colors: counterexample 1 (size 3)"));
    assert_has(body, &["└─ right: Node$2", "{*len: 2}"]);
    assert_has(&folder.call(&format!("demo {RED_BLACK}")).stdout, &[body]);
}

#[test]
fn each_instance_is_drawn() {
    let shown = lists().call("show saved.json").exits(0).stdout;
    assert_eq!(shown.matches("small: instance ").count(), 40);
    assert_has(
        &shown,
        &[
            "instance 40 (size 3)",
            "Node$1 {elem: Value$0} → Node$2 {elem: Value$2}",
        ],
    );
}

#[test]
fn a_witness_is_drawn() {
    let folder = listed(
        "run",
        "sig A { f: set A } run { some x: A | x.f = x } for 1",
    );
    assert_has(&folder.call("show saved.json").exits(0).stdout, &["x: A$0"]);
}

#[test]
fn regression_files_and_shards_are_read_in_each_format() {
    let folder = saved("list::merge_sort_reversed --scope 2 --shard 1/1");
    folder
        .call("demo list::merge_sort_reversed --scope 2 --regressions kept.json")
        .exits(1);
    folder.write("spec.als", LISTS);
    folder.write(
        "part.json",
        &folder
            .call("gen spec.als --command small --shard 1/2")
            .stdout,
    );
    for (file, title) in [
        ("saved", "ounterexample 1"),
        ("kept", "saved input 1"),
        ("part", "instance 1"),
    ] {
        for format in ["text", "dot", "svg", "html"] {
            let shown = folder
                .call(&format!("show {file}.json --format {format}"))
                .exits(0);
            assert_has(&shown.stdout, &[title, "List"]);
        }
    }
}

#[test]
fn the_extension_chooses_the_format() {
    let folder = lists();
    for (file, start) in [
        ("a.dot", "digraph"),
        ("new/a.SVG", "<svg"),
        ("a.html", "<!doctype"),
        ("a.txt", "small"),
    ] {
        assert_eq!(
            folder
                .call(&format!("show saved.json -o {file}"))
                .exits(0)
                .stdout,
            ""
        );
        assert!(folder.read(file).starts_with(start), "{file}");
    }
}

#[test]
fn in_dot_an_unseen_child_holds_the_empty_side_and_back_links_bind_nothing() {
    let dot = saved(RED_BLACK)
        .call("show saved.json --nth 1 --format dot")
        .exits(0)
        .stdout;
    assert_has(
        &dot,
        &[
            "ordering=out",
            "s1n2 -> s1n2_0 [style=invis];\n    s1n2 -> s1n3 [label=\"right\"]",
        ],
    );
    let back_links = Vec::from_iter(dot.lines().filter(|line| line.contains("=\"parent\"")));
    assert_eq!(back_links.len(), 3);
    assert!(
        back_links
            .iter()
            .all(|line| line.contains("constraint=false"))
    );
}

/// The texts of an XML document, which has no element that a hostile name would open.
fn texts(xml: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(xml).unwrap();
    assert!(
        !document
            .descendants()
            .any(|node| ["q", "img"].contains(&node.tag_name().name()))
    );
    let texts = document.descendants().filter(|node| node.is_text());
    texts.map(|node| node.text().unwrap().to_owned()).collect()
}

#[test]
fn names_stay_text_in_text_and_svg() {
    let folder = hostile();
    let names = [
        HOSTILE_NAME,
        &format!("Node{HOSTILE}$0"),
        &format!("elem{HOSTILE}: 1"),
        &format!("*header{HOSTILE}"),
    ];
    assert_has(&folder.call("show saved.json").exits(0).stdout, &names);
    let svg = folder.call("show saved.json --format svg").exits(0).stdout;
    assert_has(&texts(&svg).join("\n"), &names);
}

#[test]
fn names_stay_text_in_dot() {
    let dot = hostile()
        .call("show saved.json --nth 1 --format dot")
        .exits(0)
        .stdout;
    assert_has(
        &dot,
        &[
            r#"[label="header<q a=\"&amp;lt;'\\\">]]>"]"#,
            r#"onerror=\"window.wasRun=1\">&amp;amp;'"#,
        ],
    );
    let tables = dot
        .lines()
        .filter_map(|line| line.split_once("[label=<")?.1.strip_suffix(">];"));
    let texts = Vec::from_iter(tables.flat_map(texts));
    let name = HOSTILE.replace('\\', r"\\");
    assert_has(
        &texts.join("\n"),
        &[&format!("Node{name}$0"), &format!("elem{name}: 1")],
    );
}

#[test]
fn names_stay_text_in_html() {
    let page = hostile()
        .call("show saved.json --format html")
        .exits(0)
        .stdout;
    assert_has(
        &page,
        &[
            "sorted&lt;q a=&quot;&amp;lt;&#39;\\&quot;&gt;]]&gt;",
            "&lt;/script&gt;",
        ],
    );
    assert_eq!(
        ["<q ", "<img", "</script>"].map(|tag| page.matches(tag).count()),
        [0, 0, 1]
    );
}

#[test]
fn control_characters_leave_the_svg_well_formed() {
    let folder = lists();
    folder.write(
        "saved.json",
        &folder.read("saved.json").replace("small", r"a\u0001b"),
    );
    let svg = folder.call("show saved.json --format svg").exits(0).stdout;
    assert_has(&texts(&svg).concat(), &["a\u{fffd}b"]);
}

#[test]
fn a_byte_order_mark_and_other_layouts_change_nothing() {
    let folder = saved(RED_BLACK);
    let value: serde_json::Value = serde_json::from_str(&folder.read("saved.json")).unwrap();
    folder.write(
        "edited.json",
        &format!("\u{feff}{value:#}\n").replace('\n', "\r\n"),
    );
    folder.write_as_powershell("wide.json", &folder.read("saved.json"));
    for line in ["show edited.json", "show wide.json"] {
        assert_eq!(folder.call(line).exits(0), folder.call("show saved.json"));
    }
}

#[test]
fn a_bad_file_is_named_with_its_fault() {
    let folder = saved("list::merge_sort_reversed --scope 2");
    let (report, instance) = (folder.read("saved.json"), lists().read("saved.json"));
    for (text, complaint) in [
        ("", "has no instance and no counterexample"),
        (
            "sig A {}",
            "cannot be read as JSON: expected value at line 1 column 1",
        ),
        (&report[..100], "cannot be read as JSON: EOF"),
        (&"[".repeat(100_000), "cannot be read as JSON"),
        ("[1]", "has a bad value, number 1: it is no instance"),
        (
            &report.replace("\"version\":1", "\"version\":9"),
            "has a bad value, number 1: this result has version 9",
        ),
        (
            &instance.replace("\"format\":1", "\"format\":9"),
            "has a bad value, number 1: it has format 9",
        ),
        (
            &instance.replace("[\"List\",\"Node$0\"]", "[\"List\"]"),
            "has a bad value, number 2: a tuple of `List.header`",
        ),
    ] {
        folder.write("bad.json", text);
        folder
            .call("show bad.json -o out.html")
            .exits(2)
            .complains(&format!("bad.json {complaint}"));
        assert!(!folder.path().join("out.html").exists());
    }
    folder
        .call("show none.json")
        .exits(2)
        .complains("cannot read none.json");
    folder
        .call("show saved.json --nth 3")
        .exits(2)
        .complains("has only 2 items");
    folder
        .call("show saved.json -o ./saved.json")
        .exits(2)
        .complains("would overwrite");
    assert_eq!(folder.read("saved.json"), report);
}

#[test]
fn a_state_too_large_for_a_picture_is_still_text() {
    let folder = listed("run", "sig A {} run {} for exactly 301 A");
    folder
        .call("show saved.json --format svg")
        .exits(2)
        .complains("at most 300 objects");
    assert_has(
        &folder.call("show saved.json --format html").exits(0).stdout,
        &["<pre>A$0", "A$300"],
    );
}
