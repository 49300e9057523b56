//! What the core asks of symbolic values.

use std::hash::Hash;

use vouch_programs::{Operator, Sort, Value};

use super::memory::{Reader, Resolved};

/// Makes values, and simplifies them in its own way.
pub trait Values: Sized {
    type Value: Copy + Eq + Hash;

    fn constant(&mut self, value: Value) -> Self::Value;

    /// Any operator that does not read memory.
    fn apply(&mut self, operator: Operator, operands: &[Self::Value]) -> Self::Value;

    fn as_truth(&self, value: Self::Value) -> Option<bool>;

    /// So many low bits are always 0.
    fn low_zeros(&mut self, value: Self::Value) -> u32;

    /// Of a value that can be stored.
    fn sort(&self, value: Self::Value) -> Sort;

    /// The pointer that is read from cells which different writes may have tagged.
    fn torn_pointer(reader: &mut Reader<Self>) -> Resolved<Self::Value>;
}
