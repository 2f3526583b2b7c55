//! Listing the inputs of a plan on the calling thread.

use std::ops::ControlFlow;

use smallscope_plan::{Error, Heaps, Meanings, Plan};
use smallscope_runtime::Heap;
use smallscope_translate::{self as translate, Enumeration, Interrupt};

/// `None` marks the end of each size. An interrupt is no error.
pub(crate) fn for_each_heap(
    plan: &Plan,
    interrupt: &Interrupt,
    mut visit: impl FnMut(Option<&Heap>),
) -> Result<(), Error> {
    let mut search = || {
        let enumeration = Enumeration::new(plan.problem.clone())?;
        for size in enumeration.sizes() {
            let layer = enumeration.layer(size, interrupt)?;
            let meanings = Meanings::new(plan, &layer);
            let (mut walker, mut heaps) = (layer.walker(), Heaps::new(&meanings));
            for cube in layer.cubes(1, interrupt)? {
                let _ = walker.walk(&cube, interrupt, |solution| {
                    visit(Some(heaps.of(solution)));
                    ControlFlow::Continue(())
                })?;
            }
            visit(None);
        }
        Ok(())
    };
    match search() {
        Ok(()) | Err(translate::Error::Interrupted) => Ok(()),
        Err(translate::Error::Refused(why)) => Err(Error::at(why, &plan.model.sources)),
    }
}
