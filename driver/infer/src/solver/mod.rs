//! Putting the candidates of one predicate to the solver.

mod bounds;
mod gaps;
mod ladder;
mod prune;
mod refute;
mod samples;
mod sort;

use std::sync::Arc;

use crate::inquiry::{Inquiry, Setup};
use alloy_lite::{Fact, FactOrigin, Formula, Model};
use smallscope_plan::Error;
use smallscope_translate::{self as translate, Claim, Oracle, Problem};

pub use self::bounds::slots;
use self::refute::Fixing;
use crate::candidate::Candidate;
use crate::mine::Sheet;
use crate::recording::Point;
use crate::templates::Writer;
use crate::words::Words;
use crate::{Judgement, Options, Phase, Stop, Verdict};

/// The predicate that applies the spec's invariants to a call's arguments, and the same after the call.
const INVARIANTS: [&str; 2] = ["invariants__", "invariants_after__"];
const OWNERSHIP: &str = "ownership__";

pub struct Entry {
    pub candidate: Candidate,
    pub source: Source,
    pub verdict: Option<Verdict>,
    /// False once others imply it.
    pub is_kept: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    /// The precondition has it, and has judged it.
    Assumed,
    /// The invariant of an argument's type has it.
    Inherited,
    Own,
}

/// What the spec says at one point.
#[derive(Default)]
pub struct Specified {
    pub pres: Vec<String>,
    pub posts: Vec<String>,
    /// Formulas that apply its invariants to a call's arguments.
    pub invariants_before: Vec<String>,
    pub invariants_after: Vec<String>,
}

pub struct Session<'a> {
    pub point: &'a Point,
    pub points: &'a [Point],
    pub phase: Phase,
    pub options: &'a Options,
    pub words: &'a mut Words,
    pub notes: &'a mut Vec<String>,
    pub predicate: &'a str,
}

/// The entries and the spec as one problem.
struct Posed {
    inquiry: Inquiry,
    /// By entry.
    formulas: Vec<Formula>,
    /// What the types demand of two states.
    setting: Option<Formula>,
}

/// A conjunct of the spec.
struct Demand<'i> {
    name: &'i str,
    formula: &'i Formula,
    is_after: bool,
    /// Whether the candidates of this predicate are meant to imply it.
    is_own: bool,
}

impl Entry {
    pub fn new(candidate: Candidate) -> Self {
        Self {
            candidate,
            source: Source::Own,
            verdict: None,
            is_kept: true,
        }
    }

    pub fn inherited(candidate: Candidate) -> Self {
        Self {
            source: Source::Inherited,
            ..Self::new(candidate)
        }
    }

    pub fn assumed(self) -> Self {
        Self {
            source: Source::Assumed,
            ..self
        }
    }

    pub fn is_incorrect(&self) -> bool {
        matches!(self.verdict, Some(Verdict::Incorrect { .. }))
    }

    pub fn is_shown(&self) -> bool {
        self.is_kept && self.source == Source::Own
    }
}

