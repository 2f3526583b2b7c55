//! Joining the shards of one check into the report that a single run would give.

use std::collections::BTreeSet;

use super::{CubeTally, Kept, Report, Sequences, ShardTally, StageName, Summary, Tally};
use crate::Counterexample;
use crate::NO_TEST;
use crate::fingerprint::fingerprint;

impl Report {
    /// Shards are merged by this name.
    #[doc(hidden)]
    pub fn renamed(mut self, name: &str) -> Self {
        self.0.name = name.to_owned();
        if let Some(shard) = &mut self.0.shard {
            shard.job = name.to_owned();
        }
        self
    }

    /// Adds the fingerprint of the code under test to a shard's.
    #[doc(hidden)]
    pub fn of_code(mut self, code: &str) -> Self {
        if let Some(shard) = &mut self.0.shard {
            shard.fingerprint = fingerprint([&shard.fingerprint, code]);
        }
        self
    }

    /// Fails unless `shards` are all the shards of one run, each once.
    #[doc(hidden)]
    pub fn merge(shards: &[Report]) -> Result<Report, String> {
        let summaries: Vec<&Summary> = shards.iter().map(Report::summary).collect();
        let tallies = checked(&summaries)?;
        let mut cubes: Vec<&CubeTally> = tallies.iter().flat_map(|shard| &shard.cubes).collect();
        cubes.sort_by_key(|cube| (cube.stage, cube.part, cube.size, cube.cube));
        let sizes: BTreeSet<usize> = summaries
            .iter()
            .flat_map(|summary| &summary.sizes)
            .map(|size| size.size)
            .collect();

        // A shard that had no failure of its own went on to greater depths.
        let failure = cubes.iter().find(|cube| cube.failed > 0);
        let has_it = |shard: &ShardTally| failure.is_some_and(|cube| shard.cubes.contains(cube));
        let first_to_end = summaries
            .iter()
            .find(|own| own.shard.as_ref().is_some_and(has_it));
        let sequences = &first_to_end.unwrap_or(&summaries[0]).sequences;

        let mut tally = Tally::new(Summary {
            shard: None,
            sequences: sequences.as_ref().map(Sequences::uncounted),
            context: summaries.iter().find_map(|summary| summary.context.clone()),
            ..settings(summaries[0])
        });
        tally.begin_stage(StageName::Scope);
        for size in sizes {
            tally.begin_size(size);
            let mut own = cubes
                .iter()
                .filter(|cube| cube.stage == StageName::Scope && cube.size == size);
            if own.try_for_each(|&cube| tally.add(cube.clone())).is_break() {
                break;
            }
            tally.end_size();
        }
        tally.end_stage();
        for name in [StageName::Edges, StageName::Samples] {
            // With no failure so far, every shard has begun the stage, or none has.
            let stages = summaries.iter().flat_map(|summary| &summary.stages);
            let furthest = stages
                .filter(|stage| stage.name == name)
                .max_by_key(|stage| stage.parts.len());
            let Some(furthest) = furthest.filter(|_| tally.summary().failed == 0) else {
                continue;
            };
            tally.begin_stage(name).seed = furthest.seed;
            let mut own = cubes.iter().filter(|cube| cube.stage == name);
            let _ = own.try_for_each(|&cube| tally.add(cube.clone()));
            if let Some(stage) = tally.stage_mut().filter(|stage| stage.failed == 0) {
                stage.parts.clone_from(&furthest.parts);
            }
            tally.end_stage();
        }
        if tally.has_run_nothing() {
            let Summary { name, scope, .. } = summaries[0];
            return Err(format!(
                "the shards of {name} had no input to run within scope {scope}; run it without shards to see why"
            ));
        }
        if tally.summary().failed == 0 {
            check_coverage(tally.summary_mut(), &summaries)?;
        }
        // A guard was never true only if no shard made it so.
        let mut shared = summaries[0].weaknesses.clone();
        shared.retain(|weakness| {
            summaries
                .iter()
                .all(|summary| summary.weaknesses.contains(weakness))
        });

        tally.note_weaknesses(|_| shared);
        let mut report = tally.finish(true);
        take_tests(report.summary_mut(), &summaries);
        Ok(report)
    }
}

