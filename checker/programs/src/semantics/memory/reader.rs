//! One read, and what it can be put together from.

use rustc_hash::FxHashMap;
use vouch_programs::{Operator, Sort, Value};

use super::{BYTE, LayerId, Read};
use crate::semantics::Values;

/// The error is a read to resolve first. That keeps a long chain of writes off the stack.
pub type Resolved<V> = Result<V, Read<V>>;

pub struct Reader<'a, D: Values> {
    pub values: &'a mut D,
    pub read: Read<D::Value>,
    pub(super) known: &'a FxHashMap<Read<D::Value>, D::Value>,
    pub(super) pointer_bits: u32,
}

impl<D: Values> Reader<'_, D> {
    pub fn get(&self, layer: LayerId, operator: Operator, pointer: D::Value) -> Resolved<D::Value> {
        let read = Read {
            layer,
            operator,
            pointer,
        };
        self.known.get(&read).copied().ok_or(read)
    }

    /// The same read of another layer.
    pub fn below(&self, layer: LayerId) -> Resolved<D::Value> {
        self.get(layer, self.read.operator, self.read.pointer)
    }

    /// Resolves only the branches that the condition leaves open.
    pub fn choose(
        &mut self,
        condition: D::Value,
        then: impl FnOnce(&mut Self) -> Resolved<D::Value>,
        otherwise: impl FnOnce(&mut Self) -> Resolved<D::Value>,
    ) -> Resolved<D::Value> {
        match self.values.as_truth(condition) {
            Some(true) => then(self),
            Some(false) => otherwise(self),
            None => {
                let operands = [condition, then(self)?, otherwise(self)?];
                Ok(self.values.apply(Operator::IfThenElse, &operands))
            }
        }
    }

    /// Of the result.
    pub fn sort(&self) -> Sort {
        match self.read.operator {
            Operator::Load(sort) => sort,
            Operator::Size => Sort::Bits(self.pointer_bits),
            _ => Sort::Bool,
        }
    }

    pub fn zero(&mut self) -> D::Value {
        self.values.constant(Value::zero(self.sort()))
    }

    pub(super) fn number(&mut self, number: u32) -> D::Value {
        (self.values).constant(Value::bits(self.pointer_bits, number.into()))
    }

    /// The pointer that is read from cells whose tags are 0 or differ.
    pub fn untagged(&mut self) -> Resolved<D::Value> {
        let bits = Operator::Load(Sort::Bits(8 * self.read.cells()));
        let offset = self.get(self.read.layer, bits, self.read.pointer)?;
        let null = self.zero();
        Ok(self.values.apply(Operator::Advance, &[null, offset]))
    }

    /// What the operator reads at each of the cells.
    pub fn each_cell(&mut self, operator: Operator) -> Result<Vec<D::Value>, Read<D::Value>> {
        let cells = self.read.cells();
        let cell = |at| {
            let distance = self.number(at);
            let cell = (self.values).apply(Operator::Advance, &[self.read.pointer, distance]);
            self.get(self.read.layer, operator, cell)
        };
        (0..cells).map(cell).collect()
    }

    /// For a read of several cells.
    pub fn cell_by_cell(&mut self) -> Resolved<D::Value> {
        let (single, combine) = match self.sort() {
            Sort::Pointer(_) => return D::torn_pointer(self),
            Sort::Bool => (Operator::HoldsPointer(1), Operator::Or),
            _ => (BYTE, Operator::Concatenate),
        };
        let cells = self.each_cell(single)?.into_iter();
        let all = cells.reduce(|low, high| self.values.apply(combine, &[high, low]));
        Ok(all.expect("there are several"))
    }
}

impl<V> Read<V> {
    /// How many it looks at: none if it asks about the object.
    pub fn cells(&self) -> u32 {
        match self.operator {
            Operator::HoldsPointer(cells) => cells,
            Operator::Load(sort) => sort.bytes().expect("what is loaded takes cells"),
            _ => 0,
        }
    }
}
