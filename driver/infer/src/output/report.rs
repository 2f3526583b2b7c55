//! A finding as a report for people to read.

use std::fmt;

use alloy_lite::words::{columns, count};

use crate::{Finding, Judgement, Role, Verdict};

impl Finding {
    /// How many conjuncts are correct, incorrect and unspecified.
    pub fn tally(&self) -> [usize; 3] {
        let mut tally = [0; 3];
        for verdict in self.conjuncts.iter().filter_map(|own| own.verdict) {
            tally[rank(verdict)] += 1;
        }
        tally
    }

    fn rows(&self, judgement: &Judgement) -> Vec<Vec<String>> {
        let mut judged = Vec::from_iter(
            self.conjuncts
                .iter()
                .filter_map(|own| Some((own.verdict?, &own.formula))),
        );
        judged.sort_by_key(|&(verdict, _)| rank(verdict));
        let mut rows = Vec::from_iter(judged.into_iter().map(|(verdict, formula)| match verdict {
            Verdict::Correct => ["correct".to_owned(), formula.clone()],
            Verdict::Incorrect { input } => [
                "incorrect".to_owned(),
                format!("{formula}  -- input {}", input + 1),
            ],
            Verdict::Unspecified => ["unspecified".to_owned(), formula.clone()],
        }));
        for own in &judgement.missing {
            rows.push(["missing".to_owned(), format!("{} ({})", own.name, own.at)]);
        }
        for own in &judgement.broken {
            let sample = own.sample.as_deref().unwrap_or_default();
            rows.push([
                "BROKEN".to_owned(),
                format!("{} ({}) is false of {sample}", own.name, own.at),
            ]);
        }
        rows.into_iter().map(Vec::from).collect()
    }
}

fn rank(verdict: Verdict) -> usize {
    match verdict {
        Verdict::Correct => 0,
        Verdict::Incorrect { .. } => 1,
        Verdict::Unspecified => 2,
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let noun = if self.role == Role::Invariant {
            "value"
        } else {
            "call"
        };
        write!(
            f,
            "{}, from {}: ",
            self.predicate,
            count(self.samples as u64, noun)
        )?;
        let Some(judgement) = &self.judgement else {
            let conjuncts = count(self.conjuncts.len() as u64, "conjunct");
            return write!(f, "{conjuncts}, not judged");
        };
        let [correct, incorrect, unspecified] = self.tally();
        write!(
            f,
            "{correct} correct, {incorrect} incorrect, {} missing",
            judgement.missing.len()
        )?;
        if unspecified > 0 {
            write!(f, ", {unspecified} unspecified")?;
        }
        write!(f, " at scope {}", judgement.scope)?;
        for line in columns(&self.rows(judgement), |_| false) {
            write!(f, "\n  {line}")?;
        }
        for (input, number) in judgement.inputs.iter().zip(1..) {
            let is_cited = self
                .conjuncts
                .iter()
                .any(|own| own.verdict == Some(Verdict::Incorrect { input: number - 1 }));
            match is_cited {
                true => write!(f, "\n  input {number}:")?,
                false => write!(
                    f,
                    "\n  input {number}, for `{}` or a weaker form of it:",
                    input.refutes
                )?,
            }
            for line in input.record.input_lines() {
                write!(f, "\n    {line}")?;
            }
        }
        let ranges = judgement
            .ranges
            .iter()
            .map(|(name, values)| format!("{name} in {values}"));
        if !judgement.ranges.is_empty() {
            write!(f, "\n  values: {}", Vec::from_iter(ranges).join("; "))?;
        }
        judgement
            .outputs
            .iter()
            .try_for_each(|outputs| write!(f, "\n  outputs: {outputs}"))
    }
}
