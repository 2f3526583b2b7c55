//! The process that removes an isolated child's folder afterwards.
//!
//! It waits for a stream to close. The supervisor and the child both hold the other end, so the
//! folder goes however they end, and not while the child can still write.

use std::io::{self, BufRead, BufReader, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::{fs, ptr};

use super::{privileges, scratch, setup};
use crate::temporary::Folder;

/// Dropping it waits until the folder is gone.
pub(super) struct Janitor {
    pid: libc::pid_t,
    /// The janitor answers when it is ready and when it is done, with an empty line or an error.
    stream: BufReader<UnixStream>,
    pub folder: PathBuf,
}

impl Janitor {
    /// The caller holds the lock for forking.
    pub fn start(clean_up: Option<fn(&Path)>) -> io::Result<Self> {
        let made = Folder::new_in(&fs::canonicalize(std::env::temp_dir())?)?;
        privileges::hand_over(made.path())?;
        let (stream, own_stream) = UnixStream::pair()?;
        // SAFETY: as for a child: it never returns into the caller's frames.
        let pid = match unsafe { libc::fork() } {
            -1 => return Err(io::Error::last_os_error()),
            0 => {
                drop(stream);
                let _ = catch_unwind(AssertUnwindSafe(|| {
                    serve(&own_stream, made.path(), clean_up)
                }));
                setup::exit(0)
            }
            pid => pid,
        };
        drop(own_stream);
        let mut janitor = Self {
            pid,
            stream: BufReader::new(stream),
            folder: made.keep(),
        };
        janitor.answer().map(|()| janitor)
    }

    fn answer(&mut self) -> io::Result<()> {
        let mut line = String::new();
        self.stream.read_line(&mut line)?;
        match line.strip_suffix('\n') {
            Some("") => Ok(()),
            error => Err(io::Error::other(error.unwrap_or("its process died"))),
        }
    }
}

impl Drop for Janitor {
    fn drop(&mut self) {
        let _ = self.stream.get_ref().shutdown(Shutdown::Write);
        if let Err(error) = self.answer() {
            let folder = self.folder.display();
            setup::write_error(&format!("warning: cannot clean up {folder}: {error}\n"));
        }
        // SAFETY: the status is not asked for.
        while unsafe { libc::waitpid(self.pid, ptr::null_mut(), 0) } == -1
            && io::Error::last_os_error().kind() == io::ErrorKind::Interrupted
        {}
    }
}

/// The janitor's whole life.
fn serve(mut stream: &UnixStream, folder: &Path, clean_up: Option<fn(&Path)>) {
    // SAFETY: neither has a precondition. What ends the run must not end this process too.
    unsafe {
        libc::setsid();
        for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGPIPE] {
            libc::signal(signal, libc::SIG_IGN);
        }
        libc::umask(0o077);
    }
    let mut answer = move |result: io::Result<()>| {
        let error = result.err().map(|error| error.to_string());
        let _ = writeln!(stream, "{}", error.unwrap_or_default());
    };
    answer(Ok(()));
    let _ = io::copy(&mut stream, &mut io::sink());
    answer(remove(folder, clean_up));
}

fn remove(folder: &Path, clean_up: Option<fn(&Path)>) -> io::Result<()> {
    let mut has_panicked = false;
    // Root never walks a tree that another user could change under it.
    let emptied = privileges::drop_during(|| {
        let own_part = || clean_up.inspect(|clean_up| clean_up(&scratch::within(folder)));
        has_panicked = catch_unwind(own_part).is_err();
        match fs::symlink_metadata(folder)?.is_dir() {
            true => scratch::empty(folder),
            false => Err(io::ErrorKind::NotADirectory.into()),
        }
    });
    // A folder that the child could not move into is empty as it is.
    fs::remove_dir(folder).or_else(|error| emptied.and(Err(error)))?;
    match has_panicked {
        true => Err(io::Error::other("`clean_up` panicked")),
        false => Ok(()),
    }
}
