//! What is proposed with no spec, and whether the other commands and checks take it.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use serde_json::Value;
use smallscope::{Check, Inputs, Recorder, Relational};
use smallscope_subjects::inference::Thorough;
use smallscope_subjects::inference::structures::{LINKED_LIST, SEARCH_TREE};
use smallscope_subjects::{bst, dlist};

use super::{finding, formulas, recorded};
use crate::support::Folder;

/// It has the proposed spec in `inferred.als`.
struct Inferred(Folder, Vec<Value>);

fn inferred(flags: &str, tests: impl FnOnce(&Recorder)) -> Inferred {
    let folder = recorded("", tests);
    let line = format!("infer rec --json --output inferred.als {flags}");
    let objects = folder.call(line.trim()).exits(0).objects();
    Inferred(folder, objects)
}

impl Inferred {
    fn says(&self, predicate: &str) -> Vec<&str> {
        formulas(finding(&self.1, predicate), Value::Null)
    }

    #[track_caller]
    fn count(&self, file: &str) -> u64 {
        let done = self
            .0
            .call(&format!("count {file} --json --command 0"))
            .exits(0);
        assert_eq!(done.stderr, "");
        done.objects()[0]["count"].as_u64().unwrap()
    }

    /// `count` finds as many values as a check would run.
    #[track_caller]
    fn agrees_with_a_check<T: Relational>(&self, predicate: &str, scope: usize) -> u64 {
        let inputs = Inputs::<T>::new().spec(self.0.path().join("inferred.als"));
        let inputs = inputs.pre(predicate).scope(scope).into_iter();
        let values = inputs.map(Result::unwrap).count() as u64;
        assert_eq!(self.count("inferred.als"), values);
        values
    }
}

/// `closure` gives the subject's spec what `count` needs: signatures, and a command.
#[track_caller]
fn recovers(subject: &Thorough, closure: &str, values: u64) -> Inferred {
    let inferred = inferred("", subject.tests);
    inferred
        .0
        .write("spec.als", &format!("{}\n{closure}", subject.spec.text));
    assert_eq!(inferred.count("spec.als"), values);
    assert_eq!(inferred.count("inferred.als"), values);
    inferred
}

#[test]
fn the_lists_invariant_counts_as_its_spec_does_and_checks_its_code() {
    let closure = "
        one sig List { head, tail: lone Node, len: Int }
        sig Node { elem: Int, prev, next: lone Node }
        fact { Node = List.(head + tail).*(prev + next) and Node.elem in 0 + 1 + 2 + 3 }
        run { repOk[List] } for 4";
    let inferred = recovers(&LINKED_LIST, closure, 1 + 4 + 16 + 64 + 256);
    let check = |insert: fn(&mut dlist::List, usize, i32)| {
        let check = Check::new("insert", &["list", "at", "e"], insert)
            .spec(inferred.0.path().join("inferred.als"));
        check
            .invariant("listOk")
            .pre("insertPre")
            .post("insertPost")
            .scope(2)
            .run()
            .unwrap()
    };
    let report = check(dlist::List::insert);
    assert!(report.is_pass(), "{report}");
    assert_eq!(report.inputs(), (1 + 2 * 2 + 4 * 3) * 2);
    assert!(!check(|list, at, _| list.insert(at, 0)).is_pass());
}

#[test]
fn the_trees_invariant_counts_as_its_spec_does_and_checks_its_code() {
    let closure = "
        one sig Tree { root: lone Node, len: Int }
        sig Node { key: Int, left, right: lone Node }
        fact { Node = subtree[Tree.root] and Node.key in 0 + 1 + 2 + 3 }
        run { repOk[Tree] } for 4";
    // For each number of keys, the ways to choose them times the Catalan number.
    let inferred = recovers(&SEARCH_TREE, closure, 1 + 4 + 6 * 2 + 4 * 5 + 14);
    let expected = [
        "this.len = #treeNodes[this]",
        "all n: treeNodes[this], m: n.left.*(left + right) | n.key > m.key",
        "all n: treeNodes[this], m: n.right.*(left + right) | n.key < m.key",
    ];
    assert_eq!(inferred.says("treeOk"), expected);
    let check = Check::new("insert", &["tree", "k"], bst::Tree::insert)
        .spec(inferred.0.path().join("inferred.als"));
    let report = check
        .pre("insertPre")
        .post("insertPost")
        .scope(3)
        .run()
        .unwrap();
    assert!(report.is_pass(), "{report}");
}

#[derive(Relational)]
struct Ledger {
    owner: String,
    paid: i64,
    owed: i64,
    total: i64,
    days: Vec<u8>,
}

