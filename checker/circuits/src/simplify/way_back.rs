//! Translating evidence about a simplified circuit back to the circuit that it came from.

use vouch_circuits::{Circuit, Latch, Lit};
use vouch_evidence::circuits::Invariant;

use crate::graph::{first_gate, identity, image};
use crate::run::{Evidence, Run};

/// A circuit that is safe exactly if its parent is.
#[derive(Debug)]
pub struct Simplified {
    pub circuit: Circuit,
    pub way_back: WayBack,
}

/// Translates evidence about a simplified circuit into evidence about its parent.
#[derive(Clone, Debug)]
pub struct WayBack {
    /// Per variable, the signal of the parent or of `addition` that it equals.
    origins: Vec<Lit>,
    /// What the simplification added to the parent or found out about it.
    addition: Invariant,
    parent_leaves: usize,
    parent_vars: usize,
}

impl WayBack {
    pub(super) fn new(parent: &Circuit, origins: Vec<Lit>, addition: Invariant) -> WayBack {
        WayBack {
            origins,
            addition,
            parent_leaves: first_gate(parent),
            parent_vars: parent.var_count(),
        }
    }

    pub fn translate(self, evidence: Evidence) -> Evidence {
        match evidence {
            Evidence::Proof(invariant) => Evidence::Proof(self.translate_invariant(invariant)),
            Evidence::Failure(run) => Evidence::Failure(self.translate_run(run)),
        }
    }

    pub fn translate_run(&self, mut run: Run) -> Run {
        for vars in run.steps.iter_mut().chain([&mut run.initial]) {
            vars.iter_mut()
                .for_each(|var| *var = self.origins[*var].var());
            vars.retain(|&var| var < self.parent_leaves);
        }
        run
    }

    /// Joins the two invariants. Each kind of auxiliary signal has the parent's first.
    pub fn translate_invariant(self, inner: Invariant) -> Invariant {
        let mut joint = self.addition;
        let latches_end = self.parent_vars + joint.latches.len();
        let shift = |lit: Lit| match lit.var() {
            var if var < latches_end => lit,
            var => Lit::positive(var + inner.latches.len()) ^ lit.is_negated(),
        };
        let gates_end = latches_end + inner.latches.len() + joint.gates.len();
        let map: Vec<Lit> = (self.origins.into_iter().map(shift))
            .chain((latches_end..).take(inner.latches.len()).map(Lit::positive))
            .chain((gates_end..).take(inner.gates.len()).map(Lit::positive))
            .collect();
        rename(&mut joint, shift);
        let mut inner = inner;
        rename(&mut inner, |lit| image(&map, lit));
        joint.latches.extend(inner.latches);
        joint.gates.extend(inner.gates);
        joint.clauses.extend(inner.clauses);
        joint
    }
}

/// Translates evidence through a series of simplifications, which are listed outermost first.
pub fn translate(ways_back: Vec<WayBack>, evidence: Evidence) -> Evidence {
    (ways_back.into_iter()).rfold(evidence, |evidence, way_back| way_back.translate(evidence))
}

/// The clauses of two invariants of one model.
pub fn conjoin(model: &Circuit, first: Invariant, second: Invariant) -> Invariant {
    WayBack::new(model, identity(model), first).translate_invariant(second)
}

fn rename(invariant: &mut Invariant, rename: impl Fn(Lit) -> Lit) {
    let latches = invariant.latches.iter_mut();
    latches
        .flat_map(|Latch { next, reset }| [next, reset])
        .chain(invariant.gates.iter_mut().flatten())
        .chain(invariant.clauses.iter_mut().flatten())
        .for_each(|lit| *lit = rename(*lit));
}
