//! A state as chains and trees. Each object is drawn where it is first reached, and named elsewhere.

use std::collections::{BTreeMap, BTreeSet};

use super::super::{Content, Datum, FieldType, Object};
use super::{View, fields_of, in_order};

/// Deeper objects start a new tree, which keeps lines short and the stack shallow.
const MAX_DEPTH: usize = 24;

/// By signature and field.
pub(super) type Fields = BTreeSet<(String, String)>;

pub(super) struct Outline {
    pub lines: Vec<String>,
    /// The fields, such as `parent`, that lead back to where their object hangs and nowhere else.
    pub back_links: Fields,
    /// Whether objects of one type link to each other in a way that no tree shows.
    pub has_cross_links: bool,
}

/// An object, or the arguments, with the objects that are first reached from it.
#[derive(Default)]
struct Node<'r> {
    object: Option<&'r Object>,
    /// The fields that the branches do not show in full.
    cells: Vec<(&'r FieldType, &'r Content)>,
    branches: Vec<Branch<'r>>,
}

struct Branch<'r> {
    field: &'r FieldType,
    /// Such as `[0]`, in a collection.
    place: String,
    node: Node<'r>,
}

/// Finds a spanning tree, depth first.
struct Spanner<'r> {
    view: View<'r>,
    objects: BTreeMap<&'r str, &'r Object>,
    reached: BTreeSet<&'r str>,
    followed: Fields,
    back_links: Fields,
    has_cross_links: bool,
}

impl Outline {
    pub fn new(view: View) -> Self {
        let mut spanner = Spanner {
            view,
            objects: view
                .state
                .objects
                .iter()
                .map(|own| (&*own.name, own))
                .collect(),
            reached: BTreeSet::new(),
            followed: Fields::new(),
            back_links: Fields::new(),
            has_cross_links: false,
        };
        let mut lines = Vec::new();
        for (field, content) in in_order(&view.record.parameters, &view.state.arguments) {
            let mut arguments = Node::default();
            spanner.add(&mut arguments, field, content, None, 0);
            lines.extend(view.cells(&arguments));
            for branch in &arguments.branches {
                view.draw(
                    &view.branch_label(&arguments, branch),
                    "",
                    &branch.node,
                    &mut lines,
                );
            }
        }
        for object in &view.state.objects {
            if spanner.reached.insert(&object.name) {
                view.draw("", "", &spanner.node(object, None, 0), &mut lines);
            }
        }
        Outline {
            lines,
            back_links: &spanner.back_links - &spanner.followed,
            has_cross_links: spanner.has_cross_links,
        }
    }
}

impl<'r> Spanner<'r> {
    fn node(&mut self, object: &'r Object, above: Option<&Object>, depth: usize) -> Node<'r> {
        let mut node = Node {
            object: Some(object),
            ..Node::default()
        };
        // An arena goes last, so that the tree in it hangs from its root.
        let (arenas, others): (Vec<_>, Vec<_>) = fields_of(self.view.record, object)
            .partition(|(field, _)| !field.is_single() && field.target != object.sig);
        for (field, content) in others.into_iter().chain(arenas) {
            self.add(&mut node, field, content, above, depth);
        }
        let position = |field| fields_of(self.view.record, object).position(|own| own.0 == field);
        node.cells.sort_by_key(|cell| position(cell.0));
        node.branches.sort_by_key(|branch| position(branch.field));
        node
    }

    fn add(
        &mut self,
        node: &mut Node<'r>,
        field: &'r FieldType,
        content: &'r Content,
        above: Option<&Object>,
        depth: usize,
    ) {
        let key = (
            node.object
                .map_or_else(String::new, |owner| owner.sig.clone()),
            field.name.clone(),
        );
        let may_follow = depth < MAX_DEPTH && !self.view.back_links.contains(&key);
        let items = places(content);
        let mut is_shown = !items.is_empty();
        for (place, datum) in items {
            let target = match datum {
                Datum::Name(name) => self.objects.get(name.as_str()).copied(),
                _ => None,
            };
            match target {
                Some(target) if may_follow && self.reached.insert(&target.name) => {
                    self.followed.insert(key.clone());
                    let below = self.node(target, node.object, depth + 1);
                    node.branches.push(Branch {
                        field,
                        place,
                        node: below,
                    });
                    continue;
                }
                Some(target) if Some(target) == above => _ = self.back_links.insert(key.clone()),
                Some(target) => self.has_cross_links |= may_follow && target.sig == key.0,
                None => {}
            }
            is_shown = false;
        }
        let is_plain_end = *content == Content::Nothing
            && key.0 == field.target
            && self
                .view
                .changes
                .of_field(node.object, &field.name)
                .is_empty();
        if !is_shown && !is_plain_end {
            node.cells.push((field, content));
        }
    }
}

/// Each datum with the suffix that says where it lies. A map's plain keys are in the suffixes.
fn places(content: &Content) -> Vec<(String, &Datum)> {
    match content {
        Content::Nothing => Vec::new(),
        Content::One(datum) => vec![(String::new(), datum)],
        Content::Items(items) => items
            .iter()
            .enumerate()
            .map(|(index, item)| (format!("[{index}]"), item))
            .collect(),
        Content::Entries(entries) => {
            let keys = entries
                .iter()
                .filter(|(key, _)| matches!(key, Datum::Name(_)))
                .map(|(key, _)| (" key".to_owned(), key));
            keys.chain(
                entries
                    .iter()
                    .map(|(key, value)| (format!("[{key}]"), value)),
            )
            .collect()
        }
    }
}

impl View<'_> {
    fn cells(&self, node: &Node) -> Vec<String> {
        let cell = |(field, content): &(&FieldType, &Content)| {
            format!("{}: {content}", self.label(node.object, field))
        };
        node.cells.iter().map(cell).collect()
    }

