//! The settings for [probe types](crate::probe).

use smallscope_runtime::{Function, Subject};

use super::Check;

impl Check {
    /// Also runs each input at these instances of a function that is generic over
    /// [`Element`](crate::probe::Element). The attribute does this by itself.
    ///
    /// ```
    /// use smallscope::Check;
    /// use smallscope::probe::{Element, Item, Large, ZeroSized};
    ///
    /// fn span<T: Element>(items: &[T]) {
    ///     assert_eq!(items.as_ptr_range().is_empty(), items.is_empty());
    /// }
    ///
    /// let check = Check::new("span", &["items"], span::<Item>);
    /// let report = check.elements(span::<ZeroSized>, span::<Large>).run()?;
    /// assert!(report.to_string().contains("with zero-sized items"));
    /// # Ok::<(), smallscope::Error>(())
    /// ```
    #[must_use]
    pub fn elements<M, N>(mut self, zero_sized: impl Subject<M>, large: impl Subject<N>) -> Self {
        if let Ok(function) = &self.function {
            let instances = [function.instance(zero_sized), function.instance(large)];
            self.elements = Result::<Vec<Function>, _>::from_iter(instances);
        }
        self
    }

    /// Whether to run each input again with each callback of its probes panicking. The default is
    /// to. Turn it off for code that aborts on such a panic by design.
    #[must_use]
    pub fn inject_panics(mut self, inject: bool) -> Self {
        self.options.injects_panics = inject;
        self
    }
}
