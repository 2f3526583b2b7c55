//! Gives each atom of an input one of 64 bits: objects from the bottom, literals from the top.

use super::bits::{filter, for_each, is_many};

#[derive(Clone, Debug)]
pub(super) struct Atoms {
    /// By bit. It means nothing for the bits outside `numbers`.
    values: [i64; 64],
    /// By bit. The buffers are kept from input to input.
    texts: Vec<String>,
    pub census: Census,
    /// How many of the scope's first integers are consecutive.
    consecutive: u8,
}

/// Which bits are taken. Restoring an earlier census forgets the atoms that came since.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Census {
    objects: usize,
    literals: usize,
    /// The members of `Int`.
    pub ints: u64,
    /// The members of `String`.
    pub strings: u64,
    /// `ints`, and the integers that were only computed.
    pub numbers: u64,
    /// `strings`, and the strings that were only mentioned.
    texts: u64,
    /// Whether an integer was met that an `i64` cannot hold, or an interval that a word cannot.
    pub has_overflowed: bool,
}

impl Atoms {
    /// `ints` are the scope's, which every input has.
    pub fn new(ints: &[i128]) -> Self {
        let mut atoms = Self {
            values: [0; 64],
            texts: vec![String::new(); 64],
            census: Census::default(),
            consecutive: 0,
        };
        ints.iter().for_each(|&value| _ = atoms.int(value));
        let run = ints
            .iter()
            .zip(0..64)
            .take_while(|&(value, offset)| value.checked_sub(ints[0]) == Some(offset));
        atoms.consecutive = run.count() as u8;
        atoms
    }

    /// If not, bits were given out twice, and nothing computed from them has a meaning.
    #[inline(always)]
    pub fn fit(&self) -> bool {
        self.census.objects + self.census.literals <= 64 && !self.census.has_overflowed
    }

    #[inline(always)]
    pub fn has_same_literals(&self, other: &Atoms) -> bool {
        let (own, other) = (&self.census, &other.census);
        own.literals == other.literals
            && own.ints == other.ints
            && own.strings == other.strings
            && !own.has_overflowed
    }

    #[inline(always)]
    pub fn object(&mut self, index: usize) -> usize {
        if index >= self.census.objects {
            self.census.objects = index + 1;
        }
        index & 63
    }

    #[inline(always)]
    pub fn value(&self, bit: usize) -> i64 {
        self.values[bit & 63]
    }

    /// The members of `Int`.
    pub fn ints(&self) -> impl Iterator<Item = i64> {
        let members = (0..64).filter(|bit| self.census.ints >> bit & 1 == 1);
        members.map(|bit| self.values[bit])
    }

    #[inline]
    pub fn narrow(&mut self, value: Option<i128>) -> i64 {
        let narrowed = value.and_then(|value| i64::try_from(value).ok());
        self.census.has_overflowed |= narrowed.is_none();
        narrowed.unwrap_or(0)
    }

    /// The bit of an integer, which it makes a member of `Int`.
    #[inline(always)]
    pub fn int(&mut self, value: i128) -> usize {
        match value.wrapping_sub(self.values[63] as i128) as u128 {
            offset if offset < self.consecutive as u128 => 63 - offset as usize,
            _ => self.other_int(value),
        }
    }

    #[inline(never)]
    fn other_int(&mut self, value: i128) -> usize {
        let value = self.narrow(Some(value));
        let bit = self.number(value);
        self.census.ints |= 1 << bit;
        bit
    }

    #[inline]
    pub fn number(&mut self, value: i64) -> usize {
        // The scope's integers come first, and are mostly consecutive.
        let guess = 63 - (value.wrapping_sub(self.values[63]) & 63) as usize;
        if self.values[guess] == value && self.census.numbers >> guess & 1 == 1 {
            return guess;
        }
        self.unusual_number(value)
    }

    pub fn interval(&mut self, low: i64, high: i64) -> u64 {
        if high.saturating_sub(low) >= 64 {
            self.census.has_overflowed = true;
            return 0;
        }
        (low..=high).fold(0, |set, value| set | 1 << self.number(value))
    }

    fn unusual_number(&mut self, value: i64) -> usize {
        for_each!(bit, self.census.numbers, {
            if self.values[bit] == value {
                return bit;
            }
        });
        let bit = self.next_literal();
        self.values[bit] = value;
        self.census.numbers |= 1 << bit;
        bit
    }

    /// The bit of a string, which it makes a member of `String`.
    pub fn string(&mut self, text: &str) -> usize {
        let bit = self.text(text);
        self.census.strings |= 1 << bit;
        bit
    }

    pub fn text(&mut self, text: &str) -> usize {
        for_each!(bit, self.census.texts, {
            if self.texts[bit] == text {
                return bit;
            }
        });
        let bit = self.next_literal();
        text.clone_into(&mut self.texts[bit]);
        self.census.texts |= 1 << bit;
        bit
    }

    /// Literals past the limit all take bit 0, so the program's own are never overwritten.
    fn next_literal(&mut self) -> usize {
        self.census.literals += 1;
        64_usize.saturating_sub(self.census.literals)
    }

    /// The sum of the integers in a set.
    #[inline(always)]
    pub fn sum(&mut self, set: u64) -> i64 {
        let members = set & self.census.numbers;
        if is_many(members) {
            return self.sum_of_many(members);
        }
        // Whether there is a member is hard to predict, so this does not branch on it.
        self.values[members.trailing_zeros() as usize & 63] & -((members != 0) as i64)
    }

    #[inline(never)]
    fn sum_of_many(&mut self, members: u64) -> i64 {
        let mut sum = 0;
        for_each!(bit, members, sum = self.add(sum, self.values[bit]));
        sum
    }

    #[inline]
    pub fn add(&mut self, left: i64, right: i64) -> i64 {
        let (sum, has_overflowed) = left.overflowing_add(right);
        self.census.has_overflowed |= has_overflowed;
        sum
    }

    /// The members of `Int` whose values pass a test.
    pub fn ints_where(&self, test: impl Fn(i64) -> bool) -> u64 {
        filter!(bit, self.census.ints, test(self.values[bit]))
    }
}
