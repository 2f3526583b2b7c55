//! The entity and its variants against their spec.

use smallscope::Check;
use smallscope_specs::CONFERENCE;

use super::{Entity, Part, Variant};

const WALKS: u64 = 40;
/// Enough to catch each variant whose shortest trace is past the depth.
const WALKS_OF_A_VARIANT: u64 = 200;
const WALK_LENGTH: usize = 50;

/// The entity without `part`, or else whole. The scope is the depth.
pub fn conforms(name: &str, part: Option<Part>) -> Check {
    let start = move || part.map_or_else(Entity::default, Entity::without);
    let check = Check::sequences(name, start, Entity::handle);
    ["Peer", "Conference", "Nick", "Text"]
        .into_iter()
        .fold(check, Check::interchangeable)
        .spec_text(CONFERENCE.name, CONFERENCE.text)
        .edges(false)
        .samples(0)
}

/// The check of a variant, with enough walks to catch it.
pub fn of_variant(variant: &Variant) -> Check {
    let check = conforms(&format!("without {:?}", variant.part), Some(variant.part));
    // No variant crashes, and a walk would cross to a child for each call.
    check
        .walks(WALKS_OF_A_VARIANT, WALK_LENGTH)
        .in_process(true)
}

pub(crate) fn with_walks(name: &str, part: Option<Part>) -> Check {
    conforms(name, part).walks(WALKS, WALK_LENGTH)
}

/// It takes three calls to have both peers as partners. The scope is the number of calls after those.
pub(crate) fn purpose(name: &str, scope: usize) -> Check {
    let check = conforms(name, None).purpose("sendsToAll");
    check.depth(scope.saturating_add(3))
}
