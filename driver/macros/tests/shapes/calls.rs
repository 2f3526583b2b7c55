//! Parameters, results, phases and inputs that are no values.

use crate::{Trial, object};
use smallscope_macros::Relational;
use smallscope_runtime::Value::{self, Int};
use smallscope_runtime::{
    Fault, Function, Model, ObjectId, Outcome, Passing, Phase, Predicate, Via,
};
use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

const ROOT: ObjectId = ObjectId::ROOT;

#[derive(Relational, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Point(u8);

#[test]
fn every_kind_of_parameter() {
    let mut trial = Trial::new(4, |a: &mut [u8], b: &[u8], c: &str, d: u8| {
        a.reverse();
        format!("{b:?}{c}{d}")
    });
    *trial.before.items_mut(ROOT, 0) = vec![Int(1), Int(2)];
    *trial.before.items_mut(ROOT, 1) = vec![Int(3)];
    let text = trial.before.add_text("é");
    trial.before.set(ROOT, 2, text);
    trial.before.set(ROOT, 3, Int(4));
    assert_eq!(trial.run(&[]), Outcome::Returned);
    assert_eq!(
        format!("{:?}", trial.after),
        r#"#0: sig 0 [2, 1] [3] ["é"] [] ["[3]é4"]; "#
    );
    let passing = [
        Passing::Mutable,
        Passing::Shared,
        Passing::Shared,
        Passing::Value,
    ];
    assert_eq!(trial.function.schema().parameters, passing);
}

#[test]
fn a_result_may_borrow_from_the_arguments() {
    fn last(points: &mut [Point]) -> Option<(&mut Point, &'static str)> {
        Some((points.last_mut()?, "last"))
    }
    fn tail(points: &[Box<Point>]) -> &[Box<Point>] {
        &points[1..]
    }
    for mut trial in [Trial::new(1, last), Trial::new(1, tail)] {
        let points = [3, 4].map(|x| trial.add("Point", &[Int(x)]));
        *trial.before.items_mut(ROOT, 0) = points.into();
        assert_eq!(trial.run(&[]), Outcome::Returned);
        let second = trial.after.items(ROOT, 0)[1];
        let is_second = |object| trial.after.items(object, 0) == [second];
        assert!(trial.after.items(ROOT, 1) == [second] || trial.after.objects().any(is_second));
    }
}

#[test]
fn arguments_may_alias() {
    let mut trial = Trial::new(2, |a: Rc<Cell<u8>>, b: &Rc<Cell<u8>>| {
        a.set(7);
        (Rc::ptr_eq(&a, b), Rc::strong_count(b), Rc::weak_count(b))
    });
    let cell = trial.add("Cell_u8", &[Int(0)]);
    assert_eq!(trial.run(&[cell, cell]), Outcome::Returned);
    assert_eq!(trial.after.slots(ObjectId(1)), [Int(1), Int(2), Int(0)]);
    assert_eq!(trial.after.slots(ObjectId(2)), [Int(7)]);
    assert_eq!(trial.origins(), [None, Some(1)]);
}

#[test]
fn inline_values_have_no_identity() {
    let mut trial = Trial::new(1, |_: &mut (Point,)| ());
    let pair = trial.add("Tuple_Point", &[object(2)]);
    trial.add("Point", &[Int(0)]);
    assert_eq!(trial.run(&[pair]), Outcome::Returned);
    assert_eq!(trial.origins(), [Some(1), None]);
}

#[test]
fn equal_keys_are_no_value() {
    let set = Trial::new(1, |_: BTreeSet<Point>| ());
    let map = Trial::new(1, |_: &HashMap<Rc<Point>, u8>| ());
    for (mut trial, values) in [(set, &[][..]), (map, &[Int(0)])] {
        let keys = [1, 1].map(|x| trial.add("Point", &[Int(x)]));
        *trial.before.items_mut(ROOT, 0) = keys
            .iter()
            .flat_map(|key| [&[*key], values].concat())
            .collect();
        assert_eq!(trial.run(&[]), Outcome::NoValue);
        trial.fill(ObjectId(2), &[Int(2)]);
        assert_eq!(trial.run(&[]), Outcome::Returned);
    }
}

#[test]
fn an_integer_never_wraps() {
    let message = "256 is not a value of u8".to_owned();
    let phase = Phase::Build;
    assert_eq!(
        Trial::new(1, |_: u8| ()).fault(&[Int(256)]),
        Fault::Panic { phase, message }
    );
}

/// Panics in the phase that its number names.
#[derive(Relational)]
struct Fuse(u8);
struct Bomb(u8);

impl Bomb {
    fn reach(&self, phase: Phase) {
        assert!(self.0 != phase as u8, "bang");
    }
}

impl Model for Fuse {
    type Real = Bomb;

    fn into_real(self) -> Bomb {
        let bomb = Bomb(self.0);
        bomb.reach(Phase::Build);
        bomb
    }

    fn from_real(bomb: &Bomb) -> Self {
        bomb.reach(Phase::Read);
        Fuse(bomb.0)
    }
}

impl Drop for Bomb {
    fn drop(&mut self) {
        self.reach(Phase::Drop);
    }
}

#[test]
fn phases_are_told_apart() {
    let phases = [Phase::Build, Phase::Call, Phase::Read, Phase::Drop];
    let mut trial = Trial::new(1, |bomb: &Via<Fuse>| bomb.reach(Phase::Call));
    let fuse = trial.add("Fuse", &[]);
    for phase in phases {
        trial.fill(ObjectId(1), &[Int(phase as i128)]);
        assert_eq!(
            trial.fault(&[fuse]),
            Fault::Panic {
                phase,
                message: "bang".into()
            }
        );
    }
    let seen = Rc::new(RefCell::new(Vec::new()));
    let log = Rc::clone(&seen);
    trial
        .runner
        .on_phase(move |phase| log.borrow_mut().push(phase));
    trial.fill(ObjectId(1), &[Int(9)]);
    assert_eq!(trial.run(&[]), Outcome::Returned);
    assert_eq!(*seen.borrow(), phases);
}

#[test]
fn a_precondition_takes_the_first_parameters() {
    let mut trial = Trial::new(2, |_: &mut Vec<u8>, _: bool| ());
    let is_empty = Predicate::new(|items: &[u8]| items.is_empty());
    assert_eq!(trial.function.accepts(&is_empty), Ok(()));
    assert!(
        trial
            .function
            .accepts(&Predicate::new(|flag: bool| flag))
            .is_err()
    );
    trial.fill(ROOT, &[Value::None, Int(1)]);
    assert_eq!(trial.runner.holds(&is_empty, &trial.before), Ok(Some(true)));
    trial.before.items_mut(ROOT, 0).push(Int(0));
    assert_eq!(
        trial.runner.holds(&is_empty, &trial.before),
        Ok(Some(false))
    );
}

#[test]
fn bad_parameter_names_are_refused() {
    let error = |names: &[&str]| Function::new(names, |a: u8, _: u8| a).err().unwrap().0;
    assert!(error(&["a"]).contains("has 2 parameters"));
    assert!(error(&["a", "a"]).contains("two parameters are named `a`"));
    assert!(error(&["a", "result"]).contains("return value"));
}
