use std::ops::ControlFlow;
use std::time::Duration;

use super::{Atom, Command, Verdict};
use crate::Spec;

fn command(text: &str) -> Command {
    Spec::parse("test.als", text).unwrap().command("0").unwrap()
}

#[test]
fn an_instance_gives_its_tuples_by_name() {
    let verdict = command("one sig A { n: Int } run { A.n = 3 }")
        .run()
        .unwrap();
    let Verdict::Sat(instance) = verdict else {
        panic!("{verdict:?}");
    };
    let tuple = vec![Atom::Object("A".to_owned()), Atom::Int(3)];
    assert_eq!(instance.tuples("A.n"), Some(vec![tuple]));
    assert_eq!(instance.tuples("A.m"), None);
}

#[test]
fn a_listing_that_is_stopped_counts_just_what_it_visited() {
    let graphs = command("sig V { edge: set V } run {} for 3");
    for (threads, last) in [(1, 1), (1, 15), (2, 15), (2, 117)] {
        let mut visited = 0;
        let count = graphs.clone().threads(threads).for_each(|_| {
            visited += 1;
            if visited == last {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        let count = count.unwrap();
        assert_eq!((count.total(), count.is_complete()), (last, false));
    }
}

#[test]
fn a_listed_instance_has_the_same_names_in_its_json() {
    let command = command("sig A { f: lone A } sig B extends A {} sig C in A {} run {} for 2");
    let count = command.for_each(|instance| {
        let json = instance.to_json();
        let json: serde_json::Value = serde_json::from_str(&json).unwrap();
        let names = json["sigs"]["A"].as_array().unwrap().iter();
        let names = names.map(|name| vec![Atom::Object(name.as_str().unwrap().to_owned())]);
        assert_eq!(instance.tuples("A"), Some(names.collect()));
        ControlFlow::Continue(())
    });
    assert!(count.unwrap().is_complete());
}

#[test]
fn a_timeout_is_no_answer() {
    let late = command("sig V { edge: set V } run {} for 9").timeout(Duration::ZERO);
    assert!(matches!(late.run(), Ok(Verdict::Unknown)));
    assert!(!late.count().unwrap().is_complete());
}

const RECURSIVE: &str = "sig A { f: lone A } sig B {}
    pred even[a: A] { no a.f or odd[a.f] } pred odd[a: A] { some a.f and even[a.f] }
    fun last[a: A]: A { no a.f => a else last[a.f] }
    pred outer { some a: A | odd[a] } assert ends { all a: A | some last[a] }";

#[test]
fn a_fault_of_one_command_spares_the_others() {
    for (faulty, cause) in [
        ("run outer", "recursion"),
        ("run even", "recursion"),
        ("run odd", "recursion"),
        ("check ends", "recursion"),
        ("check { no last[A] }", "recursion"),
        ("run {} for 2 A", "gives `B` no scope"),
        ("check {} for 3 but 9 seq", "at most 7"),
    ] {
        let text = format!("{RECURSIVE} {faulty} run {{ no A }} for 2");
        let spec = Spec::parse("test.als", &text).unwrap();
        let [refused, sound] = ["0", "1"].map(|index| spec.command(index).unwrap());
        let errors = [refused.run().unwrap_err(), refused.count().unwrap_err()];
        for error in errors {
            assert!(error.render(false).contains(cause), "{faulty}");
        }
        assert_eq!(sound.count().unwrap().total(), 3, "{faulty}");
    }
}

#[test]
fn recursion_that_every_command_reaches_stops_the_load() {
    for paragraph in [
        "fact { outer }",
        "sig C {} { outer }",
        "sig C { g = last[A] }",
        "pred p[a: last[A]] {}",
    ] {
        let error = Spec::parse("test.als", &format!("{RECURSIVE} {paragraph}")).err();
        assert!(error.expect(paragraph).render(false).contains("recursion"));
    }
}

#[test]
fn an_ordered_signature_cannot_be_empty() {
    let count = |text: &str| command(text).count().unwrap().total();
    let ordered = "open util/ordering[A] sig A {}";
    assert_eq!(count(&format!("{ordered} run {{}} for 1")), 1);
    assert_eq!(count(&format!("{ordered} run {{}} for 0")), 0);
    let subset = "open util/ordering[S] sig A {} sig S in A {} run {} for exactly 2 A";
    assert_eq!(count(subset), 2);
    let vacuous = Spec::parse("test.als", &format!("{ordered} check {{}} for 0")).unwrap();
    assert!(
        vacuous
            .warnings(false)
            .any(|text| text.contains("no instance"))
    );
}
