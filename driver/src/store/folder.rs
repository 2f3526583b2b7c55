//! A folder of regression files with one input each.
//!
//! A file is named by a hash of its text and is never changed. So two branches add different
//! files or the very same one, and git merges them with no conflict.

use std::path::{Path, PathBuf};
use std::{fs, io};

use smallscope_plan::Error;
use smallscope_report::regressions::{Regressions, Saved};
use smallscope_report::{Record, fingerprint};

use super::{file, take_turn};

/// In the package's root. It has a folder for each test, such as `mylist.tests.sort`.
pub(super) const TESTS_FOLDER: &str = "smallscope-regressions";

/// Whether `path` is a folder, or ends with a `/` and so is to be one.
pub(super) fn is_folder(path: &Path) -> bool {
    path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator)
}

/// All the inputs in a test's own folder are the test's, whatever name they were saved under. So
/// moving the folder is all that a renamed test needs.
pub(super) fn is_of_one_test(path: &Path) -> bool {
    path.parent().is_some_and(|up| up.ends_with(TESTS_FOLDER))
        && path.extension().is_some()
        && is_folder(path)
}

/// The regression files that `path` stands for: itself, or those in it, the smallest input first.
pub fn regression_files(path: &Path) -> Result<Vec<PathBuf>, Error> {
    if !is_folder(path) {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    let is_wanted = |path: &Path, is_folder| is_folder || has_extension(path, "json");
    match walk(path, &is_wanted, &mut files) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => {
            return Err(Error::new(format!(
                "cannot read {}: {error}",
                path.display()
            )));
        }
        _ => {}
    }
    // A name starts with the input's size, and 9 goes before 10.
    files.sort_by_cached_key(|file| (file.as_os_str().len(), file.clone()));
    if is_of_one_test(path) {
        // Version 0.1.0 kept a test's inputs in one file. It is read, and never written.
        let mut single = path.components().as_path().as_os_str().to_owned();
        single.push(".json");
        files.splice(
            0..0,
            Some(PathBuf::from(single)).filter(|own| own.is_file()),
        );
    }
    Ok(files)
}

pub(super) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own == extension)
}

/// Adds the files below `folder`, but no hidden one. `is_wanted` is told whether a path is a folder.
pub(super) fn walk(
    folder: &Path,
    is_wanted: &dyn Fn(&Path, bool) -> bool,
    files: &mut Vec<PathBuf>,
) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (path, is_folder) = (entry.path(), entry.file_type()?.is_dir());
        if entry.file_name().as_encoded_bytes().starts_with(b".") || !is_wanted(&path, is_folder) {
            continue;
        }
        match is_folder {
            true => walk(&path, is_wanted, files)?,
            false => files.push(path),
        }
    }
    Ok(())
}

/// Adds those of `new` that the folder lacks, and counts them. Then it removes the file that an
/// earlier call made for `replaced`.
pub(super) fn add(
    folder: &Path,
    new: Vec<(Saved, &Record)>,
    replaced: Option<&Saved>,
) -> Result<usize, String> {
    fs::create_dir_all(folder).map_err(|error| error.to_string())?;
    let _turn = take_turn(folder);
    let (mut known, mut outdated) = (Vec::new(), Vec::new());
    for path in regression_files(folder).map_err(|error| error.to_string())? {
        let inputs = file::read(&path).map_err(|error| error.to_string())?;
        match (&inputs[..], replaced) {
            ([only], Some(replaced)) if only.is_same(replaced) => outdated.push(path),
            _ => known.extend(inputs),
        }
    }
    let mut added = 0;
    for (input, record) in new {
        if known.iter().any(|old| old.is_same(&input)) {
            continue;
        }
        known.push(input.clone());
        let mut contents = Regressions::default();
        contents.add(input, record);
        let text = contents.text();
        // A file of that name that is there already was edited by hand, and stays.
        let name = format!("{}-{}", record.size, fingerprint([&text]));
        let mut path = folder.join(format!("{name}.json"));
        while path.exists() && !outdated.contains(&path) {
            path.set_extension("new.json");
        }
        outdated.retain(|old| *old != path);
        file::write(&path, &text)?;
        added += 1;
    }
    let removed = outdated.iter().try_for_each(fs::remove_file);
    removed.map(|()| added).map_err(|error| error.to_string())
}
