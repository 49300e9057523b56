//! The safety question behind every proof: can a run complete so many rounds?

use vouch_circuits::{Circuit, Latch, Lit};
use vouch_evidence::circuits::Invariant;
use vouch_runtime::{Pace, Stopped};

use super::extension::Extension;
use super::lasso::Lasso;
use super::path::{Path, State};
use super::ranking::Ranking;
use super::rounds::Rounds;
use crate::graph::{first_gate, value};
use crate::ic3::{self, Variant};
use crate::run::{Evidence, Run};
use crate::simplify;
use crate::system::TransitionSystem;

/// Copying, hashing, eliminating and loading a circuit.
const WORK_PER_SIGNAL: u64 = 300;

/// Clauses over latches. A step from one of their states stays among them or enters an earlier
/// shoal, and enters an earlier one if it ends a round.
pub type Shoal = Vec<Vec<Lit>>;

pub struct Query<'a> {
    rounds: &'a Rounds<'a>,
    /// Its last latches count rounds in unary. It is bad when they are full, and avoids the shoals.
    circuit: Circuit,
    is_in_cubes: Lit,
    is_in_shoal: Lit,
    ends_round: Lit,
    digits: Vec<Lit>,
    awaited: Vec<Lit>,
}

impl<'a> Query<'a> {
    /// Asks for `count` rounds outside the shoals, from this state or else from an initial one.
    pub fn new(rounds: &'a Rounds, count: usize, shoals: &[Shoal], start: Option<&State>) -> Self {
        let mut logic = Extension::new(&rounds.circuit, 0, count);
        for (latch, &is_set) in (logic.circuit.latches.iter_mut()).zip(start.into_iter().flatten())
        {
            latch.reset = Lit::FALSE ^ is_set;
        }
        let cubes: Vec<Lit> = (rounds.reachable_cubes.iter())
            .map(|cube| logic.all(cube.iter().copied()))
            .collect();
        let is_in_cubes = logic.any(cubes);
        logic.circuit.constraints.push(is_in_cubes);
        let mut stages = Vec::new();
        let mut is_in_shoal = Lit::FALSE;
        for shoal in shoals {
            let clauses: Vec<Lit> = (shoal.iter())
                .map(|clause| logic.any(clause.iter().copied()))
                .collect();
            let is_in_this = logic.all(clauses);
            logic.circuit.constraints.push(!is_in_this);
            is_in_shoal = logic.graph.or(is_in_shoal, is_in_this);
            stages.push(is_in_shoal);
        }
        let ends_round = logic.copy(rounds.ends_round);
        let mut reached = Lit::TRUE;
        for _ in 0..count {
            let carry = logic.graph.and(reached, ends_round);
            reached = logic.add_latch();
            logic.latch(reached).next = logic.graph.or(reached, carry);
            stages.push(reached);
        }
        logic.circuit.bads.push(reached);

        let mut digits = logic.copy_all(&rounds.settling);
        let is_viable = logic.copy(rounds.is_viable);
        for &digit in stages.iter().chain(&rounds.seen) {
            digits.push(logic.graph.and(is_viable, digit));
        }
        Query {
            rounds,
            is_in_cubes,
            is_in_shoal,
            ends_round,
            digits,
            awaited: logic.copy_all(&rounds.awaited),
            circuit: logic.finish(),
        }
    }

    /// Admits only the runs in which these latches' literals hold after step 0. A proof then says
    /// nothing about the others.
    pub fn assume(&mut self, latches: &[Lit]) {
        for latch in latches {
            let next = self.circuit.latches[latch.var() - 1 - self.circuit.inputs].next;
            self.circuit.constraints.push(next ^ latch.is_negated());
        }
    }

    /// Answers it with IC3.
    pub fn decide(&self, variant: Variant, pace: &Pace) -> Result<Evidence, Stopped> {
        prove(&self.circuit, variant, pace)
    }

