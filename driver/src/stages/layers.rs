//! The inputs of a plan, size by size. Those of one size are a layer, and its batches are cubes.

use std::ops::{ControlFlow, RangeInclusive};
use std::time::Duration;

use smallscope_plan::{Heaps, Plan};
use smallscope_runtime::Wire;
use smallscope_translate::{self as translate, Cube, Enumeration, Interrupt, Layer, Lookahead};

use super::runner::{Reader, Stream, Walked};
use crate::sampling::Ceilings;
use crate::stop::Stop;

/// How long an estimate may hold the run up.
const ESTIMATE_TIME: Duration = Duration::from_secs(3);

/// Translates each size, and counts its inputs.
pub(super) struct Layers<'p> {
    plan: &'p Plan,
    translations: Lookahead,
    pub sizes: RangeInclusive<usize>,
    /// No larger size has an input.
    ceiling: Option<usize>,
}

pub(super) struct SizedLayer {
    pub size: usize,
    /// `None` if no input has this size.
    pub layer: Option<Layer>,
    /// Of its inputs, up to where the counting stopped.
    pub count: u64,
}

/// The first layers of a plan that together have no more than some number of inputs.
pub(super) struct Fitting {
    pub layers: Vec<SizedLayer>,
    pub count: u64,
    pub first_size_left_out: Option<usize>,
}

impl<'p> Layers<'p> {
    pub fn new(plan: &'p Plan) -> Result<Self, Stop> {
        Self::on_threads(plan, 1)
    }

    /// With several threads, the next sizes are translated before they are asked for.
    pub fn on_threads(plan: &'p Plan, threads: usize) -> Result<Self, Stop> {
        let enumeration = Enumeration::new(plan.problem.clone());
        let enumeration = enumeration.map_err(|error| Stop::of(plan, error))?;
        Ok(Self {
            plan,
            sizes: enumeration.sizes(),
            translations: Lookahead::new(enumeration, threads),
            ceiling: None,
        })
    }

    /// Counts its inputs until there are more than `limit`.
    pub fn next(&mut self, limit: u64, interrupt: &Interrupt) -> Result<Option<SizedLayer>, Stop> {
        let Some(size) = self.sizes.next() else {
            return Ok(None);
        };
        let (mut layer, mut count) = (None, 0);
        if self.ceiling.is_none_or(|ceiling| size <= ceiling) {
            let counted = self.translations.layer(size, interrupt).and_then(|own| {
                count = count_up_to(&own, limit, interrupt)?;
                Ok(own)
            });
            layer = Some(counted.map_err(|error| Stop::of(self.plan, error))?);
        }
        if count == 0 && self.ceiling.is_none() && size >= self.plan.least_size() {
            self.ceiling = self.translations.enumeration.ceiling(size, interrupt);
        }
        let layer = layer.filter(|_| count > 0);
        Ok(Some(SizedLayer { size, layer, count }))
    }

    pub fn fitting(
        mut self,
        largest_size: usize,
        limit: u64,
        interrupt: &Interrupt,
    ) -> Result<Fitting, Stop> {
        let mut fitting = Fitting {
            layers: Vec::new(),
            count: 0,
            first_size_left_out: None,
        };
        while *self.sizes.start() <= largest_size
            && let Some(next) = self.next(limit - fitting.count, interrupt)?
        {
            if fitting.count + next.count > limit {
                fitting.first_size_left_out = Some(next.size);
                break;
            }
            fitting.count += next.count;
            fitting.layers.push(next);
        }
        Ok(fitting)
    }
}

fn count_up_to(layer: &Layer, limit: u64, interrupt: &Interrupt) -> Result<u64, translate::Error> {
    let (mut count, mut walker) = (0, layer.walker());
    for cube in layer.cubes(1, interrupt)? {
        let flow = walker.walk(&cube, interrupt, |_| {
            count += 1;
            match count > limit {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        })?;
        if flow.is_break() {
            break;
        }
    }
    Ok(count)
}

/// About how many inputs a plan has. If time runs out, the largest sizes are left out.
pub(super) fn estimate(plan: &Plan) -> Option<f64> {
    let enumeration = Enumeration::new(plan.problem.clone()).ok()?;
    let interrupt = &Interrupt::after(ESTIMATE_TIME);
    let of_size = |size| {
        enumeration
            .layer(size, interrupt)
            .ok()?
            .estimate(interrupt)
            .ok()
    };
    Some(enumeration.sizes().map_while(of_size).sum())
}

pub(super) struct LayerStream<'a> {
    plan: &'a Plan,
    layer: &'a Layer,

    pub cubes: Vec<Cube>,
    interrupt: &'a Interrupt,
}

impl<'a> LayerStream<'a> {
    pub fn new(
        plan: &'a Plan,
        layer: &'a Layer,
        cubes: usize,
        interrupt: &'a Interrupt,
    ) -> Result<Self, Stop> {
        Ok(Self {
            plan,
            layer,

            cubes: (layer.cubes(cubes, interrupt)).map_err(|error| Stop::of(plan, error))?,
            interrupt,
        })
    }

    fn decode(&self, mut batch: &[u8]) -> (usize, Vec<Cube>) {
        let number = usize::decode(&mut batch).unwrap_or_default();
        if batch.is_empty() {
            return (number, vec![self.cubes[number].clone()]);
        }
        let codes = std::iter::from_fn(|| Vec::<usize>::decode(&mut batch));
        (number, codes.map(|own| Cube::from_codes(&own)).collect())
    }
}

/// A batch is the number of a cube. For a share of that cube, the share's own cubes follow.
impl Stream for LayerStream<'_> {
    fn reader<'a>(&'a self, _: &'a Ceilings) -> Reader<'a> {
        let (mut walker, mut heaps) = (self.layer.walker(), Heaps::new(self.plan, self.layer));
        Box::new(move |batch, visit| {
            for cube in self.decode(batch).1 {
                let walked = walker.walk(&cube, self.interrupt, |solution| {
                    heaps.of(self.plan, solution);
                    let ((input, revision), options) = (heaps.last(), solution.options());
                    match visit(input, Some(&Walked { revision, options })) {
                        ControlFlow::Continue(_) => ControlFlow::Continue(()),
                        ControlFlow::Break(()) => ControlFlow::Break(()),
                    }
                });
                match walked.map_err(|error| Stop::of(self.plan, error)) {
                    Ok(ControlFlow::Continue(())) => {}
                    Ok(ControlFlow::Break(())) | Err(Stop::Interrupted) => break,
                    Err(Stop::Error(error)) => return Err(error),
                }
            }
            Ok(())
        })
    }

    fn shares_after(&self, batch: &[u8], input: &Walked) -> Option<Vec<Vec<u8>>> {
        let (number, cubes) = self.decode(batch);
        let encode = |share: &Vec<Cube>| {
            let mut bytes = Vec::new();
            number.encode(&mut bytes);
            (share.iter()).for_each(|cube| cube.to_codes().encode(&mut bytes));
            bytes
        };
        let shares = self.layer.shares_after(&cubes, input.options);
        Some(shares.iter().map(encode).collect())
    }
}
