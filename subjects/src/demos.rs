//! The checks that `smallscope demo` offers.

use crate::conference::Part;
use crate::demo::Expected::{Fail, Pass};
use crate::demo::{Demo, demo, sequences};
#[cfg(unix)]
use crate::posix;
use crate::{
    avl, btree, conference, dlist, expr, heap, ins, list, lru, meta, rbtree, rctree, sort,
    union_find,
};

/// One line for each demo, in the order of the table.
#[rustfmt::skip]
pub const DEMOS: &[Demo] = &[
    demo("list::merge_sort", 4, Pass, list::checks::merge_sort).in_paper(42, 42, 17),
    demo("list::merge_sort_reversed", 4, Fail, list::checks::merge_sort_reversed).in_paper(42, 0, 7),
    demo("list::merge_sort_paper_spec", 4, Pass, list::checks::merge_sort_paper_spec),
    demo("rbtree::insert", 5, Pass, rbtree::checks::insert),
    demo("rbtree::remove", 5, Pass, rbtree::checks::remove).in_paper(54, 54, 44),
    demo("rbtree::remove_swapped_colors", 5, Fail, rbtree::checks::remove_swapped_colors).in_paper(54, 30, 13),
    demo("ins::wildcard_claim", 3, Fail, ins::checks::wildcard_claim).in_paper(12, 10, 15),
    demo("ins::monotonic_addition", 4, Fail, ins::checks::monotonic_addition).in_paper(160, 150, 23),
    demo("ins::lookup_original", 3, Fail, ins::checks::lookup_original).in_paper(16, 10, 14),
    demo("ins::lookup_corrected", 3, Pass, ins::checks::lookup_corrected).in_paper(16, 16, 6),
    demo("meta::solve", 2, Pass, meta::checks::solve),
    demo("meta::solve_without_separator", 2, Fail, meta::checks::solve_without_separator).in_paper(12, 6, 30),
    demo("sort::quicksort", 6, Pass, sort::checks::quicksort),
    demo("sort::quicksort_skipping_after_ties", 6, Fail, sort::checks::quicksort_skipping_after_ties),
    demo("rbtree::insert_any_key", 7, Pass, rbtree::checks::insert_any_key),
    demo("rbtree::remove_any_key", 7, Pass, rbtree::checks::remove_any_key),
    demo("dlist::insert", 4, Pass, dlist::checks::insert),
    demo("dlist::remove", 4, Pass, dlist::checks::remove),
    demo("dlist::split_off", 4, Pass, dlist::checks::split_off),
    demo("dlist::split_off_stale_prev", 4, Fail, dlist::checks::split_off_stale_prev),
    demo("rctree::append", 5, Pass, rctree::checks::append),
    demo("rctree::append_shallow_check", 5, Fail, rctree::checks::append_shallow_check),
    demo("avl::insert", 4, Pass, avl::checks::insert),
    demo("avl::insert_single_rotation", 4, Fail, avl::checks::insert_single_rotation),
    demo("avl::remove", 4, Pass, avl::checks::remove),
    demo("heap::push", 4, Pass, heap::checks::push),
    demo("heap::pop", 5, Pass, heap::checks::pop),
    demo("heap::pop_ignoring_only_child", 5, Fail, heap::checks::pop_ignoring_only_child),
    demo("union_find::find", 4, Pass, union_find::checks::find),
    demo("union_find::union", 4, Pass, union_find::checks::union),
    demo("union_find::union_linking_element", 4, Fail, union_find::checks::union_linking_element),
    demo("lru::get", 3, Pass, lru::checks::get),
    demo("lru::put", 3, Pass, lru::checks::put),
    demo("lru::put_without_refresh", 3, Fail, lru::checks::put_without_refresh),
    demo("btree::insert", 5, Pass, btree::checks::insert),
    demo("btree::insert_median_last", 5, Fail, btree::checks::insert_median_last),
    demo("btree::remove", 5, Pass, btree::checks::remove),
    demo("expr::simplify", 4, Pass, expr::checks::simplify),
    demo("expr::simplify_zero_minus", 4, Fail, expr::checks::simplify_zero_minus),
    #[cfg(unix)] demo("posix::rmdir", 3, Pass, posix::checks::rmdir),
    #[cfg(unix)] demo("posix::rmdir_unlinking_files", 2, Fail, posix::checks::rmdir_unlinking_files),
    #[cfg(unix)] demo("posix::chdir", 3, Pass, posix::checks::chdir),
    #[cfg(unix)] demo("posix::chdir_in_two_steps", 2, Fail, posix::checks::chdir_in_two_steps),
    #[cfg(unix)] demo("posix::chmod", 3, Pass, posix::checks::chmod),
    #[cfg(unix)] demo("posix::chmod_by_opening", 2, Fail, posix::checks::chmod_by_opening),
    #[cfg(unix)] demo("posix::umask", 2, Pass, posix::checks::umask),
    #[cfg(unix)] demo("posix::umask_without_execute", 2, Fail, posix::checks::umask_without_execute),
    sequences("lru::against_model", 5, Pass, lru::sequences::against_model),
    sequences("lru::against_model_without_refresh", 5, Fail, lru::sequences::against_model_without_refresh),
    sequences("conference::entity", 3, Pass, |name, _| conference::checks::with_walks(name, None)),
    sequences("conference::purpose", 1, Pass, conference::checks::purpose),
    sequences("conference::no_answer", 2, Fail, |name, _| conference::checks::with_walks(name, Some(Part::SendAnswer))),
    sequences("conference::no_engaged_check", 3, Fail, |name, _| conference::checks::with_walks(name, Some(Part::CheckEngaged))),
    sequences("conference::stale_partners", 2, Fail, |name, _| conference::checks::with_walks(name, Some(Part::ClearPartners))),
];
