//! Reads where a block knows of no write: at its start, after a call, and in a new object.

use vouch_programs::{Operator, Program, Sort, TermId, Value};

use crate::semantics::Allocation;
use crate::semantics::memory::{Ground, LayerId, Reader, Resolved};
use crate::symbolic::Algebra;

pub enum Own {
    Arbitrary,
    Initial,
    /// After a call. Each read is an unknown of its own.
    Opaque,
    // On this layer, at this pointer.
    Allocate(LayerId, TermId, Allocation<TermId>),
    Release(LayerId, TermId),
}

/// The objects that a program starts with.
pub struct Statics<'p>(pub &'p Program);

impl Ground<Algebra> for Statics<'_> {
    type Layer = Own;

    fn resolve(&mut self, layer: &Own, reader: &mut Reader<Algebra>) -> Resolved<TermId> {
        use Operator::*;
        let (operator, pointer) = (reader.read.operator, reader.read.pointer);
        let (below, target) = match *layer {
            Own::Arbitrary => return Ok(reader.values.apply(operator, &[pointer])),
            Own::Initial => return self.initially(reader),
            Own::Opaque => return Ok(reader.values.unknown(reader.sort())),
            Own::Allocate(below, target, _) | Own::Release(below, target) => (below, target),
        };
        let same = reader.values.same_object(pointer, target);
        let unchanged = |reader: &mut Reader<Algebra>| reader.below(below);
        let new = match (layer, operator) {
            (Own::Allocate(.., new), Size) => new.size,
            (Own::Allocate(..), IsLive) => reader.values.truth(true),
            (Own::Allocate(.., new), IsOnHeap) => reader.values.truth(new.on_heap),
            (Own::Allocate(..), HoldsPointer(_))
            | (Own::Allocate(.., Allocation { zeroed: true, .. }), _) => reader.zero(),
            (Own::Allocate(..), Load(Sort::Pointer(_))) => {
                return reader.choose(same, Reader::untagged, unchanged);
            }
            (Own::Release(..), IsLive) => self.is_among(reader, 1..=self.0.statics.len() as u32),
            _ => return unchanged(reader),
        };
        reader.choose(same, |_| Ok(new), unchanged)
    }
}

impl Statics<'_> {
    fn is_among(&self, reader: &mut Reader<Algebra>, objects: impl Iterator<Item = u32>) -> TermId {
        let same = |object| {
            let other = Value::pointer(self.0.pointer_bits, object, 0);
            let other = reader.values.terms.constant(other);
            reader.values.same_object(reader.read.pointer, other)
        };
        let cases: Vec<TermId> = objects.map(same).collect();
        reader.values.any(&cases)
    }

    fn initially(&self, reader: &mut Reader<Algebra>) -> Resolved<TermId> {
        let arbitrary = |reader: &mut Reader<Algebra>| reader.below(LayerId::default());
        match reader.read.operator {
            Operator::HoldsPointer(_) => Ok(reader.zero()),
            Operator::Load(Sort::Pointer(_)) => reader.untagged(),
            Operator::Load(_) => {
                // Every pointer of a run comes from a constant.
                let terms = &reader.values.terms;
                let cone = terms.cone([reader.read.pointer]).into_iter();
                let zeroed = cone.filter_map(|term| match *terms.as_constant(term)? {
                    Value::Pointer { object, .. } => (self.0.statics)
                        .get((object as usize).checked_sub(1)?)?
                        .zeroed
                        .then_some(object),
                    _ => None,
                });
                let zeroed: Vec<u32> = zeroed.collect();
                let is_zeroed = self.is_among(reader, zeroed.into_iter());
                reader.choose(is_zeroed, |reader| Ok(reader.zero()), arbitrary)
            }
            _ => arbitrary(reader),
        }
    }
}
