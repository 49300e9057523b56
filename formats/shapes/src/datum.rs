//! Sets of values, and what the operators make of them.

use arrayvec::ArrayVec;
use vouch_programs::{Operator, Sign, Sort, Value};

use crate::Name;

/// The object that a pointer leads into, or that all cells of a value are tagged with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Tag {
    /// Object 0, as for the null pointer and for every number.
    None,
    Object(Name),
    /// Some other object, which is not live.
    Dead,
    Any,
    /// Only in a link: the [argument](crate::Segment::arguments) with this index.
    Argument(usize),
}

/// The bits from `first` up to `first + span`, which may wrap around, with a tag. A truth value is one bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Datum {
    pub width: u32,
    pub first: u128,
    pub span: u128,
    pub tag: Tag,
}

/// `None` for unbounded integers.
pub fn width(sort: Sort) -> Option<u32> {
    match sort {
        Sort::Bool => Some(1),
        Sort::Bits(width) | Sort::Float(width) | Sort::Pointer(width) => Some(width),
        Sort::Integer => None,
    }
}

fn mask(width: u32) -> u128 {
    u128::MAX >> (128 - width)
}

impl Tag {
    /// Whether both are one object, if that is sure. Two names must not be the ends of one segment.
    fn is_same(self, other: Tag) -> Option<bool> {
        match (self, other) {
            (Tag::Any, _) | (_, Tag::Any) | (Tag::Dead, Tag::Dead) => None,
            _ => Some(self == other),
        }
    }
}

impl Datum {
    /// With no tag. A span that is too long for the width gives all its values.
    pub fn range(width: u32, first: u128, span: u128) -> Datum {
        let span = span.min(mask(width));
        Datum {
            width,
            first: if span == mask(width) {
                0
            } else {
                first & mask(width)
            },
            span,
            tag: Tag::None,
        }
    }

    pub fn known(width: u32, bits: u128) -> Datum {
        Datum::range(width, bits, 0)
    }

    pub fn any_number(width: u32) -> Datum {
        Datum::range(width, 0, u128::MAX)
    }

    pub fn any(sort: Sort) -> Datum {
        let number = Datum::any_number(width(sort).expect("there are no integers"));
        match sort {
            Sort::Pointer(_) => number.tagged(Tag::Any),
            _ => number,
        }
    }

    pub fn truth(truth: Option<bool>) -> Datum {
        truth.map_or(Datum::any_number(1), |it| Datum::known(1, it.into()))
    }

    pub fn of(value: &Value) -> Option<Datum> {
        let known = Datum::known(
            width(value.sort())?,
            match *value {
                Value::Bool(truth) => truth.into(),
                Value::Bits { bits, .. } => bits,
                Value::Float { bits, .. } | Value::Pointer { offset: bits, .. } => bits.into(),
                Value::Integer(_) => return None,
            },
        );
        Some(match *value {
            Value::Pointer {
                object: name @ 1.., ..
            } => known.tagged(Tag::Object(name)),
            _ => known,
        })
    }

    pub fn tagged(self, tag: Tag) -> Datum {
        Datum { tag, ..self }
    }

    pub fn bits(self) -> Option<u128> {
        (self.span == 0).then_some(self.first)
    }

    pub(crate) fn is_valid(self) -> bool {
        Sort::Bits(self.width).is_valid() && self.first.max(self.span) <= mask(self.width)
    }

    /// How far up from `first` these bits are.
    fn distance(self, bits: u128) -> u128 {
        bits.wrapping_sub(self.first) & mask(self.width)
    }

    /// The tags aside.
    pub fn includes(self, other: Datum) -> bool {
        let end = self.distance(other.first).checked_add(other.span);
        self.width == other.width
            && (self.span == mask(self.width) || end.is_some_and(|end| end <= self.span))
    }

    /// The parts that it falls into if a new one starts at each of these points.
    pub(crate) fn split(mut self, points: [u128; 2]) -> Vec<Datum> {
        if self.span == mask(self.width) {
            self.first = points[0] & mask(self.width);
        }
        let mut starts = vec![0, self.distance(points[0]), self.distance(points[1])];
        starts.retain(|&start| start <= self.span);
        starts.sort_unstable();
        starts.dedup();
        let ends = starts[1..].iter().map(|next| next - 1).chain([self.span]);
        let part = |(&start, end): (&u128, u128)| {
            Datum::range(self.width, self.first.wrapping_add(start), end - start).tagged(self.tag)
        };
        starts.iter().zip(ends).map(part).collect()
    }

