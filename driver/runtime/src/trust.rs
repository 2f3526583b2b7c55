//! The types that are sound to read or to build only by a promise of the user's.
//!
//! Safe code can make a raw pointer that dangles, so following one takes an `unsafe` promise. A
//! check needs none for its inputs, since it builds them itself.

use crate::{Describer, Hold, Kind, Readable, Reader, Schema, SetupError, Shape, SigId, Value};

const ATTRIBUTE: &str = "`#[relational(unsafe(valid_pointers))]`";

/// A tuple of arguments for `Check::assert_on`, whose raw pointers smallscope may follow.
pub struct ValidPointers<T>(T);

impl<T> ValidPointers<T> {
    /// # Safety
    /// Each raw pointer that `arguments` lead to must be null or lead to a value of its type. The
    /// same goes for any other `T` that smallscope is given along with them.
    pub unsafe fn new(arguments: T) -> Self {
        Self(arguments)
    }
}

impl<T: Readable> Readable for ValidPointers<T> {
    const KIND: Kind = T::KIND;

    fn describe(describer: &mut Describer) -> Shape {
        let shape = T::describe(describer);
        // SAFETY: no value exists without the promise that `new` takes.
        unsafe { describer.trust(shape) }
    }

    fn read<'a>(&'a self, shape: &Shape, reader: &mut Reader<'a>) -> Value {
        self.0.read(shape, reader)
    }
}

/// Refuses a raw pointer that neither leads to a `trusted` type nor is reached through one.
pub(crate) fn check_pointers(schema: &Schema, trusted: &[SigId]) -> Result<(), SetupError> {
    let mut reached = vec![SigId::CALL];
    let mut next = 0;
    while let Some(&top_level) = reached.get(next) {
        next += 1;
        let sigs = schema
            .sig_ids()
            .filter(|&id| schema.top_level(id) == top_level);
        for field in sigs.flat_map(|id| &schema.sig(id).fields) {
            for shape in field.shape.key().into_iter().chain([&field.shape]) {
                let Some(target) = shape.sig().filter(|target| !trusted.contains(target)) else {
                    continue;
                };
                if shape.hold == Hold::Raw {
                    return Err(SetupError(format!(
                        "`{}` is a raw pointer to `{}`, and smallscope cannot tell whether it \
                         dangles: to promise that it is null or valid, put {ATTRIBUTE} on that \
                         type, or on one that holds the pointer",
                        field.rust_name,
                        schema.sig(target).rust_name
                    )));
                }
                if !reached.contains(&target) {
                    reached.push(target);
                }
            }
        }
    }
    Ok(())
}

/// A `Cell` cannot be locked, so code that runs during a read could drop what is being read.
pub(crate) fn cell_beside_user_code() -> SetupError {
    SetupError(format!(
        "a `Model` or an error's `Display` runs while these values are read, and could change a \
         `Cell` among them: use a `RefCell`, or promise that it does not by putting {ATTRIBUTE} on \
         one of their types"
    ))
}

/// An `Rc` is allocated before it is filled, so a `Weak` may lead to one that is still empty.
pub(crate) fn weak_in_a_key() -> SetupError {
    SetupError(format!(
        "an item of a set or a heap, a key of a map or a model leads to a `Weak`, whose target may \
         not be built yet when `Hash`, `Ord` or `into_real` runs: promise that those do not upgrade \
         it by putting {ATTRIBUTE} on one of the types"
    ))
}
