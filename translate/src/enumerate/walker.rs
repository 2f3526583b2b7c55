//! Turning the models of a cube into instances.

use std::ops::ControlFlow;

use alloy_lite::Instance;

use super::models::Models;
use super::{Cube, Layer};
use crate::Interrupt;
use crate::bounds::TupleId;
use crate::error::{Error, Result};
use crate::symmetry::CanonicityTest;

/// A [`Cursor`] with its layer.
pub struct Walker<'a> {
    layer: &'a Layer,
    cursor: Cursor,
}

/// A place among the instances of a layer. It borrows nothing, so an iterator can hold both, and
/// each method must be given the layer that it was made for.
pub struct Cursor {
    models: Option<Models>,
    canonicity: Option<CanonicityTest>,
    tuples: Vec<TupleId>,
    state: State,
}

#[derive(Clone, Copy)]
enum State {
    /// At a cube's first model, which has not been visited.
    First,
    Visited,
    End,
}

/// One instance, valid until the walker moves on.
pub struct Solution<'a> {
    layer: &'a Layer,
    options: &'a [u32],
    first_changed: Option<usize>,
}

impl Solution<'_> {
    /// The option that it takes in each of the layer's [open cells](Layer::open_cells).
    #[inline(always)]
    pub fn options(&self) -> &[u32] {
        self.options
    }

    /// The options before this one are as in this walk's previous solution, if it had one.
    #[inline(always)]
    pub fn first_changed(&self) -> Option<usize> {
        self.first_changed
    }

    /// All that the instance holds: signatures, their ancestors too, fields and orders.
    #[inline]
    pub fn tuples(&self) -> impl Iterator<Item = TupleId> {
        self.layer.tuples_of(self.options)
    }

    pub fn instance(&self) -> Instance {
        self.layer.bounds.instance(self.tuples())
    }
}

impl Cursor {
    pub fn new(layer: &Layer) -> Self {
        let test = |ranking| CanonicityTest::new(ranking, layer.tuples().len());
        Self {
            models: layer.start.clone().map(|engine| Models::new(layer, engine)),
            canonicity: layer.bounds.ranking.as_ref().map(test),
            tuples: Vec::new(),
            state: State::End,
        }
    }

    /// Moves to the start of a cube.
    pub fn enter(&mut self, cube: &Cube, interrupt: &Interrupt) -> Result<()> {
        self.state = State::End;
        if let Some(models) = &mut self.models
            && models.first(cube, interrupt)?
        {
            self.state = State::First;
        }
        Ok(())
    }

    /// The cube's next instance. After an interrupt the cursor is of no further use.
    #[inline(always)]
    pub fn next<'a>(
        &'a mut self,
        layer: &'a Layer,
        interrupt: &Interrupt,
    ) -> Result<Option<Solution<'a>>> {
        let (mut first_changed, mut is_fresh) = match self.state {
            State::First => (None, true),
            State::Visited => (Some(usize::MAX), false),
            State::End => return Ok(None),
        };
        let Some(models) = &mut self.models else {
            return Ok(None);
        };
        loop {
            if interrupt.is_raised() {
                return Err(Error::Interrupted);
            }
            if !is_fresh {
                let Some(changed) = models.next(interrupt)? else {
                    self.state = State::End;
                    return Ok(None);
                };
                if let Some(first) = &mut first_changed
                    && changed < *first
                {
                    *first = changed;
                }
            }
            let (Some(test), Some(ranking)) = (&mut self.canonicity, &layer.bounds.ranking) else {
                break;
            };
            self.tuples.clear();
            (layer.tuples_of(&models.options)).for_each(|tuple| self.tuples.push(tuple));
            if test.accepts(ranking, &self.tuples, interrupt)? {
                break;
            }
            is_fresh = false;
        }
        self.state = State::Visited;
        Ok(Some(Solution {
            layer,
            options: &models.options,
            first_changed,
        }))
    }
}

impl<'a> Walker<'a> {
    pub(super) fn new(layer: &'a Layer) -> Self {
        let cursor = Cursor::new(layer);
        Self { layer, cursor }
    }

    /// Visits the cube's instances in order, until `visit` breaks. After an interrupt the
    /// walker is of no further use.
    pub fn walk(
        &mut self,
        cube: &Cube,
        interrupt: &Interrupt,
        mut visit: impl FnMut(&Solution<'_>) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>> {
        self.cursor.enter(cube, interrupt)?;
        while let Some(solution) = self.cursor.next(self.layer, interrupt)? {
            if let ControlFlow::Break(()) = visit(&solution) {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}
