//! Lists of gates or of a CNF's literals, of which a translation sorts millions.
//!
//! Most are short, and without optimisation these loops are many times quicker than those of `std`.

const SHORT: usize = 16;

/// Its code is twice a number, and one more if it is negated.
pub trait Literal: Copy + Ord {
    fn code(self) -> u32;
}

/// Moves each distinct item to the front, in ascending order, and gives those. `None` if one is the
/// negation of another.
pub fn distinct<T: Literal>(items: &mut [T]) -> Option<&[T]> {
    if items.len() > SHORT {
        items.sort_unstable();
    }
    let (mut kept, mut next) = (0, 0);
    while next < items.len() {
        let (item, mut place) = (items[next], kept);
        let number = item.code() >> 1;
        next += 1;
        while place > 0 && items[place - 1].code() >> 1 > number {
            place -= 1;
        }
        if place > 0 && items[place - 1].code() >> 1 == number {
            if items[place - 1].code() != item.code() {
                return None;
            }
            continue;
        }
        let mut hole = kept;
        while hole > place {
            items[hole] = items[hole - 1];
            hole -= 1;
        }
        items[place] = item;
        kept += 1;
    }
    Some(&items[..kept])
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    impl Literal for u32 {
        fn code(self) -> u32 {
            self
        }
    }

    #[test]
    fn it_agrees_with_a_set() {
        let mut rng = fastrand::Rng::with_seed(1);
        for length in (0..3 * SHORT).cycle().take(2000) {
            let code = |_| 2 * rng.u32(..20) + u32::from(rng.u8(..) < 12);
            let mut items: Vec<u32> = (0..length).map(code).collect();
            let set = BTreeSet::from_iter(items.iter().copied());
            let is_consistent = set.iter().all(|code| !set.contains(&(code ^ 1)));
            let expected = is_consistent.then(|| Vec::from_iter(set));
            assert_eq!(distinct(&mut items), expected.as_deref());
        }
    }
}
