//! The objects that have an address, and so an identity.

use super::blocks::Block;
use crate::array::Array;
use crate::{ObjectId, Reader, Shape, SigId};

use std::any::TypeId;

/// What can be done to a node whose type is erased. Each function takes the node's address.
pub(crate) struct NodeType {
    /// That of the owning pointer.
    pub id: fn() -> TypeId,
    pub size: usize,
    pub align: usize,
    pub read: unsafe fn(*const (), &Shape, &mut Reader<'_>) -> Option<ObjectId>,
    pub needs_drop: bool,
    pub drop_value: unsafe fn(*mut ()),
    /// `None` for a node that is allocated as a `Box`.
    pub counts: Option<Counts>,
}

impl NodeType {
    /// The block of a node at `address` that is allocated as a `Box`.
    pub fn block(&self, address: *mut ()) -> Block {
        Block {
            start: address.cast(),
            size: self.size,
            align: self.align,
        }
    }

    /// An address within the block of the node at `address`. An `Rc`'s value may be empty, and
    /// then lies just past the counts that make up its block.
    #[inline(always)]
    pub fn inside(&self, address: *const ()) -> usize {
        match self.counts {
            Some(_) => address as usize - 1,
            None => address as usize,
        }
    }
}

/// The reference counts of an `Rc` or `Arc`. All need its block to be allocated.
pub(crate) struct Counts {
    pub strong: unsafe fn(*const ()) -> usize,
    pub retain: unsafe fn(*const ()),
    pub release: unsafe fn(*const ()),
    /// Like `release`, but never drops the value.
    pub release_block: unsafe fn(*const ()),
    pub release_weak: unsafe fn(*const ()),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct NodeId(u32);

#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub address: *mut (),
    /// Top-level. A struct and its first field share an address, but not this.
    pub sig: SigId,
    /// `None` while it is only known to lie inline.
    pub node_type: Option<&'static NodeType>,
    pub before: Option<ObjectId>,
    /// Whether a box or an `Rc` owned it in the input.
    pub was_owned: bool,
    /// Whether the input had it as a pinned field, which has no block of its own.
    pub is_pinned: bool,
    pub after: Option<ObjectId>,
    /// How many boxes or `Rc`s that own it were read.
    pub owners: u32,
    pub weak_links: u32,
}

impl Node {
    #[inline(always)]
    pub fn new(address: *mut (), sig: SigId) -> Self {
        Node {
            address,
            sig,
            node_type: None,
            before: None,
            was_owned: false,
            is_pinned: false,
            after: None,
            owners: 0,
            weak_links: 0,
        }
    }

    /// An address within its block.
    #[inline(always)]
    pub fn inside(&self) -> usize {
        match self.node_type {
            Some(node_type) => node_type.inside(self.address),
            None => self.address as usize,
        }
    }

    /// Whether the input had it, and only raw pointers led to it there.
    pub fn is_raw_input(&self) -> bool {
        self.before.is_some() && !self.was_owned && self.counts().is_none()
    }

    pub fn counts(&self) -> Option<&'static Counts> {
        self.node_type?.counts.as_ref()
    }
}

/// Nodes, with an open-addressing index from address to node.
#[derive(Default)]
pub(crate) struct Nodes {
    list: Array<Node>,
    /// Each is `base` plus an index into `list`, or is empty if it is less. The length is a power of two.
    buckets: Box<[u64]>,
    /// Raising it empties all the buckets at once.
    base: u64,
}

/// A collision costs a wrong guess of a branch.
const FEWEST_BUCKETS: usize = 256;

impl Nodes {
    #[inline(always)]
    pub fn clear(&mut self) {
        self.list.clear();
    }

    /// Adds a node that [`Nodes::at`] will find after the next [`Nodes::index`].
    #[inline(always)]
    pub fn push(&mut self, node: Node) -> NodeId {
        self.list.push(node);
        NodeId(self.list.len() as u32 - 1)
    }

    /// Makes the state that was just read the state before. Inline objects have no identity.
    pub fn turn_over(&mut self) {
        for node in std::mem::take(&mut self.list).iter() {
            if node.node_type.is_some() && node.after.is_some() {
                self.list.push(Node {
                    node_type: node.node_type,
                    before: node.after,
                    was_owned: node.owners > 0,
                    ..Node::new(node.address, node.sig)
                });
            }
        }
    }

    /// Hides the pinned fields from an audit, which looks at their owners' blocks instead.
    pub fn forget_pinned(&mut self) {
        for node in self.list.iter_mut().filter(|node| node.is_pinned) {
            *node = Node::new(std::ptr::null_mut(), node.sig);
        }
    }

    /// The nodes of the state before, each with its object there.
    pub fn inputs(&self) -> impl Iterator<Item = (NodeId, ObjectId)> {
        let numbered = (0..).map(NodeId).zip(self.list.iter());
        numbered.filter_map(|(id, node)| Some((id, node.before?)))
    }

    pub fn index(&mut self) {
        let count = self.list.len();
        if self.buckets.len() <= count * 4 {
            let length = (count * 4 + 1).next_power_of_two().max(FEWEST_BUCKETS);
            self.buckets = vec![0; length].into();
        }
        self.base += self.buckets.len() as u64;
        let mut index = 0;
        while index < count {
            let node = &self.list[index];
            let bucket = self.bucket(node.address, node.sig);
            self.buckets[bucket] = self.base + index as u64;
            index += 1;
        }
    }

    /// The node at an address; a new one if none is known.
    #[inline(always)]
    pub fn at(&mut self, address: *mut (), sig: SigId) -> NodeId {
        let bucket = self.bucket(address, sig);
        match self.buckets[bucket] {
            entry if entry >= self.base => NodeId((entry - self.base) as u32),
            _ => self.insert(bucket, Node::new(address, sig)),
        }
    }

    #[inline(never)]
    fn insert(&mut self, bucket: usize, node: Node) -> NodeId {
        let id = self.push(node);
        self.buckets[bucket] = self.base + id.0 as u64;
        if self.list.len() * 2 > self.buckets.len() {
            self.index();
        }
        id
    }

    #[inline(always)]
    fn bucket(&self, address: *mut (), sig: SigId) -> usize {
        let mask = self.buckets.len() - 1;
        let hash = (address as usize as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        let mut bucket = hash as usize & mask;
        while self.buckets[bucket] >= self.base {
            let node = &self.list[(self.buckets[bucket] - self.base) as usize];
            if node.address == address && node.sig.0 == sig.0 {
                break;
            }
            bucket = (bucket + 1) & mask;
        }
        bucket
    }

    #[inline(always)]
    pub fn get(&mut self, id: NodeId) -> &mut Node {
        &mut self.list[id.0 as usize]
    }

    #[inline]
    pub fn iter(&self) -> std::slice::Iter<'_, Node> {
        self.list.iter()
    }

    #[inline(always)]
    pub fn as_slice(&self) -> &[Node] {
        &self.list
    }
}
