-- Trees in an arena. An index is the node that it refers to, whatever integer Rust has for it.

pred repOk[forest: Forest] { no n: forest.nodes.elems | n in n.^parent }

pred addPost[forest: Forest, above: lone Node, result: Node] {
  -- the result is the one new node
  forest.nodes' = forest.nodes.add[result]
  result.parent' = above
}

pred rootPost[id: Node, result: Node] {
  result in id.*parent
  no result.parent'
}
