-- rmdir, chdir, chmod and umask, for the owner of every file. The Rust types supply Tree, Entry
-- and Access. Entries are named by numbers, 0 is the root, and a mode is a sequence of three
-- digits, the owner's first.

-- umask takes no path and gives no error, so it needs these declared.
sig Path { is_absolute: Bool, parts: seq Step, ends_in_slash: Bool }
abstract sig Step {}
sig Dot, DotDot extends Step {}
sig Down extends Step { f0: Int }
enum Errno { EACCES, EEXIST, EINVAL, ENOENT, ENOTDIR, ENOTEMPTY }

let when[condition, errors] = (condition => errors else none)

// Trees

fun names[t: Tree]: set Int { t.entries.Entry }
fun directories[t: Tree]: set Int { t.entries.is_directory.True }
fun up[t: Tree]: Int -> Int { t.entries.parent }
fun modes[t: Tree]: Int -> Int -> Access { t.entries.mode }
fun depth[t: Tree, n: Int]: Int { #n.^(up[t]) }
fun digits[owner, group, others: Access]: Int -> Access { 0 -> owner + 1 -> group + 2 -> others }

pred maySearch[t: Tree, n: lone Int] { modes[t][n][0] in X + WX + RX + RWX }
pred mayWrite[t: Tree, n: lone Int] { modes[t][n][0] in W + WX + RW + RWX }

pred isTree[t: Tree] {
  0 + t.cwd in directories[t]
  no up[t][0]
  all n: names[t] - 0 | one up[t][n] and up[t][n] in directories[t] and up[t][n] < n
  -- names mean nothing, so they have no gaps, and directories come first
  all n: names[t] | n < #names[t]
  all d: directories[t] | d < #directories[t]
}

// Resolving a path. `taken` holds the positions of its first few steps.

fun start[t: Tree, p: Path]: Int { p.is_absolute = True => 0 else t.cwd }
fun ahead[p: Path, i: Int]: set Int { { j: inds[p.parts] | j < i } }

fun level[t: Tree, p: Path, taken: set Int]: Int {
  minus[plus[depth[t, start[t, p]], #(taken & p.parts.Down)], #(taken & p.parts.DotDot)]
}

-- The name last entered at that level, or else the start's ancestor there.
fun reached[t: Tree, p: Path, taken: set Int]: lone Int {
  let entered = { i: taken & p.parts.Down | level[t, p, ahead[p, i] + i] = level[t, p, taken] } |
    some entered => p.parts[max[entered]].f0
    else { n: start[t, p].*(up[t]) | depth[t, n] = level[t, p, taken] }
}

fun target[t: Tree, p: Path]: lone Int { reached[t, p, inds[p.parts]] }

fun stepError[t: Tree, p: Path, i: Int]: lone Errno {
  let from = reached[t, p, ahead[p, i]], name = p.parts[i].f0 |
    from !in directories[t] => ENOTDIR
    else !maySearch[t, from] => EACCES
    else name !in up[t].from => ENOENT
    else none
}

fun walkError[t: Tree, p: Path]: lone Errno {
  let stuck = { i: inds[p.parts] | some stepError[t, p, i] } |
    some stuck => stepError[t, p, min[stuck]]
    else when[no p.parts and p.is_absolute = False, ENOENT]
}

fun pathError[t: Tree, p: Path]: lone Errno {
  some walkError[t, p] => walkError[t, p]
  else when[p.ends_in_slash = True and target[t, p] !in directories[t], ENOTDIR]
}

pred staysInTree[t: Tree, p: Path] {
  all i: inds[p.parts] | level[t, p, ahead[p, i] + i] >= 0
  p.ends_in_slash = True => some p.parts
}

// Outcomes

pred keepsEntries[t: Tree, kept: set Int] {
  (names[t])' = kept
  (directories[t])' = kept & directories[t]
  (up[t])' = kept <: up[t]
}

pred keepsFiles[t: Tree] { keepsEntries[t, names[t]] and (modes[t])' = modes[t] }
pred keepsCwd[t: Tree] { (t.cwd)' = t.cwd }
pred keepsUmask[t: Tree] { (t.umask)' = t.umask }

pred failureChangesNothing[t: Tree, result: lone Errno] {
  some result => keepsFiles[t] and keepsCwd[t] and keepsUmask[t]
}

-- If several apply, the call may give any of them.
fun rmdirErrors[t: Tree, p: Path]: set Errno {
  let n = target[t, p], final = last[p.parts] |
    some walkError[t, p] => walkError[t, p]
    else when[final !in Down, EINVAL]
      + when[n !in directories[t], ENOTDIR]
      + when[some up[t].n, ENOTEMPTY + EEXIST]
      + when[!mayWrite[t, up[t][n]], EACCES]
}

pred rmdirPost[t: Tree, p: Path, result: lone Errno] {
  -- gives the right error, or none
  some result => result in rmdirErrors[t, p] else no rmdirErrors[t, p]
  failureChangesNothing[t, result]
  -- success removes just that directory
  no result => let kept = names[t] - target[t, p] {
    keepsEntries[t, kept] and (modes[t])' = kept <: modes[t] and keepsCwd[t] and keepsUmask[t]
  }
}

fun chdirError[t: Tree, p: Path]: lone Errno {
  some pathError[t, p] => pathError[t, p]
  else target[t, p] !in directories[t] => ENOTDIR
  else when[!maySearch[t, target[t, p]], EACCES]
}

pred chdirPost[t: Tree, p: Path, result: lone Errno] {
  -- gives the right error, or none
  result = chdirError[t, p]
  failureChangesNothing[t, result]
  -- success changes just the working directory
  no result => (t.cwd)' = target[t, p] and keepsFiles[t] and keepsUmask[t]
}

pred chmodPost[t: Tree, p: Path, new: seq Access, result: lone Errno] {
  -- gives the right error, or none
  result = pathError[t, p]
  failureChangesNothing[t, result]
  -- success changes just that mode
  no result => {
    (modes[t])' = modes[t] ++ target[t, p] -> new
    keepsEntries[t, names[t]] and keepsCwd[t] and keepsUmask[t]
  }
}

pred umaskPost[t: Tree, new, result: seq Access] {
  -- returns the old mask
  result = t.umask
  -- masks new files with the new one
  (t.umask)' = new
  -- changes nothing else
  keepsFiles[t] and keepsCwd[t]
}

// Inputs. Each costs dozens of system calls, so these leave out combinations that add little.

fun usualMode: Int -> Access { digits[RWX, RX, RX] }
fun usualUmask: Int -> Access { digits[Nothing, W, W] }
fun restricted[t: Tree]: set Int { { n: names[t] | modes[t][n] != usualMode } }

pred oneOwnerMayHaveOnly[t: Tree, access: set Access] {
  lone restricted[t]
  all n: restricted[t] | some owner: access | modes[t][n] = digits[owner, RX, RX]
}

pred pathInTree[t: Tree, p: Path] {
  isTree[t]
  staysInTree[t, p]
  t.umask = usualUmask
  -- it is no longer than the deepest tree of that size
  #p.parts < #names[t]
  -- it has the tree's names, in or out of place, or else is the one name 0, which no directory holds
  Down.f0 in names[t] and (0 in Down.f0 => one p.parts)
  -- an absolute path is tried from one directory
  p.is_absolute = True => t.cwd = max[directories[t]]
  -- a slash ends only a relative path, after a name
  p.ends_in_slash = True => p.is_absolute = False and last[p.parts] in Down
}

pred rmdirPre[t: Tree, p: Path] {
  pathInTree[t, p]
  oneOwnerMayHaveOnly[t, RW + RX] and restricted[t] in directories[t]
  -- POSIX leaves open what becomes of the root and the working directory
  p.is_absolute = True => some p.parts
  no last[p.parts].f0 & (t.cwd - 0)
}

pred chdirPre[t: Tree, p: Path] {
  pathInTree[t, p]
  oneOwnerMayHaveOnly[t, RW] and restricted[t] in directories[t]
}

pred chmodPre[t: Tree, p: Path, new: seq Access] {
  pathInTree[t, p]
  oneOwnerMayHaveOnly[t, RW + WX]
  t.cwd = 0
  -- every mode is tried on a bare root, and one mode everywhere
  new = digits[R, W, X] or one names[t] and no restricted[t] and p.is_absolute = True
}

pred umaskPre[t: Tree, new: seq Access] {
  isTree[t] and no restricted[t]
  -- every mask is set over a bare root, and elsewhere one replaces a mask of three equal digits
  t.umask = usualUmask and one names[t] or new = digits[R, W, X] and one Int.(t.umask)
}
