//! Internal to smallscope: what its `allocator` feature turns on.

use smallscope_runtime::Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator::new(std::alloc::System);
