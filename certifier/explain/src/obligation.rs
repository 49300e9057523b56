//! Which part of a proof fails, and in which states.

use std::mem::discriminant;

use vouch_certify_circuits::{BrokenObligation, Failure, Goal, Simulation, entry, with_name};
use vouch_circuits::{Circuit, Lit, Node, PropertyId, Section};
use vouch_prover::Assignment;

use crate::names::{assignment, spell};

/// The most literals of a lemma that a message spells out.
const LITERALS_SHOWN: usize = 12;

pub fn explain(context: &BrokenObligation) -> Failure {
    let (graph, simulation, obligation) = (context.graph, context.simulation, context.obligation);
    let (lines, selection) = (context.lines, context.selection);
    let holds = graph.valuation(context.true_nodes);
    let broken = obligation.goals.iter().find(|&&(_, goal)| !holds(goal));
    let (Some(&(goal, mut culprit)), true) =
        (broken, obligation.hypotheses.iter().all(|&lit| holds(lit)))
    else {
        return Failure::Unchecked(format!(
            "internal error: a counterexample to {} does not replay",
            obligation.name
        ));
    };
    let (model, witness) = (simulation.model.circuit, simulation.witness.circuit);
    let when = if obligation.witness_states.len() == 1 {
        "in an initial state"
    } else {
        "after one step"
    };
    let latch = |index| witness_signal(simulation, witness.latch_lit(index));
    let reason = match goal {
        Goal::WitnessReset(index) => format!(
            "the witness does not allow an initial value of latch {}",
            latch(index)
        ),
        Goal::WitnessNext(index) => format!(
            "model and witness give latch {} different next values",
            latch(index)
        ),
        Goal::WitnessConstraint(index) => {
            format!("the witness's constraint c{index} can be false {when} of the model")
        }
        Goal::ModelBad(index) => format!(
            "the invariant does not exclude bad state {}",
            selected(model, selection, PropertyId::Bad(index))
        ),
        Goal::WitnessBad(index) => {
            let leaves = obligation.witness_states.last().into_iter().flatten();
            let subject = match lines.get(index) {
                Some(line) => format!(
                    "the lemma on line {line}, {},",
                    clause(simulation, !witness.bad_signals()[index])
                ),
                None => false_lemma(
                    simulation,
                    selection,
                    index,
                    leaves.map(|&lit| holds(lit)).collect(),
                ),
            };
            format!("{subject} can be false {when}")
        }
        Goal::ModelSignal(index) => format!(
            "the witness's counterpart of {} can be false while the model's is true",
            live_signal(model, selection, index)
        ),
        Goal::ModelJustice(index) => format!(
            "a step is covered by no counterpart of the literals of {}",
            selected(model, selection, PropertyId::Justice(index))
        ),
        Goal::WitnessSignal(index) => format!(
            "the witness's {} can turn true between two steps that keep the rank",
            live_signal(witness, &[], index)
        ),
        Goal::WitnessJustice(index) => {
            format!("the witness's justice property j{index} does not order these states")
        }
    };
    while let Some(operands) = graph.as_and(culprit) {
        culprit = operands[usize::from(holds(operands[0]))];
    }
    let relevant = graph.readers([culprit]);
    let mut state = Vec::new();
    for (step, leaves) in obligation.witness_states.iter().enumerate() {
        let describe = |circuit, var, lit: Lit| {
            assignment(
                circuit,
                var,
                step,
                holds(lit),
                relevant[lit.var()] > 0 && (lit.var() > 0),
            )
        };
        for (var, counterpart) in simulation.model.counterparts.iter().enumerate() {
            let shared = counterpart.map(|lit| leaves[lit.var()] ^ lit.is_negated());
            let lit = obligation
                .model_states
                .get(step)
                .map(|leaves| leaves[var])
                .or(shared);
            state.extend(lit.and_then(|lit| describe(model, var, lit)));
        }
        for var in (0..leaves.len()).filter(|&var| simulation.witness.counterparts[var].is_none()) {
            let own = describe(witness, var, leaves[var]);
            state.extend(own.map(|own| Assignment {
                signal: format!("witness.{}", own.signal),
                ..own
            }));
        }
    }
    Failure::Invalid {
        obligation: obligation.name,
        reason,
        state,
    }
}

