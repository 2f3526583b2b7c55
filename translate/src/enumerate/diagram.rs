//! Models as paths through a graph, in which equal endings are stored once.
//!
//! A node belongs to one cell. It has an edge for each option that its models take there, in order.

/// A run of edges.
#[derive(Clone, Copy, Default)]
pub struct Node {
    start: u32,
    end: u32,
}

#[derive(Clone, Copy)]
struct Edge {
    option: u32,
    /// Empty in the last cell.
    child: Node,
}

pub struct Diagram {
    edges: Vec<Edge>,
    /// The edges of the nodes along the last path, which may still get more.
    unfinished: Vec<Edge>,
    /// Where each of those nodes starts. The first is that of `first_cell`.
    starts: Vec<usize>,
    first_cell: usize,
    /// By cell, the edges that the replay has yet to take.
    untaken: Box<[Node]>,
}

impl Diagram {
    pub fn new(cells: usize) -> Self {
        Self {
            edges: Vec::new(),
            unfinished: Vec::new(),
            starts: Vec::new(),
            first_cell: 0,
            untaken: vec![Node::default(); cells].into(),
        }
    }

    pub fn bytes(&self) -> usize {
        (self.edges.len() + self.unfinished.len()) * size_of::<Edge>()
    }

    pub fn clear(&mut self) {
        self.edges.clear();
        self.abandon();
    }

    /// Forgets the unfinished nodes, and a replay that was cut short.
    pub fn abandon(&mut self) {
        self.unfinished.clear();
        self.starts.clear();
        self.untaken.fill(Node::default());
    }

    /// Adds a path that takes `options` from `cell` on, and then leads into `rest`. It branches
    /// off the last path at `cell`, or starts there if no node is unfinished.
    pub fn add_path(&mut self, cell: usize, options: &[u32], rest: Node) {
        if self.starts.is_empty() {
            self.first_cell = cell;
        }
        self.finish(cell + 1);
        for (depth, &option) in (cell - self.first_cell..).zip(options) {
            if depth == self.starts.len() {
                self.starts.push(self.unfinished.len());
            }
            // Finishing a node replaces the child of the edge before it.
            let child = rest;
            self.unfinished.push(Edge { option, child });
        }
    }

    /// Finishes the last path's nodes from `cell` on, and gives the first of them.
    pub fn finish(&mut self, cell: usize) -> Node {
        let mut node = Node::default();
        while self.first_cell + self.starts.len() > cell
            && let Some(start) = self.starts.pop()
        {
            node.start = self.edges.len() as u32;
            self.edges.extend(self.unfinished.drain(start..));
            node.end = self.edges.len() as u32;
            if let Some(edge) = self.unfinished.last_mut() {
                edge.child = node;
            }
        }
        node
    }

    /// Writes the first path of a node of `cell`, and starts to replay the others.
    #[inline]
    pub fn replay(&mut self, mut cell: usize, mut node: Node, options: &mut [u32]) {
        let edges = self.edges.as_slice();
        while cell < self.untaken.len() {
            let edge = edges[node.start as usize];
            node.start += 1;
            (self.untaken[cell], options[cell], node) = (node, edge.option, edge.child);
            cell += 1;
        }
    }

    /// Writes the next path of the replay, and gives the first cell that changed.
    #[inline]
    pub fn next_path(&mut self, options: &mut [u32]) -> Option<usize> {
        let mut cell = self.untaken.len();
        while cell > 0 {
            cell -= 1;
            if self.untaken[cell].start < self.untaken[cell].end {
                self.replay(cell, self.untaken[cell], options);
                return Some(cell);
            }
        }
        None
    }
}
