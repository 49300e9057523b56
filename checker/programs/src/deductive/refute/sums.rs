//! The steps about sums.

use vouch_programs::{Sign, TermId, Value};

use super::{Refutation, Step};

/// Of a difference. A swap takes two.
const MOST_POINTS: usize = 4;

impl Refutation<'_, '_> {
    pub(super) fn limit_count(&mut self, sum: TermId) {
        let is_done =
            (self.steps.iter()).any(|it| matches!(it.0, Step::Count(own, ..) if own == sum));
        let (range, sort) = (
            self.execution.range(sum),
            self.execution.algebra().terms.sort(sum),
        );
        let fits = |it: &TermId| {
            self.is_named(*it) && self.execution.prover.machine.algebra.terms.sort(*it) == sort
        };
        let Some([from, to]) = range.filter(|ends| !is_done && ends.iter().all(fits)) else {
            return;
        };
        let witness = self.new_value(sum);
        let (term, algebra) = (self.execution.body(sum, witness), self.execution.algebra());
        let [zero, one] = [0, 1].map(|it| algebra.number(sort, it));
        let [is_before, goes_on, has_length] = [[witness, from], [witness, to], [from, to]]
            .map(|[a, b]| algebra.less(Sign::Signed, a, b));
        let (at_most, length) = (
            algebra.choose(goes_on, one, zero),
            algebra.subtract(to, from),
        );
        let limits = [
            [term, algebra.choose(is_before, zero, at_most)],
            [sum, algebra.choose(has_length, length, zero)],
        ];
        let [is_counted, is_limited] = limits.map(|[a, b]| algebra.at_most(Sign::Unsigned, a, b));
        let formula = algebra.implies(is_counted, is_limited);
        self.add(
            Step::Count(sum, [from, to], witness),
            formula,
            self.generation(sum),
        );
    }

    /// Each sum by itself, and each two for the same values of the binders around them.
    pub(super) fn compare_sums(&mut self, sums: &[TermId]) {
        let shape = |this: &Self, sum: TermId| {
            let (terms, binder) = (
                &this.execution.prover.machine.algebra.terms,
                &this.execution.binders[&sum],
            );
            (
                terms.sort(sum),
                terms.sort(this.execution.variable(sum)),
                Vec::from_iter(binder.around.iter().map(|it| it.1)),
            )
        };
        let before = self.steps.len();
        for (index, &sum) in sums.iter().enumerate() {
            for &other in &sums[..index] {
                if shape(self, sum) == shape(self, other) {
                    self.compare(vec![other, sum]);
                }
            }
        }
        if self.steps.len() == before {
            sums.iter().for_each(|&sum| self.compare(vec![sum]));
        }
    }

    /// An edge where the model has a term of the difference becomes a further point.
    fn compare(&mut self, sums: Vec<TermId>) {
        let earlier = self.steps.iter().rev().find_map(|it| match &it.0 {
            Step::Difference {
                sums: own, points, ..
            } if *own == sums => Some(points.clone()),
            _ => None,
        });
        let mut points = Vec::new();
        if let Some(known) = earlier {
            let mut edges = Vec::from_iter(
                sums.iter()
                    .flat_map(|&it| self.execution.patterns(it).edges),
            );
            let algebra = &self.execution.prover.machine.algebra;
            edges.retain(|&it| known.len() < MOST_POINTS && self.is_named(it));
            // A constant may be right in this model by chance.
            edges.sort_by_key(|&it| algebra.terms.as_constant(it).is_some());
            let zero = Value::zero(algebra.terms.sort(sums[0]));
            let Some(point) = edges.into_iter().find(|&it| {
                let term = self.term_at(&sums, &known, it);
                self.execution.prover.value(term) != zero
            }) else {
                return;
            };
            points = [known, vec![point]].concat();
        }
        let witness = self.new_value(sums[0]);
        let terms = Vec::from_iter(
            (0..points.len()).map(|at| self.term_at(&sums, &points[..at], points[at])),
        );
        let (missed, algebra) = (
            self.term_at(&sums, &points, witness),
            self.execution.algebra(),
        );
        let zero = algebra.number(algebra.terms.sort(missed), 0);
        let (whole, total) = (
            algebra.subtract(sums[0], *sums.get(1).unwrap_or(&zero)),
            terms.into_iter().fold(zero, |all, it| algebra.add(all, it)),
        );
        let (is_complete, is_total) = (algebra.equal(missed, zero), algebra.equal(whole, total));
        let formula = algebra.implies(is_complete, is_total);
        let generation = self.generation(sums[0]);
        self.add(
            Step::Difference {
                sums,
                points,
                witness,
            },
            formula,
            generation,
        );
    }

    /// Of the first sum less the second, or 0 at one of the earlier points.
    fn term_at(&mut self, sums: &[TermId], earlier: &[TermId], point: TermId) -> TermId {
        let bodies = Vec::from_iter(sums.iter().map(|&sum| self.execution.body(sum, point)));
        let algebra = self.execution.algebra();
        let zero = algebra.number(algebra.terms.sort(bodies[0]), 0);
        let is_counted = Vec::from_iter(earlier.iter().map(|&it| algebra.equal(it, point)));
        let (is_counted, term) = (
            algebra.any(&is_counted),
            algebra.subtract(bodies[0], *bodies.get(1).unwrap_or(&zero)),
        );
        algebra.choose(is_counted, zero, term)
    }
}
