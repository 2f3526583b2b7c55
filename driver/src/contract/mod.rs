//! Judging the user's own values and calls by a spec, whatever their size.

mod inject;
mod oracle;
mod smallest;

use std::io::Write;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use smallscope_runtime::{Arguments, Readable, Sighting, Watch, untracked};

pub(crate) use self::inject::inject;
use self::oracle::Oracle;
use self::smallest::SmallestFailure;
use crate::{Counterexample, Error};
use smallscope_plan::settings::{Settings, SpecSource};

/// The faults after which dropping the arguments may end the process.
const CORRUPTING: [&str; 6] = [
    "buffer overflow",
    "dangling",
    "shared box",
    "overfull",
    "double free",
    "use after free",
];

/// Asserts a spec's predicates on real values, and around real calls. It has no scope.
///
/// The spec is read at the first use, so keep one contract for many uses, such as in a
/// [`LazyLock`](std::sync::LazyLock). Threads may share it.
///
/// ```
/// use smallscope::Contract;
///
/// let spec = "
///     pred sorted[items: seq Int] { all i: inds[items] - 0 | items[minus[i, 1]] <= items[i] }
///     pred sorts[items: seq Int] { after sorted[items] and (elems[items])' = elems[items] }";
/// let contract = || Contract::new("sort", &["items"]).spec_text("sort.als", spec);
///
/// let mut items: Vec<u64> = (0..1000).rev().collect();
/// contract().post("sorts").call(&mut items, |items| items.sort());
/// contract().invariant("sorted").assert(&items);
/// ```
///
/// What a check assumes, a contract asserts. The arguments are one reference, or a tuple of up to
/// eight parameters such as a check takes. The result cannot borrow from them: copy it in the
/// closure. Objects keep their identity across the call. A panic is a failure, and so are a double
/// free and a pointer to what the call freed. Of a state with more than 100 objects, a report draws
/// at most 16; its JSON has them all.
///
/// To use one in a debug build, make smallscope a dependency, give the spec as
/// `spec_text(name, include_str!(…))`, and assert under `cfg!(debug_assertions)`. The library then
/// wraps the program's [allocator](crate::Allocator), which `call` needs for any type with pointers.
/// `assert` also works with `default-features = false`.
///
/// # Limits
///
/// - The call runs in your process, so a hang or a crash is not survived, and leaks are not looked for.
/// - A type with raw pointers must [promise](crate::deriving#promising-valid-pointers) that they are valid.
/// - After a failure the test unwinds and drops the broken structure. If its `Drop` then crashes,
///   run the test with `--nocapture` to see the report.
/// - [`regressions`](Self::regressions) saves no input that fails the precondition, or that has
///   more than 1,024 objects.
///
/// # Cost
///
/// Depth costs no stack, and memory is linear in the structure, unless the spec itself builds a large
/// relation such as `{ a, b: Node | a.key < b.key }`. For n objects:
///
/// | Form | Time | Why |
/// |---|---|---|
/// | `all n: Node \| n.next.prev = n` | n log n | A join is a search in sorted tuples |
/// | `no n: Node \| n in n.^next` | n log n | All cycles are found in one pass |
/// | `all disj a, b: Node \| a.key != b.key` | n log n | One side of the comparison is sorted, and the other looked up |
/// | `all n: Node \| … n.*child …` | The sum of the closures' sizes | On a chain that is n², so compare neighbours instead |
pub struct Contract {
    name: String,
    parameters: Vec<String>,
    state: Mutex<State>,
}

/// Behind the lock, which also makes a contract unwind safe.
#[derive(Default)]
struct State {
    settings: Settings,
    smallest_failure: Option<SmallestFailure>,
    /// One for each signature that the contract was used with.
    prepared: Vec<Arc<Prepared>>,
}

struct Prepared {
    is_for_calls: bool,
    watch: Watch,
    oracle: Oracle,
}

