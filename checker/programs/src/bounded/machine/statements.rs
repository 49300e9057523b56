//! What terms are in a state, and what statements do to it.

use vouch_programs::{Operator, Origin, Statement};

use super::code::Operand;
use super::{Address, Choice, Gatekeeper, Machine, State};
use crate::bounded::Halt;
use crate::bounded::words::{TRUE, Word};

impl Machine<'_> {
    #[inline]
    pub(super) fn peek(&self, operand: Operand, state: &State) -> Word {
        match operand {
            Operand::Constant(word) => word,
            Operand::Variable(slot) => state.variables[slot as usize],
            Operand::Result(at) => self.results[at as usize],
        }
    }

    /// As [`Machine::peek`], and simplified by the state's guard.
    #[inline]
    pub(super) fn read(&mut self, operand: Operand, state: &State) -> Word {
        match self.peek(operand, state) {
            word @ (Word::Literal(..) | Word::Cases(_)) => {
                self.guards.narrow(&mut self.words, state.guard, word)
            }
            word => word,
        }
    }

    #[inline]
    pub(super) fn evaluate(
        &mut self,
        operations: &[(Operator, [Operand; 3])],
        state: &State,
    ) -> Result<(), Halt> {
        self.results.clear();
        for &(operator, [first, second, third]) in operations {
            let (first, second) = (self.read(first, state), self.read(second, state));
            let result = match operator {
                Operator::IfThenElse => {
                    let third = self.read(third, state);
                    self.words.choose(first, second, third)
                }
                Operator::Leaked => {
                    let roots = state.variables.iter().chain(&self.saved).copied();
                    (self.memory).has_leak(&mut self.words, &state.objects, roots)?
                }
                // The program asks only if its own count of blocks is not 0.
                Operator::HasBlocks => TRUE,
                Operator::Multiply if self.words.product_overflows(first, second) => {
                    return Err(Halt::LargeProduct);
                }
                _ if operator.reads_memory() => {
                    (self.memory).inspect(&mut self.words, &state.objects, operator, first)
                }
                _ => self.words.apply(operator, first, second),
            };
            self.results.push(result);
        }
        Ok(())
    }

    /// Where the state goes next, if it goes on.
    #[inline]
    pub(super) fn execute(
        &mut self,
        statement: &Statement,
        operands: &[Operand],
        next: Address,
        state: &mut State,
        gatekeeper: Gatekeeper,
    ) -> Result<Option<Address>, Halt> {
        let code = self.code;
        let mut operand = |at: usize| self.read(operands[at], state);
        match *statement {
            Statement::Skip => {}
            Statement::Assign(variable, _) => {
                let value = operand(0);
                state.variables[code.slot(variable) as usize] = value;
            }
            Statement::Havoc(variable, ref origin) => {
                let uninitialised = *origin == Origin::Uninitialised;
                let word = (self.words).symbol(code.program.variable(variable).sort, uninitialised);
                state.variables[code.slot(variable) as usize] = word;
                match uninitialised {
                    true => self.record(state, Choice::Uninitialised(variable, word)),
                    false => self.record(state, Choice::Input(variable, word)),
                }
            }
            Statement::Allocate {
                pointer,
                on_heap,
                zeroed,
                ..
            } => {
                let size = operand(0);
                let object = (self.memory).allocate(&mut state.objects, size, on_heap, zeroed);
                let address = Word::tagged(code.program.pointer_bits, object, 0);
                state.variables[code.slot(pointer) as usize] = address;
                self.record(state, Choice::Allocation(object, size));
            }
            Statement::Release(_) => {
                let pointer = operand(0);
                (self.memory).release(&mut self.words, &mut state.objects, pointer);
            }
            Statement::Store { .. } => {
                let [pointer, value] = [0, 1].map(operand);
                (self.memory).store(&mut self.words, &mut state.objects, pointer, value);
            }
            Statement::Fill { .. } => {
                let operands = [0, 1, 2].map(operand);
                (self.memory).fill(&mut self.words, &mut state.objects, operands);
            }
            Statement::Copy { .. } => {
                let operands = [0, 1, 2].map(operand);
                (self.memory).copy(&mut self.words, &mut state.objects, operands);
            }
            Statement::Call {
                procedure, result, ..
            } => return self.call((procedure, operands), (result, next), state, gatekeeper),
            Statement::Assume(_) | Statement::External { .. } => {
                unreachable!("{statement:?} has an action of its own")
            }
        }
        Ok(Some(next))
    }
}
