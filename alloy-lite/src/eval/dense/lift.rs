//! Replaces a loop over atoms by operations on whole relations.
//!
//! A set that depends on the loop's variable becomes the binary relation from each atom to that
//! set, and a formula becomes the set of atoms that satisfy it. Both may hold anything for atoms
//! outside the loop's domain. What cannot be lifted stays in a loop, over as few atoms as the
//! lifted parts leave undecided.

use rustc_hash::FxHashMap;

use super::graph::{Graph, Node, NodeId};
use super::op::{Fold, Logic, Measure, Op, Orderings};

/// A shared formula is split once for each use, so the splitting needs a bound.
const MAX_SPLITS: usize = 256;

pub(super) struct Lifting<'g> {
    graph: &'g mut Graph,
    depth: u8,
    domain: NodeId,
    formulas: FxHashMap<NodeId, Option<NodeId>>,
    sets: FxHashMap<NodeId, Option<NodeId>>,
    splits: usize,
}

impl Graph {
    /// The value of a loop over `domain`, whose variable is the one at `depth`.
    pub fn fold(&mut self, fold: Fold, depth: u8, domain: NodeId, body: NodeId) -> NodeId {
        let arity = self[body].arity;
        let mut lifting = Lifting {
            graph: self,
            depth,
            domain,
            formulas: FxHashMap::default(),
            sets: FxHashMap::default(),
            splits: 0,
        };
        match fold {
            Fold::Select => lifting.select(domain, body),
            Fold::Sum => self.word(Op::Loop(fold, depth), &[domain, body]),
            Fold::Collect => match (arity == 1).then(|| lifting.set(body)).flatten() {
                Some(pairs) => self.keep_heads(domain, pairs),
                None => self.node(Op::Loop(fold, depth), arity + 1, &[domain, body]),
            },
        }
    }
}

