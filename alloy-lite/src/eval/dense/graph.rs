//! The graph of operations. Every node is made here, so equal ones are shared, and the
//! simplifications stand in one place.

use rustc_hash::FxHashMap;

use super::op::{Logic, Op};

crate::index_type!(pub(super) NodeId);

/// False, the empty set and zero. It also fills the operands that an operation does not have.
pub(super) const NONE: NodeId = NodeId::new(0);
/// True, and the set of all 64 atoms.
pub(super) const ALL: NodeId = NodeId::new(1);

#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    pub op: Op,
    pub operands: [NodeId; 3],
    /// 1 for any word.
    pub arity: usize,
    /// The depths of the loops whose variables it reads.
    pub vars: u64,
}

pub(super) struct Graph {
    nodes: Vec<Node>,
    known: FxHashMap<(Op, [NodeId; 3], usize), NodeId>,
}

impl std::ops::Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }
}

impl Graph {
    pub fn new() -> Self {
        let mut graph = Self {
            nodes: Vec::new(),
            known: FxHashMap::default(),
        };
        graph.constant(0);
        graph.constant(!0);
        graph
    }

    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    pub fn node(&mut self, op: Op, arity: usize, given: &[NodeId]) -> NodeId {
        let mut operands = [NONE; 3];
        operands[..given.len()].copy_from_slice(given);
        let read = given.iter().fold(0, |vars, &id| vars | self[id].vars);
        let vars = match op {
            Op::Var(depth) => 1 << depth,
            Op::Loop(_, depth) => read & !(1 << depth),
            _ => read,
        };
        *self.known.entry((op, operands, arity)).or_insert_with(|| {
            self.nodes.push(Node {
                op,
                operands,
                arity,
                vars,
            });
            NodeId::new(self.nodes.len() - 1)
        })
    }

    pub fn word(&mut self, op: Op, operands: &[NodeId]) -> NodeId {
        self.node(op, 1, operands)
    }

    pub fn constant(&mut self, value: u64) -> NodeId {
        self.word(Op::Constant(value), &[])
    }

    /// The variable of a loop that has been made.
    pub fn var(&self, depth: u8) -> NodeId {
        self.known[&(Op::Var(depth), [NONE; 3], 1)]
    }

    pub fn is_var(&self, id: NodeId) -> bool {
        matches!(self[id].op, Op::Var(_))
    }

    /// What `id` is the complement of.
    fn complemented(&self, id: NodeId) -> Option<NodeId> {
        let [left, right, _] = self[id].operands;
        (self[id].op == Op::AndNot && left == ALL).then_some(right)
    }

    /// Whether `inner` changes in a loop that `outer` does not.
    fn is_deeper(&self, inner: NodeId, outer: NodeId) -> bool {
        self[inner].vars.leading_zeros() < self[outer].vars.leading_zeros()
    }

    /// Of two words, or of two tables.
    pub fn logic(&mut self, logic: Logic, left: NodeId, right: NodeId) -> NodeId {
        use Logic::{And, AndNot, Or, Xor};
        let (left, right) = match logic {
            AndNot => (left, right),
            _ => (left.min(right), left.max(right)),
        };
        if self[left].arity > 1 {
            return self.node(Op::Combine(logic), self[left].arity, &[left, right]);
        }
        match (logic, left, right) {
            (And | AndNot, NONE, _) | (AndNot, _, ALL) => return NONE,
            (And, ALL, other) | (Or | Xor, NONE, other) | (AndNot, other, NONE) => return other,
            (Or, ALL, _) => return ALL,
            (And | Or, ..) if left == right => return left,
            (AndNot | Xor, ..) if left == right => return NONE,
            _ => {}
        }
        match (logic, self.complemented(left), self.complemented(right)) {
            (AndNot, _, Some(right)) => self.logic(And, left, right),
            (And, _, Some(right)) => self.logic(AndNot, left, right),
            (And, Some(left), _) => self.logic(AndNot, right, left),
            (AndNot, ..) if self[right].op == Op::And && self[right].operands[0] == left => {
                self.logic(AndNot, left, self[right].operands[1])
            }
            (And, ..) if self.is_compared_among(right, left) => right,
            (AndNot, ..) if self.is_compared_among(right, left) => self.opposite_of(right),
            _ => self.word(logic.op(), &[left, right]),
        }
    }

