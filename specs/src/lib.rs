//! Internal to smallscope: the Alloy specifications of its demos.

/// A spec with its path in the repository.
#[derive(Clone, Copy, Debug)]
pub struct Spec {
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! spec {
    ($file:literal) => {
        Spec {
            name: concat!("specs/", $file),
            text: include_str!(concat!("../", $file)),
        }
    };
}

pub const LIST: Spec = spec!("list.als");
pub const LIST_PAPER: Spec = spec!("list_paper.als");
pub const RBTREE: Spec = spec!("rbtree.als");
pub const CONFERENCE: Spec = spec!("conference.als");
pub const DLIST: Spec = spec!("dlist.als");
pub const AVL: Spec = spec!("avl.als");
pub const BST: Spec = spec!("bst.als");
pub const DATE: Spec = spec!("date.als");
pub const MATRIX: Spec = spec!("matrix.als");
pub const POLYNOMIAL: Spec = spec!("polynomial.als");
pub const BTREE: Spec = spec!("btree.als");
pub const EXPR: Spec = spec!("expr.als");
pub const HEAP: Spec = spec!("heap.als");
pub const CIRCLE: Spec = spec!("circle.als");
pub const DEQUE: Spec = spec!("deque.als");
pub const FOREST: Spec = spec!("forest.als");
pub const LRU: Spec = spec!("lru.als");
pub const RCTREE: Spec = spec!("rctree.als");
pub const UNION_FIND: Spec = spec!("union_find.als");
pub const INS: Spec = spec!("ins.als");
pub const META: Spec = spec!("meta.als");
pub const POSIX: Spec = spec!("posix.als");
