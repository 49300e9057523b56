//! Steps of a transition system side by side, in a general SAT solver.

mod formula;
mod refine;
#[cfg(test)]
mod tests;

use std::ops::Range;

use vouch_runtime::{Pace, Stopped};
use vouch_sat::Lit;
use vouch_words::Frame;

pub use self::formula::Backend;
use self::formula::{Formula, TRUE, add_cube};
use crate::run::Run;
use crate::system::TransitionSystem;
use crate::theory::Lemmas;

const UNENCODED: i32 = 0;
/// However small the circuit is.
const WORK_PER_STEP: u64 = 1000;
const MOST_CLAUSES: u64 = 20_000_000;

/// Where an unrolling starts, and which way it grows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// In an initial state.
    Reset,
    AnyState,
    /// In any state, and each further step comes before it. What the solver has learnt about step 0
    /// then stays of use.
    Backwards,
}

/// Only what queries depend on is encoded, and constants are folded on the way.
pub struct Unrolling<'a> {
    system: &'a TransitionSystem<'a>,
    pace: &'a Pace<'a>,
    pub solver: Formula<'a>,
    start: Start,
    /// Per step and variable, its literal in the solver.
    steps: Vec<Vec<i32>>,
    /// Scratch space for a gate's two covers.
    covers: [Vec<i32>; 2],
    /// Scratch space for the variables that wait to be encoded, each with its step.
    pending: Vec<(usize, usize)>,
    /// What the system's theory has added.
    lemmas: Option<Box<dyn Lemmas + 'a>>,
    /// The contents of its arrays in the last run found.
    arrays: Vec<Frame>,
}

impl<'a> Unrolling<'a> {
    /// No steps yet.
    pub fn new(system: &'a TransitionSystem, start: Start, pace: &'a Pace<'a>) -> Self {
        Unrolling::with_backend(system, start, Backend::Adaptive, pace)
    }

    /// The same in a given solver.
    pub fn with_backend(
        system: &'a TransitionSystem,
        start: Start,
        backend: Backend,
        pace: &'a Pace<'a>,
    ) -> Self {
        Unrolling {
            system,
            pace,
            solver: Formula::new(backend, pace),
            start,
            steps: Vec::new(),
            covers: Default::default(),
            pending: Vec::new(),
            lemmas: system.theory.map(|theory| theory.lemmas()),
            arrays: Vec::new(),
        }
    }

    pub fn step_count(&self) -> usize {
        self.steps.len()
    }

    /// Whether it has grown to some gigabytes, which easy but endless searches soon do.
    pub fn is_full(&self) -> bool {
        self.size() > MOST_CLAUSES
    }

    /// Its memory, in clauses.
    pub fn size(&self) -> u64 {
        // A step's table takes about as much memory for 32 variables as a clause does.
        let clauses_per_table = self.system.netlist.var_count().div_ceil(32) + 1;
        self.solver.clause_count() + (self.steps.len() * clauses_per_table) as u64
    }

    /// Adds a step within the constraints.
    pub fn add_step(&mut self) {
        self.add_step_with([]);
    }

    /// The same, where these inputs have these values.
    pub fn add_step_with(&mut self, inputs: impl IntoIterator<Item = (usize, bool)>) {
        let (system, step) = (self.system, self.steps.len());
        self.steps.push(vec![UNENCODED; system.netlist.var_count()]);
        for (var, value) in inputs.into_iter().chain([(0, false)]) {
            self.steps[step][var] = if value { TRUE } else { -TRUE };
        }
        if self.start == Start::Backwards && step > 0 {
            for latch in system.latches.clone().map(Lit::positive) {
                let later = self.encoded(latch, step - 1);
                if later != UNENCODED {
                    let next = self.encode(system.prime(latch), step);
                    self.solver.add_clause([later, -next]);
                    self.solver.add_clause([-later, next]);
                }
            }
        }
        for &constraint in system.constraints.iter().chain(&system.lemmas) {
            let constraint = self.encode(constraint, step);
            self.solver.add_clause([constraint]);
        }
    }

    /// The solver's literal for a bad signal in a step.
    pub fn bad(&mut self, bad: usize, step: usize) -> i32 {
        self.encode(self.system.bads[bad], step)
    }

    /// From now on, the bad signal is false in that step.
    pub fn exclude(&mut self, bad: usize, step: usize) {
        let bad = self.bad(bad, step);
        self.solver.add_clause([-bad]);
    }

    /// The same where that follows from the rest.
    pub fn note_excluded(&mut self, bad: usize, step: usize) {
        let bad = self.bad(bad, step);
        self.solver.add_consequence(-bad);
    }

    /// Whether one of these bad signals can hold in the last step, unless that takes more than so many
    /// conflicts. If none can, the solver keeps that.
    pub fn last_step_can_meet(
        &mut self,
        bads: &[usize],
        conflicts: Option<u32>,
    ) -> Result<Option<bool>, Stopped> {
        self.can_meet(bads, self.steps.len() - 1..self.steps.len(), conflicts)
    }

    /// The same for any of these steps.
    pub fn can_meet(
        &mut self,
        bads: &[usize],
        steps: Range<usize>,
        conflicts: Option<u32>,
    ) -> Result<Option<bool>, Stopped> {
        let failures = steps.flat_map(|step| bads.iter().map(move |&bad| (bad, step)));
        let bads = Vec::from_iter(failures.map(|(bad, step)| self.bad(bad, step)));
        let some = self.solver.add_disjunction(&bads);
        let can = self.solve_within(&[some], conflicts)?;
        if can == Some(false) {
            bads.iter()
                .for_each(|bad| self.solver.add_consequence(-bad));
        }
        Ok(can)
    }

