//! Upper bounds on what an expression holds in any input: how many tuples, and which integers.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use alloy_lite::{
    BinaryOp, Column, Decl, Expr, ExprKind, FieldId, IntExpr, IntKind, Model, Relation, Scope,
    TermId, UnaryOp, VarId,
};

use super::columns::{ColumnValues, Estimate, any, combine, indices, single};
use super::numbers::{Numbers, Source};
use crate::forms::{as_field, as_neighbours, in_any_state};

pub(super) struct Estimator<'a> {
    model: &'a Model,
    scope: &'a Scope,
    /// The most items in each field.
    items: &'a HashMap<FieldId, usize>,
    ranges: BTreeMap<Source, Numbers>,
    vars: HashMap<VarId, Estimate>,
    known: HashMap<TermId, Estimate>,
}

impl<'a> Estimator<'a> {
    pub fn new(
        model: &'a Model,
        scope: &'a Scope,
        items: &'a HashMap<FieldId, usize>,
        ranges: BTreeMap<Source, Numbers>,
    ) -> Self {
        Self {
            model,
            scope,
            items,
            ranges,
            vars: HashMap::new(),
            known: HashMap::new(),
        }
    }

    /// Returns how many bindings there may be.
    pub fn bind(&mut self, decls: &[Decl]) -> usize {
        decls.iter().fold(1, |bindings, decl| {
            let mut estimate = self.expr(&decl.bound);
            let choices = estimate.tuples;
            if matches!(decl.bound.kind(), ExprKind::Ints) {
                let own = Source::Var(decl.var);
                if self.ranges.contains_key(&own) {
                    estimate.columns[0] = self.source(own);
                }
                estimate.columns[0].sources.insert(own);
            }
            if decl.is_first_order() {
                (estimate.tuples, estimate.fanout) = (1, 1);
            }
            if self.vars.insert(decl.var, estimate).is_some() {
                self.known.clear();
            }
            bindings.saturating_mul(choices)
        })
    }

    pub fn int(&mut self, int: &IntExpr) -> Numbers {
        match int.kind() {
            IntKind::Constant(value) => Numbers::of([*value]),
            IntKind::Min | IntKind::Max => self.source(Source::Int).numbers,
            IntKind::Cardinality(set) => Numbers {
                is_counted: true,
                ..Numbers::of(0..=self.expr(set).tuples as i128)
            },
            IntKind::SumOf(set) => {
                let estimate = self.expr(set);
                match set.kind() {
                    ExprKind::Int(_) => estimate.columns[0].numbers.clone(),
                    _ => estimate.columns[0].numbers.sums(estimate.tuples),
                }
            }
            IntKind::Sum(decls, body) => {
                let terms = self.bind(decls);
                self.int(body).sums(terms)
            }
            IntKind::Binary(op, left, right) => {
                self.shared_int(left).apply(*op, &self.shared_int(right))
            }
            IntKind::IfElse(_, then, otherwise) => {
                self.shared_int(then).union(&self.shared_int(otherwise))
            }
        }
    }

    /// Estimates a shared term once.
    fn shared_int(&mut self, int: &IntExpr) -> Numbers {
        if let Some(known) = self.known.get(&int.id()) {
            return known.columns[0].numbers.clone();
        }
        let numbers = self.int(int);
        self.known.insert(int.id(), single(numbers.clone()));
        numbers
    }

    pub fn expr(&mut self, expr: &Expr) -> Estimate {
        if let Some(known) = self.known.get(&expr.id()) {
            return known.clone();
        }
        let mut estimate = self.loose(expr);
        let product = |columns: &[ColumnValues]| {
            columns
                .iter()
                .map(|values| self.size(values))
                .fold(1, usize::saturating_mul)
        };
        estimate.tuples = estimate.tuples.min(product(&estimate.columns));
        estimate.fanout = estimate
            .fanout
            .min(product(&estimate.columns[1..]))
            .min(estimate.tuples);
        self.known.insert(expr.id(), estimate.clone());
        estimate
    }

    fn loose(&mut self, expr: &Expr) -> Estimate {
        match expr.kind() {
            ExprKind::Relation { relation, .. } => self.relation(*relation),
            ExprKind::Var { var, arity } => self
                .vars
                .get(var)
                .cloned()
                .unwrap_or_else(|| any(vec![self.univ(); *arity])),
            ExprKind::None { arity } => any(vec![ColumnValues::default(); *arity]),
            ExprKind::Univ => any(vec![self.univ()]),
            ExprKind::Iden => any(vec![self.univ(); 2]),
            ExprKind::Ints => any(vec![self.source(Source::Int)]),
            ExprKind::IntNext => any(vec![self.source(Source::Int); 2]),
            ExprKind::SeqIndices => any(vec![self.column(Column::SeqIndex)]),
            ExprKind::Strings | ExprKind::Str(_) => any(vec![self.column(Column::String)]),
            ExprKind::Int(value) => single(self.int(value)),
            ExprKind::At(_, operand) | ExprKind::FirstInRows(operand) => self.expr(operand),
            ExprKind::Interval(..) | ExprKind::IntegersIn(_) => any(vec![self.source(Source::Int)]),
            ExprKind::Unary(op, operand) => {
                let columns = self.expr(operand).columns;
                any(match op {
                    UnaryOp::Transpose => columns.into_iter().rev().collect(),
                    UnaryOp::Closure => columns,
                    UnaryOp::ReflexiveClosure => vec![self.univ(); 2],
                })
            }
            ExprKind::Binary(BinaryOp::Join, left, right) => self.join(left, right),
            ExprKind::Binary(op, left, right) => combine(*op, self.expr(left), self.expr(right)),
            ExprKind::IfElse(_, then, otherwise) => {
                let (then, otherwise) = (self.expr(then), self.expr(otherwise));
                Estimate {
                    tuples: then.tuples.max(otherwise.tuples),
                    ..combine(BinaryOp::Union, then, otherwise)
                }
            }
            ExprKind::Comprehension(decls, _) => {
                let tuples = self.bind(decls);
                Estimate {
                    tuples,
                    ..any(decls
                        .iter()
                        .flat_map(|decl| self.vars[&decl.var].columns.clone())
                        .collect())
                }
            }
        }
    }

