//! Translating evidence about a simplified circuit back to the circuit that it came from.

use vouch_circuits::{Circuit, Latch, Lit};
use vouch_evidence::circuits::Invariant;

use crate::graph::{first_gate, identity, image};
use crate::ic3::Hint;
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
    /// Where this signal holds, the parent has left the simplified circuit's runs and can no longer fail.
    pub(super) excuse: Option<Lit>,
    parent_leaves: usize,
    parent_vars: usize,
}

impl WayBack {
    pub(super) fn new(parent: &Circuit, origins: Vec<Lit>, addition: Invariant) -> WayBack {
        WayBack {
            origins,
            addition,
            excuse: None,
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

    /// Of hints about the simplified circuit, those that say something about the parent's latches.
    pub fn translate_hints(&self, hints: &mut Vec<Hint>) {
        rename_hints(hints, |var| {
            Some(self.origins[var].var()).filter(|&var| var < self.parent_leaves)
        });
    }

    /// The other way: of hints about the parent, those whose latches all remain.
    pub fn carry_hints(&self, hints: &mut Vec<Hint>) {
        let mut images = vec![None; self.parent_leaves];
        for (var, origin) in self.origins.iter().enumerate() {
            if let Some(image) = images.get_mut(origin.var()) {
                *image = Some(var);
            }
        }
        rename_hints(hints, |var| images[var]);
    }

    /// As [`WayBack::translate_invariant`], without the clauses that the simplification adds.
    pub fn translate_own_clauses(&self, inner: Invariant) -> Invariant {
        let addition = Invariant {
            latches: self.addition.latches.clone(),
            gates: self.addition.gates.clone(),
            clauses: Vec::new(),
        };
        let origins = self.origins.clone();
        WayBack {
            origins,
            addition,
            ..*self
        }
        .translate_invariant(inner)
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
        let excuse = self.excuse.map(shift);
        rename(&mut joint, shift);
        let mut inner = inner;
        rename(&mut inner, |lit| image(&map, lit));
        (inner.clauses.iter_mut()).for_each(|clause| clause.extend(excuse));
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

fn rename_hints(hints: &mut Vec<Hint>, rename: impl Fn(usize) -> Option<usize>) {
    hints.retain_mut(|(cube, _)| {
        cube.iter_mut().all(|lit| {
            let renamed =
                rename(lit.var()).map(|var| vouch_sat::Lit::positive(var) ^ lit.is_negated());
            renamed.map(|renamed| *lit = renamed).is_some()
        })
    });
}

fn rename(invariant: &mut Invariant, rename: impl Fn(Lit) -> Lit) {
    let latches = invariant.latches.iter_mut();
    latches
        .flat_map(|Latch { next, reset }| [next, reset])
        .chain(invariant.gates.iter_mut().flatten())
        .chain(invariant.clauses.iter_mut().flatten())
        .for_each(|lit| *lit = rename(*lit));
}
