//! A verdict for each site of a check.
//!
//! All open sites are searched together. A counterexample takes one away, and one proof settles the
//! rest. Only if that takes long are they also tried in parts, in rounds with more parts and more work,
//! so that a hard check does not hide an easy one.

use vouch_runtime::{Monitor, Reason, Verdict};

use super::{Group, Search};
use crate::Outcome;

/// The engines' work for all sites together in the first round: some seconds.
const FIRST_WORK: u64 = 4_000_000_000;
/// Each round has so many times the work, and as many times the parts.
const GROWTH: usize = 4;
/// With less, a part's search would end before all engines have started.
const LEAST_WORK: u64 = 500_000_000;

struct Rounds<'a> {
    search: &'a Search,
    monitor: &'a Monitor,
    found: &'a dyn Fn(Outcome),
    open: Group,
    /// Why the engines have given up on a site that is no longer open.
    given_up: Option<Reason>,
}

impl Search {
    /// Until every site has a verdict.
    pub fn each(&self, monitor: &Monitor, found: &dyn Fn(Outcome)) -> Result<(), Reason> {
        let mut rounds = Rounds {
            search: self,
            monitor,
            found,
            open: self.asked.clone(),
            given_up: None,
        };
        if rounds.open.is_empty() {
            return self.run(monitor).map(found);
        }
        let (mut work, mut parts) = (FIRST_WORK, GROWTH);
        while !rounds.open.is_empty() {
            // A contract's proof by deduction is about all its clauses, and has budgets of its own.
            let is_whole = rounds.open.len() == 1 || self.task().contracts().is_some();
            match rounds.attempt(rounds.open.clone(), (!is_whole).then_some(work))? {
                Some(reason) if is_whole => return Err(reason),
                // No site can be proved then, and the search for failures is over.
                Some(reason @ Reason::Unmodelled { .. }) => return Err(reason),
                _ => rounds.attempt_parts(parts, work)?,
            }
            (work, parts) = (
                work.saturating_mul(GROWTH as u64),
                parts.saturating_mul(GROWTH),
            );
        }
        rounds.given_up.map_or(Ok(()), Err)
    }
}

impl Rounds<'_> {
    /// Sites with the same check stay together, since they tend to need the same proof.
    fn attempt_parts(&mut self, parts: usize, work: u64) -> Result<(), Reason> {
        let mut open = Vec::from_iter(self.open.iter().copied());
        open.sort_by_key(|&index| self.search.sites.0[index].check);
        let work = LEAST_WORK.max(work / parts.min(open.len()).max(1) as u64);
        for part in open.chunks(open.len().div_ceil(parts).max(1)) {
            let ending = self.attempt(part.iter().copied().collect(), Some(work))?;
            if let (Some(reason), [only]) = (ending, part) {
                self.open.remove(only);
                self.given_up.get_or_insert(reason);
            }
        }
        Ok(())
    }

    /// Searches until the group is decided, or one search has used up its work. Gives the reason if the
    /// engines can do no more for what is left of the group.
    fn attempt(&mut self, mut group: Group, work: Option<u64>) -> Result<Option<Reason>, Reason> {
        while !group.is_empty() {
            let (search, monitor) = (self.search, self.monitor.part(work));
            let evidence = match search.decide(&search.program_for(&group), &monitor) {
                Ok(evidence) => evidence,
                Err(reason @ Reason::Internal(_)) => return Err(reason),
                Err(reason) if self.monitor.is_stopped() => return Err(reason),
                Err(reason) => return Ok(Some(reason).filter(|_| !monitor.is_stopped())),
            };
            let finding =
                search.finding(&group, evidence, monitor.progress().work, self.monitor)?;
            let decided = match finding.verdict {
                Verdict::Unsafe => finding.properties.iter().map(|own| own.index).collect(),
                _ => group.clone(),
            };
            (group, self.open) = (&group - &decided, &self.open - &decided);
            (self.found)(finding);
        }
        Ok(None)
    }
}
