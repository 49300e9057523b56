//! The model with a monitor that cuts its runs into rounds.
//!
//! A round is a stretch of stable steps (see `stability`) in which every literal occurs. A run
//! breaks the property exactly if it has endlessly many.

use vouch_circuits::{Builder, Circuit, Lit, Node};
use vouch_runtime::{Pace, Stopped};

use super::extension::Extension;
use super::stability::{Fact, find_facts};
use super::ternary::reachable_cubes;
use crate::graph::{first_gate, image};

/// All signals are those of `circuit`.
pub struct Rounds<'a> {
    pub model: &'a Circuit,
    /// The model, with `seen` as its last latches.
    pub circuit: Circuit,
    /// The property's literals, then those of fairness.
    pub literals: Vec<Lit>,
    /// Per literal, whether it has occurred in the earlier steps of this round.
    pub seen: Vec<Lit>,
    /// Cubes over latches, one of which holds in every step of every run.
    pub reachable_cubes: Vec<Vec<Lit>>,
    /// Literals of latches that no stable step changes.
    pub rising: Vec<Lit>,
    /// Those among them, or their negations, that hold in every stable step.
    pub needed: Vec<Lit>,
    pub is_stable: Lit,
    pub ends_round: Lit,
    /// The leading digits of a ranking: `rising`, as far as the facts before each apply.
    pub settling: Vec<Lit>,
    /// Whether all that is needed holds. If not, only a change in `settling` can help the run.
    pub is_viable: Lit,
    /// Per literal, whether the run is waiting for it. Some literal always is awaited.
    pub awaited: Vec<Lit>,
}

impl<'a> Rounds<'a> {
    pub fn new(model: &'a Circuit, index: usize, pace: &Pace) -> Result<Self, Stopped> {
        let literals = [&model.justice[index][..], &model.fairness].concat();
        let cone = latches_in_cone(model, &literals, &[]);
        let facts = find_facts(model, &literals, &cone, pace)?;

        let mut logic = Extension::new(model, 0, literals.len());
        let literals = logic.copy_all(&literals);
        let seen: Vec<Lit> = literals.iter().map(|_| logic.add_latch()).collect();
        let (mut rising, mut needed, mut settling) = (Vec::new(), Vec::new(), Vec::new());
        let (mut is_stable, mut is_viable) = (Lit::TRUE, Lit::TRUE);
        let mut awaited = vec![Lit::FALSE; literals.len()];
        for fact in facts {
            match fact {
                Fact::Rises(latch) => {
                    rising.push(latch);
                    settling.push(logic.graph.and(is_viable, latch));
                    let next = logic.next(latch);
                    let keeps_value = logic.equal(latch, next);
                    is_stable = logic.graph.and(is_stable, keeps_value);
                }
                Fact::Needed(latch, literal) => {
                    needed.push(latch);
                    let is_first_lack = logic.graph.and(is_viable, !latch);
                    awaited[literal] = logic.graph.or(awaited[literal], is_first_lack);
                    is_viable = logic.graph.and(is_viable, latch);
                }
            }
        }
        is_stable = logic.graph.and(is_stable, is_viable);

        let mut saw_earlier = is_viable;
        let mut occurred = Vec::new();
        for (at, (&literal, &saw)) in literals.iter().zip(&seen).enumerate() {
            let is_open = if at + 1 < seen.len() { !saw } else { Lit::TRUE };
            let is_first_open = logic.graph.and(saw_earlier, is_open);
            awaited[at] = logic.graph.or(awaited[at], is_first_open);
            saw_earlier = logic.graph.and(saw_earlier, saw);
            occurred.push(logic.graph.or(saw, literal));
        }
        let ends_round = logic.all(occurred.iter().copied().chain([is_stable]));
        let round_goes_on = logic.graph.and(is_stable, !ends_round);
        for (&saw, &occurred) in seen.iter().zip(&occurred) {
            logic.latch(saw).next = logic.graph.and(round_goes_on, occurred);
        }
        Ok(Rounds {
            model,
            circuit: logic.finish(),
            literals,
            seen,
            reachable_cubes: reachable_cubes(model, &cone, pace)?,
            rising,
            needed,
            is_stable,
            ends_round,
            settling,
            is_viable,
            awaited,
        })
    }

    /// The rising latches that, once true, make other latches irrelevant to the property.
    pub fn disablers(&self) -> Vec<Lit> {
        let cone_size = |also: &[Lit]| self.relevant_latches(&[&self.needed, also].concat()).len();
        let whole = cone_size(&[]);
        let is_disabler =
            |&latch: &Lit| !self.needed.contains(&!latch) && cone_size(&[latch]) < whole;
        self.rising.iter().copied().filter(is_disabler).collect()
    }

    /// The disablers, and the latches that stop mattering once they are all true.
    pub fn disabled_by(&self, disablers: &[Lit]) -> Vec<Lit> {
        let mut latches = self.relevant_latches(&self.needed);
        let left = self.relevant_latches(&[&self.needed, disablers].concat());
        latches.retain(|latch| left.binary_search(latch).is_err());
        latches.extend(disablers.iter().map(|latch| Lit::positive(latch.var())));
        latches
    }

    /// The model's latches that decide whether a run stays stable and has rounds, given that
    /// these literals of rising latches hold.
    pub fn relevant_latches(&self, settled: &[Lit]) -> Vec<Lit> {
        let roots = [&self.literals[..], &self.rising].concat();
        latches_in_cone(&self.circuit, &roots, settled)
    }
}

/// The latches that the roots and the constraints depend on for as long as `settled` hold.
fn latches_in_cone(circuit: &Circuit, roots: &[Lit], settled: &[Lit]) -> Vec<Lit> {
    let mut reduced: Vec<Lit> = (0..first_gate(circuit)).map(Lit::positive).collect();
    for &latch in settled {
        reduced[latch.var()] = Lit::TRUE ^ latch.is_negated();
    }
    for &[left, right] in &circuit.gates {
        let own = Lit::positive(reduced.len());
        reduced.push(Builder::fold(image(&reduced, left), image(&reduced, right)).unwrap_or(own));
    }
    let mut is_reached = vec![false; circuit.var_count()];
    let mut pending = [roots, &circuit.constraints].concat();
    while let Some(lit) = pending.pop() {
        if !std::mem::replace(&mut is_reached[lit.var()], true) {
            match circuit.node(lit.var()) {
                Node::And(..) if reduced[lit.var()].var() != lit.var() => {
                    pending.push(reduced[lit.var()])
                }
                Node::And(left, right) => pending.extend([left, right]),
                Node::Latch(at) => pending.push(circuit.latches[at].next),
                Node::False | Node::Input(_) => {}
            }
        }
    }
    let latches = (0..circuit.latches.len()).map(|at| circuit.latch_lit(at));
    latches.filter(|latch| is_reached[latch.var()]).collect()
}
