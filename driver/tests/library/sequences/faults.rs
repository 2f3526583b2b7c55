//! Objects that panic, crash or hang, and saving their traces.

use std::collections::VecDeque;

use smallscope::Check;
use tempfile::TempDir;

use super::{Call, QUEUE, failed, passed, queue, queue_with, sequences};
use crate::support::assert_says;

const TWO_PUSHES_AND_A_POP: &str = "Push { item: 0 }; Push { item: 0 }; Pop";

#[test]
fn a_panic_fails_with_its_trace_and_site() {
    for in_process in [false, true] {
        let check = queue(|queue| queue.pop_front().inspect(|_| assert!(queue.is_empty())));
        let (report, calls) = failed(check.depth(4).in_process(in_process));
        assert_eq!(calls, TWO_PUSHES_AND_A_POP);
        assert_says(report, &["panicked in the call", "faults.rs:"]);
    }
}

#[test]
fn a_call_that_is_not_enabled_is_never_made() {
    let _ = passed(queue(|queue| Some(queue.pop_front().unwrap())).walks(5, 20));
}

#[test]
fn making_and_dropping_the_object_are_checked_too() {
    struct Full(u8);
    impl Drop for Full {
        fn drop(&mut self) {
            assert!(self.0 < 2, "too full to drop");
        }
    }
    let step = |full: &mut Full, _: Call| full.0 += 1;
    let (report, calls) = failed(sequences("full", || Full(0), step));
    assert_eq!(calls, "Push { item: 0 }; Push { item: 0 }");
    assert_says(report, &["too full to drop"]);
    let (report, calls) = failed(sequences("none", || panic!("no object"), step));
    assert_eq!(calls, "");
    assert_says(report, &["no object"]);
}

#[cfg(target_os = "linux")]
mod in_children {
    use super::*;

    fn aborts_with_two(queue: &mut VecDeque<u8>) -> Option<u8> {
        if queue.len() == 2 {
            std::process::abort();
        }
        queue.pop_front()
    }

    #[test]
    fn the_search_goes_on_after_a_crash() {
        let (report, calls) = failed(queue(aborts_with_two).depth(3).keep_going(true));
        assert_eq!(calls, TWO_PUSHES_AND_A_POP);
        assert_eq!((report.inputs(), report.failed()), (1 + 2 + 6 + 16, 4));
        assert_says(report, &["aborted in the call", "-> None"]);
    }

    #[test]
    fn a_walk_that_crashes_is_shortened() {
        let (report, calls) = failed(queue(aborts_with_two).walks(9, 30));
        assert_eq!(calls, TWO_PUSHES_AND_A_POP);
        assert_says(report, &["no shorter sequence fails"]);
    }

    #[test]
    fn an_isolated_sequence_starts_in_an_empty_directory_and_keeps_it() {
        let step = |made: &mut usize, _: Call| {
            let folder = smallscope::scratch_dir();
            assert_eq!(folder.read_dir().unwrap().count(), *made);
            std::fs::write(folder.join(made.to_string()), "").unwrap();
            *made += 1;
        };
        let check = sequences("files", || 0, step).isolated(true);
        assert_eq!(passed(check.scope(1).depth(3)).inputs(), 1 + 2 + 4 + 8);
    }

    #[test]
    fn a_hang_fails_with_its_trace() {
        let check = queue(|queue| {
            while queue.len() == 2 {
                std::thread::park();
            }
            queue.pop_front()
        });
        let (report, calls) = failed(
            check
                .depth(3)
                .hang_after(std::time::Duration::from_millis(100)),
        );
        assert_eq!(calls, TWO_PUSHES_AND_A_POP);
        assert_says(report, &["hung in the call"]);
    }
}

#[test]
fn a_trace_is_saved_and_replayed_first_at_any_scope() {
    let folder = TempDir::new().unwrap();
    let path = &folder.path().join("saved.json");
    let keeping = |check: Check| check.regressions(path);
    let (report, calls) = failed(keeping(queue(VecDeque::pop_back).depth(3)));
    assert_says(report, &["saved 1 counterexample"]);
    let text = std::fs::read_to_string(path).unwrap();

    let (report, replayed) = failed(keeping(queue(VecDeque::pop_back).scope(1)));
    assert_eq!(replayed, calls);
    assert_says(report, &["replayed 1 saved input, 1 failed"]);
    let (report, _) = failed(keeping(
        queue(VecDeque::pop_back)
            .depth(3)
            .keep_going(true)
            .max_counterexamples(1),
    ));
    assert_eq!((report.replayed(), report.failed()), (1, 2));
    assert_eq!(passed(keeping(queue(VecDeque::pop_front))).replayed(), 1);

    let narrower = QUEUE.replace("no result", "no result and item = 0");
    let narrower = queue_with(VecDeque::pop_back).spec_text("queue.als", &narrower);
    assert_says(
        passed(keeping(narrower)),
        &["NOT replayed, as its call 2 is no longer enabled"],
    );
    assert_eq!(std::fs::read_to_string(path).unwrap(), text);

    std::fs::write(path, text.replace("Pop$", "Peek$")).unwrap();
    assert_says(
        passed(keeping(queue(VecDeque::pop_front))),
        &["NOT replayed, as the types have changed"],
    );
}

#[test]
fn a_trace_of_more_objects_than_an_input_may_have_is_replayed() {
    let folder = TempDir::new().unwrap();
    let path = &folder.path().join("saved.json");
    #[derive(smallscope::Relational)]
    enum Tick {
        Once { _at: ((bool,),) },
    }
    let step = |calls: &mut u32, _: Tick| {
        *calls += 1;
        assert!(*calls < 350);
    };
    let check = sequences("test", || 0, step).depth(1).regressions(path);
    assert_says(failed(check.clone().walks(1, 350)).0, &["saved 1"]);
    assert_says(failed(check).0, &["replayed 1 saved input, 1 failed"]);
}
