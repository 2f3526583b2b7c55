//! What matters of a report by AddressSanitizer, without the addresses that differ between runs.

use crate::output::shortened;

const OPENING: &str = "ERROR: AddressSanitizer: ";
/// Of each stack, this many frames of the user's own are shown.
const FRAMES: usize = 3;
/// The frames of the standard library, the system and smallscope have one of these.
const FOREIGN: &[&str] = &[
    "/rustc/",
    "/rustlib/",
    "__rust_",
    "BuildId",
    "nptl/",
    "sysdeps/",
    // In a checkout the runtime lies within this folder, and in a registry beside it.
    env!("CARGO_MANIFEST_DIR"),
    "/smallscope-runtime-",
    "/smallscope-allocator-",
];

/// The first error in a worker's `output`: its name, then the access, the free and the allocation,
/// each with its place.
pub(super) fn finding(output: &str) -> Option<String> {
    let (_, report) = output.split_once(OPENING)?;
    let (mut kept, mut frames) = (Vec::new(), 0);
    for line in report
        .lines()
        .take_while(|line| !line.starts_with("SUMMARY"))
    {
        match line.trim_start().strip_prefix('#') {
            Some(frame) if frames < FRAMES && !FOREIGN.iter().any(|sign| frame.contains(sign)) => {
                frames += 1;
                kept.extend(
                    frame
                        .split_once(" in ")
                        .map(|(_, place)| format!("  {place}")),
                );
            }
            None if line.starts_with("Thread ") => break,
            None if !line.is_empty() && !line.starts_with("==") => {
                frames = 0;
                kept.push(without_addresses(line).to_owned());
            }
            _ => {}
        }
    }
    Some(shortened(&kept.join("\n")))
}

fn without_addresses(line: &str) -> &str {
    let line = line
        .split_once(" is located ")
        .map_or(line, |(_, rest)| rest);
    let tails = [
        " on address ",
        " on unknown address ",
        " on 0x",
        " at 0x",
        " [0x",
    ];
    let end = tails.iter().filter_map(|tail| line.find(tail)).min();
    &line[..end.unwrap_or(line.len())]
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_finding_is_quoted_and_the_legend_is_not() {
        let output = "\
printed
=================================================================
==29==ERROR: AddressSanitizer: heap-use-after-free on address 0x7c10 at pc 0x55 bp 0x7f sp 0x7e
READ of size 1 at 0x7c10 thread T2
    #0 0x5569 in stack::pop src/lib.rs:3:74
    #1 0x55ea in <fn() as core::ops::FnOnce<()>>::call_once /rustc/59/library/core/src/ops.rs:2:5

0x7c10 is located 0 bytes inside of 1-byte region [0x7c10,0x7c11)
freed by thread T2 here:
    #0 0x5556 in free /rustc/llvm/src/asan_malloc_linux.cpp:51:3
    #1 0x5519 in stack::pop src/lib.rs:2:44

Thread T2 created by T0 here:
    #0 0x5511 in main src/main.rs:1:1

SUMMARY: AddressSanitizer: heap-use-after-free src/lib.rs:3:74 in stack::pop
Shadow byte legend (one shadow byte represents 8 application bytes):";
        let expected = "\
heap-use-after-free
READ of size 1
  stack::pop src/lib.rs:3:74
0 bytes inside of 1-byte region
freed by thread T2 here:
  stack::pop src/lib.rs:2:44";
        assert_eq!(super::finding(output).as_deref(), Some(expected));
        assert_eq!(super::finding("printed"), None);
    }
}
