//! Building and evaluating and-inverter graphs.

use std::ops::{BitAnd, Not};

use rustc_hash::FxHashMap;
use vouch_circuits::{Circuit, Lit};

/// The image of a literal under a map from variables to literals.
#[inline]
pub fn image(map: &[Lit], lit: Lit) -> Lit {
    map[lit.var()] ^ lit.is_negated()
}

/// The conjunction's value if it needs no gate, or else its operands in a normal order.
#[inline]
pub fn fold(left: Lit, right: Lit) -> Result<Lit, [Lit; 2]> {
    let (low, high) = (left.min(right), left.max(right));
    if low == Lit::FALSE || low == !high {
        Ok(Lit::FALSE)
    } else if low == Lit::TRUE || low == high {
        Ok(high)
    } else {
        Err([low, high])
    }
}

/// Structurally hashed gates, numbered from some variable up.
#[derive(Debug)]
pub struct Graph {
    pub first_gate: usize,
    pub gates: Vec<[Lit; 2]>,
    known: FxHashMap<[Lit; 2], Lit>,
}

impl Graph {
    pub fn new(first_gate: usize) -> Graph {
        Graph {
            first_gate,
            gates: Vec::new(),
            known: FxHashMap::default(),
        }
    }

    pub fn var_count(&self) -> usize {
        self.first_gate + self.gates.len()
    }

    #[inline]
    pub fn and(&mut self, left: Lit, right: Lit) -> Lit {
        fold(left, right).unwrap_or_else(|operands| {
            *self.known.entry(operands).or_insert_with(|| {
                self.gates.push(operands);
                Lit::positive(self.first_gate + self.gates.len() - 1)
            })
        })
    }

    pub fn or(&mut self, left: Lit, right: Lit) -> Lit {
        !self.and(!left, !right)
    }

    /// Extends a map of the circuit's leaves with a copy of its gates.
    pub fn copy(&mut self, circuit: &Circuit, map: &mut Vec<Lit>) {
        for &[left, right] in &circuit.gates {
            map.push(self.and(image(map, left), image(map, right)));
        }
    }
}

/// The number of variables before the circuit's gates.
pub fn first_gate(circuit: &Circuit) -> usize {
    1 + circuit.inputs + circuit.latches.len()
}

/// The latch's value in step 0, if that is a constant.
pub fn constant_reset(circuit: &Circuit, latch: usize) -> Option<bool> {
    let reset = circuit.latches[latch].reset;
    (reset.var() == 0).then_some(reset == Lit::TRUE)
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
    let next = |latch: &vouch_circuits::Latch| value(values, latch.next);
    let state: Vec<S> = circuit.latches.iter().map(next).collect();
    values[1 + circuit.inputs..first_gate(circuit)].copy_from_slice(&state);
}
