//! The registers that failing depends on, as latches and gates.

use std::mem;

use rustc_hash::FxHashMap;
use vouch_circuits::{Builder, Circuit, Latch, Lit};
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
    /// By variable of the blaster's gates, which of the circuit's inputs it is.
    inputs: FxHashMap<usize, usize>,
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
                inputs.extend_from_slice(&now);
                continue;
            };
            let next = words.term(registers[register].next);
            let next = blaster.blast(&words.terms, next, spend)?;
            latches.extend((0..now.len()).map(|bit| (now[bit], next[bit], (register, bit as u32))));
        }

        let from_zero = |next| Latch {
            next,
            reset: Lit::FALSE,
        };
        let circuit = Circuit {
            inputs: inputs.len(),
            latches: latches.iter().map(|latch| from_zero(latch.1)).collect(),
            bads: vec![bad],
            ..Circuit::default()
        };
        let leaves = (inputs.iter().copied()).chain(latches.iter().map(|latch| latch.0));
        Ok(Netlist {
            circuit: mem::replace(&mut blaster.gates.0, Builder::new(1)).finish(circuit, leaves),
            latches: latches.into_iter().map(|latch| latch.2).collect(),
            inputs: inputs.iter().map(|lit| lit.var()).zip(0..).collect(),
            blaster,
        })
    }

    /// The symbols in one step of a trace. The registers are zero.
    pub fn valuation(&self, terms: &Terms, values: &[Option<bool>]) -> Valuation {
        let value = |lit: Lit| *values.get(*self.inputs.get(&lit.var())?)?;
        self.blaster
            .valuation(terms, |lit| value(lit) == Some(true))
    }
}
