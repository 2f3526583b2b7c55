//! `smallscope check --source`, on files that have no annotations.

use serde_json::json;

use crate::support::{Done, Folder, sample};

const INSERT: &str = "smallscope check --source list.rs --method List::insert --spec list.als \
    --invariant sorted --post added --scope 3";
const CRATE: [&str; 4] = [
    "crate/lib.rs",
    "crate/about.txt",
    "crate/shapes.rs",
    "crate/shapes/tree.rs",
];

fn list() -> Folder {
    Folder::with_samples(&["list.rs", "list.als"])
}

#[test]
fn a_fault_is_reported_in_every_form_and_shards_add_up() {
    let folder = list();
    let files = "--report page.html --junit junit.xml --regressions saved.json";
    let whole = folder
        .call(&format!("{INSERT} --keep-going --json --emit-test {files}"))
        .exits(1)
        .object();
    // The multisets of up to 3 of 3 values, each with 3 values to insert.
    assert_eq!(whole["inputs"], (1 + 3 + 6 + 10) * 3);
    assert_eq!(whole["counterexamples"][0]["size"], 1);
    assert!(folder.read("page.html").contains("added"));
    assert!(folder.read("junit.xml").contains("<failure"));
    assert!(folder.read("saved.json").contains("List::insert"));

    for shard in [1, 2] {
        let done = folder.call(&format!(
            "{INSERT} --keep-going --json --emit-test --shard {shard}/2"
        ));
        folder.write(&format!("{shard}.json"), &done.stdout);
    }
    let merged = folder
        .call("smallscope merge --json 1.json 2.json")
        .exits(1)
        .object();
    for field in ["inputs", "failed", "counterexamples"] {
        assert_eq!(merged[field], whole[field]);
    }
    assert!(merged["counterexamples"][0]["test"].is_string());
}

#[test]
fn the_attributes_for_slots_are_read() {
    let folder = list();
    let source = "
        struct Stack {
            #[cfg_attr(test, relational(unsafe(live = prefix(len))))]
            items: [std::mem::MaybeUninit<u8>; 2],
            len: usize,
        }
        fn grow(stack: &mut Stack) { stack.len += 1 }";
    folder.write("stack.rs", source);
    let done = folder.call("smallscope check --source stack.rs --method grow --json");
    let report = done.exits(1).object();
    assert_eq!(report["counterexamples"][0]["size"], 2);
    assert_eq!(report["counterexamples"][0]["fault"]["kind"], "overfull");
}

#[test]
fn the_replay_command_finds_the_same_counterexample() {
    let folder = list();
    folder.write("f.rs", "fn f(x: u8) { assert!(x != 1 && x != 6) }");
    let line = "smallscope check --source f.rs --method f --json";
    let first = folder.call(&format!("{line} --budget 1m --from-scope 2"));
    let first = first.exits(1).object();
    assert_eq!(first["counterexamples"][0]["before"]["arguments"]["x"], 6);
    let again = folder.call(&format!("{} --json", first["replay"].as_str().unwrap()));
    assert_eq!(again.exits(1).object(), first);
}

#[test]
fn an_exit_with_code_0_is_no_pass() {
    let folder = list();
    folder.write(
        "f.rs",
        "fn f(x: u8) { if x == 2 { std::process::exit(0) } }",
    );
    let line = "smallscope check --source f.rs --method f";
    folder.call(line).exits(1).says("x: 2");
    let done = folder.call(&format!("{line} --in-process"));
    done.exits(3).says("`exit` was called");
}

#[test]
fn a_method_may_borrow_and_a_file_may_come_from_windows() {
    let folder = list();
    folder.write(
        "list.rs",
        &format!("\u{feff}{}", sample("list.rs").replace('\n', "\r\n")),
    );
    let line = "smallscope check --source list.rs --method least --spec list.als --pre sorted \
        --post isLeast --scope 3 --generic T=u64";
    folder
        .call(line)
        .exits(0)
        .says("passed at scope 3: 20 inputs");
    let done = folder.call("smallscope check --source list.rs --method mean --values u8=0,200");
    done.exits(1)
        .says("list.rs:37:5")
        .says("attempt to add with overflow");
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 2);
}

