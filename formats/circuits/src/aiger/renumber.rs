//! From an ASCII file's numbering, with its gaps and its gates in any order, to the dense one.

use std::collections::HashMap;

use vouch_source::Error;

use super::{at_entry, list};
use crate::resets::topological_order;
use crate::{Circuit, Lit};

/// `defined` lists the file's variables: inputs, latches, gates. `bytes` serves to place errors.
pub fn renumber(circuit: &mut Circuit, defined: &[u32], bytes: &[u8]) -> Result<(), Error> {
    let (inputs, latches) = (circuit.inputs, circuit.latches.len());
    let first_gate = 1 + inputs + latches;
    let signals = circuit.roots_mut().count() - 2 * latches + circuit.justice.len();
    let line_of =
        |var: usize| at_entry(bytes, var - 1 + if var < first_gate { 0 } else { signals });
    let kind_of = |var: usize| match var {
        _ if var <= inputs => "input",
        _ if var < first_gate => "latch",
        _ => "AND",
    };

    // Most files number by position, so only the exceptions go into a table.
    let in_place = |var: usize| var == 0 || defined.get(var - 1) == Some(&(var as u32));
    let mut moved = HashMap::new();
    for (var, &in_file) in (1..).zip(defined).filter(|&(var, _)| !in_place(var)) {
        let clash = moved
            .insert(in_file, var as u32)
            .or(Some(in_file).filter(|_| in_place(in_file as usize)));
        if let Some(other) = clash {
            let (first, again) = (var.min(other as usize), var.max(other as usize));
            return Err(line_of(again).error(format!(
                "literal {} defined again as {}; first defined as {} on line {}",
                2 * in_file,
                kind_of(again),
                kind_of(first),
                line_of(first).number
            )));
        }
    }
    let by_position = |lit: &mut Lit| {
        if !in_place(lit.var()) {
            let var = moved.get(&(lit.var() as u32));
            let var =
                var.ok_or_else(|| format!("literal {} is used but never defined", lit.code()))?;
            *lit = Lit::positive(*var as usize) ^ lit.is_negated();
        }
        Ok::<(), String>(())
    };
    let before_justice =
        2 * latches + circuit.outputs.len() + circuit.bads.len() + circuit.constraints.len();
    let justice_sizes = circuit.justice.len();
    for (root, lit) in circuit.roots_mut().enumerate() {
        let entry = match root {
            _ if root < 2 * latches => root / 2,
            _ if root < before_justice => root - latches,
            _ => root - latches + justice_sizes,
        };
        by_position(lit).map_err(|cause| at_entry(bytes, inputs + entry).error(cause))?;
    }
    let mut sorted = true;
    for (var, operands) in (first_gate..).zip(&mut circuit.gates) {
        for lit in operands {
            by_position(lit).map_err(|cause| line_of(var).error(cause))?;
            sorted &= lit.var() < var;
        }
    }

    if !sorted || !moved.is_empty() {
        circuit.file_vars = [&[0], defined].concat();
    }
    if !sorted {
        sort_gates(circuit).map_err(|cycle| {
            let codes = cycle.iter().map(|gate| 2 * defined[first_gate + gate - 1]);
            let cause = format!("combinational cycle through AND gates {}", list(codes));
            line_of(first_gate + cycle[0]).error(cause)
        })?;
    }
    Ok(())
}

/// Puts each gate after its operands, or returns the indices of the gates on a cycle.
fn sort_gates(circuit: &mut Circuit) -> Result<(), Vec<usize>> {
    let first_gate = circuit.gate_lit(0).var();
    let gate_of = |lit: Lit| lit.var().checked_sub(first_gate);
    let order = topological_order(circuit.gates.len(), |gate| circuit.gates[gate].map(gate_of))?;
    let mut new_lits = vec![Lit::FALSE; order.len()];
    for (position, &gate) in order.iter().enumerate() {
        new_lits[gate] = circuit.gate_lit(position);
    }
    let moved = |lit: Lit| gate_of(lit).map_or(lit, |gate| new_lits[gate] ^ lit.is_negated());
    circuit.gates = order
        .iter()
        .map(|&gate| circuit.gates[gate].map(moved))
        .collect();
    circuit.roots_mut().for_each(|lit| *lit = moved(*lit));
    let gate_vars = circuit.file_vars.split_off(first_gate);
    circuit
        .file_vars
        .extend(order.iter().map(|&gate| gate_vars[gate]));
    Ok(())
}
