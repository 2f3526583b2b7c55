//! The inputs of the edges stage and the values of samples, against closed forms.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use smallscope::Relational;
use smallscope_plan::edges::{self, Part};
use smallscope_plan::settings::{Settings, SpecSource};
use smallscope_plan::{EdgeValues, Heaps, Mode, Plan, samples};
use smallscope_runtime::{Function, Heap, Literal, ObjectId, Schema, SigId, Subject, Value};
use smallscope_translate::{Enumeration, Interrupt};

const LIMIT: u64 = 5_000;

#[derive(Relational)]
struct Node {
    elem: u8,
    next: Option<Box<Node>>,
}

fn schema<M>(names: &[&str], function: impl Subject<M>) -> Schema {
    Function::new(names, function).unwrap().schema().clone()
}

fn at_scope(scope: usize) -> Settings {
    Settings {
        scope,
        ..Settings::default()
    }
}

fn with_pre(scope: usize, text: &str) -> Settings {
    let (name, text) = ("spec.als".to_owned(), text.to_owned());
    Settings {
        spec: Some(SpecSource::Text { name, text }),
        pres: vec!["pre".to_owned()],
        ..at_scope(scope)
    }
}

fn inputs(plan: &Plan, largest_size: usize) -> Vec<Heap> {
    let (never, mut all) = (Interrupt::default(), Vec::new());
    let enumeration = Enumeration::new(plan.problem.clone()).unwrap();
    for size in enumeration.sizes().filter(|&size| size <= largest_size) {
        let layer = enumeration.layer(size, &never).unwrap();
        let mut heaps = Heaps::new(plan, &layer);
        for cube in layer.cubes(1, &never).unwrap() {
            let walk = layer.walker().walk(&cube, &never, |solution| {
                all.push(heaps.of(plan, solution).clone());
                ControlFlow::Continue(())
            });
            assert!(walk.unwrap().is_continue());
        }
    }
    all
}

/// The inputs of each part. It checks that none is in two parts or in the scope, and that each
/// meets the precondition.
fn parts(schema: &Schema, settings: &Settings) -> [Vec<Heap>; 3] {
    let plan = Plan::new(schema, settings, Mode::Call).unwrap();
    let values = EdgeValues::new(&plan, settings, &[]).unwrap();
    let text = |heap: &Heap| format!("{heap:?}");
    let mut seen = BTreeSet::from_iter(inputs(&plan, usize::MAX).iter().map(text));
    let mut parts = [const { Vec::new() }; 3];
    for edge in edges::plans(&plan, settings, &values, LIMIT, &Interrupt::default()) {
        let edge = edge.unwrap();
        let heaps = inputs(&edge.plan, edge.largest_size);
        for heap in &heaps {
            assert!(seen.insert(text(heap)), "{:?} repeats {heap:?}", edge.part);
        }
        for heap in heaps.iter().step_by(50) {
            assert_eq!(plan.objection(heap).unwrap(), None);
        }
        parts[edge.part as usize] = heaps;
    }
    parts
}

fn counts(schema: &Schema, settings: &Settings) -> [usize; 3] {
    parts(schema, settings).map(|heaps| heaps.len())
}

fn values_of(heaps: &[Heap], parameter: usize) -> Vec<i128> {
    let items = heaps
        .iter()
        .flat_map(|heap| heap.items(ObjectId::ROOT, parameter));
    let ints = items.filter_map(|item| match item {
        Value::Int(int) => Some(*int),
        _ => None,
    });
    Vec::from_iter(BTreeSet::from_iter(ints))
}

fn lists(values: usize, length: u32) -> usize {
    (0..=length).map(|items| values.pow(items)).sum()
}

#[test]
fn integers_take_the_ends_of_their_type_and_sizes_stay_small() {
    let schema = schema(&["a", "i"], |_: i8, _: usize| {});
    let [awkward, one_more, _] = parts(&schema, &at_scope(5));
    assert_eq!(values_of(&awkward, 0), [-128, -127, -1, 126, 127]);
    assert_eq!(values_of(&awkward, 1), [0, 1, 2, 3]);
    assert_eq!((awkward.len(), one_more.len()), (5 * 4, 6 * 6 - 5 * 5));
}