impl Ledger {
    fn new(owner: &str, paid: i64, owed: i64, days: &[u8]) -> Self {
        let (owner, total, days) = (owner.to_owned(), paid + 2 * owed, days.to_vec());
        Self {
            owner,
            paid,
            owed,
            total,
            days,
        }
    }

    fn pay(&mut self, paid: i64) {
        self.paid += paid;
        self.total += paid;
    }
}

#[test]
fn linear_relations_order_and_unchanged_fields_are_found() {
    let days: [&[u8]; 3] = [&[], &[20, 40, 70], &[90, 150]];
    let inferred = inferred("--scope 3", |recorder| {
        let amounts = [
            (30, 8, 5),
            (-70, 11, 90),
            (12, -40, 17),
            (300, 55, -25),
            (41, 200, 60),
            (-9, -31, 33),
        ];
        for ((paid, owed, more), days) in amounts.into_iter().zip(days.iter().cycle()) {
            let mut ledger = Ledger::new(&owed.to_string(), paid, owed, days);
            recorder.call(
                "pay",
                &["ledger", "paid"],
                (&mut ledger, more),
                |(ledger, paid)| ledger.pay(paid),
            );
        }
    });
    let invariant = [
        "this.total = plus[this.paid, mul[2, this.owed]]",
        "all i, j: this.days.inds | i < j => this.days[i] < this.days[j]",
    ];
    assert_eq!(inferred.says("ledgerOk"), invariant);
    let post = [
        "(ledger.owner)' = ledger.owner",
        "(ledger.owed)' = ledger.owed",
        "(ledger.days)' = ledger.days",
        "(ledger.@paid)' = plus[ledger.@paid, paid]",
    ];
    assert_eq!(inferred.says("payPost"), post);
    inferred.agrees_with_a_check::<Ledger>("ledgerOk", 3);
}

#[derive(Relational)]
struct Family {
    eldest: Rc<Person>,
}

#[derive(Relational)]
struct Person {
    size: usize,
    parent: RefCell<Weak<Person>>,
    children: Vec<Rc<Person>>,
}

fn person(children: Vec<Rc<Person>>) -> Rc<Person> {
    Rc::new_cyclic(|own| {
        children
            .iter()
            .for_each(|child| _ = child.parent.replace(own.clone()));
        let size = 1 + children.iter().map(|child| child.size).sum::<usize>();
        Person {
            size,
            parent: RefCell::default(),
            children,
        }
    })
}

#[test]
fn shared_nodes_are_held_to_a_tree_with_parents_and_sizes() {
    let inferred = inferred("--scope 3", |recorder| {
        let leaf = || person(Vec::new());
        let wide = || person(vec![leaf(), person(vec![leaf()]), leaf(), leaf()]);
        for eldest in [
            leaf(),
            wide(),
            person(vec![wide(), person(vec![person(vec![leaf(), leaf()])])]),
        ] {
            recorder.state(&Family { eldest });
        }
    });
    // The ordered trees with one, two and three nodes.
    assert_eq!(
        inferred.agrees_with_a_check::<Family>("familyOk", 3),
        1 + 1 + 2
    );
}

#[test]
fn a_parameter_may_have_the_name_of_a_field() {
    let inferred = inferred("--scope 2", |recorder| {
        for parent in [person(Vec::new()), person(vec![person(Vec::new())])] {
            recorder.call("size", &["parent"], (parent,), |(parent,)| parent.size);
        }
    });
    assert!(inferred.says("sizePost").contains(&"result = parent.size"));
}

#[derive(Relational)]
enum Shape {
    Dot,
    Circle(u8),
    Framed(u8, Box<Shape>),
}

#[test]
fn variants_with_fields_of_one_name_are_told_apart() {
    let inferred = inferred("--scope 3", |recorder| {
        let framed = |width, inner| Shape::Framed(width, Box::new(inner));
        let nested = framed(70, framed(40, framed(20, Shape::Circle(50))));
        for shape in [
            Shape::Dot,
            Shape::Circle(9),
            framed(12, Shape::Dot),
            framed(5, Shape::Circle(30)),
            nested,
        ] {
            recorder.call("same", &["shape"], (shape,), |(shape,)| shape);
        }
    });
    let narrows = "all n: (reachableShapes[this] & Framed), m: (n.f1 & Framed) | n.f0 > m.f0";
    assert_eq!(inferred.says("shapeOk"), [narrows]);
    // A dot or one of three circles, in up to two frames of different widths, or a dot in three.
    assert_eq!(
        inferred.agrees_with_a_check::<Shape>("shapeOk", 3),
        (1 + 3) * (1 + 3 + 3) + 1
    );
}

