//! The global allocator beside a user's own, and under AddressSanitizer.

use crate::support::{Folder, sample};

const FORGETS: &str = "#[smallscope::test(scope = 1)] fn check(v: Vec<u8>) { std::mem::forget(v) }";
const WRAPPER: &str = "#[global_allocator] static ALLOCATOR: smallscope::Allocator = \
    smallscope::Allocator::new(std::alloc::System);";

#[test]
fn each_error_about_the_allocator_names_the_next_step() {
    let workspace = Folder::package("defaulted", FORGETS, "faults.als");
    let defaulted = workspace.read("Cargo.toml");
    let without = defaulted.replace(
        "\n\n[workspace]",
        "\nsmallscope.default-features = false\n\n[workspace]",
    );
    let member = without
        .replace("defaulted", "wrapping")
        .replace("[workspace]", "");
    workspace.write("member/Cargo.toml", &member);
    workspace.write(
        "member/src/lib.rs",
        &format!("{FORGETS} #[cfg(test)] {WRAPPER}"),
    );
    let test = |root: &str| {
        workspace.write("Cargo.toml", &format!("{root}members = [\"member\"]\n"));
        workspace
            .call("cargo test --workspace --lib --no-fail-fast")
            .exits(101)
    };
    test(&defaulted).says("smallscope_unless_every_workspace_member_sets_default_features_false");
    let done = test(&without).says("wrapping").says("leaked 1 byte");
    done.says("cannot find leaks without its allocator")
        .says(WRAPPER);
}

#[test]
#[ignore = "it builds the library anew, with AddressSanitizer"]
fn the_sanitizer_sees_a_use_after_free_and_is_quoted() {
    let package = Folder::package("sanitized", &sample("sanitized.rs"), "faults.als");
    let mut cargo = package.command("cargo test --lib --target host-tuple");
    cargo
        .env("RUSTC_BOOTSTRAP", "1")
        .env("RUSTFLAGS", "-Zsanitizer=address -Cforce-frame-pointers");
    cargo.env("CARGO_PROFILE_DEV_DEBUG", "line-tables-only");
    let done = crate::support::Done::from(cargo.output().unwrap()).exits(101);
    let done = done.says("1 passed; 2 failed").says("leaked 1 byte");
    let done = done.says("stopped by AddressSanitizer in the call");
    let done = done
        .says("heap-use-after-free")
        .says("src/lib.rs:11")
        .says("src/lib.rs:9");
    for noise in ["legend", "runtime/src"] {
        assert!(!done.stdout.contains(noise), "{}", done.stdout);
    }
}
