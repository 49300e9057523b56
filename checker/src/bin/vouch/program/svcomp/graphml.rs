//! SV-COMP's witness automata, in GraphML 1.0.

use std::collections::BTreeMap;

use vouch_source::printable;
use vouch_source::text::for_markup;

use super::invariants::LoopInvariant;
use super::{Content, Witness, architecture};
use crate::program::harness::literal;
use crate::program::path::ErrorPath;

/// Each key with what it is for and its type.
const KEYS: &[(&str, &str, &str)] = &[
    ("witness-type", "graph", "string"),
    ("sourcecodelang", "graph", "string"),
    ("producer", "graph", "string"),
    ("specification", "graph", "string"),
    ("programfile", "graph", "string"),
    ("programhash", "graph", "string"),
    ("architecture", "graph", "string"),
    ("creationtime", "graph", "string"),
    ("entry", "node", "boolean"),
    ("violation", "node", "boolean"),
    ("invariant", "node", "string"),
    ("invariant.scope", "node", "string"),
    ("startline", "edge", "int"),
    ("control", "edge", "string"),
    ("enterLoopHead", "edge", "boolean"),
    ("assumption", "edge", "string"),
    ("assumption.resultfunction", "edge", "string"),
];

pub(super) fn write(witness: &Witness) -> String {
    let (kind, automaton) = match &witness.content {
        Content::Violation(path) => ("violation_witness", violation(path)),
        Content::Correctness(invariants) => ("correctness_witness", correctness(invariants)),
    };
    let mut text = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
        <graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\" \
        xmlns:xsi=\"http://www.w3.org/2001/XMLSchema-instance\">\n"
        .to_owned();
    for (key, domain, kind) in KEYS {
        let default = if *kind == "boolean" {
            "<default>false</default>"
        } else {
            ""
        };
        text += &format!(
            " <key id=\"{key}\" for=\"{domain}\" attr.name=\"{key}\" attr.type=\"{kind}\">{default}</key>\n"
        );
    }
    text += " <graph edgedefault=\"directed\">\n";
    let source = &witness.task.source;
    for pair in [
        ("witness-type", kind),
        ("sourcecodelang", "C"),
        ("producer", concat!("Vouch ", env!("CARGO_PKG_VERSION"))),
        ("specification", &witness.specification),
        ("programfile", &printable(&source.name)),
        ("programhash", &source.sha256),
        ("architecture", architecture(witness.c.data_model)),
        ("creationtime", &witness.time),
    ] {
        text += &format!("  {}\n", data(&[pair]));
    }
    text + &node(0, &[("entry", "true")]) + &automaton + " </graph>\n</graphml>\n"
}

/// A chain through the inputs, which leave the run no other choice.
fn violation(path: &ErrorPath) -> String {
    let (mut text, mut last) = (String::new(), 0);
    for input in path.inputs.iter().filter(|input| input.position.file == 0) {
        let assumption = format!("\\result == {};", literal(&input.value, input.signed));
        let guards = [
            ("startline", &*input.position.line.to_string()),
            ("assumption", &assumption),
            ("assumption.resultfunction", &input.function),
        ];
        text += &(node(last + 1, &[]) + &edge(last, last + 1, &guards));
        last += 1;
    }
    let line = path.position.line.to_string();
    let guard = (path.position.file == 0).then_some(("startline", &*line));
    text + &node(last + 1, &[("violation", "true")]) + &edge(last, last + 1, guard.as_slice())
}

/// The automaton is in an invariant's node from the loop's head until its condition is decided.
fn correctness(invariants: &[LoopInvariant]) -> String {
    let mut loops_entered = BTreeMap::<u32, usize>::new();
    for &line in invariants.iter().flat_map(|own| &own.entered_from) {
        *loops_entered.entry(line).or_default() += 1;
    }
    let mut text = String::new();
    for (id, invariant) in (1..).zip(invariants) {
        let facts = [
            ("invariant", &*invariant.text),
            ("invariant.scope", &invariant.function),
        ];
        text += &node(id, &facts);
        for line in &invariant.entered_from {
            if loops_entered[line] == 1 {
                let guards = [("startline", &*line.to_string()), ("enterLoopHead", "true")];
                text += &edge(0, id, &guards);
            }
        }
        for way in ["condition-true", "condition-false"] {
            text += &edge(id, 0, &[("control", way)]);
        }
    }
    text
}

fn node(id: usize, pairs: &[(&str, &str)]) -> String {
    format!("  <node id=\"q{id}\">{}</node>\n", data(pairs))
}

fn edge(from: usize, to: usize, pairs: &[(&str, &str)]) -> String {
    format!(
        "  <edge source=\"q{from}\" target=\"q{to}\">{}</edge>\n",
        data(pairs)
    )
}

fn data(pairs: &[(&str, &str)]) -> String {
    let element = |(key, value): &(&str, &str)| {
        // A specification has a line for each property.
        let lines: Vec<String> = value.lines().map(for_markup).collect();
        format!("<data key=\"{key}\">{}</data>", lines.join("\n"))
    };
    pairs.iter().map(element).collect()
}
