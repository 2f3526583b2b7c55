//! The plans of the edges stage.
//!
//! Each is an ordinary plan with other values or more objects than the scope has, and with one more
//! goal that leaves out the inputs of the plans before it. So no input belongs to two of them.

mod goals;

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use alloy_lite::Formula;
use smallscope_runtime::{IntKind, Literal};
use smallscope_translate::{self as translate, Enumeration, Interrupt, Problem};

use self::goals::{Goals, SlotSet};
use crate::extent::{Extent, scoped_types};
use crate::ranges::{self, Range};
use crate::settings::Settings;
use crate::usage::Usage;
use crate::{EdgeValues, Error, Plan};

/// The size up to which awkward values are tried, unless the smallest input is already this large.
const SMALL_SIZE: usize = 2;

/// The scope of [`Part::EqualItems`]: one more than the 8 items that many collections hold inline.
const LONGER_SCOPE: usize = 9;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// The smallest inputs, with the ends of each type and other awkward values.
    AwkwardValues,
    /// The scope's inputs with one value more, since N distinct items use up `0..N`.
    OneMoreValue,
    /// The inputs that the scope lacks because its parameters share each type's objects.
    ScopePerParameter,
    /// Longer inputs whose items are all equal. What a probe provokes depends far more on lengths
    /// and positions than on values. It may repeat a few inputs of the scope.
    EqualItems,
}

pub struct EdgePlan {
    pub part: Part,
    /// It may have no input.
    pub plan: Plan,
    /// Larger inputs are not part of it.
    pub largest_size: usize,
}

/// The plans that add inputs to `scope_plan`, in the order in which to run them. Each is made when
/// it is asked for.
///
/// If the first or the last part has more than `limit` inputs, it keeps those in which only a few
/// fields differ from their first value. One that still has more is for the caller to cut short.
pub fn plans<'a>(
    scope_plan: &'a Plan,
    settings: &'a Settings,
    values: &'a EdgeValues,
    limit: u64,
    interrupt: &'a Interrupt,
) -> impl Iterator<Item = Result<EdgePlan, Error>> + 'a {
    let mut planner = Planner {
        scope_plan,
        settings,
        values,
        limit,
        interrupt,
        usage: Usage::of_precondition(scope_plan),
        awkward_inputs: None,
    };
    let parts = [
        Planner::awkward_values,
        Planner::one_more_value,
        Planner::scope_per_parameter,
        Planner::equal_items,
    ];
    (parts.into_iter()).filter_map(move |part| part(&mut planner).transpose())
}

struct Planner<'a> {
    scope_plan: &'a Plan,
    settings: &'a Settings,
    values: &'a EdgeValues,
    limit: u64,
    interrupt: &'a Interrupt,
    usage: Usage,
    /// The first part's values, and the formula that its inputs satisfy.
    awkward_inputs: Option<(Vec<Range<'a>>, Formula)>,
}

impl<'a> Planner<'a> {
    fn awkward_values(&mut self) -> Result<Option<EdgePlan>, Error> {
        let largest_size = SMALL_SIZE.max(self.smallest_size()? + 1);
        match self.awkward_values_up_to(largest_size, true) {
            // The precondition's arithmetic overflows, or grows too large, at the ends of a type.
            Err(error) if error.is_of_the_scope() => self.awkward_values_up_to(largest_size, false),
            planned => planned,
        }
    }

    fn awkward_values_up_to(
        &mut self,
        largest_size: usize,
        in_arithmetic: bool,
    ) -> Result<Option<EdgePlan>, Error> {
        let mut ranges = self.scope_ranges()?;
        for range in ranges.iter_mut().filter(|range| range.can_grow()) {
            let field = self.scope_plan.layout.field_of(&range.slot);
            if !self.usage.read.contains(&field) {
                range.values.clear();
            }
            if in_arithmetic || !self.usage.computed.contains(&field) {
                let edges = &self.values.of(range.slot.id()).edges;
                range.values.extend(edges.iter().cloned());
            }
        }
        let new_values = self.beyond_the_scope(&ranges)?;
        if new_values.is_empty() {
            return Ok(None);
        }
        let mut plan = self.plan_with(&ranges, self.settings.scope.min(largest_size))?;
        let goals = Goals::new(self.scope_plan);
        plan.problem.goals.push(goals.holds_any(&new_values));
        let thinning = self.thin(&mut plan, &ranges, largest_size, [3, 2, 1])?;
        let inputs = [goals.holds_only(&ranges), goals.size_at_most(largest_size)];
        self.awkward_inputs = Some((ranges, goals.all(inputs.into_iter().chain(thinning))));
        Ok(Some(EdgePlan {
            part: Part::AwkwardValues,
            plan,
            largest_size,
        }))
    }

