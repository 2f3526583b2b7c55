//! The inputs that each kind of pointer allows, against closed forms.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::num::NonZeroU8;
use std::ptr::NonNull;
use std::rc::{Rc, Weak};

use smallscope::{Check, Relational};

use crate::support::Testing;

fn count<T: Relational>(scope: usize) -> u64 {
    Check::new("test", &["x"], |_: &T| {}).passes(scope)
}

#[test]
fn boxes_form_trees() {
    #[derive(Relational)]
    struct Tree(Option<Box<Tree>>, Option<Box<Tree>>);
    assert_eq!(count::<Option<Box<Tree>>>(5), 1 + 1 + 2 + 5 + 14 + 42);
}

#[test]
fn vectors_form_ordered_trees() {
    #[derive(Relational)]
    struct Rose(Vec<Rose>);
    assert_eq!(count::<Rose>(5), 1 + 1 + 2 + 5 + 14);
}

#[test]
fn enums_with_data_form_terms() {
    #[derive(Relational)]
    enum Term {
        Leaf,
        Not(Box<Term>),
        And(Box<Term>, Box<Term>),
    }
    // The large Schröder numbers.
    assert_eq!(count::<Term>(5), 1 + 2 + 6 + 22 + 90 + 394);
}

#[test]
fn counted_pointers_may_alias() {
    #[derive(Relational)]
    struct Unit;
    // The Bell numbers: each way to partition the vector's places.
    assert_eq!(count::<Vec<Rc<Unit>>>(4), 1 + 1 + 2 + 5 + 15);
    assert_eq!(
        Check::new("test", &["a", "b"], |_: Rc<Unit>, _: Rc<Unit>| {}).passes(2),
        2
    );
}

#[test]
fn a_cycle_of_counted_pointers_needs_a_cell() {
    #[derive(Relational)]
    struct Frozen(Option<Rc<Frozen>>);
    #[derive(Relational)]
    struct Open(RefCell<Option<Rc<Open>>>);
    assert_eq!(count::<Rc<Frozen>>(3), 3);
    // A chain of n nodes ends in nothing, or in any of them.
    assert_eq!(count::<Rc<Open>>(3), 2 + 3 + 4);
}

#[test]
fn a_weak_pointer_refers_to_a_live_object() {
    #[derive(Relational)]
    struct Link(Option<Rc<Link>>, RefCell<Weak<Link>>);
    assert_eq!(count::<Rc<Link>>(3), 2 + 3 * 3 + 4 * 4 * 4);
}

#[test]
fn raw_pointers_may_form_cycles() {
    #[derive(Relational)]
    struct Link(Option<NonNull<Link>>);
    assert_eq!(count::<Option<NonNull<Link>>>(3), 1 + 2 + 3 + 4);
}

#[test]
fn equal_items_are_one_member_of_a_set() {
    #[derive(PartialEq, Eq, PartialOrd, Ord, Relational)]
    struct Key(u8);
    assert_eq!(count::<BTreeSet<Key>>(3), 8);
}

#[test]
fn a_weak_pointer_that_no_argument_can_keep_alive_has_an_outside_owner() {
    #[derive(Relational)]
    struct Observer(Weak<RefCell<Source>>);
    #[derive(Relational)]
    struct Source(bool);
    assert_eq!(count::<Observer>(2), 1 + 2);
    // Dead or alive, and alike or apart.
    assert_eq!(count::<[Observer; 2]>(2), 1 + 2 * 2 + 2 + 2 * 2);
    let mute = Check::new("mute", &["x"], |x: &Observer| {
        if let Some(source) = x.0.upgrade() {
            source.borrow_mut().0 = false;
        }
    });
    let spec = "pred post[x: Observer] { x.f0.f0' = x.f0.f0 }";
    assert_eq!(mute.with(spec).fails(1), ["post"]);

    #[derive(Relational)]
    struct Link(Option<Rc<Link>>, RefCell<Weak<Link>>);
    // The first node leads to a second by its `Rc`, or else by its `Weak`.
    assert_eq!(count::<Weak<Link>>(2), 1 + 2 + 3 * 3 + 2 * 3);
}

#[test]
fn a_cycle_that_closes_at_a_box_is_no_leak_of_the_call() {
    #[derive(Relational)]
    struct Boxed(RefCell<Option<Rc<Shared>>>);
    #[derive(Relational)]
    struct Shared(Option<Box<Boxed>>);
    assert_eq!(count::<NonNull<Boxed>>(1), 3);
}

