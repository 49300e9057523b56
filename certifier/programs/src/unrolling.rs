//! Proof by executing every run. The bounds only say where to stop: a run that would go on is a
//! goal to refute, like one that reaches a target.
//!
//! With cases, that execution is about the runs in which some input has none of its listed values. Each
//! combination of listed values gets an execution of its own, with no bounds.

use std::collections::BTreeMap;

use vouch_evidence::programs::Bounds;
use vouch_programs::{LocationId, Operator, Program, Sign, Sort, Statement, Value};
use vouch_prover::Options;

use crate::evaluator::Evaluator;
use crate::formula::{FALSE, Word};
use crate::progress::{Failure, Ledger, Result, within_limit};
use crate::symbolic::{Datum, Goal, Layout, Machine, State};

const MOST_CASES: u64 = 1 << 20;

/// A loop that has been repeated, and not left since.
struct Repeated {
    open_calls: usize,
    turn: usize,
    count: u64,
}

pub fn check(
    program: &Program,
    bounds: &Bounds,
    options: &Options,
    ledger: &mut Ledger,
) -> Result<()> {
    let layout = Layout::new(program);
    let mut evaluator = Evaluator::new(&program.terms, Datum::plain(FALSE));
    let combinations =
        (bounds.cases.values()).fold(1u64, |all, it| all.saturating_mul(it.count.into()));
    within_limit(combinations, MOST_CASES, "cases")?;
    let numbers = (0..combinations)
        .filter(|_| !bounds.cases.is_empty())
        .map(Some);
    for mut number in [None].into_iter().chain(numbers) {
        let (mut machine, state) = Machine::new(&layout, &mut evaluator, &options.limits)?;
        let (words, mut inputs, mut is_other) = (&mut machine.paths.words, BTreeMap::new(), FALSE);
        for (&at, cases) in &bounds.cases {
            let width = input_width(program, at)?;
            let [first, count] = [cases.first, cases.count.into()]
                .map(|it| words.constant(Value::bits(width, it.into())));
            let distance = match &mut number {
                Some(number) => {
                    let digit = *number % u64::from(cases.count);
                    *number /= u64::from(cases.count);
                    words.constant(Value::bits(width, digit.into()))
                }
                None => words.unknown(Sort::Bits(width)),
            };
            inputs.insert(at, Some(words.apply(Operator::Add, &[first, distance])));
            let is_beyond = words.apply(Operator::LessOrEqual(Sign::Unsigned), &[count, distance]);
            if u64::from(cases.count).checked_shr(width).unwrap_or(0) == 0 {
                is_other = words.or(is_other, is_beyond);
            }
        }
        execute(
            &layout,
            &mut machine,
            state,
            number.is_none().then_some(bounds),
            inputs,
        )?;
        let hypothesis = (number.is_none() && !bounds.cases.is_empty()).then_some(is_other);
        machine.prove(
            hypothesis.as_slice(),
            None,
            &["Safety", "Bounds"],
            options,
            ledger,
        )?;
    }
    Ok(())
}

fn input_width(program: &Program, at: LocationId) -> Result<u32> {
    let statement = program.location(at).edges.first().map(|it| &it.statement);
    if let Some(&Statement::Havoc(variable, _)) = statement
        && let Sort::Bits(width) = program.variable(variable).sort
    {
        return Ok(width);
    }
    Err(Failure::Invalid(
        "cases are for a location that chooses a number".into(),
    ))
}

/// Leaves the goals in the machine. Each of the `inputs` has one value, so it may be passed only once.
fn execute(
    layout: &Layout,
    machine: &mut Machine,
    state: State,
    bounds: Option<&Bounds>,
    mut inputs: BTreeMap<LocationId, Option<Word>>,
) -> Result<()> {
    let program = layout.program;
    let entry_turn = |procedure| layout.first[program.procedure(procedure).entry.index()];
    machine.schedule(entry_turn(program.start), state);
    let mut loops: Vec<Repeated> = Vec::new();
    while let Some((turn, mut state)) = machine.take_turn()? {
        let (at, open_calls) = (layout.turns[turn].location, machine.open_calls());
        let is_left = |it: &mut Repeated| {
            it.open_calls > open_calls || it.open_calls == open_calls && it.turn < turn
        };
        while loops.pop_if(is_left).is_some() {}
        let location = program.location(at);
        if layout.turns[turn].is_repeat {
            let earlier = loops.pop_if(|it| (it.open_calls, it.turn) == (open_calls, turn));
            let count = earlier.map_or(1, |it| it.count + 1);
            loops.push(Repeated {
                open_calls,
                turn,
                count,
            });
            if bounds.is_some_and(|it| count > it.iterations.get(&at).copied().unwrap_or(0)) {
                machine.require(Goal::Iterations(at), state.guard, FALSE);
                continue;
            }
        }
        if open_calls > 0
            && at == program.procedure(location.procedure).exit
            && location.target.is_none()
        {
            machine.leave(state);
        } else if let (Some(value), [edge]) = (inputs.get_mut(&at), &location.edges[..]) {
            let twice = || Failure::Invalid("an input with cases is read twice".into());
            let variable = edge.statement.assigned().expect("it is a havoc");
            state.set(variable, Datum::plain(value.take().ok_or_else(twice)?));
            machine.schedule(layout.turn(at, edge.to), state);
        } else if let Some((callee, state)) = machine.step(at, state)? {
            if bounds.is_none_or(|it| open_calls < it.calls as usize) {
                machine.schedule(entry_turn(callee), state);
            } else {
                machine.require(Goal::Calls(at), state.guard, FALSE);
            }
        }
    }
    Ok(())
}
