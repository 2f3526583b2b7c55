//! Which outputs the states of a spec allow.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::atomic::{AtomicUsize, Ordering};

use smallscope::{Check, Relational};

use super::{Call, QUEUE, by_length, failed, lengths, passed, queue, queue_with, sequences, words};
use crate::support::assert_says;

/// The same meaning with no equation for the later state, which leaves it to the solver.
fn without_equations(spec: &str) -> String {
    let line = |line: &str| match line.trim().split_once("' = ") {
        Some((field, value)) => format!("{field}' in ({value}) and ({value}) in {field}'\n"),
        None => format!("{line}\n"),
    };
    spec.lines().map(line).collect()
}

#[test]
fn every_sequence_that_the_guards_enable_is_run_once() {
    let count = |length| words(3, length).filter_map(|calls| lengths(&calls)).count() as u64;
    let expected: Vec<u64> = (0..=5).map(count).collect();
    for spec in [QUEUE, &without_equations(QUEUE)] {
        let check = queue_with(VecDeque::pop_front).spec_text("queue.als", spec);
        assert_eq!(by_length(&passed(check.depth(5))), expected);
    }
}

#[test]
fn a_wrong_output_has_a_shortest_trace_and_names_the_conjunct() {
    for spec in [QUEUE, &without_equations(QUEUE)] {
        let check = queue_with(VecDeque::pop_back).spec_text("queue.als", spec);
        let (report, calls) = failed(check.depth(6));
        assert_eq!(calls, "Push { item: 0 }; Push { item: 1 }; Pop");
        assert_says(
            report,
            &[
                "ends in an output that no state",
                "-> Some(1)",
                "items = {0->0, 1->1}",
                "`pop: result = Queue.items.first` does not hold",
            ],
        );
    }
}

#[test]
fn a_silence_that_no_state_allows_fails() {
    let (report, calls) = failed(queue(|_| None));
    assert_eq!(calls, "Push { item: 0 }; Pop");
    assert_says(report, &["ends in a silence"]);
}

#[test]
fn a_failed_sequence_is_not_extended() {
    let (report, _) = failed(queue(|_| None).depth(3).keep_going(true));
    assert_eq!(by_length(&report), [1, 2, 6, 12]);
    assert_eq!(report.failed(), 2 + 4);
}

#[derive(Relational)]
enum Game {
    Toss,
    Look,
}