impl Contract {
    /// A predicate's parameters bind to `parameters`, which name the arguments, in order.
    pub fn new(name: &str, parameters: &[&str]) -> Self {
        untracked(|| Self {
            name: name.to_owned(),
            parameters: parameters.iter().map(|&name| name.to_owned()).collect(),
            state: Mutex::default(),
        })
    }

    /// Reads the spec from a file.
    #[must_use]
    pub fn spec(self, path: impl Into<PathBuf>) -> Self {
        self.with(|state| state.settings.spec = Some(SpecSource::File(path.into())))
    }

    /// Takes the spec's text. Messages call it `name`.
    #[must_use]
    pub fn spec_text(self, name: &str, text: &str) -> Self {
        self.with(|state| {
            let (name, text) = (name.to_owned(), text.to_owned());
            state.settings.spec = Some(SpecSource::Text { name, text });
        })
    }

    /// Adds a predicate that must hold before a call.
    #[must_use]
    pub fn pre(self, predicate: &str) -> Self {
        self.with(|state| state.settings.pres.push(predicate.to_owned()))
    }

    /// Adds a predicate that must hold before a call and after it.
    #[must_use]
    pub fn invariant(self, predicate: &str) -> Self {
        self.with(|state| state.settings.invariants.push(predicate.to_owned()))
    }

    /// Adds a predicate that must hold of the states before and after a call.
    #[must_use]
    pub fn post(self, predicate: &str) -> Self {
        self.with(|state| state.settings.posts.push(predicate.to_owned()))
    }

    /// Saves the smallest input on which a call failed in this file, from which a
    /// [`Check`](crate::Check) of the same name replays it.
    #[must_use]
    pub fn regressions(self, path: impl Into<PathBuf>) -> Self {
        self.with(|state| state.smallest_failure = Some(SmallestFailure::new(path.into())))
    }

    /// Asserts the invariants, the preconditions and the spec's facts of `arguments`.
    ///
    /// # Panics
    /// If one does not hold, or the spec is wrong.
    #[track_caller]
    pub fn assert<M>(&self, arguments: impl Arguments<M>) {
        self.or_panic(self.try_assert(arguments), None);
    }

