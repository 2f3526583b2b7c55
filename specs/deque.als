-- A queue in a ring buffer. `slots` has its items, from the front, wherever the ring starts.

pred pushPost[deque: Deque, item: Int] {
  -- the item goes last
  deque.slots' = deque.slots.add[item]
  -- the buffer is kept while it has room
  deque.slots_spare > 0 => deque.slots_spare' = minus[deque.slots_spare, 1]
}

pred popPost[deque: Deque, result: lone Int] {
  result = deque.slots.first
  deque.slots' = deque.slots.rest
}
