//! Constraints that have been folded into the property.
//!
//! A tool that knows no constraints is given a latch that says that they have held so far. The bad
//! signal then needs that latch, and the constraints once more for the present step. As constraints
//! they are propagated once and for all, and an abstraction can hide them one by one.

use rustc_hash::FxHashSet;
use vouch_circuits::{Builder, Circuit, Lit, Node};

use super::constants::without_constant_latches;
use super::extension::Extension;
use super::merge::merge;
use super::way_back::{Simplified, WayBack};
use crate::graph::{conjuncts, constant_reset, identity};

/// Each candidate costs a walk through its conjuncts.
const MOST_CANDIDATES: usize = 256;

/// Takes a series of simplifications further, if the first bad signal has such a latch.
pub fn with_constraints_unfolded(
    (circuit, mut ways_back): (Circuit, Vec<WayBack>),
) -> (Circuit, Vec<WayBack>) {
    let Some(unfolded) = unfold(&circuit) else {
        return (circuit, ways_back);
    };
    let hashed = merge(&unfolded.circuit, identity(&unfolded.circuit));
    ways_back.extend([unfolded.way_back, hashed.way_back]);
    without_constant_latches((hashed.circuit, ways_back))
}

fn unfold(parent: &Circuit) -> Option<Simplified> {
    let needed = conjuncts(parent, parent.bads[0]);
    let is_needed = FxHashSet::from_iter(&needed);
    let flags = needed
        .iter()
        .filter_map(|&lit| match parent.node(lit.var()) {
            Node::Latch(at) if constant_reset(parent, at) == Some(!lit.is_negated()) => {
                Some((lit, at))
            }
            _ => None,
        });
    let (flag, at, constraints, others) = flags.take(MOST_CANDIDATES).find_map(|(flag, at)| {
        let mut kept_by = conjuncts(parent, parent.latches[at].next ^ flag.is_negated());
        kept_by.swap_remove(kept_by.iter().position(|&lit| lit == flag)?);
        let (constraints, others): (Vec<Lit>, Vec<Lit>) =
            (kept_by.into_iter()).partition(|lit| is_needed.contains(lit));
        (!constraints.is_empty()).then_some((flag, at, constraints, others))
    })?;

    let (mut graph, mut extension) = (Builder::new(parent.var_count()), Extension::of(parent));
    let is_constraint = FxHashSet::from_iter(&constraints);
    let rest = needed.iter().filter(|lit| !is_constraint.contains(lit));
    extension.bads[0] = graph.all(&Vec::from_iter(rest.copied()));
    extension.latches[at].next = graph.all(&[&others[..], &[flag]].concat()) ^ flag.is_negated();
    extension.constraints.extend(&constraints);
    let has_held = graph.all(&[&constraints[..], &[flag]].concat());
    extension.addition.gates = graph.into_gates();
    let mut unfolded = extension.finish(parent);
    unfolded.way_back.excuse = Some(!has_held);
    Some(unfolded)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folded_constraint_comes_back_and_its_latch_goes() {
        // Latch 6 says that input 2 has been true, and latch 8 delays input 4.
        let text = b"aag 7 2 2 0 3 1\n2\n4\n6 11\n8 4\n14\n10 7 3\n12 8 3\n14 12 7\n";
        let folded = Circuit::parse(text).unwrap();
        let (circuit, _) = with_constraints_unfolded((folded, Vec::new()));
        assert_eq!(circuit.constraints, [!circuit.input_lit(0)]);
        assert_eq!(circuit.bads, [circuit.latch_lit(0)]);
        assert_eq!(circuit.latches.len(), 1);
    }
}
