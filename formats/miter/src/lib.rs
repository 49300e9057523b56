//! The *miter* of two designs or circuits: one circuit, whose bad states are where they differ.
//!
//! The two share their input ports, and each output port gives one bad state. What the old one
//! assumes is assumed, and what the new one assumes must follow from that.
//!
//! A register with no initial value, or an `x`, is a choice that a design leaves open. Where both
//! have one of the same name, they choose alike. So a proof shows that each run of one is a run of
//! the other. This crate is trusted: a certificate is about the miter.

mod join;
mod ports;
mod side;

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::PathBuf;

use vouch_circuits::{Circuit, Section};

use self::side::Side;
pub use self::side::Source;

/// Why two files cannot be compared. Its text names the place and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

/// Two designs or circuits as one.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Miter {
    /// Its outputs are those of both, and its latches' names start with `old.` and `new.`.
    pub circuit: Circuit,
    /// What each of its bad states stands for.
    pub differences: Vec<Difference>,
    /// What is taken for granted, each in words that can follow "assuming".
    pub assumptions: Vec<String>,
    /// The inputs and latches that may be a choice of one side alone, as variables of the circuit.
    pub lone_choices: BTreeSet<usize>,
    /// The latches of both that start alike, the old one first. The new one's own value in step 0
    /// is never read.
    pub twins: Vec<[usize; 2]>,
    /// An assumption that is not modelled, so that a run which is found may be ruled out.
    pub left_out: Option<String>,
    /// What reading them has to say.
    pub warnings: Vec<String>,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
    /// Nothing is compared before this step.
    pub first_compared_step: usize,
}

/// A way in which the two may differ.
#[derive(Debug)]
pub enum Difference {
    /// In this output. Each side's bits are these outputs of the miter, the lowest first.
    Output(String, [Range<usize>; 2]),
    /// The new one rules out, with this assumption, a run that the old one has.
    Assumption(String),
}

impl Miter {
    /// Reads both, and joins them.
    pub fn read(old: &Source, new: &Source) -> Result<Miter, Error> {
        let mut sides = [Side::read(old, false)?, Side::read(new, false)?];
        if !sides[0].steps_like(&sides[1]) {
            sides = [Side::read(old, true)?, Side::read(new, true)?];
        }
        let inputs = ports::pairs(&sides, Section::Input)?;
        let outputs = ports::pairs(&sides, Section::Output)?;
        if outputs.is_empty() {
            let [old, new] = sides.map(|side| side.name);
            return Err(Error(format!("{old} and {new} have no outputs to compare")));
        }
        Ok(join::miter(sides, &inputs, &outputs))
    }
}

/// A list that is short enough to be read.
fn some_of(mut names: Vec<String>) -> String {
    const MOST_NAMED: usize = 8;
    if names.len() > MOST_NAMED {
        let more = names.split_off(MOST_NAMED).len();
        names.push(format!("and {more} more"));
    }
    names.join(", ")
}
