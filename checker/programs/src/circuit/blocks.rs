//! A program as registers, and the words that they take after one block.
//!
//! A register holds just what the program has at the loop head, needed or not, so that whatever
//! the engines learn is true of the program. A run that ends starts again, which adds no states.

use std::mem;

use rustc_hash::{FxHashMap, FxHashSet};
use vouch_evidence::programs::Counterexample;
use vouch_programs::{Operator, Sort, TermId, Terms, Value};
use vouch_runtime::Reason;

use super::plan::{Meaning, Plan};
use super::registers::{Register, anywhere, registers_in};
use super::survey::Survey;
use super::{halted, too_large};
use crate::bounded::Spend;
use crate::bounded::machine::{Choice, Code, Machine, Transcript};
use crate::bounded::words::{Valuation, Word};
use crate::solver::BitSolver;

const MOST_PASSES: usize = 200;

// Indices into `Blocks::registers`.
pub const HAS_FAILED: usize = 0;
pub const BLOCK: usize = 1;

pub struct Blocks<'c> {
    pub machine: Machine<'c>,
    pub registers: Vec<Register>,
    solver: BitSolver,
    /// Per block.
    choices: Vec<Vec<(Word, Choice)>>,
}

impl<'c> Blocks<'c> {
    pub fn new(code: &'c Code<'c>, spend: Spend<'c>) -> Result<(Self, Plan), Reason> {
        let mut plan = Plan::new(code)?;
        for _ in 0..MOST_PASSES {
            if let Some(blocks) = Blocks::by_plan(code, spend, &mut plan)? {
                return Ok((blocks, plan));
            }
        }
        Err(too_large())
    }

    /// `None` if that has changed the plan.
    fn by_plan(
        code: &'c Code<'c>,
        spend: Spend<'c>,
        plan: &mut Plan,
    ) -> Result<Option<Self>, Reason> {
        let (mut machine, start) = Machine::new(code, spend);
        let wanted = plan.registers(code.program);
        let register = |&(meaning, sort): &(Meaning, Sort)| Register {
            meaning,
            now: machine.words.symbol(sort, false),
            next: machine.words.constant(Value::zero(sort)),
        };
        let mut blocks = Blocks {
            registers: wanted.iter().map(register).collect(),
            machine,
            solver: BitSolver::default(),
            choices: plan.skeletons.iter().map(|_| Vec::new()).collect(),
        };
        let heads = code.heads.iter().map(|head| code.addresses[head.index()]);
        let mut starts = Vec::from_iter(
            [code.entry(code.program.start)]
                .into_iter()
                .chain(heads)
                .zip(0..),
        );
        // So a block mostly comes after one that leads to it.
        starts.sort_unstable();
        let mut used = vec![None; starts.len()];
        plan.has_changed = false;
        for (from, number) in starts {
            used[number] = plan.skeletons[number].clone();
            let state = match &used[number] {
                None => continue,
                Some(_) if number == 0 => start.clone(),
                Some(skeleton) => anywhere(
                    &mut blocks.machine,
                    &blocks.registers,
                    skeleton,
                    start.clone(),
                ),
            };
            let no_laps = &mut |_: &mut _, _| unreachable!("a block has no laps");
            blocks.machine.run(from, state, no_laps).map_err(halted)?;
            // What follows from bytes that were not known would only spoil the skeletons.
            if plan.keep_reads(&mut blocks.machine, number)? {
                return Ok(None);
            }
            blocks.add_block(plan, number)?;
            plan.has_changed |= plan.keep_reads(&mut blocks.machine, number)?;
        }
        let is_same =
            !plan.has_changed && used == plan.skeletons && plan.registers(code.program) == wanted;
        Ok(is_same.then_some(blocks))
    }

    /// The registers that failing depends on, in order.
    pub fn needed(&mut self) -> Vec<usize> {
        let words = &mut self.machine.words;
        let nows = self
            .registers
            .iter()
            .map(|register| words.term(register.now));
        let by_symbol: FxHashMap<TermId, usize> = nows.zip(0..).collect();
        let mut pending = vec![words.term(self.registers[HAS_FAILED].now)];
        let (mut seen, mut needed) = (FxHashSet::default(), Vec::new());
        while let Some(term) = pending.pop() {
            if seen.insert(term) {
                pending.extend(words.terms.operands(term));
                if let Some(&register) = by_symbol.get(&term) {
                    needed.push(register);
                    pending.push(words.term(self.registers[register].next));
                }
            }
        }
        needed.sort_unstable();
        needed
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

    /// The machine has just executed it.
    fn add_block(&mut self, plan: &mut Plan, number: usize) -> Result<(), Reason> {
        let code = self.machine.code;
        self.choices[number] = mem::take(&mut self.machine.choices);

        let mut ends = Vec::new();
        for (head, state) in mem::take(&mut self.machine.paused) {
            let to = code.index_of(head) + 1;
            let survey = Survey {
                machine: &mut self.machine,
                solver: &mut self.solver,
                state: &state,
            };
            let skeleton = plan.arrive(survey, [number, to])?;
            ends.push(registers_in(
                &mut self.machine,
                &self.registers,
                skeleton,
                &state,
                to,
            ));
        }
        let machine = &mut self.machine;
        let end = (!ends.is_empty()).then(|| machine.merge(ends));
        let (end, words) = (end.transpose().map_err(halted)?, &mut machine.words);
        let fails = words.any(machine.targets.drain(..).map(|target| target.0));
        let block = self.registers[BLOCK].now;
        let [start, this] = [0, number].map(|it| Word::known(words.width(block), it as u64));
        let is_now = words.apply(Operator::Equal, block, this);
        for (at, register) in self.registers.iter_mut().enumerate() {
            let next = match (at, &end) {
                (HAS_FAILED, _) => fails,
                (_, None) => continue,
                (BLOCK, Some(end)) => {
                    words.choose(machine.guards.word(end.guard), end.variables[at], start)
                }
                (_, Some(end)) => end.variables[at],
            };
            // The others may be anything where no block goes on, so the first block needs no test.
            register.next = match number == 0 && at > BLOCK {
                true => next,
                false => words.choose_plainly(is_now, next, register.next),
            };
        }
        Ok(())
    }
}