#[test]
fn an_impl_may_declare_lifetimes() {
    let folder = list();
    folder.write(
        "f.rs",
        "struct Row { cells: Vec<u8> }
         trait Pick<'a> { fn pick(&'a self) -> Option<&'a u8>; }
         impl<'a> Pick<'a> for Row { fn pick(&'a self) -> Option<&'a u8> { self.cells.first() } }
         impl<'a> From<&'a [u8]> for Row { fn from(v: &'a [u8]) -> Row { Row { cells: v.into() } } }
         struct Tag<'a>(bool, std::marker::PhantomData<&'a u8>);
         impl<'a> Tag<'a> { fn width(v: &[u8]) -> usize { v.len() } }",
    );
    let check = |method| {
        folder.call(&format!(
            "smallscope check --source f.rs --method {method} --scope 2"
        ))
    };
    check("width").exits(0).says("7 inputs");
    for method in ["pick", "from"] {
        check(method).exits(2).says("borrows for the `impl`'s `'a`");
    }
}

#[test]
fn types_are_followed_through_modules_imports_and_conditions() {
    let line =
        "smallscope check --source crate/lib.rs --method fits --generic N=2 --scope 3 --json";
    let report = Folder::with_samples(&CRATE).call(line).exits(0).object();
    // Two flags, one more in the tree, and the Catalan numbers.
    assert_eq!(report["inputs"], json!(4 * 2 * (1 + 1 + 2 + 5)));
}

#[test]
fn a_module_is_read_from_the_file_that_rustc_would_take() {
    let folder = list();
    for decoy in ["sys.rs", "inner/sys.rs"] {
        folder.write(decoy, "pub fn f(x: u8) {}");
    }
    folder.write(
        "real/sys.rs",
        "#[cfg_attr(all(), cfg(any()))] pub fn f() {}
         pub fn f(#[cfg(any())] unused: u8, x: u8) { assert!(x < 2) }",
    );
    folder.write("off.rs", "#![cfg(any())] pub fn f() {}");
    for (root, code) in [
        (
            "#[cfg_attr(any(), path = \"sys.rs\")] #[cfg_attr(all(), path = \"real/sys.rs\")] mod sys; mod off;",
            1,
        ),
        ("#[path = \"real\"] mod inner { mod sys; }", 1),
        ("#[path = \"missing.rs\"] mod sys;", 2),
    ] {
        folder.write("root.rs", root);
        let _ = folder
            .call("smallscope check --source root.rs --method f")
            .exits(code);
    }
}

#[test]
fn a_field_that_cannot_be_generated_is_named() {
    let line = "smallscope check --source crate/lib.rs --method fits --generic N=2 --edition 2021";
    let done = Folder::with_samples(&CRATE).call(&format!("{line} --cfg feature=\"statistics\""));
    done.exits(2)
        .says("crate/shapes/tree.rs:9:15: smallscope cannot generate a `Instant`");
}

#[test]
fn a_file_is_compiled_with_its_packages_edition() {
    let folder = Folder::with_samples(&CRATE);
    folder.write("Cargo.toml", "[package]\nedition = \"2024\"\n");
    let done = folder.call("smallscope check --source crate/lib.rs --method weigh");
    done.exits(2).says("reserved keyword `gen`");
}

#[test]
fn bad_input_is_refused_with_its_cause_and_place() {
    let deep = format!("fn f() {}{}", "{".repeat(9999), "}".repeat(9999));
    let cases = [
        ("fn g() {}", "g at f.rs:1:4"),
        (
            "mod a { fn f() {} }\nmod b { fn f() {} }",
            "b::f at f.rs:2:12",
        ),
        ("fn f() {\n  (\n}", "f.rs:3:1: a bracket"),
        ("fn f(n: u8) -> {}", "f.rs:1:16: expected"),
        ("fn f(n: u8) -> bool {\n n }", "--> f.rs:2:2"),
        ("use rand::Rng;\nfn f() {}", "only the standard library"),
        ("\nunsafe fn f() {}", "f.rs:2:11: an `unsafe`"),
        ("fn f(n: impl Ord) {}", "f.rs:1:4: an `impl Trait`"),
        ("fn f<const N: usize>() {}", "`--generic N=3`"),
        ("\nfn f(x: std::fs::File) {}", "f.rs:2:4: smallscope cannot"),
        (
            "struct In<T>(std::collections::BTreeSet<T>);\nstruct Out<T>(In<T>);\nfn f(x: Out<u8>) {}",
            "as in `struct Outer<T: Ord>`",
        ),
        (
            "union U { a: u8 }\nfn f(u: U) {}",
            "f.rs:1:1: smallscope cannot tell",
        ),
        (
            "#[path = \"f.rs\"] mod again;",
            "f.rs:1:22: this module's file",
        ),
        (&deep, "nest more than 128 deep"),
    ];
    let (folder, line) = (
        list(),
        "smallscope check --source f.rs --method f --edition 2024",
    );
    folder.call(line).exits(2).says("cannot read f.rs");
    for (text, complaint) in cases {
        folder.write("f.rs", text);
        assert_eq!(folder.call(line).exits(2).says(complaint).stdout, "");
    }
    let without_rustc = folder
        .command(line)
        .env("RUSTC", folder.path("none"))
        .output();
    Done::from(without_rustc.unwrap())
        .exits(2)
        .says("cannot run rustc");
}

#[test]
fn a_timeout_while_compiling_is_no_pass() {
    let report = list()
        .call(&format!("{INSERT} --timeout 0 --json"))
        .exits(3)
        .object();
    assert_eq!(report["complete"], false);
}

#[test]
fn a_no_std_crate_is_checked_whatever_it_calls_std() {
    let folder = list();
    for opening in [
        "#![no_std]",
        "#![no_std] extern crate std;",
        "#![cfg_attr(not(feature = \"std\"), no_std)] extern crate core as std;",
    ] {
        let code = "struct S { x: Option<u8> } fn f(s: S) { assert!(s.x != Some(2)) }";
        folder.write("f.rs", &format!("{opening} {code}"));
        folder
            .call("smallscope check --source f.rs --method f")
            .exits(1)
            .says("x: 2");
    }
}

const GENERIC: &str = r#"
mod types {
    use std::num::Wrapping;
    pub enum Side { Left, Right }
    pub struct Bag<T = Side, U = (T, Wrapping<u8>), const N: usize = 2>(pub [T; N], pub Option<U>);
}
impl<A, B, const M: usize> types::Bag<A, B, M> {
    fn name(&self) { panic!("{}", std::any::type_name::<Self>()) }
}
struct Iter;
fn twice<T, I>(items: Vec<T>, _: I) {
    items.iter().for_each(|item| drop(unsafe { std::ptr::read(item) }));
}
"#;

#[test]
fn a_generic_parameter_has_its_default_or_may_be_a_probe() {
    let folder = list();
    folder.write("f.rs", GENERIC);
    let check =
        |flags: &str| folder.call(&format!("smallscope check --source f.rs --scope 2 {flags}"));
    let rest = "core::num::wrapping::Wrapping<u8>)";
    // `type_name` leaves out the arguments that are the defaults.
    check("--method name")
        .exits(1)
        .says("subject::types::Bag\n");
    check("--method name --generic A=bool --generic M=1")
        .exits(1)
        .says(&format!("Bag<bool, (bool, {rest}, 1>"));
    check("--method twice --generic T=Item --generic I=Iter")
        .exits(1)
        .says("twice");
}

#[test]
fn the_derives_options_can_be_given_without_editing_the_file() {
    let folder = list();
    let code = "struct Row<const N: usize> { len: u32, xs: [core::mem::MaybeUninit<u8>; N] }
        fn f(row: &Row<2>) { assert!(row.len <= 2) }";
    folder.write("f.rs", code);
    let check = |flag: &str| {
        folder.run(&format!(
            "smallscope check --source f.rs --method f --scope 3 {flag}"
        ))
    };
    check("").exits(2).says("f.rs:1:44").says("--relational");
    let passed = check("--json --relational 'Row.xs=unsafe(live = prefix(len))'");
    assert_eq!(passed.exits(0).object()["inputs"], 1 + 3 + 9);
    check("--relational Row.ys=skip")
        .exits(2)
        .says("names no type");
    check("--relational Row.xs=skips")
        .exits(2)
        .says("`--relational` for `Row`: expected one of");
}
