//! The bytes and sizes that depend on inputs, in the bounded engine's memory.
//!
//! That has no tags here, and a constant in it stands for whatever the run has. So it need not follow
//! the run before the first input.

use vouch_programs::{Operator, TermId};

use super::Shadow;
use crate::bounded::words::Word;
use crate::concolic::symbols::as_bits;
use crate::execute::Step;
use crate::semantics::Allocation;

impl Shadow<'_, '_> {
    /// Adds those up to this one, which has this size. The run may have made them long ago.
    pub(super) fn add_objects(&mut self, last: u32, size: Word) {
        let concrete = Word::known(self.program.pointer_bits, 0);
        for object in self.memory.next_object()..=last {
            let allocation = Allocation {
                size: if object == last { size } else { concrete },
                on_heap: false,
                zeroed: true,
            };
            self.memory.allocate(&mut self.objects, allocation);
        }
    }

    /// The value of an address or a length on this run, to which the path condition then holds its word.
    pub(super) fn pinned(&mut self, word: Option<Word>, concrete: Word) -> Word {
        if let Some(word) = word {
            let bits = self.symbols.words.untagged(concrete);
            self.pin(word, bits);
        }
        if let Word::Known { object, .. } = concrete {
            self.add_objects(object, Word::known(self.program.pointer_bits, 0));
        }
        concrete
    }

    /// A load or a size, at a pointer with this word.
    pub(super) fn inspect(
        &mut self,
        step: &mut Step,
        term: TermId,
        offset: Option<Word>,
    ) -> Option<Word> {
        let terms = &self.program.terms;
        let pointer = step.evaluate(terms, terms.operands(term)[0]);
        let pointer = self.symbols.words.constant(pointer);
        let (operator, pointer) = (terms.operator(term)?, self.pinned(offset, pointer));
        let words = &mut self.symbols.words;
        let stored = self.memory.inspect(words, &self.objects, operator, pointer);
        if stored.as_known().is_some() {
            return None;
        }
        let concrete = words.constant(as_bits(&step.evaluate(terms, term)));
        let (mut value, mut is_mixed) = (None, false);
        for low in (0..words.width(stored)).step_by(8) {
            let part = Operator::Extract { low, width: 8 };
            let mut byte = words.apply(part, stored, stored);
            if byte.as_known().is_some() {
                (byte, is_mixed) = (words.apply(part, concrete, concrete), true);
            }
            value = Some(value.map_or(byte, |low| words.apply(Operator::Concatenate, byte, low)));
        }
        value.filter(|_| is_mixed).or(Some(stored))
    }
}