    fn join(&mut self, left: &Expr, right: &Expr) -> Estimate {
        if let Some((start, step)) = as_neighbours(left, right) {
            let start = self.expr(start);
            return Estimate {
                tuples: start.tuples,
                ..single(start.columns[0].numbers.shifted(step))
            };
        }
        let reflexive = |expr: &Expr| match expr.kind() {
            ExprKind::Unary(UnaryOp::ReflexiveClosure, steps) => Some(steps.clone()),
            _ => None,
        };
        match (reflexive(left), reflexive(right)) {
            (_, Some(steps)) if left.arity() == 1 => any(vec![
                self.expr(left).columns[0].union(&self.expr(&steps).columns[1]),
            ]),
            (Some(steps), _) if right.arity() == 1 => any(vec![
                self.expr(right).columns[0].union(&self.expr(&steps).columns[0]),
            ]),
            _ => {
                // Each owner has one item at an index or a key.
                let has_items = as_field(in_any_state(right)).is_some_and(|field| {
                    let field = self.model.field(field);
                    left.arity() == 1
                        && field.columns.len() == 2
                        && (field.is_seq || field.is_functional())
                });
                let (mut left, right) = (self.expr(left), self.expr(right));
                left.columns.pop();
                left.columns.extend_from_slice(&right.columns[1..]);
                let tuples = left.tuples.saturating_mul(right.fanout);
                let fanout = if right.columns.len() == 2 {
                    left.fanout.saturating_mul(right.fanout)
                } else if has_items {
                    left.tuples
                } else {
                    tuples
                };
                Estimate {
                    columns: left.columns,
                    tuples,
                    fanout,
                }
            }
        }
    }

    fn relation(&self, relation: Relation) -> Estimate {
        match relation {
            Relation::Sig(sig) => any(vec![self.column(Column::Sig(sig))]),
            Relation::Order(order) => {
                any(vec![
                    self.column(Column::Sig(self.model.order(order).sig));
                    2
                ])
            }
            Relation::Field(id) => {
                let field = self.model.field(id);
                let fanout = self.items.get(&id).copied().unwrap_or(0);
                let values = |(position, union): (usize, &Vec<Column>)| match Source::Column(
                    id,
                    position + 1,
                ) {
                    source if self.ranges.contains_key(&source) => self.source(source),
                    _ if field.is_seq && position == 0 => indices(fanout),
                    _ => union
                        .iter()
                        .fold(ColumnValues::default(), |values, &column| {
                            values.union(&self.column(column))
                        }),
                };
                let owner = self.column(Column::Sig(field.owner));
                let tuples = self.size(&owner).saturating_mul(fanout);
                Estimate {
                    columns: [owner]
                        .into_iter()
                        .chain(field.columns.iter().enumerate().map(values))
                        .collect(),
                    tuples,
                    fanout,
                }
            }
        }
    }

    fn column(&self, column: Column) -> ColumnValues {
        match column {
            Column::Univ => self.univ(),
            Column::Int => self.source(Source::Int),
            Column::SeqIndex => indices(self.scope.max_seq),
            Column::String => ColumnValues {
                has_strings: true,
                ..ColumnValues::default()
            },
            Column::Sig(sig) => ColumnValues {
                sigs: self.model.ancestors(sig).last().into_iter().collect(),
                ..ColumnValues::default()
            },
        }
    }

    fn source(&self, source: Source) -> ColumnValues {
        let sources = BTreeSet::from([source]);
        ColumnValues {
            numbers: Numbers {
                reads: sources.clone(),
                ..self.ranges[&source].clone()
            },
            sources,
            ..ColumnValues::default()
        }
    }

    fn univ(&self) -> ColumnValues {
        let sigs = self
            .model
            .sig_ids()
            .filter(|&sig| self.model.sig(sig).extends().is_none())
            .collect();
        ColumnValues {
            sigs,
            has_strings: true,
            ..self.source(Source::Int)
        }
    }

    fn size(&self, values: &ColumnValues) -> usize {
        let strings = if values.has_strings {
            self.scope.strings.len()
        } else {
            0
        };
        let objects = values
            .sigs
            .iter()
            .map(|sig| self.scope.sigs[sig.index()].atoms);
        // A variable may also take the integers that it is not compared with.
        let is_var = |source: &Source| matches!(source, Source::Var(_));
        let ints = match values.sources.iter().any(is_var) {
            true => values
                .numbers
                .union(&self.ranges[&Source::Int])
                .values
                .len(),
            false => values.numbers.values.len(),
        };
        objects.fold(strings + ints, usize::saturating_add)
    }
}
