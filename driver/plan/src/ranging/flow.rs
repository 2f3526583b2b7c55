//! Whether a relation may hold integers that neither state does.

/// Where the atoms of one column may come from, beside the states.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Source {
    /// From listing `Int`.
    pub listed: bool,
    /// From arithmetic or a literal.
    pub computed: bool,
}

impl Source {
    pub const LISTED: Self = Self {
        listed: true,
        computed: false,
    };
    pub const COMPUTED: Self = Self {
        listed: false,
        computed: true,
    };

    pub fn or(self, other: Self) -> Self {
        Self {
            listed: self.listed || other.listed,
            computed: self.computed || other.computed,
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Flow {
    pub columns: Vec<Source>,
    /// Whether it may hold `iden`, through which a join passes any atom.
    pub has_iden: bool,
}

impl Flow {
    pub fn of(source: Source, arity: usize) -> Self {
        Self {
            columns: vec![source; arity],
            has_iden: false,
        }
    }

    pub fn is_listed(&self) -> bool {
        self.columns.iter().any(|column| column.listed)
    }

    pub fn is_of_the_states(&self) -> bool {
        self.columns.iter().all(|own| *own == Source::default())
    }

    pub fn or(&self, other: &Self) -> Self {
        let pairs = self.columns.iter().zip(&other.columns);
        Self {
            columns: pairs.map(|(left, right)| left.or(*right)).collect(),
            has_iden: self.has_iden || other.has_iden,
        }
    }
}
