//! Sparse memory: pages of written cells, over a description of what all other cells hold.

use arrayvec::ArrayVec;
use rustc_hash::{FxHashMap, FxHashSet};
use vouch_programs::{Program, Sort, Value};

use super::choices::Recorder;

const PAGE: u64 = 32;
/// A longer fill or copy changes the description, so that its length costs nothing.
const LONGEST_BY_CELL: u64 = 1024;

#[derive(Clone, Copy)]
pub(super) struct Address {
    pub object: u32,
    pub offset: u64,
}

#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub byte: u8,
    pub tag: u32,
    pub uninitialised: bool,
}

impl Cell {
    fn new(byte: u8, tag: u32) -> Cell {
        Cell {
            byte,
            tag,
            uninitialised: false,
        }
    }
}

/// What unwritten cells hold. None has a tag.
#[derive(Clone, Copy)]
enum Ground {
    Byte(u8),
    /// The bytes that this object started with.
    Arbitrary(u32),
    /// An index into [`Memory::patches`].
    Patch(usize),
}

/// `length` cells from `start` are those of `inside` from `from`; the rest are those of `outside`.
struct Patch {
    start: u64,
    length: u64,
    inside: Ground,
    from: u64,
    outside: Ground,
}

pub(super) struct Object {
    pub size: u64,
    pub is_live: bool,
    pub on_heap: bool,
    ever_tagged: bool,
    ground: Ground,
    pages: FxHashMap<u64, Box<[Option<Cell>; PAGE as usize]>>,
}

impl Object {
    fn written(&self) -> impl Iterator<Item = (u64, Cell)> {
        self.pages.iter().flat_map(|(page, cells)| {
            (cells.iter().zip(0..)).filter_map(move |(&cell, at)| Some((page * PAGE + at, cell?)))
        })
    }
}

pub(super) struct Memory {
    objects: Vec<Object>,
    live: FxHashSet<u32>,
    pub live_on_heap: usize,
    patches: Vec<Patch>,
    /// Offsets wrap at this mask.
    mask: u64,
    pages: usize,
    /// The cells, patches and objects gone through so far.
    pub visited: u64,
}

impl Memory {
    pub fn new(program: &Program) -> Memory {
        let mut memory = Memory {
            objects: Vec::new(),
            live: FxHashSet::default(),
            live_on_heap: 0,
            patches: Vec::new(),
            mask: u64::MAX >> (64 - program.pointer_bits),
            pages: 0,
            visited: 0,
        };
        let null = memory.allocate(0, false, true);
        memory.release(null);
        for object in &program.statics {
            memory.allocate(object.size, false, object.zeroed);
        }
        memory
    }

    pub fn object(&self, object: u32) -> &Object {
        // A term can name an object before it is made.
        (self.objects.get(object as usize)).unwrap_or(&self.objects[0])
    }

    /// Its pages, objects and patches, each of a few hundred bytes at most.
    pub fn parts(&self) -> usize {
        self.pages + self.objects.len() + self.patches.len()
    }

    pub fn allocate(&mut self, size: u64, on_heap: bool, zeroed: bool) -> u32 {
        let object = self.objects.len() as u32;
        self.objects.push(Object {
            size,
            is_live: true,
            on_heap,
            ever_tagged: false,
            ground: match zeroed {
                true => Ground::Byte(0),
                false => Ground::Arbitrary(object),
            },
            pages: FxHashMap::default(),
        });
        self.live.insert(object);
        self.live_on_heap += usize::from(on_heap);
        object
    }

    pub fn release(&mut self, object: u32) {
        if self.live.remove(&object) {
            let object = &mut self.objects[object as usize];
            object.is_live = false;
            self.live_on_heap -= usize::from(object.on_heap);
        }
    }

    /// The cell `distance` after `address`.
    pub fn cell(&mut self, address: Address, distance: u64, choices: &mut Recorder) -> Cell {
        let mut offset = address.offset.wrapping_add(distance) & self.mask;
        let object = self.object(address.object);
        let page = object.pages.get(&(offset / PAGE));
        if let Some(cell) = page.and_then(|cells| cells[(offset % PAGE) as usize]) {
            return cell;
        }
        let mut ground = object.ground;
        loop {
            let patch = match ground {
                Ground::Byte(byte) => return Cell::new(byte, 0),
                Ground::Arbitrary(object) => {
                    return Cell {
                        uninitialised: true,
                        ..Cell::new(choices.byte(object, offset), 0)
                    };
                }
                Ground::Patch(index) => &self.patches[index],
            };
            self.visited += 1;
            let within = offset.wrapping_sub(patch.start) & self.mask;
            (ground, offset) = match within < patch.length {
                true => (patch.inside, patch.from.wrapping_add(within) & self.mask),
                false => (patch.outside, offset),
            };
        }
    }

