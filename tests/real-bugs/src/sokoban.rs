//! `RedBlackTree::insert` keeps a red-black tree of the keys.

use smallscope::{Check, Relational, assume};
use sokoban::node_allocator::SENTINEL;
use sokoban::red_black_tree::Color;
use sokoban::{NodeAllocatorMap, RedBlackTree};

use crate::with_spec;

const CAPACITY: usize = 16;

type Tree = RedBlackTree<u64, u64, CAPACITY>;
type Link = Option<Box<Node>>;

/// What the tree's public accessors show of a node.
#[derive(Relational)]
struct Node {
    key: u64,
    red: bool,
    left: Link,
    right: Link,
}

pub fn insert() -> Check {
    with_spec!(
        "sokoban.als",
        Check::new("RedBlackTree::insert", &["keys"], insert_all)
    )
    .post("isRedBlackTreeOf")
    .scope(5)
}

fn insert_all(keys: &[u64]) -> Link {
    assume!(keys.len() <= CAPACITY);
    let mut tree = Tree::new();
    for &key in keys {
        tree.insert(key, 0).expect("the tree has room");
    }
    observe(&tree, tree.root as _)
}

fn observe(tree: &Tree, address: u32) -> Link {
    (address != SENTINEL).then(|| {
        Box::new(Node {
            key: tree.get_node(address).key,
            red: tree.get_color(address) == Color::Red as u32,
            left: observe(tree, tree.get_left(address)),
            right: observe(tree, tree.get_right(address)),
        })
    })
}
