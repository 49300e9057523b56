//! Addresses, as elements of arrays.

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive};
use vouch_programs::{Operator, Sort, TermId};

use crate::symbolic::{Algebra, Sum};

/// The addresses that these terms read.
pub fn read_by(algebra: &Algebra, terms: &[TermId]) -> Vec<TermId> {
    let cone = algebra.terms.cone(terms.iter().copied()).into_iter();
    let loads = cone.filter(|&term| matches!(algebra.operator(term), Some(Operator::Load(_))));
    loads.map(|load| algebra.terms.operands(load)[0]).collect()
}

/// The indices of two addresses in one array, if either is not constant. An element is as large as
/// the smallest step that they take.
pub fn indices(algebra: &mut Algebra, pointers: [TermId; 2]) -> Option<[TermId; 2]> {
    let [base, other] = pointers.map(|pointer| algebra.base(pointer));
    if base != other {
        return None;
    }
    let start = algebra.offset(base);
    let distances = pointers.map(|pointer| {
        let offset = algebra.offset(pointer);
        algebra.difference(offset, start)
    });
    let parts = || distances.iter().flat_map(|it| &it.parts);
    let size = parts().map(|(_, factor)| factor.abs()).min()?.to_i64()?;
    if parts().any(|(_, factor)| factor % size != BigInt::ZERO) {
        return None;
    }
    // An `int` is extended to index an array, and is compared as an `int`.
    let narrow = |&part: &TermId| match algebra.operator(part) {
        Some(Operator::Extend(..)) => algebra.terms.operands(part)[0],
        _ => part,
    };
    let sorts = Vec::from_iter(parts().map(|(part, _)| algebra.terms.sort(narrow(part))));
    let narrows = sorts.iter().all(|&sort| sort == Sort::Bits(32));
    let sort = if narrows {
        sorts[0]
    } else {
        algebra.terms.sort(start)
    };
    let mut indices = [Sum::default(), Sum::default()];
    for (index, distance) in indices.iter_mut().zip(&distances) {
        index.constant = distance.constant.to_i64()?.div_euclid(size).into();
        for (part, factor) in &distance.parts {
            let part = if narrows { narrow(part) } else { *part };
            index.add(&algebra.sum(part), &(factor / size));
        }
    }
    Some(indices.map(|index| algebra.total(sort, index)))
}
