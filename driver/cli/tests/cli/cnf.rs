use std::process::Stdio;

use crate::support::{Done, Folder};

/// Tries every assignment of the DIMACS text.
fn models(dimacs: &str) -> usize {
    let mut lines = dimacs.lines().filter(|line| !line.starts_with('c'));
    let header: Vec<&str> = lines.next().unwrap().split(' ').collect();
    let literals = |line: &str| line.split(' ').map(|lit| lit.parse().unwrap()).collect();
    let clauses: Vec<Vec<i32>> = lines.map(literals).collect();
    assert_eq!(header[..2], ["p", "cnf"]);
    assert_eq!(header[3], clauses.len().to_string());
    let satisfies = |values: &u32| {
        let holds = |lit: &i32| *lit != 0 && (values >> (lit.abs() - 1) & 1 == 1) == (*lit > 0);
        clauses.iter().all(|clause| clause.iter().any(holds))
    };
    (0..1 << header[2].parse::<u32>().unwrap())
        .filter(satisfies)
        .count()
}

#[test]
fn the_models_of_the_cnf_are_the_instances() {
    let folder = Folder::with_spec("one sig A { f, g: lone A } run { some f + g } run { A != A }");
    let first = folder.call("cnf spec.als").exits(0).complains("first of 2");
    assert!(first.stdout.contains("in A.f"), "{}", first.stdout);
    assert_eq!(models(&first.stdout), 3);
    assert_eq!(models(&folder.call("cnf spec.als --command 1").stdout), 0);
}

#[test]
fn a_timeout_stops_only_what_is_unfinished() {
    let folder = Folder::with_spec("sig A { f: set A } run { some ^f } for 20");
    let whole = folder.call("cnf spec.als").exits(0);
    assert_eq!(folder.call("cnf spec.als --timeout 3600"), whole);
    assert_eq!(folder.call("cnf spec.als --timeout 0").exits(3).stdout, "");

    // The CNF is more than a pipe holds, and none of it is read until the process has ended.
    let mut command = folder.command("cnf spec.als --timeout 0.2");
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.wait().unwrap();
    let cut = Done::from(child.wait_with_output().unwrap());
    let cut = cut.exits(3).complains("the output is incomplete");
    assert!(cut.stdout.len() < whole.stdout.len());
}

#[test]
fn what_only_run_can_translate_is_written_with_witnesses() {
    let folder = Folder::with_spec(
        "sig A { f: set A } run { some a, b, c, d, e, g: A | a->b + c->d + e->g in f } for 20",
    );
    folder
        .call("cnf spec.als")
        .exits(2)
        .complains("`--witnesses`");
    let written = folder.call("cnf spec.als --witnesses").exits(0);
    assert!(written.stdout.contains("p cnf "));

    // Its one instance has two witnesses.
    let folder = Folder::with_spec("one sig A, B {} run { some x: A + B | some x }");
    assert_eq!(models(&folder.call("cnf spec.als").stdout), 1);
    assert_eq!(models(&folder.call("cnf spec.als --witnesses").stdout), 2);
}
