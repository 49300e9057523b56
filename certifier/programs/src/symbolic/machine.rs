//! Executing edges.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use vouch_programs::{
    Edge, LocationId, Origin, ProcedureId, Sort, Statement, TermId, Value, VariableId,
};
use vouch_system::Limits;

use super::datum::{Datum, OBJECT, existing};
use super::goals::Goal;
use super::log::Content;
use super::memory::{Memory, Object};
use super::order::Layout;
use super::paths::{Guard, Paths};
use super::state::State;
use crate::evaluator::Evaluator;
use crate::formula::{FALSE, TRUE, Word};
use crate::progress::{Clock, Failure, MOST_CALLS, Result, within_limit};

struct Call {
    procedure: ProcedureId,
    result: Option<VariableId>,
    /// The turn that it returns to.
    turn: usize,
}

pub struct Machine<'a, 'b> {
    pub(super) layout: &'a Layout<'a>,
    pub(super) evaluator: &'b mut Evaluator<'a, Datum>,
    pub paths: Paths<'a>,
    pub(super) memory: Memory,
    /// The states that wait: the innermost call's first, then by turn, then the latest first.
    agenda: BTreeMap<(Reverse<usize>, usize, Reverse<u64>), State>,
    arrivals: u64,
    calls: Vec<Call>,
    /// What the locals of each open call's procedure held before it.
    pub(super) saved: Vec<Datum>,
    /// Each with its formula, and the guard of the runs that it is about.
    pub goals: Vec<(Goal, Word, Guard)>,
    pub(super) has_guessed_leak: bool,
}

impl<'a, 'b> Machine<'a, 'b> {
    /// Also gives the state in which a run starts.
    pub fn new(
        layout: &'a Layout<'a>,
        evaluator: &'b mut Evaluator<'a, Datum>,
        limits: &'a Limits,
    ) -> Result<(Self, State)> {
        let mut paths = Paths::new(Clock::new(limits));
        let zeros = (layout.program.variables.iter())
            .map(|variable| Datum::constant(&mut paths.words, &Value::zero(variable.sort)));
        let state = State::new(&zeros.collect::<Vec<_>>());
        let machine = Machine {
            layout,
            evaluator,
            memory: Memory::new(&mut paths, layout.program, layout.abstinence)?,
            paths,
            agenda: BTreeMap::new(),
            arrivals: 0,
            calls: Vec::new(),
            saved: Vec::new(),
            goals: Vec::new(),
            has_guessed_leak: false,
        };
        Ok((machine, state))
    }

    pub fn open_calls(&self) -> usize {
        self.calls.len()
    }

    /// Sets the goal that the condition holds under the guard.
    pub fn require(&mut self, goal: Goal, guard: Guard, condition: Word) {
        if self.paths.decide(condition, guard) != TRUE {
            let formula = self
                .paths
                .words
                .implies(self.paths.formula(guard), condition);
            self.goals.push((goal, formula, guard));
        }
    }

    /// Gives a variable any value that it can have now.
    pub fn forget(&mut self, state: &mut State, variable: VariableId) {
        let (words, sort) = (
            &mut self.paths.words,
            self.layout.program.variable(variable).sort,
        );
        let mut datum = Datum::unknown(words, sort);
        if let Sort::Pointer(_) = sort {
            let number = words.unknown(OBJECT);
            datum.object = existing(words, number, self.memory.newest());
        }
        state.set(variable, datum);
    }

    pub fn forget_memory(&mut self, guard: Guard) -> Result<()> {
        self.memory.forget(&self.paths, guard)
    }

    /// Has the state wait for a turn in the innermost call.
    pub fn schedule(&mut self, turn: usize, state: State) {
        self.arrivals += 1;
        self.agenda.insert(
            (Reverse(self.calls.len()), turn, Reverse(self.arrivals)),
            state,
        );
    }

    /// The next turn, and one state for all that waited for it.
    pub fn take_turn(&mut self) -> Result<Option<(usize, State)>> {
        self.paths.tick()?;
        let Some(((depth, turn, _), mut state)) = self.agenda.pop_first() else {
            return Ok(None);
        };
        while self.calls.len() > depth.0 {
            self.abandon_call();
        }
        while let Some(other) = self.agenda.first_entry()
            && (other.key().0, other.key().1) == (depth, turn)
        {
            self.paths.tick()?;
            state.merge(&mut self.paths, other.remove());
        }
        Ok(Some((turn, state)))
    }

