//! One read, resolved through one layer.

use vouch_programs::{Operator, Sign, Sort, TermId, Value};

use super::{Layer, Memories, MemoryId, Read, Write};
use crate::symbolic::Algebra;

/// The error is a read to resolve first. That keeps a long chain of writes off the stack.
type Resolved = Result<TermId, Read>;

const BYTE: Operator = Operator::Load(Sort::Bits(8));
const TAGGED: Operator = Operator::HoldsPointer(1);

pub struct Reader<'a, 'p> {
    pub(super) memories: &'a Memories<'p>,
    pub(super) algebra: &'a mut Algebra,
    pub(super) read: Read,
}

impl Reader<'_, '_> {
    fn get(&self, memory: MemoryId, operator: Operator, pointer: TermId) -> Resolved {
        let read = Read {
            memory,
            operator,
            pointer,
        };
        self.memories.known.get(&read).copied().ok_or(read)
    }

    fn below(&self, memory: MemoryId) -> Resolved {
        self.get(memory, self.read.operator, self.read.pointer)
    }

    /// Resolves only the branches that the condition leaves open.
    fn choose(
        &mut self,
        condition: TermId,
        then: impl FnOnce(&mut Self) -> Resolved,
        otherwise: impl FnOnce(&mut Self) -> Resolved,
    ) -> Resolved {
        match self.algebra.as_truth(condition) {
            Some(true) => then(self),
            Some(false) => otherwise(self),
            None => {
                let (then, otherwise) = (then(self)?, otherwise(self)?);
                Ok(self.algebra.choose(condition, then, otherwise))
            }
        }
    }

    fn sort(&self) -> Sort {
        let pointer = self.algebra.terms.sort(self.read.pointer);
        (self.read.operator.sort(&[pointer])).expect("terms are well sorted")
    }

    fn zero(&mut self) -> TermId {
        self.algebra.terms.constant(Value::zero(self.sort()))
    }

    fn number(&mut self, number: u32) -> TermId {
        let width = self.memories.program.pointer_bits;
        self.algebra.number(Sort::Bits(width), number)
    }

    pub(super) fn resolve(&mut self) -> Resolved {
        let Read {
            memory,
            operator,
            pointer,
        } = self.read;
        match self.memories.layers[memory.0 as usize] {
            Layer::Arbitrary => Ok(self.algebra.apply(operator, &[pointer])),
            Layer::Initial => self.initially(),
            Layer::Opaque => Ok(self.algebra.unknown(self.sort())),
            Layer::Merge(condition, a, b) => {
                self.choose(condition, |this| this.below(a), |this| this.below(b))
            }
            Layer::Write(older, target, write) => self.after_write(older, target, write),
        }
    }

    fn after_write(&mut self, older: MemoryId, target: TermId, write: Write) -> Resolved {
        use Operator::*;
        let same = self.algebra.same_object(self.read.pointer, target);
        let unchanged = |this: &mut Self| this.below(older);
        let new = match (write, self.read.operator) {
            (Write::Allocate { size, .. }, Size) => size,
            (Write::Allocate { .. }, IsLive) => self.algebra.truth(true),
            (Write::Allocate { on_heap, .. }, IsOnHeap) => self.algebra.truth(on_heap),
            (Write::Allocate { .. }, HoldsPointer(_))
            | (Write::Allocate { zeroed: true, .. }, _) => self.zero(),
            (Write::Allocate { .. }, Load(Sort::Pointer(_))) => {
                return self.choose(same, Self::untagged, unchanged);
            }
            (Write::Release, IsLive) => {
                self.is_static(1..=self.memories.program.statics.len() as u32)
            }
            (Write::Allocate { .. } | Write::Release, _) | (_, Size | IsLive | IsOnHeap) => {
                return unchanged(self);
            }
            _ => {
                let overwritten = |this: &mut Self| this.overwritten(older, target, write);
                return self.choose(same, overwritten, unchanged);
            }
        };
        self.choose(same, |_| Ok(new), unchanged)
    }

    fn is_static(&mut self, objects: impl Iterator<Item = u32>) -> TermId {
        let width = self.memories.program.pointer_bits;
        let same = |object| {
            let other = Value::pointer(width, object, 0);
            let other = self.algebra.terms.constant(other);
            self.algebra.same_object(self.read.pointer, other)
        };
        let cases: Vec<TermId> = objects.map(same).collect();
        self.algebra.any(&cases)
    }

    fn initially(&mut self) -> Resolved {
        let Read {
            operator, pointer, ..
        } = self.read;
        match operator {
            Operator::HoldsPointer(_) => Ok(self.zero()),
            Operator::Load(Sort::Pointer(_)) => self.untagged(),
            Operator::Load(_) => {
                // Every pointer of a run comes from a constant.
                let (terms, statics) = (&self.algebra.terms, &self.memories.program.statics);
                let cone = terms.cone([pointer]).into_iter();
                let zeroed = cone.filter_map(|term| match *terms.as_constant(term)? {
                    Value::Pointer { object, .. } => statics
                        .get((object as usize).checked_sub(1)?)?
                        .zeroed
                        .then_some(object),
                    _ => None,
                });
                let zeroed: Vec<u32> = zeroed.collect();
                let is_zeroed = self.is_static(zeroed.into_iter());
                self.choose(
                    is_zeroed,
                    |this| Ok(this.zero()),
                    |this| this.below(MemoryId::default()),
                )
            }
            _ => self.below(MemoryId::default()),
        }
    }

