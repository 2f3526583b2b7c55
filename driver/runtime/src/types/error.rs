//! Errors, which can only be results. A spec and a report see their messages.

use crate::{Describer, Kind, Readable, Reader, Shape, Target, Value};
use std::error::Error;

macro_rules! errors {
    ($($type:ty),* $(,)?) => {$(
        impl Readable for $type {
            const KIND: Kind = Kind::Scalar;

            fn describe(describer: &mut Describer) -> Shape {
                describer.traits.reads_with_user_code = true;
                Shape::one(Target::String)
            }

            fn read<'a>(&'a self, _: &Shape, reader: &mut Reader<'a>) -> Value {
                reader.text(&self.to_string())
            }
        }
    )*};
}

errors!(
    Box<dyn Error>,
    Box<dyn Error + Send>,
    Box<dyn Error + Send + Sync>,
    std::array::TryFromSliceError,
    std::collections::TryReserveError,
    std::convert::Infallible,
    std::fmt::Error,
    std::io::Error,
    std::num::ParseFloatError,
    std::num::ParseIntError,
    std::num::TryFromIntError,
    std::str::Utf8Error,
    std::string::FromUtf8Error,
);
