//! The statements that build a call's arguments.

use std::collections::VecDeque;

use smallscope_runtime::{Argument, ObjectId, Passing, Recipe, RustType, Value};

use super::code::{Code, Patch};
use super::nodes::Node;
use super::place::Place;
use super::sharing::owned;
use super::values::Speller;

/// One argument, in a variable.
pub(super) struct Bound {
    pub variable: String,
    pub passing: Passing,
}

/// `is_lent` says whether the arguments go to the function itself, which may borrow them.
/// `alias` has the positions of two arguments that are one value.
/// `None` if a key or a model would have to be built from a node that is not yet filled.
pub(super) fn statements(
    speller: &mut Speller,
    is_lent: bool,
    alias: Option<(usize, usize)>,
) -> Option<(Vec<String>, Vec<Bound>)> {
    let arguments = &speller.schema.recipes.arguments;
    let bind = |argument: &Argument| Bound {
        variable: speller.variables.claim(&argument.name),
        passing: argument.passing,
    };
    let mut bound: Vec<Bound> = arguments.iter().map(bind).collect();
    let mut slots = speller.heap.slots(ObjectId::ROOT).iter().copied();
    let mut last = Vec::new();
    for (position, (argument, Bound { variable, passing })) in
        arguments.iter().zip(&bound).enumerate()
    {
        let value = speller.has_slot(argument.owner).then(|| slots.next());
        if alias.is_some_and(|(_, second)| second == position) {
            continue;
        }
        let (annotation, code) = own(speller, argument, value.flatten().unwrap_or(Value::None));
        let mutability = if is_lent && *passing == Passing::Mutable {
            "mut "
        } else {
            ""
        };
        last.push(code.statement(&format!("let {mutability}{variable}{annotation} = "), ";"));
    }
    if let Some((first, second)) = alias {
        bound[second].variable = if is_lent {
            bound[first].variable.clone()
        } else {
            "()".to_owned()
        };
    }
    let contents = speller.contents();
    let is_owned = owned(speller.schema, speller.heap);
    let handles = contents
        .iter()
        .filter(|(node, _)| node.counted.is_some() && is_owned[node.object.index()]);
    let handles: Vec<&str> = handles.map(|(node, _)| node.variable.as_str()).collect();
    // The function may depend on the counts, as `Rc::get_mut` does.
    match handles[..] {
        [] => {}
        [only] => last.push(format!("drop({only});")),
        _ => last.push(format!("drop(({}));", handles.join(", "))),
    }
    let mut lines = allocate(speller, contents)?;
    lines.append(&mut last);
    Some((lines, bound))
}

/// The argument's value, and its type where the value does not say it.
fn own(speller: &mut Speller, argument: &Argument, value: Value) -> (String, Code) {
    let (id, aliased) = match speller.rust_type(argument.owner).recipe {
        Recipe::Box(inner) if argument.passing != Passing::Value => {
            match speller.aliased_box(inner, value) {
                Some(code) => (argument.owner, Some(code)),
                None => (inner, None),
            }
        }
        _ => (argument.owner, None),
    };
    let RustType { name, recipe } = speller.rust_type(id);
    let annotation = match recipe {
        Recipe::Struct(_) | Recipe::Transparent(_) | Recipe::Enum(_) if !name.contains('<') => {
            String::new()
        }
        Recipe::Via(_) => String::new(),
        _ => format!(": {}", speller.paths.of_type(name)),
    };
    let code = aliased.unwrap_or_else(|| speller.value(id, value, Place::NOWHERE));
    (annotation, code)
}

/// Makes each node after those that it leads to. In a cycle, one node is made with an empty link
/// that is assigned later; where Rust has no way to do that, it is allocated first and written later.
fn allocate(speller: &mut Speller, waiting: Vec<(Node, Code)>) -> Option<Vec<String>> {
    let mut waiting = VecDeque::from(waiting);
    let (mut lines, mut late) = (Vec::new(), Vec::<Patch>::new());
    let mut missing = vec![false; speller.heap.object_count()];
    (waiting.iter()).for_each(|(node, _)| missing[node.object.index()] = true);
    while !waiting.is_empty() {
        let is_missing = |object: ObjectId| missing[object.index()];
        let can_be_hollow = |(_, content): &(Node, Code)| {
            !content
                .hollow(&is_missing, &mut Vec::new())
                .uses(&is_missing)
        };
        let next = waiting
            .iter()
            .position(|(_, content)| !content.uses(&is_missing));
        let next = next.or_else(|| waiting.iter().position(can_be_hollow));
        let (node, content) = waiting.remove(next.unwrap_or(0))?;
        if next.is_some() {
            lines.push(made(speller, &node, content.hollow(&is_missing, &mut late)));
        } else if speller.observes_nodes {
            return None;
        } else {
            lines.push(unwritten(speller, &node));
            // An assignment to a part of another node never needs this one's content.
            late.push(written(&node, content));
        }
        missing[node.object.index()] = false;
        let is_missing = |object: ObjectId| missing[object.index()];
        let due = late.extract_if(.., |patch| !patch.value.uses(&is_missing));
        lines.extend(due.map(|patch| {
            patch
                .value
                .statement(&patch.assignment.0, patch.assignment.1)
        }));
    }
    Some(lines)
}

fn made(speller: &Speller, node: &Node, content: Code) -> String {
    let boxed = speller.paths.of_prelude("Box");
    let pointer = match &node.counted {
        Some(counted) => Code::call(format!("{counted}::new"), content),
        None => Code::call(
            format!("{boxed}::into_raw"),
            Code::call(format!("{boxed}::new"), content),
        ),
    };
    pointer.statement(&format!("let {} = ", node.variable), ";")
}

fn unwritten(speller: &mut Speller, node: &Node) -> String {
    let content = speller
        .paths
        .of_type(&speller.rust_type(node.rust_type).name);
    let owner = (node.counted.clone()).unwrap_or_else(|| speller.paths.of_prelude("Box"));
    let raw = format!("{owner}::into_raw({owner}::<{content}>::new_uninit()).cast::<{content}>()");
    match node.counted {
        Some(_) => format!(
            "let {} = unsafe {{ {owner}::from_raw({raw}) }};",
            node.variable
        ),
        None => format!("let {} = {raw};", node.variable),
    }
}

fn written(node: &Node, value: Code) -> Patch {
    let pointer = match &node.counted {
        Some(counted) => format!("{counted}::as_ptr(&{}).cast_mut()", node.variable),
        None => node.variable.clone(),
    };
    Patch {
        value,
        empty: String::new(),
        assignment: (format!("unsafe {{ {pointer}.write("), ") };"),
    }
}