    fn branch_label(&self, owner: &Node, branch: &Branch) -> String {
        format!(
            "{}{}: ",
            self.label(owner.object, branch.field),
            branch.place
        )
    }

    fn boxed(&self, node: &Node) -> String {
        let (name, cells) = (
            node.object
                .map(|object| self.name(object))
                .unwrap_or_default(),
            self.cells(node),
        );
        if cells.is_empty() {
            name
        } else {
            format!("{name} {{{}}}", cells.join(", "))
        }
    }

    fn draw(&self, start: &str, indent: &str, node: &Node, lines: &mut Vec<String>) {
        if let Some(chain) = self.chain(node) {
            return lines.push(format!("{start}{chain}"));
        }
        lines.push(format!("{start}{}", self.boxed(node)));
        for (position, branch) in node.branches.iter().enumerate() {
            let (fork, rail) = if position + 1 == node.branches.len() {
                ("└─ ", "   ")
            } else {
                ("├─ ", "│  ")
            };
            let start = format!("{indent}{fork}{}", self.branch_label(node, branch));
            self.draw(&start, &format!("{indent}{rail}"), &branch.node, lines);
        }
    }

    /// One line for a list: objects of a type that has one link onward, with nothing else below them.
    fn chain(&self, first: &Node) -> Option<String> {
        let head = first.object?;
        let mut onward = fields_of(self.record, head)
            .filter(|(field, _)| field.target == head.sig && !self.is_back_link(head, field));
        let (link, content) = onward.next()?;
        if onward.next().is_some() || matches!(content, Content::Items(_) | Content::Entries(_)) {
            return None;
        }
        let nodes: Vec<&Node> =
            std::iter::successors(Some(first), |node| Some(&node.branches.first()?.node)).collect();
        let is_link = |branch: &Branch| branch.field == link && branch.place.is_empty();
        if !nodes.iter().all(|node| node.branches.iter().all(is_link)) {
            return None;
        }
        let mut text = self.elements(&nodes).unwrap_or_default();
        for node in nodes {
            text += &self.boxed(node);
            if !node.branches.is_empty() {
                text += &format!(" {}→ ", self.changes.of_field(node.object, &link.name));
            }
        }
        Some(text)
    }

    fn is_back_link(&self, object: &Object, field: &FieldType) -> bool {
        self.back_links
            .contains(&(object.sig.clone(), field.name.clone()))
    }

    /// `[0, 1]`, if each node holds one value.
    fn elements(&self, nodes: &[&Node]) -> Option<String> {
        let element = |node: &&Node| {
            let owner = node.object?;
            match node
                .cells
                .iter()
                .filter(|(field, _)| field.target != owner.sig)
                .collect::<Vec<_>>()[..]
            {
                [(_, content)] => Some(content.to_string()),
                _ => None,
            }
        };
        let elements: Vec<String> = nodes.iter().map(element).collect::<Option<_>>()?;
        Some(format!("[{}]  ", elements.join(", ")))
    }
}
