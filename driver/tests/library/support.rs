//! Types and helpers that the tests share.

use smallscope::{Check, Relational, Report};

#[derive(Debug, Relational)]
pub struct List {
    pub header: Option<Box<Node>>,
}

#[derive(Debug, Relational)]
pub struct Node {
    pub elem: i32,
    pub next: Option<Box<Node>>,
}

impl List {
    pub fn elems(&self) -> Vec<i32> {
        let nodes = std::iter::successors(self.header.as_deref(), |node| node.next.as_deref());
        nodes.map(|node| node.elem).collect()
    }

    pub fn push(&mut self, elem: i32) {
        let next = self.header.take();
        self.header = Some(Box::new(Node { elem, next }));
    }

    pub fn reverse(&mut self) {
        let mut rest = self.header.take();
        while let Some(mut node) = rest {
            rest = std::mem::replace(&mut node.next, self.header.take());
            self.header = Some(node);
        }
    }
}

/// A check of a function that leaves its list alone.
pub fn on_list() -> Check {
    Check::new("test", &["list"], |_: &mut List| {})
}

pub trait Testing {
    /// Uses the spec's predicates `inv`, `pre` and `post`, where it has them.
    fn with(self, spec: &str) -> Self;
    /// With no edges and no samples.
    fn scope_alone(self, scope: usize) -> Self;
    fn report(self, scope: usize) -> Report;
    /// The number of inputs.
    fn passes(self, scope: usize) -> u64;
    /// The names of the conditions that the smallest counterexample fails.
    fn fails(self, scope: usize) -> Vec<String>;
    fn refuses(self, fragments: &[&str]);
}

impl Testing for Check {
    fn with(self, spec: &str) -> Self {
        type Add = fn(Check, &str) -> Check;
        let roles: [(&str, Add); 3] = [
            ("inv", Check::invariant),
            ("pre", Check::pre),
            ("post", Check::post),
        ];
        let declared = roles
            .into_iter()
            .filter(|(name, _)| spec.contains(&format!("pred {name}[")));
        declared.fold(self.spec_text("spec.als", spec), |check, (name, add)| {
            add(check, name)
        })
    }

    fn scope_alone(self, scope: usize) -> Self {
        self.scope(scope).edges(false).samples(0)
    }

    #[track_caller]
    fn report(self, scope: usize) -> Report {
        self.scope_alone(scope).run().unwrap()
    }

    #[track_caller]
    fn passes(self, scope: usize) -> u64 {
        let report = self.report(scope);
        assert!(report.is_pass(), "{report}");
        report.inputs()
    }

    #[track_caller]
    fn fails(self, scope: usize) -> Vec<String> {
        let report = self.report(scope);
        assert!(!report.is_pass(), "{report}");
        report.counterexamples()[0]
            .failed_conditions()
            .map(str::to_owned)
            .collect()
    }

    #[track_caller]
    fn refuses(self, fragments: &[&str]) {
        assert_says(self.scope(2).run().unwrap_err(), fragments);
    }
}

#[track_caller]
pub fn assert_says(text: impl ToString, fragments: &[&str]) {
    let text = text.to_string();
    for fragment in fragments {
        assert!(text.contains(fragment), "`{fragment}` is not in:\n{text}");
    }
}

/// How many sequences of up to `length` items there are over `values` values.
pub fn sequences(values: u64, length: u32) -> u64 {
    (0..=length).map(|items| values.pow(items)).sum()
}
