//! Tests run as Cargo runs them, and each command that a report prints runs too.

use crate::support::Folder;

const ENVIRONMENT: &str = r#"
#[smallscope::test(scope = 1)]
fn sees(_x: bool) {
    let variable = |name| std::env::var(name).expect(name);
    assert_eq!(variable("CONFIGURED"), "it's \"a\"\n`b` c!");
    assert_eq!(variable("BY_RUNNER"), "two words");
    assert_eq!(variable("BY_BUILD_SCRIPT"), "yes");
    assert_eq!(variable("CARGO_PKG_NAME"), "configured");
    assert_eq!(variable("OUT_DIR"), env!("OUT_DIR"));
    assert!(std::path::Path::new(&variable("RELATIVE")).is_absolute());
    if cfg!(target_os = "linux") {
        assert!(variable("LD_LIBRARY_PATH").contains(env!("OUT_DIR")));
    }
    // Long enough for the test to ask whether its launcher is still there.
    std::thread::sleep(std::time::Duration::from_millis(100));
}
"#;
const BUILD_SCRIPT: &str = r#"fn main() {
    println!("cargo::rustc-env=BY_BUILD_SCRIPT=yes");
    println!("cargo::rustc-link-search=native={}", std::env::var("OUT_DIR").unwrap());
}"#;
const CONFIGURATION: &str = r#"
[env]
CONFIGURED = "it's \"a\"\n`b` c!"
RELATIVE = { value = "src", relative = true }

[target.'cfg(unix)']
runner = ["sh", "-c", 'BY_RUNNER="two words" "$@"; exit $?', "runner"]
"#;

#[test]
fn a_test_gets_cargos_variables_and_runner() {
    let package = Folder::package("configured", "", "list.als");
    package.write("tests/sees.rs", ENVIRONMENT);
    package.write("build.rs", BUILD_SCRIPT);
    package.write(".cargo/config.toml", CONFIGURATION);
    package.write(
        "tests/plain.rs",
        r#"fn main() { std::fs::write("ran", "").unwrap() }"#,
    );
    let manifest = package.read("Cargo.toml") + "[[test]]\nname = \"plain\"\nharness = false\n";
    package.write("Cargo.toml", &manifest);
    for script in [
        "cargo test --test sees",
        "smallscope check",
        "cd src && smallscope check -- --tests --color always -q",
    ] {
        package.run(script).exits(0).says("passed");
    }
    assert!(!package.path("ran").exists());
}

const FAILING: &str = r#"
#![cfg(test)]

mod r#type {
    #[smallscope::test(save = false)]
    fn r#fn(x: u8) { assert!(x != 1) }

    #[smallscope::test(save = false)]
    fn r#plain(x: u8) { assert!(x != 1) }
}

#[smallscope::test(save = false)]
#[ignore]
fn slow(x: u8) { assert!(x != 1) }

#[smallscope::test(scope = 1, edges = false, samples = 0, save = false)]
fn deep(x: u8) { assert!(x != 2) }
"#;

#[test]
fn each_replay_line_runs_its_test_alone() {
    let workspace = Folder::package("replayed", "", "list.als");
    let manifest = workspace.read("Cargo.toml");
    let member = manifest
        .replace("replayed", "member")
        .replace("[workspace]", "");
    workspace.write(
        "member/Cargo.toml",
        &format!("{member}[lib]\ndoctest = false\n"),
    );
    workspace.write("member/src/lib.rs", FAILING);
    workspace.write("Cargo.toml", &format!("{manifest}members = [\"member\"]\n"));
    for (script, code) in [
        (
            "SMALLSCOPE_SCOPE=3 cargo test -p member -- --include-ignored",
            101,
        ),
        (
            "smallscope check --scope 3 --include-ignored -- -p member",
            1,
        ),
    ] {
        let lines = workspace.run(script).exits(code).after("replay: ");
        assert_eq!(lines.len(), 4, "{lines:?}");
        for line in lines {
            let again = workspace.run(&line).exits(code).after("replay: ");
            assert_eq!(again, [line]);
        }
    }
}

#[test]
fn slow_unoptimised_checks_print_the_profile_lines_once() {
    let slow = |name| {
        format!(
            "#[smallscope::test(scope = 1, threads = 1, edges = false, samples = 0)]\n\
             fn {name}(_x: Option<bool>) {{ std::thread::sleep(std::time::Duration::from_millis(1500)) }}\n"
        )
    };
    let library = format!("#![cfg(test)]\n{}{}", slow("one"), slow("other"));
    let package = Folder::package("unhurried", &library, "list.als");
    for line in ["cargo test --lib", "smallscope check -- --lib"] {
        let done = package.call(line).exits(0);
        assert_eq!(
            done.after("[profile.dev.package]").len(),
            1,
            "{}",
            done.stderr
        );
        let tree = package.call("cargo tree --prefix none").exits(0).stdout;
        for (name, _) in done
            .stderr
            .lines()
            .filter_map(|line| line.split_once(".opt-level"))
        {
            assert!(
                tree.contains(&format!("\n{name} v")),
                "{name} is no dependency"
            );
        }
    }
}
