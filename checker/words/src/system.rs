//! A word-level model as the circuit engines search it: a circuit, and the theory of what that hides.

use std::collections::BTreeSet;

use vouch_circuit_engines::{
    InductionCounterexample, Lemmas, Replayed, Revealed, Settings, Theory,
};
use vouch_circuits::{Circuit, MAX_VARIABLES, Section};
use vouch_evidence::circuits::{Invariant, Trace};
use vouch_runtime::Monitor;
use vouch_words::{Frame, Kind, Model, Operand, Operator};

use crate::abstraction::{Abstraction, Plan, TooLarge, is_costly};
use crate::lemmas::Instances;
use crate::memories::Memories;
use crate::part::{Draft, Part};
use crate::runs::{Start, replay};
use crate::view::ModelBit;
use crate::{reveal, witness};

/// Whether the bad states and constraints depend on a memory that is better left an array.
pub fn hides_memory(model: &Model) -> bool {
    let cone = cone(model);
    let large = Memories::of(model).large(model, |node| cone[node.index()]);
    !large.is_empty()
}

/// The same for multipliers and dividers, unless the rest is too large for an abstraction. A plain
/// circuit may still fit then, since it has only the bits of a shift that are read.
pub fn hides_arithmetic(model: &Model) -> bool {
    let cone = cone(model);
    let needed = model.nodes().filter(|node| cone[node.index()]);
    let (costly, rest): (Vec<_>, Vec<_>) = needed.partition(|&node| is_costly(model, node));
    let size = (rest.iter().map(|&node| model.most_gates(node))).fold(0, u64::saturating_add);
    !costly.is_empty() && size <= MAX_VARIABLES as u64
}

fn cone(model: &Model) -> Vec<bool> {
    model.cone(
        [Section::Bad, Section::Constraint]
            .map(|it| model.bits(it))
            .concat(),
    )
}

/// Some bad states of a model, ready to be searched.
#[derive(Debug)]
pub struct System {
    pub(crate) part: Part,
    pub(crate) memories: Memories,
    pub(crate) abstraction: Abstraction,
    /// By node, the probe of its lowest bit if the theory needs it.
    first_probes: Vec<Option<usize>>,
    /// By probe.
    probed: Vec<Operand>,
}

impl System {
    /// The model's bad states with the `checked` indices, in that order, where the `assumed` ones are
    /// not reached. The error says that the model is too large.
    pub fn new(model: &Model, checked: &[usize], assumed: &[usize]) -> Result<System, String> {
        let (mut draft, bads) = (Draft::of_model(model), model.bits(Section::Bad));
        draft.keep(model, Section::Constraint);
        (checked.iter()).for_each(|&at| draft.add(Section::Bad, draft.image(bads[at])));
        (assumed.iter()).for_each(|&at| draft.add(Section::Constraint, !draft.image(bads[at])));
        let part = draft.finish([]);
        let (model, memories) = (&part.model, Memories::of(&part.model));
        let large = memories.large(model, |_| true);
        let plan = Plan {
            cells: large.iter().map(|&memory| (memory, Vec::new())).collect(),
            hides_arithmetic: true,
        };
        let mut abstraction = Abstraction::new(model, &memories, &plan).map_err(|TooLarge| {
            format!("the model is too large: it could exceed the limit of {MAX_VARIABLES} gates")
        })?;
        let mut wanted = BTreeSet::new();
        for node in model.nodes() {
            if abstraction.is_hidden(node) || large.contains(&memories.of_array(node)) {
                let init = model.variable(node).and_then(|it| it.init);
                let related = model.operands(node).iter().copied().chain([node]);
                wanted.extend(related.chain(init).map(Operand::plain));
            }
        }
        let (mut first_probes, mut probed) = (vec![None; model.node_count()], Vec::new());
        for node in wanted {
            let word = abstraction.word(node).to_vec();
            first_probes[node.index()] = Some(probed.len());
            probed.resize(probed.len() + word.len(), node);
            abstraction.circuit.outputs.extend(word);
        }
        Ok(System {
            part,
            memories,
            abstraction,
            first_probes,
            probed,
        })
    }

    /// The circuit to search, with this as its theory. Its outputs are the theory's probes.
    pub fn circuit(&self) -> &Circuit {
        &self.abstraction.circuit
    }

    /// Gives the circuit the symbols and comments of one with the same conditions and no logic.
    pub fn name_as(&mut self, outline: &Circuit) {
        let circuit = &mut self.abstraction.circuit;
        (circuit.symbols, circuit.comments) = (outline.symbols.clone(), outline.comments.clone());
    }

    /// A counterexample to induction as a run of the user's model from any state, and the bits whose
    /// first values matter.
    pub fn explain(&self, found: &InductionCounterexample) -> (Vec<Frame>, Vec<ModelBit>) {
        let (model, abstraction) = (self.model(), &self.abstraction);
        let frames = abstraction.frames(model, &found.trace, &found.arrays, Start::AnyState);
        let latches = &abstraction.leaves[abstraction.circuit.inputs..];
        let bits = (found.latches.iter()).filter_map(|&at| ModelBit::of(&self.part, latches[at]));
        (self.part.to_original(frames), bits.collect())
    }

    pub(crate) fn model(&self) -> &Model {
        &self.part.model
    }

    /// The probes of a bit-vector that the theory needs, as if it were not negated.
    pub(crate) fn probes(&self, node: Operand) -> std::ops::Range<usize> {
        let first = self.first_probes[node.index()].expect("the node is probed");
        first..first + self.model().sort(node).width
    }

    pub(crate) fn probed(&self, probe: usize) -> Operand {
        self.probed[probe]
    }

    /// The operator and operands of a node that is no variable and no constant.
    pub(crate) fn application(&self, node: Operand) -> Option<(Operator, &[Operand])> {
        match *self.model().kind(node) {
            Kind::Apply(operator) => Some((operator, self.model().operands(node))),
            _ => None,
        }
    }
}

impl Theory for System {
    fn is_result(&self, probe: usize) -> bool {
        self.abstraction.is_hidden(self.probed[probe])
    }

    fn lemmas(&self) -> Box<dyn Lemmas + '_> {
        Box::new(Instances::new(self))
    }

    fn replay(&self, trace: &Trace, arrays: &[Frame]) -> Replayed {
        let frames = (self.abstraction).frames(self.model(), trace, arrays, Start::Reset);
        let Replayed { frames, failures } = replay(self.model(), frames);
        let frames = self.part.to_original(frames);
        Replayed { frames, failures }
    }

    fn witness(&self, bads: &[usize], invariant: &Invariant, k: usize) -> Model {
        let all = self.model().bits(Section::Bad);
        let bads = Vec::from_iter(bads.iter().map(|&bad| all[bad]));
        witness::of(&self.part, &self.abstraction, &bads, invariant, k)
    }

    fn reveal(&self, bads: &[usize], settings: &Settings, monitor: &Monitor) -> Revealed {
        reveal::search(self, bads, settings, monitor)
    }
}
