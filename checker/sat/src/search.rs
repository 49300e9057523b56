//! The solver and its search loop.

use crate::analyze::Analysis;
use crate::arena::{Arena, ClauseRef, Kind};
use crate::buckets::Buckets;
use crate::cone::Cone;
use crate::database::Usage;
use crate::frames::Frames;
use crate::justify::{Checkpoint, Justification};
use crate::trail::{ASSUMPTIONS, FACTS, Trail};
use crate::watches::Watches;
use crate::{Level, Lit, Netlist};

/// Conflicts in the unit interval of the Luby restart sequence.
const RESTART_INTERVAL: u64 = 100;
const WORK_PER_QUERY: u64 = 100;

/// Is there a state in `frame` that satisfies the assumptions and the clause?
#[derive(Clone, Copy, Debug)]
pub struct Query<'a> {
    /// Lemmas at this level and above count.
    pub frame: Level,
    /// Cores favour the earlier ones.
    pub assumptions: &'a [Lit],
    /// A clause over distinct variables for this query alone; none if empty.
    pub clause: &'a [Lit],
    /// Conflicts after which the answer is [`Outcome::Unknown`].
    pub conflict_limit: u64,
}

impl<'a> Query<'a> {
    /// A query with no clause and no limit.
    pub fn new(frame: Level, assumptions: &'a [Lit]) -> Query<'a> {
        Query {
            frame,
            assumptions,
            clause: &[],
            conflict_limit: u64::MAX,
        }
    }
}

/// The answer to a [`Query`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// See [`Solver::is_true`].
    Satisfiable,
    /// It would be in every frame up to this one, too. See [`Solver::is_in_core`].
    Unsatisfiable(Level),
    /// The limit was reached, or the caller asked to stop.
    Unknown,
}

/// An incremental solver for queries about one netlist under frames of lemmas.
#[derive(Debug)]
pub struct Solver<'a> {
    pub(crate) netlist: &'a Netlist,
    pub(crate) trail: Trail,
    /// Per decision depth above the facts, the trail's length and the justification before it.
    decisions: Vec<(usize, Checkpoint)>,
    pub(crate) arena: Arena,
    pub(crate) definitions_end: usize,
    pub(crate) lemmas: Vec<ClauseRef>,
    pub(crate) learnts: Vec<ClauseRef>,
    pub(crate) temporaries: Vec<ClauseRef>,
    pub(crate) query_clause: ClauseRef,
    pub(crate) watches: Watches,
    pub(crate) cone: Cone,
    pub(crate) frames: Frames,
    pub(crate) justification: Justification,
    pub(crate) buckets: Buckets,
    pub(crate) analysis: Analysis,
    pub(crate) usage: Usage,
    pub(crate) scratch: Vec<Lit>,
    pub(crate) conflicts: u64,
    /// Effort so far, roughly proportional to time but the same on every machine.
    pub(crate) work: u64,
    work_reported: u64,
}

