//! Which sequences are run: renaming, purposes and walks.

use std::collections::{BTreeSet, VecDeque};
use std::time::Duration;

use smallscope::Relational;

use super::{by_length, failed, lengths, passed, queue, queue_with, sequences, words};
use crate::support::assert_says;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Relational)]
enum Name {
    A,
    B,
    C,
}

#[derive(Relational)]
enum Greeting {
    One(Name),
}

#[derive(Relational)]
enum Meeting {
    Some(BTreeSet<Name>),
}

#[test]
fn sequences_of_names_are_counted_by_set_partitions() {
    let check = sequences("names", || (), |(): &mut (), _: Greeting| ());
    assert_eq!(by_length(&passed(check.clone())), [1, 3, 9, 27, 81, 243]);
    // Partitions into at most three blocks.
    let report = passed(check.interchangeable("Name"));
    assert_eq!(by_length(&report), [1, 1, 2, 5, 14, 41]);
}

#[test]
fn sequences_of_sets_are_counted_up_to_renaming() {
    // A sequence of sets is known, up to renaming, by the multiset of its names' memberships.
    let class = |sets: Vec<usize>| {
        let memberships = |name: usize| sets.iter().map(|&set| set >> name & 1).collect::<Vec<_>>();
        let mut names = [0, 1, 2].map(memberships);
        names.sort();
        names
    };
    let count = |length| words(8, length).map(class).collect::<BTreeSet<_>>().len() as u64;
    let check = sequences("sets", || (), |(): &mut (), _: Meeting| ());
    let report = passed(check.interchangeable("Name").scope(3));
    assert_eq!(by_length(&report), (0..=3).map(count).collect::<Vec<_>>());
}

#[derive(Relational)]
enum Lease {
    Take,
    Return(Name),
}

#[test]
fn a_name_in_an_output_is_set_apart_from_the_others() {
    let step = |lent: &mut Option<Name>, call| match call {
        Lease::Take => Some(*lent.insert(Name::C)),
        Lease::Return(name) => lent
            .filter(|&lent| lent == name)
            .map(|_| panic!("it is back")),
    };
    let (_, calls) = failed(sequences("lease", || None, step).interchangeable("Name"));
    assert_eq!(calls, "Take; Return(C)");
}

#[test]
fn a_walk_notices_that_names_are_not_interchangeable() {
    let step = |(): &mut (), Greeting::One(name)| assert!(name != Name::C);
    let check = sequences("names", || (), step).interchangeable("Name");
    let (report, calls) = failed(check.depth(2).walks(1, 30));
    assert_eq!(calls, "One(C)");
    assert_says(report, &["treats interchangeable values unalike"]);
}

#[test]
fn a_purpose_selects_the_sequences_that_meet_it_and_their_prefixes() {
    let meets = |calls: &Vec<usize>| {
        calls.last() == Some(&2) && lengths(calls).is_some_and(|before| before.last() == Some(&3))
    };
    let selected: Vec<Vec<usize>> = (0..=6)
        .flat_map(|length| words(3, length))
        .filter(meets)
        .collect();
    let count = |length| {
        let prefixes = selected.iter().filter_map(|calls| calls.get(..length));
        prefixes.collect::<BTreeSet<_>>().len() as u64
    };
    let report = passed(queue(VecDeque::pop_front).purpose("popsOfThree").depth(6));
    assert_eq!(by_length(&report), (0..=6).map(count).collect::<Vec<_>>());
    let met = format!("met by the last call of {} inputs", selected.len());
    assert_says(report, &["only those that can lead to popsOfThree", &met]);
}

#[test]
fn a_purpose_steers_to_a_failure() {
    let (_, calls) = failed(queue(VecDeque::pop_back).purpose("popsOfThree").depth(4));
    assert_eq!(
        calls,
        "Push { item: 0 }; Push { item: 0 }; Push { item: 1 }; Pop"
    );
}

fn loses_the_sixth(queue: &mut VecDeque<u8>) -> Option<u8> {
    queue.pop_front().filter(|_| queue.len() != 5)
}

#[test]
fn a_failed_walk_is_shortened_and_depends_only_on_its_seed() {
    let _ = passed(queue(loses_the_sixth));
    let walked = |seed| {
        failed(
            queue(loses_the_sixth)
                .walks(20, 60)
                .seed(seed)
                .in_process(true),
        )
    };
    let reports = [1, 1, 2].map(|seed| {
        let (report, calls) = walked(seed);
        assert_eq!(calls, "Push { item: 0 }; ".repeat(6) + "Pop");
        assert_says(
            &report,
            &["shortened to 7; a shorter sequence past the depth may"],
        );
        report
            .notes()
            .collect::<String>()
            .replace(&format!("seed {seed}"), "")
    });
    assert_eq!(reports[0], reports[1]);
    assert_ne!(reports[0], reports[2]);
}

#[test]
fn a_timeout_is_no_pass() {
    for timeout in [0, 50].map(Duration::from_millis) {
        let report = queue_with(VecDeque::pop_front)
            .depth(40)
            .timeout(timeout)
            .run()
            .unwrap();
        assert!(!report.is_complete() && !report.is_pass(), "{report}");
    }
}