#[test]
fn the_index_that_means_none_may_lie_in_an_array_or_an_option() {
    #[derive(Relational)]
    #[relational(transparent)]
    struct Id(#[relational(index = Node, none = u8::MAX)] u8);
    #[derive(Relational)]
    struct Node([Id; 2]);
    assert_eq!(count::<Vec<Node>>(2), 1 + 2 * 2 + 3_u64.pow(4));
    assert_eq!(count::<(Vec<Node>, Option<Id>)>(1), 2 + 2 * 2 * 3);

    let swap = Check::new("swap", &["x"], |x: &mut Vec<Node>| {
        x.iter_mut().for_each(|node| node.0.reverse());
    });
    let spec = "pred post[x: seq Node] { (x.f0.value)' = x.f0.value }";
    assert_eq!(swap.with(spec).fails(1), ["post"]);
}

#[test]
fn no_index_refers_to_the_position_that_means_none() {
    #[derive(Relational)]
    struct Node(#[relational(index = Node, none = 0)] usize);
    assert_eq!(count::<Vec<Node>>(3), 1 + 1 + 2 * 2 + 3 * 3 * 3);
}

#[derive(Relational)]
#[relational(transparent)]
struct ItemId(#[relational(index = Item)] usize);

#[derive(Relational)]
struct Item(Option<ItemId>);

#[test]
fn an_index_refers_into_its_own_argument_and_an_input_never_into_the_result() {
    let pair = Check::new("test", &["a", "b"], |_: &[Item], _: &[Item]| {});
    let (one, two) = (2, 3 * 3);
    assert_eq!(pair.passes(2), 1 + 2 * one + one * one + 2 * two);

    let fresh = |_: &(Vec<Item>,), _: Option<ItemId>| vec![Item(Some(ItemId(0)))];
    let spec = "pred post[result: seq Item] { (result[0].f0)' = result[0] }";
    let fresh = Check::new("test", &["arena", "id"], fresh).with(spec);
    assert_eq!(fresh.passes(1), 1 + 2 * 2);
}

#[test]
fn an_arena_keeps_its_items_identity_only_in_its_place() {
    let spec = "pred post[] { (Item <: f0)' = Item <: f0 }";
    let nested = Check::new("test", &["x"], |_: &mut [Vec<Item>; 2]| {});
    assert_eq!(nested.with(spec).passes(1), 1 + 2 * 2);

    let spec = "pred post[x: seq Item] { all item: x.elems | item.f0' in item.f0 }";
    let moved = Check::new("test", &["x"], |x: Vec<Item>| x);
    moved.with(spec).refuses(&["exists only before"]);
}

#[test]
fn a_long_array_is_an_input() {
    assert_eq!(count::<Option<[u8; 1100]>>(1), 2);
    #[derive(Relational)]
    struct Trie([Option<Box<Trie>>; 26]);
    assert_eq!(count::<Trie>(1), 1);
}

#[test]
fn an_index_must_be_able_to_hold_every_position() {
    #[derive(Relational)]
    struct Node(#[relational(index = Node)] NonZeroU8);
    Check::new("test", &["x"], |_: &[Node]| {}).refuses(&["`Node.0`", "cannot hold 0"]);
}

#[test]
fn a_drop_that_frees_raw_nodes_cannot_be_transparent() {
    #[derive(Relational)]
    #[relational(transparent)]
    struct Guard<T>(T);
    impl<T> Drop for Guard<T> {
        fn drop(&mut self) {}
    }
    #[derive(Relational)]
    struct Link(Guard<bool>, *mut Link);
    assert_eq!(count::<*mut Link>(1), 1 + 2 * 2);
    Check::new("test", &["x"], |_: &Guard<(*mut Link,)>| {}).refuses(&["cannot be `transparent`"]);
}

#[test]
fn no_field_name_clashes_with_the_rules() {
    #[derive(Relational)]
    struct Point {
        x_: Option<Box<Point>>,
        y_: Vec<Rc<Point>>,
    }
    #[derive(Relational)]
    struct Plain(Option<Box<Plain>>, Vec<Rc<Plain>>);
    assert_eq!(count::<Point>(3), count::<Plain>(3));
}

#[test]
fn an_attributes_values_are_all_run_or_refused() {
    #[derive(Relational)]
    struct Below<const END: usize>(#[relational(values = 0..END)] usize);
    assert_eq!(count::<Below<1024>>(1), 1024);
    Check::new("test", &["x"], |_: &Below<1025>| {}).refuses(&["from 1 to 1024 values"]);
}
