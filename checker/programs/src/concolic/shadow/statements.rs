//! The shadow as a state that statements act on. Addresses and lengths are made concrete.

use arrayvec::ArrayVec;
use vouch_programs::{Origin, Sign, Statement, VariableId};

use super::Shadow;
use crate::bounded::words::Word;
use crate::concolic::supply::largest_size;
use crate::execute::Step;
use crate::semantics::memory::Write;
use crate::semantics::{self, Allocation};

/// What a value is on this run, and on others if that depends on an input.
#[derive(Clone, Copy)]
struct Both {
    concrete: Word,
    word: Option<Word>,
}

struct Following<'f, 'p, 'a, 'r, 's> {
    shadow: &'f mut Shadow<'p, 'a>,
    step: &'f Step<'p, 'r, 's>,
}

impl<'p> Shadow<'p, '_> {
    /// A havoc or an allocation has just been taken, and any other statement is about to be.
    pub(super) fn execute(&mut self, step: &mut Step<'p, '_, '_>, statement: &Statement) {
        let both = |term| {
            let word = self.word(step, term);
            let value = step.evaluate(&self.program.terms, term);
            let concrete = self.symbols.words.constant(value);
            Both { concrete, word }
        };
        let operands: ArrayVec<Both, 3> = statement.terms().into_iter().map(both).collect();
        semantics::execute(statement, &operands, &mut Following { shadow: self, step });
    }
}

impl Following<'_, '_, '_, '_, '_> {
    /// What the step that has just been taken gave its variable.
    fn written(&mut self, word: Option<Word>) -> Both {
        let value = self.step.written().expect("the step sets a variable");
        let concrete = self.shadow.symbols.words.constant(value.clone());
        Both { concrete, word }
    }

    fn bits(&mut self, both: Both) -> Word {
        (self.shadow.symbols.words).untagged(both.word.unwrap_or(both.concrete))
    }
}

impl semantics::State for Following<'_, '_, '_, '_, '_> {
    type Value = Both;

    fn assign(&mut self, variable: VariableId, value: Both) {
        self.shadow.set(variable, value.word);
    }

    fn arbitrary(&mut self, variable: VariableId, _: &Origin) -> Both {
        let word = self.shadow.read(self.step, variable);
        self.written(word)
    }

    fn allocate(&mut self, Allocation { size, on_heap, .. }: Allocation<Both>) -> Both {
        let (start, shadow) = (self.written(None), &mut *self.shadow);
        if let (Some(word), Word::Known { object, .. }) = (size.word, start.concrete) {
            shadow.add_objects(object, word);
            shadow.bound(
                word,
                size.concrete,
                Sign::Unsigned,
                largest_size(on_heap) + 1,
            );
        }
        start
    }

    /// The run knows which objects are live.
    fn release(&mut self, _: Both) {}

    fn write(&mut self, pointer: Both, write: Write<Both>) {
        let pinned = |this: &mut Self, both: Both| this.shadow.pinned(both.word, both.concrete);
        let write = match write {
            Write::Store(value) => Write::Store(self.bits(value)),
            Write::Fill { byte, length } => Write::Fill {
                byte: self.bits(byte),
                length: pinned(self, length),
            },
            Write::Copy { from, length } => Write::Copy {
                length: pinned(self, length),
                from: pinned(self, from),
            },
        };
        let (pointer, shadow) = (pinned(self, pointer), &mut *self.shadow);
        (shadow.memory).write(
            &mut shadow.symbols.words,
            &mut shadow.objects,
            pointer,
            write,
        );
    }
}
