//! Identity, and the faults that only the allocator can see.

use crate::{Trial, object};
use smallscope_macros::Relational;
use smallscope_runtime::Value::{self, Int};
use smallscope_runtime::{Fault, ObjectId, Outcome, Phase, Place, Predicate, Subject, untracked};
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::{Cell, RefCell};
use std::hint::black_box;
use std::ptr::{self, NonNull};
use std::rc::Rc;

/// A user's own allocator. It counts each thread's blocks.
pub struct Counting;

thread_local! {
    static ALLOCATED: Cell<isize> = const { Cell::new(0) };
    static FREED: Cell<isize> = const { Cell::new(0) };
}

pub fn live_blocks() -> isize {
    ALLOCATED.get() - FREED.get()
}

// SAFETY: it only forwards.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATED.set(ALLOCATED.get() + 1);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        FREED.set(FREED.get() + 1);
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }
}

#[derive(Relational)]
struct List(Option<Box<Cons>>);

#[derive(Relational)]
struct Cons(u8, Option<Box<Cons>>);

#[derive(Relational)]
struct RawList(*mut Link);

#[derive(Relational)]
struct Link(u8, *mut Link);

impl RawList {
    fn push(&mut self) {
        self.0 = Box::into_raw(Box::new(Link(9, self.0)));
    }

    fn unlink(&mut self) -> *mut Link {
        // SAFETY: the tests' lists are not empty.
        let next = unsafe { (*self.0).1 };
        std::mem::replace(&mut self.0, next)
    }
}

impl Drop for RawList {
    fn drop(&mut self) {
        while !self.0.is_null() {
            free(self.unlink());
        }
    }
}

fn free(link: *mut Link) {
    // SAFETY: links are boxes. Where a test frees one twice, the allocator holds it back.
    drop(unsafe { Box::from_raw(black_box(link)) });
}

/// The list is object 1, and its nodes are 2, 3 and 4.
fn three_nodes<M>(sigs: [&str; 2], arity: usize, function: impl Subject<M>) -> Trial {
    let mut trial = Trial::new(arity, function);
    let list = trial.add(sigs[0], &[object(2)]);
    trial.fill(ObjectId::ROOT, &[list]);
    for next in [object(3), object(4), Value::None] {
        trial.add(sigs[1], &[Int(1), next]);
    }
    trial
}

fn boxed(function: fn(&mut List)) -> Trial {
    three_nodes(["List", "Cons"], 1, function)
}

fn raw(function: fn(&mut RawList)) -> Trial {
    three_nodes(["RawList", "Link"], 1, function)
}

/// `blocks` counts new links.
fn leak(objects: &[u32], blocks: usize) -> Fault {
    let objects = objects.iter().copied().map(ObjectId).collect();
    Fault::Leak {
        objects,
        blocks,
        bytes: blocks * size_of::<Link>(),
    }
}

fn replace_head(list: &mut List) {
    let next = list.0.take().unwrap().1;
    list.0 = Some(Box::new(Cons(1, next)));
}

#[test]
fn relinked_nodes_keep_their_identity() {
    let mut trial = boxed(|list| {
        let mut rest = list.0.take();
        while let Some(mut node) = rest {
            rest = std::mem::replace(&mut node.1, list.0.take());
            list.0 = Some(node);
        }
    });
    assert_eq!(trial.run(&[]), Outcome::Returned);
    assert_eq!(trial.origins(), [1, 4, 3, 2].map(Some));
}

#[test]
fn a_new_node_never_takes_a_freed_identity() {
    let churn_first = |list: &mut List| {
        (0..100).for_each(|_| drop(black_box(Vec::<u8>::with_capacity(1 << 20))));
        replace_head(list);
    };
    for mut trial in [boxed(replace_head), boxed(churn_first)] {
        trial.runner.limit_memory(32 << 20);
        for _ in 0..3 {
            assert_eq!(trial.run(&[]), Outcome::Returned);
            assert_eq!(trial.origins(), [Some(1), None, Some(3), Some(4)]);
        }
    }
}

#[test]
fn a_warm_runner_does_not_allocate() {
    let mut trial = boxed(replace_head);
    (0..2).for_each(|_| assert_eq!(trial.run(&[]), Outcome::Returned));
    let allocated = ALLOCATED.get();
    (0..10).for_each(|_| assert_eq!(trial.run(&[]), Outcome::Returned));
    assert_eq!(ALLOCATED.get(), allocated);
}

