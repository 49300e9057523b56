//! The solver's state, and reading its answers. Each child module adds one technique.

mod analyze;
mod audit;
mod database;
mod definitions;
mod frames;
mod justify;
mod propagate;
mod search;

use std::borrow::Cow;

use crate::arena::{Arena, ClauseRef};
use crate::buckets::Buckets;
use crate::cone::Cone;
use crate::lit::{Level, Lit};
use crate::netlist::Netlist;
use crate::trail::Trail;
use crate::watches::Watches;
use analyze::Analysis;
use database::Usage;
use definitions::Definitions;
use frames::Frames;
use justify::{Checkpoint, Justification};
pub use search::{Outcome, Query};

const WORK_PER_VARIABLE: u64 = 10;

/// An incremental solver for queries about one netlist under frames of lemmas.
#[derive(Debug)]
pub struct Solver<'a> {
    netlist: Cow<'a, Netlist>,
    trail: Trail,
    /// Per decision depth above the facts, the trail's length and the justification before it.
    decisions: Vec<(usize, Checkpoint)>,
    arena: Arena,
    definitions: Definitions,
    lemmas: Vec<ClauseRef>,
    learnts: Vec<ClauseRef>,
    temporaries: Vec<ClauseRef>,
    query_clause: ClauseRef,
    watches: Watches,
    cone: Cone,
    frames: Frames,
    justification: Justification,
    buckets: Buckets,
    analysis: Analysis,
    usage: Usage,
    scratch: Vec<Lit>,
    conflicts: u64,
    /// Effort so far, roughly proportional to time but the same on every machine.
    work: u64,
    work_reported: u64,
    /// The work at which a debug build last checked the invariants.
    work_audited: u64,
}

impl<'a> Solver<'a> {
    /// A solver with no lemmas. `defaults` are leaf literals that should satisfy most lemmas
    /// together; a leaf that a model leaves open has that value.
    pub fn new(netlist: &'a Netlist, defaults: &[Lit]) -> Solver<'a> {
        let vars = netlist.var_count();
        let mut solver = Solver {
            netlist: Cow::Borrowed(netlist),
            trail: Trail::new(vars),
            decisions: Vec::new(),
            arena: Arena::default(),
            definitions: Definitions::default(),
            lemmas: Vec::new(),
            learnts: Vec::new(),
            temporaries: Vec::new(),
            query_clause: ClauseRef::NONE,
            watches: Watches::new(vars),
            cone: Cone::new(netlist),
            frames: Frames::new(vars),
            justification: Justification::new(netlist, defaults),
            buckets: Buckets::new(vars),
            analysis: Analysis::new(vars),
            usage: Usage::default(),
            scratch: Vec::new(),
            conflicts: 0,
            work: 0,
            work_reported: 0,
            work_audited: 0,
        };
        solver.definitions.extend(netlist);
        solver.work = WORK_PER_VARIABLE * vars as u64;
        solver.frames.add_unit(Lit::TRUE, Level::INFINITE);
        for &lit in defaults {
            solver.trail.assign(lit, 0);
        }
        solver.trail.truncate(0);
        solver
    }

    /// Makes the literal hold in the frames up to `level`. For a gate, only refutations take
    /// notice unless it is also [required](Solver::require).
    pub fn add_unit(&mut self, lit: Lit, level: Level) {
        self.end_query();
        self.provide_level(level);
        self.keep_loaded(lit);
        self.frames.add_unit(lit, level);
    }

    /// After [`Outcome::Satisfiable`], whether the model has this literal. It may have neither a
    /// literal nor its negation, and only what it had to justify is sure to follow from its leaves.
    #[inline]
    pub fn is_true(&self, lit: Lit) -> bool {
        self.trail.is_true(lit)
    }

    /// After [`Outcome::Satisfiable`], the model's literals beyond those of the frame alone.
    pub fn model(&self) -> &[Lit] {
        &self.trail.lits[self.facts().len()..]
    }

    /// After [`Outcome::Satisfiable`], the literals that the frame alone implies.
    pub fn facts(&self) -> &[Lit] {
        &self.trail.lits[..self.decisions.first().map_or(0, |decision| decision.0)]
    }

    /// After [`Outcome::Unsatisfiable`], whether the refutation needs this assumption.
    #[inline]
    pub fn is_in_core(&self, assumption: Lit) -> bool {
        self.analysis.in_core[assumption.index()]
    }

    /// The conflicts of all queries so far.
    pub fn conflicts(&self) -> u64 {
        self.conflicts
    }

    /// The work done since this was last called.
    pub fn take_work(&mut self) -> u64 {
        self.work - std::mem::replace(&mut self.work_reported, self.work)
    }
}