/// A pass of sequences must have made each kind of call, and met each purpose, in some shard.
fn check_coverage(merged: &mut Summary, shards: &[&Summary]) -> Result<(), String> {
    let Some(account) = &mut merged.sequences else {
        return Ok(());
    };
    for own in shards.iter().flat_map(|shard| &shard.sequences) {
        (account.never_called).retain(|name| own.never_called.contains(name));
    }
    let unmet = account.purposes.iter().filter(|(_, met)| *met == 0);
    match (account
        .never_called
        .iter()
        .chain(unmet.map(|(name, _)| name)))
    .next()
    {
        None => Ok(()),
        Some(name) => Err(format!(
            "no shard of {} made a call for `{name}`; run it without shards to see why",
            merged.name
        )),
    }
}

/// Tests and output are added after the cubes were counted, so only a shard's own counterexamples
/// have them.
fn take_tests(merged: &mut Summary, shards: &[&Summary]) {
    for (position, example) in merged.counterexamples.iter_mut().enumerate() {
        let is_same = |own: &&Counterexample| {
            let mut record = own.record().clone();
            (record.test, record.output) = (None, None);
            record == *example.record()
        };
        let found = shards.iter().find_map(|shard| {
            let own = shard.counterexamples.iter().find(is_same)?;
            Some((own, &shard.notes))
        });
        let Some((own, notes)) = found else {
            continue;
        };
        let mut record = own.record().clone();
        record.output.take_if(|_| position > 0);
        *example = record.into();
        let excuses = notes.iter().filter(|note| note.starts_with(NO_TEST));
        merged
            .notes
            .extend(excuses.filter(|_| position == 0).cloned());
    }
}

/// What is the same in all the shards of a run.
fn settings(summary: &Summary) -> Summary {
    let shard = summary.shard.as_ref().map(|shard| ShardTally {
        index: 0,
        cubes: Vec::new(),
        ..shard.clone()
    });
    let mut notes = summary.notes.clone();
    let cubes = || summary.shard.iter().flat_map(|shard| &shard.cubes);
    notes.retain(|note| {
        !note.starts_with(NO_TEST) && !cubes().any(|cube| cube.notes.contains(note))
    });
    Summary {
        notes,
        inputs: 0,
        passed: 0,
        failed: 0,
        sizes: Vec::new(),
        stages: Vec::new(),
        causes: Vec::new(),
        weaknesses: Vec::new(),
        counterexamples: Vec::new(),
        context: None,
        sequences: None,
        kept: Kept {
            skipped: 0,
            ..summary.kept.clone()
        },
        shard,
        ..summary.clone()
    }
}

fn checked<'s>(summaries: &[&'s Summary]) -> Result<Vec<&'s ShardTally>, String> {
    let first = summaries
        .first()
        .ok_or_else(|| "there are no shards to merge".to_owned())?;
    let mut tallies: Vec<&ShardTally> = summaries
        .iter()
        .filter_map(|summary| summary.shard.as_ref())
        .collect();
    tallies.sort_by_key(|shard| shard.index);
    let is_each_once = tallies.len() == summaries.len()
        && tallies
            .iter()
            .map(|shard| shard.index)
            .eq(1..=tallies[0].count);
    let adds_up = |summary: &Summary| {
        let cubes = summary.shard.iter().flat_map(|shard| &shard.cubes);
        cubes.fold((0, 0), |sum, cube| {
            (
                cube.counted_inputs().saturating_add(sum.0),
                cube.failed.saturating_add(sum.1),
            )
        }) == (summary.inputs, summary.failed)
    };
    let fault = if !is_each_once || summaries.iter().any(|summary| !summary.complete) {
        "are not all there, each once and complete"
    } else if summaries
        .iter()
        .any(|summary| settings(summary) != settings(first))
    {
        "were made with different specs, scopes, settings or versions"
    } else if !summaries.iter().all(|summary| adds_up(summary)) {
        "are damaged: their counts by cube do not add up"
    } else {
        return Ok(tallies);
    };
    Err(format!("the shards of {} {fault}", first.name))
}
