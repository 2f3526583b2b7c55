//! Each subject against its spec, with the numbers of inputs that closed forms give.

mod avl;
mod btree;
mod conference;
mod contracts;
mod dlist;
mod expr;
mod heap;
mod ins;
mod layouts;
mod list;
mod lru;
mod meta;
mod ordered_map;
#[cfg(unix)]
mod posix;
mod rbtree;
mod rctree;
mod sort;
mod union_find;

use smallscope::{Check, Counterexample, Report};
use smallscope_subjects::{DEMOS, Demo, Expected};

fn demo(name: &str) -> Check {
    let demo = Demo::named(name).expect("the name of a demo");
    demo.check(demo.scope)
}

/// Each failed condition or kind of fault, as the report's JSON lists them.
fn causes(report: &Report) -> Vec<serde_json::Value> {
    let json: serde_json::Value = serde_json::from_str(&report.to_json()).unwrap();
    json["causes"].as_array().unwrap().clone()
}

/// The first line of its text, which says what failed.
fn headline(example: &Counterexample) -> String {
    example.to_string().lines().next().unwrap().to_owned()
}

#[track_caller]
fn passes(name: &str, scope: usize, inputs: u64) {
    let report = demo(name).scope(scope).run().unwrap();
    assert!(report.is_pass(), "{report}");
    assert_eq!(report.inputs(), inputs, "{report}");
    assert_eq!(report.notes().next(), None, "{name}");
}

/// At its default scope, the demo's smallest counterexample has this size and names this cause.
#[track_caller]
fn fails(name: &str, size: usize, cause: &str) {
    let report = demo(name).keep_going(false).run().unwrap();
    println!("{report}");
    let smallest = report.counterexamples().first().expect("a counterexample");
    assert_eq!(smallest.size(), size);
    assert!(headline(smallest).contains(cause));
}

/// At its default scope, the demo's report of its smallest counterexample says all this.
#[track_caller]
fn smallest(name: &str, fragments: &[&str]) {
    let report = demo(name).keep_going(false).run().unwrap().to_string();
    for fragment in fragments {
        assert!(report.contains(fragment), "no `{fragment}` in {report}");
    }
}

#[test]
fn each_demo_has_its_expected_outcome() {
    // The case studies are slow in this build, and their own tests pin more than the outcome.
    let is_study = |demo: &Demo| {
        ["ins::", "meta::", "posix::"]
            .iter()
            .any(|study| demo.name.starts_with(study))
    };
    for demo in DEMOS.iter().filter(|demo| !is_study(demo)) {
        let report = demo.check(demo.scope).run().unwrap();
        assert!(report.is_complete(), "{report}");
        assert_eq!(
            report.is_pass(),
            demo.expected == Expected::Pass,
            "{report}"
        );
    }
}

fn choose(from: u64, taken: u64) -> u64 {
    (0..taken).fold(1, |ways, done| ways * (from - done) / (done + 1))
}

fn factorial(n: u64) -> u64 {
    (1..=n).product()
}

/// Every sequence of `len` integers below `limit`.
fn sequences(len: usize, limit: usize) -> impl Iterator<Item = Vec<usize>> {
    let digits = move |code: usize| (0..len as u32).map(move |at| code / limit.pow(at) % limit);
    (0..limit.pow(len as u32)).map(move |code| digits(code).collect())
}
