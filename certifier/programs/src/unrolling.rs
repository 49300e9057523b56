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
use crate::formula::{FALSE, Word, Words};
use crate::progress::{Failure, Ledger, Result, within_limit};
use crate::symbolic::{Datum, Goal, Layout, Machine, State};

const MOST_CASES: u64 = 1 << 20;

/// By location, the value of an input until it has been read.
type Inputs = BTreeMap<LocationId, Option<Word>>;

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
    let obligations = ["Safety", "Bounds"];

    let (mut machine, state) = Machine::new(&layout, &mut evaluator, &options.limits)?;
    let (inputs, is_no_case) = any_inputs(program, &mut machine.paths.words, bounds)?;
    execute(&layout, &mut machine, state, Some(bounds), inputs)?;
    let mut hypotheses = Vec::from_iter((!bounds.cases.is_empty()).then_some(is_no_case));
    if bounds.by_arithmetic {
        hypotheses.extend(machine.try_arithmetic(&hypotheses, options));
    }
    machine.prove(&hypotheses, None, &obligations, options, ledger)?;
    if bounds.cases.is_empty() {
        return Ok(());
    }

    for number in 0..combinations {
        let (mut machine, state) = Machine::new(&layout, &mut evaluator, &options.limits)?;
        let inputs = inputs_of_case(program, &mut machine.paths.words, bounds, number)?;
        execute(&layout, &mut machine, state, None, inputs)?;
        machine.prove(&[], None, &obligations, options, ledger)?;
    }
    Ok(())
}

/// Also gives whether one of them has none of its listed values.
fn any_inputs(program: &Program, words: &mut Words, bounds: &Bounds) -> Result<(Inputs, Word)> {
    let (mut inputs, mut is_no_case) = (Inputs::new(), FALSE);
    for (&at, cases) in &bounds.cases {
        let width = input_width(program, at)?;
        let [first, count] = [cases.first, cases.count.into()]
            .map(|it| words.constant(Value::bits(width, it.into())));
        let distance = words.unknown(Sort::Bits(width));
        inputs.insert(at, Some(words.apply(Operator::Add, &[first, distance])));
        let lists_all = u64::from(cases.count).checked_shr(width).unwrap_or(0) > 0;
        if !lists_all {
            let is_beyond = words.apply(Operator::LessOrEqual(Sign::Unsigned), &[count, distance]);
            is_no_case = words.or(is_no_case, is_beyond);
        }
    }
    Ok((inputs, is_no_case))
}

/// The number has a digit for each input.
fn inputs_of_case(
    program: &Program,
    words: &mut Words,
    bounds: &Bounds,
    mut number: u64,
) -> Result<Inputs> {
    let mut inputs = Inputs::new();
    for (&at, cases) in &bounds.cases {
        let value = u128::from(cases.first) + u128::from(number % u64::from(cases.count));
        number /= u64::from(cases.count);
        inputs.insert(
            at,
            Some(words.constant(Value::bits(input_width(program, at)?, value))),
        );
    }
    Ok(inputs)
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
    mut inputs: Inputs,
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
