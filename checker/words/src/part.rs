//! Some of the user's model, perhaps with more states, and the way back to it.

use rustc_hash::FxHashMap;
use vouch_circuits::Section;
use vouch_words::{Assignment, Builder, Frame, Kind, Model, Operand, Variable};

/// An input or a state of the user's model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Original {
    /// Among the inputs, or among the states.
    pub position: usize,
    /// Its number in the file.
    id: u64,
}

/// A state that keeps any first value, with the value that it must have when a property fails.
#[derive(Clone, Copy, Debug)]
pub struct Prophecy {
    pub state: Operand,
    pub instance: Operand,
}

#[derive(Debug)]
pub struct Part {
    /// Its variables are named as a witness circuit's must be.
    pub model: Model,
    originals: FxHashMap<Operand, Original>,
    prophecies: Vec<Prophecy>,
}

impl Part {
    /// What one of its inputs or states is in the user's model.
    pub fn original(&self, variable: Operand) -> Option<Original> {
        self.originals.get(&variable).copied()
    }

    /// A run of the part as one of the user's model.
    pub fn to_original(&self, mut frames: Vec<Frame>) -> Vec<Frame> {
        for Frame { states, inputs } in &mut frames {
            for (list, variables) in [(states, &self.model.states), (inputs, &self.model.inputs)] {
                list.retain_mut(|Assignment { position, .. }| {
                    let original = self.original(variables[*position].node());
                    original.map(|it| *position = it.position).is_some()
                });
            }
        }
        frames
    }

    /// The other way.
    pub fn of_original(&self, frames: &[Frame]) -> Vec<Frame> {
        let positions = |variables: &[Variable]| {
            let originals = variables.iter().map(|it| self.original(it.node()));
            let pairs = originals
                .zip(0..)
                .filter_map(|(it, own)| Some((it?.position, own)));
            FxHashMap::<usize, usize>::from_iter(pairs)
        };
        let positions = [&self.model.states, &self.model.inputs].map(|it| positions(it));
        let mut frames = frames.to_vec();
        for Frame { states, inputs } in &mut frames {
            for (list, positions) in [states, inputs].into_iter().zip(&positions) {
                list.retain_mut(|Assignment { position, .. }| {
                    positions
                        .get(position)
                        .map(|&own| *position = own)
                        .is_some()
                });
            }
        }
        frames
    }
}

/// A part in the making.
pub struct Draft {
    pub builder: Builder,
    /// By node of the model that was copied.
    images: Vec<Operand>,
    originals: FxHashMap<Operand, Original>,
    pub prophecies: Vec<Prophecy>,
    /// The lines of the part, each with its operands.
    pub conditions: Vec<(Section, Vec<Operand>)>,
}

impl Draft {
    /// A copy of the user's model, with no condition yet.
    pub fn of_model(model: &Model) -> Draft {
        Draft::copying(model, |node| {
            let (Kind::Input(position) | Kind::State(position)) = *model.kind(node) else {
                return None;
            };
            let id = model.variable(node)?.id;
            Some(Original { position, id })
        })
    }

    /// A copy of a part, with its constraints.
    pub fn of_part(part: &Part) -> Draft {
        let mut draft = Draft::copying(&part.model, |node| part.original(node));
        draft.prophecies = Vec::from_iter(part.prophecies.iter().map(|it| Prophecy {
            state: draft.image(it.state),
            instance: draft.image(it.instance),
        }));
        draft.keep(&part.model, Section::Constraint);
        draft
    }

    fn copying(model: &Model, original: impl Fn(Operand) -> Option<Original>) -> Draft {
        let (mut builder, mut originals) = (Builder::default(), FxHashMap::default());
        let images = copy_step(&mut builder, model, |builder, node| {
            let copy = match model.kind(node) {
                Kind::Input(_) => builder.input(model.sort(node)),
                _ => builder.state(model.sort(node)),
            };
            originals.extend(original(node).map(|original| (copy, original)));
            copy
        });
        for state in &model.states {
            let [init, next] = [state.init, state.next].map(|it| Some(image(&images, it?)));
            builder.define(image(&images, state.node()), init, next);
        }
        Draft {
            builder,
            images,
            originals,
            prophecies: Vec::new(),
            conditions: Vec::new(),
        }
    }

    /// The copy of a node.
    pub fn image(&self, node: Operand) -> Operand {
        image(&self.images, node)
    }

    /// Takes over a section of the model that was copied.
    pub fn keep(&mut self, model: &Model, section: Section) {
        for line in model.conditions(section) {
            let operands = line.iter().map(|&operand| self.image(operand)).collect();
            self.conditions.push((section, operands));
        }
    }

    pub fn add(&mut self, section: Section, bit: Operand) {
        self.conditions.push((section, vec![bit]));
    }

    /// What the conditions depend on. It also has the `terms`, which are renumbered for it.
    pub fn finish<'a>(self, terms: impl IntoIterator<Item = &'a mut Operand>) -> Part {
        let terms = Vec::from_iter(terms);
        let roots = (self.conditions.iter().flat_map(|(_, bits)| bits.clone()))
            .chain(terms.iter().map(|term| **term))
            .chain(
                self.prophecies
                    .iter()
                    .flat_map(|it| [it.state, it.instance]),
            );
        let name = |leaf| Some(format!("={}", self.originals.get(&leaf)?.id));
        let mut extract = self.builder.extract(roots, name);
        for (section, bits) in &self.conditions {
            extract.condition(*section, bits, None);
        }
        let mut prophecies = Vec::new();
        for Prophecy { state, instance } in self.prophecies {
            let position = extract.position(state).expect("it is a root");
            extract.output(instance, format!("instance:{position}"));
            let (state, instance) = (extract.node(state), extract.node(instance));
            prophecies.push(Prophecy { state, instance });
        }
        terms.into_iter().for_each(|it| *it = extract.node(*it));
        let kept = (self.originals.iter()).filter(|(leaf, _)| extract.position(**leaf).is_some());
        Part {
            originals: FxHashMap::from_iter(kept.map(|(&leaf, &it)| (extract.node(leaf), it))),
            prophecies,
            model: extract.finish().expect("a copy has no new cycle"),
        }
    }
}

/// The image of each node in one step of the model, where `leaf` gives those of the variables.
pub fn copy_step(
    builder: &mut Builder,
    model: &Model,
    mut leaf: impl FnMut(&mut Builder, Operand) -> Operand,
) -> Vec<Operand> {
    let (mut images, mut operands) = (vec![Builder::FALSE; model.node_count()], Vec::new());
    for node in model.nodes() {
        operands.clear();
        operands.extend(model.operands(node).iter().map(|&it| image(&images, it)));
        images[node.index()] = match model.variable(node) {
            Some(_) => leaf(builder, node),
            None => builder.copy(model, node, &operands),
        };
    }
    images
}

pub fn image(images: &[Operand], node: Operand) -> Operand {
    images[node.index()].negated_if(node.is_negated())
}

/// A new state that has the value of the step before.
pub fn delayed(builder: &mut Builder, value: Operand, init: Option<Operand>) -> Operand {
    let state = builder.state(builder.sort(value));
    builder.define(state, init, Some(value));
    state
}
