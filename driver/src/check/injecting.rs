//! The builder's method for fault injection.

use smallscope_runtime::Readable;

use super::Check;
use crate::heaps::given;
use crate::{Error, Report, contract};

impl Check {
    /// Measures the spec as an oracle. It runs the function on each real input, corrupts one field
    /// at a time of that input and of its output, and counts the faults that the spec notices
    /// and those on which the function's own assertions panic.
    ///
    /// Each input is a tuple, as for [`assert_on`](Self::assert_on). The report counts the real
    /// calls, and as counterexamples also the corrupted inputs that are valid and fail. The scope
    /// has no part in it.
    ///
    /// ```
    /// let report = smallscope::Check::new("double", &["x"], |x: u8| u16::from(x) * 2)
    ///     .spec_text("double.als", "pred even[result: Int] { rem[result, 2] = 0 }")
    ///     .post("even")
    ///     .inject_faults([(3_u8,), (200,)])?;
    /// // Each result that is off by one is odd, but each input that is off by one is still valid.
    /// assert_eq!(report.faults_noticed(), Some((2, 4)));
    /// # Ok::<(), smallscope::Error>(())
    /// ```
    ///
    /// Each field gets each fault that its type allows, once for each call, in an object that is the
    /// same on every run. Inputs nest at most 1,024 deep.
    ///
    /// | Field | Faults |
    /// |---|---|
    /// | An integer, `char`, `bool` or enum without data | Becomes the next or the previous value |
    /// | A string | Grows by one character |
    /// | A raw pointer, `Rc`, `Weak` or index | Leads to another object |
    /// | An `Option`, a pointer that may be null | Is emptied |
    /// | A collection | One item is changed, removed or repeated; two are swapped |
    ///
    /// The spec notices a corrupted input if a precondition fails, and a corrupted output if a
    /// postcondition does. The code notices if the function panics when it is called on that state;
    /// a crash or a hang is counted apart. The state is built in a child process and never dropped,
    /// so with `in_process` only the spec is measured. A cycle can make the function loop, so set
    /// `hang_after` low. A missed input is another valid one. A missed output is a wrong result
    /// that the spec accepts, unless it means to leave that choice open.
    ///
    /// The report's JSON gains `injection`: the counts `faults`, `by_spec`, `by_code`, `by_both` and
    /// `crashes`; `is_compared`, which is false if only the spec was measured; `unrepeated_calls`,
    /// whose output was no input for a second call; and `fields`, with the same counts for each
    /// `side` and `field`, and the first fault that the spec `missed`.
    ///
    /// # Errors
    /// If the spec is wrong, there is no input, or one does not meet the precondition.
    pub fn inject_faults(
        &self,
        inputs: impl IntoIterator<Item = impl Readable>,
    ) -> Result<Report, Error> {
        if self.validity.is_some() || !self.settings.rust_pres.is_empty() {
            return Err(Error::new(
                "fault injection measures a spec, so it takes no Rust precondition or validity function",
            ));
        }
        let settings = &self.settings_in_package();
        let task = self.task(settings)?;
        let read = |arguments| given::read(task.schema(), &arguments);
        contract::inject(task, &mut inputs.into_iter().map(read))
    }
}
