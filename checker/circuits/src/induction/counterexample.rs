//! A counterexample to induction, from which a person writes the missing lemma.

use vouch_circuits::{Builder, Circuit, Lit, Node, PropertyId};
use vouch_evidence::circuits::Trace;
use vouch_runtime::{Pace, Stopped};
use vouch_words::Frame;

use crate::graph::{constant_reset, first_gate, value};
use crate::run::Run;
use crate::simplify::{cone_of, keeping_probes};
use crate::system::TransitionSystem;
use crate::theory::Theory;
use crate::unrolling::{Start, Unrolling};

/// Any of a longer run's states will do, and a later one leaves less to read.
const MOST_STEPS_SHOWN: usize = 4;
/// A target may be one whose query was too hard, and an explanation is not worth much work.
const CONFLICT_LIMIT: u32 = 10_000;
const MOST_TARGETS: usize = 3;

/// A run in which every assertion that is not known to fail holds until the last step, where one
/// fails. Its first state need not be reachable.
#[derive(Clone, Debug)]
pub struct InductionCounterexample {
    /// It names that assertion, and gives every latch a first value, whatever the latch's reset.
    pub trace: Trace,
    /// The latches whose first values, with the inputs, make the assertion fail.
    pub latches: Vec<usize>,
    /// Per step, the contents of a theory's arrays.
    pub arrays: Vec<Frame>,
}

/// Looks for k steps of the model without any of `assumed`, and then one with the first of `targets`
/// for which there are such. Every step satisfies `facts`: nobody should be asked for a lemma that
/// simplification has found.
pub fn find_counterexample(
    model: &Circuit,
    theory: Option<&dyn Theory>,
    facts: &[Vec<Lit>],
    assumed: &[usize],
    targets: &[usize],
    k: usize,
    pace: &Pace,
) -> Result<Option<InductionCounterexample>, Stopped> {
    let free = from_any_state(model, facts);
    let (circuit, way_back) = keeping_probes(&free, theory, |free| {
        let cone = cone_of(free, 0..free.bads.len());
        (cone.circuit, cone.way_back)
    });
    let system = TransitionSystem::new(&circuit).with_theory(theory);
    let mut unrolling = Unrolling::new(&system, Start::AnyState, pace);
    unrolling.add_step();
    for step in 0..k {
        assumed.iter().for_each(|&bad| unrolling.exclude(bad, step));
        unrolling.add_step();
    }
    for &target in targets.iter().take(MOST_TARGETS) {
        let bad = unrolling.bad(target, k);
        if unrolling.solve_within(&[bad], Some(CONFLICT_LIMIT))? == Some(true) {
            let mut run = way_back.translate_run(unrolling.run());
            let read = free.cone([&free.bads[..], &free.constraints].concat());
            let resets_to_one = (0..model.latches.len())
                .filter(|&at| constant_reset(model, at) == Some(true))
                .map(|at| model.latch_lit(at).var());
            (run.initial).extend(resets_to_one.filter(|var| read.binary_search(var).is_err()));
            return Ok(Some(describe(&free, facts, &run, target)));
        }
    }
    Ok(None)
}

/// The model without its resets, and with the facts as further constraints.
fn from_any_state(model: &Circuit, facts: &[Vec<Lit>]) -> Circuit {
    let mut free = model.clone();
    free.bads = model.bad_signals().to_vec();
    for at in 0..free.latches.len() {
        free.latches[at].reset = free.latch_lit(at);
    }
    let mut graph = Builder::new(model.var_count());
    let any = |clause: &Vec<Lit>| {
        clause
            .iter()
            .fold(Lit::FALSE, |any, &lit| graph.or(any, lit))
    };
    free.constraints.extend(facts.iter().map(any));
    free.gates.extend(graph.into_gates());
    free
}

fn describe(
    free: &Circuit,
    facts: &[Vec<Lit>],
    run: &Run,
    target: usize,
) -> InductionCounterexample {
    // What arrays hold is known only for the first step.
    let first = match run.arrays.is_empty() {
        true => run.steps.len().saturating_sub(MOST_STEPS_SHOWN + 1),
        false => 0,
    };
    let mut steps = Vec::new();
    run.replay(free, |step, values| {
        steps.extend((step >= first).then(|| values.to_vec()));
        None::<()>
    });
    let column = |values: &[bool]| values.iter().copied().map(Some).collect();
    InductionCounterexample {
        trace: Trace {
            properties: vec![PropertyId::Bad(target)],
            initial: column(&steps[0][1 + free.inputs..first_gate(free)]),
            inputs: Vec::from_iter(steps.iter().map(|values| column(&values[1..=free.inputs]))),
        },
        latches: causes(free, facts, &steps, free.bads[target]),
        arrays: run.arrays.clone(),
    }
}

/// Follows a signal's value in the last step back to the first state. Where either operand explains
/// a gate's value, it takes the one that rests on fewer latches.
fn causes(circuit: &Circuit, facts: &[Vec<Lit>], steps: &[Vec<bool>], signal: Lit) -> Vec<usize> {
    let mut is_constant = vec![false; circuit.var_count()];
    for fact in facts.iter().filter(|fact| fact.len() == 1) {
        is_constant[fact[0].var()] = true;
    }
    let reasons = |costs: &[Vec<f32>], step: usize, var: usize| -> Vec<(usize, usize)> {
        match circuit.node(var) {
            Node::Latch(at) if step > 0 => vec![(step - 1, circuit.latches[at].next.var())],
            Node::And(left, right) if steps[step][var] => {
                vec![(step, left.var()), (step, right.var())]
            }
            Node::And(left, right) => {
                let falses = [left, right]
                    .into_iter()
                    .filter(|&lit| !value(&steps[step], lit));
                let cheapest =
                    falses.min_by(|a, b| costs[step][a.var()].total_cmp(&costs[step][b.var()]));
                Vec::from_iter(cheapest.map(|lit| (step, lit.var())))
            }
            _ => Vec::new(),
        }
    };
    let free_latch = |step: usize, var: usize| match circuit.node(var) {
        Node::Latch(at) if step == 0 && !is_constant[var] => Some(at),
        _ => None,
    };
    let mut costs = vec![vec![0.0; circuit.var_count()]; steps.len()];
    for (step, var) in
        (0..steps.len()).flat_map(|step| (0..circuit.var_count()).map(move |var| (step, var)))
    {
        let below: f32 = reasons(&costs, step, var)
            .iter()
            .map(|&(step, var)| costs[step][var])
            .sum();
        costs[step][var] = below + f32::from(u8::from(free_latch(step, var).is_some()));
    }
    let mut seen = vec![vec![false; circuit.var_count()]; steps.len()];
    let (mut pending, mut latches) = (vec![(steps.len() - 1, signal.var())], Vec::new());
    while let Some((step, var)) = pending.pop() {
        if !std::mem::replace(&mut seen[step][var], true) {
            latches.extend(free_latch(step, var));
            pending.extend(reasons(&costs, step, var));
        }
    }
    latches.sort_unstable();
    latches
}
