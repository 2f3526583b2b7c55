//! Building the user's crates with counters, and no others.
//!
//! Cargo calls this program in place of rustc for the members of the workspace. It keeps what is
//! built so apart from the usual builds, with which it shares the dependencies.

use std::env;
use std::process::{Command, ExitCode};

use crate::exit::Failure;
use crate::terminal;

const WRAPPING: &str = "SMALLSCOPE_WRAPS_RUSTC";
/// The crates that run a check. They are members of a workspace that holds a copy of them.
const ENGINE: [&str; 7] = [
    "alloy_lite",
    "smallscope",
    "smallscope_codegen",
    "smallscope_plan",
    "smallscope_report",
    "smallscope_runtime",
    "smallscope_translate",
];

/// For rustc. The second lets the counters be mapped from a file.
pub const FLAGS: [&str; 2] = [
    "-Cinstrument-coverage",
    if cfg!(target_vendor = "apple") {
        "-Clink-arg=-Wl,-sectalign,__DATA,__llvm_prf_cnts,0x4000,\
         -sectalign,__DATA,__llvm_prf_bits,0x4000,-sectalign,__DATA,__llvm_prf_data,0x4000"
    } else {
        "-Cllvm-args=-runtime-counter-relocation"
    },
];

pub fn wrap(cargo: &mut Command) -> Result<(), Failure> {
    let own = env::current_exe()
        .map_err(|error| Failure::new(format!("cannot find this program: {error}")))?;
    cargo.env("RUSTC_WORKSPACE_WRAPPER", own).env(WRAPPING, "1");
    Ok(())
}

pub fn is_engine(crate_name: &str) -> bool {
    ENGINE.contains(&crate_name)
}

/// If Cargo started this process as its wrapper, runs rustc.
pub fn act_as_rustc() -> Option<ExitCode> {
    env::var_os(WRAPPING)?;
    let mut arguments = env::args_os().skip(1);
    let mut rustc = Command::new(arguments.next()?);
    rustc.args(arguments);
    let name = env::var("CARGO_CRATE_NAME").unwrap_or_default();
    let runs_in_the_build =
        name.starts_with("build_script_") || rustc.get_args().any(|word| word == "proc-macro");
    if !name.is_empty() && !runs_in_the_build && !is_engine(&name) {
        rustc.args(FLAGS);
    }
    Some(match rustc.status() {
        Ok(status) => u8::from(!status.success()).into(),
        Err(error) => {
            terminal::note(format!("error: cannot run rustc: {error}"));
            ExitCode::FAILURE
        }
    })
}
