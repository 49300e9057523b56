//! The form that the engines expect: one bad signal, and no reset functions.

use vouch_circuits::{Builder, Circuit, Latch, Lit};

use super::extension::Extension;
use super::merge::merge;
use super::way_back::{Simplified, WayBack};
use crate::graph::{has_reset_function, identity};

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

    let mut extension = Extension::of(parent);
    let first_step = Lit::positive(parent.var_count());
    if !functions.is_empty() {
        extension.addition.latches.push(Latch {
            next: Lit::FALSE,
            reset: Lit::TRUE,
        });
    }
    extension.latches.extend(&extension.addition.latches);
    let mut graph = Builder::new(parent.var_count() + extension.addition.latches.len());
    if let Some(count) = join_bads {
        let any = parent.bads[..count]
            .iter()
            .fold(Lit::FALSE, |any, &bad| graph.or(any, bad));
        extension.bads.splice(..count, [any]);
    }
    for at in functions {
        let latch = parent.latch_lit(at);
        let reset = std::mem::replace(&mut extension.latches[at].reset, latch);
        for (left, right) in [(latch, !reset), (!latch, reset)] {
            let equal = graph.or(left, right);
            extension.constraints.push(graph.or(!first_step, equal));
            (extension.addition.clauses).push(vec![!first_step, left, right]);
        }
    }
    extension.addition.gates = graph.into_gates();
    extension.finish(parent)
}
