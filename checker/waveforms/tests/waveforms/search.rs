//! A shortest counterexample, with none of the checker's engines.

use varisat::{ExtendFormula, Lit as Literal, Solver};
use vouch_circuits::{Circuit, Lit, PropertyId};
use vouch_evidence::circuits::Trace;

const MOST_STEPS: usize = 24;

pub fn counterexample(circuit: &Circuit, bad: usize) -> Option<Trace> {
    let (mut solver, mut steps) = (Solver::new(), Vec::<Vec<Literal>>::new());
    let at = |step: &[Literal], lit: Lit| step[lit.var()] ^ lit.is_negated();
    while steps.len() < MOST_STEPS {
        let now = Vec::from_iter(solver.new_lit_iter(circuit.var_count()));
        for &lit in circuit.constraints.iter().chain([&Lit::TRUE]) {
            solver.add_clause(&[at(&now, lit)]);
        }
        for (index, operands) in circuit.gates.iter().enumerate() {
            let gate = at(&now, circuit.gate_lit(index));
            let [a, b] = operands.map(|lit| at(&now, lit));
            for clause in [&[!gate, a][..], &[!gate, b], &[gate, !a, !b]] {
                solver.add_clause(clause);
            }
        }
        for (index, latch) in circuit.latches.iter().enumerate() {
            let value = (steps.last()).map_or(at(&now, latch.reset), |last| at(last, latch.next));
            let own = at(&now, circuit.latch_lit(index));
            solver.add_clause(&[!own, value]);
            solver.add_clause(&[own, !value]);
        }
        solver.assume(&[at(&now, circuit.bads[bad])]);
        steps.push(now);
        if solver.solve().unwrap() {
            let model = solver.model().unwrap();
            let value = |step: &[Literal], lit| Some(model.binary_search(&at(step, lit)).is_ok());
            let inputs = |step: &Vec<Literal>| {
                Vec::from_iter((0..circuit.inputs).map(|it| value(step, circuit.input_lit(it))))
            };
            let latches = (0..circuit.latches.len()).map(|index| circuit.latch_lit(index));
            return Some(Trace {
                properties: vec![PropertyId::Bad(bad)],
                initial: latches.map(|lit| value(&steps[0], lit)).collect(),
                inputs: steps.iter().map(inputs).collect(),
            });
        }
    }
    None
}