    fn is_compared_among(&self, id: NodeId, set: NodeId) -> bool {
        matches!(self[id].op, Op::CompareRows(..)) && self[id].operands[0] == set
    }

    /// The atoms that a comparison leaves out.
    fn opposite_of(&mut self, compared: NodeId) -> NodeId {
        let Node { op, operands, .. } = self[compared];
        let Op::CompareRows(wanted, left, right) = op else {
            unreachable!("{op:?} compares no rows")
        };
        self.word(Op::CompareRows(wanted.negated(), left, right), &operands)
    }

    pub fn and(&mut self, left: NodeId, right: NodeId) -> NodeId {
        self.logic(Logic::And, left, right)
    }

    pub fn or(&mut self, left: NodeId, right: NodeId) -> NodeId {
        self.logic(Logic::Or, left, right)
    }

    pub fn and_not(&mut self, left: NodeId, right: NodeId) -> NodeId {
        self.logic(Logic::AndNot, left, right)
    }

    pub fn not(&mut self, word: NodeId) -> NodeId {
        self.and_not(ALL, word)
    }

    pub fn if_else(&mut self, test: NodeId, then: NodeId, otherwise: NodeId) -> NodeId {
        let negated = self.not(test);
        let then = self.keep_heads(test, then);
        let otherwise = self.keep_heads(negated, otherwise);
        self.or(then, otherwise)
    }

    pub fn heads(&mut self, relation: NodeId) -> NodeId {
        let [left, right, _] = self[relation].operands;
        match (self[relation].op, self[relation].arity) {
            (_, 1) => relation,
            (Op::KeepTails, 2) => self.join(left, right),
            _ => self.word(Op::Heads, &[relation]),
        }
    }

    pub fn is_some(&mut self, relation: NodeId) -> NodeId {
        match self.heads(relation) {
            NONE => NONE,
            heads => self.word(Op::IsSome, &[heads]),
        }
    }

    pub fn is_none(&mut self, relation: NodeId) -> NodeId {
        let is_some = self.is_some(relation);
        self.not(is_some)
    }

    pub fn transpose(&mut self, pairs: NodeId) -> NodeId {
        match self[pairs].op {
            Op::Transpose => self[pairs].operands[0],
            _ => self.node(Op::Transpose, 2, &[pairs]),
        }
    }

    pub fn closure(&mut self, pairs: NodeId) -> NodeId {
        self.node(Op::Closure, 2, &[pairs])
    }

    pub fn diagonal(&mut self, set: NodeId) -> NodeId {
        self.node(Op::Diagonal, 2, &[set])
    }

    pub fn product(&mut self, left: NodeId, right: NodeId) -> NodeId {
        let arity = self[left].arity + self[right].arity;
        self.node(Op::Product, arity, &[left, right])
    }

    pub fn keep_heads(&mut self, set: NodeId, relation: NodeId) -> NodeId {
        match self[relation].arity {
            1 => self.and(set, relation),
            arity => self.node(Op::KeepHeads, arity, &[set, relation]),
        }
    }

    pub fn keep_tails(&mut self, relation: NodeId, set: NodeId) -> NodeId {
        let [inner, inner_set, _] = self[relation].operands;
        match (self[relation].op, self[relation].arity) {
            (_, 1) => self.and(relation, set),
            (Op::KeepTails, _) => {
                let both = self.and(inner_set, set);
                self.keep_tails(inner, both)
            }
            (Op::Transpose, _) => self.node(Op::TransposeWithin, 2, &[inner, set]),
            (Op::Diagonal, _) => {
                let both = self.and(inner, set);
                self.diagonal(both)
            }
            (_, arity) => self.node(Op::KeepTails, arity, &[relation, set]),
        }
    }

