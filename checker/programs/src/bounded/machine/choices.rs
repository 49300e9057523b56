//! What runs leave open, in the order in which they meet it, and a counterexample made of that.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use vouch_evidence::programs::Counterexample;
use vouch_programs::{LocationId, Program, Sort, Value, VariableId};

use super::Machine;
use crate::bounded::words::{Valuation, Word};

pub enum Choice {
    Input(VariableId, Word),
    Uninitialised(VariableId, Word),
    /// An object and its size. Its number on a run depends on the allocations that the run makes.
    Allocation(u32, Word),
    Branch(Vec<Way>),
}

/// A way out of a branch. Several may be enabled on a run, but only one is taken.
#[derive(Clone, Copy)]
pub struct Way {
    pub enabled: Word,
    pub taken: Word,
    pub to: LocationId,
}

/// Puts a counterexample together from one or more stretches of a run.
#[derive(Default)]
pub struct Transcript {
    pub counterexample: Counterexample,
    havocs: FxHashMap<VariableId, u64>,
    /// The number of the run's last object.
    last_object: u32,
}

impl Transcript {
    /// The machine's run under this valuation, from the start of the program.
    pub fn begin(machine: &mut Machine, valuation: &mut Valuation) -> Transcript {
        let last_object = machine.code.program.statics.len() as u32;
        let mut transcript = Transcript {
            last_object,
            ..Transcript::default()
        };
        let numbers = (0..=last_object).map(|object| (object, object));
        transcript.add(machine, valuation, numbers.collect());
        transcript
    }

    /// Adds a later stretch of the run.
    pub fn append(&mut self, machine: &mut Machine, valuation: &mut Valuation) {
        self.add(machine, valuation, FxHashMap::default());
    }

    /// `numbers` has the number on the run of each object that the stretch has made.
    fn add(
        &mut self,
        machine: &mut Machine,
        valuation: &mut Valuation,
        mut numbers: FxHashMap<u32, u32>,
    ) {
        let (program, words) = (machine.code.program, &mut machine.words);
        let found = &mut self.counterexample;
        for (guard, choice) in &machine.choices {
            if !valuation.holds(words, *guard) {
                continue;
            }
            match *choice {
                Choice::Input(variable, word) => {
                    let value = valuation.value(words, word);
                    found.inputs.push(in_sort_of(program, variable, value));
                }
                Choice::Uninitialised(variable, word) => {
                    let havocs = self.havocs.entry(variable).or_default();
                    let value = in_sort_of(program, variable, valuation.value(words, word));
                    if value != Value::zero(value.sort()) {
                        found.uninitialised.insert((variable, *havocs), value);
                    }
                    *havocs += 1;
                }
                Choice::Allocation(object, _) => {
                    self.last_object += 1;
                    numbers.insert(object, self.last_object);
                }
                Choice::Branch(ref ways) => {
                    let mut holds = |word| valuation.holds(words, word);
                    let taken = ways.iter().find(|way| holds(way.taken)).map(|way| way.to);
                    let mut has_rival =
                        |&to: &_| ways.iter().any(|way| way.to != to && holds(way.enabled));
                    found.branches.extend(taken.filter(&mut has_rival));
                }
            }
        }
        let mut bytes = BTreeMap::new();
        for (object, offset, byte) in machine.memory.initial_bytes() {
            if let Some(&number) = numbers.get(&object) {
                let cell = bytes.entry((number, valuation.bits(words, offset)));
                cell.or_insert(valuation.bits(words, byte) as u8);
            }
        }
        (found.memory).extend(bytes.into_iter().filter(|&(_, byte)| byte != 0));
    }
}

fn in_sort_of(program: &Program, variable: VariableId, value: Value) -> Value {
    match (program.variable(variable).sort, value) {
        (Sort::Pointer(width), Value::Bits { bits, .. }) => Value::pointer(width, 0, bits as u64),
        (Sort::Float(width), Value::Bits { bits, .. }) => Value::Float {
            width,
            bits: bits as u64,
        },
        (_, value) => value,
    }
}
