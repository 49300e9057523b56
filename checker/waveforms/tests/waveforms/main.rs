//! Counterexamples of real designs, as waveforms and in real simulators.

mod search;
mod testbench;
mod waveform;

use vouch_circuits::PropertyId;
use vouch_evidence::circuits::Trace;
use vouch_systemverilog::{Bits, Design, Options};
use vouch_test_kit::Sandbox;

/// A design that has been read, and the folder that it is in.
struct Case {
    sandbox: Sandbox,
    design: Design,
    bits: Bits,
}

impl Case {
    fn new(text: &str) -> Case {
        Case::read(
            Sandbox::with(&[("top.sv", text)]),
            "top.sv",
            &Options::default(),
        )
    }

    fn read(sandbox: Sandbox, file: &str, options: &Options) -> Case {
        let design = vouch_systemverilog::read(&[sandbox.path(file)], options, |_| false);
        let design = design.unwrap_or_else(|error| panic!("{error}"));
        let bits = design.bits().unwrap();
        Case {
            sandbox,
            design,
            bits,
        }
    }

    /// A shortest run on which the assertion with this name fails, or the cover is reached.
    fn trace(&self, name: &str) -> Trace {
        let circuit = &self.bits.circuit;
        let is_named = |&bad: &usize| circuit.property_name(PropertyId::Bad(bad)) == Some(name);
        let bad = (0..circuit.bads.len()).find(is_named).expect(name);
        search::counterexample(circuit, bad).expect(name)
    }

    /// A run of so many steps with every value `x`.
    fn blank_trace(&self, property: PropertyId, steps: usize) -> Trace {
        Trace {
            properties: vec![property],
            initial: vec![None; self.bits.circuit.latches.len()],
            inputs: vec![vec![None; self.bits.circuit.inputs]; steps],
        }
    }
}
