//! What is left once a run's values are dropped: the subject's leaks, and what only we can free.

use super::blocks::Block;
use super::{Ledger, Leftovers, Node, Nodes, tracked};
use crate::array::Array;
use crate::describe::Description;
use crate::read::Pending;
use crate::{Heap, Hold, ObjectId, Reader, Schema, Shape, Target, Value};

/// The part of some arguments' memory that no code of the user's can still hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ours {
    /// The nodes that only raw pointers led to.
    RawNodes,
    /// Those, and the boxes.
    Nodes,
    /// All that building them allocated.
    AllBlocks,
}

/// Which of the nodes that are still allocated can be blamed on the code under test.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Blame {
    /// All but the orphans that were left alone.
    All,
    /// Only those that the state after lacks: an orphan that was left alone may own any other.
    Lost,
    /// An orphan's `Drop` did not run, and might have freed any of them.
    None,
}

/// Buffers that audits share.
#[derive(Default)]
pub(crate) struct Audit {
    /// Whether the latest one left an orphan undropped that may own something.
    pub has_left_orphans: bool,
    /// By object of the state after.
    is_orphan: Vec<bool>,
    is_managed: Vec<bool>,
    /// Positions among the nodes.
    to_free: Vec<usize>,
    stack: Vec<ObjectId>,
    /// The `Rc`s that are still alive, read anew.
    garbage: Nodes,
    garbage_heap: Heap,
    pending: Array<Pending>,
}

impl Audit {
    /// Frees what is provably garbage. If leaks are `sought`, returns what may be one. With raw
    /// pointers and no state `after`, the input must be unchanged.
    pub fn clean_up(
        &mut self,
        description: &Description,
        nodes: &Nodes,
        ledger: &mut Ledger,
        after: Option<&Heap>,
        sought: bool,
    ) -> Option<Leftovers> {
        self.is_orphan.clear();
        let blame = match description.has_raw {
            true => self.free_orphans(&description.schema, nodes, ledger, after),
            false => Blame::All,
        };
        self.has_left_orphans = blame != Blame::All;
        if sought {
            return self.leftovers(nodes, ledger, blame);
        }
        // The ledger takes a node that another thread has freed to be allocated.
        if !description.has_raw && ledger.is_complete() && !ledger.involves_other_threads() {
            self.free_cycles(description, nodes, ledger);
        }
        None
    }

    /// An orphan is a node that only raw pointers lead to, and that no `Drop` should have freed. It
    /// is no leak. Those that were built as orphans are freed; any other may have come from
    /// `Box::leak`, and safe code may still hold it.
    fn free_orphans(
        &mut self,
        schema: &Schema,
        nodes: &Nodes,
        ledger: &mut Ledger,
        after: Option<&Heap>,
    ) -> Blame {
        let mut blame = Blame::None;
        if let Some(after) = after {
            self.find_orphans(schema, nodes, ledger, after);
            // Past the ledger's budget a new node cannot be told to be a block, and so an orphan.
            let is_new =
                |node: &Node| node.before.is_none() && node.owners == 0 && node.node_type.is_some();
            blame = match ledger.is_complete() || !nodes.iter().any(is_new) {
                true => Blame::All,
                false => Blame::Lost,
            };
        }
        self.to_free.clear();
        for (position, node) in nodes.iter().enumerate() {
            let Some(node_type) = node.node_type else {
                continue;
            };
            if after.is_some() && !self.is_excused(node) {
                continue;
            }
            if node.is_raw_input() {
                self.to_free.push(position);
            } else if node_type.needs_drop {
                blame = blame.max(Blame::Lost);
            }
            if schema.sig(node.sig).has_drop {
                blame = Blame::None;
            }
        }
        // Dropping one orphan frees another only through a `Drop` of the user's.
        let has_drops = schema.sigs.iter().any(|sig| sig.has_drop);
        let all = nodes.as_slice();
        let freed = ledger.freed();
        self.to_free
            .retain(|&position| !freed.contains(all[position].inside()));
        for node in self.to_free.iter().map(|&position| &all[position]) {
            if !(has_drops && ledger.freed().contains(node.inside())) {
                // SAFETY: we allocated it, gave out only raw pointers to it, and nothing owns it.
                unsafe { free_orphan(schema, node, ledger) };
            }
        }
        blame
    }

    fn find_orphans(&mut self, schema: &Schema, nodes: &Nodes, ledger: &mut Ledger, after: &Heap) {
        let is_complete = ledger.is_complete();
        let (born, freed) = ledger.born_and_freed();
        self.is_orphan.resize(after.object_count(), false);
        for node in nodes.iter() {
            if let (Some(object), Some(node_type)) = (node.after, node.node_type) {
                let is_it = |block: &Block| *block == node_type.block(node.address);
                let is_a_block = node.before.is_some()
                    || is_complete && born.find(node.inside()).is_some_and(is_it);
                self.is_orphan[object.index()] = node.owners == 0
                    && node.counts().is_none()
                    && is_a_block
                    && !freed.contains(node.inside());
            }
        }
        self.mark_managed(schema, after);
    }

    fn is_excused(&self, node: &Node) -> bool {
        node.after.is_some_and(|object| {
            self.is_orphan.get(object.index()) == Some(&true) && !self.is_managed[object.index()]
        })
    }

