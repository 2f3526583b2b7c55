//! The nodes behind pointers. Each is allocated before it is filled, so any cycle can be built.

use super::pins::Pins;
use super::{Builder, object};
use crate::array::Array;
use crate::describe::Description;
use crate::memory::{Counts, Node, NodeId, NodeType, Nodes};
use crate::{Heap, ObjectId, Relational, Value};

/// Writes the value of an object to its node's address.
pub(crate) type Fill = unsafe fn(*mut (), &Value, &mut Builder<'_>);

/// How a pointer that is being built relates to its node.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Claim {
    Sole,
    Shared,
    /// A raw or weak pointer. Its node is filled later, so that it starts no recursion.
    None,
}

impl Claim {
    #[inline(always)]
    fn owns(self) -> bool {
        !matches!(self, Claim::None)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Empty,
    Filling,
    Filled,
}

#[derive(Clone, Copy)]
struct Placed {
    node: NodeId,
    address: *mut (),
    node_type: &'static NodeType,
    progress: Progress,
}

/// How much a build needs to know of its boxes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Boxes {
    /// Raw pointers may lead to them.
    #[default]
    Placed,
    /// Their addresses are their identities in a call.
    Listed,
    Unlisted,
}

impl Boxes {
    #[inline]
    pub fn of(description: &Description, is_for_call: bool) -> Self {
        match (description.has_raw, is_for_call) {
            (true, _) => Boxes::Placed,
            (false, true) => Boxes::Listed,
            (false, false) => Boxes::Unlisted,
        }
    }
}

/// What a build leaves behind. The buffers are reused by the next.
#[derive(Default)]
pub(crate) struct Built {
    boxes: Boxes,
    /// How many more boxes the heap could hold.
    box_budget: usize,
    /// By object; filled at the first need.
    placed: Array<Option<Placed>>,
    deferred: Array<(ObjectId, Fill)>,
    /// The `Rc`s on which the builder still holds a count.
    counted: Array<NodeId>,
    pub pins: Pins,
    /// Whether the heap is no value of the types.
    pub has_collision: bool,
    /// Whether what was built of it must not even be dropped.
    pub is_malformed: bool,
    pub has_owning_cycle: bool,
    /// Whether code of the user's ran, which may have kept what it allocated.
    pub ran_user_code: bool,
}

impl Built {
    #[inline]
    pub fn prepare(&mut self, heap: &Heap, nodes: &mut Nodes, boxes: Boxes) {
        nodes.clear();
        self.placed.clear();

        self.boxes = boxes;
        self.box_budget = heap.object_count();
        self.deferred.clear();

        self.counted.clear();

        self.has_collision = false;
        self.is_malformed = false;
        self.has_owning_cycle = false;
        self.ran_user_code = false;
    }

    pub fn node(&self, object: ObjectId) -> Option<NodeId> {
        Some((*self.placed.get(object.index())?)?.node)
    }

    /// Drops the `Rc`s that only weak pointers lead to, which were kept alive for the call.
    #[inline]
    pub fn release(&mut self, nodes: &mut Nodes) {
        while let Some(id) = self.counted.pop() {
            let node = nodes.get(id);
            if let Some(counts) = node.counts() {
                // SAFETY: the node is filled, and the count is the builder's own.
                unsafe { (counts.release)(node.address) }
            }
        }
    }
}

