//! The demos of runtime contracts and of fault injection. Their scope is the size of a structure.

use alloy_lite::words::count;
use smallscope::{Error, Report};
use smallscope_report::{Context, SpecFile, Summary};
use smallscope_subjects::contracts::{Injection, SPEC, TreeContract};

use super::catalog::Request;

const TREES: usize = 3;
const MAX_NODES: usize = 100_000;
const MAX_INJECTED: usize = 1_000;

pub fn on_trees(request: &Request, subject: &TreeContract) -> Result<Report, Error> {
    let nodes = size(request, MAX_NODES)?;
    let contract = (subject.contract)(request.name);
    let (mut inputs, mut counterexamples) = (0, Vec::new());
    for seed in (0..TREES).take_while(|_| !request.interrupt.is_raised()) {
        counterexamples.extend((subject.judge)(&contract, nodes, seed)?.err());
        inputs += 1;
    }
    let (name, text) = (SPEC.name.to_owned(), SPEC.text.to_owned());
    Ok(request.report(Summary {
        inputs,
        failed: counterexamples.len() as u64,
        complete: inputs == TREES as u64,
        details: Some(format!(
            "{} {} with {}; a contract judges only the values that it is given",
            subject.description,
            count(inputs, "tree"),
            count(nodes as u64, "node")
        )),
        counterexamples,
        context: Some(Context {
            files: vec![SpecFile { name, text }],
            integers: vec![0.to_string()],
            strings: Vec::new(),
            max_seq: 1,
        }),
        ..Summary::default()
    }))
}

pub fn inject(request: &Request, injection: Injection) -> Result<Report, Error> {
    let size = size(request, MAX_INJECTED)?;
    injection(request.name, size, &|check| request.set_up(check))
}

fn size(request: &Request, limit: usize) -> Result<usize, Error> {
    let Request { name, scope, .. } = *request;
    if (1..=limit).contains(&scope) {
        return Ok(scope);
    }
    Err(Error::new(format!(
        "the scope of {name} is from 1 to {limit}, and cannot be {scope}"
    )))
}
