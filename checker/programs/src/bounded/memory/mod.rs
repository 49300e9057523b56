//! Memory, object by object. A pointer into one of several objects is handled case by case.

mod cells;
mod contents;
mod ground;
mod layers;
mod leaks;
mod table;
mod values;

use vouch_programs::{Operator, Program, Sort};

use super::words::{FALSE, TRUE, Word, Words};
use crate::semantics::Allocation;
use crate::semantics::memory::Write;
use contents::Contents;
use layers::Stacks;
use table::Table;

const WORK_PER_OBJECT: u64 = 150;

/// The part of an object that differs between states.
#[derive(Clone, PartialEq)]
pub struct Object {
    is_live: Word,
    contents: Contents,
}

/// By number. Each executed allocation has a number of its own, whatever runs make it.
pub type Objects = Table<Object>;

/// What all states' objects share.
pub struct Memory {
    shapes: Vec<Allocation<Word>>,
    last_static: u32,
    has_heap: bool,
    has_forgotten: bool,
    layers: Stacks,
}

impl Memory {
    /// Without even object 0.
    pub fn empty(pointer_bits: u32) -> (Memory, Objects) {
        let memory = Memory {
            shapes: Vec::new(),
            last_static: 0,
            has_heap: false,
            has_forgotten: false,
            layers: Stacks::new(pointer_bits),
        };
        (memory, Objects::default())
    }

