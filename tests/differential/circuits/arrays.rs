//! Many small circuits side by side, which gives hundreds of properties with known verdicts.

use vouch_circuits::{Circuit, Latch, Lit, Node};

/// The units share nothing. Their properties and constraints follow each other.
pub fn side_by_side(units: &[&Circuit]) -> Circuit {
    let mut whole = Circuit {
        inputs: units.iter().map(|unit| unit.inputs).sum(),
        ..Circuit::default()
    };
    let latches: usize = units.iter().map(|unit| unit.latches.len()).sum();
    let mut first_input = 1;
    for unit in units {
        let first_latch = 1 + whole.inputs + whole.latches.len();
        let first_gate = 1 + whole.inputs + latches + whole.gates.len();
        let moved = |lit: Lit| {
            let var = match unit.node(lit.var()) {
                Node::False => 0,
                Node::Input(at) => first_input + at,
                Node::Latch(at) => first_latch + at,
                Node::And(..) => first_gate + lit.var() - 1 - unit.inputs - unit.latches.len(),
            };
            Lit::positive(var) ^ lit.is_negated()
        };
        whole.latches.extend(unit.latches.iter().map(|latch| Latch {
            next: moved(latch.next),
            reset: moved(latch.reset),
        }));
        (whole.gates).extend(unit.gates.iter().map(|gate| gate.map(moved)));
        (whole.bads).extend(unit.bad_signals().iter().copied().map(moved));
        (whole.constraints).extend(unit.constraints.iter().copied().map(moved));
        first_input += unit.inputs;
    }
    whole
}
