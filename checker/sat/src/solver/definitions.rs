//! The gates' clauses, which the solver has only while its queries need them.
//!
//! A reset or an enable feeds thousands of gates that a proof never looks at. Skipping their watches,
//! and finding each frame's facts about them, would take most of a query's time.

use std::borrow::Cow;
use std::sync::LazyLock;

use super::Solver;
use crate::arena::{ClauseRef, Kind};
use crate::lit::{Level, Lit};
use crate::netlist::Netlist;

static EMPTY: LazyLock<Netlist> = LazyLock::new(|| Netlist::new(0));

const WORK_PER_LITERAL: u64 = 8;
/// A gate is unloaded when no query has needed it for so much work per loaded gate. Debug builds unload
/// sooner, so that small tests do.
const IDLE_WORK_PER_GATE: u64 = if cfg!(debug_assertions) { 100 } else { 4000 };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    Absent,
    /// No query has needed it since gates were last unloaded.
    Idle,
    Used,
    /// For good, as is all that it reads.
    Kept,
}

#[derive(Debug, Default)]
pub struct Definitions {
    /// Per variable.
    statuses: Vec<Status>,
    /// The gates that were loaded and may be unloaded.
    gates: Vec<u32>,
    /// Each has its gate as its note.
    pub clauses: Vec<ClauseRef>,
    /// The solver's work when gates were last unloaded.
    unloaded_at: u64,
    /// Scratch space: per literal, the watches that it may be about to get.
    occurrences: Vec<u32>,
}

impl Definitions {
    pub fn extend(&mut self, netlist: &Netlist) {
        let status = |var| match netlist.is_defined(var) {
            true => Status::Absent,
            false => Status::Kept,
        };
        let vars = self.statuses.len()..netlist.var_count();
        self.occurrences.resize(2 * vars.end, 0);
        self.statuses.extend(vars.map(status));
    }

    fn is_absent(&self, guard: u32) -> bool {
        self.statuses.get(guard as usize) == Some(&Status::Absent)
    }
}

impl Default for Solver<'_> {
    /// A solver with no variable, to be [extended](Solver::extend).
    fn default() -> Self {
        Solver::new(&EMPTY, &[])
    }
}

impl Solver<'_> {
    /// Its logic.
    pub fn netlist(&self) -> &Netlist {
        &self.netlist
    }

    /// The same, to add gates and leaves to. They take no part until [`Solver::extend`] is called.
    pub fn netlist_mut(&mut self) -> &mut Netlist {
        self.netlist.to_mut()
    }

    /// Takes in what has been added to the netlist. What was learnt stays. There must be no finite frame.
    pub fn extend(&mut self) {
        let vars = self.netlist.var_count();
        if self.trail.causes.len() == vars {
            return;
        }
        self.end_query();
        self.frames.extend(vars);
        self.trail.extend(vars);
        self.cone.extend(&self.netlist);
        self.justification.extend(&self.netlist);
        self.buckets.extend(vars);
        self.analysis.extend(vars);
        self.watches.extend(vars);
        self.definitions.extend(&self.netlist);
    }

    /// Enables the fan-in of these literals for a query.
    pub(super) fn open_cone(&mut self, roots: impl Iterator<Item = Lit>) {
        if self.cone.empty_if_stale(self.work) {
            self.unload_if_due();
        }
        let start = self.cone.gates().len();
        for root in roots {
            self.work += self.cone.widen(&self.netlist, root);
        }
        let mut absent = Vec::new();
        for &gate in &self.cone.gates()[start..] {
            let status = &mut self.definitions.statuses[gate as usize];
            absent.extend((*status == Status::Absent).then_some(gate));
            if *status != Status::Kept {
                *status = Status::Used;
            }
        }
        self.definitions.gates.extend(&absent);
        self.load(absent);
    }

    /// Loads the fan-in of a literal for good.
    pub(super) fn keep_loaded(&mut self, root: Lit) {
        let (mut pending, mut absent) = (vec![root.var() as u32], Vec::new());
        while let Some(gate) = pending.pop() {
            let status = &mut self.definitions.statuses[gate as usize];
            absent.extend((*status == Status::Absent).then_some(gate));
            if std::mem::replace(status, Status::Kept) != Status::Kept {
                pending.extend(self.netlist.gate_fanins(gate as usize));
            }
        }
        self.load(absent);
    }

    fn load(&mut self, mut gates: Vec<u32>) {
        if gates.is_empty() {
            return;
        }
        gates.sort_unstable();
        let netlist = std::mem::replace(&mut self.netlist, Cow::Borrowed(&EMPTY));
        let implications =
            || (gates.iter()).flat_map(|&gate| netlist.implications_of(gate as usize));
        for (cube, gate) in implications() {
            for lit in cube.iter().map(|&lit| !lit).chain([gate]) {
                self.definitions.occurrences[lit.index()] += 1;
            }
        }
        let mut clause = Vec::new();
        for (cube, gate) in implications() {
            clause.clear();
            clause.push(gate);
            clause.extend(cube.iter().rev().map(|&lit| !lit));
            for &lit in &clause {
                let count = std::mem::take(&mut self.definitions.occurrences[lit.index()]);
                self.watches.reserve(lit, count);
            }
            self.work += WORK_PER_LITERAL * clause.len() as u64;
            self.add_definition(&mut clause, gate.var() as u32);
        }
        self.netlist = netlist;
    }

    /// The frames whose facts would have set it off are left, so that they do when they are entered again.
    fn add_definition(&mut self, lits: &mut [Lit], gate: u32) {
        let mut open = self.move_unfalsified_first(lits);
        while open < 2 && self.frames.current != Level::INFINITE {
            self.leave_frames_below(self.frames.current.next());
            open = self.move_unfalsified_first(lits);
        }
        if open >= 2 {
            let stored = (self.arena).add(lits, Kind::Definition, Level::INFINITE, gate);
            self.attach(stored, gate);
            self.definitions.clauses.push(stored);
        } else if !self.trail.is_true(lits[0]) {
            self.frames.add_unit(lits[0], Level::INFINITE);
        }
    }

    /// The cone must have only what is kept.
    fn unload_if_due(&mut self) {
        let it = &mut self.definitions;
        let size = it.gates.len() + it.clauses.len() / 16;
        if self.work - it.unloaded_at <= IDLE_WORK_PER_GATE * size as u64 {
            return;
        }
        it.unloaded_at = self.work;
        it.gates.retain(|&gate| {
            let status = &mut it.statuses[gate as usize];
            *status = match *status {
                Status::Used => Status::Idle,
                Status::Idle => Status::Absent,
                other => other,
            };
            *status == Status::Idle
        });
        let (mut clauses, mut watched) = (std::mem::take(&mut it.clauses), Vec::new());
        self.work += clauses.len() as u64;
        clauses.retain(|&clause| {
            let is_absent = it.is_absent(self.arena.note(clause));
            if is_absent {
                watched.extend_from_slice(&self.arena.lits(clause)[..2]);
                self.arena.free(clause);
            }
            !is_absent
        });
        it.clauses = clauses;
        watched.sort_unstable();
        watched.dedup();
        for lit in watched {
            self.watches.retain(lit, |watch| !it.is_absent(watch.guard));
        }
    }
}
