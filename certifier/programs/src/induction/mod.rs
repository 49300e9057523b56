//! Proof by invariants.
//!
//! Entries, exits, loop heads and locations with facts cut the program into blocks without loops.
//! Each block is executed from any state that satisfies the facts at its start, and must avoid the
//! targets and establish the facts where it ends. A call must establish its procedure's
//! precondition, and goes on from any state that satisfies the summary.
//!
//! A ghost is a global that starts with any value and never changes. So a fact is established for all
//! its values, and may be assumed for any.

mod effects;
mod scope;

use std::collections::BTreeSet;

use num_traits::One;
use vouch_evidence::programs::Invariants;
use vouch_programs::{LocationId, Operator, ProcedureId, Program, TermId, VariableId};
use vouch_prover::Options;

use crate::evaluator::Evaluator;
use crate::formula::{FALSE, Linear, TRUE, Word, Words};
use crate::lookup::with_ghosts;
use crate::progress::{Ledger, Result};
use crate::symbolic::{ALWAYS, Datum, Goal, Layout, Machine, State, Turn};
use effects::{Effects, effects};
use scope::check_scope;

const OBLIGATIONS: [&str; 3] = ["Safety", "Initiation", "Consecution"];

pub fn check(
    program: &Program,
    invariants: &Invariants,
    options: &Options,
    ledger: &mut Ledger,
) -> Result<()> {
    let ghosts = program.variables.len()..program.variables.len() + invariants.ghosts.len();
    let program = &*with_ghosts(program, &invariants.ghosts);
    ledger.record("Scope", || check_scope(program, invariants))?;
    let layout = Layout::new(program);
    let mut evaluator = Evaluator::new(&invariants.terms, Datum::plain(FALSE));
    let start = program.procedure(program.start).entry;
    let mut proof = Proof {
        program,
        invariants,
        ghosts: ghosts.map(|index| VariableId(index as u32)).collect(),
        layout: &layout,
        effects: effects(program),
        reached: BTreeSet::from([start]),
        pending: vec![start],
    };
    while let Some(cut) = proof.pending.pop() {
        let (mut machine, mut state) = Machine::new(&layout, &mut evaluator, &options.limits)?;
        let (old, mut hypotheses) = proof.begin(&mut machine, cut, &mut state)?;
        if !hypotheses.contains(&FALSE) {
            proof.execute(&mut machine, cut, state.clone(), &old)?;
            if invariants.by_arithmetic {
                hypotheses.extend(machine.try_arithmetic(&hypotheses, options));
            }
            machine.prove(
                &hypotheses,
                Some((cut, &state)),
                &OBLIGATIONS,
                options,
                ledger,
            )?;
        }
    }
    Ok(())
}

struct Proof<'a> {
    program: &'a Program,
    invariants: &'a Invariants,
    ghosts: Vec<VariableId>,
    layout: &'a Layout<'a>,
    effects: Vec<Effects>,
    /// The cuts at which some block ends or calls. No run comes to the others.
    reached: BTreeSet<LocationId>,
    /// Those whose own block has not been checked.
    pending: Vec<LocationId>,
}

