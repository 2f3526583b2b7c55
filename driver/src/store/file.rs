//! Reading and writing a regression file.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use smallscope_plan::Error;
use smallscope_report::Record;
use smallscope_report::regressions::{Regressions as Contents, Saved};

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

/// Adds those of `new` that the file lacks in the place of `replaced`, and counts them. Readers see
/// the old file or the new one, never a part.
pub(super) fn add(
    path: &Path,
    new: Vec<(Saved, &Record)>,
    replaced: Option<&Saved>,
) -> Result<usize, String> {
    let path = &fs::canonicalize(path)
        .or_else(|_| std::path::absolute(path))
        .map_err(|error| error.to_string())?;
    let directory = path.parent().unwrap_or(path);
    fs::create_dir_all(directory).map_err(|error| error.to_string())?;
    let _turn = take_turn(directory);
    let mut contents = contents(path).map_err(|error| error.to_string())?;
    contents
        .inputs
        .retain(|input| replaced.is_none_or(|replaced| !input.is_same(replaced)));
    let added = new
        .into_iter()
        .map(|(input, record)| usize::from(contents.add(input, record)))
        .sum();
    let text = contents.text();
    if text.len() as u64 > MAX_BYTES {
        return Err(format!("it would grow past {} MiB", MAX_BYTES >> 20));
    }
    replace(path, directory, &text).map_err(|error| error.to_string())?;
    Ok(added)
}

/// A lock that other threads and processes wait for.
struct Turn(File);

/// A child that was forked meanwhile shares the handle, so closing it would not be enough.
impl Drop for Turn {
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

/// Locking the directory leaves no file behind. Where that cannot be done, the lock is kept with
/// the temporary files.
fn take_turn(directory: &Path) -> Option<Turn> {
    let lock = |file: File| file.lock().map(|()| Turn(file));
    let elsewhere = || {
        let path = std::env::temp_dir().join("smallscope-regressions.lock");
        File::options()
            .create(true)
            .append(true)
            .read(true)
            .open(path)
            .and_then(lock)
    };
    // Miri ends the process on a directory's lock instead of returning an error.
    if cfg!(miri) {
        return elsewhere().ok();
    }
    let here = File::open(directory).and_then(lock);
    here.or_else(|_| elsewhere()).ok()
}

fn replace(path: &Path, directory: &Path, text: &str) -> io::Result<()> {
    let mut builder = tempfile::Builder::new();
    // A temporary file is private by default, but this one is to be committed.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut draft = builder.prefix(".smallscope-").tempfile_in(directory)?;
    draft.write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    draft.persist(path).map(drop).map_err(|error| error.error)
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
