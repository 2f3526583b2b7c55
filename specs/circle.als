-- A circular list with an inline sentinel. The Rust types supply the signatures Circle and Node.

fun nodes[list: Circle]: set Node { list.sentinel.^next - list.sentinel }

pred isCircle[list: Circle] {
  all n: list.sentinel.*next | n.next.prev = n
}

pred oneSentinel[list: Circle] {
  list.sentinel.is_sentinel = True and no list.sentinel.item
  all n: nodes[list] | n.is_sentinel = False and some n.item
}

pred repOk[list: Circle] {
  isCircle[list]
  oneSentinel[list]
}

pred pushPost[list: Circle, e: Int] {
  after list.sentinel.prev.item = e
  (list.sentinel.prev.prev)' = list.sentinel.prev
  (nodes[list] - list.sentinel.prev)' = nodes[list]
}

pred popPost[list: Circle, result: lone Int] {
  result = list.sentinel.next.item
  (nodes[list])' = nodes[list] - list.sentinel.next
}

pred bothOk[list, other: Circle] { repOk[list] and repOk[other] }

pred appendPost[list: Circle, other: Circle] {
  (nodes[list])' = nodes[list] + nodes[other]
  after no nodes[other]
  -- the other's nodes follow the last one
  some nodes[other] => (list.sentinel.prev).(next') = other.sentinel.next
}
