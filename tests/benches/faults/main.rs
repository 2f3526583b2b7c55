//! How many of cargo-mutants' faults in the list and the red-black tree each scope catches.

mod mutants;
mod package;

use std::io;

use clap::Parser;
use smallscope_tests::measure::{print_header, print_row};

use mutants::{Mutant, Subject};

#[derive(Parser)]
struct Args {
    /// Print the tables of the last run again
    #[arg(long)]
    again: bool,
    /// List the mutants that are caught too
    #[arg(long)]
    all: bool,
    /// Cargo passes it.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> io::Result<()> {
    let args = Args::parse();
    if !args.again && !mutants::is_installed() {
        eprintln!("skipped: this benchmark needs `cargo install --locked cargo-mutants`");
        return Ok(());
    }
    let package = package::assemble()?;
    let mut subjects = Vec::new();
    for name in ["list", "rbtree"] {
        if !args.again {
            mutants::run(&package, name)?;
        }
        subjects.push(mutants::read(&package, name)?);
    }
    print_shares(&subjects);
    print_mutants(&subjects, args.all);
    Ok(())
}

fn print_shares(subjects: &[Subject]) {
    let names = subjects.iter().map(|subject| subject.name);
    print_header(&Vec::from_iter(["Mutants"].into_iter().chain(names)));
    let row = |title: &str, cell: &dyn Fn(&Subject) -> String| {
        let cells = subjects.iter().map(cell);
        print_row(&Vec::from_iter([title.to_owned()].into_iter().chain(cells)));
    };
    row("Do not compile", &|subject| subject.unviable.to_string());
    row("Viable", &|subject| subject.viable.len().to_string());
    let scopes = subjects.iter().map(|subject| subject.largest_scope);
    for scope in 1..=scopes.max().unwrap_or(0) {
        let is_caught = |mutant: &Mutant| mutant.scope.is_some_and(|least| least <= scope);
        row(
            &format!("Caught at scope {scope}"),
            &|subject| match scope <= subject.largest_scope {
                true => share(subject, is_caught),
                false => "not run".to_owned(),
            },
        );
    }
}

fn share(subject: &Subject, is_caught: impl Fn(&Mutant) -> bool) -> String {
    let caught = subject
        .viable
        .iter()
        .filter(|&mutant| is_caught(mutant))
        .count();
    format!(
        "{caught} ({:.0}%)",
        100.0 * caught as f64 / subject.viable.len() as f64
    )
}

fn print_mutants(subjects: &[Subject], wants_all: bool) {
    print_header(&["Mutant", "Least scope", "Failure there"]);
    let number = |number: Option<u64>| number.map_or("survives".to_owned(), |at| at.to_string());
    for mutant in subjects.iter().flat_map(|subject| &subject.viable) {
        if wants_all || mutant.scope.is_none() {
            print_row(&[
                format!("`{}`", mutant.name.replace('|', r"\|")),
                number(mutant.scope),
                mutant.failure.clone().unwrap_or_default(),
            ]);
        }
    }
}