impl Session<'_> {
    /// Gives each entry its verdict if there is a spec, and says which are kept.
    pub fn settle(
        mut self,
        entries: &mut [Entry],
        specified: Option<&Specified>,
    ) -> Result<Option<Judgement>, Stop> {
        if specified.is_none() && entries.iter().all(|entry| entry.source != Source::Own) {
            return Ok(None);
        }
        let mut sheet = Sheet::new(self.point);
        let setup = match specified {
            Some(specified) => self.with_spec(specified, &mut sheet),
            None => bounds::for_pruning(self.point, entries, self.scope_for_pruning()),
        };
        let posed = self.pose(entries, &setup, &mut sheet)?;
        let demands = self.demands(&posed.inquiry);
        let settled = match specified {
            Some(_) => self.judge(&posed, &demands, entries),
            None => self
                .prune(&posed, entries)
                .map(|()| Some(Judgement::default())),
        };
        let mut judgement = match settled {
            Ok(Some(judgement)) => judgement,
            Ok(None) => {
                let text = sheet.text(self.words);
                return Err(setup
                    .no_inputs(&self.point.schema, &text, &self.options.interrupt)
                    .into());
            }
            Err(Trouble::Interrupted) => return Err(Stop::Interrupted),
            Err(Trouble::Failed(error)) => return Err(error.into()),
            Err(Trouble::Refused(why)) if specified.is_none() => {
                let (predicate, why) = (self.predicate, why.message);
                self.notes.push(format!(
                    "{predicate} may have conjuncts that others imply, as {why}"
                ));
                Judgement::default()
            }
            Err(Trouble::Refused(why)) => {
                return Err(Error::at(why, &posed.inquiry.model().sources).into());
            }
        };
        judgement.broken = self.compare_with_samples(&posed, &demands, entries)?;
        Ok(specified.map(|_| judgement))
    }

    /// An output may hold one object more than its input, and so reaches the scope from one below it.
    fn scope_for_pruning(&self) -> usize {
        let spare = usize::from(self.phase == Phase::Outcome);
        self.options.scope.saturating_sub(spare)
    }

    fn with_spec(&self, specified: &Specified, sheet: &mut Sheet) -> Setup {
        let mut setup = self
            .options
            .bounded(self.options.setup(), self.point, self.points);
        // Two negations keep each from being split into conjuncts.
        if !specified.invariants_before.is_empty() {
            let all = specified.invariants_before.join(" and ");
            sheet.define(INVARIANTS[0], Phase::Input, &format!("not not ({all})"));
            setup = setup.pre(INVARIANTS[0]);
        }
        if !specified.invariants_after.is_empty() {
            let all = specified.invariants_after.join(" and ");
            sheet.define(
                INVARIANTS[1],
                Phase::Outcome,
                &format!("not not after ({all})"),
            );
            setup = setup.post(INVARIANTS[1]);
        }
        let setup = specified
            .pres
            .iter()
            .map(String::as_str)
            .fold(setup, Setup::pre);
        specified
            .posts
            .iter()
            .map(String::as_str)
            .fold(setup, Setup::post)
    }

    fn pose(
        &mut self,
        entries: &[Entry],
        setup: &Setup,
        sheet: &mut Sheet,
    ) -> Result<Posed, Error> {
        for entry in entries {
            sheet.add(&entry.candidate.formula);
        }
        if self.phase == Phase::Outcome {
            let (point, mut writer) = (self.point, Writer::new(self.point, self.words));
            let mut parts = writer.nothing_else(&Vec::from_iter(point.inputs()));
            let mut later = writer.nothing_else(&point.survivors());
            let rules = setup.rules_of_an_output(&point.schema)?.into_iter();
            sheet.define_closed(
                OWNERSHIP,
                &String::from_iter(rules.map(|rule| rule.1 + "\n")),
            );
            later.push(OWNERSHIP.to_owned());
            parts.extend(later.iter().map(|formula| format!("after ({formula})")));
            parts.extend(writer.frames());
            sheet.add(&parts.join("\n"));
        }
        let (inquiry, mut formulas) = sheet.posed(setup, self.words)?;
        let setting = formulas.pop_if(|_| self.phase == Phase::Outcome);
        Ok(Posed {
            inquiry,
            formulas,
            setting,
        })
    }

    fn demands<'i>(&self, inquiry: &'i Inquiry) -> Vec<Demand<'i>> {
        let is_input = self.phase == Phase::Input;
        let assumed = inquiry.assumed().iter().map(|(name, formula)| Demand {
            name,
            formula,
            is_after: false,
            is_own: is_input && name != INVARIANTS[0],
        });
        let demanded = inquiry
            .demanded()
            .filter(|_| !is_input)
            .map(|(name, formula, is_fact)| Demand {
                name,
                formula,
                is_after: true,
                is_own: !is_fact && name != INVARIANTS[1],
            });
        assumed.chain(demanded).collect()
    }

    /// The problem whose instances are all that the types allow, and how to pose goals in it.
    fn problem(&self, posed: &Posed, has_spec: bool) -> (Problem, Option<Fixing>) {
        let Some(setting) = &posed.setting else {
            return (posed.inquiry.problem().clone(), None);
        };
        let states = posed.inquiry.two_states();
        let mut problem = states.problem.clone();
        let given = std::mem::take(&mut problem.goals).into_iter();
        let facts = given
            .chain(states.read(std::slice::from_ref(setting)))
            .map(|formula| Fact {
                name: String::new(),
                origin: FactOrigin::Written,
                formula,
            });
        problem.model = Arc::new(Model {
            facts: facts.collect(),
            ..Model::clone(&problem.model)
        });
        bounds::make_room(&mut problem, self.point, &posed.inquiry, &states, has_spec);
        (problem, Some(Fixing::new(&posed.inquiry, &states)))
    }

    /// Returns the claim of each goal.
    fn oracle(
        &self,
        posed: &Posed,
        mut problem: Problem,
        goals: &[Formula],
    ) -> Result<(Oracle, Vec<Claim>), Trouble> {
        problem.goals = match self.phase {
            Phase::Input => goals
                .iter()
                .map(|goal| posed.inquiry.in_one_state(goal))
                .collect(),
            Phase::Outcome => posed.inquiry.two_states().read(goals),
        };
        let oracle = Oracle::new(&problem, &self.options.interrupt)?;
        let claims = (0..goals.len()).map(|index| oracle.goal(index)).collect();
        Ok((oracle, claims))
    }

    fn prune(&self, posed: &Posed, entries: &mut [Entry]) -> Result<(), Trouble> {
        let (mut oracle, claims) =
            self.oracle(posed, self.problem(posed, false).0, &posed.formulas)?;
        Ok(prune::drop_implied(&mut oracle, entries, &claims)?)
    }
}

enum Trouble {
    Interrupted,
    Refused(alloy_lite::Diagnostic),
    Failed(Error),
}

impl From<translate::Error> for Trouble {
    fn from(error: translate::Error) -> Self {
        match error {
            translate::Error::Interrupted => Trouble::Interrupted,
            translate::Error::Refused(why) => Trouble::Refused(why),
        }
    }
}
