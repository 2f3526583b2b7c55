//! Conditions that read objects of one state in the other.

use std::collections::BTreeMap;

use smallscope::{Check, Relational};

use crate::support::{Node, Testing};

#[derive(Relational)]
enum Job {
    Idle,
    Broken(u8),
}

#[derive(Relational)]
struct Shop {
    job: Job,
    parts: Vec<Part>,
}

#[derive(Relational)]
struct Part {
    size: u8,
}

fn post(check: &Check, parameters: &str, body: &str) -> Check {
    (check.clone()).with(&format!("pred post[{parameters}] {{ {body} }}"))
}

fn wreck() -> Check {
    Check::new("wreck", &["shop"], |shop: &mut Shop| {
        shop.job = Job::Broken(0);
        shop.parts.iter_mut().for_each(|part| part.size = 9);
    })
}

#[test]
fn a_later_value_is_not_tested_for_an_earlier_variant() {
    let fail = Check::new("fail", &["x"], |x: u8| Err::<u8, u8>(x));
    let spoil = Check::new("spoil", &["job"], |job: &mut Job| *job = Job::Broken(0));
    for (check, parameter, form) in [
        (&fail, "result: Result", "result !in Err@"),
        (&fail, "result: Result", "no Err@ & result"),
        (&fail, "result: Result", "some result - Err@"),
        (&spoil, "job: Job", "job in Idle implies job' !in Broken@"),
        (&wreck(), "shop: Shop", "shop.job' !in (Idle + Broken)@"),
        (&wreck(), "shop: Shop", "all j: Job' | j != Broken@"),
    ] {
        post(check, parameter, &form.replace('@', "")).refuses(&["for a variant before it"]);
        let primed = post(check, parameter, &form.replace('@', "'"));
        assert_eq!(primed.fails(1), ["post"], "{form}");
    }
}

#[test]
fn inline_values_of_two_states_are_not_compared() {
    for body in ["shop.job' != shop.job", "no shop.parts' & shop.parts"] {
        post(&wreck(), "shop: Shop", body).refuses(&["never exist in the same state"]);
    }
    let same = Check::new("same", &["job"], |job: Job| job);
    for body in [
        "result != job",
        "after (job in Idle implies result in Broken)",
    ] {
        post(&same, "job, result: Job", body).refuses(&["never exist in the same state"]);
    }
    let kept = "job in Idle iff result in Idle'";
    assert_eq!(post(&same, "job, result: Job", kept).passes(2), 3);
}

#[test]
fn an_inline_value_has_no_fields_in_the_other_state() {
    for parts in ["Part", "Part - shop.parts.first", "shop.parts.rest.elems"] {
        let body = format!("all p: {parts} | p.size' != 9");
        post(&wreck(), "shop: Shop", &body).refuses(&["exists only before"]);
    }
    fn first(parts: &[Part]) -> Option<&Part> {
        parts.first()
    }
    let first = Check::new("first", &["parts"], first);
    post(&first, "result: lone Part", "result.size != 0").refuses(&["exists only after"]);
    let primed = post(&first, "result: lone Part", "result.size' != 0");
    assert_eq!(primed.fails(1), ["post"]);
}

#[derive(Relational)]
struct Queue {
    #[allow(clippy::vec_box)]
    jobs: Vec<Box<Job>>,
}

#[test]
fn kept_objects_can_be_asked_for_their_earlier_variant() {
    let keep = |is_idle: bool| {
        Check::new("keep", &["queue"], move |queue: &mut Queue| {
            queue
                .jobs
                .retain(|job| matches!(**job, Job::Idle) == is_idle);
            queue.jobs.iter_mut().for_each(|job| **job = Job::Broken(0));
        })
    };
    post(&keep(true), "queue: Queue", "queue.jobs'.elems in Idle")
        .refuses(&["what the kept objects were"]);
    let were_idle = |check| post(&check, "queue: Queue", "(Job & queue.jobs'.elems) in Idle");
    assert_eq!(were_idle(keep(true)).passes(2), 1 + 3 + 9);
    assert_eq!(were_idle(keep(false)).fails(2), ["post"]);
}