#[test]
fn allocation_fails_past_the_limit() {
    let mut trial = Trial::new(0, || {
        black_box(&mut Vec::<u8>::new()).try_reserve(2000).is_ok()
    });
    for (limit, succeeds) in [(1000, 0), (3000, 1)] {
        trial.runner.limit_memory(limit);
        assert_eq!(trial.run(&[]), Outcome::Returned);
        assert_eq!(trial.after.get(ObjectId::ROOT, 0), Int(succeeds));
    }
}

#[test]
fn the_subject_may_free_and_add_raw_nodes() {
    let mut trial = raw(|list| {
        free(list.unlink());
        list.push();
    });
    assert_eq!(trial.run(&[]), Outcome::Returned);
    assert_eq!(trial.origins(), [Some(1), None, Some(3), Some(4)]);
}

#[test]
fn a_dangling_pointer_is_not_followed() {
    let dangling = Fault::Dangling(Place {
        object: ObjectId(1),
        field: 0,
    });
    assert_eq!(raw(|list| free(list.0)).fault(&[]), dangling);
    assert_eq!(
        raw(|list| list.0 = NonNull::dangling().as_ptr()).fault(&[]),
        dangling
    );
}

#[test]
fn lost_nodes_are_leaks() {
    assert_eq!(raw(|list| _ = list.unlink()).fault(&[]), leak(&[2], 0));
    assert_eq!(
        boxed(|list| std::mem::forget(list.0.take())).fault(&[]),
        leak(&[2, 3, 4], 0)
    );
    let mut trial = raw(|list| {
        list.push();
        black_box(list.unlink());
    });
    assert_eq!(trial.fault(&[]), leak(&[], 1));
    trial.runner.report_leaks(false);
    assert_eq!(trial.run(&[]), Outcome::Returned);
}

#[test]
fn a_drop_that_stops_early_leaks() {
    #[derive(Relational)]
    struct Lazy(*mut Link);
    impl Drop for Lazy {
        fn drop(&mut self) {
            free(self.0);
        }
    }
    assert_eq!(
        three_nodes(["Lazy", "Link"], 1, |_: &Lazy| ()).fault(&[]),
        leak(&[3, 4], 0)
    );
}

#[test]
fn a_node_that_the_caller_holds_is_no_leak() {
    let mut trial = three_nodes(
        ["RawList", "Link"],
        2,
        |list: &mut RawList, _: NonNull<Link>| {
            list.unlink();
        },
    );
    assert_eq!(trial.run(&[object(1), object(2)]), Outcome::Returned);
    assert_eq!(trial.origins(), [1, 3, 4, 2].map(Some));
    let mut trial = three_nodes(["RawList", "Link"], 1, RawList::unlink);
    assert_eq!(trial.run(&[]), Outcome::Returned);
}

#[test]
fn a_second_free_is_caught() {
    let mut trial = raw(|list| {
        let link = list.unlink();
        free(link);
        free(link);
    });
    assert_eq!(
        trial.fault(&[]),
        Fault::DoubleFree {
            object: Some(ObjectId(2))
        }
    );
    // SAFETY: none; the allocator holds the buffer back.
    let mut trial = Trial::new(0, || unsafe { drop(ptr::read(&black_box(vec![1u8]))) });
    assert_eq!(trial.fault(&[]), Fault::DoubleFree { object: None });
}

#[test]
fn a_cycle_of_boxes_is_not_dropped() {
    let mut trial = boxed(|list| {
        // SAFETY: none; the runner must forget the list.
        let copy = unsafe { ptr::read(&list.0) };
        list.0.as_mut().unwrap().1 = copy;
    });
    assert_eq!(
        trial.fault(&[]),
        Fault::SharedBox(Place {
            object: ObjectId(2),
            field: 1
        })
    );
}

#[test]
fn only_the_subjects_own_rc_cycle_is_a_leak() {
    #[derive(Relational)]
    struct Ring(Option<Rc<RefCell<Ring>>>);
    let mut trial = Trial::new(1, |ring: Rc<RefCell<Ring>>| {
        ring.borrow_mut().0 = Some(ring.clone())
    });
    let ring = trial.add("Ring", &[]);
    assert_eq!(trial.fault(&[ring]), leak(&[1], 0));
    trial.fill(ObjectId(1), &[ring]);
    assert_eq!(trial.run(&[]), Outcome::Returned);
}

