-- `util/sequniv` for checks of Rust code, where a sequence has no greatest length. Each function
-- means what it does there with a large enough `seq/Int`, but never lists that set.
module util/sequniv

-- Relates `i + distance` to each `i` of `indices`.
private fun moved[indices: set Int, distance: Int]: Int -> Int {
  ~{ from: indices, to: plus[from, distance] | 0 <= to }
}
private fun below[s: Int -> univ, at: Int]: set Int { { i: inds[s] | some j: at | i < j } }
private fun above[s: Int -> univ, at: Int]: set Int { { i: inds[s] | some j: at | j < i } }

pred isSeq[s: Int -> univ] { all i: inds[s] | lone i.s and 0 <= i and i < #inds[s] }
pred isEmpty[s: Int -> univ] { no s }
pred hasDups[s: Int -> univ] { some e: elems[s] | not lone s.e }

fun inds[s: Int -> univ]: set Int { s.univ }
fun elems[s: Int -> univ]: set Int.s { Int.s }
fun lastIdx[s: Int -> univ]: lone Int { max[inds[s]] }
fun afterLastIdx[s: Int -> univ]: lone Int { min[{ i: Int | 0 <= i and i <= #s } - inds[s]] }
fun first[s: Int -> univ]: lone Int.s { 0.s }
fun last[s: Int -> univ]: lone Int.s { lastIdx[s].s }

fun indsOf[s: Int -> univ, e: univ]: set Int { s.e }
fun idxOf[s: Int -> univ, e: univ]: lone Int { min[s.e] }
fun lastIdxOf[s: Int -> univ, e: univ]: lone Int { max[s.e] }

fun rest[s: Int -> univ]: s { moved[inds[s], -1].s }
fun butlast[s: Int -> univ]: s { (inds[s] - lastIdx[s]) <: s }
fun setAt[s: Int -> univ, at: Int, e: univ]: s + seq/Int -> e { s ++ at -> e }
fun add[s: Int -> univ, e: univ]: s + seq/Int -> e { s + afterLastIdx[s] -> e }
fun delete[s: Int -> univ, at: Int]: s { below[s, at] <: s + moved[above[s, at], -1].s }
fun insert[s: Int -> univ, at: Int, e: univ]: s + seq/Int -> e {
  below[s, at] <: s + { i: at | 0 <= i } -> e + moved[at + above[s, at], 1].s
}
fun append[front, back: Int -> univ]: front + back { front + moved[inds[back], #front].back }
fun subseq[s: Int -> univ, start, end: Int]: s {
  moved[inds[s] - above[s, end], negate[start]].s
}
