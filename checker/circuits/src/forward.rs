//! A depth-first walk through the reachable states, one by one.
//!
//! A model of software often has few of them, with arithmetic between that no clause sums up. From
//! one state, a step is mostly unit propagation. The cubes that the walk has met are the proof.
//!
//! Two generalisations keep it from counting through values that do not matter. A state whose
//! successors are all known is widened to the latches that this rests on. And a new state is tested
//! for a *trap*: a few of its latches that keep their values, and rule the bad states out.

use vouch_circuits::Builder;
use vouch_evidence::circuits::Invariant;
use vouch_runtime::{Pace, Stopped};
use vouch_sat::{Level, Lit, Outcome, Query, Solver};

use crate::run::{Evidence, Run};
use crate::solve::solve;
use crate::system::TransitionSystem;

/// Of all cubes together. A larger proof would take the certifier minutes.
const MOST_LITERALS: usize = 4_000_000;
/// A walk mostly ends within so many literals, or not at all.
const EAGER_LITERALS: usize = 300_000;
/// Later work costs it so many times more turns.
const LATE_PENALTY: u64 = 7;
/// Each change of turn costs a cold cache.
const PENALTY_INTERVAL: u64 = 2_000_000;
/// After so many states without a trap, looking for one may take only a part of the work.
const FREE_TRAP_ATTEMPTS: usize = 4;
const TRAP_DIVISOR: u64 = 12;
const MOST_TRAP_QUERIES: usize = 48;
const TRAP_CONFLICT_LIMIT: u64 = 200;
const WORK_PER_LITERAL: u64 = 20;

/// A state on the path from reset, or the initial states.
struct Visit {
    /// Its place among the cubes.
    id: usize,
    /// The literals that keep it from being bad.
    good: Vec<Lit>,
    /// The inputs and latches that were 1 in the step that left it last.
    ones: Vec<usize>,
}

struct Walk<'a> {
    system: &'a TransitionSystem<'a>,
    pace: &'a Pace<'a>,
    /// Finds steps that enter none of the cubes.
    steps: Solver<'a>,
    bads: Solver<'a>,
    /// None has a bad state. A step from one that is not on the path enters one of them.
    cubes: Vec<Vec<Lit>>,
    literals: usize,
    /// The latches in the order in which cores favour them.
    order: Vec<Lit>,
    /// The work after which it looks for a trap again.
    trap_due: u64,
    failed_traps: usize,
}

/// Decides whether the system can reach a bad state, unless it has too many states.
pub fn search(system: &TransitionSystem, pace: &Pace) -> Result<Option<Evidence>, Stopped> {
    let mut walk = Walk::new(system, pace);
    let (mut path, mut next) = (Vec::<Visit>::new(), Some(system.initial.clone()));
    let mut paid = 0;
    while walk.literals <= MOST_LITERALS {
        if walk.literals <= EAGER_LITERALS {
            paid = pace.spent();
        } else if pace.spent() - paid > PENALTY_INTERVAL {
            pace.stand_back((pace.spent() - paid) * LATE_PENALTY)?;
            paid = pace.spent();
        }
        if let Some(state) = next.take() {
            let Some(good) = walk.why_good(&state)? else {
                let steps = path.into_iter().map(|visit| visit.ones);
                let run = walk.run(steps.chain([walk.ones(&walk.bads)]).collect());
                return Ok(Some(Evidence::Failure(run)));
            };
            let id = walk.cubes.len();
            match walk.trap_if_due(&state, &good)? {
                Some(trap) => walk.set_cube(id, trap),
                None => {
                    walk.set_cube(id, with_first(&good, &state));
                    let ones = Vec::new();
                    path.push(Visit { id, good, ones });
                }
            }
        }
        let Some(visit) = path.last_mut() else {
            return Ok(Some(Evidence::Proof(walk.invariant())));
        };
        let mut cube = walk.cubes[visit.id].clone();
        let query = Query::new(Level::INFINITE, &cube);
        if solve(&mut walk.steps, query, pace)? == Outcome::Satisfiable {
            visit.ones = walk.ones(&walk.steps);
            next = Some(walk.successor());
        } else {
            let rest = cube.split_off(visit.good.len());
            cube.extend(rest.into_iter().filter(|&lit| walk.steps.is_in_core(lit)));
            walk.set_cube(visit.id, cube);
            path.pop();
        }
    }
    Ok(None)
}

/// The cube, with these of its literals in front, where cores favour them.
fn with_first(first: &[Lit], cube: &[Lit]) -> Vec<Lit> {
    let mut sorted = first.to_vec();
    sorted.sort_unstable();
    let rest = cube.iter().filter(|lit| sorted.binary_search(lit).is_err());
    first.iter().chain(rest).copied().collect()
}

/// The latches, first those that a bad state names or that have a reset value. In a model of software,
/// those are the program counter and its flags.
fn control_first(system: &TransitionSystem) -> Vec<Lit> {
    let (mut is_named, mut pending) = (vec![false; system.netlist.var_count()], vec![system.bad]);
    while let Some(lit) = pending.pop() {
        if !std::mem::replace(&mut is_named[lit.var()], true) {
            pending.extend(system.netlist.cover(lit).flatten());
        }
    }
    let mut latches = Vec::from_iter(system.latches.clone().map(Lit::positive));
    latches.sort_by_key(|&lit| (!is_named[lit.var()], system.is_initial(&[lit, !lit])));
    latches
}

