//! Whether a counterexample rests on a signal that was cut.

use vouch_circuits::{Lit, PropertyId};
use vouch_evidence::circuits::Trace;
use vouch_systemverilog::Bits;

use crate::ternary::{Ternary, Value};

/// Names a cut signal, unless the run meets the assumptions and breaks its properties whatever
/// values all of those take. An endless run is taken to rest on any that it could.
pub fn cut_behind<'a>(bits: &'a Bits, trace: &Trace) -> Option<&'a str> {
    let circuit = &bits.circuit;
    let cut = |var: usize| Some(bits.cuts.get(&var.checked_sub(1)?)?.as_str());
    bits.cuts.first_key_value()?;
    trace
        .properties
        .iter()
        .find_map(|&property| match property {
            PropertyId::Bad(index) => {
                let bad = circuit.bads[index];
                let last = Ternary::start(circuit, trace).seek(|run| run.holds(bad))?;
                let is_open = |var, _| cut(var).is_some();
                let mut run = Ternary::start(circuit, trace).opening(&is_open);
                let open = |run: &Ternary, lit: Lit| match run.value(lit) {
                    Value::Open(var) => cut(var),
                    Value::Known(_) => None,
                };
                let mut in_assumptions = None;
                loop {
                    let mut constraints = circuit.constraints.iter();
                    in_assumptions = in_assumptions.or(constraints.find_map(|&it| open(&run, it)));
                    if run.step == last || !run.advance() {
                        return open(&run, bad).or(in_assumptions);
                    }
                }
            }
            _ => {
                let asked = &circuit.justice[property.entry().1];
                let roots = [&asked[..], &circuit.constraints, &circuit.fairness].concat();
                circuit.cone(roots).into_iter().find_map(cut)
            }
        })
}