    /// Asserts the same, passes `arguments` to `function`, and then asserts the invariants, the
    /// postconditions and the facts. Returns what `function` does.
    ///
    /// # Panics
    /// If one does not hold, `function` panics or leaves a dangling pointer, or the spec is wrong.
    #[track_caller]
    pub fn call<M, A: Arguments<M>, R: Readable>(
        &self,
        arguments: A,
        function: impl for<'x> FnOnce(A::Lent<'x>) -> R,
    ) -> R {
        let mut note = None;
        let outcome = self.judged_call(arguments, function, &mut note);
        self.or_panic(outcome, note)
    }

    /// Like [`assert`](Self::assert), but gives the value that fails as a counterexample.
    ///
    /// # Errors
    /// If the spec is wrong, or the contract has a postcondition or no condition.
    pub fn try_assert<M>(
        &self,
        arguments: impl Arguments<M>,
    ) -> Result<Result<(), Counterexample>, Error> {
        fn read<M, A: Arguments<M>>(
            contract: &Contract,
            arguments: A,
        ) -> Result<Result<(), Counterexample>, Error> {
            let prepared = contract.prepared::<M, A, ()>(false)?;
            Ok(contract.admit::<M, A, ()>(&prepared, arguments)?.map(drop))
        }
        read(self, arguments)
    }

    /// Like [`call`](Self::call), but gives a failure as a counterexample.
    ///
    /// # Errors
    /// If the spec is wrong, or the contract has no condition.
    pub fn try_call<M, A: Arguments<M>, R: Readable>(
        &self,
        arguments: A,
        function: impl for<'x> FnOnce(A::Lent<'x>) -> R,
    ) -> Result<Result<R, Counterexample>, Error> {
        let mut note = None;
        let outcome = self.judged_call(arguments, function, &mut note);
        note.inspect(|note| eprintln!("note: {}: {note}", self.name));
        outcome
    }

    /// `note` says what became of a counterexample.
    fn judged_call<M, A: Arguments<M>, R: Readable>(
        &self,
        arguments: A,
        function: impl for<'x> FnOnce(A::Lent<'x>) -> R,
        note: &mut Option<String>,
    ) -> Result<Result<R, Counterexample>, Error> {
        let prepared = self.prepared::<M, A, R>(true)?;
        let watched = match self.admit(&prepared, arguments)? {
            Ok(sighting) => sighting.call(function),
            Err(example) => return Ok(Err(example)),
        };
        let fault = watched.result.as_ref().err().cloned();
        let example = untracked(|| {
            let oracle = &prepared.oracle;
            let example = oracle.judge_call(&self.name, watched.before, watched.after, fault)?;
            if let Some(example) = &example {
                *note =
                    self.locked(|state| state.smallest_failure.as_mut()?.keep(example.record()));
            }
            Ok::<_, Error>(example)
        })?;
        Ok(match (example, watched.result) {
            (Some(example), _) => Err(example),
            (None, result) => Ok(result.expect("a fault is a counterexample")),
        })
    }

    fn admit<'p, M, A: Arguments<M>, R: Readable>(
        &self,
        prepared: &'p Prepared,
        arguments: A,
    ) -> Result<Result<Sighting<'p, M, A, R>, Counterexample>, Error> {
        let seen = untracked(|| prepared.watch.read(arguments));
        let judge = || (prepared.oracle).judge_input(&self.name, &seen.before, seen.fault.clone());
        Ok(untracked(judge)?.map_or(Ok(seen), Err))
    }

    fn prepared<M, A: Arguments<M>, R: Readable>(
        &self,
        is_for_calls: bool,
    ) -> Result<Arc<Prepared>, Error> {
        self.locked(|state| {
            let fits = |known: &&Arc<Prepared>| {
                known.is_for_calls == is_for_calls && known.watch.is_for::<M, A, R>()
            };
            if let Some(known) = state.prepared.iter().find(fits) {
                return Ok(Arc::clone(known));
            }
            let names: Vec<&str> = self.parameters.iter().map(String::as_str).collect();
            let prepared = Prepared::new(Watch::new::<M, A, R>(&names)?, state, is_for_calls)?;

            state.prepared.push(Arc::clone(&prepared));
            Ok(prepared)
        })
    }

    /// Inside a check, what a contract keeps must not be taken for a leak of the code under test.
    fn locked<T>(&self, work: impl FnOnce(&mut State) -> T) -> T {
        untracked(|| work(&mut self.state.lock().unwrap_or_else(PoisonError::into_inner)))
    }

    fn with(self, change: impl FnOnce(&mut State)) -> Self {
        self.locked(|state| {
            state.prepared.clear();
            change(state);
        });
        self
    }

    #[track_caller]
    fn or_panic<R>(
        &self,
        outcome: Result<Result<R, Counterexample>, Error>,
        note: Option<String>,
    ) -> R {
        let example = match outcome {
            Ok(Ok(result)) => return result,
            Ok(Err(example)) => example,
            Err(error) => panic!("\n{error}"),
        };
        let note = note.map(|note| format!("\n\nnote: {note}"));
        let report = format!("\n{}: {example}{}", self.name, note.unwrap_or_default());
        let fault = example.record().fault.as_ref();
        if fault.is_some_and(|fault| CORRUPTING.contains(&fault.kind.as_str())) {
            // The harness loses what a test printed if the process ends, but not what it wrote.
            let _ = writeln!(std::io::stderr(), "{report}");
        }
        panic!("{report}")
    }
}

impl Prepared {
    fn new(watch: Watch, state: &State, is_for_calls: bool) -> Result<Arc<Self>, Error> {
        let oracle = if is_for_calls {
            watch.can_follow_objects()?;
            Oracle::of_calls(watch.schema(), &state.settings)?
        } else {
            Oracle::of_values(watch.schema(), &state.settings)?
        };
        Ok(Arc::new(Self {
            is_for_calls,
            watch,
            oracle,
        }))
    }
}
