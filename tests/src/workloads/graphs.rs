//! Graphs and DAGs up to a renaming of their vertices.
//!
//! A Rust collection orders its vertices, so these come from a spec's command, as adjacency lists.
//! The peers keep the numbering whose links, vertex by vertex, read greatest. That numbering stays
//! the greatest when the last vertex goes, so a generator can add one vertex at a time.

use std::cmp::Ordering;
use std::ops::ControlFlow;

use exhaustigen::Gen;
use smallscope::Spec;
use smallscope::spec::{Atom, Instance};
use smallscope_translate::Problem;

use super::{Posed, Tally, Workload, spec_path};
use crate::engine;

pub const GRAPHS: Workload = Workload {
    name: "graphs",
    title: "Graphs, {} vertices",
    size: 8,
    korat: None,
    ours: |n| Box::new(Command::new("graph", n)),
    candidate: |n, choices, tally| candidate(UNDIRECTED, n, choices, tally),
    generate: |n, tally| generate(UNDIRECTED, n, Graph::default(), tally),
};

pub const DAGS: Workload = Workload {
    name: "dags",
    title: "DAGs, {} vertices",
    size: 6,
    korat: None,
    ours: |n| Box::new(Command::new("dag", n)),
    candidate: |n, choices, tally| candidate(ACYCLIC, n, choices, tally),
    generate: |n, tally| generate(ACYCLIC, n, Graph::default(), tally),
};

struct Command {
    text: String,
}

impl Command {
    fn new(predicate: &str, vertices: usize) -> Self {
        let spec = std::fs::read_to_string(spec_path("graphs")).expect("the spec is there");
        let text = format!("{spec}\nrun {predicate} for exactly {vertices} Vertex");
        Self { text }
    }
}

impl Posed for Command {
    fn run(self: Box<Self>) -> u64 {
        let command = Spec::parse("graphs.als", &self.text).and_then(|spec| spec.command("0"));
        let mut tally = Tally::default();
        let listed = command.and_then(|command| {
            command.threads(1).for_each(|instance| {
                tally.take(adjacency_lists(&instance));
                ControlFlow::Continue(())
            })
        });
        listed.unwrap_or_else(|why| panic!("{why}"));
        tally.0
    }

    fn problem(&self) -> Problem {
        engine::first_problem(&self.text)
    }
}

fn adjacency_lists(instance: &Instance) -> Vec<Vec<usize>> {
    let tuples = |name| instance.tuples(name).expect("the spec declares it");
    let vertices = tuples("Vertex");
    let number = |atom: &Atom| vertices.iter().position(|vertex| vertex[0] == *atom);
    let mut lists = vec![Vec::new(); vertices.len()];
    for edge in tuples("Vertex.edges") {
        lists[number(&edge[0]).expect("a vertex")].extend(number(&edge[1]));
    }
    lists
}

/// How a vertex may be linked with an earlier one: by an edge to it, and by an edge from it.
type Links = &'static [(bool, bool)];

const UNDIRECTED: Links = &[(false, false), (true, true)];
const ACYCLIC: Links = &[(false, false), (true, false), (false, true)];

#[derive(Clone, Copy, Default)]
struct Graph {
    vertices: usize,
    successors: [u16; 16],
}

impl Graph {
    fn has_edge(&self, from: usize, to: usize) -> bool {
        self.successors[from] >> to & 1 == 1
    }

    /// The digits of `choice` pick the new vertex's links.
    fn with_vertex(mut self, links: Links, mut choice: usize) -> Self {
        let new = self.vertices;
        for old in 0..new {
            let (to, from) = links[choice % links.len()];
            self.successors[new] |= u16::from(to) << old;
            self.successors[old] |= u16::from(from) << new;
            choice /= links.len();
        }
        self.vertices += 1;
        self
    }

    fn is_acyclic(&self) -> bool {
        let mut left = (1u16 << self.vertices) - 1;
        let is_sink = |v: usize, left: u16| left >> v & 1 == 1 && self.successors[v] & left == 0;
        while let Some(sink) = (0..self.vertices).find(|&vertex| is_sink(vertex, left)) {
            left ^= 1 << sink;
        }
        left == 0
    }

    /// Whether no numbering that starts with `order` reads greater.
    fn is_greatest(&self, order: &mut Vec<usize>) -> bool {
        let link = |a, b| (self.has_edge(a, b), self.has_edge(b, a));
        let place = order.len();
        (0..self.vertices).all(|vertex| {
            if order.contains(&vertex) {
                return true;
            }
            let renamed = order.iter().map(|&earlier| link(vertex, earlier));
            match renamed.cmp((0..place).map(|earlier| link(place, earlier))) {
                Ordering::Equal => {
                    order.push(vertex);
                    let holds = self.is_greatest(order);
                    order.pop();
                    holds
                }
                other => other.is_lt(),
            }
        })
    }

    fn is_kept(&self, links: Links) -> bool {
        (links != ACYCLIC || self.is_acyclic()) && self.is_greatest(&mut Vec::new())
    }

    fn lists(&self) -> Vec<Vec<usize>> {
        let all = || 0..self.vertices;
        let list = |from| all().filter(|&to| self.has_edge(from, to)).collect();
        all().map(list).collect()
    }
}

fn candidate(links: Links, vertices: usize, choices: &mut Gen, tally: &mut Tally) {
    let graph = (0..vertices as u32).fold(Graph::default(), |graph, earlier| {
        graph.with_vertex(links, choices.r#gen(links.len().pow(earlier) - 1))
    });
    if graph.is_kept(links) {
        tally.take(graph.lists());
    }
}

fn generate(links: Links, vertices: usize, graph: Graph, tally: &mut Tally) {
    if graph.vertices == vertices {
        return tally.take(graph.lists());
    }
    for choice in 0..links.len().pow(graph.vertices as u32) {
        let larger = graph.with_vertex(links, choice);
        if larger.is_kept(links) {
            generate(links, vertices, larger, tally);
        }
    }
}
