//! The writes to memory on all paths, in the order of execution.
//!
//! A run makes exactly those whose guards it satisfies, in this order. So a cell holds what the
//! latest such write to it left, and paths can part and join without touching memory.

use rustc_hash::FxHashMap;
use vouch_programs::{Operator, Sign, Sort, Value};

use super::datum::{Datum, NO_OBJECT, OBJECT, advance, existing, number_like};
use super::paths::{Guard, Paths};
use crate::formula::{FALSE, Function, TRUE, Word, Words};
use crate::progress::{Result, within_limit};

const MOST_WRITES: u64 = 1 << 24;
/// Reading through a copy recurses.
const MOST_NESTED_COPIES: u64 = 100;

#[derive(Clone, Copy)]
pub enum Content {
    /// A value of so many bytes.
    Value(Datum, u32),
    Fill {
        byte: Word,
        length: Word,
    },
    Copy {
        from: Datum,
        length: Word,
    },
    /// At every offset.
    Zeros,
    /// At every offset: any bytes, with tags up to `newest`. The name tells it from others.
    Arbitrary {
        name: usize,
        newest: u64,
    },
}

struct Write {
    guard: Guard,
    to: Option<Datum>,
    content: Content,
}

/// What some adjacent cells hold.
#[derive(Clone, Copy)]
pub struct Cells {
    /// Its object is their tag if all have the same, and otherwise 0.
    pub datum: Datum,
    pub has_tag: Word,
}

/// A write is listed under the most precise keys that cover it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Cell(u64, u64),
    /// Everything that is listed under a cell of this object.
    SomeCell(u64),
    AnyCell(u64),
    AnyObject,
}

#[derive(Clone, Copy)]
struct Read {
    at: Datum,
    size: u32,
    guard: Guard,
    /// Only the writes before this one count.
    time: usize,
    copies: u64,
}

/// The first write must be to every object, always.
#[derive(Default)]
pub struct Log {
    writes: Vec<Write>,
    index: FxHashMap<Key, Vec<u32>>,
}

impl Log {
    /// `to` is `None` for every object.
    pub fn push(
        &mut self,
        words: &Words,
        guard: Guard,
        to: Option<Datum>,
        content: Content,
    ) -> Result<()> {
        let time = self.writes.len() as u32;
        let mut list = |key| self.index.entry(key).or_default().push(time);
        match (to.as_ref()).and_then(|to| Some((words.choices(&to.object)?, to.value))) {
            None => list(Key::AnyObject),
            Some((objects, offset)) => {
                for &object in objects {
                    if let (Word::Bits(width, offset), Content::Value(_, size)) = (offset, content)
                    {
                        cell_keys(object, width, offset, size).for_each(&mut list);
                        list(Key::SomeCell(object));
                    } else {
                        list(Key::AnyCell(object));
                    }
                }
            }
        }
        self.writes.push(Write { guard, to, content });
        within_limit(time.into(), MOST_WRITES, "writes to memory")
    }

    /// Whether the object is known, and one write to it is listed under that.
    pub fn is_written_once(&self, object: Word) -> bool {
        let count = |key| self.index.get(&key).map_or(0, Vec::len);
        matches!(object, Word::Bits(_, it) if [Key::AnyCell(it), Key::SomeCell(it)].map(count) == [1, 0])
    }

    /// The result is right wherever the guard holds.
    pub fn read(&self, paths: &mut Paths, at: Datum, size: u32, guard: Guard) -> Result<Cells> {
        let read = Read {
            at,
            size,
            guard,
            time: self.writes.len(),
            copies: 0,
        };
        self.read_cases(paths, read)
    }

    fn read_cases(&self, paths: &mut Paths, read: Read) -> Result<Cells> {
        within_limit(read.copies, MOST_NESTED_COPIES, "copies of copies")?;
        let mut layers = Vec::new();
        for (condition, at) in paths.places(read.at, read.guard) {
            let cells = match self.read_whole(paths, Read { at, ..read })? {
                Some(cells) => cells,
                None => {
                    let mut bytes = Vec::new();
                    for distance in 0..read.size {
                        let at = advance(&mut paths.words, at, distance.into());
                        let size = 1;
                        let byte = self.read_whole(paths, Read { at, size, ..read })?;
                        bytes.push(byte.expect("no write covers a part of a byte"));
                    }
                    side_by_side(&mut paths.words, &bytes)
                }
            };
            layers.push((condition, cells));
        }
        Ok(first_that_applies(&mut paths.words, layers))
    }

    /// `None` if some write may cover only a part of the cells.
    fn read_whole(&self, paths: &mut Paths, read: Read) -> Result<Option<Cells>> {
        let lists = self.lists(read);
        let (mut layers, mut time) = (Vec::new(), read.time);
        while layers
            .last()
            .is_none_or(|layer: &(Word, Cells)| layer.0 != TRUE)
        {
            paths.tick()?;
            let latest = |list: &&[u32]| {
                list[..list.partition_point(|&write| (write as usize) < time)]
                    .last()
                    .copied()
            };
            time = match &lists {
                Some(lists) => lists
                    .iter()
                    .filter_map(latest)
                    .max()
                    .expect("the first write applies") as usize,
                None => time - 1,
            };
            if !self.add_layers(paths, Read { time, ..read }, &mut layers)? {
                return Ok(None);
            }
        }
        Ok(Some(first_that_applies(&mut paths.words, layers)))
    }

