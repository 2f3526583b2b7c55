//! The builder's methods for call sequences.

use smallscope_runtime::{Readable, Relational, SetupError};

use super::Check;
use crate::subject::object_under_test;

impl Check {
    /// A check of every sequence of calls, shortest first. `start` makes a new object for each,
    /// and `step` makes one call on it. The variants of `Call` are the operations.
    ///
    /// A spec has the predicate `init`, and one for each operation, over a state of its own. With
    /// no spec, the assertions in `step` judge the calls.
    ///
    /// ```
    /// #[derive(smallscope::Relational)]
    /// enum Call { Push { item: u8 }, Pop }
    ///
    /// let spec = "
    ///     one sig Stack { items: seq Int }
    ///     pred init { no Stack.items }
    ///     pred push[item: Int, result: lone Int] { Stack.items' = Stack.items.add[item] and no result }
    ///     pred pop[result: lone Int] { Stack.items' = Stack.items.butlast and result = Stack.items.last }";
    /// let step = |stack: &mut Vec<u8>, call| match call {
    ///     Call::Push { item } => { stack.push(item); None }
    ///     Call::Pop => stack.pop(),
    /// };
    /// let check = smallscope::Check::sequences("stack", Vec::new, step);
    /// let report = check.spec_text("stack.als", spec).scope(2).depth(3).run()?;
    /// assert!(report.is_pass());
    /// assert_eq!(report.inputs(), 1 + 3 + 9 + 27);
    /// # Ok::<(), smallscope::Error>(())
    /// ```
    pub fn sequences<Object: 'static, Call: Relational, Output: Readable>(
        name: &str,
        start: impl Fn() -> Object + Send + Sync + 'static,
        step: impl Fn(&mut Object, Call) -> Output + Send + Sync + 'static,
    ) -> Self {
        let mut check = Self::new(name, &[], || ());
        let no_function = "a check of call sequences has no single input";
        check.function = Err(SetupError(no_function.to_owned()));
        check.sequencing.subject = Some(object_under_test(start, step));
        check
    }

    /// Allows up to `depth` calls in a sequence. The default is the scope, or with no scope as many
    /// as make at most 20,000 sequences, up to 8.
    #[must_use]
    pub fn depth(mut self, depth: usize) -> Self {
        self.sequencing.depth = Some(depth);
        self
    }

    /// Declares that the object treats all values of this enum without data alike. Of the
    /// sequences that differ only by renaming them, just one is run.
    #[must_use]
    pub fn interchangeable(mut self, name: &str) -> Self {
        self.sequencing.interchangeable.push(name.to_owned());
        self
    }

    /// Adds a test purpose: a predicate on a `call` and the state before it. Only sequences that
    /// can lead to a purpose are run.
    #[must_use]
    pub fn purpose(mut self, predicate: &str) -> Self {
        self.sequencing.purposes.push(predicate.to_owned());
        self
    }

    /// After the sequences have passed, takes `count` random walks of up to `length` calls, in
    /// place of the default ones, whose lengths grow from the depth. One that fails is shortened.
    #[must_use]
    pub fn walks(mut self, count: u64, length: usize) -> Self {
        self.sequencing.walk_length = Some(length);
        self.samples(count)
    }
}
