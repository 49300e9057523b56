//! From clauses to a witness circuit.

use vouch_circuits::{Circuit, Latch, Lit};

use super::Invariant;

impl Invariant {
    /// The witness circuit that proves the model's bad states unreachable: the model unchanged,
    /// the auxiliary latches last, and one bad signal, "some bad state or some clause is false".
    ///
    /// It has no symbols, so it maps to the model by position. It proves nothing about justice.
    pub fn to_witness(&self, model: &Circuit) -> Circuit {
        let (mut witness, mut conjuncts) = self.observe(model);
        conjuncts.extend(witness.bads.drain(..).map(|bad| !bad));
        let holds = conjoin(&mut witness, conjuncts);
        witness.bads.push(!holds);
        witness
    }

    /// As [`Invariant::to_witness`], but with a bad signal for each clause, in order, followed
    /// by the model's. A certifier can then tell which clause fails.
    pub fn to_itemized_witness(&self, model: &Circuit) -> Circuit {
        let (mut witness, clauses) = self.observe(model);
        witness
            .bads
            .splice(..0, clauses.into_iter().map(|clause| !clause));
        witness
    }

    /// The model with the auxiliary logic added, and the signal of each clause.
    fn observe(&self, model: &Circuit) -> (Circuit, Vec<Lit>) {
        let first_gate = model.gate_lit(0).var();
        let model_vars = model.var_count();
        let extra = self.latches.len();
        // The auxiliary latches move in front of the model's gates.
        let place = |lit: Lit| {
            let var = match lit.var() {
                var if var < first_gate || var >= model_vars + extra => var,
                var if var < model_vars => var + extra,
                var => var - model.gates.len(),
            };
            Lit::positive(var) ^ lit.is_negated()
        };
        let place_latch = |latch: &Latch| Latch {
            next: place(latch.next),
            reset: place(latch.reset),
        };
        let mut witness = Circuit {
            inputs: model.inputs,
            latches: model
                .latches
                .iter()
                .chain(&self.latches)
                .map(place_latch)
                .collect(),
            gates: model
                .gates
                .iter()
                .chain(&self.gates)
                .map(|gate| gate.map(place))
                .collect(),
            bads: model.bad_signals().iter().copied().map(place).collect(),
            constraints: model.constraints.iter().copied().map(place).collect(),
            // Certifaiger wants a counterpart for each, even with no justice; true asks nothing.
            fairness: vec![Lit::TRUE; model.fairness.len()],
            ..Circuit::default()
        };
        let clauses = (self.clauses.iter())
            .map(|clause| !conjoin(&mut witness, clause.iter().map(|&lit| !place(lit))))
            .collect();
        (witness, clauses)
    }
}

/// A chain of gates, from which the order of the conjuncts can be read back.
fn conjoin(circuit: &mut Circuit, conjuncts: impl IntoIterator<Item = Lit>) -> Lit {
    let and = |left, right| {
        circuit.gates.push([left, right]);
        circuit.gate_lit(circuit.gates.len() - 1)
    };
    conjuncts.into_iter().reduce(and).unwrap_or(Lit::TRUE)
}
