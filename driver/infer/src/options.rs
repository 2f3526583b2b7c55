//! What the user asks for, and which of the spec's predicates that puts at each point.

use crate::inquiry::Setup;
use alloy_lite::{ExprKind, Relation};
use smallscope_plan::Error;
use smallscope_plan::settings::SpecSource;
use smallscope_runtime::{Literal, SigId};
use smallscope_translate::Interrupt;

use crate::recording::Point;

#[derive(Clone, Default)]
pub struct Options {
    pub scope: usize,
    pub spec: Option<SpecSource>,
    /// Each applies to the type of its one parameter.
    pub invariants: Vec<String>,
    pub pres: Vec<Condition>,
    pub posts: Vec<Condition>,
    /// As a check's `scope_of` and `values`.
    pub scopes: Vec<(String, usize)>,
    pub values: Vec<(String, Vec<Literal>)>,
    pub interrupt: Interrupt,
}

#[derive(Clone)]
pub struct Condition {
    /// It may be left out if only one call is recorded.
    pub call: Option<String>,
    pub predicate: String,
}

/// The spec's predicates, each after the type or the call that it is about.
#[derive(Default)]
pub struct Conditions {
    pub invariants: Vec<(SigId, String)>,
    pub pres: Vec<(String, String)>,
    pub posts: Vec<(String, String)>,
    /// Whether the spec's facts are all that it says.
    pub only_facts: bool,
}

impl std::str::FromStr for Condition {
    type Err = std::convert::Infallible;

    /// `insert=inBounds`, or `inBounds`.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (call, predicate) = text.rsplit_once('=').unzip();
        Ok(Self {
            call: call.map(str::to_owned),
            predicate: predicate.unwrap_or(text).to_owned(),
        })
    }
}

impl Options {
    pub(crate) fn setup(&self) -> Setup {
        let setup = Setup::default().scope(self.scope);
        match &self.spec {
            None => setup,
            Some(SpecSource::File(path)) => setup.spec(path),
            Some(SpecSource::Text { name, text }) => setup.spec_text(name, text),
        }
    }

    /// Adds the scopes and values, but for those that name a parameter of another call.
    pub(crate) fn bounded(&self, mut setup: Setup, point: &Point, all: &[Point]) -> Setup {
        let has = |point: &Point, name: &str| {
            let name = name.strip_suffix(".keys").unwrap_or(name);
            point.inputs().iter().any(|own| own.name == name)
        };
        let applies = |name: &str| has(point, name) || !all.iter().any(|other| has(other, name));
        for (name, scope) in self.scopes.iter().filter(|own| applies(&own.0)) {
            setup = setup.scope_of(name, *scope);
        }
        for (name, values) in self.values.iter().filter(|own| applies(&own.0)) {
            setup = setup.values(name, values.clone());
        }
        setup
    }

    pub(crate) fn conditions(&self, points: &[Point]) -> Result<Conditions, Error> {
        // A bad name must not go unnoticed because no point needs it.
        for point in points
            .iter()
            .filter(|_| self.scopes.len() + self.values.len() > 0)
        {
            (self.bounded(Setup::default().scope(self.scope), point, points))
                .inquiry(&point.schema, "")?;
        }
        if self.spec.is_none() {
            return Ok(Conditions::default());
        }
        let inquiry = self.setup().inquiry(&points[0].schema, "")?;
        let only_facts = self.invariants.len() + self.pres.len() + self.posts.len() == 0;
        if only_facts && (inquiry.assumed().is_empty() || points[0].of_type.is_none()) {
            return Err(Error::new(
                "the spec has no fact about a recorded type: name its predicates with `--invariant`, `--pre` or `--post`",
            ));
        }
        let types = || points.iter().filter_map(|point| point.of_type);
        let invariant = |name: &String| {
            let func = inquiry.predicate(name)?;
            let sig = match &func.params[..] {
                [only] => types().find(|&sig| {
                    let own = Relation::Sig(inquiry.sig(sig));
                    matches!(*only.bound.kind(), ExprKind::Relation { relation, .. } if relation == own)
                }),
                _ => None,
            };
            let fault = alloy_lite::Diagnostic::error(format!(
                "`{name}` is no invariant of a recorded type"
            ))
            .label(func.span, "an invariant has one parameter, of that type")
            .help(recorded(points, true));
            let sig = sig.ok_or_else(|| Error::at(fault, &inquiry.model().sources))?;
            Ok((sig, func.name.clone()))
        };
        let placed = |all: &[Condition]| {
            all.iter()
                .map(|own| own.placed(points))
                .collect::<Result<_, _>>()
        };
        Ok(Conditions {
            invariants: self
                .invariants
                .iter()
                .map(invariant)
                .collect::<Result<_, Error>>()?,
            pres: placed(&self.pres)?,
            posts: placed(&self.posts)?,
            only_facts,
        })
    }
}

impl Condition {
    fn placed(&self, points: &[Point]) -> Result<(String, String), Error> {
        let is_it = |point: &&Point| {
            point.of_type.is_none() && self.call.as_ref().is_none_or(|call| *call == point.name)
        };
        let (predicate, known) = (&self.predicate, recorded(points, false));
        match (&Vec::from_iter(points.iter().filter(is_it))[..], &self.call) {
            ([only], _) => Ok((only.name.clone(), predicate.clone())),
            (_, Some(call)) => Err(Error::new(format!(
                "no call is recorded as `{call}`; {known}"
            ))),
            (_, None) => Err(Error::new(format!(
                "say which call `{predicate}` is about, as in `CALL={predicate}`; {known}"
            ))),
        }
    }
}

fn recorded(points: &[Point], are_types: bool) -> String {
    let wanted = points
        .iter()
        .filter(|point| point.of_type.is_some() == are_types);
    let names = Vec::from_iter(wanted.map(|point| format!("`{}`", point.name)));
    let noun = if are_types { "types" } else { "calls" };
    match names[..] {
        [] => format!("no {noun} are recorded"),
        _ => format!("the recorded {noun} are {}", names.join(", ")),
    }
}
