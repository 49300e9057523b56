//! Objects: their cells, their lives and their sizes.
//!
//! A program can only compare the numbers of objects, so any numbering will do. Each allocation
//! that is executed gets a number from [`FIRST_NEW`] up, on whichever path it is. Objects that a
//! proof knows nothing of have numbers below that.

mod read;

use std::collections::{BTreeMap, BTreeSet};

use vouch_programs::{Operator, Program, Sort};

use super::datum::{Datum, NO_OBJECT, advance, object};
use super::log::{Content, Log};
use super::paths::{ALWAYS, Guard, Paths};
use crate::formula::Word;
use crate::progress::Result;

const FIRST_NEW: u64 = 1 << 31;
/// Up to this many bytes are copied one by one, so that later reads need not follow the copy.
const LONGEST_EAGER_COPY: u64 = 256;

#[derive(Clone, Copy)]
pub struct Object {
    pub size: Word,
    pub on_heap: bool,
    /// No pointer refers to the object unless this holds.
    pub birth: Guard,
}

/// What no run of a program does.
#[derive(Clone, Copy)]
pub struct Abstinence {
    stores_no_pointer: bool,
    pub has_no_heap: bool,
}

impl Abstinence {
    pub fn of(program: &Program) -> Abstinence {
        Abstinence {
            stores_no_pointer: !program.stores_pointers(),
            has_no_heap: !program.uses_heap(),
        }
    }
}

pub struct Memory {
    width: u32,
    statics: u64,
    pub abstinence: Abstinence,
    cells: Log,
    /// The first byte of an object that is not static says whether it is live.
    lives: Log,
    /// How many arbitrary contents have been named.
    names: usize,
    /// Object 0, the statics, and those allocated here.
    pub objects: BTreeMap<u64, Object>,
    /// Whether there may be others.
    pub has_strangers: bool,
    /// The heap objects that may be live.
    pub heap: BTreeSet<u64>,
    /// By object, the offsets of cells that may have a tag.
    pub tagged: BTreeMap<u64, BTreeSet<Word>>,
}

impl Memory {
    /// As a run starts.
    pub fn new(paths: &mut Paths, program: &Program, abstinence: Abstinence) -> Result<Memory> {
        let width = program.pointer_bits;
        let sizes = [0]
            .into_iter()
            .chain(program.statics.iter().map(|object| object.size));
        let fixed = |size| Object {
            size: Word::Bits(width, size),
            on_heap: false,
            birth: ALWAYS,
        };
        let mut memory = Memory {
            width,
            statics: program.statics.len() as u64,
            abstinence,
            cells: Log::default(),
            lives: Log::default(),
            names: 0,
            objects: (0..).zip(sizes.map(fixed)).collect(),
            has_strangers: false,
            heap: BTreeSet::new(),
            tagged: BTreeMap::new(),
        };
        let (words, content) = (&paths.words, memory.arbitrary(0));
        memory.cells.push(words, ALWAYS, None, content)?;
        memory.lives.push(words, ALWAYS, None, Content::Zeros)?;
        for (_, number) in program.statics.iter().zip(1..).filter(|(it, _)| it.zeroed) {
            memory.write(paths, memory.start(object(number)), Content::Zeros, ALWAYS)?;
        }
        Ok(memory)
    }

    /// No pointer refers to a later object yet.
    pub fn newest(&self) -> u64 {
        FIRST_NEW - 1 + (self.objects.len() as u64 - 1 - self.statics)
    }

    /// Lets anything happen to memory that statements can do.
    pub fn forget(&mut self, paths: &Paths, guard: Guard) -> Result<()> {
        self.has_strangers = true;
        let content = self.arbitrary(if self.abstinence.stores_no_pointer {
            0
        } else {
            self.newest()
        });
        self.cells.push(&paths.words, guard, None, content)?;
        let content = self.arbitrary(0);
        self.lives.push(&paths.words, guard, None, content)
    }

    pub fn allocate(&mut self, paths: &Paths, made: Object, zeroed: bool) -> Result<Datum> {
        assert_eq!(paths.words.sort(made.size), Sort::Bits(self.width));
        let number = self.newest() + 1;
        self.objects.insert(number, made);
        if made.on_heap {
            self.heap.insert(number);
        }
        let pointer = self.start(object(number));
        let content = if zeroed {
            Content::Zeros
        } else {
            self.arbitrary(0)
        };
        self.write(paths, pointer, content, ALWAYS)?;
        self.set_life(paths, pointer.object, true, ALWAYS)?;
        Ok(pointer)
    }

