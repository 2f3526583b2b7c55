//! Two circular doubly linked lists: one of shared objects, and one of sorted integers.

use std::ptr::NonNull;
use std::rc::Rc;

use smallscope::Relational;

use super::{KoratExample, Tally, Workload, allocate, any_word, for_each_word, inputs};

/// In a plan, 0 stands for no element, and the objects are numbered as they first occur.
pub const DOUBLY_LINKED_LIST: Workload = Workload {
    name: "doubly_linked_list",
    title: "Doubly linked lists, up to {} entries",
    size: 10,
    korat: Some(KoratExample {
        class: "doublylinkedlist.DoublyLinkedList",
        bounds: |n| vec![0, n, n, n],
    }),
    ours: |n| Box::new(inputs::<Ring<Rc<Item>>>("doubly_linked_list", n)),
    candidate: |n, choices, tally| {
        let length = choices.r#gen(n);
        let plan = any_word(choices, length, n + 1);
        if (0..length).all(|at| next_items(&plan[..at]).contains(&plan[at])) {
            take_shared(&plan, tally);
        }
    },
    generate: |n, tally| {
        for length in 0..=n {
            for_each_word(length, next_items, |plan| take_shared(plan, tally));
        }
    },
};

pub const SORTED_LIST: Workload = Workload {
    name: "sorted_list",
    title: "Sorted lists, up to {} items",
    size: 9,
    korat: Some(KoratExample {
        class: "sortedlist.SortedList",
        bounds: |n| vec![0, n, n + 1, n],
    }),
    ours: |n| Box::new(inputs::<Ring<usize>>("sorted_list", n).scope_of("Entry", n + 1)),
    candidate: |n, choices, tally| {
        let length = choices.r#gen(n);
        let items = any_word(choices, length, n);
        if items.is_sorted() {
            take_sorted(&items, tally);
        }
    },
    generate: |n, tally| {
        for length in 0..=n {
            let from_the_last = |items: &[usize]| items.last().copied().unwrap_or(0)..n;
            for_each_word(length, from_the_last, |items| take_sorted(items, tally));
        }
    },
};

#[derive(Relational)]
struct Ring<T> {
    header: NonNull<Entry<T>>,
    size: usize,
}

#[derive(Relational)]
struct Entry<T> {
    next: NonNull<Entry<T>>,
    previous: NonNull<Entry<T>>,
    element: Option<T>,
}

#[derive(Relational)]
struct Item;

impl<T> Ring<T> {
    fn new(first: Option<T>, rest: impl Iterator<Item = Option<T>>, size: usize) -> Self {
        let entry = |element| {
            let (next, previous) = (NonNull::dangling(), NonNull::dangling());
            allocate(Entry {
                next,
                previous,
                element,
            })
        };
        let header = entry(first);
        let mut last = header;
        for mut next in rest.map(entry).chain([header]) {
            // SAFETY: both entries were just allocated, and each reference ends with its statement.
            unsafe {
                last.as_mut().next = next;
                next.as_mut().previous = last;
            }
            last = next;
        }
        Self { header, size }
    }
}

impl<T> Drop for Ring<T> {
    fn drop(&mut self) {
        let mut entry = self.header;
        loop {
            // SAFETY: each entry is a leaked box, and the walk meets it once before the header.
            entry = unsafe { Box::from_raw(entry.as_ptr()) }.next;
            if entry == self.header {
                return;
            }
        }
    }
}

fn next_items(plan: &[usize]) -> std::ops::Range<usize> {
    plan.iter().max().map_or(1..2, |newest| 0..newest + 2)
}

fn take_shared(plan: &[usize], tally: &mut Tally) {
    let count = plan.iter().copied().max().unwrap_or(0);
    let items: Vec<Rc<Item>> = (0..count).map(|_| Rc::new(Item)).collect();
    let item = |number: &usize| Some(Rc::clone(&items[number.checked_sub(1)?]));
    let mut elements = plan.iter().map(item);
    tally.take(Ring::new(elements.next().flatten(), elements, plan.len()));
}

fn take_sorted(items: &[usize], tally: &mut Tally) {
    let elements = items.iter().copied().map(Some);
    tally.take(Ring::new(None, elements, items.len()));
}
