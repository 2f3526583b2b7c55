//! Where `show` puts things in a picture, and what it marks.

use roxmltree::{Document, Node};

use crate::samples::{RED_BLACK, listed, saved};
use crate::support::Folder;

/// An object in an SVG picture.
#[derive(Debug)]
struct Drawn {
    /// Its name, its rows, and the variables that stand for it.
    texts: Vec<String>,
    x: f64,
    y: f64,
    width: f64,
    height: f64,
    is_lit: bool,
    lit_rows: usize,
}

fn svg(folder: &Folder, nth: usize) -> String {
    folder
        .call(&format!("show saved.json --format svg --nth {nth}"))
        .exits(0)
        .stdout
}

fn of_class<'d>(root: Node<'d, 'd>, class: &'d str) -> impl Iterator<Item = Node<'d, 'd>> {
    root.descendants()
        .filter(move |node| node.attribute("class") == Some(class))
}

/// The boxes of each state.
fn states(svg: &str) -> Vec<Vec<Drawn>> {
    let drawn = |group: Node| {
        let area = of_class(group, "box").next()?;
        let number = |name| area.attribute(name).unwrap().parse::<f64>().unwrap();
        let texts = group.children().filter(|node| node.has_tag_name("text"));
        Some(Drawn {
            texts: texts.map(|text| text.text().unwrap().to_owned()).collect(),
            x: number("x") + number("width") / 2.0,
            y: number("y") + number("height") / 2.0,
            width: number("width"),
            height: number("height"),
            is_lit: of_class(group, "glow").count() == 1,
            lit_rows: of_class(group, "glow row").count(),
        })
    };
    let document = Document::parse(svg).unwrap();
    let panels = document
        .descendants()
        .filter(|node| node.has_attribute("transform"));
    panels
        .map(|panel| panel.children().filter_map(drawn).collect())
        .collect()
}

#[track_caller]
fn named<'d>(state: &'d [Drawn], name: &str) -> &'d Drawn {
    state
        .iter()
        .find(|drawn| drawn.texts[0] == name)
        .expect(name)
}

#[track_caller]
fn assert_apart(state: &[Drawn]) {
    for (index, a) in state.iter().enumerate() {
        for b in &state[..index] {
            let is_beside = (a.x - b.x).abs() > (a.width + b.width) / 2.0;
            assert!(
                is_beside || (a.y - b.y).abs() > (a.height + b.height) / 2.0,
                "{a:?} {b:?}"
            );
        }
    }
}

fn trees(back_link: &str, its_fact: &str) -> Folder {
    listed(
        "gen",
        &format!(
            "one sig Tree {{ root: Node }} sig Node {{ {back_link} low, high: lone Node }}
        fact {{ Node = Tree.root.*(low + high) and no low & high and no (low + high).(Tree.root) }}
        fact {{ all n: Node | lone (low + high).n  {its_fact} }}
        run {{}} for exactly 4 Node"
        ),
    )
}

#[test]
fn children_keep_their_sides_in_every_tree_with_or_without_back_links() {
    for folder in [trees("", ""), trees("up: lone Node,", "up = ~(low + high)")] {
        let lines = folder.read("saved.json");
        assert_eq!(lines.lines().count(), 14);
        for (index, line) in lines.lines().enumerate() {
            let line: serde_json::Value = serde_json::from_str(line).unwrap();
            let state = &states(&svg(&folder, index + 1))[0];
            assert_apart(state);
            for (field, side) in [("Node.low", -1.0), ("Node.high", 1.0)] {
                for pair in line["instance"]["fields"][field].as_array().unwrap() {
                    let [parent, child] =
                        [0, 1].map(|end| named(state, pair[end].as_str().unwrap()));
                    assert!(
                        (child.x - parent.x) * side > 20.0 && child.y > parent.y,
                        "{line}"
                    );
                }
            }
        }
    }
}