    /// With object 0 and the static objects.
    pub fn new(program: &Program) -> (Memory, Objects) {
        let (mut memory, mut objects) = Memory::empty(program.pointer_bits);
        memory.last_static = program.statics.len() as u32;
        let statics = program.statics.iter().map(|it| (it.size, it.zeroed));
        for (size, zeroed) in [(0, true)].into_iter().chain(statics) {
            let allocation = Allocation {
                size: Word::known(program.pointer_bits, size),
                on_heap: false,
                zeroed,
            };
            memory.allocate(&mut objects, allocation);
        }
        memory.object_mut(&mut objects, 0).is_live = FALSE;
        (memory, objects)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.shapes[..]) + self.layers.bytes()
    }

    /// Object, offset and value. Of two that turn out to be one cell, the first counts.
    pub fn initial_bytes(&self) -> impl Iterator<Item = (u32, Word, Word)> {
        self.layers.initial.all()
    }

    /// The number of the next object.
    pub fn next_object(&self) -> u32 {
        self.shapes.len() as u32
    }

    pub fn allocate(&mut self, objects: &mut Objects, allocation: Allocation<Word>) -> u32 {
        let number = self.next_object();
        self.shapes.push(allocation);
        self.has_heap |= allocation.on_heap;
        let contents = self.layers.new_contents(number, allocation.zeroed);
        *objects.entry(number.into(), &self.layers.census) = Some(Object {
            is_live: TRUE,
            contents,
        });
        number
    }

    pub fn allocation(&self, object: u32) -> Allocation<Word> {
        self.shapes[object as usize]
    }

    /// Object 0, the static objects and these live ones, all with arbitrary bytes and no tags.
    pub fn forget(&mut self, others: impl Iterator<Item = u32>) -> Objects {
        let mut objects = Objects::default();
        for number in (0..=self.last_static).chain(others) {
            // Under another name, since these are not the bytes that the object started with.
            let contents = self.layers.new_contents(!number, false);
            let is_live = Word::Bool(number != 0);
            *objects.entry(number.into(), &self.layers.census) = Some(Object { is_live, contents });
        }
        self.has_forgotten = true;
        objects
    }

    /// The objects and offsets at which [forgotten](Memory::forget) cells were read since the last call.
    pub fn take_forgotten_reads(&mut self) -> Vec<(u32, Word)> {
        let count = self.next_object();
        let reads = self.layers.initial.take(|name| name >= count);
        reads.map(|(name, offset)| (!name, offset)).collect()
    }

    /// The offsets at which an object may have tags, in order. `None` if one of them is not known.
    pub fn spots(&mut self, words: &mut Words, objects: &Objects, number: u32) -> Option<Vec<u64>> {
        let layer = self.layers.seal(words, &object(objects, number).contents);
        self.layers
            .spots(layer)
            .iter()
            .map(|spot| spot.as_known())
            .collect()
    }

    pub fn release(&mut self, words: &mut Words, objects: &mut Objects, pointer: Word) {
        for case in words.cases(pointer).iter() {
            if case.object > self.last_static {
                let object = self.object_mut(objects, case.object);
                object.is_live = words.and(object.is_live, !case.when);
            }
        }
    }

    /// An operator that reads memory at a pointer.
    pub fn inspect(
        &mut self,
        words: &mut Words,
        objects: &Objects,
        operator: Operator,
        pointer: Word,
    ) -> Word {
        if let (Operator::HoldsPointer(count), true) = (operator, self.has_forgotten) {
            // Asking for the tags of cells counts as reading them.
            self.inspect(
                words,
                objects,
                Operator::Load(Sort::Bits(8 * count)),
                pointer,
            );
        }
        let mut inspect = |words: &mut Words, number: u32, offset: Word| {
            let (shape, layers) = (self.shapes[number as usize], &mut self.layers);
            match operator {
                Operator::Size => shape.size,
                Operator::IsOnHeap => Word::Bool(shape.on_heap),
                Operator::IsLive => object(objects, number).is_live,
                _ => layers.inspect(words, &object(objects, number).contents, operator, offset),
            }
        };
        if let Word::Known { object, .. } = pointer {
            let offset = words.untagged(pointer);
            return inspect(words, object, offset);
        }
        let cases = words.cases(pointer);
        let options = cases
            .iter()
            .map(|it| (it.when, inspect(words, it.object, it.bits)));
        let options: Vec<(Word, Word)> = options.collect();
        match options.iter().all(|option| option.1 == options[0].1) {
            true => options[0].1,
            false => words.one_of(&options),
        }
    }

    pub fn write(
        &mut self,
        words: &mut Words,
        objects: &mut Objects,
        pointer: Word,
        write: Write<Word>,
    ) {
        let write = match write {
            Write::Store(_) => write,
            Write::Fill { byte, length } => {
                let length = words.plain(length);
                Write::Fill { byte, length }
            }
            Write::Copy { from, length } => {
                return self.copy(words, objects, [pointer, from, length]);
            }
        };
        self.update(words, objects, (TRUE, pointer), write, None);
    }

    fn copy(&mut self, words: &mut Words, objects: &mut Objects, [to, from, length]: [Word; 3]) {
        let (length, before) = (words.plain(length), objects.clone());
        for case in words.cases(from).iter() {
            let (source, from) = (&object(&before, case.object).contents, case.bits);
            let copy = Write::Copy { from, length };
            self.update(words, objects, (case.when, to), copy, Some(source));
        }
    }

    /// Makes `objects` equal `other` on the runs where `is_other` holds.
    pub fn merge(
        &mut self,
        words: &mut Words,
        is_other: Word,
        other: &Objects,
        objects: &mut Objects,
    ) {
        for number in objects.differences(other) {
            words.work += WORK_PER_OBJECT;
            let is_live = |object: Option<&Object>| object.map_or(FALSE, |object| object.is_live);
            let (own, theirs) = (
                objects.entry(number, &self.layers.census),
                other.get(number),
            );
            let is_live = words.choose(is_other, is_live(theirs), is_live(own.as_ref()));
            // A run that did not make the object has no pointer to it, so any contents will do.
            let own = own.get_or_insert_with(|| theirs.expect("they differ").clone());
            own.is_live = is_live;
            if let Some(theirs) = theirs {
                (self.layers).merge(words, is_other, &theirs.contents, &mut own.contents);
            }
        }
    }

    /// Changes the contents at a pointer, on the runs where the condition holds.
    fn update(
        &mut self,
        words: &mut Words,
        objects: &mut Objects,
        (condition, pointer): (Word, Word),
        write: Write<Word>,
        source: Option<&Contents>,
    ) {
        let mut update = |words: &mut Words, when: Word, number: u32, offset: Word| {
            words.work += WORK_PER_OBJECT;
            let contents = &mut self.object_mut(objects, number).contents;
            let before = (when != TRUE).then(|| contents.clone());
            self.layers.write(words, contents, offset, write, source);
            if let Some(before) = before {
                self.layers.merge(words, !when, &before, contents);
            }
        };
        if let Word::Known { object, .. } = pointer {
            let offset = words.untagged(pointer);
            return update(words, condition, object, offset);
        }
        for case in words.cases(pointer).iter() {
            let when = words.and(condition, case.when);
            if when != FALSE {
                update(words, when, case.object, case.bits);
            }
        }
    }

    fn object_mut<'o>(&self, objects: &'o mut Objects, number: u32) -> &'o mut Object {
        let object = objects.entry(number.into(), &self.layers.census);
        object.as_mut().expect(MADE_EARLIER)
    }
}

const MADE_EARLIER: &str = "a state has every object that it points to";

fn object(objects: &Objects, number: u32) -> &Object {
    objects.get(number.into()).expect(MADE_EARLIER)
}
