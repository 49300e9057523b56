//! The cone of influence: the part of a circuit that some signals depend on, in any step.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use vouch_circuits::{Circuit, Latch, Lit, Node};

pub struct Cone<'a> {
    /// Its inputs, latches and gates are in the model's order.
    pub circuit: Cow<'a, Circuit>,
    /// Each variable's number in the model, and the inverse, unless this is the whole model.
    numbers: Option<(Vec<usize>, FxHashMap<usize, usize>)>,
}

impl Cone<'_> {
    pub fn whole(model: &Circuit) -> Cone<'_> {
        Cone {
            circuit: Cow::Borrowed(model),
            numbers: None,
        }
    }

    /// Takes time in the cone's size, however large the model is.
    pub fn of(model: &Circuit, signals: Vec<Lit>) -> Cone<'static> {
        let origins = model.cone(signals);
        let vars = FxHashMap::from_iter(origins.iter().copied().zip(0..));
        let image = |lit: Lit| Lit::positive(vars[&lit.var()]) ^ lit.is_negated();
        let mut circuit = Circuit::default();
        for &var in &origins {
            match model.node(var) {
                Node::False => {}
                Node::Input(_) => circuit.inputs += 1,
                Node::Latch(index) => circuit.latches.push(Latch {
                    next: image(model.latches[index].next),
                    reset: image(model.latches[index].reset),
                }),
                Node::And(a, b) => circuit.gates.push([image(a), image(b)]),
            }
        }
        Cone {
            circuit: Cow::Owned(circuit),
            numbers: Some((origins, vars)),
        }
    }

    /// What a variable of the cone is called in the model.
    pub fn origin(&self, var: usize) -> usize {
        (self.numbers.as_ref()).map_or(var, |(origins, _)| origins[var])
    }

    /// What a signal of the model is called in the cone, which must have it.
    pub fn image(&self, lit: Lit) -> Lit {
        let var = (self.numbers.as_ref()).map_or(lit.var(), |(_, vars)| vars[&lit.var()]);
        Lit::positive(var) ^ lit.is_negated()
    }
}
