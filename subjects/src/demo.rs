//! A demo: a named check with its default scope and the outcome that it should have.

use smallscope::Check;

pub struct Demo {
    pub name: &'static str,
    /// The default: the paper's, where it has a row.
    pub scope: usize,
    pub expected: Expected,
    pub paper: Option<PaperRow>,
    kind: Kind,
}

enum Kind {
    Function(fn(&str) -> Check),
    /// It is given the scope, from which it may derive its depth.
    Sequences(fn(&str, usize) -> Check),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expected {
    Pass,
    Fail,
}

/// A row of Table 1 in the TestEra paper.
#[derive(Clone, Copy)]
pub struct PaperRow {
    pub tests: u64,
    pub passed: u64,
    /// Of both phases together.
    pub seconds: u64,
}

pub(crate) const fn demo(
    name: &'static str,
    scope: usize,
    expected: Expected,
    build: fn(&str) -> Check,
) -> Demo {
    Demo::new(name, scope, expected, Kind::Function(build))
}

pub(crate) const fn sequences(
    name: &'static str,
    scope: usize,
    expected: Expected,
    build: fn(&str, usize) -> Check,
) -> Demo {
    Demo::new(name, scope, expected, Kind::Sequences(build))
}

impl Demo {
    const fn new(name: &'static str, scope: usize, expected: Expected, kind: Kind) -> Self {
        Self {
            name,
            scope,
            expected,
            paper: None,
            kind,
        }
    }

    pub(crate) const fn in_paper(mut self, tests: u64, passed: u64, seconds: u64) -> Self {
        self.paper = Some(PaperRow {
            tests,
            passed,
            seconds,
        });
        self
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        crate::DEMOS.iter().find(|demo| demo.name == name)
    }

    /// The check, set to run every input of `scope`.
    pub fn check(&self, scope: usize) -> Check {
        let check = match self.kind {
            Kind::Function(build) => build(self.name).samples(0),
            Kind::Sequences(build) => build(self.name, scope),
        };
        check.scope(scope).edges(false).keep_going(true)
    }
}