#[test]
fn a_let_that_looks_like_an_old_value_is_refused() {
    let grow = Check::new(
        "grow",
        &["part", "v", "n"],
        |part: &mut Part, _: &mut Vec<u8>, n: u8| part.size += n,
    );
    for (body, is_refused) in [
        ("let old = part.size | after part.size >= old", true),
        ("let old = #v | after #v = old", true),
        ("let old = part | after part.size >= old.size", true),
        ("let old = v | after v = old", true),
        (
            "let least = n, old = #v | after (#v = old or least < 0)",
            true,
        ),
        (
            "let old = #v, least = n | after (#v = old or least < 0)",
            true,
        ),
        ("let least = n | after part.size >= least", false),
        ("let same = part | after same.size >= n", false),
        ("let size = part.size | size' >= size", false),
        ("let size = part.size | after size >= n", false),
        ("after let same = part | same.size >= n", false),
        ("let old = part.size | part.size' >= old", false),
        ("let least = minus[n, 1] | after part.size > least", false),
        ("after let size = part.size | size >= n", false),
        ("all old: part.size | after part.size >= old", false),
    ] {
        let parameters = "part: Part, v: seq Int, n: Int";
        let called = format!(
            "pred inner[{parameters}] {{ {body} }}
             pred outer[m: Int, w: seq Int, p: Part] {{ inner[p, w, m] }}
             pred post[{parameters}] {{ outer[n, v, part] }}"
        );
        for check in [post(&grow, parameters, body), grow.clone().with(&called)] {
            match check.scope_alone(2).run() {
                Ok(report) => assert!(report.is_pass() && !is_refused, "{body}: {report}"),
                Err(why) => assert!(
                    is_refused && why.to_string().contains("keeps no value"),
                    "{why}"
                ),
            }
        }
    }
}

#[test]
fn a_prime_on_a_parameter_that_is_an_object_is_refused() {
    let spoil = Check::new("spoil", &["part"], |part: &mut Part| part.size = 9);
    let with = |body: &str| {
        let helpers = "fun sizeOf[p: Part]: Int { p.size } pred small[p: Part] { p.size < 9 }";
        (spoil.clone()).with(&format!("{helpers} pred post[part: Part] {{ {body} }}"))
    };
    for body in [
        "part'.size = part.size",
        "sizeOf[part'] = sizeOf[part]",
        "small[part']",
        "part' = part",
    ] {
        with(body).refuses(&["names the object, not what it holds"]);
    }
    for body in [
        "part'.size' = part.size",
        "(sizeOf[part])' = sizeOf[part]",
        "after small[part]",
    ] {
        assert_eq!(with(body).fails(1).len(), 1, "{body}");
    }
}

#[test]
fn inline_values_of_two_states_are_not_mixed_in_any_column() {
    let idle = Check::new(
        "idle",
        &["m", "v"],
        |_: &mut BTreeMap<(u8, u8), u8>, _: &mut Vec<Part>| {},
    );
    for body in [
        "m' = m",
        "all k: m'.Int | m'[k] >= m[k]",
        "no m.Int <: m'",
        "no { p: v.elems | p.size = 0 } & v'.elems",
        "(some m => v.first else v.last) in v'.elems",
        "(some v => v.last else none) in v'.elems",
        "no v'.(v.first)",
    ] {
        post(&idle, "m: Tuple_u8_u8 -> lone Int, v: seq Part", body)
            .refuses(&["never exist in the same state"]);
    }
}

#[test]
fn a_consumed_box_cannot_be_read_after_the_call() {
    let lose = Check::new("lose", &["n"], |_: Option<Box<Node>>| None::<Box<Node>>);
    let with = |body| post(&lose, "n, result: lone Node", body);
    with("after n.*next.elem in result.*next.elem").refuses(&["exists only before"]);
    let sound = with("n.*next.elem in (result.*next.elem)'").report(2);
    assert_eq!((sound.is_pass(), sound.notes().count()), (false, 0));
}

#[test]
fn a_box_that_the_call_replaces_can_be_named() {
    let skip = Check::new("skip", &["node"], |node: &mut Box<Node>| {
        if let Some(next) = node.next.take() {
            *node = next;
        }
    });
    let replaced = "some node.next iff (Node' & node') != node";
    assert_eq!(post(&skip, "node: Node", replaced).passes(2), 2 + 4);
    let spoil = Check::new("spoil", &["head"], |head: &mut Option<Box<Node>>| {
        head.iter_mut().for_each(|node| node.elem = 9)
    });
    post(&spoil, "head: lone Node", "head'.elem = head.elem").refuses(&["(Node' & node')"]);
    assert_eq!(post(&spoil, "head: lone Node", "head' = head").passes(1), 2);
}
