//! Pictures of states: a graph of boxes for each, which is then written as SVG or DOT.

pub mod dot;
mod field;
mod forest;
mod geometry;
mod graph;
mod highlight;
mod layout;
mod route;
pub mod svg;
mod web;
mod words;

use std::collections::BTreeSet;

use smallscope_report::{Changes, Failure, Record};

use self::graph::{Graph, Mark, Marks};
use self::highlight::Highlight;

/// The styles of an SVG picture.
pub const CSS: &str = include_str!("picture.css");

pub struct Picture {
    pub panels: Vec<Panel>,
}

/// One state.
pub struct Panel {
    pub title: &'static str,
    graph: Graph,
}

/// Why a state has no picture.
pub struct TooLarge;

impl Picture {
    pub fn of_instance(record: &Record) -> Result<Self, TooLarge> {
        let marks = Marks {
            arguments: "variables",
            ..Marks::default()
        };
        let graph = Graph::new(record, &record.before, &marks)?;
        Ok(Self {
            panels: vec![Panel { title: "", graph }],
        })
    }

    /// The input and the output, with the atoms lit that falsify `failure`.
    pub fn of_call(record: &Record, failure: Option<&Failure>) -> Result<Self, TooLarge> {
        let states = [Some(&record.before), record.output()];
        states.into_iter().flatten().try_for_each(graph::admit)?;
        let changes = record.output().map(|after| Changes::new(record, after));
        let changes = changes.unwrap_or_default();
        let highlight = failure
            .map(|failure| Highlight::of(failure, record))
            .unwrap_or_default();
        let reads_only_output =
            failure.is_some_and(|failure| failure.is_after) && record.output().is_some();
        let input = Marks {
            changes: Some(&changes),
            highlight: (!reads_only_output).then_some(&highlight),
            is_output: false,
            arguments: "arguments",
        };
        let output = Marks {
            highlight: Some(&highlight),
            is_output: true,
            arguments: "on return",
            ..input
        };
        let mut panels = vec![Panel {
            title: "input",
            graph: Graph::new(record, &record.before, &input)?,
        }];
        if let Some(after) = record.output() {
            panels.push(Panel {
                title: "output",
                graph: Graph::new(record, after, &output)?,
            });
        }
        Ok(Self { panels })
    }

    /// The class and the meaning of each kind of mark that it has.
    pub fn legend(&self) -> Vec<(&'static str, String)> {
        let graphs = || self.panels.iter().map(|panel| &panel.graph);
        let nodes = || graphs().flat_map(|graph| &graph.nodes);
        let cells = || nodes().flat_map(|node| &node.cells);
        let links = || graphs().flat_map(|graph| &graph.links);
        let has = |mark| nodes().any(|node| node.mark == mark);
        let mirrors = links().filter(|link| link.is_mirror());
        let mirrors = listed(mirrors.map(|link| &link.label));
        let common = listed(graphs().flat_map(|graph| &graph.common_label));
        let is_lit = nodes().any(|node| node.lit_as.is_some()) || cells().any(|cell| cell.is_lit);
        let is_changed = cells().any(|cell| cell.is_changed) || links().any(|link| link.is_changed);
        let entries = [
            (is_lit, "lit", "falsifies the condition".to_owned()),
            (is_changed, "changed", "* changed".to_owned()),
            (has(Mark::New), "new", "+ new".to_owned()),
            (has(Mark::Gone), "gone", "− gone after the call".to_owned()),
            (!common.is_empty(), "common", format!("→ {common}")),
            (!mirrors.is_empty(), "mirror", format!("⇠ {mirrors}")),
        ];
        entries
            .into_iter()
            .filter(|entry| entry.0)
            .map(|(_, class, text)| (class, text))
            .collect()
    }
}

fn listed<'l>(labels: impl Iterator<Item = &'l String>) -> String {
    let distinct = BTreeSet::from_iter(labels.map(String::as_str));
    Vec::from_iter(distinct).join(", ")
}

impl std::fmt::Display for TooLarge {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (objects, links) = (graph::MAX_OBJECTS, graph::MAX_LINKS);
        write!(
            f,
            "a picture has at most {objects} objects and {links} links in a state"
        )
    }
}
