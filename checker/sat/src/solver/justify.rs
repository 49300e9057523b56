//! Decisions that only complete a model, and knowing when it is complete.
//!
//! A partial assignment is a model once
//! 1. every assumption and required gate is *justified*: it is a leaf, or a cube of its cover is
//!    true and justified;
//! 2. the query's clause has a justified literal; and
//! 3. every lemma has a true literal, or an open one that is true by its variable's *default* value.
//!
//! The initial states satisfy all of IC3's lemmas, so with reset values as defaults only the
//! lemmas of latches that left them need a look. Each lemma waits in the list of one default
//! literal, its *support*.

use super::Solver;
use crate::arena::ClauseRef;
use crate::lit::Lit;
use crate::netlist::Netlist;
use crate::trail::{FALSE, SAVED, TRUE};
use crate::watches::{Watch, Watches};

const WORK_PER_GATE: u64 = 10;
const NO_ENTRY: u32 = u32::MAX;

const FALSIFIED: u64 = 1 << 32;
/// What a literal adds to a cube's cost, by its value. A cube is true if it costs nothing, and
/// cheap if it repeats earlier models, which steers clear of conflicts.
const COSTS: [u64; 8] = {
    let mut costs = [0; 8];
    costs[0] = 16;
    costs[SAVED as usize] = 1;
    costs[FALSE as usize] = FALSIFIED;
    costs
};

/// How far justification had come; a backjump returns to it.
#[derive(Clone, Copy, Debug)]
pub struct Checkpoint {
    entries: u32,
    top: u32,
    required_done: u32,
    /// The trail before this position takes no lemma's support away.
    supported_until: u32,
}

#[derive(Debug)]
pub struct Justification {
    /// A stack of gates to justify, as links to the entry below, so that popping can be undone.
    entries: Vec<(Lit, u32)>,
    /// Per variable, whether it is among the entries. Leaves always count as entered.
    entered: Vec<bool>,
    pub now: Checkpoint,
    /// Variables that every model must assign and justify.
    required: Vec<u32>,
    is_required: Vec<bool>,
    /// Per leaf literal.
    by_default: Vec<bool>,
    pub supports: Watches,
    /// Per lemma.
    support_of: Vec<Lit>,
    /// The first fact on the trail that contradicts a default.
    first_nondefault_fact: usize,
}

impl Justification {
    pub fn new(netlist: &Netlist, defaults: &[Lit]) -> Justification {
        let leaf_lits = 2 * netlist.first_gate();
        let mut by_default = vec![false; leaf_lits];
        for lit in defaults {
            by_default[lit.index()] = true;
        }
        Justification {
            entries: Vec::new(),
            entered: (0..netlist.var_count())
                .map(|var| !netlist.is_gate(var))
                .collect(),
            now: Checkpoint {
                entries: 0,
                top: NO_ENTRY,
                required_done: 0,
                supported_until: 0,
            },
            required: Vec::new(),
            is_required: vec![false; netlist.var_count()],
            by_default,
            supports: Watches::new(netlist.first_gate()),
            support_of: Vec::new(),
            first_nondefault_fact: usize::MAX,
        }
    }

    pub fn extend(&mut self, netlist: &Netlist) {
        let vars = self.entered.len()..netlist.var_count();
        self.is_required.resize(vars.end, false);
        self.entered
            .extend(vars.map(|var| !netlist.is_defined(var)));
    }

    #[inline]
    fn is_default(&self, lit: Lit) -> bool {
        self.by_default.get(lit.index()) == Some(&true)
    }

    /// Asks for a true literal to be justified.
    #[inline]
    pub fn enter(&mut self, lit: Lit) {
        if !std::mem::replace(&mut self.entered[lit.var()], true) {
            self.entries.push((lit, self.now.top));
            self.now.top = self.now.entries;
            self.now.entries += 1;
        }
    }

    pub fn restore(&mut self, checkpoint: Checkpoint) {
        for (lit, _) in self.entries.drain(checkpoint.entries as usize..) {
            self.entered[lit.var()] = false;
        }
        self.now = checkpoint;
    }

    /// Begins a query above this many facts.
    pub fn begin(&mut self, facts: usize) {
        self.now.supported_until = facts.min(self.first_nondefault_fact) as u32;
    }

    pub fn note_facts(&mut self, trail: &[Lit], start: usize) {
        if let Some(at) = trail[start..].iter().position(|&lit| self.is_default(!lit)) {
            self.first_nondefault_fact = self.first_nondefault_fact.min(start + at);
        }
    }

    pub fn forget_facts_from(&mut self, position: usize) {
        if self.first_nondefault_fact >= position {
            self.first_nondefault_fact = usize::MAX;
        }
    }

    pub fn withdraw_support(&mut self, id: usize, lemma: ClauseRef) {
        self.supports.remove(self.support_of[id], lemma);
    }
}

