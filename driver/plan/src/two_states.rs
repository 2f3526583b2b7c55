//! An input and any output at all, as one instance for the solver, which knows a single state.
//!
//! Each field gets a twin for the state after, and two subset signatures say which objects exist
//! in which state. Only declarations constrain the output, so it may be more than Rust could
//! build. That can hide a weak postcondition, but never accuses a strong one.

use std::collections::BTreeSet;
use std::sync::Arc;

use alloy_lite::{
    AtomValue, BinaryOp, Child, Column, Expr, ExprKind, Fact, FactOrigin, Field, FieldId, Formula,
    FormulaKind, IntKind, Integers, Model, Multiplicity, Parent, Quantifier, Relation, Rewriter,
    Sig, SigId, SigScope, Span, State,
};
use smallscope_runtime::{Form, Passing, Target};
use smallscope_translate::{Domain, Problem};

use crate::Plan;
use crate::leaves::Leaves;

const CALL: smallscope_runtime::SigId = smallscope_runtime::SigId::CALL;

pub struct TwoStates<'p> {
    plan: &'p Plan,
    pub problem: Problem,
}

impl<'p> TwoStates<'p> {
    pub fn new(plan: &'p Plan) -> Self {
        let mut problem = Problem {
            model: Arc::new(doubled(plan)),
            only_reachable: false,
            unmeasured: Vec::new(),
            owned: Vec::new(),
            ..plan.problem.clone()
        };
        let mut reader = reader(plan);
        let declarations =
            plan.model.facts.iter().filter(|fact| {
                fact.origin != FactOrigin::Written && !is_consumed(plan, fact.origin)
            });
        let assumed = plan
            .problem
            .model
            .facts
            .iter()
            .map(|fact| &fact.formula)
            .chain(&plan.problem.goals);
        problem.goals = assumed.map(|formula| reader.formula(formula)).collect();
        let later = |fact: &Fact| reader.at(State::After, |own| own.formula(&fact.formula));
        problem.goals.extend(declarations.map(later));

        let Plan { schema, layout, .. } = plan;
        if let Some(result) = schema
            .result()
            .filter(|&result| schema.sig(CALL).fields[result].shape.form == Form::One)
        {
            let relation = Relation::Field(twin(&plan.model, layout.field(CALL, result)));
            let result = Expr::new(ExprKind::Relation { relation, arity: 2 }, Span::default());
            problem.goals.push(Formula::new(
                FormulaKind::Count(Quantifier::Some, result),
                Span::default(),
            ));
        }

        // The output may hold one more object and one more item than any input. A type that only
        // the result has counts as one of which an input could hold the scope's number.
        for sig in plan.model.sig_ids().filter(|&sig| may_change(plan, sig)) {
            let scope = &mut problem.scope.sigs[sig.index()];
            let atoms = if scope.atoms == 0 {
                plan.scope
            } else {
                scope.atoms
            };
            *scope = SigScope {
                atoms: atoms + 1,
                is_exact: false,
            };
        }
        problem.scope.sigs.extend(
            [SigScope {
                atoms: 0,
                is_exact: false,
            }; 2],
        );
        problem.scope.max_seq += 1;
        Self { plan, problem }
    }

    /// Each formula about two states as one about the problem's model.
    pub fn read(&self, formulas: &[Formula]) -> Vec<Formula> {
        let mut reader = reader(self.plan);
        formulas.iter().map(|own| reader.formula(own)).collect()
    }

    /// The field in the state after.
    pub fn twin(&self, field: FieldId) -> FieldId {
        twin(&self.plan.model, field)
    }

    /// The signature of the objects that exist before the call.
    pub fn existing_before(&self) -> SigId {
        existing(&self.plan.model, State::Before)
    }

    /// Its instances are the inputs and outputs of which `postcondition` is false. That is its last goal.
    pub fn breaking(&self, postcondition: &Formula) -> Problem {
        let mut problem = self.problem.clone();
        let holds = reader(self.plan).formula(postcondition);
        problem
            .goals
            .push(Formula::new(FormulaKind::Not(holds), postcondition.span()));
        let values = self.output_ints(postcondition);
        for (field, range) in self.int_fields() {
            problem.domains.push(Domain {
                field: twin(&self.plan.model, field),
                column: self.plan.model.field(field).columns.len(),
                values: values
                    .iter()
                    .copied()
                    .filter(|value| range.contains(value))
                    .map(AtomValue::Int)
                    .collect(),
            });
        }
        problem.scope.integers = Integers::Exact { values };
        problem.scope.strings.push("another string".into());
        problem
    }

