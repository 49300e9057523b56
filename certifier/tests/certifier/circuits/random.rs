//! Tiny models, and witnesses that are right or nearly so.

use fastrand::Rng;
use vouch_circuits::{Circuit, Latch, Lit, Node};
use vouch_evidence::circuits::Invariant;

use super::build::{and, with_inputs};
use super::explicit::reachable;

pub fn lit(rng: &mut Rng, vars: usize) -> Lit {
    Lit::positive(rng.usize(..vars)) ^ rng.bool()
}

fn lits(rng: &mut Rng, counts: &[usize], vars: usize) -> Vec<Lit> {
    (0..counts[rng.usize(..counts.len())])
        .map(|_| lit(rng, vars))
        .collect()
}

pub fn model(rng: &mut Rng, live: bool) -> Circuit {
    let mut circuit = with_inputs(rng.usize(..2));
    let placeholder = Latch {
        next: Lit::FALSE,
        reset: Lit::FALSE,
    };
    circuit.latches = vec![placeholder; rng.usize(1..if live { 3 } else { 4 })];
    for _ in 0..rng.usize(..5) {
        let [a, b, c] = [(); 3].map(|()| lit(rng, circuit.var_count()));
        let first = and(&mut circuit, a, b);
        if rng.bool() {
            let second = and(&mut circuit, !a, if rng.bool() { c } else { !b });
            and(&mut circuit, !first, !second);
        }
    }
    let vars = circuit.var_count();
    for index in 0..circuit.latches.len() {
        let own = circuit.latch_lit(index);
        let reset = [Lit::FALSE, Lit::FALSE, Lit::TRUE, own, lit(rng, own.var())][rng.usize(..5)];
        circuit.latches[index] = Latch {
            next: lit(rng, vars),
            reset,
        };
    }
    circuit.constraints = lits(rng, &[0, 0, 0, 1], vars);
    circuit.bads = lits(rng, if live { &[0, 0, 0, 1] } else { &[1, 1, 2] }, vars);
    if live {
        circuit.justice = (0..1 + rng.usize(..4) / 3)
            .map(|_| lits(rng, &[0, 1, 1, 1, 2, 2], vars))
            .collect();
        circuit.fairness = lits(rng, &[0, 0, 1], vars);
    }
    circuit
}

/// Clauses that hold in every reachable step: equivalences between signals, and one clause
/// against each unreachable state. They are inductive.
pub fn strongest_invariant(model: &Circuit, rng: &mut Rng) -> Invariant {
    let steps = reachable(model);
    let mut invariant = Invariant::default();
    for _ in 0..rng.usize(..12) {
        let [a, b] = [(); 2].map(|()| lit(rng, model.var_count()));
        if steps.iter().all(|step| step.get(a) == step.get(b)) {
            invariant.clauses.extend([vec![a, !b], vec![!a, b]]);
        }
    }
    for state in 0..1 << model.latches.len() {
        let cube: Vec<Lit> = (0..model.latches.len())
            .map(|index| model.latch_lit(index) ^ (state >> index & 1 == 0))
            .collect();
        if !steps.iter().any(|step| step.all(&cube)) {
            invariant
                .clauses
                .push(cube.iter().map(|&lit| !lit).collect());
        }
    }
    if rng.u8(..4) == 0 {
        invariant.latches.push(Latch {
            next: lit(rng, model.var_count()),
            reset: lit(rng, 2),
        });
    }
    invariant
}

/// The same functions from other gates, which hashing cannot match.
pub fn restructured(circuit: &Circuit, rng: &mut Rng) -> Circuit {
    let mut copy = circuit.clone();
    copy.gates.clear();
    let mut images: Vec<Lit> = (0..circuit.gate_lit(0).var()).map(Lit::positive).collect();
    let image = |images: &[Lit], lit: Lit| images[lit.var()] ^ lit.is_negated();
    for gate in &circuit.gates {
        let [a, b] = gate.map(|lit| image(&images, lit));
        let [a, b] = match copy.node(a.var()) {
            Node::And(x, y) if !a.is_negated() => [x, and(&mut copy, y, b)],
            _ if rng.bool() => [a, !and(&mut copy, a, !b)],
            _ => [a, b],
        };
        images.push(and(&mut copy, a, b));
    }
    roots(&mut copy)
        .into_iter()
        .for_each(|lit| *lit = image(&images, *lit));
    copy
}

fn roots(circuit: &mut Circuit) -> Vec<&mut Lit> {
    let latches = circuit
        .latches
        .iter_mut()
        .flat_map(|latch| [&mut latch.next, &mut latch.reset]);
    let signals = [
        &mut circuit.bads,
        &mut circuit.constraints,
        &mut circuit.fairness,
    ]
    .into_iter()
    .chain(&mut circuit.justice);
    latches.chain(signals.flatten()).collect()
}

pub fn mutate(circuit: &mut Circuit, rng: &mut Rng) {
    let any = lit(rng, circuit.var_count());
    match rng.u8(..8) {
        0 => circuit.constraints.push(any),
        1 | 2 if !circuit.justice.is_empty() => {
            let index = rng.usize(..circuit.justice.len());
            let own = &mut circuit.justice[index];
            own.iter_mut()
                .for_each(|lit| *lit = [*lit, Lit::TRUE][rng.usize(..2)]);
            own.push([any, Lit::FALSE][rng.usize(..2)]);
        }
        3 if rng.bool() => circuit.justice.truncate(rng.usize(..2)),
        3 => circuit.fairness.truncate(0),
        4 | 5 if !circuit.gates.is_empty() => {
            let index = rng.usize(..circuit.gates.len());
            circuit.gates[index][rng.usize(..2)] = lit(rng, circuit.gate_lit(index).var());
        }
        _ => {
            let mut roots = roots(circuit);
            let index = rng.usize(..roots.len());
            *roots[index] = any;
        }
    }
}