    /// Unless these bad signals can all hold in every step up to `last`, some of them that cannot.
    pub fn conflict_among(
        &mut self,
        bads: &[usize],
        last: usize,
    ) -> Result<Option<Vec<usize>>, Stopped> {
        let (system, mut guards) = (self.system, Vec::new());
        for &bad in bads {
            let guard = self.solver.new_var();
            for step in 0..=last {
                self.pace.spend(system.netlist.var_count() as u64)?;
                let signal = self.encode(system.bads[bad], step);
                self.solver.add_clause([-guard, signal]);
            }
            guards.push(guard);
        }
        if self.solve(&guards)? {
            return Ok(None);
        }
        let used = (bads.iter().zip(guards)).filter(|&(_, guard)| self.solver.used(guard));
        Ok(Some(used.map(|(&bad, _)| bad).collect()))
    }

    pub fn solve(&mut self, assumed: &[i32]) -> Result<bool, Stopped> {
        Ok(self.solve_within(assumed, None)? == Some(true))
    }

    /// `None` if it takes more than this many conflicts.
    pub fn solve_within(
        &mut self,
        assumed: &[i32],
        conflicts: Option<u32>,
    ) -> Result<Option<bool>, Stopped> {
        let Some(mut lemmas) = self.lemmas.take() else {
            return self.solve_as_it_is(assumed, conflicts);
        };
        let answer = self.solve_exactly(&mut *lemmas, assumed, conflicts);
        self.lemmas = Some(lemmas);
        answer
    }

    fn solve_as_it_is(
        &mut self,
        assumed: &[i32],
        conflicts: Option<u32>,
    ) -> Result<Option<bool>, Stopped> {
        self.pay_for_encoding()?;
        self.solver.solve_within(assumed, conflicts)
    }

    /// A query does this too.
    pub fn pay_for_encoding(&mut self) -> Result<(), Stopped> {
        self.pace
            .spend(WORK_PER_STEP + self.system.netlist.var_count() as u64)?;
        self.solver.pay_for_clauses()
    }

    /// The run that the last query found, in an unrolling that grows forwards.
    pub fn run(&self) -> Run {
        let is_one = |lit: i32| lit != UNENCODED && self.solver.holds(lit);
        let ones =
            |step: &Vec<i32>, vars: Range<usize>| vars.filter(|&var| is_one(step[var])).collect();
        let latches = self.system.latches.clone();
        Run {
            steps: self
                .steps
                .iter()
                .map(|step| ones(step, 1..latches.start))
                .collect(),
            initial: ones(&self.steps[0], latches),
            arrays: self.arrays.clone(),
        }
    }

    fn step_before(&self, step: usize) -> Option<usize> {
        match self.start {
            Start::Backwards => Some(step + 1).filter(|&before| before < self.steps.len()),
            Start::Reset | Start::AnyState => step.checked_sub(1),
        }
    }

    fn encoded(&self, lit: Lit, step: usize) -> i32 {
        let positive = self.steps[step][lit.var()];
        if lit.is_negated() {
            -positive
        } else {
            positive
        }
    }

    fn encode(&mut self, root: Lit, step: usize) -> i32 {
        let system = self.system;
        let mut pending = std::mem::take(&mut self.pending);
        pending.push((root.var(), step));
        while let Some(&(var, step)) = pending.last() {
            let (lit, waiting) = (Lit::positive(var), pending.len());
            if self.steps[step][var] != UNENCODED {
                pending.pop();
            } else if system.netlist.is_gate(var) {
                // A cube's later literals do not matter once one is known to be false.
                for cube in system.netlist.cover(lit).chain(system.netlist.cover(!lit)) {
                    if cube.iter().all(|&lit| self.encoded(lit, step) != -TRUE) {
                        let open = cube
                            .iter()
                            .filter(|&&lit| self.encoded(lit, step) == UNENCODED);
                        pending.extend(open.map(|lit| (lit.var(), step)));
                    }
                }
                if pending.len() == waiting {
                    self.steps[step][var] = self.encode_gate(lit, step);
                }
            } else if system.latches.contains(&var)
                && let Some(before) = self.step_before(step)
            {
                self.steps[step][var] = self.encoded(system.prime(lit), before);
                pending.push((system.prime(lit).var(), before));
            } else if self.start == Start::Reset && !system.is_initial(&[lit, !lit]) {
                self.steps[step][var] = if system.is_never_initial(lit) {
                    -TRUE
                } else {
                    TRUE
                };
            } else {
                self.steps[step][var] = self.solver.new_var();
            }
        }
        self.pending = pending;
        self.encoded(root, step)
    }

    fn encode_gate(&mut self, gate: Lit, step: usize) -> i32 {
        if let Some(same) = self.in_step_before(gate, step) {
            return same;
        }
        let mut covers = std::mem::take(&mut self.covers);
        for (cover, lit) in covers.iter_mut().zip([gate, !gate]) {
            cover.clear();
            for cube in self.system.netlist.cover(lit) {
                let lits = cube.iter().map(|&lit| self.encoded(lit, step));
                if lits.clone().all(|lit| lit != -TRUE) {
                    add_cube(cover, lits);
                }
            }
        }
        let output = self.solver.add_gate(&covers);
        self.covers = covers;
        output
    }

    /// The gate's literal in the step before, if its operands have not changed since.
    fn in_step_before(&self, gate: Lit, step: usize) -> Option<i32> {
        let (now, before) = (&self.steps[step], &self.steps[self.step_before(step)?]);
        let mut operands = self
            .system
            .netlist
            .cover(gate)
            .flatten()
            .map(|lit| lit.var());
        let is_same = before[gate.var()] != UNENCODED
            && operands.all(|var| now[var] == before[var] && now[var] != UNENCODED);
        is_same.then(|| before[gate.var()])
    }
}
