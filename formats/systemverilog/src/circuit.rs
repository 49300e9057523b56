//! The design bit by bit, with its names and places.

use std::collections::BTreeMap;

use num_bigint::BigUint;
use vouch_circuits::{Annotations, Builder, Circuit, Clock, Latch, Lit, Node, PropertyId, Section};
use vouch_source::printable;
use vouch_words::{Assignment, Digits, Frame, Layout, Model, Run, Sort};

use crate::design::{Core, Leaf};
use crate::{Design, Error, Verb};

/// A design's circuit, and the way back from its traces to the word-level model.
#[derive(Debug)]
pub struct Bits {
    /// It has all input ports, and what the properties and the output ports depend on.
    pub circuit: Circuit,
    /// How many inputs of the circuit are ports. In [`Design::bits`] they come first.
    pub ports: usize,
    /// Those that stand for cut signals, each with its signal's name.
    pub cuts: BTreeMap<usize, String>,
    /// What each input of the circuit stands for.
    inputs: Vec<Option<ModelBit>>,
    /// What each latch stands for.
    latches: Vec<Option<ModelBit>>,
    /// What gives each latch its value in step 0, if the trace does.
    starts: Vec<Option<ModelBit>>,
}

/// A bit of an input or a state of the whole model.
#[derive(Clone, Copy, Debug)]
struct ModelBit {
    is_state: bool,
    position: usize,
    sort: Sort,
    bit: usize,
}

/// An input or a latch of the circuit as it comes from the bit-blaster.
struct Named<'a> {
    lit: Lit,
    leaf: &'a Leaf,
    home: ModelBit,
}

impl Design {
    /// Makes the circuit, which a very large memory can prevent.
    pub fn bits(&self) -> Result<Bits, Error> {
        let too_large = |error: vouch_source::Error| {
            Error::Refused(format!("module {}: {}", self.top, error.cause))
        };
        let layout = self.core.model.layout().map_err(too_large)?;
        let mut raw = self.core.model.to_circuit().map_err(too_large)?;
        raw.outputs = (raw.bads).split_off(raw.bads.len() - self.core.outputs.len());
        let named = self.core.named(&layout, &raw);
        let starts = plain_resets(&mut raw);
        let cone = raw.cone(roots(&raw).collect());
        let is_kept =
            |each: &&Named| each.leaf.is_port || cone.binary_search(&each.lit.var()).is_ok();
        let mut kept: Vec<&Named> = named.iter().filter(is_kept).collect();
        kept.sort_by_cached_key(|each| each.rank());

        let (latches, inputs): (Vec<&Named>, Vec<_>) = kept.iter().partition(|it| it.home.is_state);
        let mut circuit = renumbered(&raw, &inputs, &latches);
        for (index, name) in self.core.outputs.iter().enumerate() {
            (circuit.symbols).insert((Section::Output, index), printable(name));
        }
        let start = |latch: &&Named| starts.get(&latch.lit).map(|lit| named[lit.var() - 1].home);
        let leaves = inputs
            .iter()
            .chain(&latches)
            .map(|it| Some((it.leaf, it.home)));
        Ok(self.describe(
            circuit,
            leaves.collect(),
            latches.iter().map(start).collect(),
        ))
    }

    /// The positions of the ports among the inputs of [`Design::model`].
    pub fn ports(&self) -> Vec<usize> {
        let ports = self.core.inputs.iter().filter(|leaf| leaf.is_port);
        ports.map(|leaf| leaf.position).collect()
    }

    /// Whether a property or an output depends on a signal that is cut.
    pub fn has_cuts(&self) -> bool {
        self.core.inputs.iter().any(|leaf| leaf.is_cut)
    }

    /// A circuit with the properties and assumptions, their names and places, but no logic.
    pub fn outline(&self) -> Circuit {
        let mut circuit = self.model.outline();
        self.annotate(&mut circuit, None);
        circuit
    }

    /// Names another circuit of [`Design::model`], which has all [ports](Design::ports). Each of its
    /// inputs and then latches may stand for a bit of that model: of a state or an input, at a
    /// position among those, and counted from bit 0 of address 0.
    pub fn bits_of(&self, circuit: Circuit, leaves: &[Option<(bool, usize, usize)>]) -> Bits {
        let by_position = [&self.core.inputs, &self.core.states]
            .map(|leaves| BTreeMap::from_iter(leaves.iter().map(|leaf| (leaf.position, leaf))));
        let find = |&(is_state, position, bit): &(bool, usize, usize)| {
            let variables = [&self.model.inputs, &self.model.states][usize::from(is_state)];
            let home = ModelBit {
                is_state,
                position,
                sort: self.model.sort_of(&variables[position]),
                bit,
            };
            Some((*by_position[usize::from(is_state)].get(&position)?, home))
        };
        let leaves = Vec::from_iter(leaves.iter().map(|leaf| find(leaf.as_ref()?)));
        let start = |index: usize| {
            let is_open = circuit.latches[index].reset == circuit.latch_lit(index);
            Some(leaves[circuit.inputs + index].filter(|_| is_open)?.1)
        };
        let starts = (0..circuit.latches.len()).map(start).collect();
        self.describe(circuit, leaves, starts)
    }

