//! The part of the formula that a query may touch.
//!
//! Every clause has a *guard*: its gate for a definition, its level otherwise. Propagation skips the
//! clauses whose guard is not enabled. That is sound for a gate outside the query's cone of
//! influence, since it can take whatever value its fan-in gives it.

use crate::lit::{Level, Lit};
use crate::netlist::Netlist;

const WORK_PER_GATE: u64 = 3;
/// Keeps the time spent on marking cones to about a seventh at worst.
const STALE_WORK_PER_GATE: u64 = 20;

#[derive(Debug)]
pub struct Cone {
    /// Per guard: the variables, then the finite levels. The constant and leaves are always enabled.
    pub enabled: Vec<bool>,
    first_level: usize,
    /// The gates that are enabled; the first `pinned` of them for good.
    gates: Vec<u32>,
    pinned: usize,
    /// The solver's work when the cone was last emptied.
    emptied_at: u64,
}

impl Cone {
    pub fn new(netlist: &Netlist) -> Cone {
        Cone {
            enabled: (0..netlist.var_count())
                .map(|var| !netlist.is_gate(var))
                .collect(),
            first_level: netlist.var_count(),
            gates: Vec::new(),
            pinned: 0,
            emptied_at: 0,
        }
    }

    /// There must be no finite level.
    pub fn extend(&mut self, netlist: &Netlist) {
        assert_eq!(self.enabled.len(), self.first_level, "there are frames");
        let vars = self.first_level..netlist.var_count();
        self.first_level = vars.end;
        self.enabled
            .extend(vars.map(|var| !netlist.is_defined(var)));
    }

    /// Those that are enabled, the latest last.
    pub fn gates(&self) -> &[u32] {
        &self.gates
    }

    /// The guard of clauses at this level.
    #[inline]
    pub fn level_guard(&self, level: Level) -> u32 {
        match level {
            Level::INFINITE => 0,
            _ => self.first_level as u32 + level.0,
        }
    }

    #[inline]
    pub fn enable_level(&mut self, level: Level, on: bool) {
        self.enabled[self.first_level + level.index()] = on;
    }

    /// Enables the fan-in of `root`, and returns the work that this took.
    #[inline]
    pub fn widen(&mut self, netlist: &Netlist, root: Lit) -> u64 {
        if self.enabled[root.var()] {
            return 0;
        }
        let start = self.gates.len();
        self.enabled[root.var()] = true;
        self.gates.push(root.var() as u32);
        let mut visited = start;
        while let Some(&gate) = self.gates.get(visited) {
            visited += 1;
            for &fanin in netlist.gate_fanins(gate as usize) {
                if !std::mem::replace(&mut self.enabled[fanin as usize], true) {
                    self.gates.push(fanin);
                }
            }
        }
        WORK_PER_GATE * (visited - start) as u64
    }

    /// Keeps the fan-in of `root` enabled in every query.
    pub fn pin(&mut self, netlist: &Netlist, root: Lit) {
        self.empty();
        self.widen(netlist, root);
        self.pinned = self.gates.len();
    }

    /// Empties the cone once the search has done several times the work of marking it. A cone that
    /// is too wide only costs time, and consecutive queries share most of theirs.
    pub fn empty_if_stale(&mut self, work: u64) -> bool {
        let size = (self.gates.len() - self.pinned) as u64;
        let is_stale = work - self.emptied_at > STALE_WORK_PER_GATE * size;
        if is_stale {
            self.empty();
            self.emptied_at = work;
        }
        is_stale
    }

    fn empty(&mut self) {
        for gate in self.gates.drain(self.pinned..) {
            self.enabled[gate as usize] = false;
        }
    }
}
