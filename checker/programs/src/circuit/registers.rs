//! From registers to a state of the program, and back.

use vouch_programs::{Operator, Sort};

use super::plan::Meaning;
use super::skeleton::{Aim, Numbers, Place, Skeleton, sole};
use crate::bounded::machine::{Machine, State};
use crate::bounded::memory::Objects;
use crate::bounded::words::{Case, FALSE, Word, Words};
use crate::semantics::memory::{BYTE, Write};

const WORK_PER_REGISTER: u64 = 100;

/// They are kept in the order of their meanings.
pub struct Register {
    pub meaning: Meaning,
    pub now: Word,
    pub next: Word,
}

/// The state that the registers stand for at a head with this skeleton.
pub fn anywhere(
    machine: &mut Machine,
    registers: &[Register],
    skeleton: &Skeleton,
    mut state: State,
) -> State {
    let Machine {
        code,
        words,
        memory,
        ..
    } = machine;
    let (program, width) = (code.program, code.program.pointer_bits);
    state.objects = memory.forget(skeleton.objects.iter().map(|it| it.0));
    words.work += WORK_PER_REGISTER * (registers.len() + skeleton.numbers.len()) as u64;
    let mut values = Vec::new();
    for &Register { meaning, now, .. } in registers {
        match meaning {
            Meaning::Variable(variable) => {
                let place = Place::Variable(variable);
                let numbers = skeleton.numbers.get(&place).unwrap_or(&None);
                values.push((place, among(words, now, numbers)));
            }
            Meaning::Byte(object, offset) if meaning.is_present(program, skeleton) => {
                values.push((Place::Cells(object, offset), now));
            }
            _ => {}
        }
    }
    for (&place, numbers) in skeleton
        .numbers
        .iter()
        .filter(|it| matches!(it.0, Place::Cells(..)))
    {
        values.extend(sole(numbers).map(|byte| (place, Word::known(8, byte))));
    }
    for (&place, aim) in &skeleton.pointers {
        values.extend(
            aim.as_ref()
                .map(|aim| (place, pointer(words, registers, width, place, aim))),
        );
    }
    for (place, value) in values {
        match place {
            Place::Variable(variable) => state.variables[code.slot(variable) as usize] = value,
            Place::Cells(object, offset) => {
                let pointer = Word::tagged(width, object, offset);
                memory.write(words, &mut state.objects, pointer, Write::Store(value));
            }
        }
    }
    state
}

/// A register as cases, so that what is computed from it stays constant in each.
fn among(words: &mut Words, register: Word, numbers: &Numbers) -> Word {
    let width = words.width(register);
    let mut numbers = numbers.iter().flatten().map(|&it| Word::known(width, it));
    let first = numbers.next().unwrap_or(register);
    numbers.fold(first, |others, number| {
        let is_this = words.apply(Operator::Equal, register, number);
        words.choose(is_this, number, others)
    })
}

fn pointer(words: &mut Words, registers: &[Register], width: u32, place: Place, aim: &Aim) -> Word {
    // A register that is missing is not needed, or else there will be another pass.
    let register = |words: &mut Words, meaning, sort| match registers
        .binary_search_by_key(&meaning, |it| it.meaning)
    {
        Ok(at) => registers[at].now,
        Err(_) => words.symbol(sort, false),
    };
    let offset = register(words, Meaning::Offset(place), Sort::Bits(width));
    let offset = among(words, offset, &aim.offsets);
    let mut all = None;
    for &object in &aim.objects {
        let cases = words
            .cases(offset)
            .iter()
            .map(|&case| Case { object, ..case })
            .collect();
        let own = words.of_cases(cases);
        all = Some(all.map_or(own, |others| {
            let leads = register(words, Meaning::Leads(place, object), Sort::Bool);
            words.choose(leads, own, others)
        }));
    }
    all.expect("a pointer leads somewhere")
}

/// A state whose variables are what the registers hold once this one has come to a block.
pub fn registers_in(
    machine: &mut Machine,
    registers: &[Register],
    skeleton: &Skeleton,
    state: &State,
    block: usize,
) -> State {
    let Machine {
        code,
        words,
        memory,
        ..
    } = machine;
    let (program, width) = (code.program, code.program.pointer_bits);
    words.work += WORK_PER_REGISTER * registers.len() as u64;
    let value = |register: &Register| {
        let mut read = |place, operator| match place {
            Place::Variable(variable) => state.variables[code.slot(variable) as usize],
            Place::Cells(object, offset) => memory.inspect(
                words,
                &state.objects,
                operator,
                Word::tagged(width, object, offset),
            ),
        };
        let pointer = Operator::Load(Sort::Pointer(width));
        match register.meaning {
            Meaning::Block => Word::known(words.width(register.now), block as u64),
            meaning if !meaning.is_present(program, skeleton) => match words.width(register.now) {
                0 => FALSE,
                width => Word::known(width, 0),
            },
            Meaning::HasFailed => FALSE,
            Meaning::Variable(variable) => state.variables[code.slot(variable) as usize],
            Meaning::Byte(object, offset) => read(Place::Cells(object, offset), BYTE),
            Meaning::Leads(place, object) => {
                let pointer = read(place, pointer);
                words.has_tag(pointer, object)
            }
            Meaning::Offset(place) => {
                let pointer = read(place, pointer);
                words.untagged(pointer)
            }
        }
    };
    State {
        guard: state.guard,
        variables: registers.iter().map(value).collect(),
        objects: Objects::default(),
    }
}
