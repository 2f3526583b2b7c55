//! A quicksort of any ordered items.

pub(crate) mod checks;

use std::cmp::Ordering;

pub fn quicksort<T: Ord>(items: &mut [T]) {
    sort_with(items, 0);
}

/// Faulty: the item after those that equal the pivot is taken for one of them, if there are several.
pub fn quicksort_skipping_after_ties<T: Ord>(items: &mut [T]) {
    sort_with(items, 1);
}

fn sort_with<T: Ord>(items: &mut [T], skipped: usize) {
    if items.len() > 1 {
        let (less, mut greater) = partition(items);
        if greater - less > 1 {
            greater = items.len().min(greater + skipped);
        }
        sort_with(&mut items[..less], skipped);
        sort_with(&mut items[greater..], skipped);
    }
}

/// Splits the items into those below, equal to and above the first one, and returns where the equal
/// ones start and end.
fn partition<T: Ord>(items: &mut [T]) -> (usize, usize) {
    let (mut less, mut next, mut greater) = (0, 1, items.len());
    while next < greater {
        match items[next].cmp(&items[less]) {
            Ordering::Less => {
                items.swap(less, next);
                (less, next) = (less + 1, next + 1);
            }
            Ordering::Equal => next += 1,
            Ordering::Greater => {
                greater -= 1;
                items.swap(next, greater);
            }
        }
    }
    (less, greater)
}

/// Asserts that `sort` does to a copy of `items` what the standard library's sort does.
pub fn assert_sorts<T: Copy + Ord + std::fmt::Debug>(sort: fn(&mut [T]), items: &[T]) {
    let (mut sorted, mut expected) = (items.to_vec(), items.to_vec());
    sort(&mut sorted);
    expected.sort_unstable();
    assert_eq!(sorted, expected);
}
