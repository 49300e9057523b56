//! A word-level run as a trace of a circuit, for what shows a run bit by bit. The circuit has
//! latches for just those elements of a large memory that the run reads.

use std::collections::{BTreeMap, BTreeSet};

use num_bigint::BigUint;
use rustc_hash::FxHashMap;
use vouch_circuits::{Circuit, Section};
use vouch_evidence::circuits::Trace;
use vouch_words::{Frame, Kind, Model, Operator, Run};

use crate::abstraction::{Abstraction, Address, NodeBit, Plan, TooLarge};
use crate::memories::Memories;
use crate::part::{Draft, Part};

const SECTIONS: [Section; 4] = [
    Section::Bad,
    Section::Constraint,
    Section::Justice,
    Section::Fairness,
];

/// A bit of an input or a state of the user's model.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ModelBit {
    /// Or else an input.
    pub is_state: bool,
    /// Among those.
    pub position: usize,
    /// 0 for a bit-vector.
    pub address: BigUint,
    /// From the least significant.
    pub bit: usize,
}

impl ModelBit {
    /// `None` for a cell, and for what is no variable.
    pub(crate) fn of(part: &Part, leaf: NodeBit) -> Option<ModelBit> {
        let Address::Number(address) = leaf.address else {
            return None;
        };
        Some(ModelBit {
            is_state: matches!(part.model.kind(leaf.node), Kind::State(_)),
            position: part.original(leaf.node)?.position,
            address: address.into(),
            bit: leaf.bit,
        })
    }

    /// Its symbol in the model's own circuit, such as `table[3][0]`.
    pub fn name(&self, model: &Model) -> String {
        let (variables, keyword) = match self.is_state {
            true => (&model.states, "state"),
            false => (&model.inputs, "input"),
        };
        let (variable, ModelBit { address, bit, .. }) = (&variables[self.position], self);
        let name = (variable.name.clone()).unwrap_or_else(|| format!("{keyword}{}", variable.id));
        match model.sort_of(variable) {
            sort if sort.is_array() => format!("{name}[{address}][{bit}]"),
            sort if sort.width > 1 => format!("{name}[{bit}]"),
            _ => name,
        }
    }
}

/// A circuit that does in one trace what the model does in one run.
#[derive(Debug)]
pub struct View {
    /// It has the model's conditions at their positions, and no symbols.
    pub circuit: Circuit,
    /// It names no property.
    pub trace: Trace,
    /// What each input and then each latch stands for. An input that stands for nothing has no effect.
    pub leaves: Vec<Option<ModelBit>>,
}

impl View {
    /// The circuit has what the conditions depend on, and the inputs at these positions. The frames
    /// must fit the model. `None` if the circuit would be too large.
    pub fn new(model: &Model, frames: &[Frame], inputs: &[usize]) -> Option<View> {
        let (memories, mut draft) = (Memories::of(model), Draft::of_model(model));
        SECTIONS.iter().for_each(|&it| draft.keep(model, it));
        let cone = model.cone(SECTIONS.map(|section| model.bits(section)).concat());
        let large = memories.large(model, |node| cone[node.index()]);
        let mut touched = BTreeMap::from_iter(large.iter().map(|&it| (it, BTreeSet::new())));
        let mut reads = Vec::new();
        for node in model.nodes().filter(|node| cone[node.index()]) {
            if let (Kind::Apply(Operator::Read), &[array, address]) =
                (model.kind(node), model.operands(node))
            {
                reads.push((memories.of_array(array), address));
            }
        }
        let mut run = Run::start(model, frames).ok()?;
        loop {
            for (memory, address) in &reads {
                (touched.get_mut(memory)).map(|all| all.insert(run.word(*address)));
            }
            if !run.advance() {
                break;
            }
        }

        // What is one memory in the whole model may be several in the part.
        let mut arrays = Vec::new();
        for node in model
            .nodes()
            .filter(|&it| cone[it.index()] && model.variable(it).is_some())
        {
            if let Some(numbers) = touched.get(&memories.of_array(node)) {
                let width = model.sort(node).address;
                let terms = numbers
                    .iter()
                    .map(|it| draft.builder.constant(it.clone(), width));
                let terms = Vec::from_iter(terms);
                arrays.push((draft.image(node), terms, numbers));
            }
        }
        let mut inputs = Vec::from_iter(inputs.iter().map(|&at| model.inputs[at].node()));
        inputs.retain(|&it| !model.sort(it).is_array());
        inputs.iter_mut().for_each(|it| *it = draft.image(*it));
        let terms =
            (arrays.iter_mut()).flat_map(|(array, terms, _)| terms.iter_mut().chain([array]));
        let part = draft.finish(terms.chain(&mut inputs));
        let (memories, mut plan) = (Memories::of(&part.model), Plan::default());
        let mut numbers_of_terms = FxHashMap::default();
        for (array, terms, numbers) in arrays {
            numbers_of_terms.extend(terms.iter().copied().zip(numbers));
            plan.cells.insert(memories.of_array(array), terms);
        }
        let abstraction = match Abstraction::new(&part.model, &memories, &plan) {
            Ok(abstraction) => abstraction,
            Err(TooLarge) => return None,
        };
        let stands_for = |(var, &leaf): (usize, &NodeBit)| {
            let address = Address::Number(0);
            let mut bit = ModelBit::of(&part, NodeBit { address, ..leaf })?;
            bit.address = match leaf.address {
                Address::Number(number) => number.into(),
                Address::Term(term) => numbers_of_terms[&term].clone(),
            };
            (!abstraction.next_inputs.contains(&var)).then_some(bit)
        };
        Some(View {
            leaves: (1..).zip(&abstraction.leaves).map(stands_for).collect(),
            trace: abstraction.trace(&part.model, &part.of_original(frames)),
            circuit: abstraction.circuit,
        })
    }
}
