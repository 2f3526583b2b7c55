//! From terms to the graph of operations.

use rustc_hash::FxHashMap;

use super::DoesNotFit;
use super::atoms::Atoms;
use super::graph::{ALL, Graph, NONE, NodeId};
use super::op::{Logic, Op, Orderings};
use super::table::MAX_ARITY;
use crate::{
    BinaryOp, Child, Comparison, Expr, ExprKind, Formula, FormulaKind, IntExpr, IntKind, IntOp,
    Integers, Quantifier, Relation, Scope, State, TermId, UnaryOp, VarId,
};

mod binders;

const MAX_NODES: usize = 1 << 16;

type Lowered = Result<NodeId, DoesNotFit>;

pub(super) struct Lowering<'a> {
    pub graph: Graph,
    pub atoms: Atoms,
    integers: &'a Integers,
    state: State,
    /// The variables in scope, innermost last.
    bound: Vec<(VarId, NodeId)>,
    /// The number of loops around the term at hand.
    depth: u8,
    done: FxHashMap<(TermId, State, Vec<NodeId>), NodeId>,
}

impl<'a> Lowering<'a> {
    pub fn new(scope: &'a Scope) -> Result<Self, DoesNotFit> {
        if matches!(scope.integers, Integers::Wrapping { bit_width: 7.. }) {
            return Err(DoesNotFit);
        }
        let mut atoms = Atoms::new(&scope.integers.values());
        for text in &scope.strings {
            atoms.string(text);
        }
        atoms.fit().then_some(()).ok_or(DoesNotFit)?;
        Ok(Self {
            graph: Graph::new(),
            atoms,
            integers: &scope.integers,
            state: State::Before,
            bound: Vec::new(),
            depth: 0,
            done: FxHashMap::default(),
        })
    }

    pub fn formula(&mut self, formula: &Formula) -> Lowered {
        self.term(Child::Formula(formula))
    }

    fn expr(&mut self, expr: &Expr) -> Lowered {
        if expr.arity() > MAX_ARITY {
            return Err(DoesNotFit);
        }
        self.term(Child::Expr(expr))
    }

    fn int(&mut self, int: &IntExpr) -> Lowered {
        self.term(Child::Int(int))
    }

    fn term(&mut self, term: Child) -> Lowered {
        let values = term.free_vars().iter().map(|&var| self.variable(var));
        let key = (term.id(), self.state, values.collect::<Result<_, _>>()?);
        if let Some(&node) = self.done.get(&key) {
            return Ok(node);
        }
        if self.graph.size() > MAX_NODES {
            return Err(DoesNotFit);
        }
        let outer = self.state;
        self.state = term.state().unwrap_or(outer);
        let node = match term {
            Child::Formula(formula) => self.new_formula(formula),
            Child::Expr(expr) => self.new_expr(expr),
            Child::Int(int) => self.new_int(int),
        }?;
        self.state = outer;
        self.done.insert(key, node);
        Ok(node)
    }

    fn variable(&self, var: VarId) -> Lowered {
        let binding = self.bound.iter().rfind(|(bound, _)| *bound == var);
        binding.map(|&(_, value)| value).ok_or(DoesNotFit)
    }

    fn if_else(&mut self, test: &Formula, then: Child, otherwise: Child) -> Lowered {
        let test = self.formula(test)?;
        let (then, otherwise) = (self.term(then)?, self.term(otherwise)?);
        Ok(self.graph.if_else(test, then, otherwise))
    }

