//! The code under test in a spawned child: a worker's stand-ins for it, and the child's loops that
//! answer them. Each call of a stand-in is one request and one reply.

mod function;
mod object;

use smallscope_runtime::Wire;

pub(super) use self::function::ForwardedFunction;
pub(crate) use self::function::serve_function;
pub(super) use self::object::ForwardedObject;
pub(crate) use self::object::serve_object;

const CORRUPTED: &str = "the code under test corrupted the memory that held its results";

fn encoded(value: &impl Wire) -> Vec<u8> {
    let mut bytes = Vec::new();
    value.encode(&mut bytes);
    bytes
}
