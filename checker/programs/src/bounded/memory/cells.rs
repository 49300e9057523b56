//! Words taken apart into cells, and put together again.

use arrayvec::ArrayVec;
use vouch_programs::{Operator, Sort};

use crate::bounded::words::{Case, FALSE, TRUE, Word, Words};

/// One byte of a word, with its tag. A load that finds all of them in order has the word itself.
#[derive(Clone, Copy, PartialEq)]
pub struct Cell {
    pub word: Word,
    pub index: u8,
}

impl Cell {
    pub fn of_byte(word: Word) -> Cell {
        Cell { word, index: 0 }
    }

    pub fn byte(self, words: &mut Words) -> Word {
        let low = 8 * u32::from(self.index);
        words.apply(Operator::Extract { low, width: 8 }, self.word, FALSE)
    }
}

pub type Cells = ArrayVec<Cell, 16>;

/// What an operator reads in these cells.
pub fn inspect(words: &mut Words, operator: Operator, cells: &[Cell]) -> Word {
    let Operator::Load(sort) = operator else {
        return cells.iter().fold(FALSE, |any, cell| {
            let is_untagged = words.has_tag(cell.word, 0);
            words.or(any, !is_untagged)
        });
    };
    match (whole(words, cells), sort) {
        (Some(word), Sort::Pointer(_)) => word,
        (Some(word), _) => words.untagged(word),
        (None, Sort::Pointer(_)) => pointer_from_pieces(words, cells),
        (None, _) => concatenate(words, cells),
    }
}

/// The word that has exactly these cells, tags included, if that is plain to see.
pub fn whole(words: &mut Words, cells: &[Cell]) -> Option<Word> {
    let word = cells[0].word;
    if let [only] = cells {
        return Some(only.byte(words));
    }
    let is_in_order = (0..)
        .zip(cells)
        .all(|(index, &cell)| cell == Cell { word, index });
    if is_in_order && words.width(word) as usize == 8 * cells.len() {
        return Some(word);
    }
    let has_tags = cells.iter().any(|cell| words.is_tagged(cell.word));
    (!has_tags).then(|| concatenate(words, cells))
}

fn concatenate(words: &mut Words, cells: &[Cell]) -> Word {
    let bytes = cells.iter().map(|cell| {
        let byte = cell.byte(words);
        words.plain(byte)
    });
    let bytes: ArrayVec<Word, 16> = bytes.collect();
    (bytes[1..].iter()).fold(bytes[0], |low, &high| {
        words.apply(Operator::Concatenate, high, low)
    })
}

/// It points into an object when all cells have that tag, and otherwise into object 0.
fn pointer_from_pieces(words: &mut Words, cells: &[Cell]) -> Word {
    let bits = concatenate(words, cells);
    let mut objects: Vec<u32> = (words.cases(cells[0].word).iter())
        .map(|it| it.object)
        .collect();
    objects.dedup();
    let (mut cases, mut is_torn) = (Vec::new(), TRUE);
    for object in objects.into_iter().filter(|&object| object != 0) {
        let when = cells.iter().fold(TRUE, |all, cell| {
            let has_tag = words.has_tag(cell.word, object);
            words.and(all, has_tag)
        });
        is_torn = words.and(is_torn, !when);
        cases.push(Case { when, object, bits });
    }
    let (when, object) = (is_torn, 0);
    cases.push(Case { when, object, bits });
    words.of_cases(cases)
}
