//! What differs between platforms. CI runs these on the oldest Rust too, and for Windows under Wine.
#![cfg(any(target_os = "linux", windows))]

mod children;
mod disasters;
#[allow(dead_code, reason = "the other tests of the library use the rest")]
#[path = "../library/support.rs"]
mod support;
