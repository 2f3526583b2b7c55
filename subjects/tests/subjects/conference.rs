//! The entity and its variants, against a second statement of the protocol in plain Rust.

use std::collections::{BTreeMap, BTreeSet};

use smallscope_subjects::conference::checks::{conforms, of_variant};
use smallscope_subjects::conference::{
    Conference, Entity, Input, Kind, Nick, Output, Part, Peer, Text, VARIANTS,
};

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct State {
    own: Option<(Conference, Nick)>,
    partners: BTreeMap<Peer, Nick>,
    asked: BTreeSet<Peer>,
}

/// An entity, with the states that fit what it has put out.
type Pair = (Entity, BTreeSet<State>);

/// Each output that the protocol allows, with the state after. None if the input is not enabled.
#[rustfmt::skip]
fn outcomes(state: &State, input: Input) -> Vec<(Vec<Output>, State)> {
    let (mut later, partners) = (state.clone(), state.partners.keys().copied());
    let Some((here, alias)) = state.own else {
        return match input {
            Input::Join { conference, nick } => {
                later.own = Some((conference, nick));
                let joins = Peer::ALL.iter().map(|&to| Output::JoinPdu { to, conference, nick });
                vec![(joins.collect(), later)]
            }
            Input::Leave | Input::Send { .. } => vec![],
            _ => vec![(vec![], later)],
        };
    };
    match input {
        Input::Join { .. } => vec![],
        Input::Leave => vec![(partners.map(|to| Output::LeavePdu { to, conference: here }).collect(), State::default())],
        Input::Send { text } => vec![(partners.map(|to| Output::DataPdu { to, text }).collect(), later)],
        Input::GotJoin { from, conference, nick } if conference == here => {
            later.asked.remove(&from);
            let answer = vec![Output::AnswerPdu { to: from, conference, nick: alias }];
            let kept = state.partners.contains_key(&from).then(|| (answer.clone(), later.clone()));
            later.partners.insert(from, nick);
            kept.into_iter().chain([(answer, later)]).collect()
        }
        Input::GotAnswer { from, conference, nick } if conference == here => {
            later.asked.remove(&from);
            later.partners.insert(from, nick);
            vec![(vec![], later)]
        }
        Input::GotLeave { from, conference } if conference == here => {
            later.partners.remove(&from);
            vec![(vec![], later)]
        }
        Input::GotData { from, text } => match state.partners.get(&from) {
            Some(&nick) => vec![(vec![Output::Delivery { nick, text }], later)],
            None => {
                let silence = (!later.asked.insert(from)).then(|| (vec![], later.clone()));
                let join = Output::JoinPdu { to: from, conference: here, nick: alias };
                silence.into_iter().chain([(vec![join], later)]).collect()
            }
        },
        _ => vec![(vec![], later)],
    }
}

/// The inputs with each value numbered by one bit of `code`, and so all their renamings.
#[rustfmt::skip]
fn inputs_of(code: usize) -> [Input; 7] {
    let (from, conference) = (Peer::ALL[code & 1], Conference::ALL[code >> 1 & 1]);
    let (nick, text) = (Nick::ALL[code >> 2 & 1], Text::ALL[code >> 3]);
    [
        Input::Join { conference, nick }, Input::Leave, Input::Send { text },
        Input::GotJoin { from, conference, nick }, Input::GotAnswer { from, conference, nick },
        Input::GotLeave { from, conference }, Input::GotData { from, text },
    ]
}

fn inputs() -> BTreeSet<Input> {
    (0..16).flat_map(inputs_of).collect()
}

fn start(part: Option<Part>) -> Pair {
    let entity = part.map_or_else(Entity::default, Entity::without);
    (entity, [State::default()].into())
}

/// `None` if the input is not enabled. No state is left if the output is wrong.
fn step((entity, states): &Pair, input: Input) -> Option<Pair> {
    let allowed: Vec<_> = states
        .iter()
        .flat_map(|state| outcomes(state, input))
        .collect();
    let mut entity = allowed.first().map(|_| entity.clone())?;
    let outputs = entity.handle(input);
    let fitting = allowed
        .into_iter()
        .filter(|(own, _)| own.iter().eq(&outputs));
    Some((entity, fitting.map(|(_, state)| state).collect()))
}

