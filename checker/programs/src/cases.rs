//! Runs a program on every combination of its inputs, if few of them lead into a loop or to a target.
//!
//! That decides arithmetic which is too much for a solver, such as products in loops over small numbers.

use std::collections::BTreeMap;

use num_traits::ToPrimitive;
use vouch_evidence::programs::{Bounds, Cases, Evidence};
use vouch_programs::{LocationId, Origin, Role, Sign, Sort, Statement, TermId, Value, VariableId};
use vouch_runtime::Reason;

use crate::execute::{Choices, End, Executor};
use crate::search::{Answer, Search, gave_up, unmodelled};
use crate::solver::Outcome;
use crate::symbolic::{Calls, Prover, number_of};

// What the certifier can be expected to execute in some seconds.
const MOST_CASES: u32 = 1 << 16;
const MOST_STEPS: u64 = 20_000_000;
const STEPS_PER_RUN: u64 = 100;
const WORK_PER_STEP: u64 = 60;
const WORK_PER_QUERY: u64 = 20_000_000;

/// By variable, the value of its input.
struct Case(BTreeMap<VariableId, u64>);

impl Choices for Case {
    fn input(&mut self, variable: VariableId, sort: Sort) -> Value {
        match sort {
            Sort::Bits(width) => Value::bits(width, self.0[&variable].into()),
            _ => unreachable!("every input has cases"),
        }
    }
}

pub(crate) fn too_many() -> Reason {
    gave_up("the inputs have too many values to try them all")
}

pub(crate) fn search(search: Search) -> Answer {
    let (program, inputs) = (search.program, inputs(search)?);
    let (mut executor, mut steps) = (Executor::new(program), 0);
    for mut number in 0..inputs.values().map(|it| it.1.count).product() {
        let mut case = Case(BTreeMap::new());
        for (&variable, (_, cases)) in &inputs {
            (case.0).insert(
                variable,
                cases.first.wrapping_add((number % cases.count).into()),
            );
            number /= cases.count;
        }
        let (mut read, mut is_repeated) = (Vec::new(), false);
        let run = executor.run(&mut case, MOST_STEPS.saturating_sub(steps), &mut |step| {
            if let Statement::Havoc(variable, Origin::Input(_)) = step.edge.statement {
                is_repeated = read.contains(&variable);
                read.push(variable);
            }
            !is_repeated && !search.pace.monitor.is_stopped()
        });
        steps += run.work + STEPS_PER_RUN;
        search
            .pace
            .spend(WORK_PER_STEP * (run.work + STEPS_PER_RUN))?;
        // What the front end assumes does not count as a read, so it may have blocked the run by chance.
        let is_assumed = matches!(&program.location(run.location).edges[..], [edge] if edge.role == Role::Hidden);
        let is_determined =
            run.uninitialised.is_none() && run.choices.branches.is_empty() && !is_assumed;
        match run.end {
            End::Violation(_) if is_determined => return Ok(Evidence::Counterexample(run.choices)),
            End::Unmodelled(_) => return Err(unmodelled(program, run.location)),
            End::Finished | End::Blocked if is_determined => {}
            _ => return Err(too_many()),
        }
    }
    Ok(Evidence::Unrolling(Bounds {
        cases: inputs.into_values().collect(),
        ..Bounds::default()
    }))
}

/// Each input, with the values for which a run may come to a target or a call, or pass a loop's head twice.
fn inputs(search: Search) -> Result<BTreeMap<VariableId, (LocationId, Cases)>, Reason> {
    let mut prover = Prover::new(search).ok_or_else(too_many)?;
    let start = prover.machine.start();
    let block = prover.machine.block(start, Calls::Cut);
    let mut guards = vec![block.fails(prover.algebra())];
    for (arrival, number) in block.arrivals.iter().zip(1..) {
        let mut goes_on = prover.algebra().truth(true);
        if prover.machine.flow.is_head[arrival.to.index()] {
            let next = (prover.machine).run(arrival.to, arrival.state.clone(), Calls::Cut, number);
            let onward = Vec::from_iter(
                next.arrivals
                    .iter()
                    .map(|it| it.guard)
                    .chain([next.fails(prover.algebra())]),
            );
            goes_on = prover.algebra().any(&onward);
        }
        guards.push(prover.algebra().and(arrival.guard, goes_on));
    }
    let (goes_on, mut inputs, mut room) =
        (prover.algebra().any(&guards), BTreeMap::new(), MOST_CASES);
    for (at, location) in (0..).map(LocationId).zip(&search.program.locations) {
        if let Some(&Statement::Havoc(variable, Origin::Input(_))) =
            location.edges.first().map(|it| &it.statement)
        {
            let unknown = prover.machine.choice(at).ok_or_else(too_many)?;
            let cases = cases(&mut prover, goes_on, unknown, room)?;
            room = room
                .checked_div(cases.count)
                .filter(|&it| it > 0)
                .ok_or_else(too_many)?;
            if inputs.insert(variable, (at, cases)).is_some() {
                return Err(too_many());
            }
        }
    }
    Some(inputs)
        .filter(|it| !it.is_empty())
        .ok_or_else(too_many)
}

/// The shortest range around one value of the input that has all those which the condition allows.
fn cases(
    prover: &mut Prover,
    condition: TermId,
    input: TermId,
    most: u32,
) -> Result<Cases, Reason> {
    let sort @ Sort::Bits(width @ ..=64) = prover.algebra().terms.sort(input) else {
        return Err(too_many());
    };
    let all = 1u128 << width;
    if prover.ask(vec![condition], &[], WORK_PER_QUERY)? != Outcome::Satisfiable {
        return Err(too_many());
    }
    let middle = number_of(&prover.value(input), Sign::Unsigned).and_then(|it| it.to_u64());
    let middle = middle.expect("it has at most 64 bits");
    let mut covers = |[below, above]: [u32; 2]| {
        let algebra = prover.algebra();
        let distance = algebra.add_number(input, i128::from(below) - i128::from(middle));
        let last = algebra.number(sort, u128::from(below + above).min(all - 1));
        let is_outside = algebra.less(Sign::Unsigned, last, distance);
        let outcome = prover.ask(vec![condition, is_outside], &[], WORK_PER_QUERY)?;
        Ok::<_, Reason>(outcome == Outcome::Unsatisfiable)
    };
    let mut reach = [u128::from(most).min(all / 2) as u32; 2];
    if !covers(reach)? {
        return Err(too_many());
    }
    for side in [0, 1] {
        let mut least = 0;
        while least < reach[side] {
            let mut shorter = reach;
            shorter[side] = least.midpoint(reach[side]);
            match covers(shorter)? {
                true => reach = shorter,
                false => least = shorter[side] + 1,
            }
        }
    }
    let first = u128::from(middle.wrapping_sub(reach[0].into())) % all;
    Ok(Cases {
        first: first as u64,
        count: u128::from(reach[0] + reach[1] + 1).min(all) as u32,
    })
}
