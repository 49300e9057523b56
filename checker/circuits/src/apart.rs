//! Thousands of properties that share little logic, as those of an array of like units do.
//!
//! One search for all of them is quadratic, since each of its queries sees every property. Here they
//! are halved again and again, and each group is searched on its own cone of influence. That only
//! takes the easy ones out of the way.

use std::ops::Range;

use vouch_circuits::Circuit;
use vouch_evidence::circuits::Invariant;
use vouch_runtime::{Monitor, Reason};

use crate::portfolio::search;
use crate::run::{Evidence, Run};
use crate::schedule::Sweep;
use crate::settings::Settings;
use crate::simplify::{WayBack, cone_of, conjoin};

/// Up to here, one search for all is about as quick.
const MOST_SEARCHED_TOGETHER: usize = 512;
/// Smaller groups do not repay starting the engines.
const GROUP_SIZE: usize = 64;
/// The groups' cones may add up to this many times the whole.
const MOST_OVERLAP: usize = 4;
/// For each property of a group: some milliseconds.
const BUDGET: u64 = 3_000_000;

/// When a search of the groups is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Until {
    FirstFailure,
    LastGroup,
}

/// What the groups gave.
#[derive(Debug, Default)]
pub struct Findings {
    /// In rising order. Together with these bad signals, the invariant is inductive.
    pub proved: Vec<usize>,
    pub invariant: Invariant,
    /// At most one for each group.
    pub failures: Vec<Run>,
}

/// Finds nothing unless these bad signals are many, and depend on different parts of the circuit.
/// The only error is a bug in an engine.
pub fn search_apart(
    circuit: &Circuit,
    bads: &[usize],
    until: Until,
    settings: &Settings,
    monitor: &Monitor,
) -> Result<Findings, Reason> {
    if bads.len() <= MOST_SEARCHED_TOGETHER || !settings.is_portfolio() {
        return Ok(Findings::default());
    }
    let whole = cone_of(circuit, bads.iter().copied());
    let mut division = Division {
        settings,
        monitor,
        bads,
        until,
        whole_size: whole.circuit.var_count(),
        credit: (BUDGET * GROUP_SIZE as u64) as i64,
    };
    let findings = division.search(&whole.circuit, 0..bads.len())?;
    Ok(Findings::default().join(circuit, findings, whole.way_back))
}

struct Division<'a> {
    settings: &'a Settings,
    monitor: &'a Monitor,
    bads: &'a [usize],
    until: Until,
    whole_size: usize,
    /// The work that may still be wasted. A decided group adds its work, and an undecided one takes
    /// its work away. Below zero, no further group is tried.
    credit: i64,
}

impl Division<'_> {
    /// The circuit is the cone of this range of `bads`.
    fn search(&mut self, circuit: &Circuit, range: Range<usize>) -> Result<Findings, Reason> {
        if range.len() <= GROUP_SIZE {
            return self.search_group(circuit, range);
        }
        let middle = range.start + range.len() / 2;
        let halves = [range.start..middle, middle..range.end].map(|half| {
            let cone = cone_of(circuit, half.clone().map(|at| at - range.start));
            (half, cone)
        });
        let overlaps = halves.iter().any(|(half, cone)| {
            cone.circuit.var_count() * self.bads.len() > MOST_OVERLAP * self.whole_size * half.len()
        });
        if overlaps {
            return self.search_group(circuit, range);
        }
        let mut findings = Findings::default();
        for (half, cone) in halves {
            let is_over = self.until == Until::FirstFailure && !findings.failures.is_empty();
            if !is_over && self.credit >= 0 && !self.monitor.is_stopped() {
                findings = findings.join(circuit, self.search(&cone.circuit, half)?, cone.way_back);
            }
        }
        Ok(findings)
    }

    fn search_group(&mut self, circuit: &Circuit, range: Range<usize>) -> Result<Findings, Reason> {
        let mut findings = Findings::default();
        // Groups that share this much would each learn the same lemmas.
        if MOST_OVERLAP * circuit.var_count() > self.whole_size {
            return Ok(findings);
        }
        let part = self.monitor.part(Some(BUDGET * range.len() as u64));
        let evidence = search(circuit, self.settings, Sweep::Due, &part);
        let work = part.progress().work as i64;
        self.credit += if evidence.is_ok() { work } else { -work };
        match evidence {
            Ok(Evidence::Proof(invariant)) => {
                (findings.proved, findings.invariant) = (self.bads[range].to_vec(), invariant);
            }
            Ok(Evidence::Failure(run)) => findings.failures.push(run),
            Err(bug @ Reason::Internal(_)) => return Err(bug),
            Err(_) => {}
        }
        Ok(findings)
    }
}

impl Findings {
    /// Adds what was found on a cone of `circuit`.
    fn join(mut self, circuit: &Circuit, later: Findings, way_back: WayBack) -> Findings {
        let failures = later.failures.into_iter();
        (self.failures).extend(failures.map(|run| way_back.translate_run(run)));
        if !later.proved.is_empty() {
            self.proved.extend(later.proved);
            let invariant = way_back.translate_invariant(later.invariant);
            self.invariant = conjoin(circuit, self.invariant, invariant);
        }
        self
    }
}