/// Breadth-first through all pairs. As they are finite, `None` proves conformance at every depth.
fn shortest_failure(part: Option<Part>) -> Option<usize> {
    let (inputs, mut seen) = (inputs(), BTreeSet::new());
    let (mut level, mut length) = (vec![start(part)], 0);
    while !level.is_empty() {
        length += 1;
        let steps = level
            .iter()
            .flat_map(|pair| inputs.iter().filter_map(|&input| step(pair, input)));
        level = steps.filter(|pair| seen.insert(pair.clone())).collect();
        if level.iter().any(|(_, states)| states.is_empty()) {
            return Some(length);
        }
    }
    None
}

fn fails_at_its_end<'a>(part: Part, mut calls: impl Iterator<Item = &'a str>) -> bool {
    let input = |call: &str| {
        inputs()
            .into_iter()
            .find(|input| format!("{input:?}") == call)
    };
    let end = calls.try_fold(start(Some(part)), |pair, call| step(&pair, input(call)?));
    end.is_some_and(|(_, states)| states.is_empty())
}

#[test]
fn the_variants_are_of_the_three_kinds() {
    let count = |kind| {
        VARIANTS
            .iter()
            .filter(|variant| variant.kind == kind)
            .count()
    };
    assert_eq!(
        [Kind::Output, Kind::Check, Kind::Update].map(count),
        [6, 4, 17]
    );
}

#[test]
fn each_variant_is_caught_with_a_shortest_trace_or_conforms_at_every_depth() {
    assert_eq!(shortest_failure(None), None);
    let run = |variant| of_variant(variant).scope(3).run().unwrap();
    let reports = Vec::from_iter(VARIANTS.iter().map(run));
    for (variant, report) in VARIANTS.iter().zip(&reports) {
        let (part, example) = (variant.part, report.counterexamples().first());
        let shortest = shortest_failure(Some(part));
        assert_eq!(example.map(|example| example.size()), shortest, "{report}");
        assert_eq!(variant.excuse.is_some(), shortest.is_none(), "{part:?}");
        assert!(example.map_or(report.is_pass(), |example| fails_at_its_end(
            part,
            example.calls()
        )));
    }
    assert_eq!(
        reports.iter().filter(|report| report.failed() > 0).count(),
        24
    );
}

#[test]
fn the_search_alone_finds_a_shortest_trace_of_four_calls() {
    let report = conforms("entity", Some(Part::CheckLeave))
        .scope(9)
        .run()
        .unwrap();
    assert_eq!(report.counterexamples()[0].size(), 4);
    assert_eq!(shortest_failure(Some(Part::CheckLeave)), Some(4));
}

#[test]
fn each_sequence_is_run_once_up_to_renaming() {
    let inputs = Vec::from_iter(inputs());
    let position = |input: &Input| inputs.binary_search(input).unwrap();
    let mut renamed = [[0; 31]; 16];
    for (flips, code) in (0..16).flat_map(|flips| (0..16).map(move |code| (flips, code))) {
        for (old, new) in inputs_of(code).iter().zip(&inputs_of(code ^ flips)) {
            renamed[flips][position(old)] = position(new);
        }
    }
    let mut level = vec![(Vec::new(), start(None))];
    let mut classes = vec![1];
    for _ in 0..3 {
        let longer = |(calls, pair): &(Vec<usize>, Pair)| {
            let with = |(call, &input)| Some(([calls, &[call][..]].concat(), step(pair, input)?));
            inputs
                .iter()
                .enumerate()
                .filter_map(with)
                .collect::<Vec<_>>()
        };
        level = level.iter().flat_map(longer).collect();
        let is_least = |calls: &Vec<usize>| {
            (renamed.iter()).all(|images| calls.iter().map(|&call| &images[call]).ge(calls))
        };
        classes.push(level.iter().filter(|(calls, _)| is_least(calls)).count() as u64);
    }
    let report = conforms("entity", None).scope(3).run().unwrap();
    assert!(report.is_pass(), "{report}");
    let counts: Vec<u64> = report.inputs_by_size().map(|(_, inputs)| inputs).collect();
    assert_eq!(counts, classes);
}