    fn new_formula(&mut self, formula: &Formula) -> Lowered {
        use FormulaKind as F;
        Ok(match formula.kind() {
            F::Constant(true) => ALL,
            F::Constant(false) => NONE,
            F::Not(body) => {
                let body = self.formula(body)?;
                self.graph.not(body)
            }
            F::And(parts) => self.connect(Logic::And, parts, ALL)?,
            F::Or(parts) => self.connect(Logic::Or, parts, NONE)?,
            F::Implies(left, right) => self.negated(Logic::AndNot, left, right)?,
            F::Iff(left, right) => self.negated(Logic::Xor, left, right)?,
            F::IfElse(test, a, b) => self.if_else(test, Child::Formula(a), Child::Formula(b))?,
            F::In(left, right) | F::Equal(left, right) => {
                let (left, right) = (self.expr(left)?, self.expr(right)?);
                match (self.int_in(left), self.int_in(right), formula.kind()) {
                    (Some(a), Some(b), _) => self.compare(Comparison::Equal, a, b),
                    (.., F::In(..)) => self.graph.is_subset(left, right),
                    _ => self.graph.are_equal(left, right),
                }
            }
            F::Count(quantifier, set) => {
                let set = self.expr(set)?;
                self.count(*quantifier, set)
            }
            F::Compare(comparison, left, right) => {
                let (left, right) = (self.int(left)?, self.int(right)?);
                self.compare(*comparison, left, right)
            }
            F::Quantified(quantifier, decls, body) => self.quantified(*quantifier, decls, body)?,
            F::Call(_, body) | F::At(_, body) => self.formula(body)?,
        })
    }

    /// Halving keeps the graph shallow, however many parts there are.
    fn connect(&mut self, logic: Logic, parts: &[Formula], unit: NodeId) -> Lowered {
        let (left, right) = match parts {
            [] => return Ok(unit),
            [only] => return self.formula(only),
            _ => parts.split_at(parts.len() / 2),
        };
        let left = self.connect(logic, left, unit)?;
        let right = self.connect(logic, right, unit)?;
        Ok(self.graph.logic(logic, left, right))
    }

    fn negated(&mut self, logic: Logic, left: &Formula, right: &Formula) -> Lowered {
        let (left, right) = (self.formula(left)?, self.formula(right)?);
        let opposite = self.graph.logic(logic, left, right);
        Ok(self.graph.not(opposite))
    }

    fn compare(&mut self, comparison: Comparison, left: NodeId, right: NodeId) -> NodeId {
        self.graph
            .word(Op::Compare(Orderings::of(comparison)), &[left, right])
    }

    /// The integer whose atom `set` is made from.
    fn int_in(&self, set: NodeId) -> Option<NodeId> {
        (self.graph[set].op == Op::AtomOf).then_some(self.graph[set].operands[0])
    }

    fn count(&mut self, quantifier: Quantifier, set: NodeId) -> NodeId {
        let is_some = self.graph.is_some(set);
        let is_many = if self.graph[set].arity == 1 {
            self.graph.word(Op::IsMany, &[set])
        } else {
            let (one, size) = (self.graph.constant(1), self.graph.word(Op::Size, &[set]));
            self.compare(Comparison::Less, one, size)
        };
        match quantifier {
            Quantifier::Some => is_some,
            Quantifier::No => self.graph.not(is_some),
            Quantifier::One => self.graph.and_not(is_some, is_many),
            Quantifier::Lone => self.graph.not(is_many),
            Quantifier::All => unreachable!("`all` does not count"),
        }
    }

    fn new_expr(&mut self, expr: &Expr) -> Lowered {
        use ExprKind as E;
        Ok(match expr.kind() {
            E::Relation { relation, arity } => self.input(*relation, *arity),
            E::Var { var, .. } => self.variable(*var)?,
            E::None { arity } => (1..*arity).fold(NONE, |rest, _| self.graph.product(NONE, rest)),
            E::Univ => self.univ(),
            E::Iden => self.iden(),
            E::Ints => self.graph.word(Op::Ints, &[]),
            E::SeqIndices => self.graph.word(Op::SeqIndices, &[]),
            E::Strings => self.graph.word(Op::Strings, &[]),
            E::IntNext => self.graph.node(Op::IntNext, 2, &[]),
            E::Str(text) => self.graph.constant(1 << self.atoms.text(text)),
            E::Int(int) => {
                let int = self.int(int)?;
                self.graph.word(Op::AtomOf, &[int])
            }
            E::Unary(op, operand) => {
                let operand = self.expr(operand)?;
                self.unary(*op, operand)
            }
            E::Binary(op, left, right) => {
                let (left, right) = (self.expr(left)?, self.expr(right)?);
                self.binary(*op, left, right)
            }
            E::IfElse(test, a, b) => self.if_else(test, Child::Expr(a), Child::Expr(b))?,
            E::Comprehension(decls, body) => self.comprehension(decls, body)?,
            E::At(_, operand) => self.expr(operand)?,
            E::Interval(low, high) => {
                let ends = [self.int(low)?, self.int(high)?];
                self.graph.word(Op::Interval, &ends)
            }
            E::IntegersIn(operand) => {
                let operand = self.expr(operand)?;
                self.graph.word(Op::IntegersIn, &[operand])
            }
            E::FirstInRows(_) => return Err(DoesNotFit),
        })
    }

