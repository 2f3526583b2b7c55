//! Listing each isomorphism class of a problem once, smallest first, on several threads.

use std::ops::ControlFlow::{self, Break, Continue};

use alloy_lite::Diagnostic;

use crate::error::Error;
use crate::{
    Cube, Enumeration, Interrupt, Layer, Lookahead, Outbox, Problem, Solution, Walker, in_order,
};

/// Shards must agree on the split, so it cannot depend on the machine.
const CUBES_FOR_SHARDS: usize = 4096;
const CUBES_PER_THREAD: usize = 16;
/// Batches wait in memory for their turn, so the threads must stay close together. A progress bar
/// needs small steps too.
const SMALL_CUBES_PER_THREAD: usize = 1024;
const INSTANCES_PER_PROGRESS: u64 = 1 << 16;

/// Work done since the last report.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub size: usize,
    pub cubes_of_size: usize,
    pub new_cubes: usize,
    pub new_instances: u64,
}

/// The shard, from 0, that takes a cube. Cubes are dealt in rounds, and each round starts one
/// shard later, since their sizes repeat with the powers of two that they were split by.
pub fn shard_of(cube: usize, shards: usize) -> usize {
    (cube + cube / shards) % shards
}

/// How to list. The instances come in the same order for any number of threads.
pub struct Listing<'a> {
    /// At least 1.
    pub threads: usize,
    /// The share to take, from 1, and the number of shares.
    pub shard: Option<(usize, usize)>,
    pub on_progress: Option<&'a (dyn Fn(Progress) + Sync)>,
    pub interrupt: &'a Interrupt,
}

/// What the workers make of the instances that they list.
pub trait Sink: Sync {
    type Batch: Default + Send;

    /// A function for one worker, which adds an instance to a batch and tells if that is full.
    fn adder(&self, layer: &Layer, size: usize) -> impl FnMut(&Solution, &mut Self::Batch) -> bool;
}

/// It keeps nothing.
impl Sink for () {
    type Batch = ();

    fn adder(&self, _: &Layer, _: usize) -> impl FnMut(&Solution, &mut ()) -> bool {
        |_, ()| false
    }
}

/// How many instances were listed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// Those that were finished, in ascending order.
    pub sizes: Vec<SizeTally>,
    /// The instances of a size that was begun but not finished.
    pub partial: u64,
    pub is_complete: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SizeTally {
    pub size: usize,
    /// How many cubes the size was split into.
    pub cubes: usize,
    /// The count of each cube that this run took, in order.
    pub counts: Vec<u64>,
}

impl Tally {
    pub fn total(&self) -> u64 {
        self.by_size().map(|(_, count)| count).sum::<u64>() + self.partial
    }

    pub fn by_size(&self) -> impl Iterator<Item = (usize, u64)> {
        let sizes = self.sizes.iter();
        sizes.map(|size| (size.size, size.counts.iter().sum()))
    }
}

struct Message<B> {
    batch: B,
    instances: u64,
    cube: usize,
    /// Whether an interrupt ended its job. Going on would leave a gap in the output.
    is_cut_short: bool,
}

/// A cube that this run takes, or a share of one.
struct Job {
    cube: usize,
    parts: Vec<Cube>,
    is_first_share: bool,
}

impl Listing<'_> {
    pub fn count(&self, problem: Problem) -> Result<Tally, Diagnostic> {
        self.stream(problem, &(), |()| Continue(()))
    }

    /// Passes each batch to `receive`, on this thread. If that breaks, or the interrupt is
    /// raised, the tally is incomplete.
    pub fn stream<S: Sink>(
        &self,
        problem: Problem,
        sink: &S,
        mut receive: impl FnMut(S::Batch) -> ControlFlow<()>,
    ) -> Result<Tally, Diagnostic> {
        let mut tally = Tally::default();
        let listed = Enumeration::new(problem).and_then(|enumeration| {
            let sizes = enumeration.sizes();
            let mut layers = Lookahead::new(enumeration, self.threads);
            for size in sizes {
                let layer = layers.layer(size, self.interrupt)?;
                let part = Part::new(self, layer, size, size_of::<S::Batch>() > 0)?;
                if !part.walk(sink, &mut receive, &mut tally) {
                    return Err(Error::Interrupted);
                }
            }
            Ok(())
        });
        tally.is_complete = listed.is_ok();
        match listed {
            Err(Error::Refused(why)) => Err(why),
            _ => Ok(tally),
        }
    }
}

