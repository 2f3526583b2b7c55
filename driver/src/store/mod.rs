//! Regression files: loading the inputs of one check, and the one policy for saving new ones.

mod file;
mod folder;
pub mod guard;
mod lock;
pub mod orphans;

use std::path::Path;

use alloy_lite::words::count;
use smallscope_plan::Error;
use smallscope_report::Record;
use smallscope_report::regressions::Saved;

pub use self::folder::regression_files;
pub(crate) use self::lock::take_turn;

/// A saved input, with the title by which messages name it, such as `input 2 of list.json`.
pub(crate) struct Entry {
    pub title: String,
    pub saved: Saved,
}

/// What came of saving.
pub(crate) struct Receipt {
    /// For the user.
    pub note: String,
    /// How many inputs the file lacked, or `None` if nothing could be saved.
    pub added: Option<usize>,
}

/// The inputs of the check `name` in a file or a folder. One that does not exist has none.
pub(crate) fn load(path: &Path, name: &str) -> Result<Vec<Entry>, Error> {
    let (takes_all, is_folder) = (folder::is_of_one_test(path), folder::is_folder(path));
    let mut entries = Vec::<Entry>::new();
    for file in regression_files(path)? {
        for (mut saved, number) in file::read(&file)?.into_iter().zip(1..) {
            if takes_all {
                name.clone_into(&mut saved.check);
            }
            // Two branches may have saved one input, each with its own message.
            let is_repeated = is_folder && entries.iter().any(|old| old.saved.is_same(&saved));
            if saved.check == name && !is_repeated {
                let title = format!("input {number} of {}", file.display());
                entries.push(Entry { title, saved });
            }
        }
    }
    Ok(entries)
}

fn add(path: &Path, new: Vec<(Saved, &Record)>, replaced: Option<&Saved>) -> Result<usize, String> {
    match folder::is_folder(path) {
        true => folder::add(path, new, replaced),
        false => file::add(path, new, replaced),
    }
}

/// Adds the inputs of `records` that the file lacks, and takes out `replaced`.
pub(crate) fn save(path: &Path, records: &[&Record], replaced: Option<&Saved>) -> Receipt {
    let (what, shown) = (
        count(records.len() as u64, "counterexample"),
        path.display(),
    );
    let added = if file::is_in_tree_under_ci(path) {
        Err(format!(
            "nothing was saved in {shown}, as CI is set; the same run without it saves {what}"
        ))
    } else {
        let inputs = records.iter().map(|&record| (Saved::of(record), record));
        add(path, inputs.collect(), replaced)
            .map_err(|reason| format!("could not save {what} in {shown}: {reason}"))
    };
    Receipt {
        added: added.as_ref().ok().copied(),
        note: added.err().unwrap_or_else(|| {
            format!("saved {what} in {shown}; later runs replay what is there first, so commit it")
        }),
    }
}

/// Adds inputs that have not failed, but that the tests lack. Each comes with the reason to run it.
pub fn save_inputs(path: &Path, inputs: &[(&Record, String)]) -> Result<(), Error> {
    let entry = |&(record, ref reason): &(_, String)| {
        let failure = reason.clone();
        let saved = Saved {
            failure,
            ..Saved::of(record)
        };
        (saved, record)
    };
    add(path, inputs.iter().map(entry).collect(), None)
        .map(drop)
        .map_err(|reason| Error::new(format!("cannot write {}: {reason}", path.display())))
}