/// Names the conjunct of a witness's property that is false, given its inputs and latches.
fn false_lemma(
    simulation: &Simulation,
    selection: &[PropertyId],
    bad: usize,
    mut values: Vec<bool>,
) -> String {
    let (model, witness) = (simulation.model.circuit, simulation.witness.circuit);
    let value = |values: &[bool], lit: Lit| values[lit.var()] != lit.is_negated();
    for &[a, b] in &witness.gates {
        values.push(value(&values, a) && value(&values, b));
    }
    // A witness that extends the model has the model's bad signals under the same numbers.
    let extends_model =
        witness.gate_lit(0) == model.gate_lit(0) && witness.gates.starts_with(&model.gates);
    let as_property = |lemma: Lit| {
        let same = |&bad: &Lit| match simulation.model.counterparts.get(bad.var()) {
            Some(shared) => shared.map(|lit| lit ^ bad.is_negated()) == Some(!lemma),
            None => extends_model && bad == !lemma,
        };
        model.bad_signals().iter().position(same)
    };
    let mut lemma = !witness.bad_signals()[bad];
    loop {
        match (as_property(lemma), witness.node(lemma.var())) {
            (Some(index), _) => {
                return format!(
                    "the property itself, \"not {}\",",
                    selected(model, selection, PropertyId::Bad(index))
                );
            }
            (None, Node::And(a, b)) if !lemma.is_negated() => {
                lemma = if value(&values, a) { b } else { a }
            }
            _ => {
                return format!(
                    "the lemma {} (witness literal {})",
                    clause(simulation, lemma),
                    witness.file_code(lemma)
                );
            }
        }
    }
}

/// A witness signal as a disjunction.
fn clause(simulation: &Simulation, lemma: Lit) -> String {
    let (mut pending, mut literals) = (vec![lemma], Vec::new());
    while let Some(lit) = pending.pop() {
        match simulation.witness.circuit.node(lit.var()) {
            _ if literals.len() == LITERALS_SHOWN => return literals.join(" | ") + " | ...",
            Node::And(a, b) if lit.is_negated() => pending.extend([!b, !a]),
            _ => literals.push(witness_signal(simulation, lit)),
        }
    }
    literals.join(" | ")
}

/// A witness signal, by the name of its counterpart if it has one.
fn witness_signal(simulation: &Simulation, lit: Lit) -> String {
    match simulation.witness.counterparts.get(lit.var()) {
        Some(&Some(counterpart)) => {
            spell(simulation.model.circuit, counterpart ^ lit.is_negated(), "")
        }
        _ => spell(simulation.witness.circuit, lit, "witness."),
    }
}

/// A property of `model.select(selection)`, by the position that the user knows.
fn selected(model: &Circuit, selection: &[PropertyId], id: PropertyId) -> String {
    let mut of_its_kind =
        (selection.iter()).filter(|&other| discriminant(other) == discriminant(&id));
    let original = match id {
        PropertyId::Bad(index) | PropertyId::Justice(index) => of_its_kind.nth(index),
        _ => None,
    };
    with_name(original.unwrap_or(&id).to_string(), model.property_name(id))
}

/// The fairness or justice literal at this position among them all.
fn live_signal(circuit: &Circuit, selection: &[PropertyId], position: usize) -> String {
    let fairness = (0..circuit.fairness.len()).map(|index| {
        format!(
            "fairness constraint {}",
            entry(circuit, Section::Fairness, index)
        )
    });
    let justice = circuit
        .justice
        .iter()
        .enumerate()
        .flat_map(|(index, literals)| {
            (0..literals.len()).map(move |literal| {
                format!(
                    "literal {literal} of {}",
                    selected(circuit, selection, PropertyId::Justice(index))
                )
            })
        });
    fairness.chain(justice).nth(position).unwrap_or_default()
}