#[test]
fn scalars_sit_inside_and_differences_are_marked() {
    let [input, output] = &states(&svg(&saved(RED_BLACK), 1))[..] else {
        panic!("two states")
    };
    assert_eq!(
        named(input, "− Node$1").texts[1..],
        ["color: Black", "key: 0"]
    );
    assert_eq!(named(output, "Tree$0").texts[1..], ["*len: 2"]);
    assert_eq!(
        named(output, "Node$0").texts[1..],
        ["*left: none", "color: Black", "key: 1", "a"]
    );
    let lit = input.iter().chain(output).filter(|drawn| drawn.is_lit);
    assert!(lit.map(|drawn| drawn.texts.last().unwrap()).eq(["a", "b"]));
}

/// The objects of the first output that are lit, or have a lit row, with how many they have.
fn lit(demo: &str) -> Vec<String> {
    let output = states(&svg(&saved(demo), 1)).pop().unwrap();
    let lit = output
        .iter()
        .filter(|drawn| drawn.is_lit || drawn.lit_rows > 0);
    lit.map(|drawn| format!("{} {}", drawn.texts[0], drawn.lit_rows))
        .collect()
}

#[test]
fn both_sides_of_a_comparison_are_lit() {
    assert_eq!(
        lit("list::merge_sort_reversed --scope 2"),
        ["Node$1 1", "Node$0 1"]
    );
}

#[test]
fn a_number_that_only_equals_an_index_is_not_lit() {
    assert_eq!(lit("btree::insert_median_last"), ["Node$3 1"]);
}

#[test]
fn a_wrong_pointer_is_lit() {
    let svg = svg(&saved("dlist::split_off_stale_prev --scope 2"), 1);
    let document = Document::parse(&svg).unwrap();
    let arrows = of_class(document.root(), "halo").filter_map(|halo| halo.next_sibling_element());
    assert!(
        arrows
            .map(|arrow| arrow.first_child().unwrap().text())
            .eq([Some("prev")])
    );
}

#[test]
fn neither_an_arena_nor_a_second_argument_bends_a_tree() {
    let input = &states(&svg(&saved("avl::insert_single_rotation --scope 3"), 1))[0];
    assert_eq!(named(input, "Tree$0").texts[1], "arena: [Node$0, Node$1]");
    assert!(named(input, "Node$1").x > named(input, "Node$0").x);

    let input = &states(&svg(&saved("rctree::append_shallow_check --scope 3"), 1))[0];
    let path = ["Node$0", "Node$2", "Node$1"].map(|name| named(input, name).y);
    assert!(path.is_sorted_by(|above, below| above < below), "{input:?}");
}

#[test]
fn an_undirected_graph_has_one_arrow_for_each_edge() {
    let complete = "sig V { edge: set V } run { edge = V -> V - iden } for exactly 5 V";
    let svg = svg(&listed("gen", complete), 1);
    assert_apart(&states(&svg)[0]);
    assert_eq!(
        [r#"class="link""#, "<polygon", r#"class="label""#, "→ edge"]
            .map(|part| svg.matches(part).count()),
        [10, 20, 0, 1]
    );
}

#[test]
fn a_long_row_is_wrapped_and_loses_nothing() {
    let folder = listed(
        "run",
        "one sig A { s: set Int } run { A.s = Int } for 5 Int",
    );
    let rows = named(&states(&svg(&folder, 1))[0], "A").texts[1..].to_vec();
    let all = Vec::from_iter((-16..16).map(|int| int.to_string())).join(", ");
    assert!(rows.len() > 1);
    assert_eq!(rows.concat().replace(",  ", ", "), format!("s: [{all}]"));
}

#[test]
fn the_picture_in_the_docs_is_fresh() {
    let path = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../docs/images/red-black-counterexample.svg"
    );
    let committed = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(
        committed == svg(&saved(RED_BLACK), 1),
        "docs/cli.md has the command that makes it anew"
    );
}
