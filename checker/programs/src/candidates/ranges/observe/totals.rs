//! What the numbers were at one head, such as a sum of elements.

use num_bigint::BigInt;
use vouch_programs::{Sign, TermId};

use super::Head;
use super::fit::{closed_form, small_range};
use crate::candidates::equalities::Equalities;
use crate::candidates::ranges::cells::converted;
use crate::symbolic::Algebra;

impl Head {
    /// A total may be set in the first lap, so it gets a second try without that.
    pub(super) fn about_numbers(&mut self, algebra: &mut Algebra) -> Vec<TermId> {
        let all = self.states.iter_mut().map(|it| &mut it.1);
        let mut guesses = Equalities::among(algebra, &self.quantities, 0, all);
        let Some((counter, (0, first))) = self.counter.zip(self.states.first_mut()) else {
            return guesses;
        };
        let start = first.value(algebra, counter).expect("it was looked at");
        let start = algebra.terms.constant(start);
        let has_begun = algebra.less(Sign::Signed, start, counter);
        let settled = algebra.terms.cone(guesses.iter().copied());
        let mut totals = Vec::from_iter(self.quantities.iter().map(|it| it.term));
        totals.retain(|it| *it != counter && !settled.contains(it));
        for total in totals {
            let mut others = self.quantities.clone();
            others.retain(|it| it.term != total);
            for (lap, guard) in [(0, algebra.truth(true)), (1, has_begun)] {
                let states = self.states.iter_mut().filter(|it| it.0 >= lap);
                let mut states = Vec::from_iter(states.map(|it| &mut it.1));
                if let Some(equality) = closed_form(algebra, total, counter, &others, &mut states) {
                    guesses.push(algebra.implies(guard, equality));
                    break;
                }
                let bounds = self
                    .rates(algebra, [total, counter], lap)
                    .into_iter()
                    .flatten();
                guesses.extend(bounds.map(|it| algebra.implies(guard, it)));
            }
        }
        guesses
    }

    /// Bounds on a total by the least and the most that a lap adds to it.
    fn rates(
        &mut self,
        algebra: &mut Algebra,
        [total, counter]: [TermId; 2],
        first_lap: u64,
    ) -> Option<[TermId; 2]> {
        let mut points = Vec::new();
        for (lap, state) in self.states.iter_mut().filter(|it| it.0 >= first_lap) {
            let [x, y] = [counter, total].map(|it| state.number(algebra, it, Sign::Signed));
            points.push((*lap, x?, y?));
        }
        let laps = points.windows(2).filter(|it| it[0].0 + 1 == it[1].0);
        let gains = Vec::from_iter(laps.map(|it| &it[1].2 - &it[0].2));
        let [least, most] = small_range(gains).filter(|it| it[0] != it[1])?;
        let sort = algebra.terms.sort(total);
        let counter = converted(algebra, counter, sort);
        let mut line = |rate: BigInt, side: usize| {
            let rests = points.iter().map(|(_, x, y)| y - &rate * x);
            let rests = [rests.clone().min()?, rests.max()?];
            let rate = algebra.number(sort, rate);
            let growth = algebra.multiply(rate, counter);
            Some(algebra.add_number(growth, rests[side].clone()))
        };
        let (below, above) = (line(least, 0)?, line(most, 1)?);
        Some([[below, total], [total, above]].map(|[a, b]| algebra.at_most(Sign::Signed, a, b)))
    }
}
