//! Attempts at the properties whose proofs need more of the model than the circuit shows.

use std::collections::BTreeSet;

use vouch_runtime::Monitor;

use super::ledger::{Group, Ledger, Status};
use crate::settings::Settings;
use crate::theory::Revealed;

pub struct Revealer<'a> {
    ledger: &'a Ledger<'a>,
    monitor: &'a Monitor,
    /// The attempts that have come to nothing by themselves.
    futile: BTreeSet<Vec<usize>>,
}

impl<'a> Revealer<'a> {
    pub fn new(ledger: &'a Ledger<'a>, monitor: &'a Monitor) -> Self {
        Revealer {
            ledger,
            monitor,
            futile: BTreeSet::new(),
        }
    }

    /// The properties of each attempt that is worth making: the assertions together, then each alone.
    pub fn open(&self) -> Vec<Vec<usize>> {
        let (ledger, bads) = (self.ledger, self.ledger.left_to_theory());
        let mut attempts = Vec::new();
        if ledger.reports_each {
            let mut assertions = bads.clone();
            assertions.retain(|&bad| ledger.group(bad) == Group::Assertions);
            attempts.extend((assertions.len() > 1).then_some(assertions));
            attempts.extend(bads.iter().map(|&bad| vec![bad]));
        } else if !bads.is_empty() {
            // The one proof must be for them all.
            attempts.push((0..ledger.circuit.bads.len()).collect());
        }
        attempts.retain(|bads| !self.futile.contains(bads));
        attempts
    }

    /// `is_alone` says that the portfolio has nothing else to attempt.
    pub fn round(&mut self, settings: &Settings, budget: u64, is_alone: bool) {
        let (ledger, attempts) = (self.ledger, self.open());
        let Some(theory) = ledger.theory else {
            return;
        };
        let has_rival = attempts.len() > 1 || !is_alone;
        for bads in attempts {
            let mut open = bads.clone();
            open.retain(|&bad| ledger.status(bad) == Status::Open);
            if open.is_empty() || bads.iter().any(|&bad| ledger.status(bad).fails()) {
                self.futile.insert(bads);
                continue;
            }
            let budget = budget.saturating_mul(bads.len() as u64);
            let part = self.monitor.part(has_rival.then_some(budget));
            match ledger.watching(&part, &open, || theory.reveal(&bads, settings, &part)) {
                Revealed::Proof(witness) => ledger.prove_apart(&bads, witness),
                Revealed::Failure(run) => _ = ledger.refute_by(run),
                Revealed::Nothing if part.is_stopped() => {}
                Revealed::Nothing => _ = self.futile.insert(bads),
            }
        }
    }
}
