//! Reading the later states off a predicate that says `field' = value`, as most do.
//!
//! That needs no solver, and no bound on the integers. Each state so found is then checked against
//! the whole predicate, so only the equations that it must satisfy matter here.

use std::collections::{BTreeMap, BTreeSet};

use alloy_lite::{
    BinaryOp, Child, Diagnostic, Evaluator, Expr, ExprKind, FieldId, Formula, FormulaKind, Model,
    Quantifier, Relation, State as When,
};

use smallscope_plan::{Obligation, later_fields};

use super::world::{Item, State, World};
use crate::Error;

/// Past this many ways to choose among disjuncts, the solver is quicker.
const MAX_CHOICES: usize = 256;

/// What a later state must satisfy.
pub(super) struct Constraint {
    pub conditions: Vec<Obligation>,
    outline: Step,
}

/// What the equations of a constraint say of the later states.
pub(super) enum Assigned {
    /// They settle every field, and these are all the states.
    All(Vec<State>),
    Partly {
        settled: Settled,
        /// The fields of which some choice says nothing at all.
        open: BTreeSet<FieldId>,
    },
}

pub(super) struct Settled {
    /// All those of a state.
    pub fields: Vec<FieldId>,
    /// The fields that the equations do settle, for each choice among disjuncts.
    pub parts: Vec<State>,
    /// Those that they leave to the solver in some choice.
    pub unsettled: BTreeSet<FieldId>,
}

/// Its tests do not read the later state.
enum Step {
    Set(Equation),
    /// It says something else of these later fields.
    Mention(BTreeSet<FieldId>),
    If(Formula, Box<[Step; 2]>),
    All(Vec<Step>),
    Any(Vec<Step>),
}

struct Equation {
    field: FieldId,
    value: Expr,
    /// The later fields that `value` reads, which must be settled first.
    needs: BTreeSet<FieldId>,
}

const ANYTHING: Step = Step::All(Vec::new());
const NOTHING: Step = Step::Any(Vec::new());

/// One way to choose among the disjuncts.
#[derive(Clone, Default)]
struct Choice<'c> {
    values: BTreeMap<FieldId, BTreeSet<Vec<Item>>>,
    waiting: Vec<&'c Equation>,
    mentioned: BTreeSet<FieldId>,
}

impl Constraint {
    pub fn new(model: &Model, fields: &[FieldId], conditions: Vec<Obligation>) -> Self {
        let step = |condition: &Obligation| {
            let is_fact = condition.is_fact;
            Outliner {
                model,
                fields,
                is_fact,
            }
            .step(&condition.formula, When::Before)
        };
        Self {
            outline: Step::All(conditions.iter().map(step).collect()),
            conditions,
        }
    }

    pub fn assigned_states(&self, world: &World, fields: &[FieldId]) -> Result<Assigned, Error> {
        let mut choices = vec![Choice::default()];
        // An error may lie in a part that the formula as a whole does not need.
        let is_followed = self
            .outline
            .apply(world, &mut world.evaluator(None), &mut choices)
            .is_ok()
            && choices.len() <= MAX_CHOICES;
        if !is_followed {
            let settled = Settled {
                fields: fields.to_vec(),
                parts: Vec::new(),
                unsettled: fields.iter().copied().collect(),
            };
            return Ok(Assigned::Partly {
                settled,
                open: BTreeSet::new(),
            });
        }
        choices.retain_mut(|choice| choice.settle_waiting(world));
        let states = Vec::from_iter(choices.iter().map(Choice::state));
        if choices
            .iter()
            .any(|choice| choice.values.len() < fields.len())
        {
            let is_open = |field: &FieldId| {
                choices
                    .iter()
                    .any(|choice| !choice.mentioned.contains(field))
            };
            let open = fields.iter().copied().filter(is_open).collect();
            let is_unsettled = |field: &FieldId| {
                choices
                    .iter()
                    .any(|choice| !choice.values.contains_key(field))
            };
            let settled = Settled {
                fields: fields.to_vec(),
                parts: states,
                unsettled: fields.iter().copied().filter(is_unsettled).collect(),
            };
            return Ok(Assigned::Partly { settled, open });
        }
        let mut allowed = Vec::new();
        for state in states {
            if !allowed.contains(&state) && world.satisfies(Some(&state), &self.conditions)? {
                allowed.push(state);
            }
        }
        Ok(Assigned::All(allowed))
    }
}

impl Choice<'_> {
    fn state(&self) -> State {
        let tuples = |(&field, tuples): (_, &BTreeSet<Vec<Item>>)| {
            tuples.clone().into_iter().map(move |tuple| (field, tuple))
        };
        self.values.iter().flat_map(tuples).collect()
    }

    /// Whether the field can have that value: no other, and none of the call's objects.
    fn assign(&mut self, field: FieldId, value: &Option<BTreeSet<Vec<Item>>>) -> bool {
        value
            .as_ref()
            .is_some_and(|value| self.values.entry(field).or_insert_with(|| value.clone()) == value)
    }

    /// Follows the equations that read settled later fields. False if they contradict the others.
    fn settle_waiting(&mut self, world: &World) -> bool {
        let is_ready = |values: &BTreeMap<_, _>, own: &Equation| {
            !values.contains_key(&own.field)
                && own.needs.iter().all(|field| values.contains_key(field))
        };
        while let Some(position) = self
            .waiting
            .iter()
            .position(|own| is_ready(&self.values, own))
        {
            let (equation, after) = (self.waiting.remove(position), world.after(&self.state()));
            if let Ok(value) = equation.value(world, &mut world.evaluator(Some(&after)))
                && !self.assign(equation.field, &value)
            {
                return false;
            }
        }
        true
    }
}