    /// Lists that have every write which may touch the cells; `None` if any write may.
    fn lists(&self, read: Read) -> Option<Vec<&[u32]>> {
        let Word::Bits(_, object) = read.at.object else {
            return None;
        };
        let mut keys = vec![Key::AnyObject, Key::AnyCell(object)];
        match read.at.value {
            Word::Bits(width, offset) => keys.extend(cell_keys(object, width, offset, read.size)),
            _ => keys.push(Key::SomeCell(object)),
        }
        Some(
            keys.iter()
                .filter_map(|key| Some(&self.index.get(key)?[..]))
                .collect(),
        )
    }

    /// Adds what the write at `read.time` leaves in the cells, and when. False if it may cover
    /// only a part of them.
    fn add_layers(
        &self,
        paths: &mut Paths,
        read: Read,
        layers: &mut Vec<(Word, Cells)>,
    ) -> Result<bool> {
        let (at, size, guard) = (read.at, read.size, read.guard);
        let write = &self.writes[read.time];
        let to = write.to.unwrap_or(at);
        let is_made = paths.relative(write.guard, guard);
        let same_object = paths.words.equal(to.object, at.object);
        let applies = paths.words.and(is_made, paths.decide(same_object, guard));
        if applies == FALSE {
            return Ok(true);
        }
        let words = &mut paths.words;
        let distance = words.apply(Operator::Subtract, &[at.value, to.value]);
        let is_multiple = |word| size.is_power_of_two() && words.zeros(word) >= size.ilog2();
        let untagged = |value| Cells {
            datum: Datum::plain(value),
            has_tag: FALSE,
        };
        match write.content {
            Content::Value(Datum { object, value }, stored) => {
                let starts = match distance {
                    Word::Bits(_, start)
                        if start < stored.into() && start as u32 + size <= stored =>
                    {
                        start as u32..start as u32 + 1
                    }
                    Word::Bits(width, start)
                        if start >= stored.into() && start <= mask(width) - u64::from(size - 1) =>
                    {
                        0..0
                    }
                    _ if is_multiple(distance) && stored % size == 0 => 0..stored,
                    _ => return Ok(false),
                };
                let has_tag = words.differ(object, NO_OBJECT);
                for start in starts.step_by(size as usize) {
                    let wanted = number_like(words, distance, start.into());
                    let is_here = words.equal(distance, wanted);
                    let (low, width) = (8 * start, 8 * size);
                    let value = words.apply(Operator::Extract { low, width }, &[value]);
                    let (datum, applies) = (Datum { object, value }, words.and(applies, is_here));
                    layers.push((applies, Cells { datum, has_tag }));
                    if applies == TRUE {
                        break;
                    }
                }
            }
            Content::Fill { length, .. } | Content::Copy { length, .. } => {
                if !is_multiple(distance) || !is_multiple(length) {
                    return Ok(false);
                }
                let is_within = words.apply(Operator::Less(Sign::Unsigned), &[distance, length]);
                let applies = words.and(applies, is_within);
                let cells = match write.content {
                    Content::Fill { byte, .. } => {
                        side_by_side(words, &vec![untagged(byte); size as usize])
                    }
                    Content::Copy { from, .. } if applies != FALSE => {
                        let value = words.apply(Operator::Add, &[from.value, distance]);
                        let (at, copies) = (Datum { value, ..from }, read.copies + 1);
                        self.read_cases(paths, Read { at, copies, ..read })?
                    }
                    _ => return Ok(true),
                };
                layers.push((applies, cells));
            }
            Content::Zeros => {
                layers.push((applies, untagged(words.constant(Value::bits(8 * size, 0)))))
            }
            Content::Arbitrary { name, newest } => {
                let mut bytes = Vec::new();
                for distance in 0..size {
                    let words = &mut paths.words;
                    let address = [at.object, advance(words, at, distance.into()).value];
                    let mut cell =
                        Datum::plain(words.function(Function::Bytes(name), address, Sort::Bits(8)));
                    if newest > 0 {
                        let tag = words.function(Function::Tags(name), address, OBJECT);
                        cell.object = existing(words, tag, newest);
                    }
                    let datum = paths.resolve_datum(cell, guard);
                    let has_tag = paths.words.differ(datum.object, NO_OBJECT);
                    bytes.push(Cells { datum, has_tag });
                }
                let mut cells = side_by_side(&mut paths.words, &bytes);
                cells.datum = paths.resolve_datum(cells.datum, guard);
                layers.push((applies, cells));
            }
        }
        Ok(true)
    }
}

fn mask(width: u32) -> u64 {
    u64::MAX >> (64 - width)
}

fn cell_keys(object: u64, width: u32, offset: u64, size: u32) -> impl Iterator<Item = Key> {
    (0..size).map(move |at| Key::Cell(object, offset.wrapping_add(at.into()) & mask(width)))
}

/// The last layer is taken if no other applies.
fn first_that_applies(words: &mut Words, mut layers: Vec<(Word, Cells)>) -> Cells {
    let (_, last) = layers.pop().expect("there is a layer");
    layers
        .into_iter()
        .rfold(last, |below, (applies, cells)| Cells {
            datum: Datum::choose(words, applies, cells.datum, below.datum),
            has_tag: words.choose(applies, cells.has_tag, below.has_tag),
        })
}

/// The lowest byte comes first.
fn side_by_side(words: &mut Words, bytes: &[Cells]) -> Cells {
    let (mut all, mut is_uniform) = (bytes[0], TRUE);
    for byte in &bytes[1..] {
        let same_tag = words.equal(byte.datum.object, all.datum.object);
        is_uniform = words.and(is_uniform, same_tag);
        all.datum.value = words.apply(Operator::Concatenate, &[byte.datum.value, all.datum.value]);
        all.has_tag = words.or(all.has_tag, byte.has_tag);
    }
    all.datum.object = words.choose(is_uniform, all.datum.object, NO_OBJECT);
    all
}