#[test]
fn a_change_behind_a_shared_reference_is_seen() {
    let inferred = inferred("", |recorder| {
        for start in [10_u8, 40, 70] {
            recorder.call("tick", &["count"], &Cell::new(start), |count| {
                count.set(count.get() + 1)
            });
        }
    });
    assert_eq!(inferred.says("tickPost"), ["count' = plus[count, 1]"]);
}

#[derive(Relational)]
struct Stamp {
    at: u64,
}

fn stamps(first: u64) -> Inferred {
    inferred("", |recorder| {
        for (at, serial) in [0, 0, 0, 1, 9].into_iter().zip(0..) {
            let tags = BTreeMap::from([(serial * 7 + 3_u8, true)]);
            recorder.state(&Tagged {
                stamp: Stamp { at: first + at },
                tags,
            });
        }
    })
}

#[derive(Relational)]
struct Tagged {
    stamp: Stamp,
    tags: BTreeMap<u8, bool>,
}

#[test]
fn the_command_has_the_values_and_the_width_that_a_bound_needs() {
    let inferred = stamps(100);
    assert_eq!(
        inferred.says("taggedOk"),
        ["#this.tags = 1", "this.stamp.at >= 100"]
    );
    let text = inferred.1.last().unwrap()["alloy"].as_str().unwrap();
    assert!(
        text.contains("values(\"Stamp.at\", 100..=103)") && text.contains(" 8 Int"),
        "{text}"
    );
    assert_eq!(inferred.count("inferred.als"), 4 * (4 * 2));
}

#[test]
fn a_command_in_which_integers_would_wrap_is_left_out_with_a_note() {
    let inferred = stamps(u64::MAX - 9);
    assert_eq!(
        inferred.says("taggedOk")[1],
        "this.stamp.at >= 18446744073709551606"
    );
    assert!(
        inferred.1.last().unwrap()["notes"][0]
            .as_str()
            .unwrap()
            .contains("would wrap")
    );
    assert_eq!(
        inferred
            .0
            .call("run inferred.als --json")
            .exits(0)
            .objects()[0]["command"],
        "declarations"
    );
}

#[test]
fn a_sequence_of_enums_with_data_is_compared_by_position() {
    #[derive(Relational)]
    enum Shape {
        Dot,
        Line { length: u8 },
    }
    let inferred = inferred("", |recorder| {
        for length in [3, 9, 4] {
            let mut shapes = vec![Shape::Line { length }, Shape::Dot];
            let push = |(shapes,): (&mut Vec<Shape>,)| shapes.push(Shape::Dot);
            recorder.call("dot", &["shapes"], (&mut shapes,), push);
        }
    });
    let kept = "((shapes :> Line).length)' = (shapes :> Line).length";
    let says = inferred.says("dotPost");
    assert!(says.contains(&kept), "{says:?}");
}

#[test]
fn what_a_call_returns_is_evidence_in_the_state_after() {
    #[derive(Relational)]
    struct Tag {}
    let inferred = inferred("", |recorder| {
        for n in 0..4_u8 {
            recorder.call("make", &["n"], (n,), |_| (Rc::new(Tag {}), Rc::new(Tag {})));
        }
    });
    let says = inferred.says("makePost");
    assert!(says.contains(&"after no result.f0 & result.f1"), "{says:?}");
}

#[derive(Relational)]
enum Entry {
    Vacant,
    Occupied(bool),
}

#[derive(Relational)]
struct Slab {
    entries: Vec<Entry>,
    len: usize,
}

#[derive(Relational)]
struct Table {
    slots: Vec<Option<bool>>,
    free: usize,
}

#[test]
fn a_length_that_counts_one_variant_is_found() {
    let rows = || {
        Inputs::<Vec<Option<bool>>>::new()
            .scope(4)
            .into_iter()
            .map(Result::unwrap)
    };
    // Each row of up to 3 slots, of 3 kinds each, with the one right count.
    let valid = 1 + 3 + 9 + 27;
    let slabs = inferred("--scope 3", |recorder| {
        for row in rows() {
            let len = row.iter().flatten().count();
            let entries = row
                .into_iter()
                .map(|slot| slot.map_or(Entry::Vacant, Entry::Occupied));
            recorder.state(&Slab {
                entries: entries.collect(),
                len,
            });
        }
    });
    assert!(
        slabs
            .says("slabOk")
            .contains(&"this.len = #this.entries.Occupied"),
        "{:?}",
        slabs.1
    );
    assert_eq!(slabs.agrees_with_a_check::<Slab>("slabOk", 3), valid);
    let tables = inferred("--scope 3", |recorder| {
        for slots in rows() {
            let free = slots.iter().filter(|slot| slot.is_none()).count();
            recorder.state(&Table { slots, free });
        }
    });
    assert_eq!(tables.agrees_with_a_check::<Table>("tableOk", 3), valid);
}
