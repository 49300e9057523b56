//! The circuit for each use of an assertion.
//!
//! An *exact* monitor has no inputs of its own, and tells when some attempt fails. It is the best
//! for proofs by induction, but may need a state for each set of threads. If that is too many, or
//! the failure takes an endless run, a monitor *guesses*:
//!
//! - For an assumption, it guesses how each attempt will hold.
//! - For an assertion, it picks one attempt and guesses how its negation will hold.
//!
//! A wrong guess only spoils the run, and the search for a counterexample tries all guesses.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use vouch_words::{Builder, Operand};

use crate::automaton::{Automaton, Plan, tick_cases};
use crate::derived::Rewriter;
use crate::logic::Logic;
use crate::obligation::Obligation;
use crate::sequence::Sequence;
use crate::step::Step;
use crate::syntax::{self, Assertion};
use crate::{Bindings, Clock, Error, FALSE, MAX_STATES, Netlist, Result, TRUE};

/// A monitor may have so many states for each Boolean of its property, once that is written out.
const STATES_PER_BOOLEAN: usize = 8;
/// And so many more if it is exact. Beyond that, one that guesses is likely the better.
const SPARE_EXACT_STATES: usize = 256;
/// And so many more if there is no other way.
const SPARE_STATES: usize = 4096;
/// How long the search for them may take.
const WORK_PER_STATE: usize = 256;

/// An assertion with what its numbers stand for. In each method, `start` says whether an attempt
/// starts in this step, which it may only at one of the [leading](Statement::leading) ticks.
pub struct Statement {
    obligation: Obligation,
    locals: Vec<Operand>,
    leading: Vec<Operand>,
    too_large: Error,
    /// Whether to try an exact monitor first.
    pub prefers_exact: bool,
}

/// A bit, and the way back from it to the start of the attempt that it is about.
pub struct Monitor {
    /// What the method that makes it says.
    pub bit: Operand,
    /// Each way for an attempt to take a step.
    pub moves: Vec<Move>,
}

/// If `is_taken` holds in a step, an attempt goes from one state of its monitor to another.
#[derive(Clone, Copy, Debug)]
pub struct Move {
    /// None if it starts in this step.
    pub from: Option<usize>,
    /// None if it is what makes the monitor's bit hold in this step.
    pub to: Option<usize>,
    /// One bit.
    pub is_taken: Operand,
}

/// An automaton whose states have registers.
struct Running {
    moves: Vec<Move>,
    fails: Operand,
    /// Whether an attempt is in some state in this step, and whether one is in the next.
    is_busy: Operand,
    stays_busy: Operand,
    may_end: bool,
}

impl Statement {
    /// For `assert`, `assume` and `restrict`.
    pub fn new(assertion: &Assertion, bindings: &Bindings) -> Result<Statement> {
        Statement::with(assertion, &assertion.property, bindings, false)
    }

    /// One that [fails](Statement::failure) where an attempt of `cover` passes, and not vacuously.
    pub fn cover(assertion: &Assertion, bindings: &Bindings) -> Result<Statement> {
        Statement::with(assertion, &assertion.property.nonvacuous(), bindings, true)
    }

    /// For each innermost implication, one that fails where its consequent comes to be evaluated.
    pub fn triggers(assertion: &Assertion, bindings: &Bindings) -> Result<Vec<Statement>> {
        let triggers = assertion.property.triggers();
        triggers
            .iter()
            .map(|it| Statement::with(assertion, it, bindings, true))
            .collect()
    }

    fn with(
        assertion: &Assertion,
        property: &syntax::Property,
        bindings: &Bindings,
        is_cover: bool,
    ) -> Result<Statement> {
        let mut rewriter = Rewriter::new(bindings, is_cover);
        let mut obligation = rewriter.property(property)?;
        if is_cover {
            obligation = obligation.negated();
        }
        // An attempt that is disabled does not fail (F.5.3.1).
        if let Some(disable) = assertion.disable {
            obligation = obligation.abort(true, bindings.values[disable], Clock::EACH_STEP);
        }
        let leading = assertion.property.leading_clocks().into_iter();
        Ok(Statement {
            too_large: rewriter.blame(obligation.size()),
            obligation,
            locals: bindings.locals.clone(),
            leading: leading.map(|clock| bindings.clocks[clock].tick).collect(),
            prefers_exact: true,
        })
    }

    /// The ticks at which attempts start.
    pub fn leading(&self) -> &[Operand] {
        &self.leading
    }

    /// Whether an attempt may fail in an endless run, without failing in any step.
    pub fn has_liveness(&self) -> bool {
        self.obligation.has_liveness()
    }

