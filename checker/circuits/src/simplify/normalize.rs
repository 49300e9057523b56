//! The form that the engines expect: one bad signal, and no reset functions.

use vouch_circuits::{Builder, Circuit, Latch, Lit};
use vouch_evidence::circuits::Invariant;

use super::merge::merge;
use super::way_back::{Simplified, WayBack};
use crate::graph::{first_gate, has_reset_function, identity, image};

/// The model's cone of influence, hashed and in normal form, with its ways back, outermost first.
pub fn normalize(model: &Circuit) -> (Circuit, Vec<WayBack>) {
    normalize_with_lemmas(model, 0)
}

/// The same, but the last so many bad signals stay apart, after the one that joins the others.
pub fn normalize_with_lemmas(model: &Circuit, lemmas: usize) -> (Circuit, Vec<WayBack>) {
    rewrite(
        model,
        Some(model.bad_signals().len() - lemmas).filter(|&joined| joined != 1),
    )
}

/// The same, but each bad signal keeps its place.
pub fn normalize_each(model: &Circuit) -> (Circuit, Vec<WayBack>) {
    rewrite(model, None)
}

/// `join_bads` says how many of the first bad signals become one.
fn rewrite(model: &Circuit, join_bads: Option<usize>) -> (Circuit, Vec<WayBack>) {
    let cone = merge(model, identity(model));
    let circuit = &cone.circuit;
    if join_bads.is_none() && !(0..circuit.latches.len()).any(|at| has_reset_function(circuit, at))
    {
        return (cone.circuit, vec![cone.way_back]);
    }
    let joined = assume_resets(circuit, join_bads);
    let hashed = merge(&joined.circuit, identity(&joined.circuit));
    let ways_back = vec![cone.way_back, joined.way_back, hashed.way_back];
    (hashed.circuit, ways_back)
}

/// A latch with a reset function becomes uninitialised, and a constraint makes it equal that
/// function while a new latch says that this is step 0.
fn assume_resets(parent: &Circuit, join_bads: Option<usize>) -> Simplified {
    let has_function = |&at: &usize| has_reset_function(parent, at);
    let functions: Vec<usize> = (0..parent.latches.len()).filter(has_function).collect();

    // The new signals are first built as an invariant's, after all of the parent's.
    let mut addition = Invariant::default();
    let first_step = Lit::positive(parent.var_count());
    if !functions.is_empty() {
        addition.latches.push(Latch {
            next: Lit::FALSE,
            reset: Lit::TRUE,
        });
    }
    let first_new_gate = parent.var_count() + addition.latches.len();
    let mut graph = Builder::new(first_new_gate);
    let mut bads = parent.bads.clone();
    if let Some(count) = join_bads {
        let any = bads[..count]
            .iter()
            .fold(Lit::FALSE, |any, &bad| graph.or(any, bad));
        bads.splice(..count, [any]);
    }
    let mut latches = [&parent.latches[..], &addition.latches].concat();
    let mut constraints = parent.constraints.clone();
    for at in functions {
        let latch = parent.latch_lit(at);
        let reset = std::mem::replace(&mut latches[at].reset, latch);
        for (left, right) in [(latch, !reset), (!latch, reset)] {
            let equal = graph.or(left, right);
            constraints.push(graph.or(!first_step, equal));
            addition.clauses.push(vec![!first_step, left, right]);
        }
    }

    let origins: Vec<Lit> = (0..first_gate(parent))
        .chain(parent.var_count()..first_new_gate)
        .chain(first_gate(parent)..parent.var_count())
        .chain(first_new_gate..graph.var_count())
        .map(Lit::positive)
        .collect();
    let mut numbers = vec![Lit::FALSE; origins.len()];
    for (var, origin) in origins.iter().enumerate() {
        numbers[origin.var()] = Lit::positive(var);
    }
    let rename = |lit: Lit| image(&numbers, lit);
    let rename_latch = |latch: &Latch| Latch {
        next: rename(latch.next),
        reset: rename(latch.reset),
    };
    addition.gates = graph.into_gates();
    let gates = parent.gates.iter().chain(&addition.gates);
    let circuit = Circuit {
        inputs: parent.inputs,
        latches: latches.iter().map(rename_latch).collect(),
        gates: gates.map(|gate| gate.map(rename)).collect(),
        bads: bads.into_iter().map(rename).collect(),
        constraints: constraints.into_iter().map(rename).collect(),
        ..Circuit::default()
    };
    Simplified {
        circuit,
        way_back: WayBack::new(parent, origins, addition),
    }
}
