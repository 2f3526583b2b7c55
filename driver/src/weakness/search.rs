//! Asking whether a problem has an instance, where the answer is nearly always a small one.

use smallscope_translate::{Interrupt, Problem, is_satisfiable_within};

/// The solver's effort for one question, in conflicts: some tens of milliseconds.
const BUDGET: usize = 4000;
/// The numbers of objects that are tried before the whole scope.
const SMALL_SCOPES: [usize; 3] = [2, 4, 6];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Finding {
    Instance,
    NoInstance,
    /// There is none with up to this many objects of each type; past that the solver gave up.
    NoneUpTo(usize),
    Undecided,
}

pub(super) fn find(problem: &Problem, interrupt: &Interrupt) -> Finding {
    let open_scopes = problem.scope.sigs.iter().filter(|sig| !sig.is_exact);
    let largest = open_scopes.map(|sig| sig.atoms).max().unwrap_or(0);
    let mut finding = Finding::Undecided;
    for atoms in SMALL_SCOPES
        .into_iter()
        .filter(|&atoms| atoms < largest)
        .chain([largest])
    {
        let mut smaller = problem.clone();
        for sig in smaller.scope.sigs.iter_mut().filter(|sig| !sig.is_exact) {
            sig.atoms = sig.atoms.min(atoms);
        }
        match is_satisfiable_within(&smaller, BUDGET, interrupt) {
            Ok(true) => return Finding::Instance,
            Ok(false) => finding = Finding::NoneUpTo(atoms),
            Err(_) => return finding,
        }
    }
    Finding::NoInstance
}
