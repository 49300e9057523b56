//! Holds the solver's run against the hidden operators that it rests on.

use std::collections::BTreeMap;

use num_bigint::BigUint;
use rustc_hash::{FxHashMap, FxHashSet};
use vouch_circuit_engines::Steps;
use vouch_words::{Frame, Operator};

use super::contents::{self, Bottom, Demands, Equality, Known, Read, Side};
use super::logic::Word;
use super::{Instances, Lemma, Source, Timed};
use crate::memories::Memory;

/// The contents of the open arrays in each step, or else the lemmas that rule the run out.
pub fn run(
    instances: &mut Instances,
    steps: &mut dyn Steps,
    results: Vec<(usize, usize)>,
) -> Result<Vec<Frame>, Vec<Lemma>> {
    let system = instances.system;
    let mut check = Check {
        instances,
        steps,
        results,
        values: FxHashMap::default(),
        demands: BTreeMap::new(),
        missing: Vec::new(),
    };
    let mut seen = FxHashSet::default();
    while let Some((probe, step)) = check.results.pop() {
        let term = (system.probed(probe), step);
        if seen.insert(term) {
            check.term(term);
        }
    }
    let mut frames = vec![Frame::default(); check.steps.count()];
    for (&memory, demands) in &check.demands {
        contents::find(
            system.model(),
            memory,
            demands,
            &mut frames,
            &mut check.missing,
        );
    }
    match check.missing.is_empty() {
        true => Ok(frames),
        false => Err(check.missing),
    }
}

struct Check<'c, 'a> {
    instances: &'c mut Instances<'a>,
    steps: &'c mut dyn Steps,
    /// Those that are yet to be checked.
    results: Vec<(usize, usize)>,
    values: FxHashMap<Timed, Known>,
    demands: BTreeMap<Memory, Demands>,
    missing: Vec<Lemma>,
}

impl Check<'_, '_> {
    fn term(&mut self, term @ (node, step): Timed) {
        let system = self.instances.system;
        let (operator, operands) = system.application(node).expect("it is hidden");
        let [first, last] = [operands[0], operands[1]].map(|operand| (operand, step));
        let is_comparison = matches!(operator, Operator::Eq | Operator::Neq);
        if is_comparison
            && self
                .value(term)
                .is_some_and(|it| it.number.bit(0) == (operator == Operator::Eq))
        {
            return self.equality(term, [first, last]);
        }
        let consistency = operator.is_quadratic().then_some(Lemma::Consistency(term));
        let mut lemmas = consistency.into_iter().chain([Lemma::Definition(term)]);
        if let Some(lemma) = lemmas.find(|it| !self.instances.added.contains(it)) {
            return self.missing.push(lemma);
        }
        let complete = "a definition encodes all that the run can rest on";
        if is_comparison {
            let (address, values) = self.instances.differences[&term].clone();
            for (side, value) in [first, last].into_iter().zip(values) {
                let (address, value) = (self.known(address.clone()), self.known(value));
                self.read(side, address, value.number).expect(complete);
            }
        } else if operator == Operator::Read {
            let [address, value] = [last, term].map(|it| self.value(it).expect(complete));
            self.read(first, address, value.number).expect(complete);
        } else {
            for operand in [first, last] {
                self.value(operand).expect(complete);
            }
        }
    }

    fn demands(&mut self, array: Timed) -> &mut Demands {
        let memory = self.instances.system.memories.of_array(array.0);
        self.demands.entry(memory).or_default()
    }

    fn read(&mut self, array: Timed, address: Known, value: BigUint) -> Option<()> {
        if let Some(Bottom::Open(open)) = self.walk(array, Some(&address.number))?.bottom {
            let read = Read {
                array: open,
                address,
                value,
            };
            self.demands(array).reads.push(read);
        }
        Some(())
    }

    fn equality(&mut self, comparison: Timed, arrays: [Timed; 2]) {
        match arrays.map(|array| self.walk(array, None)) {
            [Some(a), Some(b)] => {
                let sides = [a, b];
                (self.demands(arrays[0]).equalities).push(Equality { comparison, sides });
            }
            _ => self.missing.extend(arrays.map(Lemma::History)),
        }
    }

    /// Follows an array back as the run's choices lead, for one address or for all. `None` if the
    /// formula lacks something on the way.
    fn walk(&mut self, mut array: Timed, wanted: Option<&BigUint>) -> Option<Side> {
        let (system, mut side) = (self.instances.system, Side::default());
        while side.bottom.is_none() {
            let (node, step) = array;
            match system.application(node) {
                _ if !system.model().sort(node).is_array() => {
                    side.bottom = Some(Bottom::Filled(self.value(array)?.number));
                }
                Some((Operator::Write, &[before, address, value])) => {
                    let address = self.value((address, step))?;
                    let counts = wanted.is_none_or(|wanted| *wanted == address.number);
                    if counts && !side.writes.contains_key(&address.number) {
                        let value = self.value((value, step))?.number;
                        side.writes.insert(address.number, (address.word, value));
                        if wanted.is_some() {
                            break;
                        }
                    }
                    array = (before, step);
                }
                Some((_, operands)) => {
                    let is_taken = self.value((operands[0], step))?.number.bit(0);
                    array = (operands[if is_taken { 1 } else { 2 }], step);
                }
                None => match self.instances.source(self.steps, array) {
                    Source::Init(init) => array = (init, step),
                    Source::Next(next) => array = next,
                    Source::Open => side.bottom = Some(Bottom::Open(array)),
                },
            }
        }
        Some(side)
    }

    /// The value of a probed bit-vector, on which the run then rests, if the formula has it.
    fn value(&mut self, term @ (node, step): Timed) -> Option<Known> {
        if let Some(known) = self.values.get(&term) {
            return Some(known.clone());
        }
        let probes = self.instances.system.probes(node);
        if !probes.clone().all(|probe| self.steps.has(probe, step)) {
            return None;
        }
        probes.for_each(|probe| self.steps.justify(probe, step, &mut self.results));
        let word = self.instances.word(self.steps, term);
        let known = self.known(word);
        self.values.insert(term, known.clone());
        Some(known)
    }

    fn known(&self, word: Word) -> Known {
        let number = self.instances.logic.value(self.steps, &word);
        Known { word, number }
    }
}
