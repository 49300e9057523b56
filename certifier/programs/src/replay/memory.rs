//! The memory of one run. Only what is written takes room.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use vouch_programs::{Operator, Program, Sort, Value};

use crate::progress::{Clock, Result, within_limit};

const PAGE: u64 = 32;
const MOST_BYTES: u64 = 1 << 28;
const MOST_OBJECTS: u64 = 1 << 24;

/// A byte and its tag.
type Cell = (u8, u32);

#[derive(Default)]
struct Object {
    size: u64,
    on_heap: bool,
    zeroed: bool,
    pages: FxHashMap<u64, [u8; PAGE as usize]>,
    /// Those other than 0, by offset.
    tags: FxHashMap<u64, u32>,
}

pub struct Memory<'a> {
    width: u32,
    statics: usize,
    initial: &'a BTreeMap<(u32, u64), u8>,
    objects: Vec<Object>,
    live: FxHashSet<u32>,
    pages: u64,
}

impl<'a> Memory<'a> {
    pub fn new(program: &Program, initial: &'a BTreeMap<(u32, u64), u8>) -> Memory<'a> {
        let statics = program.statics.iter().map(|object| Object {
            size: object.size,
            zeroed: object.zeroed,
            ..Object::default()
        });
        Memory {
            width: program.pointer_bits,
            statics: program.statics.len(),
            initial,
            objects: [Object::default()].into_iter().chain(statics).collect(),
            live: (1..=program.statics.len() as u32).collect(),
            pages: 0,
        }
    }

    pub fn allocate(&mut self, size: &Value, on_heap: bool, zeroed: bool) -> Result<Value> {
        let number = self.objects.len() as u32;
        within_limit(number.into(), MOST_OBJECTS, "objects")?;
        self.objects.push(Object {
            size: contents(size).0 as u64,
            on_heap,
            zeroed,
            ..Object::default()
        });
        self.live.insert(number);
        Ok(Value::pointer(self.width, number, 0))
    }

    pub fn release(&mut self, pointer: &Value) {
        let (_, object) = contents(pointer);
        if object as usize > self.statics {
            self.live.remove(&object);
        }
    }

    pub fn store(&mut self, pointer: &Value, value: &Value) -> Result<()> {
        let (bits, tag) = contents(value);
        let size = value.sort().bytes().expect("the value fills whole bytes");
        (0..size.into()).try_for_each(|at| self.set(pointer, at, ((bits >> (8 * at)) as u8, tag)))
    }

    pub fn fill(
        &mut self,
        pointer: &Value,
        byte: &Value,
        length: &Value,
        clock: &mut Clock,
    ) -> Result<()> {
        for at in 0..checked_length(length)? {
            clock.tick()?;
            self.set(pointer, at, (contents(byte).0 as u8, 0))?;
        }
        Ok(())
    }

    pub fn copy(
        &mut self,
        to: &Value,
        from: &Value,
        length: &Value,
        clock: &mut Clock,
    ) -> Result<()> {
        let cells =
            (0..checked_length(length)?).map(|at| clock.tick().map(|()| self.get(from, at)));
        for (cell, at) in cells.collect::<Result<Vec<Cell>>>()?.into_iter().zip(0..) {
            clock.tick()?;
            self.set(to, at, cell)?;
        }
        Ok(())
    }

    pub fn read(&self, operator: Operator, pointer: &Value) -> Value {
        let (_, number) = contents(pointer);
        let object = &self.objects[number as usize];
        let cells = |count: u32| (0..count).map(|at| self.get(pointer, at.into()));
        match operator {
            Operator::Size => Value::bits(self.width, object.size.into()),
            Operator::IsLive => Value::Bool(self.live.contains(&number)),
            Operator::IsOnHeap => Value::Bool(object.on_heap),
            Operator::HoldsPointer(count) => {
                Value::Bool(!object.tags.is_empty() && cells(count).any(|(_, tag)| tag != 0))
            }
            Operator::Load(sort) => {
                let (mut bits, mut common) = (0, None);
                for (byte, tag) in cells(sort.bytes().expect("it can be stored")).rev() {
                    bits = bits << 8 | u128::from(byte);
                    common = Some(if common.unwrap_or(tag) == tag { tag } else { 0 });
                }
                match sort {
                    Sort::Pointer(width) => Value::pointer(width, common.unwrap_or(0), bits as u64),
                    Sort::Float(width) => Value::Float {
                        width,
                        bits: bits as u64,
                    },
                    Sort::Bits(width) => Value::bits(width, bits),
                    Sort::Bool | Sort::Integer => unreachable!("it cannot be stored"),
                }
            }
            _ => unreachable!("{operator:?} does not read at a pointer"),
        }
    }

    pub fn has_blocks(&self) -> bool {
        self.live
            .iter()
            .any(|&it| self.objects[it as usize].on_heap)
    }

    pub fn has_leaked<'v>(
        &self,
        variables: impl Iterator<Item = &'v Value>,
        clock: &mut Clock,
    ) -> Result<bool> {
        let mut unreached = self.live.clone();
        let mut pending: Vec<u32> = self.live.iter().copied().collect();
        pending.retain(|&number| !self.objects[number as usize].on_heap);
        pending.extend(variables.filter_map(|value| match *value {
            Value::Pointer { object, .. } => Some(object),
            _ => None,
        }));
        while let Some(number) = pending.pop() {
            clock.tick()?;
            if unreached.remove(&number) {
                let Object { tags, size, .. } = &self.objects[number as usize];
                pending.extend(tags.iter().filter(|cell| cell.0 < size).map(|cell| cell.1));
            }
        }
        Ok(!unreached.is_empty())
    }

