//! Call sequences in a regression file. Each is an input whose one argument is `calls`.

use std::path::Path;

use smallscope_runtime::Heap;

use super::file::{self, Saved};
use super::replay::store;
use crate::{Error, Report};
use smallscope_plan::Plan;
use smallscope_report::Content;
use smallscope_report::restore::restore;

pub(crate) struct SavedTrace<Call> {
    /// Such as `input 2 of entity.json`.
    pub title: String,
    /// Or else why it cannot be replayed.
    pub calls: Result<Vec<Call>, String>,
}

impl<Call> SavedTrace<Call> {
    pub fn map<Other>(self, convert: impl FnMut(Call) -> Other) -> SavedTrace<Other> {
        SavedTrace {
            title: self.title,
            calls: (self.calls).map(|calls| calls.into_iter().map(convert).collect()),
        }
    }
}

/// Those of the check `name`. `plan` is the one that lists its calls.
pub(crate) fn load(path: &Path, name: &str, plan: &Plan) -> Result<Vec<SavedTrace<Heap>>, Error> {
    let inputs = file::read(path)?;
    let own = inputs
        .iter()
        .zip(1..)
        .filter(|(saved, _)| saved.check == name);
    let trace = |(saved, number): (&Saved, usize)| SavedTrace {
        title: format!("input {number} of {}", path.display()),
        calls: calls(saved, plan),
    };
    Ok(own.map(trace).collect())
}

fn calls(saved: &Saved, plan: &Plan) -> Result<Vec<Heap>, String> {
    let Some(Content::Items(calls)) = saved.state.arguments.get("calls") else {
        return Err("it is no sequence of calls".to_owned());
    };
    let mut one = saved.state.clone();
    let heap = |call: &_| {
        one.arguments = [("call".to_owned(), Content::One(Clone::clone(call)))].into();
        let heap = restore(&plan.schema, &one)
            .map_err(|fault| format!("the types have changed: {fault}"))?;
        match plan.objection(&heap) {
            Ok(None) => Ok(heap),
            Ok(Some(objection)) => Err(objection),
            Err(error) => Err(format!("it cannot be judged: {error}")),
        }
    };
    calls.iter().map(heap).collect()
}

/// Says what became of the report's counterexamples, unless they were all saved before.
pub(crate) fn save(path: &Path, report: &Report) -> Option<String> {
    let known = file::read(path).unwrap_or_default();
    let examples = report.counterexamples().iter();
    let mut new: Vec<_> = examples.map(|example| example.record()).collect();
    new.retain(|input| !known.iter().any(|old| old.is_same(&Saved::of(input))));
    (!new.is_empty()).then(|| store(path, new))
}
