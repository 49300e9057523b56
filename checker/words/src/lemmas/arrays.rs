//! The clauses that say what an element of an array is.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use vouch_circuit_engines::{Before, Steps};
use vouch_circuits::Lit;
use vouch_words::Operator;

use super::logic::Word;
use super::{Instances, Source, Timed};

/// So many elements of an open array are made congruent at once. Later ones wait for a run that
/// needs it, since the pairs grow with the square.
const MOST_EAGER_ELEMENTS: usize = 32;
const WORK_PER_ARRAY: u64 = 40;
const WORK_PER_ELEMENT: u64 = 3;

#[derive(Clone, Debug)]
pub struct Element {
    address: Word,
    value: Word,
}

impl Element {
    pub fn new(address: Word, value: Word) -> Element {
        Element { address, value }
    }
}

impl Instances<'_> {
    /// Says that the array has this element, wherever the guard holds. That follows the address back
    /// through writes, choices and steps, with a literal for "it comes this far" at each.
    pub(super) fn unfold(
        &mut self,
        steps: &mut dyn Steps,
        array: Timed,
        guard: Lit,
        own: &Element,
    ) {
        let system = self.system;
        // By age and then from the last node, so that an array is taken after all that lead to it.
        let mut pending = BTreeMap::new();
        let (mut age, mut onward) = (0, vec![(0, array, guard)]);
        loop {
            for (older, array, reach) in onward.drain(..).filter(|it| it.2 != Lit::FALSE) {
                let key = (age + older, Reverse(self.ranks[array.0.index()]));
                let (_, any) = pending.entry(key).or_insert((array, Lit::FALSE));
                *any = self.logic.gates.or(*any, reach);
            }
            let Some((key, (array @ (node, step), reach))) = pending.pop_first() else {
                return;
            };
            age = key.0;
            let elements = self.elements.get(&array).map_or(0, Vec::len);
            steps.charge(WORK_PER_ARRAY + WORK_PER_ELEMENT * elements as u64);
            match system.application(node) {
                _ if !system.model().sort(node).is_array() => {
                    let filling = self.word(steps, array);
                    self.logic.tie(steps, reach, &own.value, &filling);
                }
                Some((Operator::Write, &[before, address, value])) => {
                    let address = self.word(steps, (address, step));
                    let same = self.logic.gates.equal(&own.address, &address);
                    let hits = self.logic.gates.and(reach, same);
                    if hits != Lit::FALSE {
                        let value = self.word(steps, (value, step));
                        self.logic.tie(steps, hits, &own.value, &value);
                    }
                    onward.push((0, (before, step), self.logic.gates.and(reach, !same)));
                }
                Some((_, operands)) => {
                    let select = self.word(steps, (operands[0], step))[0];
                    for (arm, is_taken) in [(operands[1], select), (operands[2], !select)] {
                        onward.push((0, (arm, step), self.logic.gates.and(reach, is_taken)));
                    }
                }
                None => {
                    let source = self.source(steps, array);
                    let is_open = matches!(source, Source::Open);
                    if self.known(array, &own.address).is_some() || is_open && reach != Lit::TRUE {
                        let element = self.element(steps, array, &own.address);
                        self.logic.tie(steps, reach, &own.value, &element.value);
                        continue;
                    } else if reach == Lit::TRUE {
                        self.note(steps, array, own.clone());
                    }
                    onward.extend(match source {
                        Source::Init(init) => Some((0, (init, step), reach)),
                        Source::Next(next) => Some((1, next, reach)),
                        Source::Open => None,
                    });
                }
            }
        }
    }

    fn known(&self, array: Timed, address: &Word) -> Option<&Element> {
        let mut elements = self.elements.get(&array)?.iter();
        elements.find(|it| it.address == *address)
    }

    /// That of an array which is open, or whose element is known.
    pub(super) fn element(
        &mut self,
        steps: &mut dyn Steps,
        array: Timed,
        address: &Word,
    ) -> Element {
        if let Some(known) = self.known(array, address) {
            return known.clone();
        }
        let value = (self.logic).fresh(steps, self.system.model().sort(array.0).width);
        let element = Element::new(address.clone(), value);
        self.note(steps, array, element.clone());
        element
    }

    fn note(&mut self, steps: &mut dyn Steps, array: Timed, element: Element) {
        let mut elements = self.elements.remove(&array).unwrap_or_default();
        let has_next = (self.system.model().variable(array.0)).is_some_and(|it| it.next.is_some());
        if matches!(self.source(steps, array), Source::Open) {
            if has_next && steps.before(array.1) == Before::Nothing {
                self.frontier.extend(elements.is_empty().then_some(array));
            } else if elements.len() < MOST_EAGER_ELEMENTS {
                (elements.iter()).for_each(|other| self.make_congruent(steps, other, &element));
            }
        }
        elements.push(element);
        self.elements.insert(array, elements);
    }

    pub(super) fn make_congruent(&mut self, steps: &mut dyn Steps, a: &Element, b: &Element) {
        let same = self.logic.gates.equal(&a.address, &b.address);
        self.logic.tie(steps, same, &a.value, &b.value);
    }

    /// Follows the elements of states into the steps that have come before theirs since.
    pub(super) fn extend_frontier(&mut self, steps: &mut dyn Steps) {
        for array in std::mem::take(&mut self.frontier) {
            let Source::Next(next) = self.source(steps, array) else {
                self.frontier.push(array);
                continue;
            };
            for element in self.elements[&array].clone() {
                self.unfold(steps, next, Lit::TRUE, &element);
            }
        }
    }

    pub(super) fn agree(&mut self, steps: &mut dyn Steps, comparison: Timed, address: &Word) {
        let (model, (node, step)) = (self.system.model(), comparison);
        let (sides, are_equal) = (model.operands(node), self.equality(steps, comparison));
        let value = self.logic.fresh(steps, model.sort(sides[0]).width);
        let element = Element::new(address.clone(), value);
        (sides.iter()).for_each(|&side| self.unfold(steps, (side, step), are_equal, &element));
    }

    pub(super) fn tell_apart(
        &mut self,
        steps: &mut dyn Steps,
        comparison: Timed,
        sides: [Timed; 2],
    ) {
        let sort = self.system.model().sort(sides[0].0);
        let address = self.logic.fresh(steps, sort.address);
        let values = sides.map(|side| {
            let element = Element::new(address.clone(), self.logic.fresh(steps, sort.width));
            self.unfold(steps, side, Lit::TRUE, &element);
            element.value
        });
        let are_equal = self.equality(steps, comparison);
        let agree = self.logic.gates.equal(&values[0], &values[1]);
        self.logic.require(steps, &[are_equal, !agree]);
        self.differences.insert(comparison, (address, values));
    }

    pub(super) fn encode_history(&mut self, steps: &mut dyn Steps, array: Timed) {
        let (model, mut seen) = (self.system.model(), FxHashSet::default());
        let mut pending = vec![array];
        while let Some(term @ (node, step)) = pending.pop() {
            if !seen.insert(term) {
                continue;
            } else if !model.sort(node).is_array() {
                self.word(steps, term);
            } else if model.variable(node).is_none() {
                pending.extend(model.operands(node).iter().map(|&operand| (operand, step)));
            } else {
                pending.extend(match self.source(steps, term) {
                    Source::Init(init) => Some((init, step)),
                    Source::Next(next) => Some(next),
                    Source::Open => None,
                });
            }
        }
    }
}
