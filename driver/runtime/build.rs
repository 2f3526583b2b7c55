//! Tells the crate whether AddressSanitizer is on, as stable Rust has no `cfg(sanitize)`.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_SANITIZE").is_ok_and(|names| names.contains("address")) {
        println!("cargo::rustc-env=SMALLSCOPE_ADDRESS_SANITIZER=1");
    }
}
