//! The meaning of a tiny circuit, by enumeration. Nothing here is shared with the certifier.

use vouch_circuits::{Circuit, Lit, PropertyId};
use vouch_evidence::circuits::Trace;

/// Every signal's value in one step.
#[derive(Clone)]
pub struct Step<'a> {
    pub circuit: &'a Circuit,
    pub values: Vec<bool>,
}

impl<'a> Step<'a> {
    /// `forced` overrides the value of any variable.
    pub fn new(
        circuit: &'a Circuit,
        leaves: impl IntoIterator<Item = bool>,
        forced: &[(Lit, bool)],
    ) -> Step<'a> {
        let mut step = Step {
            circuit,
            values: vec![false],
        };
        let mut leaves = leaves.into_iter();
        for var in 1..circuit.var_count() {
            let natural = match var.checked_sub(circuit.gate_lit(0).var()) {
                Some(gate) => step.all(&circuit.gates[gate]),
                None => leaves.next().unwrap(),
            };
            let forced = forced.iter().rfind(|(lit, _)| lit.var() == var);
            step.values
                .push(forced.map_or(natural, |&(lit, value)| value != lit.is_negated()));
        }
        step
    }

    pub fn every(circuit: &'a Circuit) -> Vec<Step<'a>> {
        let count = 1 << (circuit.inputs + circuit.latches.len());
        (0..count)
            .map(|bits: u32| Step::new(circuit, (0..).map(|bit| bits >> bit & 1 == 1), &[]))
            .collect()
    }

    pub fn get(&self, lit: Lit) -> bool {
        self.values[lit.var()] != lit.is_negated()
    }

    pub fn all(&self, lits: &[Lit]) -> bool {
        lits.iter().all(|&lit| self.get(lit))
    }

    pub fn allowed(&self) -> bool {
        self.all(&self.circuit.constraints)
    }

    pub fn good(&self) -> bool {
        self.circuit.bad_signals().iter().all(|&bad| !self.get(bad))
    }

    pub fn latch(&self, index: usize) -> bool {
        self.get(self.circuit.latch_lit(index))
    }

    pub fn is_reset(&self, latches: &[usize]) -> bool {
        latches
            .iter()
            .all(|&index| self.latch(index) == self.get(self.circuit.latches[index].reset))
    }

    pub fn leads_to(&self, next: &Step, latches: &[usize]) -> bool {
        latches
            .iter()
            .all(|&index| next.latch(index) == self.get(self.circuit.latches[index].next))
    }
}

pub fn all_latches(circuit: &Circuit) -> Vec<usize> {
    (0..circuit.latches.len()).collect()
}

/// The steps that some run reaches.
pub fn reachable(circuit: &Circuit) -> Vec<Step<'_>> {
    let latches = all_latches(circuit);
    let allowed = Step::every(circuit).into_iter().filter(Step::allowed);
    let (mut found, mut rest): (Vec<_>, Vec<_>) = allowed.partition(|step| step.is_reset(&latches));
    while let Some(index) = rest
        .iter()
        .position(|next| found.iter().any(|step| step.leads_to(next, &latches)))
    {
        found.push(rest.swap_remove(index));
    }
    found
}

pub fn is_safe(circuit: &Circuit) -> bool {
    let (steps, latches) = (reachable(circuit), all_latches(circuit));
    let range = || 0..steps.len();
    let mut path: Vec<Vec<bool>> = steps
        .iter()
        .map(|from| steps.iter().map(|to| from.leads_to(to, &latches)).collect())
        .collect();
    for via in range() {
        for (from, to) in range().flat_map(|from| range().map(move |to| (from, to))) {
            path[from][to] |= path[from][via] && path[via][to];
        }
    }
    let loops_through = |start: usize, lit| {
        range().any(|other| path[start][other] && path[other][start] && steps[other].get(lit))
    };
    let fails = |justice: &Vec<Lit>| {
        range().any(|start| {
            path[start][start]
                && justice
                    .iter()
                    .chain(&circuit.fairness)
                    .all(|&lit| loops_through(start, lit))
        })
    };
    steps.iter().all(Step::good) && !circuit.justice.iter().any(fails)
}

/// Whether a trace with no `x` breaks all the properties that it names.
pub fn is_counterexample(circuit: &Circuit, trace: &Trace) -> bool {
    let latches = all_latches(circuit);
    let mut state: Vec<bool> = trace.initial.iter().flatten().copied().collect();
    let mut steps = Vec::new();
    for inputs in &trace.inputs {
        let step = Step::new(circuit, inputs.iter().flatten().copied().chain(state), &[]);
        state = circuit
            .latches
            .iter()
            .map(|latch| step.get(latch.next))
            .collect();
        steps.push(step);
    }
    let breaks = |property: &PropertyId| match *property {
        PropertyId::Bad(index) => steps
            .iter()
            .take_while(|step| step.allowed())
            .any(|step| step.get(circuit.bad_signals()[index])),
        PropertyId::Justice(index) => (0..steps.len()).any(|start| {
            let mut needed = circuit.justice[index].iter().chain(&circuit.fairness);
            steps.iter().all(Step::allowed)
                && steps[steps.len() - 1].leads_to(&steps[start], &latches)
                && needed.all(|&lit| steps[start..].iter().any(|step| step.get(lit)))
        }),
        _ => unreachable!(),
    };
    steps[0].is_reset(&latches) && trace.properties.iter().all(breaks)
}