    /// The scope's integers and the postcondition's, with their neighbours, and those that lie
    /// as far out as each type goes, short of overflowing the solver's arithmetic.
    fn output_ints(&self, postcondition: &Formula) -> Vec<i128> {
        const FAR: i128 = 1 << 32;
        let mut named: BTreeSet<i128> = self
            .problem
            .scope
            .integers
            .values()
            .into_iter()
            .chain([0])
            .collect();
        Child::Formula(postcondition).for_each_descendant(&mut |term| {
            if let Child::Int(int) = term
                && let IntKind::Constant(value) = *int.kind()
            {
                named.insert(value);
            }
        });
        let near = named
            .into_iter()
            .flat_map(|value| [value.saturating_sub(1), value, value.saturating_add(1)]);
        let far = self
            .int_fields()
            .flat_map(|(_, range)| [*range.start(), *range.end()])
            .map(|value| value.clamp(-FAR, FAR));
        near.chain(far)
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect()
    }

    fn int_fields(&self) -> impl Iterator<Item = (FieldId, std::ops::RangeInclusive<i128>)> {
        let Plan {
            model,
            layout,
            schema,
            ..
        } = self.plan;
        model.field_ids().filter_map(|field| {
            let (owner, index) = layout.rust_field(model, field)?;
            match schema.sig(owner).fields[index].shape.target {
                Target::Int { min, max, .. } => Some((field, min..=max)),
                _ => None,
            }
        })
    }
}

/// Whether the fact declares an argument that is gone after the call.
fn is_consumed(plan: &Plan, origin: FactOrigin) -> bool {
    let mut parameters = plan.schema.parameters.iter().enumerate();
    parameters.any(|(index, &passing)| {
        passing == Passing::Value && origin == FactOrigin::Field(plan.layout.field(CALL, index))
    })
}

fn may_change(plan: &Plan, sig: SigId) -> bool {
    !plan.model.sig(sig).is_one() && !plan.layout.is_constant(&plan.model, sig)
}

fn twin(model: &Model, field: FieldId) -> FieldId {
    FieldId::new(model.fields.len() + field.index())
}

fn existing(model: &Model, state: State) -> SigId {
    SigId::new(model.sigs.len() + usize::from(state == State::After))
}

/// The model with its twins and the two signatures, and with no facts.
fn doubled(plan: &Plan) -> Model {
    let mut model = Model {
        facts: Vec::new(),
        ..plan.model.clone()
    };
    let twin = |field: &Field| Field {
        name: format!("{}'", field.name),
        ..field.clone()
    };
    model.fields.extend(plan.model.fields.iter().map(twin));
    let objects: Vec<Column> = plan
        .model
        .sig_ids()
        .filter(|&sig| may_change(plan, sig))
        .map(Column::Sig)
        .collect();
    model.sigs.extend(["before", "after"].map(|name| Sig {
        name: name.to_owned(),
        span: Span::default(),
        parent: Parent::Subset {
            of: objects.clone(),
            is_exact: false,
        },
        is_abstract: false,
        multiplicity: Multiplicity::Set,
    }));
    model
}

/// Rewrites a term about two states as one about the doubled model.
fn reader(plan: &Plan) -> Leaves<impl Fn(&Expr, State) -> Option<Expr>> {
    Leaves::in_one_state(|expr, state| doubled_leaf(plan, expr, state))
}

fn doubled_leaf(plan: &Plan, expr: &Expr, state: State) -> Option<Expr> {
    let model = &plan.model;
    let make = |kind| Expr::new(kind, expr.span());
    let set = |sig| {
        make(ExprKind::Relation {
            relation: Relation::Sig(sig),
            arity: 1,
        })
    };
    let binary = |op, left, right| make(ExprKind::Binary(op, left, right));
    let alive = || set(existing(model, state));
    let univ = || {
        let changing = model.sig_ids().filter(|&sig| may_change(plan, sig));
        let lasting = changing.fold(make(ExprKind::Univ), |rest, sig| {
            binary(BinaryOp::Difference, rest, set(sig))
        });
        binary(BinaryOp::Union, lasting, alive())
    };
    Some(match *expr.kind() {
        ExprKind::Relation {
            relation: Relation::Sig(sig),
            ..
        } if may_change(plan, sig) => binary(BinaryOp::Intersection, expr.clone(), alive()),
        ExprKind::Relation {
            relation: Relation::Field(field),
            arity,
        } if state == State::After => make(ExprKind::Relation {
            relation: Relation::Field(twin(model, field)),
            arity,
        }),
        ExprKind::Univ => univ(),
        ExprKind::Iden => binary(BinaryOp::DomainRestriction, univ(), expr.clone()),
        _ => return None,
    })
}
