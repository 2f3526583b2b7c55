//! Translating the specs in `tests/specs`.

use std::path::Path;
use std::sync::Arc;

use alloy_lite::Document;
use smallscope_plan::settings::Settings;
use smallscope_plan::{Mode, Plan};
use smallscope_runtime::Schema;
use smallscope_translate::{Enumeration, Interrupt, Layer, Problem};

/// Every size of a command, translated.
pub fn layers(spec: &str, command: &str) -> Vec<Layer> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("specs/{spec}.als"));
    let model = Arc::new(
        Document::read(&path)
            .and_then(|document| document.resolve())
            .unwrap_or_else(|error| panic!("{error}")),
    );
    let command = model
        .commands
        .iter()
        .find(|found| found.label == command)
        .expect("the spec has the command");
    layers_of(Problem::of_command(&model, command)).collect()
}

/// The first command of a spec.
pub fn first_problem(text: &str) -> Problem {
    let model = alloy_lite::load("spec.als", text).unwrap_or_else(|error| panic!("{error}"));
    let model = Arc::new(model);
    Problem::of_command(&model, &model.commands[0])
}

/// The inputs of a check of a function with these types.
pub fn problem_of(schema: &Schema, settings: &Settings) -> Problem {
    let plan = Plan::new(schema, settings, Mode::Call);
    plan.unwrap_or_else(|error| panic!("{error}")).problem
}

/// Every size, translated when its turn comes.
pub fn layers_of(problem: Problem) -> impl Iterator<Item = Layer> {
    let enumeration = Enumeration::new(problem).expect("the command is within the limits");
    let sizes = enumeration.sizes();
    let layer = move |size| {
        enumeration
            .layer(size, &Interrupt::default())
            .expect("the command is within the limits")
    };
    sizes.map(layer)
}