    /// Gives a circuit its symbols and comments, from what its inputs and then its latches stand for.
    fn describe(
        &self,
        mut circuit: Circuit,
        leaves: Vec<Option<(&Leaf, ModelBit)>>,
        starts: Vec<Option<ModelBit>>,
    ) -> Bits {
        let (inputs, latches) = leaves.split_at(circuit.inputs);
        let mut unnamed = (0..).map(|number| format!("$x[{number}]"));
        for (section, list) in [(Section::Input, inputs), (Section::Latch, latches)] {
            for (index, (leaf, home)) in (0..).zip(list).filter_map(|(at, it)| Some((at, (*it)?))) {
                let name = (leaf.label.as_ref()).map(|it| it.bit(home.bit, home.sort.is_array()));
                let name = name.or_else(|| unnamed.next()).unwrap_or_default();
                circuit.symbols.insert((section, index), printable(&name));
            }
        }
        let clock = self.core.clock.and_then(|clock| {
            let place = (self.core.inputs[clock.input].position, clock.bit);
            let is_clock = |it: &Option<(_, ModelBit)>| {
                it.is_some_and(|(_, home)| (home.position, home.bit) == place)
            };
            Some(Clock {
                input: inputs.iter().position(is_clock)?,
                rises: !clock.is_falling,
            })
        });
        self.annotate(&mut circuit, clock);
        let cut = |(index, input): (usize, &Option<(&Leaf, _)>)| {
            let (leaf, _) = input.filter(|(leaf, _)| leaf.is_cut)?;
            let name = leaf.label.as_ref()?.name.split("$read").next()?;
            Some((index, printable(name)))
        };
        let homes = |leaves: &[Option<(_, _)>]| leaves.iter().map(|it| Some((*it)?.1)).collect();
        Bits {
            circuit,
            ports: inputs.iter().flatten().filter(|it| it.0.is_port).count(),
            cuts: inputs.iter().enumerate().filter_map(cut).collect(),
            inputs: homes(inputs),
            latches: homes(latches),
            starts,
        }
    }

    fn annotate(&self, circuit: &mut Circuit, clock: Option<Clock>) {
        let mut annotations = Annotations {
            clock,
            ..Annotations::default()
        };
        let mut counts = BTreeMap::<Section, usize>::new();
        for property in &self.properties {
            let (section, count) = (
                property.section,
                counts.entry(property.section).or_default(),
            );
            let id = format!("{}{count}", section.letter());
            (circuit.symbols).insert((section, *count), property.name.clone());
            annotations.sources.insert(id, property.source.clone());
            if property.verb == Verb::Cover {
                annotations.covers.insert(PropertyId::Bad(*count));
            }
            *count += 1;
        }
        annotations.write(circuit);
    }
}

impl Bits {
    /// The latches' values in this step of a run of `model`, which is [`Design::model`], and the inputs'.
    pub fn values(&self, model: &Model, run: &Run) -> [Vec<Option<bool>>; 2] {
        let value = |home: &Option<ModelBit>| {
            let ModelBit {
                is_state,
                position,
                sort,
                bit,
            } = (*home)?;
            let variable = &[&model.inputs, &model.states][usize::from(is_state)][position];
            let word = run.element_of(variable.node(), &(bit / sort.width).into());
            Some(word.bit((bit % sort.width) as u64))
        };
        [&self.latches, &self.inputs].map(|homes| homes.iter().map(value).collect())
    }

    /// A trace of the circuit as one of [`Design::model`], for [`vouch_words::Run`]. It takes the
    /// latches' values in step 0, and the inputs' values in each step.
    ///
    /// # Panics
    /// If `steps` is empty.
    pub fn frames(&self, latches: &[bool], steps: &[Vec<bool>]) -> Vec<Frame> {
        self.frames_with(self.starts.iter().copied(), latches, steps)
    }

    /// The same for a run from any state, on a model whose states have no `init`.
    pub fn frames_from_any_state(&self, latches: &[bool], steps: &[Vec<bool>]) -> Vec<Frame> {
        self.frames_with(self.latches.iter().copied(), latches, steps)
    }

    fn frames_with(
        &self,
        starts: impl Iterator<Item = Option<ModelBit>>,
        latches: &[bool],
        steps: &[Vec<bool>],
    ) -> Vec<Frame> {
        let mut ones: Vec<Vec<ModelBit>> = (steps.iter())
            .map(|inputs| {
                self.inputs
                    .iter()
                    .zip(inputs)
                    .filter(|(_, is_set)| **is_set)
            })
            .map(|set| set.filter_map(|(&home, _)| home).collect())
            .collect();
        let starts = starts.zip(latches);
        ones[0].extend(starts.filter_map(|(home, &is_set)| home.filter(|_| is_set)));
        ones.iter().map(|ones| frame(ones)).collect()
    }
}

