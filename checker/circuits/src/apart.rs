//! Thousands of properties that share little logic, as those of an array of like units do.
//!
//! One search for all of them is quadratic, since each of its queries sees every property. Here they
//! are halved again and again, and each group is searched on its own cone of influence. That only
//! takes the easy ones out of the way.

use std::ops::Range;

use vouch_circuits::Circuit;
use vouch_evidence::circuits::Invariant;

use crate::run::Run;
use crate::simplify::{WayBack, cone_of, conjoin};
use crate::{Evidence, Monitor, Settings, search};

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
pub struct Harvest {
    /// In rising order. Together with these bad signals, the invariant is inductive.
    pub proved: Vec<usize>,
    pub invariant: Invariant,
    /// At most one for each group.
    pub failures: Vec<Run>,
}

/// Finds nothing unless these bad signals are many, and depend on different parts of the circuit.
pub fn search_apart(
    circuit: &Circuit,
    bads: &[usize],
    until: Until,
    settings: &Settings,
    monitor: &Monitor,
) -> Harvest {
    if bads.len() <= MOST_SEARCHED_TOGETHER || !settings.is_portfolio() {
        return Harvest::default();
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
    let harvest = division.search(&whole.circuit, 0..bads.len());
    Harvest::default().join(circuit, harvest, whole.way_back)
}

struct Division<'a> {
    settings: &'a Settings,
    monitor: &'a Monitor,
    bads: &'a [usize],
    until: Until,
    whole_size: usize,
    /// Verdicts earn their work and undecided groups lose theirs, so that little is ever wasted.
    credit: i64,
}

impl Division<'_> {
    /// The circuit is the cone of this range of `bads`.
    fn search(&mut self, circuit: &Circuit, range: Range<usize>) -> Harvest {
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
        let mut harvest = Harvest::default();
        for (half, cone) in halves {
            let is_over = self.until == Until::FirstFailure && !harvest.failures.is_empty();
            if !is_over && self.credit >= 0 && !self.monitor.is_stopped() {
                harvest = harvest.join(circuit, self.search(&cone.circuit, half), cone.way_back);
            }
        }
        harvest
    }

    fn search_group(&mut self, circuit: &Circuit, range: Range<usize>) -> Harvest {
        let mut harvest = Harvest::default();
        // Groups that share this much would each learn the same lemmas.
        if MOST_OVERLAP * circuit.var_count() > self.whole_size {
            return harvest;
        }
        let part = self.monitor.part(Some(BUDGET * range.len() as u64));
        let evidence = search(circuit, self.settings, &part);
        let work = part.progress().work as i64;
        self.credit += if evidence.is_some() { work } else { -work };
        match evidence {
            Some(Evidence::Proof(invariant)) => {
                (harvest.proved, harvest.invariant) = (self.bads[range].to_vec(), invariant);
            }
            Some(Evidence::Failure(run)) => harvest.failures.push(run),
            None => {}
        }
        harvest
    }
}

impl Harvest {
    /// Adds the harvest of a cone of `circuit`.
    fn join(mut self, circuit: &Circuit, later: Harvest, way_back: WayBack) -> Harvest {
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