    fn input(&mut self, relation: Relation, arity: usize) -> NodeId {
        self.graph
            .node(Op::Input(self.state, Some(relation)), arity, &[])
    }

    fn univ(&mut self) -> NodeId {
        let objects = self.graph.word(Op::Input(self.state, None), &[]);
        self.graph.word(Op::Univ, &[objects])
    }

    fn iden(&mut self) -> NodeId {
        let univ = self.univ();
        self.graph.diagonal(univ)
    }

    fn unary(&mut self, op: UnaryOp, pairs: NodeId) -> NodeId {
        match op {
            UnaryOp::Transpose => self.graph.transpose(pairs),
            UnaryOp::Closure => self.graph.closure(pairs),
            UnaryOp::ReflexiveClosure => {
                let (closure, iden) = (self.graph.closure(pairs), self.iden());
                self.graph.or(closure, iden)
            }
        }
    }

    fn binary(&mut self, op: BinaryOp, left: NodeId, right: NodeId) -> NodeId {
        let graph = &mut self.graph;
        match op {
            BinaryOp::Union => graph.or(left, right),
            BinaryOp::Intersection => graph.and(left, right),
            BinaryOp::Difference => graph.and_not(left, right),
            BinaryOp::Override => {
                let replaced = graph.heads(right);
                let spared = graph.not(replaced);
                let kept = graph.keep_heads(spared, left);
                graph.or(kept, right)
            }
            BinaryOp::Join => graph.join(left, right),
            BinaryOp::Product => graph.product(left, right),
            BinaryOp::DomainRestriction => graph.keep_heads(left, right),
            BinaryOp::RangeRestriction => graph.keep_tails(left, right),
        }
    }

    fn new_int(&mut self, int: &IntExpr) -> Lowered {
        let unwrapped = match int.kind() {
            IntKind::Constant(value) => {
                let value = i64::try_from(self.integers.wrap(*value)).or(Err(DoesNotFit))?;
                return Ok(self.graph.constant(value.cast_unsigned()));
            }
            IntKind::Min => self.graph.word(Op::Min, &[]),
            IntKind::Max => self.graph.word(Op::Max, &[]),
            IntKind::Cardinality(set) => {
                let set = self.expr(set)?;
                self.graph.word(Op::Size, &[set])
            }
            IntKind::SumOf(set) => {
                let set = self.expr(set)?;
                let direct = self.int_in(set);
                direct.unwrap_or_else(|| self.graph.word(Op::SumOf, &[set]))
            }
            IntKind::Sum(decls, body) => self.sum(decls, body)?,
            IntKind::Binary(op, left, right) => {
                let operands = [self.int(left)?, self.int(right)?];
                return Ok(self.graph.word(Op::Arithmetic(*op), &operands));
            }
            IntKind::IfElse(test, a, b) => return self.if_else(test, Child::Int(a), Child::Int(b)),
        };
        Ok(match self.integers {
            Integers::Exact { .. } => unwrapped,
            // Arithmetic wraps its result.
            _ => self.graph.word(Op::Arithmetic(IntOp::Add), &[unwrapped]),
        })
    }
}
