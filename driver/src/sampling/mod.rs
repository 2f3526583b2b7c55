//! Inputs beyond the scope, for functions and for sequences alike: drawing them at random,
//! shrinking one that fails, and deciding about one that is too costly.

mod cost;
mod generate;
mod graft;
mod growth;
mod rarity;
mod scalars;
mod schedule;
mod shrink;
mod splice;

pub(crate) use self::cost::{Ceilings, Ruling, Triage, describe_input, set_aside, weight};
pub(crate) use self::generate::Generator;
pub(crate) use self::growth::Growth;
pub(crate) use self::schedule::{Round, random_for, rounds};
pub(crate) use self::shrink::Shrinker;
pub(crate) use self::splice::Chain;