#[test]
fn an_rc_that_the_subject_keeps_is_not_freed() {
    thread_local!(static KEPT: RefCell<Vec<Rc<(u8,)>>> = const { RefCell::new(Vec::new()) });
    let mut trial = Trial::new(1, |shared: Rc<(u8,)>| {
        KEPT.with_borrow_mut(|kept| kept.push(shared))
    });
    trial.runner.report_leaks(false);
    let shared = trial.add("Tuple_u8", &[]);
    for value in 0..3 {
        trial.fill(ObjectId(1), &[Int(value)]);
        assert_eq!(trial.run(&[shared]), Outcome::Returned);
    }
    assert_eq!(KEPT.take(), [(0,), (1,), (2,)].map(Rc::new));
}

#[test]
fn a_precondition_never_drops_a_broken_raw_structure() {
    // SAFETY: the list has three nodes.
    let ends = Predicate::new(|list: &RawList| unsafe { (*(*(*list.0).1).1).1.is_null() });
    let mut trial = raw(|_| ());
    assert_eq!(trial.runner.holds(&ends, &trial.before), Ok(Some(true)));
    trial.fill(ObjectId(4), &[Int(1), object(2)]);
    let blocks = live_blocks();
    assert_eq!(trial.runner.holds(&ends, &trial.before), Ok(Some(false)));
    assert!(live_blocks() <= blocks);
}

#[test]
fn a_panic_outranks_what_it_leaves_behind() {
    let mut trial = raw(|list| panic!("lost {}", list.unlink().is_null()));
    let message = "lost false".to_owned();
    assert_eq!(
        trial.fault(&[]),
        Fault::Panic {
            phase: Phase::Call,
            message
        }
    );
}

/// It has no `Drop`, so its nodes are nobody's to free.
#[derive(Relational)]
struct Loose(*mut Link);

thread_local!(static HELD: RefCell<Vec<&'static Link>> = const { RefCell::new(Vec::new()) });

fn hold(link: Box<Link>) -> *mut Link {
    let link: &'static Link = Box::leak(link);
    untracked(|| HELD.with_borrow_mut(|held| held.push(link)));
    ptr::from_ref(link).cast_mut()
}

/// A block that was freed is handed out again at once, so each would be the same one.
fn assert_still_held(count: usize) {
    let addresses = HELD
        .take()
        .into_iter()
        .map(|link| ptr::from_ref(link).addr());
    assert_eq!(
        std::collections::BTreeSet::from_iter(addresses).len(),
        count
    );
}

#[test]
fn a_node_from_box_leak_is_no_leak_and_is_not_freed() {
    let push = |list: &mut Loose| list.0 = hold(Box::new(Link(9, list.0)));
    let mut trial = three_nodes(["Loose", "Link"], 1, push);
    (0..20).for_each(|_| assert_eq!(trial.run(&[]), Outcome::Returned));
    assert_still_held(20);

    let mut trial = Trial::new(1, hold);
    let link = trial.add("Link", &[Int(1)]);
    (0..20).for_each(|_| assert_eq!(trial.run(&[link]), Outcome::Returned));
    assert_still_held(20);
}

#[test]
fn a_lost_node_is_a_leak_beside_one_that_is_left_alone() {
    let replace = |list: &mut Loose| list.0 = Box::into_raw(Box::new(Link(9, ptr::null_mut())));
    assert_eq!(
        three_nodes(["Loose", "Link"], 1, replace).fault(&[]),
        leak(&[2, 3, 4], 0)
    );
}

#[test]
fn what_a_precondition_takes_is_not_freed() {
    let keeps = Predicate::new(|link: Box<Link>| !hold(link).is_null());
    let mut trial = Trial::new(1, |_: Box<Link>| ());
    let link = trial.add("Link", &[Int(1)]);
    trial.fill(ObjectId::ROOT, &[link]);
    (0..20).for_each(|_| assert_eq!(trial.runner.holds(&keeps, &trial.before), Ok(Some(true))));
    assert_still_held(20);
}

#[test]
fn a_key_that_leads_to_a_weak_pointer_needs_a_promise() {
    use smallscope_runtime::{Function, Model, Via};
    #[derive(Relational)]
    struct Child(std::rc::Weak<(u8,)>);
    impl Model for Child {
        type Real = ();
        fn into_real(self) {}
        fn from_real((): &()) -> Self {
            Child(std::rc::Weak::new())
        }
    }
    #[derive(Relational)]
    #[relational(unsafe(valid_pointers))]
    struct Promised(Via<Child>);
    assert!(
        Function::new(&["a"], |_: Via<Child>| ()).is_err_and(|error| error.0.contains("`Weak`"))
    );
    assert!(Function::new(&["a"], |_: Promised| ()).is_ok());
    assert!(Function::new(&["a"], |_: u8| Via::<Child>(())).is_ok());
}