    /// For a query from one state, a proof that holds whatever values these latches take.
    pub fn prove_without(
        &self,
        latches: &[Lit],
        variant: Variant,
        pace: &Pace,
    ) -> Result<Option<Invariant>, Stopped> {
        if latches.is_empty() {
            return Ok(None);
        }
        let mut logic = Extension::new(&self.circuit, latches.len(), 0);
        for (input, latch) in (self.circuit.inputs..).zip(logic.copy_all(latches)) {
            let next = logic.circuit.input_lit(input);
            *logic.latch(latch) = Latch { next, reset: latch };
        }
        logic.circuit.bads = logic.copy_all(&self.circuit.bads);
        let Evidence::Proof(mut proof) = prove(&logic.finish(), variant, pace)? else {
            return Ok(None);
        };
        for lit in proof.clauses.iter_mut().flatten() {
            *lit = Lit::positive(lit.var() - latches.len()) ^ lit.is_negated();
        }
        Ok(Some(proof))
    }

    /// Adds a counterexample to the path whose end it starts from, unless a lasso comes first.
    pub fn follow(&self, run: &Run, path: &mut Path) -> Option<Lasso> {
        if path.steps().is_empty() {
            let in_model = |&var: &usize| var < first_gate(self.rounds.model);
            path.initial = run.initial.iter().copied().filter(in_model).collect();
        }
        let latches = &self.circuit.latches[..self.rounds.circuit.latches.len()];
        run.replay(&self.circuit, |step, values| {
            if value(values, self.circuit.bads[0]) {
                return Some(None);
            }
            let state = latches.iter().map(|latch| value(values, latch.next));
            let ends_round = value(values, self.ends_round);
            (path.push(run.steps[step].clone(), state.collect(), ends_round)).map(Some)
        })?
    }

    /// The proof that one round from one state is impossible, as a shoal that holds the state.
    pub fn to_shoal(&self, proof: Invariant) -> Shoal {
        let (mut clauses, had_round) = (proof.clauses, self.circuit.bads[0]);
        clauses.retain(|clause| !clause.contains(&!had_round));
        for clause in &mut clauses {
            clause.retain(|&lit| lit != had_round);
        }
        clauses
    }

    /// The proof that no initial state has that many rounds, as a proof of the property.
    pub fn into_ranking(self, proof: &Invariant) -> Ranking {
        let mut circuit = self.circuit;
        // As bad signals, they are renumbered along with the rest.
        let regions = [self.is_in_shoal, self.is_in_cubes];
        let carried = [&self.digits[..], &self.awaited, &regions].concat();
        circuit.bads.extend(&carried);
        let mut circuit = proof.to_itemized_witness(&circuit);
        let mut digits = circuit.bads.split_off(circuit.bads.len() - carried.len());
        Ranking {
            is_in_cubes: digits.remove(carried.len() - 1),
            is_in_shoal: digits.remove(carried.len() - 2),
            awaited: digits.split_off(self.digits.len()),
            digits,
            circuit: Box::new(circuit),
        }
    }
}

fn prove(circuit: &Circuit, variant: Variant, pace: &Pace) -> Result<Evidence, Stopped> {
    let evidence = on_system(circuit, pace, |system| {
        ic3::prove(system, variant, None, pace).map(Some)
    })?;
    Ok(evidence.expect("IC3 never gives up"))
}

/// Runs an engine on the circuit's cone of influence, and translates what it finds.
pub fn on_system(
    circuit: &Circuit,
    pace: &Pace,
    engine: impl FnOnce(&TransitionSystem) -> Result<Option<Evidence>, Stopped>,
) -> Result<Option<Evidence>, Stopped> {
    pace.spend(WORK_PER_SIGNAL * circuit.var_count() as u64)?;
    let (cone, ways_back) = simplify::normalize(circuit);
    let system = TransitionSystem::new(&cone);
    Ok(engine(&system)?.map(|found| simplify::translate(ways_back, found)))
}
