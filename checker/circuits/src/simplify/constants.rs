//! Latches that never leave their reset value, found by ternary simulation.

use vouch_circuits::{Circuit, Lit, Node};

use super::merge::merge;
use super::way_back::{Simplified, WayBack};
use crate::graph::{constant_reset, identity};

/// Takes a series of simplifications one step further, by merging the constant latches.
pub fn without_constant_latches(
    (circuit, mut ways_back): (Circuit, Vec<WayBack>),
) -> (Circuit, Vec<WayBack>) {
    let simplified = merge_constant_latches(&circuit);
    ways_back.push(simplified.way_back);
    (simplified.circuit, ways_back)
}

/// Starts from the reset state and spreads "this literal can be true" to a fixpoint. That is
/// monotone, so what stays constant is inductive, and each literal is visited once.
fn merge_constant_latches(circuit: &Circuit) -> Simplified {
    let slot = |lit: Lit| lit.code() as usize;
    let first_latch = 1 + circuit.inputs;
    let latch_edges = (first_latch..).zip(&circuit.latches);
    let gate_edges = (first_latch + circuit.latches.len()..).zip(&circuit.gates);
    let edges = (latch_edges.map(|(var, latch)| (latch.next, var)))
        .chain(gate_edges.flat_map(|(var, gate)| gate.map(|operand| (operand, var))));
    // Each variable's readers, as a linked list.
    let mut last_reader = vec![None; circuit.var_count()];
    let mut readers = Vec::new();
    for (operand, reader) in edges {
        let previous = last_reader[operand.var()].replace(readers.len() as u32);
        readers.push((reader as u32, previous));
    }

    let mut pending = vec![Lit::TRUE];
    pending
        .extend((0..circuit.inputs).flat_map(|at| [circuit.input_lit(at), !circuit.input_lit(at)]));
    for at in 0..circuit.latches.len() {
        let values = [false, true].into_iter();
        let initial = values.filter(|&value| constant_reset(circuit, at) != Some(!value));
        pending.extend(initial.map(|value| circuit.latch_lit(at) ^ !value));
    }
    let mut possible = vec![false; 2 * circuit.var_count()];
    while let Some(lit) = pending.pop() {
        if std::mem::replace(&mut possible[slot(lit)], true) {
            continue;
        }
        let mut link = last_reader[lit.var()];
        while let Some(at) = link {
            let var;
            (var, link) = readers[at as usize];
            let reader = Lit::positive(var as usize);
            match circuit.node(reader.var()) {
                Node::Latch(at) => pending.push(reader ^ (circuit.latches[at].next != lit)),
                Node::And(left, right) if left != lit && right != lit => pending.push(!reader),
                Node::And(left, right) => {
                    pending.extend((left == !right).then_some(!reader));
                    pending
                        .extend((possible[slot(left)] && possible[slot(right)]).then_some(reader));
                }
                Node::False | Node::Input(_) => {}
            }
        }
    }

    let mut leaders = identity(circuit);
    for latch in (0..circuit.latches.len()).map(|at| circuit.latch_lit(at)) {
        if !possible[slot(latch)] || !possible[slot(!latch)] {
            leaders[latch.var()] = Lit::FALSE ^ possible[slot(latch)];
        }
    }
    merge(circuit, leaders)
}
