//! Random walks, which find lassos far longer than a solver can.
//!
//! Each step tries 64 variations of an earlier input vector at once, and asks the solver only if
//! none of them keeps the run alive. From a dead end the walk backs up.

use fastrand::Rng;
use vouch_circuits::{Circuit, Lit};
use vouch_runtime::{Pace, Stopped};
use vouch_sat::{Level, Outcome, Query, Solver};

use super::extension::{Extension, solver_lit};
use super::lasso::Lasso;
use super::path::{Path, State};
use super::rounds::Rounds;
use crate::graph::{Signal, constant_reset, evaluate, first_gate, value};
use crate::solve::solve;

/// Steps in the shortest episodes; each doubling of that gets equal time.
const SHORTEST_EPISODE: usize = 512;
/// Bounds a path's memory.
const MOST_PATH_VALUES: usize = 1 << 25;
/// Each mask halves the chance that an input flips in the lanes outside it. Low lanes are preferred.
const BOLD_LANES: [u64; 3] = [u64::MAX >> 32, u64::MAX >> 16, u64::MAX >> 8];
/// The only lanes in which a steady input flips.
const LAST_RESORT_LANES: u64 = u64::MAX << 48;
/// Dead ends without a new record of length, after which the walk backs up one step further.
const DEAD_ENDS_PER_STEP: usize = 4;
const WORK_PER_GATE: u64 = 1;
const WORK_PER_LEAF: u64 = 4;

/// Which steps an episode takes.
#[derive(Clone, Copy)]
struct Guide {
    /// What a step should achieve, and failing that what it must.
    goals: [Lit; 2],
    /// What is welcome besides.
    bonus: Lit,
}

struct Walker<'a> {
    rounds: &'a Rounds<'a>,
    circuit: &'a Circuit,
    solver: Solver<'a>,
    ends_round: Lit,
    /// Per variable, its value in each lane.
    values: Vec<u64>,
    rng: Rng,
}

/// Walks until it finds a lasso. The model must have no reset functions.
pub fn search(rounds: &Rounds, seed: u64, pace: &Pace) -> Result<Option<Lasso>, Stopped> {
    let mut logic = Extension::new(&rounds.circuit, 0, 0);
    let is_allowed = logic.all(logic.circuit.constraints.clone());
    let (mut gains, mut keeps) = (vec![is_allowed], vec![is_allowed]);
    for &needed in &rounds.needed {
        let next = logic.next(needed);
        gains.push(next);
        keeps.push(logic.graph.or(!needed, next));
    }
    let mut advances = Lit::FALSE;
    for (literal, &seen) in logic
        .copy_all(&rounds.literals)
        .into_iter()
        .zip(&rounds.seen)
    {
        let is_new = logic.graph.and(literal, !seen);
        advances = logic.graph.or(advances, is_new);
    }
    // Greed is mostly right, but some lassos need a detour.
    let greedy = Guide {
        goals: [logic.all(gains), logic.all(keeps)],
        bonus: advances,
    };
    let uniform = Guide {
        goals: [is_allowed; 2],
        bonus: Lit::FALSE,
    };
    let (netlist, ends_round) = (logic.netlist(), logic.copy(rounds.ends_round));
    let circuit = &logic.finish();
    let mut walker = Walker {
        rounds,
        circuit,
        solver: Solver::new(&netlist, &[]),
        ends_round,
        values: vec![0; circuit.var_count()],
        rng: Rng::with_seed(seed),
    };
    let most_steps = (MOST_PATH_VALUES / first_gate(circuit)).max(SHORTEST_EPISODE);
    for episode in 1_u32..u32::MAX {
        let steps = SHORTEST_EPISODE << episode.trailing_zeros();
        let guide = if episode % 7 == 0 { uniform } else { greedy };
        if let Some(lasso) = walker.episode(guide, steps.min(most_steps), pace)? {
            return Ok(Some(lasso));
        }
    }
    Ok(None)
}

