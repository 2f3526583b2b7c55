//! Order, threads, shards, panics and timeouts.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use smallscope::{Check, Counterexample, Report};

use crate::support::{List, Testing, assert_says, on_list, sequences};

/// Fails in two places, and only on some lists of three nodes or more.
fn fussy() -> Check {
    Check::new("fussy", &["list"], |list: &List| {
        let elems = list.elems();
        assert!(elems.get(2) != Some(&3), "a third element of 3");
        assert!(elems.len() < 4 || elems[0] != 1);
    })
}

#[test]
fn every_input_is_run_once_smallest_first() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&seen);
    let check = Check::new("log", &["list"], move |list: &List| {
        log.lock().unwrap().push(list.elems())
    });
    check
        .in_process(true)
        .allow_leaks(true)
        .threads(1)
        .passes(3);
    let seen = seen.lock().unwrap();
    assert_eq!(seen.len() as u64, sequences(3, 3));
    assert!(seen.is_sorted_by(|first, second| (first.len(), first) < (second.len(), second)));
}

#[test]
fn a_run_stops_at_the_smallest_counterexample() {
    let report = fussy().report(4);
    assert_eq!((report.inputs(), report.failed()), (sequences(4, 2) + 4, 1));
    assert!(report.is_complete());
    assert_says(
        report,
        &["a third element of 3", "running.rs:", "[0, 0, 3]"],
    );
}

#[test]
fn panics_are_grouped_by_site() {
    let report = fussy().keep_going(true).max_counterexamples(3).report(4);
    let counts: Vec<u64> = report
        .summary()
        .causes
        .iter()
        .map(|cause| cause.failed)
        .collect();
    assert_eq!(counts, [16 + 64, 48]);
    assert_eq!(report.counterexamples().len(), 3);
}

/// All the slow inputs are in the first cube.
fn lopsided(run: impl Fn(u8) + Send + Sync + 'static) -> Check {
    let subject = move |cube: u8, position: u8| {
        if cube == 0 {
            run(position);
        }
    };
    let check = Check::new("lopsided", &["cube", "position"], subject);
    check.values("cube", 0..64).values("position", 0..100)
}

#[test]
fn a_thread_that_runs_dry_takes_a_share_of_a_slow_cube() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&seen);
    let check = lopsided(move |position| {
        let (own, mut log) = (std::thread::current().id(), log.lock().unwrap());
        log.push((position, own));
        let is_alone = log.iter().all(|&(_, thread)| thread == own);
        drop(log);
        if is_alone {
            std::thread::sleep(Duration::from_millis(100));
        }
    });
    check
        .in_process(true)
        .threads(2)
        .allow_leaks(true)
        .passes(1);
    let mut seen = seen.lock().unwrap();
    seen.sort_by_key(|&(position, _)| position);
    assert!(seen.iter().map(|&(position, _)| position).eq(0..100));
    assert!(seen.iter().any(|&(_, thread)| thread != seen[0].1));
}

#[cfg(unix)]
#[test]
fn shares_of_a_cube_give_the_single_runs_report() {
    for keep_going in [false, true] {
        let check = |threads| {
            let check = lopsided(|position| {
                std::thread::sleep(Duration::from_millis(2));
                assert!(position < 40 || position % 7 != 0);
                if position == 60 {
                    std::process::abort();
                }
            });
            (check
                .keep_going(keep_going)
                .max_counterexamples(5)
                .threads(threads))
            .report(1)
        };
        let single = check(1);
        assert_eq!(single.failed(), if keep_going { 9 + 1 } else { 1 });
        assert_eq!(check(4).to_string(), single.to_string());
    }
}

#[test]
fn threads_and_shards_give_the_single_runs_report() {
    for keep_going in [false, true] {
        let check = || fussy().keep_going(keep_going).max_counterexamples(20);
        let single = check().threads(1).report(4);
        assert_eq!(check().threads(3).report(4), single);
        let shards: Vec<Report> = (1..=3)
            .map(|index| check().shard(index, 3).report(4))
            .collect();
        assert_eq!(Report::merge(&shards).unwrap(), single);
    }
}

#[test]
fn only_the_shards_of_one_run_merge() {
    let shard = |index, scope| on_list().shard(index, 2).report(scope);
    assert!(Report::merge(&[shard(1, 2)]).is_err());
    assert!(Report::merge(&[shard(1, 2), shard(1, 2)]).is_err());
    assert!(Report::merge(&[shard(1, 2), shard(2, 1)]).is_err());
}

