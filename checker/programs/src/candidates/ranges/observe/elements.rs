//! What the elements of one array were at one head.

use num_traits::ToPrimitive;
use vouch_programs::{Sign, TermId, Value};

use super::fit::{closed_form, small_range};
use crate::candidates::ranges::cells::{Array, converted};
use crate::candidates::sample::Sample;
use crate::candidates::vocabulary::{Quantity, distinct};
use crate::execute::Step;
use crate::symbolic::Algebra;

const RANDOM_ELEMENTS: usize = 2;

pub struct Watch {
    pub array: Array,
    pub ghost: TermId,
    /// The index that the loop writes next.
    pub frontier: Option<TermId>,
    /// States, each with one value of the ghost and that element.
    pub samples: Vec<Sample>,
}

impl Watch {
    /// Reads the elements at the ends, around the frontier and at random. Returns how many.
    pub fn look(
        &mut self,
        algebra: &mut Algebra,
        step: &mut Step,
        state: &[(TermId, Value)],
        random: &mut fastrand::Rng,
    ) -> usize {
        let (length, mut sample) = (
            self.array.length(algebra),
            Sample::from_iter(state.to_vec()),
        );
        let mut number = |term| sample.number(algebra, term, Sign::Signed)?.to_i64();
        let (length, frontier) = (number(length).unwrap_or(0), self.frontier.and_then(number));
        let mut picks = vec![0, 1, length.saturating_sub(1)];
        picks.extend(
            frontier
                .into_iter()
                .flat_map(|it| it.saturating_sub(1)..it.saturating_add(2)),
        );
        picks.extend((0..RANDOM_ELEMENTS).map(|_| random.i64(0..length.max(1))));
        let picks = Vec::from_iter(distinct(picks).filter(|it| (0..length).contains(it)));
        let element = self.array.element(algebra, self.ghost);
        for &index in &picks {
            let index = algebra.number(self.array.index, index);
            let own = [
                (self.ghost, index),
                (element, self.array.element(algebra, index)),
            ];
            let own = own.map(|(term, own)| (term, step.evaluate(&algebra.terms, own)));
            (self.samples).push(state.iter().cloned().chain(own).collect());
        }
        picks.len()
    }

    /// About the whole array, and unless that is an equality, about its parts.
    pub fn guesses(&mut self, algebra: &mut Algebra, quantities: &[Quantity]) -> Vec<TermId> {
        let (length, frontier) = (self.length(algebra, quantities), self.frontier);
        let [zero, one] = [0, 1].map(|it| algebra.number(self.array.index, it));
        // A loop that counts down has written what is beyond the frontier.
        let seams = Vec::from_iter(
            frontier
                .into_iter()
                .flat_map(|it| [it, algebra.add_number(it, 1)]),
        );
        let mut within = |range| self.within(algebra, quantities, range);
        let whole = within([zero, length]);
        if let Finding::Equality(_) = whole {
            return whole.facts().to_vec();
        }
        let splits = seams
            .into_iter()
            .rev()
            .map(|it| [within([zero, it]), within([it, length])]);
        let best = splits.max_by_key(|parts| parts.iter().map(Finding::worth).sum::<u32>());
        let mut findings = Vec::from_iter(best.into_iter().flatten().chain([whole]));
        if !findings.iter().any(|it| matches!(it, Finding::Equality(_))) {
            findings
                .extend(Some(within([zero, one])).filter(|it| matches!(it, Finding::Equality(_))));
        }
        findings.iter().flat_map(Finding::facts).copied().collect()
    }

    /// A constant or a variable if one will do, since a size would have to be divided.
    fn length(&mut self, algebra: &mut Algebra, quantities: &[Quantity]) -> TermId {
        let length = self.array.length(algebra);
        let first = (self.samples.first_mut()).and_then(|it| it.value(algebra, length));
        let constant = first.map(|it| algebra.terms.constant(it));
        let steady = quantities.iter().filter(|it| !it.varies);
        let steady = Vec::from_iter(steady.map(|it| converted(algebra, it.term, self.array.index)));
        let is_same = |&term: &TermId| {
            let mut samples = self.samples.iter_mut();
            samples.all(|it| it.value(algebra, term) == it.value(algebra, length))
        };
        (constant.into_iter().chain(steady).find(is_same)).unwrap_or(length)
    }

    /// What the samples show from the first index up to the second.
    fn within(
        &mut self,
        algebra: &mut Algebra,
        quantities: &[Quantity],
        [from, to]: [TermId; 2],
    ) -> Finding {
        let ends = [
            algebra.at_most(Sign::Signed, from, self.ghost),
            algebra.less(Sign::Signed, self.ghost, to),
        ];
        let (range, element) = (algebra.all(&ends), self.array.element(algebra, self.ghost));
        let samples = self.samples.iter_mut();
        let mut samples =
            Vec::from_iter(samples.filter_map(|it| it.truth(algebra, range)?.then_some(it)));
        if let Some(equality) = closed_form(algebra, element, self.ghost, quantities, &mut samples)
        {
            return Finding::Equality(algebra.implies(range, equality));
        }
        let values = samples
            .into_iter()
            .filter_map(|it| it.number(algebra, element, Sign::Signed));
        let Some(limits) = small_range(values.collect()) else {
            return Finding::Nothing;
        };
        let [least, most] = limits.map(|it| algebra.number(algebra.terms.sort(element), it));
        Finding::Bounds([[least, element], [element, most]].map(|[a, b]| {
            let bound = algebra.at_most(Sign::Signed, a, b);
            algebra.implies(range, bound)
        }))
    }
}

/// About a range of an array.
enum Finding {
    Nothing,
    Bounds([TermId; 2]),
    Equality(TermId),
}

impl Finding {
    fn facts(&self) -> &[TermId] {
        match self {
            Finding::Nothing => &[],
            Finding::Bounds(both) => both,
            Finding::Equality(fact) => std::slice::from_ref(fact),
        }
    }

    fn worth(&self) -> u32 {
        match self {
            Finding::Nothing => 0,
            Finding::Bounds(_) => 1,
            Finding::Equality(_) => 3,
        }
    }
}
