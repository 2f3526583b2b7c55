//! Recording the states and calls of ordinary tests, for `smallscope infer`.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::{Path, PathBuf};

use serde_json::json;
use smallscope_runtime::{
    Arguments, Function, Heap, Outcome, Readable, Relational, Runner, Schema, SigId, Subject,
    Watch, untracked,
};

use crate::Error;
use crate::store::{self, Entry, guard};
use smallscope_report::describe::unjudged;
use smallscope_report::recording;
use smallscope_report::restore::restore;

const VARIABLE: &str = "SMALLSCOPE_RECORD";
const LONGEST_STEM: usize = 64;

/// Records values and calls in ordinary tests, from which `smallscope infer` proposes a spec.
///
/// Any number of threads and processes may record into one folder.
///
/// ```
/// let recorder = smallscope::Recorder::from_env();
/// let mut items = vec![3_u8, 1];
/// recorder.call("push", &["items", "item"], (&mut items, 2_u8), |(items, item)| items.push(item));
/// assert_eq!(items, [3, 1, 2]);
/// ```
#[derive(Clone, Debug)]
pub struct Recorder {
    folder: Option<PathBuf>,
}

impl Recorder {
    /// Records into the folder that the variable `SMALLSCOPE_RECORD` names. Without that, it reads
    /// no value and writes no file.
    pub fn from_env() -> Self {
        let folder = std::env::var_os(VARIABLE).filter(|folder| !folder.is_empty());
        Self {
            folder: folder.map(PathBuf::from),
        }
    }

    /// Records into `folder`, and makes it if need be.
    pub fn to(folder: impl Into<PathBuf>) -> Self {
        Self {
            folder: Some(folder.into()),
        }
    }

    /// Records `value` as a valid one of its type.
    ///
    /// # Panics
    /// If it cannot be read, or the recording cannot be written.
    #[track_caller]
    pub fn state<T: Relational>(&self, value: &T) {
        let record = || {
            let watch = Watch::new::<_, &T, ()>(&["self"])?;
            let (schema, seen) = (watch.schema(), watch.read::<_, _, ()>(value));
            if let Some(fault) = &seen.fault {
                return Err(Error::new(format!("the code that built it {fault}")));
            }
            let own = schema.sig(SigId::CALL).fields.first();
            let sig = own.and_then(|field| field.shape.sig());
            let name = sig.map_or("value", |sig| &schema.sig(sig).name);
            self.write(name, schema, &seen.before, None)
        };
        if self.folder.is_some() {
            or_panic(std::any::type_name::<T>(), untracked(record));
        }
    }

    /// Passes `arguments` to `function`, and records them before and after, with the result.
    /// `parameters` name them, in order. A call that panics is not recorded.
    ///
    /// # Panics
    /// If `function` does, a state cannot be read, or the recording cannot be written.
    #[track_caller]
    pub fn call<M, A: Arguments<M>, R: Readable>(
        &self,
        name: &str,
        parameters: &[&str],
        arguments: A,
        function: impl for<'x> FnOnce(A::Lent<'x>) -> R,
    ) -> R {
        if self.folder.is_none() {
            return function(A::lend(&mut arguments.hold()));
        }
        let watch = untracked(|| Watch::new::<M, A, R>(parameters));
        let watch = or_panic(name, watch.map_err(Error::from));
        or_panic(name, watch.can_follow_objects().map_err(Error::from));
        let seen = untracked(|| watch.read::<M, A, R>(arguments));
        if let Some(fault) = &seen.fault {
            or_panic(name, Err(Error::new(format!("an earlier call {fault}"))))
        }
        // The test gets the function's own panic, whatever its payload.
        let mut payload = None;
        let watched = seen.call(|lent| {
            catch_unwind(AssertUnwindSafe(|| function(lent))).unwrap_or_else(|own| {
                payload = Some(own);
                resume_unwind(Box::new(()))
            })
        });
        if let Some(payload) = payload {
            resume_unwind(payload);
        }
        let faulty = |fault| Error::new(format!("the call {fault}"));
        let result = or_panic(name, watched.result.map_err(faulty));
        let write = || self.write(name, watch.schema(), &watched.before, Some(&watched.after));
        or_panic(name, untracked(write));
        result
    }

    /// Runs `function` on each input that the regression file at `path` has for `name`, such as
    /// those of `smallscope infer --inputs`, and records the calls. Returns how many it ran.
    ///
    /// # Panics
    /// If the file cannot be read or no longer fits the types, or a call fails as it would in a check.
    #[track_caller]
    pub fn replay<M>(
        &self,
        path: impl AsRef<Path>,
        name: &str,
        parameters: &[&str],
        function: impl Subject<M>,
    ) -> usize {
        let replay = || {
            let (path, function) = (path.as_ref(), Function::new(parameters, function)?);
            let (mut runner, mut after) = (Runner::new(&function)?, Heap::default());
            let mut ran = 0;
            let shown = path.display();
            fs::metadata(path)
                .map_err(|error| Error::new(format!("cannot read {shown}: {error}")))?;
            for Entry { title, saved } in store::load(path, name)? {
                let before = restore(function.schema(), &saved.state).map_err(|fault| {
                    Error::new(format!("{title} does not fit the types: {fault}"))
                })?;
                match runner.run(&before, &mut after) {
                    Outcome::Returned => {
                        self.write(name, function.schema(), &before, Some(&after))?
                    }
                    Outcome::NoValue => continue,
                    Outcome::Failed(fault) if fault.is_assumption() => continue,
                    Outcome::Failed(fault) => {
                        return Err(Error::new(format!("on {title}, it {fault}")));
                    }
                }
                ran += 1;
            }
            Ok(ran)
        };
        or_panic(name, replay())
    }

    /// Each name and set of types has a file of its own.
    fn write(
        &self,
        name: &str,
        schema: &Schema,
        before: &Heap,
        after: Option<&Heap>,
    ) -> Result<(), Error> {
        let Some(folder) = &self.folder else {
            return Ok(());
        };
        let (header, record) = (
            recording::header(name, schema),
            unjudged(schema, before, after),
        );
        let mut hasher = DefaultHasher::new();
        header.hash(&mut hasher);
        let safe = |letter: char| {
            if letter.is_ascii_alphanumeric() {
                letter
            } else {
                '_'
            }
        };
        let stem: String = name.chars().take(LONGEST_STEM).map(safe).collect();
        let path = folder.join(format!("{stem}-{:016x}.jsonl", hasher.finish()));
        let line = json!({ "before": record.before, "after": record.after }).to_string();
        fs::create_dir_all(folder)
            .and_then(|()| append(&path, &header, &line))
            .map_err(|error| Error::new(format!("cannot write {}: {error}", path.display())))
    }
}

/// A line is added whole or not at all.
fn append(path: &Path, header: &str, line: &str) -> io::Result<()> {
    let _turn = path.parent().and_then(store::take_turn);
    guard::check_replaceable(path, "a recording", header.len(), &|start| start == header)?;
    let mut file = File::options().create(true).append(true).open(path)?;
    let length = file.metadata()?.len();
    let text = match length {
        0 => format!("{header}\n{line}\n"),
        _ => format!("{line}\n"),
    };
    (file.write_all(text.as_bytes())).inspect_err(|_| _ = file.set_len(length))
}

#[track_caller]
fn or_panic<T>(name: &str, outcome: Result<T, Error>) -> T {
    match outcome {
        Ok(value) => value,
        Err(error) => panic!("\nrecording `{name}` failed\n{error}"),
    }
}
