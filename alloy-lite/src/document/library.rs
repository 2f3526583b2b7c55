//! The modules that are built in.

macro_rules! modules {
    ($($name:literal)*) => {
        [$((concat!("util/", $name), include_str!(concat!("../../library/", $name, ".als")))),*]
    };
}

/// Paths and texts.
pub const MODULES: [(&str, &str); 11] = modules!(
    "boolean" "graph" "integer" "natural" "ordering" "relation" "seqrel" "sequence" "sequniv"
    "ternary" "time"
);

pub const INTEGER: &str = "util/integer";
pub const ORDERING: &str = "util/ordering";

pub const SEQUENCES: &str = "util/sequniv";
/// Its text in a check of Rust code.
pub const UNBOUNDED_SEQUENCES: &str = include_str!("../../library/sequniv_unbounded.als");

/// Whether a file of the user's at `path` takes the place of the built-in module. It cannot where
/// the language itself relies on the module.
pub fn can_be_replaced(path: &str) -> bool {
    ![INTEGER, ORDERING, SEQUENCES].contains(&path)
}

/// The path and text of the module that `open path` means.
pub fn find(path: &str) -> Option<(&'static str, &'static str)> {
    // The paper's dialect has its own name for the integers.
    let path = if path == "java/primitive/integer" {
        INTEGER
    } else {
        path
    };
    MODULES.into_iter().find(|&(name, _)| name == path)
}