    /// Takes the edges of a location. A call is opened, and the state at its entry is returned.
    pub fn step(
        &mut self,
        at: LocationId,
        mut state: State,
    ) -> Result<Option<(ProcedureId, State)>> {
        if let Some(target) = self.layout.doom[at.index()] {
            self.require(Goal::Safety(target), state.guard, FALSE);
            return Ok(None);
        }
        let edge = match &self.layout.program.location(at).edges[..] {
            [edge] if !matches!(edge.statement, Statement::Assume(_)) => edge,
            edges => return self.branch(at, edges, state).map(|()| None),
        };
        let (guard, turn) = (state.guard, self.layout.turn(at, edge.to));
        match edge.statement {
            Statement::Skip | Statement::Assume(_) => {}
            Statement::Assign(variable, term) => state.set(variable, self.evaluate(term, &state)?),
            Statement::Havoc(variable, Origin::PassedOver) => self.forget(&mut state, variable),
            Statement::Havoc(variable, _) => {
                let sort = self.layout.program.variable(variable).sort;
                state.set(variable, Datum::unknown(&mut self.paths.words, sort));
            }
            Statement::Allocate {
                pointer,
                size,
                on_heap,
                zeroed,
            } => {
                let size = self.evaluate(size, &state)?.value;
                let made = Object {
                    size,
                    on_heap,
                    birth: guard,
                };
                state.set(pointer, self.memory.allocate(&self.paths, made, zeroed)?);
            }
            Statement::Release(pointer) => {
                let pointer = self.evaluate(pointer, &state)?;
                self.memory.release(&self.paths, pointer, guard)?;
            }
            Statement::Store { pointer, value } => {
                let (to, datum) = (
                    self.evaluate(pointer, &state)?,
                    self.evaluate(value, &state)?,
                );
                self.memory.store(&mut self.paths, to, datum, guard)?;
            }
            Statement::Fill {
                pointer,
                byte,
                length,
            } => {
                let data = self.evaluate_all(&[pointer, byte, length], &state, &state)?;
                let content = Content::Fill {
                    byte: data[1].value,
                    length: data[2].value,
                };
                self.memory.write(&self.paths, data[0], content, guard)?;
            }
            Statement::Copy { to, from, length } => {
                let data = self.evaluate_all(&[to, from, length], &state, &state)?;
                self.memory
                    .copy(&mut self.paths, data[0], data[1], data[2].value, guard)?;
            }
            Statement::Call {
                procedure,
                ref arguments,
                result,
            } => {
                let call = Call {
                    procedure,
                    result,
                    turn,
                };
                self.enter(call, arguments, &mut state)?;
                return Ok(Some((procedure, state)));
            }
            Statement::External { ref function, .. } => {
                return Err(Failure::Unchecked(format!("{function} is not defined")));
            }
        }
        self.schedule(turn, state);
        Ok(None)
    }

    fn branch(&mut self, at: LocationId, edges: &[Edge], state: State) -> Result<()> {
        self.evaluator.forget();
        let (mut guard, mut ways) = (state.guard, Vec::new());
        for edge in edges {
            let Statement::Assume(term) = edge.statement else {
                unreachable!("a branch has only assumptions");
            };
            let condition = self.evaluate_next(term, &state, &state)?.value;
            match self.layout.doom[edge.to.index()] {
                _ if condition == FALSE => {}
                // What must be proved can be used from here on, and the guard stays short.
                Some(target) => {
                    let is_avoided = self.paths.words.not(condition);
                    self.require(Goal::Safety(target), guard, is_avoided);
                    self.paths.learn(is_avoided, guard);
                }
                None => ways.push((condition, self.layout.turn(at, edge.to))),
            }
        }
        let Some((&(last, last_turn), others)) = ways.split_last() else {
            return Ok(());
        };
        for &(mut is_taken, turn) in others {
            // Where several edges may be enabled, an unknown chooses.
            let words = &mut self.paths.words;
            if others.len() > 1 || !words.are_opposite(is_taken, last) {
                let is_chosen = words.unknown(Sort::Bool);
                is_taken = words.and(is_taken, is_chosen);
            }
            let is_passed = words.not(is_taken);
            self.go_on(state.clone(), guard, is_taken, turn);
            match self.paths.extend(guard, is_passed) {
                Some(rest) => guard = rest,
                None => return Ok(()),
            }
        }
        self.go_on(state, guard, last, last_turn);
        Ok(())
    }

    fn go_on(&mut self, mut state: State, guard: Guard, condition: Word, turn: usize) {
        if let Some(guard) = self.paths.extend(guard, condition) {
            state.guard = guard;
            self.schedule(turn, state);
        }
    }

    fn enter(&mut self, call: Call, arguments: &[TermId], state: &mut State) -> Result<()> {
        within_limit(self.calls.len() as u64, MOST_CALLS as u64, "open calls")?;
        let program = self.layout.program;
        let arguments = self.evaluate_all(arguments, state, state)?;
        for &local in &self.layout.locals[call.procedure.index()] {
            self.saved.push(state.get(local));
            let zero = Value::zero(program.variable(local).sort);
            state.set(local, Datum::constant(&mut self.paths.words, &zero));
        }
        let parameters = &program.procedure(call.procedure).parameters;
        for (&parameter, datum) in parameters.iter().zip(arguments) {
            state.set(parameter, datum);
        }
        self.calls.push(call);
        Ok(())
    }

    /// Returns from the innermost call, given the state at its exit.
    pub fn leave(&mut self, mut state: State) {
        let call = self.calls.pop().expect("a call is open");
        let returned = self.layout.program.procedure(call.procedure).result;
        let returned = returned.map(|local| state.get(local));
        for &local in self.layout.locals[call.procedure.index()].iter().rev() {
            state.set(local, self.saved.pop().expect("the call saved it"));
        }
        if let Some(result) = call.result {
            state.set(result, returned.expect("the procedure has a result"));
        }
        self.schedule(call.turn, state);
    }

    /// Closes the innermost call, from which no run returns.
    fn abandon_call(&mut self) {
        let call = self.calls.pop().expect("a call is open");
        self.saved
            .truncate(self.saved.len() - self.layout.locals[call.procedure.index()].len());
    }
}
