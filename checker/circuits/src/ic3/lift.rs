//! Lifting: from the one state of a model to a cube of states that all behave like it.
//!
//! The targets, which include the constraints, are traced back through cubes that the model makes
//! true. Neither lemmas nor constraints are taken for granted, so every state of the result really
//! has the transition, and no SAT call is needed.

use vouch_sat::{Lit, Netlist};

/// The cost of a gate whose value the model does not explain.
const UNJUSTIFIED: f32 = f32::INFINITY;
/// Keeps sums over reconverging paths finite.
const HIGHEST_COST: f32 = 1e30;

#[derive(Clone, Copy, Debug, Default)]
enum State {
    #[default]
    Unseen,
    /// An estimate of the latches that its justification adds to the cube.
    Costs(f32),
    Chosen,
}

#[derive(Debug)]
pub struct Lifter {
    /// Per variable.
    states: Vec<State>,
    seen: Vec<u32>,
    pending: Vec<Lit>,
    pub work: u64,
}

impl Lifter {
    pub fn new(netlist: &Netlist) -> Lifter {
        Lifter {
            states: vec![State::Unseen; netlist.var_count()],
            seen: Vec::new(),
            pending: Vec::new(),
            work: 0,
        }
    }

    /// Leaf literals of the model, of little total cost, that imply the targets.
    pub fn lift(
        &mut self,
        netlist: &Netlist,
        targets: impl Iterator<Item = Lit> + Clone,
        model_has: impl Fn(Lit) -> bool,
        leaf_cost: impl Fn(usize) -> f32,
    ) -> Vec<Lit> {
        let true_cubes =
            |gate| (netlist.cover(gate)).filter(|cube| cube.iter().all(|&lit| model_has(lit)));

        self.pending.extend(targets.clone());
        while let Some(&lit) = self.pending.last() {
            let waiting = self.pending.len();
            if let State::Unseen = self.states[lit.var()] {
                let mut cost = UNJUSTIFIED;
                if !netlist.is_gate(lit.var()) {
                    cost = leaf_cost(lit.var());
                }
                for cube in true_cubes(lit) {
                    let unseen = |lit: &&Lit| matches!(self.states[lit.var()], State::Unseen);
                    self.pending.extend(cube.iter().filter(unseen));
                    cost = cost.min(self.cost(cube));
                }
                self.work += 15;
                if self.pending.len() > waiting {
                    continue;
                }
                self.states[lit.var()] = State::Costs(cost);
                self.seen.push(lit.var() as u32);
            }
            self.pending.pop();
        }

        let mut leaves = Vec::new();
        for target in targets {
            self.choose(target);
        }
        while let Some(lit) = self.pending.pop() {
            if netlist.is_gate(lit.var()) {
                let cheapest = true_cubes(lit).min_by(|a, b| self.cost(a).total_cmp(&self.cost(b)));
                for &reason in cheapest.expect("the solver justifies its models") {
                    self.choose(reason);
                }
                self.work += 15;
            } else if lit != Lit::TRUE {
                leaves.push(lit);
            }
        }
        for var in self.seen.drain(..) {
            self.states[var as usize] = State::Unseen;
        }
        leaves
    }

    fn choose(&mut self, lit: Lit) {
        if let State::Costs(_) = std::mem::replace(&mut self.states[lit.var()], State::Chosen) {
            self.pending.push(lit);
        }
    }

    fn cost(&self, cube: &[Lit]) -> f32 {
        let costs = cube.iter().map(|lit| match self.states[lit.var()] {
            State::Unseen => UNJUSTIFIED,
            State::Costs(cost) => cost,
            State::Chosen => 0.0,
        });
        match costs.sum() {
            UNJUSTIFIED => UNJUSTIFIED,
            sum => sum.min(HIGHEST_COST),
        }
    }
}
