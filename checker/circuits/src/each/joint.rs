//! All assertions together by k-induction, or else the largest subset that is inductive.

use vouch_runtime::{Pace, Stopped};

use super::explain::Explainer;
use super::ledger::{Group, Ledger, Status};
use super::proofs::Argument;
use crate::induction::{Hypotheses, InductiveStep, base_case};
use crate::system::TransitionSystem;

/// The search has stalled once it has settled nothing for this much work, and for as much again as
/// it took to come that far.
const LEAST_PATIENCE: u64 = 30_000_000;
/// A stalled search that needs ever more steps gets this many times fewer turns.
const STALL_PENALTY: u64 = 6;
/// A search that ends within this much work needs no counterexample to induction.
const LEAST_EXPLAINED_WORK: u64 = 200_000_000;
/// A subset may need more steps than its members did with the help of the others.
const SUBSET_DEPTH_FACTOR: usize = 2;

/// Ends when the assertions are decided, or k has reached its limit.
pub fn run(
    ledger: &Ledger,
    explainer: &Explainer,
    system: &TransitionSystem,
    pace: &Pace,
) -> Result<(), Stopped> {
    let joint = Joint {
        ledger,
        explainer,
        system,
        pace,
    };
    while !ledger.open(Group::Assertions).is_empty() && joint.attempt()? {}
    Ok(())
}

struct Joint<'a> {
    ledger: &'a Ledger<'a>,
    explainer: &'a Explainer,
    system: &'a TransitionSystem<'a>,
    pace: &'a Pace<'a>,
}

impl<'a> Joint<'a> {
    /// Returns whether there is reason to start again with what is then open.
    fn attempt(&self) -> Result<bool, Stopped> {
        let (ledger, pace, start) = (self.ledger, self.pace, self.pace.spent());
        let assumed = ledger.open(Group::Assertions);
        let assumed_wrongly = || assumed.iter().any(|&bad| ledger.status(bad).fails());
        let mut step = self.start(assumed.clone(), Hypotheses::Fixed);
        let patience = || pace.spent() + (pace.spent() - start).max(LEAST_PATIENCE);
        let (mut stalls_at, mut salvage_at, mut last_salvaged) = (patience(), 0, assumed.len());
        while !step.unsettled().is_empty() {
            let (before, unsettled) = (pace.spent(), step.unsettled().len());
            let has_room = step.advance()?;
            if assumed_wrongly() {
                // Failures seldom come alone.
                pace.stand_back(pace.spent() - start)?;
                return Ok(true);
            }
            for bad in step.unsettled().to_vec() {
                if ledger.status(bad) == Status::Proved {
                    step.add_lemma(bad);
                }
            }
            self.explainer.note_stuck(step.unsettled(), step.depth());
            if step.unsettled().len() < unsettled {
                stalls_at = patience();
            } else if !has_room || pace.spent() > stalls_at {
                if !has_room || pace.spent() > salvage_at {
                    if std::mem::replace(&mut last_salvaged, unsettled) > unsettled {
                        self.prove_subset(&step)?;
                    }
                    if !has_room || ledger.work() > LEAST_EXPLAINED_WORK {
                        self.explainer.refresh(ledger, pace)?;
                    }
                    salvage_at = patience();
                }
                if !has_room {
                    return Ok(assumed_wrongly());
                }
                if step.is_refuted() {
                    pace.stand_back((pace.spent() - before) * STALL_PENALTY)?;
                }
            }
        }
        self.conclude(&step)?;
        Ok(true)
    }

    fn start(&self, bads: Vec<usize>, hypotheses: Hypotheses) -> InductiveStep<'a> {
        let mut step = InductiveStep::new(self.system, bads, hypotheses, self.pace).giving_way();
        (self.ledger.proved().into_iter()).for_each(|bad| step.add_lemma(bad));
        step
    }

    /// What is unsettled with all hypotheses is so with fewer too, so only the rest are candidates.
    fn prove_subset(&self, whole: &InductiveStep) -> Result<(), Stopped> {
        let is_open = |&bad: &usize| self.ledger.status(bad) == Status::Open;
        let candidates = Vec::from_iter(whole.settled().iter().map(|own| own.bad).filter(is_open));
        let deepest = whole.settled().last().map_or(0, |own| own.k);
        let depth = whole.depth().min(SUBSET_DEPTH_FACTOR * deepest);
        let mut step = self
            .start(candidates, Hypotheses::Retractable)
            .with_conflict_limit_of(whole);
        // Each pass either adds a step or puts a query off.
        for _ in 0..depth {
            if !step.unsettled().is_empty() {
                step.advance()?;
            }
        }
        step.keep_inductive_subset()?;
        self.conclude(&step)
    }

    /// Checks the base case of what is settled, which must be inductive together.
    fn conclude(&self, step: &InductiveStep) -> Result<(), Stopped> {
        let (ledger, settled) = (self.ledger, step.settled());
        let depth = |bad| ledger.standing.depth(bad);
        if let Some(run) = base_case(self.system, settled, depth, self.pace)? {
            ledger.refute(run);
        } else if let Some(k) = settled.iter().map(|own| own.k).max() {
            let bads = settled.iter().map(|own| own.bad).collect();
            ledger.prove(bads, Argument::Induction(k), step.lemmas());
            ledger.interrupt_attempts();
            ledger.report_proofs();
        }
        Ok(())
    }
}
