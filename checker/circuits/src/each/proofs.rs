//! Proofs that rest on one another, and the one invariant that shows several of them.

use std::collections::BTreeSet;

use vouch_circuits::{Circuit, Lit};
use vouch_evidence::circuits::Invariant;

use crate::induction::history_invariant;
use crate::simplify::conjoin;

/// Why some bad signals never hold, given the lemmas.
#[derive(Clone, Debug)]
pub enum Argument {
    /// They are k-inductive together.
    Induction(usize),
    /// They are inductive with this, and with the equalities of the late sweep if it came first.
    Invariant {
        invariant: Invariant,
        is_swept: bool,
    },
}

/// Whether an invariant gets the latches that make it inductive in one step. Those of a circuit with
/// a theory would lack its arrays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum History {
    Included,
    Omitted,
}

#[derive(Debug)]
struct Proof {
    bads: Vec<usize>,
    argument: Argument,
    /// The earlier proofs that it takes lemmas from.
    needs: BTreeSet<usize>,
}

#[derive(Debug)]
pub struct Proofs {
    all: Vec<Proof>,
    /// Per bad signal, its first proof.
    first: Vec<Option<usize>>,
    unreported: BTreeSet<usize>,
    reported_elsewhere: BTreeSet<usize>,
    /// Those of the late sweep, which are kept once however many proofs rest on them.
    pub equalities: Vec<Vec<Lit>>,
}

impl Proofs {
    pub fn new(bad_count: usize) -> Proofs {
        Proofs {
            all: Vec::new(),
            first: vec![None; bad_count],
            unreported: BTreeSet::new(),
            reported_elsewhere: BTreeSet::new(),
            equalities: Vec::new(),
        }
    }

    pub fn add(&mut self, bads: Vec<usize>, argument: Argument, lemmas: &[usize]) {
        let needs = lemmas
            .iter()
            .map(|&bad| self.first[bad].expect("a lemma has a proof"))
            .collect();
        for &bad in &bads {
            if self.first[bad].is_none() {
                self.first[bad] = Some(self.all.len());
                if !self.reported_elsewhere.contains(&bad) {
                    self.unreported.insert(bad);
                }
            }
        }
        self.all.push(Proof {
            bads,
            argument,
            needs,
        });
    }

    pub fn never_report(&mut self, bad: usize) {
        self.reported_elsewhere.insert(bad);
    }

    /// The signals proved since the last call, with an invariant that stands alone, and the most steps of
    /// any induction in it.
    pub fn take_unreported(
        &mut self,
        circuit: &Circuit,
        history: History,
    ) -> Option<(Vec<usize>, Invariant, usize)> {
        self.unreported.first()?;
        let bads = Vec::from_iter(self.unreported.iter().copied());
        // A later proof often covers earlier ones.
        let (mut chosen, mut needed) = (Vec::new(), BTreeSet::<usize>::new());
        for (at, proof) in self.all.iter().enumerate().rev() {
            let covered = proof
                .bads
                .iter()
                .filter(|bad| self.unreported.remove(bad))
                .count();
            if covered > 0 || needed.contains(&at) {
                needed.extend(&proof.needs);
                chosen.push(proof);
            }
        }
        chosen.reverse();
        let k = |proof: &&Proof| match proof.argument {
            Argument::Induction(k) => Some(k),
            Argument::Invariant { .. } => None,
        };
        let k = chosen.iter().filter_map(k).max();
        let remembered = k.filter(|_| history == History::Included);
        let invariant = self.invariant(circuit, &chosen, &bads, remembered);
        Some((bads, invariant, k.unwrap_or(1)))
    }

    /// A certifier checks clauses in order, so lemmas come before what rests on them. All proofs by
    /// induction share the longest one's history.
    fn invariant(
        &self,
        circuit: &Circuit,
        proofs: &[&Proof],
        reported: &[usize],
        remembered_steps: Option<usize>,
    ) -> Invariant {
        let all = BTreeSet::from_iter(proofs.iter().flat_map(|proof| &proof.bads).copied());
        let mut joint = match remembered_steps {
            Some(k) => history_invariant(circuit, &Vec::from_iter(all), k),
            None => Invariant::default(),
        };
        let is_swept =
            |proof: &&Proof| matches!(proof.argument, Argument::Invariant { is_swept: true, .. });
        if proofs.iter().any(is_swept) {
            joint.clauses.extend(self.equalities.iter().cloned());
        }
        for (at, proof) in proofs.iter().enumerate() {
            if let Argument::Invariant { invariant, .. } = &proof.argument {
                joint = conjoin(circuit, joint, invariant.clone());
            }
            let is_implied =
                |bad: &&usize| at + 1 == proofs.len() && reported.binary_search(bad).is_ok();
            let goods = proof
                .bads
                .iter()
                .filter(|bad| !is_implied(bad))
                .map(|&bad| !circuit.bads[bad]);
            joint.clauses.extend(
                goods
                    .filter(|&good| good != Lit::TRUE)
                    .map(|good| vec![good]),
            );
        }
        joint
    }
}
