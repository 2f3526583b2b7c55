//! Reading and writing a regression file.

use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::Path;

use smallscope_plan::Error;
use smallscope_report::Record;
use smallscope_report::regressions::{Regressions as Contents, Saved};

use super::{guard, take_turn};

const MAX_BYTES: u64 = 4 << 20;

/// A file that does not exist has no inputs.
pub(super) fn read(path: &Path) -> Result<Vec<Saved>, Error> {
    Ok(contents(path)?.inputs)
}

fn refuse(path: &Path, place: String, fault: String, help: &str) -> Error {
    Error::new(format!(
        "{}{place}: {fault}\nThe file was left as it is. {help}",
        path.display()
    ))
}

fn contents(path: &Path) -> Result<Contents, Error> {
    let mut bytes = Vec::new();
    match File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes)) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Contents::default()),
        Err(error) => {
            return Err(Error::new(format!(
                "cannot read {}: {error}",
                path.display()
            )));
        }
        Ok(length) if length as u64 > MAX_BYTES => {
            let fault = format!("a regression file has at most {} MiB", MAX_BYTES >> 20);
            return Err(refuse(
                path,
                String::new(),
                fault,
                "Split it, or name another.",
            ));
        }
        Ok(_) => {}
    }
    let name = path.display().to_string();
    let malformed = |error| {
        refuse(
            path,
            String::new(),
            format!("{error}"),
            "Repair it, or restore it from git.",
        )
    };
    let text = alloy_lite::decode(&bytes).map_err(malformed)?;
    Contents::parse(&name, &text).map_err(Error::new)
}

/// Adds those of `new` that the file lacks in the place of `replaced`, and counts them.
pub(super) fn add(
    path: &Path,
    new: Vec<(Saved, &Record)>,
    replaced: Option<&Saved>,
) -> Result<usize, String> {
    let path = &guard::resolved(path).map_err(|error| error.to_string())?;
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).map_err(|error| error.to_string())?;
    let _turn = take_turn(folder);
    // Reading it tells better than its start whether it is a regression file.
    guard::check_replaceable(path, "a regression file", 0, &|_| true)
        .map_err(|error| error.to_string())?;
    let mut contents = contents(path).map_err(|error| error.to_string())?;
    contents
        .inputs
        .retain(|input| replaced.is_none_or(|replaced| !input.is_same(replaced)));
    let added = new
        .into_iter()
        .map(|(input, record)| usize::from(contents.add(input, record)))
        .sum();
    write(path, &contents.text()).map(|()| added)
}

pub(super) fn write(path: &Path, text: &str) -> Result<(), String> {
    if text.len() as u64 > MAX_BYTES {
        return Err(format!("it would grow past {} MiB", MAX_BYTES >> 20));
    }
    guard::write_whole(path, text).map_err(|error| error.to_string())
}

/// Whether this is a CI run, and `path` lies in the working directory, a repository or a package.
pub(super) fn is_in_tree_under_ci(path: &Path) -> bool {
    let is_on = |value: std::ffi::OsString| {
        !["", "0", "false"]
            .iter()
            .any(|off| value.eq_ignore_ascii_case(off))
    };
    let here = std::env::current_dir().unwrap_or_default();
    let is_root = |folder: &Path| {
        folder == here
            || [".git", "Cargo.toml"]
                .iter()
                .any(|mark| folder.join(mark).exists())
    };
    std::env::var_os("CI").is_some_and(is_on) && here.join(path).ancestors().any(is_root)
}
