//! rustc's errors, with those in generated code traced back to the user's own.

use std::collections::BTreeSet;

use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};

use super::generate::Addition;

const FIELD_HELP: &str = "to leave a field out, mark it `#[cfg_attr(test, relational(skip))]`, or add `--relational Type.field=skip`";
const SLOTS_HELP: &str = "say which slots hold a value, as in `--relational 'Type.field=unsafe(live = prefix(len))'`; \
    the other forms are `ring(start, len)`, `each(|this, slot| …)` and `when(|this| …)`";
const BOUND_HELP: &str =
    "add the bound to the type that has this field, as in `struct Outer<T: Ord>`";
const TYPE_HELP: &str = "docs/types.md lists the types that can be checked; a function beside this one can convert them";
const IMPORT_HELP: &str = "\
note: `--source` compiles the file as the root of a crate, with only the standard library.
      Give it `lib.rs` or `main.rs`; for code that needs other crates, use `#[smallscope::test]`.";
/// The codes of an import, a path and a crate that were not found.
const UNRESOLVED: [&str; 3] = ["E0432", "E0433", "E0463"];

/// The user's own errors if there are any, since those in generated code may follow from them.
pub fn explain(output: &str, additions: &[Addition]) -> Vec<String> {
    let (mut own, mut generated) = (Vec::new(), BTreeSet::new());
    let messages = output
        .lines()
        .filter_map(|line| serde_json::from_str::<Diagnostic>(line).ok());
    for message in messages.filter(|message| {
        message.level == DiagnosticLevel::Error && !message.message.starts_with("aborting due to")
    }) {
        let is_in = |addition: &&Addition| {
            message
                .spans
                .iter()
                .any(|span| span.is_primary && addition.path.as_os_str() == span.file_name.as_str())
        };
        match additions.iter().find(is_in) {
            Some(addition) => _ = generated.insert(addition.explain(&message.message)),
            None => own.push(
                message
                    .rendered
                    .unwrap_or(message.message)
                    .trim_end()
                    .to_owned(),
            ),
        }
    }
    if UNRESOLVED.iter().any(|code| {
        own.iter()
            .any(|error| error.starts_with(&format!("error[{code}]")))
    }) {
        own.push(IMPORT_HELP.to_owned());
    }
    match (own.is_empty(), generated.is_empty()) {
        (false, _) => own,
        (true, false) => generated.into_iter().collect(),
        (true, true) => vec![format!("error: rustc failed\n{output}")],
    }
}

impl Addition {
    /// Blames the field whose type shares the most names with the one that `message` quotes.
    fn explain(&self, message: &str) -> String {
        let quoted = message.split('`').nth(1).unwrap_or_default();
        let names = || quoted.split(|c: char| !c.is_alphanumeric() && c != '_');
        let shared = |(own, _): &&(BTreeSet<String>, String)| {
            names().filter(|&name| own.contains(name)).count()
        };
        let message = message.replace("cannot read a", "cannot generate a");
        let help = match message.starts_with("the trait bound") {
            true if ["Ord", "Eq", "Hash"]
                .iter()
                .any(|bound| quoted.ends_with(bound)) =>
            {
                BOUND_HELP
            }
            _ if quoted.contains("MaybeUninit") => SLOTS_HELP,
            _ => FIELD_HELP,
        };
        match self
            .fields
            .iter()
            .rev()
            .filter(|field| shared(field) > 0)
            .max_by_key(shared)
        {
            Some((_, place)) => format!("error: {place}: {message}\n  {help}"),
            None => format!("error: {}: {message}\n  {TYPE_HELP}", self.place),
        }
    }
}
