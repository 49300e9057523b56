//! The symbolic transition system that the SAT-based engines work on.

mod eliminate;
mod signals;
mod truth;

use std::ops::Range;

use vouch_circuits::Circuit;
use vouch_sat::{Lit, Netlist};

use crate::graph::{constant_reset, first_gate};
use crate::theory::Theory;

/// A latch or an internal signal.
#[derive(Clone, Copy, Debug)]
struct StateSignal {
    lit: vouch_circuits::Lit,
    next: vouch_circuits::Lit,
    /// Its value in every initial state, if ternary simulation finds one.
    reset: Option<bool>,
}

/// A circuit in normal form, for a solver. Inputs and latches have the circuit's numbers.
#[derive(Debug)]
pub struct TransitionSystem<'a> {
    pub circuit: &'a Circuit,
    /// The transition relation: it defines each primed variable from the unprimed and the inputs.
    pub netlist: Netlist,
    /// The variables that are latches. Those before them are the inputs.
    pub latches: Range<usize>,
    /// Gates that lemmas may mention like latches, each after its fan-in.
    pub signals: Vec<usize>,
    /// The initial states, as a cube of latches.
    pub initial: Vec<Lit>,
    pub constraints: Vec<Lit>,
    /// The first of `bads`, and the only one for the engines that prove.
    pub bad: Lit,
    pub bads: Vec<Lit>,
    /// Signals that are known to hold in every step of every run within the constraints.
    pub lemmas: Vec<Lit>,
    /// What makes an unrolling exact, if the circuit hides operators.
    pub theory: Option<&'a dyn Theory>,
    /// The circuit's outputs: what a theory looks at, or the equalities that lemmas favour.
    pub probes: Vec<Lit>,
    /// Per input's variable, its probe if it is a result of the theory.
    results: Vec<Option<usize>>,
    /// Per latch or signal, its value in the next step.
    primed: Vec<Lit>,
    /// Per literal, whether it is false in every initial state.
    never_initial: Vec<bool>,
    /// Per variable, its literal in `circuit`.
    origins: Vec<vouch_circuits::Lit>,
}

impl<'a> TransitionSystem<'a> {
    /// A system whose state variables are the latches.
    pub fn new(circuit: &'a Circuit) -> Self {
        Self::build(circuit, circuit, &[], true)
    }

    /// The same with every gate kept, which is quicker to build and slower to search.
    pub fn without_elimination(circuit: &'a Circuit) -> Self {
        Self::build(circuit, circuit, &[], false)
    }

    /// `logic` is the circuit with further gates, among which each signal has its primed copy.
    fn build(
        circuit: &'a Circuit,
        logic: &Circuit,
        signals: &[StateSignal],
        eliminate: bool,
    ) -> Self {
        let latches = (0..circuit.latches.len()).map(|at| StateSignal {
            lit: circuit.latch_lit(at),
            next: circuit.latches[at].next,
            reset: constant_reset(circuit, at),
        });
        let state = latches.chain(signals.iter().copied());
        let kept = (state.clone().flat_map(|signal| [signal.lit, signal.next]))
            .chain(circuit.bads.iter().chain(&circuit.constraints).copied())
            .chain(circuit.outputs.iter().copied());
        let (netlist, map) = eliminate::to_netlist(logic, kept, eliminate);
        let rename =
            |lit: vouch_circuits::Lit| map[lit.var()].expect("it was kept") ^ lit.is_negated();

        let mut primed = vec![Lit::FALSE; netlist.var_count()];
        let mut never_initial = vec![false; 2 * netlist.var_count()];
        let mut origins = vec![vouch_circuits::Lit::FALSE; netlist.var_count()];
        let mut initial = Vec::new();
        for signal in state {
            let lit = rename(signal.lit);
            primed[lit.var()] = rename(signal.next) ^ lit.is_negated();
            origins[lit.var()] = signal.lit ^ lit.is_negated();
            if let Some(reset) = signal.reset {
                never_initial[(lit ^ reset).index()] = true;
                initial.extend((!netlist.is_gate(lit.var())).then_some(lit ^ !reset));
            }
        }
        TransitionSystem {
            circuit,
            latches: 1 + circuit.inputs..first_gate(circuit),
            signals: signals
                .iter()
                .map(|signal| rename(signal.lit).var())
                .collect(),
            initial,
            constraints: circuit.constraints.iter().copied().map(rename).collect(),
            bad: rename(circuit.bads[0]),
            bads: circuit.bads.iter().copied().map(rename).collect(),
            lemmas: Vec::new(),
            theory: None,
            probes: circuit.outputs.iter().copied().map(rename).collect(),
            results: Vec::new(),
            netlist,
            primed,
            never_initial,
            origins,
        }
    }

    /// Takes each bad signal but the first as one that has been proved never to hold.
    pub fn with_lemmas(mut self) -> Self {
        self.lemmas = self.bads[1..].iter().map(|&bad| !bad).collect();
        self
    }

    /// Has its unrollings consult the theory, if there is one.
    pub fn with_theory(mut self, theory: Option<&'a dyn Theory>) -> Self {
        self.theory = theory;
        self.results = vec![None; theory.map_or(0, |_| self.latches.start)];
        for (probe, lit) in self.probes.iter().enumerate() {
            if theory.is_some_and(|theory| theory.is_result(probe)) {
                self.results[lit.var()] = Some(probe);
            }
        }
        self
    }

    /// The probe of a variable that is a result of the theory.
    pub fn result(&self, var: usize) -> Option<usize> {
        *self.results.get(var)?
    }

    /// The latches, then the signals.
    pub fn state_vars(&self) -> impl Iterator<Item = usize> {
        self.latches.clone().chain(self.signals.iter().copied())
    }

    /// A state literal in the next step.
    #[inline]
    pub fn prime(&self, lit: Lit) -> Lit {
        self.primed[lit.var()] ^ lit.is_negated()
    }

    /// Whether no initial state has this state literal.
    #[inline]
    pub fn is_never_initial(&self, lit: Lit) -> bool {
        self.never_initial[lit.index()]
    }

    /// Whether the cube contains an initial state. With internal signals, whether it may.
    pub fn is_initial(&self, cube: &[Lit]) -> bool {
        !cube.iter().any(|&lit| self.is_never_initial(lit))
    }

    /// A state literal in the circuit.
    pub fn origin(&self, lit: Lit) -> vouch_circuits::Lit {
        self.origins[lit.var()] ^ lit.is_negated()
    }
}
