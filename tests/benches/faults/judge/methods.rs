//! Each public method of the subjects, with the conditions that judge it.

use std::time::Duration;

use smallscope::{Check, Subject};
use smallscope_specs::{LIST, RBTREE, Spec};
use smallscope_subjects::list::List;
use smallscope_subjects::rbtree::Tree;

const HANG_AFTER: Duration = Duration::from_millis(500);

pub fn of_list() -> Vec<Check> {
    fn check<M>(name: &str, parameters: &[&str], method: impl Subject<M>) -> Check {
        with_spec(
            Check::new(name, parameters, method),
            LIST,
            include_str!("list.als"),
        )
    }
    let items = |list: &List| Vec::from_iter(list.iter());
    vec![
        check("merge_sort", &["list"], List::merge_sort).post("sortPost"),
        check("iter", &["list"], items).post("iterPost"),
        check("push_front", &["list", "item"], List::push_front).post("pushPost"),
    ]
}

pub fn of_tree() -> Vec<Check> {
    fn check<M>(name: &str, parameters: &[&str], method: impl Subject<M>) -> Check {
        with_spec(
            Check::new(name, parameters, method),
            RBTREE,
            include_str!("rbtree.als"),
        )
    }
    vec![
        check("insert", &["tree", "k"], Tree::insert).post("insertPost"),
        check("remove", &["tree", "k"], Tree::remove).post("removePost"),
        check("contains", &["tree", "k"], Tree::contains).post("saysIfFound"),
        check("len", &["tree"], Tree::len).post("lenPost"),
        check("is_empty", &["tree"], Tree::is_empty).post("isEmptyPost"),
    ]
}

fn with_spec(check: Check, spec: Spec, more: &str) -> Check {
    check
        .spec_text(spec.name, &format!("{}\n{more}", spec.text))
        .invariant("repOk")
        .threads(1)
        .hang_after(HANG_AFTER)
}