impl Lifting<'_> {
    fn is_fixed(&self, node: NodeId) -> bool {
        self.graph[node].vars >> self.depth & 1 == 0
    }

    fn is_var(&self, node: NodeId) -> bool {
        self.graph[node].op == Op::Var(self.depth)
    }

    /// The atoms of `among` that satisfy `formula`.
    fn select(&mut self, among: NodeId, formula: NodeId) -> NodeId {
        if let Some(satisfying) = self.formula(formula) {
            return self.graph.and(among, satisfying);
        }
        let [left, right, _] = self.graph[formula].operands;
        self.splits += 1;
        let logic = self.graph[formula].op.logic();
        match logic.filter(|_| self.splits < MAX_SPLITS) {
            Some(Logic::And) => {
                let (first, second) = self.lifted_first(left, right);
                let remaining = self.select(among, first);
                self.select(remaining, second)
            }
            Some(Logic::Or) => {
                let (first, second) = self.lifted_first(left, right);
                let settled = self.select(among, first);
                let remaining = self.graph.and_not(among, settled);
                let others = self.select(remaining, second);
                self.graph.or(settled, others)
            }
            Some(Logic::AndNot) if self.formula(right).is_some() => {
                let excluded = self.select(among, right);
                let remaining = self.graph.and_not(among, excluded);
                self.select(remaining, left)
            }
            Some(Logic::AndNot) => {
                let remaining = self.select(among, left);
                let excluded = self.select(remaining, right);
                self.graph.and_not(remaining, excluded)
            }
            _ => {
                let op = Op::Loop(Fold::Select, self.depth);
                self.graph.word(op, &[among, formula])
            }
        }
    }

    fn lifted_first(&mut self, left: NodeId, right: NodeId) -> (NodeId, NodeId) {
        match self.formula(right) {
            Some(_) => (right, left),
            None => (left, right),
        }
    }

    fn formula(&mut self, formula: NodeId) -> Option<NodeId> {
        // A truth value has all bits or none, so it is its own set.
        if self.is_fixed(formula) {
            return Some(formula);
        }
        if let Some(&lifted) = self.formulas.get(&formula) {
            return lifted;
        }
        let lifted = self.lift_formula(formula);
        self.formulas.insert(formula, lifted);
        lifted
    }

    fn lift_formula(&mut self, formula: NodeId) -> Option<NodeId> {
        let [left, right, _] = self.graph[formula].operands;
        match self.graph[formula].op {
            Op::IsSome => self.where_some(left),
            Op::IsMany => {
                let pairs = self.set(left)?;
                Some(self.graph.word(Op::Forks, &[pairs]))
            }
            Op::Compare(comparison) => {
                let ((a, left), (b, right)) = (self.measure(left)?, self.measure(right)?);
                let op = Op::CompareRows(comparison, a, b);
                Some(self.graph.word(op, &[self.domain, left, right]))
            }
            op => {
                let logic = op.logic()?;
                let (left, right) = (self.formula(left)?, self.formula(right)?);
                Some(self.graph.logic(logic, left, right))
            }
        }
    }

    /// The atoms for which `set` is not empty.
    fn where_some(&mut self, set: NodeId) -> Option<NodeId> {
        let [left, right, _] = self.graph[set].operands;
        let other = match self.graph[set].op {
            Op::And if self.is_var(left) => right,
            Op::And if self.is_var(right) => left,
            _ => {
                let pairs = self.set(set)?;
                return Some(self.graph.heads(pairs));
            }
        };
        if self.is_fixed(other) {
            return Some(other);
        }
        let pairs = self.set(other)?;
        Some(match self.graph[pairs] {
            Node {
                op: Op::Closure,
                operands: [step, ..],
                ..
            } => self.graph.word(Op::Cycles, &[step]),
            _ => self.graph.word(Op::Loops, &[pairs]),
        })
    }

    fn measure(&mut self, int: NodeId) -> Option<(Measure, NodeId)> {
        let [set, ..] = self.graph[int].operands;
        match self.graph[int].op {
            _ if self.is_fixed(int) => Some((Measure::Fixed, int)),
            Op::Size if self.graph[set].arity == 1 => Some((Measure::RowSize, self.set(set)?)),
            Op::SumOf => Some((Measure::RowSum, self.set(set)?)),
            _ => None,
        }
    }

    fn set(&mut self, set: NodeId) -> Option<NodeId> {
        if let Some(&lifted) = self.sets.get(&set) {
            return lifted;
        }
        let lifted = self.lift_set(set);
        self.sets.insert(set, lifted);
        lifted
    }

    fn lift_set(&mut self, set: NodeId) -> Option<NodeId> {
        let [left, right, _] = self.graph[set].operands;
        match self.graph[set].op {
            _ if self.is_fixed(set) => Some(self.graph.product(self.domain, set)),
            Op::Var(_) => Some(self.graph.diagonal(self.domain)),
            Op::Image if !self.is_fixed(right) => None,
            Op::Image if self.is_var(left) => Some(right),
            Op::Image => {
                let pairs = self.set(left)?;
                Some(self.graph.join(pairs, right))
            }
            Op::And if self.is_fixed(left) => self.within(right, left),
            Op::And if self.is_fixed(right) => self.within(left, right),
            Op::AndNot if self.is_fixed(right) => {
                let complement = self.graph.not(right);
                self.within(left, complement)
            }
            Op::CompareRows(wanted, a, b) => {
                let (among, [_, left, right]) = (left, self.graph[set].operands);
                match a {
                    Measure::Fixed => self.compare_pairs(among, left, wanted, (b, right)),
                    _ if b == Measure::Fixed => {
                        self.compare_pairs(among, right, wanted.mirrored(), (a, left))
                    }
                    _ => None,
                }
            }
            op => {
                let logic = op.logic()?;
                let (left, right) = (self.set(left)?, self.set(right)?);
                Some(self.graph.logic(logic, left, right))
            }
        }
    }

    /// An inner loop's comparison of `int`, which may read this loop's variable, with a measure
    /// of its own atoms, which may not.
    fn compare_pairs(
        &mut self,
        among: NodeId,
        int: NodeId,
        wanted: Orderings,
        (inner_measure, inner): (Measure, NodeId),
    ) -> Option<NodeId> {
        self.is_fixed(inner).then_some(())?;
        let ((measure, outer), pairs) = (self.measure(int)?, self.set(among)?);
        let op = Op::ComparePairs(wanted, measure, inner_measure);
        Some(self.graph.node(op, 2, &[pairs, outer, inner]))
    }

    fn within(&mut self, set: NodeId, fixed: NodeId) -> Option<NodeId> {
        let pairs = self.set(set)?;
        Some(self.graph.keep_tails(pairs, fixed))
    }
}
