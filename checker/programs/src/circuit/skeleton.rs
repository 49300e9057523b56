//! The *skeleton* at a loop head: the objects that every run there has, where its pointers lead, and
//! the few values that some numbers can have.
//!
//! The model takes it for granted. So a proof has to state it, and names an object by a way to it.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use vouch_programs::{Operator, Program, Sort, TermId, Terms, Value, VariableId};

use crate::bounded::memory::Memory;
use crate::semantics::memory::BYTE;

/// An index that has more values is taken to have any.
const MOST_NUMBERS: usize = 16;

/// What holds a value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Variable(VariableId),
    /// From this offset of this object.
    Cells(u32, u64),
}

/// The values that a number may have. `None` is any.
pub type Numbers = Option<BTreeSet<u64>>;

pub fn union(a: &Numbers, b: &Numbers) -> Numbers {
    Some(a.as_ref()? | b.as_ref()?).filter(|all| all.len() <= MOST_NUMBERS)
}

/// The value, if there is but one.
pub fn sole(numbers: &Numbers) -> Option<u64> {
    numbers
        .as_ref()
        .filter(|it| it.len() == 1)?
        .first()
        .copied()
}

/// Where a pointer may lead.
#[derive(Clone, PartialEq, Eq)]
pub struct Aim {
    pub objects: BTreeSet<u32>,
    pub offsets: Numbers,
}

impl Aim {
    /// That of cells without tags.
    pub fn number() -> Aim {
        Aim {
            objects: BTreeSet::from([0]),
            offsets: None,
        }
    }

    pub fn join(&self, other: &Aim) -> Aim {
        Aim {
            objects: &self.objects | &other.objects,
            offsets: union(&self.offsets, &other.offsets),
        }
    }
}

#[derive(Clone, Default, PartialEq)]
pub struct Skeleton {
    /// The pointer variables that will be read, and all cells of the objects that may have tags. One
    /// without an aim is *stray*: it may lead elsewhere, so no block may read it.
    pub pointers: BTreeMap<Place, Option<Aim>>,
    /// Those that are not static, each with a pointer that always leads to it and is in no later one.
    pub objects: Vec<(u32, Place)>,
    /// Of some variables, and of single cells, for which only a constant is worth knowing.
    pub numbers: BTreeMap<Place, Numbers>,
}

impl Skeleton {
    /// What is true of the runs of both.
    pub fn join(&self, program: &Program, other: &Skeleton) -> Skeleton {
        let places = self.pointers.keys().chain(other.pointers.keys());
        let pointers = places.map(|&place| {
            let [a, b] = [self, other].map(|side| match (side.pointers.get(&place), place) {
                (None, Place::Cells(object, offset)) => {
                    let mut ends = [offset, offset.saturating_add(bytes(program) - 1)].into_iter();
                    ends.all(|it| side.over(program, object, it).next().is_none())
                        .then(Aim::number)
                }
                (aim, _) => aim.cloned().flatten(),
            });
            (place, a.zip(b).map(|(a, b)| a.join(&b)))
        });
        let mut numbers = self.numbers.clone();
        for (&place, theirs) in &other.numbers {
            let all = numbers
                .get(&place)
                .map_or_else(|| theirs.clone(), |own| union(own, theirs));
            let is_telling = matches!(place, Place::Variable(_)) || sole(&all).is_some();
            numbers.insert(place, all.filter(|_| is_telling));
        }
        let mut joined = Skeleton::connected(program, pointers.collect());
        numbers.retain(|&place, _| !matches!(place, Place::Cells(object, offset) if !joined.has_cell(program, object, offset)));
        joined.numbers = numbers;
        joined
    }