impl Walker<'_> {
    fn episode(
        &mut self,
        guide: Guide,
        steps: usize,
        pace: &Pace,
    ) -> Result<Option<Lasso>, Stopped> {
        let (circuit, rng) = (self.circuit, &mut self.rng);
        let initial: State = (0..circuit.latches.len())
            .map(|at| constant_reset(circuit, at).unwrap_or_else(|| rng.bool()))
            .collect();
        let mut path = Path::new(self.rounds);
        let latches = 1 + circuit.inputs..first_gate(self.rounds.model);
        path.initial = (latches.zip(&initial))
            .filter_map(|(var, &is_set)| is_set.then_some(var))
            .collect();
        // Lassos hide behind all sorts of biases, so each episode draws its own.
        let steadiness = rng.u8(..=4);
        let flipping_lanes: Vec<u64> = (0..circuit.inputs)
            .map(|_| match rng.u8(..4) < steadiness {
                true => LAST_RESORT_LANES,
                false => u64::MAX,
            })
            .collect();
        let first_inputs: Vec<usize> = (1..=circuit.inputs).filter(|_| rng.bool()).collect();

        let (mut record, mut dead_ends) = (0, 0);
        // Repeating the last round's inputs, this many steps back, is the likeliest way to a loop.
        let mut period: Option<usize> = None;
        for _ in 0..steps {
            let earlier = path.steps().len().checked_sub(period.unwrap_or(1));
            let inputs = earlier.map_or(&first_inputs, |step| &path.steps()[step].inputs);
            let flips = |input: usize| match (period, dead_ends) {
                (Some(_), _) => flipping_lanes[input] & !1,
                (None, 0..DEAD_ENDS_PER_STEP) => flipping_lanes[input],
                (None, _) => u64::MAX,
            };
            self.load(path.state().unwrap_or(&initial), inputs, flips);
            let Some(lane) = self.choose_lane(guide, pace)? else {
                if path.steps().is_empty() {
                    break;
                }
                path.retreat(1 + dead_ends / DEAD_ENDS_PER_STEP);
                (dead_ends, period) = (dead_ends + 1, None);
                continue;
            };
            let holds = |signal: Lit| value(&self.values, signal) >> lane & 1 == 1;
            let inputs = (1..=circuit.inputs).filter(|&var| holds(Lit::positive(var)));
            let state = circuit.latches.iter().map(|latch| holds(latch.next));
            let ends_round = holds(self.ends_round);
            if let Some(lasso) = path.push(inputs.collect(), state.collect(), ends_round) {
                return Ok(Some(lasso));
            }
            if ends_round {
                period = (self.rng.u8(..4) != 0).then(|| path.last_round_length());
            }
            if path.steps().len() > record {
                (record, dead_ends) = (path.steps().len(), 0);
            }
        }
        Ok(None)
    }

    /// Puts the state in every lane, and the inputs too but for random flips in the given lanes.
    fn load(&mut self, state: &State, inputs: &[usize], flipping_lanes: impl Fn(usize) -> u64) {
        let (vector, latches) = self.values[1..].split_at_mut(self.circuit.inputs);
        for (input, lanes) in vector.iter_mut().enumerate() {
            let flips = flipping_lanes(input) & self.rng.u64(..);
            *lanes =
                (BOLD_LANES.iter()).fold(flips, |flips, bold| flips & (bold | self.rng.u64(..)));
        }
        inputs.iter().for_each(|var| vector[var - 1] ^= u64::MAX);
        for (lanes, &is_set) in latches.iter_mut().zip(state) {
            *lanes = 0_u64.negated_if(is_set);
        }
    }

    /// The best lane that meets a goal, if need be with the solver's help.
    fn choose_lane(&mut self, guide: Guide, pace: &Pace) -> Result<Option<u32>, Stopped> {
        self.evaluate(pace)?;
        for goal in guide.goals {
            let mut lanes = value(&self.values, goal);
            if lanes == 0 && self.repair(goal, pace)? {
                lanes = value(&self.values, goal);
            }
            let best = lanes & value(&self.values, guide.bonus);
            if let Some(lanes) = [best, lanes].into_iter().find(|&lanes| lanes != 0) {
                return Ok(Some(lanes.trailing_zeros()));
            }
        }
        Ok(None)
    }

    /// Sets as few inputs as the solver needs to meet the goal, if it can be met.
    fn repair(&mut self, goal: Lit, pace: &Pace) -> Result<bool, Stopped> {
        let inputs = self.circuit.inputs;
        let latches = 1 + inputs..first_gate(self.circuit);
        let state = latches.map(|var| Lit::positive(var) ^ (self.values[var] == 0));
        let assumptions: Vec<_> = [goal].into_iter().chain(state).map(solver_lit).collect();
        let query = Query::new(Level::INFINITE, &assumptions);
        if solve(&mut self.solver, query, pace)? != Outcome::Satisfiable {
            return Ok(false);
        }
        let model = self.solver.facts().iter().chain(self.solver.model());
        for lit in model.filter(|lit| (1..=inputs).contains(&lit.var())) {
            self.values[lit.var()] = u64::MAX.negated_if(lit.is_negated());
        }
        self.evaluate(pace)?;
        Ok(true)
    }

    fn evaluate(&mut self, pace: &Pace) -> Result<(), Stopped> {
        evaluate(&self.circuit.gates, &mut self.values);
        let (gates, leaves) = (self.circuit.gates.len(), first_gate(self.circuit));
        pace.spend(WORK_PER_GATE * gates as u64 + WORK_PER_LEAF * leaves as u64)
    }
}