#[test]
fn a_vector_has_two_awkward_items_and_a_full_one_an_absent_key() {
    let schema = schema(&["v", "k"], |_: Vec<u8>, _: u8| {});
    let awkward = lists(5, 2) * 5 - lists(3, 2) * 3;
    let one_more = lists(5, 4) * 5 - lists(4, 4) * 4;
    assert_eq!(counts(&schema, &at_scope(4)), [awkward, one_more, 0]);
    // At scope 2 the added value is one of the first part's too.
    assert_eq!(counts(&schema, &at_scope(2))[1], 0);
}

#[test]
fn literals_and_the_lengths_of_arrays_come_with_their_neighbours() {
    let schema = schema(&["flags", "i"], |_: [bool; 8], _: usize| {});
    let settings = with_pre(3, "pred pre[i: Int] { i != 20 }");
    let [awkward, ..] = parts(&schema, &settings);
    assert_eq!(values_of(&awkward, 1), [3, 7, 8, 9, 19, 21]);
}

#[test]
fn wide_inputs_have_a_few_awkward_values_at_once() {
    let schema = schema(&["row"], |_: [u8; 12]| {});
    let [awkward, one_more, _] = parts(&schema, &at_scope(1));
    // Up to two items are one of 1, 2, 11, 12, 13, 254 and 255.
    assert_eq!(awkward.len(), 12 * 7 + 66 * 7 * 7);
    assert_eq!(one_more.len(), (1 << 12) - 1 - 12 - 66);
}

#[test]
fn strings_and_characters_have_every_width() {
    let [awkward, ..] = parts(&schema(&["c"], |_: char| {}), &at_scope(2));
    let widths = values_of(&awkward, 0).into_iter();
    let widths = widths.map(|code| char::from_u32(code as u32).unwrap().len_utf8());
    assert_eq!(BTreeSet::from_iter(widths), BTreeSet::from([1, 2, 3, 4]));
    let [awkward, ..] = parts(&schema(&["s"], |_: &str| {}), &at_scope(5));
    let printed = format!("{awkward:?}");
    for text in ["\"aaba\"", "\"é😀\"", "\" \"", "\"a\\nb\""] {
        assert!(printed.contains(text), "{text}");
    }
}

#[test]
fn set_values_and_scopes_hold() {
    let mut settings = at_scope(3);
    settings.values = vec![("u8".to_owned(), vec![Literal::Int(1), Literal::Int(7)])];
    let pair = schema(&["a", "b"], |_: &Node, _: &Node| {});
    assert_eq!(counts(&pair, &settings), [0, 0, 14 * 14 - 4 - 2 * 8]);
    settings.scopes = vec![("Node".to_owned(), 3)];
    assert_eq!(counts(&pair, &settings), [0, 0, 0]);
}

#[test]
fn each_parameter_reaches_the_scope() {
    #[derive(Relational)]
    struct Cell(bool);
    let slices = schema(&["a", "b"], |_: &[Cell], _: &[Cell]| {});
    let shared: usize = (0..=3).map(|items| (items + 1) << items).sum();
    assert_eq!(counts(&slices, &at_scope(3))[2], 15 * 15 - shared);
    let push = schema(&["v", "cell"], |_: &[Cell], _: Cell| {});
    assert_eq!(counts(&push, &at_scope(4))[2], 1 << 5);

    // Two lists of 4 nodes have too many values to try them all, but every pair of lengths is there.
    let pair = schema(&["a", "b"], |_: &Node, _: &Node| {});
    let separate = &parts(&pair, &at_scope(4))[Part::ScopePerParameter as usize];
    let sizes = BTreeSet::from_iter(separate.iter().map(|heap| heap.object_count() - 1));
    assert_eq!(sizes, BTreeSet::from([5, 6, 7, 8]));
    assert!(separate.len() as u64 <= LIMIT);
}

