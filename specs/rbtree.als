-- A set of keys in a red-black tree with parent links.
-- The Rust types supply the signatures Tree, Node and Color.

fun child: Node -> Node { left + right }
fun nodes[tree: Tree]: set Node { tree.root.*child }
fun keys[tree: Tree]: set Int { nodes[tree].key }
fun blackDepth[n: Node]: Int { #(n.*parent & color.Black) }

-- With these links no node has two parents, and so none lies on a cycle.
pred parentLinks[tree: Tree] {
  no tree.root.parent
  parent = ~child
  no left & right
}

pred ordered[tree: Tree] {
  all n: nodes[tree] {
    all smaller: n.left.*child | smaller.key < n.key
    all larger: n.right.*child | larger.key > n.key
  }
}

pred blackRoot[tree: Tree] { tree.root.color in Black }

pred noRedUnderRed[tree: Tree] { (nodes[tree] & color.Red).child.color in Black }

pred equalBlackDepths[tree: Tree] {
  all a, b: nodes[tree] - (left.Node & right.Node) | blackDepth[a] = blackDepth[b]
}

pred lenIsCount[tree: Tree] { tree.len = #nodes[tree] }

pred repOk[tree: Tree] {
  parentLinks[tree]
  ordered[tree]
  blackRoot[tree]
  noRedUnderRed[tree]
  equalBlackDepths[tree]
  lenIsCount[tree]
}

pred keyAdded[tree: Tree, k: Int] { (keys[tree])' = keys[tree] + k }
pred keyRemoved[tree: Tree, k: Int] { (keys[tree])' = keys[tree] - k }
pred saysIfNew[tree: Tree, k: Int, result: Bool] { result = True <=> k !in keys[tree] }
pred saysIfFound[tree: Tree, k: Int, result: Bool] { result = True <=> k in keys[tree] }

pred insertPost[tree: Tree, k: Int, result: Bool] {
  keyAdded[tree, k]
  saysIfNew[tree, k, result]
}

pred removePost[tree: Tree, k: Int, result: Bool] {
  keyRemoved[tree, k]
  saysIfFound[tree, k, result]
}