    fn one_more_value(&mut self) -> Result<Option<EdgePlan>, Error> {
        let schema = &self.scope_plan.schema;
        let mut ranges = self.scope_ranges()?;
        for range in ranges.iter_mut().filter(|range| range.can_grow()) {
            // One more than it has now, so at least one of them is new.
            let mut longer = (self.settings.scope + 1..=range.values.len() + 1)
                .flat_map(|count| ranges::defaults(schema, range.slot.shape.target, count));
            let next = longer.find(|value| !range.values.contains(value));
            range.values.extend(next);
        }
        let new_values = self.beyond_the_scope(&ranges)?;
        if new_values.is_empty() {
            return Ok(None);
        }
        let mut plan = self.plan_with(&ranges, self.settings.scope)?;
        let goals = Goals::new(self.scope_plan);
        plan.problem.goals.push(goals.holds_any(&new_values));
        if let Some((awkward, inputs)) = &self.awkward_inputs {
            let overlaps = |(slot, values): &SlotSet| {
                let mut same = awkward.iter().filter(|range| range.slot.id() == slot.id());
                same.any(|range| !range.values.is_disjoint(values))
            };
            if new_values.iter().any(overlaps) {
                plan.problem.goals.push(goals.not(inputs.clone()));
            }
        }
        Ok(Some(EdgePlan {
            part: Part::OneMoreValue,
            plan,
            largest_size: usize::MAX,
        }))
    }

    fn scope_per_parameter(&mut self) -> Result<Option<EdgePlan>, Error> {
        let schema = &self.scope_plan.schema;
        let settings = &Settings {
            is_scope_per_parameter: true,
            ..self.settings.clone()
        };
        let (shared, separate) = (
            Extent::new(schema, self.settings)?,
            Extent::new(schema, settings)?,
        );
        let outgrown: Vec<_> = scoped_types(schema)
            .map(|sig| (sig, shared.objects(schema, sig)))
            .filter(|&(sig, objects)| separate.objects(schema, sig) > objects)
            .collect();
        if outgrown.is_empty() {
            return Ok(None);
        }
        let mut plan = Plan::new(schema, settings, self.scope_plan.mode)?;
        let is_new = Goals::new(self.scope_plan).exceeds_any(&outgrown);
        plan.problem.goals.push(is_new);
        let ranges = ranges::of_plan(schema, &plan, settings)?;
        self.thin(&mut plan, &ranges, usize::MAX, [2, 0])?;
        Ok(Some(EdgePlan {
            part: Part::ScopePerParameter,
            plan,
            largest_size: usize::MAX,
        }))
    }

    fn equal_items(&mut self) -> Result<Option<EdgePlan>, Error> {
        let scope = self.settings.scope;
        if !self.scope_plan.schema.has_probes || scope >= LONGER_SCOPE {
            return Ok(None);
        }
        let mut ranges = self.scope_ranges()?;
        ranges.retain(|range| {
            let field = self.scope_plan.layout.field_of(&range.slot);
            let is_plain = matches!(
                range.slot.shape.target.int_kind(),
                None | Some(IntKind::Plain)
            );
            is_plain && range.can_grow() && !self.usage.read.contains(&field)
        });
        for range in &mut ranges {
            range.values = range.values.first().cloned().into_iter().collect();
        }
        let mut plan = self.plan_with(&ranges, LONGER_SCOPE)?;
        let goals = Goals::new(self.scope_plan);
        plan.problem
            .goals
            .push(goals.not(goals.size_at_most(scope)));
        Ok(Some(EdgePlan {
            part: Part::EqualItems,
            plan,
            largest_size: LONGER_SCOPE + 1,
        }))
    }

