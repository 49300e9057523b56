//! Words as the values of the symbolic core.

use vouch_programs::{Operator, Sort, Value};

use super::cells::{self, Cell, Cells};
use crate::bounded::words::{FALSE, Word, Words};
use crate::semantics::Values;
use crate::semantics::memory::{CELL, Reader, Resolved};

impl Values for Words {
    type Value = Word;

    fn constant(&mut self, value: Value) -> Word {
        Words::constant(self, value)
    }

    fn apply(&mut self, operator: Operator, operands: &[Word]) -> Word {
        match *operands {
            [condition, then, otherwise] => self.choose_plainly(condition, then, otherwise),
            [left, right] => Words::apply(self, operator, left, right),
            _ => Words::apply(self, operator, operands[0], FALSE),
        }
    }

    fn as_truth(&self, word: Word) -> Option<bool> {
        match word {
            Word::Bool(holds) => Some(holds),
            _ => None,
        }
    }

    fn low_zeros(&mut self, word: Word) -> u32 {
        self.zeros(word)
    }

    /// A pointer into object 0 is just its bits.
    fn sort(&self, word: Word) -> Sort {
        match self.is_tagged(word) {
            true => Sort::Pointer(self.width(word)),
            false => Sort::Bits(self.width(word)),
        }
    }

    fn torn_pointer(reader: &mut Reader<Words>) -> Resolved<Word> {
        let cells: Cells = reader
            .each_cell(CELL)?
            .into_iter()
            .map(Cell::of_byte)
            .collect();
        Ok(cells::inspect(reader.values, reader.read.operator, &cells))
    }
}
