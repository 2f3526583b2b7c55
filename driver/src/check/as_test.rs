//! The body of a `#[smallscope::test]`.

use std::io::Write;
use std::path::Path;

use serde::Deserialize;

use super::{Check, Overrides};
use crate::harness::{self, Request};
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
        let modules = module.split("::").skip(1);
        let test = Vec::from_iter(modules.chain([self.name.as_str()])).join("::");
        self.options.replay = Some(format!("cargo test -- --exact {test}"));
        let trouble = match self.run_in_harness(&test) {
            Ok(report) if report.failed() > 0 => panic!("\n{report}"),
            Ok(report) if report.is_complete() => return self.show_pass(&report),
            Ok(report) => report.to_string(),
            Err(error) => error.to_string(),
        };
        assert!(should_panic, "\n{trouble}");
        println!("{trouble}\n\nnote: only a counterexample satisfies `#[should_panic]`");
    }

    fn run_in_harness(&self, test: &str) -> Result<Report, Error> {
        harness::run_test(test, &self.options.limits, |request, interrupt| {
            let overrides = request.map(overrides).transpose()?.unwrap_or_default();
            let check = overrides.apply(self.with_environment()?);
            if let Some(timeout) = check.options.timeout {
                interrupt.raise_after(timeout);
            }
            check.interrupt(interrupt.clone()).run_here(&|run| run())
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

fn overrides(request: &Request) -> Result<Overrides, Error> {
    let overrides = request
        .overrides()
        .and_then(|json| Overrides::deserialize(json).map_err(|error| error.to_string()));
    overrides.map_err(|problem| Error::new(format!(
"this test's smallscope library, {}, does not match the command; update one ({problem})",
env!("CARGO_PKG_VERSION")
)))
}