impl<'a> Walk<'a> {
    fn new(system: &'a TransitionSystem<'a>, pace: &'a Pace<'a>) -> Self {
        let [mut steps, bads] = [(); 2].map(|()| {
            let mut solver = Solver::new(&system.netlist, &[]);
            for &constraint in system.constraints.iter().chain(&system.lemmas) {
                solver.add_unit(constraint, Level::INFINITE);
            }
            (system.constraints.iter()).for_each(|&constraint| solver.require(constraint));
            solver
        });
        for latch in system.latches.clone().map(Lit::positive) {
            steps.require(system.prime(latch));
        }
        Walk {
            system,
            pace,
            steps,
            bads,
            cubes: Vec::new(),
            literals: 0,
            order: control_first(system),
            trap_due: 0,
            failed_traps: 0,
        }
    }

    /// A part of the cube that has no bad state, if the cube has none.
    fn why_good(&mut self, cube: &[Lit]) -> Result<Option<Vec<Lit>>, Stopped> {
        let assumed = [&[self.system.bad], cube].concat();
        let query = Query::new(Level::INFINITE, &assumed);
        let is_good = solve(&mut self.bads, query, self.pace)? != Outcome::Satisfiable;
        self.pace.spend(WORK_PER_LITERAL * cube.len() as u64)?;
        let core = cube.iter().filter(|&&lit| self.bads.is_in_core(lit));
        Ok(is_good.then(|| core.copied().collect()))
    }

    fn trap_if_due(&mut self, state: &[Lit], good: &[Lit]) -> Result<Option<Vec<Lit>>, Stopped> {
        let start = self.pace.spent();
        if self.failed_traps > FREE_TRAP_ATTEMPTS && start < self.trap_due {
            return Ok(None);
        }
        let trap = self.trap(state.to_vec(), good.to_vec())?;
        self.failed_traps = if trap.is_some() {
            0
        } else {
            self.failed_traps + 1
        };
        self.trap_due = start + TRAP_DIVISOR * (self.pace.spent() - start);
        Ok(trap)
    }

    /// Grows `trap` by the literals of `stable` that it takes to keep it. If a step leaves it all the
    /// same, what changed is not stable, and the trap starts again from the rest.
    fn trap(
        &mut self,
        mut stable: Vec<Lit>,
        mut trap: Vec<Lit>,
    ) -> Result<Option<Vec<Lit>>, Stopped> {
        for _ in 0..MOST_TRAP_QUERIES {
            let leaves = self.stays_outside(&trap);
            if leaves.as_ref().is_some_and(Vec::is_empty) {
                return Ok(Some(trap));
            }
            stable = with_first(&trap, &stable);
            let query = Query {
                clause: leaves.as_deref().unwrap_or_default(),
                conflict_limit: TRAP_CONFLICT_LIMIT,
                ..Query::new(Level::INFINITE, &stable)
            };
            match solve(&mut self.steps, query, self.pace)? {
                Outcome::Unknown => break,
                Outcome::Satisfiable => {
                    stable.retain(|&lit| self.steps.is_true(self.system.prime(lit)));
                    let Some(good) = self.why_good(&stable)? else {
                        break;
                    };
                    trap = good;
                }
                Outcome::Unsatisfiable(_) => {
                    let (length, rest) = (trap.len(), stable[trap.len()..].iter());
                    trap.extend(rest.filter(|&&lit| self.steps.is_in_core(lit)));
                    if trap.len() == length {
                        return Ok(Some(trap));
                    }
                }
            }
        }
        Ok(None)
    }

    /// The clause that says that a step does not enter the cube, or `None` if no step can.
    fn stays_outside(&self, cube: &[Lit]) -> Option<Vec<Lit>> {
        let mut clause = Vec::from_iter(cube.iter().map(|&lit| !self.system.prime(lit)));
        clause.retain(|&lit| lit != Lit::FALSE);
        clause.sort_unstable();
        clause.dedup();
        let is_valid =
            clause.contains(&Lit::TRUE) || clause.windows(2).any(|pair| pair[0] == !pair[1]);
        (!is_valid).then_some(clause)
    }

    /// Adds a cube, or widens one.
    fn set_cube(&mut self, id: usize, cube: Vec<Lit>) {
        if id == self.cubes.len() {
            self.cubes.push(Vec::new());
        } else if cube.len() == self.cubes[id].len() {
            return;
        }
        if let Some(clause) = self.stays_outside(&cube) {
            self.steps.add_lemma(id, clause, Level::INFINITE);
        }
        self.literals += cube.len();
        self.literals -= std::mem::replace(&mut self.cubes[id], cube).len();
    }

    /// The state after the step that was found last.
    fn successor(&self) -> Vec<Lit> {
        let value = |&lit: &Lit| lit ^ !self.steps.is_true(self.system.prime(lit));
        self.order.iter().map(value).collect()
    }

    fn ones(&self, solver: &Solver) -> Vec<usize> {
        let leaves = 1..self.system.latches.end;
        Vec::from_iter(leaves.filter(|&var| solver.is_true(Lit::positive(var))))
    }

    fn run(&self, mut steps: Vec<Vec<usize>>) -> Run {
        let is_latch = |var: &usize| self.system.latches.contains(var);
        let initial = steps[0].iter().copied().filter(is_latch).collect();
        (steps.iter_mut()).for_each(|ones| ones.retain(|var| !is_latch(var)));
        Run {
            initial,
            steps,
            arrays: Vec::new(),
        }
    }

    fn invariant(&self) -> Invariant {
        let mut graph = Builder::new(self.system.circuit.var_count());
        let cubes = self.cubes.iter().map(|cube| {
            let mut lits = Vec::from_iter(cube.iter().map(|&lit| self.system.origin(lit)));
            lits.sort_unstable();
            graph.all(&lits)
        });
        Invariant {
            clauses: vec![cubes.collect()],
            gates: graph.into_gates(),
            latches: Vec::new(),
        }
    }
}
