//! Regression files of inputs that have not failed, but that the tests lack.

use std::path::Path;

use smallscope_runtime::{Heap, Schema};

use super::file::{self, Saved};
use crate::Error;
use smallscope_report::Record;
use smallscope_report::restore::restore;

/// Adds those inputs that the file lacks. Each comes with the reason to run it.
pub fn save_inputs(path: &Path, inputs: &[(&Record, String)]) -> Result<(), Error> {
    let saved = inputs.iter().map(|&(record, ref reason)| {
        (
            Saved {
                failure: reason.clone(),
                ..Saved::of(record)
            },
            record,
        )
    });
    file::add(path, saved.collect(), None)
        .map(drop)
        .map_err(|reason| Error::new(format!("cannot write {}: {reason}", path.display())))
}

/// The inputs that the file has for the check `name`, each after its number in the file.
pub(crate) fn inputs_of(
    path: &Path,
    name: &str,
    schema: &Schema,
) -> Result<Vec<(usize, Heap)>, Error> {
    let shown = path.display();
    std::fs::metadata(path).map_err(|error| Error::new(format!("cannot read {shown}: {error}")))?;
    let all = (1..).zip(file::read(path)?);
    all.filter(|(_, saved)| saved.check == name)
        .map(|(number, saved)| match restore(schema, &saved.state) {
            Ok(heap) => Ok((number, heap)),
            Err(fault) => Err(Error::new(format!(
                "input {number} of {shown} does not fit the types: {fault}"
            ))),
        })
        .collect()
}
