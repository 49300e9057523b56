//! Steps of a transition system side by side, in a general SAT solver.

use std::cell::RefCell;

use cadical::Callbacks;
use vouch_sat::{Lit, tune};

use crate::pace::{Pace, Stopped};
use crate::run::Run;
use crate::system::TransitionSystem;

/// CaDiCaL's literals are non-zero integers.
const TRUE: i32 = 1;
const UNENCODED: i32 = 0;
const WORK_PER_CLAUSE: u64 = 150;

/// Charges CaDiCaL's search to an engine. CaDiCaL does not tell its work, so that is estimated
/// from its conflicts and its polls for termination.
struct Meter<'a, 'p> {
    pace: &'a RefCell<&'a mut Pace<'p>>,
    work_per_conflict: u64,
    conflicts: u64,
    stats: [u64; 3],
}

impl Callbacks for Meter<'_, '_> {
    fn terminate(&mut self) -> bool {
        self.stats[0] += 1; self.stats[1] += self.conflicts; self.stats[2] += self.conflicts * self.work_per_conflict;
        let conflicts = std::mem::take(&mut self.conflicts);
        let work = tune!("POLL", 1500) as u64 + conflicts * self.work_per_conflict;
        self.pace.borrow_mut().spend(work).is_err()
    }

    fn max_length(&self) -> i32 {
        i32::MAX
    }

    fn learn(&mut self, _: &[i32]) {
        self.conflicts += 1;
    }
}

/// Only what queries depend on is encoded, and constants are folded on the way.
pub struct Unrolling<'a, 'p> {
    system: &'a TransitionSystem<'a>,
    pace: &'a RefCell<&'a mut Pace<'p>>,
    solver: cadical::Solver<Meter<'a, 'p>>,
    from_reset: bool,
    /// Per step and variable, its literal in the solver.
    steps: Vec<Vec<i32>>,
    vars: i32,
    clauses: u64,
}

impl Drop for Unrolling<'_, '_> {
    fn drop(&mut self) {
        if tune!("V", 0) > 0.0 { eprintln!("unroll reset {} steps {} vars {} clauses {} work {} polls,confl,cw {:?}", self.from_reset, self.steps.len(), self.vars, self.clauses, self.pace.borrow().spent(), self.solver.get_callbacks().map(|m| m.stats)); }
    }
}

impl<'a, 'p> Unrolling<'a, 'p> {
    /// No steps yet. The first will be an initial state, or else any state.
    pub fn new(system: &'a TransitionSystem, from_reset: bool, pace: &'a RefCell<&'a mut Pace<'p>>) -> Self {
        let mut solver = match tune!("CADI", 0) as u32 { 0 => cadical::Solver::new(), 1 => cadical::Solver::with_config("sat").unwrap(), 2 => cadical::Solver::with_config("unsat").unwrap(), _ => cadical::Solver::with_config("plain").unwrap() };
        solver.add_clause([TRUE]);
        solver.set_callbacks(Some(Meter {
            pace,
            work_per_conflict: 0,
            conflicts: 0,
            stats: [0; 3],
        }));
        Unrolling {
            system,
            pace,
            solver,
            from_reset,
            steps: Vec::new(),
            vars: TRUE,
            clauses: 0,
        }
    }

    pub fn step_count(&self) -> usize {
        self.steps.len()
    }

    /// Adds a step within the constraints, and asks whether it can be the first bad one.
    pub fn next_step_can_be_bad(&mut self) -> Result<bool, Stopped> {
        let (system, step, clauses) = (self.system, self.steps.len(), self.clauses);
        if let Some(previous) = step.checked_sub(1) {
            let bad = self.encode(system.bad, previous);
            self.solver.add_clause([-bad]);
        }
        self.steps.push(vec![UNENCODED; system.netlist.var_count()]);
        self.steps[step][0] = -TRUE;
        for &constraint in &system.constraints {
            let constraint = self.encode(constraint, step);
            self.solver.add_clause([constraint]);
        }
        let bad = self.encode(system.bad, step);
        let encoding = WORK_PER_CLAUSE * (self.clauses - clauses) + system.netlist.var_count() as u64;
        self.pace.borrow_mut().spend(encoding + 10 * self.vars as u64)?;
        if bad == -TRUE {
            return Ok(false);
        }
        if let Some(meter) = self.solver.get_callbacks() {
            meter.work_per_conflict = tune!("CONFW", 100) as u64 * self.clauses.isqrt();
        }
        self.pace.borrow_mut().count_query();
        self.solver.solve_with([bad]).ok_or(Stopped)
    }

    /// The run that the last query found.
    pub fn run(&self) -> Run {
        let is_one = |lit: i32| lit != UNENCODED && self.solver.value(lit.abs()) == Some(lit > 0);
        let ones = |step: &Vec<i32>, vars: std::ops::Range<usize>| vars.filter(|&var| is_one(step[var])).collect();
        let latches = self.system.latches.clone();
        Run {
            steps: self.steps.iter().map(|step| ones(step, 1..latches.start)).collect(),
            initial: ones(&self.steps[0], latches),
        }
    }

    fn encoded(&self, lit: Lit, step: usize) -> i32 {
        let positive = self.steps[step][lit.var()];
        if lit.is_negated() { -positive } else { positive }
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
                        let open = cube.iter().filter(|&&lit| self.encoded(lit, step) == UNENCODED);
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
                self.steps[step][var] = if system.is_never_initial(lit) { -TRUE } else { TRUE };
            } else {
                self.steps[step][var] = self.new_var();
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
        let output = self.new_var();
        for (cover, lit) in [(when_true, output), (when_false, -output)] {
            for cube in cover {
                self.solver.add_clause(cube.iter().map(|lit| -lit).chain([lit]));
                self.clauses += 1;
            }
        }
        output
    }

    fn new_var(&mut self) -> i32 {
        self.vars += 1;
        self.vars
    }
}
