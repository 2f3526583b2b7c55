//! The sorts on every order of keys, with assertions and no spec.

use smallscope::Check;
use smallscope::probe::Key;

use super::assert_sorts;

pub fn quicksort(name: &str) -> Check {
    sorts(name, super::quicksort)
}

pub fn quicksort_skipping_after_ties(name: &str) -> Check {
    sorts(name, super::quicksort_skipping_after_ties)
}

fn sorts(name: &str, sort: fn(&mut [Key])) -> Check {
    Check::new(name, &["items"], move |items: &[Key]| {
        assert_sorts(sort, items)
    })
}