    pub fn join(&mut self, left: NodeId, right: NodeId) -> NodeId {
        let arities = (self[left].arity, self[right].arity);
        // Joining with each half of `*r` spares the rows of `iden`.
        if let (1, 2) = arities
            && let Some([first, second]) = self.reflexive_halves(right)
        {
            let (first, second) = (self.join(left, first), self.join(left, second));
            return self.or(first, second);
        }
        match arities {
            (1, 2) => self.image(left, right),
            (2, 1) if self.is_deeper(right, left) || self.has_rows_backwards(left) => {
                let transposed = self.transposed_inside(left);
                self.image(right, transposed)
            }
            (2, 1) => {
                // A field's declaration needs its second column anyway.
                let is_field = matches!(self[left].op, Op::Input(..));
                let tails = if is_field { self.image(ALL, left) } else { ALL };
                self.word(Op::Preimage, &[left, right, tails])
            }
            (a, b) => self.node(Op::Join, a + b - 2, &[left, right]),
        }
    }

    fn reflexive_halves(&self, pairs: NodeId) -> Option<[NodeId; 2]> {
        let [first, second, _] = self[pairs].operands;
        let ops = [self[first].op, self[second].op];
        let is_reflexive = ops.contains(&Op::Diagonal) && ops.contains(&Op::Closure);
        (self[pairs].op == Op::Combine(Logic::Or) && is_reflexive).then_some([first, second])
    }

    fn has_rows_backwards(&self, pairs: NodeId) -> bool {
        matches!(self[pairs].op, Op::Transpose | Op::Closure)
    }

    /// The transpose, taken below a closure so that the closure may become a traversal.
    fn transposed_inside(&mut self, pairs: NodeId) -> NodeId {
        if self[pairs].op != Op::Closure {
            return self.transpose(pairs);
        }
        let step = self.transpose(self[pairs].operands[0]);
        self.closure(step)
    }

    /// A closure that a loop would traverse again and again is worth computing whole.
    fn image(&mut self, set: NodeId, pairs: NodeId) -> NodeId {
        let [inner, ..] = self[pairs].operands;
        match self[pairs].op {
            Op::Diagonal => self.and(set, inner),
            Op::Closure if !self.is_deeper(set, pairs) => self.word(Op::Reach, &[set, inner]),
            _ => self.word(Op::Image, &[set, pairs]),
        }
    }

    pub fn is_subset(&mut self, left: NodeId, right: NodeId) -> NodeId {
        let [firsts, seconds, _] = self[right].operands;
        if self[right].op == Op::Product && self[firsts].arity == 1 {
            let (heads, tails) = (self.heads(left), self.join(ALL, left));
            let heads_fit = self.is_subset(heads, firsts);
            let tails_fit = self.is_subset(tails, seconds);
            return self.and(heads_fit, tails_fit);
        }
        if self.is_var(left) {
            let common = self.and(left, right);
            return self.is_some(common);
        }
        let excess = self.and_not(left, right);
        self.is_none(excess)
    }

    pub fn are_equal(&mut self, left: NodeId, right: NodeId) -> NodeId {
        let (var, other) = match (self.is_var(left), self.is_var(right)) {
            (true, true) => return self.is_subset(left, right),
            (true, false) => (left, right),
            (false, true) => (right, left),
            (false, false) => {
                let differences = self.logic(Logic::Xor, left, right);
                return self.is_none(differences);
            }
        };
        let is_member = self.is_subset(var, other);
        let is_many = self.word(Op::IsMany, &[other]);
        self.and_not(is_member, is_many)
    }
}
