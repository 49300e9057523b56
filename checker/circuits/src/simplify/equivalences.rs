//! Signal correspondence and SAT sweeping: merging signals that are equal in every reachable state.
//!
//! Simulation proposes classes. Each round assumes all of them at once, by building the circuit
//! with every follower replaced by its leader, and asks the solver to tell a pair apart; the models
//! that it finds split the classes further. Constraints are never assumed, so they may be simplified.

use fastrand::Rng;
use rustc_hash::FxHashSet;
use vouch_circuits::{Builder, Circuit, Lit, Node};
use vouch_runtime::{Pace, Stopped};
use vouch_sat::{Level, Netlist, Outcome, Query, Solver};

use super::classes::Classes;
use super::merge::merge;
use super::way_back::Simplified;
use crate::graph::{advance, constant_reset, evaluate, first_gate, image, reading_inputs, value};
use crate::settings::Settings;
use crate::solve::solve;

/// About a second. If induction has not converged by then, what is left of the total goes to the
/// equalities that hold in every state.
const SEQUENTIAL_BUDGET: u64 = 400_000_000;
const TOTAL_BUDGET: u64 = 600_000_000;
/// Hard pairs are few, and cost more than merging them saves.
const CONFLICT_LIMIT: u64 = 100;
const QUIET_STEPS_FROM_RESET: u32 = 32;
const WORK_PER_SIMULATED_GATE: u64 = 2;
const WORK_PER_HASHED_GATE: u64 = 15;

/// The states in which a round checks the classes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum States {
    Initial,
    /// The successors of states in which the classes hold.
    Successors,
    All,
}

/// A follower, with its own function and its leader's in the round's graph.
#[derive(Clone, Copy, Debug)]
struct Pair {
    var: usize,
    leader: Lit,
    sides: [Lit; 2],
}

struct Sweeper<'a> {
    circuit: &'a Circuit,
    pace: &'a Pace<'a>,
    rng: Rng,
    classes: Classes,
    /// Its leaves are the circuit's, then the inputs of the step before. It outlives a round so
    /// that what was proved of unchanged logic need not be proved again.
    graph: Builder,
    first_graph_gate: usize,
    proved: FxHashSet<[Lit; 2]>,
    values: Vec<u64>,
}

/// Returns `None` if it proves nothing within its budget.
pub fn merge_equivalent_signals(
    circuit: &Circuit,
    settings: &Settings,
    pace: &Pace,
) -> Result<Option<Simplified>, Stopped> {
    let mut sweeper = Sweeper::new(circuit, settings, pace)?;
    let proved = sweeper.converge(States::Initial, SEQUENTIAL_BUDGET)?
        && sweeper.converge(States::Successors, SEQUENTIAL_BUDGET)?
        || sweeper.converge(States::All, TOTAL_BUDGET)?;
    let found = proved && sweeper.classes.follower_count() > 0;
    Ok(found.then(|| merge(circuit, sweeper.classes.leaders)))
}

impl<'a> Sweeper<'a> {
    fn new(circuit: &'a Circuit, settings: &Settings, pace: &'a Pace<'a>) -> Result<Self, Stopped> {
        let mut rng = Rng::with_seed(settings.seed);
        let mut values = vec![0; circuit.var_count()];
        values[1..first_gate(circuit)].fill_with(|| rng.u64(..));
        for at in 0..circuit.latches.len() {
            if let Some(reset) = constant_reset(circuit, at) {
                values[circuit.latch_lit(at).var()] = u64::from(reset).wrapping_neg();
            }
        }
        evaluate(&circuit.gates, &mut values);
        let first_graph_gate = first_gate(circuit) + circuit.inputs;
        let mut sweeper = Sweeper {
            circuit,
            pace,
            rng,
            classes: Classes::new(&values),
            graph: Builder::new(first_graph_gate),
            first_graph_gate,
            proved: FxHashSet::default(),
            values,
        };
        if settings.keeps_to_states {
            let reads_input = (0..).zip(reading_inputs(circuit));
            (reads_input.filter(|it| it.1)).for_each(|(var, _)| sweeper.classes.isolate(var));
        }
        sweeper.classes.refine(&sweeper.values);
        sweeper.simulate_on(QUIET_STEPS_FROM_RESET)?;
        Ok(sweeper)
    }

