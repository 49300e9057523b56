//! Whether a counterexample rests on values that were left open, such as those of cut signals.

use vouch_circuits::{Circuit, Lit, PropertyId};
use vouch_evidence::circuits::Trace;
use vouch_systemverilog::Bits;

use crate::ternary::{Ternary, Value};

/// Names a cut signal that the run rests on, if there is one.
pub fn cut_behind<'a>(bits: &'a Bits, trace: &Trace) -> Option<&'a str> {
    let cut = |var: usize| Some(bits.cuts.get(&var.checked_sub(1)?)?.as_str());
    bits.cuts.first_key_value()?;
    cut(open_behind(&bits.circuit, trace, &|var| {
        cut(var).is_some()
    })?)
}

/// The variable of an open input or latch, unless the run meets the constraints and breaks its
/// properties whatever values all of those take. An endless run rests on any that it could.
pub fn open_behind(
    circuit: &Circuit,
    trace: &Trace,
    is_open: &dyn Fn(usize) -> bool,
) -> Option<usize> {
    trace
        .properties
        .iter()
        .find_map(|&property| match property {
            PropertyId::Bad(index) => behind_bad(circuit, trace, circuit.bads[index], is_open),
            _ => {
                let asked = &circuit.justice[property.entry().1];
                let roots = [&asked[..], &circuit.constraints, &circuit.fairness].concat();
                circuit.cone(roots).into_iter().find(|&var| is_open(var))
            }
        })
}

fn behind_bad(
    circuit: &Circuit,
    trace: &Trace,
    bad: Lit,
    is_open: &dyn Fn(usize) -> bool,
) -> Option<usize> {
    let last = Ternary::start(circuit, trace).seek(|run| run.holds(bad))?;
    let is_open = |var, _| is_open(var);
    let mut run = Ternary::start(circuit, trace).opening(&is_open);
    let open = |run: &Ternary, lit: Lit| match run.value(lit) {
        Value::Open(var) => Some(var),
        Value::Known(_) => None,
    };
    let mut in_constraints = None;
    loop {
        let mut constraints = circuit.constraints.iter();
        in_constraints = in_constraints.or(constraints.find_map(|&it| open(&run, it)));
        if run.step == last || !run.advance() {
            return open(&run, bad).or(in_constraints);
        }
    }
}
