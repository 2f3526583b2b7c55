use crate::{passes, smallest};

#[test]
fn quicksort_passes_on_every_order() {
    // The ordered Bell numbers.
    passes("sort::quicksort", 6, 1 + 1 + 3 + 13 + 75 + 541 + 4683);
}

#[test]
fn skipping_after_ties_needs_a_tie_and_two_greater_keys() {
    smallest(
        "sort::quicksort_skipping_after_ties",
        &["(size 4)", "[0, 0, 1, 2]"],
    );
}