/// The cubes of one size that this run takes.
struct Part<'a> {
    listing: &'a Listing<'a>,
    layer: Layer,
    size: usize,
    all_cubes: usize,
    cubes: Vec<Cube>,
}

impl<'a> Part<'a> {
    fn new(
        listing: &'a Listing<'a>,
        layer: Layer,
        size: usize,
        has_batches: bool,
    ) -> Result<Self, Error> {
        let threads = listing.threads;
        let wanted = match listing.shard {
            Some(_) => CUBES_FOR_SHARDS,
            None if threads == 1 && listing.on_progress.is_none() => 1,
            None if has_batches || listing.on_progress.is_some() => {
                SMALL_CUBES_PER_THREAD * threads.min(64)
            }
            None => CUBES_PER_THREAD * threads.min(64),
        };
        let cubes = layer.cubes(wanted, listing.interrupt)?;
        let (index, shares) = listing.shard.unwrap_or((1, 1));
        let all_cubes = cubes.len();
        let taken = (0..)
            .zip(cubes)
            .filter(|(cube, _)| shard_of(*cube, shares) + 1 == index);
        Ok(Self {
            listing,
            layer,
            size,
            all_cubes,
            cubes: taken.map(|(_, cube)| cube).collect(),
        })
    }

    /// Adds its instances to `tally`, and tells whether it came to their end.
    fn walk<S: Sink>(
        &self,
        sink: &S,
        receive: &mut impl FnMut(S::Batch) -> ControlFlow<()>,
        tally: &mut Tally,
    ) -> bool {
        let mut counts = vec![0; self.cubes.len()];
        let jobs = self.cubes.iter().enumerate().map(|(cube, whole)| Job {
            cube,
            parts: vec![whole.clone()],
            is_first_share: true,
        });
        let flow = in_order(
            jobs.collect(),
            self.listing.threads,
            || (self.layer.walker(), sink.adder(&self.layer, self.size)),
            |(walker, add), job, outbox| self.run(walker, add, &job, outbox),
            |message| {
                counts[message.cube] += message.instances;
                receive(message.batch)?;
                if message.is_cut_short {
                    Break(())
                } else {
                    Continue(())
                }
            },
        );
        if flow.is_break() {
            tally.partial = counts.iter().sum();
            return false;
        }
        tally.sizes.push(SizeTally {
            size: self.size,
            cubes: self.all_cubes,
            counts,
        });
        true
    }

    /// Returns the shares of the job that it leaves to a thread that has run dry.
    fn run<B: Default>(
        &self,
        walker: &mut Walker,
        add: &mut impl FnMut(&Solution, &mut B) -> bool,
        job: &Job,
        outbox: &mut Outbox<Message<B>>,
    ) -> Vec<Job> {
        let (mut batch, mut seen, mut sent, mut shares) = (B::default(), 0, 0, None);
        let mut visit = |solution: &Solution| {
            seen += 1;
            if seen % INSTANCES_PER_PROGRESS == 0 {
                self.report(0, INSTANCES_PER_PROGRESS);
            }
            if add(solution, &mut batch) {
                outbox.send(Message {
                    batch: std::mem::take(&mut batch),
                    instances: seen - std::mem::replace(&mut sent, seen),
                    cube: job.cube,
                    is_cut_short: false,
                })?;
            }
            if outbox.should_share() {
                shares = Some(self.layer.shares_after(&job.parts, solution.options()));
                return Break(());
            }
            Continue(())
        };
        let is_whole = (job.parts.iter())
            .all(|part| walker.walk(part, self.listing.interrupt, &mut visit) == Ok(Continue(())));
        self.report(job.is_first_share.into(), seen % INSTANCES_PER_PROGRESS);
        let _ = outbox.send(Message {
            batch,
            instances: seen - sent,
            cube: job.cube,
            is_cut_short: !is_whole && shares.is_none(),
        });
        let share = |parts| Job {
            cube: job.cube,
            parts,
            is_first_share: false,
        };
        shares.into_iter().flatten().map(share).collect()
    }

    fn report(&self, new_cubes: usize, new_instances: u64) {
        if let Some(show) = &self.listing.on_progress {
            show(Progress {
                size: self.size,
                cubes_of_size: self.cubes.len(),
                new_cubes,
                new_instances,
            });
        }
    }
}
