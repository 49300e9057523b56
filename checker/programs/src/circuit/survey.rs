//! Finding the skeleton of a state.

use std::collections::{BTreeMap, BTreeSet};

use vouch_programs::{Operator, Sort, VariableId};
use vouch_runtime::Monitor;
use vouch_smt::terms::Reply;

use super::skeleton::{Aim, Numbers, Place, Skeleton, union};
use crate::bounded::machine::{Machine, State};
use crate::bounded::words::{FALSE, TRUE, Word};
use crate::semantics::memory::BYTE;
use crate::solver::BitSolver;

const WORK_PER_QUERY: u64 = 2_000_000;

pub struct Survey<'a, 'c> {
    pub machine: &'a mut Machine<'c>,
    /// It serves the machine's terms alone.
    pub solver: &'a mut BitSolver,
    pub state: &'a State,
}

impl Survey<'_, '_> {
    /// The state has come from a head with the `earlier` skeleton. `None` if it is not known where
    /// some object has its pointers.
    pub fn skeleton(&mut self, variables: &[VariableId], earlier: &Skeleton) -> Option<Skeleton> {
        let (code, mut pointers) = (self.machine.code, BTreeMap::new());
        for &variable in variables {
            let pointer = self.state.variables[code.slot(variable) as usize];
            pointers.insert(Place::Variable(variable), self.aim(pointer));
        }
        let mut pending = Vec::from_iter(1..=code.program.statics.len() as u32);
        pending.extend(pointers.values().flatten().flat_map(|aim| &aim.objects));
        let mut seen = BTreeSet::from([0]);
        while let Some(object) = pending.pop() {
            if seen.insert(object) {
                for (place, aim) in self.pointers_in(object)? {
                    pending.extend(aim.iter().flat_map(|aim| &aim.objects));
                    pointers.insert(place, aim);
                }
            }
        }
        // A block starts without what these hold.
        pointers.extend(
            earlier
                .stray_cells()
                .map(|(object, offset)| (Place::Cells(object, offset), None)),
        );
        Some(Skeleton::connected(code.program, pointers))
    }

    /// What variables and single cells hold. Only what is not `known` already needs the solver.
    pub fn numbers(
        &mut self,
        places: impl Iterator<Item = Place>,
        known: Option<&Skeleton>,
    ) -> BTreeMap<Place, Numbers> {
        let (code, mut numbers, mut doubts) = (self.machine.code, BTreeMap::new(), Vec::new());
        for place in places {
            let before = known.and_then(|it| it.numbers.get(&place));
            let word = match place {
                _ if before == Some(&None) => continue,
                Place::Variable(variable) => self.state.variables[code.slot(variable) as usize],
                Place::Cells(object, offset) => self.inspect(
                    BYTE,
                    Word::tagged(code.program.pointer_bits, object, offset),
                ),
            };
            let before = before.and_then(Option::as_ref);
            let words = &mut self.machine.words;
            let is = |&number: &u64| {
                words.apply(
                    Operator::Equal,
                    word,
                    Word::known(words.width(word), number),
                )
            };
            let is_known = Vec::from_iter(before.into_iter().flatten().map(is));
            doubts.push((place, word, !words.any(is_known)));
        }
        let is_any_new = self.machine.words.any(doubts.iter().map(|it| it.2));
        if self.may_hold(is_any_new) {
            for (place, word, is_new) in doubts {
                let mut found = Some(BTreeSet::new());
                for case in self.machine.words.cases(word).iter() {
                    let is_this = self.machine.words.and(is_new, case.when);
                    if found.is_some() && self.may_hold(is_this) {
                        found = union(&found, &case.bits.as_known().map(|it| [it].into()));
                    }
                }
                if found.as_ref().is_none_or(|it| !it.is_empty()) {
                    numbers.insert(place, found);
                }
            }
        }
        numbers
    }

    fn pointers_in(&mut self, object: u32) -> Option<Vec<(Place, Option<Aim>)>> {
        let Machine {
            code,
            words,
            memory,
            ..
        } = self.machine;
        let (width, mut pointers, mut done_to) = (code.program.pointer_bits, Vec::new(), None);
        for offset in memory.spots(words, &self.state.objects, object)? {
            let cells = Word::tagged(width, object, offset);
            let has_tag = self.inspect(Operator::HoldsPointer(1), cells);
            if done_to >= Some(offset) || !self.may_hold(has_tag) {
                continue;
            }
            let pointer = self.inspect(Operator::Load(Sort::Pointer(width)), cells);
            let has_tags = self.inspect(Operator::HoldsPointer(width / 8), cells);
            let is_number = self.machine.words.has_tag(pointer, 0);
            let is_torn = self.machine.words.and(has_tags, is_number);
            let aim = (!self.may_hold(is_torn)).then(|| self.aim(pointer));
            pointers.push((Place::Cells(object, offset), aim.flatten()));
            done_to = Some(offset.saturating_add(u64::from(width / 8) - 1));
        }
        Some(pointers)
    }

    /// `None` if it may lead into an object that is not live, or whose size varies.
    fn aim(&mut self, pointer: Word) -> Option<Aim> {
        let mut aim: Option<Aim> = None;
        for case in self.machine.words.cases(pointer).iter() {
            if !self.may_hold(case.when) {
                continue;
            }
            let start = Word::tagged(self.machine.code.program.pointer_bits, case.object, 0);
            let is_live = self.inspect(Operator::IsLive, start);
            self.inspect(Operator::Size, start).as_known()?;
            if case.object != 0 && self.may_hold(!is_live) {
                return None;
            }
            let own = Aim {
                objects: BTreeSet::from([case.object]),
                offsets: case.bits.as_known().map(|it| [it].into()),
            };
            aim = Some(aim.map_or(own.clone(), |aim| aim.join(&own)));
        }
        // With no case, no run is in the state.
        aim.or_else(|| Some(Aim::number()))
    }

    fn inspect(&mut self, operator: Operator, pointer: Word) -> Word {
        let Machine { words, memory, .. } = self.machine;
        memory.inspect(words, &self.state.objects, operator, pointer)
    }

    /// On some run that is in the state.
    fn may_hold(&mut self, condition: Word) -> bool {
        let Machine { words, guards, .. } = self.machine;
        match guards.narrow(words, self.state.guard, condition) {
            TRUE => return true,
            FALSE => return false,
            _ => {}
        }
        let conjuncts = [guards.word(self.state.guard), condition].map(|it| words.term(it));
        let query = [&conjuncts[..], &[], &words.terms.cone(conjuncts)];
        let reply = (self.solver).check(&words.terms, query, WORK_PER_QUERY, &Monitor::default());
        words.work += std::mem::take(&mut self.solver.work);
        !matches!(reply, Reply::Core(_))
    }
}
