//! An ordered map in an AA tree. It derives nothing of smallscope's: the checks see only its methods.

pub(crate) mod checks;

use std::cmp::Ordering;

type Link<K, V> = Option<Box<Node<K, V>>>;

pub struct Map<K, V> {
    root: Link<K, V>,
}

/// A left child is one level lower than its parent. So is a right grandchild, at least.
struct Node<K, V> {
    key: K,
    value: V,
    level: u8,
    left: Link<K, V>,
    right: Link<K, V>,
}

impl<K, V> Default for Map<K, V> {
    fn default() -> Self {
        Self { root: None }
    }
}

impl<K: Ord + Copy, V> Map<K, V> {
    pub fn get(&self, key: K) -> Option<&V> {
        self.floor(key)
            .filter(|entry| entry.0 == key)
            .map(|entry| entry.1)
    }

    /// The entry with the greatest key that is at most `key`.
    pub fn floor(&self, key: K) -> Option<(K, &V)> {
        let (mut link, mut best) = (&self.root, None);
        while let Some(node) = link {
            match node.key <= key {
                true => (link, best) = (&node.right, Some((node.key, &node.value))),
                false => link = &node.left,
            }
        }
        best
    }

    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        insert(&mut self.root, key, value)
    }

    pub fn remove(&mut self, key: K) -> Option<V> {
        remove(&mut self.root, key, true)
    }

    /// Faulty: a node that takes over its successor's key keeps its own value.
    fn remove_keeping_the_value(&mut self, key: K) -> Option<V> {
        remove(&mut self.root, key, false)
    }

    /// Each key with its level, in order. That settles the tree's shape.
    pub fn levels(&self) -> Vec<(K, u8)> {
        fn add<K: Copy, V>(link: &Link<K, V>, levels: &mut Vec<(K, u8)>) {
            if let Some(node) = link {
                add(&node.left, levels);
                levels.push((node.key, node.level));
                add(&node.right, levels);
            }
        }
        let mut levels = Vec::new();
        add(&self.root, &mut levels);
        levels
    }
}

fn level<K, V>(link: &Link<K, V>) -> u8 {
    link.as_ref().map_or(0, |node| node.level)
}

/// Rotates a left child of the same level up.
fn skew<K, V>(link: &mut Link<K, V>) {
    if let Some(node) = link
        && let Some(mut left) = node.left.take_if(|left| left.level == node.level)
    {
        node.left = left.right.take();
        left.right = link.take();
        *link = Some(left);
    }
}

/// Lifts the middle one of three nodes of the same level.
fn split<K, V>(link: &mut Link<K, V>) {
    if let Some(node) = link
        && let Some(mut right) = node
            .right
            .take_if(|right| level(&right.right) == node.level)
    {
        node.right = right.left.take();
        (right.left, right.level) = (link.take(), right.level + 1);
        *link = Some(right);
    }
}

fn insert<K: Ord, V>(link: &mut Link<K, V>, key: K, value: V) -> Option<V> {
    let Some(node) = link else {
        *link = Some(Box::new(Node {
            key,
            value,
            level: 1,
            left: None,
            right: None,
        }));
        return None;
    };
    let old = match key.cmp(&node.key) {
        Ordering::Less => insert(&mut node.left, key, value),
        Ordering::Greater => insert(&mut node.right, key, value),
        Ordering::Equal => Some(std::mem::replace(&mut node.value, value)),
    };
    skew(link);
    split(link);
    old
}

fn remove<K: Ord + Copy, V>(link: &mut Link<K, V>, key: K, moves_the_value: bool) -> Option<V> {
    let node = link.as_mut()?;
    let removed = match (key.cmp(&node.key), &node.right) {
        (Ordering::Less, _) => remove(&mut node.left, key, moves_the_value),
        (Ordering::Greater, _) => remove(&mut node.right, key, moves_the_value),
        (Ordering::Equal, Some(right)) if node.left.is_some() => {
            node.key = std::iter::successors(Some(right), |own| own.left.as_ref())
                .last()?
                .key;
            let value = remove(&mut node.right, node.key, moves_the_value)?;
            Some(if moves_the_value {
                std::mem::replace(&mut node.value, value)
            } else {
                value
            })
        }
        (Ordering::Equal, _) => {
            let child = node.right.take();
            return std::mem::replace(link, child).map(|node| node.value);
        }
    };
    node.level = node
        .level
        .min(1 + level(&node.left).min(level(&node.right)));
    if let Some(right) = &mut node.right {
        right.level = right.level.min(node.level);
    }
    skew(link);
    let right = &mut link.as_mut()?.right;
    skew(right);
    if let Some(right) = right {
        skew(&mut right.right);
    }
    split(link);
    split(&mut link.as_mut()?.right);
    removed
}