/// `look` gets the number of calls since the toss.
fn coin(look: fn(usize) -> bool) -> Check {
    let spec = "
        one sig Coin { face: lone Bool }
        pred init { no Coin.face }
        pred toss[result: lone Bool] { some Coin.face' and no result }
        pred look[result: lone Bool] { some Coin.face and Coin.face' = Coin.face and result = Coin.face }";
    let step = move |looks: &mut usize, call| {
        *looks = if matches!(call, Game::Look) {
            *looks + 1
        } else {
            0
        };
        (*looks > 0).then(|| look(*looks))
    };
    sequences("coin", || 0, step).spec_text("coin.als", spec)
}

#[test]
fn a_hidden_choice_may_go_either_way_but_only_one() {
    assert_eq!(passed(coin(|_| true)).inputs(), 32);
    assert_eq!(passed(coin(|_| false)).inputs(), 32);
    let (report, calls) = failed(coin(|looks| looks < 3));
    assert_eq!(calls, "Toss; Look; Look; Look");
    assert_says(report, &["face = True"]);
}

#[test]
fn an_object_that_varies_from_run_to_run_is_judged_on_what_it_did() {
    static TOSSES: AtomicUsize = AtomicUsize::new(0);
    let spec = "
        one sig Coin { face: lone Bool }
        pred init { no Coin.face }
        pred toss[result: Bool] { Coin.face' = result }
        pred look[result: Bool] { Coin.face = True and Coin.face' = True and result = True }";
    // Only the very first toss is `true`, so `Toss; Look` is planned and then not enabled.
    let step = |face: &mut bool, call| {
        match call {
            Game::Toss => *face = TOSSES.fetch_add(1, Ordering::Relaxed) == 0,
            Game::Look => assert!(*face),
        }
        *face
    };
    let check = sequences("coin", || false, step).spec_text("coin.als", spec);
    assert_says(
        check.depth(2).run().unwrap_err(),
        &["`Look` is never enabled"],
    );
}

#[test]
fn a_report_lists_the_states_that_still_fit() {
    let spec = "
        one sig Die { pips: Int }
        pred init { Die.pips in 1 + 2 }
        pred toss[result: Int] { Die.pips' = Die.pips and result = 0 }
        pred look[result: Int] { Die.pips' = Die.pips and result = Die.pips }";
    let check = sequences("die", || (), |(): &mut (), _: Game| 0);
    let (report, calls) = failed(check.spec_text("die.als", spec));
    assert_eq!(calls, "Look");
    assert_says(report, &["one of 2 states", "pips = 1", "pips = 2"]);
}

#[derive(Relational)]
enum Banking {
    Pay { account: u8, amount: u8 },
    Statement,
}

#[test]
fn a_state_may_outgrow_the_scope() {
    let spec = "
        one sig Bank { balance: Int -> lone Int }
        pred init { Bank.balance = (0 + 1) -> 0 }
        pred pay[account, amount: Int, result: Int -> lone Int] {
          Bank.balance' = Bank.balance ++ account -> plus[Bank.balance[account], amount]
          no result
        }
        pred statement[result: Int -> lone Int] {
          Bank.balance' = Bank.balance
          result = Bank.balance
        }";
    let bank = |spec: &str, limit: u32| {
        let step = move |bank: &mut BTreeMap<u8, u32>, call| match call {
            Banking::Pay { account, amount } => {
                bank.insert(account, limit.min(bank[&account] + u32::from(amount)));
                BTreeMap::new()
            }
            Banking::Statement => bank.clone(),
        };
        let check = sequences("bank", || BTreeMap::from([(0, 0), (1, 0)]), step);
        let check = check.spec_text("bank.als", spec).scope(2);
        check
            .values("Pay.account", [0, 1])
            .values("Pay.amount", [100])
            .walks(1, 40)
    };
    for spec in [spec, &without_equations(spec)] {
        let _ = passed(bank(spec, u32::MAX));
        let (report, _) = failed(bank(spec, 450));
        assert_eq!(report.counterexamples()[0].size(), 6);
    }
    let _ = passed(queue(VecDeque::pop_front).walks(2, 100));
}

#[derive(Relational)]
struct Letter {
    text: String,
    is_urgent: bool,
}

#[derive(Relational)]
enum Mail {
    Post(Box<Letter>),
    Collect,
}

#[test]
fn the_later_state_may_depend_on_the_objects_of_the_result() {
    let spec = r#"
        enum Mood { Calm, Busy }
        one sig Box { texts: set String, mood: Mood }
        pred init { Box.texts = "welcome" and Box.mood = first }
        pred post[f0: Letter, result: seq Letter] {
          all t: String | t in Box.texts' iff t in Box.texts + f0.text
          Box.mood' in Box.mood.*next
          no result
        }
        pred collect[result: seq Letter] {
          some result iff some Box.texts
          all letter: result.elems | letter.text in Box.texts - Box.texts'
          Box.texts' in Box.texts and Box.texts - Box.texts' in result.elems.text
          Box.mood' = Calm
        }"#;
    let mail = |takes: fn(&mut BTreeSet<String>) -> Option<String>| {
        let step = move |texts: &mut BTreeSet<String>, call| match call {
            Mail::Post(letter) => {
                texts.insert(letter.text);
                Vec::new()
            }
            Mail::Collect => Vec::from_iter(takes(texts).map(|text| Letter {
                text,
                is_urgent: false,
            })),
        };
        let check = sequences("mail", || BTreeSet::from(["welcome".to_owned()]), step);
        check.spec_text("mail.als", spec).scope(2)
    };
    assert_eq!(by_length(&passed(mail(BTreeSet::pop_first))), [1, 7, 49]);
    let (report, calls) = failed(mail(|texts| texts.last().cloned()));
    assert_eq!(calls, "Collect; Collect");
    assert_says(
        report,
        &[r#"-> [Letter { text: "welcome", is_urgent: false }]"#],
    );
}

#[test]
fn a_fact_holds_in_every_state() {
    let spec = format!("{QUEUE} fact {{ #Queue.items < 2 }}");
    let check = queue_with(VecDeque::pop_front).spec_text("queue.als", &spec);
    assert_says(
        check.run().unwrap_err(),
        &[
            "enables `Push { item: 0 }`, but has no state",
            "queue.als:4",
            "items = 0->0",
        ],
    );
}

#[test]
fn a_predicate_that_ignores_the_result_is_noted() {
    let spec = QUEUE.replace("no result", "");
    let report = passed(queue_with(VecDeque::pop_front).spec_text("queue.als", &spec));
    assert_says(report, &["`push` does not read `result`"]);
}

#[derive(Relational)]
enum Message {
    Ping,
    Pong,
    Echo(u8),
}

#[derive(Relational)]
enum Wire {
    Receive { message: Message },
}

#[test]
fn a_signature_that_results_share_with_calls_is_no_guard() {
    let spec = "pred init {} pred receive[message: Message] { message in Ping + Echo  message in Ping => some Pong }";
    let wire = |reply: fn() -> Option<Message>| {
        let check = sequences("wire", || (), move |(): &mut (), _: Wire| reply());
        check.spec_text("wire.als", spec).scope(1)
    };
    assert_eq!(by_length(&passed(wire(|| Some(Message::Pong)))), [1, 2]);
    let (report, calls) = failed(wire(|| Some(Message::Echo(7))));
    assert_eq!(calls, "Receive { message: Ping }");
    assert_says(report, &["-> Some(Echo(7))"]);
}

#[smallscope::test(start = Vec::new, scope = 2, depth = 4, walks(3, 10), seed = 7)]
fn the_attribute_takes_a_start(stack: &mut Vec<u8>, call: Call) {
    let length = stack.len();
    match call {
        Call::Push { item } => stack.push(item),
        Call::Pop => assert_eq!(stack.pop().is_some(), length > 0),
    }
}

#[smallscope::test(start = || 0, depth = 3)]
#[should_panic(expected = "3.  Look")]
fn the_attribute_fails_with_the_trace(looks: &mut u8, call: Game) {
    *looks += u8::from(matches!(call, Game::Look));
    assert!(*looks < 3);
}

#[test]
fn an_error_is_said_to_pass_only_where_no_spec_judges_it() {
    let step = |(): &mut (), call| match call {
        super::Call::Push { item } => Ok(item),
        super::Call::Pop => Err(false),
    };
    let check = sequences("fallible", || (), step).scope(1);
    assert_eq!(passed(check.clone()).notes().count(), 1);
    let spec = "pred init {} pred push[result: Result] { result in Ok } pred pop[result: Result] { result in Err }";
    assert_eq!(passed(check.spec_text("s.als", spec)).notes().count(), 0);
}

#[test]
fn an_operation_keeps_the_multiplicities_of_its_result_and_can_double_a_sequence() {
    #[derive(Clone, Copy, smallscope::Relational)]
    enum Grow {
        Double,
    }
    let spec = |bound: &str| {
        format!(
            "one sig Rope {{ items: seq Int }}
             pred init {{ Rope.items = 0 -> 0 }}
             pred double[result: {bound}] {{
               Rope.items' = Rope.items.append[Rope.items]
               result = Rope.items'
             }}"
        )
    };
    let step = |rope: &mut Vec<u8>, _: Grow| {
        rope.extend(rope.clone());
        rope.clone()
    };
    let rope = |bound| {
        let check = sequences("rope", || vec![0], step).scope(1).depth(3);
        check.spec_text("rope.als", &spec(bound))
    };
    let _ = passed(rope("seq Int"));
    assert_eq!(failed(rope("Int lone -> lone Int")).1, "Double");
}
