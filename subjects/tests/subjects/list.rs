use smallscope::Check;
use smallscope_specs::LIST_PAPER;
use smallscope_subjects::list::List;

use crate::demo;

#[test]
fn merge_sort_sorts_every_list() {
    let report = demo("list::merge_sort").run().unwrap();
    assert!(report.is_pass());
    assert!(
        report
            .inputs_by_size()
            .eq((0..=4).map(|size| (size, 4_u64.pow(size as u32))))
    );
}

#[test]
fn the_reversed_sort_passes_only_the_constant_lists() {
    let report = demo("list::merge_sort_reversed").run().unwrap();
    assert_eq!((report.passed(), report.failed()), (1 + 4 * 4, 324));
    let text = report.to_string();
    for part in [
        "failed 1 of 3 postconditions: sorted",
        "header: [0, 1]",
        "*header: [1, 0]",
        "n.next.elem = 0",
    ] {
        assert!(text.contains(part), "{text}");
    }
}

#[test]
fn the_papers_slides_catch_each_kind_of_fault() {
    let failed = |method: fn(&mut List)| {
        let check =
            Check::new("sort", &["list"], method).spec_text(LIST_PAPER.name, LIST_PAPER.text);
        let check = check.invariant("RepOk").post("MergeSortOk").scope(3);
        crate::headline(&check.run().unwrap().counterexamples()[0])
    };
    assert_eq!(
        failed(List::merge_sort_reversed),
        "failed 1 of 3 postconditions: sorted"
    );
    assert_eq!(
        failed(|list| *list = List::default()),
        "failed 1 of 3 postconditions: output is permutation of the input"
    );
}
