//! A read of freed memory whose value goes unused, which only a sanitizer can see.
#![cfg(test)]

use std::hint::black_box;

#[smallscope::test(scope = 2)]
fn reads_after_free(bytes: Vec<u8>) {
    let (first, length) = (bytes.as_ptr(), bytes.len());
    drop(bytes);
    if length == 2 {
        black_box(unsafe { *first });
    }
}

#[smallscope::test(scope = 2)]
fn leaks(bytes: Vec<u8>) {
    std::mem::forget(bytes)
}

#[smallscope::test(scope = 2)]
fn sound(mut bytes: Vec<Box<u8>>) {
    bytes.push(Box::new(0));
}
