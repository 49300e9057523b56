//! The cone of influence: the part of a circuit that some signals depend on, in any step.

use rustc_hash::FxHashMap;
use vouch_circuits::{Circuit, Latch, Lit, Node};

/// Making one takes time in its own size, however large the model is.
pub struct Cone {
    /// Only inputs, latches and gates, in the model's order.
    pub circuit: Circuit,
    /// Each variable's number in the model.
    pub origins: Vec<usize>,
    /// The inverse of `origins`.
    vars: FxHashMap<usize, usize>,
}

impl Cone {
    pub fn new(model: &Circuit, mut pending: Vec<Lit>) -> Cone {
        let mut vars = FxHashMap::from_iter([(0, 0)]);
        while let Some(lit) = pending.pop() {
            if vars.insert(lit.var(), 0).is_none() {
                match model.node(lit.var()) {
                    Node::And(a, b) => pending.extend([a, b]),
                    Node::Latch(index) => {
                        pending.extend([model.latches[index].next, model.latches[index].reset]);
                    }
                    Node::False | Node::Input(_) => {}
                }
            }
        }
        let mut origins: Vec<usize> = vars.keys().copied().collect();
        origins.sort_unstable();
        vars.extend(origins.iter().copied().zip(0..));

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
            circuit,
            origins,
            vars,
        }
    }

    /// What a signal of the model is called here, if it is in the cone.
    pub fn find(&self, lit: Lit) -> Option<Lit> {
        Some(Lit::positive(*self.vars.get(&lit.var())?) ^ lit.is_negated())
    }
}
