//! Memory as layers of writes. A read is resolved through them, down to the solver's arrays.

mod reader;

use rustc_hash::FxHashMap;
use vouch_programs::{Operator, Program, Sort, TermId};

use super::algebra::Algebra;
use super::flow::Flow;
use reader::Reader;

/// The default is the memory before any step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct MemoryId(u32);

impl MemoryId {
    /// As a run starts.
    pub const INITIAL: MemoryId = MemoryId(1);
}

#[derive(Clone, Copy)]
pub enum Write {
    Allocate {
        size: TermId,
        on_heap: bool,
        zeroed: bool,
    },
    Release,
    Store(TermId),
    Fill {
        byte: TermId,
        length: TermId,
    },
    Copy {
        from: TermId,
        length: TermId,
    },
}

#[derive(Clone, Copy)]
enum Layer {
    Arbitrary,
    Initial,
    /// After a call. Each read is an unknown of its own.
    Opaque,
    Merge(TermId, MemoryId, MemoryId),
    /// On this memory, at this pointer.
    Write(MemoryId, TermId, Write),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Read {
    memory: MemoryId,
    operator: Operator,
    pointer: TermId,
}

pub struct Memories<'p> {
    program: &'p Program,
    layers: Vec<Layer>,
    known: FxHashMap<Read, TermId>,
    uses_heap: bool,
    stores_pointers: bool,
}

impl<'p> Memories<'p> {
    pub fn new(program: &'p Program, flow: &Flow) -> Memories<'p> {
        Memories {
            program,
            layers: vec![Layer::Arbitrary, Layer::Initial],
            known: FxHashMap::default(),
            uses_heap: flow.uses_heap,
            stores_pointers: flow.stores_pointers,
        }
    }

    fn add(&mut self, layer: Layer) -> MemoryId {
        self.layers.push(layer);
        MemoryId(self.layers.len() as u32 - 1)
    }

    pub fn opaque(&mut self) -> MemoryId {
        self.add(Layer::Opaque)
    }

    pub fn write(&mut self, memory: MemoryId, pointer: TermId, write: Write) -> MemoryId {
        self.add(Layer::Write(memory, pointer, write))
    }

    pub fn merge(&mut self, condition: TermId, then: MemoryId, otherwise: MemoryId) -> MemoryId {
        match then == otherwise {
            true => then,
            false => self.add(Layer::Merge(condition, then, otherwise)),
        }
    }

    /// The reads resolved so far.
    pub fn reads(&self) -> usize {
        self.known.len()
    }

    /// [`Operator::Leaked`] and [`Operator::HasBlocks`] have no pointer, and no formula says what they are.
    pub fn read(
        &mut self,
        algebra: &mut Algebra,
        memory: MemoryId,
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
            let [a, b] = [a, b].map(|it| self.read(algebra, memory, operator, Some(it)));
            return algebra.choose(condition, a, b);
        }
        let root = Read {
            memory,
            operator,
            pointer,
        };
        let mut pending = vec![root];
        while let Some(read) = pending.pop() {
            if !self.known.contains_key(&read) {
                let mut reader = Reader {
                    memories: self,
                    algebra,
                    read,
                };
                match reader.resolve() {
                    Ok(value) => drop(self.known.insert(read, value)),
                    Err(first) => pending.extend([read, first]),
                }
            }
        }
        self.known[&root]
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