/// The step in which just these bits are 1.
fn frame(ones: &[ModelBit]) -> Frame {
    let mut words = BTreeMap::new();
    for one in ones {
        let key = (one.is_state, one.position, one.bit / one.sort.width);
        let (_, word) = words.entry(key).or_insert((one.sort, BigUint::ZERO));
        word.set_bit((one.bit % one.sort.width) as u64, true);
    }
    let mut frame = Frame::default();
    for ((is_state, position, address), (sort, word)) in words {
        let digits = |number, count| Digits { number, count };
        let list = if is_state {
            &mut frame.states
        } else {
            &mut frame.inputs
        };
        list.push(Assignment {
            line: 0,
            position,
            address: sort
                .is_array()
                .then(|| digits(address.into(), sort.address)),
            value: digits(word, sort.width),
        });
    }
    frame
}

impl Core {
    /// The inputs and then the latches. Every state has a next value, and so no inputs.
    fn named(&self, layout: &Layout, raw: &Circuit) -> Vec<Named<'_>> {
        let input_bits = layout.inputs.iter().map(|range| range.len());
        let state_bits =
            (layout.states.iter()).map(|it| it.latches.clone().map_or(0, |it| it.len()));
        let variables = self.model.inputs.iter().chain(&self.model.states);
        let leaves = self.inputs.iter().chain(&self.states);
        let mut named = Vec::new();
        for ((variable, leaf), bits) in variables.zip(leaves).zip(input_bits.chain(state_bits)) {
            for bit in 0..bits {
                let home = ModelBit {
                    is_state: named.len() >= raw.inputs,
                    position: leaf.position,
                    sort: self.model.sort_of(variable),
                    bit,
                };
                let lit = Lit::positive(1 + named.len());
                named.push(Named { lit, leaf, home });
            }
        }
        named
    }
}

impl<'a> Named<'a> {
    /// Ports stay in their order. The rest go by name, the design's own names first.
    fn rank(&self) -> impl Ord + use<'a> {
        let name = self.leaf.label.as_ref().map(|label| {
            let bit = label.offset + self.home.bit;
            (
                &label.name[..],
                label.shape.indices(bit, self.home.sort.is_array()),
            )
        });
        let is_generated = name.as_ref().is_none_or(|(name, _)| name.contains('$'));
        (!self.leaf.is_port).then_some((is_generated, name))
    }
}

/// Where a word starts partly known, the model takes the rest from an input that nothing else
/// reads, or from a constant array. This makes those latches uninitialised or gives them the
/// constant, and returns for each uninitialised latch the leaf that has its value in the model.
fn plain_resets(circuit: &mut Circuit) -> BTreeMap<Lit, Lit> {
    let mut readers = vec![0; circuit.var_count()];
    let of_latches = circuit.latches.iter().flat_map(|it| [it.next, it.reset]);
    for lit in (roots(circuit).chain(of_latches)).chain(circuit.gates.iter().flatten().copied()) {
        readers[lit.var()] += 1;
    }
    let mut starts = BTreeMap::new();
    for index in 0..circuit.latches.len() {
        let (own, reset) = (circuit.latch_lit(index), circuit.latches[index].reset);
        match circuit.node(reset.var()) {
            Node::Input(_) if readers[reset.var()] > 1 || reset.is_negated() => {}
            Node::Latch(other) if reset != own => {
                let source = circuit.latches[other].reset;
                if source.var() == 0 {
                    circuit.latches[index].reset = source ^ reset.is_negated();
                }
            }
            Node::Input(_) | Node::Latch(_) => {
                circuit.latches[index].reset = own;
                starts.insert(own, reset);
            }
            _ => {}
        }
    }
    starts
}

fn roots(circuit: &Circuit) -> impl Iterator<Item = Lit> {
    let lists = [
        &circuit.outputs,
        &circuit.bads,
        &circuit.constraints,
        &circuit.fairness,
    ];
    lists.into_iter().chain(&circuit.justice).flatten().copied()
}

/// The same circuit with only these inputs and latches, in this order, and no symbols.
fn renumbered(raw: &Circuit, inputs: &[&Named], latches: &[&Named]) -> Circuit {
    let mut builder = Builder::new(1 + raw.inputs + raw.latches.len());
    for (index, &[left, right]) in raw.gates.iter().enumerate() {
        let gate = builder.and(left, right);
        assert_eq!(
            gate,
            raw.gate_lit(index),
            "the bit-blaster makes no needless gate"
        );
    }
    let latch = |each: &&Named| -> Latch { raw.latches[each.lit.var() - 1 - raw.inputs] };
    let outline = Circuit {
        inputs: inputs.len(),
        latches: latches.iter().map(latch).collect(),
        outputs: raw.outputs.clone(),
        bads: raw.bads.clone(),
        constraints: raw.constraints.clone(),
        justice: raw.justice.clone(),
        fairness: raw.fairness.clone(),
        ..Circuit::default()
    };
    builder.finish(outline, inputs.iter().chain(latches).map(|each| each.lit))
}
