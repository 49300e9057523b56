//! The registers that failing depends on, as latches and gates.

use rustc_hash::FxHashMap;
use vouch_circuits::{Circuit, Latch, Lit};
use vouch_programs::{TermId, Terms};

use super::blocks::{Blocks, HAS_FAILED};
use crate::bounded::solve::Blaster;
use crate::bounded::words::Valuation;
use crate::bounded::{Halt, Spend};

pub struct Netlist {
    pub circuit: Circuit,
    /// Per latch, a register and one of its bits.
    pub latches: Vec<(usize, u32)>,
    blaster: Blaster,
    /// Per variable of the blaster's gates, the circuit's.
    numbers: Vec<usize>,
}

impl Netlist {
    pub fn new(blocks: &mut Blocks, spend: Spend) -> Result<Netlist, Halt> {
        let (words, registers) = (&mut blocks.machine.words, &blocks.registers);
        let symbols = registers.iter().map(|register| words.term(register.now));
        let symbols: FxHashMap<TermId, usize> = symbols.zip(0..).collect();
        let mut blaster = Blaster::default();
        let has_failed = words.term(registers[HAS_FAILED].now);
        let bad = blaster.blast(&words.terms, has_failed, spend)?[0];

        // Blasting a register's next value brings in the registers that it reads.
        let (mut inputs, mut latches, mut seen) = (Vec::new(), Vec::new(), 0);
        while let Some(&symbol) = blaster.symbols.get(seen) {
            seen += 1;
            let now = blaster.blast(&words.terms, symbol, spend)?;
            let Some(&register) = symbols.get(&symbol) else {
                inputs.extend(now.iter().map(|lit| lit.var()));
                continue;
            };
            let next = words.term(registers[register].next);
            let next = blaster.blast(&words.terms, next, spend)?;
            latches.extend((0..now.len()).map(|bit| (now[bit], next[bit], (register, bit as u32))));
        }

        let all = &blaster.gates;
        let gates = || (0..all.count()).filter_map(|var| Some((var, all.operands(var)?)));
        let order = (inputs.iter().copied())
            .chain(latches.iter().map(|latch| latch.0.var()))
            .chain(gates().map(|gate| gate.0));
        let mut numbers = vec![0; all.count()];
        for (var, number) in order.zip(1..) {
            numbers[var] = number;
        }
        let rename = |lit: Lit| Lit::positive(numbers[lit.var()]) ^ lit.is_negated();
        let mut circuit = Circuit::default();
        circuit.inputs = inputs.len();
        circuit.latches.extend(latches.iter().map(|latch| Latch {
            next: rename(latch.1),
            reset: Lit::FALSE,
        }));
        circuit.gates.extend(gates().map(|gate| gate.1.map(rename)));
        circuit.bads.push(rename(bad));
        Ok(Netlist {
            circuit,
            latches: latches.into_iter().map(|latch| latch.2).collect(),
            blaster,
            numbers,
        })
    }

    /// The symbols in one step of a trace. The registers are zero.
    pub fn valuation(&self, terms: &Terms, inputs: &[Option<bool>]) -> Valuation {
        let is_set = |lit: Lit| inputs.get(self.numbers[lit.var()] - 1) == Some(&Some(true));
        self.blaster.valuation(terms, is_set)
    }
}
