//! SV-COMP's witness automata, in GraphML 1.0.

use std::collections::BTreeMap;

use vouch_source::printable;

use super::content::{Witness, architecture};
use super::invariants::LoopInvariant;
use crate::PRODUCER;
use crate::programs::ErrorPath;
use crate::programs::harness::literal;
use crate::xml::Element;

const NAMESPACES: &[(&str, &str)] = &[
    ("xmlns", "http://graphml.graphdrawing.org/xmlns"),
    ("xmlns:xsi", "http://www.w3.org/2001/XMLSchema-instance"),
];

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

impl Witness<'_> {
    pub fn graphml(&self) -> String {
        let (kind, automaton) = match self.violation {
            Some(path) => ("violation_witness", violation(path)),
            None => ("correctness_witness", correctness(&self.invariants)),
        };
        let keys = KEYS.iter().map(|&(key, domain, kind)| {
            let attributes = [
                ("id", key),
                ("for", domain),
                ("attr.name", key),
                ("attr.type", kind),
            ];
            let default =
                (kind == "boolean").then(|| Element::new("default", &[]).with_text("false"));
            Element::new("key", &attributes).with_children(default)
        });
        let graph = Element::new("graph", &[("edgedefault", "directed")])
            .with_children(data(&[
                ("witness-type", kind),
                ("sourcecodelang", "C"),
                ("producer", PRODUCER),
                ("specification", &self.specification),
                ("programfile", &printable(&self.task.source.name)),
                ("programhash", &self.task.source.sha256),
                ("architecture", architecture(self.c.data_model)),
                ("creationtime", &self.time),
            ]))
            .with_children([node(0, &[("entry", "true")])])
            .with_children(automaton);
        Element::new("graphml", NAMESPACES)
            .with_children(keys.chain([graph]))
            .document("")
    }
}

/// A chain through the inputs, which leave the run no other choice.
fn violation(path: &ErrorPath) -> Vec<Element> {
    let (mut automaton, mut last) = (Vec::new(), 0);
    for input in path.inputs_in_main_file() {
        let assumption = format!("\\result == {};", literal(&input.value, input.signed));
        let guards = [
            ("startline", &*input.position.line.to_string()),
            ("assumption", &assumption),
            ("assumption.resultfunction", &input.function),
        ];
        automaton.extend([node(last + 1, &[]), edge(last, last + 1, &guards)]);
        last += 1;
    }
    let line = path.position.line.to_string();
    let guard = (path.position.file == 0).then_some(("startline", &*line));
    automaton.extend([
        node(last + 1, &[("violation", "true")]),
        edge(last, last + 1, guard.as_slice()),
    ]);
    automaton
}

/// The automaton is in an invariant's node from the loop's head until its condition is decided.
fn correctness(invariants: &[LoopInvariant]) -> Vec<Element> {
    let mut loops_entered = BTreeMap::<u32, usize>::new();
    for &line in invariants.iter().flat_map(|own| &own.entered_from) {
        *loops_entered.entry(line).or_default() += 1;
    }
    let mut automaton = Vec::new();
    for (id, invariant) in (1..).zip(invariants) {
        let facts = [
            ("invariant", &*invariant.text),
            ("invariant.scope", &invariant.function),
        ];
        automaton.push(node(id, &facts));
        for line in &invariant.entered_from {
            if loops_entered[line] == 1 {
                let guards = [("startline", &*line.to_string()), ("enterLoopHead", "true")];
                automaton.push(edge(0, id, &guards));
            }
        }
        for way in ["condition-true", "condition-false"] {
            automaton.push(edge(id, 0, &[("control", way)]));
        }
    }
    automaton
}

fn node(id: usize, pairs: &[(&str, &str)]) -> Element {
    Element::new("node", &[("id", &format!("q{id}"))]).with_children(data(pairs))
}

fn edge(from: usize, to: usize, pairs: &[(&str, &str)]) -> Element {
    let ends = [
        ("source", &*format!("q{from}")),
        ("target", &format!("q{to}")),
    ];
    Element::new("edge", &ends).with_children(data(pairs))
}

fn data(pairs: &[(&str, &str)]) -> Vec<Element> {
    let element =
        |&(key, value): &(&str, &str)| Element::new("data", &[("key", key)]).with_text(value);
    pairs.iter().map(element).collect()
}
