//! Two of the demos, against plain Rust that asserts the same conditions of the same code.

use smallscope_plan::settings::{Settings, SpecSource};
use smallscope_runtime::{Function, SetupError};
use smallscope_specs::{LIST, RBTREE};
use smallscope_subjects::Demo;
use smallscope_subjects::list::List;
use smallscope_subjects::rbtree::Tree;
use smallscope_translate::Problem;

use super::shapes::{Step, any_shape, for_each_red_black, is_increasing, is_red_black};
use super::{Posed, Tally, Workload, any_word, for_each_word};
use crate::engine::problem_of;

pub const MERGE_SORT: Workload = Workload {
    name: "merge_sort",
    title: "`demo list::merge_sort --scope {}`",
    size: 7,
    korat: None,
    ours: |scope| {
        Box::new(PosedDemo {
            name: "list::merge_sort",
            scope,
            function: Function::new(&["list"], List::merge_sort),
            spec: (LIST.name, LIST.text),
            post: "sortPost",
        })
    },
    candidate: |n, choices, tally| {
        let length = choices.r#gen(n);
        check_sort(&any_word(choices, length, n), tally);
    },
    generate: |n, tally| {
        for length in 0..=n {
            for_each_word(length, |_| 0..n, |elems| check_sort(elems, tally));
        }
    },
};

pub const REMOVE: Workload = Workload {
    name: "rbtree_remove",
    title: "`demo rbtree::remove --scope {}`",
    size: 10,
    korat: None,
    ours: |scope| {
        Box::new(PosedDemo {
            name: "rbtree::remove",
            scope,
            function: Function::new(&["tree", "k"], Tree::remove),
            spec: (RBTREE.name, RBTREE.text),
            post: "removePost",
        })
    },
    candidate: |n, choices, tally| {
        let size = choices.r#gen(n);
        let (steps, keys) = (any_shape(choices, size, true), any_word(choices, size, n));
        if is_increasing(&keys) && is_red_black(&steps, false) {
            check_removals(&steps, &keys, n, tally);
        }
    },
    generate: |n, tally| {
        let larger = |keys: &[usize]| keys.last().map_or(0, |last| last + 1)..n;
        for size in 0..=n {
            for_each_red_black(size, false, |steps| {
                for_each_word(size, larger, |keys| check_removals(steps, keys, n, tally));
            });
        }
    },
};

/// A demo, with its function and conditions stated again for the column that needs the bare CNF.
struct PosedDemo {
    name: &'static str,
    scope: usize,
    function: Result<Function, SetupError>,
    /// Its name and its text.
    spec: (&'static str, &'static str),
    post: &'static str,
}

impl Posed for PosedDemo {
    fn run(self: Box<Self>) -> u64 {
        let demo = Demo::named(self.name).expect("it is a demo");
        let report = demo.check(self.scope).threads(1).run();
        let report = report.unwrap_or_else(|why| panic!("{why}"));
        assert!(report.is_pass(), "{report}");
        report.inputs()
    }

    fn problem(&self) -> Problem {
        let (name, text) = (self.spec.0.to_owned(), self.spec.1.to_owned());
        let settings = Settings {
            spec: Some(SpecSource::Text { name, text }),
            invariants: vec!["repOk".to_owned()],
            posts: vec![self.post.to_owned()],
            scope: self.scope,
            ..Settings::default()
        };
        let function = self.function.as_ref().expect("its types are supported");
        problem_of(function.schema(), &settings)
    }
}

/// Boxes cannot form a cycle, which leaves the order and the count of each element.
fn check_sort(elems: &[usize], tally: &mut Tally) {
    let (mut list, mut surplus) = (List::default(), [0i8; 32]);
    for &elem in elems.iter().rev() {
        list.push_front(elem as i32);
        surplus[elem] += 1;
    }
    list.merge_sort();
    assert!(list.iter().is_sorted());
    list.iter().for_each(|elem| surplus[elem as usize] -= 1);
    assert_eq!(surplus, [0; 32]);
    tally.take(list);
}

fn check_removals(steps: &[Step], keys: &[usize], scope: usize, tally: &mut Tally) {
    let keys: Vec<i32> = keys.iter().map(|&key| key as i32).collect();
    let mut left = Vec::with_capacity(keys.len());
    for removed in 0..scope as i32 {
        let mut tree = Tree::from_plan(steps, &keys);
        assert_eq!(tree.remove(removed), keys.contains(&removed));
        tree.assert_valid(&mut left);
        assert!(left.iter().eq(keys.iter().filter(|&&key| key != removed)));
        tally.take(tree);
    }
}