    fn scope_ranges(&self) -> Result<Vec<Range<'a>>, Error> {
        ranges::of_plan(&self.scope_plan.schema, self.scope_plan, self.settings)
    }

    /// The values of `ranges` that the scope lacks.
    fn beyond_the_scope(&self, ranges: &[Range<'a>]) -> Result<Vec<SlotSet<'a>>, Error> {
        let pairs = ranges.iter().zip(self.scope_ranges()?);
        let added = pairs.map(|(range, old)| (range.slot, &range.values - &old.values));
        Ok(added.filter(|(_, values)| !values.is_empty()).collect())
    }

    fn plan_with(&self, ranges: &[Range], scope: usize) -> Result<Plan, Error> {
        let mut settings = self.settings.clone();
        settings.scope = scope;
        ranges.iter().for_each(|range| settings.fix(range));
        let mut plan = Plan::new(&self.scope_plan.schema, &settings, self.scope_plan.mode)?;
        plan.scope = self.scope_plan.scope;
        Ok(plan)
    }

    /// If `plan` has too many inputs, limits how many of an input's values may be unusual, to the
    /// first of `counts` that fits or else to the last. Returns the goal that it added.
    fn thin<const N: usize>(
        &self,
        plan: &mut Plan,
        ranges: &[Range<'a>],
        largest_size: usize,
        counts: [usize; N],
    ) -> Result<Option<Formula>, Error> {
        let (unusual, mut goal) = (self.unusual_values(ranges)?, None);
        for count in counts {
            if unusual.is_empty() || self.fits(&plan.problem, largest_size)? {
                break;
            }
            if goal.is_some() {
                plan.problem.goals.pop();
            }
            goal = Some(Goals::new(self.scope_plan).holds_at_most(count, &unusual));
            plan.problem.goals.extend(goal.clone());
        }
        Ok(goal)
    }

    /// All but a field's first value. If the precondition reads the field, it may need any of the
    /// scope's values, so none of those is unusual.
    fn unusual_values(&self, ranges: &[Range<'a>]) -> Result<Vec<SlotSet<'a>>, Error> {
        let (mut unusual, of_scope) = (Vec::new(), self.scope_ranges()?);
        for range in ranges {
            let old = of_scope.iter().find(|old| old.slot.id() == range.slot.id());
            let old = old.unwrap_or(range).values.iter().cloned();
            let field = self.scope_plan.layout.field_of(&range.slot);
            let usual: BTreeSet<Literal> = match self.usage.read.contains(&field) {
                true => old.collect(),
                false => old.take(1).collect(),
            };
            let values = &range.values - &usual;
            unusual.extend((!values.is_empty()).then_some((range.slot, values)));
        }
        Ok(unusual)
    }

    fn fits(&self, problem: &Problem, largest_size: usize) -> Result<bool, Error> {
        let last = self.size_of_input(problem, self.limit, largest_size)?;
        Ok(last.is_none())
    }

    fn smallest_size(&self) -> Result<usize, Error> {
        let first = self.size_of_input(&self.scope_plan.problem, 0, usize::MAX)?;
        Ok(first.unwrap_or(0))
    }

    /// The size of the input that comes after `skipped` others, if there is one up to `largest_size`.
    fn size_of_input(
        &self,
        problem: &Problem,
        mut skipped: u64,
        largest_size: usize,
    ) -> Result<Option<usize>, Error> {
        let mut search = || {
            let enumeration = Enumeration::new(problem.clone())?;
            for size in enumeration.sizes().take_while(|&size| size <= largest_size) {
                let layer = enumeration.layer(size, self.interrupt)?;
                for cube in layer.cubes(1, self.interrupt)? {
                    let walk = layer.walker().walk(&cube, self.interrupt, |_| {
                        let Some(left) = skipped.checked_sub(1) else {
                            return ControlFlow::Break(());
                        };
                        skipped = left;
                        ControlFlow::Continue(())
                    });
                    if walk?.is_break() {
                        return Ok(Some(size));
                    }
                }
            }
            Ok(None)
        };
        match search() {
            Ok(size) => Ok(size),
            // The caller sees the interrupt as soon as it runs the plan.
            Err(translate::Error::Interrupted) => Ok(None),
            Err(translate::Error::Refused(why)) => {
                Err(Error::at(why, &self.scope_plan.model.sources).of_the_scope())
            }
        }
    }
}
