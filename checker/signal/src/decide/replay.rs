//! Runs the program on the solver's inputs and clocks, so that no deadlock is reported on trust.

use vouch_programs::{TermId, Value};

use super::encode::Run;
use crate::program::{ClockOperator, Definition, Relation};
use crate::{Fact, Graph, Node, Program, State, Step, Witness};

/// Repeated squaring would otherwise fill the memory.
const MOST_BITS: u64 = 1 << 16;
const TRUE: Value = Value::Bool(true);

/// Leaves out idle instants, and ends at the first instant that has an active cycle.
pub fn replay(
    program: &Program,
    graph: &Graph,
    run: &Run,
    model: &mut dyn FnMut(TermId) -> Value,
) -> Result<Witness, String> {
    let mut memory: Vec<Value> = (run.instants[0].value.iter().map(|&term| model(term))).collect();
    let assumed = (run.assumed.iter().map(|&id| (id, memory[id].clone()))).collect();
    let mut instants = Vec::new();
    for (instant, number) in run.instants.iter().zip(1..) {
        if number < run.instants.len() && model(instant.ticks) != TRUE {
            continue;
        }
        let present: Vec<bool> =
            (instant.present.iter().map(|&term| model(term) == TRUE)).collect();
        let claimed: Vec<Value> = instant.value.iter().map(|&term| model(term)).collect();
        let active = graph.restricted(|edge| {
            edge.condition.iter().all(|&fact| match fact {
                Fact::Present(id) => present[id],
                Fact::Absent(id) => !present[id],
                Fact::True(id) => present[id] && claimed[id] == TRUE,
            })
        });
        let (order, waits) = active.schedule();
        let mut values = vec![None; present.len()];
        // No edge puts a literal before its uses.
        let literals = (0..present.len()).filter(|&id| program.signals[id].is_literal());
        for node in literals
            .map(Node::Value)
            .chain(order.into_iter().map(Node::at))
        {
            if let Node::Value(id) = node
                && present[id]
            {
                values[id] = Some(match &program.signals[id].definition {
                    Definition::Free => claimed[id].clone(),
                    Definition::Delay(..) => memory[id].clone(),
                    definition => compute(definition, &present, &values)
                        .ok_or_else(|| fault(program, id, "is too large or has no operand"))?,
                });
            }
        }
        check_clocks(program, &present, &values, &claimed)?;
        let state = |id: usize| match &values[id] {
            Some(value) => State::Present(value.clone()),
            None if present[id] || waits[Node::Clock(id).index()] => State::Waiting,
            None => State::Absent,
        };
        instants.push((0..present.len()).map(state).collect());
        if let Some(cycle) = active.first_cycle() {
            return Ok(Witness {
                cycle: steps(program, cycle.into_iter().map(Node::at).collect()),
                instants,
                assumed,
            });
        }
        for (id, signal) in program.signals.iter().enumerate() {
            if let Definition::Delay(x, _) = signal.definition
                && let Some(value) = &values[x]
            {
                memory[id] = value.clone();
            }
        }
    }
    Err("no cycle is active".to_owned())
}

fn fault(program: &Program, id: usize, what: &str) -> String {
    let signal = &program.signals[id];
    format!("`{}` in line {} {what}", signal.name, signal.position.line)
}

/// The value of a signal that is present, from those computed before it.
fn compute(definition: &Definition, present: &[bool], values: &[Option<Value>]) -> Option<Value> {
    match *definition {
        Definition::Free | Definition::Delay(..) => None,
        Definition::Constant(ref value) => Some(value.clone()),
        Definition::Copy(x) | Definition::When(x, _) => values[x].clone(),
        Definition::Default(x, z) => values[if present[x] { x } else { z }].clone(),
        Definition::ClockOf(_) | Definition::Clocks(..) => Some(TRUE),
        Definition::Function(function, ref operands) => {
            let operands: Option<Vec<&Value>> =
                operands.iter().map(|&x| values[x].as_ref()).collect();
            let is_huge =
                |value: &Value| matches!(value, Value::Integer(n) if n.bits() > MOST_BITS);
            function
                .evaluate(&operands?)
                .filter(|value| !is_huge(value))
        }
    }
}

fn check_clocks(
    program: &Program,
    present: &[bool],
    values: &[Option<Value>],
    claimed: &[Value],
) -> Result<(), String> {
    for (y, signal) in program.signals.iter().enumerate() {
        let agrees = |clock: bool| present[y] == clock;
        let holds = match signal.definition {
            Definition::Free | Definition::Constant(_) => true,
            Definition::Copy(x) | Definition::Delay(x, _) | Definition::ClockOf(x) => {
                agrees(present[x])
            }
            Definition::Function(_, ref operands) => operands.iter().all(|&x| agrees(present[x])),
            Definition::When(x, b) => match &values[b] {
                Some(value) => *value == claimed[b] && agrees(present[x] && *value == TRUE),
                None => !present[y] || present[x] && present[b],
            },
            Definition::Default(x, z) => agrees(present[x] || present[z]),
            Definition::Clocks(operator, x, z) => agrees(match operator {
                ClockOperator::Union => present[x] || present[z],
                ClockOperator::Intersection => present[x] && present[z],
                ClockOperator::Difference => present[x] && !present[z],
            }),
        };
        if !holds {
            return Err(fault(program, y, "has the wrong clock"));
        }
    }
    for &(relation, a, b) in &program.relations {
        let holds = match relation {
            Relation::Same => present[a] == present[b],
            Relation::Within => !present[a] || present[b],
            Relation::Apart => !(present[a] && present[b]),
        };
        if !holds {
            return Err(fault(program, a, "breaks a clock relation"));
        }
    }
    Ok(())
}

/// Each node of the cycle needs the next. Expressions are passed over, for the signals with names.
fn steps(program: &Program, cycle: Vec<Node>) -> Vec<Step> {
    let signal = |at: usize| &program.signals[cycle[at % cycle.len()].signal()];
    let mut shown: Vec<usize> = (0..cycle.len())
        .filter(|&at| signal(at).is_named())
        .collect();
    if shown.is_empty() {
        shown.extend(0..cycle.len());
    }
    let next = shown.iter().cycle().skip(1);
    let step = |(&at, &needed): (&usize, &usize)| Step {
        node: cycle[at],
        needs: cycle[needed],
        line: signal(needed + cycle.len() - 1).position.line,
    };
    let mut steps: Vec<Step> = shown.iter().zip(next).map(step).collect();
    let first = (0..steps.len()).min_by_key(|&at| steps[at].line);
    steps.rotate_left(first.unwrap_or(0));
    steps
}
