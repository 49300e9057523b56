//! What terms are in a state, and what statements do to it.

use arrayvec::ArrayVec;
use vouch_programs::{Operator, Origin, Statement, VariableId};

use super::code::Operand;
use super::{Choice, Machine, State};
use crate::bounded::Halt;
use crate::bounded::words::{TRUE, Word};
use crate::semantics::memory::Write;
use crate::semantics::{self, Allocation};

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

    /// For any statement but a branch or a call.
    #[inline]
    pub(super) fn execute(
        &mut self,
        statement: &Statement,
        operands: &[Operand],
        state: &mut State,
    ) {
        let operands = operands.iter().map(|&operand| self.read(operand, state));
        let operands: ArrayVec<Word, 3> = operands.collect();
        semantics::execute(statement, &operands, &mut Stepping(self, state));
    }
}

/// A state that is about to take a step.
struct Stepping<'a, 'c>(&'a mut Machine<'c>, &'a mut State);

impl semantics::State for Stepping<'_, '_> {
    type Value = Word;

    #[inline]
    fn assign(&mut self, variable: VariableId, value: Word) {
        let Stepping(machine, state) = self;
        state.variables[machine.code.slot(variable) as usize] = value;
    }

    fn arbitrary(&mut self, variable: VariableId, origin: &Origin) -> Word {
        let Stepping(machine, state) = self;
        let sort = machine.code.program.variable(variable).sort;
        let uninitialised = *origin == Origin::Uninitialised;
        let word = machine.words.symbol(sort, uninitialised);
        match uninitialised {
            true => machine.record(state, Choice::Uninitialised(variable, word)),
            false => machine.record(state, Choice::Input(variable, word)),
        }
        word
    }

    fn allocate(&mut self, allocation: Allocation<Word>) -> Word {
        let Stepping(machine, state) = self;
        let object = machine.memory.allocate(&mut state.objects, allocation);
        machine.record(state, Choice::Allocation(object, allocation.size));
        Word::tagged(machine.code.program.pointer_bits, object, 0)
    }

    fn release(&mut self, pointer: Word) {
        let Stepping(machine, state) = self;
        (machine.memory).release(&mut machine.words, &mut state.objects, pointer);
    }

    fn write(&mut self, pointer: Word, write: Write<Word>) {
        let Stepping(machine, state) = self;
        (machine.memory).write(&mut machine.words, &mut state.objects, pointer, write);
    }
}
