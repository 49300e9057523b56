//! What one run of a process does.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;

use vouch_sva::syntax::{Assertion, Sequence};
use vouch_words::Operand;

use crate::graph::Pieces;
use crate::tree::{Place, SignalId, Title};

pub type Store = BTreeMap<(SignalId, Layer), Rc<Pieces>>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    /// Assigned by `=`, which later statements see.
    Blocking,
    /// Assigned by `<=`, which takes effect after all of those.
    Nonblocking,
    /// The bits that a continuous assignment makes `z`.
    Floating,
}

#[derive(Default)]
pub struct Effects {
    /// One for each event that the process waits for.
    pub waits: Vec<Wait>,
    pub store: Store,
    /// The writes to memories, in the order of their execution.
    pub ports: Vec<Port>,
    /// For a combinational process, the wire that it reads in place of each signal that it assigns
    /// but may not have assigned yet.
    pub earlier: BTreeMap<SignalId, Operand>,
    /// The conditions of its branches.
    pub tested: Vec<Operand>,
    pub checks: Vec<Executed>,
    pub skipped: Vec<Skipped>,
    /// Each follows those that its value depends on.
    pub pasts: Vec<Past>,
    /// The same.
    pub end_points: Vec<EndPoint>,
    /// The wire of each sampled value among values that are not, with its definition.
    pub sampled: Vec<(Operand, Operand)>,
    /// Those that `$readmem` has read.
    pub files: Vec<PathBuf>,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Wait {
    /// The bits whose rising edges count, or the value whose changes do.
    pub levels: Vec<Operand>,
    /// What follows `iff`.
    pub gate: Operand,
}

/// A write to some bits of one word of a memory.
#[derive(Clone)]
pub struct Port {
    pub memory: SignalId,
    pub layer: Layer,
    pub enable: Operand,
    pub address: Operand,
    pub bits: Range<usize>,
    pub value: Operand,
}

/// One execution of an assertion, an assumption or a cover.
pub struct Executed {
    pub title: Title,
    pub place: Place,
    pub is_reached: Operand,
    pub holds: Operand,
    pub is_eventual: bool,
    pub is_sampled: bool,
    /// If it needs a monitor. That then says whether it holds.
    pub temporal: Option<Temporal>,
}

pub struct Temporal {
    pub assertion: Assertion,
    pub sampled: Sampled,
}

/// What the numbers in a property or a sequence stand for.
pub struct Sampled {
    pub values: Vec<Operand>,
    /// None is the process's.
    pub clocks: Vec<Option<Wait>>,
    /// The leaves that the values read for the local variables.
    pub locals: Vec<Operand>,
    /// Whether it has no clock, and so takes each step for a tick.
    pub lacks_clock: bool,
    pub futures: Vec<Future>,
}

/// A leaf that stands for what `value` will be at the next tick of the global clock.
#[derive(Clone)]
pub struct Future {
    pub leaf: Operand,
    pub value: Operand,
    pub clock: Option<Wait>,
}

/// A wire that is to say whether a match of the sequence ends.
pub struct EndPoint {
    pub wire: Operand,
    pub name: String,
    pub place: Place,
    pub sequence: Sequence,
    pub sampled: Sampled,
}

/// One that is not modelled.
pub struct Skipped {
    pub title: Title,
    pub place: Place,
    pub reason: String,
}

/// A wire that is to have the value that `value` had at the last edge at which `enable` held.
pub struct Past {
    pub wire: Operand,
    pub name: String,
    pub value: Operand,
    pub enable: Operand,
    /// Its value until then, unless it may have any.
    pub start: Option<Operand>,
    /// If it is not the process's.
    pub clock: Option<Wait>,
}

impl Effects {
    /// Every value that leaves the process.
    pub fn results(&self) -> Vec<Operand> {
        let pieces = self.store.values().flat_map(|pieces| pieces.iter());
        let of_pieces = pieces.flat_map(|(_, piece)| [piece.value, piece.is_assigned]);
        let of_ports = self
            .ports
            .iter()
            .flat_map(|it| [it.enable, it.address, it.value]);
        let immediate = self.checks.iter().filter(|check| !check.is_sampled);
        let of_checks = immediate.flat_map(|it| [it.is_reached, it.holds]);
        of_pieces.chain(of_ports).chain(of_checks).collect()
    }
}
