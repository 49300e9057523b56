//! Reading, copying and evaluating and-inverter graphs.

use std::ops::{BitAnd, Not};

use rustc_hash::FxHashSet;
use vouch_circuits::{Builder, Circuit, Latch, Lit, Node};

/// The image of a literal under a map from variables to literals.
#[inline]
pub fn image(map: &[Lit], lit: Lit) -> Lit {
    map[lit.var()] ^ lit.is_negated()
}

/// The map that takes each variable to itself.
pub fn identity(circuit: &Circuit) -> Vec<Lit> {
    (0..circuit.var_count()).map(Lit::positive).collect()
}

/// Extends a map of the circuit's leaves with a copy of its gates.
pub fn copy_gates(builder: &mut Builder, circuit: &Circuit, map: &mut Vec<Lit>) {
    for &[left, right] in &circuit.gates {
        map.push(builder.and(image(map, left), image(map, right)));
    }
}

/// The number of variables before the circuit's gates.
pub fn first_gate(circuit: &Circuit) -> usize {
    1 + circuit.inputs + circuit.latches.len()
}

/// By variable, whether it is an input or a gate that depends on one.
pub fn reading_inputs(circuit: &Circuit) -> Vec<bool> {
    let leaves = (0..first_gate(circuit)).map(|var| (1..=circuit.inputs).contains(&var));
    let mut reads = Vec::from_iter(leaves);
    for [left, right] in &circuit.gates {
        reads.push(reads[left.var()] || reads[right.var()]);
    }
    reads
}

/// The latch's value in step 0, if that is a constant.
pub fn constant_reset(circuit: &Circuit, latch: usize) -> Option<bool> {
    let reset = circuit.latches[latch].reset;
    (reset.var() == 0).then_some(reset == Lit::TRUE)
}

/// Whether the latch's value in step 0 depends on other signals.
pub fn has_reset_function(circuit: &Circuit, latch: usize) -> bool {
    let reset = circuit.latches[latch].reset;
    reset.var() != 0 && reset != circuit.latch_lit(latch)
}

/// The signals that this one is the conjunction of, none of them a conjunction itself.
pub fn conjuncts(circuit: &Circuit, signal: Lit) -> Vec<Lit> {
    let (mut pending, mut seen, mut found) = (vec![signal], FxHashSet::default(), Vec::new());
    while let Some(lit) = pending.pop() {
        match circuit.node(lit.var()) {
            _ if !seen.insert(lit) => {}
            Node::And(left, right) if !lit.is_negated() => pending.extend([left, right]),
            _ => found.push(lit),
        }
    }
    found
}

/// A truth value, or many side by side.
pub trait Signal: Copy + BitAnd<Output = Self> + Not<Output = Self> {
    /// The value, or its negation, without a branch.
    fn negated_if(self, negate: bool) -> Self;
}

impl Signal for bool {
    #[inline]
    fn negated_if(self, negate: bool) -> bool {
        self ^ negate
    }
}

impl Signal for u64 {
    #[inline]
    fn negated_if(self, negate: bool) -> u64 {
        self ^ u64::from(negate).wrapping_neg()
    }
}

/// A literal's value, given each variable's.
#[inline]
pub fn value<S: Signal>(values: &[S], lit: Lit) -> S {
    values[lit.var()].negated_if(lit.is_negated())
}

/// Computes the gates' values, which come last, from those before them.
#[inline(always)]
pub fn evaluate<S: Signal>(gates: &[[Lit; 2]], values: &mut [S]) {
    let first_gate = values.len() - gates.len();
    for (var, &[left, right]) in (first_gate..).zip(gates) {
        values[var] = value(values, left) & value(values, right);
    }
}

/// Gives each latch its next value.
pub fn advance<S: Signal>(circuit: &Circuit, values: &mut [S]) {
    let next = |latch: &Latch| value(values, latch.next);
    let state: Vec<S> = circuit.latches.iter().map(next).collect();
    values[1 + circuit.inputs..first_gate(circuit)].copy_from_slice(&state);
}