impl Builder<'_> {
    /// Fills the remaining nodes, and leaves each `Rc` the counts that its links explain.
    #[inline]
    pub(super) fn finish(&mut self) {
        if self.built.placed.is_empty() {
            return;
        }
        while let Some((object, fill)) = self.built.deferred.pop() {
            self.fill(object, fill);
        }
        let (mut at, mut kept) = (0, 0);
        while at < self.built.counted.len() {
            let id = self.built.counted[at];
            match self.nodes.get(id) {
                &mut Node {
                    was_owned: true,
                    node_type:
                        Some(NodeType {
                            counts: Some(counts),
                            ..
                        }),
                    address,
                    ..
                } =>
                // SAFETY: every node is filled, and the count is the builder's own.
                unsafe { (counts.release)(address) },
                _ => {
                    self.built.counted[kept] = id;
                    kept += 1;
                }
            }
            at += 1;
        }
        self.built.counted.truncate(kept);
    }

    /// Builds a box directly, unless a raw pointer may need its address first.
    #[inline(always)]
    pub(crate) fn plain_box<T: Relational>(
        &mut self,
        value: &Value,
        node_type: &'static NodeType,
    ) -> Option<Box<T>> {
        if let Boxes::Placed = self.built.boxes {
            return None;
        }
        let object = object(value);
        assert!(self.built.box_budget > 0, "boxes share objects");
        self.built.box_budget -= 1;
        let mut boxed = Box::new(T::build(value, self));
        if let Boxes::Listed = self.built.boxes {
            self.list(object, &raw mut *boxed as *mut (), node_type, Claim::Sole);
        }
        Some(boxed)
    }

    /// The same as [`Self::place`], for a node that has been placed and needs nothing more. Most
    /// revisits are such: those of back links, and of `Rc`s that have an owner.
    #[inline(always)]
    pub(crate) fn placed(
        &mut self,
        value: &Value,
        claim: Claim,
        node_type: &NodeType,
    ) -> Option<*mut ()> {
        let at = object(value).index();
        if at < self.built.placed.len()
            && let Some(placed) = &self.built.placed[at]
            && &raw const *placed.node_type == &raw const *node_type
            && !self.is_observed
        {
            match (claim, placed.progress) {
                (Claim::None, Progress::Filled) => {}
                (Claim::None, _) => self.forward_pointers += 1,
                (Claim::Shared, Progress::Filled) => self.nodes.get(placed.node).was_owned = true,
                _ => return None,
            }
            return Some(placed.address);
        }
        None
    }

    /// The address of an object's node, which `allocate` makes at the first request.
    ///
    /// # Safety
    /// `allocate` must return an unfilled node of `node_type`, which `fill` can fill.
    #[inline(always)]
    pub(crate) unsafe fn place(
        &mut self,
        value: &Value,
        claim: Claim,
        node_type: &'static NodeType,
        allocate: impl FnOnce() -> *mut (),
        fill: Fill,
    ) -> *mut () {
        let object = object(value);
        if self.built.placed.is_empty() {
            self.built.placed.pad(self.heap.object_count(), None);
        }
        if let Some(Placed { .. }) = self.built.placed[object.index()] {
            return self.revisit(object, claim, node_type, fill);
        }
        let address = self.built.pins.address(object, allocate);
        let node = self.list(object, address, node_type, claim);
        if self.built.pins.is_pinned(object) {
            self.nodes.get(node).is_pinned = true;
            // Its owner may not be filled yet.
            self.forward_pointers += 1;
        }
        if let Some(Counts { .. }) = node_type.counts {
            self.built.counted.push(node);
        }
        let is_due = claim.owns() || self.is_observed;
        let progress = if is_due {
            Progress::Filling
        } else {
            Progress::Empty
        };
        self.built.placed[object.index()] = Some(Placed {
            node,
            address,
            node_type,
            progress,
        });
        if is_due {
            // SAFETY: the caller's promise.
            unsafe { fill(address, value, self) };
            self.set_progress(object, Progress::Filled);
        } else {
            self.built.deferred.push((object, fill));
            self.forward_pointers += 1;
        }
        address
    }

    #[inline(always)]
    fn list(
        &mut self,
        object: ObjectId,
        address: *mut (),
        node_type: &'static NodeType,
        claim: Claim,
    ) -> NodeId {
        let mut node = Node::new(address, self.top_level(self.heap.sig(object)));
        (node.node_type, node.before, node.was_owned) =
            (Some(node_type), Some(object), claim.owns());
        self.nodes.push(node)
    }

    fn revisit(
        &mut self,
        object: ObjectId,
        claim: Claim,
        node_type: &NodeType,
        fill: Fill,
    ) -> *mut () {
        let placed = self.built.placed[object.index()].expect("it was visited");
        let node = self.nodes.get(placed.node);
        assert!(
            (placed.node_type.id)() == (node_type.id)(),
            "pointers of two types lead to object {}",
            object.0
        );
        assert!(
            !(claim == Claim::Sole && node.was_owned),
            "two boxes own object {}",
            object.0
        );
        node.was_owned |= claim.owns();
        if claim.owns() || self.is_observed {
            self.fill(object, fill);
        }
        if placed.progress != Progress::Filled {
            self.forward_pointers += usize::from(!claim.owns());
        }
        if placed.progress == Progress::Filling && claim.owns() {
            self.built.has_owning_cycle = true;
            self.forward_pointers += 1;
        }
        assert!(
            !(self.is_observed && claim == Claim::Shared && self.built.has_owning_cycle),
            "a key or a model cannot be built from `Rc`s that form a cycle; \
             rule such cycles out in the precondition"
        );
        placed.address
    }

    pub(crate) fn is_filled(&self, value: &Value) -> bool {
        let placed = self.built.placed[object(value).index()];
        placed.is_some_and(|placed| placed.progress == Progress::Filled)
    }

    /// Fills a placed node, unless that has begun.
    #[inline(always)]
    fn fill(&mut self, object: ObjectId, fill: Fill) {
        if let Some(placed) = &mut self.built.placed[object.index()]
            && let Progress::Empty = placed.progress
        {
            placed.progress = Progress::Filling;
            let address = placed.address;
            // SAFETY: the node is unfilled, and `place` checked that `fill` is for its type.
            unsafe { fill(address, &Value::Object(object), self) };
            self.set_progress(object, Progress::Filled);
        }
    }

    #[inline(always)]
    fn set_progress(&mut self, object: ObjectId, progress: Progress) {
        if let Some(placed) = &mut self.built.placed[object.index()] {
            placed.progress = progress;
        }
    }
}
