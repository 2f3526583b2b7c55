use alloc::boxed::Box;
use core::marker::PhantomData;

pub enum Unbalanced {}

pub struct Tree {
    pub root: Option<Box<Node>>,
    #[cfg(feature = "statistics")]
    pub born: std::time::Instant,
    #[cfg(all(debug_assertions, not(test)))]
    pub is_checked: bool,
    pub kind: PhantomData<Unbalanced>,
}

pub struct Node {
    pub left: Option<Box<Node>>,
    pub right: Option<Box<Self>>,
}
