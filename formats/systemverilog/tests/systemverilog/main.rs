//! Designs through the real pyslang, judged by a bounded search and by Icarus Verilog.

mod assertions;
mod clocks;
mod designs;
mod dialect;
mod language;
mod names;
mod random;
mod refusals;
mod search;
mod semantics;
mod words;

use vouch_circuits::{Circuit, PropertyId, Section};
use vouch_systemverilog::names::triggered_by;
use vouch_systemverilog::{Design, Error, Options, Property};
use vouch_test_kit::Sandbox;

/// Deep enough for every design here to fail, if it can.
const STEPS: usize = 10;

/// Reads the first of these files.
fn read_files(files: &[(&str, &str)], options: &Options) -> Result<Design, Error> {
    let sandbox = Sandbox::with(files);
    vouch_systemverilog::read(&[sandbox.path(files[0].0)], options, |_| false)
}

#[track_caller]
fn read(text: &str) -> Design {
    let design = read_files(&[("top.sv", text)], &Options::default());
    design.unwrap_or_else(|error| panic!("{error}"))
}

fn circuit(design: &Design) -> Circuit {
    design.bits().unwrap().circuit
}

/// The names of the properties that fail, or are reached, within [`STEPS`].
fn failing(design: &Design) -> Vec<String> {
    let circuit = circuit(design);
    let mut search = search::Search::new(&circuit, STEPS);
    let failing = circuit.properties().filter(|&id| search.fails(id));
    let name = |id: PropertyId| circuit.property_name(id).unwrap().to_owned();
    failing.map(name).collect()
}

/// Each label starts with what its statement should do: `holds_`, `fails_` or `unchecked_`.
#[track_caller]
fn assert_labels(text: &str) -> Design {
    let design = read(text);
    assert_verdicts(&design, text);
    design
}

#[track_caller]
fn assert_verdicts(design: &Design, text: &str) {
    let failing = failing(design);
    let is_checked = |section| matches!(section, Section::Bad | Section::Justice);
    let is_asked = |it: &&Property| is_checked(it.section) && triggered_by(&it.name).is_none();
    let checked = design.properties.iter().filter(is_asked);
    let verdict = |name| {
        if failing.contains(name) {
            "fails_"
        } else {
            "holds_"
        }
    };
    let mut found = Vec::from_iter(checked.map(|it| (verdict(&it.name), &it.name)));
    found.extend(design.unchecked.iter().map(|it| ("unchecked_", &it.name)));
    let wrong = Vec::from_iter(
        found
            .iter()
            .filter(|(verdict, name)| !name.contains(verdict)),
    );
    assert!(wrong.is_empty(), "{wrong:?}");
    for word in text
        .split_whitespace()
        .filter_map(|word| word.strip_suffix(':'))
    {
        let is_label = ["holds_", "fails_", "unchecked_"]
            .iter()
            .any(|it| word.starts_with(it));
        assert!(
            !is_label || found.iter().any(|(_, name)| name.contains(word)),
            "{word} is lost"
        );
    }
}
