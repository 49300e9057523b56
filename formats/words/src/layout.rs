//! Where the bits of each input and state go in the circuit.
//!
//! Stored proofs and AIGER traces refer to these positions, so they must never change.

use std::ops::Range;

use vouch_source::{Error, Place};

use super::{Model, Variable};

/// The most bits of one array that are expanded.
const MAX_ARRAY_BITS: usize = 1 << 20;
/// The most bits of all inputs and states together.
const MAX_TOTAL_BITS: usize = 1 << 22;
/// The most bytes of their names together, of which every bit has a copy.
const MAX_NAME_BYTES: usize = 1 << 29;

/// Each range lists a word from its least significant bit, and an array from address 0.
#[derive(Default)]
pub struct Layout {
    pub input_count: usize,
    pub latch_count: usize,
    pub inputs: Vec<Range<usize>>,
    pub states: Vec<Home>,
}

/// A state has latches unless it has neither `init` nor `next`, and inputs if it has no `next`.
/// With both, the inputs give the latches their next values.
pub struct Home {
    pub latches: Option<Range<usize>>,
    pub inputs: Option<Range<usize>>,
}

impl Model {
    pub fn layout(&self) -> Result<Layout, Error> {
        self.check_bit_counts()?;
        let take = |count: &mut usize, variable: &Variable| {
            let start = *count;
            *count += self.sort_of(variable).bits();
            start..*count
        };
        let mut layout = Layout::default();
        for input in &self.inputs {
            layout.inputs.push(take(&mut layout.input_count, input));
        }
        for state in &self.states {
            let is_stored = state.init.is_some() || state.next.is_some();
            layout.states.push(Home {
                latches: is_stored.then(|| take(&mut layout.latch_count, state)),
                inputs: (state.next.is_none()).then(|| take(&mut layout.input_count, state)),
            });
        }
        Ok(layout)
    }

    fn check_bit_counts(&self) -> Result<(), Error> {
        let (mut total, mut name_bytes) = (0, 0_usize);
        for variable in self.inputs.iter().chain(&self.states) {
            let node = &self.nodes[variable.node];
            let name_length = variable.name.as_ref().map_or(0, String::len);
            name_bytes = name_bytes.saturating_add(name_length.saturating_mul(node.sort.bits()));
            let cause = if node.sort.bits() > MAX_ARRAY_BITS {
                format!(
                    "an array of 2^{} elements of {} bits exceeds the limit of {MAX_ARRAY_BITS} bits for expanding one",
                    node.sort.address, node.sort.width
                )
            } else if total + node.sort.bits() > MAX_TOTAL_BITS {
                format!("the inputs and states together exceed the limit of {MAX_TOTAL_BITS} bits")
            } else if name_bytes > MAX_NAME_BYTES {
                format!("the names of the bits together exceed the limit of {MAX_NAME_BYTES} bytes")
            } else {
                total += node.sort.bits();
                continue;
            };
            return Err(Error::new(Place::Line(node.line), cause));
        }
        Ok(())
    }
}
