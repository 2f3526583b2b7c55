//! One state as boxes and arrows. Scalars are rows of a box, and pointers are arrows.

use std::collections::BTreeMap;

use smallscope_report::{Changes, Content, Datum, Object, Record, State};

use super::field::{Field, Pointer, fields};
use super::highlight::Highlight;
use super::words::{shortened, wrapped};
use super::{TooLarge, forest};

pub const MAX_OBJECTS: usize = 300;
pub const MAX_LINKS: usize = 1000;
const ROW_CHARS: usize = 36;
const MAX_LINES_OF_ROW: usize = 12;
/// An enum's value with one of these names colours its box.
const TINTS: [(&str, &str); 6] = [
    ("red", "#c62828"),
    ("black", "#16181d"),
    ("green", "#2e7d32"),
    ("blue", "#1565c0"),
    ("gray", "#666b73"),
    ("grey", "#666b73"),
];

pub struct Graph {
    pub nodes: Vec<Node>,
    pub links: Vec<Link>,
    /// That of the arrows which go without one.
    pub common_label: Option<String>,
}

pub struct Node {
    pub name: String,
    pub is_arguments: bool,
    pub cells: Vec<Cell>,
    pub mark: Mark,
    /// If it is lit, the variables that stand for it.
    pub lit_as: Option<String>,
    pub tint: Option<&'static str>,
    /// What hangs below it, from left to right. An empty place keeps a lone child on its side.
    pub children: Vec<Option<usize>>,
}

pub struct Cell {
    pub text: String,
    pub is_changed: bool,
    pub is_lit: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    None,
    New,
    Gone,
}

pub struct Link {
    pub from: usize,
    pub to: usize,
    pub label: String,
    pub is_changed: bool,
    pub is_lit: bool,
    pub role: Role,
    pub is_two_way: bool,
    /// Whether it is of a collection of its owner's own type, as a graph's edges are.
    pub is_among_peers: bool,
}

/// Only branches have a say in the layout.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Branch,
    /// A back link, such as `parent`, that runs against a branch.
    Mirror,
    Cross,
}

#[derive(Clone, Copy, Default)]
pub struct Marks<'a> {
    pub changes: Option<&'a Changes<'a>>,
    pub highlight: Option<&'a Highlight>,
    pub is_output: bool,
    /// The name of the box that holds the arguments.
    pub arguments: &'a str,
}

pub fn admit(state: &State) -> Result<(), TooLarge> {
    if state.objects.len() > MAX_OBJECTS {
        Err(TooLarge)
    } else {
        Ok(())
    }
}

impl Graph {
    pub fn new(record: &Record, state: &State, marks: &Marks) -> Result<Self, TooLarge> {
        admit(state)?;
        let arguments = (!state.arguments.is_empty()).then_some(None);
        let owners: Vec<Option<&Object>> = arguments
            .into_iter()
            .chain(state.objects.iter().map(Some))
            .collect();
        let fields = fields(record, state, &owners);
        let pointers = fields.iter().flatten().map(|field| field.pointers.len());
        if pointers.sum::<usize>() > MAX_LINKS {
            return Err(TooLarge);
        }
        let branches = forest::branches(&fields);
        let mut graph = Self {
            nodes: Vec::new(),
            links: Vec::new(),
            common_label: None,
        };
        for (index, (&owner, fields)) in owners.iter().zip(&fields).enumerate() {
            let mut node = Node::new(owner, marks);
            for (position, field) in fields.iter().enumerate() {
                let mut links = marks.links(owner, field, (index, position), &branches);
                let is_index = is_index(owner, field, &links, state);
                links.retain(|link| !is_index || link.role == Role::Branch);
                let is_changed = marks.is_changed(owner, field);
                let is_plain_end =
                    field.is_onward && !is_changed && field.content.data().is_empty();
                if is_index || !(is_plain_end || field.is_all_pointers()) {
                    let is_lit = marks
                        .highlight
                        .is_some_and(|highlight| highlight.is_on_row(owner, field));
                    node.add_row(field, is_changed, is_lit);
                }
                node.add_children(field, &links);
                graph.links.extend(links);
            }
            graph.nodes.push(node);
        }
        graph.pair_links();
        graph.drop_common_label();
        Ok(graph)
    }
}

