//! Steps of a transition system side by side, in a general SAT solver.

use vouch_runtime::{Cadical, Pace, Stopped};
use vouch_sat::Lit;

use crate::run::Run;
use crate::system::TransitionSystem;

const TRUE: i32 = Cadical::TRUE;
const UNENCODED: i32 = 0;
const MOST_CLAUSES: u64 = 20_000_000;

/// Only what queries depend on is encoded, and constants are folded on the way.
pub struct Unrolling<'a> {
    system: &'a TransitionSystem<'a>,
    pace: &'a Pace<'a>,
    solver: Cadical<'a, Stopped>,
    from_reset: bool,
    /// Per step and variable, its literal in the solver.
    steps: Vec<Vec<i32>>,
    clauses: u64,
    clauses_paid: u64,
}

impl<'a> Unrolling<'a> {
    /// No steps yet. The first will be an initial state, or else any state.
    pub fn new(system: &'a TransitionSystem, from_reset: bool, pace: &'a Pace<'a>) -> Self {
        Unrolling {
            system,
            pace,
            solver: Cadical::new(|work| pace.spend(work)),
            from_reset,
            steps: Vec::new(),
            clauses: 0,
            clauses_paid: 0,
        }
    }

    pub fn step_count(&self) -> usize {
        self.steps.len()
    }

    /// Whether it has grown to some gigabytes, which easy but endless searches soon do.
    pub fn is_full(&self) -> bool {
        // A step's table takes about as much memory for 32 variables as a clause does.
        let clauses_per_table = self.system.netlist.var_count().div_ceil(32) + 1;
        self.clauses + (self.steps.len() * clauses_per_table) as u64 > MOST_CLAUSES
    }

    /// Adds a step within the constraints.
    pub fn add_step(&mut self) {
        let (system, step) = (self.system, self.steps.len());
        self.steps.push(vec![UNENCODED; system.netlist.var_count()]);
        self.steps[step][0] = -TRUE;
        for &constraint in &system.constraints {
            let constraint = self.encode(constraint, step);
            self.solver.add_clause([constraint]);
        }
    }

    /// Adds a step, and asks whether it can be the first bad one.
    pub fn next_step_can_be_bad(&mut self) -> Result<bool, Stopped> {
        let step = self.steps.len();
        if let Some(previous) = step.checked_sub(1) {
            let bad = self.encode(self.system.bad, previous);
            self.solver.add_clause([-bad]);
        }
        self.add_step();
        let bad = self.encode(self.system.bad, step);
        self.solve(&[bad])
    }

    /// Whether one of these bad signals can hold in the last step. If not, the solver keeps that.
    pub fn last_step_can_meet(&mut self, bads: &[usize]) -> Result<bool, Stopped> {
        let (system, step) = (self.system, self.steps.len() - 1);
        let encode = |&bad: &usize| self.encode(system.bads[bad], step);
        let bads: Vec<i32> = bads.iter().map(encode).collect();
        let some = self.solver.new_var();
        self.solver.add_clause(bads.iter().copied().chain([-some]));
        let can = self.solve(&[some])?;
        if !can {
            bads.iter().for_each(|bad| self.solver.add_clause([-bad]));
        }
        Ok(can)
    }

    /// Unless these bad signals can all hold in every step, some of them that cannot.
    pub fn conflict_among(&mut self, bads: &[usize]) -> Result<Option<Vec<usize>>, Stopped> {
        let (system, mut guards) = (self.system, Vec::new());
        for &bad in bads {
            let guard = self.solver.new_var();
            for step in 0..self.steps.len() {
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

    fn solve(&mut self, assumed: &[i32]) -> Result<bool, Stopped> {
        let new_clauses = self.clauses - std::mem::replace(&mut self.clauses_paid, self.clauses);
        let encoding =
            Cadical::WORK_PER_CLAUSE * new_clauses + self.system.netlist.var_count() as u64;
        self.pace.spend(encoding + 10 * self.solver.var_count())?;
        if assumed == [-TRUE] {
            return Ok(false);
        }
        self.pace.count_query();
        self.solver.solve(assumed)
    }

    /// The run that the last query found.
    pub fn run(&self) -> Run {
        let is_one = |lit: i32| lit != UNENCODED && self.solver.holds(lit);
        let ones = |step: &Vec<i32>, vars: std::ops::Range<usize>| {
            vars.filter(|&var| is_one(step[var])).collect()
        };
        let latches = self.system.latches.clone();
        Run {
            steps: self
                .steps
                .iter()
                .map(|step| ones(step, 1..latches.start))
                .collect(),
            initial: ones(&self.steps[0], latches),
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
        let mut pending = vec![(root.var(), step)];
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
            } else if system.latches.contains(&var) && step > 0 {
                self.steps[step][var] = self.encoded(system.prime(lit), step - 1);
                pending.push((system.prime(lit).var(), step - 1));
            } else if self.from_reset && !system.is_initial(&[lit, !lit]) {
                self.steps[step][var] = if system.is_never_initial(lit) {
                    -TRUE
                } else {
                    TRUE
                };
            } else {
                self.steps[step][var] = self.solver.new_var();
            }
        }
        self.encoded(root, step)
    }

    fn encode_gate(&mut self, gate: Lit, step: usize) -> i32 {
        let [when_true, when_false] = [gate, !gate].map(|lit| -> Vec<Vec<i32>> {
            let cubes = self.system.netlist.cover(lit).map(|cube| -> Vec<i32> {
                let lits = cube.iter().map(|&lit| self.encoded(lit, step));
                lits.filter(|&lit| lit != TRUE).collect()
            });
            cubes.filter(|cube| !cube.contains(&-TRUE)).collect()
        });
        for (cover, sign) in [(&when_true, 1), (&when_false, -1)] {
            match &cover[..] {
                [] => return -sign * TRUE,
                [only] if only.len() == 1 => return sign * only[0],
                _ if cover.iter().any(Vec::is_empty) => return sign * TRUE,
                _ => {}
            }
        }
        let output = self.solver.new_var();
        for (cover, lit) in [(when_true, output), (when_false, -output)] {
            for cube in cover {
                self.solver
                    .add_clause(cube.iter().map(|lit| -lit).chain([lit]));
                self.clauses += 1;
            }
        }
        output
    }
}
