//! Addresses, as elements of arrays.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive};
use vouch_programs::{Operator, Sign, Sort, TermId};

use crate::candidates::vocabulary::distinct;
use crate::symbolic::{Algebra, Sum};

/// The addresses that these terms read.
pub fn read_by(algebra: &Algebra, terms: &[TermId]) -> Vec<TermId> {
    let cone = algebra.terms.cone(terms.iter().copied()).into_iter();
    let loads = cone.filter(|&term| matches!(algebra.operator(term), Some(Operator::Load(_))));
    loads.map(|load| algebra.terms.operands(load)[0]).collect()
}

/// C's front end keeps shadows of each byte, such as whether it is set, at whole quarters of the range of offsets.
/// This takes those quarters off, so that a shadow has the index of its byte.
fn unshadowed(algebra: &Algebra, offset: TermId, distance: &BigInt) -> BigInt {
    let Sort::Bits(width) = algebra.terms.sort(offset) else {
        unreachable!("an offset has bits");
    };
    let half = BigInt::from(1) << (width - 3);
    (distance + &half).mod_floor(&(&half * 2)) - half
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
    // A counter is extended or cut to index an array, and is compared as what it is.
    let original = |&part: &TermId| match algebra.operator(part) {
        Some(Operator::Extend(..) | Operator::Extract { low: 0, .. }) => {
            algebra.terms.operands(part)[0]
        }
        _ => part,
    };
    let sorts = Vec::from_iter(parts().map(|(part, _)| algebra.terms.sort(original(part))));
    let is_converted =
        matches!(sorts[0], Sort::Bits(32 | 64)) && sorts.iter().all(|&it| it == sorts[0]);
    let sort = match is_converted {
        true => sorts[0],
        false => algebra.terms.sort(start),
    };
    let mut indices = [Sum::default(), Sum::default()];
    for (index, distance) in indices.iter_mut().zip(&distances) {
        index.constant = unshadowed(algebra, start, &distance.constant).div_floor(&size.into());
        for (part, factor) in &distance.parts {
            let part = if is_converted { original(part) } else { *part };
            index.add(&algebra.sum(part), &(factor / size));
        }
    }
    Some(indices.map(|index| algebra.total(sort, index)))
}

/// The numbers at equal distances from a pointer, which may be one member of each struct in an array.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Array {
    base: TermId,
    stride: i64,
    /// Of the first.
    offset: i128,
    element_bits: u32,
    pub index: Sort,
}

impl Array {
    /// Those that the terms read at an index that is not constant.
    pub fn all_read_by(algebra: &mut Algebra, terms: &[TermId]) -> Vec<Array> {
        let cone = algebra.terms.cone(terms.iter().copied()).into_iter();
        distinct(cone.filter_map(|it| Array::read_by(algebra, it))).collect()
    }

    fn read_by(algebra: &mut Algebra, load: TermId) -> Option<Array> {
        let Operator::Load(Sort::Bits(element_bits @ ..=64)) = algebra.operator(load)? else {
            return None;
        };
        let pointer = algebra.terms.operands(load)[0];
        let (base, [index, _]) = (algebra.base(pointer), indices(algebra, [pointer; 2])?);
        let [offset, start] = [pointer, base].map(|it| algebra.offset(it));
        let distance = algebra.difference(offset, start);
        let stride = distance.parts.values().map(BigInt::abs).min()?.to_i64()?;
        let skipped =
            unshadowed(algebra, start, &distance.constant).div_floor(&stride.into()) * stride;
        Some(Array {
            base,
            stride,
            offset: (distance.constant - skipped).to_i128()?,
            element_bits,
            index: algebra.terms.sort(index),
        })
    }

    pub fn address(&self, algebra: &mut Algebra, index: TermId) -> TermId {
        let start = algebra.offset(self.base);
        let sort = algebra.terms.sort(start);
        let index = converted(algebra, index, sort);
        let stride = algebra.number(sort, self.stride);
        let distance = algebra.multiply(stride, index);
        let distance = algebra.add_number(distance, self.offset);
        algebra.advance(self.base, distance)
    }

    /// It has at least 32 bits.
    pub fn element(&self, algebra: &mut Algebra, index: TermId) -> TermId {
        let address = self.address(algebra, index);
        let load = algebra.apply(Operator::Load(Sort::Bits(self.element_bits)), &[address]);
        converted(algebra, load, Sort::Bits(self.element_bits.max(32)))
    }

    /// How many fit into the rest of the object.
    pub fn length(&self, algebra: &mut Algebra) -> TermId {
        let [size, start] =
            [Operator::Size, Operator::Offset].map(|of| algebra.apply(of, &[self.base]));
        let rest = algebra.subtract(size, start);
        let stride = algebra.number(algebra.terms.sort(rest), self.stride);
        let length = algebra.apply(Operator::Divide(Sign::Unsigned), &[rest, stride]);
        converted(algebra, length, self.index)
    }
}

/// As C converts one signed integer to another.
pub fn converted(algebra: &mut Algebra, number: TermId, sort: Sort) -> TermId {
    match (algebra.terms.sort(number), sort) {
        (Sort::Bits(own), Sort::Bits(width)) if own < width => {
            algebra.apply(Operator::Extend(Sign::Signed, width), &[number])
        }
        (_, Sort::Bits(width)) => algebra.apply(Operator::Extract { low: 0, width }, &[number]),
        _ => unreachable!("an index has bits"),
    }
}
