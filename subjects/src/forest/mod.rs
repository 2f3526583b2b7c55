//! Trees in an arena whose indices start at 1, so that an optional one takes no more room.

pub(crate) mod checks;

use std::num::NonZeroU32;

use smallscope::Relational;

#[derive(Clone, Copy, PartialEq, Eq, Relational)]
#[relational(transparent)]
pub struct Id(#[relational(index = Node, base = 1)] NonZeroU32);

#[derive(Relational)]
pub struct Forest {
    nodes: Vec<Node>,
}

#[derive(Relational)]
struct Node {
    parent: Option<Id>,
}

impl Forest {
    /// Adds a node below `parent`, or else a root.
    pub fn add(&mut self, parent: Option<Id>) -> Id {
        let id = NonZeroU32::MIN.saturating_add(self.nodes.len() as u32);
        self.nodes.push(Node { parent });
        Id(id)
    }

    /// Faulty: it numbers the node by its position, so the index is that of the node before.
    fn add_numbered_from_zero(&mut self, parent: Option<Id>) -> Id {
        let id = NonZeroU32::new(self.nodes.len() as u32).unwrap_or(NonZeroU32::MIN);
        self.nodes.push(Node { parent });
        Id(id)
    }

    pub fn root(&self, id: Id) -> Id {
        let parent = self.nodes[id.0.get() as usize - 1].parent;
        parent.map_or(id, |parent| self.root(parent))
    }
}
