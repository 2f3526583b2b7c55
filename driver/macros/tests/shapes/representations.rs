//! a2j lays the same input out in each way that its types allow.

use crate::Trial;
use smallscope_macros::Relational;
use smallscope_runtime::Representation::{self, Aliased, Borrowed, SpareCapacity, Usual, Wrapped};
use smallscope_runtime::Value::{self, Int};
use smallscope_runtime::{Heap, ObjectId, Outcome, Predicate, Wire};
use std::borrow::Cow;
use std::collections::VecDeque;

const ROOT: ObjectId = ObjectId::ROOT;

impl Trial {
    fn others(&self) -> Vec<Representation> {
        self.before.other_representations(self.function.schema())
    }

    /// The result, after the input went through a pipe.
    fn result_in(&mut self, representation: Representation) -> Value {
        let (schema, mut bytes) = (self.function.schema(), Vec::new());
        (self.before.represented(schema, representation)).encode(&mut bytes);
        let before = Heap::decode(&mut &bytes[..]).unwrap();
        assert_eq!(self.runner.run(&before, &mut self.after), Outcome::Returned);
        self.after.get(ROOT, schema.result().unwrap())
    }
}

#[test]
fn a_vector_and_a_string_get_spare_capacity() {
    let spare = |items: Vec<u8>, text: String| {
        items.capacity() - items.len() + 10 * (text.capacity() - text.len())
    };
    let mut trial = Trial::new(2, spare);
    let text = trial.before.add_text("ab");
    trial.before.set(ROOT, 1, text);
    assert_eq!(trial.others(), [SpareCapacity]);
    assert_eq!(
        [Usual, SpareCapacity].map(|own| trial.result_in(own)),
        [Int(0), Int(33)]
    );
}

#[test]
fn a_slice_has_one_representation() {
    let mut trial = Trial::new(2, |_: &mut [u8], _: &str| Vec::<u8>::new());
    let text = trial.before.add_text("ab");
    trial.before.set(ROOT, 1, text);
    assert_eq!(trial.others(), []);
}

#[test]
fn a_deque_wraps_and_keeps_its_order() {
    let mut trial = Trial::new(1, |items: &VecDeque<u8>| items.as_slices().1.len());
    for length in 0..9 {
        let items = Vec::from_iter((0..length).map(Int));
        trial.before.items_mut(ROOT, 0).clone_from(&items);
        assert_eq!(trial.others().contains(&Wrapped), length > 1);
        assert_eq!(trial.result_in(Usual), Int(0));
        assert_eq!(trial.result_in(Wrapped) != Int(0), length > 1);
        assert_eq!(trial.after.items(ROOT, 0), items);
    }
}

#[test]
fn a_cow_is_owned_or_borrowed() {
    let mut trial = Trial::new(2, |text: Cow<'static, str>, items: Cow<'static, [u8]>| {
        u8::from(matches!(text, Cow::Borrowed("ab")))
            + u8::from(matches!(items, Cow::Borrowed([7])))
    });
    let text = trial.before.add_text("ab");
    trial.before.set(ROOT, 0, text);
    trial.before.items_mut(ROOT, 1).push(Int(7));
    assert_eq!(trial.others(), [Borrowed]);
    assert_eq!(
        [Usual, Borrowed].map(|own| trial.result_in(own)),
        [Int(0), Int(2)]
    );
}

#[derive(Relational)]
struct Account(u8);

#[test]
fn equal_shared_parameters_may_be_one_value() {
    let mut trial = Trial::new(4, |_: (), a: &Account, _: &mut Account, b: &Account| {
        std::ptr::eq(a, b)
    });
    let accounts = [1, 1, 2].map(|balance| trial.add("Account", &[Int(balance)]));
    trial.fill(ROOT, &accounts);
    assert_eq!(trial.others(), []);
    trial.fill(ObjectId(3), &[Int(1)]);
    assert_eq!(trial.others(), [Aliased(0, 2)]);
    assert_eq!(
        [Usual, Aliased(0, 2)].map(|own| trial.result_in(own)),
        [Int(0), Int(1)]
    );
    assert_eq!(trial.after.get(ROOT, 0), trial.after.get(ROOT, 2));
    assert_eq!(trial.origins(), [Some(1), Some(2)]);

    let aliased = trial
        .before
        .represented(trial.function.schema(), Aliased(0, 2));
    let mut holds = |predicate| trial.runner.holds(&predicate, &aliased).unwrap();
    assert_eq!(
        holds(Predicate::new(|_: (), a: &Account| a.0 == 1)),
        Some(true)
    );
    let differ = |_: (), a: &Account, _: &Account, b: &Account| !std::ptr::eq(a, b);
    assert_eq!(holds(Predicate::new(differ)), Some(false));
    assert_eq!(
        holds(Predicate::new(
            |_: (), _: Account, _: Account, _: Account| true
        )),
        None
    );
}