    fn write(&mut self, address: Address, distance: u64, cell: Cell) {
        let offset = address.offset.wrapping_add(distance) & self.mask;
        let Some(object) = self.objects.get_mut(address.object as usize) else {
            return;
        };
        object.ever_tagged |= cell.tag != 0;
        let cells = object.pages.entry(offset / PAGE).or_insert_with(|| {
            self.pages += 1;
            Box::new([None; PAGE as usize])
        });
        cells[(offset % PAGE) as usize] = Some(cell);
        self.visited += 1;
    }

    /// The value, and whether a byte of it is uninitialised.
    pub fn load(&mut self, address: Address, sort: Sort, choices: &mut Recorder) -> (Value, bool) {
        let cells: ArrayVec<Cell, 16> = (0..sort.bytes().unwrap_or(0))
            .map(|distance| self.cell(address, distance.into(), choices))
            .collect();
        let bits = (cells.iter().rev()).fold(0, |bits, cell| bits << 8 | u128::from(cell.byte));
        let value = match sort {
            Sort::Bits(width) => Value::bits(width, bits),
            Sort::Float(width) => Value::Float {
                width,
                bits: bits as u64,
            },
            Sort::Pointer(width) => {
                let agree = cells.iter().all(|cell| cell.tag == cells[0].tag);
                Value::pointer(width, if agree { cells[0].tag } else { 0 }, bits as u64)
            }
            Sort::Bool | Sort::Integer => unreachable!("{sort:?} is never loaded"),
        };
        (value, cells.iter().any(|cell| cell.uninitialised))
    }

    pub fn store(&mut self, address: Address, value: &Value) {
        let (width, bits, tag) = match *value {
            Value::Bits { width, bits } => (width, bits, 0),
            Value::Float { width, bits } => (width, bits.into(), 0),
            Value::Pointer {
                width,
                object,
                offset,
            } => (width, offset.into(), object),
            Value::Bool(_) | Value::Integer(_) => unreachable!("{value:?} is never stored"),
        };
        for (distance, byte) in (0..u64::from(width / 8)).zip(bits.to_le_bytes()) {
            self.write(address, distance, Cell::new(byte, tag));
        }
    }

    pub fn fill(&mut self, address: Address, byte: u8, length: u64) {
        if length > LONGEST_BY_CELL {
            return self.patch(address, length, Ground::Byte(byte), 0);
        }
        for distance in 0..length {
            self.write(address, distance, Cell::new(byte, 0));
        }
    }

    pub fn copy(&mut self, to: Address, from: Address, length: u64, choices: &mut Recorder) {
        let cells: Vec<(u64, Cell)>;
        if length > LONGEST_BY_CELL {
            let source = self.object(from.object);
            cells = (source.written())
                .map(|(offset, cell)| (offset.wrapping_sub(from.offset) & self.mask, cell))
                .filter(|&(distance, _)| distance < length)
                .collect();
            let (ground, pages) = (source.ground, source.pages.len());
            self.visited += pages as u64 * PAGE;
            self.patch(to, length, ground, from.offset);
        } else {
            cells = (0..length)
                .map(|distance| (distance, self.cell(from, distance, choices)))
                .collect();
        }
        for (distance, cell) in cells {
            self.write(to, distance, cell);
        }
    }

    fn patch(&mut self, address: Address, length: u64, inside: Ground, from: u64) {
        let Some(object) = self.objects.get_mut(address.object as usize) else {
            return;
        };
        let start = address.offset;
        for (page, cells) in &mut object.pages {
            for (cell, at) in cells.iter_mut().zip(0..) {
                if (page * PAGE + at).wrapping_sub(start) & self.mask < length {
                    *cell = None;
                }
            }
            self.visited += PAGE;
        }
        let outside = std::mem::replace(&mut object.ground, Ground::Patch(self.patches.len()));
        self.patches.push(Patch {
            start,
            length,
            inside,
            from,
            outside,
        });
    }

    /// Whether a live heap object cannot be reached from `pointees` or the objects off the heap.
    pub fn has_leak(&mut self, pointees: impl Iterator<Item = u32>) -> bool {
        if self.live_on_heap == 0 {
            return false;
        }
        let off_heap = (self.live.iter().copied()).filter(|&object| !self.object(object).on_heap);
        let mut pending: Vec<u32> = pointees.chain(off_heap).collect();
        let mut reached = FxHashSet::default();
        let mut visited = 0;
        while let Some(number) = pending.pop() {
            let object = self.object(number);
            visited += 1;
            if object.is_live && reached.insert(number) && object.ever_tagged {
                let pointers = (object.written())
                    .filter(|&(offset, cell)| cell.tag != 0 && offset < object.size);
                pending.extend(pointers.map(|(_, cell)| cell.tag));
                visited += object.pages.len() as u64 * PAGE;
            }
        }
        self.visited += visited;
        reached.len() < self.live.len()
    }
}
