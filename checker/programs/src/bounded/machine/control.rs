//! One step of a state: branches, loops, calls and returns.

use vouch_programs::{LocationId, ProcedureId, Sort, Statement, VariableId};

use super::choices::Way;
use super::code::Operand;
use super::{Action, Address, Caller, Choice, Gatekeeper, Lap, Machine, State};
use crate::bounded::Halt;
use crate::bounded::words::{FALSE, TRUE, Words};

const WORK_PER_STEP: u64 = 20;
// Each besides a unit for every variable that it copies.
const WORK_PER_FORK: u64 = 200;
const WORK_PER_CALL: u64 = 50;

impl Machine<'_> {
    /// Where the state goes next, if it goes on.
    #[inline]
    pub(super) fn step(
        &mut self,
        at: Address,
        state: &mut State,
        gatekeeper: Gatekeeper,
    ) -> Result<Option<Address>, Halt> {
        let code = self.code;
        let step = &code.steps[at as usize];
        self.words.work += WORK_PER_STEP * (1 + step.operations.len() as u64);
        self.account()?;
        self.evaluate(&step.operations, state)?;
        Ok(match step.action {
            Action::Statement(
                &Statement::Call {
                    procedure, result, ..
                },
                next,
            ) => self.call(
                (procedure, &step.operands),
                (result, next),
                state,
                gatekeeper,
            )?,
            Action::Statement(statement, next) => {
                self.execute(statement, &step.operands, state);
                Some(next)
            }
            Action::Branch(ref ways) => {
                let mut open = (ways.iter().zip(&step.operands))
                    .map(|(way, &condition)| (way.0, self.peek(condition, state)))
                    .filter(|way| way.1 != FALSE);
                match (open.next(), open.next()) {
                    (Some((next, TRUE)), None) => Some(next),
                    _ => self.fork(ways, &step.operands, state),
                }
            }
            Action::Repeat(index) => {
                let head = code.addresses[code.heads[index].index()];
                let laps = &mut self.frame.laps;
                laps.truncate(laps.partition_point(|lap| lap.0 <= head));
                let earlier = laps.pop_if(|lap| lap.0 == head).map(|lap| lap.1);
                let lap = Lap::after(earlier, Some(index), self.guards.word(state.guard));
                laps.push((head, lap));
                gatekeeper(&mut self.words, lap)?.then_some(head)
            }
            Action::Return(slot) => {
                let caller = self.leave().expect("the start procedure does not return");
                let value = slot.map(|slot| state.variables[slot as usize]);
                state.variables.truncate(code.globals.len());
                state.variables.extend(self.saved.drain(caller.locals..));
                if let (Some(result), Some(value)) = (caller.result, value) {
                    state.variables[code.slot(result) as usize] = value;
                }
                Some(caller.next)
            }
            Action::Pause(head) => {
                self.paused.push((head, state.clone()));
                None
            }
            Action::Target(_) | Action::End => {
                self.ends(at, state.guard);
                None
            }
        })
    }

    /// The state takes the last way that goes on, and copies of it wait at the others.
    fn fork(
        &mut self,
        ways: &[(Address, LocationId)],
        conditions: &[Operand],
        state: &mut State,
    ) -> Option<Address> {
        let (mut addresses, mut open) = (Vec::new(), Vec::new());
        for (&(next, to), &condition) in ways.iter().zip(conditions) {
            let enabled = self.read(condition, state);
            if enabled != FALSE {
                let taken = enabled;
                addresses.push(next);
                open.push(Way { enabled, taken, to });
            }
        }
        if open.len() > 2 || (open.len() == 2 && open[0].enabled != !open[1].enabled) {
            take_only_one(&mut self.words, &mut open);
            self.record(state, Choice::Branch(open.clone()));
        }
        let (parent, mut going_on) = (state.guard, None);
        for (next, way) in addresses.into_iter().zip(open) {
            let guard = self.guards.assume(&mut self.words, parent, way.taken);
            if let Some(guard) = guard.filter(|&guard| !self.ends(next, guard)) {
                if let Some(earlier) = going_on.replace(next) {
                    self.words.work += WORK_PER_FORK + state.variables.len() as u64;
                    self.postpone(earlier, state.clone());
                }
                state.guard = guard;
            }
        }
        going_on
    }

    fn call(
        &mut self,
        (procedure, arguments): (ProcedureId, &[Operand]),
        (result, next): (Option<VariableId>, Address),
        state: &mut State,
        gatekeeper: Gatekeeper,
    ) -> Result<Option<Address>, Halt> {
        let code = self.code;
        let earlier = self.frame.caller.as_ref().map(|caller| caller.lap);
        let lap = Lap::after(earlier, None, self.guards.word(state.guard));
        if !gatekeeper(&mut self.words, lap)? {
            return Ok(None);
        }
        let first_argument = self.results.len();
        for &argument in arguments {
            let value = self.read(argument, state);
            self.results.push(value);
        }
        let locals = self.saved.len();
        (self.saved).extend(state.variables.drain(code.globals.len()..));
        state.variables.extend(&code.locals[procedure.index()]);
        self.words.work += WORK_PER_CALL + state.variables.len() as u64;
        let parameters = &code.program.procedure(procedure).parameters;
        for (&parameter, &value) in parameters.iter().zip(&self.results[first_argument..]) {
            state.variables[code.slot(parameter) as usize] = value;
        }
        self.outer_frames.push(std::mem::take(&mut self.frame));
        self.frame.caller = Some(Caller {
            lap,
            locals,
            result,
            next,
        });
        Ok(Some(code.entry(procedure)))
    }
}

/// The last enabled way is taken, unless a new symbol prefers an earlier enabled one.
fn take_only_one(words: &mut Words, ways: &mut [Way]) {
    for at in 1..ways.len() {
        let earlier = words.any(ways[..at].iter().map(|way| way.enabled));
        let preferred = words.symbol(Sort::Bool, false);
        let yields = words.and(earlier, preferred);
        let taken = words.and(ways[at].enabled, !yields);
        ways[at].taken = taken;
        for way in &mut ways[..at] {
            way.taken = words.and(way.taken, !taken);
        }
    }
}
