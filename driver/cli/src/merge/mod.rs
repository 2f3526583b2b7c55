//! `smallscope merge`: checks that the shards make up one run, and joins them by their kind.

mod listing;
mod read;

use std::path::PathBuf;

use smallscope::Error;
use smallscope::Report;

use crate::checking;
use crate::exit::{Exit, Failure, Outcome, allow_closed_pipe};
use crate::files::ReportFiles;
use crate::judged::Judged;
use crate::outputs::Files;
use crate::terminal;
use read::ShardResult;

/// How many missing shards a message lists.
const MAX_LISTED: usize = 16;

#[derive(clap::Args)]
pub struct Args {
    /// The JSON output of each shard, in any order
    #[arg(required = true, value_name = "FILES")]
    files: Vec<PathBuf>,
    /// Print one JSON object a line, and nothing else, on standard output
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    report_files: ReportFiles,
}

impl Args {
    pub fn files(&self) -> Files<'_> {
        self.report_files.files().reads(&self.files)
    }
}

pub fn execute(args: &Args) -> Outcome {
    let mut jobs: Vec<Vec<ShardResult>> = Vec::new();
    for path in &args.files {
        for result in read::results(path)? {
            let is_same = |job: &&mut Vec<ShardResult>| job[0].header.job == result.header.job;
            match jobs.iter_mut().find(is_same) {
                Some(job) => job.push(result),
                None => jobs.push(vec![result]),
            }
        }
    }
    for shards in &mut jobs {
        shards.sort_by_key(|result| result.header.shard.index);
        check_same_run(shards)?;
        check_each_once(shards)?;
    }
    if let Some(result) = jobs.iter().flatten().find(|r| r.header.jobs > jobs.len()) {
        let (wanted, found) = (result.header.jobs, jobs.len());
        let problem = format!("is from a run of {wanted} commands, and only {found} have results");
        return Err(result.refuse(problem));
    }
    if args.report_files.are_wanted()
        && let Some(other) = jobs
            .iter()
            .flatten()
            .find(|result| result.header.kind != "check")
    {
        return Err(
            other.refuse("is not from a check, as `--report` and `--junit` need".to_owned())
        );
    }
    let mut reports = Vec::new();
    let outcome = jobs.iter().try_fold(Exit::Held, |exit, shards| {
        let merged = match shards[0].header.kind.as_str() {
            "count" => listing::merge_counts(shards, args.json),
            "gen" => allow_closed_pipe(listing::merge_instances(shards)),
            "check" => print(reports.push_mut(merge_checks(shards)?), args.json),
            kind => Err(shards[0].refuse(format!("is of an unknown kind, `{kind}`"))),
        };
        Ok::<_, Failure>(exit.max(merged?))
    })?;
    args.report_files.write_judged(&reports)?;
    Ok(outcome)
}

fn merge_checks(shards: &[ShardResult]) -> Result<Judged, Failure> {
    let reports = shards
        .iter()
        .map(|result| Report::from_json(&result.object).map_err(Error::new));
    let reports: Vec<Report> = reports.collect::<Result<_, _>>()?;
    let merged = Report::merge(&reports).map_err(Error::new)?;
    // The harness reads the message of a panic, which tells of the smallest counterexample.
    let first_failure = |(report, result): (&Report, &ShardResult)| {
        let mut cubes = report.summary().shard.iter().flat_map(|shard| &shard.cubes);
        let cube = cubes.find(|cube| cube.failed > 0)?;
        Some((cube.size, cube.cube, result.should_panic()))
    };
    let should_panic = match reports.iter().zip(shards).filter_map(first_failure).min() {
        Some((.., should_panic)) => should_panic,
        None => shards.iter().any(ShardResult::should_panic),
    };
    Ok(match should_panic {
        true => Judged::meant_to_fail(merged),
        false => merged.into(),
    })
}

fn print(check: &Judged, as_json: bool) -> Outcome {
    checking::print(&check.report, as_json)?;
    if let Some(ruling) = &check.ruling {
        terminal::note(format!("note: {}: {ruling}", check.report.summary().name));
    }
    Ok(check.exit)
}

fn check_same_run(shards: &[ShardResult]) -> Result<(), Failure> {
    let (first, other_path) = (&shards[0].header, shards[0].path.display());
    for result in shards {
        let header = &result.header;
        let problem = if header.kind != first.kind {
            format!(
                "is from `{}`, but {other_path} is from `{}`",
                header.kind, first.kind
            )
        } else if header.fingerprint != first.fingerprint {
            format!("was made from another spec, code, scope or version than {other_path}")
        } else if header.shard.count != first.shard.count {
            format!(
                "is from another split than {other_path}, which is shard {}",
                first.shard
            )
        } else if !result.is_complete() {
            "was cut short: run it again".to_owned()
        } else {
            continue;
        };
        return Err(result.refuse(problem));
    }
    Ok(())
}

/// The shards are in ascending order.
fn check_each_once(shards: &[ShardResult]) -> Result<(), Failure> {
    let index = |result: &ShardResult| result.header.shard.index;
    if let Some(pair) = shards
        .windows(2)
        .find(|pair| index(&pair[0]) == index(&pair[1]))
    {
        let other_path = pair[0].path.display();
        return Err(pair[1].refuse(format!("is repeated: {other_path} has it too")));
    }
    let (job, count) = (&shards[0].header.job, shards[0].header.shard.count);
    let missing = (1..=count).filter(|wanted| shards.binary_search_by_key(wanted, index).is_err());
    let mut listed: Vec<String> = missing
        .take(MAX_LISTED)
        .map(|k| format!("{k}/{count}"))
        .collect();
    if count - shards.len() > listed.len() {
        listed.push(format!("and {} more", count - shards.len() - listed.len()));
    }
    if listed.is_empty() {
        return Ok(());
    }
    let listed = listed.join(", ");
    Err(Failure::new(format!("{job} has missing shards: {listed}")))
}
