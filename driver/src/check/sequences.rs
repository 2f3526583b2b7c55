//! The builder's methods for call sequences.

use std::hash::Hash;

use smallscope_runtime::{Readable, Relational, SetupError};

use super::Check;
use crate::emit::Start;
use crate::subject::ObjectUnderTest;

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
        check.origin.starts = vec![Start::Function(std::any::type_name_of_val(&start))];
        check.sequencing.subject = Some(ObjectUnderTest::new(start, step));
        check
    }

    /// Adds a guard in Rust: a call is made only where it returns true. In the attribute it is
    /// `pre = function`. Its parameters have exactly the types of the object and the call.
    ///
    /// ```
    /// #[derive(smallscope::Relational)]
    /// enum Call { Push, Pop }
    ///
    /// let step = |stack: &mut Vec<u8>, call| match call {
    ///     Call::Push => stack.push(0),
    ///     Call::Pop => assert!(stack.pop().is_some()),
    /// };
    /// let report = smallscope::Check::sequences("stack", Vec::new, step)
    ///     .guard(|stack: &Vec<u8>, call: &Call| matches!(call, Call::Push) || !stack.is_empty())
    ///     .depth(3)
    ///     .run()?;
    /// assert!(report.is_pass());
    /// assert_eq!(report.inputs(), 1 + 1 + 2 + 3);
    /// # Ok::<(), smallscope::Error>(())
    /// ```
    #[must_use]
    pub fn guard<Object: 'static, Call: 'static>(
        mut self,
        is_enabled: impl Fn(&Object, &Call) -> bool + Send + Sync + 'static,
    ) -> Self {
        match &mut self.sequencing.subject {
            Some(subject) => subject.add_guard(is_enabled),
            None => self.sequencing.misplaced = Some("guard"),
        }
        self
    }

    /// Names the object's state. Only the first sequence that reaches a state is extended, so two
    /// objects with equal names must answer all later calls alike. Names are compared with `Eq`, and
    /// under a spec its states must be equal too.
    ///
    /// With no [`depth`](Self::depth), the search runs until no new state appears, or to 20,000
    /// sequences. If none appears, the pass holds at every depth, and the verdict says so.
    ///
    /// A state takes at most 80 bytes, whatever its name. A search that has more states than fit in
    /// the [`memory_limit`](Self::memory_limit) ends as incomplete.
    ///
    /// ```
    /// use std::collections::BTreeSet;
    ///
    /// #[derive(smallscope::Relational)]
    /// enum Call { Insert(u8), Remove(u8) }
    ///
    /// let step = |set: &mut BTreeSet<u8>, call| match call {
    ///     Call::Insert(key) => set.insert(key),
    ///     Call::Remove(key) => set.remove(&key),
    /// };
    /// let check = smallscope::Check::sequences("set", BTreeSet::new, step);
    /// let report = check.states(BTreeSet::<u8>::clone).scope(4).run()?;
    /// assert_eq!(report.inputs(), 1 + 16 * 8);
    /// assert!(report.to_string().contains("holds at every depth"));
    /// # Ok::<(), smallscope::Error>(())
    /// ```
    #[must_use]
    pub fn states<Object: 'static, Name: Hash + Eq + 'static>(
        mut self,
        name: impl Fn(&Object) -> Name + Send + Sync + 'static,
    ) -> Self {
        match &mut self.sequencing.subject {
            Some(subject) => subject.name_states(name),
            None => self.sequencing.misplaced = Some("states"),
        }
        self
    }

    /// Also runs each sequence on the objects of these two checks, which are this one at
    /// [`ZeroSized`](crate::probe::ZeroSized) and at [`Large`](crate::probe::Large). Only their
    /// `start` and `step` are used. The attribute does this by itself for a function that is generic
    /// over [`Element`](crate::probe::Element); a guard and `states` are then written for `Item`.
    #[must_use]
    pub fn sequence_elements(mut self, zero_sized: Self, large: Self) -> Self {
        self.origin.starts.truncate(1);
        self.origin
            .starts
            .extend([zero_sized.origin.starts, large.origin.starts].concat());
        let instances = zero_sized.sequencing.subject.zip(large.sequencing.subject);
        match (&mut self.sequencing.subject, instances) {
            (Some(subject), Some(instances)) => subject.elements = <[_; 2]>::from(instances).into(),
            _ => self.sequencing.misplaced = Some("sequence_elements"),
        }
        self
    }

    /// The expression that makes a new object, as it was written, for an emitted test to include.
    #[doc(hidden)]
    #[must_use]
    pub fn start_text(mut self, source: &'static str) -> Self {
        self.origin.starts.fill(Start::Source(source));
        self
    }

    /// Allows up to `depth` calls in a sequence. The default is the scope, or with no scope as many
    /// as make at most 20,000 sequences (5,000 with probes), up to 8. With [`states`](Self::states) it
    /// is more.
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
