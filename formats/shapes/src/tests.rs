//! Sets of values and of cells, against their members.

use fastrand::Rng;
use vouch_programs::Sign::{Signed, Unsigned};
use vouch_programs::{Operator, Sort, Value};
use vouch_test_kit::rngs;

use crate::{Datum, Object, Tag};

/// A set that is often near an edge, and one of its members.
fn datum(width: u32, random: &mut Rng) -> (Datum, u128) {
    let edge = random
        .choice([0, 1 << (width - 1), random.clone().u128(..)])
        .unwrap();
    let span = random
        .choice([
            0,
            0,
            1,
            3,
            random.clone().u128(..) >> (128 - width),
            u128::MAX,
        ])
        .unwrap();
    let datum = Datum::range(width, edge.wrapping_sub(random.u128(..3)), span);
    let distance = random
        .choice([0, datum.span, random.clone().u128(..=datum.span)])
        .unwrap();
    (
        datum,
        Datum::known(width, datum.first.wrapping_add(distance)).first,
    )
}

#[test]
fn an_operator_on_sets_has_its_result_on_members() {
    use Operator::*;
    for mut random in rngs(20_000) {
        let width = random.choice([3, 8, 64, 128]).unwrap();
        let sign = random.choice([Signed, Unsigned]).unwrap();
        let (low, narrow) = (random.u32(..2), 2);
        let all = [
            Equal,
            Less(sign),
            LessOrEqual(sign),
            Add,
            Subtract,
            Multiply,
            BitAnd,
        ];
        let unary = [Extend(sign, 128), Extract { low, width: narrow }];
        let (operator, count) = match random.bool() {
            true => (random.choice(all).unwrap(), 2),
            false => (random.choice(unary).unwrap(), 1),
        };
        let Some(sort) = operator.sort(&vec![Sort::Bits(width); count]) else {
            continue;
        };
        let (sets, members): (Vec<_>, Vec<_>) =
            (0..count).map(|_| datum(width, &mut random)).unzip();
        let values = Vec::from_iter(members.iter().map(|&it| Value::bits(width, it)));
        let result = Datum::of(&operator.evaluate(&Vec::from_iter(&values)).unwrap()).unwrap();
        let operands = Vec::from_iter(sets.iter().map(|&it| (it, Sort::Bits(width))));
        let set = Datum::apply(operator, &operands, sort);
        assert!(
            set.includes(result),
            "{operator:?} of {sets:?} and {members:?}"
        );
    }
}

#[test]
fn inclusion_and_parts_are_those_of_the_members() {
    let members = |it: Datum| Vec::from_iter((0..=it.span).map(|at| (it.first + at) % 16));
    for mut random in rngs(5_000) {
        let [a, b] = [(); 2].map(|()| datum(4, &mut random).0);
        assert_eq!(
            a.includes(b),
            members(b).iter().all(|it| members(a).contains(it)),
            "{a:?} {b:?}"
        );
        let parts = a.split([random.u128(..), random.u128(..)]);
        let [mut all, mut expected] = [
            Vec::from_iter(parts.into_iter().flat_map(members)),
            members(a),
        ];
        all.sort_unstable();
        expected.sort_unstable();
        assert_eq!(all, expected);
    }
}

#[test]
fn a_read_has_what_the_writes_left() {
    for mut random in rngs(3_000) {
        let mut object = Object::new(Datum::known(32, 16), true, true, None);
        // Objects 1 and 2 are dead.
        let mut cells = [(0u8, 0); 16];
        let tag = |object| [Tag::None, Tag::Dead, Tag::Dead, Tag::Object(3)][object];
        for _ in 0..4 {
            let (count, owner) = (1 << random.usize(..3), random.usize(..4));
            let (offset, (set, bits)) = (random.usize(..8), datum(8 * count as u32, &mut random));
            object.write(offset as u64, set.tagged(tag(owner)));
            (0..count).for_each(|at| cells[offset + at] = (bits.to_le_bytes()[at], owner));
        }
        let (count, offset) = (1 << random.usize(..3), random.usize(..10));
        let (read, cells) = (
            object.read(offset as u64, count as u64),
            &cells[offset..][..count],
        );
        let bits = cells
            .iter()
            .rev()
            .fold(0, |high, it| high << 8 | u128::from(it.0));
        assert!(object.is_well_formed(32) && read.includes(Datum::known(read.width, bits)));
        assert!(
            read.tag == Tag::Any
                || cells
                    .iter()
                    .all(|it| it.1 == cells[0].1 && tag(it.1) == read.tag)
        );
    }
}
