//! Samples under a Rust precondition that nearly no random input meets.

use std::rc::Rc;

use smallscope::probe::Key;
use smallscope::{Check, Relational, Report, assume};

use self::Expr::{Bind, Call, Local, Unit};

#[derive(Clone, Debug, PartialEq, Relational)]
enum Sort {
    Base,
    Function(Rc<Sort>, Rc<Sort>),
}

/// The simply typed lambda calculus, with de Bruijn indices.
#[derive(Clone, Debug, Relational)]
enum Expr {
    Unit,
    Local(u32),
    Bind(Sort, Box<Expr>),
    Call(Box<Expr>, Box<Expr>),
}

#[derive(Clone, Copy, PartialEq)]
enum Flaw {
    None,
    /// Its smallest counterexample has 10 nodes, as has the next one's.
    ShiftsNoArgument,
    ShiftCountsOneBinder,
}

impl Expr {
    fn sort(&self, locals: &mut Vec<Sort>) -> Option<Sort> {
        match self {
            Unit => Some(Sort::Base),
            Local(index) => locals.iter().rev().nth(*index as usize).cloned(),
            Bind(parameter, body) => {
                locals.push(parameter.clone());
                let result = body.sort(locals);
                Some(Sort::Function(locals.pop()?.into(), result?.into()))
            }
            Call(function, argument) => match function.sort(locals)? {
                Sort::Function(from, to) if argument.sort(locals)? == *from => Some((*to).clone()),
                _ => None,
            },
        }
    }

    fn shifted(&self, bound: u32, flaw: Flaw) -> Expr {
        let shift = |part: &Expr, bound| Box::new(part.shifted(bound, flaw));
        match self {
            Local(index) if *index >= bound => Local(index + 1),
            Bind(sort, body) if flaw == Flaw::ShiftCountsOneBinder => {
                Bind(sort.clone(), shift(body, 1))
            }
            Bind(sort, body) => Bind(sort.clone(), shift(body, bound + 1)),
            Call(function, argument) if flaw == Flaw::ShiftsNoArgument => {
                Call(shift(function, bound), argument.clone())
            }
            Call(function, argument) => Call(shift(function, bound), shift(argument, bound)),
            other => other.clone(),
        }
    }

    fn with(&self, local: u32, value: &Expr, flaw: Flaw) -> Expr {
        let put = |part: &Expr, local, value: &Expr| Box::new(part.with(local, value, flaw));
        match self {
            Local(index) if *index == local => value.clone(),
            Local(index) if *index > local => Local(index - 1),
            Bind(sort, body) => Bind(sort.clone(), put(body, local + 1, &value.shifted(0, flaw))),
            Call(function, argument) => {
                Call(put(function, local, value), put(argument, local, value))
            }
            other => other.clone(),
        }
    }

    fn reduced(&self, flaw: Flaw) -> Expr {
        match self {
            Bind(sort, body) => Bind(sort.clone(), body.reduced(flaw).into()),
            Call(function, argument) => match (&**function, argument.reduced(flaw)) {
                (Bind(_, body), value) => body.reduced(flaw).with(0, &value, flaw),
                (_, value) => Call(function.reduced(flaw).into(), value.into()),
            },
            other => other.clone(),
        }
    }
}

fn preservation(flaw: Flaw) -> Check {
    let check = Check::new("preservation", &["expr"], move |expr: &Expr| {
        let sort = expr.sort(&mut Vec::new());
        assume!(sort.is_some());
        assert_eq!(expr.reduced(flaw).sort(&mut Vec::new()), sort);
    });
    check.scope(2).edges(false)
}

fn smallest(report: &Report) -> Option<usize> {
    report.counterexamples().first().map(|own| own.size())
}

#[test]
fn a_fault_that_needs_a_well_typed_term_of_ten_nodes_is_found() {
    // About one seed in four finds each. A change to the sampler may need others here.
    for (flaw, seed) in [(Flaw::ShiftsNoArgument, 2), (Flaw::ShiftCountsOneBinder, 3)] {
        let report = preservation(flaw).seed(seed).run().unwrap();
        assert!(smallest(&report) >= Some(10), "{report}");
    }
}

#[test]
fn spliced_samples_are_the_same_on_any_number_of_threads() {
    let run = |threads| {
        preservation(Flaw::None)
            .samples(200)
            .threads(threads)
            .run()
            .unwrap()
    };
    let one = run(1);
    assert!(one.is_pass() && one.samples() > 200, "{one}");
    assert_eq!(one, run(3));
}

#[derive(Relational)]
struct Node {
    left: Option<Box<Node>>,
    key: Key,
    right: Option<Box<Node>>,
}

fn in_order(top: &Option<Box<Node>>) -> Vec<Key> {
    let of_node =
        |node: &Node| [in_order(&node.left), vec![node.key], in_order(&node.right)].concat();
    top.as_deref().map_or(Vec::new(), of_node)
}

#[test]
fn a_search_tree_of_keys_grows_by_splicing() {
    let check = Check::new("f", &["tree"], |tree: &Option<Box<Node>>| {
        let keys = in_order(tree);
        assume!(keys.is_sorted_by(|left, right| left < right));
        assert!(keys.len() < 25);
    });
    assert_eq!(smallest(&check.scope(3).run().unwrap()), Some(25));
}
