//! Localisation: hidden latches act as inputs, and hidden constraints need no reason.
//!
//! Hiding only adds behaviour, so every lemma holds of the whole circuit, and the frames survive a
//! refinement.

use vouch_sat::Lit;

use super::obligations::Obligation;
use crate::graph::value;
use crate::run::Run;
use crate::system::TransitionSystem;

#[derive(Debug)]
pub struct Abstraction {
    /// Per leaf; inputs are never visible.
    visible: Vec<bool>,
    pub constraints: Vec<Lit>,
}

impl Abstraction {
    /// With everything hidden, or nothing.
    pub fn new(system: &TransitionSystem, hidden: bool) -> Abstraction {
        let is_visible = |var| !hidden && system.latches.contains(&var);
        Abstraction {
            visible: (0..system.latches.end).map(is_visible).collect(),
            constraints: if hidden { Vec::new() } else { system.constraints.clone() },
        }
    }

    #[inline]
    pub fn is_visible(&self, leaf: usize) -> bool {
        self.visible[leaf]
    }

    /// Runs the circuit along a path of obligations from an initial one. Returns the run if it is a
    /// counterexample, and otherwise reveals where the path and the circuit part ways.
    pub fn confirm_or_refine(&mut self, system: &TransitionSystem, start: &Obligation) -> Option<Run> {
        let ones = |lits: &[Lit], are_latches: bool| -> Vec<usize> {
            let vars = lits.iter().filter(|lit| !lit.is_negated()).map(|lit| lit.var());
            vars.filter(|var| system.latches.contains(var) == are_latches).collect()
        };
        let run = Run {
            initial: ones(&[&*start.cube, &start.inputs].concat(), true),
            steps: start.path().map(|step| ones(&step.inputs, false)).collect(),
        };
        let circuit = system.circuit;
        let mut path = start.path();
        let (mut latches, mut broken) = (Vec::new(), Vec::new());
        let confirmed = run.replay(circuit, |_, values| {
            let fails = |&at: &usize| !value(values, circuit.constraints[at]);
            if broken.is_empty() {
                broken.extend((0..circuit.constraints.len()).filter(fails));
            }
            let assumed = path.next().into_iter().flat_map(|step| &step.inputs);
            if latches.is_empty() || vouch_sat::tune!("ABSALL", 1) > 0.0 {
            latches.extend(assumed.filter(|lit| values[lit.var()] == lit.is_negated()).map(|lit| lit.var()));
            }
            (broken.is_empty() && value(values, circuit.bads[0])).then_some(())
        });
        if confirmed.is_some() {
            return Some(run);
        }
        assert!(!latches.is_empty() || !broken.is_empty(), "a path of obligations is a run");
        if latches.is_empty() {
            self.constraints.extend(broken.iter().map(|&at| system.constraints[at]));
        }
        latches.into_iter().for_each(|latch| self.visible[latch] = true);
        if vouch_sat::tune!("V", 0) > 1.0 { eprintln!("abs len {} latches {} constraints {}", run.steps.len(), self.visible.iter().filter(|v| **v).count(), self.constraints.len()); }
        None
    }
}
