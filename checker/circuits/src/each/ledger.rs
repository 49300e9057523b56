//! What is known of each property, shared by the searches. It alone speaks to the caller.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard};

use vouch_circuits::{Circuit, Lit, PropertyId};
use vouch_evidence::circuits::{Invariant, Trace};
use vouch_runtime::{Monitor, Reason};
use vouch_words::Model;

use super::proofs::{Argument, History, Proofs};
use super::{Aim, Finding, Request};
use crate::reasons::{gravest, reached_limit};
use crate::run::Run;
use crate::settings::Engine;
use crate::simplify::WayBack;
use crate::standing::{Standing, lock};
use crate::theory::{Replayed, Theory};

/// Covers are searched apart from assertions, so that neither holds the other up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Group {
    Assertions,
    Covers,
}

/// Where a bad-state property stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Open,
    /// No proof is sought, because it fails beyond the bound or none was asked for.
    OnlyUnrolled,
    Proved,
    /// Its proof is about another circuit, so no proof about this one can take it as a lemma.
    ProvedApart,
    Refuted,
    GivenUp,
}

impl Status {
    /// Whether it is known to, or at least must not be assumed to hold.
    pub fn fails(self) -> bool {
        matches!(self, Status::Refuted | Status::OnlyUnrolled)
    }

    fn is_searched(self) -> bool {
        matches!(self, Status::Open | Status::OnlyUnrolled)
    }
}

pub struct Ledger<'a> {
    pub model: &'a Circuit,
    pub theory: Option<&'a dyn Theory>,
    /// The simplified model, with the same bad-state properties. Runs and proofs are about this.
    pub circuit: &'a Circuit,
    pub standing: &'a Standing,
    /// Otherwise there is one finding in all.
    pub reports_each: bool,
    /// The last in which a failure counts.
    pub last_step: Option<usize>,
    ways_back: Vec<WayBack>,
    groups: Vec<Group>,
    monitor: &'a Monitor,
    found: &'a (dyn Fn(Finding) + Sync),
    entries: Mutex<Entries>,
}

struct Entries {
    statuses: Vec<Status>,
    /// The bad states that the circuit reaches, though perhaps only because it hides operators.
    need_theory: BTreeSet<usize>,
    open_justice: BTreeSet<usize>,
    proofs: Proofs,
    given_up: Option<Reason>,
    /// The portfolio's running attempts, each with its properties.
    attempts: Vec<(Monitor, Vec<usize>)>,
}

