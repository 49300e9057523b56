//! The cells of memory that depend on inputs. Addresses and lengths are made concrete.

use std::collections::BTreeMap;

use vouch_programs::{Operator, TermId, Value};

use super::Shadow;
use crate::bounded::words::Word;
use crate::concolic::symbols::as_bits;
use crate::execute::Step;

type Address = (u32, u64);
/// The word that was stored over each cell, and which of its bytes the cell has.
pub type Cells = BTreeMap<Address, (Word, u32)>;

impl Shadow<'_, '_> {
    pub(super) fn load(
        &mut self,
        step: &mut Step,
        pointer: TermId,
        offset: Option<Word>,
        load: TermId,
    ) -> Option<Word> {
        if offset.is_none() && self.cells.is_empty() {
            return None;
        }
        let (terms, start) = (&self.program.terms, self.pinned(step, pointer, offset));
        let (start, sort) = (address(&start), terms.sort(load));
        let bytes = sort.bytes()?;
        let cells = self.within(start, bytes.into());
        let &(_, (first, _)) = cells.first()?;
        let is_whole = (cells.iter().map(|cell| cell.1)).eq((0..bytes).map(|at| (first, at)));
        if is_whole && self.symbols.words.width(first) == 8 * bytes {
            return Some(first);
        }
        let concrete = number(&as_bits(&step.evaluate(terms, load)));
        let (words, mut value) = (&mut self.symbols.words, None);
        for at in 0..bytes {
            let byte = match cells.iter().find(|cell| cell.0 == u64::from(at)) {
                Some(&(_, (word, byte))) => {
                    let (low, width) = (8 * byte, 8);
                    words.apply(Operator::Extract { low, width }, word, word)
                }
                None => Word::known(8, (concrete >> (8 * at)) as u64),
            };
            value = Some(value.map_or(byte, |low| words.apply(Operator::Concatenate, byte, low)));
        }
        value
    }

    pub(super) fn store(&mut self, step: &mut Step, pointer: TermId, value: TermId) {
        let (object, offset) = address(&self.concrete(step, pointer));
        let word = self.word(step, value);
        for byte in 0..self.program.terms.sort(value).bytes().unwrap_or(0) {
            let cell = (object, offset.wrapping_add(byte.into()));
            match word {
                Some(word) => self.cells.insert(cell, (word, byte)),
                None => self.cells.remove(&cell),
            };
        }
    }

    /// A copy, or without `from` a fill.
    pub(super) fn overwrite(
        &mut self,
        step: &mut Step,
        to: TermId,
        from: Option<TermId>,
        length: TermId,
    ) {
        let length = number(&self.concrete(step, length)) as u64;
        let to = address(&self.concrete(step, to));
        let from = from.map(|from| address(&self.concrete(step, from)));
        let copied = from.map_or(Vec::new(), |from| self.within(from, length));
        for (distance, _) in self.within(to, length) {
            self.cells.remove(&(to.0, to.1 + distance));
        }
        self.steps += copied.len() as u64;
        for (distance, cell) in copied {
            self.cells.insert((to.0, to.1.wrapping_add(distance)), cell);
        }
    }

    /// Each with its distance from the start.
    fn within(&self, (object, start): Address, length: u64) -> Vec<(u64, (Word, u32))> {
        let cells = (self.cells).range((object, start)..(object, start.saturating_add(length)));
        (cells.map(|(&(_, offset), &cell)| (offset - start, cell))).collect()
    }
}

fn address(pointer: &Value) -> Address {
    match *pointer {
        Value::Pointer { object, offset, .. } => (object, offset),
        _ => unreachable!("{pointer:?} is no pointer"),
    }
}

fn number(value: &Value) -> u128 {
    match *value {
        Value::Bits { bits, .. } => bits,
        _ => unreachable!("{value:?} is no number"),
    }
}
