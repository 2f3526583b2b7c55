//! Which numbers each scalar type has, and how a [`Value::Int`](crate::Value::Int) holds them.

use crate::{Schema, Target};
use std::fmt;

/// What sets an integer type apart from others of its range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntKind {
    Plain,
    /// `usize` or `isize`: a length, an index or an offset.
    Size,
    /// `u128`. A heap holds it `as i128`, so a value above `i128::MAX` is negative there, and lies
    /// outside the target's `min..=max`. A spec cannot read such a value.
    U128,
    /// `probe::Key`: only its order among the other keys of an input means anything.
    Key,
    /// `probe::Token`: it differs from the other tokens of an input.
    Token,
}

impl Target {
    /// An integer type with just this range.
    pub const fn int(min: i128, max: i128) -> Self {
        Target::Int {
            min,
            max,
            kind: IntKind::Plain,
            is_non_zero: false,
        }
    }

    pub fn int_kind(self) -> Option<IntKind> {
        match self {
            Target::Int { kind, .. } => Some(kind),
            _ => None,
        }
    }

    pub fn is_key(self) -> bool {
        self.int_kind() == Some(IntKind::Key)
    }

    pub fn is_token(self) -> bool {
        self.int_kind() == Some(IntKind::Token)
    }

    /// Whether it is a key or a token, whose number only relates it to the others in an input.
    pub fn is_relative(self) -> bool {
        self.is_key() || self.is_token()
    }

    /// Whether `Value::Int(int)` is a value of this type.
    pub fn admits(self, schema: &Schema, int: i128) -> bool {
        match self {
            Target::Int {
                min,
                max,
                is_non_zero,
                ..
            } => (min..=max).contains(&int) && !(is_non_zero && int == 0) || self.is_wrapped(int),
            Target::Float(precision) => precision.float(int).is_some(),
            Target::Bool => (0..2).contains(&int),
            Target::Char => u32::try_from(int).ok().and_then(char::from_u32).is_some(),
            Target::Enum(id) => (0..schema.enums[id.index()].values.len() as i128).contains(&int),
            Target::String | Target::Sig(_) => false,
        }
    }

    /// Whether `int` stands for a `u128` above `i128::MAX`.
    pub fn is_wrapped(self, int: i128) -> bool {
        int < 0 && self.int_kind() == Some(IntKind::U128)
    }

    /// The type's least and greatest value, as a heap holds them. Those of a float are finite.
    /// `u128::MAX` is held as -1, so step from an end with wrapping arithmetic.
    pub fn ends(self, schema: &Schema) -> Option<[i128; 2]> {
        Some(match self {
            Target::Int {
                min,
                kind: IntKind::U128,
                ..
            } => [min, u128::MAX as i128],
            Target::Int { min, max, .. } => [min, max],
            Target::Float(Precision::Single) => [f32::MIN, f32::MAX].map(|x| Float::from(x).code()),
            Target::Float(Precision::Double) => [f64::MIN, f64::MAX].map(|x| Float::from(x).code()),
            Target::Bool => [0, 1],
            Target::Char => [0, char::MAX as i128],
            Target::Enum(id) => [0, schema.enums[id.index()].values.len() as i128 - 1],
            Target::String | Target::Sig(_) => return None,
        })
    }

    /// A number or a character as Rust prints it.
    pub fn spell(self, int: i128) -> String {
        let spelled = match self {
            Target::Float(precision) => precision.float(int).map(|float| float.to_string()),
            Target::Char => (u32::try_from(int).ok().and_then(char::from_u32))
                .map(|character| format!("{character:?}")),
            _ => self.is_wrapped(int).then(|| (int as u128).to_string()),
        };
        spelled.unwrap_or_else(|| int.to_string())
    }