    /// Leaves out the objects to which no pointer leads for sure.
    pub fn connected(program: &Program, mut pointers: BTreeMap<Place, Option<Aim>>) -> Skeleton {
        let mut found = Skeleton::default();
        let holds = |found: &Skeleton, place: &Place| match *place {
            Place::Variable(_) => true,
            Place::Cells(object, _) => found.has(program, object),
        };
        let mut pending =
            VecDeque::from_iter(pointers.keys().copied().filter(|it| holds(&found, it)));
        while let Some(place) = pending.pop_front() {
            if let Some(aim) = pointers[&place]
                .as_ref()
                .filter(|aim| aim.objects.len() == 1)
                && let Some(&object) = aim.objects.first().filter(|&&it| !found.has(program, it))
            {
                found.objects.push((object, place));
                let own = pointers.range(Place::Cells(object, 0)..=Place::Cells(object, u64::MAX));
                pending.extend(own.map(|it| *it.0));
            }
        }
        pointers.retain(|place, aim| {
            aim.take_if(|aim| !aim.objects.iter().all(|&it| found.has(program, it)));
            holds(&found, place)
        });
        Skeleton { pointers, ..found }
    }

    pub fn has(&self, program: &Program, object: u32) -> bool {
        object as usize <= program.statics.len() || self.objects.iter().any(|it| it.0 == object)
    }

    /// Whether a block may read it.
    pub fn has_cell(&self, program: &Program, object: u32, offset: u64) -> bool {
        self.has(program, object) && self.over(program, object, offset).all(Option::is_some)
    }

    pub fn constant(&self, place: Place) -> Option<u64> {
        sole(self.numbers.get(&place)?)
    }

    pub fn aim(&self, place: Place) -> Option<&Aim> {
        self.pointers.get(&place)?.as_ref()
    }

    /// Each as an object and the first offset.
    pub fn stray_cells(&self) -> impl Iterator<Item = (u32, u64)> {
        (self.pointers.iter()).filter_map(|(place, aim)| match (*place, aim) {
            (Place::Cells(object, offset), None) => Some((object, offset)),
            _ => None,
        })
    }

    /// The pointers that a cell is part of.
    pub fn over(
        &self,
        program: &Program,
        object: u32,
        offset: u64,
    ) -> impl Iterator<Item = &Option<Aim>> {
        let first = Place::Cells(object, offset.saturating_sub(bytes(program) - 1));
        (self.pointers.range(first..=Place::Cells(object, offset))).map(|it| it.1)
    }

    /// A pointer to this offset of an object that it [has](Skeleton::has).
    pub fn address(
        &self,
        program: &Program,
        terms: &mut Terms,
        object: u32,
        offset: u64,
    ) -> TermId {
        let Some(&(_, place)) = self.objects.iter().find(|it| it.0 == object) else {
            return terms.constant(Value::pointer(program.pointer_bits, object, offset));
        };
        let pointer = self.pointer(program, terms, place);
        let mut number =
            |number: u64| terms.constant(Value::bits(program.pointer_bits, number.into()));
        let distance = match self.aim(place).and_then(|aim| sole(&aim.offsets)) {
            Some(start) if start == offset => return pointer,
            Some(start) => number(offset.wrapping_sub(start)),
            None => {
                let sides = [number(offset), terms.apply(Operator::Offset, &[pointer])];
                terms.apply(Operator::Subtract, &sides)
            }
        };
        terms.apply(Operator::Advance, &[pointer, distance])
    }

    pub fn pointer(&self, program: &Program, terms: &mut Terms, place: Place) -> TermId {
        let sort = Sort::Pointer(program.pointer_bits);
        match place {
            Place::Variable(variable) => terms.variable(variable, sort),
            Place::Cells(object, offset) => {
                let address = self.address(program, terms, object, offset);
                terms.apply(Operator::Load(sort), &[address])
            }
        }
    }

    /// A variable, or a byte.
    pub fn number(&self, program: &Program, terms: &mut Terms, place: Place) -> TermId {
        match place {
            Place::Variable(variable) => terms.variable(variable, program.variable(variable).sort),
            Place::Cells(object, offset) => {
                let address = self.address(program, terms, object, offset);
                terms.apply(BYTE, &[address])
            }
        }
    }