    fn leftovers(&self, nodes: &Nodes, ledger: &mut Ledger, blame: Blame) -> Option<Leftovers> {
        if blame == Blame::None || ledger.is_balanced() {
            return None;
        }
        let freed = ledger.freed();
        let mut leftovers = Leftovers::default();
        for node in nodes.iter().filter(|node| !freed.contains(node.inside())) {
            let is_lost = node.after.is_none() && node.counts().is_none();
            if self.is_excused(node) {
                leftovers.exempt.push(node.inside());
            } else if blame == Blame::All || is_lost {
                leftovers
                    .nodes
                    .extend(node.before.map(|object| (node.inside(), object)));
            }
        }
        leftovers.has_blocks = blame == Blame::All && ledger.may_have_left(leftovers.exempt.len());
        (leftovers.has_blocks || !leftovers.nodes.is_empty()).then_some(leftovers)
    }

    /// Marks what the objects whose `Drop` has run lead to.
    fn mark_managed(&mut self, schema: &Schema, after: &Heap) {
        let has_dropped =
            |o: &ObjectId| schema.sig(after.sig(*o)).has_drop && !self.is_orphan[o.index()];
        self.stack.extend(after.objects().filter(has_dropped));
        self.is_managed.clear();
        self.is_managed.resize(after.object_count(), false);
        while let Some(object) = self.stack.pop() {
            for value in (0..after.slots(object).len()).flat_map(|field| after.items(object, field))
            {
                if let Value::Object(next) = *value
                    && !std::mem::replace(&mut self.is_managed[next.index()], true)
                {
                    self.stack.push(next);
                }
            }
        }
    }

    /// Frees the surviving `Rc`s if all their counts are explained by links among themselves.
    fn free_cycles(&mut self, description: &Description, nodes: &Nodes, ledger: &mut Ledger) {
        if !self.read_garbage(description, nodes, ledger) {
            return;
        }
        // A `Drop` of the user's might follow a link to a value that is already dropped.
        let heap = &self.garbage_heap;
        let may_drop = heap
            .objects()
            .all(|object| !description.schema.sig(heap.sig(object)).has_drop);
        let counted = || {
            self.garbage
                .iter()
                .filter_map(|node| Some((node, node.node_type?, node.counts()?)))
        };
        let living = || counted().filter(|(node, ..)| node.after.is_some());
        // SAFETY: nothing outside these nodes owns one. The extra count keeps each block allocated
        // while the values go, and those give up exactly the counts that were read from them.
        tracked(ledger, || unsafe {
            living().for_each(|(node, _, counts)| (counts.retain)(node.address));
            if may_drop {
                living().for_each(|(node, node_type, _)| (node_type.drop_value)(node.address));
            } else {
                for (node, _, counts) in counted() {
                    (0..node.owners).for_each(|_| (counts.release_block)(node.address));
                    (0..node.weak_links).for_each(|_| (counts.release_weak)(node.address));
                }
            }
            living().for_each(|(node, _, counts)| (counts.release_block)(node.address));
        });
    }

    /// Reads the surviving `Rc`s, and says whether nothing else owns any.
    fn read_garbage(
        &mut self,
        description: &Description,
        nodes: &Nodes,
        ledger: &mut Ledger,
    ) -> bool {
        let (born, freed) = ledger.born_and_freed();
        self.garbage.clear();
        let (heap, pending) = (&mut self.garbage_heap, &mut self.pending);
        let mut reader = Reader::new(description, heap, &mut self.garbage, freed, pending);
        for node in nodes.iter() {
            let address = node.inside();
            if let (Some(node_type), Some(counts)) = (node.node_type, node.counts())
                && (node.before.is_some() || born.contains(address))
                && !freed.contains(address)
            {
                let shape = Shape::one(Target::Sig(node.sig));
                // SAFETY: the block is allocated, and a strong count shows that its value is alive.
                unsafe {
                    if (counts.strong)(node.address) > 0 {
                        reader.follow(node.address, Hold::Raw, node_type, &shape);
                    }
                }
            }
        }
        let is_read = reader.finish().is_none() && !reader.hides_owners;
        drop(reader);
        is_read
            && self.garbage.iter().all(|node| {
                // SAFETY: the node was just read, so its block is allocated.
                node.counts().is_none_or(
                    |counts| unsafe { (counts.strong)(node.address) } == node.owners as usize,
                )
            })
    }

    /// Frees memory of arguments without dropping them.
    ///
    /// # Safety
    /// The arguments must not be used again, and nothing else may hold what `ours` names.
    pub unsafe fn discard(nodes: &Nodes, ledger: &mut Ledger, ours: Ours) {
        let is_complete = ledger.is_complete();
        let (born, freed) = ledger.born_and_freed();
        let free = |block: Block| {
            if !freed.contains(block.start.addr()) {
                // SAFETY: the block is allocated, and only the arguments owned it.
                unsafe { block.free() }
            }
        };
        if is_complete && ours == Ours::AllBlocks && !born.is_empty() {
            born.iter().for_each(free);
        } else {
            let is_ours = |node: &&Node| {
                node.is_raw_input() || ours != Ours::RawNodes && node.counts().is_none()
            };
            let boxed = nodes.iter().filter(is_ours);
            let block = |node: &Node| Some(node.node_type?.block(node.address));
            boxed.filter_map(block).for_each(free);
        }
    }
}

/// Drops the node first, unless it has a `Drop` of its own, which might free its neighbours too.
///
/// # Safety
/// The node must be allocated, and nothing may own or borrow it.
unsafe fn free_orphan(schema: &Schema, node: &Node, ledger: &mut Ledger) {
    let Some(node_type) = node.node_type else {
        return;
    };

    // SAFETY: the caller's promise.
    tracked(ledger, || unsafe {
        if !schema.sig(node.sig).has_drop {
            (node_type.drop_value)(node.address);
        }
        node_type.block(node.address).free();
    });
}
