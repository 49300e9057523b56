//! Why a trace is not a counterexample.

use std::collections::{BTreeMap, BTreeSet};

use vouch_certify_circuits::{Failure, Fault, entry, property};
use vouch_circuits::{Circuit, Node, PropertyId, Section};

use crate::names::{assignment, spell};

pub fn explain(
    model: &Circuit,
    fault: Fault,
    step: usize,
    values: &BTreeMap<usize, bool>,
) -> Failure {
    let (obligation, subjects, reason) = match fault {
        Fault::Reset(index) => {
            let (latch, name) = (model.latch_lit(index), entry(model, Section::Latch, index));
            let value = u8::from(values[&latch.var()]);
            let reason = format!(
                "latch {name} starts as {value}, but its reset value is {}",
                1 - value
            );
            ("Reset", vec![latch, model.latches[index].reset], reason)
        }
        Fault::Constraint(index) => {
            let name = entry(model, Section::Constraint, index);
            (
                "Constraint",
                vec![model.constraints[index]],
                format!("constraint {name} is false in step {step}"),
            )
        }
        Fault::Unreached(Some(index)) => {
            let name = property(model, PropertyId::Bad(index));
            (
                "Bad",
                vec![model.bad_signals()[index]],
                format!("bad state {name} is not reached in steps 0 to {step}"),
            )
        }
        Fault::Unreached(None) => (
            "Bad",
            model.bad_signals().to_vec(),
            format!("no bad state is reached in steps 0 to {step}"),
        ),
        Fault::NoLoop => (
            "Loop",
            Vec::new(),
            format!("the state after step {step} is not that of any earlier step"),
        ),
        Fault::Unmet(index, lit) => {
            let kind = if model.justice[index].contains(&lit) {
                "justice"
            } else {
                "fairness"
            };
            let (name, signal) = (
                property(model, PropertyId::Justice(index)),
                spell(model, lit, ""),
            );
            (
                "Loop",
                vec![lit],
                format!("{name} needs the {kind} literal {signal}, which never holds in the loop"),
            )
        }
    };
    let mut relevant: BTreeSet<usize> = subjects.iter().map(|lit| lit.var()).collect();
    for var in values.keys().rev() {
        if let (true, Node::And(a, b)) = (relevant.contains(var), model.node(*var)) {
            relevant.extend([a.var(), b.var()]);
        }
    }
    let state = (values.iter())
        .filter_map(|(var, &value)| assignment(model, *var, step, value, relevant.contains(var)))
        .collect();
    Failure::Invalid {
        obligation,
        reason,
        state,
    }
}
