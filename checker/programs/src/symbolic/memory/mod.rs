//! The memory of a block: one stack of layers for all objects, on the solver's arrays.

mod ground;

use vouch_programs::{Operator, Program, Sort, TermId};

use super::algebra::Algebra;
use super::flow::Flow;
use crate::semantics::Allocation;
use crate::semantics::memory::{Layer, LayerId, Layers, Read, Write};
use ground::{Own, Statics};

/// As a run starts. The default layer is the memory before any step.
pub const INITIAL: LayerId = LayerId(1);

pub struct Memories<'p> {
    program: &'p Program,
    layers: Layers<TermId, Own>,
    uses_heap: bool,
    stores_pointers: bool,
}

impl<'p> Memories<'p> {
    pub fn new(program: &'p Program, flow: &Flow) -> Memories<'p> {
        Memories {
            program,
            layers: Layers::new(program.pointer_bits, [Own::Arbitrary, Own::Initial]),
            uses_heap: flow.uses_heap,
            stores_pointers: flow.stores_pointers,
        }
    }

    pub fn opaque(&mut self) -> LayerId {
        self.layers.add(Layer::Own(Own::Opaque))
    }

    pub fn allocate(&mut self, below: LayerId, start: TermId, new: Allocation<TermId>) -> LayerId {
        self.layers
            .add(Layer::Own(Own::Allocate(below, start, new)))
    }

    pub fn release(&mut self, below: LayerId, pointer: TermId) -> LayerId {
        self.layers.add(Layer::Own(Own::Release(below, pointer)))
    }

    pub fn write(&mut self, below: LayerId, pointer: TermId, write: Write<TermId>) -> LayerId {
        self.layers.add(Layer::Write {
            below,
            source: below,
            pointer,
            write,
        })
    }

    pub fn merge(&mut self, condition: TermId, then: LayerId, otherwise: LayerId) -> LayerId {
        match then == otherwise {
            true => then,
            false => self.layers.add(Layer::Merge(condition, then, otherwise)),
        }
    }

    /// The reads resolved so far.
    pub fn reads(&self) -> usize {
        self.layers.reads()
    }

    /// [`Operator::Leaked`] and [`Operator::HasBlocks`] have no pointer, and no formula says what they are.
    pub fn read(
        &mut self,
        algebra: &mut Algebra,
        layer: LayerId,
        operator: Operator,
        pointer: Option<TermId>,
    ) -> TermId {
        let pointer = match (operator, pointer) {
            (_, None) if self.uses_heap => return algebra.unknown(Sort::Bool),
            (_, None) => return algebra.truth(false),
            (Operator::HoldsPointer(_), _) if !self.stores_pointers => return algebra.truth(false),
            (Operator::Load(_) | Operator::HoldsPointer(_), Some(pointer)) => pointer,
            (_, Some(pointer)) => match static_fact(self.program, algebra, operator, pointer) {
                Some(fact) => return fact,
                None => algebra.base(pointer),
            },
        };
        if !matches!(operator, Operator::Load(_) | Operator::HoldsPointer(_))
            && let Some([condition, a, b]) = algebra.as_choice_of_objects(pointer)
        {
            let [a, b] = [a, b].map(|it| self.read(algebra, layer, operator, Some(it)));
            return algebra.choose(condition, a, b);
        }
        let read = Read {
            layer,
            operator,
            pointer,
        };
        (self.layers).read(algebra, &mut Statics(self.program), read)
    }
}

/// The size, life or kind of object 0 or of a static object, which no step changes.
pub fn static_fact(
    program: &Program,
    algebra: &mut Algebra,
    operator: Operator,
    pointer: TermId,
) -> Option<TermId> {
    let size = match algebra.object(pointer)? {
        0 => None,
        object => Some(program.statics.get(object as usize - 1)?.size),
    };
    Some(match operator {
        Operator::Size => algebra.number(Sort::Bits(program.pointer_bits), size.unwrap_or(0)),
        _ => algebra.truth(operator == Operator::IsLive && size.is_some()),
    })
}
