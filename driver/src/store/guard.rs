//! The guard through which every file is written: it loses nothing of the user's, and a reader
//! sees the old file or the new one, never a part.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

/// As on Linux.
const MAX_LINKS: usize = 40;

/// Fails unless `path` is free, or an empty file, or a file whose first `length` bytes
/// `is_earlier` takes for an earlier output. `kind` names such an output, as in "a recording".
pub fn check_replaceable(
    path: &Path,
    kind: &str,
    length: usize,
    is_earlier: &dyn Fn(&str) -> bool,
) -> io::Result<()> {
    let metadata = match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        other => other?,
    };
    let refuse = |why: &str| Err(io::Error::other(format!("{why}, so it was left as it is")));
    if !metadata.is_file() {
        return refuse("it is not a regular file");
    }
    if metadata.permissions().readonly() {
        return refuse("it is read-only");
    }
    let mut start = Vec::new();
    (File::open(path)?.take(length as u64)).read_to_end(&mut start)?;
    // Git may have changed the line endings of an earlier output.
    let start = String::from_utf8_lossy(&start).replace("\r\n", "\n");
    match start.is_empty() || is_earlier(&start) {
        true => Ok(()),
        false => refuse(&format!("it exists and is not {kind} from smallscope")),
    }
}

/// Replaces the file in one step, and makes its folder if need be. A symbolic link stays, and so do
/// the file's permissions. Another hard link keeps the old text.
pub fn write_whole(path: &Path, text: &str) -> io::Result<()> {
    static DRAFTS: AtomicU64 = AtomicU64::new(0);
    let path = resolved(path)?;
    fs::create_dir_all(path.parent().unwrap_or(&path))?;
    let (draft, mut file) = loop {
        let (process, number) = (std::process::id(), DRAFTS.fetch_add(1, Ordering::Relaxed));
        let draft = path.with_file_name(format!(".smallscope-{process}-{number}"));
        match File::create_new(&draft) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            created => break (draft, created?),
        }
    };
    let mut replace = || {
        if let Ok(old) = fs::metadata(&path) {
            file.set_permissions(old.permissions())?;
        }
        file.write_all(text.as_bytes())?;
        file.sync_all()?;
        fs::rename(&draft, &path)
    };
    replace().inspect_err(|_| _ = fs::remove_file(&draft))
}

/// The absolute path without symbolic links of a file that need not exist yet.
pub fn resolved(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let missing = match fs::canonicalize(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => error,
            found => return found,
        };
        // `missing/../file` has no such name on its way, and is refused.
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
            return Err(missing);
        };
        match fs::read_link(&path) {
            Ok(target) => path = folder.join(target),

            Err(_) => return Ok(resolved(folder)?.join(name)),
        }
    }
    Err(io::Error::other("it is behind too many symbolic links"))
}
