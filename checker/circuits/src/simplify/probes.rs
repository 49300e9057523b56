//! Simplifications keep only what the bad signals and constraints read, and a theory needs more.

use std::borrow::Cow;

use vouch_circuits::Circuit;

use crate::theory::Theory;

/// Simplifies a circuit whose outputs are probes, if there is a theory. `simplify` must keep each
/// bad signal in its place.
pub fn keeping_probes<T>(
    model: &Circuit,
    theory: Option<&dyn Theory>,
    simplify: impl FnOnce(&Circuit) -> (Circuit, T),
) -> (Circuit, T) {
    let mut joined = Cow::Borrowed(model);
    if theory.is_some() {
        joined.to_mut().bads.extend(&model.outputs);
    }
    let (mut circuit, rest) = simplify(&joined);
    if theory.is_some() {
        circuit.outputs = circuit.bads.split_off(model.bads.len());
    }
    (circuit, rest)
}
