//! The states that an attempt can be in, and its transitions.
//!
//! A state is a conjunction of clauses of threads. Without local variables, an attempt is in one
//! state for each clause, and attempts that meet in a state go on as one.
//!
//! With local variables, an attempt is in one state at a time, and its values are in registers.
//! Attempts that overlap must not share those, so there is a set for each *age*: the number of
//! ticks since the start.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use vouch_words::Operand;

use crate::logic::Formula::{self, Join, Later, Now};
use crate::logic::{Clauses, Logic, Thread};
use crate::obligation::{Exists, Forall, Obligation};
use crate::step::Step;
use crate::{Error, FALSE, MAX_CLOCKS, Result, TRUE};

/// What an automaton is for.
#[derive(Clone, Copy)]
pub struct Plan<'a> {
    pub obligation: &'a Obligation,
    pub locals: &'a [Operand],
    /// An attempt starts at one of these ticks.
    pub leading: &'a [Operand],
    /// Whether attempts may overlap.
    pub overlaps: bool,
    /// Whether free inputs choose among ways to go on. If not, one clause follows all of them.
    pub guesses: bool,
    /// For endless runs: a bit that holds while no thread owes. Each thread that may starve then
    /// starts to owe, so none starves just if the bit holds again and again (Miyano and Hayashi).
    pub breakpoint: Option<Operand>,
    pub most_states: usize,
}

#[derive(Default)]
pub struct Automaton {
    /// For each state, whether a thread in it owes.
    pub owing: Vec<bool>,
    pub transitions: Vec<Transition>,
    /// Whether any thread can end without failing.
    pub may_end: bool,
}

pub struct Transition {
    /// None is the start of an attempt.
    pub from: Option<usize>,
    /// None is its failure.
    pub to: Option<usize>,
    pub guard: Operand,
    /// Registers, each with its next value.
    pub writes: Vec<(Operand, Operand)>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct State {
    clauses: Clauses,
    age: usize,
}

struct Explorer<'a, 'b> {
    plan: Plan<'a>,
    logic: Logic<'b>,
    has_locals: bool,
    /// That of the obligation. An age or a number of values that exceeds it has no bound.
    size: usize,
    states: Vec<State>,
    numbers: FxHashMap<State, usize>,
    /// By the age, the variable, and which of its values that is.
    registers: FxHashMap<(usize, usize, usize), Operand>,
    found: Automaton,
}

/// Where a transition starts, and how old the attempt is after it.
#[derive(Clone, Copy)]
struct Source {
    state: Option<usize>,
    age: usize,
}

impl Automaton {
    pub fn new(plan: Plan, mut logic: Logic) -> Result<Automaton> {
        let uses = plan.obligation.uses();
        let ticks = uses
            .clocks
            .iter()
            .map(|clock| clock.tick)
            .chain(plan.leading.iter().copied());
        let cases = tick_cases(&mut logic, ticks)?;
        let mut explorer = Explorer {
            plan,
            logic,
            has_locals: uses.writes != 0,
            size: plan.obligation.size(),
            states: Vec::new(),
            numbers: FxHashMap::default(),
            registers: FxHashMap::default(),
            found: Automaton::default(),
        };
        let first = Thread {
            obligation: plan.obligation.clone(),
            context: vec![None; plan.locals.len()],
            owes: false,
        };
        let clauses = [[first].into()].into();
        explorer.leave(None, &State { clauses, age: 0 }, &cases)?;
        let mut owing = Vec::new();
        while let Some(state) = explorer.states.get(owing.len()).cloned() {
            explorer.leave(Some(owing.len()), &state, &cases)?;
            owing.push(state.clauses.iter().flatten().any(|thread| thread.owes));
        }
        Ok(Automaton {
            owing,
            ..explorer.found
        })
    }
}

/// Each set of the ticks that may come together, after the condition that just those come.
pub fn tick_cases(
    logic: &mut Logic,
    ticks: impl Iterator<Item = Operand>,
) -> Result<Vec<(Operand, Vec<Operand>)>> {
    let ticks = BTreeSet::from_iter(ticks.filter(|&tick| tick != TRUE));
    if ticks.len() > MAX_CLOCKS {
        return Err(Error::TooLarge("the number of clocks"));
    }
    let mut cases = vec![(TRUE, Vec::new())];
    for tick in ticks {
        for (guard, others) in std::mem::take(&mut cases) {
            cases.push((logic.and(guard, tick), [&others[..], &[tick]].concat()));
            cases.push((logic.and(guard, !tick), others));
        }
        cases.retain(|(guard, _)| *guard != FALSE);
    }
    Ok(cases)
}

impl Explorer<'_, '_> {
    fn leave(
        &mut self,
        number: Option<usize>,
        state: &State,
        cases: &[(Operand, Vec<Operand>)],
    ) -> Result<()> {
        for (guard, ticks) in cases {
            let leads = self
                .plan
                .leading
                .iter()
                .any(|it| *it == TRUE || ticks.contains(it));
            if number.is_none() && !leads {
                continue;
            }
            let mut clauses = Vec::new();
            for clause in &state.clauses {
                let threads = clause.iter().map(|thread| self.step(thread, ticks, leads));
                let threads = threads.collect::<Result<Vec<_>>>()?;
                clauses.push(self.logic.join(Exists, threads));
            }
            let mut formula = self.logic.join(Forall, clauses);
            if self.plan.guesses {
                formula = self.logic.guess(formula);
            }
            let age = state.age + usize::from(leads);
            self.follow(Source { state: number, age }, *guard, formula)?;
        }
        Ok(())
    }