    pub fn release(&mut self, paths: &Paths, pointer: Datum, guard: Guard) -> Result<()> {
        let guard = self.beyond_birth(pointer.object, guard);
        if let (Word::Bits(_, number @ FIRST_NEW..), ALWAYS) = (pointer.object, guard) {
            self.heap.remove(&number);
            self.tagged.remove(&number);
        }
        self.set_life(paths, pointer.object, false, guard)
    }

    pub fn store(
        &mut self,
        paths: &mut Paths,
        to: Datum,
        datum: Datum,
        guard: Guard,
    ) -> Result<()> {
        let size = paths
            .words
            .sort(datum.value)
            .bytes()
            .expect("the value fills whole bytes");
        for distance in (0..size).filter(|_| datum.object != NO_OBJECT) {
            let cell = advance(&mut paths.words, to, distance.into());
            self.note_tag(paths, cell);
        }
        self.write(paths, to, Content::Value(datum, size), guard)
    }

    pub fn copy(
        &mut self,
        paths: &mut Paths,
        to: Datum,
        from: Datum,
        length: Word,
        guard: Guard,
    ) -> Result<()> {
        // What a new object holds is better read in whole values.
        if let Word::Bits(_, length @ ..=LONGEST_EAGER_COPY) = length
            && !self.cells.is_written_once(from.object)
        {
            let mut bytes = Vec::new();
            for distance in 0..length {
                let [to, from] = [to, from].map(|start| advance(&mut paths.words, start, distance));
                bytes.push((to, self.cells.read(paths, from, 1, guard)?.datum));
            }
            return (bytes.into_iter())
                .try_for_each(|(to, byte)| self.store(paths, to, byte, guard));
        }
        let sources = self.candidates(paths, from.object);
        let offsets: Vec<Word> = sources
            .iter()
            .filter_map(|source| self.tagged.get(source))
            .flatten()
            .copied()
            .collect();
        for offset in offsets {
            paths.tick()?;
            let distance = paths.words.apply(Operator::Subtract, &[offset, from.value]);
            let value = paths.words.apply(Operator::Add, &[to.value, distance]);
            self.note_tag(paths, Datum { value, ..to });
        }
        self.write(paths, to, Content::Copy { from, length }, guard)
    }

    pub fn write(
        &mut self,
        paths: &Paths,
        to: Datum,
        content: Content,
        guard: Guard,
    ) -> Result<()> {
        let guard = self.beyond_birth(to.object, guard);
        self.cells.push(&paths.words, guard, Some(to), content)
    }

    /// A write under the guard of its object's birth is made in every run that can read it.
    fn beyond_birth(&self, number: Word, guard: Guard) -> Guard {
        let birth = |number| Some(self.objects.get(&number)?.birth);
        match number {
            Word::Bits(_, number) if birth(number) == Some(guard) => ALWAYS,
            _ => guard,
        }
    }

    fn set_life(&mut self, paths: &Paths, number: Word, is_live: bool, guard: Guard) -> Result<()> {
        let content = Content::Value(Datum::plain(Word::Bits(8, is_live.into())), 1);
        let to = Some(self.start(number));
        self.lives.push(&paths.words, guard, to, content)
    }

    /// The objects that a word may be, as far as the search for leaks needs to know.
    fn candidates(&self, paths: &Paths, number: Word) -> Vec<u64> {
        match paths.words.choices(&number) {
            _ if self.has_strangers || self.abstinence.has_no_heap => Vec::new(),
            Some(choices) => choices.to_vec(),
            None => self.objects.keys().copied().collect(),
        }
    }

    fn note_tag(&mut self, paths: &Paths, cell: Datum) {
        for number in self.candidates(paths, cell.object) {
            self.tagged.entry(number).or_default().insert(cell.value);
        }
    }

    fn start(&self, object: Word) -> Datum {
        let value = Word::Bits(self.width, 0);
        Datum { object, value }
    }

    fn arbitrary(&mut self, newest: u64) -> Content {
        self.names += 1;
        Content::Arbitrary {
            name: self.names,
            newest,
        }
    }
}
