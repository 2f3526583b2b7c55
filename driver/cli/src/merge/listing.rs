//! Merging the shards of `count` and `gen`.

use std::io::{self, BufWriter, Write};

use serde::Deserialize;
use smallscope_translate::listing::shard_of;

use super::read::ShardResult;
use crate::exit::{Failure, Outcome};
use crate::files::unreadable;
use crate::summary::{Cubes, Size, Summary};

pub fn merge_counts(shards: &[ShardResult], as_json: bool) -> Outcome {
    let (summary, _) = merged(shards)?;
    summary.print(as_json)?;
    summary.explain_exit();
    Ok(summary.exit())
}

/// Deals the cubes back in the order in which they were dealt out.
pub fn merge_instances(shards: &[ShardResult]) -> Outcome {
    let (summary, sizes) = merged(shards)?;
    let mut readers = Vec::new();
    for (result, sizes) in shards.iter().zip(&sizes) {
        let counted: u64 = sizes.iter().flat_map(|size| &size.counts).sum();
        if counted != result.lines_before {
            let listed = result.lines_before;
            return Err(result.refuse(format!("counts {counted} instances, but lists {listed}")));
        }
        readers.push(result.reopen()?);
    }
    let mut output = BufWriter::new(io::stdout().lock());
    for (position, size) in sizes[0].iter().enumerate() {
        for cube in 0..size.cubes {
            let (turn, shard) = (cube / shards.len(), shard_of(cube, shards.len()));
            for _ in 0..sizes[shard][position].counts[turn] {
                let line = readers[shard]
                    .next()
                    .unwrap_or_else(|| Err(io::ErrorKind::UnexpectedEof.into()))
                    .map_err(|error| unreadable(&shards[shard].path, &error))?;
                output.write_all(line.trim_ascii())?;
                output.write_all(b"\n")?;
            }
        }
    }
    output.flush()?;
    summary.explain_exit();
    Ok(summary.exit())
}

/// The single run's summary, and each shard's cubes.
fn merged(shards: &[ShardResult]) -> Result<(Summary, Vec<Vec<Cubes>>), Failure> {
    let (mut whole, first_sizes) = parsed(&shards[0])?;
    let split = |sizes: &[Cubes]| -> Vec<_> { sizes.iter().map(|s| (s.size, s.cubes)).collect() };
    let empty = first_sizes
        .iter()
        .map(|&Cubes { size, .. }| Size { size, count: 0 });
    (whole.sizes, whole.count) = (empty.collect(), 0);
    let mut all_sizes = Vec::new();
    for result in shards {
        let (summary, sizes) = parsed(result)?;
        if split(&sizes) != split(&first_sizes) {
            let other_path = shards[0].path.display();
            return Err(result.refuse(format!("has other cubes than {other_path}")));
        }
        let total = whole.count.checked_add(summary.count);
        whole.count = total.ok_or_else(|| result.refuse("is damaged: its count is too large"))?;
        for (total, size) in whole.sizes.iter_mut().zip(&sizes) {
            total.count += size.counts.iter().sum::<u64>();
        }
        all_sizes.push(sizes);
    }
    Ok((whole, all_sizes))
}

/// A shard's summary with its cubes taken out, once they are known to agree.
fn parsed(result: &ShardResult) -> Result<(Summary, Vec<Cubes>), Failure> {
    let mut summary = Summary::deserialize(&result.object)
        .map_err(|why| result.refuse(format!("is damaged: {why}")))?;
    let sizes = summary.shard.take().map_or(Vec::new(), |share| share.sizes);
    let shard = result.header.shard;
    let has_its_cubes = |size: &Cubes| {
        let rounds = size.cubes / shard.count;
        let last_round = rounds * shard.count..size.cubes;
        let extra = last_round.filter(|&cube| shard_of(cube, shard.count) + 1 == shard.index);
        size.counts.len() == rounds + extra.count()
    };
    let counts = sizes.iter().flat_map(|size| &size.counts);
    let total: u128 = counts.map(|&count| u128::from(count)).sum();
    if total != u128::from(summary.count) || !sizes.iter().all(has_its_cubes) {
        return Err(result.refuse("is damaged: its counts by cube do not add up"));
    }
    Ok((summary, sizes))
}