    fn step(&mut self, thread: &Thread, ticks: &[Operand], leads: bool) -> Result<Formula> {
        let mut step = Step {
            logic: &mut self.logic,
            locals: self.plan.locals,
            ticks,
        };
        let formula = step.formula(&thread.obligation, &thread.context)?;
        // One that can wait for ever would need registers for every age.
        if leads && self.is_aged(thread) && formula.leaves(&thread.obligation) {
            return Err(self.logic.too_large);
        }
        let Some(breakpoint) = self.plan.breakpoint else {
            return Ok(formula);
        };
        let owes = if thread.owes { TRUE } else { breakpoint };
        self.logic.map(formula, &mut |logic, part| match part {
            Later(next) if next.obligation.may_starve() => {
                let owing = Thread {
                    owes: true,
                    ..next.clone()
                };
                Ok(logic.either(owes, Later(owing), Later(next)))
            }
            other => Ok(other),
        })
    }

    /// Adds the transitions that see to `formula` where `guard` holds.
    fn follow(&mut self, source: Source, guard: Operand, formula: Formula) -> Result<()> {
        match formula {
            _ if guard == FALSE => {}
            Now(now) => self.decide(source, guard, [now, !now]),
            Join(quantifier, now, parts) if self.logic.atom(now).is_some() => {
                let (outcomes, goes_on) = match quantifier {
                    Forall => ([FALSE, !now], now),
                    Exists => ([now, FALSE], !now),
                };
                self.decide(source, guard, outcomes);
                let (guard, rest) = (
                    self.logic.and(guard, goes_on),
                    self.logic.join(quantifier, parts),
                );
                self.follow(source, guard, rest)?;
            }
            Join(Forall, _, parts) if !self.has_locals => {
                for part in parts {
                    self.follow(source, guard, part)?;
                }
            }
            _ => match self.logic.atom_within(&formula) {
                Some(atom) => {
                    for literal in [atom, !atom] {
                        let case =
                            self.logic
                                .map(formula.clone(), &mut |logic, part| match part {
                                    Now(now) => logic.given(now, literal).map(Now),
                                    other => Ok(other),
                                })?;
                        let guard = self.logic.and(guard, literal);
                        self.follow(source, guard, case)?;
                    }
                }
                None => match self.logic.clauses(formula)? {
                    clauses if self.has_locals => self.enter(source, guard, clauses)?,
                    clauses => (clauses.into_iter())
                        .try_for_each(|it| self.enter(source, guard, [it].into()))?,
                },
            },
        }
        Ok(())
    }

    /// Notes where nothing is left to do, and where the attempt fails.
    fn decide(&mut self, source: Source, guard: Operand, outcomes: [Operand; 2]) {
        let [ends, fails] = outcomes.map(|it| self.logic.and(guard, it));
        self.found.may_end |= ends != FALSE;
        let failure = Transition {
            from: source.state,
            to: None,
            guard: fails,
            writes: Vec::new(),
        };
        self.found
            .transitions
            .extend((fails != FALSE).then_some(failure));
    }

    fn enter(&mut self, source: Source, guard: Operand, clauses: Clauses) -> Result<()> {
        let is_aged = clauses.iter().flatten().any(|thread| self.is_aged(thread));
        let age = if is_aged { source.age } else { 0 };
        let (clauses, writes) = self.store(age, clauses);
        let state = State { clauses, age };
        let to = *self.numbers.entry(state.clone()).or_insert_with(|| {
            self.states.push(state);
            self.states.len() - 1
        });
        if self.states.len() > self.plan.most_states || age.max(writes.len()) > self.size {
            return Err(self.logic.too_large);
        }
        self.found.transitions.push(Transition {
            from: source.state,
            to: Some(to),
            guard,
            writes,
        });
        Ok(())
    }

    fn is_aged(&self, thread: &Thread) -> bool {
        self.has_locals && self.plan.overlaps && thread.obligation.uses().locals() != 0
    }

    /// Puts a register in the place of each value of a local variable.
    fn store(&mut self, age: usize, clauses: Clauses) -> (Clauses, Vec<(Operand, Operand)>) {
        let mut stored = vec![BTreeMap::new(); self.plan.locals.len()];
        let mut replace = |mut thread: Thread| {
            for (local, value) in thread.context.iter_mut().enumerate() {
                let Some(value) = value else { continue };
                let key = (age, local, stored[local].len());
                *value = *stored[local].entry(*value).or_insert_with(|| {
                    let width = self.logic.netlist.builder().width(*value);
                    *(self.registers.entry(key))
                        .or_insert_with(|| self.logic.netlist.register("local", width))
                });
            }
            thread
        };
        let clauses =
            (clauses.into_iter()).map(|clause| clause.into_iter().map(&mut replace).collect());
        let clauses = clauses.collect();
        let writes = stored
            .into_iter()
            .flatten()
            .map(|(value, register)| (register, value));
        (clauses, writes.collect())
    }
}
