//! Inputs as large as the largest samples go through a whole run on an ordinary stack.

use crate::{Trial, object};
use smallscope_macros::Relational;
use smallscope_runtime::Value::{self, Int};
use smallscope_runtime::{ObjectId, Outcome, Relational};
use std::cell::RefCell;
use std::collections::{BTreeSet, BinaryHeap, HashMap};
use std::ptr::NonNull;
use std::rc::{Rc, Weak};

const ITEMS: u32 = 20_000;
const LINKED: u32 = 500;

fn survives(mut trial: Trial) {
    assert_eq!(trial.run(&[]), Outcome::Returned);
    assert!(trial.after == trial.before);
}

fn flat<T: Relational>(mut item: impl FnMut(&mut Trial, u32) -> Value) {
    let mut trial = Trial::new(1, |_: &mut T| ());
    let items = (0..ITEMS).map(|number| item(&mut trial, number)).collect();
    *trial.before.items_mut(ObjectId::ROOT, 0) = items;
    survives(trial);
}

#[test]
fn collections_of_numbers() {
    flat::<Vec<u32>>(|_, number| Int(number.into()));
    flat::<BTreeSet<u32>>(|_, number| Int(number.into()));
    flat::<HashMap<u32, u32>>(|_, number| Int(number.into()));
    flat::<BinaryHeap<u32>>(|_, number| Int((ITEMS - number).into()));
}

#[derive(Relational)]
struct Leaf(u8);

#[test]
fn collections_of_objects() {
    let leaf = |trial: &mut Trial, _| trial.add("Leaf", &[Int(1)]);
    flat::<Vec<Leaf>>(leaf);
    flat::<Vec<Box<Leaf>>>(leaf);
    flat::<Vec<Rc<Leaf>>>(leaf);
    flat::<Vec<NonNull<Leaf>>>(leaf);
}

#[test]
fn an_arena() {
    #[derive(Relational)]
    struct Slot(#[relational(index = Slot)] usize);
    flat::<Vec<Slot>>(|trial, number| trial.add("Slot", &[object(ITEMS - number)]));
}

#[test]
fn linked_nodes() {
    #[derive(Relational)]
    struct Node(Option<Rc<RefCell<Node>>>, Weak<RefCell<Node>>);
    let mut trial = Trial::new(1, |_: &Rc<RefCell<Node>>| ());
    let link = |number| {
        if (1..=LINKED).contains(&number) {
            object(number)
        } else {
            Value::None
        }
    };
    (1..=LINKED).for_each(|number| _ = trial.add("Node", &[link(number + 1), link(number - 1)]));
    trial.fill(ObjectId::ROOT, &[object(1)]);
    survives(trial);
}
