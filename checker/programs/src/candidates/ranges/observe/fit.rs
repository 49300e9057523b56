//! Formulas that fit samples.

use num_bigint::BigInt;
use num_traits::Signed;
use vouch_programs::{Sign, TermId};

use crate::candidates::equalities::Equalities;
use crate::candidates::ranges::cells::converted;
use crate::candidates::sample::Sample;
use crate::candidates::vocabulary::Quantity;
use crate::symbolic::Algebra;

const MOST_FACTORS: usize = 3;
/// Wider bounds that runs show are mostly chance.
const WIDEST_BOUND: u64 = 1 << 8;

/// That a number is a polynomial in an index and in what the loop leaves alone, of degree 2 at most.
pub fn closed_form(
    algebra: &mut Algebra,
    number: TermId,
    index: TermId,
    quantities: &[Quantity],
    samples: &mut [&mut Sample],
) -> Option<TermId> {
    let steady = quantities.iter().filter(|it| !it.varies).map(|it| it.term);
    let sort = algebra.terms.sort(number);
    let column = |term| Quantity {
        term: converted(algebra, term, sort),
        sign: Sign::Signed,
        varies: true,
    };
    let columns = Vec::from_iter(
        [index]
            .into_iter()
            .chain(steady)
            .chain([number])
            .map(column),
    );
    [0, MOST_FACTORS.min(columns.len() - 1)]
        .into_iter()
        .find_map(|multiplied| {
            let samples = samples.iter_mut().map(|it| &mut **it);
            let mut equalities = Equalities::among(algebra, &columns, multiplied, samples);
            equalities.retain(|&it| algebra.mentions(it, |part| part == number));
            equalities
                .into_iter()
                .min_by_key(|&it| algebra.terms.cone([it]).len())
        })
}

/// The least and the greatest.
pub fn small_range(numbers: Vec<BigInt>) -> Option<[BigInt; 2]> {
    let range = [numbers.iter().min()?.clone(), numbers.into_iter().max()?];
    (range.iter().all(|it| it.abs() <= WIDEST_BOUND.into())).then_some(range)
}