#[test]
fn only_the_merge_finds_a_precondition_empty() {
    let shards = [1, 2].map(|index| {
        on_list()
            .with("pred pre[list: List] { no List }")
            .shard(index, 2)
            .report(2)
    });
    assert_says(Report::merge(&shards).unwrap_err(), &["no input"]);
}

#[test]
fn a_timeout_is_never_a_pass() {
    let report = on_list().timeout(Duration::ZERO).report(3);
    assert!(!report.is_pass() && !report.is_complete());
    assert_says(report, &["INCOMPLETE", "finished: no size"]);
}

#[test]
fn an_interrupt_says_which_sizes_were_finished() {
    let interrupt = smallscope_translate::Interrupt::default();
    let raised = interrupt.clone();
    let check = Check::new("slow", &["list"], move |list: &List| {
        if list.elems().len() == 2 {
            raised.raise();
        }
    });
    assert_says(
        check.in_process(true).interrupt(interrupt).report(3),
        &["INCOMPLETE", "finished: every size up to 1"],
    );
}

#[test]
fn a_counterexample_survives_json() {
    let check = Check::new(
        "wide",
        &["n", "word", "letter"],
        |n: i128, _: String, _: char| n - 1,
    )
    .values("n", [i128::MAX])
    .values("word", ["<\"&\n"]);
    let report = check
        .with("pred post[n, result: Int] { result = n }")
        .report(1);
    let original = &report.counterexamples()[0];
    assert_eq!(
        &serde_json::from_str::<Counterexample>(&original.to_json()).unwrap(),
        original
    );
    assert_eq!(
        Report::from_json(&serde_json::from_str(&report.to_json()).unwrap()).unwrap(),
        report
    );
}

#[test]
fn the_first_set_or_map_of_a_size_has_the_smallest_keys() {
    use std::collections::{BTreeMap, BTreeSet};

    let ints = |set: BTreeSet<u8>| assert!(set.len() < 2, "got {set:?}");
    let texts = |set: BTreeSet<String>| assert!(set.len() < 2, "got {set:?}");
    let boxes = |map: BTreeMap<u8, Box<(u8,)>>| assert!(map.len() < 2, "got {map:?}");
    for (check, first) in [
        (Check::new("test", &["items"], ints), "got {0, 1}"),
        (Check::new("test", &["items"], texts), r#"got {"", "a"}"#),
        (
            Check::new("test", &["items"], boxes),
            "got {0: (0,), 1: (0,)}",
        ),
    ] {
        assert_says(check.report(4), &[first]);
    }
}

#[test]
fn an_error_that_nothing_reads_is_noted() {
    let check = || Check::new("parse", &["x"], |x: u8| if x > 0 { Err(x) } else { Ok(()) });
    assert_says(check().report(2), &["note: ", "an `Err` passes"]);
    let optional = Check::new("get", &["x"], |x: u8| x.checked_sub(1));
    assert_eq!(optional.report(2).notes().count(), 0);
    let judged = check()
        .spec_text("s.als", "pred fine[result: Result] { result in Ok' }")
        .post("fine")
        .report(2);
    assert_eq!((judged.failed(), judged.notes().count()), (1, 0));
}

#[derive(smallscope::Relational)]
struct Mixed {
    first: Option<u8>,
    items: Vec<u8>,
    flag: bool,
    last: Option<u8>,
}

/// The judge keeps the state before from one input to the next, also past inputs that it never sees.
#[test]
fn each_input_is_judged_on_its_own_state_before() {
    let spec = "pred post[m: Mixed] {
        m.first' = m.first and m.items' = m.items and m.flag' = m.flag and m.last' = m.last
    }";
    let all = 4 * sequences(3, 3) * 2 * 4;
    let untouched = || Check::new("untouched", &["m"], |_: &mut Mixed| {}).with(spec);
    assert_eq!(untouched().passes(3), all);
    let is_wanted = |m: &Mixed| m.last.is_some() && m.first != Some(1);
    assert_eq!(untouched().pre_fn(is_wanted).passes(3), all / 16 * 9);
    let clears = Check::new("clears", &["m"], |m: &mut Mixed| m.last = None).with(spec);
    assert_eq!(clears.keep_going(true).report(3).failed(), all / 4 * 3);
}
