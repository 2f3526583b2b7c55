use smallscope_macros::{Relational, test};

#[derive(Relational)]
struct Unknown(#[relational(skipp)] u8);

#[derive(Relational)]
struct Both(#[relational(skip, values = [1])] u8);

#[derive(Relational)]
#[relational(transparent)]
struct Two(u8, u8);

#[derive(Relational)]
#[relational(rename = "a { }")]
struct Renamed;

#[derive(Relational)]
union Bits {
    byte: u8,
}

impl Two {
    #[test]
    fn method(&mut self) {}
}

#[test]
fn generic<T>(value: T) {}

#[test]
fn pattern((a, b): (u8, u8)) {}

#[derive(Relational)]
struct Unpromised(#[relational(live = prefix(1))] [std::mem::MaybeUninit<u8>; 2], u8);

#[derive(Relational)]
struct NoForm(#[relational(unsafe(live = 1))] [std::mem::MaybeUninit<u8>; 2], u8);

#[derive(Relational)]
struct NoLength(#[relational(unsafe(live = prefix(len)))] [std::mem::MaybeUninit<u8>; 2]);

#[derive(Relational)]
struct ChosenLength(
    #[relational(unsafe(live = prefix(1)))] [std::mem::MaybeUninit<u8>; 2],
    #[relational(values = [1])] u8,
);

#[derive(Relational)]
enum PinnedVariant {
    Only(#[relational(pinned)] u8),
}

fn main() {}