    /// The pointer that is read from cells whose tags are 0 or differ.
    fn untagged(&mut self) -> Resolved {
        let bits = Operator::Load(Sort::Bits(self.memories.program.pointer_bits));
        let offset = self.get(self.read.memory, bits, self.read.pointer)?;
        let null = self.zero();
        Ok(self.algebra.advance(null, offset))
    }

    /// A read of cells in the object that was written to.
    fn overwritten(&mut self, older: MemoryId, target: TermId, write: Write) -> Resolved {
        let cells = match self.read.operator {
            Operator::HoldsPointer(cells) => cells,
            _ => self.sort().bytes().expect("what is loaded takes cells"),
        };
        let length = match write {
            Write::Fill { length, .. } | Write::Copy { length, .. } => length,
            Write::Store(value) => {
                let bytes = self.algebra.terms.sort(value).bytes();
                self.number(bytes.expect("what is stored takes cells"))
            }
            Write::Allocate { .. } | Write::Release => unreachable!("these write no cell"),
        };
        let count = self.number(cells);
        let algebra = &mut *self.algebra;
        let (here, there) = (algebra.offset(self.read.pointer), algebra.offset(target));
        let (ahead, behind) = (algebra.subtract(here, there), algebra.subtract(there, here));
        let unchanged = |this: &mut Self| this.below(older);
        let inside = |this: &mut Self| this.inside(older, write, ahead);

        // Aligned cells are all among those written, or none is.
        let is_aligned = cells.is_power_of_two()
            && [ahead, length]
                .iter()
                .all(|&it| algebra.zeros(it) >= cells.ilog2());
        if is_aligned && length == count {
            let level = algebra.equal(here, there);
            return self.choose(level, inside, unchanged);
        }
        let starts_inside = algebra.less(Sign::Unsigned, ahead, length);
        if is_aligned {
            return self.choose(starts_inside, inside, unchanged);
        }
        let is_inside = if length == count {
            algebra.equal(here, there)
        } else {
            let room = algebra.subtract(length, ahead);
            let ends_inside = algebra.at_most(Sign::Unsigned, count, room);
            algebra.and(starts_inside, ends_inside)
        };
        let zero = algebra.number(algebra.terms.sort(length), 0);
        let reaches = algebra.less(Sign::Unsigned, behind, count);
        let is_written = algebra.less(Sign::Unsigned, zero, length);
        let reaches = algebra.and(reaches, is_written);
        let overlaps = algebra.or(starts_inside, reaches);
        self.choose(is_inside, inside, |this| {
            this.choose(overlaps, |this| this.straddling(write, cells), unchanged)
        })
    }

    /// All the cells are among those written, and start this far into them.
    fn inside(&mut self, older: MemoryId, write: Write, ahead: TermId) -> Resolved {
        let operator = self.read.operator;
        let (value, distance) = match write {
            Write::Copy { from, .. } => {
                let source = self.algebra.advance(from, ahead);
                return self.get(older, operator, source);
            }
            Write::Store(value) => (value, ahead),
            Write::Fill { byte, .. } => (byte, self.number(0)),
            Write::Allocate { .. } | Write::Release => unreachable!("these write no cell"),
        };
        let stored = self.algebra.terms.sort(value);
        match (operator, stored) {
            (Operator::Load(sort), _) if sort == stored => Ok(value),
            (Operator::Load(Sort::Pointer(_)), _) => self.untagged(),
            (BYTE, _) => Ok(self.byte_of(value, distance)),
            (Operator::Load(sort), _) => self.cell_by_cell(sort.bytes().unwrap_or(1)),
            (_, Sort::Pointer(_)) => {
                let null = self.algebra.terms.constant(Value::zero(stored));
                let is_untagged = self.algebra.same_object(value, null);
                Ok(self.algebra.not(is_untagged))
            }
            _ => Ok(self.zero()),
        }
    }

    /// The byte at this distance into a stored value.
    fn byte_of(&mut self, value: TermId, distance: TermId) -> TermId {
        let stored = self.algebra.terms.sort(value);
        let bits = match stored {
            Sort::Pointer(_) => self.algebra.offset(value),
            _ => value,
        };
        let mut byte = self.zero();
        for at in 0..stored.bytes().unwrap_or(0) {
            let (low, width, index) = (8 * at, 8, self.number(at));
            let algebra = &mut *self.algebra;
            let part = algebra.apply(Operator::Extract { low, width }, &[bits]);
            let is_this = algebra.equal(distance, index);
            byte = match at {
                0 => part,
                _ => algebra.choose(is_this, part, byte),
            };
        }
        byte
    }

    /// Only some of the cells were written.
    fn straddling(&mut self, write: Write, cells: u32) -> Resolved {
        let writes_tags = match write {
            Write::Store(value) => matches!(self.algebra.terms.sort(value), Sort::Pointer(_)),
            _ => matches!(write, Write::Copy { .. }),
        };
        match self.sort() {
            Sort::Pointer(_) if !writes_tags => self.untagged(),
            // Its object is left open. A counterexample that relies on it fails when it is run.
            sort @ Sort::Pointer(_) => Ok(self.algebra.unknown(sort)),
            _ => self.cell_by_cell(cells),
        }
    }

    fn cell_by_cell(&mut self, cells: u32) -> Resolved {
        let (single, combine) = match self.read.operator {
            Operator::HoldsPointer(_) => (TAGGED, Operator::Or),
            _ => (BYTE, Operator::Concatenate),
        };
        let mut all = self.get(self.read.memory, single, self.read.pointer)?;
        for at in 1..cells {
            let distance = self.number(at);
            let cell = self.algebra.advance(self.read.pointer, distance);
            let next = self.get(self.read.memory, single, cell)?;
            all = self.algebra.apply(combine, &[next, all]);
        }
        Ok(all)
    }
}
