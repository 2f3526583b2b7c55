//! Listing the inputs of a plan on the calling thread.

use std::ops::RangeInclusive;

use smallscope_plan::{Heaps, Plan};
use smallscope_runtime::Heap;
use smallscope_translate::{self as translate, Cube, Cursor, Enumeration, Interrupt, Layer};

use crate::stop::Stop;

/// A place among the inputs of a plan, which come smallest first.
pub(crate) struct Listing {
    enumeration: Enumeration,
    sizes: RangeInclusive<usize>,
    walk: Option<Walk>,
}

/// Of one size.
struct Walk {
    layer: Layer,
    cursor: Cursor,
    heaps: Heaps,
}

impl Listing {
    pub fn new(plan: &Plan) -> Result<Self, Stop> {
        let enumeration = Enumeration::new(plan.problem.clone());
        let enumeration = enumeration.map_err(|error| Stop::of(plan, error))?;
        Ok(Self {
            sizes: enumeration.sizes(),
            enumeration,
            walk: None,
        })
    }

    /// `plan` is the one that it was made with.
    pub fn next(&mut self, plan: &Plan, interrupt: &Interrupt) -> Result<Option<&Heap>, Stop> {
        match self.advance(plan, interrupt) {
            Ok(()) => Ok(self.walk.as_ref().map(|walk| walk.heaps.last().0)),
            Err(error) => Err(Stop::of(plan, error)),
        }
    }

    /// At the end there is no walk.
    fn advance(&mut self, plan: &Plan, interrupt: &Interrupt) -> Result<(), translate::Error> {
        loop {
            if let Some(walk) = &mut self.walk
                && let Some(solution) = walk.cursor.next(&walk.layer, interrupt)?
            {
                walk.heaps.of(plan, &solution);
                return Ok(());
            }
            self.walk = None;
            let Some(size) = self.sizes.next() else {
                return Ok(());
            };
            let layer = self.enumeration.layer(size, interrupt)?;
            let (mut cursor, heaps) = (Cursor::new(&layer), Heaps::new(plan, &layer));
            cursor.enter(&Cube::default(), interrupt)?;
            self.walk = Some(Walk {
                layer,
                cursor,
                heaps,
            });
        }
    }
}