    /// Runs on with random inputs until the classes have stayed as they are for some steps.
    fn simulate_on(&mut self, patience: u32) -> Result<(), Stopped> {
        // Bounds the time spent on a counter, whose bits change ever more rarely.
        const MOST_STEPS: u32 = 1000;
        let circuit = self.circuit;
        let mut quiet = 0;
        for _ in 0..MOST_STEPS {
            if quiet == patience {
                break;
            }
            advance(circuit, &mut self.values);
            self.values[1..=circuit.inputs].fill_with(|| self.rng.u64(..));
            quiet = if self.refine()? { 0 } else { quiet + 1 };
        }
        Ok(())
    }

    fn refine(&mut self) -> Result<bool, Stopped> {
        evaluate(&self.circuit.gates, &mut self.values);
        let signals = self.values.len() + self.classes.follower_count();
        self.pace.spend(WORK_PER_SIMULATED_GATE * signals as u64)?;
        Ok(self.classes.refine(&self.values))
    }

    /// Refines until the classes hold in these states, unless the work spent passes the budget.
    fn converge(&mut self, states: States, budget: u64) -> Result<bool, Stopped> {
        while self.pace.spent() < budget {
            if self.check_classes(states, budget)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// One round; returns whether every class held.
    fn check_classes(&mut self, states: States, budget: u64) -> Result<bool, Stopped> {
        let (leaves, mut pairs) = self.build_round(states)?;
        pairs.retain(|pair| !self.proved.contains(&pair.sides));
        let (netlist, map) = cone_netlist(&self.graph, self.first_graph_gate, &pairs);
        let mut solver = Solver::new(&netlist, &[]);
        let mut models = Vec::new();
        let mut lanes = 0;
        let mut all_held = true;
        for pair in pairs {
            if self.pace.spent() > budget {
                return Ok(false);
            } else if self.classes.leaders[pair.var] != pair.leader {
                continue;
            }
            let [own, leader] = pair.sides.map(|side| map[side.var()] ^ side.is_negated());
            let outcome = self.tell_apart(&mut solver, own, leader)?;
            all_held &= matches!(outcome, Outcome::Unsatisfiable(_));
            match outcome {
                Outcome::Unsatisfiable(_) => drop(self.proved.insert(pair.sides)),
                Outcome::Unknown => self.classes.isolate(pair.var),
                Outcome::Satisfiable => {
                    if lanes == 0 {
                        models = (0..self.first_graph_gate)
                            .map(|_| self.rng.u64(..))
                            .collect();
                    }
                    let assigned = solver.facts().iter().chain(solver.model());
                    for lit in assigned.filter(|lit| !netlist.is_gate(lit.var())) {
                        let word = &mut models[lit.var()];
                        *word = *word & !(1 << lanes) | u64::from(!lit.is_negated()) << lanes;
                    }
                    lanes += 1;
                    if lanes == u64::BITS {
                        self.refine_by_models(&mut models, &leaves, states)?;
                        lanes = 0;
                    }
                }
            }
        }
        if lanes > 0 {
            self.refine_by_models(&mut models, &leaves, states)?;
        }
        Ok(all_held)
    }

    /// Builds the step that the round checks. Returns its leaves, and the pairs that hashing alone
    /// does not make equal.
    fn build_round(&mut self, states: States) -> Result<(Vec<Lit>, Vec<Pair>), Stopped> {
        let circuit = self.circuit;
        if self.graph.var_count() - self.first_graph_gate > 3 * circuit.var_count() {
            self.graph = Builder::new(self.first_graph_gate);
            self.proved.clear();
        }
        let mut leaves: Vec<Lit> = (0..first_gate(circuit)).map(Lit::positive).collect();
        let latch_vars = 1 + circuit.inputs..first_gate(circuit);
        match states {
            States::All => {}
            States::Initial => {
                let resets = circuit.latches.iter().map(|latch| latch.reset);
                leaves.splice(latch_vars, resets);
            }
            States::Successors => {
                let mut before = leaves.clone();
                let earlier_inputs =
                    (first_gate(circuit)..self.first_graph_gate).map(Lit::positive);
                before.splice(1..=circuit.inputs, earlier_inputs);
                let (before, _) = self.build_step(&before)?;
                let successors = circuit
                    .latches
                    .iter()
                    .map(|latch| image(&before, latch.next));
                leaves.splice(latch_vars, successors);
            }
        }
        let (_, pairs) = self.build_step(&leaves)?;
        Ok((leaves, pairs))
    }

    fn build_step(&mut self, leaves: &[Lit]) -> Result<(Vec<Lit>, Vec<Pair>), Stopped> {
        let mut map = Vec::with_capacity(self.circuit.var_count());
        let mut pairs = Vec::new();
        for (var, &leader) in self.classes.leaders.iter().enumerate() {
            let own = match self.circuit.node(var) {
                Node::And(left, right) => self.graph.and(image(&map, left), image(&map, right)),
                _ => leaves[var],
            };
            map.push(own);
            map[var] = image(&map, leader);
            if map[var] != own {
                let sides = [own, map[var]];
                pairs.push(Pair { var, leader, sides });
            }
        }
        self.pace.spend(WORK_PER_HASHED_GATE * map.len() as u64)?;
        Ok((map, pairs))
    }

    fn tell_apart(
        &mut self,
        solver: &mut Solver,
        own: vouch_sat::Lit,
        leader: vouch_sat::Lit,
    ) -> Result<Outcome, Stopped> {
        let mut outcome = Outcome::Unknown;
        for assumptions in [[own, !leader], [!own, leader]] {
            let mut query = Query::new(Level::INFINITE, &assumptions);
            query.conflict_limit = CONFLICT_LIMIT;
            outcome = solve(solver, query, self.pace)?;
            if !matches!(outcome, Outcome::Unsatisfiable(_)) {
                break;
            }
        }
        Ok(outcome)
    }

    /// Simulates the circuit from the states that these values of the graph's leaves lead to.
    fn refine_by_models(
        &mut self,
        models: &mut Vec<u64>,
        leaves: &[Lit],
        states: States,
    ) -> Result<(), Stopped> {
        models[0] = 0;
        let last = leaves.iter().map(|lit| lit.var()).max().unwrap_or(0);
        models.truncate(self.first_graph_gate);
        for [left, right] in (0..=last).filter_map(|var| self.graph.operands(var)) {
            models.push(value(models, left) & value(models, right));
        }
        self.pace
            .spend(WORK_PER_SIMULATED_GATE * models.len() as u64)?;
        for (word, &leaf) in self.values.iter_mut().zip(leaves) {
            *word = value(models, leaf);
        }
        self.refine()?;
        if states != States::All {
            self.simulate_on(1)?;
        }
        Ok(())
    }
}

/// The logic that the pairs depend on, and each graph variable's literal in it.
fn cone_netlist(
    graph: &Builder,
    first_gate: usize,
    pairs: &[Pair],
) -> (Netlist, Vec<vouch_sat::Lit>) {
    let needed = graph.cone(pairs.iter().flat_map(|pair| pair.sides));
    let mut netlist = Netlist::new(first_gate - 1);
    let mut map: Vec<_> = (0..graph.var_count())
        .map(vouch_sat::Lit::positive)
        .collect();
    for var in (first_gate..graph.var_count()).filter(|&var| needed[var]) {
        let operands = graph.operands(var).expect("the leaves come first");
        map[var] = netlist.add_and(&operands.map(|lit| map[lit.var()] ^ lit.is_negated()));
    }
    (netlist, map)
}
