//! Inputs that equal others, but lie otherwise in memory: with spare capacity, wrapped around,
//! borrowed, or with two references to one value.

use std::ops::ControlFlow;

use smallscope_plan::Plan;

use super::runner::{Reader, Stream, fits_the_spec};
use crate::sampling::Ceilings;

/// Gives each input of another stream in all its representations but the usual one.
pub(super) struct Represented<'a> {
    pub plan: &'a Plan,
    pub usual: &'a dyn Stream,
}

impl Stream for Represented<'_> {
    fn reader<'a>(&'a self, ceilings: &'a Ceilings) -> Reader<'a> {
        let (plan, mut read) = (self.plan, self.usual.reader(ceilings));
        Box::new(move |batch, visit| {
            read(batch, &mut |usual, _| {
                let mut others = usual.other_representations(&plan.schema).into_iter();
                others.try_for_each(|other| {
                    let input = usual.represented(&plan.schema, other);
                    // A precondition may tell one object from two equal ones.
                    match fits_the_spec(plan, &input) {
                        true => visit(&input, None).map_continue(drop),
                        false => ControlFlow::Continue(()),
                    }
                })?;
                ControlFlow::Continue(true)
            })
        })
    }
}