/// Whether it is a collection, such as an arena, that would bury a structure under an arrow to
/// every node.
fn is_index(owner: Option<&Object>, field: &Field, links: &[Link], state: &State) -> bool {
    let crossing = links.iter().filter(|link| link.role == Role::Cross).count();
    let is_peer = |other: &&Object| owner.is_some_and(|owner| owner.sig == other.sig);
    let has_peers = state.objects.iter().filter(is_peer).count() > 1;
    !field.is_onward && !field.declared.is_single() && crossing > if has_peers { 2 } else { 0 }
}

impl Node {
    fn new(owner: Option<&Object>, marks: &Marks) -> Self {
        let (mark, sign) = match owner.zip(marks.changes) {
            Some((object, changes)) if marks.is_output && changes.is_new(object) => {
                (Mark::New, "+ ")
            }
            Some((object, changes)) if !marks.is_output && changes.is_gone(object) => {
                (Mark::Gone, "− ")
            }
            _ => (Mark::None, ""),
        };
        let name = match (owner, marks.changes) {
            (Some(object), Some(changes)) if marks.is_output => changes.title(object),
            _ => owner
                .map_or(marks.arguments, |object| &object.name)
                .to_owned(),
        };
        Self {
            name: format!("{sign}{}", shortened(&name)),
            is_arguments: owner.is_none(),
            cells: Vec::new(),
            mark,
            lit_as: owner
                .zip(marks.highlight)
                .and_then(|(object, highlight)| highlight.on_object(object)),
            tint: None,
            children: Vec::new(),
        }
    }

    fn add_children(&mut self, field: &Field, links: &[Link]) {
        let branches = links.iter().filter(|link| link.role == Role::Branch);
        let mut children = branches.map(|link| link.to);
        if field.is_onward && field.declared.is_single() && !field.is_back_link {
            self.children.push(children.next());
        }
        self.children.extend(children.map(Some));
    }

    fn add_row(&mut self, field: &Field, is_changed: bool, is_lit: bool) {
        let (name, content) = (&field.declared.name, field.content);
        if let Content::One(Datum::Name(value)) = content
            && !self.is_arguments
        {
            let mut tints = TINTS.iter();
            let tint = tints.find(|(color, _)| value.eq_ignore_ascii_case(color));
            self.tint = self.tint.or(tint.map(|tint| tint.1));
        }
        let text = format!("{}{name}: {content}", star(is_changed));
        let lines = wrapped(&text, ROW_CHARS, MAX_LINES_OF_ROW).into_iter();
        self.cells.extend(lines.map(|text| Cell {
            text,
            is_changed,
            is_lit,
        }));
    }
}

impl Link {
    pub fn is_mirror(&self) -> bool {
        self.role == Role::Mirror
    }

    pub fn text(&self) -> String {
        format!("{}{}", star(self.is_changed), self.label)
    }
}

impl Marks<'_> {
    fn links(
        &self,
        owner: Option<&Object>,
        field: &Field,
        (from, position): (usize, usize),
        branches: &BTreeMap<usize, forest::Branch>,
    ) -> Vec<Link> {
        let mut is_named = false;
        let link = |(item, Pointer { place, target, to }): (usize, &Pointer)| {
            let hangs_from_target = branches.get(&from).is_some_and(|branch| branch.from == *to);
            let role = if branches.get(to)
                == Some(&forest::Branch {
                    from,
                    field: position,
                    item,
                }) {
                Role::Branch
            } else if hangs_from_target && field.is_back_link {
                Role::Mirror
            } else {
                Role::Cross
            };
            // In a fan of branches, only the first has room for the field's name.
            let is_in_fan = role == Role::Branch && place.starts_with('[');
            let is_short = is_in_fan && std::mem::replace(&mut is_named, true);
            let name = if is_short { "" } else { &field.declared.name };
            Link {
                from,
                to: *to,
                label: format!("{}{place}", shortened(name)),
                is_changed: self.is_changed(owner, field),
                is_lit: self
                    .highlight
                    .is_some_and(|highlight| highlight.is_on_arrow(owner, field, target)),
                role,
                is_two_way: false,
                is_among_peers: field.is_onward && !field.declared.is_single(),
            }
        };
        field.pointers.iter().enumerate().map(link).collect()
    }

    fn is_changed(&self, owner: Option<&Object>, field: &Field) -> bool {
        self.is_output
            && self
                .changes
                .is_some_and(|changes| changes.is_changed(owner, &field.declared.name))
    }
}

/// Colour alone would be lost on some readers.
fn star(is_changed: bool) -> &'static str {
    if is_changed { "*" } else { "" }
}
