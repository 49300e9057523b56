//! Adding variables and gates to a solver that has no finite frame.

use std::borrow::Cow;
use std::sync::LazyLock;

use super::Solver;
use crate::arena::Kind;
use crate::lit::Level;
use crate::netlist::Netlist;

static EMPTY: LazyLock<Netlist> = LazyLock::new(|| Netlist::new(0));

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

    /// Takes in what has been added to the netlist. What was learnt stays.
    pub fn extend(&mut self) {
        let (first, vars) = (self.trail.causes.len(), self.netlist.var_count());
        if first == vars {
            return;
        }
        self.end_query();
        // The facts are found again, with the new gates.
        self.trail.truncate(0);
        self.frames.extend(vars);
        self.justification.forget_facts_from(0);
        let netlist = std::mem::replace(&mut self.netlist, Cow::Borrowed(&EMPTY));
        self.trail.extend(vars);
        self.cone.extend(&netlist);
        self.justification.extend(&netlist);
        self.buckets.extend(vars);
        self.analysis.extend(vars);

        let mut occurrences = vec![0; 2 * (vars - first)];
        for (cube, gate) in netlist.implications_from(first) {
            for lit in cube.iter().map(|&lit| !lit).chain([gate]) {
                if let Some(at) = lit.index().checked_sub(2 * first) {
                    occurrences[at] += 1;
                }
            }
        }
        self.watches.extend(&occurrences);
        let (start, mut clause) = (self.arena.words.len(), Vec::new());
        for (cube, gate) in netlist.implications_from(first) {
            clause.clear();
            clause.push(gate);
            clause.extend(cube.iter().rev().map(|&lit| !lit));
            let stored = (self.arena).add(&clause, Kind::Definition, Level::INFINITE, 0);
            self.attach(stored, gate.var() as u32);
            self.later_definitions.push(stored);
        }
        self.work += 3 * (self.arena.words.len() - start) as u64;
        self.netlist = netlist;
    }
}