impl<'a> Ledger<'a> {
    pub fn new(request: Request<'a>, circuit: &'a Circuit, ways_back: Vec<WayBack>) -> Ledger<'a> {
        let Request {
            model,
            theory,
            aim,
            settings,
            monitor,
            standing,
            found,
        } = request;
        let count = circuit.bads.len();
        let (mut groups, mut open_justice) = (vec![Group::Assertions; count], BTreeSet::new());
        if let Aim::Each { covers } = aim {
            covers.iter().for_each(|&bad| groups[bad] = Group::Covers);
            open_justice.extend(0..model.justice.len());
        }
        let status = match settings.depth.is_some()
            || settings.bound.is_some() && settings.engine == Engine::Bmc
        {
            true => Status::OnlyUnrolled,
            false => Status::Open,
        };
        Ledger {
            model,
            theory,
            circuit,
            standing,
            reports_each: matches!(aim, Aim::Each { .. }),
            ways_back,
            groups,
            last_step: settings.last_step(),
            monitor,
            found,
            entries: Mutex::new(Entries {
                statuses: vec![status; count],
                need_theory: BTreeSet::new(),
                open_justice,
                proofs: Proofs::new(count),
                given_up: None,
                attempts: Vec::new(),
            }),
        }
    }

    fn entries(&self) -> MutexGuard<'_, Entries> {
        lock(&self.entries)
    }

    fn select(&self, is_wanted: impl Fn(Status, Group) -> bool) -> Vec<usize> {
        let statuses = &self.entries().statuses;
        Vec::from_iter(
            (0..statuses.len()).filter(|&bad| is_wanted(statuses[bad], self.groups[bad])),
        )
    }

    pub fn status(&self, bad: usize) -> Status {
        self.entries().statuses[bad]
    }

    /// Those of which a proof is sought.
    pub fn open(&self, group: Group) -> Vec<usize> {
        self.select(|status, own| status == Status::Open && own == group)
    }

    /// Of those in both groups, the ones that the portfolio may decide.
    pub fn open_bads(&self) -> Vec<usize> {
        let mut bads = self.select(|status, _| status == Status::Open);
        let need_theory = &self.entries().need_theory;
        bads.retain(|bad| !need_theory.contains(bad));
        bads
    }

    /// The open ones that it may not.
    pub fn left_to_theory(&self) -> Vec<usize> {
        let entries = self.entries();
        let bads = entries.need_theory.iter().copied();
        Vec::from_iter(bads.filter(|&bad| entries.statuses[bad] == Status::Open))
    }

    pub fn group(&self, bad: usize) -> Group {
        self.groups[bad]
    }

    /// Takes these bad states from the portfolio.
    pub fn leave_to_theory(&self, bads: impl IntoIterator<Item = usize>) {
        self.entries().need_theory.extend(bads);
    }

    /// Those of which a failure is sought.
    pub fn unrolled(&self, group: Group) -> Vec<usize> {
        self.select(|status, own| status.is_searched() && own == group)
    }

    pub fn proved(&self) -> Vec<usize> {
        self.select(|status, _| status == Status::Proved)
    }

    /// The assertions that may yet hold.
    pub fn unrefuted(&self) -> Vec<usize> {
        self.select(|status, group| group == Group::Assertions && !status.fails())
    }

    pub fn undecided(&self) -> Vec<usize> {
        self.select(|status, _| {
            !matches!(
                status,
                Status::Proved | Status::ProvedApart | Status::Refuted
            )
        })
    }

    pub fn open_justice(&self) -> Vec<usize> {
        self.entries().open_justice.iter().copied().collect()
    }

    pub fn is_over(&self) -> bool {
        let entries = self.entries();
        entries.open_justice.is_empty() && !entries.statuses.iter().any(|own| own.is_searched())
    }

    /// None of these fails in steps `0..depth`.
    pub fn reach_depth(&self, bads: &[usize], depth: usize) {
        self.standing.reach_depth(bads, depth);
        let depths = self
            .undecided()
            .into_iter()
            .map(|bad| self.standing.depth(bad));
        self.monitor.reach_depth(depths.min().unwrap_or(0));
    }

    /// Runs an attempt, and stops it when another search settles one of its properties.
    pub fn watching<T>(&self, part: &Monitor, bads: &[usize], attempt: impl FnOnce() -> T) -> T {
        let mut entries = self.entries();
        entries.attempts.push((part.clone(), bads.to_vec()));
        entries.stop_needless_attempts();
        drop(entries);
        let result = attempt();
        self.entries().attempts.retain(|(_, own)| own != bads);
        result
    }

    /// Has them start again, with new lemmas.
    pub fn interrupt_attempts(&self) {
        self.entries()
            .attempts
            .iter()
            .for_each(|(part, _)| part.stop());
    }

    /// The proof is reported with the next [`Ledger::report_proofs`].
    pub fn prove(&self, bads: Vec<usize>, argument: Argument, lemmas: &[usize]) {
        let mut entries = self.entries();
        for &bad in &bads {
            assert!(
                entries.statuses[bad] != Status::Refuted,
                "a property was both proved and refuted"
            );
            entries.statuses[bad] = Status::Proved;
        }
        entries.proofs.add(bads, argument, lemmas);
        entries.stop_needless_attempts();
    }

    /// Reports a proof that a theory has found on its own, for those that are still searched.
    pub fn prove_apart(&self, bads: &[usize], witness: Box<Model>) {
        let mut entries = self.entries();
        let mut news = bads.to_vec();
        news.retain(|&bad| entries.statuses[bad].is_searched());
        for &bad in &news {
            entries.statuses[bad] = Status::ProvedApart;
            entries.proofs.never_report(bad);
        }
        entries.stop_needless_attempts();
        drop(entries);
        if !news.is_empty() {
            let bads = if self.reports_each {
                news
            } else {
                bads.to_vec()
            };
            (self.found)(Finding::Witness(bads, witness));
        }
    }

    pub fn set_equalities(&self, equalities: Vec<Vec<Lit>>) {
        self.entries().proofs.equalities = equalities;
    }

    /// Reports what has been proved since the last time, as one proof.
    pub fn report_proofs(&self) {
        if self.reports_each {
            self.report_unreported();
        }
    }

    fn report_unreported(&self) {
        let history = match self.theory {
            Some(_) => History::Omitted,
            None => History::Included,
        };
        let unreported = self.entries().proofs.take_unreported(self.circuit, history);
        if let Some((bads, invariant, k)) = unreported {
            let invariant = self.translate(invariant);
            (self.found)(match self.theory {
                Some(theory) => {
                    let witness = theory.witness(&bads, &invariant, k);
                    Finding::Witness(bads, Box::new(witness))
                }
                None => Finding::Proof(bads, invariant),
            });
        }
    }

    fn translate(&self, invariant: Invariant) -> Invariant {
        let ways_back = self.ways_back.iter().rev().cloned();
        ways_back.fold(invariant, |inner, way| way.translate_invariant(inner))
    }

    /// Reports every property that the run is the first to break.
    pub fn refute(&self, run: Run) {
        assert!(self.refute_if_real(run), "a counterexample did not replay");
    }

    /// The same for a run that may break none. Returns whether it does.
    pub fn refute_if_real(&self, run: Run) -> bool {
        let run = (self.ways_back.iter().rev()).fold(run, |run, way| way.translate_run(run));
        if let Some(theory) = self.theory {
            return self.refute_by(theory.replay(&run.leaves(self.model), &run.arrays));
        }
        let (whole, failures) = run.failures(self.model);
        self.report_failures(&failures, |bad, step| {
            Finding::Failure(Trace {
                properties: vec![PropertyId::Bad(bad)],
                initial: whole.initial.clone(),
                inputs: whole.inputs[..=step].to_vec(),
            })
        });
        !failures.is_empty()
    }

    /// The same for a run of the word-level model.
    pub fn refute_by(&self, Replayed { frames, failures }: Replayed) -> bool {
        self.report_failures(&failures, |bad, step| {
            Finding::Run(bad, frames[..=step].to_vec())
        });
        !failures.is_empty()
    }

    fn report_failures(
        &self,
        failures: &[(usize, usize)],
        finding: impl Fn(usize, usize) -> Finding,
    ) {
        for &(bad, step) in failures {
            let mut entries = self.entries();
            let status = &mut entries.statuses[bad];
            assert!(
                !matches!(status, Status::Proved | Status::ProvedApart),
                "a property was both proved and refuted"
            );
            if !status.is_searched() {
                continue;
            } else if self.last_step.is_some_and(|last| step > last) {
                *status = Status::OnlyUnrolled;
                continue;
            }
            *status = Status::Refuted;
            drop(entries);
            (self.found)(finding(bad, step));
            if !self.reports_each {
                return self.give_up(&self.undecided(), &Reason::Stopped);
            }
        }
        self.entries().stop_needless_attempts();
    }

    pub fn give_up(&self, bads: &[usize], reason: &Reason) {
        let mut entries = self.entries();
        for &bad in bads {
            if entries.statuses[bad].is_searched() {
                entries.statuses[bad] = Status::GivenUp;
                entries.given_up = Some(gravest(entries.given_up.take(), reason.clone()));
            }
        }
        entries.stop_needless_attempts();
    }

    pub fn decide_justice(&self, index: usize, finding: Result<Finding, Reason>) {
        let mut entries = self.entries();
        entries.open_justice.remove(&index);
        match finding {
            Ok(finding) => {
                drop(entries);
                (self.found)(finding);
            }
            Err(reason) => entries.given_up = Some(gravest(entries.given_up.take(), reason)),
        }
    }

    /// Of all searches so far.
    pub fn work(&self) -> u64 {
        self.monitor.progress().work
    }

    /// What simplification has found to hold in every reachable state, as clauses about the model.
    pub fn facts(&self) -> Vec<Vec<Lit>> {
        let mut facts = self.translate(Invariant::default()).clauses;
        facts.retain(|clause| clause.iter().all(|lit| lit.var() < self.model.var_count()));
        facts
    }

    /// Reports the last proofs, and says why properties are left, given why the searches ended.
    pub fn close(self, reasons: Vec<Reason>) -> Result<(), Reason> {
        if self.reports_each || self.proved().len() == self.groups.len() {
            self.report_unreported();
        }
        let (is_over, given_up) = (self.is_over(), self.entries().given_up.take());
        let is_bug = |reason: &Reason| matches!(reason, Reason::Internal(_));
        match reasons.into_iter().chain(given_up.clone()).find(is_bug) {
            Some(bug) => Err(bug),
            None if is_over => given_up.map_or(Ok(()), Err),
            None if self.theory.is_some() && !self.monitor.is_stopped() => Err(reached_limit()),
            None => Err(Reason::Stopped),
        }
    }
}

impl Entries {
    fn stop_needless_attempts(&self) {
        for (part, bads) in &self.attempts {
            if bads.iter().any(|&bad| self.statuses[bad] != Status::Open) {
                part.stop();
            }
        }
    }
}
