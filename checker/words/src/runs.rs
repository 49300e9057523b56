//! Between traces of an abstraction's circuit and runs of its model.

use std::collections::BTreeMap;

use num_bigint::BigUint;
use vouch_circuit_engines::Replayed;
use vouch_circuits::Section;
use vouch_evidence::circuits::Trace;
use vouch_words::{Assignment, Digits, Frame, Kind, Model, Operand, Run};

use crate::abstraction::{Abstraction, Address, NodeBit};

/// Which states a run gives their first values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// Those with no `init`.
    Reset,
    AnyState,
}

/// Gives an input or a state a value in a frame.
pub fn assign(
    frame: &mut Frame,
    model: &Model,
    variable: Operand,
    address: Option<BigUint>,
    value: BigUint,
) {
    let (list, position) = match *model.kind(variable) {
        Kind::Input(position) => (&mut frame.inputs, position),
        Kind::State(position) => (&mut frame.states, position),
        _ => unreachable!("only variables are assigned"),
    };
    let (sort, digits) = (model.sort(variable), |number, count| Digits {
        number,
        count,
    });
    list.push(Assignment {
        line: 0,
        position,
        address: address.map(|address| digits(address, sort.address)),
        value: digits(value, sort.width),
    });
}

impl Abstraction {
    /// The values that a trace gives to the model's variables, after those in `arrays`.
    pub fn frames(
        &self,
        model: &Model,
        trace: &Trace,
        arrays: &[Frame],
        start: Start,
    ) -> Vec<Frame> {
        let (inputs, latches) = self.leaves.split_at(self.circuit.inputs);
        let mut words = vec![BTreeMap::<_, BigUint>::new(); trace.inputs.len() + 1];
        let mut set = |step: usize, leaf: &NodeBit| {
            if let (Some(_), Address::Number(address)) = (model.variable(leaf.node), leaf.address) {
                let word = words[step].entry((leaf.node, address)).or_default();
                word.set_bit(leaf.bit as u64, true);
            }
        };
        for (leaf, &value) in latches.iter().zip(&trace.initial) {
            let has_init = model
                .variable(leaf.node)
                .is_some_and(|it| it.init.is_some());
            if value == Some(true) && (start == Start::AnyState || !has_init) {
                set(0, leaf);
            }
        }
        for (step, values) in trace.inputs.iter().enumerate() {
            for ((var, leaf), _) in (1..)
                .zip(inputs)
                .zip(values)
                .filter(|it| *it.1 == Some(true))
            {
                set(step + usize::from(self.next_inputs.contains(&var)), leaf);
            }
        }
        let mut frames = arrays.to_vec();
        frames.resize(trace.inputs.len(), Frame::default());
        for (frame, words) in frames.iter_mut().zip(words) {
            for ((variable, address), value) in words {
                let address = model.sort(variable).is_array().then(|| address.into());
                assign(frame, model, variable, address, value);
            }
        }
        frames
    }

    /// The trace in which each leaf has the value that it stands for in this run.
    pub fn trace(&self, model: &Model, frames: &[Frame]) -> Trace {
        let values = |run: &Run, leaves: &[NodeBit]| {
            let mut values = Vec::with_capacity(leaves.len());
            for bits in leaves.chunk_by(|low, high| low.bit + 1 == high.bit) {
                let address = match bits[0].address {
                    Address::Number(number) => number.into(),
                    Address::Term(term) => run.word(term),
                };
                let word = run.element_of(bits[0].node, &address);
                values.extend(bits.iter().map(|leaf| Some(word.bit(leaf.bit as u64))));
            }
            values
        };
        let (inputs, latches) = self.leaves.split_at(self.circuit.inputs);
        let mut run = Run::start(model, frames).expect("the frames are the model's");
        let mut trace = Trace {
            properties: Vec::new(),
            initial: values(&run, latches),
            inputs: Vec::new(),
        };
        loop {
            let (own, following) = inputs.split_at(self.next_inputs.start - 1);
            let mut vector = values(&run, own);
            let has_next = run.advance();
            vector.extend(values(&run, following));
            trace.inputs.push(vector);
            if !has_next {
                return trace;
            }
        }
    }
}

/// Finds the bad states that a run reaches.
pub fn replay(model: &Model, frames: Vec<Frame>) -> Replayed {
    let mut run = Run::start(model, &frames).expect("the frames are the model's");
    let mut unreached = Vec::from_iter(model.bits(Section::Bad).into_iter().enumerate());
    let (constraints, mut failures) = (model.bits(Section::Constraint), Vec::new());
    while constraints.iter().all(|&it| run.word(it).bit(0)) {
        let reached = unreached.extract_if(.., |(_, bad)| run.word(*bad).bit(0));
        failures.extend(reached.map(|(index, _)| (index, run.step())));
        if !run.advance() {
            break;
        }
    }
    Replayed { frames, failures }
}
