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
