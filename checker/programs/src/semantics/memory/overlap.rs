//! What a read sees of a write: all of its cells, some of them, or none.

use vouch_programs::{Operator, Sign, Sort, Value};

use super::{CELL, LayerId, Reader, Resolved, Write};
use crate::semantics::Values;

const BELOW: Operator = Operator::Less(Sign::Unsigned);

impl<D: Values> Reader<'_, D> {
    pub(super) fn after_write(
        &mut self,
        layers @ [below, _]: [LayerId; 2],
        target: D::Value,
        write: Write<D::Value>,
    ) -> Resolved<D::Value> {
        if self.read.cells() == 0 {
            return self.below(below);
        }
        let same = self.apply(Operator::SameObject, [self.read.pointer, target]);
        let overwritten = |this: &mut Self| this.overwritten(layers, target, write);
        self.choose(same, overwritten, |this| this.below(below))
    }

    fn apply<const N: usize>(&mut self, operator: Operator, operands: [D::Value; N]) -> D::Value {
        self.values.apply(operator, &operands)
    }

    fn bytes(&self, value: D::Value) -> u32 {
        (self.values.sort(value).bytes()).expect("what is stored takes cells")
    }

    /// A read of cells in the object that was written to.
    fn overwritten(
        &mut self,
        [below, source]: [LayerId; 2],
        target: D::Value,
        write: Write<D::Value>,
    ) -> Resolved<D::Value> {
        use Operator::*;
        let cells = self.read.cells();
        let [here, there] = [self.read.pointer, target].map(|it| self.apply(Offset, [it]));
        let length = match write {
            Write::Fill { length, .. } | Write::Copy { length, .. } => length,
            Write::Store(value) if cells == 1 => return self.cell(below, [here, there], value),
            Write::Store(value) => self.number(self.bytes(value)),
        };
        let count = self.number(cells);
        let mut is_multiple = |it| self.values.low_zeros(it) >= cells.ilog2();
        // Aligned cells are all among those written, or none is.
        let is_aligned = cells.is_power_of_two()
            && is_multiple(length)
            && (is_multiple(here) && is_multiple(there) || {
                let ahead = self.apply(Subtract, [here, there]);
                self.values.low_zeros(ahead) >= cells.ilog2()
            });
        let unchanged = |this: &mut Self| this.below(below);
        let inside = |this: &mut Self| this.inside(source, [here, there], write);
        if is_aligned && length == count {
            let level = self.apply(Equal, [here, there]);
            return self.choose(level, inside, unchanged);
        }
        let ahead = self.apply(Subtract, [here, there]);
        let starts_inside = self.apply(BELOW, [ahead, length]);
        if is_aligned {
            return self.choose(starts_inside, inside, unchanged);
        }
        let is_inside = if length == count {
            self.apply(Equal, [here, there])
        } else {
            let room = self.apply(Subtract, [length, ahead]);
            let ends_inside = self.apply(LessOrEqual(Sign::Unsigned), [count, room]);
            self.apply(And, [starts_inside, ends_inside])
        };
        let (behind, zero) = (self.apply(Subtract, [there, here]), self.number(0));
        let reaches = [[behind, count], [zero, length]].map(|it| self.apply(BELOW, it));
        let reaches = self.apply(And, reaches);
        let overlaps = self.apply(Or, [starts_inside, reaches]);
        self.choose(is_inside, inside, |this| {
            this.choose(overlaps, |this| this.straddling(write), unchanged)
        })
    }

    /// One cell, which may be any of a stored value's.
    fn cell(
        &mut self,
        below: LayerId,
        [here, there]: [D::Value; 2],
        value: D::Value,
    ) -> Resolved<D::Value> {
        let mut open = Vec::new();
        for at in 0..self.bytes(value) {
            let distance = self.number(at);
            let place = self.apply(Operator::Add, [there, distance]);
            let is_here = self.apply(Operator::Equal, [here, place]);
            match self.values.as_truth(is_here) {
                Some(true) => return Ok(self.cell_of(value, at)),
                Some(false) => {}
                None => open.push((is_here, at)),
            }
        }
        let below = self.below(below)?;
        Ok(open.into_iter().fold(below, |rest, (is_here, at)| {
            let cell = self.cell_of(value, at);
            self.apply(Operator::IfThenElse, [is_here, cell, rest])
        }))
    }

    fn cell_of(&mut self, value: D::Value, at: u32) -> D::Value {
        let bits = match (self.read.operator, self.values.sort(value)) {
            (Operator::HoldsPointer(_), _) => return self.is_tagged(value),
            (operator, Sort::Pointer(_)) if operator != CELL => {
                self.apply(Operator::Offset, [value])
            }
            _ => value,
        };
        let (low, width) = (8 * at, 8);
        self.apply(Operator::Extract { low, width }, [bits])
    }

    fn is_tagged(&mut self, value: D::Value) -> D::Value {
        let sort @ Sort::Pointer(_) = self.values.sort(value) else {
            return self.zero();
        };
        let null = self.values.constant(Value::zero(sort));
        let is_untagged = self.apply(Operator::SameObject, [value, null]);
        self.apply(Operator::Not, [is_untagged])
    }

    /// All the cells are among those written.
    fn inside(
        &mut self,
        source: LayerId,
        [here, there]: [D::Value; 2],
        write: Write<D::Value>,
    ) -> Resolved<D::Value> {
        let value = match write {
            Write::Copy { from, .. } => {
                let ahead = self.apply(Operator::Subtract, [here, there]);
                let from = self.apply(Operator::Advance, [from, ahead]);
                return self.get(source, self.read.operator, from);
            }
            Write::Store(value) | Write::Fill { byte: value, .. } => value,
        };
        match (self.sort(), self.values.sort(value)) {
            (Sort::Bool, _) => Ok(self.is_tagged(value)),
            (read, stored) if read == stored => Ok(value),
            (Sort::Bits(read), Sort::Pointer(stored)) if read == stored => {
                Ok(self.apply(Operator::Offset, [value]))
            }
            (Sort::Pointer(read), Sort::Bits(stored)) if read == stored => {
                let null = self.zero();
                Ok(self.apply(Operator::Advance, [null, value]))
            }
            (Sort::Pointer(_), _) => self.untagged(),
            _ => self.cell_by_cell(),
        }
    }

    /// Only some of the cells were written.
    fn straddling(&mut self, write: Write<D::Value>) -> Resolved<D::Value> {
        let writes_tags = match write {
            Write::Store(value) => matches!(self.values.sort(value), Sort::Pointer(_)),
            _ => matches!(write, Write::Copy { .. }),
        };
        match self.sort() {
            Sort::Pointer(_) if !writes_tags => self.untagged(),
            _ => self.cell_by_cell(),
        }
    }
}