impl<'a> Solver<'a> {
    /// A solver with no lemmas. `resting` are leaf literals that should satisfy most lemmas
    /// together; a leaf that a model leaves open has that value.
    pub fn new(netlist: &'a Netlist, resting: &[Lit]) -> Solver<'a> {
        let vars = netlist.var_count();
        let mut occurrences = vec![0; 2 * vars];
        for (cube, gate) in netlist.implications() {
            occurrences[gate.index()] += 1;
            for &lit in cube {
                occurrences[(!lit).index()] += 1;
            }
        }
        let mut solver = Solver {
            netlist,
            trail: Trail::new(vars),
            decisions: Vec::new(),
            arena: Arena::default(),
            definitions_end: 0,
            lemmas: Vec::new(),
            learnts: Vec::new(),
            temporaries: Vec::new(),
            query_clause: ClauseRef::NONE,
            watches: Watches::with_capacities(&occurrences),
            cone: Cone::new(netlist),
            frames: Frames::new(vars),
            justification: Justification::new(netlist, resting),
            buckets: Buckets::new(vars),
            analysis: Analysis::new(vars),
            usage: Usage::default(),
            scratch: Vec::new(),
            conflicts: 0,
            work: 0,
            work_reported: 0,
        };
        let mut clause = Vec::new();
        for (cube, gate) in netlist.implications() {
            clause.clear();
            clause.push(gate);
            clause.extend(cube.iter().rev().map(|&lit| !lit));
            let stored = (solver.arena).add(&clause, Kind::Definition, Level::INFINITE, 0);
            solver.attach(stored, gate.var() as u32);
        }
        solver.definitions_end = solver.arena.words.len();
        solver.work = 3 * solver.definitions_end as u64;
        solver.frames.add_unit(Lit::TRUE, Level::INFINITE);
        for &lit in resting {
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

    /// The work done since this was last called.
    pub fn take_work(&mut self) -> u64 {
        self.work - std::mem::replace(&mut self.work_reported, self.work)
    }

    /// Answers the query. A long search passes its work to `go_on` now and then, and ends when that
    /// returns false.
    pub fn solve(&mut self, query: Query, go_on: &mut dyn FnMut(u64) -> bool) -> Outcome {
        self.end_query();
        self.analysis.clear_core();
        self.work += WORK_PER_QUERY;
        self.cone.empty_if_stale(self.work);
        for &root in query.assumptions.iter().chain(query.clause) {
            self.work += self.cone.widen(self.netlist, root);
        }
        let start = self.conflicts;
        let (mut run, mut length) = (1_u64, 1);
        loop {
            let conflicts = self.conflicts - start;
            let limit = (RESTART_INTERVAL * length).min(query.conflict_limit - conflicts);
            let outcome = match self.assume(query, conflicts) {
                Ok(()) => self.search(limit),
                Err(level) => Outcome::Unsatisfiable(level),
            };
            if outcome != Outcome::Unknown
                || self.conflicts - start >= query.conflict_limit
                || !go_on(self.take_work())
            {
                return outcome;
            }
            self.backjump(FACTS);
            // Knuth's reluctant doubling.
            (run, length) = if run & run.wrapping_neg() == length {
                (run + 1, 1)
            } else {
                (run, 2 * length)
            };
        }
    }

    /// Puts the frame, the clause and the assumptions on the trail, unless that refutes them.
    fn assume(&mut self, query: Query, conflicts: u64) -> Result<(), Level> {
        if self.has_too_many_learnts(conflicts) {
            self.reduce_learnts();
        }
        self.drop_query_clause();
        self.compact_if_sparse();
        if !self.enter_frame(query.frame) {
            return Err(self.frames.empty.unwrap_or(query.frame));
        }
        self.justification.begin(self.trail.lits.len());
        self.open_depth();
        if !query.clause.is_empty() {
            let mut lits = std::mem::take(&mut self.scratch);
            lits.clear();
            lits.extend_from_slice(query.clause);
            let open = self.move_unfalsified_first(&mut lits);
            self.query_clause = self.arena.add(&lits, Kind::Temporary, Level::INFINITE, 0);
            self.attach(self.query_clause, 0);
            let first = lits[0];
            self.scratch = lits;
            if open == 0 {
                return Err(self.core_of_conflict(self.query_clause));
            } else if open == 1 && self.trail.is_open(first) {
                self.trail.assign(first, self.query_clause.0);
                self.propagate_assumptions()?;
            }
        }
        for &assumption in query.assumptions {
            if self.trail.is_false(assumption) {
                return Err(self.core_of_assumption(assumption));
            } else if self.trail.is_open(assumption) {
                self.trail.assign(assumption, ClauseRef::NONE.0);
                self.propagate_assumptions()?;
            }
        }
        for &assumption in query.assumptions.iter().rev() {
            self.justification.enter(assumption);
        }
        Ok(())
    }

    fn propagate_assumptions(&mut self) -> Result<(), Level> {
        match self.propagate::<false>() {
            Some(conflict) => Err(self.core_of_conflict(conflict)),
            None => Ok(()),
        }
    }

    fn search(&mut self, conflict_limit: u64) -> Outcome {
        let end = self.conflicts + conflict_limit;
        loop {
            if let Some(conflict) = self.propagate::<false>() {
                if self.trail.depth == ASSUMPTIONS {
                    return Outcome::Unsatisfiable(self.core_of_conflict(conflict));
                }
                self.conflicts += 1;
                self.learn_from(conflict);
                if self.conflicts >= end {
                    return Outcome::Unknown;
                }
            } else if let Some(decision) = self.most_active_open().or_else(|| self.complete_model())
            {
                self.open_depth();
                self.trail.assign(decision, ClauseRef::NONE.0);
            } else {
                return Outcome::Satisfiable;
            }
        }
    }

    fn most_active_open(&mut self) -> Option<Lit> {
        loop {
            let lit = self.trail.phase(self.buckets.take_most_active()?);
            if self.trail.is_open(lit) {
                return Some(lit);
            }
        }
    }

    fn open_depth(&mut self) {
        self.decisions
            .push((self.trail.lits.len(), self.justification.now));
        self.trail.depth += 1;
    }

    pub(crate) fn backjump(&mut self, depth: u32) {
        if let Some(&(length, _)) = self.decisions.get(depth as usize) {
            for lit in &self.trail.lits[length..] {
                self.buckets.release(lit.var());
            }
            self.undo_to(depth);
        }
    }

    fn undo_to(&mut self, depth: u32) {
        if let Some(&(length, checkpoint)) = self.decisions.get(depth as usize) {
            self.trail.truncate(length);
            self.trail.depth = depth;
            self.justification.restore(checkpoint);
            self.decisions.truncate(depth as usize);
        }
    }

    /// Discards the last model and all that was temporary.
    pub(crate) fn end_query(&mut self) {
        self.undo_to(FACTS);
        self.buckets.end_query();
        self.drop_query_clause();
        while let Some(clause) = self.temporaries.pop() {
            self.delete(clause);
        }
    }

    fn drop_query_clause(&mut self) {
        let clause = std::mem::replace(&mut self.query_clause, ClauseRef::NONE);
        if clause != ClauseRef::NONE {
            self.delete(clause);
        }
    }
}
