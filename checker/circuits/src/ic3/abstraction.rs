//! Localisation: hidden latches act as inputs, and hidden constraints need no reason.
//!
//! Hiding only adds behaviour, so every lemma holds of the whole circuit, and the frames survive a
//! refinement.

use vouch_sat::Lit;

use super::obligations::Obligation;
use crate::graph::value;
use crate::run::Run;
use crate::system::TransitionSystem;

/// Among so few, further refinements cost more than the latches that they keep hidden.
const FEW_LATCHES: usize = 1000;
/// Latches whose numbers differ by no more may be bits of one word.
const NEIGHBOURHOOD: usize = 6;

#[derive(Debug)]
pub struct Abstraction {
    /// Per leaf; inputs are never visible.
    visible: Vec<bool>,
    pub constraints: Vec<Lit>,
    /// Whether it reveals few latches at a time, and hides them again.
    pub is_sparing: bool,
}

impl Abstraction {
    /// With everything hidden, or nothing.
    pub fn new(system: &TransitionSystem, hidden: bool) -> Abstraction {
        let is_visible = |var| !hidden && system.latches.contains(&var);
        Abstraction {
            visible: (0..system.latches.end).map(is_visible).collect(),
            is_sparing: hidden && system.latches.len() > FEW_LATCHES,
            constraints: if hidden {
                Vec::new()
            } else {
                system.constraints.clone()
            },
        }
    }

    /// Hides the latches that none of these cubes has. Returns whether that changes anything.
    pub fn hide_all_but<'a>(&mut self, cubes: impl Iterator<Item = &'a [Lit]>) -> bool {
        let mut used = vec![false; self.visible.len()];
        for lit in cubes.flatten().filter(|lit| lit.var() < self.visible.len()) {
            used[lit.var()] = true;
        }
        std::mem::replace(&mut self.visible, used) != self.visible
    }

    #[inline]
    pub fn is_visible(&self, leaf: usize) -> bool {
        self.visible[leaf]
    }

    /// Runs the circuit along a path of obligations from an initial one. Returns the run if it is a
    /// counterexample, and otherwise reveals where the path and the circuit part ways.
    pub fn confirm_or_refine(
        &mut self,
        system: &TransitionSystem,
        start: &Obligation,
    ) -> Option<Run> {
        let ones = |lits: &[Lit], are_latches: bool| -> Vec<usize> {
            let vars = lits
                .iter()
                .filter(|lit| !lit.is_negated())
                .map(|lit| lit.var());
            vars.filter(|var| system.latches.contains(var) == are_latches)
                .collect()
        };
        let run = Run {
            initial: ones(&[&*start.cube, &start.inputs].concat(), true),
            steps: start.path().map(|step| ones(&step.inputs, false)).collect(),
            arrays: Vec::new(),
        };
        let circuit = system.circuit;
        let mut path = start.path();
        let (mut latches, mut broken) = (Vec::new(), None);
        let mut within_constraints = true;
        let confirmed = run.replay(circuit, |_, values| {
            for (&lit, &constraint) in circuit.constraints.iter().zip(&system.constraints) {
                if !value(values, lit) {
                    within_constraints = false;
                    broken = broken
                        .or_else(|| Some(constraint).filter(|c| !self.constraints.contains(c)));
                }
            }
            let assumed = path.next().into_iter().flat_map(|step| &step.inputs);
            latches.extend(
                assumed
                    .filter(|lit| values[lit.var()] == lit.is_negated())
                    .map(|lit| lit.var()),
            );
            (within_constraints && value(values, circuit.bads[0])).then_some(())
        });
        if confirmed.is_some() {
            return Some(run);
        }
        // One constraint often does the work of many latches.
        if let Some(constraint) = broken {
            self.constraints.push(constraint);
        } else {
            assert!(!latches.is_empty(), "a path of obligations is a run");
            if self.is_sparing {
                latches = most_isolated(latches);
            }
            for latch in latches {
                self.visible[latch] = true;
            }
        }
        None
    }
}

/// Those with the fewest others beside them. A row of latches is data, which a proof seldom needs.
fn most_isolated(mut latches: Vec<usize>) -> Vec<usize> {
    latches.sort_unstable();
    latches.dedup();
    let crowd = |&latch: &usize| {
        let below = latches.partition_point(|&other| other + NEIGHBOURHOOD < latch);
        latches.partition_point(|&other| other <= latch + NEIGHBOURHOOD) - below
    };
    let most = latches.iter().map(crowd).min().unwrap_or(0).max(2);
    Vec::from_iter(latches.iter().copied().filter(|it| crowd(it) <= most))
}
