//! Finds contents for the open arrays of one memory that bear out a run's reads and equalities.
//!
//! Each address is a problem of its own. An equality joins two open arrays there unless a write on
//! either side hides them, and all that is said of joined arrays must agree. The addresses that nobody
//! mentions are all alike, so one of them stands for the rest.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use num_bigint::BigUint;
use rustc_hash::FxHashMap;
use vouch_circuits::Lit;
use vouch_words::{Frame, Model};

use super::logic::Word;
use super::{Lemma, Timed};
use crate::memories::Memory;
use crate::runs::assign;

/// A word with its value in the run.
#[derive(Clone, Debug)]
pub struct Known {
    pub word: Word,
    pub number: BigUint,
}

/// What an array is where nothing has been written.
pub enum Bottom {
    Open(Timed),
    Filled(BigUint),
}

/// An array in the run.
#[derive(Default)]
pub struct Side {
    /// By address, the last write's word for that address, and its element.
    pub writes: BTreeMap<BigUint, (Word, BigUint)>,
    /// `None` if only one address was asked for, and a write was found there.
    pub bottom: Option<Bottom>,
}

/// One that comes down to an open array.
pub struct Read {
    pub array: Timed,
    pub address: Known,
    pub value: BigUint,
}

/// One that holds in the run.
pub struct Equality {
    pub comparison: Timed,
    pub sides: [Side; 2],
}

#[derive(Default)]
pub struct Demands {
    pub reads: Vec<Read>,
    pub equalities: Vec<Equality>,
}

/// That an element has a value.
#[derive(Clone, Copy)]
struct Fact<'a> {
    value: &'a BigUint,
    /// That of the read or write which says so.
    address: Option<&'a Word>,
    /// The equality that it comes through, unless it is a read's.
    through: Option<Timed>,
}

/// Adds the contents to `frames`, or what rules the run out to `missing`.
pub fn find(
    model: &Model,
    memory: Memory,
    demands: &Demands,
    frames: &mut [Frame],
    missing: &mut Vec<Lemma>,
) {
    let mut reads = BTreeMap::<&BigUint, Vec<&Read>>::new();
    for read in &demands.reads {
        reads.entry(&read.address.number).or_default().push(read);
    }
    let sides = demands.equalities.iter().flat_map(|it| &it.sides);
    let written = sides.flat_map(|side| side.writes.keys());
    let mentioned = BTreeSet::from_iter(written.chain(reads.keys().copied()));
    let width = model.sort(memory).address;
    let mut numbers = (0_usize..).map(BigUint::from);
    let other = numbers.find(|it| !mentioned.contains(it));

    let mut defaults = FxHashMap::default();
    let other = other.as_ref().filter(|it| it.bits() <= width as u64);
    for address in other.into_iter().chain(mentioned) {
        let mut at = AtAddress {
            constant: (0..width as u64)
                .map(|bit| Lit::FALSE ^ address.bit(bit))
                .collect(),
            links: FxHashMap::default(),
            settled: BTreeMap::new(),
            missing,
        };
        let reads = reads.get(address).map_or(&[][..], Vec::as_slice);
        at.settle(address, reads, &demands.equalities);
        for (array @ (variable, step), (fact, _)) in at.settled {
            let is_other = other == Some(address);
            if *fact.value != *defaults.get(&array).copied().unwrap_or(&BigUint::ZERO) {
                let (address, value) = ((!is_other).then(|| address.clone()), fact.value.clone());
                assign(&mut frames[step], model, variable, address, value);
                defaults.extend(is_other.then_some((array, fact.value)));
            }
        }
    }
}

/// An open array that another is equal to at an address, and the comparison that says so.
type Link = (Timed, Timed);

struct AtAddress<'a, 'm> {
    constant: Word,
    links: FxHashMap<Timed, Vec<Link>>,
    /// The fact that gives an array its element, and the link that brought it.
    settled: BTreeMap<Timed, (Fact<'a>, Option<Link>)>,
    missing: &'m mut Vec<Lemma>,
}

impl<'a> AtAddress<'a, '_> {
    fn settle(&mut self, address: &BigUint, reads: &[&'a Read], equalities: &'a [Equality]) {
        let mut facts = Vec::from_iter(reads.iter().map(|read| {
            let (value, address) = (&read.value, Some(&read.address.word));
            let through = None;
            (
                read.array,
                Fact {
                    value,
                    address,
                    through,
                },
            )
        }));
        for &Equality {
            comparison,
            ref sides,
        } in equalities
        {
            let through = Some(comparison);
            let element = |side: &'a Side| match (side.writes.get(address), &side.bottom) {
                (Some((word, value)), _) => Ok(Fact {
                    value,
                    address: Some(word),
                    through,
                }),
                (_, Some(Bottom::Filled(value))) => Ok(Fact {
                    value,
                    address: None,
                    through,
                }),
                (_, Some(Bottom::Open(array))) => Err(*array),
                (_, None) => unreachable!("the side was followed for all addresses"),
            };
            match sides.each_ref().map(element) {
                [Ok(a), Ok(b)] if a.value == b.value => {}
                [Ok(a), Ok(b)] => {
                    let address = a.address.or(b.address).unwrap_or(&self.constant);
                    (self.missing).push(Lemma::Agreement(comparison, address.clone()));
                }
                [Ok(fact), Err(array)] | [Err(array), Ok(fact)] => facts.push((array, fact)),
                [Err(a), Err(b)] => {
                    self.links.entry(a).or_default().push((b, comparison));
                    self.links.entry(b).or_default().push((a, comparison));
                }
            }
        }
        for (array, fact) in facts {
            match self.settled.get(&array) {
                Some((earlier, _)) if earlier.value == fact.value => {}
                Some(_) => self.object(array, fact),
                None => self.spread(array, fact),
            }
        }
    }

    fn spread(&mut self, array: Timed, fact: Fact<'a>) {
        let mut pending = vec![(array, None)];
        while let Some((array, link)) = pending.pop() {
            if let Entry::Vacant(unsettled) = self.settled.entry(array) {
                unsettled.insert((fact, link));
                let links = self.links.get(&array).into_iter().flatten();
                pending.extend(links.map(|&(other, by)| (other, Some((array, by)))));
            }
        }
    }

    /// The lemmas that carry one address from a fact to the earlier one that it contradicts.
    fn object(&mut self, array: Timed, fact: Fact<'a>) {
        let (earlier, mut origin) = (self.settled[&array].0, array);
        let mut comparisons = Vec::from_iter(fact.through.into_iter().chain(earlier.through));
        while let Some((before, by)) = self.settled[&origin].1 {
            comparisons.push(by);
            origin = before;
        }
        let address = fact.address.or(earlier.address).unwrap_or(&self.constant);
        let agreements = comparisons.into_iter();
        (self.missing).extend(agreements.map(|it| Lemma::Agreement(it, address.clone())));
        if let (Some(read), None) = (earlier.address, earlier.through) {
            (self.missing).push(Lemma::Congruence(origin, [read.clone(), address.clone()]));
        }
    }
}
