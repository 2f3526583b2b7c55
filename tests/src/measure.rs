//! Timing whole processes, and printing the figures as Markdown.

use std::io::Read;
use std::process::{ChildStdout, Command, ExitStatus, Stdio};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use wait4::Wait4;

/// What one process took.
#[derive(Clone, Copy)]
pub struct Usage {
    pub wall: Duration,
    pub cpu: Duration,
    pub peak_bytes: u64,
    pub status: ExitStatus,
}

/// Runs `command` while `read` takes its output. `None` if it was killed at `cap`.
pub fn run_capped<T: Send>(
    command: &mut Command,
    cap: Duration,
    read: impl FnOnce(ChildStdout) -> T + Send,
) -> Option<(Usage, T)> {
    let started = Instant::now();
    let spawned = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn();
    let mut child = spawned.unwrap_or_else(|why| panic!("cannot start {command:?}: {why}"));
    let output = child.stdout.take().expect("it is piped");
    let (sender, receiver) = channel();
    std::thread::scope(|threads| {
        threads.spawn(move || sender.send(read(output)));
        let output = receiver.recv_timeout(cap);
        if matches!(output, Err(RecvTimeoutError::Timeout)) {
            child.kill().expect("it has not been waited for");
        }
        let ended = child.wait4().expect("it is our child");
        let usage = Usage {
            wall: started.elapsed(),
            cpu: ended.rusage.utime + ended.rusage.stime,
            peak_bytes: ended.rusage.maxrss,
            status: ended.status,
        };
        Some((usage, output.ok()?))
    })
}

pub fn read_text(mut output: ChildStdout) -> String {
    let mut text = String::new();
    output.read_to_string(&mut text).expect("it prints text");
    text
}

/// The lower one, of an even number.
pub fn median<T: Ord>(values: impl IntoIterator<Item = T>) -> T {
    let mut values: Vec<T> = values.into_iter().collect();
    values.sort();
    values.swap_remove((values.len() - 1) / 2)
}

/// To two significant digits, or to whole numbers.
pub fn figure(value: f64) -> String {
    match value {
        9.95.. => alloy_lite::words::grouped(value.round() as u64),
        0.995.. => format!("{value:.1}"),
        _ => format!("{value:.2}"),
    }
}

pub fn time(duration: Duration) -> String {
    match duration.as_secs_f64() {
        seconds @ 1.0.. => format!("{} s", figure(seconds)),
        seconds => format!("{} ms", figure(seconds * 1e3)),
    }
}

pub fn megabytes(bytes: u64) -> String {
    format!("{} MB", figure(bytes as f64 / 1e6))
}

/// Starts a table whose first column is text and whose others are figures.
pub fn print_header(titles: &[&str]) {
    println!("\n| {} |", titles.join(" | "));
    println!("|---|{}", "--:|".repeat(titles.len() - 1));
}

pub fn print_row(cells: &[String]) {
    println!("| {} |", cells.join(" | "));
}