    /// Reads a float or a `u128`, which an `i128` cannot always spell.
    pub fn parse(self, text: &str) -> Option<i128> {
        match self {
            Target::Float(precision) => precision.parse(text).map(Float::code),
            _ if self.int_kind() == Some(IntKind::U128) => Some(text.parse::<u128>().ok()? as i128),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precision {
    Single,
    Double,
}

impl Precision {
    pub fn name(self) -> &'static str {
        match self {
            Precision::Single => "f32",
            Precision::Double => "f64",
        }
    }

    /// The float that is nearest to `value`.
    pub fn nearest(self, value: f64) -> Float {
        match self {
            // A cast may give any NaN, and inputs must be the same on every machine.
            _ if value.is_nan() => self.nan(),
            Precision::Single => Float::from(value as f32),
            Precision::Double => Float::from(value),
        }
    }

    /// The float with these bits. An `f32` takes the low half.
    pub fn with_bits(self, bits: u64) -> Float {
        let bits = match self {
            Precision::Single => u64::from(bits as u32),
            Precision::Double => bits,
        };
        Float {
            precision: self,
            bits,
        }
    }

    /// The quiet NaN with no sign and no payload.
    pub fn nan(self) -> Float {
        self.with_bits(match self {
            Precision::Single => 0x7fc0_0000,
            Precision::Double => 0x7ff8_0000_0000_0000,
        })
    }

    /// The float for which [`Float::code`] gives `code`.
    pub fn float(self, code: i128) -> Option<Float> {
        Some(self.with_bits(code as u64)).filter(|float| float.code() == code)
    }

    /// Reads what a [`Float`] prints, and any other text that Rust parses as a float.
    pub fn parse(self, text: &str) -> Option<Float> {
        if let Some(digits) = text.strip_prefix("NaN(0x") {
            let bits = u64::from_str_radix(digits.strip_suffix(')')?, 16).ok()?;
            return Some(self.with_bits(bits))
                .filter(|own| own.bits == bits && own.value().is_nan());
        }
        let float = match self {
            Precision::Single => Float::from(text.parse::<f32>().ok()?),
            Precision::Double => Float::from(text.parse::<f64>().ok()?),
        };
        Some(if float.value().is_nan() {
            self.nan()
        } else {
            float
        })
    }
}

/// An `f32` or an `f64`. Two are equal if their bits are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Float {
    precision: Precision,
    bits: u64,
}

impl Float {
    /// The integer that a heap and a spec hold for it: its bits, under an arbitrary tag for its
    /// precision. The tag keeps floats apart from the integers that a check uses.
    #[inline]
    pub fn code(self) -> i128 {
        const TAG: i128 = 0x0f10_a7c0_de5a_1e00;
        (TAG + self.precision as i128) << 64 | i128::from(self.bits)
    }

    /// The float of either precision that has this code.
    pub fn of_code(code: i128) -> Option<Self> {
        (Precision::Single.float(code)).or(Precision::Double.float(code))
    }

    pub fn precision(self) -> Precision {
        self.precision
    }

    pub fn bits(self) -> u64 {
        self.bits
    }

    /// Exact, but for the payload of a NaN.
    pub fn value(self) -> f64 {
        match self.precision {
            Precision::Single => f32::from_bits(self.bits as u32).into(),
            Precision::Double => f64::from_bits(self.bits),
        }
    }
}

impl From<f32> for Float {
    fn from(value: f32) -> Self {
        Precision::Single.with_bits(value.to_bits().into())
    }
}

impl From<f64> for Float {
    fn from(value: f64) -> Self {
        Precision::Double.with_bits(value.to_bits())
    }
}

/// As Rust's `{:?}` does, but a NaN other than the usual one shows its bits.
impl fmt::Display for Float {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.precision {
            _ if self.value().is_nan() && *self != self.precision.nan() => {
                write!(f, "NaN({:#x})", self.bits)
            }
            Precision::Single => write!(f, "{:?}", f32::from_bits(self.bits as u32)),
            Precision::Double => write!(f, "{:?}", self.value()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_float_keeps_its_bits_as_a_code_and_as_text() {
        let spread = (0..2000u64).map(|step| step.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let special = [
            0,
            1,
            1 << 31,
            1 << 63,
            0x7f80_0001,
            0x7ff0 << 48,
            0x7ff8 << 48,
            u64::MAX,
        ];
        for bits in spread.chain(special) {
            for precision in [Precision::Single, Precision::Double] {
                let float = precision.with_bits(bits);
                assert_eq!(Float::of_code(float.code()), Some(float));
                assert_eq!(precision.parse(&float.to_string()), Some(float));
            }
        }
        assert_eq!(Float::of_code(0), None);
        assert_eq!(Precision::Single.parse("NaN(0x1)"), None);
    }
}