impl Solver<'_> {
    /// Has every model assign and justify this literal's variable.
    pub fn require(&mut self, lit: Lit) {
        self.end_query();
        if !std::mem::replace(&mut self.justification.is_required[lit.var()], true) {
            self.justification.required.push(lit.var() as u32);
            self.cone.pin(&self.netlist, lit);
            self.keep_loaded(lit);
        }
    }

    /// A lemma over gates, or with no default literal, is left to propagation instead: all its
    /// variables become required.
    pub(super) fn support_lemma(&mut self, id: usize, lemma: ClauseRef, guard: u32) {
        let justification = &mut self.justification;
        let lits = self.arena.lits(lemma);
        let support = (lits.iter().rev().copied())
            .find(|&lit| justification.is_default(lit))
            .filter(|_| !lits.iter().any(|lit| self.netlist.is_gate(lit.var())));
        if justification.support_of.len() <= id {
            justification.support_of.resize(id + 1, Lit::FALSE);
        }
        justification.support_of[id] = support.unwrap_or(Lit::FALSE);
        if let Some(support) = support {
            let watch = Watch::new(support, guard, lemma, false);
            justification.supports.push(support, watch);
        } else {
            for at in 0..lits.len() {
                self.require(self.arena.lits(lemma)[at]);
            }
        }
    }

    /// A decision towards a model, or `None` if the assignment is one.
    pub(super) fn complete_model(&mut self) -> Option<Lit> {
        loop {
            if let Some(decision) = self.justify_gates() {
                return Some(decision);
            }
            let justification = &mut self.justification;
            let done = justification.now.required_done as usize;
            if let Some(&var) = justification.required.get(done) {
                let lit = self.trail.phase(var as usize);
                if self.trail.is_open(lit) {
                    return Some(lit);
                }
                justification.now.required_done += 1;
                justification.enter(lit);
                continue;
            }
            if self.query_clause != ClauseRef::NONE {
                let lits = self.arena.lits(self.query_clause).iter().copied();
                let Some(lit) = lits.clone().find(|&lit| self.trail.is_true(lit)) else {
                    return self.pick_open(lits);
                };
                if !justification.entered[lit.var()] {
                    justification.enter(lit);
                    continue;
                }
            }
            return self.restore_supports();
        }
    }

    fn justify_gates(&mut self) -> Option<Lit> {
        let justification = &mut self.justification;
        while let Some(&(gate, below)) = justification.entries.get(justification.now.top as usize) {
            self.work += WORK_PER_GATE;
            let (mut best, mut best_cost): (&[Lit], u64) = (&[], FALSIFIED);
            for cube in self.netlist.cover(gate) {
                let value = |lit: &Lit| usize::from(self.trail.values[lit.index()] & 7);
                let cost = cube.iter().map(|lit| COSTS[value(lit)]).sum();
                self.work += 2;
                if cost < best_cost {
                    (best, best_cost) = (cube, cost);
                    if cost == 0 {
                        break;
                    }
                }
            }
            if best_cost > 0 {
                // With no cube left, deciding the rest of the fan-in exposes the conflict.
                let open = |lit: &&Lit| self.trail.values[lit.index()] & (TRUE | FALSE) == 0;
                let others = || self.netlist.cover(!gate).flatten().find(open);
                let decision = best.iter().find(open).or_else(others);
                return Some(*decision.expect("propagation checks every gate of the cone"));
            }
            justification.now.top = below;
            for &lit in best {
                justification.enter(lit);
            }
        }
        None
    }

    /// Finds a new support for each lemma that lost its own, or a decision that satisfies it.
    fn restore_supports(&mut self) -> Option<Lit> {
        let justification = &mut self.justification;
        while let Some(&lit) = self
            .trail
            .lits
            .get(justification.now.supported_until as usize)
        {
            if justification.is_default(!lit) {
                let mut at = justification.supports.lists[(!lit).index()].end;
                while at > justification.supports.lists[(!lit).index()].start {
                    at -= 1;
                    self.work += 1;
                    let watch = justification.supports.pool[at as usize];
                    if !self.cone.enabled[watch.guard as usize] | self.trail.is_true(watch.blocker)
                    {
                        continue;
                    }
                    let lits = self.arena.lits(watch.clause()).iter().copied();
                    self.work += lits.len() as u64 + 4;
                    let holds = |&other: &Lit| {
                        self.trail.is_true(other)
                            || self.trail.is_open(other) && justification.is_default(other)
                    };
                    let Some(other) = lits.clone().find(holds) else {
                        return self.pick_open(lits);
                    };
                    if justification.is_default(other) {
                        justification.supports.swap_remove(!lit, at);
                        justification.supports.push(other, watch);
                        justification.support_of[self.arena.note(watch.clause()) as usize] = other;
                    } else {
                        justification.supports.pool[at as usize].blocker = other;
                    }
                }
            }
            justification.now.supported_until += 1;
        }
        None
    }

    fn pick_open(&self, lits: impl Iterator<Item = Lit>) -> Option<Lit> {
        let open = lits.filter(|&lit| self.trail.is_open(lit));
        let decision = open.min_by_key(|&lit| self.trail.phase(lit.var()) != lit);
        assert!(decision.is_some(), "propagation finds falsified clauses");
        decision
    }
}
