//! The body of a `#[smallscope::test]`.

use std::io::Write;
use std::panic::Location;
use std::path::Path;
use std::process::Command;
use std::sync::Once;

use serde::Deserialize;

use super::overrides::VARIABLES;
use super::profile::{needs_advice, with_profile_advice};
use super::{Check, Overrides};
use crate::harness::{self, Request};
use crate::output::quoted;
use crate::store::orphans::{self, Binary};
use crate::{Error, Report};

#[doc(hidden)]
impl Check {
    /// `package_root` is `env!("CARGO_MANIFEST_DIR")`, and `module` is `module_path!()`.
    ///
    /// A test that `should_panic` panics only for a counterexample. For an error or an incomplete
    /// run it returns, which the harness counts as its failure.
    #[track_caller]
    pub fn run_as_test(mut self, package_root: impl AsRef<Path>, module: &str, should_panic: bool) {
        self.package_root = Some(package_root.as_ref().to_owned());
        self.settings.is_test = true;
        self.keep_in_package(package_root.as_ref(), module);
        // A failure that is expected is no regression.
        self.options.is_read_only |= should_panic;
        let (crate_name, test) = self.name_in_harness(module);
        tell_of_orphans(package_root.as_ref(), crate_name);
        let mut result = with_profile_advice(needs_advice(), || self.run_in_harness(&test));
        if let Ok(report) = &mut result {
            let home = Location::caller().file();
            report.summary_mut().replay = Some(replay(package_root.as_ref(), home, &test));
        }
        let trouble = match result {
            Ok(report) if report.failed() > 0 => panic!("\n{report}"),
            Ok(report) if report.is_complete() => return self.show_pass(&report),
            Ok(report) => report.to_string(),
            Err(error) => error.to_string(),
        };
        assert!(should_panic, "\n{trouble}");
        println!("{trouble}\n\nnote: only a counterexample satisfies `#[should_panic]`");
    }

    /// With its crate. Only the harness knows which names it spells with `r#`, and it names the
    /// test's thread so.
    fn name_in_harness<'m>(&self, module: &'m str) -> (&'m str, String) {
        let (crate_name, _) = module.split_once("::").unwrap_or((module, ""));
        let written = Vec::from_iter(module.split("::").skip(1).chain([&*self.name])).join("::");
        let thread = std::thread::current().name().map(str::to_owned);
        let is_its = |name: &String| name.replace("r#", "") == written.replace("r#", "");
        (crate_name, thread.filter(is_its).unwrap_or(written))
    }

    fn run_in_harness(&self, test: &str) -> Result<Report, Error> {
        harness::run_test(test, &self.options.limits, |request, interrupt| {
            let overrides = request.map(overrides).transpose()?.unwrap_or_default();
            let check = overrides.apply(self.with_environment()?);
            if let Some(timeout) = check.options.timeout {
                interrupt.raise_after(timeout);
            }
            let shared = (self.package_root.as_ref()).zip(self.options.regressions.as_ref());
            let mut report = check.interrupt(interrupt.clone()).run_here(&|run| run())?;
            if let Some((root, path)) = shared {
                let notes = orphans::notes_on_shared(root, path, &self.name);
                report.summary_mut().notes.extend(notes);
            }
            Ok(report)
        })
    }

    /// The harness hides what a passing test prints, but not what it writes.
    fn show_pass(&self, report: &Report) {
        println!("{report}");
        let (summary, stderr) = (report.summary(), &mut std::io::stderr());
        if !summary.kept.caveats().is_empty() {
            let _ = writeln!(stderr, "note: {}", summary.verdict(false));
        }
        let notes = report.notes().map(|note| ("note", note.to_owned()));
        for (kind, text) in notes.chain(report.warnings().map(|text| ("warning", text))) {
            let _ = writeln!(stderr, "{kind}: {}: {text}", self.name);
        }
    }
}

/// The command that runs `test` again. `home` is its source file.
fn replay(package_root: &Path, home: &str, test: &str) -> String {
    let mut words = Vec::new();
    for name in VARIABLES {
        let value = std::env::var(name).ok();
        words.extend(value.map(|value| format!("{name}={}", quoted(&value))));
    }
    words.push("cargo test".to_owned());
    let mut above = package_root.ancestors().skip(1);
    if above.any(|folder| folder.join("Cargo.toml").exists()) {
        let package = std::env::var("CARGO_PKG_NAME").ok();
        words.extend(package.map(|name| format!("-p {}", quoted(&name))));
    }
    let folder = Path::new(home).parent().unwrap_or(Path::new(""));
    if folder.ends_with("examples") || folder.ends_with("benches") {
        words.push("--all-targets".to_owned());
    }
    words.push(format!("-- --exact {}", quoted(test)));
    if std::env::args_os().any(|word| word == "--ignored" || word == "--include-ignored") {
        words.push("--include-ignored".to_owned());
    }
    words.join(" ")
}

/// Once for each test binary. If the test was launched, its launcher does it.
fn tell_of_orphans(root: &Path, crate_name: &str) {
    static ONCE: Once = Once::new();
    let tests = &|| {
        let mut list = Command::new(std::env::current_exe().ok()?);
        let text = String::from_utf8(list.arg("--list").output().ok()?.stdout).ok()?;
        let names = text.lines().filter_map(|line| line.strip_suffix(": test"));
        Some(Vec::from_iter(names.map(str::to_owned))).filter(|names| !names.is_empty())
    };
    if !cfg!(miri) && !Request::is_inherited() {
        ONCE.call_once(|| {
            for note in (Binary {
                root,
                crate_name,
                tests,
            })
            .notes()
            {
                let _ = writeln!(std::io::stderr(), "note: {note}");
            }
        });
    }
}

fn overrides(request: &Request) -> Result<Overrides, Error> {
    let overrides = request
        .overrides()
        .and_then(|json| Overrides::deserialize(json).map_err(|error| error.to_string()));
    overrides.map_err(|problem| Error::new(format!(
"this test's smallscope library, {}, does not match the command; update one ({problem})",
env!("CARGO_PKG_VERSION")
)))
}
