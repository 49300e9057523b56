//! Objects. Each is an array of signed integers, of the width that it is first accessed with.

use vouch_acsl::Cell;

use super::script::{ARRAY, choose};
use super::state::{Contents, Memory, Pointer, State};
use super::words::{Int, Word, numeral};
use super::{Deduction, Modelled};

const MIXED: &str = "an object with values of several widths";

pub struct Object {
    /// In bytes.
    pub size: Int,
    pub bits: Option<u32>,
}

impl Object {
    /// Beyond its end, even an object of zeros holds anything.
    pub fn axiom(&self, array: &str, zeroed: bool) -> String {
        let Some(bits) = self.bits else {
            return String::new();
        };
        let [least, most] = Cell { bits, signed: true }.limits().map(|it| numeral(&it));
        let (cell, bytes, size) = (format!("(select {array} k)"), bits / 8, &self.size.text);
        let is_zero = match zeroed {
            true => format!("(=> (<= 0 (* {bytes} k) (- {size} {bytes})) (= {cell} 0))"),
            false => "true".to_owned(),
        };
        format!(
            "(assert (forall ((k Int)) (! (and (<= {least} {cell} {most}) {is_zero}) :pattern ({cell}))))\n"
        )
    }
}

pub fn contents(memory: &Memory, object: usize) -> Modelled<&Contents> {
    memory.get(&object).ok_or("an object before it is made")
}

/// The index that lies `distance` cells from `start`.
pub fn index(start: &str, distance: &str) -> String {
    match start {
        "0" => distance.to_owned(),
        _ => format!("(at {start} {distance})"),
    }
}

/// An offset, in cells of this width.
pub fn in_cells(offset: &Word, bits: u32) -> Modelled<Int> {
    let shift = (bits / 8).ilog2();
    match bits.is_power_of_two() && offset.shift >= shift {
        true => Ok(offset.unit_at(shift)),
        false => Err("an access that may not be aligned"),
    }
}

impl Deduction<'_> {
    pub(super) fn allocate(&mut self, state: &mut State, size: Int, zeroed: bool) -> Pointer {
        let object = self.objects.len();
        self.objects.push(Object { size, bits: None });
        let (cells, is_live) = (
            self.script.any_cells(object, zeroed),
            (object > 0).to_string(),
        );
        state.memory.insert(object, Contents { cells, is_live });
        Pointer::to(object, Word::constant(0))
    }

    pub(super) fn size(&self, pointer: &Pointer) -> Word {
        let sizes = pointer
            .among
            .iter()
            .map(|&id| (id, Word::from(self.objects[id].size.clone())));
        let choose = |(_, others), (id, size)| {
            (
                id,
                Word::choose(&format!("(= {} {id})", pointer.object), &size, &others),
            )
        };
        sizes.reduce(choose).expect("a pointer has an object").1
    }

    /// The array that a pointer points into, if its cells can have this width.
    pub(super) fn cells(
        &mut self,
        memory: &Memory,
        pointer: &Pointer,
        bits: u32,
    ) -> Modelled<String> {
        for &object in pointer.among.iter().filter(|&&object| object > 0) {
            if *self.objects[object].bits.get_or_insert(bits) != bits {
                return Err(MIXED);
            }
        }
        pointer.select(|object| Ok(contents(memory, object)?.cells.clone()))
    }

    /// The index of a valid access at `distance` bytes from a pointer.
    pub(super) fn place(&self, from: &Pointer, distance: &Word, bits: u32) -> Modelled<String> {
        let (start, distance) = (in_cells(&from.offset, bits)?, in_cells(distance, bits)?);
        let sum = start.add(&distance);
        let text = index(&start.text, &distance.text);
        let bits = self.program.pointer_bits - (bits / 8).ilog2();
        Ok(Word::from(Int { text, ..sum })
            .read(Cell { bits, signed: true })
            .text)
    }

    /// Gives each object that the pointer may point at the contents that `change` makes of its own.
    pub(super) fn update(
        &mut self,
        state: &mut State,
        pointer: &Pointer,
        mut change: impl FnMut(&mut Self, usize, &Contents) -> Contents,
    ) -> Modelled<()> {
        let among: Vec<usize> = pointer.among.iter().copied().filter(|&it| it > 0).collect();
        for &object in &among {
            let old = contents(&state.memory, object)?;
            let new = change(self, object, old);
            let is_this = pointer.same_object(&Pointer::to(object, Word::constant(0)));
            let cells = self
                .script
                .define(ARRAY, choose(&is_this, &new.cells, &old.cells));
            let is_live = self
                .script
                .define("Bool", choose(&is_this, &new.is_live, &old.is_live));
            state.memory.insert(object, Contents { cells, is_live });
        }
        Ok(())
    }

    /// For a write that is not modelled: any contents cover what it does.
    pub(super) fn forget(
        &mut self,
        state: &mut State,
        pointer: &Pointer,
        zeroed: bool,
    ) -> Modelled<()> {
        self.update(state, pointer, |this, object, old| Contents {
            cells: this.script.any_cells(object, zeroed),
            is_live: old.is_live.clone(),
        })
    }
}

/// The front end has checked the access, so the pointer is not null.
pub fn accessed(mut pointer: Pointer) -> Pointer {
    if pointer.among.len() > 1 {
        pointer.among.remove(&0);
    }
    if let (1, Some(only)) = (pointer.among.len(), pointer.among.first()) {
        pointer.object = only.to_string();
    }
    pointer
}
