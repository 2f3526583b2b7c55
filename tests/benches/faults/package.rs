//! The package that is mutated: the two subjects, and the judge as its only test.

use std::path::{Path, PathBuf};
use std::{fs, io};

const SUBJECTS: [&str; 3] = ["list/mod.rs", "rbtree/mod.rs", "rbtree/node.rs"];
/// The profile of the packages that do the judging.
const ENGINE: &str = "{ opt-level = 1, debug-assertions = false, incremental = false }";

/// It stays under `target`, so its dependencies are built once.
pub fn assemble() -> io::Result<PathBuf> {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR"));
    let workspace = tests.parent().expect("the package is in the workspace");
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("faults");
    let write = |path: &Path, text: &str| {
        let path = root.join(path);
        fs::create_dir_all(path.parent().expect("it is in the package"))?;
        fs::write(path, text)
    };
    let source = Path::new("src");
    for file in SUBJECTS {
        let text = fs::read_to_string(workspace.join("subjects/src").join(file))?;
        write(&source.join(file), &text)?;
        // Only the demos and other benchmarks use the other modules.
        for module in text.lines().filter_map(declared_module) {
            let other = Path::new(file).with_file_name(module).with_extension("rs");
            if !SUBJECTS.map(Path::new).contains(&&*other) {
                write(&source.join(other), "")?;
            }
        }
    }
    write(&source.join("lib.rs"), "pub mod list;\npub mod rbtree;\n")?;
    write(Path::new("Cargo.toml"), &manifest(workspace))?;
    fs::copy(workspace.join("Cargo.lock"), root.join("Cargo.lock"))?;
    Ok(root)
}

fn declared_module(line: &str) -> Option<&str> {
    line.split_once("mod ")?.1.strip_suffix(';')
}

fn manifest(workspace: &Path) -> String {
    // A JSON string is a TOML string too.
    let [library, specs, judge] = ["driver", "specs", "tests/benches/faults/judge/main.rs"]
        .map(|path| serde_json::json!(workspace.join(path)));
    format!(
        r#"[workspace]

[package]
name = "smallscope-subjects"
edition = "2024"

[lib]
test = false
doctest = false

[[test]]
name = "judge"
path = {judge}
harness = false

[dependencies]
smallscope = {{ path = {library} }}

[dev-dependencies]
serde_json = "1"
smallscope-specs = {{ path = {specs} }}

[profile.dev]
debug = false

[profile.dev.package]
alloy-lite = {ENGINE}
smallscope = {ENGINE}
smallscope-plan = {ENGINE}
smallscope-report = {ENGINE}
smallscope-runtime = {ENGINE}
smallscope-translate = {ENGINE}
"#
    )
}