    /// A bit that can first hold in the first step in which some attempt fails.
    pub fn failure(&self, netlist: &mut dyn Netlist, start: Operand) -> Result<Monitor> {
        if let Some(exact) = self.exact(netlist)? {
            let Running { fails, moves, .. } = run(netlist, &exact, start, None, false);
            return Ok(Monitor { bit: fails, moves });
        }
        let (running, begins, moves) = self.refute_one(netlist, start, None)?;
        let builder = netlist.builder();
        let (runs, is_left) = (
            builder.or(begins, running.is_busy),
            builder.or(running.fails, running.stays_busy),
        );
        Ok(Monitor {
            bit: if running.may_end {
                builder.and(runs, !is_left)
            } else {
                FALSE
            },
            moves,
        })
    }

    /// A bit that can hold in each step so far just if no attempt has failed.
    pub fn constraint(&self, netlist: &mut dyn Netlist, start: Operand) -> Result<Operand> {
        let automaton = match self.exact(netlist)? {
            Some(exact) => exact,
            None => self.explore(netlist, self.plan(&self.obligation))?,
        };
        Ok(!run(netlist, &automaton, start, None, false).fails)
    }

    /// A bit that can hold again and again only if some attempt does not hold, and that can if one
    /// does not hold but fails in no step.
    pub fn justice(&self, netlist: &mut dyn Netlist, start: Operand) -> Result<Monitor> {
        let has_breakpoints = self.obligation.negated().has_liveness();
        let breakpoint = has_breakpoints.then(|| netlist.register("breakpoint", 1));
        let (running, _, moves) = self.refute_one(netlist, start, breakpoint)?;
        let bit = netlist
            .builder()
            .and(running.is_busy, breakpoint.unwrap_or(TRUE));
        Ok(Monitor { bit, moves })
    }

    /// A bit that can hold again and again just if every attempt holds.
    pub fn fairness(&self, netlist: &mut dyn Netlist, start: Operand) -> Result<Operand> {
        let breakpoint = netlist.register("breakpoint", 1);
        let plan = Plan {
            breakpoint: Some(breakpoint),
            ..self.plan(&self.obligation)
        };
        let automaton = self.explore(netlist, plan)?;
        let has_failed = match run(netlist, &automaton, start, Some(breakpoint), false).fails {
            FALSE => FALSE,
            fails => {
                let has_failed = netlist.register("failed", 1);
                set_by(netlist.builder(), has_failed, fails);
                has_failed
            }
        };
        Ok(netlist.builder().and(breakpoint, !has_failed))
    }

    /// Runs the negation for one attempt, which an input picks. Also gives when that begins.
    fn refute_one(
        &self,
        netlist: &mut dyn Netlist,
        start: Operand,
        breakpoint: Option<Operand>,
    ) -> Result<(Running, Operand, Vec<Move>)> {
        let negation = self.obligation.negated();
        let automaton = self.explore(
            netlist,
            Plan {
                overlaps: false,
                breakpoint,
                ..self.plan(&negation)
            },
        )?;
        let (pick, is_picked) = (netlist.choice("pick"), netlist.register("picked", 1));
        let builder = netlist.builder();
        let picks = builder.and(pick, start);
        let begins = builder.and(picks, !is_picked);
        set_by(builder, is_picked, begins);
        Ok((
            run(netlist, &automaton, begins, breakpoint, true),
            begins,
            Move::of_one(begins, is_picked),
        ))
    }

    fn exact(&self, netlist: &mut dyn Netlist) -> Result<Option<Automaton>> {
        let most_states = most_states(self.obligation.size(), SPARE_EXACT_STATES);
        let plan = Plan {
            guesses: false,
            most_states,
            ..self.plan(&self.obligation)
        };
        match self.prefers_exact.then(|| self.explore(netlist, plan)) {
            Some(Err(Error::TooLarge(_))) => Ok(None),
            other => other.transpose(),
        }
    }

    fn plan<'a>(&'a self, obligation: &'a Obligation) -> Plan<'a> {
        Plan {
            obligation,
            locals: &self.locals,
            leading: &self.leading,
            overlaps: true,
            guesses: true,
            breakpoint: None,
            most_states: most_states(obligation.size(), SPARE_STATES),
        }
    }

    fn explore(&self, netlist: &mut dyn Netlist, plan: Plan) -> Result<Automaton> {
        if plan.obligation.size() > MAX_STATES {
            return Err(self.too_large);
        }
        Automaton::new(
            plan,
            Logic::new(netlist, plan.most_states * WORK_PER_STATE, self.too_large),
        )
    }
}