    /// That the pointer leads into this object.
    pub fn leads(&self, program: &Program, terms: &mut Terms, place: Place, object: u32) -> TermId {
        let sides = [
            self.pointer(program, terms, place),
            self.address(program, terms, object, 0),
        ];
        terms.apply(Operator::SameObject, &sides)
    }

    /// That so many cells have no tags.
    pub fn is_untagged(
        &self,
        program: &Program,
        terms: &mut Terms,
        (object, offset): (u32, u64),
        cells: u32,
    ) -> TermId {
        let address = self.address(program, terms, object, offset);
        let has_tag = terms.apply(Operator::HoldsPointer(cells), &[address]);
        terms.apply(Operator::Not, &[has_tag])
    }

    /// All that it says, but that the other cells have no tags.
    pub fn facts(&self, program: &Program, memory: &Memory, terms: &mut Terms) -> Vec<TermId> {
        use Operator::*;
        let (width, mut facts) = (program.pointer_bits, Vec::new());
        let statics =
            (0..=program.statics.len() as u32).map(|it| self.address(program, terms, it, 0));
        let mut others = Vec::from_iter(statics);
        for &(object, place) in &self.objects {
            let (pointer, made) = (
                self.pointer(program, terms, place),
                memory.allocation(object),
            );
            let size = made.size.as_known().expect("other objects are left out");
            let on_heap = terms.apply(IsOnHeap, &[pointer]);
            facts.push(if made.on_heap {
                on_heap
            } else {
                terms.apply(Not, &[on_heap])
            });
            facts.push(terms.apply(IsLive, &[pointer]));
            let measured = terms.apply(Size, &[pointer]);
            facts.extend(is_among(terms, measured, &Some([size].into())));
            for &other in &others {
                let is_same = terms.apply(SameObject, &[pointer, other]);
                facts.push(terms.apply(Not, &[is_same]));
            }
            others.push(pointer);
        }
        for (&place, aim) in self
            .pointers
            .iter()
            .filter_map(|(place, aim)| Some((place, aim.as_ref()?)))
        {
            let others = aim
                .objects
                .iter()
                .filter(|&&it| !self.objects.contains(&(it, place)));
            let cases =
                Vec::from_iter(others.map(|&object| self.leads(program, terms, place, object)));
            facts.extend(cases.into_iter().reduce(|a, b| terms.apply(Or, &[a, b])));
            if let (Place::Cells(object, offset), true) = (place, aim.objects.contains(&0)) {
                // A torn pointer would lead there too.
                let is_number = self.leads(program, terms, place, 0);
                let cases = [
                    terms.apply(Not, &[is_number]),
                    self.is_untagged(program, terms, (object, offset), width / 8),
                ];
                facts.push(terms.apply(Or, &cases));
            }
            let pointer = self.pointer(program, terms, place);
            let offset = terms.apply(Offset, &[pointer]);
            facts.extend(is_among(terms, offset, &aim.offsets));
        }
        for (&place, numbers) in &self.numbers {
            let number = self.number(program, terms, place);
            facts.extend(is_among(terms, number, numbers));
        }
        facts
    }
}

fn bytes(program: &Program) -> u64 {
    (program.pointer_bits / 8).into()
}

fn is_among(terms: &mut Terms, term: TermId, numbers: &Numbers) -> Option<TermId> {
    let (Sort::Bits(width), Some(numbers)) = (terms.sort(term), numbers) else {
        return None;
    };
    let mut any = None;
    for &number in numbers {
        let number = terms.constant(Value::bits(width, number.into()));
        let is_this = terms.apply(Operator::Equal, &[term, number]);
        any = Some(any.map_or(is_this, |any| terms.apply(Operator::Or, &[any, is_this])));
    }
    any
}