impl Proof<'_> {
    /// Turns the initial state into any state at the cut. Gives the old values, and the hypotheses.
    fn begin(
        &self,
        machine: &mut Machine,
        cut: LocationId,
        state: &mut State,
    ) -> Result<(State, Vec<Word>)> {
        let own = self.program.location(cut).procedure;
        let procedure = self.program.procedure(own);
        if own == self.program.start && cut == procedure.entry {
            (self.ghosts.iter()).for_each(|&ghost| machine.forget(state, ghost));
            self.establish(machine, Goal::Initiation, cut, state, state)?;
            return Ok((state.clone(), Vec::new()));
        }
        machine.forget_memory(ALWAYS)?;
        for (variable, index) in self.program.variables.iter().zip(0..) {
            let id = VariableId(index);
            if variable.procedure.is_none() || procedure.parameters.contains(&id) {
                machine.forget(state, id);
            }
        }
        let mut old = state.clone();
        if cut != procedure.entry {
            for &variable in &self.effects[own.index()].variables {
                machine.forget(state, variable);
            }
        }
        let mut hypotheses = machine.list_values(self.stated(cut), state, &old)?;
        hypotheses.extend(self.suppose(machine, cut, state, &mut old)?);
        (hypotheses.iter()).for_each(|&fact| machine.paths.learn(fact, ALWAYS));
        Ok((old, hypotheses))
    }

    fn execute(
        &mut self,
        machine: &mut Machine,
        cut: LocationId,
        state: State,
        old: &State,
    ) -> Result<()> {
        self.step(machine, cut, state)?;
        while let Some((turn, state)) = machine.take_turn()? {
            let Turn {
                location: at,
                is_repeat,
            } = self.layout.turns[turn];
            let own = self.program.location(at).procedure;
            let is_exit = at == self.program.procedure(own).exit;
            let is_head = self.layout.repeat[at.index()].is_some();
            if is_head || is_exit || self.invariants.facts.contains_key(&at) {
                let goal = if is_head && !is_repeat {
                    Goal::Initiation
                } else {
                    Goal::Consecution
                };
                self.establish(machine, goal, at, &state, old)?;
                self.reach(at);
            } else {
                self.step(machine, at, state)?;
            }
        }
        Ok(())
    }

    fn step(&mut self, machine: &mut Machine, at: LocationId, state: State) -> Result<()> {
        match machine.step(at, state)? {
            Some((callee, entered)) => self.summarise(machine, callee, entered),
            None => Ok(()),
        }
    }

    fn summarise(
        &mut self,
        machine: &mut Machine,
        callee: ProcedureId,
        mut old: State,
    ) -> Result<()> {
        let procedure = self.program.procedure(callee);
        assert_ne!(callee, self.program.start, "the start is never called");
        self.establish(machine, Goal::Initiation, procedure.entry, &old, &old)?;
        self.reach(procedure.entry);
        let (mut state, effects) = (old.clone(), &self.effects[callee.index()]);
        if effects.memory {
            machine.forget_memory(state.guard)?;
        }
        for &variable in &effects.variables {
            machine.forget(&mut state, variable);
        }
        let summary = self.suppose(machine, procedure.exit, &mut state, &mut old)?;
        let summary =
            (summary.into_iter()).fold(TRUE, |all, fact| machine.paths.words.and(all, fact));
        if let Some(guard) = machine.paths.extend(state.guard, summary) {
            state.guard = guard;
            machine.leave(state);
        }
        Ok(())
    }

    fn reach(&mut self, cut: LocationId) {
        if self.reached.insert(cut) {
            self.pending.push(cut);
        }
    }

    fn stated(&self, at: LocationId) -> &[TermId] {
        self.invariants.facts.get(&at).map_or(&[], Vec::as_slice)
    }

    fn facts(
        &self,
        machine: &mut Machine,
        at: LocationId,
        state: &State,
        old: &State,
    ) -> Result<Vec<Word>> {
        Ok(machine
            .evaluate_all(self.stated(at), state, old)?
            .iter()
            .map(|datum| datum.value)
            .collect())
    }

    /// The facts, and their instances.
    fn hypotheses(
        &self,
        machine: &mut Machine,
        at: LocationId,
        state: &State,
        old: &State,
    ) -> Result<Vec<Word>> {
        let mut all = self.facts(machine, at, state, old)?;
        let instances = self
            .invariants
            .instances
            .get(&at)
            .filter(|_| !all.is_empty());
        for &(ghost, value) in instances.into_iter().flatten() {
            let value = machine.evaluate_all(&[value], state, old)?[0];
            let [mut state, mut old] = [state, old].map(State::clone);
            state.set(self.ghosts[ghost], value);
            old.set(self.ghosts[ghost], value);
            all.extend(self.facts(machine, at, &state, &old)?);
        }
        Ok(all)
    }

    fn establish(
        &self,
        machine: &mut Machine,
        goal: fn(LocationId, usize) -> Goal,
        at: LocationId,
        state: &State,
        old: &State,
    ) -> Result<()> {
        for (index, fact) in self.facts(machine, at, state, old)?.into_iter().enumerate() {
            for conjunct in machine.paths.words.conjuncts(fact) {
                machine.require(goal(at, index), state.guard, conjunct);
            }
        }
        Ok(())
    }

    /// The facts at a location, to be assumed. Their equations are solved into the states, so that
    /// what follows from them by linear algebra needs no search. That only adds multiples of zero.
    fn suppose(
        &self,
        machine: &mut Machine,
        at: LocationId,
        state: &mut State,
        old: &mut State,
    ) -> Result<Vec<Word>> {
        let facts = self.facts(machine, at, state, old)?;
        let words = &mut machine.paths.words;
        let (mut equations, mut zeros) = (Vec::new(), Vec::new());
        for fact in facts
            .iter()
            .flat_map(|&fact| words.conjuncts(fact))
            .collect::<Vec<_>>()
        {
            if let Some(sides) = words.operands::<2>(Operator::Equal, fact) {
                equations.push(fact);
                zeros.push(words.apply(Operator::Subtract, &sides));
            }
        }
        if equations.is_empty() {
            return self.hypotheses(machine, at, state, old);
        }
        while let Some(zero) = zeros.pop() {
            machine.paths.tick()?;
            let words = &mut machine.paths.words;
            let zero = words.linear(zero);
            let Some((pivot, sign)) = zero.terms.iter().rfind(|term| term.1.magnitude().is_one())
            else {
                continue;
            };
            let zero = zero.times(sign.clone());
            let data = state.values_mut().chain(old.values_mut());
            for word in data
                .flat_map(|datum| [&mut datum.object, &mut datum.value])
                .chain(&mut zeros)
            {
                eliminate(words, word, *pivot, &zero);
            }
        }
        equations.extend(self.hypotheses(machine, at, state, old)?);
        Ok(equations)
    }
}

/// `zero` is a sum in which `pivot` has the coefficient 1.
fn eliminate(words: &mut Words, word: &mut Word, pivot: Word, zero: &Linear) {
    if *word == pivot
        || words
            .as_sum(*word)
            .is_some_and(|sum| sum.coefficient(pivot).is_some())
    {
        let sum = words.linear(*word);
        if let Some(factor) = sum.coefficient(pivot) {
            *word = words.sum(sum.plus(-factor, zero), words.sort(*word));
        }
    }
}
