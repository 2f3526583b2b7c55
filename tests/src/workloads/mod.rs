//! The work that the benchmark times, each piece done by smallscope and by its peers.
//!
//! A hand-written peer chooses a flat plan, and builds a fresh value from it, of the type that
//! smallscope builds.

mod binary_tree;
mod binomial_heap;
mod demos;
mod disjoint_sets;
mod fibonacci_heap;
mod forests;
mod graphs;
mod heap_array;
mod red_black_tree;
mod rings;
mod search_tree;
mod shapes;
#[cfg(test)]
mod tests;

use std::hint::black_box;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::ptr::NonNull;

use exhaustigen::Gen;
use smallscope::{Inputs, Relational, Scalar};
use smallscope_plan::settings::{Settings, SpecSource, sealed::IntoLiteral};
use smallscope_runtime::Converter;
use smallscope_translate::Problem;

use crate::engine;

pub const WORKLOADS: [Workload; 13] = [
    binary_tree::WORKLOAD,
    search_tree::WORKLOAD,
    red_black_tree::WORKLOAD,
    demos::MERGE_SORT,
    demos::REMOVE,
    rings::DOUBLY_LINKED_LIST,
    binomial_heap::WORKLOAD,
    fibonacci_heap::WORKLOAD,
    disjoint_sets::WORKLOAD,
    heap_array::WORKLOAD,
    rings::SORTED_LIST,
    graphs::GRAPHS,
    graphs::DAGS,
];

pub struct Workload {
    pub name: &'static str,
    /// `{}` stands for the size.
    pub title: &'static str,
    pub size: usize,

    pub korat: Option<KoratExample>,
    pub ours: fn(usize) -> Box<dyn Posed>,
    /// With exhaustigen: one candidate, which is tallied if it is valid.
    pub candidate: fn(usize, &mut Gen, &mut Tally),
    /// With a generator of valid plans only.
    pub generate: fn(usize, &mut Tally),
}

pub struct KoratExample {
    /// Within the package `korat.examples`.
    pub class: &'static str,
    pub bounds: fn(usize) -> Vec<usize>,
}

/// A workload as smallscope is given it.
pub trait Posed {
    /// Builds every instance on this thread, and counts them.
    fn run(self: Box<Self>) -> u64;
    fn problem(&self) -> Problem;
}

/// Every valid `T`. The settings repeat those of `inputs`, for the column that needs the bare CNF.
struct Structures<T> {
    inputs: Inputs<T>,
    settings: Settings,
}

impl<T: Relational> Structures<T> {
    fn scope_of(mut self, name: &str, scope: usize) -> Self {
        self.settings.scopes.push((name.to_owned(), scope));
        self.inputs = self.inputs.scope_of(name, scope);
        self
    }

    fn values(mut self, name: &str, values: impl IntoIterator<Item: Scalar> + Clone) -> Self {
        let literals = values.clone().into_iter().map(IntoLiteral::into_literal);
        self.settings
            .values
            .push((name.to_owned(), literals.collect()));
        self.inputs = self.inputs.values(name, values);
        self
    }
}

impl<T: Relational> Posed for Structures<T> {
    fn run(self: Box<Self>) -> u64 {
        let mut tally = Tally::default();
        for input in self.inputs {
            tally.take(input.unwrap_or_else(|why| panic!("{why}")));
        }
        tally.0
    }

    fn problem(&self) -> Problem {
        let converter = Converter::<T>::new("self").expect("its types are supported");
        engine::problem_of(converter.schema(), &self.settings)
    }
}

/// Counts values, which the optimiser must assume are used.
#[derive(Default)]
pub struct Tally(u64);

impl Tally {
    fn take<T>(&mut self, value: T) {
        black_box(value);
        self.0 += 1;
    }
}

impl Workload {
    pub fn named(name: &str) -> &'static Self {
        let found = WORKLOADS.iter().find(|workload| workload.name == name);
        found.unwrap_or_else(|| panic!("no workload is named `{name}`"))
    }

    pub fn title_at(&self, size: usize) -> String {
        self.title.replace("{}", &size.to_string())
    }

    pub fn by_smallscope(&self, size: usize) -> u64 {
        (self.ours)(size).run()
    }

    /// It builds no Rust value.
    pub fn by_blocking(&self, size: usize) -> u64 {
        let mut tally = Tally::default();
        for layer in engine::layers_of((self.ours)(size).problem()) {
            layer.for_each_tuples_by_blocking(|tuples| {
                tally.take(tuples);
                ControlFlow::Continue(())
            });
        }
        tally.0
    }

    pub fn by_filter(&self, size: usize) -> u64 {
        let (mut choices, mut tally) = (Gen::new(), Tally::default());
        while !choices.done() {
            (self.candidate)(size, &mut choices, &mut tally);
        }
        tally.0
    }

    pub fn by_generator(&self, size: usize) -> u64 {
        let mut tally = Tally::default();
        (self.generate)(size, &mut tally);
        tally.0
    }
}

fn spec_path(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join(format!("specs/structures/{name}.als"))
}

fn inputs<T: Relational>(spec: &str, scope: usize) -> Structures<T> {
    Structures {
        inputs: Inputs::new()
            .spec(spec_path(spec))
            .pre("repOk")
            .scope(scope),
        settings: Settings {
            spec: Some(SpecSource::File(spec_path(spec))),
            pres: vec!["repOk".to_owned()],
            scope,
            ..Settings::default()
        },
    }
}

/// `length` numbers, each below `bound`.
fn any_word(choices: &mut Gen, length: usize, bound: usize) -> Vec<usize> {
    (0..length).map(|_| choices.r#gen(bound - 1)).collect()
}

/// Every word of `length` numbers in which each is among the `options` after those before it.
fn for_each_word<I: Iterator<Item = usize>>(
    length: usize,
    options: impl Fn(&[usize]) -> I,
    mut visit: impl FnMut(&[usize]),
) {
    fn extend<I: Iterator<Item = usize>>(
        word: &mut [usize],
        filled: usize,
        options: &impl Fn(&[usize]) -> I,
        visit: &mut impl FnMut(&[usize]),
    ) {
        if filled == word.len() {
            return visit(word);
        }
        for option in options(&word[..filled]) {
            word[filled] = option;
            extend(word, filled + 1, options, visit);
        }
    }
    extend(&mut vec![0; length], 0, &options, &mut visit);
}

fn allocate<T>(node: T) -> NonNull<T> {
    NonNull::from(Box::leak(Box::new(node)))
}