#[test]
fn arithmetic_that_overflows_at_the_ends_leaves_the_other_fields_their_edges() {
    let schema = schema(&["a", "b"], |_: u64, _: u8| {});
    let settings = with_pre(2, "pred pre[a: Int] { mul[a, mul[a, a]] >= a }");
    let [awkward, ..] = parts(&schema, &settings);
    assert_eq!(values_of(&awkward, 1), [2, 254, 255]);
}

#[test]
fn a_quantifier_up_to_a_field_leaves_the_other_fields_their_edges() {
    let schema = schema(&["n", "b"], |_: u32, _: u8| {});
    let spec = "pred pre[n: Int] { all i: Int | 0 <= i and i < n => i != -1 }";
    let [awkward, ..] = parts(&schema, &with_pre(2, spec));
    assert!(values_of(&awkward, 1).contains(&255));
}

#[test]
fn a_sample_plan_keeps_what_the_precondition_needs_and_is_seeded() {
    let names = ["v", "len", "x", "fixed"];
    let schema = schema(&names, |_: Vec<bool>, _: u8, _: i64, _: u8| {});
    let mut settings = with_pre(2, "pred pre[v: seq Bool, len: Int] { len = #v }");
    settings.values = vec![("fixed".to_owned(), vec![Literal::Int(7)])];
    let plan = Plan::new(&schema, &settings, Mode::Call).unwrap();
    let values = EdgeValues::new(&plan, &settings, &[]).unwrap();
    let sample = |seed| samples::plan(&plan, &settings, &values, 6, seed).unwrap();
    assert_eq!(sample(1).ranges, sample(1).ranges);
    assert_ne!(sample(1).ranges, sample(2).ranges);
    let heaps = inputs(&sample(1), usize::MAX);
    assert_eq!(values_of(&heaps, 1), [0, 1, 2, 3, 4, 5, 6]);
    let xs = values_of(&heaps, 2);
    assert!(
        xs.len() > 6 && xs.iter().any(|x| x.abs() > 1 << 32),
        "{xs:?}"
    );
    assert_eq!(values_of(&heaps, 3), [7]);
}

#[test]
fn a_sample_plan_has_enough_values_past_a_bound() {
    let schema = schema(&["keys"], |_: BTreeSet<u8>| {});
    let settings = with_pre(2, "pred pre[keys: set Int] { all k: keys | k > 100 }");
    let plan = Plan::new(&schema, &settings, Mode::Call).unwrap();
    let values = EdgeValues::new(&plan, &settings, &[]).unwrap();
    let sample = samples::plan(&plan, &settings, &values, 6, 1).unwrap();
    let keys = values_of(&inputs(&sample, 1), 0);
    assert_eq!(keys[..6], [101, 102, 103, 104, 105, 106]);
}

#[test]
fn drawn_values_fit_their_types_and_sizes_stay_near_the_size() {
    use std::num::NonZeroI8;
    let names = ["a", "b", "c", "d", "e", "size"];
    let function = |_: NonZeroI8, _: u128, _: i128, _: f32, _: char, _: isize| {};
    let (schema, settings) = (schema(&names, function), at_scope(2));
    let plan = Plan::new(&schema, &settings, Mode::Call).unwrap();
    let values = EdgeValues::new(&plan, &settings, &[]).unwrap();
    let mut state = 1_u64;
    let mut random = || {
        state = state.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1);
        state ^ state >> 32
    };
    for (index, field) in schema.sig(SigId::CALL).fields.iter().enumerate() {
        let slot = values.slot(SigId::CALL, index, false);
        let mut drawn = BTreeSet::new();
        for _ in 0..2000 {
            let Literal::Int(int) = slot.draw(40, &mut random) else {
                panic!("`{}` is no string", field.name);
            };
            assert!(field.shape.target.admits(&schema, int), "{}", field.name);
            assert!(field.name != "size" || int.abs() <= 42);
            drawn.insert(int);
        }
        assert!(drawn.len() > 40, "{}: {drawn:?}", field.name);
    }
}
