//! Gives each node its place in memory, and its turn in the outermost loop that it can stand in.

use rustc_hash::{FxHashMap, FxHashSet};

use super::DoesNotFit;
use super::graph::{Graph, NONE, Node, NodeId};
use super::op::Op;
use super::table::words;

/// Memory is counted in places that hold a relation of two columns. A word takes a whole one, so
/// that finding an operand is a plain index.
pub(super) const WORDS_PER_PLACE: usize = words(2);
const MAX_PLACES: usize = 1 << 17;
/// Among the inputs that an instruction reads, the one that all do.
pub(super) const EVERYTHING: u64 = 1;

#[derive(Clone, Copy, Debug)]
pub(super) struct Instruction {
    pub op: Op,
    /// It lies after the operands.
    pub out: usize,
    /// A loop's are its domain, its body's value and its variable.
    pub operands: [usize; 3],
    /// Of the result and of the first two operands.
    pub arities: [u8; 3],
    /// How many of the instructions after a loop are its body.
    pub body: usize,
    /// A bit for each input on which its result depends. Past the 63rd, inputs share bits.
    pub reads: u64,
}

#[derive(Clone, Debug)]
pub(super) struct Code {
    pub instructions: Box<[Instruction]>,
    pub constants: Vec<(usize, u64)>,
    pub places: usize,
}

/// Where a node's value is, and the inputs that it reads.
#[derive(Clone, Copy)]
pub(super) struct Placed {
    pub at: usize,
    pub reads: u64,
}

#[derive(Default)]
struct Block {
    instructions: Vec<Instruction>,
    computed: FxHashSet<NodeId>,
}

pub(super) struct Schedule<'g> {
    graph: &'g Graph,
    placed: FxHashMap<NodeId, Placed>,
    /// The code outside all loops, then the body of the open loop at each depth.
    blocks: Vec<Block>,
    /// The first takes the tuples that nothing reads.
    places: usize,
    inputs: usize,
}

impl<'g> Schedule<'g> {
    pub fn new(graph: &'g Graph) -> Self {
        Self {
            graph,
            placed: FxHashMap::default(),
            blocks: (0..=64).map(|_| Block::default()).collect(),
            places: 1,
            inputs: 0,
        }
    }

    /// Has a node computed, if it is not yet, and tells where its value is.
    pub fn place(&mut self, id: NodeId) -> Result<Placed, DoesNotFit> {
        let node = self.graph[id];
        let block = (u64::BITS - node.vars.leading_zeros()) as usize;
        match node.op {
            Op::Heads => self.place(node.operands[0]),
            Op::Constant(_) | Op::Var(_) => self.allocate(id, EVERYTHING),
            Op::Input(..) => {
                self.inputs += usize::from(!self.placed.contains_key(&id));
                self.allocate(id, EVERYTHING | 2 << (self.inputs % 63))
            }
            _ if self.blocks[block].computed.insert(id) => {
                let instructions = self.instructions(id, &self.fused(node))?;
                self.blocks[block].instructions.extend(instructions);
                Ok(self.placed[&id])
            }
            _ => Ok(self.placed[&id]),
        }
    }

    /// Makes one instruction of the three in `c and no a - b`.
    fn fused(&self, node: Node) -> Node {
        let [rest, test, _] = node.operands;
        if node.op != Op::AndNot || self.graph[test].op != Op::IsSome {
            return node;
        }
        let [excess, ..] = self.graph[test].operands;
        let operands = match (self.graph[excess].op, self.graph[excess].operands) {
            (Op::AndNot, [set, allowed, _]) => [set, allowed, rest],
            _ => [excess, NONE, rest],
        };
        Node {
            op: Op::SubsetAnd,
            operands,
            ..node
        }
    }

    fn allocate(&mut self, id: NodeId, reads: u64) -> Result<Placed, DoesNotFit> {
        let placed = *self.placed.entry(id).or_insert_with(|| {
            let at = self.places;
            self.places += words(self.graph[id].arity).div_ceil(WORDS_PER_PLACE);
            Placed { at, reads }
        });
        (self.places <= MAX_PLACES)
            .then_some(placed)
            .ok_or(DoesNotFit)
    }

    fn instructions(&mut self, id: NodeId, node: &Node) -> Result<Vec<Instruction>, DoesNotFit> {
        let [first, second, third] = node.operands;
        let arities = [
            node.arity,
            self.graph[first].arity,
            self.graph[second].arity,
        ];
        let mut body = Vec::new();
        let first = self.place(first)?;
        let operands = if let Op::Loop(_, depth) = node.op {
            // A loop that is hoisted out of another may have the same depth.
            let block = usize::from(depth) + 1;
            let outer = std::mem::take(&mut self.blocks[block]);
            let value = self.place(second)?;
            body = std::mem::replace(&mut self.blocks[block], outer).instructions;
            [first, value, self.place(self.graph.var(depth))?]
        } else {
            [first, self.place(second)?, self.place(third)?]
        };
        let reads = operands.iter().fold(0, |reads, own| reads | own.reads);
        let instruction = Instruction {
            op: node.op,
            out: self.allocate(id, reads)?.at,
            operands: operands.map(|operand| operand.at),
            arities: arities.map(|arity| arity as u8),
            body: body.len(),
            reads,
        };
        body.insert(0, instruction);
        Ok(body)
    }

    pub fn placed(&self) -> impl Iterator<Item = (&Node, Placed)> {
        self.placed
            .iter()
            .map(|(&id, &placed)| (&self.graph[id], placed))
    }

    pub fn finish(mut self) -> Code {
        let constants = self.placed().filter_map(|(node, placed)| match node.op {
            Op::Constant(value) => Some((placed.at, value)),
            _ => None,
        });
        Code {
            constants: constants.collect(),
            instructions: self.blocks.swap_remove(0).instructions.into(),
            places: self.places,
        }
    }
}