impl Equation {
    /// None if it has an object of the call.
    fn value(
        &self,
        world: &World,
        evaluator: &mut Evaluator,
    ) -> Result<Option<BTreeSet<Vec<Item>>>, Diagnostic> {
        let tuples = evaluator.expr(&self.value)?;
        let item = |&atom: &_| world.item(evaluator.universe(), atom);
        Ok(tuples
            .iter()
            .map(|tuple| tuple.iter().map(item).collect())
            .collect())
    }
}

impl Step {
    fn apply<'c>(
        &'c self,
        world: &World,
        evaluator: &mut Evaluator,
        choices: &mut Vec<Choice<'c>>,
    ) -> Result<(), Diagnostic> {
        match self {
            _ if choices.is_empty() => {}
            Step::Set(equation) if equation.needs.is_empty() => {
                let value = equation.value(world, evaluator)?;
                choices.retain_mut(|own| own.assign(equation.field, &value));
            }
            Step::Set(equation) => choices
                .iter_mut()
                .for_each(|own| own.waiting.push(equation)),
            Step::Mention(fields) => choices
                .iter_mut()
                .for_each(|own| own.mentioned.extend(fields)),
            Step::If(test, branches) => {
                branches[usize::from(!evaluator.formula(test)?)]
                    .apply(world, evaluator, choices)?;
            }
            Step::All(steps) => {
                for step in steps {
                    step.apply(world, evaluator, choices)?;
                }
            }
            Step::Any(_) if choices.len() > MAX_CHOICES => {}
            Step::Any(steps) => {
                let before = std::mem::take(choices);
                for step in steps {
                    let mut own = before.clone();
                    step.apply(world, evaluator, &mut own)?;
                    choices.append(&mut own);
                }
            }
        }
        Ok(())
    }
}

struct Outliner<'a> {
    model: &'a Model,
    fields: &'a [FieldId],
    /// A fact does not say that an operation leaves a field open.
    is_fact: bool,
}

impl Outliner<'_> {
    fn step(&self, formula: &Formula, when: When) -> Step {
        use FormulaKind as F;
        let step = |part| self.step(part, when);
        let is_known = |part| self.is_known(Child::Formula(part), when);
        let branch =
            |test: &Formula, then, otherwise| Step::If(test.clone(), Box::new([then, otherwise]));
        match formula.kind() {
            _ if is_known(formula) => branch(formula, ANYTHING, NOTHING),
            F::And(parts) => Step::All(parts.iter().map(step).collect()),
            F::Or(parts) => Step::Any(parts.iter().map(step).collect()),
            F::Call(_, body) => step(body),
            F::At(when, body) => self.step(body, *when),
            F::Implies(test, then) if is_known(test) => branch(test, step(then), ANYTHING),
            F::IfElse(test, then, otherwise) if is_known(test) => {
                branch(test, step(then), step(otherwise))
            }
            kind => {
                let equations = match kind {
                    F::Equal(left, right) => [
                        self.equation(left, right, when),
                        self.equation(right, left, when),
                    ],
                    F::Count(Quantifier::No, target) => {
                        let none = Expr::new(
                            ExprKind::None {
                                arity: target.arity(),
                            },
                            target.span(),
                        );
                        [self.equation(target, &none, when), None]
                    }
                    _ => [None, None],
                };
                let read = Formula::new(F::At(when, formula.clone()), formula.span());
                let mention = (!self.is_fact).then(|| Step::Mention(later_fields(&read)));
                Step::All(equations.into_iter().chain([mention]).flatten().collect())
            }
        }
    }

    /// `target` must be a whole field of the later state, or that of the `one sig` that declares it.
    fn equation(&self, target: &Expr, value: &Expr, when: When) -> Option<Step> {
        let value = value.at(when);
        let mut needs = later_fields(&Formula::count(Quantifier::Some, &value, value.span()));
        needs.retain(|field| self.fields.contains(field));
        let (target, when) = unmarked(target, when);
        let ExprKind::Binary(BinaryOp::Join, owner, field) = target.kind() else {
            let field = self.later_field(target, when)?;
            return Some(Step::Set(Equation {
                field,
                value,
                needs,
            }));
        };
        let (field, owner) = (self.later_field(field, when)?, unmarked(owner, when).0);
        let sig = self.model.field(field).owner;
        let is_owner = matches!(*owner.kind(), ExprKind::Relation { relation, .. } if relation == Relation::Sig(sig));
        let value = Expr::binary(BinaryOp::Product, owner, &value, value.span());
        (is_owner && self.model.sig(sig).is_one()).then_some(Step::Set(Equation {
            field,
            value,
            needs,
        }))
    }

    fn later_field(&self, expr: &Expr, when: When) -> Option<FieldId> {
        let (expr, when) = unmarked(expr, when);
        self.state_field(expr).filter(|_| when == When::After)
    }

    fn state_field(&self, expr: &Expr) -> Option<FieldId> {
        match *expr.kind() {
            ExprKind::Relation {
                relation: Relation::Field(field),
                ..
            } => self.fields.contains(&field).then_some(field),
            _ => None,
        }
    }

    fn is_known(&self, term: Child, when: When) -> bool {
        let mut is_known = !term.names_a_state();
        term.for_each_descendant(&mut |part| {
            if let Child::Expr(expr) = part {
                is_known &= when == When::Before || self.state_field(expr).is_none();
            }
        });
        is_known
    }
}

fn unmarked(expr: &Expr, when: When) -> (&Expr, When) {
    match expr.kind() {
        ExprKind::At(when, operand) => unmarked(operand, *when),
        _ => (expr, when),
    }
}
