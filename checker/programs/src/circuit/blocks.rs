//! A program as registers, and the words that they take after one block.
//!
//! A register holds just what the program has at the loop head, needed or not, so that whatever
//! IC3 learns is true of the program. A run that ends starts again, which adds no states.

use std::mem;

use vouch_evidence::programs::Counterexample;
use vouch_programs::{Operator, Sort, Terms, Value, VariableId};

use crate::bounded::machine::{Address, Choice, Code, Machine, State, Transcript};
use crate::bounded::words::{FALSE, Valuation, Word};
use crate::bounded::{Halt, Spend};
use crate::semantics::memory::Write;

/// The bytes of other objects are arbitrary at each loop head, which only adds runs.
const LARGEST_KEPT_OBJECT: u64 = 128;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    /// Whether the last block reached a target. That this is a register, and no function of the
    /// inputs, makes IC3's lemmas exclude the targets block by block.
    HasFailed,
    /// 0 for the start, or one more than an index into [`Code::heads`].
    Block,
    Variable(VariableId),
    /// An object and an offset.
    Byte(u32, u64),
}

pub struct Register {
    pub meaning: Meaning,
    pub now: Word,
    pub next: Word,
}

// Indices into `Blocks::registers`.
pub const HAS_FAILED: usize = 0;
const BLOCK: usize = 1;

pub struct Blocks<'c> {
    pub machine: Machine<'c>,
    pub registers: Vec<Register>,
    /// Per block.
    choices: Vec<Vec<(Word, Choice)>>,
}

impl<'c> Blocks<'c> {
    pub fn new(code: &'c Code<'c>, spend: Spend<'c>) -> Result<Self, Halt> {
        let (machine, start) = Machine::new(code, spend);
        let mut blocks = Blocks {
            machine,
            registers: Vec::new(),
            choices: Vec::new(),
        };
        let anywhere = blocks.add_registers(start.clone());
        blocks.add_block(code.entry(code.program.start), start)?;
        for head in &code.heads {
            blocks.add_block(code.addresses[head.index()], anywhere.clone())?;
        }
        Ok(blocks)
    }

    /// The choices of the run on which each block's symbols have these values.
    pub fn replay<T>(
        &mut self,
        steps: impl Iterator<Item = T>,
        valuation: impl Fn(&Terms, T) -> Valuation,
    ) -> Counterexample {
        let (mut transcript, mut values) = (Transcript::default(), Vec::new());
        let machine = &mut self.machine;
        for step in steps {
            let mut valuation = valuation(&machine.words.terms, step);
            for (register, value) in self.registers.iter().zip(values) {
                valuation.assign(machine.words.term(register.now), value);
            }
            if valuation.holds(&mut machine.words, self.registers[HAS_FAILED].now) {
                break;
            }
            let block = valuation.bits(&mut machine.words, self.registers[BLOCK].now) as usize;
            mem::swap(&mut machine.choices, &mut self.choices[block]);
            match block {
                0 => transcript = Transcript::begin(machine, &mut valuation),
                _ => transcript.append(machine, &mut valuation),
            }
            mem::swap(&mut machine.choices, &mut self.choices[block]);
            let next = |register: &Register| valuation.value(&mut machine.words, register.next);
            values = self.registers.iter().map(next).collect::<Vec<Value>>();
        }
        transcript.counterexample
    }

    /// Returns the state that they stand for.
    fn add_registers(&mut self, mut state: State) -> State {
        let (code, program) = (self.machine.code, self.machine.code.program);
        let block_bits = code.heads.len().max(1).ilog2() + 1;
        let mut wanted = vec![
            (Meaning::HasFailed, Sort::Bool),
            (Meaning::Block, Sort::Bits(block_bits)),
        ];
        for (variable, id) in program.variables.iter().zip((0..).map(VariableId)) {
            let is_in_scope = variable.procedure.is_none_or(|it| it == program.start);
            if is_in_scope && matches!(variable.sort, Sort::Bool | Sort::Bits(_)) {
                wanted.push((Meaning::Variable(id), variable.sort));
            }
        }
        for (object, number) in program.statics.iter().zip(1..) {
            let offsets = (0..object.size).take_while(|_| object.size <= LARGEST_KEPT_OBJECT);
            wanted.extend(offsets.map(|offset| (Meaning::Byte(number, offset), Sort::Bits(8))));
        }
        let Machine { words, memory, .. } = &mut self.machine;
        memory.forget_statics(&mut state.objects);
        for (meaning, sort) in wanted {
            let now = words.symbol(sort, false);
            let next = match meaning {
                Meaning::HasFailed => FALSE,
                Meaning::Block => Word::known(block_bits, 0),
                Meaning::Variable(variable) => {
                    state.variables[code.slot(variable) as usize] = now;
                    now
                }
                Meaning::Byte(object, offset) => {
                    let pointer = Word::tagged(program.pointer_bits, object, offset);
                    memory.write(words, &mut state.objects, pointer, Write::Store(now));
                    now
                }
            };
            self.registers.push(Register { meaning, now, next });
        }
        state
    }

    fn add_block(&mut self, from: Address, state: State) -> Result<(), Halt> {
        let (machine, number) = (&mut self.machine, self.choices.len());
        let (code, block) = (machine.code, self.registers[BLOCK].now);
        let width = machine.words.width(block);
        machine.run(from, state, &mut |_, _| unreachable!("a block has no laps"))?;
        self.choices.push(mem::take(&mut machine.choices));

        let end = merge_paused(machine, width)?;
        let Machine { words, memory, .. } = machine;
        let fails = words.any(machine.targets.drain(..).map(|target| target.0));
        let is_now = words.apply(Operator::Equal, block, Word::known(width, number as u64));
        for register in &mut self.registers {
            let next = match (register.meaning, &end) {
                (Meaning::HasFailed, _) => fails,
                (_, None) => continue,
                (Meaning::Block, Some(end)) => {
                    let (goes_on, to) = (machine.guards.word(end.guard), end.variables.last());
                    words.choose(goes_on, *to.expect("it was added"), Word::known(width, 0))
                }
                (Meaning::Variable(variable), Some(end)) => {
                    end.variables[code.slot(variable) as usize]
                }
                (Meaning::Byte(object, offset), Some(end)) => {
                    let pointer = Word::tagged(code.program.pointer_bits, object, offset);
                    memory.inspect(words, &end.objects, Operator::Load(Sort::Bits(8)), pointer)
                }
            };
            // Variables may be anything where no block goes on, so the first block needs no test.
            let is_free =
                number == 0 && !matches!(register.meaning, Meaning::HasFailed | Meaning::Block);
            register.next = if is_free {
                next
            } else {
                words.choose_plainly(is_now, next, register.next)
            };
        }
        Ok(())
    }
}

/// One state for the runs that have come to a loop head, if any have. Its last variable is one
/// more, of this width: the number of the block that starts there.
fn merge_paused(machine: &mut Machine, width: u32) -> Result<Option<State>, Halt> {
    let mut states = Vec::new();
    for (head, mut state) in machine.paused.drain(..) {
        let block = machine.code.index_of(head) as u64 + 1;
        state.variables.push(Word::known(width, block));
        states.push(state);
    }
    (!states.is_empty())
        .then(|| machine.merge(states))
        .transpose()
}