    fn address(&self, pointer: &Value, distance: u64) -> (u32, u64) {
        let (offset, object) = contents(pointer);
        (
            object,
            (offset as u64).wrapping_add(distance) & u64::MAX >> (64 - self.width),
        )
    }

    fn get(&self, pointer: &Value, distance: u64) -> Cell {
        let (number, offset) = self.address(pointer, distance);
        let object = &self.objects[number as usize];
        let byte = match object.pages.get(&(offset / PAGE)) {
            Some(page) => page[(offset % PAGE) as usize],
            None if object.zeroed => 0,
            None => self.initial.get(&(number, offset)).copied().unwrap_or(0),
        };
        (byte, object.tags.get(&offset).copied().unwrap_or(0))
    }

    fn set(&mut self, pointer: &Value, distance: u64, (byte, tag): Cell) -> Result<()> {
        let (number, offset) = self.address(pointer, distance);
        let object = &mut self.objects[number as usize];
        let page = object.pages.entry(offset / PAGE).or_insert_with(|| {
            self.pages += 1;
            let mut page = [0; PAGE as usize];
            let cells = (number, offset & !(PAGE - 1))..=(number, offset | (PAGE - 1));
            for (&(_, at), &byte) in self.initial.range(cells).filter(|_| !object.zeroed) {
                page[(at % PAGE) as usize] = byte;
            }
            page
        });
        page[(offset % PAGE) as usize] = byte;
        match tag {
            0 => object.tags.remove(&offset),
            _ => object.tags.insert(offset, tag),
        };
        within_limit(self.pages * PAGE, MOST_BYTES, "bytes of memory")
    }
}

/// The bits that a value is stored as, and their tag.
fn contents(value: &Value) -> (u128, u32) {
    match *value {
        Value::Bits { bits, .. } => (bits, 0),
        Value::Float { bits, .. } => (bits.into(), 0),
        Value::Pointer { object, offset, .. } => (offset.into(), object),
        Value::Bool(_) | Value::Integer(_) => unreachable!("it cannot be stored"),
    }
}

fn checked_length(length: &Value) -> Result<u64> {
    let length = contents(length).0.try_into().unwrap_or(u64::MAX);
    within_limit(length, MOST_BYTES, "bytes of memory").map(|()| length)
}