impl Move {
    /// Those of a monitor that follows just one attempt, given when that begins and when it has.
    pub fn of_one(begins: Operand, has_begun: Operand) -> Vec<Move> {
        let sources = [(None, begins), (Some(0), has_begun)].into_iter();
        sources
            .flat_map(|(from, is_taken)| [Some(0), None].map(|to| Move { from, to, is_taken }))
            .collect()
    }
}

fn most_states(size: usize, spare: usize) -> usize {
    size.saturating_mul(STATES_PER_BOOLEAN)
        .saturating_add(spare)
        .min(MAX_STATES)
}

/// Defines a register as whether `event` held in an earlier step.
fn set_by(builder: &mut Builder, register: Operand, event: Operand) {
    let next = builder.or(register, event);
    builder.define(register, Some(FALSE), Some(next));
}

/// With `is_single`, all states belong to one attempt, so a failure empties them.
fn run(
    netlist: &mut dyn Netlist,
    automaton: &Automaton,
    start: Operand,
    breakpoint: Option<Operand>,
    is_single: bool,
) -> Running {
    let states = Vec::from_iter(automaton.owing.iter().map(|_| netlist.register("state", 1)));
    let builder = netlist.builder();
    let (mut entered, mut fails) = (vec![FALSE; states.len()], FALSE);
    let (mut moves, mut values) = (Vec::new(), BTreeMap::new());
    for transition in &automaton.transitions {
        let (from, to) = (transition.from, transition.to);
        let is_taken = builder.and(from.map_or(start, |it| states[it]), transition.guard);
        let target = to.map_or(&mut fails, |it| &mut entered[it]);
        *target = builder.or(*target, is_taken);
        moves.push(Move { from, to, is_taken });
        for &(register, value) in &transition.writes {
            let next = values.entry(register).or_insert(value);
            *next = builder.ite(is_taken, value, *next);
        }
    }
    for (register, next) in values {
        let zeros = builder.constant_like(0_u8, register);
        builder.define(register, Some(zeros), Some(next));
    }
    let (mut is_busy, mut stays_busy, mut will_owe) = (FALSE, FALSE, FALSE);
    for ((&state, entered), &owes) in states.iter().zip(entered).zip(&automaton.owing) {
        let next = builder.and(entered, if is_single { !fails } else { TRUE });
        builder.define(state, Some(FALSE), Some(next));
        (is_busy, stays_busy) = (builder.or(is_busy, state), builder.or(stays_busy, next));
        will_owe = builder.or(will_owe, if owes { next } else { FALSE });
    }
    if let Some(breakpoint) = breakpoint {
        builder.define(breakpoint, Some(TRUE), Some(!will_owe));
    }
    Running {
        moves,
        fails,
        is_busy,
        stays_busy,
        may_end: automaton.may_end,
    }
}

/// `sequence.triggered`: whether a match ends in this step, wherever it started (16.13.6).
pub fn end_points(
    netlist: &mut dyn Netlist,
    sequence: &syntax::Sequence,
    bindings: &Bindings,
) -> Result<Operand> {
    if !bindings.locals.is_empty() {
        return Err(Error::Unsupported(
            "`.triggered` and `.matched` are not modelled with local variables",
        ));
    }
    let mut rewriter = Rewriter::new(bindings, false);
    let whole = rewriter.sequence(sequence)?;
    let (most, too_large) = (
        most_states(whole.size(), SPARE_STATES),
        rewriter.blame(whole.size()),
    );
    let logic = &mut Logic::new(netlist, most * WORK_PER_STATE, too_large);
    let cases = tick_cases(logic, bindings.clocks.iter().map(|clock| clock.tick))?;
    let mut pending = vec![(whole, bindings.clocks[sequence.first_clock()].tick)];
    let (mut states, mut entered, mut ends) = (FxHashMap::default(), BTreeMap::new(), FALSE);
    while let Some((sequence, is_active)) = pending.pop() {
        for (case, ticks) in &cases {
            for branch in (Step {
                logic,
                locals: &[],
                ticks,
            })
            .branches(&sequence, &Vec::new())?
            {
                let guard = logic.and(*case, branch.guard);
                let is_taken = logic.and(is_active, guard);
                if branch.rest.admits_empty() {
                    ends = logic.or(ends, is_taken);
                }
                if branch.rest != Sequence::Empty {
                    let state = *states.entry(branch.rest.clone()).or_insert_with(|| {
                        let state = logic.netlist.register("state", 1);
                        pending.push((branch.rest, state));
                        state
                    });
                    let next = entered.entry(state).or_insert(FALSE);
                    *next = logic.or(*next, is_taken);
                }
            }
        }
        if states.len() > most {
            return Err(too_large);
        }
    }
    for (state, next) in entered {
        netlist.builder().define(state, Some(FALSE), Some(next));
    }
    Ok(ends)
}
