extern crate self as smallscope;
pub use smallscope_runtime as __runtime;

#[derive(smallscope_macros::Relational)]
struct Sample {
    count: u8,
    times: Vec<std::time::Instant>,
}

fn main() {}
