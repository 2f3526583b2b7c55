//! The test attribute, against a builder that panics with the calls that it got.

#![forbid(unsafe_code)]

use smallscope_macros::test;
use smallscope_runtime::{Condition, Function, Subject};
use std::fmt::Debug;

pub struct Check(String);

macro_rules! settings {
    ($($name:ident($($argument:ident),*))*) => {$(
        fn $name(self, $($argument: impl Debug),*) -> Self {
            Check(format!("{}.{}{:?}", self.0, stringify!($name), ($($argument),*)))
        }
    )*};
}

impl Check {
    fn new<M>(name: &str, parameters: &[&str], function: impl Subject<M>) -> Self {
        Function::new(parameters, function).unwrap();
        Check(format!("{name}{parameters:?}"))
    }

    settings!(spec(path) pre(name) post(name) scope(scope) keep_going(flag) scope_of(name, scope));

    fn pre_fn<M>(self, _: impl Condition<M>) -> Self {
        Check(self.0 + ".pre_fn")
    }

    fn source_text(self, source: &str) -> Self {
        assert!(source.starts_with("fn ") && source.ends_with('}'));
        self
    }

    fn run_as_test(self, root: &str, module: &str, should_panic: bool) {
        assert!(should_panic);
        assert!(std::path::Path::new(root).join("Cargo.toml").exists());
        panic!("{module}::{};", self.0);
    }
}

fn is_even(number: &u8) -> bool {
    number.is_multiple_of(2)
}

#[test]
#[should_panic(expected = "shapes::attribute::needs_no_arguments[];")]
fn needs_no_arguments() {}

#[test(spec = "a.als", post = ["p", "q"], scope = 2 + 1, keep_going, scope_of("Node", 1))]
#[should_panic(
    expected = r#"["items", "type"].spec"a.als".post"p".post"q".scope3.keep_goingtrue.scope_of("Node", 1);"#
)]
fn arguments_become_calls(items: &[u8], mut r#type: usize) -> Option<&u8> {
    r#type += 1;
    items.get(r#type)
}

#[test(pre = ["small", is_even], pre = |number: u8| number > 0)]
#[should_panic(expected = r#".pre"small".pre_fn.pre_fn;"#)]
fn a_precondition_may_be_rust(number: u8) -> u8 {
    number / 2
}