    /// The bits of the least number.
    pub(crate) fn least(self, sign: Sign) -> u128 {
        u128::from(sign == Sign::Signed) << (self.width - 1)
    }

    /// How far its least and its greatest value are above the least number.
    fn bounds(self, sign: Sign) -> [u128; 2] {
        let low = self.first ^ self.least(sign);
        match low.checked_add(self.span) {
            Some(high) if high <= mask(self.width) => [low, high],
            _ => [0, mask(self.width)],
        }
    }

    /// Whether all its values are greater, as unsigned numbers.
    pub fn exceeds(self, number: u128) -> bool {
        self.bounds(Sign::Unsigned)[0] > number
    }

    fn is_less(self, sign: Sign, other: Datum) -> Option<bool> {
        let ([least, most], [low, high]) = (self.bounds(sign), other.bounds(sign));
        (most < low || least >= high).then_some(most < low)
    }

    fn is_equal(self, other: Datum) -> Option<bool> {
        let is_apart =
            self.distance(other.first) > self.span && other.distance(self.first) > other.span;
        match self.tag.is_same(other.tag) {
            _ if is_apart => Some(false),
            Some(true) if self.span > 0 || other.span > 0 => None,
            same => same,
        }
    }

    /// Has every value that an operator which does not read memory may give. Each operand has its sort.
    pub(crate) fn apply(operator: Operator, operands: &[(Datum, Sort)], sort: Sort) -> Datum {
        use Operator::*;
        let (a, b, any) = (
            operands[0].0,
            operands[operands.len() - 1].0,
            Datum::any(sort),
        );
        let value = |&(datum, sort): &(Datum, Sort)| match sort {
            Sort::Bool => Some(Value::Bool(datum.bits()? == 1)),
            Sort::Bits(width) => Some(Value::bits(width, datum.bits()?)),
            _ => None,
        };
        if let Some(values) = operands
            .iter()
            .map(value)
            .collect::<Option<ArrayVec<_, 3>>>()
        {
            let result = operator.evaluate(&values.iter().collect::<ArrayVec<_, 3>>());
            return result.as_ref().and_then(Datum::of).unwrap_or(any);
        }
        let is_zero = |it: Datum| it.bits() == Some(0);
        let spans = a.span.saturating_add(b.span);
        match operator {
            IfThenElse => a.bits().map_or(any, |it| operands[2 - it as usize].0),
            _ if matches!(operands[0].1, Sort::Float(_)) => any,
            And | BitAnd | Multiply if is_zero(a) || is_zero(b) => Datum::known(a.width, 0),
            Or if a.bits() == Some(1) || b.bits() == Some(1) => Datum::known(1, 1),
            Equal if matches!(operands[0].1, Sort::Pointer(_)) => Datum::truth(a.is_equal(b)),
            Equal => Datum::truth(a.tagged(Tag::None).is_equal(b.tagged(Tag::None))),
            SameObject => Datum::truth(a.tag.is_same(b.tag)),
            Less(sign) => Datum::truth(a.is_less(sign, b)),
            LessOrEqual(sign) => Datum::truth(b.is_less(sign, a).map(|it| !it)),
            Offset => a.tagged(Tag::None),
            Add => Datum::range(a.width, a.first.wrapping_add(b.first), spans),
            Advance => Datum::range(a.width, a.first.wrapping_add(b.first), spans).tagged(a.tag),
            Subtract => {
                let first = a.first.wrapping_sub(b.first).wrapping_sub(b.span);
                Datum::range(a.width, first, spans)
            }
            Extract { low: 0, width } => Datum::range(width, a.first, a.span),
            Extend(sign, width) => {
                let [low, high] = a.bounds(sign);
                Datum::range(width, low.wrapping_sub(a.least(sign)), high - low)
            }
            _ => any,
        }
    }
}
