//! A design that has been read.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use vouch_circuits::Section;
use vouch_words::{Model, Operand};

use crate::{Boundary, Move, Shape};

/// A design as a transition system, with its names and places.
#[derive(Debug)]
#[non_exhaustive]
pub struct Design {
    /// The name of the top module.
    pub top: String,
    /// All of the design, with its properties and assumptions. Memories are arrays.
    pub model: Model,
    /// Whether a step is one cycle of the only clock. If not, every clock is an ordinary signal,
    /// and a register changes in the step in which its clock shows the edge.
    pub steps_are_cycles: bool,
    /// What the model's conditions stand for, in their order.
    pub properties: Vec<Property>,
    /// The statements that are not in the model. If one is an assumption, the model has runs that
    /// the design rules out: a proof still holds, but a trace shows nothing.
    pub unchecked: Vec<Unchecked>,
    /// Every net and static variable at every level, in the order of elaboration.
    pub signals: Vec<Signal>,
    /// Every file that was read: sources, included files, memories' contents and lists.
    pub files: Vec<PathBuf>,
    /// What is legal but likely a mistake. A healthy design has none.
    pub warnings: Vec<String>,
    /// What the options and the script take for granted, each to follow the word "assuming".
    pub assumptions: Vec<String>,
    /// Nothing is checked before this step.
    pub first_checked_step: usize,
    /// What a simulator needs to run it.
    pub boundary: Boundary,
    pub(crate) core: Core,
}

/// What a statement asks for. `restrict` counts as `assume`.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, Serialize)]
#[allow(missing_docs)]
pub enum Verb {
    Assert,
    Assume,
    Cover,
}

/// An assertion, an assumption or a cover.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Property {
    /// Its label with its path, or else like `core.assert@alu.sv:42`.
    pub name: String,
    /// `file:line`.
    pub source: String,
    /// What it asks for.
    pub verb: Verb,
    /// Where it is in the model. A cover is a bad state that is meant to be reached.
    pub section: Section,
    /// Whether it counts one step after the one whose values its clock samples.
    pub is_late: bool,
    /// Whether the options have made it, and no statement in the sources.
    pub is_control: bool,
    /// For a concurrent assertion or cover: how its attempts go on, with bits of [`Design::model`].
    pub moves: Vec<Move>,
    /// Whether it takes those a step late, since it reads `$future_gclk` or its kin.
    pub looks_ahead: bool,
}

/// A statement that gets no verdict.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Unchecked {
    /// As for a [`Property`].
    pub name: String,
    /// `file:line`.
    pub source: String,
    /// What it asks for.
    pub verb: Verb,
    /// Why it is not in the model.
    pub reason: String,
}

/// A net or a variable.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Signal {
    /// Its path from below the top module, such as `core.alu.sum`.
    pub name: String,
    /// Its declared ranges.
    pub shape: Shape,
    /// Whether its node is an array.
    pub is_memory: bool,
    /// Its value in [`Design::model`].
    pub node: Operand,
}

/// The part of the model that the circuit is made of: what the properties and outputs depend on.
#[derive(Debug)]
pub(crate) struct Core {
    /// Its last bad states are the bits of the outputs.
    pub model: Model,
    pub outputs: Vec<String>,
    pub inputs: Vec<Leaf>,
    pub states: Vec<Leaf>,
    pub clock: Option<ClockPort>,
}

/// An input or a state of the core.
#[derive(Debug)]
pub(crate) struct Leaf {
    /// None for an `x`.
    pub label: Option<Label>,
    pub is_port: bool,
    pub is_cut: bool,
    /// Among the inputs or states of the whole model.
    pub position: usize,
}

/// The name of some bits of a signal, from `offset` upwards.
#[derive(Clone, Debug)]
pub(crate) struct Label {
    pub name: String,
    pub shape: Shape,
    pub offset: usize,
}

impl Label {
    pub fn new(name: impl Into<String>, width: usize) -> Label {
        Label {
            name: name.into(),
            shape: Shape::vector(width),
            offset: 0,
        }
    }

    /// The same bits of a signal that goes with this one, such as `count$stale`.
    pub fn with_suffix(&self, suffix: &str) -> Label {
        let name = format!("{}${suffix}", self.name);
        Label {
            name,
            ..self.clone()
        }
    }

    /// Such as `table[3][0]`.
    pub fn bit(&self, bit: usize, is_memory: bool) -> String {
        let indices = self.shape.indices(self.offset + bit, is_memory).into_iter();
        indices.fold(self.name.clone(), |name, index| format!("{name}[{index}]"))
    }
}

/// The bit of an input whose edge makes a step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ClockPort {
    /// Among the core's inputs.
    pub input: usize,
    pub bit: usize,
    pub is_falling: bool,
}
